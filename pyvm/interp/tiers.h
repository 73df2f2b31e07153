/* What the interpreter needs from the JIT, which lies above it. */
#pragma once

#include "pyvm/interp/routine.h"

/* While suspended, all code runs in the interpreter with its usual handlers. Calls nest. */
void jit_suspend(bool suspended);

/* A loop that has gone round often is likelier to go on than a function is to be called again. */
enum { TICKS_OF_A_LOOP = 4 };

static inline int step_ticks(const Step *step) {
    return step->kind == STEP_LOOP ? TICKS_OF_A_LOOP : 1;
}

/* How many ticks a loop or the start of a routine gathers before `jit_consider` hears of it. */
extern int jit_warmth;
void jit_consider(Frame *frame, JumpStep *step);
/* For a routine that has a profile, before it is freed. */
void jit_forget(Routine *routine);
/* Rebuilds a FRAME_COMPILED frame that is in a call, and those inlined in it. Returns the
 * innermost, which takes its place as the caller. */
Frame *jit_thaw(Frame *frame);

typedef struct FramePlace {
    const Routine *routine;
    const Step *step;
} FramePlace;

/* Where a FRAME_COMPILED frame is, and those inlined in it, innermost first; returns how many. It
 * changes nothing, and is safe in a signal handler. `running` is the machine's own place, for
 * the innermost frame. Without `wants_origins`, it gives only where the code was entered. */
int jit_locate(const Frame *frame, const uint8_t *running, FramePlace *places, int room);
