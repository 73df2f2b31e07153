/* The end of the interpreter. Programs rely on its order: threads are joined, exit functions run,
 * and then objects are finalized while the built-ins and the streams still work. */
#include <stdlib.h>

#include "pyvm/memory/generations.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"
#include "pyvm/objects/lifecycle/lifecycle.h"
#include "pyvm/objects/lifecycle/weakref.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/program/shutdown.h"
#include "pyvm/runtime/reports/streams.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/signals.h"
#include "pyvm/runtime/threads/threads.h"

enum { STATUS_OUTPUT_LOST = 120 };

void (*run_exit_functions)(void);
bool (*finish_reports)(void);

int system_exit_status(void) {
    OWNED Value exception = error_take();
    OWNED Value code = value_get_attribute(exception, NAME(code));
    error_clear();
    if (code == NONE) return EXIT_SUCCESS;
    int64_t status;
    if (code && is_int(code)) return int_fits_int64(code, &status) ? (int)status : -1;
    error_stream_printf("%S\n", code ? code : exception);
    return EXIT_FAILURE;
}

static void join_threads(void) {
    OWNED Value threading = retain_optional(imported_module_peek(NAME(threading)));
    if (!threading || threading == NONE) return;
    OWNED Value result = value_call_method(threading, NAME(_shutdown), NO_ARGUMENTS);
    if (!result) report_unraisable(NULL, "Exception ignored on threading shutdown");
}

static bool flush_unless_closed(Value name) {
    OWNED Value stream = standard_stream(name);
    if (!stream) return true;
    OWNED Value closed = value_get_attribute(stream, NAME(closed));
    bool is_closed = closed && value_truth(closed) > 0;
    error_clear();
    return is_closed || stream_flush(stream);
}

static bool flush_output(void) {
    bool is_written = flush_unless_closed(NAME(stdout));
    if (!is_written) report_unraisable(NULL, "Exception ignored on flushing sys.stdout");
    is_written &= flush_unless_closed(NAME(stderr));
    error_clear();
    return is_written;
}

static void set_quietly(Value dict, Value name, Value value) {
    if (!dict_set(dict, name, value)) error_clear();
}

/* These are the likeliest to keep a program's objects alive. */
static void drop_special_attributes(void) {
    Value dropped[] = {NAME(path),
                       NAME(argv),
                       NAME(ps1),
                       NAME(ps2),
                       NAME(last_exc),
                       NAME(last_type),
                       NAME(last_value),
                       NAME(last_traceback),
                       NAME(path_hooks),
                       NAME(meta_path),
                       NAME(path_importer_cache),
                       NAME(__interactivehook__)};
    set_quietly(runtime.builtins, NAME(_), NONE);
    for (size_t index = 0; index < COUNT_OF(dropped); index++)
        set_quietly(runtime.sys, dropped[index], NONE);
    Value streams[][2] = {{NAME(stdin), NAME(__stdin__)},
                          {NAME(stdout), NAME(__stdout__)},
                          {NAME(stderr), NAME(__stderr__)}};
    for (size_t index = 0; index < COUNT_OF(streams); index++) {
        Value original = sys_attribute_peek(streams[index][1]);
        set_quietly(runtime.sys, streams[index][0], original ? original : NONE);
    }
}

/* Empties sys.modules, and returns weak references to the modules that were in it. */
static Value unregister_modules(void) {
    OWNED Value references = list_new(dict_length(runtime.modules));
    DictEntry entry;
    for (ssize_t position = 0; references && dict_next(runtime.modules, &position, &entry);) {
        if (!is_module(entry.value)) continue;
        if (!list_append_steal(references, weakref_new(entry.value, NULL))) error_clear();
        OWNED Value name = retain(entry.key);
        set_quietly(runtime.modules, name, NONE);
    }
    dict_clear(runtime.modules);
    return take(&references);
}

static bool is_private(Value name) {
    return str_length(name) > 0 && str_character(name, 0) == '_' &&
           (str_length(name) == 1 || str_character(name, 1) != '_');
}

/* Private names go first, so that their finalizers can still use the public ones. */
static void blank_globals(Value globals) {
    for (int pass = 0; pass < 2; pass++) {
        DictEntry entry;
        for (ssize_t position = 0; dict_next(globals, &position, &entry);) {
            if (entry.value == NONE || !is_str(entry.key)) continue;
            OWNED Value name = retain(entry.key);
            if (pass == 0 ? is_private(name) : !str_equal_ascii(name, "__builtins__"))
                set_quietly(globals, name, NONE);
        }
    }
}

static void blank_survivors(Value references) {
    for (ssize_t index = list_length(references); index-- > 0;) {
        OWNED Value module = retain_optional(weakref_peek(list_peek(references, index)));
        OWNED Value globals = module ? retain_optional(module_dict_peek(module)) : NULL;
        if (globals && globals != runtime.sys && globals != runtime.builtins)
            blank_globals(globals);
    }
}

/* The layers of the three original streams, which need only a flush. */
static Value stream_layers(void) {
    OWNED Value layers = list_new(0);
    Value names[] = {NAME(__stdin__), NAME(__stdout__), NAME(__stderr__)};
    for (size_t index = 0; layers && index < COUNT_OF(names); index++) {
        Value inner_names[] = {NAME(buffer), NAME(raw), NULL};
        OWNED Value layer = standard_stream(names[index]);
        for (const Value *inner = inner_names;
             layer && !(type_of(layer)->flags & TYPE_HEAP) && list_append(layers, layer) && *inner;
             inner++) {
            Value next = NULL;
            if (value_find_attribute(layer, *inner, &next) < 0) error_clear();
            replace_steal(&layer, next);
        }
    }
    error_clear();
    return take(&layers);
}

typedef struct Census {
    Value exempt; /* a list */
    bool has_finalizer;
} Census;

/* The library's own callbacks only keep its tables tidy. */
static bool is_library_function(Value callable) {
    if (!is_function(callable)) return has_type(callable, &native_function_type);
    Text file = str_text(as_function(callable)->code->filename),
         library = text_from_string(paths.library);
    return file.data && text_starts_with(file, library) && !strstr(file.data, "/site-packages/");
}

static bool has_callback(Value object) {
    if (!is_weak_reference(as_object(object))) return false;
    Value callback = ((WeakRef *)object)->callback;
    return callback && !is_library_function(callback);
}

static void look_for_finalizer(Value object, void *context) {
    Census *census = context;
    if (census->has_finalizer) return;
    if (!object_awaits_finalizer(as_object(object)) && !has_callback(object)) return;
    for (ssize_t index = 0; index < list_length(census->exempt); index++)
        if (list_peek(census->exempt, index) == object) return;
    census->has_finalizer = true;
}

/* Freeing objects one by one shows only through finalizers and callbacks. Many programs leave none.
 */
static bool any_finalizer_waits(void) {
    OWNED Value layers = stream_layers();
    Census census = {layers};
    if (layers) generations_visit(GENERATION_YOUNG, GENERATION_FROZEN, look_for_finalizer, &census);
    return !layers || census.has_finalizer;
}

/* Finalizers that run after their modules are blanked often fail, as that of an open event loop
 * does. It is no fault of the program, and Python does not report it. */
static void close_error_stream(void) {
    if (!flush_unless_closed(NAME(stderr))) error_clear();
    set_quietly(runtime.sys, NAME(stderr), NONE);
}

/* Each step is more drastic than the last, and is taken only if a finalizer is still waiting.
 * Returns false if output was lost. */
static bool finalize_objects(void) {
    for (Thread *thread = all_threads; thread; thread = thread->next)
        if (thread != current_thread) thread_clear(thread);
    collector_collect(GENERATION_OLD);
    drop_special_attributes();
    OWNED Value references = unregister_modules();
    collector_collect(GENERATION_OLD);
    if (references && any_finalizer_waits()) {
        blank_survivors(references);
        close_error_stream();
        thread_clear(current_thread);
        collector_collect(GENERATION_OLD);
    }
    bool is_written = flush_output();
    if (!any_finalizer_waits()) return is_written;
    blank_globals(runtime.sys);
    blank_globals(runtime.builtins);
    collector_collect(GENERATION_OLD);
    return is_written;
}

static void flush_original_streams(void) {
    Value names[] = {NAME(__stdout__), NAME(__stderr__)};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (!flush_unless_closed(names[index])) error_clear();
}

int runtime_finish(int status) {
    join_threads();
    if (run_exit_functions) run_exit_functions();
    main_thread = current_thread;
    runtime.is_finalizing = true;
    bool is_written = flush_output();
    flush_original_streams();
    if (finish_reports) is_written &= finish_reports();
    signals_stop();
    if (any_finalizer_waits()) is_written &= finalize_objects();
    return is_written ? status : STATUS_OUTPUT_LOST;
}
