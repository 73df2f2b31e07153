/* SyntaxError. */
#include "pyvm/objects/exceptions/definition.h"
#include "pyvm/objects/text/str.h"

static SyntaxException *as_syntax_exception(Value value) {
    return (SyntaxException *)value;
}

/* `place` is (filename, lineno, offset, text[, end_lineno, end_offset]). */
static bool store_place(SyntaxException *error, Value place) {
    OWNED Value items = tuple_from_iterable(place);
    if (!items) return false;
    Value *fields[] = {&error->filename, &error->line,     &error->offset,
                       &error->text,     &error->end_line, &error->end_offset};
    ssize_t count = tuple_length(items);
    if (count < 4 || count > 6)
        return raise_error(TypeError, "function takes %s arguments (%zd given)",
                           count < 4 ? "at least 4" : "at most 6", count);
    for (ssize_t index = 0; index < (ssize_t)COUNT_OF(fields); index++)
        replace(fields[index], index < count ? tuple_peek(items, index) : NULL);
    if (count == 5)
        return raise_error(TypeError, "end_offset must be provided when end_lineno is provided");
    return true;
}

static Value syntax_error_init(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (!exception_initialize(self, call)) return FAILURE;
    SyntaxException *error = as_syntax_exception(self);
    if (call->count >= 1) replace(&error->message, call->items[0]);
    return none_or_failure(call->count != 2 || store_place(error, call->items[1]));
}

static Value base_name(Value path) {
    return str_substring(path, str_last_index(path, '/', str_length(path)) + 1, str_length(path));
}

static Value syntax_error_str(Value self) {
    const SyntaxException *error = as_syntax_exception(self);
    OWNED Value message = retain_or_none(error->message);
    OWNED Value line = error->line && is_exact_int(error->line) ? retain(error->line) : NULL;
    if (!error->filename || !is_str(error->filename))
        return line ? str_printf("%S (line %S)", message, line) : value_str(message);
    OWNED Value file = base_name(error->filename);
    if (!file) return FAILURE;
    if (!line) return str_printf("%S (%U)", message, file);
    return str_printf("%S (%U, line %S)", message, file, line);
}

static const NativeDef syntax_error_methods[] = {{"__init__(...)", syntax_error_init}, {0}};

static const MemberDef syntax_error_members[] = {
    EXCEPTION_MEMBER("msg", SyntaxException, message, "What is wrong."),
    EXCEPTION_MEMBER("filename", SyntaxException, filename, "The name of the source."),
    EXCEPTION_MEMBER("lineno", SyntaxException, line, "The line where the error starts."),
    EXCEPTION_MEMBER("offset", SyntaxException, offset, "The column where it starts, from 1."),
    EXCEPTION_MEMBER("text", SyntaxException, text, "The source of the line."),
    EXCEPTION_MEMBER("end_lineno", SyntaxException, end_line, "The line where the error ends."),
    EXCEPTION_MEMBER("end_offset", SyntaxException, end_offset, "The column after its end."),
    EXCEPTION_MEMBER("print_file_and_line", SyntaxException, print_file_and_line,
                     "Marks an exception whose report shows its place in the source."),
    {0},
};

DEFINE_EXCEPTION(SyntaxError, Exception, "The source is not valid Python.",
                 .size = sizeof(SyntaxException),
                 .references = FIELDS(SyntaxException, message, print_file_and_line),
                 .str = syntax_error_str, .methods = syntax_error_methods,
                 .members = syntax_error_members);
