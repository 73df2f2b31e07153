/* Forms: copies of a quick handler that know where their operands are and who owns them.
 *
 * A handler with forms is written once, as an inline function of its Operands. Each form fixes the
 * low bits of some of those, so the compiler drops the tests of them. */
#pragma once

#include "pyvm/interp/handlers/handler.h"

typedef struct Operands {
    Source left, right;
    Target target;
} Operands;

/* A mode is the bits of an operand that are known, and their values. */
#define MODE_any 0, 0
#define MODE_absent -1, 0
#define MODE_lent ~PLACE_MASK, 0
#define MODE_owned ~PLACE_MASK, SOURCE_OWNED
#define MODE_constant ~PLACE_MASK, SOURCE_CONSTANT
#define MODE_register ~PLACE_MASK ^ SOURCE_OWNED, 0 /* lent or owned */
#define MODE_temporary ~PLACE_MASK, 0
#define MODE_variable ~PLACE_MASK, TARGET_VARIABLE

static ALWAYS_INLINE bool has_mode(int32_t operand, int32_t known, int32_t bits) {
    return (operand & known) == bits;
}

static ALWAYS_INLINE int32_t in_mode(int32_t operand, int32_t known, int32_t bits) {
    return (operand & ~known) | bits;
}

static ALWAYS_INLINE Operands operands_of(const Step *step) {
    return (Operands){step->left, step->right, step->target};
}

/* Lists of X(name, left, right, target). The first that fits is chosen, and the last fits all. */
#define TARGET_FORMS(X, name)                                                                      \
    X(name, any, any, temporary) X(name, any, any, variable) X(name, any, any, any)
#define LEFT_FORMS(X, name) X(name, lent, any, any) X(name, owned, any, any) X(name, any, any, any)
#define RESULT_FORMS(X, name, left, right)                                                         \
    X(name, left, right, temporary) X(name, left, right, variable)
#define LEFT_AND_TARGET_FORMS(X, name)                                                             \
    RESULT_FORMS(X, name, lent, any) RESULT_FORMS(X, name, owned, any) X(name, any, any, any)

#define DEFINE_FORM(name, left_mode, right_mode, target_mode)                                      \
    static Step *name##__##left_mode##_##right_mode##_##target_mode(Frame *frame, Step *step) {    \
        return name(frame, step,                                                                   \
                    (Operands){in_mode(step->left, MODE_##left_mode),                              \
                               in_mode(step->right, MODE_##right_mode),                            \
                               in_mode(step->target, MODE_##target_mode)});                        \
    }
#define OFFER_FORM(name, left_mode, right_mode, target_mode)                                       \
    has_mode(step->left, MODE_##left_mode) && has_mode(step->right, MODE_##right_mode) &&          \
            has_mode(step->target, MODE_##target_mode)                                             \
        ? name##__##left_mode##_##right_mode##_##target_mode                                       \
        :

typedef Handler (*FormChooser)(const Step *step);

/* Opens the body of a handler, and defines its forms and their chooser, `name_for`. */
#define HANDLER_WITH_FORMS(name, FORMS)                                                            \
    static ALWAYS_INLINE Step *name(Frame *frame, Step *step, Operands operands);                  \
    FORMS(DEFINE_FORM, name)                                                                       \
    static Handler name##_for(const Step *step) {                                                  \
        return FORMS(OFFER_FORM, name) NULL;                                                       \
    }                                                                                              \
    static ALWAYS_INLINE Step *name(Frame *frame, Step *step, Operands operands)

/* Before a loop whose count may be a small constant. */
#define UNROLLED_FOR_FEW _Pragma("GCC unroll 3")

/* Ends a quick handler that has read the object `left` from its left source. */
static ALWAYS_INLINE Step *deliver_from(Frame *frame, Step *step, Step *next, Operands operands,
                                        Value left, Value result) {
    if ((operands.left & SOURCE_OWNED) && UNLIKELY(--as_object(left)->count == 0))
        return destroy_release_and_dispatch(frame, step, next, left,
                                            target_exchange(frame, operands.target, result));
    return deliver(frame, step, next, operands.target, result);
}
