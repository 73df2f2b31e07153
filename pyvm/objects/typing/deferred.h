/* A value in a type parameter or a `type` statement, which is worked out at its first use. */
#pragma once

#include "pyvm/objects/api.h"

typedef struct Deferred {
    Value value;    /* NULL until known */
    Value evaluate; /* a function, or NULL */
} Deferred;

/* `absent` is the result if there is neither. */
static inline Value deferred_get(Deferred *deferred, Value absent) {
    if (deferred->value || !deferred->evaluate)
        return retain(deferred->value ? deferred->value : absent);
    Value value = value_call(deferred->evaluate, NO_ARGUMENTS);
    if (value) replace(&deferred->value, value);
    return value;
}
