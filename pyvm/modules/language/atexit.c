/* The atexit module. */
#include "pyvm/objects/api.h"
#include "pyvm/runtime/program/shutdown.h"

enum { ENTRY_FUNCTION, ENTRY_ARGUMENTS, ENTRY_KEYWORDS };

static Value entries; /* a list of tuples, oldest first; None where one was unregistered */

static Value atexit_register(Value module, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count == 0)
        return raise_error(TypeError, "register() takes at least 1 argument (0 given)");
    if (!value_is_callable(call->items[0]))
        return raise_error(TypeError, "the first argument must be callable");
    Value entry =
        value_build("vVV", call->items[0], tuple_from_array(call->items + 1, call->count - 1),
                    call_keyword_dict(call));
    return list_append_steal(entries, entry) ? retain(call->items[0]) : FAILURE;
}

static Value atexit_unregister(Value module, const Arg *args) {
    for (ssize_t index = 0; index < list_length(entries); index++) {
        OWNED Value entry = retain(list_peek(entries, index));
        int equal =
            entry == NONE ? 0 : value_equal(tuple_peek(entry, ENTRY_FUNCTION), args[0].value);
        if (equal < 0) return FAILURE;
        if (equal && index < list_length(entries) && list_peek(entries, index) == entry)
            replace(&as_list(entries)->items[index], NONE);
    }
    while (list_length(entries) > 0 && list_peek(entries, list_length(entries) - 1) == NONE)
        release(list_pop(entries, list_length(entries) - 1));
    return NONE;
}

static void run_entries(void) {
    for (ssize_t index = list_length(entries); index-- > 0;) {
        OWNED Value entry = index < list_length(entries) ? retain(list_peek(entries, index)) : NONE;
        if (entry == NONE) continue;
        const Value *part = tuple_items(entry);
        OWNED Value result =
            value_call_unpacked(part[ENTRY_FUNCTION], part[ENTRY_ARGUMENTS], part[ENTRY_KEYWORDS]);
        if (!result)
            report_unraisable(NULL, "Exception ignored in atexit callback %R",
                              part[ENTRY_FUNCTION]);
    }
    list_clear(entries);
}

static Value atexit_run(Value module, const Arg *args) {
    run_entries();
    return NONE;
}

static Value atexit_clear(Value module, const Arg *args) {
    list_clear(entries);
    return NONE;
}

static Value atexit_count(Value module, const Arg *args) {
    ssize_t count = 0;
    for (ssize_t index = 0; index < list_length(entries); index++)
        count += list_peek(entries, index) != NONE;
    return small_int(count);
}

static const NativeDef functions[] = {
    {"register(... func, /, *args, **kwargs)", atexit_register,
     "Have a function called with some arguments at exit."},
    {"unregister(func, /)", atexit_unregister, "Take back each registration of a function."},
    {"_run_exitfuncs()", atexit_run, "Call the registered functions now, newest first."},
    {"_clear()", atexit_clear, "Forget the registered functions."},
    {"_ncallbacks()", atexit_count, "Return how many functions are registered."},
    {0},
};

static bool initialize(Value module) {
    if (!entries && !(entries = list_new(0))) return false;
    run_exit_functions = run_entries;
    return true;
}

DEFINE_MODULE(atexit) = {
    .name = "atexit",
    .doc = "Functions to call when the program ends.",
    .functions = functions,
    .initialize = initialize,
};
