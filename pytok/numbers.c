/* Number tokens. Each function returns false once it has made an ERRORTOKEN. */
#include "pytok/scanner.h"

typedef struct Radix {
    unsigned base;
    const char *name;
} Radix;

static const Radix decimal = {10, "decimal"};

static bool is_digit_of(char c, Radix radix) {
    return digit_value(c) < radix.base;
}

static bool refuse_literal(Tokenizer *tokenizer, const char *kind) {
    return SCANNER_REFUSE(tokenizer, "invalid %s literal", kind);
}

static bool refuse_digit(Tokenizer *tokenizer, Radix radix) {
    if (!ascii_is_digit(*tokenizer->cursor)) return refuse_literal(tokenizer, radix.name);
    char digit = *tokenizer->cursor++;
    return SCANNER_REFUSE(tokenizer, "invalid digit '%c' in %s literal", digit, radix.name);
}

/* digit (['_'] digit)* */
static bool scan_digits(Tokenizer *tokenizer, Radix radix) {
    for (;; tokenizer->cursor++) {
        if (!is_digit_of(*tokenizer->cursor, radix)) return refuse_digit(tokenizer, radix);
        while (is_digit_of(*tokenizer->cursor, radix))
            tokenizer->cursor++;
        if (*tokenizer->cursor != '_')
            return !ascii_is_digit(*tokenizer->cursor) || refuse_digit(tokenizer, radix);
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

static bool check_end(Tokenizer *tokenizer, const char *kind) {
    if (!is_name_byte(*tokenizer->cursor) || (*tokenizer->cursor & 0x80) ||
        tokenizer->options.lenient)
        return true;
    if (!keyword_follows(tokenizer->cursor)) return refuse_literal(tokenizer, kind);
    return scanner_warn(tokenizer, text_format(tokenizer->arena, "invalid %s literal", kind).data);
}

static bool scan_prefixed(Tokenizer *tokenizer, Radix radix) {
    tokenizer->cursor += tokenizer->cursor[2] == '_' ? 3 : 2;
    return scan_digits(tokenizer, radix) && check_end(tokenizer, radix.name);
}

static bool check_leading_zeros(Tokenizer *tokenizer) {
    const char *digit = tokenizer->start;
    while (*digit == '0' || *digit == '_')
        digit++;
    if (digit == tokenizer->start || digit == tokenizer->cursor || tokenizer->options.lenient)
        return true;
    Span span = source_span(&tokenizer->list->source, scanner_offset(tokenizer, tokenizer->start),
                            scanner_offset(tokenizer, digit));
    return scanner_fault(tokenizer, FAULT_MALFORMED, DIAGNOSTIC_SYNTAX_ERROR, span,
                         "leading zeros in decimal integer literals are not permitted; "
                         "use an 0o prefix for octal integers");
}

static bool scan_exponent(Tokenizer *tokenizer) {
    bool has_sign = tokenizer->cursor[1] == '+' || tokenizer->cursor[1] == '-';
    if (!has_sign && !ascii_is_digit(tokenizer->cursor[1])) return true;
    tokenizer->cursor += 1 + has_sign;
    return scan_digits(tokenizer, decimal);
}

static bool scan_decimal(Tokenizer *tokenizer) {
    if (*tokenizer->cursor != '.' && !scan_digits(tokenizer, decimal)) return false;
    char next = (char)ascii_to_lower(*tokenizer->cursor);
    if (next != '.' && next != 'e' && next != 'j' && !check_leading_zeros(tokenizer)) return false;
    if (*tokenizer->cursor == '.' && ascii_is_digit(*++tokenizer->cursor) &&
        !scan_digits(tokenizer, decimal))
        return false;
    if (ascii_matches(*tokenizer->cursor, 'e') && !scan_exponent(tokenizer)) return false;
    if (!ascii_matches(*tokenizer->cursor, 'j')) return check_end(tokenizer, decimal.name);
    tokenizer->cursor++;
    return check_end(tokenizer, "imaginary");
}

static bool scan_literal(Tokenizer *tokenizer) {
    switch (tokenizer->cursor[0] == '0' ? ascii_to_lower(tokenizer->cursor[1]) : 0) {
    case 'x': return scan_prefixed(tokenizer, (Radix){16, "hexadecimal"});
    case 'o': return scan_prefixed(tokenizer, (Radix){8, "octal"});
    case 'b': return scan_prefixed(tokenizer, (Radix){2, "binary"});
    default: return scan_decimal(tokenizer);
    }
}

void scan_number(Tokenizer *tokenizer) {
    if (scan_literal(tokenizer)) scanner_emit(tokenizer, TOKEN_NUMBER);
}
