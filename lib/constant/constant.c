/* Making constants, and asking simple things about them. */
#include "lib/constant/constant.h"

#include "lib/base/ascii.h"
#include "lib/base/spread.h"

const Constant CONSTANT_NONE_VALUE = {CONSTANT_NONE};
const Constant CONSTANT_ELLIPSIS_VALUE = {CONSTANT_ELLIPSIS};
const Constant CONSTANT_FALSE_VALUE = {CONSTANT_BOOL, .integer = 0};
const Constant CONSTANT_TRUE_VALUE = {CONSTANT_BOOL, .integer = 1};

static const Constant *stored(Arena *arena, Constant value) {
    Constant *constant = arena_allocate(arena, sizeof value);
    *constant = value;
    return constant;
}

const Constant *constant_int(Arena *arena, int64_t value) {
    return stored(arena, (Constant){CONSTANT_INT, .integer = value});
}

const Constant *constant_float(Arena *arena, double value) {
    return stored(arena, (Constant){CONSTANT_FLOAT, .real = value});
}

const Constant *constant_complex(Arena *arena, Complex value) {
    return stored(arena, (Constant){CONSTANT_COMPLEX, .complex_number = value});
}

const Constant *constant_str(Arena *arena, Text text) {
    return stored(arena, (Constant){CONSTANT_STR, .text = text});
}

const Constant *constant_bytes(Arena *arena, Text bytes) {
    return stored(arena, (Constant){CONSTANT_BYTES, .text = bytes});
}

const Constant *constant_tuple(Arena *arena, const Constant *const *items, size_t count) {
    return stored(arena, (Constant){CONSTANT_TUPLE, .items = items, .count = count});
}

const Constant *constant_code(Arena *arena, const struct CodeUnit *code) {
    return stored(arena, (Constant){CONSTANT_CODE, .code = code});
}

static const Constant *from_limbs(Arena *arena, const mp_limb_t *limbs, mp_size_t count,
                                  bool negative) {
    Constant big = {CONSTANT_BIG_INT};
    mpz_roinit_n(big.big, limbs, negative ? -count : count);
    return mpz_fits_slong_p(big.big) ? constant_int(arena, mpz_get_si(big.big))
                                     : stored(arena, big);
}

const Constant *constant_from_mpz(Arena *arena, mpz_srcptr value) {
    if (mpz_fits_slong_p(value)) return constant_int(arena, mpz_get_si(value));
    size_t count = mpz_size(value);
    const mp_limb_t *limbs = arena_copy(arena, mpz_limbs_read(value), count * sizeof *limbs);
    return from_limbs(arena, limbs, (mp_size_t)count, mpz_sgn(value) < 0);
}

const Constant *constant_from_digits(Arena *arena, Text digits, int base, bool negative) {
    enum { BITS_PER_DIGIT = 6 }; /* enough for any base */
    if (digits.length * BITS_PER_DIGIT < 64) {
        int64_t value = 0;
        for (size_t at = 0; at < digits.length; at++)
            value = value * base + digit_value(digits.data[at]);
        return constant_int(arena, negative ? -value : value);
    }
    unsigned char *values = arena_allocate(arena, digits.length);
    for (size_t at = 0; at < digits.length; at++)
        values[at] = digit_value(digits.data[at]);
    mp_limb_t *limbs = ARENA_ARRAY(arena, mp_limb_t, digits.length * BITS_PER_DIGIT / 64 + 2);
    return from_limbs(arena, limbs, mpn_set_str(limbs, values, digits.length, base), negative);
}

const Constant *constant_frozenset(Arena *arena, const Constant *const *items, size_t count) {
    size_t slot_count = 2 * count + 1, kept = 0;
    const Constant **slots = ARENA_ARRAY(arena, const Constant *, slot_count);
    const Constant **members = ARENA_ARRAY(arena, const Constant *, count);
    for (size_t index = 0; index < count; index++) {
        size_t slot = hash_spread((uint64_t)constant_hash(items[index])) % slot_count;
        while (slots[slot] && !constant_equal(slots[slot], items[index]))
            slot = (slot + 1) % slot_count;
        if (!slots[slot]) members[kept++] = slots[slot] = items[index];
    }
    return stored(arena, (Constant){CONSTANT_FROZENSET, .items = members, .count = kept});
}

void constant_to_mpz(const Constant *constant, mpz_ptr result) {
    if (constant->kind == CONSTANT_BIG_INT)
        mpz_set(result, constant->big);
    else
        mpz_set_si(result, constant->integer);
}

bool constant_is_true(const Constant *constant) {
    switch (constant->kind) {
    case CONSTANT_NONE: return false;
    case CONSTANT_BOOL:
    case CONSTANT_INT: return constant->integer != 0;
    case CONSTANT_FLOAT: return constant->real != 0;
    case CONSTANT_COMPLEX:
        return constant->complex_number.real != 0 || constant->complex_number.imag != 0;
    case CONSTANT_STR:
    case CONSTANT_BYTES: return constant->text.length != 0;
    case CONSTANT_TUPLE:
    case CONSTANT_FROZENSET: return constant->count != 0;
    default: return true;
    }
}

const char *constant_type_name(const Constant *constant) {
    static const char names[][10] = {
        [CONSTANT_NONE] = "NoneType",       [CONSTANT_BOOL] = "bool",
        [CONSTANT_ELLIPSIS] = "ellipsis",   [CONSTANT_INT] = "int",
        [CONSTANT_BIG_INT] = "int",         [CONSTANT_FLOAT] = "float",
        [CONSTANT_COMPLEX] = "complex",     [CONSTANT_STR] = "str",
        [CONSTANT_BYTES] = "bytes",         [CONSTANT_TUPLE] = "tuple",
        [CONSTANT_FROZENSET] = "frozenset", [CONSTANT_CODE] = "code",
    };
    return names[constant->kind];
}
