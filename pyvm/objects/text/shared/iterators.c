/* Iterators over str, bytes and bytearray. */
#include "pyvm/objects/containers/iterators/iterators.h"

#include "pyvm/objects/text/shared/methods.h"

static ALWAYS_INLINE Value step(Value iterator, Span (*span_from)(Value)) {
    SequenceIterator *self = (SequenceIterator *)iterator;
    if (!self->sequence) return NULL;
    const Span span = span_from(self->sequence);
    if (self->index >= span.length) return sequence_iterator_finish(iterator);
    uint32_t unit = span_at(span, self->index++);
    return span.family == FAMILY_STR ? str_from_character(unit) : small_int(unit);
}

static ALWAYS_INLINE Span span_of_ascii(Value string) {
    return ascii_span((const char *)as_str(string)->data, str_length(string));
}

static ALWAYS_INLINE Span span_of_bytes(Value bytes) {
    return byte_span(as_bytes(bytes)->data, as_bytes(bytes)->length);
}

static ALWAYS_INLINE Span span_of_bytearray(Value array) {
    return byte_span(as_bytearray(array)->data, as_bytearray(array)->length);
}

#define DEFINE_TEXT_ITERATOR(name, span_from)                                                      \
    static Value name##_next(Value self) {                                                         \
        return step(self, span_from);                                                              \
    }                                                                                              \
    DEFINE_TYPE(name##_type) = {                                                                   \
        TYPE_HEADER(#name),                                                                        \
        .flags = TYPE_COLLECTED,                                                                   \
        .size = sizeof(SequenceIterator),                                                          \
        .references = FIELDS(SequenceIterator, sequence, sequence),                                \
        .iter = iterator_self,                                                                     \
        .next = name##_next,                                                                       \
        .destroy = sequence_iterator_destroy,                                                      \
        .methods = sequence_iterator_methods,                                                      \
    }

DEFINE_TEXT_ITERATOR(str_iterator, str_span);
DEFINE_TEXT_ITERATOR(str_ascii_iterator, span_of_ascii);
DEFINE_TEXT_ITERATOR(bytes_iterator, span_of_bytes);
DEFINE_TEXT_ITERATOR(bytearray_iterator, span_of_bytearray);
