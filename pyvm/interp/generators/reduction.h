/* Reductions: calls such as `sum(x for x in items)`, with no generator in between.
 *
 * Nothing but the built-in could ever see that generator. So its code runs as an ordinary frame,
 * with FRAME_FEEDS, and each yield feeds a Reduction and goes straight on. Feeding runs no Python
 * code. At an item that would need some, the frame becomes a generator after all. */
#pragma once

#include "pyvm/interp/step.h"

typedef enum {
    REDUCTION_NONE,
    REDUCTION_SUM,
    REDUCTION_MIN,
    REDUCTION_MAX,
    REDUCTION_ANY,
    REDUCTION_ALL,
    REDUCTION_LIST, /* the consumer would start by listing the items */
} ReductionKind;

typedef struct Reduction {
    Object header;
    Value consumer;
    Value self; /* or UNBOUND */
    /* A small int, or None once a sum is in floats; the best item or UNBOUND; a bool; a list. */
    Value value;
    Value real, lost;         /* of a sum in floats, with what rounding has lost */
    Value refused, generator; /* the item that could not be fed, and what comes after it */
    int64_t kind;
} Reduction;

extern Type reduction_type;

/* `self_type` is NULL if the consumer gets no first argument. */
ReductionKind reduction_kind(Value consumer, const Type *self_type);
/* What `value` starts as; NULL for a list. */
Value reduction_start_peek(ReductionKind kind);
bool code_can_feed(const Code *code);

/* The frame of `function(iterator)`, ready to be entered. Its result will be the consumer's. */
Frame *reduction_frame(Value consumer, Value self, Value function, Value iterator);
/* Runs a YIELD of such a frame. */
Step *reduction_feed(Frame *frame, Step *step);
/* Consumes the reduction and the frame's result, once the frame is gone. */
Value reduction_finish_steal(Value reduction, Value result);

/* 1 or 0, or -1 where the answer could take Python code. */
int64_t plain_truth(Value item);
int64_t plainly_beats(Value item, Value best, ReductionKind kind);
