/* Calling error handlers. The simplest standard ones are carried out here, with no exception made;
 * the others get one exception object, which is updated for each later fault. */
#include "pyvm/objects/text/codecs/recovery.h"

#include "lib/constant/repr.h"
#include "lib/unicode/utf8.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/text/codec.h"

static Remedy remedy_named(const char *errors) {
    static const char *const names[] = {[REMEDY_IGNORE] = "ignore",
                                        [REMEDY_REPLACE] = "replace",
                                        [REMEDY_SURROGATE_ESCAPE] = "surrogateescape",
                                        [REMEDY_BACKSLASH] = "backslashreplace",
                                        [REMEDY_XML_REFERENCE] = "xmlcharrefreplace"};
    for (Remedy remedy = REMEDY_IGNORE; errors && remedy < REMEDY_OTHER; remedy++)
        if (*errors == *names[remedy] && strcmp(errors, names[remedy]) == 0) return remedy;
    return REMEDY_OTHER;
}

static Value exception_new_steal(Type *type, const char *encoding, Value input, ssize_t start,
                                 ssize_t end, const char *reason) {
    OWNED Value arguments = value_build("sVnns", encoding, input, start, end, reason);
    return arguments ? value_call_unpacked(as_value(type), arguments, NULL) : FAILURE;
}

static bool exception_update(Value exception, ssize_t start, ssize_t end, const char *reason) {
    UnicodeException *self = (UnicodeException *)exception;
    self->start = start;
    self->end = end;
    Value text = str_from(reason);
    if (text) replace_steal(&self->reason, text);
    return text != FAILURE;
}

static Value call_handler(Value *handler, const char *errors, Value exception) {
    if (!errors || strcmp(errors, "strict") == 0) return raise_exception_steal(retain(exception));
    if (!*handler && !(*handler = codec_lookup_error(errors))) return FAILURE;
    return value_call(*handler, ARGUMENTS(exception));
}

static bool is_pair(Value result) {
    return is_tuple(result) && tuple_length(result) == 2;
}

static bool read_position(Value result, ssize_t length, ssize_t *position) {
    if (!value_to_ssize(tuple_peek(result, 1), NULL, position)) return false;
    if (*position < 0) *position += length;
    return (*position >= 0 && *position <= length) ||
           raise_error(IndexError, "position %zd from error handler out of bounds", *position);
}

static bool decode_without_handler(Decoding *self, ssize_t start, ssize_t end) {
    if (!self->remedy) self->remedy = remedy_named(self->errors);
    if (self->remedy == REMEDY_REPLACE) {
        builder_append_character(self->out, UNICODE_REPLACEMENT);
    } else if (self->remedy == REMEDY_SURROGATE_ESCAPE && end == start + 1 &&
               self->bytes[start] > CEILING_ASCII) {
        builder_append_character(self->out, ESCAPED_BYTE_BASE + self->bytes[start]);
    } else if (self->remedy != REMEDY_IGNORE) {
        return false;
    }
    self->position = end;
    return true;
}

static bool reload_input(Decoding *self) {
    Value input = ((UnicodeException *)self->exception)->object;
    if (!input) return raise_error(TypeError, "object attribute not set");
    if (!is_bytes(input)) return raise_error(TypeError, "object attribute must be bytes");
    self->bytes = as_bytes(input)->data;
    self->length = as_bytes(input)->length;
    replace(&self->replaced_input, input);
    return true;
}

bool decoding_recover(Decoding *self, ssize_t start, ssize_t end, const char *reason) {
    if (decode_without_handler(self, start, end)) return true;
    if (!self->exception) {
        self->exception =
            exception_new_steal(UnicodeDecodeError, self->encoding,
                                bytes_from(self->bytes, self->length), start, end, reason);
        if (!self->exception) return false;
    } else if (!exception_update(self->exception, start, end, reason)) {
        return false;
    }
    OWNED Value result = call_handler(&self->handler, self->errors, self->exception);
    if (!result) return false;
    if (!is_pair(result) || !is_str(tuple_peek(result, 0)))
        return raise_error(TypeError, "decoding error handler must return (str, int) tuple");
    if (!reload_input(self) || !read_position(result, self->length, &self->position)) return false;
    builder_append_str(self->out, tuple_peek(result, 0));
    return !self->out->failed || raise_memory_error();
}

bool write_ascii_replacement(Encoder *encoder, Value replacement) {
    if (is_str(replacement) && !as_str(replacement)->is_ascii) return false;
    builder_append_span(encoder->out, span_of(replacement));
    return true;
}

static void write_escape(Builder *out, uint32_t character) {
    char storage[32];
    SCOPED_BUFFER escape = BUFFER_OVER(storage);
    repr_append_escape(&escape, character);
    builder_append_span(out, ascii_span(escape.data, (ssize_t)escape.length));
}

static void write_xml_reference(Builder *out, uint32_t character) {
    builder_append_ascii(out, "&#");
    builder_append_integer(out, character);
    builder_append_character(out, ';');
}

static bool encode_without_handler(Encoder *self, ssize_t start, ssize_t end) {
    if (!self->remedy) self->remedy = remedy_named(self->errors);
    bool writes_ascii = self->write_replacement == write_ascii_replacement;
    if (writes_ascii && self->remedy == REMEDY_REPLACE) {
        builder_append_repeated(self->out, '?', end - start);
    } else if (writes_ascii && self->remedy == REMEDY_BACKSLASH) {
        for (ssize_t index = start; index < end; index++)
            write_escape(self->out, str_character(self->string, index));
    } else if (writes_ascii && self->remedy == REMEDY_XML_REFERENCE) {
        for (ssize_t index = start; index < end; index++)
            write_xml_reference(self->out, str_character(self->string, index));
    } else if (self->remedy != REMEDY_IGNORE) {
        return false;
    }
    self->position = end;
    return true;
}

bool encoder_recover(Encoder *self, ssize_t start, ssize_t end, const char *reason) {
    if (encode_without_handler(self, start, end)) return true;
    if (!self->exception) {
        self->exception = exception_new_steal(UnicodeEncodeError, self->encoding,
                                              retain(self->string), start, end, reason);
        if (!self->exception) return false;
    } else if (!exception_update(self->exception, start, end, reason)) {
        return false;
    }
    OWNED Value result = call_handler(&self->handler, self->errors, self->exception);
    if (!result) return false;
    if (!is_pair(result) || !has_type_flag(tuple_peek(result, 0), TYPE_IS_STR | TYPE_IS_BYTES))
        return raise_error(TypeError, "encoding error handler must return (str/bytes, int) tuple");
    if (!read_position(result, str_length(self->string), &self->position)) return false;
    if (self->write_replacement(self, tuple_peek(result, 0)))
        return !self->out->failed || raise_memory_error();
    if (!error_pending() && exception_update(self->exception, start, end, reason))
        raise_exception_steal(retain(self->exception));
    return false;
}
