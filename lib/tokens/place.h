/* The positions that Python's `tokenize` gives to tokens: lines from 1, characters from 0. */
#pragma once

#include "lib/tokens/list.h"

typedef struct TokenPlace {
    int line, column, end_line, end_column;
} TokenPlace;

/* Remembers how far it has counted, so that a long line is not counted again for each token. */
typedef struct TokenLocator {
    const Source *source;
    uint32_t line, offset;
    int column;
} TokenLocator;

static inline int locator_column(TokenLocator *locator, uint32_t line, uint32_t offset) {
    if (line != locator->line || offset < locator->offset)
        *locator = (TokenLocator){locator->source, line, source_line_start(locator->source, line)};
    if (offset > locator->offset) {
        locator->column += source_count_characters(locator->source, locator->offset, offset);
        locator->offset = offset;
    }
    return locator->column;
}

/* A line end that the text lacks is still one column wide. */
static inline TokenPlace token_place(TokenLocator *locator, const Token *token) {
    uint32_t end_line = token_end_line(locator->source, token);
    int column = locator_column(locator, token->line, token->start);
    bool is_implied =
        token->start == token->end && (token->symbol == TOKEN_NEWLINE || token->symbol == TOKEN_NL);
    return (TokenPlace){(int)token->line, column, (int)end_line,
                        locator_column(locator, end_line, token->end) + is_implied};
}
