/* Removing and adding margins: strip, center, zfill, expandtabs and their kin. */
#include "lib/unicode/properties.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/plain.h"
#include "pyvm/objects/text/search.h"
#include "pyvm/objects/text/shared/methods.h"

typedef enum { LEFT = 1, RIGHT = 2, BOTH = LEFT | RIGHT } Sides;

bool character_is_wide_space(uint32_t character) {
    return unicode_has(character, UNICODE_SPACE);
}

/* `set` is NULL for white space. */
static ALWAYS_INLINE bool is_stripped(uint32_t character, const Span *set, Family family) {
    if (!set) return character_is_space(character, family);
    if (set->width > 1 || (size_t)set->length - 1 >= LANES_SIZE)
        return span_find_character(*set, character) >= 0;
    Lanes members = lanes_load_few(set->data, (size_t)set->length);
    return character <= UINT8_MAX && lanes_mask(1, lanes_equal(1, members, character));
}

static ALWAYS_INLINE bool is_blank_block(Span span, ssize_t index) {
    return lanes_spaces(lanes_load(span.data + index), span.family) == 0xFFFF;
}

static ALWAYS_INLINE ssize_t left_margin(int width, Span span, const Span *set) {
    ssize_t start = 0;
    if (span.length == 0 || !is_stripped(unit_read(span.data, width, 0), set, span.family))
        return 0;
    while (width == 1 && !set && start + LANES_SIZE <= span.length && is_blank_block(span, start))
        start += LANES_SIZE;
    while (start < span.length && is_stripped(unit_read(span.data, width, start), set, span.family))
        start++;
    return start;
}

static ALWAYS_INLINE Value trim(int width, Value self, Span span, const Span *set, Sides sides) {
    ssize_t start = sides & LEFT ? left_margin(width, span, set) : 0, end = span.length;
    if (!(sides & RIGHT)) return text_part(self, span, start, end);
    while (width == 1 && !set && end - LANES_SIZE >= start &&
           is_blank_block(span, end - LANES_SIZE))
        end -= LANES_SIZE;
    while (start < end && is_stripped(unit_read(span.data, width, end - 1), set, span.family))
        end--;
    return text_part(self, span, start, end);
}

Value text_isspace_method(Value self, const Arg *args) {
    Span span = span_of(self);
    return bool_from(span.length > 0 &&
                     BY_WIDTH(span.width, left_margin, span, NULL) == span.length);
}

static Value strip(Value self, Value characters, Sides sides, const char *method) {
    if (characters == NONE) {
        Span span = span_of(self);
        return BY_WIDTH(span.width, trim, self, span, NULL, sides);
    }
    if (is_str(self) && !is_str(characters))
        return raise_error(TypeError, "%s arg must be None or str", method);
    OPERAND(set);
    if (!operand_read(&set, self, characters)) return FAILURE;
    Span span = span_of(self);
    const Span members = set.span;
    return span.width == 1 ? trim(1, self, span, &members, sides)
                           : trim(span.width, self, span, &members, sides);
}

Value text_strip_method(Value self, const Arg *args) {
    return strip(self, args[0].value, BOTH, "strip");
}

Value text_lstrip_method(Value self, const Arg *args) {
    return strip(self, args[0].value, LEFT, "lstrip");
}

Value text_rstrip_method(Value self, const Arg *args) {
    return strip(self, args[0].value, RIGHT, "rstrip");
}

/* The first `kept` characters stay in front of the left margin. */
static ALWAYS_INLINE Value pad(Span span, ssize_t kept, ssize_t left, ssize_t length,
                               uint32_t fill) {
    uint32_t ceiling = span_storage_ceiling(span) | ceiling_of(fill);
    int width = ceiling_width(ceiling);
    uint8_t *data;
    Value result = family_new(span.family, length, ceiling, &data);
    if (!result) return FAILURE;
    span_copy(data, width, span_slice(span, 0, kept));
    units_fill(data + kept * width, width, fill, left);
    span_copy(data + (kept + left) * width, width, span_slice(span, kept, span.length));
    units_fill(data + (left + span.length) * width, width, fill, length - left - span.length);
    return result;
}

static bool check_fill(Value self, Value fill, const char *method) {
    if (!is_str(self)) {
        if ((is_bytes(fill) || is_bytearray(fill)) && text_length(fill) == 1) return true;
        return raise_error(TypeError, "%s() argument 2 must be a byte string of length 1, not %s",
                           method, argument_type_name(fill));
    }
    if (!is_str(fill))
        return raise_error(TypeError, "The fill character must be a unicode character, not %T",
                           fill);
    return str_length(fill) == 1 ||
           raise_error(TypeError, "The fill character must be exactly one character long");
}

static Value justify(Value self, const Arg *args, Sides padded, const char *method) {
    if (!check_fill(self, args[1].value, method)) return FAILURE;
    Span span = span_of(self);
    ssize_t length = args[0].integer;
    if (length <= span.length) return text_unchanged(self);
    ssize_t margin = length - span.length;
    ssize_t left = padded == LEFT    ? margin
                   : padded == RIGHT ? 0
                                     : margin / 2 + (margin & length & 1);
    return pad(span, 0, left, length, span_at(span_of(args[1].value), 0));
}

Value text_center_method(Value self, const Arg *args) {
    return justify(self, args, BOTH, "center");
}

Value text_ljust_method(Value self, const Arg *args) {
    return justify(self, args, RIGHT, "ljust");
}

Value text_rjust_method(Value self, const Arg *args) {
    return justify(self, args, LEFT, "rjust");
}

Value text_zfill_method(Value self, const Arg *args) {
    Span span = span_of(self);
    ssize_t length = args[0].integer;
    if (length <= span.length) return text_unchanged(self);
    bool has_sign = span.length > 0 && (span_at(span, 0) == '+' || span_at(span, 0) == '-');
    return pad(span, has_sign, length - span.length, length, '0');
}

Value text_expandtabs_method(Value self, const Arg *args) {
    Span span = span_of(self);
    if (span_find_character(span, '\t') < 0) return text_unchanged(self);
    enum { USUAL_TAB_SIZE = 8 };
    ssize_t tab_size = args[0].integer, line_start = 0;
    FAMILY_BUILDER(out, span.family);
    for (ssize_t index = 0; index < span.length; index++) {
        ssize_t end =
            span_at(span, index) < ' ' ? index : span_skip_plain(span, index, (Plain){UINT8_MAX});
        if (end > index)
            builder_append_under(&out, span_slice(span, index, end), span_storage_ceiling(span));
        if ((index = end) == span.length) break;
        uint32_t character = span_at(span, index);
        if (character != '\t')
            builder_append_character(&out, character);
        else if (tab_size == USUAL_TAB_SIZE)
            builder_append_span(&out,
                                ascii_span("        ", USUAL_TAB_SIZE - (out.length - line_start) %
                                                                            USUAL_TAB_SIZE));
        else if (tab_size > 0)
            builder_append_repeated(&out, ' ', tab_size - (out.length - line_start) % tab_size);
        if (character == '\n' || character == '\r') line_start = out.length;
    }
    return builder_finish(&out);
}
