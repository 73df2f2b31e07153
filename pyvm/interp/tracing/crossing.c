/* Moving frames between a code's plain routine and its watched one.
 *
 * To reach new calls it is enough to divert a routine's first step. All of its steps are diverted
 * if a frame may be in the middle of it: if it is on some stack, or belongs to a generator. */
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/interp/tracing/watch.h"

Routine *all_routines;
void (*routine_start_watcher)(Routine *routine);
void (*routine_end_watcher)(const Routine *routine);

static bool has_global_listeners; /* as of the last `monitors_update` */

static Step *handle_crossing(Frame *frame, Step *step);

void step_divert(Step *step, bool diverts) {
    if (!diverts && step->handler != handle_crossing) return;
    step->is_pinned = diverts;
    step->handler = diverts ? handle_crossing : STEP_INFO[step->kind].general;
}

void routine_divert(Routine *routine, bool diverts) {
    if (routine->is_wholly_diverted == diverts) return;
    routine->is_wholly_diverted = diverts;
    EACH_ROUTINE_STEP (step, routine)
        step_divert(step, diverts);
}

void monitors_release_plain(Code *code) {
    if (!code->routine) return;
    sparse_end(code);
    routine_divert(code->routine, false);
    step_divert(code->routine->steps, false);
}

/* RAISE counts, because a loop over an iterator hides its StopIteration unless it is watched. */
static bool is_heard(const Monitors *monitors) {
    for (EventKind kind = 0; kind <= EVENT_RAISE; kind++)
        if (tools_for(monitors, kind)) return true;
    return false;
}

static bool has_listeners(const Code *code) {
    return has_global_listeners || (code->monitors && is_heard(code->monitors));
}

static bool is_generator(const Code *code) {
    return code->flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR);
}

/* For code that may have a frame in either routine. */
static void reach_frames(Code *code) {
    if (has_listeners(code)) routine_divert(code->routine, true);
    if (code->monitors && code->monitors->is_stale) watches_wake(code->monitors);
}

static void revive(Monitors *monitors, const ToolSet revived[LOCAL_EVENT_COUNT]) {
    for (int32_t i = 0; monitors->has_disabled && i < monitors->watch_count; i++) {
        Watch *watch = monitors->watches[i];
        if (!watch) continue;
        watch->disabled[AT_LINE] &= ~revived[EVENT_LINE];
        watch->disabled[AT_INSTRUCTION] &= ~revived[EVENT_INSTRUCTION];
        if (watch->event < LOCAL_EVENT_COUNT) watch->disabled[AT_OPCODE] &= ~revived[watch->event];
    }
    monitors->is_stale = true;
}

static void update_routine(Routine *routine, const ToolSet revived[LOCAL_EVENT_COUNT]) {
    Code *code = routine->code;
    if (code->monitors) revive(code->monitors, revived);
    sparse_end(code);
    if (has_listeners(code))
        step_divert(routine->steps, true);
    else
        monitors_release_plain(code);
    if (is_generator(code)) reach_frames(code);
}

void monitors_update(Code *code, const ToolSet revived[LOCAL_EVENT_COUNT]) {
    has_global_listeners = is_heard(NULL);
    if (code) {
        if (!code->routine) return;
        update_routine(code->routine, revived);
        reach_frames(code);
        return;
    }
    for (Routine *routine = all_routines; routine; routine = routine->next)
        update_routine(routine, revived);
    for (const Thread *thread = all_threads; thread; thread = thread->next)
        for (Frame *frame = thread_frame(thread); frame; frame = frame_caller(frame))
            reach_frames(frame_code(frame));
}

void monitor_adopt_routine(Routine *routine) {
    routine->next = all_routines;
    routine->link = &all_routines;
    if (all_routines) all_routines->link = &routine->next;
    all_routines = routine;
    if (routine_start_watcher) routine_start_watcher(routine);
    if (monitoring_is_on && has_listeners(routine->code)) step_divert(routine->steps, true);
}

static void discard_watched(Monitors *monitors) {
    memory_free(take(&monitors->routine));
    memory_free(take(&monitors->crossings));
    memory_free((void *)take(&monitors->watches));
    monitors->watch_count = 0;
}

void monitor_forget_code(Code *code) {
    Routine *routine = code->routine;
    if (routine && routine_end_watcher) routine_end_watcher(routine);
    if (routine) *routine->link = routine->next;
    if (routine && routine->next) routine->next->link = routine->link;
    if (!code->monitors) return;
    monitors_drop_subscriptions(code);
    discard_watched(code->monitors);
    memory_free(take(&code->monitors));
}

Monitors *code_monitors(Code *code) {
    if (!code->monitors) code->monitors = memory_allocate_zeroed(sizeof(Monitors));
    return code->monitors;
}

static bool list_watches(Monitors *monitors) {
    int32_t count = 0;
    EACH_ROUTINE_STEP (step, monitors->routine)
        if (step->is_pinned && ((Watch *)step)->index >= count) count = ((Watch *)step)->index + 1;
    if (!(monitors->watches = memory_allocate_zeroed((size_t)count * sizeof(Watch *))))
        return false;
    monitors->watch_count = count;
    EACH_ROUTINE_STEP (step, monitors->routine)
        if (step->is_pinned) monitors->watches[((Watch *)step)->index] = (Watch *)step;
    return true;
}

/* Of the watches that share a plain index, all but the last are NOPs. Falling in runs them all. */
static Watch *find_watch(const Monitors *monitors, const Crossing *crossing, int32_t first) {
    for (int32_t i = first; i < monitors->watch_count; i++) {
        Watch *watch = monitors->watches[i];
        if (watch && (watch->is_label || !crossing->is_label || watch->opcode != OP_NOP))
            return watch;
    }
    return NULL;
}

static bool join_crossings(Monitors *monitors) {
    FREED int32_t *firsts = memory_allocate_zeroed((size_t)monitors->watch_count * sizeof(int32_t));
    if (!firsts) return false;
    for (int32_t i = monitors->watch_count; i-- > 0;)
        if (monitors->watches[i]) firsts[monitors->watches[i]->plain_index] = i;
    for (size_t i = 0; i < monitors->crossings->count; i++) {
        Crossing *crossing = &monitors->crossings->items[i];
        crossing->watch = find_watch(monitors, crossing, firsts[crossing->plain_index]);
    }
    return true;
}

static Monitors *prepare_watched(Code *code) {
    Monitors *monitors = code_monitors(code);
    if (!monitors) return NULL;
    if (!monitors->routine) {
        monitors->is_stale = true;
        if (!(monitors->routine = routine_translate_watched(code)) ||
            !(monitors->crossings = routine_find_crossings(code)) || !list_watches(monitors) ||
            !join_crossings(monitors)) {
            discard_watched(monitors);
            return NULL;
        }
    }
    if (monitors->is_stale) watches_wake(monitors);
    return monitors;
}

/* NULL in the middle of an instruction. */
static const Crossing *find_crossing(const Crossings *crossings, int32_t position, bool by_jump) {
    const Crossing *first = crossings->items, *end = first + crossings->count;
    for (size_t count = crossings->count; count > 0; count /= 2)
        if (first[count / 2].position < position) first += count-- / 2 + 1;
    if (first == end || first->position != position) return NULL;
    for (const Crossing *other = first; by_jump && other < end && other->position == position;
         other++)
        if (other->is_label) return other;
    return first;
}

/* Puts each slot of the described stack in its own temporary. */
static bool settle_stack(Frame *frame, const StackSlot *slots, const Crossing *crossing) {
    int depth = crossing->watch->depth;
    if (!depth) return true;
    FREED Value *values = memory_allocate_array((size_t)depth, sizeof(Value));
    if (!values) return false;
    for (int32_t slot = crossing->stack, height = depth; slot >= 0; slot = slots[slot].below)
        values[--height] = source_take(frame, slots[slot].source);
    memcpy(frame_stack_slots(frame), values, (size_t)depth * sizeof(Value));
    return true;
}

static Step *land(Frame *frame, const Monitors *monitors, const Crossing *crossing, int last_line) {
    if (!settle_stack(frame, monitors->crossings->slots, crossing)) return NULL;
    frame->last_line = last_line;
    frame->jump_line = 0;
    frame->routine = monitors->routine;
    return frame->step = &crossing->watch->step;
}

static Step *cross_anywhere(Frame *frame, Step *step, const Monitors *monitors) {
    bool is_start = frame->step == step, by_jump = !is_start && step_after(frame->step) != step;
    const Crossing *crossing =
        find_crossing(monitors->crossings, routine_position(frame->routine, step), by_jump);
    if (!crossing) return NULL;
    return land(frame, monitors, crossing, is_start ? LINE_AFTER_RESUME : frame_line(frame));
}

static Step *cross_sparsely(Frame *frame, Step *step, const Monitors *monitors) {
    Crossing landing =
        sparse_landing(monitors, find_crossing(monitors->crossings,
                                               routine_position(frame->routine, step), false));
    return land(frame, monitors, &landing, sparse_last_line(frame, landing.watch));
}

/* The watch that the frame goes on from, or NULL if it has to stay where it is for now. */
static NOINLINE Step *cross(Frame *frame, Step *step) {
    Code *code = frame->routine->code;
    const Monitors *monitors = prepare_watched(code);
    if (monitors && !monitors->awake_count) {
        monitors_release_plain(code);
        return NULL;
    }
    Step *watch =
        monitors ? (monitors->is_sparse ? cross_sparsely : cross_anywhere)(frame, step, monitors)
                 : NULL;
    if (watch)
        sparse_count_pass(code);
    else
        error_clear(); /* without memory the frame runs on unwatched */
    return watch;
}

static Step *handle_crossing(Frame *frame, Step *step) {
    Step *watch = current_thread->tracing_depth ? NULL : cross(frame, step);
    return watch ? dispatch(frame, watch) : STEP_INFO[step->kind].general(frame, step);
}

Step *frame_cross_back(Frame *frame, const Watch *label) {
    const Code *code = frame->routine->code;
    const Crossings *crossings = code->monitors->crossings;
    for (size_t i = 0; i < crossings->count; i++) {
        const Crossing *crossing = &crossings->items[i];
        if (!crossing->is_label || crossing->plain_index != label->plain_index) continue;
        frame->routine = code->routine;
        return frame->step = routine_step_at(code->routine, crossing->position);
    }
    return NULL;
}
