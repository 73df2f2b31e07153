/* Watched routines. Code that a tool listens to is translated a second time, with nothing fused:
 * each instruction starts with a watch step, at which slot N of the stack lies in the Nth
 * temporary.
 *
 * Calls still start in the plain routine. Its steps get a handler that moves the frame across, so
 * the same means serves frames that are already running or suspended. */
#pragma once

#include "lib/code/opcodes.h"
#include "pyvm/interp/routine.h"
#include "pyvm/interp/tracing/events.h"

/* What can be switched off at a watch: its line, its instruction, and the event of its opcode. */
enum { AT_LINE, AT_INSTRUCTION, AT_OPCODE, PLACES_IN_WATCH };

/* Stands for the last line when the next one counts as new whatever it is. */
enum { LINE_AFTER_RESUME = -2 };

/* How an instruction can be reached, other than by an exception. */
enum { FROM_SAME_LINE = 1 << 0, FROM_OTHER_LINE = 1 << 1 };

typedef struct Watch {
    Step step;
    int32_t index;       /* of the instruction */
    int32_t plain_index; /* the same where NOPs do not count, as in the plain translation */
    int32_t destination; /* of a jump, as an index */
    int32_t depth;
    int32_t offset; /* in words */
    int32_t line;   /* or -1 */
    uint32_t argument;
    uint8_t opcode;
    uint8_t event;    /* that of the opcode, or EVENT_COUNT */
    bool is_label;    /* a jump or a handler leads here */
    bool starts_line; /* arriving from another line is a LINE event */
    bool is_silent;   /* Python would not stop here, as in the second half of a pair */
    uint8_t arrivals;
    ToolSet disabled[PLACES_IN_WATCH];
} Watch;

/* A point at which a frame can leave the plain routine: it is about to run the step at `position`,
 * which is as good as being about to run an instruction with this stack. */
typedef struct Crossing {
    int32_t position;
    int32_t plain_index;
    int32_t stack; /* the top, among the slots of the Crossings */
    bool is_label; /* it is reached by a jump, not from the step before */
    Watch *watch;
} Crossing;

/* One block, in order of position. */
typedef struct Crossings {
    size_t count;
    const StackSlot *slots;
    Crossing items[];
} Crossings;

typedef struct Monitors {
    ToolSet local_tools[LOCAL_EVENT_COUNT];
    /* The rest is made when a frame first needs it. */
    Routine *routine;
    Crossings *crossings;
    Watch **watches; /* by index; NULL where nothing reaches */
    int32_t watch_count;
    int32_t awake_count;            /* watches that have a listener */
    int32_t passes_before_planning; /* of a sparse diversion; 0 if there is nothing new */
    bool is_sparse;
    bool is_stale; /* the tools have changed since the watches were woken */
    bool has_disabled;
} Monitors;

/* translate/watches.c. Both raise on failure. */
Routine *routine_translate_watched(Code *code);
Crossings *routine_find_crossings(Code *code);

/* tools.c */
extern ToolSet global_tools[EVENT_COUNT];

static inline ToolSet tools_for(const Monitors *monitors, EventKind kind) {
    return global_tools[kind] |
           (monitors && kind < LOCAL_EVENT_COUNT ? monitors->local_tools[kind] : 0);
}

/* For code that is about to be freed. */
void monitors_drop_subscriptions(const Code *code);

/* Tells the tools. Those that want no more of it are added to `disabled`, if it can be. */
MUST_USE bool event_fire(const Event *event, ToolSet tools, ToolSet *disabled);

/* crossing.c */

/* These make one step, or all of them, move a frame across; or they undo that. */
void step_divert(Step *step, bool diverts);
void routine_divert(Routine *routine, bool diverts);
Monitors *code_monitors(Code *code);
/* Brings code up to date with the tools: just this code, or all of it for NULL. Locations that the
 * tools in `revived` have switched off for an event are switched on again. */
void monitors_update(Code *code, const ToolSet revived[LOCAL_EVENT_COUNT]);
/* To be called when its last watch has gone to sleep. */
void monitors_release_plain(Code *code);
/* The step of the plain routine that matches a label, after moving the frame there; or NULL. */
Step *frame_cross_back(Frame *frame, const Watch *label);

/* sparse.c */

/* A sparse diversion is planned once calls and loops have passed often enough, to make up for its
 * cost, since a watch last went to sleep. */
void sparse_postpone(Monitors *monitors);
void sparse_count_pass(Code *code);
/* Goes back to diverting every step. */
void sparse_end(Code *code);
/* Where a frame crosses to from a position, given the first crossing there, and the line that it
 * counts as coming from. */
Crossing sparse_landing(const Monitors *monitors, const Crossing *first);
int sparse_last_line(const Frame *frame, const Watch *landing);

/* jump.c: makes the jump that was asked for at a yield, now that the frame has resumed. */
MUST_USE bool frame_finish_jump(Frame *frame);

/* watches.c */

/* Gives each watch the handler that its tools call for. */
void watches_wake(Monitors *monitors);
bool watch_is_awake(const Watch *watch);
/* Whether its tools want to hear of nothing but its line. */
bool watch_awaits_only_line(const Monitors *monitors, const Watch *watch);

static inline bool watch_is_at_suspension(const Watch *watch) {
    return watch->opcode == OP_RESUME || watch->opcode == OP_YIELD_VALUE;
}

/* A frame's `last_line` after the instruction. */
static inline int32_t watch_last_line(const Watch *watch) {
    return watch_is_at_suspension(watch) ? LINE_AFTER_RESUME : watch->line;
}

/* The watch at which a frame stands, or NULL. */
static inline const Watch *frame_watch(const Frame *frame) {
    bool is_watched =
        frame->routine != frame->routine->code->routine && !(frame->flags & FRAME_FINISHED);
    return is_watched && frame->step->is_pinned ? (const Watch *)frame->step : NULL;
}

static inline Value *frame_stack_slots(Frame *frame) {
    return frame->registers + frame->routine->local_count;
}
