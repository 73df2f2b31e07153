/* Frames. They lie on one stack for each thread, or inside their generator. The frame object that
 * Python code sees is made on demand, and takes the frame over if it outlives the call. */
#pragma once

#include "pyvm/objects/core/thread_state.h"
#include "pyvm/objects/functions/function.h"

typedef struct Step Step;
typedef struct Routine Routine;

/* An unassigned variable. It is the word that a NaN would be, which no value is: releasing it does
 * nothing, and malformed bytecode that lets it escape has only made a float. */
#define UNBOUND ((Value)0x7F8000000000000AULL)

/* What has to be done when a frame ends. The common return has none of these. */
enum {
    FRAME_FROM_C = 1 << 0,       /* the result goes back to C, not to the previous frame's step */
    FRAME_INITIALIZES = 1 << 1,  /* it is the __init__ of `instance`, which is the real result */
    FRAME_OPERATES = 1 << 2,     /* it is a special method; the step still owns its operands */
    FRAME_STARTS_CHUNK = 1 << 3, /* it is the first in a chunk of the frame stack */
    FRAME_HAS_EXTRAS = 1 << 4,   /* `object` or `namespace` may be set */
    FRAME_IN_GENERATOR = 1 << 5,
    FRAME_FINISHED = 1 << 6,  /* it has ended, and lies in its frame object */
    FRAME_RERAISING = 1 << 7, /* the pending exception needs no new traceback entry */
    FRAME_COMPILED = 1 << 8,  /* machine code is running it, and has its state */
    FRAME_ON_HEAP = 1 << 9,   /* it was inlined, and has been rebuilt in a block from malloc */
    FRAME_REFLECTS = 1 << 10, /* with FRAME_OPERATES: it is the right operand's method */
    /* With FRAME_COMPILED: it only borrows its function and code, and the fields from `object` to
     * `instance` are unset. */
    FRAME_BARE = 1 << 11,
    FRAME_FEEDS = 1 << 12, /* what it yields goes to `instance`: see generators/reduction.h */
};

struct Frame {
    Frame *previous;
    Step *step;         /* the one running; kept current wherever Python code can run */
    Routine *routine;   /* the frame holds a reference to the routine's code */
    Function *function; /* owned */
    uint64_t flags;
    struct FrameObject *object; /* owned; NULL until asked for */
    Value namespace; /* owned: the locals of a module or class body; NULL in a function */
    Value instance;  /* owned, with FRAME_INITIALIZES or FRAME_FEEDS */
    union {
        void *activation;      /* with FRAME_COMPILED: where the machine code keeps its state */
        struct {               /* in a watched routine */
            int32_t last_line; /* of the instruction that ran last */
            int32_t jump_line; /* what a listener has set f_lineno to at a yield, or 0 */
        };
    };
    Value registers[]; /* the code's variables, then temporaries */
};

/* Compiled code keeps its frames in a form of its own, so walk a stack only with these two. They
 * hand each frame that they reach back to the interpreter, and never fail or run Python code. */
Frame *thread_frame(const Thread *thread);
Frame *frame_caller(Frame *frame);

Code *frame_code(const Frame *frame);
/* The byte offset of the running bytecode instruction, and its line or -1. */
int frame_offset(const Frame *frame);
int frame_line(const Frame *frame);

/* The frame object, made if need be. */
Value frame_object(Frame *frame);
/* What locals() returns in this frame. */
Value frame_locals(Frame *frame);

extern Type frame_type;
/* The frame behind a frame object, running or finished. */
Frame *frame_of_object(Value object);
