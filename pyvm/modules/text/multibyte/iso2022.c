/* The 7-bit codecs of ISO 2022. Escapes put character sets into the registers G0 to G2, and shifts
 * choose between G0 and G1. A set is known by the last byte of its escape, with DOUBLE added if its
 * characters take two bytes. */
#include "pyvm/modules/text/multibyte/codec.h"
#include "pyvm/objects/text/codecs/recovery.h"

enum { SHIFT_OUT = 0x0E, SHIFT_IN = 0x0F, ESCAPE = 0x1B, LONGEST_ESCAPE = 16 };
enum { G0, G1, G2, FLAGS = 4 };              /* bytes of the state */
enum { SHIFTED = 1, IN_FOREIGN_ESCAPE = 2 }; /* its flags */
enum {
    DOUBLE = 0x80,
    US_ASCII = 'B',
    JIS_X_0208 = 'B' | DOUBLE,
    JIS_ROMAN = 'J',
    SECOND_PLANE = 'P' | DOUBLE
};
enum { LATIN_1_UPPER = 'A', GREEK_UPPER = 'F', SEVEN_BITS_EACH = 0x7F7F };

/* A set is the part of a table whose sequences, less their seven low bits, are `high_bits`. */
typedef struct CharacterSet {
    uint8_t mark;
    TableName table;
    uint32_t high_bits;
    enum { FOR_ALL, FOR_PAIRS, FOR_DECODING } use;
} CharacterSet;

typedef struct Iso2022Variant {
    enum { KOREAN = 1, HAS_G2 = 2, HAS_REVISIONS = 4 } features;
    CharacterSet sets[9]; /* in order of preference; ends with an empty one */
} Iso2022Variant;

static const CharacterSet *find_set(const Iso2022Variant *variant, uint8_t mark) {
    for (const CharacterSet *set = variant->sets; set->mark; set++) {
        if (set->mark == mark) return set;
    }
    return NULL;
}

/* The EUC table of JIS X 0213 fills the rows that its second plane leaves free from JIS X 0212. */
static bool is_row_of_second_plane(uint32_t row) {
    return row >= 78 || (row < 16 && 0xF13A >> row & 1);
}

static ALWAYS_INLINE bool set_contains_sequence(const CharacterSet *set, uint32_t sequence) {
    uint32_t first = sequence >> 8 & 0x7F, second = sequence & 0x7F;
    if ((sequence & ~(uint32_t)SEVEN_BITS_EACH) != set->high_bits) return false;
    if (!(set->mark & DOUBLE)) return first == 0;
    return first > ' ' && second > ' ' &&
           (set->mark != SECOND_PLANE || is_row_of_second_plane(first - ' '));
}

static bool ends_escape(uint8_t byte) {
    return byte >= '@' && byte <= 'Z';
}

/* The register that an escape sets, or -1. `middle` is what lies between ESC and the last byte. */
static int register_of(const Iso2022Variant *variant, Text middle) {
    if (text_is(middle, "(") || text_is(middle, "$") || text_is(middle, "$(")) return G0;
    if (text_is(middle, ")") || text_is(middle, "$)")) return G1;
    if (text_is(middle, ".") && (variant->features & HAS_G2)) return G2;
    return text_is(middle, "&@\x1B$") ? G0 : -1;
}

static int read_designation(const Iso2022Variant *variant, ShiftState *state, Text bytes) {
    size_t last = 1;
    for (; last < bytes.length && last < LONGEST_ESCAPE && !ends_escape((uint8_t)bytes.data[last]);
         last++) {
        if ((variant->features & HAS_REVISIONS) &&
            text_starts_with(text_slice(bytes, last, bytes.length), TEXT("&@")))
            last += 2;
    }
    if (last >= LONGEST_ESCAPE) return -1;
    if (last >= bytes.length) return NEEDS_MORE;
    Text middle = text_slice(bytes, 1, last);
    int target = register_of(variant, middle);
    uint8_t mark =
        (uint8_t)(bytes.data[last] | (memchr(middle.data, '$', middle.length) ? DOUBLE : 0));
    if (target < 0 || (mark != US_ASCII && !find_set(variant, mark))) return -(int)last - 1;
    state->bytes[target] = mark;
    return (int)last + 1;
}

static int read_single_shift(const ShiftState *state, Text bytes, Builder *out) {
    if (bytes.length < 3) return NEEDS_MORE;
    uint8_t byte = (uint8_t)bytes.data[2], mark = state->bytes[G2];
    if (mark == GREEK_UPPER) return table_decode(TABLE_iso8859_7, byte ^ 0x80, out) ? 3 : -3;
    if (byte > CEILING_ASCII || (mark != US_ASCII && mark != LATIN_1_UPPER)) return -3;
    builder_append_character(out, mark == US_ASCII ? byte : byte | 0x80);
    return 3;
}

static int read_escape(const Iso2022Variant *variant, ShiftState *state, Text bytes, Builder *out) {
    if (bytes.length < 2) return NEEDS_MORE;
    if (memchr("()$.&", bytes.data[1], 5)) return read_designation(variant, state, bytes);
    if (bytes.data[1] == 'N' && (variant->features & HAS_G2))
        return read_single_shift(state, bytes, out);
    state->bytes[FLAGS] |= IN_FOREIGN_ESCAPE;
    builder_append_character(out, ESCAPE);
    return 1;
}

static int read_character(const CharacterSet *set, Text bytes, Builder *out) {
    if (!set || set->mark == LATIN_1_UPPER || set->mark == GREEK_UPPER) return -1;
    int size = set->mark & DOUBLE ? 2 : 1;
    if (bytes.length < (size_t)size) return NEEDS_MORE;
    uint32_t sequence = sequence_read(bytes.data, (size_t)size);
    bool is_member = !(sequence & 0x80) && set_contains_sequence(set, sequence | set->high_bits);
    return is_member && table_decode(set->table, sequence | set->high_bits, out) ? size : -size;
}

static int iso2022_decode(const MultibyteCodec *codec, ShiftState *state, Text bytes,
                          Builder *out) {
    uint8_t byte = (uint8_t)bytes.data[0], *flags = &state->bytes[FLAGS];
    uint8_t mark = state->bytes[*flags & SHIFTED ? G1 : G0];
    if (*flags & IN_FOREIGN_ESCAPE) {
        if (ends_escape(byte)) *flags ^= IN_FOREIGN_ESCAPE;
    } else if (byte == ESCAPE) {
        return read_escape(codec->variant, state, bytes, out);
    } else if ((byte == SHIFT_IN || byte == SHIFT_OUT) && (codec->variant->features & KOREAN)) {
        *flags = byte == SHIFT_OUT ? SHIFTED : 0;
        return 1;
    } else if (byte > CEILING_ASCII) {
        return -1;
    } else if (byte >= ' ' && mark != US_ASCII) {
        return read_character(find_set(codec->variant, mark), bytes, out);
    } else if (byte == '\n') {
        *flags = 0;
    }
    builder_append_character(out, byte);
    return 1;
}

static void designate(ShiftState *state, int target, uint8_t mark, Builder *out) {
    if (state->bytes[target] == mark) return;
    state->bytes[target] = mark;
    builder_append_character(out, ESCAPE);
    if (mark & DOUBLE) builder_append_character(out, '$');
    if (mark != JIS_X_0208) builder_append_character(out, target == G0 ? '(' : ')');
    builder_append_character(out, mark & ~DOUBLE);
}

static void invoke(ShiftState *state, int target, uint8_t mark, Builder *out) {
    designate(state, target, mark, out);
    if ((target == G1) == (state->bytes[FLAGS] & SHIFTED)) return;
    state->bytes[FLAGS] ^= SHIFTED;
    builder_append_character(out, target == G1 ? SHIFT_OUT : SHIFT_IN);
}

static void iso2022_finish(ShiftState *state, Builder *out) {
    invoke(state, G0, US_ASCII, out);
}

/* A batch of known characters of the preferred set, which is in use. Returns how many. */
static int continue_in_set(const CharacterSet *set, Span text, Builder *out) {
    const uint32_t *cache = table_encoding_cache(set->table);
    const CharacterSet wanted = *set;
    ssize_t limit = batch_limit(text.length);
    if (text.width != 2 || !builder_reserve(out, 2 * limit, 0)) return 0;
    uint8_t *target = builder_end(out);
    int count = 0;
    for (; count < limit; count++) {
        uint32_t sequence = cache[unit_read(text.data, 2, count)];
        if (!set_contains_sequence(&wanted, sequence)) break;
        *target++ = sequence >> 8 & 0x7F;
        *target++ = sequence & 0x7F;
    }
    out->length = target - out->data;
    return count;
}

static int iso2022_encode(const MultibyteCodec *codec, ShiftState *state, Span text, bool is_final,
                          Builder *out) {
    if (span_at(text, 0) <= CEILING_ASCII) {
        invoke(state, G0, US_ASCII, out);
        builder_append_character(out, span_at(text, 0));
        return 1;
    }
    for (const CharacterSet *set = codec->variant->sets; set->mark; set++) {
        if (set->use == FOR_DECODING) continue;
        Encoded found = table_encode(set->table, text, is_final);
        if (found.taken == 0) return NEEDS_MORE;
        if (!set_contains_sequence(set, found.sequence) ||
            (set->use == FOR_PAIRS && found.taken == 1))
            continue;
        invoke(state, codec->variant->features & KOREAN ? G1 : G0, set->mark, out);
        builder_append_sequence(out, found.sequence & SEVEN_BITS_EACH);
        if (set != codec->variant->sets || set->use != FOR_ALL) return found.taken;
        return found.taken + continue_in_set(set, span_slice(text, found.taken, text.length), out);
    }
    return -1;
}

static void iso2022_reset_decoder(ShiftState *state) {
    state->bytes[G0] = US_ASCII;
    state->bytes[FLAGS] &= ~SHIFTED;
}

static bool iso2022_open(const MultibyteCodec *codec) {
    for (const CharacterSet *set = codec->variant->sets; set->mark; set++) {
        if (!table_open(set->table)) return false;
    }
    return true;
}

static const Scheme ISO2022_SCHEME = {
    iso2022_decode,
    iso2022_encode,
    iso2022_finish,
    iso2022_reset_decoder,
    iso2022_open,
    .first_encoder_state = {{US_ASCII, US_ASCII}},
    .first_decoder_state = {{US_ASCII, US_ASCII, US_ASCII}},
};

/* clang-format off */
#define KANJI         {JIS_X_0208, TABLE_euc_jp, 0x8080}
#define KANJI_OF_1978 {'@' | DOUBLE, TABLE_euc_jp, 0x8080, FOR_DECODING}
#define MORE_KANJI    {'D' | DOUBLE, TABLE_euc_jp, 0x8F8080}
#define ROMAN         {JIS_ROMAN, TABLE_shift_jis_2004, 0}
#define KATAKANA      {'I', TABLE_shift_jis_2004, 0x80}
#define HANGUL        {'C' | DOUBLE, TABLE_cp949, 0x8080}
#define HANZI         {'A' | DOUBLE, TABLE_gb2312, 0x8080}
#define JIS_X_0213(mark, table)                                                                    \
    {(mark) | DOUBLE, table, 0x8080, FOR_PAIRS}, KANJI, {(mark) | DOUBLE, table, 0x8080},          \
    {SECOND_PLANE, table, 0x8F8080}
/* clang-format on */

static const Iso2022Variant KR = {KOREAN, {HANGUL}};
static const Iso2022Variant JP = {0, {KANJI, ROMAN, KANJI_OF_1978}};
static const Iso2022Variant JP_1 = {0, {KANJI, MORE_KANJI, ROMAN, KANJI_OF_1978}};
static const Iso2022Variant JP_2 = {HAS_G2,
                                    {KANJI,
                                     MORE_KANJI,
                                     HANGUL,
                                     HANZI,
                                     ROMAN,
                                     KANJI_OF_1978,
                                     {LATIN_1_UPPER, TABLE_iso8859_7, .use = FOR_DECODING},
                                     {GREEK_UPPER, TABLE_iso8859_7, .use = FOR_DECODING}}};
static const Iso2022Variant JP_3 = {HAS_REVISIONS, {JIS_X_0213('O', TABLE_euc_jisx0213)}};
static const Iso2022Variant JP_2004 = {HAS_REVISIONS, {JIS_X_0213('Q', TABLE_euc_jis_2004)}};
static const Iso2022Variant JP_EXT = {HAS_REVISIONS,
                                      {KANJI, MORE_KANJI, ROMAN, KATAKANA, KANJI_OF_1978}};

const MultibyteCodec ISO2022_CODECS[] = {
    {"iso2022_kr", &ISO2022_SCHEME, .variant = &KR},
    {"iso2022_jp", &ISO2022_SCHEME, .variant = &JP},
    {"iso2022_jp_1", &ISO2022_SCHEME, .variant = &JP_1},
    {"iso2022_jp_2", &ISO2022_SCHEME, .variant = &JP_2},
    {"iso2022_jp_3", &ISO2022_SCHEME, .variant = &JP_3},
    {"iso2022_jp_2004", &ISO2022_SCHEME, .variant = &JP_2004},
    {"iso2022_jp_ext", &ISO2022_SCHEME, .variant = &JP_EXT},
    {0},
};
