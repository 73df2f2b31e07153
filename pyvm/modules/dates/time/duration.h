/* Times and timeouts as Python code gives them, an int or a float, turned into whole numbers. */
#pragma once

#include <time.h>

#include "lib/base/clock.h"
#include "pyvm/memory/value.h"

typedef enum {
    ROUND_DOWNWARD, /* for a moment in time */
    ROUND_OUTWARD,  /* for a timeout, which must neither end early nor turn into zero */
} Rounding;

/* `unit` is the number of nanoseconds that the value counts. Raises ValueError for NaN, and
 * OverflowError beyond some 292 years. */
MUST_USE bool value_to_nanoseconds(Value value, int64_t unit, Rounding rounding, int64_t *result);
/* A negative number of seconds gives a negative timeout. */
MUST_USE static inline bool timeout_from_seconds(Value seconds, int64_t *timeout) {
    return value_to_nanoseconds(seconds, NANOSECONDS_PER_SECOND, ROUND_OUTWARD, timeout);
}

/* Seconds over the whole range of time_t, rounded downward. */
MUST_USE bool value_to_timespec(Value value, struct timespec *result);

static inline int64_t timespec_to_nanoseconds(struct timespec time) {
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

static inline double timespec_to_seconds(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

struct timespec timespec_from_nanoseconds(int64_t nanoseconds);

/* The monotonic time at which a timeout from now ends, or the latest there is. */
int64_t deadline_after(int64_t timeout);
/* What is left until then, or 0. */
int64_t deadline_remaining(int64_t deadline);
