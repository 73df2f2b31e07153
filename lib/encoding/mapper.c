/* iconv is given one character at a time, so that corrections can step in and it cannot join a
 * letter with the mark that follows. What it encodes counts only if it decodes back. */
#include "lib/encoding/mapper.h"

#include <stdlib.h>

#include "lib/base/ascii.h"
#include "lib/encoding/table.h"
#include "lib/unicode/utf8.h"

enum { ROOM = 16, EUC_THIRD_PLANE = 0x8F };

static iconv_t open_iconv(const char *to, const char *from) {
    iconv_t handle = iconv_open(to, from);
    return (intptr_t)handle == -1 ? NULL : handle;
}

Mapper *mapper_open(const Encoding *encoding) {
    Mapper *mapper = calloc(1, sizeof *mapper);
    if (!mapper) return NULL;
    mapper->encoding = encoding;
    if (!encoding->iconv_name) return mapper;
    mapper->decoder = open_iconv("UTF-8", encoding->iconv_name);
    mapper->encoder = open_iconv(encoding->iconv_name, "UTF-8");
    if (encoding->supplement)
        mapper->supplement = mapper_open(encoding_find(text_from_string(encoding->supplement)));
    if (mapper->decoder && mapper->encoder && (mapper->supplement || !encoding->supplement))
        return mapper;
    mapper_close(mapper);
    return NULL;
}

void mapper_close(Mapper *mapper) {
    if (!mapper) return;
    if (mapper->decoder) iconv_close(mapper->decoder);
    if (mapper->encoder) iconv_close(mapper->encoder);
    mapper_close(mapper->supplement);
    free(mapper);
}

/* Returns the length of the output, or 0 unless all the input was converted. */
static size_t run_iconv(iconv_t handle, char *input, size_t length, char output[static ROOM]) {
    size_t room = ROOM;
    bool converted = iconv(handle, &input, &length, &output, &room) != (size_t)-1;
    iconv(handle, NULL, NULL, &output, &room);
    return converted ? ROOM - room : 0;
}

static CodePoints decode_by_iconv(Mapper *mapper, uint32_t sequence) {
    uint8_t bytes[sizeof sequence];
    char text[ROOM];
    size_t length =
        run_iconv(mapper->decoder, (char *)bytes, sequence_write(sequence, bytes), text);
    if (length == 0) return NO_MAPPING;
    const char *cursor = text;
    CodePoints first = utf8_next(&cursor);
    if (cursor == text + length) return first;
    CodePoints pair = first | (CodePoints)utf8_next(&cursor) << 32;
    bool is_two_sequences = run_iconv(mapper->decoder, (char *)bytes, 1, text) > 0;
    return is_two_sequences ? NO_MAPPING : pair;
}

CodePoints mapper_decode(Mapper *mapper, uint32_t sequence) {
    const Encoding *encoding = mapper->encoding;
    for (const Correction *entry = encoding->corrections; entry && entry->last; entry++) {
        if (sequence < entry->first || sequence > entry->last) continue;
        return entry->code_point == REFUSED ? NO_MAPPING
                                            : entry->code_point + (sequence - entry->first);
    }
    if (sequence < 0x80 || encoding->kind == LATIN_1) return sequence;
    CodePoints found = mapper->decoder ? decode_by_iconv(mapper, sequence) : NO_MAPPING;
    if (found != NO_MAPPING || !mapper->supplement || sequence >> 16 != EUC_THIRD_PLANE)
        return found;
    return mapper_decode(mapper->supplement, sequence);
}

static uint32_t encode_by_iconv(Mapper *mapper, CodePoints code_points) {
    char text[ROOM], bytes[ROOM];
    int size = utf8_encode((uint32_t)code_points, text);
    if (code_points >> 32) size += utf8_encode((uint32_t)(code_points >> 32), text + size);
    size_t length = mapper->encoder ? run_iconv(mapper->encoder, text, (size_t)size, bytes) : 0;
    return length == 0 || length > sizeof(uint32_t) ? NO_MAPPING : sequence_read(bytes, length);
}

static bool find_correction(const Correction *entry, CodePoints code_points, uint32_t *sequence) {
    for (; entry && (entry->last || entry->code_point); entry++) {
        if (entry->code_point == REFUSED ||
            code_points - entry->code_point > entry->last - entry->first)
            continue;
        *sequence = entry->first == REFUSED
                        ? NO_MAPPING
                        : entry->first + (uint32_t)(code_points - entry->code_point);
        return true;
    }
    return false;
}

static bool decodes_to(Mapper *mapper, uint32_t sequence, CodePoints code_points) {
    return sequence != NO_MAPPING && mapper_decode(mapper, sequence) == code_points;
}

/* Where several sequences mean the same, Python writes the lowest. */
static uint32_t lowest_duplicate(Mapper *mapper, uint32_t sequence, CodePoints code_points) {
    const Duplicates *duplicates = &mapper->encoding->duplicates;
    for (uint32_t other = duplicates->first;
         duplicates->from && sequence >= duplicates->from && other <= duplicates->last; other++) {
        if (decodes_to(mapper, other, code_points)) return other;
    }
    return sequence;
}

uint32_t mapper_encode(Mapper *mapper, CodePoints code_points) {
    const Encoding *encoding = mapper->encoding;
    uint32_t sequence = (uint32_t)code_points;
    if (code_points < (encoding->kind == LATIN_1 ? 0x100 : 0x80) &&
        decodes_to(mapper, sequence, code_points))
        return sequence;
    if (find_correction(encoding->only_encoded, code_points, &sequence)) return sequence;
    sequence = encode_by_iconv(mapper, code_points);
    if (decodes_to(mapper, sequence, code_points))
        return lowest_duplicate(mapper, sequence, code_points);
    if (find_correction(encoding->corrections, code_points, &sequence)) return sequence;
    sequence = mapper->supplement ? mapper_encode(mapper->supplement, code_points) : NO_MAPPING;
    return decodes_to(mapper, sequence, code_points) ? sequence : NO_MAPPING;
}

size_t encoding_sequence_length(const Encoding *encoding, Text bytes) {
    uint8_t lead = (uint8_t)bytes.data[0];
    if (lead < 0x80 || encoding->kind != MULTIBYTE) return 1;
    switch (encoding->framing) {
    case FRAMED_EUC_JP: return lead == EUC_THIRD_PLANE ? 3 : 2;
    case FRAMED_GB18030: return bytes.length > 1 && ascii_is_digit(bytes.data[1]) ? 4 : 2;
    case FRAMED_SHIFT_JIS:
        return (lead > 0x80 && lead < 0xA0) || (lead >= 0xE0 && lead <= encoding->last_lead) ? 2
                                                                                             : 1;
    default: return 2;
    }
}
