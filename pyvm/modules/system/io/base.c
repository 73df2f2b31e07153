/* _IOBase. It has no fields, so that it can be mixed with any class; that it has been closed is
 * kept in an attribute. */
#include "pyvm/modules/system/io/io.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/text/builder.h"

#define CLOSED_MARK NAME(__IOBase_closed)

static int has_closed_mark(Value self) {
    OWNED Value mark = NULL;
    return value_find_attribute(self, CLOSED_MARK, &mark);
}

static Value base_get_closed(Value self) {
    return bool_or_failure(has_closed_mark(self));
}

/* Asks `closed`, which a subclass may define. */
static bool require_open(Value self) {
    OWNED Value closed = NULL;
    int truth = value_find_attribute(self, NAME(closed), &closed);
    if (truth > 0) truth = value_truth(closed);
    return truth == 0 || (truth > 0 && raise_closed_file());
}

static Value io_base_close(Value self, const Arg *args) {
    int closed = has_closed_mark(self);
    if (closed) return none_or_failure(closed > 0);
    bool flushed = io_do(self, NAME(flush));
    Value earlier = error_take();
    bool marked = value_set_attribute(self, CLOSED_MARK, TRUE);
    error_chain_steal(earlier);
    return none_or_failure(flushed && marked);
}

static Value base_flush(Value self, const Arg *args) {
    int closed = has_closed_mark(self);
    return closed > 0 ? raise_closed_file() : none_or_failure(closed == 0);
}

/* A stream that cannot say whether it is closed was never set up, and is left alone. */
static void base_finalize(Value self) {
    int closed = io_is_closed(self);
    error_clear();
    if (closed != 0) return;
    if (!value_set_attribute(self, NAME(_finalizing), TRUE)) error_clear();
    if (!io_do(self, NAME(close))) report_unraisable(self, NULL);
}

static Value base_seek(Value self, const Arg *args) {
    return raise_unsupported("seek");
}

static Value base_truncate(Value self, const Arg *args) {
    return raise_unsupported("truncate");
}

static Value base_fileno(Value self, const Arg *args) {
    return raise_unsupported("fileno");
}

static Value base_tell(Value self, const Arg *args) {
    return value_call_method(self, NAME(seek), ARGUMENTS(small_int(0), small_int(1)));
}

static Value base_isatty(Value self, const Arg *args) {
    return require_open(self) ? FALSE : FAILURE;
}

static Value base_check_closed(Value self, const Arg *args) {
    return none_or_failure(require_open(self));
}

static Value base_check_readable(Value self, const Arg *args) {
    return io_require_readable(self) ? TRUE : FAILURE;
}

static Value base_check_writable(Value self, const Arg *args) {
    return io_require_writable(self) ? TRUE : FAILURE;
}

static Value base_check_seekable(Value self, const Arg *args) {
    return io_require_seekable(self) ? TRUE : FAILURE;
}

static Value base_iter(Value self) {
    return require_open(self) ? retain(self) : FAILURE;
}

static Value base_enter(Value self, const Arg *args) {
    return base_iter(self);
}

static Value base_exit(Value self, const Arg *args) {
    return value_call_method(self, NAME(close), NO_ARGUMENTS);
}

static Value call_for_bytes(Value self, Value name, ssize_t size) {
    OWNED Value result = io_call_retrying(self, name, ARGUMENTS(small_int(size)));
    if (!result || is_bytes(result)) return take(&result);
    return raise_error(OSError, "%U() should have returned a bytes object, not '%T'", name, result);
}

/* How much can be read without passing the end of the line; -1 on failure. */
static ssize_t peek_line_length(Value self) {
    OWNED Value ahead = call_for_bytes(self, NAME(peek), 1);
    if (!ahead) return -1;
    const Bytes *bytes = as_bytes(ahead);
    const uint8_t *newline = memchr(bytes->data, '\n', (size_t)bytes->length);
    return newline ? newline + 1 - bytes->data : bytes->length ? bytes->length : 1;
}

static Value base_readline(Value self, const Arg *args) {
    ssize_t limit;
    OWNED Value peek = NULL;
    if (!io_size(args[0].value, &limit) || value_find_attribute(self, NAME(peek), &peek) < 0)
        return FAILURE;
    BYTES_BUILDER(line);
    while ((limit < 0 || line.length < limit) && !line.failed) {
        ssize_t wanted = peek ? peek_line_length(self) : 1;
        if (wanted < 0) return FAILURE;
        if (limit >= 0 && wanted > limit - line.length) wanted = limit - line.length;
        OWNED Value piece = call_for_bytes(self, NAME(read), wanted);
        if (!piece) return FAILURE;
        const Bytes *bytes = as_bytes(piece);
        builder_append_bytes(&line, bytes->data, bytes->length);
        if (bytes->length == 0 || bytes->data[bytes->length - 1] == '\n') break;
    }
    return builder_finish(&line);
}

static Value base_next(Value self) {
    OWNED Value line = value_call_method(self, NAME(readline), NO_ARGUMENTS);
    return line && value_length(line) > 0 ? take(&line) : NULL;
}

static Value base_readlines(Value self, const Arg *args) {
    ssize_t hint, total = 0;
    if (!io_size(args[0].value, &hint)) return FAILURE;
    OWNED Value lines = list_new(0);
    if (!lines) return FAILURE;
    FOR_EACH (each, self) {
        if (!list_append(lines, each.item)) return FAILURE;
        if (hint <= 0) continue;
        ssize_t length = value_length(each.item);
        if (length < 0 || length > hint - total) break;
        total += length;
    }
    return error_pending() ? FAILURE : take(&lines);
}

static Value base_writelines(Value self, const Arg *args) {
    if (!require_open(self)) return FAILURE;
    FOR_EACH (each, args[0].value) {
        OWNED Value result = io_call_retrying(self, NAME(write), ARGUMENTS(each.item));
        if (!result) return FAILURE;
    }
    return none_or_failure(!error_pending());
}

static const NativeDef base_methods[] = {
    EMPTY_NEW_METHOD,
    {"__enter__()", base_enter},
    {"__exit__(*args)", base_exit},
    {"_checkClosed(*args)", base_check_closed},
    {"_checkReadable(*args)", base_check_readable},
    {"_checkSeekable(*args)", base_check_seekable},
    {"_checkWritable(*args)", base_check_writable},
    {"close()", io_base_close, "Flush the stream and close it, unless it is closed already."},
    {"fileno()", base_fileno, "Return the file descriptor beneath the stream."},
    {"flush()", base_flush, "Pass on whatever has been written and is still held."},
    {"isatty()", base_isatty, "Return whether the stream is a terminal."},
    {"readable()", io_return_false, "Return whether the stream can be read."},
    {"readline(size=-1, /)", base_readline, "Read one line, of at most size bytes."},
    {"readlines(hint=-1, /)", base_readlines,
     "Read lines until the end, or until they pass hint in size."},
    {"seek(offset, whence: int32 = 0, /)", base_seek, "Move to a position, and return it."},
    {"seekable()", io_return_false, "Return whether the position can be asked and changed."},
    {"tell()", base_tell, "Return the current position."},
    {"truncate(size=None, /)", base_truncate,
     "Cut the stream at size, or at the current position."},
    {"writable()", io_return_false, "Return whether the stream can be written."},
    {"writelines(lines, /)", base_writelines, "Write each item, adding no line ends."},
    {0},
};

static const PropertyDef base_properties[] = {
    {"closed", base_get_closed},
    DICT_PROPERTY,
    {0},
};

DEFINE_TYPE(io_base_type) = {
    TYPE_HEADER("_io._IOBase"),
    .doc = "The root of all stream classes.",
    .flags = IO_TYPE_FLAGS,
    .size = sizeof(Object),
    .finalize = base_finalize,
    .iter = base_iter,
    .next = base_next,
    .methods = base_methods,
    .properties = base_properties,
};
