/* What the parts of _curses share. The library keeps one screen in a process, and so do they. */
#pragma once

#include "pyvm/objects/api.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>

/* In the body of a function: an argument that its signature converts to a C int. */
#define INT_ARG(index) ((int)args[index].integer)

/* How far a program has come in starting the library. Each stage includes those before it. */
typedef enum { STARTED_NOTHING, STARTED_TERMINAL, STARTED_SCREEN, STARTED_COLORS } Started;

typedef struct Window {
    Object header;
    Value parent; /* whose cells this one shares, or NULL */
    Value encoding;
    WINDOW *handle;
} Window;

extern Started curses_started;
extern Type *curses_error;
extern Type window_type;
extern const NativeDef terminfo_functions[], color_functions[], input_functions[];

/* Raises unless the library has come this far. */
MUST_USE bool curses_require(Started stage);
/* None, or the error for a function that returned ERR. */
Value curses_check(int status, const char *function);
/* None for NULL. */
Value curses_bytes(const char *text);
/* From an int, or a bytes or str of one narrow character. */
MUST_USE bool curses_character(Value value, chtype *character);
MUST_USE bool curses_attributes(Value value, attr_t *attributes);

/* Takes over a handle, which is NULL if making it failed. `parent` may be NULL. */
Value window_new(WINDOW *handle, Value parent);

static inline WINDOW *window_handle(Value self) {
    return ((Window *)self)->handle;
}

/* The methods that may start with a position. */
#define POSITIONED_METHODS(X)                                                                      \
    X(addch, "Write a character: [y, x,] ch[, attr].")                                             \
    X(addnstr, "Write at most n characters: [y, x,] str, n[, attr].")                              \
    X(addstr, "Write a string: [y, x,] str[, attr].")                                              \
    X(chgat, "Change the attributes of cells: [y, x,] [n,] attr.")                                 \
    X(delch, "Delete a character: [y, x].")                                                        \
    X(get_wch, "Wait for a character, or the number of a special key: [y, x].")                    \
    X(getch, "Wait for the number of a key: [y, x].")                                              \
    X(getkey, "Wait for a character, or the name of a special key: [y, x].")                       \
    X(getstr, "Read a line as bytes: [y, x,] [n].")                                                \
    X(hline, "Draw a line to the right: [y, x,] ch, n[, attr].")                                   \
    X(inch, "Return a cell's character and attributes: [y, x].")                                   \
    X(insch, "Insert a character: [y, x,] ch[, attr].")                                            \
    X(insnstr, "Insert at most n characters: [y, x,] str, n[, attr].")                             \
    X(insstr, "Insert a string: [y, x,] str[, attr].")                                             \
    X(instr, "Return the text of cells as bytes: [y, x,] [n].")                                    \
    X(vline, "Draw a line downward: [y, x,] ch, n[, attr].")

#define X(name, doc) Value window_##name(Value self, const Arg *args);
POSITIONED_METHODS(X)
#undef X
