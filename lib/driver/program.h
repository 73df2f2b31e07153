/* The VM's way in: from any stage's output to the code of one program. */
#pragma once

#include "lib/driver/stage.h"

typedef enum ProgramStatus {
    PROGRAM_IS_SOURCE, /* nothing was done, and the input is to be compiled as usual */
    PROGRAM_READY,
    PROGRAM_FAILED, /* the reason is on standard error, from here or from an earlier stage */
} ProgramStatus;

typedef struct Program {
    Text code;        /* marshalled, without a header; it may point into the input */
    const char *file; /* the recorded name */
    bool is_foreign;  /* it came as bytecode rather than from our compiler, so verify it */
} Program;

/* `name` is the input's path, or "<stdin>", and a NUL follows `contents`. `compiler` is the stage
 * that makes code. The program lies in `arena`. */
ProgramStatus program_load(const Stage *compiler, int optimize, const char *name, Text contents,
                           Arena *arena, Program *program);
