/* Finding the end of the current thread's stack, which grows downwards. */
#include "lib/base/stack.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

enum {
    /* Room below the floor for leaf calls, signal handlers and reporting the error. */
    LARGEST_MARGIN = 256 << 10,
    LARGEST_MAIN_STACK = 1 << 30,
    SMALLEST_SHARE = 1 << 20,
};

_Thread_local uintptr_t stack_floor = UINTPTR_MAX;

typedef struct Extent {
    uintptr_t bottom;
    size_t size;
} Extent;

size_t stack_affordable_size(size_t wanted, unsigned share) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur / share >= wanted) return wanted;
    size_t size = limit.rlim_cur / share & -(size_t)SMALLEST_SHARE;
    return size ? size : wanted < SMALLEST_SHARE ? wanted : SMALLEST_SHARE;
}

/* A stack that has to grow once address space has run out kills the process, so under a limit it is
 * grown ahead. The kernel writes to the new end, because it fails with an error and not a signal.
 */
static Extent claim(Extent stack, uintptr_t here) {
    enum { MAIN_SHARE = 16, PAGE = 4096 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return stack;
    uintptr_t top = stack.bottom + stack.size;
    for (size_t size = stack_affordable_size(stack.size, MAIN_SHARE);; size /= 2) {
        uintptr_t end = (top - size + 2 * (uintptr_t)PAGE) & -(uintptr_t)PAGE;
        if (end + PAGE > here || getrlimit(RLIMIT_AS, (struct rlimit *)end) == 0)
            return (Extent){top - size, size};
    }
}

/* The kernel puts the program's name at the very top of the main stack. Asking pthreads would
 * parse /proc/self/maps, which start-up cannot afford. */
static Extent main_stack(void) {
    struct rlimit limit;
    size_t size = LARGEST_MAIN_STACK;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < size) size = limit.rlim_cur;
    return (Extent){getauxval(AT_EXECFN) - size, size};
}

static Extent thread_stack(uintptr_t here) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return (Extent){here - LARGEST_MARGIN, LARGEST_MARGIN};
    void *bottom;
    size_t size;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    return (Extent){(uintptr_t)bottom, size};
}

uintptr_t stack_find_floor(void) {
    if (stack_floor != UINTPTR_MAX) return stack_floor;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    Extent stack = main_stack();
    stack = here - stack.bottom > stack.size ? thread_stack(here) : claim(stack, here);
    size_t margin = stack.size / 4 < LARGEST_MARGIN ? stack.size / 4 : LARGEST_MARGIN;
    stack_floor = stack.bottom + margin;
    return stack_floor;
}
