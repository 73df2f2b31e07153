/* Frames. They lie on one stack for each thread, or inside their generator. The frame object that
 * Python code sees is made on demand, and takes the frame over if it outlives the call. */
#pragma once

#include "pyvm/objects/core/thread_state.h"
#include "pyvm/objects/functions/function.h"

typedef struct Instruction Instruction;
typedef struct Routine Routine;

/* An unassigned variable. It is the word that a NaN would be, which no value is: releasing it does
 * nothing, and malformed bytecode that lets it escape has only made a float. */
#define UNBOUND ((Value)0x7F8000000000000AULL)

struct Frame {
    Frame *previous;
    const Instruction *instruction; /* the one running; kept current wherever Python code can run */
    Routine *routine;               /* holds a reference to the routine's code */
    Function *function;             /* owned */
    struct FrameObject *object;     /* owned; NULL until asked for */
    Value namespace;   /* owned: the locals of a module or class body; NULL in a function */
    uint64_t flags;    /* how the interpreter returns from it */
    Value registers[]; /* the code's variables, then temporaries */
};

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
