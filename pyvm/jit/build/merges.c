/* Where paths meet after a branch. */
#include "pyvm/jit/build/merges.h"

Node *convert(Builder *builder, Node *value, Kind kind) {
    switch (kind) {
    case KIND_INT: return as_int(builder, value);
    case KIND_UNSIGNED: return as_unsigned(builder, value);
    case KIND_FLOAT:
        if (!value->type) guard(builder, IF_NOT_EQUAL, value, constant(builder, UNBOUND));
        return as_real(builder, value);
    case KIND_WORD: return value->kind == KIND_WORD ? value : NULL;
    default: return value->kind == KIND_WORD ? NULL : tagged(builder, value);
    }
}

bool is_real(const Node *value) {
    return value->kind == KIND_FLOAT || (value->type == &float_type && value->kind == KIND_ATOM);
}

bool could_be_unsigned(const Node *value) {
    return value->kind == KIND_UNSIGNED ||
           (is_constant(value) && value->type == &int_type && int_sign(value->value) >= 0 &&
            int_bit_length(value->value) <= 64);
}

typedef struct Merge {
    Path *waiting;
    VECTOR(int) variables; /* that differ */
} Merge;

void jump_with(Builder *builder, Block *target, const int *variables, size_t count) {
    Node *arguments[count + 1];
    for (size_t index = 0; index < count; index++)
        arguments[index] = builder->path->values[variables[index]];
    checkpoint(builder);
    append_node(builder, IR_JUMP, KIND_NONE, (int)count, arguments);
    builder->path->block->successors[0] = target;
    builder->path = NULL;
}

Node *add_parameter(Builder *builder, Block *block, Kind kind) {
    Node *parameter = node_new(builder->graph, IR_PARAMETER, kind, 0, NULL);
    parameter->is_owned = kind == KIND_VALUE;
    parameter->type = kind == KIND_FLOAT                          ? &float_type
                      : kind == KIND_INT || kind == KIND_UNSIGNED ? &int_type
                                                                  : NULL;
    VECTOR_PUSH(arena_of(builder), &block->parameters, parameter);
    return parameter;
}

void escape_holder(Builder *builder, int variable) {
    Node *holder = builder->variables.items[variable].holder;
    if (holder) escape(builder, holder);
}

bool is_shape(const Builder *builder, int variable) {
    return builder->variables.items[variable].is_shape;
}

/* Whether a parameter could bring two values of a field together. */
static bool can_merge(const Builder *builder, int variable, const Node *first, const Node *second) {
    return second && !is_shape(builder, variable) &&
           (first->kind == KIND_WORD) == (second->kind == KIND_WORD);
}

typedef struct Disagreement {
    const Path *paths;
    Node *object; /* a virtual one on the current path, which some other path does not have so */
    Node *name;   /* what the first path has in its place, or NULL */
} Disagreement;

static void find_disagreement(Builder *builder, int variable, int holder, void *context) {
    Disagreement *found = context;
    Node *value = builder->path->values[variable];
    for (const Path *path = found->paths; path && !found->object; path = path->next) {
        Node *other = variable_get(path, variable);
        if (other == value) continue;
        if (value->kind == KIND_VIRTUAL)
            *found = (Disagreement){found->paths, value, path == found->paths ? other : NULL};
        else if (!can_merge(builder, variable, value, other))
            found->object = builder->variables.items[variable].holder;
    }
}

/* An object keeps a name on which the first path agrees anywhere, or renaming would never end. */
static void keep_agreed_name(Builder *builder, int variable, int holder, void *context) {
    Disagreement *found = context;
    if (builder->path->values[variable] == found->object &&
        variable_get(found->paths, variable) == found->object)
        found->name = NULL;
}

/* Renames or allocates one of the path's virtual objects, if the paths disagree on any. */
static bool settle_one(Builder *builder, Path *path, const Path *waiting) {
    Disagreement found = {waiting};
    path_follow(builder, path);
    variables_visit(builder, path, find_disagreement, &found);
    if (found.name) variables_visit(builder, path, keep_agreed_name, &found);
    if (found.object && !(found.name && try_rename(builder, found.object, found.name)))
        materialise(builder, found.object);
    return found.object && !builder->must_restart;
}

/* The first path comes last, so that the others have had their chance to take its names. */
static void settle_virtuals(Builder *builder, Path *waiting) {
    for (bool changed = true; changed;) {
        changed = false;
        for (Path *path = waiting->next; path && !changed; path = path->next)
            changed = settle_one(builder, path, waiting);
        changed = changed || settle_one(builder, waiting, waiting);
    }
}

static void compare_variable(Builder *builder, int variable, int holder, void *context) {
    Merge *merge = context;
    Node *first = builder->path->values[variable];
    bool differs = false;
    for (const Path *path = merge->waiting; path; path = path->next) {
        Node *value = variable_get(path, variable);
        if (!value || (value != first && is_shape(builder, variable)))
            return escape_holder(builder, variable);
        differs |= original(value) != original(first);
    }
    if (differs && builder->path == merge->waiting)
        VECTOR_PUSH(arena_of(builder), &merge->variables, variable);
}

/* Floats and wide ints stay unboxed if they are that on every path. */
static Kind common_form(const Merge *merge, int variable) {
    bool all_real = true, any_float = false, all_unsigned = true, any_unsigned = false;
    for (const Path *path = merge->waiting; path; path = path->next) {
        const Node *value = path->values[variable];
        if (value->kind == KIND_WORD) return KIND_WORD;
        all_real &= is_real(value), any_float |= value->kind == KIND_FLOAT;
        all_unsigned &= could_be_unsigned(value), any_unsigned |= value->kind == KIND_UNSIGNED;
    }
    return all_real && any_float          ? KIND_FLOAT
           : all_unsigned && any_unsigned ? KIND_UNSIGNED
                                          : KIND_VALUE;
}

static void merge_variable(Builder *builder, const Merge *merge, Block *block, int variable) {
    Kind kind = KIND_NONE, form = common_form(merge, variable);
    Type *type = NULL;
    for (Path *path = merge->waiting; path; path = path->next) {
        path_follow(builder, path);
        Node *value = convert(builder, path->values[variable], form);
        if (!value) {
            escape_holder(builder, variable);
            value = word(builder, 0);
        }
        variable_set(builder, variable, value);
        type = path == merge->waiting || known_type(builder, value) == type
                   ? known_type(builder, value)
                   : NULL;
        if (value->kind > kind) kind = value->kind;
    }
    add_parameter(builder, block, kind)->type = type;
}

static const Fact *common_facts(Builder *builder, const Path *waiting, bool lasting) {
    const Fact *common = lasting ? waiting->lasting : waiting->fleeting;
    for (const Path *path = waiting->next; path; path = path->next) {
        const Fact *others = lasting ? path->lasting : path->fleeting,
                   *shared = facts_shared_tail(common, others);
        for (const Fact *fact = common, *tail = shared; fact != tail; fact = fact->next)
            if (facts_include(others, fact))
                fact_add(builder, &shared, fact->kind, fact->subject, fact->offset, fact->known);
        common = shared;
    }
    return common;
}

static void undo_narrowing(Builder *builder, int variable, int holder, void *context) {
    const Merge *merge = context;
    Node *value = builder->path->values[variable];
    for (const Path *path = merge->waiting; path && value->op == IR_NARROW; path = path->next)
        if (variable_get(path, variable) != value)
            return variable_set(builder, variable, original(value));
}

void merge_paths(Builder *builder, Path *waiting) {
    if (!waiting->next) return path_follow(builder, waiting);
    settle_virtuals(builder, waiting);
    Merge merge = {waiting};
    for (Path *path = waiting; path; path = path->next) {
        path_follow(builder, path);
        variables_visit(builder, path, compare_variable, &merge);
    }
    Block *block = block_new(builder);
    for (size_t index = 0; index < merge.variables.count; index++)
        merge_variable(builder, &merge, block, merge.variables.items[index]);
    Path *merged = path_copy(builder, waiting, block);
    merged->lasting = common_facts(builder, waiting, true);
    merged->fleeting = common_facts(builder, waiting, false);
    for (Path *path = waiting; path; path = path->next) {
        path_follow(builder, path);
        jump_with(builder, block, merge.variables.items, merge.variables.count);
    }
    path_follow(builder, merged);
    EACH(parameter, block->parameters)
    variable_set(builder, merge.variables.items[parameter_index], parameter);
    variables_visit(builder, merged, undo_narrowing, &merge);
    /* What comes into a block has to be mentioned there, or it would never be released. */
    checkpoint(builder);
}
