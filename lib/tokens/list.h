/* The tokens of one source: the form that passes from pytok to pyparse. */
#pragma once

#include "lib/tokens/source.h"
#include "lib/tokens/token.h"

/* Why the tokenizer gave an ERRORTOKEN. The parser reports it only when it gets that far, or when
 * the fault explains an earlier error better than the parser can. */
typedef enum TokenFaultKind {
    FAULT_MALFORMED,     /* a bad literal, character or bracket */
    FAULT_LAYOUT,        /* bad indentation or line continuation */
    FAULT_END_OF_INPUT,  /* the text ended in brackets, or after a backslash */
    FAULT_END_IN_STRING, /* the text ended in a string */
} TokenFaultKind;

typedef struct TokenFault {
    TokenFaultKind kind;
    Diagnostic error;
    uint32_t offset; /* where the ERRORTOKEN starts */
    bool is_in_fstring;
    Diagnostic unclosed; /* blames the innermost open bracket; has no line if none is open */
} TokenFault;

typedef struct TokenList {
    Source source;
    VECTOR(Token) tokens;       /* the last is an ENDMARKER */
    VECTOR(TokenFault) faults;  /* at most one, unless the tokenizer was tolerant */
    VECTOR(Token) type_ignores; /* the tags of `# type: ignore` comments, if asked for */
} TokenList;

static inline Text token_text(const Source *source, const Token *token) {
    return text_slice(source->text, token->start, token->end);
}

/* The line where a token ends. A NEWLINE ends on its own line. */
static inline uint32_t token_end_line(const Source *source, const Token *token) {
    bool is_string = token->symbol == TOKEN_STRING || token->symbol == TOKEN_FSTRING_MIDDLE;
    if (!is_string && token->symbol != TOKEN_ERRORTOKEN) return token->line;
    uint32_t line = token->line;
    while (line < source->line_starts.count && source_line_start(source, line + 1) <= token->end)
        line++;
    return line;
}

/* Removes the comments and NLs, whose text so joins the prefix of the next token. */
void token_list_drop_trivia(TokenList *list);
