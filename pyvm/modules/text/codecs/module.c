/* _codecs: the registry, and the built-in codecs as functions. An encoder returns the bytes and the
 * number of characters it took; a decoder, the text and the number of bytes. */
#include "pyvm/modules/text/codecs/codecs.h"
#include "pyvm/objects/text/codec.h"

static Value codecs_register(Value module, const Arg *args) {
    return none_or_failure(codec_register(args[0].value));
}

static Value codecs_unregister(Value module, const Arg *args) {
    return none_or_failure(codec_unregister(args[0].value));
}

static Value codecs_lookup(Value module, const Arg *args) {
    return codec_lookup(args[0].text);
}

static Value codecs_encode(Value module, const Arg *args) {
    return codec_encode(args[0].value, args[1].text, args[2].text);
}

static Value codecs_decode(Value module, const Arg *args) {
    return codec_decode(args[0].value, args[1].text, args[2].text);
}

static Value codecs_register_error(Value module, const Arg *args) {
    return none_or_failure(codec_register_error(args[0].text, args[1].value));
}

static Value codecs_lookup_error(Value module, const Arg *args) {
    return codec_lookup_error(args[0].text);
}

static Value codecs_charmap_build(Value module, const Arg *args) {
    return charmap_build(args[0].value);
}

static Value decode_core(CoreCodec codec, const Arg *args, bool is_final) {
    ssize_t consumed = args[0].view->length;
    Value text =
        core_decode(codec, args[0].view->data, consumed, args[1].text, is_final ? NULL : &consumed);
    return value_build("Vn", text, consumed);
}

/* The outcome of a decoding of `length` bytes, which a handler may have swapped for others. */
static Value decoded(Decoding *decoding, bool succeeded, ssize_t length, bool is_final) {
    if (!succeeded) return FAILURE;
    return value_build("Vn", builder_finish(decoding->out), is_final ? length : decoding->position);
}

static Decoding decoding_of(const Arg *args, Builder *out) {
    return (Decoding){NULL, args[1].text, args[0].view->data, args[0].view->length, .out = out};
}

static Value decode_utf7(const Arg *args) {
    STR_BUILDER(out);
    SCOPED_DECODING decoding = decoding_of(args, &out);
    return decoded(&decoding, utf7_decode(&decoding, args[2].truth), args[0].view->length,
                   args[2].truth);
}

static Value decode_wide(const Arg *args, int size, ByteOrder *order, bool is_final) {
    STR_BUILDER(out);
    SCOPED_DECODING decoding = decoding_of(args, &out);
    return decoded(&decoding, wide_decode(&decoding, size, order, is_final), args[0].view->length,
                   is_final);
}

static Value decode_wide_with_order(const Arg *args, int size) {
    ByteOrder order = (ByteOrder)args[2].integer;
    OWNED Value pair = decode_wide(args, size, &order, args[3].truth);
    return pair ? TUPLE(tuple_peek(pair, 0), tuple_peek(pair, 1), small_int(order)) : FAILURE;
}

static Value decode_charmap(const Arg *args) {
    if (args[2].value == NONE) return decode_core(CODEC_LATIN1, args, true);
    STR_BUILDER(out);
    SCOPED_DECODING decoding = decoding_of(args, &out);
    return decoded(&decoding, charmap_decode(&decoding, args[2].value), args[0].view->length, true);
}

/* A str stands for its UTF-8. */
static bool acquire_data(Value value, BufferView *view) {
    OWNED Value bytes = is_str(value) ? core_encode(CODEC_UTF8, value, NULL) : retain(value);
    return bytes && view_acquire(bytes, view, VIEW_SIMPLE);
}

static Value decode_escapes(const Arg *args, Escapes kind, bool is_final) {
    RELEASED BufferView view = {0};
    if (!acquire_data(args[0].value, &view)) return FAILURE;
    FAMILY_BUILDER(out, kind == ESCAPES_OF_BYTES ? FAMILY_BYTES : FAMILY_STR);
    SCOPED_DECODING decoding = {NULL, args[1].text, view.data, view.length, .out = &out};
    return decoded(&decoding, escapes_decode(&decoding, kind, is_final), view.length, is_final);
}

static Value codecs_readbuffer_encode(Value module, const Arg *args) {
    RELEASED BufferView view = {0};
    return acquire_data(args[0].value, &view)
               ? value_build("yn", view.data, view.length, view.length)
               : FAILURE;
}

#define ERRORS ", errors: text? = None"
#define STRING "str: str" ERRORS
#define DATA "data: buffer" ERRORS
#define FINAL ", final: bool = False"
#define ORDER ", byteorder: int32 = 0"

/* X(name, parameters, the bytes in terms of `string`, `errors` and `args`) */
#define ENCODERS(X)                                                                                \
    X(ascii, STRING, core_encode(CODEC_ASCII, string, errors))                                     \
    X(latin_1, STRING, core_encode(CODEC_LATIN1, string, errors))                                  \
    X(utf_8, STRING, core_encode(CODEC_UTF8, string, errors))                                      \
    X(utf_7, STRING, utf7_encode(string))                                                          \
    X(utf_16, STRING ORDER, wide_encode(string, errors, 2, (ByteOrder)args[2].integer))            \
    X(utf_16_le, STRING, wide_encode(string, errors, 2, ORDER_LITTLE))                             \
    X(utf_16_be, STRING, wide_encode(string, errors, 2, ORDER_BIG))                                \
    X(utf_32, STRING ORDER, wide_encode(string, errors, 4, (ByteOrder)args[2].integer))            \
    X(utf_32_le, STRING, wide_encode(string, errors, 4, ORDER_LITTLE))                             \
    X(utf_32_be, STRING, wide_encode(string, errors, 4, ORDER_BIG))                                \
    X(charmap, STRING ", mapping=None",                                                            \
      args[2].value == NONE ? core_encode(CODEC_LATIN1, string, errors)                            \
                            : charmap_encode(string, errors, args[2].value))                       \
    X(unicode_escape, STRING, escapes_encode(str_span(string), ESCAPES_OF_STR))                    \
    X(raw_unicode_escape, STRING, escapes_encode(str_span(string), ESCAPES_OF_RAW_STR))            \
    X(escape, "data: bytes" ERRORS, escapes_encode(span_of(string), ESCAPES_OF_BYTES))

/* X(name, parameters, the whole result in terms of `args`) */
#define DECODERS(X)                                                                                \
    X(ascii, DATA, decode_core(CODEC_ASCII, args, true))                                           \
    X(latin_1, DATA, decode_core(CODEC_LATIN1, args, true))                                        \
    X(utf_8, DATA FINAL, decode_core(CODEC_UTF8, args, args[2].truth))                             \
    X(utf_7, DATA FINAL, decode_utf7(args))                                                        \
    X(utf_16, DATA FINAL, decode_wide(args, 2, &(ByteOrder){ORDER_MARKED}, args[2].truth))         \
    X(utf_16_le, DATA FINAL, decode_wide(args, 2, &(ByteOrder){ORDER_LITTLE}, args[2].truth))      \
    X(utf_16_be, DATA FINAL, decode_wide(args, 2, &(ByteOrder){ORDER_BIG}, args[2].truth))         \
    X(utf_16_ex, DATA ORDER FINAL, decode_wide_with_order(args, 2))                                \
    X(utf_32, DATA FINAL, decode_wide(args, 4, &(ByteOrder){ORDER_MARKED}, args[2].truth))         \
    X(utf_32_le, DATA FINAL, decode_wide(args, 4, &(ByteOrder){ORDER_LITTLE}, args[2].truth))      \
    X(utf_32_be, DATA FINAL, decode_wide(args, 4, &(ByteOrder){ORDER_BIG}, args[2].truth))         \
    X(utf_32_ex, DATA ORDER FINAL, decode_wide_with_order(args, 4))                                \
    X(charmap, DATA ", mapping=None", decode_charmap(args))                                        \
    X(unicode_escape, "data" ERRORS ", final: bool = True",                                        \
      decode_escapes(args, ESCAPES_OF_STR, args[2].truth))                                         \
    X(raw_unicode_escape, "data" ERRORS ", final: bool = True",                                    \
      decode_escapes(args, ESCAPES_OF_RAW_STR, args[2].truth))                                     \
    X(escape, "data" ERRORS, decode_escapes(args, ESCAPES_OF_BYTES, true))

#define X(name, parameters, bytes)                                                                 \
    static Value codecs_##name##_encode(Value module, const Arg *args) {                           \
        Value string = args[0].value;                                                              \
        __attribute__((unused)) const char *errors = args[1].text;                                 \
        return value_build("Vn", bytes, (ssize_t)span_of(string).length);                          \
    }
ENCODERS(X)
#undef X

#define X(name, parameters, result)                                                                \
    static Value codecs_##name##_decode(Value module, const Arg *args) {                           \
        return result;                                                                             \
    }
DECODERS(X)
#undef X

#define ENCODER_ENTRY(name, parameters, bytes)                                                     \
    {#name "_encode(" parameters ", /)", codecs_##name##_encode},
#define DECODER_ENTRY(name, parameters, result)                                                    \
    {#name "_decode(" parameters ", /)", codecs_##name##_decode},

static const NativeDef codecs_functions[] = {
    {"register(search_function, /)", codecs_register, "Add a function that finds codecs by name."},
    {"unregister(search_function, /)", codecs_unregister,
     "Remove such a function, and forget what was found."},
    {"lookup(encoding: text, /)", codecs_lookup, "Return the CodecInfo of an encoding."},
    {"encode(obj, encoding: text = 'utf-8', errors: text = 'strict')", codecs_encode,
     "Encode obj with any codec."},
    {"decode(obj, encoding: text = 'utf-8', errors: text = 'strict')", codecs_decode,
     "Decode obj with any codec."},
    {"register_error(errors: text, handler, /)", codecs_register_error,
     "Give an error handler a name."},
    {"lookup_error(name: text, /)", codecs_lookup_error, "Return the error handler of that name."},
    {"charmap_build(map: str, /)", codecs_charmap_build},
    {"readbuffer_encode(data" ERRORS ", /)", codecs_readbuffer_encode},
    ENCODERS(ENCODER_ENTRY) DECODERS(DECODER_ENTRY){0},
};

DEFINE_MODULE(codecs) = {
    .name = "_codecs",
    .doc = "The codec registry and the built-in codecs.",
    .functions = codecs_functions,
};
