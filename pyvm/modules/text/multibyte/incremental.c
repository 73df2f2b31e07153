/* The classes that convert piece by piece: incremental encoders and decoders, and streams. A
 * subclass names its codec in the attribute `codec`. A failed call leaves what is pending alone. */
#include "pyvm/modules/text/multibyte/codec.h"
#include "pyvm/objects/containers/walk.h"

enum { MAX_PENDING = 8, ENCODER_STATE_SIZE = 1 + MAX_PENDING + sizeof(ShiftState) };

typedef struct Incremental {
    Object header;
    Value errors;  /* a str */
    Value pending; /* input that waits for more: a str when encoding, and a bytes when decoding */
    Value stream;
    const MultibyteCodec *codec;
    ShiftState state;
} Incremental;

static Incremental *as_incremental(Value value) {
    return (Incremental *)value;
}

static Value create(Value type, const char *errors, Value stream, bool encodes) {
    OWNED Value codec = value_get_attribute(type, NAME(codec));
    if (!codec) return FAILURE;
    if (!has_type(codec, &multibyte_codec_type))
        return raise_error(TypeError, "codec is unexpected type");
    OWNED Incremental *self = object_new(as_type(type));
    if (!self || !(self->errors = str_from(errors ? errors : "strict"))) return FAILURE;
    self->codec = ((CodecObject *)codec)->codec;
    self->state = encodes ? self->codec->scheme->first_encoder_state
                          : self->codec->scheme->first_decoder_state;
    self->pending = encodes ? retain(EMPTY_STR) : bytes_new(0);
    self->stream = retain_optional(stream);
    return as_value(take(&self));
}

static Value encoder_create(Value type, const Arg *args) {
    return create(type, args[0].text, NULL, true);
}

static Value decoder_create(Value type, const Arg *args) {
    return create(type, args[0].text, NULL, false);
}

static Value writer_create(Value type, const Arg *args) {
    return create(type, args[1].text, args[0].value, true);
}

static Value reader_create(Value type, const Arg *args) {
    return create(type, args[1].text, args[0].value, false);
}

/* Keeps the __init__ of the base classes in `codecs` from running. */
static Value initialize_nothing(Value self, const Arg *args) {
    return NONE;
}

static Value get_errors(Value self) {
    return retain(as_incremental(self)->errors);
}

static bool set_errors(Value self, Value errors) {
    if (!errors) return raise_error(AttributeError, "cannot delete attribute");
    if (!is_str(errors)) return raise_error(TypeError, "errors must be a string");
    if (!str_utf8(errors, NULL)) return false;
    replace(&as_incremental(self)->errors, errors);
    return true;
}

static bool keep_pending_steal(Incremental *self, Value rest) {
    if (rest) replace_steal(&self->pending, rest);
    return rest != FAILURE;
}

static Value encode_piece(Incremental *self, Value input, bool is_final) {
    OWNED Value piece = is_str(input) ? retain(input) : value_str(input);
    OWNED Value string = piece ? str_concat(self->pending, piece) : FAILURE;
    if (!string) return FAILURE;
    OWNED Value errors = retain(self->errors);
    BYTES_BUILDER(out);
    SCOPED_ENCODER encoder = {.errors = str_utf8(errors, NULL), .string = string, .out = &out};
    if (!multibyte_encode(self->codec, &self->state, &encoder, is_final)) return FAILURE;
    if (is_final && self->codec->scheme->finish) self->codec->scheme->finish(&self->state, &out);
    return keep_pending_steal(self, str_substring(string, encoder.position, str_length(string)))
               ? builder_finish(&out)
               : FAILURE;
}

static bool check_pending(const Incremental *self, const uint8_t *bytes, ssize_t length,
                          const char *reason) {
    if (length <= MAX_PENDING) return true;
    OWNED Value arguments =
        value_build("syins", self->codec->name, bytes, length, 0, length, reason);
    Value error =
        arguments ? value_call_unpacked(as_value(UnicodeDecodeError), arguments, NULL) : FAILURE;
    return error && raise_exception_steal(error);
}

static bool decode_piece(Incremental *self, Span piece, bool is_final, Builder *out) {
    BYTES_BUILDER(input);
    builder_append_span(&input, span_of(self->pending));
    builder_append_span(&input, piece);
    if (input.failed) return raise_memory_error();
    OWNED Value errors = retain(self->errors);
    SCOPED_DECODING decoding = {NULL, str_utf8(errors, NULL), input.data, input.length, .out = out};
    if (!multibyte_decode(self->codec, &self->state, &decoding, is_final)) return false;
    const uint8_t *rest = decoding.bytes + decoding.position;
    ssize_t length = decoding.length - decoding.position;
    return check_pending(self, rest, length, "pending buffer overflow") &&
           keep_pending_steal(self, bytes_from(rest, length));
}

static Value encoder_encode(Value self, const Arg *args) {
    return encode_piece(as_incremental(self), args[0].value, args[1].truth);
}

static Value encoder_reset(Value value, const Arg *args) {
    Incremental *self = as_incremental(value);
    BYTES_BUILDER(dropped);
    if (self->codec->scheme->finish) self->codec->scheme->finish(&self->state, &dropped);
    replace(&self->pending, EMPTY_STR);
    return NONE;
}

/* One little-endian number: the length of the pending text in UTF-8, that text, then the state. */
static Value encoder_getstate(Value value, const Arg *args) {
    const Incremental *self = as_incremental(value);
    size_t length;
    const char *pending = str_utf8(self->pending, &length);
    if (!pending) return FAILURE;
    assert(length <= MAX_PENDING);
    uint8_t bytes[ENCODER_STATE_SIZE] = {(uint8_t)length};
    memcpy(mempcpy(bytes + 1, pending, length), &self->state, sizeof self->state);
    return int_from_bytes(bytes, sizeof bytes, true, false);
}

static Value encoder_setstate(Value value, const Arg *args) {
    Incremental *self = as_incremental(value);
    uint8_t bytes[ENCODER_STATE_SIZE];
    if (!int_to_bytes(args[0].value, bytes, sizeof bytes, true, false)) return FAILURE;
    if (bytes[0] > MAX_PENDING) return raise_error(UnicodeError, "pending buffer too large");
    if (!keep_pending_steal(self, str_from_utf8((const char *)bytes + 1, bytes[0]))) return FAILURE;
    memcpy(&self->state, bytes + 1 + bytes[0], sizeof self->state);
    return NONE;
}

static Value decoder_decode(Value self, const Arg *args) {
    STR_BUILDER(out);
    Span piece = byte_span(args[0].view->data, args[0].view->length);
    return decode_piece(as_incremental(self), piece, args[1].truth, &out) ? builder_finish(&out)
                                                                          : FAILURE;
}

static Value decoder_reset(Value value, const Arg *args) {
    Incremental *self = as_incremental(value);
    if (self->codec->scheme->reset_decoder) self->codec->scheme->reset_decoder(&self->state);
    return none_or_failure(keep_pending_steal(self, bytes_new(0)));
}

static Value decoder_getstate(Value value, const Arg *args) {
    const Incremental *self = as_incremental(value);
    return value_build("vV", self->pending,
                       int_from_bytes(self->state.bytes, sizeof self->state, true, false));
}

static Value decoder_setstate(Value value, const Arg *args) {
    Incremental *self = as_incremental(value);
    Value pair = args[0].value;
    if (tuple_length(pair) != 2 || !is_bytes(tuple_peek(pair, 0)) || !is_int(tuple_peek(pair, 1)))
        return raise_error(TypeError, "setstate(): illegal state argument");
    Span pending = span_of(tuple_peek(pair, 0));
    ShiftState state;
    if (!int_to_bytes(tuple_peek(pair, 1), state.bytes, sizeof state, true, false) ||
        !check_pending(self, pending.data, pending.length, "pending buffer too large"))
        return FAILURE;
    self->state = state;
    return none_or_failure(keep_pending_steal(self, span_value(pending)));
}

/* With a size, it goes on a byte at a time until there is a whole character. */
static Value read_through(Incremental *self, Value method, Value size_argument) {
    ssize_t size = -1;
    if (size_argument != NONE && !is_int(size_argument))
        return raise_error(TypeError, "arg 1 must be an integer");
    if (size_argument != NONE && !value_to_ssize(size_argument, OverflowError, &size))
        return FAILURE;
    STR_BUILDER(out);
    while (size != 0) {
        OWNED Value limit = int_from(size);
        OWNED Value piece = limit ? value_call_method(self->stream, method,
                                                      size < 0 ? NO_ARGUMENTS : ARGUMENTS(limit))
                                  : FAILURE;
        if (!piece) return FAILURE;
        if (!is_bytes(piece))
            return raise_error(TypeError, "stream function returned a non-bytes object (%T)",
                               piece);
        bool is_final = size < 0 || as_bytes(piece)->length == 0;
        if (!decode_piece(self, span_of(piece), is_final, &out)) return FAILURE;
        size = !is_final && out.length == 0;
    }
    return builder_finish(&out);
}

static Value reader_read(Value self, const Arg *args) {
    return read_through(as_incremental(self), NAME(read), args[0].value);
}

static Value reader_readline(Value self, const Arg *args) {
    return read_through(as_incremental(self), NAME(readline), args[0].value);
}

static Value reader_readlines(Value self, const Arg *args) {
    OWNED Value text = reader_read(self, args);
    return text ? value_call_method(text, NAME(splitlines), ARGUMENTS(TRUE)) : FAILURE;
}

static bool write_piece(Incremental *self, Value text, bool is_final) {
    OWNED Value bytes = encode_piece(self, text, is_final);
    return bytes && discard_steal(value_call_method(self->stream, NAME(write), ARGUMENTS(bytes)));
}

static Value writer_write(Value self, const Arg *args) {
    return none_or_failure(write_piece(as_incremental(self), args[0].value, false));
}

static Value writer_writelines(Value self, const Arg *args) {
    if (!value_is_sequence(args[0].value))
        return raise_error(TypeError, "arg must be a sequence object");
    FOR_EACH (each, args[0].value) {
        if (!write_piece(as_incremental(self), each.item, false)) return FAILURE;
    }
    return none_or_failure(!error_pending());
}

static Value writer_reset(Value value, const Arg *args) {
    Incremental *self = as_incremental(value);
    return none_or_failure(str_length(self->pending) == 0 || write_piece(self, EMPTY_STR, true));
}

static const NativeDef encoder_methods[] = {
    {"__new__(errors: text = ?)", encoder_create},
    {"__init__(...)", initialize_nothing},
    {"encode(input, final: bool = False)", encoder_encode, "Encode the next piece of text."},
    {"getstate()", encoder_getstate, "Return the state as an int."},
    {"setstate(state: int, /)", encoder_setstate, "Go back to what getstate() returned."},
    {"reset()", encoder_reset, "Forget what is pending."},
    {0},
};

static const NativeDef decoder_methods[] = {
    {"__new__(errors: text = ?)", decoder_create},
    {"__init__(...)", initialize_nothing},
    {"decode(input: buffer, final: bool = False)", decoder_decode, "Decode the next bytes."},
    {"getstate()", decoder_getstate, "Return the pending bytes, and the state as an int."},
    {"setstate(state: tuple, /)", decoder_setstate, "Go back to what getstate() returned."},
    {"reset()", decoder_reset, "Forget what is pending."},
    {0},
};

static const NativeDef reader_methods[] = {
    {"__new__(stream, errors: text = ?)", reader_create},
    {"__init__(...)", initialize_nothing},
    {"read(sizeobj=None, /)", reader_read, "Read and decode some bytes, or all."},
    {"readline(sizeobj=None, /)", reader_readline, "Read and decode a line."},
    {"readlines(sizehintobj=None, /)", reader_readlines, "Read, decode and list the lines."},
    {"reset()", decoder_reset, "Forget what is pending."},
    {0},
};

static const NativeDef writer_methods[] = {
    {"__new__(stream, errors: text = ?)", writer_create},
    {"__init__(...)", initialize_nothing},
    {"write(strobj, /)", writer_write, "Encode and write the text."},
    {"writelines(lines, /)", writer_writelines, "Encode and write each text."},
    {"reset()", writer_reset, "Write what is pending."},
    {0},
};

static const PropertyDef incremental_properties[] = {
    {"errors", get_errors, set_errors, "The name of the error handler."},
    {0},
};

static const MemberDef stream_members[] = {
    {"stream", offsetof(Incremental, stream)},
    {0},
};

#define DEFINE_INCREMENTAL(role, name, members_)                                                   \
    DEFINE_TYPE(multibyte_##role##_type) = {                                                       \
        TYPE_HEADER("_multibytecodec." name),                                                      \
        .flags = TYPE_BASE | TYPE_COLLECTED,                                                       \
        .size = sizeof(Incremental),                                                               \
        .references = FIELDS(Incremental, errors, stream),                                         \
        .methods = role##_methods,                                                                 \
        .properties = incremental_properties,                                                      \
        .members = (members_),                                                                     \
    }

DEFINE_INCREMENTAL(encoder, "MultibyteIncrementalEncoder", NULL);
DEFINE_INCREMENTAL(decoder, "MultibyteIncrementalDecoder", NULL);
DEFINE_INCREMENTAL(reader, "MultibyteStreamReader", stream_members);
DEFINE_INCREMENTAL(writer, "MultibyteStreamWriter", stream_members);
