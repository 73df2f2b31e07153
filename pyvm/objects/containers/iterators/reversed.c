/* reversed, and the iterator that goes backwards over a list. Both are a SequenceIterator whose
 * index is that of the next item. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/iterators/iterators.h"

static SequenceIterator *as_iterator(Value value) {
    return (SequenceIterator *)value;
}

Value reverse_iterator_new(Type *type, Value sequence, ssize_t length) {
    SequenceIterator *iterator = object_allocate(type, sizeof(SequenceIterator));
    if (iterator) *iterator = (SequenceIterator){{1, type}, retain(sequence), length - 1};
    return as_value(iterator);
}

static Value list_reverse_next(Value self) {
    SequenceIterator *iterator = as_iterator(self);
    if (!iterator->sequence || (size_t)iterator->index >= (size_t)list_length(iterator->sequence))
        return sequence_iterator_finish(self);
    return retain(list_peek(iterator->sequence, iterator->index--));
}

static Value reversed_next(Value self) {
    SequenceIterator *iterator = as_iterator(self);
    if (!iterator->sequence || iterator->index < 0) return sequence_iterator_finish(self);
    OWNED Value sequence = retain(iterator->sequence);
    OWNED Value index = int_from(iterator->index--);
    Value item = index ? value_get_item(sequence, index) : FAILURE;
    if (item) return item;
    error_catch(IndexError);
    return sequence_iterator_finish(self);
}

static ssize_t underlying_length(Value self) {
    OWNED Value sequence = retain_optional(as_iterator(self)->sequence);
    if (!sequence) return 0;
    if (has_type(self, &list_reverse_iterator_type)) return list_length(sequence);
    return value_length(sequence);
}

static Value reversed_hint(Value self, const Arg *args) {
    ssize_t length = underlying_length(self), remaining = as_iterator(self)->index + 1;
    if (length < 0) return FAILURE;
    return int_from(length < remaining ? 0 : remaining);
}

static Value reversed_reduce(Value self, const Arg *args) {
    bool of_list = has_type(self, &list_reverse_iterator_type);
    OWNED Value maker = of_list ? builtin_named(NAME(reversed)) : retain_object(type_of(self));
    if (!maker) return FAILURE;
    const SequenceIterator *iterator = as_iterator(self);
    if (!iterator->sequence) return value_build("v(V)", maker, of_list ? list_new(0) : EMPTY_TUPLE);
    return value_build("v(v)n", maker, iterator->sequence, iterator->index);
}

static Value reversed_restore(Value self, const Arg *args) {
    ssize_t length = underlying_length(self), index = args[0].integer;
    if (length < 0) return FAILURE;
    if (index >= length) index = length - 1;
    as_iterator(self)->index = index < -1 ? -1 : index;
    return NONE;
}

static Value reversed_create(Value type, const Arg *args) {
    Value sequence = args[0].value;
    if (has_type(sequence, &list_type))
        return reverse_iterator_new(&list_reverse_iterator_type, sequence, list_length(sequence));
    OWNED Value method = value_find_special(sequence, NAME(__reversed__));
    if (method && method != NONE) return value_call(method, NO_ARGUMENTS);
    if (error_pending()) return FAILURE;
    if (method || !value_is_sequence(sequence))
        return raise_error(TypeError, "'%T' object is not reversible", sequence);
    ssize_t length = value_length(sequence);
    return length < 0 ? FAILURE : reverse_iterator_new(as_type(type), sequence, length);
}

static Value reversed_construct(const Call *call) {
    if (call->keywords || call->count != 1) return NOT_IMPLEMENTED;
    return reversed_create(as_value(&reversed_type), &(Arg){call->items[0]});
}

static const NativeDef reversed_methods[] = {
    {"__new__(sequence, /)", reversed_create},
    {"__length_hint__()", reversed_hint},
    {"__reduce__()", reversed_reduce},
    {"__setstate__(state: index, /)", reversed_restore},
    {0},
};

DEFINE_TYPE(reversed_type) = {
    TYPE_HEADER("reversed"),
    ITERATOR_LAYOUT(SequenceIterator, sequence, sequence),
    .doc = "Iterate over a sequence from its last item to its first.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .destroy = sequence_iterator_destroy,
    .next = reversed_next,
    .construct = reversed_construct,
    .methods = reversed_methods,
};

DEFINE_TYPE(list_reverse_iterator_type) = {
    TYPE_HEADER("list_reverseiterator"),
    ITERATOR_LAYOUT(SequenceIterator, sequence, sequence),
    .flags = TYPE_COLLECTED,
    .destroy = sequence_iterator_destroy,
    .next = list_reverse_next,
    .methods = reversed_methods + 1, /* all but __new__ */
};
