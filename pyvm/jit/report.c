/* Telling the views what has been compiled and where it came from. */
#include "pyvm/jit/report.h"

#include "pyvm/jit/perf_map.h"
#include "pyvm/jit/tiers.h"

JitListeners jit_listeners;

static void report_at_innermost_frame(JitEvent event, const Exit *exit) {
    const ExitHolder *place = &exit->holders[exit->frame_count - 1];
    report_event(event, place->routine, place->step);
}

static JitEvent event_of(Resume resume) {
    switch (resume) {
    case RESUME_RETRY: return JIT_GUARD_FAILED;
    case RESUME_LEARN: return JIT_NEW_PATH;
    case RESUME_RUN: return JIT_INTERPRETED_STEP;
    default: return JIT_EXCEPTION;
    }
}

void report_exit(const Exit *exit) {
    report_at_innermost_frame(event_of(exit->resume), exit);
}

void report_thaw(const Exit *exit) {
    report_at_innermost_frame(JIT_THAWED, exit);
}

void report_code(Unit *unit, Graph *graph, const Node *node, size_t offset) {
    if (!jit_listeners.wants_origins) return;
    VECTOR_PUSH(graph->arena, &graph->emitted, ((Emitted){node, offset}));
    /* What a pass has added belongs to the step before it. */
    if (node && !node->origin) return;
    VECTOR_PUSH(&unit->arena, &unit->spans, ((Span){node ? node->origin : NULL, offset}));
}

static const Origin *origin_at(const Unit *unit, const uint8_t *address) {
    size_t offset = (uintptr_t)address - (uintptr_t)unit->code;
    if (offset >= unit->code_size) return NULL;
    size_t low = 0, high = unit->spans.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (unit->spans.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? unit->spans.items[low - 1].origin : NULL;
}

/* Without spans, all that is known is the state during a call. */
static int locate_call(Activation *activation, FramePlace *places, int room) {
    const Exit *exit = exit_of_running_call(activation->unit, *machine_return_address(activation));
    int count = 0;
    for (int index = exit ? exit->frame_count : 0; index-- > 0 && count < room;)
        places[count++] = (FramePlace){exit->holders[index].routine, exit->holders[index].step};
    return count;
}

int jit_locate(const Frame *frame, const uint8_t *running, FramePlace *places, int room) {
    Activation *activation = frame->activation;
    const Unit *unit = activation->unit;
    bool is_in_call = (uintptr_t)running - (uintptr_t)unit->code >= unit->code_size;
    const Origin *origin =
        origin_at(unit, is_in_call ? *machine_return_address(activation) - 1 : running);
    int count = 0;
    for (; origin && count < room; origin = origin->caller)
        places[count++] = (FramePlace){origin->routine, origin->step};
    if (!count && is_in_call) count = locate_call(activation, places, room);
    if (!count) places[count++] = (FramePlace){frame->routine, unit->entry};
    return count;
}

void report_unit(const Unit *unit, const Graph *graph) {
    report_event(JIT_COMPILED, unit->routine, unit->entry);
    if (jit_listeners.on_unit) jit_listeners.on_unit(unit, graph);
    if (jit_options.perf_map) perf_map_add(unit);
}
