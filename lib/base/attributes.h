/* Short names for the compiler attributes that the project uses. */
#pragma once

#ifndef DEBUG_BUILD
#define DEBUG_BUILD 0
#endif

#define MUST_USE __attribute__((warn_unused_result))
#define COLD __attribute__((cold, noinline))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
