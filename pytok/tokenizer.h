/* The tokenizer: from decoded text to tokens, all at once or a few at a time.
 *
 * It records no error in the diagnostics. What it cannot read becomes an ERRORTOKEN with a fault in
 * the list, because an error earlier in the grammar may take precedence. */
#pragma once

#include "lib/tokens/list.h"

typedef struct TokenizerOptions {
    bool keep_trivia;   /* give COMMENT and NL tokens too */
    bool lenient;       /* as `tokenize`: let bad names, numbers and brackets pass */
    bool tolerant;      /* go on after an ERRORTOKEN */
    bool type_comments; /* give TYPE_COMMENT tokens, and collect `# type: ignore` */
    bool is_fragment;   /* input to eval or the prompt, which may be cut off in its last line */
    /* Supplies the text a line at a time, as it is needed. Returns false at the end. */
    bool (*read_line)(void *context, Text *line);
    void *context;
} TokenizerOptions;

/* Fills `list`, whose source must be set, with all its tokens. */
void tokenize_all(Diagnostics *diagnostics, TokenList *list, const TokenizerOptions *options);

typedef struct Tokenizer Tokenizer;

/* Lives in the arena of `diagnostics`, as do the tokens and the lines that it reads. */
Tokenizer *tokenizer_new(Diagnostics *diagnostics, TokenList *list,
                         const TokenizerOptions *options);

/* Adds at least one token to the list. Returns false if the list was complete already. */
bool tokenizer_advance(Tokenizer *tokenizer);
