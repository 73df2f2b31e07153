/* When code is compiled, and when it is thrown away. */
#pragma once

#include <stdio.h>

#include "pyvm/interp/tiers.h"
#include "pyvm/jit/profile.h"
#include "pyvm/jit/report.h"
#include "pyvm/jit/unit.h"

/* Compiled code is entered, and compiling is done, only with this much of the C stack left. */
enum { JIT_STACK_MARGIN = 512 * 1024 };

typedef struct JitOptions {
    bool is_off;
    bool is_eager;     /* compile after the first run, for testing */
    bool fails_guards; /* leave at a guard now and then for no reason, for testing */
    FILE *perf_map;
} JitOptions;

extern JitOptions jit_options;

/* Takes up `jit_options`. Until then nothing is compiled. */
void jit_start(void);

/* Counts a run of an entry step. True if it has just got another handler, such as a unit. */
bool tiers_tick(Frame *frame, Step *step, Observation *observation);
/* An observed step has entered this frame. */
void tiers_note_call(const Frame *frame);
/* The unit may be gone after this. */
void tiers_note_exit(Unit *unit, Exit *exit);
/* A call has returned to a frame that was rebuilt meanwhile. Its units may be gone after this. */
void tiers_note_thaw(const Frame *frame);
/* The handler that a unit goes to instead of starting. */
Step *tiers_refuse_entry(Frame *frame, Step *step);

void tiers_discard(Unit *unit);
/* Thaws the frames that hold no reference to this routine's code. It may be NULL. */
void tiers_evacuate_calls(const Routine *routine);
/* Freeing code can run Python code, which must wait while the JIT's tables are changing. */
void tiers_release_later(Code *code);

/* compile.c. NULL if the unit cannot be made. */
Unit *unit_compile(Routine *routine, Step *entry);
void unit_free(Unit *unit);
