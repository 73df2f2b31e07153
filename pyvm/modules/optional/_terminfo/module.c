/* _terminfo: the little of curses that the prompt's line editor needs. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/raw.h"

#include <term.h>

enum { PARAMETER_COUNT = 9 };

static Type *terminal_error;

static Value bytes_or_none(const char *text) {
    return text && text != (char *)-1 ? bytes_from(text, (ssize_t)strlen(text)) : NONE;
}

static Value set_up_terminal(Value module, const Arg *args) {
    int status;
    if (setupterm(args[0].text, (int)args[1].integer, &status) == 0) return NONE;
    return raise_error(terminal_error, "setupterm: could not find terminal");
}

static Value get_capability(Value module, const Arg *args) {
    return bytes_or_none(tigetstr(args[0].text));
}

/* Such a pattern would take one of the numbers for the address of a string. */
static bool takes_string(const char *pattern) {
    while ((pattern = strchr(pattern, '%'))) {
        pattern += 1 + strspn(pattern + 1, ":+-# .0123456789");
        if (*pattern == 's' || *pattern == 'l') return true;
    }
    return false;
}

static Value fill_parameters(Value module, const Arg *args) {
    const char *pattern = bytes_text(args[0].value).data;
    const Call *given = args[1].rest;
    int numbers[PARAMETER_COUNT] = {0};
    if (takes_string(pattern) || given->count > PARAMETER_COUNT)
        return raise_error(terminal_error, "tparm: only up to nine numbers are supported");
    for (ssize_t index = 0; index < given->count; index++)
        if (!value_to_int32(given->items[index], &numbers[index])) return FAILURE;
    const char *text = tiparm(pattern, numbers[0], numbers[1], numbers[2], numbers[3], numbers[4],
                              numbers[5], numbers[6], numbers[7], numbers[8]);
    return text ? bytes_or_none(text) : raise_error(terminal_error, "tparm() returned NULL");
}

static const NativeDef functions[] = {
    {"setupterm(term: text? = None, fd: int32 = 1)", set_up_terminal,
     "Load the description of a terminal, by default that of TERM."},
    {"tigetstr(capname: text, /)", get_capability, "Return a capability's bytes, or None."},
    {"tparm(pattern: bytes, /, *numbers)", fill_parameters,
     "Return a capability with its parameters filled in."},
    {0},
};

static bool initialize(Value module) {
    if (!terminal_error)
        terminal_error = exception_class_new("_terminfo.error", as_value(Exception), NULL);
    return module_add_steal(module, "error", retain_object(terminal_error));
}

DEFINE_MODULE(_terminfo) = {
    .name = "_terminfo",
    .doc = "What a terminal can do, from the terminfo database.",
    .functions = functions,
    .initialize = initialize,
};
