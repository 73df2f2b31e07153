/* Keys and the mouse, apart from any window. */
#include "pyvm/modules/optional/_curses/screen.h"

static Value name_of_key(Value module, const Arg *args) {
    if (!curses_require(STARTED_SCREEN)) return FAILURE;
    if (INT_ARG(0) < 0) return raise_error(ValueError, "invalid key number");
    const char *name = keyname(INT_ARG(0));
    return curses_bytes(name ? name : "");
}

static Value printable_form(Value module, const Arg *args) {
    chtype character;
    if (!curses_require(STARTED_SCREEN) || !curses_character(args[0].value, &character))
        return FAILURE;
    return curses_bytes(unctrl(character));
}

static Value push_key(Value module, const Arg *args) {
    chtype character;
    if (!curses_require(STARTED_SCREEN) || !curses_character(args[0].value, &character))
        return FAILURE;
    return curses_check(ungetch((int)character), "ungetch");
}

static Value push_character(Value module, const Arg *args) {
    Value given = args[0].value;
    int character;
    if (!curses_require(STARTED_SCREEN)) return FAILURE;
    if (is_str(given) && str_length(given) == 1)
        character = (int)str_character(given, 0);
    else if (!value_to_int32(given, &character))
        return FAILURE;
    return curses_check(unget_wch(character), "unget_wch");
}

static Value choose_mouse_events(Value module, const Arg *args) {
    if (!curses_require(STARTED_SCREEN)) return FAILURE;
    mmask_t previous = 0, available = mousemask((mmask_t)args[0].integer, &previous);
    return value_build("uu", (uint64_t)available, (uint64_t)previous);
}

static Value get_mouse_event(Value module, const Arg *args) {
    MEVENT event;
    if (!curses_require(STARTED_SCREEN) || !curses_check(getmouse(&event), "getmouse"))
        return FAILURE;
    return value_build("iiiiu", event.id, event.x, event.y, event.z, (uint64_t)event.bstate);
}

static Value push_mouse_event(Value module, const Arg *args) {
    MEVENT event = {(short)INT_ARG(0), INT_ARG(1), INT_ARG(2), INT_ARG(3),
                    (mmask_t)args[4].integer};
    if (!curses_require(STARTED_SCREEN)) return FAILURE;
    return curses_check(ungetmouse(&event), "ungetmouse");
}

static Value get_escape_delay(Value module, const Arg *args) {
    return small_int(ESCDELAY);
}

static Value set_escape_delay(Value module, const Arg *args) {
    if (INT_ARG(0) <= 0) return raise_error(ValueError, "ms must be > 0");
    return curses_check(set_escdelay(INT_ARG(0)), "set_escdelay");
}

const NativeDef input_functions[] = {
    {"keyname(key: int32, /)", name_of_key, "Return the name of a key."},
    {"unctrl(ch, /)", printable_form, "Return a printable form of a character."},
    {"ungetch(ch, /)", push_key, "Make this the next key that is read."},
    {"unget_wch(ch, /)", push_character, "Make this the next character that is read."},
    {"mousemask(newmask: index, /)", choose_mouse_events,
     "Choose the mouse events to report; return those granted and the earlier choice."},
    {"getmouse()", get_mouse_event, "Return the event behind KEY_MOUSE: id, x, y, z and buttons."},
    {"ungetmouse(id: int32, x: int32, y: int32, z: int32, bstate: index, /)", push_mouse_event,
     "Make this the next mouse event."},
    {"get_escdelay()", get_escape_delay, "Return how many milliseconds an escape waits for more."},
    {"set_escdelay(ms: int32, /)", set_escape_delay, "Set how long an escape waits for more."},
    {0},
};
