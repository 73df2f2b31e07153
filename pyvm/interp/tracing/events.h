/* Events of running code, and the tools that listen to them: those of sys.monitoring, and our own
 * behind sys.settrace, sys.setprofile and --trace. Code that no tool listens to runs as ever. */
#pragma once

#include "pyvm/interp/frame.h"

/* The first ten belong to a place in the code, where a tool can switch them off. */
#define EVENT_KINDS(X)                                                                             \
    X(PY_START)                                                                                    \
    X(PY_RESUME)                                                                                   \
    X(PY_RETURN)                                                                                   \
    X(PY_YIELD)                                                                                    \
    X(CALL)                                                                                        \
    X(LINE)                                                                                        \
    X(INSTRUCTION)                                                                                 \
    X(JUMP)                                                                                        \
    X(BRANCH)                                                                                      \
    X(STOP_ITERATION)                                                                              \
    X(RAISE)                                                                                       \
    X(EXCEPTION_HANDLED)                                                                           \
    X(PY_UNWIND)                                                                                   \
    X(PY_THROW)                                                                                    \
    X(RERAISE)                                                                                     \
    X(C_RETURN)                                                                                    \
    X(C_RAISE)

typedef enum {
#define X(name) EVENT_##name,
    EVENT_KINDS(X)
#undef X
        EVENT_COUNT,
    LOCAL_EVENT_COUNT = EVENT_RAISE,
} EventKind;

extern const char *const EVENT_NAMES[EVENT_COUNT];

/* A bit for each event. C_RETURN and C_RAISE are never in a set: they come with CALL. */
typedef uint32_t EventSet;
#define EVENT_BIT(name) ((EventSet)1 << EVENT_##name)

enum {
    CALLS_AND_RETURNS = EVENT_BIT(PY_START) | EVENT_BIT(PY_RESUME) | EVENT_BIT(PY_THROW) |
                        EVENT_BIT(PY_RETURN) | EVENT_BIT(PY_YIELD) | EVENT_BIT(PY_UNWIND),
};

/* Tools below the first of these are for programs to claim. Higher numbers hear an event first. */
enum {
    TOOL_PROFILE_FUNCTION = 6,
    TOOL_TRACE_FUNCTION,
    TOOL_STEP_TRACE,
    TOOL_ALLOCATIONS,
    TOOL_COUNT
};
typedef uint16_t ToolSet;

typedef struct Event {
    EventKind kind;
    Frame *frame;
    int place; /* a byte offset; for LINE, the line */
    /* Lent, or NULL: the value, the exception, the offset jumped to, or the callable and its first
     * argument. */
    Value subject, argument;
} Event;

typedef enum { REPLY_FAILED, REPLY_DONE, REPLY_DISABLE } Reply;

/* No events happen on a thread while it is in a listener. */
typedef Reply (*Listener)(int tool, const Event *event);
void monitor_set_listener(int tool, Listener listener);

/* With `code` NULL these are about all code; otherwise they are what that code has in addition. */
EventSet monitor_events(int tool, const Code *code);
MUST_USE bool monitor_set_events(int tool, Code *code, EventSet events);
/* Undoes every REPLY_DISABLE. */
void monitor_restart(void);

/* The event that this thread's innermost listener was called for, or NULL. */
const Event *monitor_current_event(void);

/* sys.monitoring.MISSING: the `argument` of a call that has none. */
extern Object missing_object;
#define MISSING ((Value)&missing_object)

/* The rest is for the interpreter. */

/* Whether any tool listens to anything. */
extern bool monitoring_is_on;

/* Tells of the pending exception, which a listener that fails replaces with its own. */
COLD void monitor_exception(Frame *frame, EventKind kind);
/* Tells of its RAISE or RERAISE, and then that it reaches a handler or leaves the frame. `offset`
 * is as for unwind(). */
COLD void monitor_unwinding(Frame *frame, EventKind cause, int offset);

/* Every plain routine passes through these two. */
void monitor_adopt_routine(Routine *routine);
void monitor_forget_code(Code *code);

/* All plain routines, linked by `next`, and what is called after one is made and before one is
 * freed; those may be NULL.
 */
extern Routine *all_routines;
extern void (*routine_start_watcher)(Routine *routine);
extern void (*routine_end_watcher)(const Routine *routine);

/* Where an exception at a word of bytecode goes, in words; or -1. */
int code_handler_at(const Code *code, int word);

/* Setting f_lineno. */
MUST_USE bool frame_jump_to_line(Frame *frame, Value line);
