/* Looking for text within text: find, count, startswith, replace and their kin. */
#include <limits.h>

#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/search.h"
#include "pyvm/objects/text/shared/methods.h"

/* The part of `self` that a method's `start` and `end` select. */
typedef struct Window {
    Span span;
    ssize_t start; /* -1 if the bounds cross, so that not even an empty needle is found */
} Window;

static ALWAYS_INLINE Window window_of(Value self, const Arg *bounds) {
    Span span = span_of(self);
    ssize_t length = span.length, start = bounds[0].integer, end = bounds[1].integer;
    if (start < 0) start = start + length < 0 ? 0 : start + length;
    if (end < 0) end = end + length < 0 ? 0 : end + length;
    if (end > length) end = length;
    return start > end ? (Window){span, -1} : (Window){span_slice(span, start, end), start};
}

static bool read_byte(Operand *needle, Value value) {
    needle->span = byte_span(&needle->byte, 1);
    return value_to_byte(value, &needle->byte);
}

/* In bytes, a number stands for one byte. */
static ALWAYS_INLINE bool read_needle(Operand *needle, Value self, Value value) {
    if (is_str(self) || value_has_buffer(value)) return operand_read(needle, self, value);
    if (value_has_index(value)) return read_byte(needle, value);
    return raise_error(TypeError, "argument should be integer or bytes-like object, not '%T'",
                       value);
}

static ALWAYS_INLINE Value locate(Value self, const Arg *args, bool backward) {
    OPERAND(needle);
    if (!read_needle(&needle, self, args[0].value)) return FAILURE;
    Window window = window_of(self, args + 1);
    ssize_t found = window.start < 0 ? -1
                    : backward       ? span_find_last(window.span, needle.span)
                                     : span_find(window.span, needle.span);
    return small_int(found < 0 ? -1 : window.start + found);
}

static Value require_found(Value self, Value index) {
    if (index != small_int(-1)) return index;
    return raise_error(ValueError, is_str(self) ? "substring not found" : "subsection not found");
}

Value text_find_method(Value self, const Arg *args) {
    return locate(self, args, false);
}

Value text_rfind_method(Value self, const Arg *args) {
    return locate(self, args, true);
}

Value text_index_method(Value self, const Arg *args) {
    return require_found(self, text_find_method(self, args));
}

Value text_rindex_method(Value self, const Arg *args) {
    return require_found(self, text_rfind_method(self, args));
}

Value text_count_method(Value self, const Arg *args) {
    OPERAND(needle);
    if (!read_needle(&needle, self, args[0].value)) return FAILURE;
    Window window = window_of(self, args + 1);
    return small_int(window.start < 0 ? 0 : span_count(window.span, needle.span));
}

int text_contains(Value self, Value item) {
    if (is_str(self)) {
        if (is_str(item)) return span_find(str_span(self), str_span(item)) >= 0;
        raise_error(TypeError, "'in <string>' requires string as left operand, not %T", item);
        return -1;
    }
    OPERAND(needle);
    if (!(value_has_index(item) ? read_byte(&needle, item) : operand_read_buffer(&needle, item)))
        return -1;
    return span_find(span_of(self), needle.span) >= 0;
}

typedef enum { AT_START, AT_END } Edge;

static ALWAYS_INLINE bool has_affix(Span span, Span affix, Edge edge) {
    if (affix.length > span.length) return false;
    ssize_t start = edge == AT_START ? 0 : span.length - affix.length;
    if (affix.length <= 8) {
        for (ssize_t index = 0; index < affix.length; index++)
            if (span_at(span, start + index) != span_at(affix, index)) return false;
        return true;
    }
    if (span.width != affix.width) return span_matches_at(span, start, affix);
    return memcmp(span.data + start * span.width, affix.data, (size_t)affix.length * span.width) ==
           0;
}

static ALWAYS_INLINE Value test_affix(Value self, Value value, const Arg *bounds, Edge edge) {
    OPERAND(affix);
    if (!operand_read(&affix, self, value)) return FAILURE;
    Window window = window_of(self, bounds);
    return bool_from(window.start >= 0 && has_affix(window.span, affix.span, edge));
}

static NOINLINE Value test_affixes(Value self, const Arg *args, Edge edge) {
    const char *method = edge == AT_START ? "startswith" : "endswith";
    Value affixes = args[0].value;
    if (!is_tuple(affixes)) {
        if (is_str(self) ? is_str(affixes) : value_has_buffer(affixes))
            return test_affix(self, affixes, args + 1, edge);
        const char *kind = is_str(self) ? "str" : "bytes";
        return raise_error(TypeError, "%s first arg must be %s or a tuple of %s, not %T", method,
                           kind, kind, affixes);
    }
    for (ssize_t index = 0; index < tuple_length(affixes); index++) {
        Value affix = tuple_peek(affixes, index);
        if (is_str(self) && !is_str(affix))
            return raise_error(TypeError, "tuple for %s must only contain str, not %T", method,
                               affix);
        Value result = test_affix(self, affix, args + 1, edge);
        if (result != FALSE) return result;
    }
    return FALSE;
}

static NOINLINE bool str_has_any_affix(Value self, Value affix, Edge edge) {
    return has_affix(str_span(self), str_span(affix), edge);
}

/* For a short affix of single bytes, this calls nothing. */
static ALWAYS_INLINE bool str_has_affix(Value self, Value part, Edge edge) {
    const Str *text = as_str(self), *affix = as_str(part);
    size_t length = (size_t)text->length, size = (size_t)affix->length;
    if (size > length) return false;
    if (text->width + affix->width > 2 || size - 1 >= sizeof(uint64_t))
        return str_has_any_affix(self, part, edge);
    uint64_t difference =
        str_word_before(text, edge == AT_START ? size : length) ^ str_word_before(affix, size);
    return difference >> (64 - 8 * size) == 0;
}

static NOINLINE Value test_str_affixes(Value self, const Arg *args, Edge edge) {
    Value affixes = args[0].value;
    if (!is_tuple(affixes)) return test_affixes(self, args, edge);
    for (ssize_t index = 0; index < tuple_length(affixes); index++) {
        Value affix = tuple_peek(affixes, index);
        if (!is_exact_str(affix)) return test_affixes(self, args, edge);
        if (str_has_affix(self, affix, edge)) return TRUE;
    }
    return FALSE;
}

static ALWAYS_INLINE Value test_edge(Value self, const Arg *args, Edge edge) {
    if (!is_exact_str(self) || args[1].integer != 0 || args[2].integer != SSIZE_MAX)
        return test_affixes(self, args, edge);
    if (!is_exact_str(args[0].value)) return test_str_affixes(self, args, edge);
    return bool_from(str_has_affix(self, args[0].value, edge));
}

Value text_startswith_method(Value self, const Arg *args) {
    return test_edge(self, args, AT_START);
}

Value text_endswith_method(Value self, const Arg *args) {
    return test_edge(self, args, AT_END);
}

static Value remove_affix(Value self, Value value, Edge edge) {
    OPERAND(affix);
    if (!operand_read(&affix, self, value)) return FAILURE;
    Span span = span_of(self);
    ssize_t cut = has_affix(span, affix.span, edge) ? affix.span.length : 0;
    return edge == AT_START ? text_part(self, span, cut, span.length)
                            : text_part(self, span, 0, span.length - cut);
}

Value text_removeprefix_method(Value self, const Arg *args) {
    return remove_affix(self, args[0].value, AT_START);
}

Value text_removesuffix_method(Value self, const Arg *args) {
    return remove_affix(self, args[0].value, AT_END);
}

static ALWAYS_INLINE Value replace_every_unit(int width, Span span, uint32_t old, uint32_t new) {
    uint8_t *data;
    Value result = family_new(span.family, span.length, span_storage_ceiling(span), &data);
    if (!result) return FAILURE;
    const Lanes change = lanes_fill(width, old ^ new);
    ssize_t index = 0;
    for (; index + LANES_SIZE / width <= span.length; index += LANES_SIZE / width) {
        Lanes lanes = lanes_load(span.data + index * width);
        lanes_store(data + index * width, lanes ^ (lanes_equal(width, lanes, old) & change));
    }
    for (; index < span.length; index++) {
        uint32_t unit = unit_read(span.data, width, index);
        unit_write(data, width, index, unit == old ? new : unit);
    }
    return result;
}

/* Whether one character replaces another and the ceiling stays as it is. */
static bool is_unit_swap(Span span, Span old, Span new) {
    if (old.length != 1 || new.length != 1) return false;
    uint32_t ceiling = span_storage_ceiling(span);
    return span_storage_ceiling(new) == ceiling ||
           (span_storage_ceiling(new) < ceiling && span_storage_ceiling(old) < ceiling);
}

static ALWAYS_INLINE Value replace_from(Span span, Span old, Span new, ssize_t found,
                                        ssize_t limit) {
    FAMILY_BUILDER(out, span.family);
    builder_reserve(&out, span.length, 0);
    ssize_t copied = 0;
    for (; found >= 0 && limit != 0 && !out.failed; limit--) {
        builder_append_span(&out, span_slice(span, copied, found));
        builder_append_span(&out, new);
        copied = found + old.length;
        if (old.length == 0)
            found = found < span.length ? found + 1 : -1;
        else
            found = span_find_from(span, old, copied);
    }
    builder_append_span(&out, span_slice(span, copied, span.length));
    return builder_finish(&out);
}

Value text_replace_method(Value self, const Arg *args) {
    OPERAND(old);
    OPERAND(new);
    if (!operand_read(&old, self, args[0].value) || !operand_read(&new, self, args[1].value))
        return FAILURE;
    Span span = span_of(self);
    ssize_t limit = args[2].integer < 0 ? -1 : args[2].integer;
    ssize_t found = limit == 0 || args[0].value == args[1].value ? -1 : span_find(span, old.span);
    if (found < 0) return text_unchanged(self);
    if (limit < 0 && is_unit_swap(span, old.span, new.span))
        return BY_WIDTH(span.width, replace_every_unit, span, span_at(old.span, 0),
                        span_at(new.span, 0));
    return replace_from(span, old.span, new.span, found, limit);
}
