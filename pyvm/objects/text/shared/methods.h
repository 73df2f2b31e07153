/* The methods and slots that str, bytes and bytearray share.
 *
 * Converting an argument can run Python code that resizes a bytearray, so each takes the span of
 * `self` only after its arguments are ready. */
#pragma once

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/builder.h"
#include "pyvm/objects/text/lanes.h"

/* An argument seen as a span, with whatever keeps that span valid. */
typedef struct Operand {
    Span span;
    BufferView view;
    uint8_t byte;
} Operand;

static ALWAYS_INLINE void operand_release(Operand *operand) {
    if (operand->view.owner) view_release(&operand->view);
}

#define OPERAND(name)                                                                              \
    __attribute__((cleanup(operand_release))) Operand name;                                        \
    (name).view.owner = NULL

MUST_USE bool operand_read_buffer(Operand *operand, Value value);

/* A str if `self` is one, and otherwise any bytes-like object. */
MUST_USE static ALWAYS_INLINE bool operand_read(Operand *operand, Value self, Value value) {
    if (!(as_object(self)->type->flags & TYPE_IS_STR)) return operand_read_buffer(operand, value);
    if (!is_str(value)) return raise_error(TypeError, "must be str, not %T", value);
    operand->span = str_span(value);
    return true;
}

/* An int from 0 to 255, by __index__. */
MUST_USE bool value_to_byte(Value value, uint8_t *byte);

/* What a method returns when it changes nothing: `self`, unless that is mutable or of a subclass.
 */
static inline Value text_unchanged(Value self) {
    bool shareable = is_exact_str(self) || has_type(self, &bytes_type);
    return shareable ? retain(self) : span_value(span_of(self));
}

static ALWAYS_INLINE Value text_part(Value self, Span span, ssize_t start, ssize_t end) {
    if (end - start == span.length) return text_unchanged(self);
    if (span.is_ascii) return str_from_ascii((const char *)span.data + start, end - start);
    return span_value(span_slice(span, start, end));
}

bool character_is_wide_space(uint32_t character);

/* For a str, the four separators below the space are white space too. */
static ALWAYS_INLINE bool character_is_space(uint32_t character, Family family) {
    const uint64_t spaces = 1ULL << ' ' | 0x1FULL << '\t', separators = 0xFULL << 0x1C;
    if (character <= ' ')
        return (family == FAMILY_STR ? spaces | separators : spaces) >> character & 1;
    return character >= 0x85 && family == FAMILY_STR && character_is_wide_space(character);
}

/* A bit for each lane that is white space. */
static ALWAYS_INLINE unsigned lanes_spaces(Lanes lanes, Family family) {
    Lanes spaces = (Lanes)((lanes - '\t' < 5) | (lanes == ' '));
    if (family == FAMILY_STR)
        spaces |= (Lanes)((lanes - 0x1C < 4) | (lanes == 0x85) | (lanes == 0xA0));
    return lanes_mask(1, spaces);
}

/* Slots. */
ssize_t text_length(Value self);
Value text_get_item(Value self, Value key);
int text_contains(Value self, Value item);
Value text_repeat(Value self, ssize_t times);

/* Fills `size` bytes with copies of the first `filled`. */
void repeat_in_place(uint8_t *data, size_t filled, size_t size);

#define TEXT_RANGE "start: bound = None -> 0, end: bound = None -> MAX, /)"

/* X(body, signature, docstring). `TEXT` annotates an argument of the same family, `PREFIX` starts
 * a literal of it, and `REPLACE_COUNT` ends the signature of replace(). */
#define SHARED_TEXT_METHODS(X, TEXT, PREFIX, REPLACE_COUNT)                                        \
    X(capitalize, "()", "Return a copy with a capital first letter and the rest in lower case.")   \
    X(center, "(width: index, fillchar=" PREFIX "' ', /)", "Pad both sides to the given width.")   \
    X(count, "(sub" TEXT ", " TEXT_RANGE, "Count the occurrences of sub that do not overlap.")     \
    X(endswith, "(suffix, " TEXT_RANGE, "Tell whether it ends with suffix, or one of a tuple.")    \
    X(expandtabs, "(tabsize: int32 = 8)", "Replace each tab with spaces up to the next stop.")     \
    X(find, "(sub" TEXT ", " TEXT_RANGE, "Return the first index of sub, or -1.")                  \
    X(index, "(sub" TEXT ", " TEXT_RANGE, "Return the first index of sub, or raise ValueError.")   \
    X(isalnum, "()", "Tell whether it is not empty and holds only letters and digits.")            \
    X(isalpha, "()", "Tell whether it is not empty and holds only letters.")                       \
    X(isascii, "()", "Tell whether it holds nothing beyond ASCII.")                                \
    X(isdigit, "()", "Tell whether it is not empty and holds only digits.")                        \
    X(islower, "()", "Tell whether it has cased letters, all in lower case.")                      \
    X(isspace, "()", "Tell whether it is not empty and holds only white space.")                   \
    X(istitle, "()", "Tell whether it has words, each with only its first letter a capital.")      \
    X(isupper, "()", "Tell whether it has cased letters, all in upper case.")                      \
    X(join, "(iterable, /)", "Concatenate the items, with this between each two.")                 \
    X(ljust, "(width: index, fillchar=" PREFIX "' ', /)", "Pad the right to the given width.")     \
    X(lower, "()", "Return a copy in lower case.")                                                 \
    X(lstrip, "(chars=None, /)", "Remove white space, or any of chars, from the start.")           \
    X(partition, "(sep, /)", "Split at the first sep into what is before, sep and what is after.") \
    X(removeprefix, "(prefix" TEXT ", /)", "Remove prefix from the start, if it is there.")        \
    X(removesuffix, "(suffix" TEXT ", /)", "Remove suffix from the end, if it is there.")          \
    X(replace, "(old" TEXT ", new" TEXT ", " REPLACE_COUNT ")",                                    \
      "Replace old with new, at most count times unless that is negative.")                        \
    X(rfind, "(sub" TEXT ", " TEXT_RANGE, "Return the last index of sub, or -1.")                  \
    X(rindex, "(sub" TEXT ", " TEXT_RANGE, "Return the last index of sub, or raise ValueError.")   \
    X(rjust, "(width: index, fillchar=" PREFIX "' ', /)", "Pad the left to the given width.")      \
    X(rpartition, "(sep, /)", "Split at the last sep into what is before, sep and what is after.") \
    X(rsplit, "(sep=None, maxsplit: index = -1)", "Split as split() does, starting at the end.")   \
    X(rstrip, "(chars=None, /)", "Remove white space, or any of chars, from the end.")             \
    X(split, "(sep=None, maxsplit: index = -1)",                                                   \
      "List the pieces between each sep, or between runs of white space.")                         \
    X(splitlines, "(keepends: bool = False)", "List the lines, with or without their endings.")    \
    X(startswith, "(prefix, " TEXT_RANGE,                                                          \
      "Tell whether it starts with prefix, or one of a tuple.")                                    \
    X(strip, "(chars=None, /)", "Remove white space, or any of chars, from both ends.")            \
    X(swapcase, "()", "Return a copy with upper and lower case exchanged.")                        \
    X(title, "()", "Return a copy in which only the first letter of each word is a capital.")      \
    X(upper, "()", "Return a copy in upper case.")                                                 \
    X(zfill, "(width: index, /)", "Pad with zeros to the given width, after any sign.")

#define TEXT_METHOD_ENTRY(name, signature, doc) {#name signature, text_##name##_method, doc},

#define X(name, signature, doc) Value text_##name##_method(Value self, const Arg *args);
SHARED_TEXT_METHODS(X, , , )
#undef X

/* For str alone, but kin to the methods above. */
Value text_casefold_method(Value self, const Arg *args);
Value text_isdecimal_method(Value self, const Arg *args);
Value text_isnumeric_method(Value self, const Arg *args);
Value text_isprintable_method(Value self, const Arg *args);
Value str_maketrans(Value self, const Arg *args);
Value str_translate(Value self, const Arg *args);
