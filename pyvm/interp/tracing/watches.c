/* What a watch step does before its instruction. Where an event depends on how the instruction
 * ends, as for a call to a built-in or a round of a loop, the watch carries it out itself. */
#include "pyvm/interp/generator.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/interp/tracing/watch.h"
#include "pyvm/interp/upcalls.h"
#include "pyvm/memory/safe_point.h"

static Step *handle_awake(Frame *frame, Step *step);

static ALWAYS_INLINE ToolSet tools_at(const Monitors *monitors, const Watch *watch, int place) {
    EventKind kind = place == AT_LINE          ? EVENT_LINE
                     : place == AT_INSTRUCTION ? EVENT_INSTRUCTION
                                               : watch->event;
    if (kind == EVENT_COUNT || (place == AT_LINE && !watch->starts_line)) return 0;
    return tools_for(monitors, kind) & ~watch->disabled[place];
}

/* Whether a StopIteration that the instruction would swallow has to be told. */
static bool reports_stop(const Watch *watch) {
    return (watch->opcode == OP_FOR_ITER || watch->opcode == OP_SEND) && global_tools[EVENT_RAISE];
}

bool watch_awaits_only_line(const Monitors *monitors, const Watch *watch) {
    return !tools_at(monitors, watch, AT_INSTRUCTION) && !tools_at(monitors, watch, AT_OPCODE) &&
           !reports_stop(watch);
}

static bool has_listeners(const Monitors *monitors, const Watch *watch) {
    return !watch->is_silent &&
           (tools_at(monitors, watch, AT_LINE) || !watch_awaits_only_line(monitors, watch));
}

bool watch_is_awake(const Watch *watch) {
    return watch->step.handler == handle_awake;
}

static Step *step_of(Watch *watch) {
    return &watch->step;
}

static Watch *destination_of(const Monitors *monitors, const Watch *watch) {
    return monitors->watches[watch->destination];
}

/* A watched routine has no steps that the JIT counts, so its watches serve the safe points. */
static bool is_safe_point(const Watch *watch) {
    return watch->opcode == OP_JUMP_BACKWARD ||
           (watch->opcode == OP_RESUME && watch->argument == RESUME_AT_START);
}

/* A loop goes back to the plain routine if that would not hide anything from a tool. */
static Step *leave_at_back_edge(Frame *frame, const Watch *watch) {
    Code *code = frame->routine->code;
    const Monitors *monitors = code->monitors;
    const Watch *start = destination_of(monitors, watch);
    sparse_count_pass(code);
    bool can_leave = !monitors->awake_count || (monitors->is_sparse && !watch_is_awake(start));
    return can_leave ? frame_cross_back(frame, start) : NULL;
}

/* Goes on to the instruction itself. */
static Step *proceed(Frame *frame, Watch *watch) {
    if (frame->jump_line && watch->opcode == OP_RESUME)
        return frame_finish_jump(frame) ? frame->step : &failure_step;
    frame->last_line = watch_last_line(watch);
    if (!is_safe_point(watch)) return NEXT(Watch, watch);
    if (atomic_load_explicit(&safe_point_requests, memory_order_relaxed) && !safe_point_serve())
        return &failure_step;
    Step *plain = watch->opcode == OP_JUMP_BACKWARD ? leave_at_back_edge(frame, watch) : NULL;
    return plain ? plain : NEXT(Watch, watch);
}

ENCLOSED(handle_dozing) {
    return proceed(frame, (Watch *)step);
}

static Step *handle_asleep(Frame *frame, Step *step) {
    frame->last_line = ((Watch *)step)->line;
    return dispatch(frame, NEXT(Watch, step));
}

static Handler idle_handler(const Watch *watch) {
    return watch_is_at_suspension(watch) || is_safe_point(watch) ? handle_dozing : handle_asleep;
}

void watches_wake(Monitors *monitors) {
    monitors->is_stale = false;
    monitors->awake_count = monitors->passes_before_planning = 0;
    for (int32_t i = 0; i < monitors->watch_count; i++) {
        Watch *watch = monitors->watches[i];
        if (!watch) continue;
        bool is_awake = has_listeners(monitors, watch);
        watch->step.handler = is_awake ? handle_awake : idle_handler(watch);
        monitors->awake_count += is_awake;
    }
}

/* A watch in progress. */
typedef struct Stop {
    Frame *frame;
    Watch *watch;
    Monitors *monitors;
    Value *top; /* just above the stack */
} Stop;

static void sleep_if_unheard(const Stop *stop) {
    Monitors *monitors = stop->monitors;
    Watch *watch = stop->watch;
    monitors->has_disabled = true;
    sparse_postpone(monitors);
    if (!watch_is_awake(watch) || has_listeners(monitors, watch)) return;
    watch->step.handler = idle_handler(watch);
    if (--monitors->awake_count == 0) monitors_release_plain(stop->frame->routine->code);
}

/* Returns NULL to carry on, or else where to go: a listener may fail, or set f_lineno. */
static Step *tell(const Stop *stop, int place, EventKind kind, Value subject, Value argument) {
    Watch *watch = stop->watch;
    ToolSet tools = tools_at(stop->monitors, watch, place), before = watch->disabled[place];
    if (!tools) return NULL;
    Event event = {kind, stop->frame, kind == EVENT_LINE ? watch->line : 2 * watch->offset, subject,
                   argument};

    bool succeeded = event_fire(&event, tools, &watch->disabled[place]);
    if (watch->disabled[place] != before) sleep_if_unheard(stop);
    if (!succeeded) return &failure_step;
    return stop->frame->step != step_of(watch) ? stop->frame->step : NULL;
}

static Step *tell_opcode(const Stop *stop, Value subject, Value argument) {
    return tell(stop, AT_OPCODE, stop->watch->event, subject, argument);
}

static Step *tell_destination(const Stop *stop, const Watch *destination) {
    return tell_opcode(stop, small_int(2 * (int64_t)destination->offset), NULL);
}

static Watch *following_watch(const Stop *stop) {
    return stop->monitors->watches[stop->watch->index + 1];
}

/* Ends an instruction that the watch has carried out: its operands give way to its result. */
static Step *replace_operands(const Stop *stop, int count, Value result, Watch *next) {
    for (Value *slot = stop->top - count; slot < stop->top; slot++)
        replace_steal(slot, NONE);
    stop->top[-count] = result;
    return step_of(next);
}

static Step *watch_branch(const Stop *stop) {
    Opcode opcode = stop->watch->opcode;
    bool tests_none = opcode == OP_POP_JUMP_IF_NONE || opcode == OP_POP_JUMP_IF_NOT_NONE;
    bool wants = opcode == OP_POP_JUMP_IF_NONE || opcode == OP_POP_JUMP_IF_TRUE;
    bool jumps = (stop->top[-1] == (tests_none ? NONE : TRUE)) == wants;
    return tell_destination(stop, jumps ? destination_of(stop->monitors, stop->watch)
                                        : following_watch(stop));
}

/* Returns whether the iterator has simply ended. A StopIteration is left pending. */
static bool tell_of_stop(Frame *frame) {
    if (error_matches(StopIteration)) monitor_exception(frame, EVENT_RAISE);
    return !error_pending() || error_matches(StopIteration);
}

static Step *watch_loop(const Stop *stop) {
    Value iterator = stop->top[-1];
    OWNED Value item =
        (type_of(iterator)->next ? type_of(iterator)->next : iterator_next)(iterator);
    if (!item && !tell_of_stop(stop->frame)) return &failure_step;
    error_clear();
    Watch *next = item ? following_watch(stop) : destination_of(stop->monitors, stop->watch);
    /* Python jumps past the POP_TOP that ends the loop. */
    const Watch *shown = next->is_silent ? stop->monitors->watches[next->index + 1] : next;
    Step *elsewhere = tell_destination(stop, shown);
    if (elsewhere) return elsewhere;
    if (item) *stop->top = take(&item);
    return step_of(next);
}

static Step *watch_send(const Stop *stop) {
    Value iterator = stop->top[-2], sent = stop->top[-1];
    if (is_generator_or_coroutine(iterator)) return NULL;
    Value result = sent == NONE && type_of(iterator)->next
                       ? type_of(iterator)->next(iterator)
                       : value_call_method(iterator, NAME(send), ARGUMENTS(sent));
    if (result) return replace_operands(stop, 1, result, following_watch(stop));
    if (!tell_of_stop(stop->frame)) return &failure_step;
    OWNED Value ending = error_take();
    return replace_operands(stop, 1,
                            retain_or_none(ending ? stop_iteration_value_peek(ending) : NULL),
                            destination_of(stop->monitors, stop->watch));
}

static Step *watch_end_of_send(const Stop *stop) {
    if (!is_generator_or_coroutine(stop->top[-2])) return NULL;
    OWNED Value ending =
        value_call(as_value(StopIteration), &(Call){stop->top - 1, stop->top[-1] != NONE});
    return ending ? tell_opcode(stop, ending, NULL) : &failure_step;
}

/* Tells how a call to anything but a Python function has ended. Returns its result, or FAILURE. */
static Value tell_ending_steal(const Stop *stop, Value callable, Value argument, Value result) {
    OWNED Value exception = error_take(), held = result;
    if (tell(stop, AT_OPCODE, result ? EVENT_C_RETURN : EVENT_C_RAISE, callable, argument))
        return FAILURE;
    error_restore_steal(take(&exception));
    return take(&held);
}

static Step *conclude_call(const Stop *stop, int operands, Value callable, Value argument,
                           Value result) {
    result = tell_ending_steal(stop, callable, argument, result);
    return result ? replace_operands(stop, operands, result, following_watch(stop)) : &failure_step;
}

static Step *watch_call(const Stop *stop) {
    bool has_keywords = stop->watch->opcode == OP_CALL_KW;
    int operands = (int)stop->watch->argument + 2 + has_keywords;
    Value *base = stop->top - operands, callable = base[0];
    const Value *items = base + (base[1] == UNBOUND ? 2 : 1);
    ssize_t count = stop->top - has_keywords - items;
    Value first = count ? items[0] : MISSING;
    Step *elsewhere = tell_opcode(stop, callable, first);
    if (elsewhere) return elsewhere;
    bool is_bound = has_type(callable, &method_type) && base[1] == UNBOUND;
    Value inner = is_bound ? as_method(callable)->function : callable;
    if (is_function(inner)) return NULL;
    ssize_t named = has_keywords ? tuple_length(stop->top[-1]) : 0;
    Value result =
        value_call(callable, &(Call){items, count - named, named ? stop->top[-1] : NULL});
    return conclude_call(stop, operands, inner, is_bound ? as_method(callable)->self : first,
                         result);
}

/* Operands of the wrong types are left for the instruction to complain of. */
static Step *watch_unpacked_call(const Stop *stop) {
    int operands = 3 + (int)(stop->watch->argument & 1);
    Value *base = stop->top - operands, callable = base[0],
          keywords = operands > 3 ? base[3] : NULL;
    if (!value_is_iterable(base[2]) || (keywords && !is_dict(keywords))) return NULL;
    Value positional = tuple_from_iterable(base[2]);
    if (!positional) return &failure_step;
    replace_steal(&base[2], positional);
    Value first = tuple_length(positional) ? tuple_peek(positional, 0) : MISSING;
    Step *elsewhere = tell_opcode(stop, callable, first);
    if (elsewhere || is_function(callable) || has_type(callable, &method_type)) return elsewhere;
    return conclude_call(stop, operands, callable, first,
                         value_call_unpacked(callable, positional, keywords));
}

/* Left to itself the instruction makes no super object, but tools are to see the source's call. */
static Step *watch_super(const Stop *stop) {
    uint32_t argument = stop->watch->argument;
    Value *base = stop->top - 3, first = argument & 2 ? base[1] : MISSING;
    Step *elsewhere = tell_opcode(stop, base[0], first);
    if (elsewhere || base[2] == UNBOUND) return elsewhere;
    OWNED Value proxy = tell_ending_steal(stop, base[0], first,
                                          value_call(base[0], &(Call){base + 1, argument & 2}));
    Value name = tuple_peek(stop->frame->routine->code->names, argument >> 2);
    Value found = proxy ? value_get_attribute(proxy, name) : NULL;
    if (!found) return &failure_step;
    Step *next = replace_operands(stop, 3, found, following_watch(stop));
    base[1] = UNBOUND; /* for a call that follows: there is no first argument */
    return next;
}

static Step *watch_opcode(const Stop *stop) {
    const Watch *watch = stop->watch;
    switch (watch->opcode) {
    case OP_RESUME: return tell_opcode(stop, NULL, NULL);
    case OP_RETURN_VALUE:
    case OP_YIELD_VALUE: return tell_opcode(stop, stop->top[-1], NULL);
    case OP_RETURN_CONST:
        return tell_opcode(stop, tuple_peek(stop->frame->routine->code->constants, watch->argument),
                           NULL);
    case OP_CALL:
    case OP_CALL_KW: return watch_call(stop);
    case OP_CALL_FUNCTION_EX: return watch_unpacked_call(stop);
    case OP_LOAD_SUPER_ATTR: return watch_super(stop);
    case OP_JUMP_FORWARD:
    case OP_JUMP_BACKWARD: return tell_destination(stop, destination_of(stop->monitors, watch));
    case OP_FOR_ITER: return watch_loop(stop);
    case OP_SEND: return watch_send(stop);
    case OP_END_SEND: return watch_end_of_send(stop);
    default: return watch_branch(stop);
    }
}

ENCLOSED(handle_awake) {
    Watch *watch = (Watch *)step;
    if (current_thread->tracing_depth) return proceed(frame, watch);
    Stop stop = {frame, watch, frame->routine->code->monitors,
                 frame_stack_slots(frame) + watch->depth};
    Step *next = NULL;
    if (watch->starts_line && frame->last_line != watch->line) {
        frame->last_line = watch->line;
        next = tell(&stop, AT_LINE, EVENT_LINE, NULL, NULL);
    }
    frame->last_line = next ? frame->last_line : watch->line;
    if (!next && watch->opcode != OP_RESUME)
        next = tell(&stop, AT_INSTRUCTION, EVENT_INSTRUCTION, NULL, NULL);
    if (!next && (tools_at(stop.monitors, watch, AT_OPCODE) || reports_stop(watch)))
        next = watch_opcode(&stop);
    return next ? next : proceed(frame, watch);
}
