/* tuple. There is one empty tuple. An item is NULL only while its tuple is being filled in. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/containers/sequence.h"

Tuple empty_tuple = {STATIC_OBJECT(&tuple_type), 0};

Value tuple_new(ssize_t length) {
    Value tuple = tuple_allocate(length);
    if (tuple) memset(tuple_items(tuple), 0, (size_t)length * sizeof(Value));
    return tuple;
}

Value tuple_from_array(const Value *items, ssize_t length) {
    Value tuple = tuple_allocate(length);
    if (tuple) items_copy(tuple_items(tuple), items, length);
    return tuple;
}

Value tuple_from_array_steal(const Value *items, ssize_t length) {
    Value tuple = tuple_allocate(length);
    if (UNLIKELY(!tuple)) {
        items_release(items, length);
        return FAILURE;
    }
    for (ssize_t index = 0; index < length; index++)
        tuple_items(tuple)[index] = items[index];
    return tuple;
}

Value tuple_pair_steal(Value first, Value second) {
    Value pair = first && second ? tuple_allocate(2) : FAILURE;
    if (UNLIKELY(!pair)) {
        release(first);
        release(second);
        return FAILURE;
    }
    tuple_items(pair)[0] = first;
    tuple_items(pair)[1] = second;
    return pair;
}

Value tuple_from_iterable(Value iterable) {
    if (has_type(iterable, &tuple_type)) return retain(iterable);
    if (has_type(iterable, &list_type))
        return tuple_from_array(as_list(iterable)->items, list_length(iterable));
    OWNED Value list = list_from_iterable(iterable);
    if (!list) return FAILURE;
    ssize_t length = list_length(list);
    as_list(list)->length = 0;
    return tuple_from_array_steal(as_list(list)->items, length);
}

Value tuple_slice(Value tuple, ssize_t start, ssize_t end) {
    if (end - start == tuple_length(tuple) && has_type(tuple, &tuple_type)) return retain(tuple);
    return tuple_from_array(tuple_items(tuple) + start, end > start ? end - start : 0);
}

static size_t tuple_measure(Value self) {
    return tuple_size(tuple_length(self));
}

static void tuple_traverse(Value self, Visit visit, void *context) {
    for (ssize_t index = 0; index < tuple_length(self); index++)
        visit(tuple_items(self)[index], context);
}

/* A cleared tuple can still be seen by finalizers, so it holds None and not NULL. */
static void tuple_clear(Value self) {
    for (ssize_t index = 0; index < tuple_length(self); index++)
        replace_steal(&tuple_items(self)[index], NONE);
}

static void tuple_destroy(Object *self) {
    items_release_backwards(tuple_items(as_value(self)), tuple_length(as_value(self)));
    collector_free(self);
}

static Value tuple_show(Value self) {
    return sequence_repr(self, "(", tuple_length(self) == 1 ? ",)" : ")");
}

static Value tuple_repr(Value self) {
    return container_repr(self, "(...)", tuple_show);
}

static NOINLINE int64_t hash_rest(Value self, ssize_t index, uint64_t state) {
    if (!stack_has_room(" while hashing")) return -1;
    for (; index < tuple_length(self); index++) {
        int64_t hash = item_hash(tuple_peek(self, index));
        if (UNLIKELY(hash == -1)) return -1;
        state = hash_tuple_add(state, hash);
    }
    return hash_tuple_finish(state, (size_t)tuple_length(self));
}

/* It calls nothing for as long as the hashes are at hand. */
static ALWAYS_INLINE int64_t hash_items(Value self) {
    uint64_t state = HASH_TUPLE_START;
    for (ssize_t index = 0; index < tuple_length(self); index++) {
        int64_t hash = item_known_hash(tuple_peek(self, index));
        if (hash == -1) return hash_rest(self, index, state);
        state = hash_tuple_add(state, hash);
    }
    return hash_tuple_finish(state, (size_t)tuple_length(self));
}

/* Whether hashing the items runs none of a program's code, so that it need not be done again. */
static bool has_steady_hash(Value tuple, int depth) {
    for (ssize_t index = 0; index < tuple_length(tuple); index++) {
        Value item = tuple_peek(tuple, index);
        if (!is_object(item) || is_exact_str(item) || item == NONE || is_bool(item)) continue;
        if (depth == 0 || !has_type(item, &tuple_type) || !has_steady_hash(item, depth - 1))
            return false;
    }
    return true;
}

static NOINLINE int64_t hash_long(Value self) {
    if (!has_type(self, &tuple_type)) return hash_items(self);
    int64_t *kept = (int64_t *)(tuple_items(self) + tuple_length(self));
    if (*kept) return *kept;
    int64_t hash = hash_items(self);
    if (hash != -1 && has_steady_hash(self, 2)) *kept = hash;
    return hash;
}

int64_t tuple_hash(Value self) {
    return tuple_length(self) > LONGEST_PLAIN_TUPLE ? hash_long(self) : hash_items(self);
}

static Value tuple_compare(Value self, Value other, Relation relation) {
    int order;
    if (!is_tuple(other)) return NOT_IMPLEMENTED;
    if (tuples_have_plain_order(self, other, &order))
        return bool_from(relation_holds(relation, order));
    return sequence_compare(self, other, relation);
}

static Value tuple_iter(Value self) {
    return sequence_iterator_new(&tuple_iterator_type, self);
}

static Value tuple_get_slice(Value self, Value slice) {
    SliceRange range;
    if (!slice_unpack(slice, &range)) return FAILURE;
    slice_fit(&range, tuple_length(self));
    if (range.step == 1) return tuple_slice(self, range.start, range.start + range.length);
    Value result = tuple_allocate(range.length);
    if (result) sequence_copy_slice(tuple_items(result), self, &range);
    return result;
}

static Value tuple_get_item(Value self, Value key) {
    if (is_slice(key)) return tuple_get_slice(self, key);
    ssize_t index;
    if (!sequence_subscript(key, "tuple", &index)) return FAILURE;
    if (index < 0) index += tuple_length(self);
    if (index < 0 || index >= tuple_length(self))
        return raise_error(IndexError, "tuple index out of range");
    return retain(tuple_peek(self, index));
}

static Value tuple_concat(Value self, Value other) {
    if (!is_tuple(other))
        return raise_error(TypeError, "can only concatenate tuple (not \"%T\") to tuple", other);
    ssize_t left = tuple_length(self), right = tuple_length(other);
    if (left == 0) return tuple_slice(other, 0, right);
    if (right == 0) return tuple_slice(self, 0, left);
    Value result = tuple_allocate(left + right);
    if (!result) return FAILURE;
    items_copy(tuple_items(result), tuple_items(self), left);
    items_copy(tuple_items(result) + left, tuple_items(other), right);
    return result;
}

static Value tuple_repeat(Value self, ssize_t times) {
    if (times == 1) return tuple_slice(self, 0, tuple_length(self));
    ssize_t total = sequence_repeated_length(tuple_length(self), times);
    Value result = total < 0 ? FAILURE : tuple_allocate(total);
    if (result)
        sequence_copy_repeated(tuple_items(result), tuple_items(self), tuple_length(self), times);
    return result;
}

static Value tuple_construct(const Call *call) {
    if (call->keywords || call->count > 1) return NOT_IMPLEMENTED;
    return call->count ? tuple_from_iterable(call->items[0]) : EMPTY_TUPLE;
}

Value tuple_subclass_new(Type *type, const Value *items, ssize_t length) {
    if (type == &tuple_type) return tuple_from_array(items, length);
    Tuple *self = object_new_sized(type, tuple_size(length));
    if (!self) return FAILURE;
    self->length = length;
    items_copy(self->items, items, length);
    return as_value(self);
}

static Value tuple_create(Value type, const Arg *args) {
    OWNED Value items = tuple_from_iterable(args[0].value);
    if (!items || as_type(type) == &tuple_type) return take(&items);
    return tuple_subclass_new(as_type(type), tuple_items(items), tuple_length(items));
}

static Value tuple_index(Value self, const Arg *args) {
    ssize_t index = sequence_find(self, args[0].value, args[1].integer, args[2].integer);
    if (index == SEQUENCE_ABSENT) return raise_error(ValueError, "tuple.index(x): x not in tuple");
    return int_or_failure(index);
}

static Value tuple_new_arguments(Value self, const Arg *args) {
    return value_build("(V)", tuple_slice(self, 0, tuple_length(self)));
}

static const NativeDef tuple_methods[] = {
    {"__new__(iterable=(), /)", tuple_create},
    {"index(value, start: bound = 0, stop: bound = 9223372036854775807, /)", tuple_index,
     "Return the first index of a value, or raise ValueError."},
    {"count(value, /)", sequence_count_method, "Return how many items equal a value."},
    {"__getnewargs__()", tuple_new_arguments},
    CLASS_GETITEM_METHOD,
    {0},
};

DEFINE_TYPE(tuple_type) = {
    TYPE_HEADER("tuple"),
    .doc = "An immutable sequence.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_IS_TUPLE | TYPE_MATCH_SELF | TYPE_MATCH_SEQUENCE,
    .size = sizeof(Tuple),
    .measure = tuple_measure,
    .traverse = tuple_traverse,
    .clear = tuple_clear,
    .destroy = tuple_destroy,
    .repr = tuple_repr,
    .hash = tuple_hash,
    .compare = tuple_compare,
    .iter = tuple_iter,
    .length = sequence_length_slot,
    .get_item = tuple_get_item,
    .contains = sequence_contains,
    .concat = tuple_concat,
    .repeat = tuple_repeat,
    .construct = tuple_construct,
    .methods = tuple_methods,
};
