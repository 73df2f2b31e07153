/* _curses, on ncurses: the screen as a whole, and the constants. */
#include <limits.h>

#include "pyvm/modules/optional/_curses/screen.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/runtime/threads/lock.h"

Started curses_started;
Type *curses_error;

DEFINE_STRUCT_SEQUENCE(version_type, "curses.ncurses_version", "A release of ncurses.",
                       .fields = "major minor patch", .sealed = true);

bool curses_require(Started stage) {
    static const char *const steps[] = {[STARTED_TERMINAL] = "(at least) setupterm",
                                        [STARTED_SCREEN] = "initscr",
                                        [STARTED_COLORS] = "start_color"};
    if (stage == STARTED_COLORS && curses_started < STARTED_SCREEN) stage = STARTED_SCREEN;
    return curses_started >= stage ||
           raise_error(curses_error, "must call %s() first", steps[stage]);
}

Value curses_check(int status, const char *function) {
    return status == ERR ? raise_error(curses_error, "%s() returned ERR", function) : NONE;
}

Value curses_bytes(const char *text) {
    return text ? bytes_from(text, (ssize_t)strlen(text)) : NONE;
}

bool curses_attributes(Value value, attr_t *attributes) {
    int64_t number;
    if (!value_to_int64(value, &number)) return false;
    *attributes = (attr_t)number;
    return true;
}

bool curses_character(Value value, chtype *character) {
    int64_t number, largest = is_int(value) ? UINT_MAX : is_str(value) ? SCHAR_MAX : UCHAR_MAX;
    if (is_bytes(value) && as_bytes(value)->length == 1)
        number = as_bytes(value)->data[0];
    else if (is_str(value) && str_length(value) == 1)
        number = str_character(value, 0);
    else if (!is_int(value))
        return raise_error(TypeError, "expect int or bytes or str of length 1, got %T", value);
    else if (!value_to_int64(value, &number))
        return false;
    *character = (chtype)number;
    return (number >= 0 && number <= largest) ||
           raise_error(OverflowError, "character doesn't fit in chtype");
}

#define X(name) {#name, name},

/* clang-format off */
static const IntConstant constants[] = {
    X(ERR) X(OK) X(KEY_MIN) X(KEY_MAX) X(A_ALTCHARSET) X(A_ATTRIBUTES) X(A_BLINK) X(A_BOLD)
    X(A_CHARTEXT) X(A_COLOR) X(A_DIM) X(A_HORIZONTAL) X(A_INVIS) X(A_ITALIC) X(A_LEFT) X(A_LOW)
    X(A_NORMAL) X(A_PROTECT) X(A_REVERSE) X(A_RIGHT) X(A_STANDOUT) X(A_TOP) X(A_UNDERLINE)
    X(A_VERTICAL) X(COLOR_BLACK) X(COLOR_BLUE) X(COLOR_CYAN) X(COLOR_GREEN) X(COLOR_MAGENTA)
    X(COLOR_RED) X(COLOR_WHITE) X(COLOR_YELLOW) X(ALL_MOUSE_EVENTS) X(REPORT_MOUSE_POSITION)
    X(BUTTON_ALT) X(BUTTON_CTRL) X(BUTTON_SHIFT)
#define BUTTON(n) X(BUTTON##n##_PRESSED) X(BUTTON##n##_RELEASED) X(BUTTON##n##_CLICKED) \
    X(BUTTON##n##_DOUBLE_CLICKED) X(BUTTON##n##_TRIPLE_CLICKED)
    BUTTON(1) BUTTON(2) BUTTON(3) BUTTON(4) BUTTON(5)
    {0},
};

/* These are known only once the screen is. */
static bool add_line_characters(Value module) {
    const IntConstant characters[] = {
        X(ACS_BBSS) X(ACS_BLOCK) X(ACS_BOARD) X(ACS_BSBS) X(ACS_BSSB) X(ACS_BSSS) X(ACS_BTEE)
        X(ACS_BULLET) X(ACS_CKBOARD) X(ACS_DARROW) X(ACS_DEGREE) X(ACS_DIAMOND) X(ACS_GEQUAL)
        X(ACS_HLINE) X(ACS_LANTERN) X(ACS_LARROW) X(ACS_LEQUAL) X(ACS_LLCORNER) X(ACS_LRCORNER)
        X(ACS_LTEE) X(ACS_NEQUAL) X(ACS_PI) X(ACS_PLMINUS) X(ACS_PLUS) X(ACS_RARROW) X(ACS_RTEE)
        X(ACS_S1) X(ACS_S3) X(ACS_S7) X(ACS_S9) X(ACS_SBBS) X(ACS_SBSB) X(ACS_SBSS) X(ACS_SSBB)
        X(ACS_SSBS) X(ACS_SSSB) X(ACS_SSSS) X(ACS_STERLING) X(ACS_TTEE) X(ACS_UARROW)
        X(ACS_ULCORNER) X(ACS_URCORNER) X(ACS_VLINE)
        {0},
    };
    return module_add_constants(module, characters);
}
/* clang-format on */

#undef X

static bool add_size(Value module) {
    return module_add_steal(module, "LINES", small_int(LINES)) &&
           module_add_steal(module, "COLS", small_int(COLS));
}

/* The package `curses` keeps copies of the two numbers. */
static Value publish_size(Value module, const Arg *args) {
    OWNED Value package = import_module("curses");
    if (package && !is_module(package)) return raise_error(TypeError, "curses is not a module");
    return none_or_failure(package && add_size(package) && add_size(module));
}

/* initscr() would end the process where it finds no terminal. */
static Value start_screen(Value module, const Arg *args) {
    if (curses_started >= STARTED_SCREEN) {
        refresh();
    } else {
        if (!newterm(NULL, stdout, stdin))
            return raise_error(curses_error, "initscr: could not find terminal");
        def_prog_mode();
        curses_started = STARTED_SCREEN;
    }
    return add_line_characters(module) && add_size(module) ? window_new(stdscr, NULL) : FAILURE;
}

static Value resized(int status, Value module) {
    return curses_check(status, "resize_term") ? publish_size(module, NULL) : FAILURE;
}

static Value cursor_visibility(int previous) {
    return curses_check(previous, "curs_set") ? small_int(previous) : FAILURE;
}

static Value single_byte(char byte) {
    return bytes_from(&byte, 1);
}

static Value virtual_cursor(void) {
    int y = -1, x = -1;
    getsyx(y, x);
    return value_build("ii", y, x);
}

static int move_virtual_cursor(int y, int x) {
    setsyx(y, x);
    return OK;
}

#define STATUS(call) curses_check(call, &__func__[strlen("screen_")])
#define FLAG "flag: bool = True, /"
#define SIZE "nlines: int32, ncols: int32"

/* The functions that need a screen: name, parameters, result, summary. */
#define SCREEN_FUNCTIONS(X)                                                                        \
    X(baudrate, "", small_int(baudrate()), "Return the terminal's speed.")                         \
    X(beep, "", STATUS(beep()), "Sound the bell.")                                                 \
    X(can_change_color, "", bool_from(can_change_color()), "Tell whether colours can be defined.") \
    X(cbreak, FLAG, STATUS(args[0].truth ? cbreak() : nocbreak()), "Read keys as they come.")      \
    X(curs_set, "visibility: int32, /", cursor_visibility(curs_set(INT_ARG(0))),                   \
      "Set the cursor's visibility, and return the earlier one.")                                  \
    X(def_prog_mode, "", STATUS(def_prog_mode()), "Save the modes as the program's.")              \
    X(def_shell_mode, "", STATUS(def_shell_mode()), "Save the modes as the shell's.")              \
    X(delay_output, "ms: int32, /", STATUS(delay_output(INT_ARG(0))), "Put a pause in output.")    \
    X(doupdate, "", STATUS(doupdate()), "Bring the terminal up to date.")                          \
    X(echo, FLAG, STATUS(args[0].truth ? echo() : noecho()), "Show what is typed.")                \
    X(endwin, "", STATUS(endwin()), "Give the terminal back as it was.")                           \
    X(erasechar, "", single_byte(erasechar()), "Return the character that erases.")                \
    X(flash, "", STATUS(flash()), "Flash the screen.")                                             \
    X(flushinp, "", STATUS(flushinp()), "Drop unread input.")                                      \
    X(getsyx, "", virtual_cursor(), "Return the position of the virtual cursor.")                  \
    X(halfdelay, "tenths: int32, /", STATUS(halfdelay(INT_ARG(0))), "Wait only so long for keys.") \
    X(has_colors, "", bool_from(has_colors()), "Tell whether the terminal has colours.")           \
    X(has_ic, "", bool_from(has_ic()), "Tell whether it can insert characters.")                   \
    X(has_il, "", bool_from(has_il()), "Tell whether it can insert lines.")                        \
    X(has_key, "key: int32, /", bool_from(has_key(INT_ARG(0))), "Tell whether it has a key.")      \
    X(intrflush, "flag: bool, /", STATUS(intrflush(NULL, args[0].truth)),                          \
      "Have an interrupt drop waiting output.")                                                    \
    X(is_term_resized, SIZE ", /", bool_from(is_term_resized(INT_ARG(0), INT_ARG(1))),             \
      "Tell whether this size is a change.")                                                       \
    X(isendwin, "", bool_from(isendwin()), "Tell whether endwin is in force.")                     \
    X(killchar, "", single_byte(killchar()), "Return the character that erases a line.")           \
    X(longname, "", curses_bytes(longname()), "Return the terminal's description.")                \
    X(meta, "yes: bool, /", STATUS(meta(stdscr, args[0].truth)), "Allow input of eight bits.")     \
    X(mouseinterval, "interval: int32, /", small_int(mouseinterval(INT_ARG(0))),                   \
      "Set the longest time of a click, and return the earlier one.")                              \
    X(napms, "ms: int32, /", small_int(UNLOCKED(napms(INT_ARG(0)))), "Sleep for milliseconds.")    \
    X(newpad, SIZE ", /", window_new(newpad(INT_ARG(0), INT_ARG(1)), NULL), "Return a new pad.")   \
    X(newwin, SIZE ", begin_y: int32 = 0, begin_x: int32 = 0, /",                                  \
      window_new(newwin(INT_ARG(0), INT_ARG(1), INT_ARG(2), INT_ARG(3)), NULL),                    \
      "Return a new window.")                                                                      \
    X(nl, FLAG, STATUS(args[0].truth ? nl() : nonl()), "Read the return key as a newline.")        \
    X(nocbreak, "", STATUS(nocbreak()), "Undo cbreak.")                                            \
    X(noecho, "", STATUS(noecho()), "Undo echo.")                                                  \
    X(nonl, "", STATUS(nonl()), "Undo nl.")                                                        \
    X(noqiflush, "", (noqiflush(), NONE), "Undo qiflush.")                                         \
    X(noraw, "", STATUS(noraw()), "Undo raw.")                                                     \
    X(qiflush, FLAG, (args[0].truth ? qiflush() : noqiflush(), NONE),                              \
      "Have the keys that send signals empty the queues.")                                         \
    X(raw, FLAG, STATUS(args[0].truth ? raw() : noraw()), "Read even the keys that send signals.") \
    X(reset_prog_mode, "", STATUS(reset_prog_mode()), "Restore the program's modes.")              \
    X(reset_shell_mode, "", STATUS(reset_shell_mode()), "Restore the shell's modes.")              \
    X(resetty, "", STATUS(resetty()), "Restore the modes that savetty saved.")                     \
    X(resize_term, SIZE ", /", resized(resize_term(INT_ARG(0), INT_ARG(1)), module),               \
      "Give the windows a new size.")                                                              \
    X(resizeterm, SIZE ", /", resized(resizeterm(INT_ARG(0), INT_ARG(1)), module),                 \
      "Give the windows a new size, and report KEY_RESIZE.")                                       \
    X(savetty, "", STATUS(savetty()), "Save the terminal's modes.")                                \
    X(setsyx, "y: int32, x: int32, /", STATUS(move_virtual_cursor(INT_ARG(0), INT_ARG(1))),        \
      "Move the virtual cursor.")                                                                  \
    X(termattrs, "", small_int(termattrs()), "Return the attributes that the terminal has.")       \
    X(termname, "", curses_bytes(termname()), "Return the terminal's name.")                       \
    X(typeahead, "fd: int32, /", STATUS(typeahead(INT_ARG(0))),                                    \
      "Choose the file whose input interrupts an update.")

#define X(name, parameters, result, doc)                                                           \
    static Value screen_##name(Value module, const Arg *args) {                                    \
        return curses_require(STARTED_SCREEN) ? (result) : FAILURE;                                \
    }
SCREEN_FUNCTIONS(X)
#undef X

static Value use_one_line(Value module, const Arg *args) {
    filter();
    return NONE;
}

static Value use_environment(Value module, const Arg *args) {
    use_env(args[0].truth);
    return NONE;
}

static Value get_tab_size(Value module, const Arg *args) {
    return small_int(TABSIZE);
}

static Value set_tab_size(Value module, const Arg *args) {
    if (INT_ARG(0) <= 0) return raise_error(ValueError, "size must be > 0");
    return curses_check(set_tabsize(INT_ARG(0)), "set_tabsize");
}

#define ENTRY(name, parameters, result, doc) {#name "(" parameters ")", screen_##name, doc},

static const NativeDef functions[] = {
    {"initscr()", start_screen, "Take over the terminal, and return the window that covers it."},
    {"update_lines_cols()", publish_size, "Bring LINES and COLS up to date."},
    {"filter()", use_one_line, "Have initscr take only one line."},
    {"use_env(flag: bool, /)", use_environment, "Have initscr obey LINES and COLUMNS."},
    {"get_tabsize()", get_tab_size, "Return the distance between tab stops."},
    {"set_tabsize(size: int32, /)", set_tab_size, "Set the distance between tab stops."},
    SCREEN_FUNCTIONS(ENTRY){0},
};

/* The library calls the function keys KEY_F(1) and so on. */
static bool add_keys(Value module) {
    for (int key = KEY_MIN; key < KEY_MAX; key++) {
        const char *known = keyname(key);
        char name[32];
        size_t length = 0;
        for (; known && *known && length + 1 < sizeof name; known++)
            if (*known != '(' && *known != ')') name[length++] = *known;
        name[length] = '\0';
        if (length > 0 && !module_add_steal(module, name, small_int(key))) return false;
    }
    return true;
}

static bool initialize(Value module) {
    return module_add_exception(module, &curses_error, "_curses.error", Exception, NULL) &&
           module_add_functions(module, terminfo_functions) &&
           module_add_functions(module, color_functions) &&
           module_add_functions(module, input_functions) && add_keys(module) &&
           module_add_steal(module, "version", curses_bytes("2.2")) &&
           module_add_steal(module, "ncurses_version",
                            struct_sequence_build(&version_type, "iii", NCURSES_VERSION_MAJOR,
                                                  NCURSES_VERSION_MINOR, NCURSES_VERSION_PATCH));
}

DEFINE_MODULE(_curses) = {
    .name = "_curses",
    .doc = "Windows, keys and colours on a terminal.",
    .functions = functions,
    .types = (Type *const[]){&window_type, NULL},
    .constants = constants,
    .initialize = initialize,
};
