/* Removing and adding margins: strip, center, zfill, expandtabs and their kin. */
#include "lib/unicode/properties.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/search.h"
#include "pyvm/objects/text/shared/methods.h"

typedef enum { LEFT = 1, RIGHT = 2, BOTH = LEFT | RIGHT } Sides;

bool character_is_wide_space(uint32_t character) {
    return unicode_has(character, UNICODE_SPACE);
}

/* `set` is NULL for white space. */
static ALWAYS_INLINE bool is_stripped(uint32_t character, const Span *set, Family family) {
    if (!set) return character_is_space(character, family);
    if (set->length > 8) return span_find_character(*set, character) >= 0;
    bool found = false;
    for (ssize_t index = 0; index < set->length; index++)
        found |= character == span_at(*set, index);
    return found;
}

static ALWAYS_INLINE Value trim(int width, Value self, Span span, const Span *set, Sides sides) {
    ssize_t start = 0, end = span.length;
    while ((sides & LEFT) && start < end &&
           is_stripped(unit_read(span.data, width, start), set, span.family))
        start++;
    while ((sides & RIGHT) && start < end &&
           is_stripped(unit_read(span.data, width, end - 1), set, span.family))
        end--;
    return text_part(self, span, start, end);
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
    return trim(span.width, self, span, &set.span, sides);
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
                           method, fill == NONE ? "None" : type_of(fill)->name);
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
    ssize_t tab_size = args[0].integer, line_start = 0;
    FAMILY_BUILDER(out, span.family);
    for (ssize_t index = 0; index < span.length; index++) {
        uint32_t character = span_at(span, index);
        if (character != '\t')
            builder_append_character(&out, character);
        else if (tab_size > 0)
            builder_append_repeated(&out, ' ', tab_size - (out.length - line_start) % tab_size);
        if (character == '\n' || character == '\r') line_start = out.length;
    }
    return builder_finish(&out);
}
