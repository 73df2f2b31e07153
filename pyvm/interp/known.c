/* Recognises built-ins by their definitions, whatever names a program has given them. */
#include "pyvm/interp/known.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/descriptors.h"

Value known_callables[KNOWN_COUNT];

static const struct {
    const Type *owner;
    const char *module;
    const char *opening; /* of the signature */
} descriptions[KNOWN_COUNT] = {
#define X(constant, owner, module, name) [KNOWN_##constant] = {owner, module, name "("},
    KNOWN_CALLABLES(X)
#undef X
};

static bool is_from(Value function, const char *name) {
    Value module = ((NativeFunction *)function)->module;
    return module && is_str(module) && str_equal_ascii(module, name);
}

static Known search(Value callable) {
    const Type *owner = NULL;
    const Native *native;
    if (has_type(callable, &native_method_type)) {
        owner = ((NativeMethod *)callable)->owner;
        native = ((NativeMethod *)callable)->native;
    } else if (has_type(callable, &native_function_type)) {
        native = ((NativeFunction *)callable)->native;
    } else {
        return KNOWN_NOTHING;
    }
    const char *signature = native->definition->signature;
    for (Known known = KNOWN_NOTHING + 1; known < KNOWN_COUNT; known++) {
        const char *opening = descriptions[known].opening;
        if (descriptions[known].owner != owner || opening[0] != signature[0] ||
            strncmp(signature, opening, strlen(opening)) != 0)
            continue;
        if (!owner && !is_from(callable, descriptions[known].module)) continue;
        if (!known_callables[known]) known_callables[known] = retain(callable);
        return known_callables[known] == callable ? known : KNOWN_NOTHING;
    }
    return KNOWN_NOTHING;
}

Known known_identify(Value callable) {
    static uint8_t guesses[61];
    uint8_t *guess = &guesses[value_bits(callable) / sizeof(Value) % COUNT_OF(guesses)];
    if (known_callables[*guess] != callable) *guess = (uint8_t)search(callable);
    return *guess;
}
