/* Making, joining and comparing strings from C. */
#include "lib/unicode/properties.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/hash.h"
#include "pyvm/objects/text/search.h"
#include "pyvm/objects/text/storage.h"

#define STATIC_STR(length_, character)                                                             \
    {                                                                                              \
        STATIC_OBJECT(&str_type), .length = (length_), .width = 1, .is_ascii = (character) < 0x80, \
                                  .is_interned = true, .hash = -1, .data = {character},            \
    }
#define STRS_4(c)                                                                                  \
    STATIC_STR(1, c), STATIC_STR(1, (c) + 1), STATIC_STR(1, (c) + 2), STATIC_STR(1, (c) + 3)
#define STRS_16(c) STRS_4(c), STRS_4((c) + 4), STRS_4((c) + 8), STRS_4((c) + 12)
#define STRS_64(c) STRS_16(c), STRS_16((c) + 16), STRS_16((c) + 32), STRS_16((c) + 48)

StaticStr empty_str = STATIC_STR(0, 0);
StaticStr single_character_strs[256] = {STRS_64(0), STRS_64(64), STRS_64(128), STRS_64(192)};

static ALWAYS_INLINE size_t str_size(ssize_t length, int width) {
    return sizeof(Str) + (size_t)(length + 1) * (size_t)width;
}

static ALWAYS_INLINE Value allocate(ssize_t length, uint32_t largest) {
    if (UNLIKELY((size_t)length > MAX_TEXT_LENGTH)) return raise_memory_error();
    Str *self = memory_allocate(str_size(length, ceiling_width(largest)));
    return self ? str_initialize(self, length, largest) : FAILURE;
}

Value str_new(ssize_t length, uint32_t largest) {
    return length == 0 ? retain(EMPTY_STR) : allocate(length, largest);
}

Value str_from_ascii(const char *ascii, ssize_t length) {
    if (length <= 1) return length ? str_from_character((uint8_t)ascii[0]) : retain(EMPTY_STR);
    Value string = allocate(length, CEILING_ASCII);
    if (string) copy_bytes(as_str(string)->data, ascii, (size_t)length);
    return string;
}

Value str_from_integer(int64_t number) {
    if (number >= 0 && number <= 9) return str_from_character((uint32_t)('0' + number));
    int length = decimal_length(number);
    Value string = allocate(length, CEILING_ASCII);
    if (string) decimal_write(as_str(string)->data + length, number);
    return string;
}

Value str_from_wide_character(uint32_t character) {
    Value string = allocate(1, character);
    if (string) unit_write(as_str(string)->data, as_str(string)->width, 0, character);
    return string;
}

Value str_exact(Value string) {
    return is_exact_str(string) ? retain(string) : span_value(str_span(string));
}

Value str_substring(Value string, ssize_t start, ssize_t end) {
    if (as_str(string)->is_ascii && start < end && end < str_length(string))
        return str_from_ascii((const char *)as_str(string)->data + start, end - start);
    if (end >= str_length(string)) {
        if (start == 0) return str_exact(string);
        end = str_length(string);
    }
    return start < end ? span_value(span_slice(str_span(string), start, end)) : retain(EMPTY_STR);
}

static NOINLINE Value concat_in_general(Value left, Value right) {
    Span first = str_span(left), second = str_span(right);
    if (first.length == 0) return str_exact(right);
    if (second.length == 0) return str_exact(left);
    uint32_t ceiling = span_storage_ceiling(first) | span_storage_ceiling(second);
    Value string = allocate(first.length + second.length, ceiling);
    if (!string) return FAILURE;
    Str *self = as_str(string);
    span_copy(self->data, self->width, first);
    span_copy(self->data + first.length * self->width, self->width, second);
    return string;
}

Value str_concat(Value left, Value right) {
    const Str *first = as_str(left), *second = as_str(right);
    ssize_t start = first->length, rest = second->length;
    if (!(first->is_ascii && second->is_ascii && start > 0 && rest > 0))
        return concat_in_general(left, right);
    Value string = allocate(start + rest, CEILING_ASCII);
    if (!string) return FAILURE;
    copy_bytes(as_str(string)->data, first->data, (size_t)start);
    copy_bytes(as_str(string)->data + start, second->data, (size_t)rest);
    return string;
}

static bool can_grow_in_place(Value left, Value right, unsigned holders) {
    const Str *self = as_str(left);
    return self->header.count == holders && is_exact_str(left) && left != right &&
           !self->is_interned && !self->has_utf8 && self->width >= as_str(right)->width;
}

Value str_append_steal(Value left, Value right, Value *destination) {
    bool is_held = destination && *destination == left;
    if (!can_grow_in_place(left, right, 1 + is_held)) {
        Value string = str_concat(left, right);
        release(left);
        return string;
    }
    Str *self = as_str(left);
    Span tail = str_span(right);
    ssize_t start = self->length, length = start + tail.length;
    size_t size = str_size(length, self->width);
    if (size > memory_usable_size(self)) {
        self = memory_resize(self, size + size / 4);
        if (!self) {
            release(left);
            return FAILURE;
        }
    }
    span_copy(self->data + start * self->width, self->width, tail);
    Value string = str_initialize(
        self, length, span_storage_ceiling(str_span(as_value(self))) | span_storage_ceiling(tail));
    if (is_held) *destination = retain(string);
    return string;
}

int64_t str_compute_hash(Value string) {
    Str *self = as_str(string);
    self->hash = hash_bytes(self->data, (size_t)self->length * self->width);
    return self->hash;
}

bool str_equal_ascii(Value string, const char *ascii) {
    const Str *self = as_str(string);
    return self->is_ascii && strlen(ascii) == (size_t)self->length &&
           memcmp(self->data, ascii, (size_t)self->length) == 0;
}

int str_order(Value left, Value right) {
    return span_order(str_span(left), str_span(right));
}

ssize_t str_find(Value string, Value needle, ssize_t start, ssize_t end) {
    if (end > str_length(string)) end = str_length(string);
    if (start > end) return -1;
    return span_find_from(span_slice(str_span(string), 0, end), str_span(needle), start);
}

bool str_is_identifier(Value string) {
    Span span = str_span(string);
    for (ssize_t index = 0; index < span.length; index++) {
        uint32_t character = span_at(span, index);
        if (character != '_' &&
            !unicode_has(character, index == 0 ? UNICODE_XID_START : UNICODE_XID_CONTINUE))
            return false;
    }
    return span.length > 0;
}
