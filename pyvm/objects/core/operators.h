/* Python's operators on any values. */
#pragma once

#include "pyvm/memory/value.h"

/* In the order of BINARY_OP's argument; divmod has no in-place form. */
#define OPERATORS(X)                                                                               \
    X(ADD, add, "+")                                                                               \
    X(AND, and, "&")                                                                               \
    X(FLOOR_DIVIDE, floordiv, "//")                                                                \
    X(LEFT_SHIFT, lshift, "<<")                                                                    \
    X(MATRIX_MULTIPLY, matmul, "@")                                                                \
    X(MULTIPLY, mul, "*")                                                                          \
    X(REMAINDER, mod, "%")                                                                         \
    X(OR, or, "|")                                                                                 \
    X(POWER, pow, "**")                                                                            \
    X(RIGHT_SHIFT, rshift, ">>")                                                                   \
    X(SUBTRACT, sub, "-")                                                                          \
    X(TRUE_DIVIDE, truediv, "/")                                                                   \
    X(XOR, xor, "^")                                                                               \
    X(DIVMOD, divmod, "divmod()")

typedef enum {
#define X(constant, method, symbol) OPERATOR_##constant,
    OPERATORS(X)
#undef X
        OPERATOR_COUNT
} Operator;

/* In the order of COMPARE_OP's argument. The last column holds with the operands exchanged. */
#define RICH_COMPARISONS(X)                                                                        \
    X(LESS, lt, "<", GREATER)                                                                      \
    X(LESS_EQUAL, le, "<=", GREATER_EQUAL)                                                         \
    X(EQUAL, eq, "==", EQUAL)                                                                      \
    X(NOT_EQUAL, ne, "!=", NOT_EQUAL)                                                              \
    X(GREATER, gt, ">", LESS)                                                                      \
    X(GREATER_EQUAL, ge, ">=", LESS_EQUAL)

typedef enum {
#define X(constant, method, symbol, mirror) RELATION_##constant,
    RICH_COMPARISONS(X)
#undef X
} Relation;

/* Whether the relation holds between two things whose order is negative, zero or positive. */
static inline bool relation_holds(Relation relation, int64_t order) {
    enum { BELOW = 1, SAME = 2, ABOVE = 4 };
    static const uint8_t accepted[] = {BELOW,         BELOW | SAME, SAME,
                                       BELOW | ABOVE, ABOVE,        ABOVE | SAME};
    return accepted[relation] >> ((order > 0) + (order >= 0)) & 1;
}

static inline bool relation_is_equality(Relation relation) {
    return relation == RELATION_EQUAL || relation == RELATION_NOT_EQUAL;
}

Value value_binary(Operator operation, Value left, Value right);
Value value_in_place(Operator operation, Value left, Value right);
/* The rest of either, once the left operand's own method has returned NotImplemented. */
Value value_binary_declined(Operator operation, Value left, Value right, bool in_place);
/* pow() with a modulus, which may be None. */
Value value_power(Value base, Value exponent, Value modulus);
Value value_negative(Value value);
Value value_positive(Value value);
Value value_absolute(Value value);
Value value_invert(Value value);

Value value_compare(Value left, Value right, Relation relation);
/* The truth of a comparison: 1, 0, or -1 on failure. */
int value_compare_truth(Value left, Value right, Relation relation);
/* As containers compare: the same object, or equal. 1, 0, or -1 on failure. */
int value_equal(Value left, Value right);
