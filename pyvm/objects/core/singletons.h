/* None, NotImplemented, Ellipsis, True and False. They are immortal, so a function may return them
 * without taking a reference. */
#pragma once

#include "pyvm/objects/core/operators.h"
#include "pyvm/objects/core/type.h"

extern Type none_type, not_implemented_type, ellipsis_type, bool_type;
extern Object none_object, not_implemented_object, ellipsis_object;
extern struct BigInt true_object, false_object;

#define NONE ((Value)&none_object)
#define NOT_IMPLEMENTED ((Value)&not_implemented_object)
#define ELLIPSIS ((Value)&ellipsis_object)
#define TRUE ((Value)&true_object)
#define FALSE ((Value)&false_object)

static ALWAYS_INLINE Value bool_from(bool truth) {
    return truth ? TRUE : FALSE;
}

static ALWAYS_INLINE bool is_bool(Value value) {
    return value == TRUE || value == FALSE;
}

/* Turns 1, 0 or -1 into True, False or FAILURE. */
static inline Value bool_or_failure(int truth) {
    return truth < 0 ? FAILURE : bool_from(truth);
}

/* The outcome of == or !=, given whether the operands are equal: 1, 0, or -1 on failure. */
static inline Value equality_outcome(Relation relation, int equal) {
    return equal < 0 ? FAILURE : bool_from(equal == (relation == RELATION_EQUAL));
}

static inline Value none_or_failure(bool succeeded) {
    return succeeded ? NONE : FAILURE;
}

static inline Value retain_or_none(Value value) {
    return value ? retain(value) : NONE;
}
