/* The values of names and numbers. */
#include "lib/number/parse.h"
#include "lib/unicode/normalize.h"
#include "pyast/converter.h"

Text normalize_name(Converter *converter, Text name) {
    Buffer buffer = {.arena = converter->arena};
    unicode_normalize(&buffer, name, UNICODE_NFKC);
    Text normal = buffer_text(&buffer);
    if (text_is(normal, "None") || text_is(normal, "True") || text_is(normal, "False"))
        conversion_error(converter, DIAGNOSTIC_VALUE_ERROR, NO_SPAN,
                         "identifier field can't represent '%.*s' constant", TEXT_ARG(normal));
    return normal;
}

static const Constant *convert_big_integer(Converter *converter, const Token *token,
                                           const IntegerText *integer) {
    int limit = converter->options->max_integer_digits;
    if (limit == 0) limit = INTEGER_DEFAULT_DIGIT_LIMIT;
    if (integer->base == 10 && limit > 0 && integer->digit_count > (size_t)limit) {
        conversion_error(converter, DIAGNOSTIC_SYNTAX_ERROR,
                         (Span){(int)token->line, 0, (int)token->line, 0},
                         "Exceeds the limit (%d digits) for integer string conversion: value has "
                         "%zu digits; use sys.set_int_max_str_digits() to increase the limit - "
                         "Consider hexadecimal for huge integer literals to avoid decimal "
                         "conversion limits.",
                         limit, integer->digit_count);
        return constant_none();
    }
    Buffer digits = {.arena = converter->arena};
    for (size_t i = 0; i < integer->digits.length; i++)
        if (integer->digits.data[i] != '_') buffer_append_byte(&digits, integer->digits.data[i]);
    return constant_from_digits(converter->arena, buffer_text(&digits), integer->base, false);
}

const Constant *convert_number(Converter *converter, const Token *token) {
    Text text = token_text(converter->source, token);
    if (converter->options->feature_version > 0 && memchr(text.data, '_', text.length))
        require_version(converter, cst_leaf(token), 6, "Underscores in numeric literals are");
    IntegerText integer;
    if (integer_scan(text, 0, &integer))
        return integer.fits ? constant_int(converter->arena, integer.value)
                            : convert_big_integer(converter, token, &integer);
    bool is_imaginary = ascii_matches(text.data[text.length - 1], 'j');
    double value;
    if (!real_parse(text_slice(text, 0, text.length - is_imaginary), &value))
        arena_exhausted(converter->arena); /* the tokenizer has checked its form */
    return is_imaginary ? constant_complex(converter->arena, (Complex){0, value})
                        : constant_float(converter->arena, value);
}
