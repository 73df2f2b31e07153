/* Values to bytes and back, by a layout. */
#include <endian.h>
#include <limits.h>

#include "lib/base/unaligned.h"
#include "lib/number/half.h"
#include "pyvm/modules/formats/struct/layout.h"
#include "pyvm/objects/numbers/limbs.h"
#include "pyvm/objects/text/span.h"

/* Copies 1, 2, 4 or 8 bytes with a single move. */
static ALWAYS_INLINE void copy_scalar(void *target, const void *source, ssize_t size) {
    switch (size) {
    case 1: memcpy(target, source, 1); break;
    case 2: memcpy(target, source, 2); break;
    case 4: memcpy(target, source, 4); break;
    default: memcpy(target, source, 8);
    }
}

static ALWAYS_INLINE int unused_bits(ssize_t size) {
    return LIMB_BITS - (int)size * CHAR_BIT;
}

static ALWAYS_INLINE uint64_t load(const uint8_t *source, ssize_t size, bool is_little_endian) {
    uint64_t bits = load_little_endian(source, (size_t)size);
    return is_little_endian ? bits : __builtin_bswap64(bits) >> unused_bits(size);
}

static ALWAYS_INLINE void store(uint8_t *target, uint64_t bits, ssize_t size,
                                bool is_little_endian) {
    bits = is_little_endian ? htole64(bits) : htobe64(bits << unused_bits(size));
    copy_scalar(target, &bits, size);
}

typedef union RealBits {
    double wide;
    uint64_t wide_bits;
    float narrow;
    uint32_t narrow_bits;
} RealBits;

static double decode_real(uint64_t bits, ssize_t size) {
    if (size == sizeof(double)) return (RealBits){.wide_bits = bits}.wide;
    if (size == sizeof(float)) return (RealBits){.narrow_bits = (uint32_t)bits}.narrow;
    return half_to_double((uint16_t)bits);
}

static ALWAYS_INLINE Value unpack_value(const Layout *layout, const Field *field,
                                        const uint8_t *source) {
    ssize_t size = field->size;
    if (field->kind == FIELD_PASCAL && size)
        return bytes_from(source + 1, *source < size ? *source : size - 1);
    if (field->kind >= FIELD_CHARACTER) return bytes_from(source, size);
    uint64_t bits = load(source, size, layout->is_little_endian);
    switch (field->kind) {
    case FIELD_SIGNED: return int_from((int64_t)(bits << unused_bits(size)) >> unused_bits(size));
    case FIELD_BOOL: return bool_from(bits);
    case FIELD_REAL: return float_from(decode_real(bits, size));
    default: return int_from_unsigned(bits);
    }
}

Value layout_unpack(const Layout *layout, const uint8_t *source) {
    OWNED Value values = tuple_new(layout->value_count);
    if (!values) return FAILURE;
    Value *next = tuple_items(values);
    for (const Field *field = layout->fields; field < layout->fields + layout->field_count; field++)
        for (ssize_t i = 0; i < field->count; i++)
            if (!(*next++ = unpack_value(layout, field, source + field->offset + i * field->size)))
                return FAILURE;
    return take(&values);
}

static ALWAYS_INLINE bool is_plainly_within(const Field *field, int64_t number) {
    uint64_t shifted = (uint64_t)number << unused_bits(field->size);
    if (field->kind == FIELD_SIGNED) return (int64_t)shifted >> unused_bits(field->size) == number;
    return number >= 0 && shifted >> unused_bits(field->size) == (uint64_t)number;
}

static ALWAYS_INLINE bool encode_integer(const Field *field, Value value, uint64_t *bits) {
    *bits = (uint64_t)small_int_value(value);
    if (LIKELY(is_small_int(value) && is_plainly_within(field, small_int_value(value))))
        return true;
    if (!value_has_index(value))
        return raise_error(struct_error, "required argument is not an integer");
    OWNED Value number = is_small_int(value) ? value : value_to_index(value);
    if (!number) return false;
    uint64_t highest = UINT64_MAX >> (unused_bits(field->size) + (field->kind == FIELD_SIGNED));
    int64_t lowest = field->kind == FIELD_UNSIGNED ? 0 : INT64_MIN >> unused_bits(field->size);
    __int128 wide;
    if (!int_fits_wide(number, &wide) || wide < lowest || wide > highest)
        return raise_error(struct_error, "'%c' format requires %ld <= number <= %lu", field->letter,
                           lowest, highest);
    *bits = (uint64_t)wide;
    return true;
}

static bool encode_real(const Layout *layout, const Field *field, Value value, uint64_t *bits) {
    double number;
    if (LIKELY(is_small_float(value))) {
        number = small_float_value(value);
    } else if (!value_to_double(value, &number)) {
        error_clear();
        return raise_error(struct_error, "required argument is not a float");
    }
    bool fits = true;
    if (field->size == sizeof(double)) {
        *bits = (RealBits){.wide = number}.wide_bits;
    } else if (field->size == sizeof(float)) {
        *bits = (RealBits){.narrow = (float)number}.narrow_bits;
        fits = layout->is_native || isinf(number) || !isinf((float)number);
    } else {
        uint16_t half = 0;
        fits = half_from_double(number, &half);
        *bits = half;
    }
    if (fits) return true;
    if (is_int(value)) return raise_error(struct_error, "int too large to convert");
    return raise_error(OverflowError, "float too large to pack with %c format", field->letter);
}

static bool pack_string(const Field *field, Value value, uint8_t *target) {
    if (field->kind == FIELD_CHARACTER && (!is_bytes(value) || as_bytes(value)->length != 1))
        return raise_error(struct_error, "char format requires a bytes object of length 1");
    if (!is_bytes(value) && !is_bytearray(value))
        return raise_error(struct_error, "argument for '%c' must be a bytes object", field->letter);
    if (field->size == 0) return true;
    Span bytes = span_of(value);
    bool is_counted = field->kind == FIELD_PASCAL;
    ssize_t room = field->size - is_counted, length = bytes.length < room ? bytes.length : room;
    if (length) memmove(target + is_counted, bytes.data, (size_t)length);
    if (is_counted) *target = length < UINT8_MAX ? (uint8_t)length : UINT8_MAX;
    return true;
}

static ALWAYS_INLINE bool pack_value(const Layout *layout, const Field *field, Value value,
                                     uint8_t *target) {
    uint64_t bits = 0;
    if (field->kind <= FIELD_POINTER) {
        if (!encode_integer(field, value, &bits)) return false;
    } else if (field->kind == FIELD_REAL) {
        if (!encode_real(layout, field, value, &bits)) return false;
    } else if (field->kind == FIELD_BOOL) {
        int truth = value_truth(value);
        if (truth < 0) return false;
        bits = (uint64_t)truth;
    } else {
        return pack_string(field, value, target);
    }
    store(target, bits, field->size, layout->is_little_endian);
    return true;
}

bool layout_pack(const Layout *layout, const Value *values, uint8_t *target) {
    if (layout->size) memset(target, 0, (size_t)layout->size);
    for (const Field *field = layout->fields; field < layout->fields + layout->field_count; field++)
        for (ssize_t i = 0; i < field->count; i++)
            if (!pack_value(layout, field, *values++, target + field->offset + i * field->size))
                return false;
    return true;
}
