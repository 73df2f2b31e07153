/* The meanings of instruction arguments that choose among a closed list. */
#pragma once

#include <stdbool.h>

/* BINARY_OP. The in-place form of each is its number plus NB_INPLACE. */
#define BINARY_OPERATORS(X)                                                                        \
    X(ADD, "+")                                                                                    \
    X(AND, "&")                                                                                    \
    X(FLOOR_DIVIDE, "//")                                                                          \
    X(LSHIFT, "<<")                                                                                \
    X(MATRIX_MULTIPLY, "@")                                                                        \
    X(MULTIPLY, "*")                                                                               \
    X(REMAINDER, "%")                                                                              \
    X(OR, "|")                                                                                     \
    X(POWER, "**")                                                                                 \
    X(RSHIFT, ">>")                                                                                \
    X(SUBTRACT, "-")                                                                               \
    X(TRUE_DIVIDE, "/")                                                                            \
    X(XOR, "^")

enum {
#define X(name, symbol) NB_##name,
    BINARY_OPERATORS(X)
#undef X
        NB_INPLACE,
    NB_LIMIT = 2 * NB_INPLACE,
};

/* COMPARE_OP. The mask has a bit for each outcome that makes the comparison true: 1 unordered,
 * 2 less, 4 greater, 8 equal. */
#define COMPARISONS(X)                                                                             \
    X(LT, "<", 2)                                                                                  \
    X(LE, "<=", 10)                                                                                \
    X(EQ, "==", 8)                                                                                 \
    X(NE, "!=", 7)                                                                                 \
    X(GT, ">", 4)                                                                                  \
    X(GE, ">=", 12)

enum {
#define X(name, symbol, mask) CMP_##name,
    COMPARISONS(X)
#undef X
        CMP_LIMIT,
    CMP_SHIFT = 5,    /* the comparison is the argument shifted right by this */
    CMP_TO_BOOL = 16, /* set in the argument if the result is converted to a bool */
};

/* The argument of COMPARE_OP for a CMP_ constant. */
static inline unsigned comparison_argument(int comparison) {
#define X(name, symbol, mask) mask,
    static const unsigned char masks[] = {COMPARISONS(X)};
#undef X
    return (unsigned)comparison << CMP_SHIFT | masks[comparison];
}

/* CALL_INTRINSIC_1 */
#define UNARY_INTRINSICS(X)                                                                        \
    X(1_INVALID)                                                                                   \
    X(PRINT)                                                                                       \
    X(IMPORT_STAR)                                                                                 \
    X(STOPITERATION_ERROR)                                                                         \
    X(ASYNC_GEN_WRAP)                                                                              \
    X(UNARY_POSITIVE)                                                                              \
    X(LIST_TO_TUPLE)                                                                               \
    X(TYPEVAR)                                                                                     \
    X(PARAMSPEC)                                                                                   \
    X(TYPEVARTUPLE)                                                                                \
    X(SUBSCRIPT_GENERIC)                                                                           \
    X(TYPEALIAS)

/* CALL_INTRINSIC_2 */
#define BINARY_INTRINSICS(X)                                                                       \
    X(2_INVALID)                                                                                   \
    X(PREP_RERAISE_STAR)                                                                           \
    X(TYPEVAR_WITH_BOUND)                                                                          \
    X(TYPEVAR_WITH_CONSTRAINTS)                                                                    \
    X(SET_FUNCTION_TYPE_PARAMS)                                                                    \
    X(SET_TYPEPARAM_DEFAULT)

#define X(name) INTRINSIC_##name,
enum { UNARY_INTRINSICS(X) INTRINSIC_1_LIMIT };
enum { BINARY_INTRINSICS(X) INTRINSIC_2_LIMIT };
#undef X

/* The instructions that name two local slots, each below this. */
enum { PAIR_SLOT_LIMIT = 16 };

static inline unsigned pair_first_slot(unsigned argument) {
    return argument / PAIR_SLOT_LIMIT;
}

static inline unsigned pair_second_slot(unsigned argument) {
    return argument % PAIR_SLOT_LIMIT;
}

/* CONVERT_VALUE */
enum { CONVERT_STR = 1, CONVERT_REPR, CONVERT_ASCII };

/* SET_FUNCTION_ATTRIBUTE */
enum {
    FUNCTION_DEFAULTS = 1,
    FUNCTION_KEYWORD_DEFAULTS = 2,
    FUNCTION_ANNOTATIONS = 4,
    FUNCTION_CLOSURE = 8,
};

/* RESUME */
enum {
    RESUME_AT_START,
    RESUME_AFTER_YIELD,
    RESUME_AFTER_YIELD_FROM,
    RESUME_AFTER_AWAIT,
    RESUME_LOCATION_MASK = 3,
    RESUME_OUTSIDE_TRY = 4, /* no handler but the generator's own covers the yield */
};
