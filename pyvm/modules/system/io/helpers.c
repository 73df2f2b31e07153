/* Errors, arguments and calls that all the classes of _io need. */
#include <errno.h>

#include "pyvm/modules/system/io/io.h"
#include "pyvm/objects/exceptions/details.h"

Type *io_unsupported_class(void) {
    static Type *made;
    if (made) return made;
    OWNED Value bases = TUPLE(as_value(OSError), as_value(ValueError));
    if (bases) made = exception_class_new("io.UnsupportedOperation", bases, NULL);
    return made;
}

void *raise_unsupported(const char *message) {
    Type *type = io_unsupported_class();
    return type ? raise_error(type, "%s", message) : NULL;
}

void *raise_closed_file(void) {
    return raise_error(ValueError, "I/O operation on closed file.");
}

bool io_size_slowly(Value argument, ssize_t *size) {
    *size = -1;
    if (argument == NONE) return true;
    if (value_has_index(argument)) return value_to_ssize(argument, OverflowError, size);
    return raise_error(TypeError, "argument should be integer or None, not '%T'", argument);
}

Value io_call_retrying(Value stream, Value name, const Call *call) {
    for (;;) {
        Value result = value_call_method(stream, name, call);
        if (result || !error_matches_errno(EINTR)) return result;
        error_clear();
    }
}

bool io_do(Value stream, Value name) {
    return discard_steal(value_call_method(stream, name, NO_ARGUMENTS));
}

int io_ask(Value stream, Value name) {
    return value_truth_steal(value_call_method(stream, name, NO_ARGUMENTS));
}

int io_is_closed(Value stream) {
    return value_truth_steal(value_get_attribute(stream, NAME(closed)));
}

static bool require(Value stream, Value name, const char *refusal) {
    OWNED Value answer = value_call_method(stream, name, NO_ARGUMENTS);
    return answer && (answer == TRUE || raise_unsupported(refusal));
}

bool io_require_readable(Value stream) {
    return require(stream, NAME(readable), "File or stream is not readable.");
}

bool io_require_writable(Value stream) {
    return require(stream, NAME(writable), "File or stream is not writable.");
}

bool io_require_seekable(Value stream) {
    return require(stream, NAME(seekable), "File or stream is not seekable.");
}

void io_close_chaining(Value stream) {
    Value earlier = error_take();
    release(value_call_method(stream, NAME(close), NO_ARGUMENTS));
    error_chain_steal(earlier);
}

void io_warn_unclosed(Value stream, Value source) {
    release(value_call_method(stream, NAME(_dealloc_warn), ARGUMENTS(source)));
    error_clear();
}

Value io_refuse_pickling(Value self, const Arg *args) {
    return raise_error(TypeError, "cannot pickle '%s' instances", type_short_name(type_of(self)));
}

Value io_return_false(Value self, const Arg *args) {
    return FALSE;
}

Value io_get_none(Value self) {
    return NONE;
}

Value io_saved_attributes(Value self) {
    OWNED Value dict = attributes_snapshot(self);
    return !dict || dict_length(dict) ? take(&dict) : NONE;
}

bool io_restore_attributes(Value self, Value saved, const char *ordinal) {
    if (saved == NONE) return true;
    if (!is_dict(saved))
        return raise_error(TypeError, "%s item of state should be a dict, got a %T", ordinal,
                           saved);
    OWNED Value dict = attributes_dict(self);
    return dict && dict_merge(dict, saved, MERGE_OVERRIDE);
}

Value io_describe(Value stream, const char *key, Value value) {
    int entered = repr_enter(stream);
    if (entered > 0)
        raise_error(RuntimeError, "reentrant call inside %s.__repr__", type_of(stream)->name);
    if (entered != 0) return FAILURE;
    Value description = str_printf(" %s=%R", key, value);
    repr_leave(stream);
    return description;
}

Value io_describe_attribute(Value stream, Value name) {
    OWNED Value value = NULL;
    if (value_find_attribute(stream, name, &value) < 0 && !error_catch(ValueError)) return FAILURE;
    return value ? io_describe(stream, str_utf8(name, NULL), value) : retain(EMPTY_STR);
}

bool io_saved_position(Value saved, const char *ordinal, ssize_t *position) {
    if (!is_int(saved))
        return raise_error(TypeError, "%s item of state must be an integer, not %T", ordinal,
                           saved);
    return value_to_ssize(saved, OverflowError, position) &&
           (*position >= 0 || raise_error(ValueError, "position value cannot be negative"));
}

Value io_line_or_end_steal(Value line) {
    if (!line || (is_str(line) && str_length(line))) return line;
    if (!is_str(line))
        raise_error(OSError, "readline() should have returned a str object, not '%T'", line);
    release(line);
    return NULL;
}
