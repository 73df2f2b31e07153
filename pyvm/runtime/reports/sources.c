/* Remembered source. linecache is told of it only once a program has imported that. */
#include "pyvm/runtime/reports/sources.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/code.h"
#include "pyvm/runtime/compile.h"
#include "pyvm/runtime/import/import.h"

enum { ENTRY_CODE, ENTRY_TEXT, ENTRY_SHOWN_NAME };

static Value entries; /* a list of tuples, or NULL */
static ssize_t handed_over;

bool sources_remember(Value code, Value text, Value shown_name) {
    if (!entries && !(entries = list_new(1))) return false;
    return list_append_steal(entries, TUPLE(code, text, shown_name)) && sources_hand_over();
}

/* Early 3.13 libraries key the source by file name, and later ones by code object. */
static bool register_entry(Value cache, Value entry) {
    Value code = tuple_peek(entry, ENTRY_CODE), dict = module_dict_peek(cache);
    OWNED Value function = retain_optional(dict_peek_name(dict, NAME(_register_code)));
    if (!function) return true;
    Value key = dict_peek_name(dict, NAME(_interactive_cache)) ? code : as_code(code)->filename;
    return discard_steal(value_call(function, ARGUMENTS(key, tuple_peek(entry, ENTRY_TEXT),
                                                        tuple_peek(entry, ENTRY_SHOWN_NAME))));
}

bool sources_hand_over(void) {
    OWNED Value cache = retain_optional(imported_module_peek(NAME(linecache)));
    while (entries && cache && is_module(cache) && handed_over < list_length(entries))
        if (!register_entry(cache, list_peek(entries, handed_over++))) return false;
    return true;
}

Value source_text_line(Value text, int line) {
    OWNED Value lines = value_call_method(text, NAME(split), ARGUMENTS(LITERAL("\n")));
    error_clear();
    return lines && line >= 1 && line <= list_length(lines) ? retain(list_peek(lines, line - 1))
                                                            : NULL;
}

Value sources_line(Value code, int line) {
    Value filename = as_code(code)->filename;
    for (ssize_t index = 0; entries && index < list_length(entries); index++) {
        Value entry = list_peek(entries, index);
        if (as_code(tuple_peek(entry, ENTRY_CODE))->filename == filename)
            return source_text_line(tuple_peek(entry, ENTRY_TEXT), line);
    }
    return source_file_line(filename, line);
}
