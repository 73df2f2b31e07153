/* sys.monitoring. */
#include "pyvm/modules/language/sys/monitoring.h"

#include "pyvm/modules/language/sys/sys.h"
#include "pyvm/objects/containers/namespace.h"

enum { PUBLIC_TOOLS = TOOL_PROFILE_FUNCTION };

static Object disable_object = STATIC_OBJECT(&object_type);
#define DISABLE ((Value)&disable_object)

static Value tool_names[PUBLIC_TOOLS];
static Value callbacks[PUBLIC_TOOLS][EVENT_COUNT];

static Reply call_back(int tool, const Event *event) {
    OWNED Value callback = retain_optional(callbacks[tool][event->kind]);
    if (!callback) return REPLY_DONE;
    const Value items[] = {as_value(frame_code(event->frame)), small_int(event->place),
                           event->subject, event->argument};
    OWNED Value result =
        value_call(callback, &(Call){items, 2 + !!event->subject + !!event->argument});
    if (result != DISABLE) return result ? REPLY_DONE : REPLY_FAILED;
    if (event->kind < LOCAL_EVENT_COUNT) return REPLY_DISABLE;
    release(take(&callbacks[tool][event->kind]));
    raise_error(ValueError, "Cannot disable %s events. Callback removed.",
                EVENT_NAMES[event->kind]);
    return REPLY_FAILED;
}

static bool check_tool(int64_t tool) {
    return (tool >= 0 && tool < PUBLIC_TOOLS) ||
           raise_error(ValueError, "invalid tool %d (must be between 0 and 5)", (int)tool);
}

bool monitoring_claim_tool(int tool, Value name, Listener listener) {
    if (tool_names[tool]) return raise_error(ValueError, "tool %d is already in use", tool);
    tool_names[tool] = retain(name);
    monitor_set_listener(tool, listener);
    return true;
}

void monitoring_free_tool(int tool) {
    monitor_set_listener(tool, call_back);
    release(take(&tool_names[tool]));
}

static Value use_tool_id(Value module, const Arg *args) {
    if (!check_tool(args[0].integer)) return FAILURE;
    if (!is_str(args[1].value)) return raise_error(ValueError, "tool name must be a str");
    return none_or_failure(monitoring_claim_tool((int)args[0].integer, args[1].value, call_back));
}

static Value free_tool_id(Value module, const Arg *args) {
    if (!check_tool(args[0].integer)) return FAILURE;
    monitoring_free_tool((int)args[0].integer);
    return NONE;
}

static Value get_tool(Value module, const Arg *args) {
    return check_tool(args[0].integer) ? retain_or_none(tool_names[args[0].integer]) : FAILURE;
}

static Value register_callback(Value module, const Arg *args) {
    uint32_t event = (uint32_t)args[1].integer;
    Value function = args[2].value;
    if (!check_tool(args[0].integer)) return FAILURE;
    if (__builtin_popcount(event) != 1)
        return raise_error(ValueError, "The callback can only be set for one event at a time");
    if (event >> EVENT_COUNT) return raise_error(ValueError, "invalid event %d", (int)event);
    if (!audit("sys.monitoring.register_callback", "v", function)) return FAILURE;
    Value *slot = &callbacks[args[0].integer][__builtin_ctz(event)], old = *slot;
    *slot = function == NONE ? NULL : retain(function);
    return old ? old : NONE;
}

static Value change_events(int64_t tool, Code *code, EventSet events) {
    const EventSet endings = EVENT_BIT(C_RETURN) | EVENT_BIT(C_RAISE),
                   calls = endings | EVENT_BIT(CALL);
    if (!check_tool(tool)) return FAILURE;
    if (!code && events >> EVENT_COUNT)
        return raise_error(ValueError, "invalid event set 0x%x", events);
    if (events & endings && (events & calls) != calls)
        return raise_error(ValueError, "cannot set C_RETURN or C_RAISE events independently");
    events &= ~endings;
    if (code && events >> LOCAL_EVENT_COUNT)
        return raise_error(ValueError, "invalid local event set 0x%x", events);
    if (!tool_names[tool]) return raise_error(ValueError, "tool %d is not in use", (int)tool);
    return none_or_failure(monitor_set_events((int)tool, code, events));
}

static Value report_events(int64_t tool, const Code *code) {
    return check_tool(tool) ? small_int(monitor_events((int)tool, code)) : FAILURE;
}

static Value get_events(Value module, const Arg *args) {
    return report_events(args[0].integer, NULL);
}

static Value set_events(Value module, const Arg *args) {
    return change_events(args[0].integer, NULL, (EventSet)args[1].integer);
}

static Code *code_in(Value value) {
    return is_code(value) ? as_code(value) : raise_error(TypeError, "code must be a code object");
}

static Value get_local_events(Value module, const Arg *args) {
    const Code *code = code_in(args[1].value);
    return code ? report_events(args[0].integer, code) : FAILURE;
}

static Value set_local_events(Value module, const Arg *args) {
    Code *code = code_in(args[1].value);
    return code ? change_events(args[0].integer, code, (EventSet)args[2].integer) : FAILURE;
}

static Value restart_events(Value module, const Arg *args) {
    monitor_restart();
    return NONE;
}

static Value all_events(Value module, const Arg *args) {
    OWNED Value result = dict_new();
    for (int kind = 0; result && kind < EVENT_COUNT; kind++) {
        int64_t tools = 0;
        for (int tool = 0; tool <= TOOL_TRACE_FUNCTION; tool++)
            tools |= (monitor_events(tool, NULL) >> kind & 1) << tool;
        OWNED Value name = str_from(EVENT_NAMES[kind]);
        if (!name || (tools && !dict_set(result, name, small_int(tools)))) return FAILURE;
    }
    return take(&result);
}

static const NativeDef functions[] = {
    {"use_tool_id(tool_id: int32, name, /)", use_tool_id, "Claim a tool number."},
    {"free_tool_id(tool_id: int32, /)", free_tool_id, "Give a tool number up."},
    {"get_tool(tool_id: int32, /)", get_tool, "Return the name of the tool, or None."},
    {"register_callback(tool_id: int32, event: int32, func, /)", register_callback,
     "Set the tool's function for an event, and return the one before."},
    {"get_events(tool_id: int32, /)", get_events,
     "Return the events that the tool hears everywhere."},
    {"set_events(tool_id: int32, event_set: int32, /)", set_events,
     "Set the events that the tool hears everywhere."},
    {"get_local_events(tool_id: int32, code, /)", get_local_events,
     "Return the events that the tool hears in one code object."},
    {"set_local_events(tool_id: int32, code, event_set: int32, /)", set_local_events,
     "Set the events that the tool hears in one code object."},
    {"restart_events()", restart_events, "Switch on again whatever a callback has disabled."},
    {"_all_events()", all_events, "Return the tools that hear each event everywhere."},
    {0},
};

static Value new_event_namespace(void) {
    OWNED Value events = dict_new_sized(EVENT_COUNT + 1);
    for (int kind = 0; events && kind < EVENT_COUNT; kind++) {
        OWNED Value name = str_intern_string(EVENT_NAMES[kind]);
        if (!name || !dict_set(events, name, small_int(1 << kind))) return FAILURE;
    }
    return events && dict_set(events, NAME(NO_EVENTS), small_int(0)) ? namespace_new(events)
                                                                     : FAILURE;
}

Value monitoring_module_new(void) {
    static const IntConstant tools[] = {{"DEBUGGER_ID", DEBUGGER_TOOL},
                                        {"COVERAGE_ID", COVERAGE_TOOL},
                                        {"PROFILER_ID", PROFILER_TOOL},
                                        {"OPTIMIZER_ID", OPTIMIZER_TOOL},
                                        {0}};
    OWNED Value module = module_new(LITERAL("sys.monitoring"));
    bool is_whole = module && module_add_functions(module, functions) &&
                    module_add_constants(module, tools) &&
                    module_add_steal(module, "DISABLE", DISABLE) &&
                    module_add_steal(module, "MISSING", MISSING) &&
                    module_add_steal(module, "events", new_event_namespace());
    return is_whole ? take(&module) : FAILURE;
}
