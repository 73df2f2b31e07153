/* Traceback objects: the frames that an exception has passed through. */
#pragma once

#include "pyvm/interp/frame.h"
#include "pyvm/objects/core/upcalls.h"

typedef struct Traceback {
    Object header;
    Value next; /* towards where it was raised, or NULL */
    Value frame;
    int offset;
    int line; /* -1 until asked for: use `traceback_line` */
} Traceback;

int traceback_line(Traceback *traceback);
/* Adds a frame to the pending exception's traceback. */
void traceback_add(Frame *frame);
/* The same when the byte offset of the running instruction is known. */
void traceback_add_at(Frame *frame, int offset);
