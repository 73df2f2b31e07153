/* The tokenizer's main loop, with names, operators and brackets. */
#include "lib/unicode/properties.h"
#include "lib/unicode/utf8.h"
#include "pytok/decode.h"
#include "pytok/scanner.h"

const bool scanner_name_bytes[256] = {
    ['0' ... '9'] = true, ['A' ... 'Z'] = true,   ['a' ... 'z'] = true,
    ['_'] = true,         [0x80 ... 0xFF] = true,
};

/* An operator is its first character, perhaps doubled, perhaps followed by `=`. */
static const Symbol single_operators[128] = {
    ['!'] = TOKEN_EXCLAMATION, ['%'] = TOKEN_PERCENT, ['&'] = TOKEN_AMPER,      ['*'] = TOKEN_STAR,
    ['+'] = TOKEN_PLUS,        [','] = TOKEN_COMMA,   ['-'] = TOKEN_MINUS,      ['/'] = TOKEN_SLASH,
    [':'] = TOKEN_COLON,       [';'] = TOKEN_SEMI,    ['<'] = TOKEN_LESS,       ['='] = TOKEN_EQUAL,
    ['>'] = TOKEN_GREATER,     ['@'] = TOKEN_AT,      ['^'] = TOKEN_CIRCUMFLEX, ['|'] = TOKEN_VBAR,
    ['~'] = TOKEN_TILDE,       ['$'] = TOKEN_OP,      ['?'] = TOKEN_OP,         ['`'] = TOKEN_OP,
};

static const Symbol when_doubled[TOKEN_TYPE_COUNT] = {
    [TOKEN_STAR] = TOKEN_DOUBLESTAR,
    [TOKEN_SLASH] = TOKEN_DOUBLESLASH,
    [TOKEN_LESS] = TOKEN_LEFTSHIFT,
    [TOKEN_GREATER] = TOKEN_RIGHTSHIFT,
};

static const Symbol before_equals[TOKEN_TYPE_COUNT] = {
    [TOKEN_EXCLAMATION] = TOKEN_NOTEQUAL,
    [TOKEN_PERCENT] = TOKEN_PERCENTEQUAL,
    [TOKEN_AMPER] = TOKEN_AMPEREQUAL,
    [TOKEN_STAR] = TOKEN_STAREQUAL,
    [TOKEN_PLUS] = TOKEN_PLUSEQUAL,
    [TOKEN_MINUS] = TOKEN_MINEQUAL,
    [TOKEN_SLASH] = TOKEN_SLASHEQUAL,
    [TOKEN_COLON] = TOKEN_COLONEQUAL,
    [TOKEN_LESS] = TOKEN_LESSEQUAL,
    [TOKEN_EQUAL] = TOKEN_EQEQUAL,
    [TOKEN_GREATER] = TOKEN_GREATEREQUAL,
    [TOKEN_AT] = TOKEN_ATEQUAL,
    [TOKEN_CIRCUMFLEX] = TOKEN_CIRCUMFLEXEQUAL,
    [TOKEN_VBAR] = TOKEN_VBAREQUAL,
    [TOKEN_DOUBLESTAR] = TOKEN_DOUBLESTAREQUAL,
    [TOKEN_DOUBLESLASH] = TOKEN_DOUBLESLASHEQUAL,
    [TOKEN_LEFTSHIFT] = TOKEN_LEFTSHIFTEQUAL,
    [TOKEN_RIGHTSHIFT] = TOKEN_RIGHTSHIFTEQUAL,
};

/* The character lies just before the cursor. */
static bool refuse_character(Tokenizer *tokenizer, uint32_t character, Text spelling) {
    if (!unicode_has(character, UNICODE_PRINTABLE))
        return SCANNER_REFUSE(tokenizer, "invalid non-printable character U+%04X", character);
    return SCANNER_REFUSE(tokenizer, "invalid character '%.*s' (U+%04X)", TEXT_ARG(spelling),
                          character);
}

static bool check_wide_name(Tokenizer *tokenizer) {
    Text name = {tokenizer->start, tokenizer->cursor - tokenizer->start};
    Text problem = source_utf8_problem(tokenizer->arena, name);
    if (problem.data) return SCANNER_REFUSE(tokenizer, "(unicode error) %s", problem.data);
    for (const char *cursor = tokenizer->start; cursor < tokenizer->cursor;) {
        const char *start = cursor;
        uint32_t character = utf8_next(&cursor);
        UnicodeFlag needed = start == tokenizer->start ? UNICODE_XID_START : UNICODE_XID_CONTINUE;
        if (character == '_' || unicode_has(character, needed)) continue;
        tokenizer->cursor = cursor;
        return refuse_character(tokenizer, character, (Text){start, cursor - start});
    }
    return true;
}

static inline void scan_name(Tokenizer *tokenizer) {
    const char *cursor = tokenizer->cursor;
    char all_bits = 0;
    for (; is_name_byte(*cursor); cursor++)
        all_bits |= *cursor;
    tokenizer->cursor = cursor;
    Text name = {tokenizer->start, cursor - tokenizer->start};
    if (UNLIKELY(all_bits & 0x80)) {
        if (tokenizer->options.lenient || check_wide_name(tokenizer))
            scanner_emit(tokenizer, TOKEN_NAME)->is_wide = true;
    } else if ((*cursor == '"' || *cursor == '\'') && is_string_prefix(name)) {
        scan_string(tokenizer);
    } else {
        scanner_emit(tokenizer, token_keyword(name));
    }
}

/* The f-string whose replacement field is the innermost open bracket, if there is one. */
static OpenFString *fstring_of_innermost_bracket(Tokenizer *tokenizer) {
    OpenFString *fstring = scanner_fstring(tokenizer);
    return fstring && tokenizer->depth - fstring->outer_depth == fstring->fields ? fstring : NULL;
}

/* Takes one more character into an operator. */
static inline Symbol lengthen(Tokenizer *tokenizer, Symbol longer) {
    tokenizer->cursor++;
    return longer;
}

static inline void scan_operator(Tokenizer *tokenizer) {
    char first = *tokenizer->cursor++;
    Symbol symbol = single_operators[(unsigned char)first];
    OpenFString *fstring;
    if (UNLIKELY(symbol == 0)) {
        refuse_character(tokenizer, (unsigned char)first, TEXT(""));
        return;
    }
    if (symbol == TOKEN_COLON && (fstring = fstring_of_innermost_bracket(tokenizer))) {
        fstring->in_text = fstring->in_format_spec = true;
    } else if (symbol == TOKEN_MINUS && *tokenizer->cursor == '>') {
        symbol = lengthen(tokenizer, TOKEN_RARROW);
    } else {
        if (*tokenizer->cursor == first && when_doubled[symbol])
            symbol = lengthen(tokenizer, when_doubled[symbol]);
        if (*tokenizer->cursor == '=' && before_equals[symbol])
            symbol = lengthen(tokenizer, before_equals[symbol]);
    }
    scanner_emit(tokenizer, symbol);
}

static inline void scan_dot(Tokenizer *tokenizer) {
    if (ascii_is_digit(tokenizer->cursor[1])) {
        scan_number(tokenizer);
        return;
    }
    bool is_ellipsis = tokenizer->cursor[1] == '.' && tokenizer->cursor[2] == '.';
    tokenizer->cursor += is_ellipsis ? 3 : 1;
    scanner_emit(tokenizer, is_ellipsis ? TOKEN_ELLIPSIS : TOKEN_DOT);
}

static inline void open_bracket(Tokenizer *tokenizer, Symbol symbol) {
    tokenizer->cursor++;
    if (tokenizer->depth >= MAX_BRACKET_DEPTH) {
        SCANNER_REFUSE(tokenizer, "too many nested parentheses");
        return;
    }
    tokenizer->brackets[tokenizer->depth++] = scanner_offset(tokenizer, tokenizer->start);
    scanner_emit(tokenizer, symbol);
}

static bool refuse_mismatch(Tokenizer *tokenizer, char closing) {
    if (fstring_of_innermost_bracket(tokenizer))
        return SCANNER_REFUSE(tokenizer, "f-string: unmatched '%c'", closing);
    uint32_t opening = tokenizer->brackets[--tokenizer->depth];
    uint32_t line = source_line_at(&tokenizer->list->source, opening);
    return SCANNER_REFUSE(
        tokenizer, "closing parenthesis '%c' does not match opening parenthesis '%c'%s", closing,
        tokenizer->text[opening],
        line == tokenizer->line ? "" : text_format(tokenizer->arena, " on line %u", line).data);
}

static inline bool may_close(Tokenizer *tokenizer, char opening, char closing) {
    OpenFString *fstring = scanner_fstring(tokenizer);
    if (UNLIKELY(fstring && tokenizer->depth <= fstring->outer_depth)) {
        fstring->in_text = true;
        if (closing == '}') return SCANNER_REFUSE(tokenizer, "f-string: single '}' is not allowed");
        return SCANNER_REFUSE(tokenizer, "f-string: unmatched '%c'", closing);
    }
    if (tokenizer->options.lenient) return true;
    if (tokenizer->depth == 0) return SCANNER_REFUSE(tokenizer, "unmatched '%c'", closing);
    return tokenizer->text[tokenizer->brackets[tokenizer->depth - 1]] == opening ||
           refuse_mismatch(tokenizer, closing);
}

static inline void close_bracket(Tokenizer *tokenizer, Symbol symbol, char opening) {
    if (!may_close(tokenizer, opening, *tokenizer->cursor++)) return;
    OpenFString *fstring = symbol == TOKEN_RBRACE ? fstring_of_innermost_bracket(tokenizer) : NULL;
    if (fstring) {
        fstring->fields--;
        fstring->in_text = true;
    }
    if (tokenizer->depth > 0) tokenizer->depth--;
    scanner_emit(tokenizer, symbol);
}

static ALWAYS_INLINE void scan_token(Tokenizer *tokenizer) {
    const char *cursor = tokenizer->cursor;
    while (*cursor == ' ')
        cursor++;
    scanner_start_token(tokenizer, cursor);
    switch ((unsigned char)*cursor) {
    case 'a' ... 'z':
    case 'A' ... 'Z':
    case '_':
    case 0x80 ... 0xFF: scan_name(tokenizer); break;
    case '0' ... '9': scan_number(tokenizer); break;
    case '"':
    case '\'': scan_string(tokenizer); break;
    case '\t':
    case '\f': tokenizer->cursor++; break;
    case '\n':
    case '\r': scan_line_end(tokenizer); break;
    case '#': scan_comment(tokenizer); break;
    case '\\': scan_continuation(tokenizer); break;
    case '.': scan_dot(tokenizer); break;
    case '(': open_bracket(tokenizer, TOKEN_LPAR); break;
    case '[': open_bracket(tokenizer, TOKEN_LSQB); break;
    case '{': open_bracket(tokenizer, TOKEN_LBRACE); break;
    case ')': close_bracket(tokenizer, TOKEN_RPAR, '('); break;
    case ']': close_bracket(tokenizer, TOKEN_RSQB, '['); break;
    case '}': close_bracket(tokenizer, TOKEN_RBRACE, '{'); break;
    default: scan_operator(tokenizer);
    }
}

static void scan_until(Tokenizer *tokenizer, size_t token_count) {
    while (!tokenizer->is_done && tokenizer->list->tokens.count < token_count) {
        if (tokenizer->at_line_start)
            scan_line_start(tokenizer);
        else if (UNLIKELY(tokenizer->fstring_depth > 0) && scanner_fstring(tokenizer)->in_text)
            scan_fstring_text(tokenizer);
        else
            scan_token(tokenizer);
    }
}

Tokenizer *tokenizer_new(Diagnostics *diagnostics, TokenList *list,
                         const TokenizerOptions *options) {
    Tokenizer *tokenizer = arena_allocate(diagnostics->arena, sizeof *tokenizer);
    /* The stacks are large, and each entry is written before it is read. */
    memset(tokenizer, 0, offsetof(Tokenizer, brackets));
    tokenizer->indents[0] = (Indentation){0, 0};
    tokenizer->list = list;
    tokenizer->arena = tokenizer->storage.arena = diagnostics->arena;
    tokenizer->diagnostics = diagnostics;
    tokenizer->options = *options;
    tokenizer->at_line_start = true;
    Text text = list->source.text;
    if (text.length > 0 && !text_ends_with(text, TEXT("\n"))) {
        buffer_reserve(&tokenizer->storage, text.length + 1);
        buffer_append_text(&tokenizer->storage, text);
        buffer_append_byte(&tokenizer->storage, '\n');
        text = buffer_text(&tokenizer->storage);
    }
    tokenizer->text = tokenizer->start = tokenizer->cursor = text.data;
    tokenizer->limit = text.data + text.length;
    return tokenizer;
}

bool tokenizer_advance(Tokenizer *tokenizer) {
    if (tokenizer->is_done) return false;
    scan_until(tokenizer, tokenizer->list->tokens.count + 1);
    return true;
}

void tokenize_all(Diagnostics *diagnostics, TokenList *list, const TokenizerOptions *options) {
    /* Room for all but the densest code, so that the array is seldom copied. */
    list->tokens.capacity = list->source.text.length / 4 + 8;
    list->tokens.items = arena_allocate(diagnostics->arena, list->tokens.capacity * sizeof(Token));
    scan_until(tokenizer_new(diagnostics, list, options), SIZE_MAX);
}
