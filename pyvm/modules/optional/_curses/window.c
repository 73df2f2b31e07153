/* A window or a pad. One that shares another's cells keeps that one alive. */
#include <langinfo.h>

#include "pyvm/modules/optional/_curses/screen.h"

enum { AREA_NUMBERS = 6, BORDER_PARTS = 8 };

Value window_new(WINDOW *handle, Value parent) {
    if (!handle) return raise_error(curses_error, "curses function returned NULL");
    OWNED Window *self = object_new(&window_type);
    if (!self) {
        if (handle != stdscr) delwin(handle);
        return FAILURE;
    }
    self->handle = handle;
    self->parent = retain_optional(parent);
    self->encoding = str_from(nl_langinfo(CODESET));
    return self->encoding ? as_value(take(&self)) : FAILURE;
}

/* The parent goes last: the library refuses to delete a window that has children. */
static void window_dispose(Value self) {
    if (window_handle(self) != stdscr) delwin(window_handle(self));
    release(((Window *)self)->parent);
    release(((Window *)self)->encoding);
}

static bool read_numbers(const Call *call, int first, int *numbers) {
    for (ssize_t index = first; index < call->count; index++)
        if (!value_to_int32(call->items[index], numbers++)) return false;
    return true;
}

static Value show(Value self, const Call *call, const char *name, int (*whole)(WINDOW *),
                  int (*part)(WINDOW *, int, int, int, int, int, int)) {
    WINDOW *window = window_handle(self);
    int area[AREA_NUMBERS] = {0};
    if (call->count == 0 && is_pad(window))
        return raise_error(curses_error, "%s() for a pad requires 6 arguments", name);
    if (call->count == 0) return curses_check(whole(window), name);
    if (call->count != AREA_NUMBERS || !is_pad(window))
        return raise_error(TypeError, "%s() takes no arguments, or 6 for a pad", name);
    if (!read_numbers(call, 0, area)) return FAILURE;
    return curses_check(part(window, area[0], area[1], area[2], area[3], area[4], area[5]), name);
}

static Value copy_cells(Value self, const Call *call, const char *name, bool skips_blanks) {
    int area[AREA_NUMBERS] = {0};
    if ((call->count != 1 && call->count != 1 + AREA_NUMBERS) ||
        !has_type(call->items[0], &window_type))
        return raise_error(TypeError, "%s() takes a window, and maybe 6 numbers", name);
    WINDOW *from = window_handle(self), *to = window_handle(call->items[0]);
    if (call->count == 1) return curses_check((skips_blanks ? overlay : overwrite)(from, to), name);
    if (!read_numbers(call, 1, area)) return FAILURE;
    return curses_check(
        copywin(from, to, area[0], area[1], area[2], area[3], area[4], area[5], skips_blanks),
        name);
}

/* Without a size, the child reaches to the parent's corner. */
static Value make_child(Value self, const Call *call,
                        WINDOW *(*make)(WINDOW *, int, int, int, int)) {
    int place[4] = {0};
    if (call->count != 2 && call->count != 4)
        return raise_error(TypeError, "a window within another requires 2 or 4 arguments");
    if (!read_numbers(call, 0, place + 4 - call->count)) return FAILURE;
    return window_new(make(window_handle(self), place[0], place[1], place[2], place[3]), self);
}

static bool read_characters(const Arg *args, int count, chtype *characters) {
    for (int index = 0; index < count; index++)
        if (!curses_character(args[index].value, &characters[index])) return false;
    return true;
}

static Value draw_border(WINDOW *window, const Arg *args) {
    chtype parts[BORDER_PARTS];
    if (!read_characters(args, BORDER_PARTS, parts)) return FAILURE;
    wborder(window, parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7]);
    return NONE;
}

static Value draw_box(WINDOW *window, const Arg *args) {
    chtype sides[2];
    if (!read_characters(args, 2, sides)) return FAILURE;
    box(window, sides[0], sides[1]);
    return NONE;
}

static Value with_cell(WINDOW *window, const Arg *args, const char *name,
                       int (*use)(WINDOW *, chtype)) {
    chtype character;
    if (!curses_character(args[0].value, &character)) return FAILURE;
    return curses_check(use(window, character | (attr_t)args[1].integer), name);
}

static int set_background(WINDOW *window, chtype cell) {
    wbkgdset(window, cell);
    return OK;
}

static Value is_line_touched(WINDOW *window, int line) {
    if (line < 0 || line >= getmaxy(window))
        return raise_error(TypeError, "is_linetouched: line number outside of boundaries");
    return bool_from((is_linetouched)(window, line));
}

#define METHOD_NAME (&__func__[strlen("method_")])
#define STATUS(call) curses_check(call, METHOD_NAME)
#define DONE(call) ((void)(call), NONE)
#define POINT(kind) value_build("ii", get##kind##y(window), get##kind##x(window))
#define SWITCH "flag: bool, /"
#define CELL "ch, attr: index = 0, /"
#define PLACE "y: int32, x: int32, /"

/* Name, parameters, result, summary. */
#define WINDOW_METHODS(X)                                                                          \
    X(attroff, "attr: index, /", STATUS(wattr_off(window, (attr_t)args[0].integer, NULL)),         \
      "Stop writing with attributes.")                                                             \
    X(attron, "attr: index, /", STATUS(wattr_on(window, (attr_t)args[0].integer, NULL)),           \
      "Start writing with attributes.")                                                            \
    X(attrset, "attr: index, /", STATUS((wattrset)(window, INT_ARG(0))),                           \
      "Write with just these attributes.")                                                         \
    X(bkgd, CELL, with_cell(window, args, METHOD_NAME, wbkgd), "Change every cell's background.")  \
    X(bkgdset, CELL, with_cell(window, args, METHOD_NAME, set_background),                         \
      "Set the background of what is written next.")                                               \
    X(border, "ls=0, rs=0, ts=0, bs=0, tl=0, tr=0, bl=0, br=0, /", draw_border(window, args),      \
      "Draw a frame from sides and corners.")                                                      \
    X(box, "verch=0, horch=0, /", draw_box(window, args), "Draw a frame from two sides.")          \
    X(clear, "", STATUS(wclear(window)), "Erase, and have the next refresh repaint.")              \
    X(clearok, SWITCH, STATUS(clearok(window, args[0].truth)), "Have the next refresh repaint.")   \
    X(clrtobot, "", STATUS(wclrtobot(window)), "Erase from the cursor to the end.")                \
    X(clrtoeol, "", STATUS(wclrtoeol(window)), "Erase from the cursor to the end of its line.")    \
    X(cursyncup, "", DONE(wcursyncup(window)), "Move the ancestors' cursors to this one.")         \
    X(deleteln, "", STATUS(wdeleteln(window)), "Delete the cursor's line.")                        \
    X(derwin, "*args", make_child(self, args[0].rest, derwin),                                     \
      "Return a part, placed within this window: [nlines, ncols,] y, x.")                          \
    X(echochar, CELL,                                                                              \
      with_cell(window, args, METHOD_NAME, is_pad(window) ? pechochar : wechochar),                \
      "Write a character, and refresh.")                                                           \
    X(enclose, PLACE, bool_from(wenclose(window, INT_ARG(0), INT_ARG(1))),                         \
      "Tell whether a place on the screen is inside.")                                             \
    X(erase, "", STATUS(werase(window)), "Blank every cell.")                                      \
    X(getbegyx, "", POINT(beg), "Return the place of the top left corner.")                        \
    X(getbkgd, "", small_int(getbkgd(window)), "Return the background.")                           \
    X(getmaxyx, "", POINT(max), "Return the height and the width.")                                \
    X(getparyx, "", POINT(par), "Return the place within the parent.")                             \
    X(getyx, "", POINT(cur), "Return the place of the cursor.")                                    \
    X(idcok, SWITCH, DONE(idcok(window, args[0].truth)), "Let the terminal shift characters.")     \
    X(idlok, SWITCH, STATUS(idlok(window, args[0].truth)), "Let the terminal shift lines.")        \
    X(immedok, SWITCH, DONE(immedok(window, args[0].truth)), "Refresh after every change.")        \
    X(insdelln, "nlines: int32, /", STATUS(winsdelln(window, INT_ARG(0))),                         \
      "Insert lines, or delete them for a negative number.")                                       \
    X(insertln, "", STATUS(winsertln(window)), "Insert a blank line.")                             \
    X(is_linetouched, "line: int32, /", is_line_touched(window, INT_ARG(0)),                       \
      "Tell whether a line has changed since the last refresh.")                                   \
    X(is_wintouched, "", bool_from(is_wintouched(window)), "Tell whether any line has changed.")   \
    X(keypad, SWITCH, STATUS(keypad(window, args[0].truth)), "Read special keys as numbers.")      \
    X(leaveok, SWITCH, STATUS(leaveok(window, args[0].truth)), "Let the cursor rest anywhere.")    \
    X(move, PLACE, STATUS(wmove(window, INT_ARG(0), INT_ARG(1))), "Move the cursor.")              \
    X(mvderwin, PLACE, STATUS(mvderwin(window, INT_ARG(0), INT_ARG(1))),                           \
      "Show another part of the parent.")                                                          \
    X(mvwin, PLACE, STATUS(mvwin(window, INT_ARG(0), INT_ARG(1))), "Move the window.")             \
    X(nodelay, SWITCH, STATUS(nodelay(window, args[0].truth)), "Never wait for a key.")            \
    X(notimeout, SWITCH, STATUS(notimeout(window, args[0].truth)),                                 \
      "Wait without limit for the rest of an escape.")                                             \
    X(noutrefresh, "*args", show(self, args[0].rest, METHOD_NAME, wnoutrefresh, pnoutrefresh),     \
      "Have the next doupdate show the window.")                                                   \
    X(overlay, "*args", copy_cells(self, args[0].rest, METHOD_NAME, true),                         \
      "Copy the cells that are not blank to another window.")                                      \
    X(overwrite, "*args", copy_cells(self, args[0].rest, METHOD_NAME, false),                      \
      "Copy the cells to another window.")                                                         \
    X(redrawln, "beg: int32, num: int32, /", STATUS(wredrawln(window, INT_ARG(0), INT_ARG(1))),    \
      "Have the next refresh repaint some lines.")                                                 \
    X(redrawwin, "", STATUS((redrawwin)(window)), "Have the next refresh repaint every line.")     \
    X(refresh, "*args", show(self, args[0].rest, METHOD_NAME, wrefresh, prefresh),                 \
      "Show the window now.")                                                                      \
    X(resize, "nlines: int32, ncols: int32, /", STATUS(wresize(window, INT_ARG(0), INT_ARG(1))),   \
      "Change the size.")                                                                          \
    X(scroll, "lines: int32 = 1, /", STATUS(wscrl(window, INT_ARG(0))), "Move the lines up.")      \
    X(scrollok, SWITCH, STATUS(scrollok(window, args[0].truth)), "Scroll at the last line.")       \
    X(setscrreg, "top: int32, bottom: int32, /",                                                   \
      STATUS(wsetscrreg(window, INT_ARG(0), INT_ARG(1))), "Choose the lines that scroll.")         \
    X(standend, "", DONE((wstandend)(window)), "Write without attributes.")                        \
    X(standout, "", DONE((wstandout)(window)), "Write with A_STANDOUT.")                           \
    X(subpad, "*args", method_subwin(self, args), "Return a part of a pad, as subwin does.")       \
    X(syncdown, "", DONE(wsyncdown(window)), "Count the ancestors' changes as this window's.")     \
    X(syncok, SWITCH, STATUS(syncok(window, args[0].truth)), "Call syncup after every change.")    \
    X(syncup, "", DONE(wsyncup(window)), "Count this window's changes as the ancestors'.")         \
    X(timeout, "delay: int32, /", DONE(wtimeout(window, INT_ARG(0))),                              \
      "Wait so many milliseconds for a key; without limit if negative.")                           \
    X(touchline, "start: int32, count: int32, changed: bool = True, /",                            \
      STATUS(wtouchln(window, INT_ARG(0), INT_ARG(1), args[2].truth)), "Mark lines as changed.")   \
    X(touchwin, "", STATUS((touchwin)(window)), "Mark every line as changed.")                     \
    X(untouchwin, "", STATUS((untouchwin)(window)), "Mark every line as unchanged.")

static Value method_subwin(Value self, const Arg *args) {
    return make_child(self, args[0].rest, is_pad(window_handle(self)) ? subpad : subwin);
}

#define X(name, parameters, result, doc)                                                           \
    static Value method_##name(Value self, const Arg *args) {                                      \
        __attribute__((unused)) WINDOW *window = window_handle(self);                              \
        return result;                                                                             \
    }
WINDOW_METHODS(X)
#undef X

#define ENTRY(name, parameters, result, doc) {#name "(" parameters ")", method_##name, doc},
#define POSITIONED_ENTRY(name, doc) {#name "(*args)", window_##name, doc},

static const NativeDef methods[] = {
    {"subwin(*args)", method_subwin, "Return a part, placed on the screen: [nlines, ncols,] y, x."},
    WINDOW_METHODS(ENTRY) POSITIONED_METHODS(POSITIONED_ENTRY){0},
};

static const MemberDef members[] = {
    {"encoding", offsetof(Window, encoding), .doc = "The encoding of the locale."},
    {0},
};

DEFINE_TYPE(window_type) = {
    TYPE_HEADER("_curses.window"),
    .doc = "A rectangle of cells on the terminal.",
    .size = sizeof(Window),
    .dispose = window_dispose,
    .methods = methods,
    .members = members,
};
