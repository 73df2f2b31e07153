/* str_printf: messages and reprs from C. */
#include <stdio.h>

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
    if (!directive->left) builder_append_repeated(out, ' ', padding);
    builder_append_span(out, span);
    if (directive->left) builder_append_repeated(out, ' ', padding);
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
    const char format[] = {'%', '.', '*', 'l', directive->letter, 0};
    char text[64];
    snprintf(text, sizeof text, format, digits, number);
    append_padded(out, directive, ascii_span(text, (ssize_t)strlen(text)));
}

/* A precision can cut a character in two, so what is not valid is replaced. */
static Value str_from_c_string(const char *string, int precision) {
    if (!string) string = "(null)";
    Text text = {string, precision < 0 ? strlen(string) : strnlen(string, (size_t)precision)};
    if (utf8_check(text, true).problem == UTF8_VALID) return str_from_text(text);
    return str_decode(text.data, (ssize_t)text.length, NULL, "replace");
}

static Value shown_value(char letter, Value value) {
    if (!value) return LITERAL("<NULL>");
    switch (letter) {
    case 'S': return value_str(value);
    case 'R': return value_repr(value);
    case 'A': return value_ascii(value);
    case 'T': return str_from_c_string(type_of(value)->name, -1);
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
    case 's':
        return append_string_steal(
            out, directive,
            str_from_c_string(va_arg(*arguments, const char *), directive->precision));
    default:
        return append_string_steal(out, directive,
                                   shown_value(directive->letter, va_arg(*arguments, Value)));
    }
}

static bool builder_vprintf(Builder *builder, const char *format, va_list arguments) {
    va_list rest;
    va_copy(rest, arguments);
    bool succeeded = true;
    while (succeeded && *format) {
        const char *percent = strchrnul(format, '%');
        builder_append_text(builder, (Text){format, (size_t)(percent - format)});
        if (!*percent) break;
        format = percent + 1;
        Directive directive = read_directive(&format, &rest);
        succeeded = append_directive(builder, &directive, &rest);
    }
    va_end(rest);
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
