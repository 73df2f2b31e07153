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
static bool refuse_character(Tokenizer *t, uint32_t character, Text spelling) {
    if (!unicode_has(character, UNICODE_PRINTABLE))
        return SCANNER_REFUSE(t, "invalid non-printable character U+%04X", character);
    return SCANNER_REFUSE(t, "invalid character '%.*s' (U+%04X)", TEXT_ARG(spelling), character);
}

static bool check_wide_name(Tokenizer *t) {
    Text name = {t->start, t->cursor - t->start};
    Text problem = source_utf8_problem(t->arena, name);
    if (problem.data) return SCANNER_REFUSE(t, "(unicode error) %s", problem.data);
    for (const char *cursor = t->start; cursor < t->cursor;) {
        const char *start = cursor;
        uint32_t character = utf8_next(&cursor);
        UnicodeFlag needed = start == t->start ? UNICODE_XID_START : UNICODE_XID_CONTINUE;
        if (character == '_' || unicode_has(character, needed)) continue;
        t->cursor = cursor;
        return refuse_character(t, character, (Text){start, cursor - start});
    }
    return true;
}

static inline void scan_name(Tokenizer *t) {
    const char *cursor = t->cursor;
    char all_bits = 0;
    for (; is_name_byte(*cursor); cursor++)
        all_bits |= *cursor;
    t->cursor = cursor;
    Text name = {t->start, cursor - t->start};
    if (UNLIKELY(all_bits & 0x80)) {
        if (t->options.lenient || check_wide_name(t)) scanner_emit(t, TOKEN_NAME)->is_wide = true;
    } else if ((*cursor == '"' || *cursor == '\'') && is_string_prefix(name)) {
        scan_string(t);
    } else {
        scanner_emit(t, token_keyword(name));
    }
}

/* The f-string whose replacement field is the innermost open bracket, if there is one. */
static OpenFString *fstring_of_innermost_bracket(Tokenizer *t) {
    OpenFString *fstring = scanner_fstring(t);
    return fstring && t->depth - fstring->outer_depth == fstring->fields ? fstring : NULL;
}

static inline void scan_operator(Tokenizer *t) {
    char first = *t->cursor++;
    Symbol symbol = single_operators[(unsigned char)first];
    OpenFString *fstring;
    if (UNLIKELY(symbol == 0)) {
        refuse_character(t, (unsigned char)first, TEXT(""));
        return;
    }
    if (symbol == TOKEN_COLON && (fstring = fstring_of_innermost_bracket(t))) {
        fstring->in_text = fstring->in_format_spec = true;
    } else if (symbol == TOKEN_MINUS && *t->cursor == '>') {
        symbol = TOKEN_RARROW, t->cursor++;
    } else {
        if (*t->cursor == first && when_doubled[symbol]) symbol = when_doubled[symbol], t->cursor++;
        if (*t->cursor == '=' && before_equals[symbol]) symbol = before_equals[symbol], t->cursor++;
    }
    scanner_emit(t, symbol);
}

static inline void scan_dot(Tokenizer *t) {
    if (is_decimal_digit(t->cursor[1])) {
        scan_number(t);
        return;
    }
    bool is_ellipsis = t->cursor[1] == '.' && t->cursor[2] == '.';
    t->cursor += is_ellipsis ? 3 : 1;
    scanner_emit(t, is_ellipsis ? TOKEN_ELLIPSIS : TOKEN_DOT);
}

static inline void open_bracket(Tokenizer *t, Symbol symbol) {
    t->cursor++;
    if (t->depth >= MAX_BRACKET_DEPTH) {
        SCANNER_REFUSE(t, "too many nested parentheses");
        return;
    }
    t->brackets[t->depth++] = scanner_offset(t, t->start);
    scanner_emit(t, symbol);
}

static bool refuse_mismatch(Tokenizer *t, char closing) {
    if (fstring_of_innermost_bracket(t))
        return SCANNER_REFUSE(t, "f-string: unmatched '%c'", closing);
    uint32_t opening = t->brackets[--t->depth];
    uint32_t line = source_line_at(&t->list->source, opening);
    return SCANNER_REFUSE(t, "closing parenthesis '%c' does not match opening parenthesis '%c'%s",
                          closing, t->text[opening],
                          line == t->line ? "" : text_format(t->arena, " on line %u", line).data);
}

static inline bool may_close(Tokenizer *t, char opening, char closing) {
    OpenFString *fstring = scanner_fstring(t);
    if (UNLIKELY(fstring && t->depth <= fstring->outer_depth)) {
        fstring->in_text = true;
        if (closing == '}') return SCANNER_REFUSE(t, "f-string: single '}' is not allowed");
        return SCANNER_REFUSE(t, "f-string: unmatched '%c'", closing);
    }
    if (t->options.lenient) return true;
    if (t->depth == 0) return SCANNER_REFUSE(t, "unmatched '%c'", closing);
    return t->text[t->brackets[t->depth - 1]] == opening || refuse_mismatch(t, closing);
}

static inline void close_bracket(Tokenizer *t, Symbol symbol, char opening) {
    if (!may_close(t, opening, *t->cursor++)) return;
    OpenFString *fstring = symbol == TOKEN_RBRACE ? fstring_of_innermost_bracket(t) : NULL;
    if (fstring) {
        fstring->fields--;
        fstring->in_text = true;
    }
    if (t->depth > 0) t->depth--;
    scanner_emit(t, symbol);
}

static ALWAYS_INLINE void scan_token(Tokenizer *t) {
    const char *cursor = t->cursor;
    while (*cursor == ' ')
        cursor++;
    scanner_start_token(t, cursor);
    switch ((unsigned char)*cursor) {
    case 'a' ... 'z':
    case 'A' ... 'Z':
    case '_':
    case 0x80 ... 0xFF: scan_name(t); break;
    case '0' ... '9': scan_number(t); break;
    case '"':
    case '\'': scan_string(t); break;
    case '\t':
    case '\f': t->cursor++; break;
    case '\n':
    case '\r': scan_line_end(t); break;
    case '#': scan_comment(t); break;
    case '\\': scan_continuation(t); break;
    case '.': scan_dot(t); break;
    case '(': open_bracket(t, TOKEN_LPAR); break;
    case '[': open_bracket(t, TOKEN_LSQB); break;
    case '{': open_bracket(t, TOKEN_LBRACE); break;
    case ')': close_bracket(t, TOKEN_RPAR, '('); break;
    case ']': close_bracket(t, TOKEN_RSQB, '['); break;
    case '}': close_bracket(t, TOKEN_RBRACE, '{'); break;
    default: scan_operator(t);
    }
}

static void scan_until(Tokenizer *t, size_t token_count) {
    while (!t->is_done && t->list->tokens.count < token_count) {
        if (t->at_line_start) {
            scan_line_start(t);
        } else if (UNLIKELY(t->fstring_depth > 0) && scanner_fstring(t)->in_text) {
            scan_fstring_text(t);
        } else {
            scan_token(t);
        }
    }
}

Tokenizer *tokenizer_new(Diagnostics *diagnostics, TokenList *list,
                         const TokenizerOptions *options) {
    Tokenizer *t = arena_allocate(diagnostics->arena, sizeof *t);
    /* The stacks are large, and each entry is written before it is read. */
    memset(t, 0, offsetof(Tokenizer, brackets));
    t->indents[0] = (Indentation){0, 0};
    t->list = list;
    t->arena = t->storage.arena = diagnostics->arena;
    t->diagnostics = diagnostics;
    t->options = *options;
    t->at_line_start = true;
    Text text = list->source.text;
    if (text.length > 0 && !text_ends_with(text, TEXT("\n"))) {
        buffer_reserve(&t->storage, text.length + 1);
        buffer_append_text(&t->storage, text);
        buffer_append_byte(&t->storage, '\n');
        text = buffer_text(&t->storage);
    }
    t->text = t->start = t->cursor = text.data;
    t->limit = text.data + text.length;
    return t;
}

bool tokenizer_advance(Tokenizer *t) {
    if (t->is_done) return false;
    scan_until(t, t->list->tokens.count + 1);
    return true;
}

void tokenize_all(Diagnostics *diagnostics, TokenList *list, const TokenizerOptions *options) {
    /* Room for all but the densest code, so that the array is seldom copied. */
    list->tokens.capacity = list->source.text.length / 4 + 8;
    list->tokens.items = arena_allocate(diagnostics->arena, list->tokens.capacity * sizeof(Token));
    scan_until(tokenizer_new(diagnostics, list, options), SIZE_MAX);
}
