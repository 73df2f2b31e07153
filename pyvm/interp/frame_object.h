/* Frame objects: a frame as Python code sees it. */
#pragma once

#include "pyvm/interp/frame.h"

typedef struct FrameObject {
    Object header;
    Value back; /* once the frame has finished: the frame object of its caller, or NULL */
    Value trace;
    Value extra_locals; /* a dict of what f_locals got for names that are not variables */
    /* Old values of variables that f_locals replaced, as a chain of pairs: a running step may still
     * be borrowing one. */
    Value displaced;
    Frame *frame;     /* running, suspended, or `storage` once it has finished */
    int final_offset; /* where the exception that ended it was first raised, in words, or -1 */
    bool trace_lines, trace_opcodes;
    Frame storage; /* with room for the variables, so that taking over cannot fail */
} FrameObject;

static inline FrameObject *as_frame_object(Value value) {
    return (FrameObject *)value;
}

/* Parts an ending frame from its object. True if the object lives on, and now holds everything. */
bool frame_object_take_over(Frame *frame);

/* The write-through f_locals of a function's frame. */
Value frame_locals_proxy(FrameObject *object);
/* A dict of the bound variables, and of `extra_locals`. */
Value frame_variables_snapshot(const Frame *frame);
/* A variable's value, through its cell if it has one; NULL if it is unbound. */
Value frame_variable_peek(const Frame *frame, int variable);
