/* The methods of a window that write or read at the cursor. Each may be given y and x first. */
#include <wchar.h>

#include "pyvm/modules/optional/_curses/screen.h"
#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/str.h"
#include "pyvm/runtime/threads/lock.h"

enum { LONGEST_LINE = 2047 };

/* Moves the cursor if the arguments start with a position, and leaves the others in `rest`. */
static bool position(Value self, const Arg *args, const char *name, int fewest, int most,
                     Call *rest) {
    *rest = *args[0].rest;
    if (rest->count >= fewest && rest->count <= most) return true;
    if (rest->count < fewest + 2 || rest->count > most + 2)
        return raise_error(TypeError, "%s requires %d to %d arguments", name, fewest, most + 2);
    int y, x;
    if (!value_to_int32(rest->items[0], &y) || !value_to_int32(rest->items[1], &x)) return false;
    *rest = (Call){rest->items + 2, rest->count - 2};
    return curses_check(wmove(window_handle(self), y, x), name) != NULL;
}

static bool optional_attributes(const Call *call, int index, attr_t *attributes) {
    *attributes = A_NORMAL;
    return index >= call->count || curses_attributes(call->items[index], attributes);
}

static Value put_character(Value self, const Arg *args, const char *name,
                           int (*put)(WINDOW *, chtype),
                           int (*put_wide)(WINDOW *, const cchar_t *)) {
    Call rest;
    attr_t attributes;
    if (!position(self, args, name, 1, 2, &rest) || !optional_attributes(&rest, 1, &attributes))
        return FAILURE;
    if (is_str(rest.items[0]) && str_length(rest.items[0]) == 1) {
        cchar_t cell;
        wchar_t text[] = {(wchar_t)str_character(rest.items[0], 0), 0};
        setcchar(&cell, text, attributes, (short)PAIR_NUMBER(attributes), NULL);
        return curses_check(put_wide(window_handle(self), &cell), name);
    }
    chtype character;
    if (!curses_character(rest.items[0], &character)) return FAILURE;
    return curses_check(put(window_handle(self), character | attributes), name);
}

Value window_addch(Value self, const Arg *args) {
    return put_character(self, args, "addch", waddch, wadd_wch);
}

Value window_insch(Value self, const Arg *args) {
    return put_character(self, args, "insch", winsch, wins_wch);
}

static wchar_t *widen(Value string) {
    wchar_t *text = memory_allocate_array((size_t)str_length(string) + 1, sizeof *text);
    for (ssize_t index = 0; text && index <= str_length(string); index++)
        text[index] = (wchar_t)str_character(string, index);
    return text;
}

static Value write_string(WINDOW *window, Value string, int limit, bool inserts, const char *name) {
    if (is_bytes(string)) {
        Text text = bytes_text(string);
        if (strlen(text.data) != text.length) return raise_error(ValueError, "embedded null byte");
        return curses_check((inserts ? winsnstr : waddnstr)(window, text.data, limit), name);
    }
    if (!is_str(string)) return raise_error(TypeError, "expect bytes or str, got %T", string);
    FREED wchar_t *text = widen(string);
    if (!text) return FAILURE;
    if (wcslen(text) != (size_t)str_length(string))
        return raise_error(ValueError, "embedded null character");
    return curses_check((inserts ? wins_nwstr : waddnwstr)(window, text, limit), name);
}

static Value put_string(Value self, const Arg *args, const char *name, bool has_limit,
                        bool inserts) {
    Call rest;
    attr_t attributes;
    int limit = -1, required = 1 + has_limit;
    if (!position(self, args, name, required, required + 1, &rest) ||
        (has_limit && !value_to_int32(rest.items[1], &limit)) ||
        !optional_attributes(&rest, required, &attributes))
        return FAILURE;
    WINDOW *window = window_handle(self);
    if (rest.count == required) return write_string(window, rest.items[0], limit, inserts, name);
    int usual = getattrs(window);
    (wattrset)(window, (int)attributes);
    Value result = write_string(window, rest.items[0], limit, inserts, name);
    (wattrset)(window, usual);
    return result;
}

Value window_addstr(Value self, const Arg *args) {
    return put_string(self, args, "addstr", false, false);
}

Value window_addnstr(Value self, const Arg *args) {
    return put_string(self, args, "addnstr", true, false);
}

Value window_insstr(Value self, const Arg *args) {
    return put_string(self, args, "insstr", false, true);
}

Value window_insnstr(Value self, const Arg *args) {
    return put_string(self, args, "insnstr", true, true);
}

static Value draw_line(Value self, const Arg *args, const char *name,
                       int (*draw)(WINDOW *, chtype, int)) {
    Call rest;
    chtype character;
    attr_t attributes;
    int length;
    if (!position(self, args, name, 2, 3, &rest) || !curses_character(rest.items[0], &character) ||
        !value_to_int32(rest.items[1], &length) || !optional_attributes(&rest, 2, &attributes))
        return FAILURE;
    return curses_check(draw(window_handle(self), character | attributes, length), name);
}

Value window_hline(Value self, const Arg *args) {
    return draw_line(self, args, "hline", whline);
}

Value window_vline(Value self, const Arg *args) {
    return draw_line(self, args, "vline", wvline);
}

Value window_chgat(Value self, const Arg *args) {
    Call rest;
    attr_t attributes;
    int count = -1;
    if (!position(self, args, "chgat", 1, 2, &rest) ||
        (rest.count == 2 && !value_to_int32(rest.items[0], &count)) ||
        !curses_attributes(rest.items[rest.count - 1], &attributes))
        return FAILURE;
    WINDOW *window = window_handle(self);
    touchline(window, getcury(window), 1);
    short pair = (short)PAIR_NUMBER(attributes);
    return curses_check(wchgat(window, count, attributes & ~A_COLOR, pair, NULL), "chgat");
}

static bool position_only(Value self, const Arg *args, const char *name) {
    Call rest;
    return position(self, args, name, 0, 0, &rest);
}

Value window_delch(Value self, const Arg *args) {
    if (!position_only(self, args, "delch")) return FAILURE;
    return curses_check(wdelch(window_handle(self)), "delch");
}

Value window_inch(Value self, const Arg *args) {
    return position_only(self, args, "inch") ? small_int(winch(window_handle(self))) : FAILURE;
}

static Value raise_no_input(void) {
    return signals_check() ? raise_error(curses_error, "no input") : FAILURE;
}

Value window_getch(Value self, const Arg *args) {
    if (!position_only(self, args, "getch")) return FAILURE;
    return small_int(UNLOCKED(wgetch(window_handle(self))));
}

Value window_getkey(Value self, const Arg *args) {
    if (!position_only(self, args, "getkey")) return FAILURE;
    int key = UNLOCKED(wgetch(window_handle(self)));
    if (key == ERR) return raise_no_input();
    if (key < KEY_CODE_YES) return str_from_character((uint32_t)key);
    return str_from(keyname(key) ? keyname(key) : "");
}

Value window_get_wch(Value self, const Arg *args) {
    if (!position_only(self, args, "get_wch")) return FAILURE;
    wint_t key;
    int status = UNLOCKED(wget_wch(window_handle(self), &key));
    if (status == ERR) return raise_no_input();
    return status == KEY_CODE_YES ? small_int(key) : str_from_character(key);
}

static Value read_text(Value self, const Arg *args, const char *name,
                       int (*read)(WINDOW *, char *, int)) {
    Call rest;
    int limit = LONGEST_LINE;
    if (!position(self, args, name, 0, 1, &rest) ||
        (rest.count > 0 && !value_to_int32(rest.items[0], &limit)))
        return FAILURE;
    if (limit < 0) return raise_error(ValueError, "'n' must be nonnegative");
    char text[LONGEST_LINE + 1] = "";
    int status = read(window_handle(self), text, limit < LONGEST_LINE ? limit : LONGEST_LINE);
    return curses_bytes(status == ERR ? "" : text);
}

static int wait_for_line(WINDOW *window, char *text, int limit) {
    return UNLOCKED(wgetnstr(window, text, limit));
}

Value window_getstr(Value self, const Arg *args) {
    return read_text(self, args, "getstr", wait_for_line);
}

Value window_instr(Value self, const Arg *args) {
    return read_text(self, args, "instr", winnstr);
}
