/* Reading text. */
#include "pyvm/modules/system/io/text.h"

static ALWAYS_INLINE bool start_reading(TextWrapper *self) {
    return text_require_open(self) && (self->readable || raise_unsupported("not readable")) &&
           (!self->pending.length || text_drain(self));
}

/* The decoded text that has not been read, cut to `limit`. */
static ALWAYS_INLINE Span upcoming(const TextWrapper *self, ssize_t limit) {
    if (!self->decoded) return ascii_span("", 0);
    ssize_t start = self->decoded_used, rest = str_length(self->decoded) - start;
    return span_slice(str_span(self->decoded), start, start + (limit < rest ? limit : rest));
}

static Value take_text(TextWrapper *self, Span text) {
    Value result = span_value(text);
    if (result) self->decoded_used += text.length;
    return result;
}

static Value fetch(TextWrapper *self, Value name, const Call *call) {
    OWNED Value buffer = text_buffer(self);
    OWNED Value input = buffer ? io_call_retrying(buffer, name, call) : NULL;
    if (!input || is_bytes(input)) return take(&input);
    if (value_has_buffer(input)) return bytes_from_object(input);
    return raise_error(TypeError,
                       "underlying %U() should have returned a bytes-like object, not '%T'", name,
                       input);
}

/* Replaces the decoded text with that of at least one more byte. 1, 0 at the end, or -1. */
static int read_chunk(TextWrapper *self, ssize_t wanted) {
    uint64_t flags = 0;
    OWNED Value undecoded = NULL;
    if (self->can_tell && !(undecoded = decoder_get_state(&self->decoder, &flags))) return -1;
    OWNED Value size = int_from(wanted > self->chunk_size ? wanted : self->chunk_size);
    OWNED Value input =
        size ? fetch(self, self->has_read1 ? NAME(read1) : NAME(read), ARGUMENTS(size)) : NULL;
    bool at_end = input && as_bytes(input)->length == 0;
    Value text = input ? decoder_decode(&self->decoder, input, at_end) : NULL;
    if (!text) return -1;
    at_end &= str_length(text) == 0;
    text_set_decoded_steal(self, text);
    if (undecoded) {
        self->chunk_flags = flags;
        replace_steal(&self->chunk_input, as_bytes(undecoded)->length
                                              ? bytes_type.concat(undecoded, input)
                                              : retain(input));
    }
    return error_pending() ? -1 : !at_end;
}

static Value read_all(TextWrapper *self) {
    OWNED Value input = fetch(self, NAME(read), NO_ARGUMENTS);
    OWNED Value rest = input ? decoder_decode(&self->decoder, input, true) : NULL;
    OWNED Value held = rest ? span_value(upcoming(self, INT64_MAX)) : NULL;
    if (!held) return FAILURE;
    text_forget_input(self);
    return str_concat(held, rest);
}

static void move_text(TextWrapper *self, Builder *out, Span text) {
    builder_append_span(out, text);
    self->decoded_used += text.length;
}

static NOINLINE Value read_across_chunks(TextWrapper *self, ssize_t size) {
    enum { LARGEST_REQUEST = 1 << 20 };
    STR_BUILDER(out);
    for (;;) {
        move_text(self, &out, upcoming(self, size - out.length));
        ssize_t missing = size - out.length;
        int more = missing && !out.failed
                       ? read_chunk(self, missing < LARGEST_REQUEST ? missing : LARGEST_REQUEST)
                       : 0;
        if (more <= 0) return more < 0 ? FAILURE : builder_finish(&out);
    }
}

Value text_read(Value value, const Arg *args) {
    TextWrapper *self = as_text_wrapper(value);
    ssize_t size;
    if (!io_size(args[0].value, &size) || !start_reading(self)) return FAILURE;
    if (size < 0) return read_all(self);
    Span text = upcoming(self, size);
    return text.length == size ? take_text(self, text) : read_across_chunks(self, size);
}

/* Whether a \r\n has been split between the line so far and the text after it. */
static bool completes_pair(const TextWrapper *self, Span line, Span text) {
    return self->newline == NEWLINE_CRLF && line.length && text.length &&
           span_at(line, line.length - 1) == '\r' && span_at(text, 0) == '\n';
}

static NOINLINE Value read_line_across_chunks(TextWrapper *self, ssize_t limit) {
    STR_BUILDER(line);
    for (;;) {
        Span text = upcoming(self, limit - line.length);
        ssize_t ending = completes_pair(self, builder_span(&line), text)
                             ? 1
                             : newline_line_length(text, self->newline);
        move_text(self, &line, ending ? span_slice(text, 0, ending) : text);
        if (ending || line.length == limit || line.failed) break;
        int more = read_chunk(self, 0);
        if (more < 0) return FAILURE;
        if (more) continue;
        text_forget_input(self);
        break;
    }
    return builder_finish(&line);
}

static Value read_line(TextWrapper *self, ssize_t limit) {
    if (!start_reading(self)) return FAILURE;
    Span text = upcoming(self, limit);
    ssize_t length = newline_line_length(text, self->newline);
    return length ? take_text(self, span_slice(text, 0, length))
                  : read_line_across_chunks(self, limit);
}

Value text_readline(Value self, const Arg *args) {
    return read_line(as_text_wrapper(self), args[0].integer < 0 ? INT64_MAX : args[0].integer);
}

Value text_next(Value value) {
    TextWrapper *self = as_text_wrapper(value);
    self->can_tell = false;
    Value line = io_line_or_end_steal(has_type(value, &text_wrapper_type)
                                          ? read_line(self, INT64_MAX)
                                          : value_call_method(value, NAME(readline), NO_ARGUMENTS));
    if (line || error_pending()) return line;
    release(take(&self->chunk_input));
    self->can_tell = self->seekable;
    return NULL;
}
