/* Where paths meet: after a branch, and at the head of a loop. */
#include "pyvm/jit/build/builder.h"

/* Brings a value into the form of a parameter; NULL if it cannot be. */
static Node *convert(Builder *builder, Node *value, Kind kind) {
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

static bool is_real(const Node *value) {
    return value->kind == KIND_FLOAT || (value->type == &float_type && value->kind == KIND_ATOM);
}

static bool could_be_unsigned(const Node *value) {
    return value->kind == KIND_UNSIGNED ||
           (is_constant(value) && value->type == &int_type && int_sign(value->value) >= 0 &&
            int_bit_length(value->value) <= 64);
}

typedef struct Merge {
    Path *waiting;
    VECTOR(int) variables; /* that differ */
} Merge;

static void jump_with(Builder *builder, Block *target, const int *variables, size_t count) {
    Node *arguments[count + 1];
    for (size_t index = 0; index < count; index++)
        arguments[index] = builder->path->values[variables[index]];
    checkpoint(builder);
    append_node(builder, IR_JUMP, KIND_NONE, (int)count, arguments);
    builder->path->block->successors[0] = target;
    builder->path = NULL;
}

static Node *add_parameter(Builder *builder, Block *block, Kind kind) {
    Node *parameter = node_new(builder->graph, IR_PARAMETER, kind, 0, NULL);
    parameter->is_owned = kind == KIND_VALUE;
    parameter->type = kind == KIND_FLOAT                          ? &float_type
                      : kind == KIND_INT || kind == KIND_UNSIGNED ? &int_type
                                                                  : NULL;
    VECTOR_PUSH(arena_of(builder), &block->parameters, parameter);
    return parameter;
}

/* The virtual object that a variable is a field of must be real after all. */
static void escape_holder(Builder *builder, int variable) {
    Node *holder = builder->variables.items[variable].holder;
    if (holder) escape(builder, holder);
}

static bool is_shape(const Builder *builder, int variable) {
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
            *found = (Disagreement){NULL, value, path == found->paths ? other : NULL};
        else if (!can_merge(builder, variable, value, other))
            found->object = builder->variables.items[variable].holder;
    }
}

/* Renames or allocates one of the path's virtual objects, if the paths disagree on any. */
static bool settle_one(Builder *builder, Path *path, const Path *waiting) {
    Disagreement found = {waiting};
    path_follow(builder, path);
    variables_visit(builder, path, find_disagreement, &found);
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

/* Loops. Marks say which variables change and in what form, which checks to make beforehand, and
 * how many of the facts from before still hold each time round. */

typedef enum { KEEPS_ALL, KEEPS_SHAPES, KEEPS_LASTING, KEEPS_NOTHING } Retention;
enum { MARK_FORM, MARK_CHECK, MARK_RETENTION };

typedef struct Loop {
    uint64_t key;
    Path *entry, *head;
    VECTOR(int) variables;
    size_t first_check;
} Loop;

static uint64_t loop_key(const Builder *builder, const Loop *loop, int variable, int mark) {
    return key_mix(key_mix(loop->key, (uint64_t)mark),
                   variable < 0 ? 0 : builder->variables.items[variable].key);
}

static void check_beforehand(Builder *builder, int variable, const Check *check) {
    Node *value = builder->path->values[variable];
    if (check->type == &float_type && !value->type)
        guard(builder, IF_NOT_EQUAL, value, constant(builder, UNBOUND));
    value = with_type(builder, value, check->type);
    if (value && check->unboxes) as_real(builder, value);
    if (value && check->shape) with_shape(builder, value, check->type, check->shape);
}

static void prepare_variable(Builder *builder, int variable, int holder, void *context) {
    Loop *loop = context;
    uint64_t key = loop_key(builder, loop, variable, MARK_FORM);
    Kind kind = (Kind)mark_of(builder, key);
    if (!kind) {
        const Check *check =
            (const Check *)mark_of(builder, loop_key(builder, loop, variable, MARK_CHECK));
        if (check) check_beforehand(builder, variable, check);
        return;
    }
    Node *value = builder->path->values[variable];
    if (value->kind == KIND_VIRTUAL) return escape(builder, value);
    value = convert(builder, value, kind);
    if (!value || (kind == KIND_ATOM && value->kind == KIND_VALUE))
        return set_mark(builder, key, KIND_VALUE);
    variable_set(builder, variable, value);
    VECTOR_PUSH(arena_of(builder), &loop->variables, variable);
}

static bool is_about_shape(const Fact *fact) {
    const Node *known = fact->known;
    return is_constant(known) && known->kind == KIND_WORD;
}

static void retain_facts(Builder *builder, Retention retention) {
    const Fact *facts = builder->path->fleeting;
    if (retention == KEEPS_ALL) return;
    builder->path->fleeting = NULL;
    for (; facts && retention == KEEPS_SHAPES; facts = facts->next)
        if (is_about_shape(facts))
            fact_add(builder, &builder->path->fleeting, facts->kind, facts->subject, facts->offset,
                     facts->known);
    if (retention == KEEPS_NOTHING) builder->path->lasting = NULL;
}

Loop *open_loop(Builder *builder) {
    Loop *loop = ARENA_NEW(arena_of(builder), Loop);
    loop->key = site_key(builder);
    checkpoint(builder);
    variables_visit(builder, builder->path, prepare_variable, loop);
    Block *header = block_new(builder);
    loop->entry = builder->path;
    Path *body = path_copy(builder, builder->path, header);
    jump_with(builder, header, loop->variables.items, loop->variables.count);
    path_follow(builder, body);
    retain_facts(builder, (Retention)mark_of(builder, loop_key(builder, loop, -1, MARK_RETENTION)));
    for (size_t index = 0; index < loop->variables.count; index++) {
        int variable = loop->variables.items[index];
        Kind form = (Kind)mark_of(builder, loop_key(builder, loop, variable, MARK_FORM));
        variable_set(builder, variable, add_parameter(builder, header, form));
    }
    checkpoint(builder);
    loop->head = path_copy(builder, body, header);
    loop->first_check = builder->checks.count;
    return loop;
}

/* A value of unknown type that comes into the loop is taken to be like those that go round. */
static Kind loop_form(const Builder *builder, const Node *entering, const Node *again) {
    bool may_guess = !entering->type && !is_constant(entering) && !is_wary(builder);
    if (again->kind == KIND_WORD) return KIND_WORD;
    if (again->kind == KIND_INT && (entering->kind == KIND_INT || may_guess)) return KIND_INT;
    if (is_real(again) && (is_real(entering) || may_guess)) return KIND_FLOAT;
    if (again->kind == KIND_UNSIGNED && (entering->type == &int_type || may_guess) &&
        !is_wary(builder))
        return KIND_UNSIGNED;
    return again->kind <= KIND_ATOM && entering->kind <= KIND_ATOM ? KIND_ATOM : KIND_VALUE;
}

static bool suits(const Node *value, Kind form) {
    if (form == KIND_FLOAT) return is_real(value);
    if (form == KIND_UNSIGNED) return could_be_unsigned(value);
    return form == value->kind || (form >= KIND_ATOM && value->kind != KIND_WORD);
}

static void hoist_checks(Builder *builder, const Loop *loop, int variable, const Node *value) {
    uint64_t key = loop_key(builder, loop, variable, MARK_CHECK);
    const Check *earlier = (const Check *)mark_of(builder, key);
    Check wanted = earlier ? *earlier : (Check){0};
    bool keeps_shapes =
        mark_of(builder, loop_key(builder, loop, -1, MARK_RETENTION)) <= KEEPS_SHAPES;
    for (size_t index = loop->first_check; index < builder->checks.count; index++) {
        const Check *check = &builder->checks.items[index];
        if (check->subject != value || (wanted.type && wanted.type != check->type)) continue;
        wanted.type = check->type;
        wanted.unboxes |= check->unboxes;
        if (!wanted.shape && keeps_shapes) wanted.shape = check->shape;
    }
    if (wanted.type &&
        (!earlier || earlier->shape != wanted.shape || earlier->unboxes != wanted.unboxes))
        set_mark(builder, key,
                 (uintptr_t)arena_copy(builder->lasting_arena, &wanted, sizeof wanted));
}

static void widen_parameter(Builder *builder, const Loop *loop, int variable, Node *value) {
    Kind form = loop->head->values[variable]->kind;
    Node *converted = suits(value, form) ? convert(builder, value, form) : NULL;
    if (converted && (form != KIND_ATOM || converted->kind != KIND_VALUE))
        return variable_set(builder, variable, converted);
    bool stays_atom = form < KIND_ATOM && form != KIND_UNSIGNED && value->kind <= KIND_ATOM;
    set_mark(builder, loop_key(builder, loop, variable, MARK_FORM),
             stays_atom ? KIND_ATOM : KIND_VALUE);
    if (form == KIND_WORD || value->kind == KIND_WORD) escape_holder(builder, variable);
}

static void check_variable(Builder *builder, int variable, int holder, void *context) {
    const Loop *loop = context;
    Node *head = variable_get(loop->head, variable), *again = variable_get(builder->path, variable);
    if (!head || !again || (head != again && is_shape(builder, variable)))
        return escape_holder(builder, variable);
    if (head != loop->entry->values[variable])
        return widen_parameter(builder, loop, variable, again);
    /* Code that starts in an inner loop can enter this one from the side, past the narrowing. */
    if (again == head || original(again) == head) {
        if (!is_wary(builder) && !is_constant(head))
            hoist_checks(builder, loop, variable, original(head));
        return;
    }
    if (head->kind == KIND_VIRTUAL) escape(builder, head);
    if (again == present_form(builder, head)) return;
    set_mark(builder, loop_key(builder, loop, variable, MARK_FORM),
             loop_form(builder, head, again));
}

static void check_new_field(Builder *builder, int variable, int holder, void *context) {
    if (!variable_get(((const Loop *)context)->head, variable)) escape_holder(builder, variable);
}

static Retention retention_needed(const Loop *loop, const Path *again) {
    if (facts_shared_tail(loop->head->lasting, again->lasting) != loop->head->lasting)
        return KEEPS_NOTHING;
    Retention needed = KEEPS_ALL;
    for (const Fact *fact = loop->head->fleeting; fact; fact = fact->next)
        if (!facts_include(again->fleeting, fact) && needed != KEEPS_LASTING)
            needed = is_about_shape(fact) ? KEEPS_LASTING : KEEPS_SHAPES;
    return needed;
}

/* An object that is made anew each time round takes the name of the one that it replaces. */
static void carry_virtual(Builder *builder, int variable, int holder, void *context) {
    Node *head = ((const Loop *)context)->head->values[variable];
    Node *again = variable_get(builder->path, variable);
    if (again && again != head) try_rename(builder, again, head);
}

static void allocate_parameters(Builder *builder, const Loop *loop) {
    for (size_t index = 0; index < loop->variables.count; index++) {
        Node *value = variable_get(builder->path, loop->variables.items[index]);
        if (value && value->kind == KIND_VIRTUAL) materialise(builder, value);
    }
}

void close_loop(Builder *builder, Loop *loop) {
    if (owes_traceback(builder, builder->path) != owes_traceback(builder, loop->head))
        return leave(builder, RESUME_RUN);
    variables_visit(builder, loop->head, carry_virtual, loop);
    allocate_parameters(builder, loop);
    Retention needed = retention_needed(loop, builder->path);
    if (needed != KEEPS_ALL) set_mark(builder, loop_key(builder, loop, -1, MARK_RETENTION), needed);
    checkpoint(builder);
    variables_visit(builder, loop->head, check_variable, loop);
    variables_visit(builder, builder->path, check_new_field, loop);
    Block *header = loop->head->block;
    if (builder->must_restart) return leave(builder, RESUME_RUN);
    Block *last = builder->path->block;
    if (!header->loop_end || header->loop_end->index < last->index) header->loop_end = last;
    jump_with(builder, header, loop->variables.items, loop->variables.count);
}
