/* The built-in functions and methods that the interpreter or the JIT does in place. */
#pragma once

#include "pyvm/objects/core/type.h"

/* X(constant, the type that has it as a method, or else the module that has it, its name) */
#define KNOWN_CALLABLES(X)                                                                         \
    X(ABS, NULL, "builtins", "abs")                                                                \
    X(ALL, NULL, "builtins", "all")                                                                \
    X(ANY, NULL, "builtins", "any")                                                                \
    X(CHR, NULL, "builtins", "chr")                                                                \
    X(DIVMOD, NULL, "builtins", "divmod")                                                          \
    X(ISINSTANCE, NULL, "builtins", "isinstance")                                                  \
    X(LEN, NULL, "builtins", "len")                                                                \
    X(MAX, NULL, "builtins", "max")                                                                \
    X(MIN, NULL, "builtins", "min")                                                                \
    X(ORD, NULL, "builtins", "ord")                                                                \
    X(SORTED, NULL, "builtins", "sorted")                                                          \
    X(SUM, NULL, "builtins", "sum")                                                                \
    X(COS, NULL, "math", "cos")                                                                    \
    X(EXP, NULL, "math", "exp")                                                                    \
    X(SIN, NULL, "math", "sin")                                                                    \
    X(SQRT, NULL, "math", "sqrt")                                                                  \
    X(DICT_GET, &dict_type, NULL, "get")                                                           \
    X(DICT_ITEMS, &dict_type, NULL, "items")                                                       \
    X(DICT_KEYS, &dict_type, NULL, "keys")                                                         \
    X(DICT_POP, &dict_type, NULL, "pop")                                                           \
    X(DICT_VALUES, &dict_type, NULL, "values")                                                     \
    X(LIST_APPEND, &list_type, NULL, "append")                                                     \
    X(STR_JOIN, &str_type, NULL, "join")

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
