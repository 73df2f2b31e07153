/* The heads of loops. Marks say which variables change and in what form, which checks to make
 * beforehand, and how many of the facts from before still hold each time round. */
#include "pyvm/jit/build/merges.h"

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
