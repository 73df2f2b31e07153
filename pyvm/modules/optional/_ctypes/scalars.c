/* C's scalars and strings, to and from values. No memory here is assumed to be aligned, and the
 * machine is little-endian. */
#include <wchar.h>

#include "lib/unicode/utf8.h"
#include "pyvm/modules/optional/_ctypes/ctypes.h"
#include "pyvm/objects/text/builder.h"

static const Scalar scalars[] = {
    {'b', 'b', SCALAR_SIGNED, &ffi_type_sint8},
    {'B', 'B', SCALAR_UNSIGNED, &ffi_type_uint8},
    {'h', 'h', SCALAR_SIGNED, &ffi_type_sint16},
    {'H', 'H', SCALAR_UNSIGNED, &ffi_type_uint16},
    {'i', 'i', SCALAR_SIGNED, &ffi_type_sint32},
    {'I', 'I', SCALAR_UNSIGNED, &ffi_type_uint32},
    {'l', 'q', SCALAR_SIGNED, &ffi_type_sint64},
    {'L', 'Q', SCALAR_UNSIGNED, &ffi_type_uint64},
    {'q', 'q', SCALAR_SIGNED, &ffi_type_sint64},
    {'Q', 'Q', SCALAR_UNSIGNED, &ffi_type_uint64},
    {'f', 'f', SCALAR_REAL, &ffi_type_float},
    {'d', 'd', SCALAR_REAL, &ffi_type_double},
    {'g', 'g', SCALAR_REAL, &ffi_type_longdouble},
    {'?', '?', SCALAR_BOOL, &ffi_type_uint8},
    {'v', 'v', SCALAR_VARIANT_BOOL, &ffi_type_sint16},
    {'c', 'c', SCALAR_CHARACTER, &ffi_type_sint8},
    {'u', 'u', SCALAR_WIDE_CHARACTER, &ffi_type_sint32},
    {'P', 'P', SCALAR_ADDRESS, &ffi_type_pointer},
    {'z', 'z', SCALAR_STRING, &ffi_type_pointer},
    {'Z', 'Z', SCALAR_WIDE_STRING, &ffi_type_pointer},
    {'O', 'O', SCALAR_OBJECT, &ffi_type_pointer},
};

const Scalar *scalar_named(uint32_t code) {
    for (size_t index = 0; index < COUNT_OF(scalars); index++)
        if ((uint32_t)scalars[index].code == code) return &scalars[index];
    return NULL;
}

static uint64_t swap_bytes(uint64_t bits, size_t size) {
    return __builtin_bswap64(bits) >> (64 - 8 * size);
}

uint64_t integer_read(const void *memory, size_t size, bool is_swapped) {
    uint64_t bits = 0;
    if (size == sizeof(uint32_t))
        memcpy(&bits, memory, sizeof(uint32_t));
    else
        memcpy(&bits, memory, size);
    return is_swapped ? swap_bytes(bits, size) : bits;
}

void integer_write(void *memory, size_t size, bool is_swapped, uint64_t bits) {
    if (is_swapped) bits = swap_bytes(bits, size);
    memcpy(memory, &bits, size);
}

bool value_to_bits(Value value, uint64_t *bits) {
    OWNED Value number = value_to_index(value);
    if (number) *bits = int_low_bits(number);
    return number != NULL;
}

static uint32_t unit_at(const char *memory, size_t width, ssize_t index) {
    return (uint32_t)integer_read(memory + index * (ssize_t)width, width, false);
}

Value text_load(bool is_wide, const char *memory, ssize_t count, ssize_t step) {
    if (!is_wide && step == 1) return bytes_from(memory, count);
    size_t width = is_wide ? sizeof(wchar_t) : 1;
    FREED char *units = memory_allocate_array((size_t)count, width);
    if (!units) return FAILURE;
    for (ssize_t index = 0; index < count; index++)
        integer_write(units + index * (ssize_t)width, width, false,
                      unit_at(memory, width, index * step));
    if (!is_wide) return bytes_from(units, count);
    STR_BUILDER(out);
    for (ssize_t index = 0; index < count; index++) {
        uint32_t character = unit_at(units, width, index);
        if (character >= UNICODE_LIMIT)
            return raise_error(ValueError, "character U+%x is not in range [U+0000; U+10ffff]",
                               character);
        builder_append_character(&out, character);
    }
    return builder_finish(&out);
}

Value text_array_load(const Layout *array, const char *memory, ssize_t size) {
    size_t width = (size_t)array->item->size;
    if (width == 1) return bytes_from(memory, (ssize_t)strnlen(memory, (size_t)size));
    ssize_t count = 0;
    while (count < size / (ssize_t)width && unit_at(memory, width, count))
        count++;
    return text_load(true, memory, count, 1);
}

static void write_wide(char *memory, Value string) {
    for (ssize_t index = 0; index < str_length(string); index++)
        integer_write(memory + index * (ssize_t)sizeof(wchar_t), sizeof(wchar_t), false,
                      str_character(string, index));
}

bool text_array_store(const Layout *array, char *memory, ssize_t size, Value text, bool is_field) {
    ssize_t width = array->item->size, room = size / width;
    bool is_wide = width > 1;
    if (is_wide && !is_str(text))
        return raise_error(TypeError, "unicode string expected instead of %T instance", text);
    if (!is_wide && !is_bytes(text))
        return raise_error(
            TypeError,
            is_field ? "expected bytes, %T found" : "bytes expected instead of %T instance", text);
    ssize_t count = is_wide    ? str_length(text)
                    : is_field ? (ssize_t)strlen((const char *)as_bytes(text)->data)
                               : as_bytes(text)->length;
    if (count > room && is_field)
        return raise_error(ValueError, "%s too long (%zd, maximum length %zd)",
                           is_wide ? "string" : "bytes", count, room);
    if (count > room) return raise_error(ValueError, "%sstring too long", is_wide ? "" : "byte ");
    if (is_wide)
        write_wide(memory, text);
    else
        memcpy(memory, as_bytes(text)->data, (size_t)count);
    if (count < room) memset(memory + count * width, 0, (size_t)width);
    return true;
}

typedef union Real {
    uint64_t bits;
    float single;
    double plain;
    long double extended;
} Real;

static Value real_load(size_t size, bool is_swapped, const void *memory) {
    Real real;
    if (size > sizeof real.bits) {
        memcpy(&real, memory, size);
        return float_from((double)real.extended);
    }
    real.bits = integer_read(memory, size, is_swapped);
    return float_from(size == sizeof(float) ? real.single : real.plain);
}

static bool real_store(size_t size, bool is_swapped, void *memory, Value value) {
    Real real;
    double number;
    if (!value_to_double(value, &number)) return false;
    memset(&real, 0, sizeof real);
    if (size > sizeof real.bits) {
        real.extended = number;
        memcpy(memory, &real, size);
        return true;
    }
    if (size == sizeof(float))
        real.single = (float)number;
    else
        real.plain = number;
    integer_write(memory, size, is_swapped, real.bits);
    return true;
}

Value scalar_load(const Scalar *scalar, bool is_swapped, const void *memory) {
    size_t size = scalar->passed_as->size, spare = 64 - 8 * size;
    if (scalar->kind == SCALAR_REAL) return real_load(size, is_swapped, memory);
    uint64_t bits = integer_read(memory, size, is_swapped);
    const void *address = (const void *)bits;
    switch (scalar->kind) {
    case SCALAR_SIGNED: return int_from((int64_t)(bits << spare) >> spare);
    case SCALAR_BOOL:
    case SCALAR_VARIANT_BOOL: return bool_from(bits != 0);
    case SCALAR_CHARACTER:
    case SCALAR_WIDE_CHARACTER: return text_load(size > 1, memory, 1, 1);
    case SCALAR_ADDRESS: return bits ? int_from_unsigned(bits) : NONE;
    case SCALAR_STRING: return bits ? bytes_from(address, (ssize_t)strlen(address)) : NONE;
    case SCALAR_WIDE_STRING:
        return bits ? text_load(true, address, (ssize_t)wcslen(address), 1) : NONE;
    case SCALAR_OBJECT:
        return bits ? retain(value_from_bits(bits)) : raise_error(ValueError, "PyObject is NULL");
    default: return int_from_unsigned(bits);
    }
}

static bool character_bits(Value value, uint64_t *bits) {
    int64_t number = -1;
    if (is_bytes(value) && as_bytes(value)->length == 1) number = as_bytes(value)->data[0];
    if (is_bytearray(value) && as_bytearray(value)->length == 1)
        number = as_bytearray(value)->data[0];
    if (is_int(value) && !int_fits_int64(value, &number)) number = -1;
    *bits = (uint64_t)number;
    return *bits <= UINT8_MAX ||
           raise_error(TypeError, "one character bytes, bytearray or integer expected");
}

static bool wide_character_bits(Value value, uint64_t *bits) {
    if (!is_str(value))
        return raise_error(TypeError, "unicode string expected instead of %T instance", value);
    if (str_length(value) != 1)
        return raise_error(TypeError, "one character unicode string expected");
    *bits = str_character(value, 0);
    return true;
}

static Value address_store(ScalarKind kind, void *memory, Value value) {
    if (value == NONE || is_int(value)) {
        write_address(memory, value == NONE ? NULL : (void *)int_low_bits(value));
        return NONE;
    }
    if (kind == SCALAR_ADDRESS) return raise_error(TypeError, "cannot be converted to pointer");
    if (kind == SCALAR_STRING ? !is_bytes(value) : !is_str(value))
        return raise_error(TypeError, "%s or integer address expected instead of %T instance",
                           kind == SCALAR_STRING ? "bytes" : "unicode string", value);
    Value units = kind == SCALAR_STRING
                      ? retain(value)
                      : bytes_new((str_length(value) + 1) * (ssize_t)sizeof(wchar_t));
    if (!units) return FAILURE;
    if (kind == SCALAR_WIDE_STRING) {
        memset(as_bytes(units)->data, 0, (size_t)as_bytes(units)->length);
        write_wide((char *)as_bytes(units)->data, value);
    }
    write_address(memory, as_bytes(units)->data);
    return units;
}

static bool truth_bits(Value value, uint64_t when_true, uint64_t *bits) {
    int truth = value_truth(value);
    *bits = truth ? when_true : 0;
    return truth >= 0;
}

Value scalar_store(const Scalar *scalar, bool is_swapped, void *memory, Value value) {
    size_t size = scalar->passed_as->size;
    uint64_t bits = 0;
    bool is_converted;
    switch (scalar->kind) {
    case SCALAR_SIGNED:
    case SCALAR_UNSIGNED: is_converted = value_to_bits(value, &bits); break;
    case SCALAR_BOOL: is_converted = truth_bits(value, 1, &bits); break;
    case SCALAR_VARIANT_BOOL: is_converted = truth_bits(value, UINT64_MAX, &bits); break;
    case SCALAR_CHARACTER: is_converted = character_bits(value, &bits); break;
    case SCALAR_WIDE_CHARACTER: is_converted = wide_character_bits(value, &bits); break;
    case SCALAR_REAL: return none_or_failure(real_store(size, is_swapped, memory, value));
    case SCALAR_OBJECT: write_address(memory, value); return retain(value);
    default: return address_store(scalar->kind, memory, value);
    }
    if (is_converted) integer_write(memory, size, is_swapped, bits);
    return none_or_failure(is_converted);
}
