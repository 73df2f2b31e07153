/* The schemes other than ISO 2022. */
#include "lib/unicode/hangul.h"
#include "pyvm/modules/text/multibyte/codec.h"

void builder_append_sequence(Builder *out, uint32_t sequence) {
    if (builder_reserve(out, sizeof sequence, 0))
        out->length += (ssize_t)sequence_write(sequence, builder_end(out));
}

static int plain_decode(const MultibyteCodec *codec, ShiftState *state, Text bytes, Builder *out) {
    int known = table_decode_known(codec->table, bytes, out);
    if (known > 0) return known;
    size_t size = encoding_sequence_length(table_encoding(codec->table), bytes);
    if (size > bytes.length) return NEEDS_MORE;
    return table_decode(codec->table, sequence_read(bytes.data, size), out) ? (int)size : -1;
}

static int plain_encode(const MultibyteCodec *codec, ShiftState *state, Span text, bool is_final,
                        Builder *out) {
    int known = table_encode_known(codec->table, text, out);
    if (known > 0) return known;
    Encoded found = table_encode(codec->table, text, is_final);
    if (found.sequence == NO_MAPPING) return -found.taken;
    builder_append_sequence(out, found.sequence);
    return found.taken;
}

const Scheme PLAIN_SCHEME = {plain_decode, plain_encode};

/* EUC-KR spells a syllable that its table lacks as a filler and three letters, all from one row.
 * The masks say which of the row's 30 consonants can begin a syllable, and which can end one. */
enum {
    LETTER_ROW = 0xA4,
    FIRST_CONSONANT = 0xA1,
    FIRST_VOWEL = 0xBF,
    FILLER = 0xD4,
    LEADS = 0x3FF701CB,
    TAILS = 0x3EFBFF7F,
};

static int consonant_rank(uint32_t mask, uint8_t byte) {
    unsigned bit = (unsigned)(byte - FIRST_CONSONANT);
    return bit < 32 && (mask >> bit & 1) ? __builtin_popcount(mask & ((1U << bit) - 1)) : -1;
}

static uint32_t ranked_consonant(uint32_t mask, uint32_t rank) {
    for (; rank > 0; rank--)
        mask &= mask - 1;
    return FIRST_CONSONANT + (uint32_t)__builtin_ctz(mask);
}

static int euc_kr_decode(const MultibyteCodec *codec, ShiftState *state, Text bytes, Builder *out) {
    const uint8_t *byte = (const uint8_t *)bytes.data;
    if (bytes.length < 2 || byte[0] != LETTER_ROW || byte[1] != FILLER)
        return plain_decode(codec, state, bytes, out);
    if (bytes.length < 8) return NEEDS_MORE;
    int lead = consonant_rank(LEADS, byte[3]), vowel = byte[5] - FIRST_VOWEL,
        tail = consonant_rank(TAILS, byte[7]);
    if (byte[2] != LETTER_ROW || byte[4] != LETTER_ROW || byte[6] != LETTER_ROW || lead < 0 ||
        vowel < 0 || vowel >= HANGUL_VOWELS || (tail < 0 && byte[7] != FILLER))
        return -1;
    builder_append_character(
        out, (uint32_t)(HANGUL_FIRST + (lead * HANGUL_VOWELS + vowel) * HANGUL_TAILS + tail + 1));
    return 8;
}

static int euc_kr_encode(const MultibyteCodec *codec, ShiftState *state, Span text, bool is_final,
                         Builder *out) {
    int outcome = plain_encode(codec, state, text, is_final, out);
    uint32_t syllable = span_at(text, 0) - HANGUL_FIRST, tail = syllable % HANGUL_TAILS;
    if (outcome >= 0 || syllable >= HANGUL_COUNT) return outcome;
    const uint32_t letters[] = {FILLER,
                                ranked_consonant(LEADS, syllable / HANGUL_TAILS / HANGUL_VOWELS),
                                FIRST_VOWEL + syllable / HANGUL_TAILS % HANGUL_VOWELS,
                                tail ? ranked_consonant(TAILS, tail - 1) : FILLER};
    for (size_t index = 0; index < COUNT_OF(letters); index++)
        builder_append_sequence(out, LETTER_ROW << 8 | letters[index]);
    return 1;
}

const Scheme EUC_KR_SCHEME = {euc_kr_decode, euc_kr_encode};

/* HZ (RFC 1843) has GB 2312 without its high bits between "~{" and "~}". The state's first byte
 * says whether it is between them. */
enum { HIGH_BITS = 0x8080 };

static int hz_decode(const MultibyteCodec *codec, ShiftState *state, Text bytes, Builder *out) {
    uint8_t byte = (uint8_t)bytes.data[0], *inside = state->bytes;
    if (byte > CEILING_ASCII) return -1;
    if (byte != '~' && !*inside) {
        builder_append_character(out, byte);
        return 1;
    }
    if (bytes.length < 2) return NEEDS_MORE;
    char next = bytes.data[1];
    if (byte != '~')
        return !(next & 0x80) &&
                       table_decode(codec->table, sequence_read(bytes.data, 2) | HIGH_BITS, out)
                   ? 2
                   : -1;
    if (next == (*inside ? '}' : '{'))
        *inside = !*inside;
    else if (*inside || (next != '~' && next != '\n'))
        return -1;
    if (next == '~') builder_append_character(out, '~');
    return 2;
}

static void hz_finish(ShiftState *state, Builder *out) {
    if (state->bytes[0]) builder_append_ascii(out, "~}");
    state->bytes[0] = false;
}

static int hz_encode(const MultibyteCodec *codec, ShiftState *state, Span text, bool is_final,
                     Builder *out) {
    uint32_t sequence = table_encode(codec->table, text, true).sequence;
    if (sequence == NO_MAPPING) return -1;
    if (sequence <= CEILING_ASCII)
        hz_finish(state, out);
    else if (!state->bytes[0])
        builder_append_ascii(out, "~{");
    state->bytes[0] = sequence > CEILING_ASCII;
    builder_append_sequence(out,
                            sequence == '~' ? '~' << 8 | '~' : sequence & ~(uint32_t)HIGH_BITS);
    return 1;
}

static void hz_reset_decoder(ShiftState *state) {
    state->bytes[0] = false;
}

const Scheme HZ_SCHEME = {hz_decode, hz_encode, hz_finish, hz_reset_decoder};
