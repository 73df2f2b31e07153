/* print and input. They work through whatever sys.stdout and sys.stdin are at the time. */
#include <unistd.h>

#include "pyvm/modules/language/builtins/builtins.h"
#include "pyvm/modules/system/io/streams.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/native/convert.h"
#include "pyvm/objects/text/builder.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/reports/streams.h"

static Value required_stream(Value name) {
    Value stream = sys_attribute_peek(name);
    return stream ? retain(stream) : raise_error(RuntimeError, "lost sys.%U", name);
}

static bool write_text(Value file, Value value) {
    OWNED Value text = is_exact_str(value) ? retain(value) : value_str(value);
    return text && io_write_text(file, text);
}

static bool check_separator(Value text, const char *name) {
    return text == NONE || is_str(text) ||
           raise_error(TypeError, "%s must be None or a string, not %T", name, text);
}

static bool write_singly(Value file, const Call *values, Value separator, Value end) {
    for (ssize_t index = 0; index < values->count; index++)
        if ((index > 0 && !write_text(file, separator)) || !write_text(file, values->items[index]))
            return false;
    return write_text(file, end);
}

static bool is_short_ascii(Value value) {
    return is_exact_str(value) && as_str(value)->is_ascii && str_length(value) <= 256;
}

/* Whether showing and encoding the values can neither run a program's code nor be refused. */
static bool are_simple(const Call *values) {
    for (ssize_t index = 0; index < values->count; index++)
        if (is_object(values->items[index]) && !is_short_ascii(values->items[index])) return false;
    return true;
}

static bool write_joined(Value file, const Call *values, Value separator, Value end) {
    STR_BUILDER(out);
    for (ssize_t index = 0; index < values->count; index++) {
        Value value = values->items[index];
        if (is_small_int(value))
            builder_append_integer(&out, small_int_value(value));
        else if (is_object(value))
            builder_append_span(&out, str_span(value));
        else if (!builder_append_steal(&out, value_repr(value)))
            return false;
        builder_append_span(&out, str_span(index + 1 < values->count ? separator : end));
    }
    OWNED Value line = builder_finish(&out);
    return line && io_write_text(file, line);
}

static Value builtin_print(Value module, const Arg *args) {
    const Call *values = args[0].rest;
    Value separator = args[1].value, end = args[2].value;
    OWNED Value file =
        args[3].value == NONE ? required_stream(NAME(stdout)) : retain(args[3].value);
    if (!file || file == NONE) return take(&file);
    if (!check_separator(separator, "sep") || !check_separator(end, "end")) return FAILURE;
    if (separator == NONE) separator = LITERAL(" ");
    if (end == NONE) end = LITERAL("\n");
    bool joins = values->count > 1 && is_short_ascii(separator) && is_short_ascii(end) &&
                 are_simple(values) && io_only_gathers(file);
    if (!(joins ? write_joined : write_singly)(file, values, separator, end)) return FAILURE;
    return none_or_failure(!args[4].truth || stream_flush(file));
}

static Value input_stream(Value name) {
    Value stream = standard_stream(name);
    return stream ? stream : raise_error(RuntimeError, "input(): lost sys.%U", name);
}

static Value without_newline(Value line) {
    if (!is_str(line) && !is_bytes(line))
        return raise_error(TypeError, "object.readline() returned non-string");
    ssize_t length = is_str(line) ? str_length(line) : as_bytes(line)->length;
    if (length == 0) return raise_error(EOFError, "EOF when reading a line");
    if (is_str(line))
        return str_substring(line, 0, length - (str_character(line, length - 1) == '\n'));
    return bytes_from(as_bytes(line)->data, length - (as_bytes(line)->data[length - 1] == '\n'));
}

static bool is_terminal_at(Value stream, int descriptor) {
    bool is_there = isatty(descriptor) && value_to_descriptor(stream) == descriptor;
    error_clear();
    return is_there;
}

/* Once `readline` is imported, it reads from a terminal. None where it does not. */
static Value read_with_editor(Value input, Value output, Value prompt) {
    OWNED Value editor = retain_optional(imported_module_peek(NAME(readline)));
    if (!editor || !is_terminal_at(input, STDIN_FILENO) || !is_terminal_at(output, STDOUT_FILENO))
        return NONE;
    OWNED Value read = NULL;
    int found = value_find_attribute(editor, NAME(_read_line), &read);
    if (found <= 0) return none_or_failure(found == 0);
    if (!stream_flush(output)) error_clear();
    OWNED Value text = value_str(prompt);
    return text ? value_call(read, ARGUMENTS(text)) : FAILURE;
}

static Value read_plainly(Value input, Value output, Value prompt) {
    if (prompt != EMPTY_STR && !write_text(output, prompt)) return FAILURE;
    if (!stream_flush(output)) error_clear();
    OWNED Value line = value_call_method(input, NAME(readline), NO_ARGUMENTS);
    return line ? without_newline(line) : FAILURE;
}

static Value builtin_input(Value module, const Arg *args) {
    Value prompt = args[0].value;
    OWNED Value input = input_stream(NAME(stdin));
    OWNED Value output = input ? input_stream(NAME(stdout)) : FAILURE;
    OWNED Value errors = output ? input_stream(NAME(stderr)) : FAILURE;
    if (!errors || !audit("builtins.input", "(v)", prompt)) return FAILURE;
    if (!stream_flush(errors)) error_clear();
    OWNED Value text = read_with_editor(input, output, prompt);
    if (text == NONE) replace_steal(&text, read_plainly(input, output, prompt));
    return text && audit("builtins.input/result", "(v)", text) ? take(&text) : FAILURE;
}

const NativeDef builtin_console_functions[] = {
    {"print(*args, sep=' ', end='\\n', file=None, flush: bool = False)", builtin_print,
     "Write values to a file, by default sys.stdout."},
    {"input(prompt='', /)", builtin_input,
     "Show a prompt, and return a line of sys.stdin without its newline."},
    {0},
};
