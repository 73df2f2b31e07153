/* What the JIT tells the views and Linux perf. None of it costs more than a test when they are off.
 */
#pragma once

#include "pyvm/jit/unit.h"

/* X(name, words). Each happens at a step. */
#define JIT_EVENTS(X)                                                                              \
    X(WARM, "warm")                                                                                \
    X(COMPILING, "compiling")                                                                      \
    X(COMPILED, "compiled")                                                                        \
    X(NOT_COMPILED, "not compiled")                                                                \
    X(ENTRY_REFUSED, "not entered")                                                                \
    X(GUARD_FAILED, "left: guard failed")                                                          \
    X(NEW_PATH, "left: new path")                                                                  \
    X(INTERPRETED_STEP, "left: interpreted step")                                                  \
    X(EXCEPTION, "left: exception")                                                                \
    X(THAWED, "left: frame needed")                                                                \
    X(LEFT_OFTEN, "discarded: left often")                                                         \
    X(CLASS_CHANGED, "discarded: class changed")                                                   \
    X(FUNCTION_CHANGED, "discarded: function changed")                                             \
    X(GLOBAL_CHANGED, "discarded: global changed")                                                 \
    X(COMPILED_OFTEN, "gave up: tried often")                                                      \
    X(UNPROFITABLE, "gave up: left often")

typedef enum {
#define X(name, words) JIT_##name,
    JIT_EVENTS(X)
#undef X
        JIT_EVENT_COUNT
} JitEvent;

/* A view may set these. They must not run Python code, or change the pending exception. */
typedef struct JitListeners {
    void (*on_event)(JitEvent event, Routine *routine, const Step *step);
    void (*on_unit)(const Unit *unit, const Graph *graph);
    bool wants_origins; /* of nodes, and so of each stretch of machine code */
} JitListeners;

extern JitListeners jit_listeners;

static inline void report_event(JitEvent event, Routine *routine, const Step *step) {
    if (UNLIKELY(jit_listeners.on_event)) jit_listeners.on_event(event, routine, step);
}

/* The same for a way out that is taken, and for one that is used while its call still runs. */
void report_exit(const Exit *exit);
void report_thaw(const Exit *exit);

/* The back end says where the code of each node starts, in order. NULL is for code of no node. */
void report_code(Unit *unit, Graph *graph, const Node *node, size_t offset);
/* The unit has been installed. */
void report_unit(const Unit *unit, const Graph *graph);
