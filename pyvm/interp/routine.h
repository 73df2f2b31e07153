/* Routines: code objects translated to the register form.
 *
 * One block holds the routine, its constants, its steps, and the tables that map steps back to the
 * stack machine. */
#pragma once

#include "pyvm/interp/step.h"

/* One value on the stack machine's stack. Sites share the slots that they have in common. */
typedef struct StackSlot {
    Source source; /* owned in the lowest slot that names a temporary */
    int32_t below; /* the index of another slot, or -1 */
} StackSlot;

/* Describes the steps from `position` up to the next site. */
typedef struct Site {
    int32_t position; /* in bytes, from the first step */
    int32_t offset;   /* of the bytecode instruction, in words */
    int32_t stack;    /* the top of what lies under the step's operands, or -1 */
} Site;

/* An entry of the exception table. A handler starts with slot N in the Nth temporary. */
typedef struct Catch {
    int32_t start, end; /* bytecode offsets, in words */
    int32_t position;
    int32_t depth;
    bool push_offset;
} Catch;

/* Runs a function to its end. Consumes a value for each parameter, *args and **kwargs included. */
typedef Value (*CallEntry)(Function *function, const Value *parameters);

struct Routine {
    Code *code; /* which owns the routine */
    Step *steps;
    int32_t frame_size;  /* in bytes */
    int32_t local_count; /* the registers before the temporaries */
    /* The number of arguments with which a call needs no binding, or -1. */
    int32_t plain_count;
    int32_t steps_size;
    struct Profile *profile; /* the JIT's, once the routine is warm */
    CallEntry call_entry;    /* the JIT's too; may be NULL */
    const Site *sites;
    const StackSlot *slots;
    const Catch *catches;
    int32_t site_count, catch_count;
    /* For tracing, which keeps a list of all plain routines. */
    Routine *next, **link;
    bool is_wholly_diverted;
    Value constants[]; /* lent by the code: the fixed ones, co_consts, then co_names */
};

enum { FIXED_UNBOUND, FIXED_NONE, FIXED_ASSERTION_ERROR, FIXED_CONSTANT_COUNT };

static inline int code_parameter_count(const Code *code) {
    return code->argument_count + code->keyword_only_count + !!(code->flags & CO_VARARGS) +
           !!(code->flags & CO_VARKEYWORDS);
}

/* Verifies and translates a code object. Raises SystemError if it is malformed. */
Routine *routine_translate(Code *code);

/* Translates at the first use. */
static inline Routine *code_routine(Code *code) {
    if (UNLIKELY(!code->routine)) code->routine = routine_translate(code);
    return code->routine;
}

static inline Step *routine_step_at(const Routine *routine, int32_t position) {
    return (Step *)((char *)routine->steps + position);
}

static inline int32_t routine_position(const Routine *routine, const Step *step) {
    return (int32_t)((const char *)step - (const char *)routine->steps);
}

#define EACH_ROUTINE_STEP(step, routine)                                                           \
    for (Step *step = (routine)->steps; routine_position(routine, step) < (routine)->steps_size;   \
         step = step_after(step))

const Site *routine_site(const Routine *routine, const Step *step);
/* What handles an exception at a site, or NULL. */
const Catch *routine_catch(const Routine *routine, const Site *site);
/* How many slots lie under the operands. */
int site_height(const Routine *routine, const Site *site);
/* Whether the slots that the handler keeps are all there, each owned by its own temporary. */
bool site_suits_catch(const Routine *routine, const Site *site, const Catch *catch);

static inline int line_of_step(const Routine *routine, const Step *step) {
    return code_line_at(routine->code, 2 * routine_site(routine, step)->offset);
}
