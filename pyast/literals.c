/* The values of names and numbers. */
#include "lib/number/parse.h"
#include "lib/unicode/normalize.h"
#include "pyast/converter.h"

Text normalize_name(Converter *c, Text name) {
    Buffer buffer = {.arena = c->arena};
    unicode_normalize(&buffer, name, UNICODE_NFKC);
    Text normal = buffer_text(&buffer);
    if (text_is(normal, "None") || text_is(normal, "True") || text_is(normal, "False"))
        conversion_error(c, DIAGNOSTIC_VALUE_ERROR, NO_SPAN,
                         "identifier field can't represent '%.*s' constant", TEXT_ARG(normal));
    return normal;
}

static const Constant *convert_big_integer(Converter *c, const Token *token,
                                           const IntegerText *integer) {
    int limit = c->options->max_integer_digits;
    if (limit == 0) limit = INTEGER_DEFAULT_DIGIT_LIMIT;
    if (integer->base == 10 && limit > 0 && integer->digit_count > (size_t)limit) {
        conversion_error(c, DIAGNOSTIC_SYNTAX_ERROR,
                         (Span){(int)token->line, 0, (int)token->line, 0},
                         "Exceeds the limit (%d digits) for integer string conversion: value has "
                         "%zu digits; use sys.set_int_max_str_digits() to increase the limit - "
                         "Consider hexadecimal for huge integer literals to avoid decimal "
                         "conversion limits.",
                         limit, integer->digit_count);
        return constant_none();
    }
    Buffer digits = {.arena = c->arena};
    for (size_t i = 0; i < integer->digits.length; i++)
        if (integer->digits.data[i] != '_') buffer_append_byte(&digits, integer->digits.data[i]);
    return constant_from_digits(c->arena, buffer_text(&digits), integer->base, false);
}

const Constant *convert_number(Converter *c, const Token *token) {
    Text text = token_text(c->source, token);
    if (c->options->feature_version > 0 && memchr(text.data, '_', text.length))
        require_version(c, cst_leaf(token), 6, "Underscores in numeric literals are");
    IntegerText integer;
    if (integer_scan(text, 0, &integer))
        return integer.fits ? constant_int(c->arena, integer.value)
                            : convert_big_integer(c, token, &integer);
    bool is_imaginary = (text.data[text.length - 1] | 0x20) == 'j';
    double value;
    if (!real_parse(text_slice(text, 0, text.length - is_imaginary), &value))
        arena_exhausted(c->arena); /* the tokenizer has checked its form */
    return is_imaginary ? constant_complex(c->arena, (Complex){0, value})
                        : constant_float(c->arena, value);
}
