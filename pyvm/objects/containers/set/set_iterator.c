/* The iterator over a set or a frozenset. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/containers/set/set_table.h"

typedef struct SetIterator {
    Object header;
    Value set; /* NULL once exhausted */
    ssize_t position;
    ssize_t expected_length; /* -1 once the set has been seen to change size */
    ssize_t remaining;
} SetIterator;

static Value set_iterator_next(Value self) {
    SetIterator *iterator = (SetIterator *)self;
    if (!iterator->set) return NULL;
    if (UNLIKELY(as_set(iterator->set)->length != iterator->expected_length)) {
        iterator->expected_length = -1;
        return raise_error(RuntimeError, "Set changed size during iteration");
    }
    Value item;
    if (set_next(iterator->set, &iterator->position, &item)) {
        iterator->remaining--;
        return retain(item);
    }
    release(take(&iterator->set));
    return NULL;
}

static Value set_iterator_hint(Value self, const Arg *args) {
    const SetIterator *iterator = (SetIterator *)self;
    bool is_sound = iterator->set && set_length(iterator->set) == iterator->expected_length;
    return small_int(is_sound && iterator->remaining > 0 ? iterator->remaining : 0);
}

static const NativeDef set_iterator_methods[] = {
    {"__length_hint__()", set_iterator_hint},
    {"__reduce__()", iterator_reduce_to_list},
    {0},
};

DEFINE_TYPE(set_iterator_type) = {
    TYPE_HEADER("set_iterator"), ITERATOR_LAYOUT(SetIterator, set, set),
    .flags = TYPE_COLLECTED,     .destroy = sequence_iterator_destroy,
    .next = set_iterator_next,   .methods = set_iterator_methods,
};

Value set_iterator_new(Value set) {
    SetIterator *iterator = collector_allocate(sizeof(SetIterator));
    if (!iterator) return FAILURE;
    ssize_t length = set_length(set);
    *iterator = (SetIterator){{1, &set_iterator_type}, retain(set), 0, length, length};
    return as_value(iterator);
}
