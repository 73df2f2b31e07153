/* sys.settrace() and sys.setprofile() in terms of events. A tool is on while any thread has a
 * function for it, and a function that raises is taken away. */
#include "pyvm/interp/tracing/functions.h"

#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/tracing/watch.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/descriptors.h"

enum {

    PROFILE_EVENTS = CALLS_AND_RETURNS | EVENT_BIT(CALL),
    TRACE_EVENTS = CALLS_AND_RETURNS | EVENT_BIT(RAISE),
    /* Only for code that some frame with an f_trace has run. */
    LINE_EVENTS = EVENT_BIT(LINE) | EVENT_BIT(JUMP) | EVENT_BIT(STOP_ITERATION),
};

static bool is_tracing; /* on any thread */
/* A list of the code objects that have been given events of their own, or NULL. */
static Value traced_codes;

static bool enters_frame(EventKind kind) {
    return kind == EVENT_PY_START || kind == EVENT_PY_RESUME || kind == EVENT_PY_THROW;
}

static Value name_of(EventKind kind) {
    switch (kind) {
    case EVENT_PY_RETURN:
    case EVENT_PY_YIELD:
    case EVENT_PY_UNWIND: return NAME(return );
    case EVENT_LINE:
    case EVENT_JUMP: return NAME(line);
    case EVENT_INSTRUCTION: return NAME(opcode);
    case EVENT_RAISE:
    case EVENT_STOP_ITERATION: return NAME(exception);
    case EVENT_CALL: return NAME(c_call);
    case EVENT_C_RETURN: return NAME(c_return);
    case EVENT_C_RAISE: return NAME(c_exception);
    default: return NAME(call);
    }
}

/* The function's third argument. */
static Value detail_of(const Event *event) {
    Value subject = event->subject;
    switch (event->kind) {
    case EVENT_PY_RETURN:
    case EVENT_PY_YIELD: return retain(subject);
    case EVENT_RAISE:
    case EVENT_STOP_ITERATION:
        return value_build("vvv", type_of(subject), subject, as_exception(subject)->traceback);
    case EVENT_CALL:
    case EVENT_C_RETURN:
    case EVENT_C_RAISE:
        return is_native_method(subject) ? descriptor_bind(subject, event->argument)
                                         : retain(subject);
    default: return NONE;
    }
}

static Value call_function(Value function, const Event *event) {
    OWNED Value held = retain(function), frame = frame_object(event->frame);
    OWNED Value detail = frame ? detail_of(event) : NULL;
    return detail ? value_call(held, ARGUMENTS(frame, name_of(event->kind), detail)) : FAILURE;
}

Value builtin_callee_peek(Value callable, Value argument) {
    if (has_type(callable, &method_type)) callable = as_method(callable)->function;
    bool is_method = has_type(callable, &native_method_type) && argument != MISSING &&
                     is_instance(argument, ((NativeMethod *)callable)->owner);
    return is_method || has_type(callable, &native_function_type) ? callable : NULL;
}

static Reply hear_for_profile(int tool, const Event *heard) {
    Event event = *heard;
    if (!current_thread->profile_function) return REPLY_DONE;
    if (event.argument) {
        if (has_type(event.subject, &method_type)) event.argument = as_method(event.subject)->self;
        if (!(event.subject = builtin_callee_peek(event.subject, event.argument)))
            return REPLY_DONE;
    }
    OWNED Value result = call_function(current_thread->profile_function, &event);
    if (!result) thread_set_profile_function(current_thread, NULL);
    return result ? REPLY_DONE : REPLY_FAILED;
}

bool frame_request_events(Frame *frame) {
    const FrameObject *object = frame->object;
    Code *code = frame_code(frame);
    if (!object || !object->trace || !is_tracing) return true;
    ToolSet heard =
        tools_for(code->monitors, object->trace_opcodes ? EVENT_INSTRUCTION : EVENT_LINE);
    if (heard >> TOOL_TRACE_FUNCTION & 1) return true;
    if (!traced_codes) traced_codes = list_new(0);
    EventSet events = LINE_EVENTS | (object->trace_opcodes ? EVENT_BIT(INSTRUCTION) : 0);
    return traced_codes && list_append(traced_codes, as_value(code)) &&
           monitor_set_events(TOOL_TRACE_FUNCTION, code, events);
}

bool thread_request_events(const Thread *thread) {
    for (Frame *frame = thread_frame(thread); frame; frame = frame_caller(frame))
        if (!frame_request_events(frame)) return false;
    return true;
}

static void release_traced_codes(void) {
    OWNED Value codes = take(&traced_codes);
    for (ssize_t i = 0; codes && i < list_length(codes); i++)
        (void)!monitor_set_events(TOOL_TRACE_FUNCTION, as_code(list_peek(codes, i)), 0);
}

/* A loop on one line never arrives from another line, so its jump has to stand for that. */
static bool loops_within_line(const Event *jump) {
    const Watch *from = (Watch *)jump->frame->step;
    const Watch *to = frame_code(jump->frame)->monitors->watches[from->destination];
    return to->offset <= from->offset && to->line == from->line && to->line >= 0;
}

static Value local_function_peek(const Event *event) {
    const FrameObject *object = event->frame->object;
    if (!object) return NULL;
    if (event->kind == EVENT_INSTRUCTION) return object->trace_opcodes ? object->trace : NULL;
    bool is_line = event->kind == EVENT_LINE || event->kind == EVENT_JUMP;
    return is_line && !object->trace_lines ? NULL : object->trace;
}

static bool any_thread_has(size_t field) {
    for (const Thread *thread = all_threads; thread; thread = thread->next)
        if (*(const Value *)((const char *)thread + field)) return true;
    return false;
}

static Reply hear_for_trace(int tool, const Event *event) {
    if (event->kind == EVENT_JUMP && !loops_within_line(event)) return REPLY_DISABLE;
    if (!current_thread->trace_function) return REPLY_DONE;
    Value function =
        enters_frame(event->kind) ? current_thread->trace_function : local_function_peek(event);
    if (!function) return REPLY_DONE;
    Value result = call_function(function, event);
    FrameObject *object = event->frame->object;
    if (!result) thread_set_trace_function(current_thread, NULL);
    if (object && result != NONE) replace_steal(&object->trace, result);
    return result && frame_request_events(event->frame) ? REPLY_DONE : REPLY_FAILED;
}

/* Events for all code need no memory, so setting them cannot fail. */
static void set_function(Thread *thread, size_t field, Value function, int tool, EventSet events) {
    Value *slot = (Value *)((char *)thread + field);
    OWNED Value old = take(slot);
    *slot = retain_optional(function);
    monitor_set_listener(tool, tool == TOOL_TRACE_FUNCTION ? hear_for_trace : hear_for_profile);
    (void)!monitor_set_events(tool, NULL, any_thread_has(field) ? events : 0);
}

void thread_set_trace_function(Thread *thread, Value function) {
    set_function(thread, offsetof(Thread, trace_function), function, TOOL_TRACE_FUNCTION,
                 TRACE_EVENTS);
    is_tracing = monitor_events(TOOL_TRACE_FUNCTION, NULL);
    if (!is_tracing) release_traced_codes();
}

void thread_set_profile_function(Thread *thread, Value function) {
    set_function(thread, offsetof(Thread, profile_function), function, TOOL_PROFILE_FUNCTION,
                 PROFILE_EVENTS);
}
