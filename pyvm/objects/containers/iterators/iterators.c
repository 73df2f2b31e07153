/* The iterators that iter() makes for lists, tuples, other sequences and callables. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/walk.h"

static SequenceIterator *as_iterator(Value value) {
    return (SequenceIterator *)value;
}

Value sequence_iterator_new(Type *type, Value sequence) {
    SequenceIterator *iterator = collector_allocate(sizeof(SequenceIterator));
    if (!iterator) return FAILURE;
    *iterator = (SequenceIterator){{1, type}, retain(sequence), 0};
    return as_value(iterator);
}

Value sequence_iterator_finish(Value iterator) {
    release(take(&as_iterator(iterator)->sequence));
    return NULL;
}

void sequence_iterator_destroy(Object *self) {
    Value sequence = ((SequenceIterator *)self)->sequence;
    collector_free(self);
    release(sequence);
}

/* Over a list or a tuple. */
static Value stored_items_next(Value self) {
    SequenceIterator *iterator = as_iterator(self);
    Value sequence = iterator->sequence;
    if (!sequence || (size_t)iterator->index >= (size_t)sequence_length(sequence))
        return sequence_iterator_finish(self);
    return retain(sequence_items(sequence)[iterator->index++]);
}

static Value subscripted_next(Value self) {
    SequenceIterator *iterator = as_iterator(self);
    OWNED Value sequence = retain_optional(iterator->sequence);
    if (!sequence) return NULL;
    if (iterator->index == SSIZE_MAX) return raise_error(OverflowError, "iter index too large");
    OWNED Value index = int_from(iterator->index);
    BinarySlot get_item = type_of(sequence)->get_item ?: value_get_item;
    Value item = index ? get_item(sequence, index) : FAILURE;
    if (item)
        iterator->index += iterator->index < SSIZE_MAX;
    else if (error_catch(IndexError) || error_catch(StopIteration))
        sequence_iterator_finish(self);
    return item;
}

/* A built-in sequence's own length, whatever a subclass says. */
static ssize_t underlying_length(Value self) {
    OWNED Value sequence = retain(as_iterator(self)->sequence);
    if (has_type(self, &sequence_iterator_type)) return value_length(sequence);
    return type_of(sequence)->native_base->length(sequence);
}

static Value sequence_iterator_hint(Value self, const Arg *args) {
    const SequenceIterator *iterator = as_iterator(self);
    if (!iterator->sequence) return small_int(0);
    if (has_type(self, &sequence_iterator_type) && !type_of(iterator->sequence)->length)
        return NOT_IMPLEMENTED;
    ssize_t length = underlying_length(self);
    if (length < 0) return FAILURE;
    return int_from(length > iterator->index ? length - iterator->index : 0);
}

static Value exhausted_stand_in(const Type *type) {
    if (type == &list_iterator_type) return list_new(0);
    return type == &str_iterator_type || type == &str_ascii_iterator_type ? EMPTY_STR : EMPTY_TUPLE;
}

static Value sequence_iterator_reduce(Value self, const Arg *args) {
    OWNED Value iter = builtin_named(NAME(iter));
    if (!iter) return FAILURE;
    const SequenceIterator *iterator = as_iterator(self);
    if (!iterator->sequence) return value_build("v(V)", iter, exhausted_stand_in(type_of(self)));
    return value_build("v(v)n", iter, iterator->sequence, iterator->index);
}

static Value sequence_iterator_restore(Value self, const Arg *args) {
    SequenceIterator *iterator = as_iterator(self);
    if (!iterator->sequence) return NONE;
    ssize_t index = args[0].integer;
    if (index < 0 && has_type(self, &list_iterator_type)) {
        sequence_iterator_finish(self);
        return NONE;
    }
    ssize_t limit = has_type(self, &sequence_iterator_type) ? SSIZE_MAX : underlying_length(self);
    iterator->index = index < 0 ? 0 : index;
    if (index > limit) iterator->index = limit;
    return NONE;
}

const NativeDef sequence_iterator_methods[] = {
    {"__length_hint__()", sequence_iterator_hint},
    {"__reduce__()", sequence_iterator_reduce},
    {"__setstate__(state: index, /)", sequence_iterator_restore},
    {0},
};

#define DEFINE_SEQUENCE_ITERATOR(variable, name, step)                                             \
    DEFINE_TYPE(variable) = {                                                                      \
        TYPE_HEADER(name),       ITERATOR_LAYOUT(SequenceIterator, sequence, sequence),            \
        .flags = TYPE_COLLECTED, .destroy = sequence_iterator_destroy,                             \
        .next = (step),          .methods = sequence_iterator_methods,                             \
    }

DEFINE_SEQUENCE_ITERATOR(list_iterator_type, "list_iterator", stored_items_next);
DEFINE_SEQUENCE_ITERATOR(tuple_iterator_type, "tuple_iterator", stored_items_next);
DEFINE_SEQUENCE_ITERATOR(sequence_iterator_type, "iterator", subscripted_next);

typedef struct CallIterator {
    Object header;
    Value callable, sentinel; /* NULL once exhausted */
} CallIterator;

static Value call_iterator_next(Value self) {
    CallIterator *iterator = (CallIterator *)self;
    OWNED Value callable = retain_optional(iterator->callable);
    if (!callable) return NULL;
    OWNED Value item = value_call(callable, NO_ARGUMENTS);
    if (!item && !error_catch(StopIteration)) return FAILURE;
    int has_ended = item && iterator->sentinel ? item_equal(iterator->sentinel, item) : 1;
    if (has_ended == 0) return take(&item);
    if (has_ended > 0) {
        release(take(&iterator->callable));
        release(take(&iterator->sentinel));
    }
    return NULL;
}

static Value call_iterator_reduce(Value self, const Arg *args) {
    OWNED Value iter = builtin_named(NAME(iter));
    if (!iter) return FAILURE;
    const CallIterator *iterator = (CallIterator *)self;
    if (!iterator->callable) return value_build("v(v)", iter, EMPTY_TUPLE);
    return value_build("v(vv)", iter, iterator->callable, iterator->sentinel);
}

static const NativeDef call_iterator_methods[] = {
    {"__reduce__()", call_iterator_reduce},
    {0},
};

DEFINE_TYPE(call_iterator_type) = {
    TYPE_HEADER("callable_iterator"), ITERATOR_LAYOUT(CallIterator, callable, sentinel),
    .flags = TYPE_COLLECTED,          .next = call_iterator_next,
    .methods = call_iterator_methods,
};

Value call_iterator_new(Value callable, Value sentinel) {
    CallIterator *iterator = object_new(&call_iterator_type);
    if (!iterator) return FAILURE;
    iterator->callable = retain(callable);
    iterator->sentinel = retain(sentinel);
    return as_value(iterator);
}

Value iterable_find(Value iterable, Value wanted) {
    FOR_EACH (each, iterable) {
        int equal = item_equal(each.item, wanted);
        if (equal) return equal < 0 ? FAILURE : int_from(each.index);
    }
    return none_or_failure(!error_pending());
}

ssize_t iterable_count(Value iterable, Value wanted) {
    ssize_t count = 0;
    FOR_EACH (each, iterable) {
        int equal = item_equal(each.item, wanted);
        if (equal < 0) return -1;
        count += equal;
    }
    return error_pending() ? -1 : count;
}

Value iterator_reduce_to_list(Value iterator, const Arg *args) {
    OWNED SequenceIterator *copy = object_new(type_of(iterator));
    if (!copy) return FAILURE;
    memcpy((Object *)copy + 1, as_object(iterator) + 1, type_of(iterator)->size - sizeof(Object));
    retain_optional(copy->sequence);
    OWNED Value rest = list_from_iterable(as_value(copy));
    return rest ? value_build("V(v)", builtin_named(NAME(iter)), rest) : FAILURE;
}
