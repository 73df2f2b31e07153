/* Decoding piece by piece, and IncrementalNewlineDecoder, which is the same as a Python class. With
 * universal newlines, the lowest bit of the flags says whether a \r is held back. */
#include "pyvm/modules/system/io/decoder.h"

#include "pyvm/modules/system/io/io.h"

static Value decode_core(Decoder *self, Value input, bool final) {
    OWNED Value errors = retain(self->errors);
    OWNED Value bytes =
        self->unfinished ? bytes_type.concat(self->unfinished, input) : retain(input);
    if (!bytes) return FAILURE;
    ssize_t length = as_bytes(bytes)->length, used = length;
    OWNED Value text = core_decode(self->codec, as_bytes(bytes)->data, length,
                                   str_utf8(errors, NULL), final ? NULL : &used);
    if (!text) return FAILURE;
    replace_steal(&self->unfinished,
                  used < length ? bytes_from(as_bytes(bytes)->data + used, length - used) : NULL);
    return error_pending() ? FAILURE : take(&text);
}

static Value call_object(Decoder *self, Value name, const Call *call) {
    OWNED Value object = retain(self->object);
    return value_call_method(object, name, call);
}

Value decoder_decode(Decoder *self, Value input, bool final) {
    OWNED Value text = self->object
                           ? call_object(self, NAME(decode), ARGUMENTS(input, bool_from(final)))
                       : self->codec != CODEC_OTHER ? decode_core(self, input, final)
                                                    : retain(input);
    if (text && !is_str(text))
        return raise_error(TypeError, "decoder should return a string result, not '%T'", text);
    if (!self->universal) return take(&text);
    return newline_filter_steal(&self->newlines, take(&text), self->translate, final);
}

static Value parse_state(Value state, uint64_t *flags) {
    if (!is_tuple(state) || tuple_length(state) != 2 || !is_int(tuple_peek(state, 1)))
        return raise_error(TypeError, "illegal decoder state");
    Value undecoded = tuple_peek(state, 0);
    if (!is_bytes(undecoded))
        return raise_error(
            TypeError, "illegal decoder state: the first item should be a bytes object, not '%T'",
            undecoded);
    *flags = int_low_bits(tuple_peek(state, 1));
    return retain(undecoded);
}

Value decoder_get_state(Decoder *self, uint64_t *flags) {
    *flags = 0;
    Value undecoded;
    if (self->object) {
        OWNED Value state = call_object(self, NAME(getstate), NO_ARGUMENTS);
        undecoded = state ? parse_state(state, flags) : FAILURE;
    } else {
        undecoded = self->unfinished ? retain(self->unfinished) : bytes_new(0);
    }
    if (self->universal) *flags = *flags << 1 | self->newlines.holds_return;
    return undecoded;
}

bool decoder_set_state(Decoder *self, Value undecoded, uint64_t flags) {
    if (self->universal) {
        self->newlines.holds_return = flags & 1;
        flags >>= 1;
    }
    if (!self->object) {
        replace(&self->unfinished, undecoded && as_bytes(undecoded)->length ? undecoded : NULL);
        return true;
    }
    OWNED Value state = value_build("Vu", undecoded ? retain(undecoded) : bytes_new(0), flags);
    return state && discard_steal(call_object(self, NAME(setstate), ARGUMENTS(state)));
}

bool decoder_reset(Decoder *self) {
    self->newlines = (NewlineFilter){0};
    release(take(&self->unfinished));
    return !self->object || discard_steal(call_object(self, NAME(reset), NO_ARGUMENTS));
}

typedef struct NewlineDecoder {
    Object header;
    Decoder decoder; /* universal once initialized */
} NewlineDecoder;

static Decoder *ready_decoder(Value self) {
    Decoder *decoder = &((NewlineDecoder *)self)->decoder;
    return decoder->universal
               ? decoder
               : raise_error(ValueError, "IncrementalNewlineDecoder.__init__() not called");
}

static Value newline_decoder_initialize(Value self, const Arg *args) {
    Decoder *decoder = &((NewlineDecoder *)self)->decoder;
    decoder->universal = true;
    decoder->translate = args[1].truth;
    decoder->newlines = (NewlineFilter){0};
    replace(&decoder->object, args[0].value == NONE ? NULL : args[0].value);
    return NONE;
}

static Value newline_decoder_decode(Value self, const Arg *args) {
    Decoder *decoder = ready_decoder(self);
    return decoder ? decoder_decode(decoder, args[0].value, args[1].truth) : FAILURE;
}

static Value newline_decoder_get_state(Value self, const Arg *args) {
    Decoder *decoder = ready_decoder(self);
    uint64_t flags;
    Value undecoded = decoder ? decoder_get_state(decoder, &flags) : FAILURE;
    return undecoded ? value_build("Vu", undecoded, flags) : FAILURE;
}

static Value newline_decoder_set_state(Value self, const Arg *args) {
    Decoder *decoder = ready_decoder(self);
    uint64_t flags = 0;
    OWNED Value undecoded = decoder ? parse_state(args[0].value, &flags) : FAILURE;
    return none_or_failure(undecoded &&
                           decoder_set_state(decoder, decoder->object ? undecoded : NULL, flags));
}

static Value newline_decoder_reset(Value self, const Arg *args) {
    Decoder *decoder = ready_decoder(self);
    return none_or_failure(decoder && decoder_reset(decoder));
}

static Value newline_decoder_get_newlines(Value self) {
    Decoder *decoder = ready_decoder(self);
    return decoder ? newline_filter_seen(&decoder->newlines) : FAILURE;
}

static const NativeDef newline_decoder_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(decoder, translate: bool, errors='strict')", newline_decoder_initialize},
    {"decode(input, final: bool = False)", newline_decoder_decode,
     "Decode the next piece of input."},
    {"getstate()", newline_decoder_get_state, "Return the undecoded bytes and the flags."},
    {"reset()", newline_decoder_reset, "Go back to the starting state."},
    {"setstate(state, /)", newline_decoder_set_state, "Go back to a state from getstate()."},
    {0},
};

static const PropertyDef newline_decoder_properties[] = {
    {"newlines", newline_decoder_get_newlines},
    {0},
};

DEFINE_TYPE(newline_decoder_type) = {
    TYPE_HEADER("_io.IncrementalNewlineDecoder"),
    .doc = "A decoder that recognizes every kind of line end in the output of another.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(NewlineDecoder),
    .references = FIELDS(NewlineDecoder, decoder.object, decoder.unfinished),
    .methods = newline_decoder_methods,
    .properties = newline_decoder_properties,
};
