/* The debug builds' own malloc, which libraries get too. It passes on what it does not refuse. */
#include "lib/base/scarcity.h"

#if DEBUG_BUILD

#include <errno.h>
#include <execinfo.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* A sanitizer allocates before it is ready to check anything. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

#if ADDRESS_SANITIZER
#define REAL(name) __asm__("__interceptor_" #name)
#else
#define REAL(name) __asm__("__libc_" #name)
#endif

void *real_malloc(size_t size) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_realloc(void *block, size_t size) REAL(realloc);
void *real_memalign(size_t alignment, size_t size) REAL(memalign);

enum { CHAIN_LENGTH = 8, CHAIN_SLOTS = 1 << 18 };

static bool is_on;
static uint64_t first_failure, failure_count;
static int listing = -1;
static _Thread_local bool is_listing; /* what that allocates is not counted */
static _Thread_local size_t granted;
static _Atomic uint64_t allocation_count;

__attribute__((constructor)) static void read_switches(void) {
    char *failure = getenv("PYVM_FAIL_ALLOCATION"), *list = getenv("PYVM_LIST_ALLOCATIONS");
    if (failure) {
        first_failure = strtoull(failure, &failure, 10);
        failure_count = *failure == ',' ? strtoull(failure + 1, NULL, 10) : 1;
    }
    if (list) {
        listing = (int)strtol(list, NULL, 10);
        backtrace(&(void *){0}, 1); /* its first call loads a library */
    }
    unsetenv("PYVM_FAIL_ALLOCATION");
    unsetenv("PYVM_LIST_ALLOCATIONS");
    is_on = failure || list;
}

static void list_if_new(uint64_t number) {
    static uint64_t seen[CHAIN_SLOTS];
    is_listing = true;
    void *callers[CHAIN_LENGTH];
    uint64_t chain = 0;
    int count = backtrace(callers, CHAIN_LENGTH);
    for (int index = 0; index < count; index++)
        chain = (chain + (uintptr_t)callers[index]) * UINT64_C(0x9E3779B97F4A7C15);
    uint64_t *slot = &seen[(chain >> 32) % CHAIN_SLOTS];
    if (*slot != chain) dprintf(listing, "%" PRIu64 " %" PRIx64 "\n", number, chain);
    *slot = chain;
    is_listing = false;
}

UNCHECKED bool scarcity_strikes(void) {
    if (!is_on || is_listing) return false;
    uint64_t number = ++allocation_count;
    if (listing >= 0) list_if_new(number);
    if (number < first_failure || number - first_failure >= failure_count) return false;
    errno = ENOMEM;
    return true;
}

void scarcity_grant(size_t size) {
    granted = size;
}

static UNCHECKED bool is_refused(size_t size) {
    bool is_granted = size < granted;
    granted = is_granted ? granted - size : 0;
    return !is_granted && scarcity_strikes();
}

UNCHECKED void *malloc(size_t size) {
    return is_refused(size) ? NULL : real_malloc(size);
}

UNCHECKED void *calloc(size_t count, size_t size) {
    return is_refused(count * size) ? NULL : real_calloc(count, size);
}

UNCHECKED void *realloc(void *block, size_t size) {
    return is_refused(size) ? NULL : real_realloc(block, size);
}

UNCHECKED int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = is_refused(size) ? NULL : real_memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

#endif
