/* Normalization (Unicode Standard Annex 15): decompose, put marks in order, and perhaps compose.
 * While it works, each character carries its combining class in its top byte. */
#include "lib/unicode/normalize.h"

#include <stdlib.h>

#include "lib/unicode/properties.h"
#include "lib/unicode/tables.h"
#include "lib/unicode/utf8.h"

enum { CLASS_SHIFT = 24, CODE_POINT_MASK = (1 << CLASS_SHIFT) - 1, SHORT_RUN = 32 };
/* Nothing before the first decomposes, and nothing before the second joins what precedes it. */
enum { FIRST_DECOMPOSING = 0xA0, FIRST_MARK = 0x300 };

static int compare_with_decomposition(const void *c, const void *entry) {
    return (int)*(const uint32_t *)c - (int)((const UnicodeDecomposition *)entry)->code_point;
}

static const UnicodeDecomposition *find_decomposition(uint32_t c) {
    if (!unicode_has(c, UNICODE_DECOMPOSES)) return NULL;
    size_t most = c - FIRST_DECOMPOSING + 1; /* which spares Latin letters half of the search */
    return bsearch(&c, UNICODE_DECOMPOSITIONS,
                   most < UNICODE_DECOMPOSITION_COUNT ? most : UNICODE_DECOMPOSITION_COUNT,
                   sizeof(UnicodeDecomposition), compare_with_decomposition);
}

static ALWAYS_INLINE void push_classed(Buffer *characters, uint32_t c) {
    buffer_append(characters, &c, sizeof c);
}

static void push(Buffer *characters, uint32_t c) {
    push_classed(characters, c | (uint32_t)unicode_record(c)->combining_class << CLASS_SHIFT);
}

static void decompose(Buffer *characters, uint32_t c, bool compatibility) {
    if (c - HANGUL_FIRST < HANGUL_COUNT) {
        HangulParts parts = hangul_parts(c);
        push(characters, parts.lead);
        push(characters, parts.vowel);
        if (parts.tail != HANGUL_NO_TAIL) push(characters, parts.tail);
        return;
    }
    const UnicodeDecomposition *entry = find_decomposition(c);
    if (!entry || (entry->tag && !compatibility)) {
        push(characters, c);
        return;
    }
    const uint32_t *sequence = &UNICODE_SEQUENCES[entry->sequence];
    for (uint32_t at = 1; at <= sequence[0]; at++)
        decompose(characters, sequence[at], compatibility);
}

static uint32_t class_of(uint32_t character) {
    return character >> CLASS_SHIFT;
}

static void sort_short_run(uint32_t *marks, size_t count) {
    for (size_t next = 1; next < count; next++) {
        uint32_t mark = marks[next];
        size_t at = next;
        for (; at > 0 && class_of(marks[at - 1]) > class_of(mark); at--)
            marks[at] = marks[at - 1];
        marks[at] = mark;
    }
}

/* A counting sort, so that a flood of marks takes linear time. */
static void sort_long_run(uint32_t *marks, size_t count, uint32_t *spare) {
    size_t starts[257] = {0};
    for (size_t at = 0; at < count; at++)
        starts[class_of(marks[at]) + 1]++;
    for (size_t at = 1; at < COUNT_OF(starts); at++)
        starts[at] += starts[at - 1];
    for (size_t at = 0; at < count; at++)
        spare[starts[class_of(marks[at])]++] = marks[at];
    memcpy(marks, spare, count * sizeof *marks);
}

static void order_marks(uint32_t *characters, size_t count, uint32_t *spare) {
    for (size_t start = 0, end; start < count; start = end + 1) {
        for (end = start; end < count && class_of(characters[end]);)
            end++;
        if (end - start < 2) continue;
        if (end - start <= SHORT_RUN)
            sort_short_run(characters + start, end - start);
        else
            sort_long_run(characters + start, end - start, spare);
    }
}

/* Returns 0 if the two do not compose. */
static uint32_t composed(uint32_t first, uint32_t second) {
    uint32_t lead = first - HANGUL_FIRST_LEAD, vowel = second - HANGUL_FIRST_VOWEL;
    if (lead < HANGUL_LEADS && vowel < HANGUL_VOWELS)
        return HANGUL_FIRST + (lead * HANGUL_VOWELS + vowel) * HANGUL_TAILS;
    uint32_t syllable = first - HANGUL_FIRST, tail = second - HANGUL_NO_TAIL;
    if (syllable < HANGUL_COUNT && syllable % HANGUL_TAILS == 0 && tail > 0 && tail < HANGUL_TAILS)
        return first + tail;
    if (!unicode_has(second, UNICODE_COMPOSES)) return 0;
    const UnicodeComposition *found =
        bsearch(&(UnicodeComposition){first, second}, UNICODE_COMPOSITIONS,
                UNICODE_COMPOSITION_COUNT, sizeof *found, unicode_compare_compositions);
    return found ? found->composed : 0;
}

static size_t compose(uint32_t *characters, size_t count) {
    size_t kept = 0;
    uint32_t *starter = NULL;
    for (size_t at = 0; at < count; at++) {
        uint32_t next = characters[at];
        bool reaches =
            next >= FIRST_MARK && starter &&
            (starter == &characters[kept - 1] || class_of(characters[kept - 1]) < class_of(next));
        uint32_t pair = reaches ? composed(*starter, next & CODE_POINT_MASK) : 0;
        if (pair) {
            *starter = pair;
            continue;
        }
        if (class_of(next) == 0) starter = &characters[kept];
        characters[kept++] = next;
    }
    return kept;
}

static bool is_composed(NormalForm form) {
    return form == UNICODE_NFC || form == UNICODE_NFKC;
}

static bool is_compatible(NormalForm form) {
    return form == UNICODE_NFKD || form == UNICODE_NFKC;
}

bool unicode_is_stable(uint32_t c, NormalForm form) {
    if (c < (form == UNICODE_NFC ? FIRST_MARK : FIRST_DECOMPOSING)) return true;
    if (c - HANGUL_FIRST < HANGUL_COUNT) return is_composed(form);
    bool is_later_jamo = c >= HANGUL_FIRST_VOWEL && c < HANGUL_NO_TAIL + HANGUL_TAILS;
    if (is_later_jamo || unicode_record(c)->combining_class || unicode_has(c, UNICODE_COMPOSES))
        return false;
    const UnicodeDecomposition *entry = find_decomposition(c);
    if (!entry || entry->tag) return !entry || !is_compatible(form);
    const uint32_t *sequence = &UNICODE_SEQUENCES[entry->sequence];
    return is_composed(form) && sequence[0] == 2 && composed(sequence[1], sequence[2]) == c &&
           unicode_is_stable(sequence[1], form) && !unicode_has(sequence[2], UNICODE_DECOMPOSES);
}

void unicode_normalize(Buffer *out, Text text, NormalForm form) {
    if (utf8_ascii_prefix(text) == text.length) {
        buffer_append_text(out, text);
        return;
    }
    _Alignas(uint32_t) char storage[1024];
    SCOPED_BUFFER work = out->arena ? (Buffer){.arena = out->arena} : BUFFER_OVER(storage);
    for (const char *at = text.data; at < text.data + text.length;) {
        uint32_t c = utf8_next(&at);
        if (c < FIRST_DECOMPOSING)
            push_classed(&work, c);
        else
            decompose(&work, c, is_compatible(form));
    }
    if (!buffer_reserve(&work, work.length) || work.failed) {
        out->failed = true;
        return;
    }
    uint32_t *characters = (uint32_t *)work.data;
    size_t count = work.length / sizeof *characters;
    order_marks(characters, count, characters + count);
    if (is_composed(form)) count = compose(characters, count);
    char *encoded = (char *)characters, *end = encoded;
    for (size_t at = 0; at < count; at++)
        end += utf8_encode(characters[at] & CODE_POINT_MASK, end);
    buffer_append(out, encoded, (size_t)(end - encoded));
}

void unicode_normalize_3_2(Buffer *out, Text text, NormalForm form) {
    const char *run = text.data, *end = text.data + text.length;
    for (const char *at = run; at < end;) {
        const char *start = at;
        if (unicode_has(utf8_next(&at), UNICODE_IN_3_2)) continue;
        unicode_normalize(out, (Text){run, (size_t)(start - run)}, form);
        buffer_append(out, start, (size_t)(at - start));
        run = at;
    }
    unicode_normalize(out, (Text){run, (size_t)(end - run)}, form);
}

void unicode_append_decomposition(Buffer *out, uint32_t c) {
    if (c - HANGUL_FIRST < HANGUL_COUNT) {
        HangulParts parts = hangul_parts(c);
        buffer_format(out, "%04X %04X", parts.lead, parts.vowel);
        if (parts.tail != HANGUL_NO_TAIL) buffer_format(out, " %04X", parts.tail);
        return;
    }
    const UnicodeDecomposition *entry = find_decomposition(c);
    if (!entry) return;
    buffer_append_string(out, UNICODE_WORDS[entry->tag]);
    const uint32_t *sequence = &UNICODE_SEQUENCES[entry->sequence];
    for (uint32_t at = 1; at <= sequence[0]; at++)
        buffer_format(out, "%s%04X", at > 1 || entry->tag ? " " : "", sequence[at]);
}
