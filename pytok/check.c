/* Literals are checked by tokenizing them, so that their rules are written once. */
#include "pytok/check.h"

#include "lib/unicode/properties.h"
#include "pytok/tokenizer.h"

static bool tokenizes_as(Symbol type, Text text, const char *sequel) {
    static _Thread_local Arena scratch;
    arena_reset(&scratch);
    Diagnostics diagnostics = {&scratch};
    TokenList list = {.source.text = text};
    if (sequel)
        list.source.text = text_format(&scratch, "%.*s%s", (int)text.length, text.data, sequel);
    tokenizer_advance(tokenizer_new(&diagnostics, &list, &(TokenizerOptions){.keep_trivia = true}));
    const Token *first = &list.tokens.items[0];
    return first->symbol == type && first->start == 0 && first->end == text.length;
}

/* A brace ends the token, unless it opens a character's name. */
static bool is_fstring_text(Text text) {
    for (size_t i = 0; i + 1 < text.length; i++) {
        if (text.data[i] == '}') return false;
        if (text.data[i] == '{' && !text_ends_with(text_slice(text, 0, i), TEXT("\\N")))
            return false;
    }
    return true;
}

bool token_is_well_formed(Symbol type, Text text) {
    if (*token_spelling(type)) return text_is(text, token_spelling(type));
    switch (type) {
    case TOKEN_NAME: return unicode_is_identifier(text);
    case TOKEN_NEWLINE:
    case TOKEN_NL: return line_end_size(text) == text.length;
    case TOKEN_INDENT: return text_skip_any(text, " \t\f").length == 0;
    case TOKEN_DEDENT:
    case TOKEN_ENDMARKER: return text.length == 0;
    case TOKEN_FSTRING_MIDDLE: return is_fstring_text(text);
    case TOKEN_FSTRING_END:
        return text_is(text, "'") || text_is(text, "\"") || text_is(text, "'''") ||
               text_is(text, "\"\"\"");
    case TOKEN_ERRORTOKEN: return true;
    /* Python overlooks the leading zero of `02else`. */
    case TOKEN_NUMBER: return tokenizes_as(type, text, NULL) || tokenizes_as(type, text, "else");
    default: return tokenizes_as(type, text, NULL);
    }
}
