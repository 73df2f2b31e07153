/* Which special method a step calls, and what it makes of the result. */
#include "pyvm/interp/handlers/special_methods.h"

#include "lib/code/operands.h"
#include "pyvm/interp/frame_stack.h"
#include "pyvm/objects/core/special/dispatch.h"

static Value operator_name(Operator operation, bool is_reflected) {
    switch (operation) {
#define X(constant, method, symbol)                                                                \
    case OPERATOR_##constant:                                                                      \
        return is_reflected ? LITERAL("__r" #method "__") : LITERAL("__" #method "__");
        OPERATORS(X)
#undef X
    default: return NULL;
    }
}

static SpecialCall method_of(Type *type, Value name, int count, Source self, Source second) {
    Value found = type->flags & TYPE_HEAP ? type_lookup_peek(type, name) : NULL;
    return (SpecialCall){
        found && is_function(found) ? found : NULL, FRAME_OPERATES, count, {self, second}};
}

/* An int or a float has no operator for anything but numbers. */
static SpecialCall operator_call(const Step *step, Type *left, Type *right) {
    Operator operation = binary_operator(step);
    if ((left == &int_type || left == &float_type) &&
        !(right->flags & (TYPE_IS_INT | TYPE_IS_FLOAT))) {
        SpecialCall call =
            method_of(right, operator_name(operation, true), 2, step->right, step->left);
        call.flags |= FRAME_REFLECTS;
        return call;
    }
    if (step->variant >= NB_INPLACE && left->in_place[operation]) return (SpecialCall){0};
    if (right != left && right->flags & TYPE_HEAP && type_is_subtype(right, left))
        return (SpecialCall){0};
    return method_of(left, operator_name(operation, false), 2, step->left, step->right);
}

SpecialCall special_call_for(const Step *step, Type *left, Type *right) {
    switch (step->kind) {
    case STEP_BINARY: return operator_call(step, left, right);
    case STEP_UNARY:
        return method_of(left, step->variant == UNARY_NEGATE ? NAME(__neg__) : NAME(__invert__), 1,
                         step->left, NO_SOURCE);
    case STEP_GET_ITEM: return method_of(left, NAME(__getitem__), 2, step->left, step->right);
    case STEP_SET_ITEM: {
        SpecialCall call = method_of(left, NAME(__setitem__), 3, step->left, step->right);
        call.arguments[2] = step->target;
        return call;
    }
    case STEP_TEST_COMPARE:
        if (left != right) return (SpecialCall){0};
        return method_of(left, relation_method_name(step->variant & TEST_RELATION), 2, step->left,
                         step->right);
    case STEP_TEST_CONTAINS:
        return method_of(right, NAME(__contains__), 2, step->right, step->left);
    case STEP_FOR_ITER: return method_of(left, NAME(__next__), 1, step->left, NO_SOURCE);
    default: return (SpecialCall){0};
    }
}

/* Ends the step as if the method had raised, which one that could not be started has. */
static COLD Step *abandon(Frame *frame, Step *step) {
    return special_method_finish(frame, step, 0, FAILURE);
}

Step *special_method_start(Frame *frame, Step *step) {
    Type *right = step->right ? type_of(source_peek(frame, step->right)) : NULL;
    SpecialCall call = special_call_for(step, type_of(source_peek(frame, step->left)), right);
    if (!call.function) return NULL;
    Value arguments[COUNT_OF(call.arguments)];
    for (int index = 0; index < call.count; index++)
        arguments[index] = source_peek(frame, call.arguments[index]);
    Frame *callee = frame_for_usual_call(call.function, NULL, &(Call){arguments, call.count});
    if (UNLIKELY(!callee)) return abandon(frame, step);
    callee->flags |= call.flags;
    return frame_enter(callee, frame);
}

/* What is tried once the first method has returned NotImplemented. */
static COLD Value ask_the_rest(const Frame *frame, const Step *step, uint64_t flags) {
    Value left = source_peek(frame, step->left), right = source_peek(frame, step->right);
    if (step->kind == STEP_TEST_COMPARE)
        return value_compare_declined(left, right, step->variant & TEST_RELATION);
    return (flags & FRAME_REFLECTS ? value_binary_on_sequences : value_binary_declined)(
        binary_operator(step), left, right, step->variant >= NB_INPLACE);
}

static Step *finish_by_truth(Frame *frame, Step *step, Value result) {
    int truth = is_bool(result) ? result == TRUE : result ? value_truth(result) : -1;
    release(result);
    consume_operands(frame, step);
    return finish_test(frame, step, truth);
}

Step *special_method_finish(Frame *frame, Step *step, uint64_t flags, Value result) {
    if (UNLIKELY(result == NOT_IMPLEMENTED) &&
        (step->kind == STEP_BINARY || step->kind == STEP_TEST_COMPARE))
        result = ask_the_rest(frame, step, flags);
    if (STEP_INFO[step->kind].usage & TESTS && !(step->variant & TEST_RAW))
        return finish_by_truth(frame, step, result);
    if (step->kind == STEP_FOR_ITER && !result) return finish_loop(step);
    if (step->kind != STEP_SET_ITEM) return conclude(frame, step, result);
    release(result);
    source_consume(frame, step->target);
    return conclude_effect(frame, step, result != FAILURE);
}
