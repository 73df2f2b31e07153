/* What surrounds the loading of any module, whichever machinery does it. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "pyvm/objects/api.h"
#include "pyvm/runtime/config.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/site.h"
#include "pyvm/runtime/sources.h"

static Value load_by_either(Value name) {
    Value module = importlib_is_needed() ? NULL : native_load(name);
    if (module || error_pending()) return module;
    return importlib_start() ? importlib_load(name) : FAILURE;
}

/* Two modules stand for start-up work that was put off until someone wanted them. */
static Value load_and_catch_up(Value name) {
    if (str_equal(name, NAME(site))) return site_import_late(load_by_either);
    OWNED Value module = load_by_either(name);
    if (module && str_equal(name, NAME(linecache)) && !sources_hand_over()) return FAILURE;
    return take(&module);
}

static int64_t microseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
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
    return config.import_time ? load_timed(name) : load_and_catch_up(name);
}
