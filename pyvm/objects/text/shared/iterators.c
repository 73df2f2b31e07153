/* Iterators over str, bytes and bytearray. */
#include "pyvm/objects/containers/iterators/iterators.h"

#include "pyvm/objects/text/shared/methods.h"

static Value text_iterator_next(Value iterator) {
    SequenceIterator *self = (SequenceIterator *)iterator;
    if (!self->sequence) return NULL;
    const Span span = span_of(self->sequence);
    if (self->index >= span.length) {
        release(take(&self->sequence));
        return NULL;
    }
    uint32_t unit = span_at(span, self->index++);
    return span.family == FAMILY_STR ? str_from_character(unit) : small_int(unit);
}

#define DEFINE_TEXT_ITERATOR(name)                                                                 \
    DEFINE_TYPE(name##_type) = {                                                                   \
        TYPE_HEADER(#name),                                                                        \
        .flags = TYPE_COLLECTED,                                                                   \
        .size = sizeof(SequenceIterator),                                                          \
        .references = FIELDS(SequenceIterator, sequence, sequence),                                \
        .iter = iterator_self,                                                                     \
        .next = text_iterator_next,                                                                \
        .methods = sequence_iterator_methods,                                                      \
    }

DEFINE_TEXT_ITERATOR(str_iterator);
DEFINE_TEXT_ITERATOR(str_ascii_iterator);
DEFINE_TEXT_ITERATOR(bytes_iterator);
DEFINE_TEXT_ITERATOR(bytearray_iterator);
