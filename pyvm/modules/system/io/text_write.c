/* Writing text. ASCII goes into the pending bytes as it is, with no bytes object made. */
#include "pyvm/modules/system/io/streams.h"
#include "pyvm/modules/system/io/text.h"

static bool pass_on(TextWrapper *self, Value bytes) {
    OWNED Value buffer = text_buffer(self);
    return buffer && discard_steal(io_call_retrying(buffer, NAME(write), ARGUMENTS(bytes)));
}

static bool pass_on_copy(TextWrapper *self, const void *data, size_t size) {
    OWNED Value bytes = bytes_from(data, (ssize_t)size);
    return bytes && pass_on(self, bytes);
}

bool text_drain(TextWrapper *self) {
    size_t size = self->pending.length;
    self->pending.length = 0;
    if (size == 0 || pass_on_copy(self, self->pending.data, size)) return true;
    /* The flush that follows a program drops its errors, so the text must last until the next. */
    if (error_matches(MemoryError) && !self->pending.length && size <= self->pending.capacity)
        self->pending.length = size;
    return false;
}

static Value encode(TextWrapper *self, Value text) {
    OWNED Value encoder = retain_optional(self->encoder), errors = retain(self->errors);
    if (!encoder) return core_encode(self->decoder.codec, text, str_utf8(errors, NULL));
    OWNED Value bytes = value_call_method(encoder, NAME(encode), ARGUMENTS(text));
    if (!bytes || is_bytes(bytes)) return take(&bytes);
    return raise_error(TypeError, "encoder should return a bytes object, not '%T'", bytes);
}

static ALWAYS_INLINE bool hold(TextWrapper *self, Span bytes) {
    Buffer *pending = &self->pending;
    if (!buffer_reserve(pending, (size_t)bytes.length)) {
        pending->failed = false;
        return raise_memory_error();
    }
    copy_bytes(pending->data + pending->length, bytes.data, (size_t)bytes.length);
    pending->length += (size_t)bytes.length;
    return ((ssize_t)pending->length < self->chunk_size && !self->write_through) ||
           text_drain(self);
}

static NOINLINE bool emit_whole(TextWrapper *self, Value encoded, Span bytes) {
    /* Another thread may add more while the buffer takes these. */
    while (self->pending.length)
        if (!text_drain(self)) return false;
    return is_bytes(encoded) ? pass_on(self, encoded)
                             : pass_on_copy(self, bytes.data, (size_t)bytes.length);
}

/* `encoded` is a bytes, or a str of ASCII. */
static ALWAYS_INLINE bool emit(TextWrapper *self, Value encoded) {
    Span bytes = span_of(encoded);
    return LIKELY(bytes.length < self->chunk_size) ? hold(self, bytes)
                                                   : emit_whole(self, encoded, bytes);
}

static NOINLINE bool encode_and_emit(TextWrapper *self, Value text) {
    OWNED Value expanded = newline_expand(text, self->newline);
    OWNED Value encoded = expanded ? encode(self, expanded) : NULL;
    return encoded && emit(self, encoded);
}

static bool flush_if_line_ends(TextWrapper *self, Value text) {
    if (newline_find(str_span(text), '\n') < 0 && newline_find(str_span(text), '\r') < 0)
        return true;
    return text_drain(self) && discard_steal(text_call_buffer(self, NAME(flush), NO_ARGUMENTS));
}

Value text_write(Value value, const Arg *args) {
    TextWrapper *self = as_text_wrapper(value);
    Value text = args[0].value;
    if (!text_require_open(self)) return FAILURE;
    if (!self->writable) return raise_unsupported("not writable");
    bool is_encoded = as_str(text)->is_ascii && !self->encoder && self->newline < NEWLINE_CR;
    if (!(is_encoded ? emit(self, text) : encode_and_emit(self, text))) return FAILURE;
    if (self->line_buffering && !flush_if_line_ends(self, text)) return FAILURE;
    /* Where there is no position to keep, as on a socket, what was read ahead is still to come. */
    if (self->chunk_input) text_forget_input(self);
    if (self->readable && !decoder_reset(&self->decoder)) return FAILURE;
    return small_int(str_length(text));
}

static bool has_native_write(Value stream, const Type *type) {
    return has_type(stream, type) && !attributes_peek(attributes_of(stream), NAME(write));
}

bool io_only_gathers(Value stream) {
    const TextWrapper *self = as_text_wrapper(stream);
    return has_native_write(stream, &text_wrapper_type) && !self->line_buffering &&
           !self->write_through && !self->encoder;
}

bool io_write_text(Value stream, Value text) {
    if (has_native_write(stream, &text_wrapper_type)) return text_write(stream, &(Arg){text});
    if (has_native_write(stream, &string_io_type)) return string_io_write(stream, &(Arg){text});
    return discard_steal(value_call_method(stream, NAME(write), ARGUMENTS(text)));
}

Value text_flush(Value value, const Arg *args) {
    TextWrapper *self = as_text_wrapper(value);
    if (!text_require_open(self)) return FAILURE;
    self->can_tell = self->seekable;
    return text_drain(self) ? text_call_buffer(self, NAME(flush), NO_ARGUMENTS) : FAILURE;
}
