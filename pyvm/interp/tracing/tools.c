/* Which tools listen to what, and telling them. */
#include "lib/code/exception_table.h"
#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/tiers.h"
#include "pyvm/interp/tracing/watch.h"
#include "pyvm/objects/api.h"

const char *const EVENT_NAMES[] = {
#define X(name) #name,
    EVENT_KINDS(X)
#undef X
};

Object missing_object = STATIC_OBJECT(&object_type);
bool monitoring_is_on;
ToolSet global_tools[EVENT_COUNT];

static Listener listeners[TOOL_COUNT];
static size_t subscriptions; /* pairs of a tool and a code, or all code, that have some event */
static _Thread_local const Event *current_event;

void monitor_set_listener(int tool, Listener listener) {
    listeners[tool] = listener;
}

const Event *monitor_current_event(void) {
    return current_event;
}

EventSet monitor_events(int tool, const Code *code) {
    if (code && !code->monitors) return 0;
    const ToolSet *tools = code ? code->monitors->local_tools : global_tools;
    EventSet events = 0;
    for (int kind = 0; kind < (code ? LOCAL_EVENT_COUNT : EVENT_COUNT); kind++)
        events |= (EventSet)(tools[kind] >> tool & 1) << kind;
    return events;
}

/* Compiled code stops before the first step is diverted, and starts after the last is put back. */
static void set_monitoring(bool is_on) {
    if (monitoring_is_on != is_on) jit_suspend(is_on);
    monitoring_is_on = is_on;
}

bool monitor_set_events(int tool, Code *code, EventSet events) {
    EventSet before = monitor_events(tool, code);
    if (events == before) return true;
    if (code && !code_monitors(code)) return false;
    ToolSet *tools = code ? code->monitors->local_tools : global_tools;
    ToolSet bit = (ToolSet)(1 << tool), revived[EVENT_COUNT] = {0};
    for (int kind = 0; kind < (code ? LOCAL_EVENT_COUNT : EVENT_COUNT); kind++) {
        tools[kind] = (tools[kind] & ~bit) | (events >> kind & 1 ? bit : 0);
        revived[kind] = (events & ~before) >> kind & 1 ? bit : 0;
    }
    subscriptions += (size_t)(events != 0) - (before != 0);
    if (subscriptions) set_monitoring(true);
    monitors_update(code, revived);
    set_monitoring(subscriptions > 0);
    return true;
}

void monitor_restart(void) {
    ToolSet revived[LOCAL_EVENT_COUNT];
    memset(revived, 0xFF, sizeof revived);
    if (monitoring_is_on) monitors_update(NULL, revived);
}

void monitors_drop_subscriptions(const Code *code) {
    for (int tool = 0; tool < TOOL_COUNT; tool++)
        subscriptions -= monitor_events(tool, code) != 0;
}

bool event_fire(const Event *event, ToolSet tools, ToolSet *disabled) {
    Thread *thread = current_thread;
    if (thread->tracing_depth) return true;
    const Event *outer = current_event;
    current_event = event;
    thread->tracing_depth++;
    Reply reply = REPLY_DONE;
    while (tools && reply != REPLY_FAILED) {
        int tool = 31 - __builtin_clz(tools);
        tools ^= 1 << tool;
        reply = listeners[tool](tool, event);
        if (reply == REPLY_DISABLE && disabled) *disabled |= 1 << tool;
    }
    thread->tracing_depth--;
    current_event = outer;
    return reply != REPLY_FAILED;
}

static void fire_with_pending(Frame *frame, EventKind kind, int offset) {
    OWNED Value exception = error_take();
    if (event_fire(&(Event){kind, frame, offset, exception}, global_tools[kind], NULL))
        error_restore_steal(take(&exception));
}

void monitor_exception(Frame *frame, EventKind kind) {
    if (global_tools[kind]) fire_with_pending(frame, kind, frame_offset(frame));
}

int code_handler_at(const Code *code, int word) {
    ExceptionCursor cursor = exception_cursor(bytes_text(code->exception_table));
    for (ExceptionEntry entry; exception_cursor_next(&cursor, &entry);)
        if (entry.start <= word && word < entry.end) return entry.target;
    return -1;
}

/* An exception that a handler passes on counts as coming from where it was first raised. */
static void return_to_origin(Frame *frame, int offset, bool is_leaving) {
    if (!is_leaving) {
        frame->last_line = code_line_at(frame_code(frame), 2 * offset);
        return;
    }
    Value exception = error_take();
    OWNED Value object = frame_object(frame);
    if (object) frame->object->final_offset = offset;
    error_restore_steal(exception);
}

static bool is_unwinding_heard(EventKind cause) {
    return global_tools[cause] || global_tools[EVENT_PY_UNWIND] ||
           global_tools[EVENT_EXCEPTION_HANDLED];
}

void monitor_unwinding(Frame *frame, EventKind cause, int offset) {
    if (frame->routine == frame_code(frame)->routine && !is_unwinding_heard(cause)) return;
    monitor_exception(frame, cause);
    int handler =
        code_handler_at(frame_code(frame), routine_site(frame->routine, frame->step)->offset);
    if (offset >= 0) return_to_origin(frame, offset, handler < 0);
    if (handler < 0)
        monitor_exception(frame, EVENT_PY_UNWIND);
    else if (global_tools[EVENT_EXCEPTION_HANDLED])
        fire_with_pending(frame, EVENT_EXCEPTION_HANDLED, 2 * handler);
}
