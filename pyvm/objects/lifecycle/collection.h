/* The collector's settings and records, which the gc module shows. */
#pragma once

#include "pyvm/objects/lifecycle/lifecycle.h"

enum { COLLECTED_GENERATIONS = GENERATION_OLD + 1 };

/* The values of gc.DEBUG_*. */
enum {
    REPORT_STATISTICS = 1 << 0,
    REPORT_COLLECTABLE = 1 << 1,
    REPORT_UNCOLLECTABLE = 1 << 2,
    REPORT_SAVE_ALL = 1 << 5,
};

typedef struct GenerationRecord {
    /* The young generation is collected after about so many new objects, and each other one after
     * so many collections of the one before it, of which `count` have happened. */
    int threshold, count;
    ssize_t collections, collected;
    int64_t total_pause, longest_pause; /* in nanoseconds */
} GenerationRecord;

typedef struct Collector {
    bool is_enabled; /* call `collector_enable` after changing the young threshold */
    bool is_running, is_clearing;
    int report_flags;
    int imports_running; /* what these make nearly all lives on */
    GenerationRecord records[COLLECTED_GENERATIONS];
    Value callbacks, saved; /* the lists gc.callbacks and gc.garbage, or NULL */
} Collector;

extern Collector collector;

/* Whether a value belongs to the cycles being broken, so that none of its methods may be called. */
bool collector_may_have_emptied(Value value);
