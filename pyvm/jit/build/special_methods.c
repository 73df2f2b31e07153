/* Inlines the special methods of operators, subscripts, tests and loops. */
#include "pyvm/interp/handlers/special_methods.h"
#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/watch.h"

static bool wants_truth(const Step *step) {
    return STEP_INFO[step->kind].usage & TESTS && !(step->variant & TEST_RAW);
}

static bool has_returned_only_bools(const Routine *routine) {
    if (!routine || !routine->profile) return false;
    EACH_ROUTINE_STEP (step, routine) {
        const Observation *observation = observation_of(routine, step);
        if (step->kind == STEP_RETURN && observation && observation->left != SEEN_BOOL)
            return false;
    }
    return true;
}

/* The type of the operand that does not have the method, once that has been checked. */
static Type *other_type(Builder *builder, Source source, uint32_t seen_version) {
    Node *other = source_node(builder, source);
    Type *type = known_type(builder, other);
    if (!type) type = watched_type(seen_version);
    return with_type(builder, other, type) ? type : NULL;
}

static SpecialCall special_call_on(Builder *builder, Type *type, bool is_right) {
    const Step *step = builder->context->step;
    if (step->kind != STEP_BINARY && step->kind != STEP_TEST_COMPARE)
        return special_call_for(step, is_right ? NULL : type, is_right ? type : NULL);
    Type *other =
        other_type(builder, is_right ? step->left : step->right, observed(builder)->other_version);
    if (!other) return (SpecialCall){0};
    return special_call_for(step, is_right ? other : type, is_right ? type : other);
}

static bool try_special(Builder *builder, Type *type, bool is_right) {
    SpecialCall call =
        type->flags & TYPE_HEAP ? special_call_on(builder, type, is_right) : (SpecialCall){0};
    if (!call.function || (wants_truth(builder->context->step) &&
                           !has_returned_only_bools(as_function(call.function)->code->routine)))
        return false;
    Node *values[COUNT_OF(call.arguments)];
    for (int index = 0; index < call.count; index++)
        values[index] = source_as_is(builder, call.arguments[index]);
    return try_inline(builder,
                      (PythonCall){constant(builder, call.function),
                                   arguments_from(builder, call.count, values), NULL, call.flags});
}

bool special_of_left(Builder *builder, Node *value, Type *type, const Case *seen) {
    return try_special(builder, type, false);
}

bool special_of_right(Builder *builder, Node *value, Type *type, const Case *seen) {
    return try_special(builder, type, true);
}

bool guard_special_result(Builder *builder, const Step *step, Node *result) {
    if (wants_truth(step)) return with_type(builder, result, &bool_type);
    if ((step->kind == STEP_BINARY || step->kind == STEP_TEST_COMPARE) && result->kind >= KIND_ATOM)
        guard(builder, IF_NOT_EQUAL, result, constant(builder, NOT_IMPLEMENTED));
    return true;
}

void finish_special(Builder *builder, Node *result) {
    const Step *step = builder->context->step;
    if (wants_truth(step)) return finish_test_on_bool(builder, result);
    if (step->kind == STEP_SET_ITEM) return finish(builder);
    finish_with(builder, result);
}
