/* Work that waits until the interpreter is between instructions. It looks at calls and loops. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef enum {
    SAFE_POINT_COLLECT = 1 << 0,       /* the young generation is full */
    SAFE_POINT_SIGNAL = 1 << 1,        /* a signal's Python handler has to run */
    SAFE_POINT_SWITCH_THREAD = 1 << 2, /* another thread has waited long enough for the lock */
    SAFE_POINT_SAMPLE = 1 << 3,        /* the profiler wants a stack */
} SafePointRequest;

extern _Atomic uint32_t safe_point_requests;

/* Safe in a signal handler and without the interpreter lock. */
static inline void safe_point_request(SafePointRequest request) {
    atomic_fetch_or(&safe_point_requests, request);
}
