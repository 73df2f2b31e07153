/* Number tokens. Each function returns false once it has made an ERRORTOKEN. */
#include "pytok/scanner.h"

typedef struct Radix {
    int base;
    const char *name;
} Radix;

static const Radix decimal = {10, "decimal"};

static bool is_digit_of(char c, int base) {
    if (base <= 10) return c >= '0' && c < '0' + base;
    return is_decimal_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

static bool refuse_literal(Tokenizer *t, const char *kind) {
    return SCANNER_REFUSE(t, "invalid %s literal", kind);
}

static bool refuse_digit(Tokenizer *t, Radix radix) {
    if (!is_decimal_digit(*t->cursor)) return refuse_literal(t, radix.name);
    char digit = *t->cursor++;
    return SCANNER_REFUSE(t, "invalid digit '%c' in %s literal", digit, radix.name);
}

/* digit (['_'] digit)* */
static bool scan_digits(Tokenizer *t, Radix radix) {
    for (;; t->cursor++) {
        if (!is_digit_of(*t->cursor, radix.base)) return refuse_digit(t, radix);
        while (is_digit_of(*t->cursor, radix.base))
            t->cursor++;
        if (*t->cursor != '_') return !is_decimal_digit(*t->cursor) || refuse_digit(t, radix);
    }
}

/* `1if x else y` is still allowed, with a warning. */
static bool keyword_follows(const char *cursor) {
    if (cursor[0] == 'i') return cursor[1] == 'f' || cursor[1] == 'n' || cursor[1] == 's';
    const char *end = cursor;
    while (is_name_byte(*end))
        end++;
    Symbol word = token_keyword((Text){cursor, end - cursor});
    return word == KEYWORD_AND || word == KEYWORD_ELSE || word == KEYWORD_FOR ||
           word == KEYWORD_OR || word == KEYWORD_NOT;
}

static bool check_end(Tokenizer *t, const char *kind) {
    if (!is_name_byte(*t->cursor) || (*t->cursor & 0x80) || t->options.lenient) return true;
    if (!keyword_follows(t->cursor)) return refuse_literal(t, kind);
    return scanner_warn(t, text_format(t->arena, "invalid %s literal", kind).data);
}

static bool scan_prefixed(Tokenizer *t, Radix radix) {
    t->cursor += t->cursor[2] == '_' ? 3 : 2;
    return scan_digits(t, radix) && check_end(t, radix.name);
}

static bool check_leading_zeros(Tokenizer *t) {
    const char *digit = t->start;
    while (*digit == '0' || *digit == '_')
        digit++;
    if (digit == t->start || digit == t->cursor || t->options.lenient) return true;
    Span span =
        source_span(&t->list->source, scanner_offset(t, t->start), scanner_offset(t, digit));
    return scanner_fault(t, FAULT_MALFORMED, DIAGNOSTIC_SYNTAX_ERROR, span,
                         "leading zeros in decimal integer literals are not permitted; "
                         "use an 0o prefix for octal integers");
}

static bool scan_exponent(Tokenizer *t) {
    bool has_sign = t->cursor[1] == '+' || t->cursor[1] == '-';
    if (!has_sign && !is_decimal_digit(t->cursor[1])) return true;
    t->cursor += 1 + has_sign;
    return scan_digits(t, decimal);
}

static bool scan_decimal(Tokenizer *t) {
    if (*t->cursor != '.' && !scan_digits(t, decimal)) return false;
    char next = (char)(*t->cursor | 0x20);
    if (*t->cursor != '.' && next != 'e' && next != 'j' && !check_leading_zeros(t)) return false;
    if (*t->cursor == '.' && is_decimal_digit(*++t->cursor) && !scan_digits(t, decimal))
        return false;
    if ((*t->cursor | 0x20) == 'e' && !scan_exponent(t)) return false;
    if ((*t->cursor | 0x20) != 'j') return check_end(t, decimal.name);
    t->cursor++;
    return check_end(t, "imaginary");
}

static bool scan_literal(Tokenizer *t) {
    switch (t->cursor[0] == '0' ? t->cursor[1] | 0x20 : 0) {
    case 'x': return scan_prefixed(t, (Radix){16, "hexadecimal"});
    case 'o': return scan_prefixed(t, (Radix){8, "octal"});
    case 'b': return scan_prefixed(t, (Radix){2, "binary"});
    default: return scan_decimal(t);
    }
}

void scan_number(Tokenizer *t) {
    if (scan_literal(t)) scanner_emit(t, TOKEN_NUMBER);
}
