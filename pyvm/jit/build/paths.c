/* The variables of a path, the states made from them, and a step's operands. */
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/report.h"

Arena *arena_of(const Builder *builder) {
    return builder->graph->arena;
}

Block *block_new(Builder *builder) {
    Block *block = ARENA_NEW(arena_of(builder), Block);
    block->index = -1;
    return block;
}

Path *path_copy(Builder *builder, const Path *path, Block *block) {
    Path *copy = arena_copy(arena_of(builder), path, sizeof(Path));
    copy->values =
        arena_copy(arena_of(builder), path->values, (size_t)path->count * sizeof(Node *));
    copy->block = block;
    return copy;
}

/* A block takes its place in the graph when it is first built on. */
void path_follow(Builder *builder, Path *path) {
    builder->path = path;
    builder->state = NULL;
    if (!path || path->block->index >= 0) return;
    path->block->index = (int)builder->graph->blocks.count;
    VECTOR_PUSH(arena_of(builder), &builder->graph->blocks, path->block);
}

static void describe_variables(Builder *builder, VariableRange range, uint64_t key,
                               int32_t first_offset) {
    for (int index = 0; index < range.count; index++)
        builder->variables.items[range.first + index] = (Variable){
            key_mix(key, (uint64_t)index), first_offset + index * (int32_t)sizeof(Value)};
}

int variables_add(Builder *builder, uint64_t key, int count, int32_t first_offset) {
    int first = (int)builder->variables.count;
    for (int index = 0; index < count; index++)
        VECTOR_PUSH(arena_of(builder), &builder->variables, (Variable){0});
    describe_variables(builder, (VariableRange){first, count}, key, first_offset);
    return first;
}

/* Each fork copies all the variables, so there should be few. */
int variables_for_frame(Builder *builder, int depth, uint64_t key, int count) {
    VariableRange *range = &builder->frame_ranges[depth];
    if (range->count < count)
        *range = (VariableRange){variables_add(builder, key, count, 0), count};
    describe_variables(builder, *range, key, register_place(0));
    Path *path = builder->path;
    for (int variable = range->first; variable < range->first + count && variable < path->count;
         variable++)
        path->values[variable] = NULL;
    return range->first;
}

Node *variable_get(const Path *path, int variable) {
    return variable < path->count ? path->values[variable] : NULL;
}

/* What a virtual object holds may die with it. */
static void note_drop_within(Builder *builder, Node *value, int depth) {
    if (!value || value->kind < KIND_VALUE || is_constant(value)) return;
    Path *path = builder->path;
    path->has_dropped = true;
    if (value->kind == KIND_VALUE)
        path->drops = arena_copy(arena_of(builder), &(Drop){value, path->drops}, sizeof(Drop));
    int count = value->kind == KIND_VIRTUAL && depth ? value->virtual->field_count : 0;
    bool dies_backwards = value->type == &tuple_type || value->type == &list_type;
    for (int index = 0; index < count; index++) {
        int field = dies_backwards ? count - 1 - index : index;
        note_drop_within(builder, variable_get(path, value->virtual->first_variable + field),
                         depth - 1);
    }
}

void note_drop(Builder *builder, Node *value) {
    note_drop_within(builder, value, 3);
}

void variable_set(Builder *builder, int variable, Node *value) {
    Path *path = builder->path;
    if (variable >= path->count) {
        size_t old = (size_t)path->count * sizeof(Node *),
               size = builder->variables.count * sizeof(Node *);
        path->values = arena_grow(arena_of(builder), path->values, old, size);
        memset((char *)path->values + old, 0, size - old);
        path->count = (int)builder->variables.count;
    }
    note_drop(builder, path->values[variable]);
    path->values[variable] = value ? present_form(builder, value) : NULL;
    builder->state = NULL;
}

enum { MOST_HOLDERS = 96 };

typedef struct Tour {
    const Path *path;
    VariableVisitor visit;
    void *context;
    Node *objects[MOST_HOLDERS];
    int object_count;
} Tour;

static void note_object(Builder *builder, Tour *tour, Node *object) {
    for (int index = 0; index < tour->object_count; index++)
        if (tour->objects[index] == object) return;
    if (tour->object_count == MOST_HOLDERS) return escape(builder, object);
    tour->objects[tour->object_count++] = object;
}

static void visit_range(Builder *builder, Tour *tour, int first, int count, int holder) {
    for (int variable = first; variable < first + count; variable++) {
        Node *value = variable_get(tour->path, variable);
        if (!value) continue;
        if (value->kind == KIND_VIRTUAL) note_object(builder, tour, value);
        tour->visit(builder, variable, holder, tour->context);
    }
}

static void take_tour(Builder *builder, Tour *tour) {
    for (const Context *context = builder->context; context; context = context->caller)
        visit_range(builder, tour, context->first_variable, context->variable_count,
                    context->depth);
    for (int index = 0; index < tour->object_count; index++) {
        const Virtual *object = tour->objects[index]->virtual;
        visit_range(builder, tour, object->first_variable, object->field_count,
                    builder->context->depth + 1 + index);
    }
}

void variables_visit(Builder *builder, const Path *path, VariableVisitor visit, void *context) {
    Tour tour;
    tour.path = path, tour.visit = visit, tour.context = context, tour.object_count = 0;
    take_tour(builder, &tour);
}

/* Rebuilt frames start out with every variable unbound, and the unit's own keeps its header. */
static void add_binding(Builder *builder, int variable, int holder, void *context) {
    State *state = context;
    Node *value = builder->path->values[variable];
    int32_t offset = builder->variables.items[variable].offset;
    if (holder == 0 && (size_t)offset < offsetof(Frame, registers)) return;
    if (is_constant(value) && value->value == UNBOUND && value->kind == KIND_ATOM) {
        const Context *frame = builder->context;
        while (frame && frame->depth != holder)
            frame = frame->caller;
        if (frame && variable - frame->first_variable < frame->routine->local_count) return;
    }
    state->bindings[state->binding_count++] = (Binding){value, holder, offset};
}

State *current_state(Builder *builder) {
    if (builder->state) return builder->state;
    State *state = builder->state = ARENA_NEW(arena_of(builder), State);
    Binding bindings[builder->path->count + 1];
    state->bindings = bindings;
    Tour tour;
    tour.path = builder->path, tour.visit = add_binding, tour.context = state,
    tour.object_count = 0;
    take_tour(builder, &tour);
    state->bindings =
        arena_copy(arena_of(builder), bindings, (size_t)state->binding_count * sizeof(Binding));
    state->frame_count = builder->context->depth + 1;
    state->holder_count = state->frame_count + tour.object_count;
    state->holders = ARENA_ARRAY(arena_of(builder), Holder, (size_t)state->holder_count);
    for (const Context *context = builder->context; context; context = context->caller)
        state->holders[context->depth] = (Holder){context->routine, context->step, context->flags};
    for (int index = 0; index < tour.object_count; index++)
        state->holders[state->frame_count + index].object = tour.objects[index];
    return state;
}

static const Origin *origin_in(Builder *builder, Context *context) {
    if (!context) return NULL;
    if (!context->origin || context->origin->step != context->step) {
        Origin origin = {context->routine, context->step, origin_in(builder, context->caller)};
        context->origin = arena_copy(builder->lasting_arena, &origin, sizeof origin);
    }
    return context->origin;
}

Node *append_node(Builder *builder, NodeOp op, Kind kind, int count, Node *const *inputs) {
    Node *node = node_new(builder->graph, op, kind, count, inputs);
    for (int index = 0; index < count; index++)
        if (inputs[index]->kind == KIND_VIRTUAL)
            node->inputs[index] = tagged(builder, inputs[index]);
    if (jit_listeners.wants_origins && builder->context->step)
        node->origin = origin_in(builder, builder->context);
    builder->path->has_dropped |= kind == KIND_VALUE || op == IR_BRANCH;
    VECTOR_PUSH(arena_of(builder), &builder->path->block->nodes, node);
    return node;
}

Node *with_exit(Builder *builder, Node *node, Resume resume) {
    node->state = current_state(builder);
    node->resume = resume;
    return node;
}

void checkpoint(Builder *builder) {
    Node *node = append_node(builder, IR_CHECKPOINT, KIND_NONE, 0, NULL);
    with_exit(builder, node, RESUME_RUN)->drops = take(&builder->path->drops);
    builder->path->has_dropped = false;
}

void leave(Builder *builder, Resume resume) {
    with_exit(builder, append_node(builder, IR_EXIT, KIND_NONE, 0, NULL), resume);
    builder->path = NULL;
}

const Observation *observed(const Builder *builder) {
    static const Observation nothing;
    const Observation *observation =
        observation_of(builder->context->routine, builder->context->step);
    return observation ? observation : &nothing;
}

static int variable_at(const Builder *builder, int32_t place) {
    return builder->context->first_variable + place_register(place & PLACE_MASK);
}

Node *source_as_is(Builder *builder, Source source) {
    if (!(source & SOURCE_CONSTANT)) return builder->path->values[variable_at(builder, source)];
    return constant(builder, *(Value *)((char *)builder->context->routine + (source & PLACE_MASK)));
}

Node *source_node(Builder *builder, Source source) {
    Node *node = source_as_is(builder, source);
    return is_loose(node) ? materialise(builder, node) : node;
}

void consume_source(Builder *builder, Source source) {
    if (source & SOURCE_OWNED) variable_set(builder, variable_at(builder, source), NULL);
}

void consume_sources(Builder *builder) {
    const Step *step = builder->context->step;
    unsigned usage = STEP_INFO[step->kind].usage;
    consume_source(builder, step->left);
    if (!(usage & WRITES_RIGHT)) consume_source(builder, step->right);
    if (usage & READS_TARGET) consume_source(builder, step->target);
    for (int index = 0; usage & LISTS && index < ((const ListStep *)step)->count; index++)
        consume_source(builder, ((const ListStep *)step)->items[index]);
    for (int index = 0; step->kind == STEP_LOAD_SUPER && index < 3; index++)
        consume_source(builder, ((const SuperStep *)step)->items[index]);
}

/* Steps read a constant variable as a Value, so an unboxed constant must not look like one. */
static Node *disguised(Builder *builder, Node *number) {
    Node *copy = number->kind == KIND_FLOAT
                     ? append_node(builder, IR_FLOAT_MULTIPLY, KIND_FLOAT,
                                   NODES(number, real_constant(builder, 1)))
                     : append_node(builder, IR_OR, KIND_UNSIGNED, NODES(number, word(builder, 0)));
    copy->type = number->type;
    return copy;
}

void assign(Builder *builder, Target target, Node *value) {
    if (is_constant(value) && (value->kind == KIND_FLOAT || value->kind == KIND_UNSIGNED))
        value = disguised(builder, value);
    if (!(target & TARGET_DISCARD)) variable_set(builder, variable_at(builder, target), value);
}

void finish_with(Builder *builder, Node *result) {
    consume_sources(builder);
    assign(builder, builder->context->step->target, result);
    go_to(builder, step_after(builder->context->step));
}

void finish(Builder *builder) {
    consume_sources(builder);
    go_to(builder, step_after(builder->context->step));
}
