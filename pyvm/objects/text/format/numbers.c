/* Laying out numbers: sign, prefix, grouped digits, fraction and padding. */
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#include "lib/base/ascii.h"
#include "lib/number/format.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/text/format/spec.h"

enum { MARK_CAPACITY = 8, NUMBER_STORAGE = 128 };

typedef struct Punctuation {
    const char *grouping; /* as in struct lconv */
    Span separator, point;
    wchar_t marks[2][MARK_CAPACITY];
} Punctuation;

typedef struct NumberParts {
    char sign; /* or 0 */
    const char *prefix;
    Span digits; /* those before any point */
    bool has_point;
    Span rest;
} NumberParts;

static Span locale_mark(wchar_t storage[static MARK_CAPACITY], const char *mark) {
    ssize_t length = (ssize_t)mbstowcs(storage, mark, MARK_CAPACITY);
    return (Span){(const uint8_t *)storage, length < 0 ? 0 : length, sizeof *storage};
}

static void choose_punctuation(Punctuation *punctuation, const FormatSpec *spec, bool is_decimal) {
    if (spec->type == 'n') {
        const struct lconv *locale = localeconv();
        punctuation->grouping = locale->grouping;
        punctuation->separator = locale_mark(punctuation->marks[0], locale->thousands_sep);
        punctuation->point = locale_mark(punctuation->marks[1], locale->decimal_point);
        return;
    }
    punctuation->grouping = !spec->separator ? "" : is_decimal ? "\3" : "\4";
    punctuation->separator = ascii_span(&spec->separator, 1);
    punctuation->point = ascii_span(".", 1);
}

/* Groups the digits from the right, with leading zeros up to `least` characters. Returns the
 * length; unless `end` is NULL, also writes them so that they stop there. */
static ssize_t group_digits(uint8_t *end, int width, Span digits, ssize_t least,
                            const Punctuation *punctuation) {
    const char *grouping = punctuation->grouping;
    ssize_t length = 0, size = SSIZE_MAX, left = digits.length;
    for (;;) {
        if (*grouping) size = *grouping > 0 && *grouping < CHAR_MAX ? *grouping++ : SSIZE_MAX;
        ssize_t wanted = least - length > left ? least - length : left;
        ssize_t group = wanted < 1 ? 1 : wanted < size ? wanted : size;
        ssize_t taken = left < group ? left : group;
        length += group;
        if (end) {
            units_fill(end - length * width, width, '0', group - taken);
            span_copy(end - (length - group + taken) * width, width,
                      span_slice(digits, left - taken, left));
        }
        left -= taken;
        if (left == 0 && length >= least) return length;
        length += punctuation->separator.length;
        if (end) span_copy(end - length * width, width, punctuation->separator);
    }
}

static void append_grouped(Builder *out, Span digits, ssize_t least, ssize_t length,
                           const Punctuation *punctuation) {
    ssize_t first_group = *punctuation->grouping;
    uint32_t ceiling = length > first_group ? span_ceiling(punctuation->separator) : 0;
    if (!builder_reserve(out, length, ceiling)) return;
    out->length += length;
    group_digits(builder_end(out), out->width, digits, least, punctuation);
}

static NOINLINE void append_parts_in_general(Builder *out, const FormatSpec *spec,
                                             const NumberParts *parts, ssize_t least_digits,
                                             bool is_decimal) {
    Punctuation punctuation;
    choose_punctuation(&punctuation, spec, is_decimal);
    ssize_t others = (parts->sign != 0) + (*parts->prefix ? 2 : 0) + parts->rest.length +
                     (parts->has_point ? punctuation.point.length : 0);
    if (spec->fill == '0' && spec->align == '=' && spec->width - others > least_digits)
        least_digits = spec->width - others;
    if (!builder_reserve(out, spec->width, 0)) return;
    bool grouped = *punctuation.grouping && parts->digits.length > 0;
    ssize_t digits = grouped ? group_digits(NULL, 0, parts->digits, least_digits, &punctuation)
                     : least_digits > parts->digits.length ? least_digits
                                                           : parts->digits.length;
    ssize_t margin = spec->width - others - digits,
            left = format_left_margin(spec, others + digits);
    builder_append_repeated(out, spec->fill, left);
    if (parts->sign) builder_append_character(out, (uint8_t)parts->sign);
    if (*parts->prefix) builder_append_ascii(out, parts->prefix);
    if (spec->align == '=') builder_append_repeated(out, spec->fill, margin);
    if (grouped) {
        append_grouped(out, parts->digits, least_digits, digits, &punctuation);
    } else {
        builder_append_repeated(out, '0', digits - parts->digits.length);
        builder_append_under(out, parts->digits, 0);
    }
    if (parts->has_point) builder_append_span(out, punctuation.point);
    if (parts->rest.length > 0) builder_append_span(out, parts->rest);
    if (spec->align != '=') builder_append_repeated(out, spec->fill, margin - left);
}

/* Most numbers have no grouping and no zeros to add, and are a sign and one or two runs of ASCII.
 */
static ALWAYS_INLINE void append_parts(Builder *out, const FormatSpec *spec,
                                       const NumberParts *parts, ssize_t least_digits,
                                       bool is_decimal) {
    if (spec->separator || spec->type == 'n' || *parts->prefix || least_digits > 0 ||
        !parts->rest.is_ascii) {
        append_parts_in_general(out, spec, parts, least_digits, is_decimal);
        return;
    }
    ssize_t length =
        (parts->sign != 0) + parts->digits.length + parts->has_point + parts->rest.length;
    ssize_t margin = spec->width - length,
            left = spec->align == '=' ? margin : format_left_margin(spec, length);
    if (parts->sign && spec->align == '=') builder_append_character(out, (uint8_t)parts->sign);
    if (left > 0) builder_append_repeated(out, spec->fill, left);
    if (parts->sign && spec->align != '=') builder_append_character(out, (uint8_t)parts->sign);
    builder_append_span(out, parts->digits);
    if (parts->has_point) builder_append_character(out, '.');
    if (parts->rest.length > 0) builder_append_span(out, parts->rest);
    if (margin > 0 && margin > left) builder_append_repeated(out, spec->fill, margin - left);
}

static char sign_for(const FormatSpec *spec, bool negative) {
    return (char)(negative ? '-' : spec->sign == '-' ? 0 : spec->sign);
}

static int base_of(uint32_t type) {
    return type == 'x' || type == 'X' ? 16 : type == 'o' ? 8 : type == 'b' ? 2 : 10;
}

/* Writes backward from `end`. */
static ALWAYS_INLINE Span word_digits(char *end, uint64_t magnitude, uint32_t type) {
    const char *alphabet = type == 'X' ? "0123456789ABCDEF" : HEX_DIGITS;
    unsigned base = (unsigned)base_of(type);
    char *start = end;
    do {
        *--start = alphabet[base == 10 ? magnitude % 10 : magnitude & (base - 1)];
        magnitude = base == 10 ? magnitude / 10 : magnitude >> __builtin_ctz(base);
    } while (magnitude);
    return ascii_span(start, end - start);
}

static Value big_digits(Value number, uint32_t type) {
    OWNED Value text = int_to_str(number, base_of(type));
    if (!text) return FAILURE;
    ssize_t start = (int_sign(number) < 0) + (base_of(type) == 10 ? 0 : 2);
    if (type != 'X') return str_substring(text, start, str_length(text));
    OWNED Value upper = value_call_method(text, NAME(upper), NO_ARGUMENTS);
    return upper ? str_substring(upper, start, str_length(upper)) : FAILURE;
}

bool format_append_int(Builder *out, const FormatSpec *spec, Value number) {
    bool is_decimal = base_of(spec->type) == 10;
    const char prefix[] = {spec->alternate && !is_decimal ? '0' : 0, (char)spec->type, 0};
    NumberParts parts = {.prefix = prefix, .rest = ascii_span("", 0)};
    char storage[64];
    OWNED Value big = NULL;
    if (is_small_int(number)) {
        int64_t word = small_int_value(number);
        parts.sign = sign_for(spec, word < 0);
        parts.digits = word_digits(storage + sizeof storage, (uint64_t)llabs(word), spec->type);
    } else {
        big = big_digits(number, spec->type);
        if (!big) return false;
        parts.sign = sign_for(spec, int_sign(number) < 0);
        parts.digits = str_span(big);
    }
    append_parts(out, spec, &parts, spec->precision, is_decimal);
    return true;
}

static bool append_character_of(Builder *out, const FormatSpec *spec, Value number) {
    if (spec->sign || spec->alternate)
        return raise_error(ValueError, "%s not allowed with integer format specifier 'c'",
                           spec->sign ? "Sign" : "Alternate form (#)");
    int64_t code;
    if (!value_to_int64(number, &code)) return false;
    if (code < 0 || code > CEILING_UNICODE)
        return raise_error(OverflowError, "%%c arg not in range(0x110000)");
    uint32_t character = (uint32_t)code;
    NumberParts parts = {.prefix = "",
                         .digits = ascii_span("", 0),
                         .rest = {(const uint8_t *)&character, 1, sizeof character}};
    append_parts(out, spec, &parts, 0, true);
    return true;
}

static bool is_real_type(uint32_t type) {
    return type == '%' || (type >= 'e' && type <= 'g') || (type >= 'E' && type <= 'G');
}

bool format_append_int_checked(Builder *out, const FormatSpec *spec, Value number) {
    uint32_t type = spec->type;
    if (is_real_type(type)) {
        double real;
        return value_to_double(number, &real) && format_append_real(out, spec, real);
    }
    if (type != 'd' && type != 'n' && type != 'c' && base_of(type) == 10)
        return raise_unknown_format_code(spec, number);
    if (spec->precision >= 0 || spec->no_negative_zero)
        return raise_error(ValueError, "%s not allowed in integer format specifier",
                           spec->precision >= 0 ? "Precision" : "Negative zero coercion (z)");
    return type == 'c' ? append_character_of(out, spec, number)
                       : format_append_int(out, spec, number);
}

static ALWAYS_INLINE NumberParts split_real(const FormatSpec *spec, Text text) {
    Span span = ascii_span(text.data, (ssize_t)text.length);
    ssize_t start = text.data[0] == '-', end = start;
    while (end < span.length && ascii_is_digit(text.data[end]))
        end++;
    bool has_point = end < span.length && text.data[end] == '.';
    return (NumberParts){sign_for(spec, start), "", span_slice(span, start, end), has_point,
                         span_slice(span, end + has_point, span.length)};
}

static bool append_real_with(Builder *out, const FormatSpec *spec, double number, unsigned flags) {
    if (spec->precision > INT_MAX) return raise_error(ValueError, "precision too big");
    char style = (char)(spec->type == '%' ? 'f' : spec->type == 'n' ? 'g' : spec->type);
    if (!style) style = spec->precision < 0 ? 'r' : 'g';
    if (spec->alternate) flags |= REAL_ALTERNATE;
    if (spec->no_negative_zero) flags |= REAL_NO_NEGATIVE_ZERO;
    char storage[NUMBER_STORAGE];
    SCOPED_BUFFER text = BUFFER_OVER(storage);
    real_format(&text, spec->type == '%' ? number * 100 : number, style,
                spec->precision < 0 ? 6 : (int)spec->precision, flags);
    if (spec->type == '%') buffer_append_byte(&text, '%');
    if (text.failed) return raise_memory_error();
    if (spec->width == 0 && !spec->sign && !spec->separator && spec->type != 'n') {
        builder_append_under(out, ascii_span(text.data, (ssize_t)text.length), 0);
    } else {
        NumberParts parts = split_real(spec, buffer_text(&text));
        append_parts(out, spec, &parts, 0, true);
    }
    return true;
}

bool format_append_real(Builder *out, const FormatSpec *spec, double number) {
    return append_real_with(out, spec, number, spec->type ? 0 : REAL_ADD_POINT_ZERO);
}

bool format_append_float_checked(Builder *out, const FormatSpec *spec, Value number) {
    if (spec->type && spec->type != 'n' && !is_real_type(spec->type))
        return raise_unknown_format_code(spec, number);
    return format_append_real(out, spec, float_value(number));
}

/* With no type, a complex number looks as its repr does. */
static bool append_complex_unpadded(Builder *out, FormatSpec spec, Complex number) {
    bool has_real = spec.type || number.real != 0 || signbit(number.real);
    bool parenthesized = has_real && !spec.type;
    spec.width = 0;
    if (parenthesized) builder_append_character(out, '(');
    if (has_real) {
        if (!append_real_with(out, &spec, number.real, 0)) return false;
        spec.sign = '+';
    }
    if (!append_real_with(out, &spec, number.imag, 0)) return false;
    builder_append_ascii(out, parenthesized ? "j)" : "j");
    return !out->failed || raise_memory_error();
}

bool format_append_complex_checked(Builder *out, const FormatSpec *spec, Value number) {
    if (spec->type == '%' || (spec->type && spec->type != 'n' && !is_real_type(spec->type)))
        return raise_unknown_format_code(spec, number);
    if (spec->fill == '0' || spec->align == '=')
        return raise_error(ValueError, "%s is not allowed in complex format specifier",
                           spec->fill == '0' ? "Zero padding" : "'=' alignment flag");
    STR_BUILDER(bare);
    if (!append_complex_unpadded(&bare, *spec, complex_value(number))) return false;
    format_append_aligned(out, spec, builder_span(&bare));
    return true;
}
