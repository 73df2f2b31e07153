/* str_printf: messages and reprs from C. */
#include "lib/base/ascii.h"
#include "lib/unicode/utf8.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/builder.h"

typedef struct Directive {
    bool left, zeros, is_long;
    int width, precision; /* -1 if absent */
    char letter;
} Directive;

static int read_count(const char **cursor, va_list *arguments) {
    if (**cursor == '*') {
        ++*cursor;
        return va_arg(*arguments, int);
    }
    int count = -1;
    for (; ascii_is_digit(**cursor); ++*cursor)
        count = (count < 0 ? 0 : count * 10) + (**cursor - '0');
    return count;
}

static Directive read_directive(const char **cursor, va_list *arguments) {
    Directive directive = {.precision = -1};
    for (; **cursor == '-' || **cursor == '0'; ++*cursor)
        *(**cursor == '-' ? &directive.left : &directive.zeros) = true;
    directive.width = read_count(cursor, arguments);
    if (**cursor == '.') {
        ++*cursor;
        directive.precision = read_count(cursor, arguments);
    }
    for (; **cursor == 'l' || **cursor == 'z'; ++*cursor)
        directive.is_long = true;
    directive.letter = *(*cursor)++;
    return directive;
}

static void append_padded(Builder *out, const Directive *directive, Span span) {
    ssize_t padding = directive->width - span.length;
    if (padding > 0 && !directive->left) builder_append_repeated(out, ' ', padding);
    builder_append_span(out, span);
    if (padding > 0 && directive->left) builder_append_repeated(out, ' ', padding);
}

/* They stop at `end`. Returns where they start. */
static char *write_digits(char *end, unsigned long number, char letter) {
    int bits = letter == 'o' ? 3 : ascii_matches(letter, 'x') ? 4 : 0;
    do {
        char digit = HEX_DIGITS[bits ? number & ((1U << bits) - 1) : number % 10];
        *--end = (char)(letter == 'X' ? ascii_to_upper(digit) : digit);
        number = bits ? number >> bits : number / 10;
    } while (number);
    return end;
}

static void append_number(Builder *out, const Directive *directive, va_list *arguments) {
    bool is_signed = directive->letter == 'd' || directive->letter == 'i';
    long number;
    if (directive->is_long)
        number = va_arg(*arguments, long);
    else
        number = is_signed ? va_arg(*arguments, int) : (long)va_arg(*arguments, unsigned);
    int digits =
        directive->zeros ? directive->width - (is_signed && number < 0) : directive->precision;
    char text[64], *end = text + sizeof text;
    bool is_negative = is_signed && number < 0;
    char *start = write_digits(end, is_negative ? -(unsigned long)number : (unsigned long)number,
                               directive->letter);
    while (end - start < digits && start > text + 1)
        *--start = '0';
    if (is_negative) *--start = '-';
    append_padded(out, directive, ascii_span(start, end - start));
}

static Value shown_value(char letter, Value value) {
    if (!value) return LITERAL("<NULL>");
    switch (letter) {
    case 'S': return value_str(value);
    case 'R': return value_repr(value);
    case 'A': return value_ascii(value);
    default: assert(letter == 'U'); return retain(value);
    }
}

static bool append_string_steal(Builder *out, const Directive *directive, Value string) {
    OWNED Value owned = string;
    if (!string) return false;
    Span span = str_span(string);
    if (directive->precision >= 0 && span.length > directive->precision)
        span.length = directive->precision;
    append_padded(out, directive, span);
    return true;
}

/* A precision can cut a character in two, so what is not valid is replaced. */
static bool append_c_string(Builder *out, const Directive *directive, const char *string) {
    if (!string) string = "(null)";
    Text text = {string, directive->precision < 0 ? strlen(string)
                                                  : strnlen(string, (size_t)directive->precision)};
    if (utf8_ascii_prefix(text) == text.length) {
        append_padded(out, directive, ascii_span(string, (ssize_t)text.length));
        return true;
    }
    bool is_valid = utf8_check(text, true).problem == UTF8_VALID;
    return append_string_steal(out, directive,
                               is_valid
                                   ? str_from_text(text)
                                   : str_decode(text.data, (ssize_t)text.length, NULL, "replace"));
}

static const char *type_name_of(Value value) {
    return value ? type_of(value)->name : "<NULL>";
}

static bool append_directive(Builder *out, const Directive *directive, va_list *arguments) {
    switch (directive->letter) {
    case '%': builder_append_character(out, '%'); return true;
    case 'c': builder_append_character(out, va_arg(*arguments, uint32_t)); return true;
    case 'p': return builder_printf(out, "0x%lx", (uintptr_t)va_arg(*arguments, void *));
    case 'd':
    case 'i':
    case 'o':
    case 'u':
    case 'x':
    case 'X': append_number(out, directive, arguments); return true;
    case 's': return append_c_string(out, directive, va_arg(*arguments, const char *));
    case 'T': return append_c_string(out, directive, type_name_of(va_arg(*arguments, Value)));
    default:
        return append_string_steal(out, directive,
                                   shown_value(directive->letter, va_arg(*arguments, Value)));
    }
}

/* A value whose repr or str is yet to be put at a place in the text. */
typedef struct Gap {
    Directive directive;
    Value value;
    ssize_t place;
} Gap;

typedef struct Gaps {
    Gap items[8];
    size_t count;
} Gaps;

static void gaps_release(const Gaps *gaps) {
    for (size_t index = 0; index < gaps->count; index++)
        release(gaps->items[index].value);
}

static bool fill_gaps(Builder *builder, const Gaps *gaps) {
    ssize_t start = gaps->items[0].place, done = start;
    Span written = span_slice(builder_span(builder), start, builder->length);
    OWNED Value tail = span_value(written);
    if (!tail) return false;
    builder->length = start;
    for (const Gap *gap = gaps->items; gap < gaps->items + gaps->count; done = gap++->place) {
        builder_append_span(builder, span_slice(str_span(tail), done - start, gap->place - start));
        if (!append_string_steal(builder, &gap->directive,
                                 shown_value(gap->directive.letter, gap->value)))
            return false;
    }
    builder_append_span(builder, span_slice(str_span(tail), done - start, str_length(tail)));
    return true;
}

/* Python code could free what the other arguments point to, so it runs once they have been read. */
static bool builder_vprintf(Builder *builder, const char *format, va_list arguments) {
    va_list rest;
    va_copy(rest, arguments);
    __attribute__((cleanup(gaps_release))) Gaps gaps;
    gaps.count = 0;
    bool succeeded = true;
    while (succeeded && *format) {
        const char *percent = strchrnul(format, '%');
        builder_append_text(builder, (Text){format, (size_t)(percent - format)});
        if (!*percent) break;
        format = percent + 1;
        Directive directive = read_directive(&format, &rest);
        if (directive.letter == 'R' || directive.letter == 'S' || directive.letter == 'A') {
            assert(gaps.count < COUNT_OF(gaps.items));
            gaps.items[gaps.count++] =
                (Gap){directive, retain_optional(va_arg(rest, Value)), builder->length};
        } else {
            succeeded = append_directive(builder, &directive, &rest);
        }
    }
    va_end(rest);
    if (succeeded && gaps.count && !builder->failed) succeeded = fill_gaps(builder, &gaps);
    builder->failed |= !succeeded && error_matches(MemoryError);
    return succeeded;
}

bool builder_printf(Builder *builder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool succeeded = builder_vprintf(builder, format, arguments);
    va_end(arguments);
    return succeeded;
}

Value str_vprintf(const char *format, va_list arguments) {
    if (!strchr(format, '%')) return str_from(format);
    STR_BUILDER(out);
    return builder_vprintf(&out, format, arguments) ? builder_finish(&out) : FAILURE;
}

Value str_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Value string = str_vprintf(format, arguments);
    va_end(arguments);
    return string;
}
