/* Reading the less common properties out of a character's record. */
#include "lib/unicode/properties.h"

#include "lib/unicode/tables.h"
#include "lib/unicode/utf8.h"

double unicode_numeric(uint32_t c) {
    return UNICODE_NUMBERS[unicode_record(c)->numeric];
}

const char *unicode_category_name(uint32_t c) {
    return UNICODE_WORDS[unicode_record(c)->category];
}

const char *unicode_direction_name(uint32_t c) {
    return UNICODE_WORDS[unicode_record(c)->direction];
}

const char *unicode_width_name(uint32_t c) {
    return UNICODE_WORDS[unicode_record(c)->width];
}

int unicode_map_case(uint32_t c, UnicodeCase which, uint32_t out[UNICODE_MAX_CASE_LENGTH]) {
    const UnicodeRecord *record = unicode_record(c);
    if (!(record->flags & UNICODE_SPECIAL_CASE)) {
        out[0] = c + (uint32_t)record->cases[which];
        return 1;
    }
    const uint32_t *sequence = &UNICODE_SEQUENCES[record->cases[which]];
    memcpy(out, sequence + 1, sequence[0] * sizeof *out);
    return (int)sequence[0];
}

uint32_t unicode_map_case_simply(uint32_t c, UnicodeCase which) {
    const UnicodeRecord *record = unicode_record(c);
    int32_t mapping = record->cases[which];
    return record->flags & UNICODE_SPECIAL_CASE ? UNICODE_SEQUENCES[mapping + 1]
                                                : c + (uint32_t)mapping;
}

bool unicode_is_identifier(Text text) {
    unsigned wanted = UNICODE_XID_START;
    for (const char *at = text.data; at < text.data + text.length; wanted = UNICODE_XID_CONTINUE) {
        uint32_t c = utf8_next(&at);
        if (c != '_' && !unicode_has(c, wanted)) return false;
    }
    return text.length > 0;
}
