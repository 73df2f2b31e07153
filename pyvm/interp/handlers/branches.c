/* Jumps, safe points and tests. The quick handlers serve only tests that branch. */
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/interp/interpreter.h"
#include "pyvm/interp/tiers.h"
#include "pyvm/memory/safe_point.h"

static ALWAYS_INLINE bool safe_point_is_wanted(void) {
    return atomic_load_explicit(&safe_point_requests, memory_order_relaxed);
}

static ALWAYS_INLINE bool needs_attention(Step *step) {
    return UNLIKELY(++((JumpStep *)step)->runs > jit_warmth || safe_point_is_wanted());
}

static bool pay_attention(Frame *frame, Step *step) {
    if (((JumpStep *)step)->runs >= jit_warmth) jit_consider(frame, (JumpStep *)step);
    return !safe_point_is_wanted() || safe_point_serve();
}

static Step *jump_quickly(Frame *frame, Step *step) {
    return dispatch(frame, step_destination(step));
}

Step *run_jump(Frame *frame, Step *step) {
    specialise(step, jump_quickly);
    return step_destination(step);
}

static Step *loop_quickly(Frame *frame, Step *step) {
    if (needs_attention(step)) return handle_loop(frame, step);
    return dispatch(frame, step_destination(step));
}

Step *run_loop(Frame *frame, Step *step) {
    specialise(step, loop_quickly);
    return pay_attention(frame, step) ? step_destination(step) : &failure_step;
}

static Step *enter_quickly(Frame *frame, Step *step) {
    if (needs_attention(step)) return handle_enter(frame, step);
    return dispatch(frame, NEXT(JumpStep, step));
}

Step *run_enter(Frame *frame, Step *step) {
    specialise(step, enter_quickly);
    return pay_attention(frame, step) ? step_after(step) : &failure_step;
}

static ALWAYS_INLINE bool outcome(const Step *step, bool truth) {
    return truth != !!(step->variant & TEST_NEGATED);
}

/* Two dispatches, so that the processor predicts the branch and not a choice of addresses. */
static ALWAYS_INLINE Step *branch(Frame *frame, Step *step, bool truth) {
    if (outcome(step, truth)) {
        __asm__("");
        return dispatch(frame, step_destination(step));
    }
    return dispatch(frame, NEXT(JumpStep, step));
}

static ALWAYS_INLINE Step *chosen_step(Step *step, bool truth) {
    return outcome(step, truth) ? step_destination(step) : NEXT(JumpStep, step);
}

static ALWAYS_INLINE Step *branch_from(Frame *frame, Step *step, Value left, bool truth) {
    if ((step->left & SOURCE_OWNED) && drop_reference(left))
        return destroy_and_dispatch(frame, step, chosen_step(step, truth), left);
    return branch(frame, step, truth);
}

static ALWAYS_INLINE Step *branch_from_both(Frame *frame, Step *step, Value left, Value right,
                                            bool truth) {
    if ((step->right & SOURCE_OWNED) && drop_reference(right))
        return destroy_release_and_dispatch(frame, step, chosen_step(step, truth), right,
                                            step->left & SOURCE_OWNED ? left : small_int(0));
    return branch_from(frame, step, left, truth);
}

Step *finish_test(Frame *frame, Step *step, int truth) {
    if (UNLIKELY(truth < 0)) return &failure_step;
    if (step->variant & TEST_BRANCHES) return chosen_step(step, truth);
    return produce(frame, step, bool_from(outcome(step, truth)));
}

static Step *conclude_test(Frame *frame, Step *step, int truth) {
    consume_operands(frame, step);
    return finish_test(frame, step, truth);
}

/* Truth. The constants here are immortal, so their counts need not be kept. */

static Step *branch_on_truth(Frame *frame, Step *step) {
    Value value = source_peek(frame, step->left);
    if (value == TRUE) return branch(frame, step, true);
    if (value == FALSE || value == NONE) return branch(frame, step, false);
    if (is_small_int(value)) return branch(frame, step, value != small_int(0));
    if (UNLIKELY(!is_object(value))) return handle_test_truth(frame, step);
    const Type *type = as_object(value)->type;
    if (type == &list_type) return branch_from(frame, step, value, list_length(value));
    if (type == &str_type) return branch_from(frame, step, value, str_length(value));
    if (type == &tuple_type) return branch_from(frame, step, value, tuple_length(value));
    if (type == &dict_type) return branch_from(frame, step, value, dict_length(value));
    if (type->truth || type->length) return handle_test_truth(frame, step);
    return branch_from(frame, step, value, true);
}

Step *run_test_truth(Frame *frame, Step *step) {
    if (step->variant & TEST_BRANCHES) specialise(step, branch_on_truth);
    return conclude_test(frame, step, value_truth(source_peek(frame, step->left)));
}

static Step *branch_on_identity(Frame *frame, Step *step) {
    Value left = source_peek(frame, step->left), right = source_peek(frame, step->right);
    return branch_from_both(frame, step, left, right, left == right);
}

Step *run_test_is(Frame *frame, Step *step) {
    if (step->variant & TEST_BRANCHES) specialise(step, branch_on_identity);
    return conclude_test(frame, step,
                         source_peek(frame, step->left) == source_peek(frame, step->right));
}

Step *run_test_contains(Frame *frame, Step *step) {
    Value item = source_peek(frame, step->left), container = source_peek(frame, step->right);
    return conclude_test(frame, step,
                         has_type(container, &dict_type) ? dict_contains(container, item)
                                                         : value_contains(container, item));
}

/* Comparisons */

#define RELATIONS(X)                                                                               \
    X(LESS, <) X(LESS_EQUAL, <=) X(EQUAL, ==) X(NOT_EQUAL, !=) X(GREATER, >) X(GREATER_EQUAL, >=)

#define X(name, symbol)                                                                            \
    static Step *branch_if_##name(Frame *frame, Step *step) {                                      \
        Value left = source_peek(frame, step->left), right = source_peek(frame, step->right);      \
        if (LIKELY(value_bits(left) & value_bits(right) & 1))                                      \
            return branch(frame, step,                                                             \
                          (int64_t)value_bits(left) symbol(int64_t) value_bits(right));            \
        if (LIKELY(is_small_float(left) && is_small_float(right)))                                 \
            return branch(frame, step, small_float_value(left) symbol small_float_value(right));   \
        return handle_test_compare(frame, step);                                                   \
    }
RELATIONS(X)
#undef X

static Step *branch_on_equal_strs(Frame *frame, Step *step) {
    Value left = source_peek(frame, step->left), right = source_peek(frame, step->right);
    if (UNLIKELY(!is_exact_str(left) || !is_exact_str(right)))
        return handle_test_compare(frame, step);
    bool equal = left == right || (!(as_str(left)->is_interned && as_str(right)->is_interned) &&
                                   str_equal(left, right));
    return branch_from_both(frame, step, left, right,
                            equal == ((step->variant & TEST_RELATION) == RELATION_EQUAL));
}

static void specialise_comparison(Step *step, Value left, Value right) {
#define X(name, symbol) [RELATION_##name] = branch_if_##name,
    static const Handler for_words[] = {RELATIONS(X)};
#undef X
    Relation relation = step->variant & TEST_RELATION;
    if (!is_object(left) && !is_object(right))
        specialise(step, for_words[relation]);
    else if (relation_is_equality(relation) && is_exact_str(left) && is_exact_str(right))
        specialise(step, branch_on_equal_strs);
}

Step *run_test_compare(Frame *frame, Step *step) {
    Value left = source_peek(frame, step->left), right = source_peek(frame, step->right);
    Relation relation = step->variant & TEST_RELATION;
    if (step->variant & TEST_BRANCHES) specialise_comparison(step, left, right);
    if (is_small_int(left) && is_small_int(right))
        return conclude_test(
            frame, step, relation_holds(relation, small_int_value(left) - small_int_value(right)));
    if (step->variant & TEST_RAW)
        return conclude(frame, step, value_compare(left, right, relation));
    return conclude_test(frame, step, value_compare_truth(left, right, relation));
}
