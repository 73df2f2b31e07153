/* The built-in iterators that draw on others: enumerate, zip, map and filter. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/walk.h"

static void adapter_destroy(Object *self) {
    FieldRange fields = self->type->references;
    items_release((Value *)(self + 1), (ssize_t)((fields.end - fields.start) / sizeof(Value)));
    collector_free(self);
}

static Value enumerate_new(Type *type, Value iterable, Value start) {
    OWNED Value index = is_small_int(start) ? start : value_to_index(start);
    OWNED Value iterator = index ? value_iter(iterable) : FAILURE;
    Enumerate *self = iterator ? object_allocate(type, sizeof(Enumerate)) : NULL;
    if (!self) return FAILURE;
    *self = (Enumerate){{1, type}, take(&iterator), take(&index)};
    return as_value(self);
}

static Value enumerate_create(Value type, const Arg *args) {
    return enumerate_new(as_type(type), args[0].value, args[1].value);
}

static Value enumerate_construct(const Call *call) {
    if (call->keywords || call->count < 1 || call->count > 2) return NOT_IMPLEMENTED;
    Value start = call->count == 2 ? call->items[1] : small_int(0);
    return enumerate_new(&enumerate_type, call->items[0], start);
}

static Value enumerate_next(Value self) {
    Enumerate *enumerate = (Enumerate *)self;
    OWNED Value item = iterator_step(enumerate->iterator);
    if (!item) return NULL;
    Value index = enumerate->index;
    Value following = LIKELY(is_small_int(index)) ? int_from(small_int_value(index) + 1)
                                                  : value_binary(OPERATOR_ADD, index, small_int(1));
    if (!following) return FAILURE;
    enumerate->index = following;
    return tuple_pair_steal(index, take(&item));
}

static Value enumerate_reduce(Value self, const Arg *args) {
    const Enumerate *enumerate = (Enumerate *)self;
    return value_build("v(vv)", type_of(self), enumerate->iterator, enumerate->index);
}

static const NativeDef enumerate_methods[] = {
    {"__new__(iterable, start=0)", enumerate_create},
    {"__reduce__()", enumerate_reduce},
    CLASS_GETITEM_METHOD,
    {0},
};

DEFINE_TYPE(enumerate_type) = {
    TYPE_HEADER("enumerate"),
    ITERATOR_LAYOUT(Enumerate, iterator, index),
    .doc = "Pair each item of an iterable with a running count.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .destroy = adapter_destroy,
    .next = enumerate_next,
    .construct = enumerate_construct,
    .methods = enumerate_methods,
};

Value iterators_of(const Value *iterables, ssize_t count) {
    OWNED Value iterators = tuple_new(count);
    if (!iterators) return FAILURE;
    for (ssize_t index = 0; index < count; index++)
        if (!(tuple_items(iterators)[index] = value_iter(iterables[index]))) return FAILURE;
    return take(&iterators);
}

/* Takes an item from each iterator, or none at all. Returns how many iterators had one. */
static ALWAYS_INLINE ssize_t step_each(Value iterators, Value *items) {
    ssize_t count = tuple_length(iterators);
    for (ssize_t index = 0; index < count; index++) {
        items[index] = iterator_step(tuple_peek(iterators, index));
        if (LIKELY(items[index])) continue;
        for (ssize_t taken = 0; taken < index; taken++)
            release(take(&items[taken]));
        return index;
    }
    return count;
}

static Value zip_new(Type *type, const Call *iterables, bool strict) {
    OWNED Value iterators = iterators_of(iterables->items, iterables->count);
    Zip *zip = iterators ? object_allocate(type, sizeof(Zip)) : NULL;
    if (!zip) return FAILURE;
    *zip = (Zip){{1, type}, take(&iterators), strict};
    return as_value(zip);
}

static Value zip_create(Value type, const Arg *args) {
    return zip_new(as_type(type), args[0].rest, args[1].truth);
}

static Value zip_construct(const Call *call) {
    return call->keywords ? NOT_IMPLEMENTED : zip_new(&zip_type, call, false);
}

static void raise_uneven(ssize_t index, const char *comparison) {
    raise_error(ValueError, "zip() argument %zd is %s than argument%s%zd", index + 1, comparison,
                index == 1 ? " " : "s 1-", index);
}

/* Raises unless all of the iterators have ended with the one at `ended`. */
static void check_even(Value iterators, ssize_t ended) {
    if (ended > 0) {
        raise_uneven(ended, "shorter");
        return;
    }
    for (ssize_t index = 1; index < tuple_length(iterators) && !error_pending(); index++) {
        OWNED Value item = iterator_next(tuple_peek(iterators, index));
        if (item) raise_uneven(index, "longer");
    }
}

bool zip_step(Zip *zip, Value *items) {
    ssize_t filled = step_each(zip->iterators, items);
    if (LIKELY(filled == tuple_length(zip->iterators))) return filled > 0;
    if (iterator_has_ended() && zip->strict) check_even(zip->iterators, filled);
    return false;
}

static Value zip_next(Value self) {
    Zip *zip = (Zip *)self;
    ssize_t count = tuple_length(zip->iterators);
    Value few[8];
    if (count <= (ssize_t)COUNT_OF(few))
        return zip_step(zip, few) ? tuple_from_array_steal(few, count) : NULL;
    FREED Value *many = memory_allocate_array((size_t)count, sizeof(Value));
    return many && zip_step(zip, many) ? tuple_from_array_steal(many, count) : NULL;
}

static Value zip_reduce(Value self, const Arg *args) {
    const Zip *zip = (Zip *)self;
    return value_build(zip->strict ? "vvv" : "vv", type_of(self), zip->iterators, TRUE);
}

static Value zip_restore(Value self, const Arg *args) {
    ((Zip *)self)->strict = args[0].truth;
    return NONE;
}

static const NativeDef zip_methods[] = {
    {"__new__(*iterables, strict: bool = False)", zip_create},
    {"__reduce__()", zip_reduce},
    {"__setstate__(state: bool, /)", zip_restore},
    {0},
};

DEFINE_TYPE(zip_type) = {
    TYPE_HEADER("zip"),
    ITERATOR_LAYOUT(Zip, iterators, iterators),
    .doc = "Yield tuples of one item from each iterable, until the shortest ends.\n\n"
           ">>> list(zip('ab', range(9)))\n[('a', 0), ('b', 1)]",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .destroy = adapter_destroy,
    .next = zip_next,
    .construct = zip_construct,
    .methods = zip_methods,
};

/* A map, whose source is a tuple of iterators, or a filter, whose source is one iterator. */
typedef struct Application {
    Object header;
    Value function, source;
} Application;

static Value application_new_steal(Type *type, Value function, Value source) {
    Application *self = source ? object_allocate(type, sizeof(Application)) : NULL;
    if (!self) {
        release(source);
        return FAILURE;
    }
    *self = (Application){{1, type}, retain(function), source};
    return as_value(self);
}

static Value map_new(Type *type, const Call *call) {
    if (call->count < 2) return raise_error(TypeError, "map() must have at least two arguments.");
    return application_new_steal(type, call->items[0],
                                 iterators_of(call->items + 1, call->count - 1));
}

static Value map_create(Value type, const Arg *args) {
    const Call *others = args[2].rest; /* in the call, they follow the first two */
    return map_new(as_type(type), &(Call){others->items - 2, others->count + 2});
}

static Value map_construct(const Call *call) {
    return call->keywords ? NOT_IMPLEMENTED : map_new(&map_type, call);
}

static ALWAYS_INLINE Value map_apply(const Application *map, Value *items) {
    ssize_t count = tuple_length(map->source);
    if (step_each(map->source, items) < count) return NULL;
    Value result = value_call(map->function, &(Call){items, count});
    items_release(items, count);
    return result;
}

static Value map_next(Value self) {
    const Application *map = (Application *)self;
    ssize_t count = tuple_length(map->source);
    Value few[4];
    if (LIKELY(count <= (ssize_t)COUNT_OF(few))) return map_apply(map, few);
    FREED Value *many = memory_allocate_array((size_t)count, sizeof(Value));
    return many ? map_apply(map, many) : FAILURE;
}

static Value map_reduce(Value self, const Arg *args) {
    const Application *map = (Application *)self;
    OWNED Value head = TUPLE(map->function);
    if (!head) return FAILURE;
    return value_build("vV", type_of(self), value_binary(OPERATOR_ADD, head, map->source));
}

static const NativeDef map_methods[] = {
    {"__new__(function, iterable, /, *iterables)", map_create},
    {"__reduce__()", map_reduce},
    {0},
};

DEFINE_TYPE(map_type) = {
    TYPE_HEADER("map"),
    ITERATOR_LAYOUT(Application, function, source),
    .doc = "Yield a function's result for one item from each iterable, until the shortest ends.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .destroy = adapter_destroy,
    .next = map_next,
    .construct = map_construct,
    .methods = map_methods,
};

int predicate_holds(Value predicate, Value item) {
    if (predicate == NONE || predicate == as_value(&bool_type)) return item_truth(item);
    OWNED Value verdict = value_call(predicate, ARGUMENTS(item));
    return verdict ? item_truth(verdict) : -1;
}

static Value filter_create(Value type, const Arg *args) {
    return application_new_steal(as_type(type), args[0].value, value_iter(args[1].value));
}

static Value filter_construct(const Call *call) {
    if (call->keywords || call->count != 2) return NOT_IMPLEMENTED;
    return application_new_steal(&filter_type, call->items[0], value_iter(call->items[1]));
}

static Value filter_next(Value self) {
    const Application *filter = (Application *)self;
    for (;;) {
        OWNED Value item = iterator_step(filter->source);
        int holds = item ? predicate_holds(filter->function, item) : -1;
        if (holds) return holds < 0 ? NULL : take(&item);
    }
}

static Value filter_reduce(Value self, const Arg *args) {
    const Application *filter = (Application *)self;
    return value_build("v(vv)", type_of(self), filter->function, filter->source);
}

static const NativeDef filter_methods[] = {
    {"__new__(function, iterable, /)", filter_create},
    {"__reduce__()", filter_reduce},
    {0},
};

DEFINE_TYPE(filter_type) = {
    TYPE_HEADER("filter"),
    ITERATOR_LAYOUT(Application, function, source),
    .doc = "Yield the items for which a function is true, or for None the true items.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .destroy = adapter_destroy,
    .next = filter_next,
    .construct = filter_construct,
    .methods = filter_methods,
};
