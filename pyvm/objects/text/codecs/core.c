/* UTF-8, ASCII and Latin-1. */
#include "lib/base/ascii.h"
#include "lib/unicode/utf8.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/codecs/recovery.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/storage.h"

static const char *const CODEC_NAMES[] = {
    [CODEC_UTF8] = "utf-8", [CODEC_ASCII] = "ascii", [CODEC_LATIN1] = "latin-1"};

/* The default, told without a call. */
static ALWAYS_INLINE bool spells_utf8(const char *name) {
    return name[0] == 'u' && name[1] == 't' && name[2] == 'f' && name[3] == '-' && name[4] == '8' &&
           !name[5];
}

/* Whether they are the same but for case, and for hyphens or spaces in place of underscores. */
static ALWAYS_INLINE bool spells(const char *encoding, const char *name) {
    for (; *name; name++, encoding++)
        if (ascii_to_lower(*encoding) != *name &&
            !(*name == '_' && (*encoding == '-' || *encoding == ' ')))
            return false;
    return !*encoding;
}

CoreCodec core_codec_named(const char *encoding) {
    if (!encoding || spells_utf8(encoding)) return CODEC_UTF8;
    if (spells(encoding, "ascii")) return CODEC_ASCII;
    if (spells(encoding, "latin_1") || spells(encoding, "latin1")) return CODEC_LATIN1;
    if (spells(encoding, "utf8") || spells(encoding, "utf_8")) return CODEC_UTF8;
    if (spells(encoding, "iso_8859_1") || spells(encoding, "iso8859_1")) return CODEC_LATIN1;
    return spells(encoding, "us_ascii") ? CODEC_ASCII : CODEC_OTHER;
}

int marked_codec_size(const char *encoding) {
    if (spells(encoding, "utf_16") || spells(encoding, "utf16")) return 2;
    return spells(encoding, "utf_32") || spells(encoding, "utf32") ? 4 : 0;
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
        Leniency leniency = self->remedy == REMEDY_REPLACE            ? REPLACE_STRAYS
                            : self->remedy == REMEDY_SURROGATE_ESCAPE ? ESCAPE_STRAYS
                                                                      : STOP_AT_FAULTS;
        self->position += builder_append_from_utf8(self->out, self->bytes + self->position,
                                                   self->length - self->position, leniency);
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

static NOINLINE Value decode_with_recovery(CoreCodec codec, const void *bytes, ssize_t length,
                                           const char *errors, ssize_t *consumed) {
    STR_BUILDER(out);
    SCOPED_DECODING decoding = {CODEC_NAMES[codec], errors, bytes, length, .out = &out};
    if (!(codec == CODEC_UTF8 ? decode_utf8(&decoding, !consumed) : decode_ascii(&decoding)))
        return FAILURE;
    if (consumed) *consumed = decoding.position;
    return builder_finish(&out);
}

/* The length without any last character that the end cuts short. */
static ssize_t whole_length(const uint8_t *bytes, ssize_t length) {
    ssize_t last = length - 1;
    while (last > 0 && last > length - UTF8_MAX_LENGTH && utf8_is_continuation((char)bytes[last]))
        last--;
    Text tail = {(const char *)bytes + last, (size_t)(length - last)};
    return utf8_check(tail, false).problem == UTF8_TRUNCATED ? last : length;
}

Value core_decode(CoreCodec codec, const void *bytes, ssize_t length, const char *errors,
                  ssize_t *consumed) {
    if (consumed) *consumed = length;
    ssize_t ascii_length = (ssize_t)utf8_ascii_prefix((Text){bytes, (size_t)length});
    if (ascii_length == length) return str_from_ascii(bytes, length);
    if (codec == CODEC_LATIN1) return str_from_units(bytes, length, 1);
    if (codec == CODEC_UTF8) {
        ssize_t whole = consumed ? (*consumed = whole_length(bytes, length)) : length;
        Value string = str_from_valid_utf8(bytes, whole, ascii_length);
        if (string || error_pending()) return string;
    }
    return decode_with_recovery(codec, bytes, length, errors, consumed);
}

static bool can_encode(CoreCodec codec, uint32_t character) {
    if (codec == CODEC_UTF8) return !unicode_is_surrogate(character);
    return character <= (codec == CODEC_ASCII ? CEILING_ASCII : CEILING_LATIN1);
}

static ALWAYS_INLINE ssize_t skip_up_to(int width, Span span, ssize_t index, uint32_t ceiling) {
    for (; ceiling == CEILING_ASCII && index + LANES_SIZE <= span.length; index += LANES_SIZE) {
        unsigned beyond = lanes_mask(1, lanes_load_narrowed(width, span.data + index * width));
        if (beyond) return index + __builtin_ctz(beyond);
    }
    while (index < span.length && unit_read(span.data, width, index) <= ceiling)
        index++;
    return index;
}

/* Appends characters from `position` on, up to the first that has no encoding. */
static ALWAYS_INLINE void encode_run(Encoder *self, CoreCodec codec, Span span) {
    ssize_t start = self->position, end = start;
    if (codec == CODEC_UTF8) {
        end += builder_append_as_utf8(self->out, span_slice(span, start, span.length));
    } else {
        end = BY_WIDTH(span.width, skip_up_to, span, start,
                       codec == CODEC_ASCII ? CEILING_ASCII : CEILING_LATIN1);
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
    for (; index < end && is_escaped_byte(span_at(span, index)); index++)
        builder_append_character(out, span_at(span, index) - ESCAPED_BYTE_BASE);
    return index;
}

static NOINLINE Value encode_with_recovery(CoreCodec codec, Value string, const char *errors) {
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
    if (codec == CODEC_UTF8 && (span_find_surrogate(str_span(string), 0) == self->length ||
                                (errors && strcmp(errors, "surrogatepass") == 0)))
        return str_to_utf8_bytes(string);
    return encode_with_recovery(codec, string, errors);
}
