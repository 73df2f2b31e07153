/* Running a scheme over a whole input, the codec object, and the modules that hand codecs out. */
#include "pyvm/modules/text/multibyte/codec.h"

#define ILLEGAL "illegal multibyte sequence"
#define INCOMPLETE "incomplete multibyte sequence"

bool multibyte_decode(const MultibyteCodec *codec, ShiftState *state, Decoding *self,
                      bool is_final) {
    self->encoding = codec->name;
    while (self->position < self->length) {
        Text rest = {(const char *)self->bytes + self->position,
                     (size_t)(self->length - self->position)};
        int outcome = codec->scheme->decode(codec, state, rest, self->out);
        if (outcome > 0) {
            self->position += outcome;
            continue;
        }
        if (outcome == NEEDS_MORE && !is_final) break;
        ssize_t end = outcome < 0 ? self->position - outcome : self->length;
        if (!decoding_recover(self, self->position, end, outcome < 0 ? ILLEGAL : INCOMPLETE))
            return false;
    }
    return true;
}

typedef struct Position {
    const MultibyteCodec *codec;
    ShiftState *state;
} Position;

static bool write_replacement(Encoder *outer, Value replacement) {
    if (!is_str(replacement)) return write_ascii_replacement(outer, replacement);
    const Position *position = outer->codec;
    SCOPED_ENCODER inner = {.string = replacement, .out = outer->out};
    return multibyte_encode(position->codec, position->state, &inner, true);
}

bool multibyte_encode(const MultibyteCodec *codec, ShiftState *state, Encoder *self,
                      bool is_final) {
    Position position = {codec, state};
    Span text = str_span(self->string);
    self->encoding = codec->name;
    self->write_replacement = write_replacement;
    self->codec = &position;
    bool succeeded = true;
    while (succeeded && self->position < text.length) {
        Span rest = span_slice(text, self->position, text.length);
        int outcome = codec->scheme->encode(codec, state, rest, is_final, self->out);
        if (outcome == NEEDS_MORE) break;
        if (outcome > 0)
            self->position += outcome;
        else
            succeeded = encoder_recover(self, self->position, self->position - outcome, ILLEGAL);
    }
    self->codec = NULL;
    return succeeded;
}

static Value codec_encode_method(Value self, const Arg *args) {
    const MultibyteCodec *codec = ((CodecObject *)self)->codec;
    OWNED Value string = is_str(args[0].value) ? retain(args[0].value) : value_str(args[0].value);
    if (!string) return FAILURE;
    ShiftState state = codec->scheme->first_encoder_state;
    BYTES_BUILDER(out);
    SCOPED_ENCODER encoder = {.errors = args[1].text, .string = string, .out = &out};
    if (!multibyte_encode(codec, &state, &encoder, true)) return FAILURE;
    if (codec->scheme->finish) codec->scheme->finish(&state, &out);
    return value_build("Vn", builder_finish(&out), str_length(string));
}

static Value codec_decode_method(Value self, const Arg *args) {
    const MultibyteCodec *codec = ((CodecObject *)self)->codec;
    ShiftState state = codec->scheme->first_decoder_state;
    STR_BUILDER(out);
    SCOPED_DECODING decoding = {NULL, args[1].text, args[0].view->data, args[0].view->length,
                                .out = &out};
    if (!multibyte_decode(codec, &state, &decoding, true)) return FAILURE;
    return value_build("Vn", builder_finish(&out), args[0].view->length);
}

static const NativeDef codec_methods[] = {
    {"encode(input, errors: text? = None)", codec_encode_method,
     "Return the bytes, and the length of the input."},
    {"decode(input: buffer, errors: text? = None)", codec_decode_method,
     "Return the text, and the length of the input."},
    {0},
};

DEFINE_TYPE(multibyte_codec_type) = {
    TYPE_HEADER("_multibytecodec.MultibyteCodec"),
    .size = sizeof(CodecObject),
    .methods = codec_methods,
};

static Value get_codec(const MultibyteCodec *codec, Value name) {
    if (!is_str(name)) return raise_error(TypeError, "encoding name must be a string.");
    while (codec->name && !str_equal_ascii(name, codec->name))
        codec++;
    if (!codec->name) return raise_error(LookupError, "no such codec is supported.");
    if (!(codec->scheme->open ? codec->scheme->open(codec) : table_open(codec->table)))
        return FAILURE;
    CodecObject *self = object_new(&multibyte_codec_type);
    if (self) self->codec = codec;
    return as_value(self);
}

#define PLAIN(name)                                                                                \
    { #name, &PLAIN_SCHEME, TABLE_##name }

static const MultibyteCodec CHINESE[] = {
    PLAIN(gb2312), PLAIN(gbk), PLAIN(gb18030), {"hz", &HZ_SCHEME, TABLE_gb2312}, {0}};
static const MultibyteCodec HONG_KONG[] = {PLAIN(big5hkscs), {0}};
static const MultibyteCodec JAPANESE[] = {
    PLAIN(shift_jis),    PLAIN(cp932),        PLAIN(euc_jp),         PLAIN(shift_jis_2004),
    PLAIN(euc_jis_2004), PLAIN(euc_jisx0213), PLAIN(shift_jisx0213), {0}};
static const MultibyteCodec KOREAN[] = {
    {"euc_kr", &EUC_KR_SCHEME, TABLE_euc_kr}, PLAIN(johab), PLAIN(cp949), {0}};
static const MultibyteCodec TAIWANESE[] = {PLAIN(big5), PLAIN(cp950), {0}};

#define DEFINE_CODEC_MODULE(label, codecs)                                                         \
    static Value get_##label(Value module, const Arg *args) {                                      \
        return get_codec(codecs, args[0].value);                                                   \
    }                                                                                              \
    static const NativeDef functions_##label[] = {                                                 \
        {"getcodec(encoding, /)", get_##label, "Return the codec of that name."}, {0}};            \
    DEFINE_MODULE(codecs_##label) = {.name = "_codecs_" #label, .functions = functions_##label}

DEFINE_CODEC_MODULE(cn, CHINESE);
DEFINE_CODEC_MODULE(hk, HONG_KONG);
DEFINE_CODEC_MODULE(iso2022, ISO2022_CODECS);
DEFINE_CODEC_MODULE(jp, JAPANESE);
DEFINE_CODEC_MODULE(kr, KOREAN);
DEFINE_CODEC_MODULE(tw, TAIWANESE);

DEFINE_MODULE(multibytecodec) = {
    .name = "_multibytecodec",
    .doc = "The base classes of the East Asian codecs.",
    .types = (Type *const[]){&multibyte_encoder_type, &multibyte_decoder_type,
                             &multibyte_reader_type, &multibyte_writer_type, NULL},
};
