/* The built-in functions and methods that the interpreter does in place. */
#pragma once

#include "pyvm/objects/core/type.h"

/* X(constant, the type that has it as a method or NULL for a built-in function, its name) */
#define KNOWN_CALLABLES(X)                                                                         \
    X(LEN, NULL, "len")                                                                            \
    X(ISINSTANCE, NULL, "isinstance")                                                              \
    X(LIST_APPEND, &list_type, "append")

typedef enum {
    KNOWN_NOTHING,
#define X(constant, ...) KNOWN_##constant,
    KNOWN_CALLABLES(X)
#undef X
        KNOWN_COUNT
} Known;

/* Each is NULL until `known_identify` has met it, and is kept alive from then on. */
extern Value known_callables[KNOWN_COUNT];

Known known_identify(Value callable);
