/* UTF-8, ASCII and Latin-1. */
#include "lib/base/ascii.h"
#include "lib/unicode/utf8.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/codecs/recovery.h"
#include "pyvm/objects/text/storage.h"

static const char *const CODEC_NAMES[] = {
    [CODEC_UTF8] = "utf-8", [CODEC_ASCII] = "ascii", [CODEC_LATIN1] = "latin-1"};

/* The default, told without a call. */
static ALWAYS_INLINE bool spells_utf8(const char *name) {
    return name[0] == 'u' && name[1] == 't' && name[2] == 'f' && name[3] == '-' && name[4] == '8' &&
           !name[5];
}

CoreCodec core_codec_named(const char *encoding) {
    static const struct {
        char name[12];
        CoreCodec codec;
    } spellings[] = {
        {"utf_8", CODEC_UTF8},        {"ascii", CODEC_ASCII},      {"utf8", CODEC_UTF8},
        {"latin_1", CODEC_LATIN1},    {"latin1", CODEC_LATIN1},    {"us_ascii", CODEC_ASCII},
        {"iso_8859_1", CODEC_LATIN1}, {"iso8859_1", CODEC_LATIN1},
    };
    if (!encoding || spells_utf8(encoding)) return CODEC_UTF8;
    char name[sizeof spellings->name] = {0};
    for (size_t index = 0; encoding[index]; index++) {
        int letter = ascii_to_lower(encoding[index]);
        if (index == sizeof name) return CODEC_OTHER;
        name[index] = (char)(letter == '-' || letter == ' ' ? '_' : letter);
    }
    for (size_t index = 0; index < COUNT_OF(spellings); index++) {
        if (memcmp(name, spellings[index].name, sizeof name) == 0) return spellings[index].codec;
    }
    return CODEC_OTHER;
}

static Text undecoded(const Decoding *self) {
    return (Text){(const char *)self->bytes + self->position,
                  (size_t)(self->length - self->position)};
}

/* The first two bytes of a surrogate may yet be completed, and let through by the handler. */
static bool may_be_unfinished(Text rest, Utf8Check check) {
    if (check.problem == UTF8_TRUNCATED) return true;
    return rest.length == 2 && utf8_check(rest, true).problem == UTF8_TRUNCATED;
}

static bool decode_utf8(Decoding *self, bool is_final) {
    for (;;) {
        self->position += builder_append_from_utf8(self->out, self->bytes + self->position,
                                                   self->length - self->position, SURROGATES_STOP);
        if (self->position == self->length) return true;
        Text rest = undecoded(self);
        Utf8Check check = utf8_check(rest, false);
        if (!is_final && may_be_unfinished(rest, check)) return true;
        if (!decoding_recover(self, self->position, self->position + (ssize_t)check.end,
                              utf8_problem_reason(check.problem)))
            return false;
    }
}

static bool decode_ascii(Decoding *self) {
    while (self->position < self->length) {
        Text rest = undecoded(self);
        ssize_t run = (ssize_t)utf8_ascii_prefix(rest);
        builder_append_span(self->out, ascii_span(rest.data, run));
        self->position += run;
        if (self->position < self->length &&
            !decoding_recover(self, self->position, self->position + 1,
                              "ordinal not in range(128)"))
            return false;
    }
    return true;
}

static NOINLINE Value decode_beyond_ascii(CoreCodec codec, const void *bytes, ssize_t length,
                                          const char *errors, ssize_t *consumed) {
    STR_BUILDER(out);
    if (codec == CODEC_LATIN1) {
        builder_append_under(&out, byte_span(bytes, length), CEILING_LATIN1);
        return builder_finish(&out);
    }
    SCOPED_DECODING decoding = {CODEC_NAMES[codec], errors, bytes, length, .out = &out};
    if (!(codec == CODEC_UTF8 ? decode_utf8(&decoding, !consumed) : decode_ascii(&decoding)))
        return FAILURE;
    if (consumed) *consumed = decoding.position;
    return builder_finish(&out);
}

Value core_decode(CoreCodec codec, const void *bytes, ssize_t length, const char *errors,
                  ssize_t *consumed) {
    if (consumed) *consumed = length;
    if (utf8_ascii_prefix((Text){bytes, (size_t)length}) == (size_t)length)
        return str_from_ascii(bytes, length);
    return decode_beyond_ascii(codec, bytes, length, errors, consumed);
}

static bool can_encode(CoreCodec codec, uint32_t character) {
    if (codec == CODEC_UTF8) return !unicode_is_surrogate(character);
    return character <= (codec == CODEC_ASCII ? CEILING_ASCII : CEILING_LATIN1);
}

/* Appends characters from `position` on, up to the first that has no encoding. */
static void encode_run(Encoder *self, CoreCodec codec, Span span) {
    ssize_t start = self->position, end = start;
    if (codec == CODEC_UTF8) {
        end += builder_append_as_utf8(self->out, span_slice(span, start, span.length),
                                      SURROGATES_STOP);
    } else {
        while (end < span.length && can_encode(codec, span_at(span, end)))
            end++;
        builder_append_under(self->out, span_slice(span, start, end), 0);
    }
    self->position = end;
}

static bool write_latin1_replacement(Encoder *self, Value replacement) {
    if (span_of(replacement).width > 1) return false;
    builder_append_span(self->out, span_of(replacement));
    return true;
}

/* Turns escaped bytes back, and returns the index of the first character that is not one. */
static ssize_t unescape_bytes(Builder *out, Span span, ssize_t index, ssize_t end) {
    for (; index < end && span_at(span, index) - 0xDC80 < 0x80; index++)
        builder_append_character(out, span_at(span, index) & 0xFF);
    return index;
}

static NOINLINE Value encode_beyond_ascii(CoreCodec codec, Value string, const char *errors) {
    static const char *const reasons[] = {[CODEC_UTF8] = "surrogates not allowed",
                                          [CODEC_ASCII] = "ordinal not in range(128)",
                                          [CODEC_LATIN1] = "ordinal not in range(256)"};
    BYTES_BUILDER(out);
    SCOPED_ENCODER encoder = {CODEC_NAMES[codec], errors, string, .out = &out,
                              .write_replacement = codec == CODEC_LATIN1 ? write_latin1_replacement
                                                                         : write_ascii_replacement};
    Span span = str_span(string);
    bool escapes = errors && strcmp(errors, "surrogateescape") == 0;
    for (encode_run(&encoder, codec, span); encoder.position < span.length;
         encode_run(&encoder, codec, span)) {
        ssize_t end = encoder.position + 1;
        while (end < span.length && !can_encode(codec, span_at(span, end)))
            end++;
        if (escapes) encoder.position = unescape_bytes(&out, span, encoder.position, end);
        if (encoder.position < end &&
            !encoder_recover(&encoder, encoder.position, end, reasons[codec]))
            return FAILURE;
    }
    return builder_finish(&out);
}

Value core_encode(CoreCodec codec, Value string, const char *errors) {
    const Str *self = as_str(string);
    if (self->is_ascii || (codec == CODEC_LATIN1 && self->width == 1))
        return bytes_from(self->data, self->length);
    if (codec == CODEC_UTF8 && errors && strcmp(errors, "surrogatepass") == 0)
        return str_to_utf8_bytes(string);
    return encode_beyond_ascii(codec, string, errors);
}
