/* Takes a snapshot in time linear in the objects and their references. */
#include "pyvm/inspect/heap/snapshot.h"

#include <stdlib.h>

#include "pyvm/inspect/heap/edges.h"
#include "pyvm/interp/routine.h"
#include "pyvm/memory/generations.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/set/set_table.h"
#include "pyvm/objects/lifecycle/lifecycle.h"
#include "pyvm/runtime/state.h"

enum { LONGEST_PATH = 40 };

typedef struct Census {
    Snapshot *snapshot;
    Value subject;
    int32_t current; /* the node whose references are being visited */
} Census;

size_t object_footprint(Value object) {
    if (!is_object(object) || is_immortal(as_object(object))) return 0;
    size_t size = has_type_flag(object, TYPE_COLLECTED) ? pool_of(object)->block_size
                                                        : memory_usable_size(object);
    if (is_list(object)) return size + (size_t)as_list(object)->capacity * sizeof(Value);
    if (is_dict(object) && as_dict(object)->table->entry_capacity)
        return size + memory_usable_size(as_dict(object)->table);
    if (is_bytearray(object)) return size + (size_t)as_bytearray(object)->length;
    if (is_any_set(object) && ((Set *)object)->slots != ((Set *)object)->inline_slots)
        return size + memory_usable_size(((Set *)object)->slots);
    return size;
}

int32_t snapshot_find(const Snapshot *snapshot, Value value) {
    if (!value || !is_object(value)) return -1;
    return (int32_t)(intptr_t)address_table_get(&snapshot->indexes, value) - 1;
}

/* -1 for what is not mortal. */
static int32_t ensure_node(Snapshot *snapshot, Value value) {
    if (!value || !is_object(value) || !block_is_mortal(as_object(value))) return -1;
    int32_t index = snapshot_find(snapshot, value);
    if (index >= 0) return index;
    VECTOR_PUSH(&snapshot->arena, &snapshot->nodes, (HeapNode){value, NODE_UNREACHED});
    if (snapshot->nodes.count == INT32_MAX ||
        !address_table_set(&snapshot->indexes, value, (void *)snapshot->nodes.count))
        arena_exhausted(&snapshot->arena);
    return (int32_t)snapshot->nodes.count - 1;
}

static void add_tracked(Value object, void *context) {
    ensure_node(context, object);
}

static void count_referrer(Value referent, void *context) {
    Snapshot *snapshot = context;
    int32_t index = ensure_node(snapshot, referent);
    if (index >= 0) snapshot->nodes.items[index].referrers++;
}

static void reach(Value object, void *context) {
    const Census *census = context;
    Snapshot *snapshot = census->snapshot;
    int32_t index = snapshot_find(snapshot, object);
    if (index < 0 || snapshot->nodes.items[index].parent != NODE_UNREACHED) return;
    snapshot->nodes.items[index].parent = census->current;
    VECTOR_PUSH(&snapshot->arena, &snapshot->reached, index);
}

/* Follows references from the nodes that were reached from `first` on. */
static void spread(Census *census, size_t first) {
    Snapshot *snapshot = census->snapshot;
    for (; first < snapshot->reached.count; first++) {
        census->current = snapshot->reached.items[first];
        object_traverse(snapshot->nodes.items[census->current].object, reach, census);
    }
    census->current = NODE_IS_ROOT;
}

static void visit_variables(Visit visit, void *context) {
    for (const Thread *thread = all_threads; thread; thread = thread->next)
        for (Frame *frame = thread_frame(thread); frame; frame = frame_caller(frame))
            for (int i = 0; i < frame->routine->local_count; i++)
                visit(frame->registers[i], context);
}

static void reach_from_roots(Census *census) {
    Snapshot *snapshot = census->snapshot;
    reach(runtime.modules, census);
    spread(census, 0);
    size_t first = snapshot->reached.count;
    visit_variables(reach, census);
    spread(census, first);
    first = snapshot->reached.count;
    for (size_t i = 0; i < snapshot->nodes.count; i++) {
        HeapNode node = snapshot->nodes.items[i];
        if (as_object(node.object)->count > node.referrers && node.object != census->subject)
            reach(node.object, census);
    }
    spread(census, first);
}

static int32_t group_of(HeapNode *nodes, int32_t index) {
    while (nodes[index].group != index)
        index = nodes[index].group = nodes[nodes[index].group].group;
    return index;
}

static void join_groups(Value referent, void *context) {
    const Census *census = context;
    HeapNode *nodes = census->snapshot->nodes.items;
    int32_t index = snapshot_find(census->snapshot, referent);
    if (index >= 0 && nodes[index].parent == NODE_UNREACHED)
        nodes[group_of(nodes, index)].group = group_of(nodes, census->current);
}

static void group_garbage(Census *census) {
    HeapNode *nodes = census->snapshot->nodes.items;
    int32_t count = (int32_t)census->snapshot->nodes.count;
    for (int32_t i = 0; i < count; i++)
        nodes[i].group = i;
    for (census->current = 0; census->current < count; census->current++)
        if (nodes[census->current].parent == NODE_UNREACHED)
            object_traverse(nodes[census->current].object, join_groups, census);
    for (int32_t i = 0; i < count; i++)
        nodes[i].group = group_of(nodes, i);
}

static int compare_types(const void *left, const void *right) {
    const TypeCount *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size ? 1 : -1) : strcmp(a->type->name, b->type->name);
}

static void count_types(Snapshot *snapshot) {
    AddressTable numbers = {0};
    for (size_t i = 0; i < snapshot->nodes.count; i++) {
        HeapNode node = snapshot->nodes.items[i];
        size_t number = (size_t)address_table_get(&numbers, type_of(node.object));
        if (!number) {
            VECTOR_PUSH(&snapshot->arena, &snapshot->types,
                        (TypeCount){type_of(node.object), .last_reached = -1});
            number = snapshot->types.count;
            if (!address_table_set(&numbers, type_of(node.object), (void *)number)) break;
        }
        TypeCount *entry = &snapshot->types.items[number - 1];
        entry->count++;
        entry->size += object_footprint(node.object);
        if (node.parent != NODE_UNREACHED) entry->last_reached = (int32_t)i;
    }
    address_table_free(&numbers);
    qsort(snapshot->types.items, snapshot->types.count, sizeof(TypeCount), compare_types);
}

static void take_census(void *context) {
    Census *census = context;
    Snapshot *snapshot = census->snapshot;
    /* First, since leaving compiled code makes the objects that it had done without. */
    visit_variables(add_tracked, snapshot);
    generations_visit(GENERATION_YOUNG, GENERATION_FROZEN, add_tracked, snapshot);
    for (size_t i = 0; i < snapshot->nodes.count; i++)
        object_traverse(snapshot->nodes.items[i].object, count_referrer, snapshot);
    reach_from_roots(census);
    group_garbage(census);
    count_types(snapshot);
}

bool snapshot_take(Snapshot *snapshot, Value subject) {
    if (!arena_try(&snapshot->arena, take_census, &(Census){snapshot, subject, NODE_IS_ROOT}))
        raise_memory_error();
    return !error_pending();
}

void snapshot_free(Snapshot *snapshot) {
    address_table_free(&snapshot->indexes);
    arena_free(&snapshot->arena);
}

static void append_root(Buffer *out, Value root) {
    if (root == runtime.modules) {
        buffer_append_string(out, "sys.modules");
        return;
    }
    for (const Thread *thread = all_threads; thread; thread = thread->next) {
        for (Frame *frame = thread_frame(thread); frame; frame = frame_caller(frame)) {
            const Code *code = frame_code(frame);
            for (int i = 0; i < frame->routine->local_count; i++) {
                if (frame->registers[i] != root) continue;
                buffer_format(out, "<%.*s in %.*s()>",
                              TEXT_ARG(str_text(tuple_peek(code->local_names, i))),
                              TEXT_ARG(str_text(code->qualified_name)));
                return;
            }
        }
    }
    buffer_format(out, "<%s held by the runtime>", type_short_name(type_of(root)));
}

/* `.__dict__['name']` reads better as `.name`. */
static void append_edge(Buffer *out, Value owner, Value referent) {
    const Text detour = TEXT(".__dict__");
    size_t start = out->length;
    bool follows_dict = text_ends_with(buffer_text(out), detour);
    edge_append_name(out, owner, referent);
    Text edge = text_slice(buffer_text(out), start, out->length);
    if (!follows_dict || !text_starts_with(edge, TEXT("['")) || !text_ends_with(edge, TEXT("']")))
        return;
    out->length = start - detour.length + 1;
    memmove(out->data + out->length, edge.data + 2, edge.length - 4);
    out->length += edge.length - 4;
}

/* The middle of a long path is left out. */
void snapshot_append_path(Buffer *out, const Snapshot *snapshot, int32_t index) {
    const HeapNode *nodes = snapshot->nodes.items;
    size_t length = 0;
    for (int32_t at = index; nodes[at].parent >= 0; at = nodes[at].parent)
        length++;
    size_t skipped = length > LONGEST_PATH ? length - LONGEST_PATH : 0, kept = length - skipped;
    int32_t steps[LONGEST_PATH];
    for (size_t distance = length; distance-- > 0; index = nodes[index].parent)
        if (distance < LONGEST_PATH / 2 || distance >= LONGEST_PATH / 2 + skipped)
            steps[distance < LONGEST_PATH / 2 ? distance : distance - skipped] = index;
    append_root(out, nodes[index].object);
    for (size_t i = 0; i < kept; i++) {
        if (skipped && i == LONGEST_PATH / 2) buffer_format(out, " <%zu more> ", skipped);
        append_edge(out, nodes[nodes[steps[i]].parent].object, nodes[steps[i]].object);
    }
}
