/* The format-spec language, and the `__format__` methods that speak it. */
#include "pyvm/objects/text/format/spec.h"

#include "lib/unicode/properties.h"

static ALWAYS_INLINE bool read_count(Span text, ssize_t *position, ssize_t *count) {
    ssize_t number = 0;
    for (; *position < text.length; ++*position) {
        uint32_t character = span_at(text, *position);
        int digit = character > CEILING_ASCII ? unicode_decimal(character) : (int)character - '0';
        if (digit < 0 || digit > 9) break;
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return raise_error(ValueError, "Too many decimal digits in format string");
        *count = number;
    }
    return true;
}

bool format_read_count(Span text, ssize_t *position, ssize_t *count) {
    return read_count(text, position, count);
}

static ALWAYS_INLINE uint32_t peek(Span text, ssize_t position) {
    return position < text.length ? span_at(text, position) : 0;
}

static ALWAYS_INLINE bool accept(Span text, ssize_t *position, char wanted) {
    bool found = peek(text, *position) == (uint32_t)wanted;
    *position += found;
    return found;
}

static bool is_alignment(uint32_t character) {
    return character == '<' || character == '>' || character == '=' || character == '^';
}

/* Everything before the width. Returns where that starts. */
static ALWAYS_INLINE ssize_t read_flags(FormatSpec *spec, Span text, bool is_number) {
    bool has_fill = is_alignment(peek(text, 1));
    ssize_t at = has_fill;
    if (has_fill) spec->fill = span_at(text, 0);
    if (is_alignment(peek(text, at))) spec->align = (char)span_at(text, at++);
    uint32_t sign = peek(text, at);
    if (sign == '+' || sign == '-' || sign == ' ') spec->sign = (char)span_at(text, at++);
    spec->no_negative_zero = accept(text, &at, 'z');
    spec->alternate = accept(text, &at, '#');
    if (!has_fill && accept(text, &at, '0')) {
        spec->fill = '0';
        if (!spec->align && is_number) spec->align = '=';
    }
    if (!spec->align) spec->align = is_number ? '>' : '<';
    return at;
}

static ALWAYS_INLINE bool read_separator(FormatSpec *spec, Span text, ssize_t *at) {
    if (accept(text, at, ','))
        spec->separator = ',';
    else if (accept(text, at, '_'))
        spec->separator = '_';
    return !spec->separator || !accept(text, at, spec->separator == ',' ? '_' : ',') ||
           raise_error(ValueError, "Cannot specify both ',' and '_'.");
}

static Value shown_code(uint32_t code) {
    return str_printf(code > ' ' && code <= CEILING_ASCII ? "%c" : "\\x%x", code);
}

void *raise_unknown_format_code(const FormatSpec *spec, Value subject) {
    OWNED Value code = shown_code(spec->type);
    if (!code) return NULL;
    return raise_error(ValueError, "Unknown format code '%U' for object of type '%T'", code,
                       subject);
}

static bool check_separator(const FormatSpec *spec) {
    const char *allowed = spec->separator == '_' ? "deEfFgG%boxX" : "deEfFgG%";
    if (spec->type <= CEILING_ASCII && strchr(allowed, (int)spec->type)) return true;
    OWNED Value code = shown_code(spec->type);
    return code && raise_error(ValueError, "Cannot specify '%c' with '%U'.", spec->separator, code);
}

static COLD bool raise_invalid_spec(Span text, Value subject) {
    OWNED Value shown = span_value(text);
    return shown && raise_error(ValueError, "Invalid format specifier '%U' for object of type '%T'",
                                shown, subject);
}

/* `subject` is the value to be formatted: a str, an int, a float or a complex. */
static ALWAYS_INLINE bool parse_spec(FormatSpec *spec, Span text, Value subject) {
    uint32_t usual_type = is_str(subject) ? 's' : is_int(subject) ? 'd' : 0;
    *spec = (FormatSpec){.fill = ' ', .type = usual_type, .precision = -1};
    ssize_t at = read_flags(spec, text, usual_type != 's');
    if (!read_count(text, &at, &spec->width) || !read_separator(spec, text, &at)) return false;
    if (accept(text, &at, '.')) {
        if (!read_count(text, &at, &spec->precision)) return false;
        if (spec->precision < 0)
            return raise_error(ValueError, "Format specifier missing precision");
    }
    if (text.length - at > 1) return raise_invalid_spec(text, subject);
    if (at < text.length) spec->type = span_at(text, at);
    return !spec->separator || check_separator(spec);
}

static bool append_str_checked(Builder *out, const FormatSpec *spec, Value string) {
    if (spec->type != 's') return raise_unknown_format_code(spec, string);
    const char *misfit = spec->sign == ' '        ? "Space"
                         : spec->sign             ? "Sign"
                         : spec->no_negative_zero ? "Negative zero coercion (z)"
                         : spec->alternate        ? "Alternate form (#)"
                         : spec->align == '='     ? "'=' alignment"
                                                  : NULL;
    if (misfit) return raise_error(ValueError, "%s not allowed in string format specifier", misfit);
    Span text = str_span(string);
    if (spec->precision >= 0 && text.length > spec->precision) text.length = spec->precision;
    format_append_aligned(out, spec, text);
    return true;
}

typedef bool (*Formatter)(Builder *out, const FormatSpec *spec, Value value);

static bool append_with(Formatter formatter, Builder *out, Value value, const uint8_t *text,
                        ssize_t length, int width) {
    FormatSpec spec;
    bool parsed = width == 1 ? parse_spec(&spec, (Span){text, length, 1}, value)
                             : parse_spec(&spec, (Span){text, length, (uint8_t)width}, value);
    return parsed && formatter(out, &spec, value);
}

static Value format_with(Formatter formatter, Value value, Value text) {
    if (str_length(text) == 0) return value_str(value);
    STR_BUILDER(out);
    return append_with(formatter, &out, value, as_str(text)->data, str_length(text),
                       as_str(text)->width)
               ? builder_finish(&out)
               : FAILURE;
}

Value str_format_method(Value self, const Arg *args) {
    return format_with(append_str_checked, self, args[0].value);
}

Value int_format_method(Value self, const Arg *args) {
    return format_with(format_append_int_checked, self, args[0].value);
}

Value float_format_method(Value self, const Arg *args) {
    return format_with(format_append_float_checked, self, args[0].value);
}

Value complex_format_method(Value self, const Arg *args) {
    return format_with(format_append_complex_checked, self, args[0].value);
}

static Formatter formatter_for(Value value) {
    if (is_object(value)) return append_str_checked;
    return is_small_int(value) ? format_append_int_checked : format_append_float_checked;
}

Value format_builtin(Value value, Value spec) {
    return format_with(formatter_for(value), value, spec);
}

bool builder_append_formatted(Builder *out, Value value, Span spec) {
    if (spec.length == 0 && is_small_int(value)) {
        builder_append_integer(out, small_int_value(value));
    } else if (spec.length == 0 && is_exact_str(value)) {
        builder_append_span(out, str_span(value));
    } else if (!is_object(value) || is_exact_str(value)) {
        return append_with(formatter_for(value), out, value, spec.data, spec.length, spec.width);
    } else {
        OWNED Value text = span_value(spec);
        return text && builder_append_steal(out, value_format(value, text));
    }
    return true;
}
