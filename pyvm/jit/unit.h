/* Units: the machine code for one entry into a routine, with what it takes to leave it.
 *
 * A unit is a handler. It takes over the frame's variables, and gives them back when it leaves. */
#pragma once

#include "pyvm/jit/ir/ir.h"
#include "pyvm/jit/passes/passes.h"
#include "pyvm/jit/profile.h"

/* How to find one value, and where in the interpreter's state it goes. */
typedef struct Recipe {
    uint8_t kind : 7;
    bool is_plain : 1; /* a Value that is stored at the offset in its holder */
    uint8_t where;
    int16_t holder; /* or one of the two below */
    /* In words: from the registers, the Activation, the frame or `constants`. For a virtual object,
     * which is NOWHERE, the index of its holder. */
    int32_t number;
    int32_t offset;
} Recipe;

/* A reference that the machine code owns, and a constant that a running call relies on. */
enum { HELD_BY_CODE = -1, PINNED_BY_CALL = -2 };

/* A frame if it has a routine, and otherwise an object. */
typedef struct ExitHolder {
    Routine *routine;
    union {
        Step *step;
        Type *type;
    };
    uint32_t flags, size; /* the flags of a virtual int are its operator */
} ExitHolder;

typedef struct Exit {
    const ExitHolder *holders;
    const Recipe *recipes;
    int16_t frame_count, holder_count;
    uint8_t resume;
    uint8_t counted_frames; /* that the call has charged to the recursion limit */
    int32_t recipe_count;
    uint32_t return_offset; /* of the call during which this is the state, or 0 */
    uint32_t taken;
} Exit;

/* The machine code from here to the next span. */
typedef struct Span {
    const Origin *origin; /* NULL for the unit's own entry and ways out */
    size_t offset;
} Span;

typedef struct Unit {
    Routine *routine;
    Step *entry;
    uint8_t *code;
    size_t code_size;
    size_t call_offset;    /* of its CallEntry, if it takes calls */
    size_t stack_size;     /* from the Activation down to the stack pointer */
    Arena arena;           /* holds the rest */
    VECTOR(Exit *) calls;  /* the exits that have a return offset, in its order */
    const Exit *last_call; /* that was looked for */
    VECTOR(uint64_t) constants;
    VECTOR(Code *) codes; /* owned: of the functions that it inlines or recognises */
    VECTOR(struct Dependents *) dependencies;
    VECTOR(Span) spans; /* only if a view wants them */
} Unit;

static inline bool unit_takes_calls(const Unit *unit) {
    const Routine *routine = unit->routine;
    return unit->entry == routine->steps && routine->code->flags & CO_OPTIMIZED &&
           !routine->profile->is_module_level;
}

/* One run of a unit, on the C stack. Its slots lie below it. */
typedef struct Activation {
    uint64_t registers[MOST_MACHINE_REGISTERS]; /* stored on the way out */
    Unit *unit;
    Frame *frame;
    Thread *thread;
    struct Resumption *resumption; /* once the frame has been thawed under a call */
} Activation;

/* Describes the way out of a node whose registers have been allocated. */
Exit *exit_describe(Unit *unit, const Node *node);
/* The exit also describes the state during a call. The back end notes calls in order. */
void unit_note_call(Unit *unit, Exit *exit, size_t return_offset);
/* NULL for a call that has no state. */
const Exit *exit_of_running_call(Unit *unit, const uint8_t *return_address);

/* Machine code calls these two in order to leave. They return the interpreter's next step to a
 * handler's caller. For the caller of a CallEntry they run the frame to its end, and return its
 * result. */
void *jit_leave(Activation *activation, Exit *exit);
void *jit_resume(Activation *activation, uint64_t result);

/* Thaws every frame in which the unit is running. */
void unit_evacuate(const Unit *unit);
/* Thaws every frame that owes a traceback entry. */
void jit_thaw_debtors(void);

/* What a back end provides. */
extern const RegisterFile machine_registers;
extern const bool machine_is_supported;
/* Returns the code, in the graph's arena. It does not depend on where it is put. */
Text machine_generate(Unit *unit, Graph *graph);
/* The address to which the activation's running call will return. */
uint8_t **machine_return_address(Activation *activation);
/* Returning here leads to `jit_resume`. */
extern uint8_t machine_resume_point[];

/* code_memory.c. Installing fails if the system refuses, or the limit has been reached. */
uint8_t *code_install(Text code);
void code_discard(uint8_t *code, size_t size);
