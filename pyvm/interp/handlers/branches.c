/* Jumps, safe points and tests. The quick handlers serve only tests that branch. */
#include "pyvm/interp/handlers/entry.h"
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/interp/handlers/special_methods.h"
#include "pyvm/interp/interpreter.h"
#include "pyvm/interp/upcalls.h"
#include "pyvm/objects/containers/set/set_table.h"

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
    if (needs_attention(step, TICKS_OF_A_LOOP)) return handle_loop(frame, step);
    return dispatch(frame, step_destination(step));
}

Step *run_loop(Frame *frame, Step *step) {
    specialise(step, loop_quickly);
    return pay_attention(frame, step) ? step_destination(step) : &failure_step;
}

Step *enter_quickly(Frame *frame, Step *step) {
    return pass_entry(frame, step);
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

static ALWAYS_INLINE Step *branch_from(Frame *frame, Step *step, Operands operands, Value left,
                                       bool truth) {
    if ((operands.left & SOURCE_OWNED) && drop_reference(left))
        return destroy_and_dispatch(frame, step, chosen_step(step, truth), left);
    return branch(frame, step, truth);
}

static ALWAYS_INLINE Step *branch_from_both(Frame *frame, Step *step, Operands operands, Value left,
                                            Value right, bool truth) {
    if ((operands.right & SOURCE_OWNED) && drop_reference(right))
        return destroy_release_and_dispatch(frame, step, chosen_step(step, truth), right,
                                            operands.left & SOURCE_OWNED ? left : small_int(0));
    return branch_from(frame, step, operands, left, truth);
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

#define COMPARISON_FORMS(X, name)                                                                  \
    X(name, register, register, any) X(name, register, constant, any) X(name, any, any, any)
#define IDENTITY_FORMS(X, name)                                                                    \
    X(name, lent, constant, any) X(name, owned, constant, any) COMPARISON_FORMS(X, name)

/* Truth. The constants here are immortal, so their counts need not be kept. */

HANDLER_WITH_FORMS(branch_on_truth, LEFT_FORMS) {
    Value value = source_peek(frame, operands.left);
    if (value == TRUE) return branch(frame, step, true);
    if (value == FALSE || value == NONE) return branch(frame, step, false);
    if (is_small_int(value)) return branch(frame, step, value != small_int(0));
    if (UNLIKELY(!is_object(value))) return handle_test_truth(frame, step);
    const Type *type = as_object(value)->type;
    if (type == &list_type) return branch_from(frame, step, operands, value, list_length(value));
    if (type == &str_type) return branch_from(frame, step, operands, value, str_length(value));
    if (type == &tuple_type) return branch_from(frame, step, operands, value, tuple_length(value));
    if (type == &dict_type) return branch_from(frame, step, operands, value, dict_length(value));
    if (type->truth || type->length) return handle_test_truth(frame, step);
    return branch_from(frame, step, operands, value, true);
}

Step *run_test_truth(Frame *frame, Step *step) {
    if (step->variant & TEST_BRANCHES) specialise(step, branch_on_truth_for(step));
    return conclude_test(frame, step, value_truth(source_peek(frame, step->left)));
}

HANDLER_WITH_FORMS(branch_on_identity, IDENTITY_FORMS) {
    Value left = source_peek(frame, operands.left), right = source_peek(frame, operands.right);
    return branch_from_both(frame, step, operands, left, right, left == right);
}

Step *run_test_is(Frame *frame, Step *step) {
    if (step->variant & TEST_BRANCHES) specialise(step, branch_on_identity_for(step));
    return conclude_test(frame, step,
                         source_peek(frame, step->left) == source_peek(frame, step->right));
}

static Step *branch_on_key(Frame *frame, Step *step) {
    Value key = source_peek(frame, step->left), dict = source_peek(frame, step->right);
    DictEntry *entry;
    if (!has_type(dict, &dict_type) || !dict_glance(dict, key, &entry))
        return handle_test_contains(frame, step);
    return branch_from_both(frame, step, operands_of(step), key, dict, entry != NULL);
}

static Step *branch_on_member(Frame *frame, Step *step) {
    Value item = source_peek(frame, step->left), set = source_peek(frame, step->right);
    int64_t hash = item_known_hash(item);
    int found = hash != -1 && is_exact_set(set) ? set_glance(as_set(set), item, hash) : -1;
    if (found < 0) return handle_test_contains(frame, step);
    return branch_from_both(frame, step, operands_of(step), item, set, found);
}

Step *run_test_contains(Frame *frame, Step *step) {
    Value item = source_peek(frame, step->left), container = source_peek(frame, step->right);
    bool is_quick = (step->variant & TEST_BRANCHES) && item_known_hash(item) != -1;
    if (has_type(container, &dict_type)) {
        if (is_quick) specialise(step, branch_on_key);
        return conclude_test(frame, step, dict_contains(container, item));
    }
    if (is_quick && is_exact_set(container)) specialise(step, branch_on_member);
    Step *next = special_method_for(frame, step, container);
    return next ? next : conclude_test(frame, step, value_contains(container, item));
}

/* Comparisons */

#define RELATIONS(X)                                                                               \
    X(LESS, <) X(LESS_EQUAL, <=) X(EQUAL, ==) X(NOT_EQUAL, !=) X(GREATER, >) X(GREATER_EQUAL, >=)

#define X(name, symbol)                                                                            \
    HANDLER_WITH_FORMS(branch_if_##name, COMPARISON_FORMS) {                                       \
        Value left = source_peek(frame, operands.left),                                            \
              right = source_peek(frame, operands.right);                                          \
        if (LIKELY(value_bits(left) & value_bits(right) & 1))                                      \
            return branch(frame, step,                                                             \
                          (int64_t)value_bits(left) symbol(int64_t) value_bits(right));            \
        if (LIKELY(is_small_float(left) && is_small_float(right)))                                 \
            return branch(frame, step, small_float_value(left) symbol small_float_value(right));   \
        return handle_test_compare(frame, step);                                                   \
    }
RELATIONS(X)
#undef X

HANDLER_WITH_FORMS(branch_on_equal_strs, COMPARISON_FORMS) {
    Value left = source_peek(frame, operands.left), right = source_peek(frame, operands.right);
    if (UNLIKELY(!is_exact_str(left) || !is_exact_str(right)))
        return handle_test_compare(frame, step);
    bool equal = left == right || (!(as_str(left)->is_interned && as_str(right)->is_interned) &&
                                   str_equal(left, right));
    return branch_from_both(frame, step, operands, left, right,
                            equal == ((step->variant & TEST_RELATION) == RELATION_EQUAL));
}

static void specialise_comparison(Step *step, Value left, Value right) {
#define X(name, symbol) [RELATION_##name] = branch_if_##name##_for,
    static const FormChooser for_words[] = {RELATIONS(X)};
#undef X
    Relation relation = step->variant & TEST_RELATION;
    if (!is_object(left) && !is_object(right))
        specialise(step, for_words[relation](step));
    else if (relation_is_equality(relation) && is_exact_str(left) && is_exact_str(right))
        specialise(step, branch_on_equal_strs_for(step));
}

Step *run_test_compare(Frame *frame, Step *step) {
    Value left = source_peek(frame, step->left), right = source_peek(frame, step->right);
    Relation relation = step->variant & TEST_RELATION;
    if (step->variant & TEST_BRANCHES) specialise_comparison(step, left, right);
    if (is_small_int(left) && is_small_int(right))
        return conclude_test(
            frame, step, relation_holds(relation, small_int_value(left) - small_int_value(right)));
    Step *next = special_method_for(frame, step, left);
    if (next) return next;
    if (step->variant & TEST_RAW)
        return conclude(frame, step, value_compare(left, right, relation));
    return conclude_test(frame, step, value_compare_truth(left, right, relation));
}
