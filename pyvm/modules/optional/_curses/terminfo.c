/* What a terminal can do, from the terminfo database. */
#include "pyvm/modules/optional/_curses/screen.h"
#include "pyvm/objects/core/native/convert.h"
#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/str.h"

#include <term.h>

enum { PARAMETER_COUNT = 9 };

static int output_descriptor(void) {
    Value stream = sys_attribute_peek(NAME(stdout));
    if (stream && stream != NONE) return value_to_descriptor(stream);
    raise_error(curses_error, "lost sys.stdout");
    return -1;
}

static Value set_up_terminal(Value module, const Arg *args) {
    int descriptor = args[1].integer == -1 ? output_descriptor() : (int)args[1].integer, status;
    if (error_pending()) return FAILURE;
    if (curses_started >= STARTED_TERMINAL) return NONE;
    if (setupterm(args[0].text, descriptor, &status) == ERR)
        return raise_error(curses_error, "setupterm: could not find %s",
                           status == 0 ? "terminal" : "terminfo database");
    curses_started = STARTED_TERMINAL;
    return NONE;
}

static Value get_flag(Value module, const Arg *args) {
    return curses_require(STARTED_TERMINAL) ? small_int(tigetflag(args[0].text)) : FAILURE;
}

static Value get_number(Value module, const Arg *args) {
    return curses_require(STARTED_TERMINAL) ? small_int(tigetnum(args[0].text)) : FAILURE;
}

static Value get_string(Value module, const Arg *args) {
    if (!curses_require(STARTED_TERMINAL)) return FAILURE;
    const char *text = tigetstr(args[0].text);
    return text == (char *)-1 ? NONE : curses_bytes(text);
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
    if (!curses_require(STARTED_TERMINAL)) return FAILURE;
    const char *pattern = bytes_text(args[0].value).data;
    const Call *given = args[1].rest;
    int numbers[PARAMETER_COUNT] = {0};
    if (takes_string(pattern) || given->count > PARAMETER_COUNT)
        return raise_error(curses_error, "tparm: only up to nine numbers are supported");
    for (ssize_t index = 0; index < given->count; index++)
        if (!value_to_int32(given->items[index], &numbers[index])) return FAILURE;
    const char *text = tiparm(pattern, numbers[0], numbers[1], numbers[2], numbers[3], numbers[4],
                              numbers[5], numbers[6], numbers[7], numbers[8]);
    return text ? curses_bytes(text) : raise_error(curses_error, "tparm() returned NULL");
}

static Value put_string(Value module, const Arg *args) {
    if (!curses_require(STARTED_TERMINAL)) return FAILURE;
    return curses_check(putp(bytes_text(args[0].value).data), "putp");
}

const NativeDef terminfo_functions[] = {
    {"setupterm(term: text? = None, fd: int32 = -1)", set_up_terminal,
     "Load the description of a terminal, by default that of TERM."},
    {"tigetflag(capname: text, /)", get_flag, "Return a capability that is true or false."},
    {"tigetnum(capname: text, /)", get_number, "Return a capability that is a number."},
    {"tigetstr(capname: text, /)", get_string, "Return a capability's bytes, or None."},
    {"tparm(pattern: bytes, /, *numbers)", fill_parameters,
     "Return a capability with its parameters filled in."},
    {"putp(string: bytes, /)", put_string, "Write a capability to standard output."},
    {0},
};
