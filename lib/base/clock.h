/* Reading the system's clocks. */
#pragma once

#include <stdint.h>
#include <time.h>

enum {
    NANOSECONDS_PER_MICROSECOND = 1000,
    NANOSECONDS_PER_MILLISECOND = 1000 * 1000,
    NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000,
};

/* For a clock that every system has, such as CLOCK_MONOTONIC. */
static inline int64_t clock_nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * (int64_t)NANOSECONDS_PER_SECOND + now.tv_nsec;
}
