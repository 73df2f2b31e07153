/* The bits of co_flags, and those that say what each local slot of a code object holds. */
#pragma once

#define CODE_FLAGS(X)                                                                              \
    X(OPTIMIZED, 0x1)                                                                              \
    X(NEWLOCALS, 0x2)                                                                              \
    X(VARARGS, 0x4)                                                                                \
    X(VARKEYWORDS, 0x8)                                                                            \
    X(NESTED, 0x10)                                                                                \
    X(GENERATOR, 0x20)                                                                             \
    X(NOFREE, 0x40)                                                                                \
    X(COROUTINE, 0x80)                                                                             \
    X(ITERABLE_COROUTINE, 0x100)                                                                   \
    X(ASYNC_GENERATOR, 0x200)                                                                      \
    X(FUTURE_DIVISION, 0x20000)                                                                    \
    X(FUTURE_ABSOLUTE_IMPORT, 0x40000)                                                             \
    X(FUTURE_WITH_STATEMENT, 0x80000)                                                              \
    X(FUTURE_PRINT_FUNCTION, 0x100000)                                                             \
    X(FUTURE_UNICODE_LITERALS, 0x200000)                                                           \
    X(FUTURE_BARRY_AS_BDFL, 0x400000)                                                              \
    X(FUTURE_GENERATOR_STOP, 0x800000)                                                             \
    X(FUTURE_ANNOTATIONS, 0x1000000)                                                               \
    X(NO_MONITORING_EVENTS, 0x2000000)

typedef enum CodeFlag {
#define X(name, bit) CO_##name = (bit),
    CODE_FLAGS(X)
#undef X
} CodeFlag;

/* HIDDEN marks a variable of an inlined comprehension, which locals() leaves out. */
#define LOCAL_KINDS(X)                                                                             \
    X(HIDDEN, 0x10)                                                                                \
    X(VARIABLE, 0x20)                                                                              \
    X(CELL, 0x40)                                                                                  \
    X(FREE, 0x80)

typedef enum LocalKind {
#define X(name, bit) LOCAL_##name = (bit),
    LOCAL_KINDS(X)
#undef X
} LocalKind;
