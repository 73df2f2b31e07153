/* Adding strings. Where the result replaces the left one, that grows in place, so that appending in
 * a loop is linear. */
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/watch.h"

/* Gives `left` back as it was if memory is short. */
static Value append_or_keep(Value left, Value right) {
    Value result = str_append_steal(retain(left), right, &left);
    if (!result) {
        error_clear();
        return left;
    }
    release(left);
    return result;
}

static Value append_in_cell(Value left, Value right, Value cell) {
    return str_append_steal(left, right, &as_cell(cell)->contents);
}

static Value append_in_namespace(Value left, Value right, Value namespace, Value name) {
    DictEntry *entry =
        as_dict(namespace)->table->has_hashes ? NULL : dict_find_name(namespace, name);
    return str_append_steal(left, right, entry ? &entry->value : NULL);
}

/* The variable gives up its string for the call, which therefore must not raise. */
static void append_to_variable(Builder *builder, const Step *step, Node *left, Node *right) {
    Node *length = compute(builder, IR_ADD, KIND_WORD, raw_length(builder, left, &str_type),
                           raw_length(builder, right, &str_type));
    Node *result = ask(builder, append_or_keep, KIND_VALUE, NODES(left, right));
    result->call->consumed_count = 1;
    result->is_owned = true;
    result->type = &str_type;
    assign(builder, step->target, result);
    assign(builder, step->left & PLACE_MASK, result);
    /* Not a guard: the step may be run again only if nothing was appended. */
    Path *failed = fork_path(builder, IF_EQUAL, raw_length(builder, result, &str_type), length);
    if (builder->path) finish(builder);
    path_follow(builder, failed);
    if (builder->path) leave(builder, RESUME_RUN);
}

/* Where the right operand branches, the left one has been copied to a temporary. */
static bool replaces_left(Builder *builder, const Step *step, const Node *left) {
    bool is_only_copy = step->left & SOURCE_OWNED || step->left == (step->target & PLACE_MASK);
    return step->target & TARGET_VARIABLE && is_only_copy &&
           source_as_is(builder, step->target & PLACE_MASK) == left;
}

static Node *cell_for_result(Builder *builder, const Step *step) {
    const Step *next = step_after(step);
    if (next->kind != STEP_STORE_CELL || next->right != (step->target | SOURCE_OWNED)) return NULL;
    return with_type(builder, source_node(builder, next->left), &cell_type);
}

static Value global_for_result(const Context *context, const Step *step) {
    const Step *next = step_after(step);
    bool is_global = next->kind == STEP_STORE_GLOBAL ||
                     (next->kind == STEP_STORE_NAME && context->routine->profile->is_module_level);
    if (!is_global || next->left != (step->target | SOURCE_OWNED)) return NULL;
    Value name = ((const NameStep *)next)->name;
    return watch_give_up_name(context->globals, name) ? name : NULL;
}

/* A call that changes a cell or a global is not quiet: what was borrowed from there has to be held.
 */
static Node *call_append(Builder *builder, const Step *step, Node *left, Node *right) {
    Callee append = {append_in_cell, RESUME_VALUE, .consumes_first = true};
    Node *cell = cell_for_result(builder, step);
    if (cell) return call_out(builder, append, NODES(left, right, cell));
    Value name = global_for_result(builder->context, step);
    append.function = name ? (const void *)append_in_namespace : (const void *)str_append_steal;
    append.is_quiet = !name;
    if (!name) return call_out(builder, append, NODES(left, right, word(builder, 0)));
    return call_out(
        builder, append,
        NODES(left, right, pointer(builder, builder->context->globals), pointer(builder, name)));
}

static void concatenate(Builder *builder, const Step *step, Node *left, Node *right) {
    if (left != right && replaces_left(builder, step, left))
        return append_to_variable(builder, step, left, right);
    Node *result = call_append(builder, step, left, right);
    result->type = &str_type;
    finish_with(builder, result);
}

bool try_concatenation(Builder *builder, const Step *step, void (*otherwise)(Builder *)) {
    Node *left = source_node(builder, step->left), *right = source_node(builder, step->right);
    unsigned left_kinds = kinds_of(builder, left, observed(builder)->left),
             right_kinds = kinds_of(builder, right, observed(builder)->right);
    if (!(left_kinds & SEEN_ANY_STR) || !(right_kinds & SEEN_ANY_STR)) return false;
    bool only_strings = !((left_kinds | right_kinds) & ~SEEN_ANY_STR) &&
                        !is_unpredictable(builder) && with_type(builder, left, &str_type) &&
                        with_type(builder, right, &str_type);
    Path *others[2] = {only_strings ? NULL : fork_on_type(builder, left, &str_type)};
    if (!only_strings && builder->path) others[1] = fork_on_type(builder, right, &str_type);
    if (builder->path) concatenate(builder, step, left, right);
    for (size_t index = 0; index < COUNT_OF(others); index++) {
        path_follow(builder, others[index]);
        if (builder->path) otherwise(builder);
    }
    return true;
}
