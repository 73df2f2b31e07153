/* Running a program on a text. */
#pragma once

#include "pyvm/modules/text/sre/program.h"
#include "pyvm/objects/text/span.h"

typedef enum { ANCHOR_NOWHERE, ANCHOR_AT_START, ANCHOR_AT_BOTH_ENDS } Anchoring;

typedef struct Attempt {
    const Program *program;
    Span text;      /* up to `endpos`; what is before `from` can be looked at */
    ssize_t *slots; /* `program->slot_count` of them */
    ssize_t from;
    bool must_advance; /* an empty match at `from` does not count */

    /* After a match, with the groups' marks in `slots`; -1 is a mark that was not reached. */
    ssize_t start, end, last_group;
} Attempt;

/* 1, 0, or -1 on failure. Signal handlers may run. */
int attempt_run(Attempt *attempt, Anchoring anchoring);
