/* What surrounds the loading of any module, whichever machinery does it. */
#include <inttypes.h>
#include <stdio.h>

#include "lib/base/clock.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/lifecycle/collection.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/program/site.h"
#include "pyvm/runtime/reports/sources.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/state.h"

static Value load_by_either(Value name) {
    Value module = importlib_is_needed() ? NULL : native_load(name);
    if (module || error_pending()) return module;
    return importlib_start() ? importlib_load(name) : FAILURE;
}

static Value search_path_of(Value name) {
    ssize_t dot = str_last_index(name, '.', str_length(name));
    if (dot < 0) return retain_optional(sys_attribute_peek(NAME(path)));
    OWNED Value parent_name = str_substring(name, 0, dot);
    Value parent = parent_name ? imported_module_peek(parent_name) : NULL;
    if (!parent || !is_module(parent)) return NULL;
    return retain_optional(dict_peek_name(module_dict_peek(parent), NAME(__path__)));
}

static Value foreign_extension_of(Value name) {
    OWNED Value folders = search_path_of(name);
    return folders ? locate_foreign_extension(folders, name) : NULL;
}

/* Says why a module is not found, if it is there but only for CPython. */
static void explain_absence(Value name) {
    if (!error_matches(ModuleNotFoundError) || imported_module_peek(name)) return;
    const ImportException *error = (ImportException *)current_thread->exception;
    if (!error->name || !is_str(error->name) || !str_equal(error->name, name)) return;
    OWNED Value original = error_take();
    OWNED Value file = foreign_extension_of(name);
    if (file)
        refuse_foreign_extension(name, file);
    else
        error_restore_steal(take(&original));
}

/* A folder of type stubs beside a C extension is no namespace package: it would hide the cause. */
static bool check_namespace_package(Value name, Value module) {
    if (!is_module(module) || dict_peek_name(module_dict_peek(module), NAME(__file__)) != NONE)
        return true;
    OWNED Value file = foreign_extension_of(name);
    if (!file) return !error_pending();
    return dict_pop(runtime.modules, name, NULL) >= 0 && refuse_foreign_extension(name, file);
}

/* Two modules stand for start-up work that was put off until someone wanted them. */
static Value load_and_catch_up(Value name) {
    if (str_equal(name, NAME(site))) return site_import_late(load_by_either);
    OWNED Value module = load_by_either(name);
    if (!module) explain_absence(name);
    if (module && !check_namespace_package(name, module)) return FAILURE;
    if (module && str_equal(name, NAME(linecache)) && !sources_hand_over()) return FAILURE;
    return take(&module);
}

static int64_t microseconds_now(void) {
    return clock_nanoseconds(CLOCK_MONOTONIC) / NANOSECONDS_PER_MICROSECOND;
}

/* For -X importtime. */
static Value load_timed(Value name) {
    static int depth = -1;
    static int64_t nested_time;
    if (depth < 0) {
        fputs("import time: self [us] | cumulative | imported package\n", stderr);
        depth = 0;
    }
    int64_t earlier = nested_time, start = microseconds_now();
    nested_time = 0;
    depth++;
    Value module = load_and_catch_up(name);
    int64_t total = microseconds_now() - start;
    Text text = str_text(name);
    fprintf(stderr, "import time: %9" PRId64 " | %10" PRId64 " | %*s%.*s\n", total - nested_time,
            total, 2 * --depth, "", TEXT_ARG(text));
    nested_time = earlier + total;
    return module;
}

Value import_load(Value name) {
    if (!stack_has_room(" while importing") ||
        !audit("import", "vvvvv", name, NONE, sys_attribute_peek(NAME(path)),
               sys_attribute_peek(NAME(meta_path)), sys_attribute_peek(NAME(path_hooks))))
        return FAILURE;
    collector.imports_running++;
    Value module = config.import_time ? load_timed(name) : load_and_catch_up(name);
    collector.imports_running--;
    return module;
}
