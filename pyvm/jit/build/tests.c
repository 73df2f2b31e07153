/* Truth, identity, comparisons and membership. */
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/helpers.h"

void finish_test_on(Builder *builder, Condition condition, Node *left, Node *right) {
    Step *step = builder->context->step;
    bool is_negated = step->variant & TEST_NEGATED;
    if (!(step->variant & TEST_BRANCHES))
        return finish_with(builder, choose(builder, condition, left, right,
                                           constant(builder, bool_from(!is_negated)),
                                           constant(builder, bool_from(is_negated))));
    consume_sources(builder);
    Path *fails = fork_path_later(builder, condition, left, right), *holds = builder->path;
    go_on(builder, holds, is_negated ? step_after(step) : step_destination(step));
    go_on(builder, fails, is_negated ? step_destination(step) : step_after(step));
}

static void finish_known(Builder *builder, bool truth) {
    finish_test_on(builder, truth ? IF_EQUAL : IF_NOT_EQUAL, word(builder, 0), word(builder, 0));
}

static Node *left_of(Builder *builder) {
    return source_node(builder, builder->context->step->left);
}

/* Truth */

static void call_truth(Builder *builder) {
    finish_by(builder, TESTING(value_truth), NODES(left_of(builder)));
}

Comparison comparison_of(Builder *builder, Node *truth) {
    Node **inputs = truth->inputs, *yes = constant(builder, TRUE);
    if (truth->op == IR_SELECT && inputs[2] == yes && inputs[3] == constant(builder, FALSE) &&
        inputs[0]->kind != KIND_VALUE && inputs[1]->kind != KIND_VALUE)
        return (Comparison){truth->condition, inputs[0], inputs[1]};
    return (Comparison){IF_EQUAL, truth, yes};
}

void finish_test_on_bool(Builder *builder, Node *truth) {
    Comparison comparison = comparison_of(builder, truth);
    finish_test_on(builder, comparison.condition, comparison.left, comparison.right);
}

static bool test_typed(Builder *builder, Node *value, Type *type, const Case *seen) {
    if (type == &bool_type) {
        finish_test_on_bool(builder, value);
    } else if (value->kind == KIND_INT || value->kind == KIND_UNSIGNED) {
        finish_test_on(builder, IF_NOT_EQUAL, value, word(builder, value->kind == KIND_INT));
    } else if (type == &float_type) {
        Node *real = as_real(builder, value);
        if (!real) return false;
        finish_test_on(builder, IF_NOT_EQUAL, real, real_constant(builder, 0));
    } else if (type == &none_type || (!type->truth && !type->length)) {
        finish_known(builder, type != &none_type);
    } else {
        Node *length = length_of(builder, value, type);
        if (!length) return false;
        finish_test_on(builder, IF_NOT_EQUAL, untag_int(builder, length), word(builder, 0));
    }
    return true;
}

/* Deals with one constant that the value may be, and goes on where it is not that. */
static void peel(Builder *builder, Node *value, Value candidate) {
    Path *rest = fork_path(builder, IF_EQUAL, value, constant(builder, candidate));
    if (builder->path) finish_known(builder, candidate == TRUE);
    path_follow(builder, rest);
}

void build_test_truth(Builder *builder, Step *step) {
    Node *value = source_as_is(builder, step->left);
    Type *type = known_type(builder, value);
    if (type) return test_typed(builder, value, type, NULL) ? (void)0 : call_truth(builder);
    unsigned kinds = observed(builder)->left;
    if (kinds & SEEN_BOOL) peel(builder, value, TRUE);
    if (kinds & SEEN_BOOL && builder->path) peel(builder, value, FALSE);
    if (kinds & SEEN_NONE && builder->path) peel(builder, value, NONE);
    kinds &= ~(unsigned)(SEEN_BOOL | SEEN_NONE);
    if (!builder->path) return;
    if (is_unpredictable(builder)) return call_truth(builder);
    if (!kinds) return leave(builder, RESUME_RETRY);
    if (kinds == SEEN_OTHER) return build_cases(builder, value, test_typed, call_truth);
    Node *typed = with_type(builder, value, type_of_kinds(kinds));
    if (!typed || !test_typed(builder, typed, type_of_kinds(kinds), NULL)) call_truth(builder);
}

/* Identity */

void build_test_is(Builder *builder, Step *step) {
    Node *left = left_of(builder), *right = source_node(builder, step->right);
    const Type *first = known_type(builder, left), *second = known_type(builder, right);
    if (first && second && first != second) return finish_known(builder, false);
    /* Only a virtual object is certainly different from all else; a number is not. */
    if (left->kind != KIND_VIRTUAL || first == &int_type) left = tagged(builder, left);
    if (right->kind != KIND_VIRTUAL || second == &int_type) right = tagged(builder, right);
    finish_test_on(builder, IF_EQUAL, original(left), original(right));
}

/* Comparisons */

static Node *comparable_real(Builder *builder, Node *value, unsigned kinds) {
    if (kinds == SEEN_FLOAT) return as_real(builder, value);
    return (value = as_int(builder, value)) ? int_as_real(builder, value, true) : NULL;
}

static bool compare_quickly(Builder *builder, Step *step, Condition condition) {
    Node *left = left_of(builder), *right = source_node(builder, step->right);
    unsigned first = kinds_of(builder, left, observed(builder)->left),
             second = kinds_of(builder, right, observed(builder)->right);
    if ((first | second) == SEEN_INT) {
        if (!(left = as_int(builder, left)) || !(right = as_int(builder, right))) return false;
    } else if (first && second && !((first | second) & ~(SEEN_INT | SEEN_FLOAT))) {
        if (!(left = comparable_real(builder, left, first)) ||
            !(right = comparable_real(builder, right, second)))
            return false;
    } else if (type_of_kinds(first | second) == &str_type) {
        if (!with_type(builder, left, &str_type) || !with_type(builder, right, &str_type))
            return false;
        bool is_equality = condition <= IF_NOT_EQUAL;
        left = ask(builder, is_equality ? jit_str_equal : jit_str_order, KIND_WORD,
                   NODES(left, right));
        right = word(builder, is_equality);
    } else {
        return false;
    }
    finish_test_on(builder, condition, left, right);
    return true;
}

static void call_compare(Builder *builder) {
    const Step *step = builder->context->step;
    finish_by(builder,
              step->variant & TEST_RAW ? CALLING(value_compare) : TESTING(value_compare_truth),
              NODES(left_of(builder), source_node(builder, step->right),
                    word(builder, step->variant & TEST_RELATION)));
}

void build_test_compare(Builder *builder, Step *step) {
    static const uint8_t conditions[] = {IF_LESS,      IF_LESS_EQUAL, IF_EQUAL,
                                         IF_NOT_EQUAL, IF_GREATER,    IF_GREATER_EQUAL};
    Relation relation = step->variant & TEST_RELATION;
    if (!is_unpredictable(builder) &&
        (split_numbers(builder, step) || compare_quickly(builder, step, conditions[relation])))
        return;
    build_cases(builder, left_of(builder), special_of_left, call_compare);
}

/* Membership */

static Node *container_of(Builder *builder) {
    return source_node(builder, builder->context->step->right);
}

static void call_contains(Builder *builder) {
    finish_by(builder, TESTING(value_contains), NODES(container_of(builder), left_of(builder)));
}

static bool contains_case(Builder *builder, Node *container, Type *type, const Case *seen) {
    if (special_of_right(builder, container, type, seen)) return true;
    if (!type->contains) return false;
    finish_by(builder, TESTING(type->contains), NODES(container, left_of(builder)));
    return true;
}

void build_test_contains(Builder *builder, Step *step) {
    Node *item = left_of(builder), *unbound = constant(builder, UNBOUND);
    Node *found = loose_find(builder, source_as_is(builder, step->right), item, false);
    if (found) return finish_known(builder, found != unbound);
    Node *container = container_of(builder);
    unsigned item_kinds = kinds_of(builder, item, observed(builder)->left);
    unsigned kinds =
        is_unpredictable(builder) ? 0 : kinds_of(builder, container, observed(builder)->right);
    if (kinds == SEEN_DICT && (found = dict_lookup(builder, container, item, item_kinds)))
        return finish_test_on(builder, IF_NOT_EQUAL, found, unbound);
    if (kinds && type_of_kinds(kinds | item_kinds) == &str_type &&
        with_type(builder, container, &str_type) && with_type(builder, item, &str_type))
        return finish_test_on(builder, IF_NOT_EQUAL,
                              ask(builder, jit_str_contains, KIND_WORD, NODES(container, item)),
                              word(builder, 0));
    build_cases(builder, container, contains_case, call_contains);
}
