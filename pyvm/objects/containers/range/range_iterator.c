/* The iterators over a range: one that counts in machine words, and one for any other range. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/range/range.h"

typedef struct LongRangeIterator {
    Object header;
    Value next, step, remaining;
} LongRangeIterator;

extern Type long_range_iterator_type;

static bool stays_small(Value start, Value step, Value length) {
    if (!are_small_ints(start, step) || !is_small_int(length)) return false;
    __int128 end =
        small_int_value(start) + (__int128)small_int_value(step) * small_int_value(length);
    return end >= SMALL_INT_MIN && end <= SMALL_INT_MAX;
}

Value range_iterator_new(Value start, Value step, Value length) {
    if (LIKELY(stays_small(start, step, length))) {
        RangeIterator *iterator = memory_allocate(sizeof(RangeIterator));
        if (!iterator) return FAILURE;
        *iterator = (RangeIterator){{1, &range_iterator_type},
                                    small_int_value(start),
                                    small_int_value(step),
                                    small_int_value(length)};
        return as_value(iterator);
    }
    LongRangeIterator *iterator = memory_allocate(sizeof(LongRangeIterator));
    if (!iterator) return FAILURE;
    *iterator = (LongRangeIterator){
        {1, &long_range_iterator_type}, retain(start), retain(step), retain(length)};
    return as_value(iterator);
}

static Value reduce_to_range(Value next, Value step, Value remaining) {
    OWNED Value stop = range_advance(next, remaining, step);
    OWNED Value range = stop ? range_new(next, stop, step) : FAILURE;
    return range ? value_build("V(v)v", builtin_named(NAME(iter)), range, NONE) : FAILURE;
}

static void range_iterator_destroy(Object *self) {
    memory_free(self);
}

static Value range_iterator_next(Value self) {
    RangeIterator *iterator = (RangeIterator *)self;
    if (iterator->remaining <= 0) return NULL;
    int64_t number = iterator->next;
    iterator->next += iterator->step;
    iterator->remaining--;
    return small_int(number);
}

static Value range_iterator_hint(Value self, const Arg *args) {
    return small_int(((RangeIterator *)self)->remaining);
}

static Value range_iterator_reduce(Value self, const Arg *args) {
    const RangeIterator *iterator = (RangeIterator *)self;
    return reduce_to_range(small_int(iterator->next), small_int(iterator->step),
                           small_int(iterator->remaining));
}

static Value range_iterator_skip(Value self, const Arg *args) {
    RangeIterator *iterator = (RangeIterator *)self;
    int64_t count = args[0].integer < 0 ? 0 : args[0].integer;
    if (count > iterator->remaining) count = iterator->remaining;
    iterator->next += count * iterator->step;
    iterator->remaining -= count;
    return NONE;
}

static const NativeDef range_iterator_methods[] = {
    {"__length_hint__()", range_iterator_hint},
    {"__reduce__()", range_iterator_reduce},
    {"__setstate__(state: bound, /)", range_iterator_skip},
    {0},
};

DEFINE_TYPE(range_iterator_type) = {
    TYPE_HEADER("range_iterator"), .size = sizeof(RangeIterator), .destroy = range_iterator_destroy,
    .iter = iterator_self,         .next = range_iterator_next,   .methods = range_iterator_methods,
};

static bool long_range_advance(LongRangeIterator *iterator, Value count) {
    OWNED Value next = range_advance(iterator->next, count, iterator->step);
    Value remaining = next ? value_binary(OPERATOR_SUBTRACT, iterator->remaining, count) : FAILURE;
    if (!remaining) return false;
    replace(&iterator->next, next);
    replace_steal(&iterator->remaining, remaining);
    return true;
}

static Value long_range_next(Value self) {
    LongRangeIterator *iterator = (LongRangeIterator *)self;
    if (iterator->remaining == small_int(0)) return NULL;
    OWNED Value number = retain(iterator->next);
    return long_range_advance(iterator, small_int(1)) ? take(&number) : FAILURE;
}

static Value long_range_hint(Value self, const Arg *args) {
    return retain(((LongRangeIterator *)self)->remaining);
}

static Value long_range_reduce(Value self, const Arg *args) {
    const LongRangeIterator *iterator = (LongRangeIterator *)self;
    return reduce_to_range(iterator->next, iterator->step, iterator->remaining);
}

static Value long_range_skip(Value self, const Arg *args) {
    LongRangeIterator *iterator = (LongRangeIterator *)self;
    Value count = args[0].value;
    if (!is_exact_int(count)) return raise_error(TypeError, "state must be an int, not %T", count);
    if (int_sign(count) < 0) return NONE;
    if (item_less(iterator->remaining, count) > 0) count = iterator->remaining;
    return none_or_failure(long_range_advance(iterator, count));
}

static const NativeDef long_range_methods[] = {
    {"__length_hint__()", long_range_hint},
    {"__reduce__()", long_range_reduce},
    {"__setstate__(state, /)", long_range_skip},
    {0},
};

DEFINE_TYPE(long_range_iterator_type) = {
    TYPE_HEADER("longrange_iterator"),
    .size = sizeof(LongRangeIterator),
    .references = FIELDS(LongRangeIterator, next, remaining),
    .iter = iterator_self,
    .next = long_range_next,
    .methods = long_range_methods,
};
