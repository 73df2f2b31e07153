/* Taking text apart and putting it together: split, partition and join. */
#include <limits.h>

#include "lib/unicode/properties.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/search.h"
#include "pyvm/objects/text/shared/methods.h"
#include "pyvm/objects/text/storage.h"

enum { USUAL_PIECE_COUNT = 12 };

static ALWAYS_INLINE bool add_piece(Value pieces, Value self, Span span, ssize_t start,
                                    ssize_t end) {
    return list_append_steal(pieces, text_part(self, span, start, end));
}

static ALWAYS_INLINE bool split_words(int width, Value pieces, Value self, ssize_t limit) {
    const Span span = span_of(self);
    const ssize_t length = span.length;
    const Family family = span.family;
    for (ssize_t at = 0;; limit--) {
        while (at < length && character_is_space(unit_read(span.data, width, at), family))
            at++;
        if (at == length) return true;
        ssize_t start = at;
        if (limit == 0) at = length;
        while (at < length && !character_is_space(unit_read(span.data, width, at), family))
            at++;
        if (!add_piece(pieces, self, span, start, at)) return false;
    }
}

/* A bit for each of up to sixteen Latin-1 characters, set for white space and after the end. */
static ALWAYS_INLINE unsigned space_mask(Span span, ssize_t at) {
    ssize_t overlap = at + LANES_SIZE > span.length ? at + LANES_SIZE - span.length : 0;
    unsigned mask = lanes_spaces(lanes_load(span.data + at - overlap), FAMILY_STR);
    return (mask | 0xFFFF0000) >> overlap & 0xFFFF;
}

/* Words are found from where the mask changes, with no branch for each character. The last block
 * overlaps the one before it, or in a short string the header. */
static NOINLINE bool split_narrow_words(Value pieces, Value self) {
    const Span span = str_span(self);
    uint64_t was_space = 1;
    ssize_t start = 0;
    for (ssize_t at = 0; at < span.length; at += 64) {
        uint64_t spaces = UINT64_MAX;
        for (int offset = 0; offset < 64 && at + offset < span.length; offset += LANES_SIZE)
            spaces ^= (uint64_t)(space_mask(span, at + offset) ^ 0xFFFF) << offset;
        uint64_t edges = spaces ^ (spaces << 1 | was_space), starts = edges & ~spaces;
        for (uint64_t ends = edges & spaces; ends; ends &= ends - 1, was_space = 1) {
            if (was_space) {
                start = at + __builtin_ctzll(starts);
                starts &= starts - 1;
            }
            if (!add_piece(pieces, self, span, start, at + __builtin_ctzll(ends))) return false;
        }
        if (starts) start = at + __builtin_ctzll(starts);
        was_space = spaces >> 63;
    }
    return was_space || add_piece(pieces, self, span, start, span.length);
}

static ALWAYS_INLINE bool split_words_backward(Value pieces, Value self, ssize_t limit) {
    Span span = span_of(self);
    for (ssize_t at = span.length;; limit--) {
        while (at > 0 && character_is_space(span_at(span, at - 1), span.family))
            at--;
        if (at == 0) return true;
        ssize_t end = at;
        if (limit == 0) at = 0;
        while (at > 0 && !character_is_space(span_at(span, at - 1), span.family))
            at--;
        if (!add_piece(pieces, self, span, at, end)) return false;
    }
}

/* Fields are mostly too short to repay a call to memchr for each. */
static ALWAYS_INLINE bool split_at_unit(int width, Value pieces, Value self, uint32_t separator) {
    Span span = span_of(self);
    ssize_t start = 0, at = 0;
    for (; at + LANES_SIZE <= span.length; at += LANES_SIZE) {
        unsigned mask = lanes_mask(1, lanes_find(width, span.data + at * width, separator));
        for (; mask; mask &= mask - 1) {
            ssize_t end = at + __builtin_ctz(mask);
            if (!add_piece(pieces, self, span, start, end)) return false;
            start = end + 1;
        }
    }
    for (; at < span.length; at++) {
        if (unit_read(span.data, width, at) != separator) continue;
        if (!add_piece(pieces, self, span, start, at)) return false;
        start = at + 1;
    }
    return add_piece(pieces, self, span, start, span.length);
}

static bool split_at_character(Value pieces, Value self, uint32_t separator) {
    return BY_WIDTH(span_of(self).width, split_at_unit, pieces, self, separator);
}

static ALWAYS_INLINE bool split_at(Value pieces, Value self, Span separator, ssize_t limit) {
    Span span = span_of(self);
    if (separator.length == 1 && separator.width <= span.width && limit >= span.length)
        return split_at_character(pieces, self, span_at(separator, 0));
    ssize_t start = 0;
    for (ssize_t end; limit > 0 && (end = span_find_from(span, separator, start)) >= 0; limit--) {
        if (!add_piece(pieces, self, span, start, end)) return false;
        start = end + separator.length;
    }
    return add_piece(pieces, self, span, start, span.length);
}

static ALWAYS_INLINE bool split_at_backward(Value pieces, Value self, Span separator,
                                            ssize_t limit) {
    Span span = span_of(self);
    ssize_t end = span.length;
    for (; limit > 0; limit--) {
        ssize_t found = span_find_last(span_slice(span, 0, end), separator);
        if (found < 0) break;
        if (!add_piece(pieces, self, span, found + separator.length, end)) return false;
        end = found;
    }
    return add_piece(pieces, self, span, 0, end);
}

static ALWAYS_INLINE bool read_separator(Operand *separator, Value self, Value value) {
    if (!operand_read(separator, self, value)) return false;
    return separator->span.length > 0 || raise_error(ValueError, "empty separator");
}

static ALWAYS_INLINE bool split_into(Value pieces, Value self, const Arg *args, bool backward) {
    Value value = args[0].value;
    ssize_t limit = args[1].integer < 0 ? SSIZE_MAX : args[1].integer;
    if (value == NONE) {
        if (backward) return split_words_backward(pieces, self, limit);
        if (is_str(self) && as_str(self)->width == 1 && limit == SSIZE_MAX)
            return split_narrow_words(pieces, self);
        return BY_WIDTH(span_of(self).width, split_words, pieces, self, limit);
    }
    if (is_str(self) && !is_str(value))
        return raise_error(TypeError, "must be str or None, not %T", value);
    OPERAND(separator);
    if (!read_separator(&separator, self, value)) return false;
    return backward ? split_at_backward(pieces, self, separator.span, limit)
                    : split_at(pieces, self, separator.span, limit);
}

Value text_split_method(Value self, const Arg *args) {
    OWNED Value pieces = list_new(USUAL_PIECE_COUNT);
    return pieces && split_into(pieces, self, args, false) ? take(&pieces) : FAILURE;
}

Value text_rsplit_method(Value self, const Arg *args) {
    Value separator = args[0].value;
    bool cannot_overlap = separator == NONE || (is_str(separator) && str_length(separator) == 1);
    if (args[1].integer < 0 && cannot_overlap) return text_split_method(self, args);
    OWNED Value pieces = list_new(USUAL_PIECE_COUNT);
    if (!pieces || !split_into(pieces, self, args, true)) return FAILURE;
    list_reverse(pieces);
    return take(&pieces);
}

static ALWAYS_INLINE bool is_line_break(uint32_t character, Family family) {
    if (character == '\n' || character == '\r') return true;
    if (family != FAMILY_STR || (character >= ' ' && character < 0x85)) return false;
    return unicode_has(character, UNICODE_LINE_BREAK);
}

static ALWAYS_INLINE ssize_t find_line_break(int width, Span span, ssize_t at) {
    for (; width == 1 && at + LANES_SIZE <= span.length; at += LANES_SIZE) {
        Lanes lanes = lanes_load(span.data + at);
        unsigned suspects = lanes_mask(1, (Lanes)((lanes < ' ') | (lanes == 0x85)));
        for (; suspects; suspects &= suspects - 1) {
            ssize_t index = at + __builtin_ctz(suspects);
            if (is_line_break(span.data[index], span.family)) return index;
        }
    }
    while (at < span.length && !is_line_break(unit_read(span.data, width, at), span.family))
        at++;
    return at;
}

Value text_splitlines_method(Value self, const Arg *args) {
    OWNED Value lines = list_new(USUAL_PIECE_COUNT);
    if (!lines) return FAILURE;
    Span span = span_of(self);
    for (ssize_t start = 0, next; start < span.length; start = next) {
        ssize_t end = BY_WIDTH(span.width, find_line_break, span, start);
        next = end + (end < span.length);
        if (next < span.length && span_at(span, end) == '\r' && span_at(span, next) == '\n') next++;
        if (!add_piece(lines, self, span, start, args[0].truth ? next : end)) return FAILURE;
    }
    return take(&lines);
}

static ALWAYS_INLINE Value partition(Value self, Value value, bool backward) {
    OPERAND(separator);
    if (!read_separator(&separator, self, value)) return FAILURE;
    Span span = span_of(self);
    ssize_t start =
        backward ? span_find_last(span, separator.span) : span_find(span, separator.span);
    ssize_t end = start + separator.span.length;
    if (start < 0) start = end = backward ? 0 : span.length;
    OWNED Value parts = tuple_new(3);
    if (!parts) return FAILURE;
    Value *items = tuple_items(parts);
    bool reuse = start < end && span.family != FAMILY_BYTEARRAY;
    bool made = (items[0] = text_part(self, span, 0, start)) &&
                (items[1] = reuse ? retain(value) : text_part(self, span, start, end)) &&
                (items[2] = text_part(self, span, end, span.length));
    return made ? take(&parts) : FAILURE;
}

Value text_partition_method(Value self, const Arg *args) {
    return partition(self, args[0].value, false);
}

Value text_rpartition_method(Value self, const Arg *args) {
    return partition(self, args[0].value, true);
}

static ALWAYS_INLINE void copy_joined(int width, uint8_t *target, Span separator,
                                      const Value *items, ssize_t count) {
    for (ssize_t index = 0; index < count; index++) {
        if (index > 0 && separator.length > 0) {
            span_copy(target, width, separator);
            target += separator.length * width;
        }
        Span item = str_span(items[index]);
        span_copy(target, width, item);
        target += item.length * width;
    }
}

/* The length of the whole if every part has one byte to a character, and otherwise -1. */
static ALWAYS_INLINE ssize_t joined_narrow_length(const Str *glue, const Value *items,
                                                  ssize_t count, bool *is_ascii) {
    ssize_t gap = glue->length, length = -gap;
    *is_ascii = glue->is_ascii || count < 2;
    for (ssize_t index = 0; index < count; index++) {
        if (!is_exact_str(items[index]) || as_str(items[index])->width > 1) return -1;
        if (__builtin_add_overflow(length, str_length(items[index]) + gap, &length)) return -1;
        *is_ascii &= as_str(items[index])->is_ascii;
    }
    return glue->width == 1 ? length : -1;
}

static NOINLINE Value join_in_general(Value separator, const Value *items, ssize_t count) {
    Span glue = str_span(separator && count > 1 ? separator : EMPTY_STR);
    ssize_t length = -glue.length;
    uint32_t ceiling = span_storage_ceiling(glue);
    for (ssize_t index = 0; index < count; index++) {
        if (UNLIKELY(!is_str(items[index])))
            return raise_error(TypeError, "sequence item %zd: expected str instance, %T found",
                               index, items[index]);
        Span item = str_span(items[index]);
        if (UNLIKELY(!item.is_ascii)) ceiling |= span_storage_ceiling(item);
        length += item.length + glue.length;
        if (UNLIKELY(length > MAX_TEXT_LENGTH)) return raise_memory_error();
    }
    Value string = str_new(length, ceiling);
    if (string)
        BY_WIDTH(as_str(string)->width, copy_joined, as_str(string)->data, glue, items, count);
    return string;
}

Value str_join_array(Value separator, const Value *items, ssize_t count) {
    if (count == 1 && is_exact_str(items[0])) return retain(items[0]);
    const Str *glue = as_str(separator ? separator : EMPTY_STR);
    bool is_ascii;
    ssize_t length = joined_narrow_length(glue, items, count, &is_ascii), gap = glue->length;
    if (length < 0) return join_in_general(separator, items, count);
    Value string = str_new(length, is_ascii ? CEILING_ASCII : CEILING_LATIN1);
    uint8_t *target = string ? as_str(string)->data : NULL;
    for (ssize_t index = 0; string && index < count; index++) {
        if (index > 0 && gap > 0) {
            copy_bytes(target, glue->data, (size_t)gap);
            target += gap;
        }
        ssize_t size = str_length(items[index]);
        copy_bytes(target, as_str(items[index])->data, (size_t)size);
        target += size;
    }
    return string;
}

static bool append_bytes_item(Builder *out, Value item, ssize_t index) {
    if (!value_has_buffer(item) || is_str(item))
        return raise_error(TypeError, "sequence item %zd: expected a bytes-like object, %T found",
                           index, item);
    OWNED Value held = retain(item);
    OPERAND(piece);
    if (!operand_read_buffer(&piece, item)) return false;
    builder_append_under(out, piece.span, 0);
    return true;
}

static Value join_bytes(Value self, Value list) {
    ssize_t count = list_length(list);
    if (count == 1 && is_bytes(self) && has_type(list_peek(list, 0), &bytes_type))
        return retain(list_peek(list, 0));
    OPERAND(separator);
    if (!operand_read_buffer(&separator, self)) return FAILURE;
    FAMILY_BUILDER(out, span_of(self).family);
    for (ssize_t index = 0; index < count; index++) {
        if (index > 0) builder_append_under(&out, separator.span, 0);
        if (!append_bytes_item(&out, list_peek(list, index), index)) return FAILURE;
        if (list_length(list) != count)
            return raise_error(RuntimeError, "sequence changed size during iteration");
    }
    return builder_finish(&out);
}

Value text_join_method(Value self, const Arg *args) {
    Value iterable = args[0].value;
    if (is_str(self) && has_type(iterable, &tuple_type))
        return str_join_array(self, tuple_items(iterable), tuple_length(iterable));
    bool is_plain_list = has_type(iterable, &list_type);
    if (!is_plain_list && !value_is_iterable(iterable))
        return raise_error(TypeError, "can only join an iterable");
    /* Held so that the iterable cannot resize a bytearray that separates its items. */
    RELEASED BufferView held = {0};
    if (!is_plain_list && !is_str(self) && is_bytearray(self) &&
        !view_acquire(self, &held, VIEW_SIMPLE))
        return FAILURE;
    OWNED Value list = is_plain_list ? retain(iterable) : list_from_iterable(iterable);
    if (!list) return FAILURE;
    if (!is_str(self)) return join_bytes(self, list);
    return str_join_array(self, as_list(list)->items, list_length(list));
}
