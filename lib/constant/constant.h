/* Constants: the values that source code can spell and a code object can hold, as immutable trees
 * in an arena. They are the front end's stand-in for the VM's objects. */
#pragma once

#include <gmp.h>

#include "lib/base/buffer.h"
#include "lib/number/complex.h"

typedef enum ConstantKind {
    CONSTANT_NONE,
    CONSTANT_BOOL,
    CONSTANT_ELLIPSIS,
    CONSTANT_INT,
    CONSTANT_BIG_INT, /* only what does not fit in an int64_t */
    CONSTANT_FLOAT,
    CONSTANT_COMPLEX,
    CONSTANT_STR,
    CONSTANT_BYTES,
    CONSTANT_TUPLE,
    CONSTANT_FROZENSET,
    CONSTANT_CODE,
} ConstantKind;

typedef struct Constant Constant;
struct Constant {
    ConstantKind kind;
    union {
        int64_t integer; /* INT, and BOOL as 0 or 1 */
        mpz_t big;       /* read-only: its limbs lie in the arena */
        double real;
        Complex complex_number;
        Text text; /* STR and BYTES */
        struct {   /* TUPLE and FROZENSET */
            const Constant *const *items;
            size_t count;
        };
        const struct CodeUnit *code;
    };
};

extern const Constant CONSTANT_NONE_VALUE, CONSTANT_ELLIPSIS_VALUE, CONSTANT_FALSE_VALUE,
    CONSTANT_TRUE_VALUE;

static inline const Constant *constant_none(void) {
    return &CONSTANT_NONE_VALUE;
}

static inline const Constant *constant_ellipsis(void) {
    return &CONSTANT_ELLIPSIS_VALUE;
}

static inline const Constant *constant_bool(bool value) {
    return value ? &CONSTANT_TRUE_VALUE : &CONSTANT_FALSE_VALUE;
}

const Constant *constant_int(Arena *arena, int64_t value);
const Constant *constant_float(Arena *arena, double value);
const Constant *constant_complex(Arena *arena, Complex value);

/* Copies `value`, and gives an INT if it fits one. */
const Constant *constant_from_mpz(Arena *arena, mpz_srcptr value);

/* The integer that `digits` spell in `base`. They are valid, without sign, prefix or underscores.
 */
const Constant *constant_from_digits(Arena *arena, Text digits, int base, bool negative);

/* These keep the text, array or code they are given, which must live as long as the arena. */
const Constant *constant_str(Arena *arena, Text text);
const Constant *constant_bytes(Arena *arena, Text bytes);
const Constant *constant_tuple(Arena *arena, const Constant *const *items, size_t count);
const Constant *constant_code(Arena *arena, const struct CodeUnit *code);

/* Drops each item that == an earlier one, and keeps the rest in the order given. */
const Constant *constant_frozenset(Arena *arena, const Constant *const *items, size_t count);

/* Sets `result`, which the caller has initialized, to a BOOL, INT or BIG_INT. */
void constant_to_mpz(const Constant *constant, mpz_ptr result);

/* Python's bool(). */
bool constant_is_true(const Constant *constant);

/* Python's ==, for which 1, 1.0 and True are equal. */
bool constant_equal(const Constant *a, const Constant *b);

/* Whether one can stand for the other: the same types throughout, and 0.0 is not -0.0. Code is the
 * same if all its fields are. */
bool constant_same(const Constant *a, const Constant *b);

/* Python's hash() for numbers and tuples of them; any hash that agrees with == for the rest. */
int64_t constant_hash(const Constant *constant);

/* Appends Python's repr(). */
void constant_repr(Buffer *out, const Constant *constant);

/* The name of its Python type. */
const char *constant_type_name(const Constant *constant);
