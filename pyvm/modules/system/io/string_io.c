/* StringIO. The contents are a string builder, so they are as narrow as what has been written. */
#include <unistd.h>

#include "pyvm/modules/system/io/io.h"
#include "pyvm/modules/system/io/newlines.h"

typedef struct StringIO {
    Object header;
    enum { UNINITIALIZED, OPEN, CLOSED } state;
    NewlineMode mode;
    NewlineFilter newlines;
    ssize_t position;
    Builder contents; /* started unless the state is UNINITIALIZED */
} StringIO;

static StringIO *as_string_io(Value value) {
    return (StringIO *)value;
}

static bool require_initialized(const StringIO *self) {
    return self->state != UNINITIALIZED ||
           raise_error(ValueError, "I/O operation on uninitialized object");
}

static bool require_open(const StringIO *self) {
    return LIKELY(self->state == OPEN) ||
           (require_initialized(self) && raise_error(ValueError, "I/O operation on closed file"));
}

static void drop_contents(Value value) {
    StringIO *self = as_string_io(value);
    if (self->state != UNINITIALIZED) builder_free(&self->contents);
    builder_start(&self->contents, FAMILY_STR);
}

static bool store(StringIO *self, Span text) {
    Builder *contents = &self->contents;
    if (text.length == 0) return true;
    if (self->position > INT64_MAX / 8 - text.length)
        return raise_error(OverflowError, "new position too large");
    ssize_t end = self->position + text.length,
            growth = end > contents->length ? end - contents->length : 0;
    if (!builder_reserve(contents, growth, span_storage_ceiling(text))) {
        contents->failed = false;
        return raise_memory_error();
    }
    if (self->position > contents->length)
        units_fill(builder_end(contents), contents->width, 0, self->position - contents->length);
    span_copy(contents->data + self->position * contents->width, contents->width, text);
    contents->length += growth;
    self->position = end;
    return true;
}

static bool write_text(StringIO *self, Value text) {
    if (self->mode == NEWLINE_LF) return store(self, str_span(text));
    OWNED Value translated = newline_is_universal(self->mode)
                                 ? newline_filter_steal(&self->newlines, retain(text),
                                                        self->mode == NEWLINE_TRANSLATED, true)
                                 : newline_expand(text, self->mode);
    return translated && store(self, str_span(translated));
}

Value string_io_write(Value value, const Arg *args) {
    StringIO *self = as_string_io(value);
    Value text = args[0].value;
    if (!is_str(text)) return raise_error(TypeError, "string argument expected, got '%T'", text);
    return require_open(self) && write_text(self, text) ? small_int(str_length(text)) : FAILURE;
}

/* The text from the position on, cut to `limit` unless that is negative. */
static Span upcoming(const StringIO *self, ssize_t limit) {
    ssize_t length = self->contents.length,
            start = self->position < length ? self->position : length;
    return span_slice(builder_span(&self->contents), start,
                      limit >= 0 && limit < length - start ? start + limit : length);
}

static Value take_text(StringIO *self, Span text) {
    Value result = span_value(text);
    if (result) self->position += text.length;
    return result;
}

static Value take_line(StringIO *self, ssize_t limit) {
    Span text = upcoming(self, limit);
    ssize_t length = newline_line_length(text, self->mode);
    return take_text(self, length ? span_slice(text, 0, length) : text);
}

static Value string_io_read(Value value, const Arg *args) {
    StringIO *self = as_string_io(value);
    ssize_t limit;
    if (!io_size(args[0].value, &limit) || !require_open(self)) return FAILURE;
    return take_text(self, upcoming(self, limit));
}

static Value string_io_readline(Value self, const Arg *args) {
    ssize_t limit;
    if (!io_size(args[0].value, &limit) || !require_open(as_string_io(self))) return FAILURE;
    return take_line(as_string_io(self), limit);
}

static Value string_io_next(Value self) {
    if (!require_open(as_string_io(self))) return FAILURE;
    return io_line_or_end_steal(has_type(self, &string_io_type)
                                    ? take_line(as_string_io(self), -1)
                                    : value_call_method(self, NAME(readline), NO_ARGUMENTS));
}

static Value string_io_getvalue(Value value, const Arg *args) {
    StringIO *self = as_string_io(value);
    return require_open(self) ? span_value(builder_span(&self->contents)) : FAILURE;
}

static Value string_io_seek(Value value, const Arg *args) {
    StringIO *self = as_string_io(value);
    int64_t offset = args[0].integer, whence = args[1].integer;
    if (!require_open(self)) return FAILURE;
    if (whence < SEEK_SET || whence > SEEK_END)
        return raise_error(ValueError, "Invalid whence (%ld, should be 0, 1 or 2)", whence);
    if (whence == SEEK_SET && offset < 0)
        return raise_error(ValueError, "Negative seek position %ld", offset);
    if (whence != SEEK_SET && offset != 0)
        return raise_error(OSError, "Can't do nonzero cur-relative seeks");
    if (whence != SEEK_CUR) self->position = whence == SEEK_END ? self->contents.length : offset;
    return int_from(self->position);
}

static Value string_io_tell(Value self, const Arg *args) {
    return require_open(as_string_io(self)) ? int_from(as_string_io(self)->position) : FAILURE;
}

static Value string_io_truncate(Value value, const Arg *args) {
    StringIO *self = as_string_io(value);
    ssize_t size;
    if (!io_size(args[0].value, &size) || !require_open(self)) return FAILURE;
    if (args[0].value == NONE) size = self->position;
    if (size < 0) return raise_error(ValueError, "Negative size value %zd", size);
    if (size == 0) drop_contents(value);
    if (size < self->contents.length) self->contents.length = size;
    return int_from(size);
}

static Value string_io_close(Value self, const Arg *args) {
    drop_contents(self);
    as_string_io(self)->state = CLOSED;
    return NONE;
}

static Value string_io_able(Value self, const Arg *args) {
    return require_open(as_string_io(self)) ? TRUE : FAILURE;
}

static Value string_io_get_closed(Value value) {
    StringIO *self = as_string_io(value);
    return require_initialized(self) ? bool_from(self->state == CLOSED) : FAILURE;
}

static Value string_io_get_line_buffering(Value self) {
    return require_open(as_string_io(self)) ? FALSE : FAILURE;
}

static Value string_io_get_newlines(Value value) {
    StringIO *self = as_string_io(value);
    return require_open(self) ? newline_filter_seen(&self->newlines) : FAILURE;
}

/* Leaves the stream open and empty. */
static bool restart(Value value, Value initial, Value newline) {
    StringIO *self = as_string_io(value);
    NewlineMode mode;
    if (!newline_mode_from(newline, &mode)) return false;
    if (initial != NONE && !is_str(initial))
        return raise_error(TypeError, "initial_value must be str or None, not %T", initial);
    drop_contents(value);
    self->state = OPEN;
    self->mode = mode;
    self->newlines = (NewlineFilter){0};
    self->position = 0;
    return true;
}

static Value string_io_initialize(Value self, const Arg *args) {
    Value initial = args[0].value;
    if (!restart(self, initial, args[1].value) ||
        (initial != NONE && !write_text(as_string_io(self), initial)))
        return FAILURE;
    as_string_io(self)->position = 0;
    return NONE;
}

static Value string_io_construct(const Call *call) {
    if (call->keywords || call->count > 1) return NOT_IMPLEMENTED;
    OWNED Value self = object_new(&string_io_type);
    const Arg args[] = {{call->count ? call->items[0] : NONE}, {LITERAL("\n")}};
    return self && string_io_initialize(self, args) ? take(&self) : FAILURE;
}

static Value string_io_get_state(Value value, const Arg *args) {
    StringIO *self = as_string_io(value);
    OWNED Value contents = string_io_getvalue(value, NULL);
    OWNED Value newline = contents ? newline_mode_value(self->mode) : NULL;
    if (!newline) return FAILURE;
    return value_build("vvnV", contents, newline, self->position, io_saved_attributes(value));
}

static Value string_io_set_state(Value value, const Arg *args) {
    StringIO *self = as_string_io(value);
    Value state = args[0].value;
    if (self->state == CLOSED && !require_open(self)) return FAILURE;
    if (!is_tuple(state) || tuple_length(state) < 4)
        return raise_error(TypeError, "%T.__setstate__ argument should be 4-tuple, got %T", value,
                           state);
    Value contents = tuple_peek(state, 0);
    ssize_t position;
    /* The contents were translated when they were first written. */
    bool is_set = restart(value, contents, tuple_peek(state, 1)) &&
                  (contents == NONE || store(self, str_span(contents))) &&
                  io_saved_position(tuple_peek(state, 2), "third", &position);
    if (is_set) self->position = position;
    return none_or_failure(is_set && io_restore_attributes(value, tuple_peek(state, 3), "fourth"));
}

/* Only a subclass can have anything to do at closing. */
static void string_io_finalize(Value self) {
    if (type_of(self)->flags & TYPE_HEAP) io_base_type.finalize(self);
}

static const NativeDef string_io_methods[] = {
    {"__init__(initial_value='', newline='\\n')", string_io_initialize},
    {"__getstate__()", string_io_get_state},
    {"__setstate__(state, /)", string_io_set_state},
    {"close()", string_io_close, "Drop the contents, and refuse further use."},
    {"getvalue()", string_io_getvalue, "Return all the contents."},
    {"read(size=-1, /)", string_io_read, "Read size characters, or until the end."},
    {"readable()", string_io_able, "Return True."},
    {"readline(size=-1, /)", string_io_readline, "Read one line, of at most size characters."},
    {"seek(pos: index, whence: int32 = 0, /)", string_io_seek,
     "Move to a position, and return it."},
    {"seekable()", string_io_able, "Return True."},
    {"tell()", string_io_tell, "Return the current position."},
    {"truncate(pos=None, /)", string_io_truncate,
     "Cut the contents at pos, or at the current position."},
    {"writable()", string_io_able, "Return True."},
    {"write(s, /)", string_io_write, "Write a string, and return its length."},
    {0},
};

static const PropertyDef string_io_properties[] = {
    {"closed", string_io_get_closed},
    {"line_buffering", string_io_get_line_buffering},
    {"newlines", string_io_get_newlines},
    {0},
};

DEFINE_TYPE(string_io_type) = {
    TYPE_HEADER("_io.StringIO"),        .doc = "A stream of text in memory.",
    .base = &text_io_base_type,         .flags = IO_TYPE_FLAGS,
    .size = sizeof(StringIO),           .clear = drop_contents,
    .finalize = string_io_finalize,     .next = string_io_next,
    .construct = string_io_construct,   .methods = string_io_methods,
    .properties = string_io_properties,
};
