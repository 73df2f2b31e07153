/* Colours, and the pairs of them that cells refer to. */
#include "pyvm/modules/optional/_curses/screen.h"

enum { FULL_INTENSITY = 1000 };

static bool check_color(int64_t number, bool allows_default) {
    if (number >= COLORS)
        return raise_error(ValueError, "Color number is greater than COLORS-1 (%d).", COLORS - 1);
    return number >= 0 || allows_default || raise_error(ValueError, "Color number is less than 0.");
}

static bool check_pair(int64_t number) {
    if (number >= COLOR_PAIRS)
        return raise_error(ValueError, "Color pair number is greater than COLOR_PAIRS-1 (%d).",
                           COLOR_PAIRS - 1);
    return number >= 0 || raise_error(ValueError, "Color pair number is less than 0.");
}

static bool check_intensity(int64_t amount) {
    if (amount > FULL_INTENSITY)
        return raise_error(ValueError, "Color component is greater than 1000");
    return amount >= 0 || raise_error(ValueError, "Color component is less than 0");
}

static Value start_colors(Value module, const Arg *args) {
    if (!curses_require(STARTED_SCREEN) || !curses_check(start_color(), "start_color"))
        return FAILURE;
    curses_started = STARTED_COLORS;
    return none_or_failure(module_add_steal(module, "COLORS", small_int(COLORS)) &&
                           module_add_steal(module, "COLOR_PAIRS", small_int(COLOR_PAIRS)));
}

static Value allow_default_colors(Value module, const Arg *args) {
    if (!curses_require(STARTED_COLORS)) return FAILURE;
    return curses_check(use_default_colors(), "use_default_colors");
}

static Value define_color(Value module, const Arg *args) {
    if (!curses_require(STARTED_COLORS) || !check_color(args[0].integer, false)) return FAILURE;
    for (int index = 1; index <= 3; index++)
        if (!check_intensity(args[index].integer)) return FAILURE;
    return curses_check(init_extended_color(INT_ARG(0), INT_ARG(1), INT_ARG(2), INT_ARG(3)),
                        "init_extended_color");
}

static Value define_pair(Value module, const Arg *args) {
    if (!curses_require(STARTED_COLORS) || !check_pair(args[0].integer) ||
        !check_color(args[1].integer, true) || !check_color(args[2].integer, true))
        return FAILURE;
    int foreground = args[1].integer < 0 ? -1 : INT_ARG(1),
        background = args[2].integer < 0 ? -1 : INT_ARG(2);
    return curses_check(init_extended_pair(INT_ARG(0), foreground, background),
                        "init_extended_pair");
}

static Value describe_color(Value module, const Arg *args) {
    int red, green, blue;
    if (!curses_require(STARTED_COLORS) || !check_color(args[0].integer, false) ||
        !curses_check(extended_color_content(INT_ARG(0), &red, &green, &blue),
                      "extended_color_content"))
        return FAILURE;
    return value_build("iii", red, green, blue);
}

static Value describe_pair(Value module, const Arg *args) {
    int foreground, background;
    if (!curses_require(STARTED_COLORS) || !check_pair(args[0].integer) ||
        !curses_check(extended_pair_content(INT_ARG(0), &foreground, &background),
                      "extended_pair_content"))
        return FAILURE;
    return value_build("ii", foreground, background);
}

static Value attribute_of_pair(Value module, const Arg *args) {
    return curses_require(STARTED_COLORS) ? small_int(COLOR_PAIR(INT_ARG(0))) : FAILURE;
}

static Value pair_of_attribute(Value module, const Arg *args) {
    return curses_require(STARTED_COLORS) ? small_int(PAIR_NUMBER(args[0].integer)) : FAILURE;
}

static Value has_extended_colors(Value module, const Arg *args) {
    return bool_from(true);
}

const NativeDef color_functions[] = {
    {"start_color()", start_colors, "Start using colours, and set COLORS and COLOR_PAIRS."},
    {"use_default_colors()", allow_default_colors, "Let -1 stand for the terminal's own colours."},
    {"init_color(color_number: bound, r: bound, g: bound, b: bound, /)", define_color,
     "Define a colour by intensities from 0 to 1000."},
    {"init_pair(pair_number: bound, fg: bound, bg: bound, /)", define_pair,
     "Define a pair of colours."},
    {"color_content(color_number: bound, /)", describe_color, "Return a colour's intensities."},
    {"pair_content(pair_number: bound, /)", describe_pair, "Return the colours of a pair."},
    {"color_pair(pair_number: int32, /)", attribute_of_pair, "Return the attribute for a pair."},
    {"pair_number(attr: bound, /)", pair_of_attribute, "Return the pair within an attribute."},
    {"has_extended_color_support()", has_extended_colors,
     "Tell whether there can be more than 256 pairs."},
    {0},
};
