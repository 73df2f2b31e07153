/* Walks the steps of a routine, and builds a unit's entry, jumps and ends. */
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/jit/build/build.h"
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/watch.h"

enum { MOST_STEPS = 2500, MOST_ATTEMPTS = 24, MOST_REGISTERS = 1000 };

static void (*const step_builders[])(Builder *, Step *) = {
#define X(kind, name, ...) build_##name,
    STEP_KINDS(X)
#undef X
};

Context *context_new(Builder *builder, Routine *routine, uint64_t flags) {
    Context *context = ARENA_NEW(arena_of(builder), Context), *caller = builder->context;
    uint64_t key = key_mix(caller ? site_key(builder) : 0, (uintptr_t)routine);
    int count = place_register(routine->frame_size) + SPECIAL_COUNT;
    int depth = caller ? caller->depth + 1 : 0;
    *context = (Context){caller,
                         routine,
                         routine->steps,
                         key,
                         flags,
                         depth,
                         variables_for_frame(builder, depth, key, count),
                         count};
    context->junctions =
        ARENA_ARRAY(arena_of(builder), Junction, (size_t)routine->steps_size / sizeof(Value));
    static const int32_t offsets[SPECIAL_COUNT] = {offsetof(Frame, function),
                                                   offsetof(Frame, instance),
                                                   PLACE_OF_OWED_EXCEPTION, PLACE_OF_OWED_OFFSET};
    for (SpecialVariable which = 0; which < SPECIAL_COUNT; which++) {
        builder->variables.items[special_variable(context, which)].offset = offsets[which];
        variable_set(builder, special_variable(context, which), NULL);
    }
    if (context->depth > builder->graph->inline_depth)
        builder->graph->inline_depth = context->depth;
    return context;
}

static Junction *junction_at(const Context *context, const Step *step) {
    return &context->junctions[(size_t)routine_position(context->routine, step) / sizeof(Value)];
}

bool is_built(const Context *context, const Step *step) {
    return !junction_at(context, step)->is_left;
}

/* A loop that is only entered from the side has no head to go back to. */
void go_to(Builder *builder, Step *step) {
    Context *context = builder->context;
    Junction *junction = junction_at(context, step);
    if (!builder->path) return;
    if (!junction->is_passed) {
        builder->path->next = junction->waiting;
        junction->waiting = take(&builder->path);
        return;
    }
    Step *from = context->step;
    context->step = step;
    builder->state = NULL;
    if (junction->loop)
        close_loop(builder, junction->loop);
    else
        leave(builder, RESUME_RUN);
    context->step = from;
}

void go_on(Builder *builder, Path *path, Step *step) {
    /* A path that only waits is placed later, beside the code that it leads to. */
    if (junction_at(builder->context, step)->is_passed)
        path_follow(builder, path);
    else
        builder->path = path;
    go_to(builder, step);
}

/* Ordering the steps */

typedef VECTOR(Step *) Steps;

static bool ends_path(const Context *context, const Step *step) {
    return !observation_of(context->routine, step) ||
           is_interpreted(step, context->depth > 0, context->flags) ||
           (step->kind == STEP_YIELD && !(context->flags & FRAME_FEEDS)) ||
           step->kind == STEP_RETURN;
}

/* A jump's destination is visited first, so that what falls through ends up next in order. */
static void visit_step(Builder *builder, Step *step, bool has_exception, Steps *finished) {
    const Context *context = builder->context;
    Junction *junction = junction_at(context, step);
    junction->heads_loop |= junction->is_open;
    if (junction->is_visited) return;
    junction->is_visited = junction->is_open = true;
    junction->is_left = would_expose(step, &has_exception) || ends_path(context, step) ||
                        ++builder->step_count > MOST_STEPS;
    if (!junction->is_left) {
        Step *handler = observation_of(context->routine, step)->raises
                            ? compiled_handler(context->routine, step)
                            : NULL;
        if (handler) visit_step(builder, handler, true, finished);
        if (step_jumps(step)) visit_step(builder, step_destination(step), has_exception, finished);
        if (!(STEP_INFO[step->kind].usage & STOPS))
            visit_step(builder, step_after(step), has_exception, finished);
    }
    junction->is_open = false;
    VECTOR_PUSH(arena_of(builder), finished, step);
}

static void build_step(Builder *builder, Step *step) {
    Context *context = builder->context;
    Junction *junction = junction_at(context, step);
    junction->is_passed = true;
    if (!junction->waiting) return;
    context->step = step;
    builder->case_number = 0;
    builder->case_share = 1;
    merge_paths(builder, without_lone_debtors(builder, take(&junction->waiting)));
    if (junction->heads_loop) junction->loop = open_loop(builder);
    if (builder->path->has_dropped) checkpoint(builder);
    if (!observation_of(context->routine, step)) return leave(builder, RESUME_LEARN);
    if (is_interpreted(step, context->depth > 0, context->flags) ||
        (junction->is_left && !ends_path(context, step)))
        return leave(builder, RESUME_RUN);
    step_builders[step->kind](builder, step);
    assert(!builder->path);
}

void build_from(Builder *builder, Step *start) {
    Steps finished = {0};
    visit_step(builder, start, false, &finished);
    go_to(builder, start);
    while (finished.count)
        build_step(builder, finished.items[--finished.count]);
}

/* Steps of control */

static void safe_point(Builder *builder) {
    with_exit(builder, append_node(builder, IR_SAFE_POINT, KIND_NONE, 0, NULL), RESUME_RUN);
}

void build_enter(Builder *builder, Step *step) {
    if (!builder->context->caller) safe_point(builder);
    finish(builder);
}

void build_jump(Builder *builder, Step *step) {
    go_to(builder, step_destination(step));
}

void build_loop(Builder *builder, Step *step) {
    safe_point(builder);
    go_to(builder, step_destination(step));
}

static void append_hand_off(Builder *builder, const void *handler, int count, Node **values,
                            const int32_t *places) {
    Node *node = append_node(builder, IR_HAND_OFF, KIND_NONE, count, values);
    node->hand_off = ARENA_NEW(arena_of(builder), HandOff);
    *node->hand_off = (HandOff){places, handler, builder->context->step};
    builder->path = NULL;
}

/* A word that has not changed needs no store. */
void hand_over_yield(Builder *builder) {
    const Context *context = builder->context;
    int registers = context->variable_count - SPECIAL_COUNT, count = 0;
    for (int variable = 0; variable < registers; variable++) {
        Node *value = builder->path->values[variable];
        if (value) variable_set(builder, variable, tagged(builder, value));
    }
    checkpoint(builder);
    Node *values[registers + 1];
    int32_t *places = ARENA_ARRAY(arena_of(builder), int32_t, (size_t)registers + 1);
    for (int variable = 0; variable < registers; variable++) {
        Node *value = builder->path->values[variable], *entered = builder->entered[variable];
        if (!value || (value->kind != KIND_VALUE && original(value) == entered)) continue;
        places[count] = register_place(variable);
        values[count++] = value;
    }
    append_hand_off(builder, yield_quickly, count, values, places);
}

void build_yield(Builder *builder, Step *step) {
    if (owes_traceback(builder, builder->path)) return leave(builder, RESUME_RUN);
    if (builder->context->flags & FRAME_FEEDS) return build_feeding(builder, step);
    hand_over_yield(builder);
}

/* The variables are dropped here, without being boxed or allocated first. */
void build_return(Builder *builder, Step *step) {
    Context *context = builder->context;
    Node *result = source_as_is(builder, step->left);
    if (owes_traceback(builder, builder->path)) return leave(builder, RESUME_RUN);
    if (context->caller) return return_to_caller(builder, result);
    result = tagged(builder, result);
    for (int variable = 0; variable < context->routine->local_count; variable++)
        if (step->left != register_place(variable))
            variable_set(builder, variable, constant(builder, UNBOUND));
    checkpoint(builder);
    append_hand_off(builder, jit_return, 1, &result, NULL);
}

/* Entering */

static void load_register(Builder *builder, int32_t place) {
    Node *value = append_node(builder, IR_ENTRY, KIND_VALUE, 0, NULL);
    value->immediate = place & PLACE_MASK;
    value->is_owned = true;
    variable_set(builder, place_register(place & PLACE_MASK), value);
}

/* A temporary is live at an entry if it is on the stack there, or is what a generator was sent. */
static void load_temporaries(Builder *builder, const Routine *routine, const Step *entry) {
    if (entry == routine->steps) return;
    bool resumes = entry->kind != STEP_LOOP;
    const Step *step = resumes ? entry - 1 : entry;
    for (int32_t slot = routine_site(routine, step)->stack; slot >= 0;
         slot = routine->slots[slot].below)
        if (routine->slots[slot].source & SOURCE_OWNED)
            load_register(builder, routine->slots[slot].source);
    if (resumes && !(step->target & ~PLACE_MASK)) load_register(builder, step->target);
}

/* How many variables may be bound at an entry. Only hand-made code jumps to its first step. */
static int bound_count(const Routine *routine, const Step *entry) {
    if (entry != routine->steps) return routine->local_count;
    EACH_ROUTINE_STEP (step, routine)
        if (step_jumps(step) && step_destination(step) == entry) return routine->local_count;
    return code_parameter_count(routine->code);
}

static void enter(Builder *builder) {
    Routine *routine = builder->unit->routine;
    Path *path = ARENA_NEW(arena_of(builder), Path);
    path->block = block_new(builder);
    path_follow(builder, path);
    Context *context = builder->context = context_new(builder, routine, 0);
    context->step = builder->unit->entry;
    context->heat = 1;
    int bound = bound_count(routine, context->step);
    for (int variable = 0; variable < routine->local_count; variable++)
        if (variable >= bound)
            variable_set(builder, variable, constant(builder, UNBOUND));
        else
            load_register(builder, register_place(variable));
    load_temporaries(builder, routine, context->step);
    builder->entered =
        arena_copy(arena_of(builder), path->values, (size_t)path->count * sizeof(Node *));
    Node *frame = append_node(builder, IR_FRAME, KIND_WORD, 0, NULL);
    Node *function = load_field(builder, frame, offsetof(Frame, function), FIELD_CONSTANT);
    function->lender = NULL;
    function->type = &function_type;
    variable_set(builder, special_variable(context, FUNCTION), function);
    guard_namespaces(builder, function, routine->profile);
    context->globals = routine->profile->globals;
    context->builtins = routine->profile->builtins;
    if (routine->code->flags & CO_GENERATOR) enter_feeding(builder, frame);
    if (routine->profile->is_module_level)
        guard(builder, IF_EQUAL,
              load_field(builder, frame, offsetof(Frame, namespace), FIELD_WORD | FIELD_CONSTANT),
              pointer(builder, context->globals));
}

Graph *unit_graph(Unit *unit, Arena *arena) {
    if (place_register(unit->routine->frame_size) > MOST_REGISTERS ||
        !has_usable_namespaces(unit, unit->routine->profile))
        return NULL;
    Table marks = {0};
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        /* Earlier attempts are dropped, all but their marks, which are in the unit's arena. */
        arena_reset(arena);
        Graph *graph = ARENA_NEW(arena, Graph);
        graph->arena = arena;
        Builder builder = {unit, graph, &unit->arena, &marks};
        enter(&builder);
        build_from(&builder, unit->entry);
        if (!builder.must_restart) return graph;
    }
    return NULL;
}
