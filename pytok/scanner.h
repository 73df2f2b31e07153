/* The tokenizer's state, shared by its files.
 *
 * The text being scanned always ends in a line feed, so no loop needs to test for the limit: only
 * scanner_begin_line() does. That call may move the text, and then only the pointers held here are
 * kept up to date. */
#pragma once

#include "lib/base/buffer.h"
#include "pytok/tokenizer.h"

enum { MAX_FSTRING_DEPTH = 150, MAX_FIELD_DEPTH = 3 };

typedef struct Quote {
    char mark;
    uint8_t size; /* 1 or 3 */
} Quote;

/* An f-string that has started and not yet ended. */
typedef struct OpenFString {
    Quote quote;
    bool is_raw;
    bool in_text; /* in its literal part or a format specification, and not in an expression */
    bool in_format_spec;
    uint8_t outer_depth; /* of the brackets around it */
    uint8_t fields;      /* replacement fields that are open */
    uint32_t start;
} OpenFString;

/* Indentation must compare alike whether a tab is eight columns wide or one. */
typedef struct Indentation {
    int wide, narrow;
} Indentation;

struct Tokenizer {
    const char *text, *limit;
    const char *start, *cursor; /* the token being scanned lies between these */
    uint32_t start_line, line;
    bool at_line_start, line_is_blank, is_done;
    int depth, indent_depth, fstring_depth;
    TokenList *list;
    Arena *arena;
    Diagnostics *diagnostics;
    TokenizerOptions options;
    Buffer storage; /* the text, if it had to be copied */
    uint32_t brackets[MAX_BRACKET_DEPTH];
    Indentation indents[MAX_INDENT_DEPTH];
    OpenFString fstrings[MAX_FSTRING_DEPTH];
};

extern const bool scanner_name_bytes[256];

/* Letters, digits, the underscore, and all that is not ASCII. */
static inline bool is_name_byte(char c) {
    return scanner_name_bytes[(unsigned char)c];
}

static inline uint32_t scanner_offset(const Tokenizer *tokenizer, const char *place) {
    return (uint32_t)(place - tokenizer->text);
}

static inline void scanner_start_token(Tokenizer *tokenizer, const char *place) {
    tokenizer->start = tokenizer->cursor = place;
    tokenizer->start_line = tokenizer->line;
}

/* Adds the token that has been scanned. */
static inline Token *scanner_emit(Tokenizer *tokenizer, Symbol symbol) {
    VECTOR_PUSH(tokenizer->arena, &tokenizer->list->tokens,
                (Token){symbol, (uint8_t)tokenizer->depth, false, tokenizer->start_line,
                        scanner_offset(tokenizer, tokenizer->start),
                        scanner_offset(tokenizer, tokenizer->cursor)});
    return &tokenizer->list->tokens.items[tokenizer->list->tokens.count - 1];
}

/* The same for a token that may touch the line feed which the source lacks. */
void scanner_emit_clipped(Tokenizer *tokenizer, Symbol symbol);

static inline void scanner_skip_line_end(Tokenizer *tokenizer) {
    tokenizer->cursor += tokenizer->cursor[0] == '\r' && tokenizer->cursor[1] == '\n' ? 2 : 1;
}

/* Whether the cursor is at the line feed that a fragment lacks. */
static inline bool scanner_at_fragment_end(const Tokenizer *tokenizer) {
    return tokenizer->options.is_fragment &&
           scanner_offset(tokenizer, tokenizer->cursor) >= tokenizer->list->source.text.length;
}

/* Enters the line that starts at the cursor. Returns false at the end of the text. */
bool scanner_begin_line(Tokenizer *tokenizer);

static inline OpenFString *scanner_fstring(Tokenizer *tokenizer) {
    return tokenizer->fstring_depth > 0 ? &tokenizer->fstrings[tokenizer->fstring_depth - 1] : NULL;
}

/* layout.c */
void scan_line_start(Tokenizer *tokenizer);
void scan_line_end(Tokenizer *tokenizer);
bool scan_continuation(Tokenizer *tokenizer);
void scan_end_of_input(Tokenizer *tokenizer);

/* comments.c */
void scan_comment(Tokenizer *tokenizer);

/* numbers.c */
void scan_number(Tokenizer *tokenizer);

/* strings.c. The cursor is at the opening quote, and any prefix lies before it. */
void scan_string(Tokenizer *tokenizer);
void scan_fstring_text(Tokenizer *tokenizer);
bool is_string_prefix(Text name);

/* faults.c */

/* The place of the character that ends at `end`, in the form of the tokenizer's errors. */
Span scanner_span_before(const Tokenizer *tokenizer, const char *end);

/* Makes what has been scanned an ERRORTOKEN. Always returns false. */
COLD bool scanner_fault(Tokenizer *tokenizer, TokenFaultKind kind, DiagnosticType type, Span span,
                        const char *format, ...) __attribute__((format(printf, 5, 6)));

/* A malformed token, blamed on the character before the cursor. */
#define SCANNER_REFUSE(tokenizer, ...)                                                             \
    scanner_fault(tokenizer, FAULT_MALFORMED, DIAGNOSTIC_SYNTAX_ERROR,                             \
                  scanner_span_before(tokenizer, (tokenizer)->cursor), __VA_ARGS__)

/* An ERRORTOKEN for text that ends too early. */
COLD bool scanner_fault_at_end(Tokenizer *tokenizer);

/* Gives a SyntaxWarning. If that is to be an error, makes an ERRORTOKEN and returns false. */
COLD bool scanner_warn(Tokenizer *tokenizer, const char *message);
