/* Reads a struct format. */
#include "pyvm/modules/formats/struct/layout.h"

#include <limits.h>

#include "lib/base/ascii.h"

typedef struct Letter {
    FieldKind kind;
    uint8_t standard_size; /* 0 if there is only a native one */
    uint8_t native_size;   /* also its alignment */
} Letter;

static const Letter letters[UCHAR_MAX + 1] = {
    ['x'] = {FIELD_PADDING, 1, 1},
    ['c'] = {FIELD_CHARACTER, 1, 1},
    ['s'] = {FIELD_BYTES, 1, 1},
    ['p'] = {FIELD_PASCAL, 1, 1},
    ['?'] = {FIELD_BOOL, 1, sizeof(bool)},
    ['b'] = {FIELD_SIGNED, 1, 1},
    ['B'] = {FIELD_UNSIGNED, 1, 1},
    ['h'] = {FIELD_SIGNED, 2, sizeof(short)},
    ['H'] = {FIELD_UNSIGNED, 2, sizeof(short)},
    ['i'] = {FIELD_SIGNED, 4, sizeof(int)},
    ['I'] = {FIELD_UNSIGNED, 4, sizeof(int)},
    ['l'] = {FIELD_SIGNED, 4, sizeof(long)},
    ['L'] = {FIELD_UNSIGNED, 4, sizeof(long)},
    ['q'] = {FIELD_SIGNED, 8, sizeof(long long)},
    ['Q'] = {FIELD_UNSIGNED, 8, sizeof(long long)},
    ['n'] = {FIELD_SIGNED, 0, sizeof(size_t)},
    ['N'] = {FIELD_UNSIGNED, 0, sizeof(size_t)},
    ['P'] = {FIELD_POINTER, 0, sizeof(void *)},
    ['e'] = {FIELD_REAL, 2, 2},
    ['f'] = {FIELD_REAL, 4, sizeof(float)},
    ['d'] = {FIELD_REAL, 8, sizeof(double)},
};

DEFINE_TYPE(struct_layout_type) = {
    TYPE_HEADER("_struct.layout"),
    .size = sizeof(Layout),
    .references = FIELDS(Layout, format, format),
};

static bool raise_too_long(void) {
    return raise_error(struct_error, "total struct size too long");
}

static bool add_field(Layout *layout, char letter, ssize_t count) {
    Letter code = letters[(uint8_t)letter];
    ssize_t size = layout->is_native ? code.native_size : code.standard_size;
    if (size == 0) return raise_error(struct_error, "bad char in struct format");
    ssize_t padding = layout->is_native ? -layout->size & (size - 1) : 0, offset, length;
    if (__builtin_add_overflow(layout->size, padding, &offset) ||
        __builtin_mul_overflow(size, count, &length) ||
        __builtin_add_overflow(offset, length, &layout->size))
        return raise_too_long();
    bool is_string = code.kind == FIELD_BYTES || code.kind == FIELD_PASCAL;
    Field field = {offset, is_string ? count : size, is_string ? 1 : count, code.kind, letter};
    if (code.kind == FIELD_PADDING || field.count == 0) return true;
    layout->fields[layout->field_count++] = field;
    return !__builtin_add_overflow(layout->value_count, field.count, &layout->value_count) ||
           raise_too_long();
}

static bool read_fields(Layout *layout, const char *cursor) {
    for (; *cursor; cursor++) {
        if (strchr(" \t\n\v\f\r", *cursor)) continue;
        ssize_t count = !ascii_is_digit(*cursor);
        for (; ascii_is_digit(*cursor); cursor++)
            if (__builtin_mul_overflow(count, 10, &count) ||
                __builtin_add_overflow(count, *cursor - '0', &count))
                return raise_too_long();
        if (!*cursor)
            return raise_error(struct_error, "repeat count given without format specifier");
        if (!add_field(layout, *cursor, count)) return false;
    }
    return true;
}

Layout *layout_compile(Value format) {
    if (!is_str(format) && !is_bytes(format))
        return raise_error(TypeError, "Struct() argument 1 must be a str or bytes object, not %s",
                           type_short_name(type_of(format)));
    OWNED Value ascii = is_str(format)
                            ? str_encode(format, "ascii", NULL)
                            : bytes_from(as_bytes(format)->data, as_bytes(format)->length);
    if (!ascii) return NULL;
    const char *text = (const char *)as_bytes(ascii)->data;
    size_t length = (size_t)as_bytes(ascii)->length;
    if (strlen(text) != length) return raise_error(struct_error, "embedded null character");
    OWNED Layout *layout =
        object_new_sized(&struct_layout_type, sizeof(Layout) + length * sizeof(Field));
    if (!layout) return NULL;
    layout->format = take(&ascii);
    int order = *text && strchr("@=<>!", *text) ? *text++ : '@';
    layout->is_native = order == '@';
    layout->is_little_endian =
        order == '<' || (order != '>' && order != '!' && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    return read_fields(layout, text) ? take(&layout) : NULL;
}
