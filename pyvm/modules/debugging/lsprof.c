/* _lsprof: the deterministic profiler behind cProfile, as a tool of sys.monitoring. */
#include "pyvm/interp/tracing/functions.h"
#include "pyvm/memory/address_table.h"
#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/language/sys/monitoring.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/objects/functions/descriptors.h"

/* The calls to one function: all of them, or those from one caller. */
typedef struct Tally {
    Value label; /* a code object or a str; lent by the function's own tally in a caller's */
    AddressTable callees; /* by the callee's own tally */
    int64_t calls, recursive_calls;
    int64_t total_time, own_time;
    int64_t open_calls;
} Tally;

typedef struct OpenCall {
    Tally *function, *from_caller; /* the second may be NULL */
    int64_t start, time_in_callees;
} OpenCall;

typedef struct Profiler {
    Object header;
    Value timer;            /* NULL for the clock */
    double unit;            /* seconds in a tick of the timer; 0 if it gives seconds */
    AddressTable functions; /* by code object or by Native */
    OpenCall *stack;
    size_t depth, capacity;
    bool counts_subcalls, counts_builtins, is_in_timer;
} Profiler;

static Profiler *active; /* owned */

static int64_t read_timer(Profiler *self) {
    if (!self->timer) return clock_nanoseconds(CLOCK_MONOTONIC);
    OWNED Value timer = retain(self->timer);
    self->is_in_timer = true;
    OWNED Value time = value_call(timer, NO_ARGUMENTS);
    self->is_in_timer = false;
    int64_t ticks = 0;
    if (!time || !(self->unit > 0 ? value_to_int64(time, &ticks)
                                  : value_to_nanoseconds(time, NANOSECONDS_PER_SECOND,
                                                         ROUND_DOWNWARD, &ticks)))
        report_unraisable(timer, NULL);
    return ticks;
}

/* Adds one if need be. */
static Tally *tally_in(AddressTable *table, const void *key) {
    Tally *tally = address_table_get(table, key);
    if (tally || !(tally = memory_allocate_zeroed(sizeof(Tally)))) return tally;
    if (address_table_set(table, key, tally)) return tally;
    memory_free(tally);
    return NULL;
}

static const Native *native_of(Value builtin) {
    return is_native_method(builtin) ? ((NativeMethod *)builtin)->native
                                     : ((NativeFunction *)builtin)->native;
}

static Value builtin_label(Value builtin) {
    const Native *native = native_of(builtin);
    OWNED Value name = str_from_text(native_name(native));
    if (!name) return FAILURE;
    if (native->owner &&
        !(native->definition->flags & (NATIVE_CLASS_METHOD | NATIVE_STATIC_METHOD)))
        return str_printf("<method '%U' of '%s' objects>", name, native->owner->name);
    Value module = native->owner ? NULL : ((NativeFunction *)builtin)->module;
    return module && is_str(module) ? str_printf("<built-in method %U.%U>", module, name)
                                    : str_printf("<built-in method %U>", name);
}

static const void *key_of(Value callee) {
    return is_code(callee) ? (const void *)callee : native_of(callee);
}

static bool open_call(Profiler *self, Value callee) {
    if (self->depth == self->capacity) {
        OpenCall *stack =
            memory_resize_array(self->stack, 2 * self->capacity + 16, sizeof(OpenCall));
        if (!stack) return false;
        self->stack = stack;
        self->capacity = 2 * self->capacity + 16;
    }
    OpenCall call = {tally_in(&self->functions, key_of(callee))};
    if (!call.function) return false;
    if (!call.function->label &&
        !(call.function->label = is_code(callee) ? retain(callee) : builtin_label(callee)))
        return false;
    if (self->counts_subcalls && self->depth) {
        call.from_caller = tally_in(&self->stack[self->depth - 1].function->callees, call.function);
        if (!call.from_caller) return false;
        call.from_caller->label = call.function->label;
        call.from_caller->open_calls++;
    }
    call.function->open_calls++;
    size_t index = self->depth++;
    self->stack[index] = call;
    int64_t now = read_timer(self);
    /* The timer may have found a way to clear the profiler. */
    if (index < self->depth) self->stack[index].start = now;
    return true;
}

static void count_call(Tally *tally, int64_t total_time, int64_t own_time) {
    tally->calls++;
    tally->own_time += own_time;
    if (--tally->open_calls)
        tally->recursive_calls++;
    else
        tally->total_time += total_time;
}

static void close_call(Profiler *self) {
    int64_t now = read_timer(self);
    if (!self->depth) return;
    OpenCall call = self->stack[--self->depth];
    int64_t time = now - call.start;
    if (self->depth) self->stack[self->depth - 1].time_in_callees += time;
    count_call(call.function, time, time - call.time_in_callees);
    if (call.from_caller) count_call(call.from_caller, time, time - call.time_in_callees);
}

static Reply hear(int tool, const Event *event) {
    OWNED Profiler *self = retain_object(active);
    if (!self || (event->argument && !self->counts_builtins)) return REPLY_DONE;
    Value callee = event->argument ? builtin_callee_peek(event->subject, event->argument)
                                   : as_value(frame_code(event->frame));
    if (!callee) return REPLY_DONE;
    bool opens = event->kind == EVENT_PY_START || event->kind == EVENT_PY_RESUME ||
                 event->kind == EVENT_PY_THROW || event->kind == EVENT_CALL;
    if (opens) return open_call(self, callee) ? REPLY_DONE : REPLY_FAILED;
    if (self->depth) close_call(self);
    return REPLY_DONE;
}

static void free_tallies(AddressTable *table, bool owns_labels) {
    AddressTable old = *table;
    *table = (AddressTable){0};
    FOR_EACH_ADDRESS (entry, &old) {
        Tally *tally = entry->value;
        free_tallies(&tally->callees, false);
        if (owns_labels) release(tally->label);
        memory_free(tally);
    }
    address_table_free(&old);
}

static void forget_all(Value value) {
    Profiler *self = (Profiler *)value;
    self->depth = self->capacity = 0;
    memory_free(take(&self->stack));
    free_tallies(&self->functions, true);
}

static Value profiler_initialize(Value value, const Arg *args) {
    Profiler *self = (Profiler *)value;
    replace(&self->timer, args[0].value == NONE ? NULL : args[0].value);
    self->unit = args[1].real;
    self->counts_subcalls = args[2].truth;
    self->counts_builtins = args[3].truth;
    return NONE;
}

static bool update_switch(bool *setting, Value given) {
    int truth = given ? value_truth(given) : *setting;
    *setting = truth > 0;
    return truth >= 0;
}

static Value profiler_enable(Value value, const Arg *args) {
    Profiler *self = (Profiler *)value;
    if (!update_switch(&self->counts_subcalls, args[0].value) ||
        !update_switch(&self->counts_builtins, args[1].value))
        return FAILURE;
    if (!monitoring_claim_tool(PROFILER_TOOL, NAME(cProfile), hear))
        return raise_error(ValueError, "Another profiling tool is already active");
    OWNED Profiler *earlier = active;
    active = retain_object(self);
    return none_or_failure(
        monitor_set_events(PROFILER_TOOL, NULL, CALLS_AND_RETURNS | EVENT_BIT(CALL)));
}

static bool is_outside_timer(const Profiler *self, const char *action) {
    return !self->is_in_timer ||
           raise_error(RuntimeError, "cannot %s profiler in external timer", action);
}

static Value profiler_disable(Value value, const Arg *args) {
    Profiler *self = (Profiler *)value;
    if (!is_outside_timer(self, "disable")) return FAILURE;
    if (active != self) return NONE;
    if (!monitor_set_events(PROFILER_TOOL, NULL, 0)) return FAILURE;
    monitoring_free_tool(PROFILER_TOOL);
    release_object(take(&active));
    while (self->depth)
        close_call(self);
    return NONE;
}

static Value profiler_clear(Value self, const Arg *args) {
    if (!is_outside_timer((Profiler *)self, "clear")) return FAILURE;
    forget_all(self);
    return NONE;
}

DEFINE_STRUCT_SEQUENCE(profiler_entry_type, "_lsprof.profiler_entry", "The calls to one function.",
                       .fields = "code callcount reccallcount totaltime inlinetime calls");
DEFINE_STRUCT_SEQUENCE(profiler_subentry_type, "_lsprof.profiler_subentry",
                       "The calls to one function from another.",
                       .fields = "code callcount reccallcount totaltime inlinetime");

enum { CALLEES_FIELD = 5 };

static Value list_tallies(const AddressTable *table, StructSequenceType *type, double tick) {
    OWNED Value list = list_new(0);
    FOR_EACH_ADDRESS (slot, table) {
        const Tally *tally = slot->value;
        if (!list || !tally->calls) continue;
        OWNED Value entry =
            struct_sequence_build(type, "vnndd", tally->label, tally->calls, tally->recursive_calls,
                                  (double)tally->total_time * tick, (double)tally->own_time * tick);
        if (!entry || !list_append(list, entry)) return FAILURE;
        if (tally->callees.count &&
            !struct_sequence_set_steal(
                entry, CALLEES_FIELD, list_tallies(&tally->callees, &profiler_subentry_type, tick)))
            return FAILURE;
    }
    return take(&list);
}

static Value profiler_get_statistics(Value value, const Arg *args) {
    const Profiler *self = (Profiler *)value;
    return list_tallies(&self->functions, &profiler_entry_type,
                        self->timer && self->unit > 0 ? self->unit : 1e-9);
}

static const NativeDef profiler_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(timer=None, timeunit: float = 0.0, subcalls: bool = True, builtins: bool = True)",
     profiler_initialize},
    {"enable(subcalls=?, builtins=?)", profiler_enable, "Start counting and timing calls."},
    {"disable()", profiler_disable, "Stop counting."},
    {"clear()", profiler_clear, "Forget all that was counted."},
    {"getstats()", profiler_get_statistics, "Return an entry for each function that was called."},
    {0},
};

DEFINE_TYPE(profiler_type) = {
    TYPE_HEADER("_lsprof.Profiler"),
    .doc = "Counts and times the calls that are made while it is enabled.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Profiler),
    .references = FIELDS(Profiler, timer, timer),
    .clear = forget_all,
    .methods = profiler_methods,
};

DEFINE_MODULE(_lsprof) = {
    .name = "_lsprof",
    .doc = "The profiler behind cProfile.",
    .types = (Type *const[]){&profiler_type, &profiler_entry_type.type,
                             &profiler_subentry_type.type, NULL},
};
