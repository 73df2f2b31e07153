/* Binding arguments by a signature where there is no method to declare it: in a `call` slot, or in
 * a constructor that has several forms. */
#pragma once

#include "pyvm/objects/functions/descriptors.h"

/* Runs a NativeBody on the arguments of a Call, as if it were declared with that signature. */
#define BIND_AND_CALL(signature, body, self, call)                                                 \
    ({                                                                                             \
        static const NativeDef bound_definition = {signature, body};                               \
        static Native bound_native = {&bound_definition, body, -1};                                \
        native_call(&bound_native, self, call);                                                    \
    })
