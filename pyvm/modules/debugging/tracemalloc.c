/* _tracemalloc: where each live block of memory was allocated. Its own tables come from malloc and
 * from an arena, so they are not traced. */
#include <stdlib.h>

#include "pyvm/interp/tracing/events.h"
#include "pyvm/memory/address_table.h"
#include "pyvm/memory/watching.h"
#include "pyvm/objects/api.h"

enum { MOST_FRAMES = 65535 };

typedef struct Caller {
    Value file; /* kept alive by `files` */
    int64_t line;
} Caller;

/* Each distinct one is stored once. */
typedef struct Origin {
    struct Origin *next; /* with the same hash */
    Value shown;         /* its tuple, while a list of traces is being made */
    int count, depth;
    Caller callers[];
} Origin;

typedef struct Trace {
    size_t size;
    Origin *origin;
} Trace;

static struct {
    bool is_on, is_busy; /* while busy, allocations are our own */
    int frame_limit;
    Origin *candidate;
    Arena arena;
    AddressTable traces, origins, files;
    size_t current, peak;
} tracer = {.frame_limit = 1};

static size_t origin_size(int count) {
    return sizeof(Origin) + (size_t)count * sizeof(Caller);
}

static Text callers_of(const Origin *origin) {
    return (Text){(const char *)origin->callers, (size_t)origin->count * sizeof(Caller)};
}

static Origin *store_origin(const void *key, const Origin *model) {
    Origin *origin = arena_copy(&tracer.arena, model, origin_size(model->count));
    origin->next = address_table_get(&tracer.origins, key);
    for (int i = 0; i < origin->count; i++) {
        Value file = origin->callers[i].file;
        if (address_table_get(&tracer.files, file)) continue;
        if (!address_table_set(&tracer.files, file, file)) return NULL;
        retain(file);
    }
    return address_table_set(&tracer.origins, key, origin) ? origin : NULL;
}

static Origin *current_origin(void) {
    Origin *model = tracer.candidate;
    *model = (Origin){0};
    for (Frame *frame = thread_frame(current_thread); frame;
         frame = frame_caller(frame), model->depth++) {
        int line = model->count < tracer.frame_limit ? frame_line(frame) : 0;
        if (model->count < tracer.frame_limit)
            model->callers[model->count++] =
                (Caller){frame_code(frame)->filename, line < 0 ? 0 : line};
    }
    const void *key =
        (const void *)((text_hash(callers_of(model)) + (uint64_t)model->depth) << 3 | 8);
    for (Origin *origin = address_table_get(&tracer.origins, key); origin; origin = origin->next)
        if (origin->depth == model->depth && text_equal(callers_of(origin), callers_of(model)))
            return origin;
    return store_origin(key, model);
}

static void note_release(void *block) {
    Trace *trace = tracer.is_busy ? NULL : address_table_get(&tracer.traces, block);
    if (!trace) return;
    tracer.is_busy = true;
    address_table_remove(&tracer.traces, block);
    tracer.is_busy = false;
    tracer.current -= trace->size;
    free(trace);
}

/* A block that there is no memory to record goes untraced. */
static void note_allocation(void *block, size_t size) {
    if (tracer.is_busy) return;
    tracer.is_busy = true;
    Value pending = error_take();
    Trace *trace = malloc(sizeof *trace);
    if (trace) *trace = (Trace){size, current_origin()};
    if (trace && trace->origin && address_table_set(&tracer.traces, block, trace))
        tracer.current += size;
    else
        free(trace);
    if (tracer.current > tracer.peak) tracer.peak = tracer.current;
    error_restore_steal(pending);
    tracer.is_busy = false;
}

static void forget_traces(void) {
    AddressTable traces = tracer.traces, origins = tracer.origins, files = tracer.files;
    tracer.traces = tracer.origins = tracer.files = (AddressTable){0};
    tracer.current = tracer.peak = 0;
    arena_free(&tracer.arena);
    FOR_EACH_ADDRESS (entry, &traces)
        free(entry->value);
    FOR_EACH_ADDRESS (entry, &files)
        release(entry->value);
    address_table_free(&traces);
    address_table_free(&origins);
    address_table_free(&files);
}

/* Listening to lines makes every frame keep its line exact, and keeps compiled code away. */
static Reply hear_line(int tool, const Event *event) {
    return REPLY_DONE;
}

static Value tracemalloc_start(Value module, const Arg *args) {
    static const MemoryWatcher watcher = {note_allocation, note_release};
    if (args[0].integer < 1 || args[0].integer > MOST_FRAMES)
        return raise_error(ValueError, "the number of frames must be in range [1; %d]",
                           MOST_FRAMES);
    if (tracer.is_on) return NONE;
    tracer.frame_limit = (int)args[0].integer;
    monitor_set_listener(TOOL_ALLOCATIONS, hear_line);
    if (!(tracer.candidate = memory_allocate(origin_size(tracer.frame_limit))) ||
        !monitor_set_events(TOOL_ALLOCATIONS, NULL, EVENT_BIT(LINE)))
        return FAILURE;
    tracer.is_on = true;
    memory_watch(&watcher);
    return NONE;
}

static Value tracemalloc_stop(Value module, const Arg *args) {
    if (!tracer.is_on) return NONE;
    memory_watch(NULL);
    tracer.is_on = false;
    forget_traces();
    memory_free(take(&tracer.candidate));
    return none_or_failure(monitor_set_events(TOOL_ALLOCATIONS, NULL, 0));
}

static Value tracemalloc_clear(Value module, const Arg *args) {
    forget_traces();
    return NONE;
}

static Value origin_to_tuple(const Origin *origin) {
    if (!origin->count) return value_build("((si))", "<unknown>", 0);
    OWNED Value callers = tuple_new(origin->count);
    for (int i = 0; callers && i < origin->count; i++)
        if (!(tuple_items(callers)[i] =
                  value_build("vn", origin->callers[i].file, origin->callers[i].line)))
            return FAILURE;
    return take(&callers);
}

static bool append_traces(Value list) {
    FOR_EACH_ADDRESS (entry, &tracer.traces) {
        const Trace *trace = entry->value;
        Origin *origin = trace->origin;
        if (!origin->shown && !(origin->shown = origin_to_tuple(origin))) return false;
        if (!list_append_steal(
                list, value_build("invi", 0, (ssize_t)trace->size, origin->shown, origin->depth)))
            return false;
    }
    return true;
}

static Value tracemalloc_get_traces(Value module, const Arg *args) {
    tracer.is_busy = true;
    OWNED Value list = list_new(0);
    bool succeeded = list && append_traces(list);
    FOR_EACH_ADDRESS (entry, &tracer.traces)
        release(take(&((Trace *)entry->value)->origin->shown));
    tracer.is_busy = false;
    return succeeded ? take(&list) : FAILURE;
}

static Value tracemalloc_get_origin(Value module, const Arg *args) {
    const Trace *trace = address_table_get(&tracer.traces, args[0].value);
    return trace ? origin_to_tuple(trace->origin) : NONE;
}

static Value tracemalloc_is_on(Value module, const Arg *args) {
    return bool_from(tracer.is_on);
}

static Value tracemalloc_get_limit(Value module, const Arg *args) {
    return small_int(tracer.frame_limit);
}

static Value tracemalloc_get_memory(Value module, const Arg *args) {
    return value_build("nn", (ssize_t)tracer.current, (ssize_t)tracer.peak);
}

static Value tracemalloc_reset_peak(Value module, const Arg *args) {
    tracer.peak = tracer.current;
    return NONE;
}

static Value tracemalloc_get_overhead(Value module, const Arg *args) {
    size_t entries = tracer.traces.capacity + tracer.origins.capacity + tracer.files.capacity;
    return int_from_unsigned(entries * sizeof(AddressEntry) + tracer.traces.count * sizeof(Trace) +
                             tracer.arena.reserved);
}

static const NativeDef functions[] = {
    {"start(nframe: int32 = 1, /)", tracemalloc_start,
     "Record so many frames for each allocation."},
    {"stop()", tracemalloc_stop, "Stop recording, and forget the traces."},
    {"is_tracing()", tracemalloc_is_on, "Return whether allocations are being recorded."},
    {"clear_traces()", tracemalloc_clear, "Forget the traces."},
    {"get_traceback_limit()", tracemalloc_get_limit, "Return how many frames a trace keeps."},
    {"get_traced_memory()", tracemalloc_get_memory,
     "Return the traced bytes now, and at their peak."},
    {"reset_peak()", tracemalloc_reset_peak, "Lower the peak to the traced bytes now."},
    {"get_tracemalloc_memory()", tracemalloc_get_overhead,
     "Return the bytes that the traces take."},
    {"_get_traces()", tracemalloc_get_traces,
     "List the domain, size, frames and depth of each trace."},
    {"_get_object_traceback(obj, /)", tracemalloc_get_origin,
     "Return the frames that allocated an object."},
    {0},
};

DEFINE_MODULE(_tracemalloc) = {
    .name = "_tracemalloc",
    .doc = "The recording behind the tracemalloc module.",
    .functions = functions,
};
