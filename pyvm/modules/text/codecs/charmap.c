/* Codecs that are a table: each byte stands for a character, or for whatever a mapping says. */
#include "pyvm/modules/text/codecs/codecs.h"
#include "pyvm/objects/text/lanes.h"

enum { UNDEFINED = 0xFFFE, PAGE_SIZE = 256, NO_BYTE = -1 };

#define UNMAPPED "character maps to <undefined>"

/* The inverse of a table of 256 characters of the BMP. Page 0 maps nothing. */
typedef struct EncodingMap {
    Object header;
    size_t page_count;
    uint16_t page_of[PAGE_SIZE];
    int16_t pages[][PAGE_SIZE];
} EncodingMap;

static size_t map_size(size_t page_count) {
    return sizeof(EncodingMap) + page_count * sizeof(int16_t[PAGE_SIZE]);
}

static size_t map_measure(Value self) {
    return map_size(((EncodingMap *)self)->page_count);
}

static Value map_size_method(Value self, const Arg *args) {
    return int_from((int64_t)map_measure(self));
}

static const NativeDef map_methods[] = {
    {"size()", map_size_method, "Return the size of the map in memory, in bytes."},
    {0},
};

DEFINE_TYPE(encoding_map_type) = {
    TYPE_HEADER("EncodingMap"),
    .size = sizeof(EncodingMap),
    .measure = map_measure,
    .methods = map_methods,
};

static Value build_dict(Span table) {
    OWNED Value dict = dict_new();
    for (ssize_t byte = 0; dict && byte < table.length; byte++) {
        if (!dict_set(dict, small_int(span_at(table, byte)), small_int(byte))) return FAILURE;
    }
    return take(&dict);
}

Value charmap_build(Value characters) {
    Span table = str_span(characters);
    if (table.length == 0)
        return raise_error(TypeError, "bad argument type for built-in operation");
    if (table.length > PAGE_SIZE) table.length = PAGE_SIZE;
    if (table.width == 4) return build_dict(table);
    uint16_t page_of[PAGE_SIZE] = {0}, page_count = 1;
    for (ssize_t byte = 0; byte < table.length; byte++) {
        uint16_t *page = &page_of[span_at(table, byte) / PAGE_SIZE];
        if (!*page) *page = page_count++;
    }
    EncodingMap *self = object_new_sized(&encoding_map_type, map_size(page_count));
    if (!self) return FAILURE;
    self->page_count = page_count;
    memcpy(self->page_of, page_of, sizeof page_of);
    memset(self->pages, NO_BYTE, page_count * sizeof *self->pages);
    for (ssize_t byte = 0; byte < table.length; byte++) {
        uint32_t character = span_at(table, byte);
        if (character != UNDEFINED)
            self->pages[page_of[character / PAGE_SIZE]][character % PAGE_SIZE] = (int16_t)byte;
    }
    return as_value(self);
}

/* None where the mapping lacks the key. */
static Value look_up(Value mapping, uint32_t key) {
    Value found = value_get_item(mapping, small_int(key));
    return !found && error_catch(LookupError) ? NONE : found;
}

/* A small int that is a byte, a bytes, or None. */
static ALWAYS_INLINE Value bytes_for(Value mapping, uint32_t character) {
    if (has_type(mapping, &encoding_map_type)) {
        const EncodingMap *map = (EncodingMap *)mapping;
        int byte = character > CEILING_BMP
                       ? NO_BYTE
                       : map->pages[map->page_of[character / PAGE_SIZE]][character % PAGE_SIZE];
        return byte == NO_BYTE ? NONE : small_int(byte);
    }
    OWNED Value found = look_up(mapping, character);
    if (!found || found == NONE || is_bytes(found)) return take(&found);
    if (!is_int(found))
        return raise_error(TypeError,
                           "character mapping must return integer, bytes or None, not %T", found);
    int64_t byte;
    if (int_fits_int64(found, &byte) && byte >= 0 && byte <= UINT8_MAX) return small_int(byte);
    return raise_error(TypeError, "character mapping must be in range(256)");
}

/* Returns the index of the first character from `index` on that has no mapping, or -1 on failure.
 */
static ssize_t encode_run(Builder *out, Value mapping, Span span, ssize_t index) {
    for (; index < span.length; index++) {
        Value found = bytes_for(mapping, span_at(span, index));
        if (found == NONE) break;
        if (is_small_int(found))
            builder_append_character(out, (uint32_t)small_int_value(found));
        else if (!builder_append_steal(out, found))
            return -1;
    }
    return index;
}

static ssize_t skip_unmapped(Value mapping, Span span, ssize_t index) {
    for (; index < span.length; index++) {
        OWNED Value found = bytes_for(mapping, span_at(span, index));
        if (found != NONE) return found ? index : -1;
    }
    return index;
}

static bool write_replacement(Encoder *encoder, Value replacement) {
    if (!is_str(replacement)) return write_ascii_replacement(encoder, replacement);
    return encode_run(encoder->out, as_value(encoder->codec), str_span(replacement), 0) ==
           str_length(replacement);
}

Value charmap_encode(Value string, const char *errors, Value mapping) {
    Span span = str_span(string);
    BYTES_BUILDER(out);
    builder_reserve(&out, span.length, 0);
    SCOPED_ENCODER encoder = {"charmap", errors, string, 0, &out, write_replacement, mapping};
    for (ssize_t start;
         (start = encode_run(&out, mapping, span, encoder.position)) != span.length;) {
        ssize_t end = start < 0 ? -1 : skip_unmapped(mapping, span, start + 1);
        if (end < 0 || !encoder_recover(&encoder, start, end, UNMAPPED)) return FAILURE;
    }
    return builder_finish(&out);
}

/* 1, 0 if the byte has no mapping, or -1 on failure. */
static int append_mapped(Builder *out, Value mapping, uint8_t byte) {
    OWNED Value found = look_up(mapping, byte);
    if (!found || found == NONE) return found ? 0 : -1;
    if (is_str(found) && str_length(found) != 1) {
        builder_append_str(out, found);
        return 1;
    }
    int64_t character = is_str(found) ? str_character(found, 0) : 0;
    if (!is_str(found) && !is_int(found))
        raise_error(TypeError, "character mapping must return integer, None or str");
    else if (is_int(found) &&
             (!int_fits_int64(found, &character) || character < 0 || character > CEILING_UNICODE))
        raise_error(TypeError, "character mapping must be in range(0x110000)");
    if (error_pending()) return -1;
    if (character != UNDEFINED) builder_append_character(out, (uint32_t)character);
    return character != UNDEFINED;
}

/* All stop at the first byte that has no mapping. */
static void decode_by_usual_table(Decoding *self, const uint16_t table[static 256]) {
    uint16_t batch[BATCH_LENGTH];
    for (ssize_t count = BATCH_LENGTH; count == BATCH_LENGTH; self->position += count) {
        const uint8_t *bytes = self->bytes + self->position;
        ssize_t limit = batch_limit(self->length - self->position);
#pragma GCC unroll 4
        for (count = 0; count < limit; count++)
            if ((batch[count] = table[bytes[count]]) == UNDEFINED) break;
        builder_append_span(self->out, (Span){(const uint8_t *)batch, count, sizeof *batch});
    }
}

static void decode_by_table(Decoding *self, Span table) {
    for (; self->position < self->length && self->bytes[self->position] < table.length;
         self->position++) {
        uint32_t character = span_at(table, self->bytes[self->position]);
        if (character == UNDEFINED) return;
        builder_append_character(self->out, character);
    }
}

static bool decode_run(Decoding *self, Value mapping) {
    if (is_exact_str(mapping)) {
        if (as_str(mapping)->width == 2 && str_length(mapping) > UINT8_MAX)
            decode_by_usual_table(self, (const uint16_t *)as_str(mapping)->data);
        else
            decode_by_table(self, str_span(mapping));
        return true;
    }
    int outcome = 1;
    while (self->position < self->length &&
           (outcome = append_mapped(self->out, mapping, self->bytes[self->position])) > 0)
        self->position++;
    return outcome >= 0;
}

bool charmap_decode(Decoding *self, Value mapping) {
    self->encoding = "charmap";
    builder_reserve(self->out, self->length, 0);
    while (decode_run(self, mapping)) {
        if (self->position == self->length) return true;
        if (!decoding_recover(self, self->position, self->position + 1, UNMAPPED)) break;
    }
    return false;
}
