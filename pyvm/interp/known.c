/* Recognises built-ins by their definitions, whatever names a program has given them. */
#include "pyvm/interp/known.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/descriptors.h"

Value known_callables[KNOWN_COUNT];

static const struct {
    const Type *owner;
    const char *opening; /* of the signature */
} descriptions[KNOWN_COUNT] = {
#define X(constant, owner, name) [KNOWN_##constant] = {owner, name "("},
    KNOWN_CALLABLES(X)
#undef X
};

static bool is_builtin_function(Value callable) {
    if (!has_type(callable, &native_function_type)) return false;
    Value module = ((NativeFunction *)callable)->module;
    return module && is_str(module) && str_equal_ascii(module, "builtins");
}

Known known_identify(Value callable) {
    const Type *owner = NULL;
    const Native *native;
    if (has_type(callable, &native_method_type)) {
        owner = ((NativeMethod *)callable)->owner;
        native = ((NativeMethod *)callable)->native;
    } else if (is_builtin_function(callable)) {
        native = ((NativeFunction *)callable)->native;
    } else {
        return KNOWN_NOTHING;
    }
    const char *signature = native->definition->signature;
    for (Known known = KNOWN_NOTHING + 1; known < KNOWN_COUNT; known++) {
        const char *opening = descriptions[known].opening;
        if (descriptions[known].owner != owner || strncmp(signature, opening, strlen(opening)) != 0)
            continue;
        if (!known_callables[known]) known_callables[known] = retain(callable);
        return known_callables[known] == callable ? known : KNOWN_NOTHING;
    }
    return KNOWN_NOTHING;
}
