/* Audit hooks. */
#include "pyvm/runtime/audit.h"

#include "pyvm/objects/api.h"

static Value hooks; /* a list that only grows, or NULL */

bool audit_add_hook(Value hook) {
    if (!hooks && !(hooks = list_new(1))) return false;
    return list_append(hooks, hook);
}

bool audit_is_active(void) {
    return hooks != NULL;
}

/* A hook is hidden from tracers unless it asks not to be. */
static bool call_hook(Value hook, Value event, Value arguments) {
    int is_traced = value_attribute_is_true(hook, NAME(__cantrace__));
    if (is_traced < 0) return false;
    current_thread->tracing_depth += !is_traced;
    OWNED Value result = value_call(hook, ARGUMENTS(event, arguments));
    current_thread->tracing_depth -= !is_traced;
    return result != NULL;
}

bool audit_raise(Value event, Value arguments) {
    for (ssize_t index = 0; hooks && index < list_length(hooks); index++)
        if (!call_hook(list_peek(hooks, index), event, arguments)) return false;
    return true;
}

/* A lone value is wrapped in a tuple, unless the format itself made one. */
static Value build_arguments(const char *format, va_list values) {
    if (!format || !*format) return retain(EMPTY_TUPLE);
    OWNED Value built = value_vbuild(format, values);
    return !built || strlen(format) > 1 ? take(&built) : TUPLE(built);
}

bool audit(const char *event, const char *format, ...) {
    /* An argument that is to be consumed must be, whoever listens. */
    if (LIKELY(!hooks) && !(format && strchr(format, 'V'))) return true;
    va_list values;
    va_start(values, format);
    OWNED Value arguments = build_arguments(format, values);
    va_end(values);
    if (!arguments || !hooks) return arguments != NULL;
    Value pending = error_take();
    OWNED Value name = str_from(event);
    if (!name || !audit_raise(name, arguments)) {
        release(pending);
        return false;
    }
    error_restore_steal(pending);
    return true;
}
