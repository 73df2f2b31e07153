/* Constants in JSON. A value that jq would change is an object whose one key names its type. */
#include "lib/constant/json.h"

#include <math.h>

#include "lib/base/stack.h"
#include "lib/number/format.h"
#include "lib/number/parse.h"
#include "lib/unicode/utf8.h"

#define LARGEST_EXACT_INTEGER (INT64_C(1) << 53)

/* repr() drops the sign of a NaN, which the bytes of a .pyc keep. */
static void append_real(Buffer *out, double value, unsigned flags) {
    if (isnan(value) && signbit(value))
        buffer_append_string(out, "-nan");
    else
        real_format(out, value, 'r', 0, flags);
}

static void append_number(Buffer *out, const Constant *number) {
    Complex parts = number->complex_number;
    if (number->kind == CONSTANT_FLOAT) {
        append_real(out, number->real, REAL_ADD_POINT_ZERO);
    } else if (number->kind == CONSTANT_COMPLEX && (isnan(parts.real) || isnan(parts.imag))) {
        append_real(out, parts.real, 0);
        append_real(out, parts.imag, REAL_ALWAYS_SIGN);
        buffer_append_byte(out, 'j');
    } else {
        constant_repr(out, number);
    }
}

static void append_hex(Buffer *out, Text bytes) {
    for (size_t at = 0; at < bytes.length; at++) {
        buffer_append_byte(out, HEX_DIGITS[(unsigned char)bytes.data[at] >> 4]);
        buffer_append_byte(out, HEX_DIGITS[bytes.data[at] & 15]);
    }
}

/* Digits need no escapes. */
static void write_digits(JsonWriter *writer, const Constant *constant) {
    json_start_value(writer);
    buffer_append_byte(writer->out, '"');
    if (constant->kind == CONSTANT_BYTES)
        append_hex(writer->out, constant->text);
    else
        append_number(writer->out, constant);
    buffer_append_byte(writer->out, '"');
}

static void write_elements(JsonWriter *writer, const Constant *constant) {
    json_open(writer, '[');
    if (constant->kind == CONSTANT_STR) {
        for (const char *at = constant->text.data;
             at < constant->text.data + constant->text.length;)
            json_write_integer(writer, utf8_next(&at));
    } else {
        for (size_t index = 0; index < constant->count; index++)
            constant_write_json(writer, constant->items[index]);
    }
    json_close(writer, ']');
}

static void write_tagged(JsonWriter *writer, const Constant *constant) {
    ConstantKind kind = constant->kind;
    json_open(writer, '{');
    json_write_key(writer, kind == CONSTANT_STR ? "codepoints" : constant_type_name(constant));
    if (kind == CONSTANT_ELLIPSIS || kind == CONSTANT_CODE)
        json_write_word(writer, "true");
    else if (kind == CONSTANT_STR || kind == CONSTANT_TUPLE || kind == CONSTANT_FROZENSET)
        write_elements(writer, constant);
    else
        write_digits(writer, constant);
    json_close(writer, '}');
}

void constant_write_json(JsonWriter *writer, const Constant *constant) {
    ConstantKind kind = constant->kind;
    if (kind == CONSTANT_NONE)
        json_write_word(writer, "null");
    else if (kind == CONSTANT_BOOL)
        json_write_word(writer, constant->integer ? "true" : "false");
    else if (kind == CONSTANT_INT && constant->integer <= LARGEST_EXACT_INTEGER &&
             constant->integer >= -LARGEST_EXACT_INTEGER)
        json_write_integer(writer, constant->integer);
    else if (kind == CONSTANT_STR && utf8_check(constant->text, false).problem == UTF8_VALID)
        json_write_text(writer, constant->text);
    else
        write_tagged(writer, constant);
}

/* Each of these returns NULL if the value is not of its kind. */
typedef const Constant *TaggedReader(Arena *arena, const json_t *value);

static const Constant *read_int(Arena *arena, const json_t *value) {
    IntegerText integer;
    if (!json_is_string(value) || !integer_scan(json_text(value), 0, &integer) ||
        integer.digit_count != integer.digits.length)
        return NULL;
    return constant_from_digits(arena, integer.digits, integer.base, integer.negative);
}

static const Constant *read_float(Arena *arena, const json_t *value) {
    double real = json_number_value(value);
    bool valid =
        json_is_string(value) ? real_parse(json_text(value), &real) : json_is_number(value);
    return valid ? constant_float(arena, real) : NULL;
}

static const Constant *read_complex(Arena *arena, const json_t *value) {
    Complex number;
    if (!json_is_string(value) || !complex_parse(json_text(value), &number)) return NULL;
    return constant_complex(arena, number);
}

static const Constant *read_bytes(Arena *arena, const json_t *value) {
    Text hex = json_text(value);
    if (!json_is_string(value) || hex.length % 2) return NULL;
    Buffer bytes = {.arena = arena};
    for (size_t at = 0; at < hex.length; at += 2) {
        unsigned high = digit_value(hex.data[at]), low = digit_value(hex.data[at + 1]);
        if ((high | low) > 15) return NULL;
        buffer_append_byte(&bytes, (int)(high << 4 | low));
    }
    return constant_bytes(arena, buffer_text(&bytes));
}

static const Constant *read_code_points(Arena *arena, const json_t *value) {
    Buffer text = {.arena = arena};
    for (size_t index = 0; index < json_array_size(value); index++) {
        const json_t *item = json_array_get(value, index);
        if (!json_is_integer(item) || (uint64_t)json_integer_value(item) >= UNICODE_LIMIT)
            return NULL;
        utf8_append(&text, (uint32_t)json_integer_value(item));
    }
    return json_is_array(value) ? constant_str(arena, buffer_text(&text)) : NULL;
}

static const Constant *read_ellipsis(Arena *arena, const json_t *value) {
    return json_is_true(value) ? constant_ellipsis() : NULL;
}

static const struct {
    const char *key;
    TaggedReader *read;
    const char *expected;
} TAGS[] = {
    {"int", read_int, "an integer in a string"},
    {"float", read_float, "a float in a string"},
    {"complex", read_complex, "a complex number in a string"},
    {"bytes", read_bytes, "pairs of hexadecimal digits in a string"},
    {"codepoints", read_code_points, "an array of code points"},
    {"ellipsis", read_ellipsis, "true"},
};

static const Constant *expected(Diagnostics *diagnostics, const JsonPath *path, const char *what) {
    json_path_error(diagnostics, path, "expected %s", what);
    return NULL;
}

static const Constant *read_container(const json_t *array, const JsonPath *path,
                                      Diagnostics *diagnostics) {
    if (!json_is_array(array)) return expected(diagnostics, path, "an array");
    if (stack_is_low()) return expected(diagnostics, path, "less nesting");
    size_t count = json_array_size(array);
    const Constant **items = ARENA_ARRAY(diagnostics->arena, const Constant *, count);
    for (size_t index = 0; index < count; index++) {
        items[index] =
            constant_from_json(json_array_get(array, index), JSON_INDEX(path, index), diagnostics);
        if (!items[index]) return NULL;
    }
    return strcmp(path->key, "tuple") == 0 ? constant_tuple(diagnostics->arena, items, count)
                                           : constant_frozenset(diagnostics->arena, items, count);
}

static const Constant *read_tagged(const json_t *object, const JsonPath *path,
                                   Diagnostics *diagnostics) {
    const char *key = json_object_size(object) == 1
                          ? json_object_iter_key(json_object_iter((json_t *)object))
                          : "";
    const json_t *value = json_object_get(object, key);
    if (strcmp(key, "tuple") == 0 || strcmp(key, "frozenset") == 0)
        return read_container(value, JSON_KEY(path, key), diagnostics);
    for (size_t index = 0; index < COUNT_OF(TAGS); index++) {
        if (strcmp(key, TAGS[index].key) != 0) continue;
        const Constant *constant = TAGS[index].read(diagnostics->arena, value);
        return constant ? constant
                        : expected(diagnostics, JSON_KEY(path, key), TAGS[index].expected);
    }
    return expected(diagnostics, path,
                    "a constant: null, a boolean, a number, a string, or an object with one key of "
                    "int, float, complex, bytes, codepoints, ellipsis, tuple and frozenset");
}

const Constant *constant_from_json(const json_t *value, const JsonPath *path,
                                   Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_NULL: return constant_none();
    case JSON_TRUE:
    case JSON_FALSE: return constant_bool(json_is_true(value));
    case JSON_INTEGER: return constant_int(arena, json_integer_value(value));
    case JSON_REAL: return constant_float(arena, json_real_value(value));
    case JSON_STRING: return constant_str(arena, json_text(value));
    default: return read_tagged(value, path, diagnostics);
    }
}
