/* range. Its four numbers are exact ints of any size, with shortcuts for small ones. */
#include "pyvm/objects/containers/range/range.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"

static Range *as_range(Value value) {
    return (Range *)value;
}

Value range_advance(Value start, Value index, Value step) {
    if (are_small_ints(start, index) && is_small_int(step))
        return int_from_int128(small_int_value(start) +
                               (__int128)small_int_value(index) * small_int_value(step));
    OWNED Value offset = value_binary(OPERATOR_MULTIPLY, index, step);
    return offset ? value_binary(OPERATOR_ADD, start, offset) : FAILURE;
}

static Value count_items(Value start, Value stop, Value step) {
    if (LIKELY(are_small_ints(start, stop) && is_small_int(step))) {
        int64_t span = small_int_value(stop) - small_int_value(start);
        int64_t stride = small_int_value(step);
        if (stride < 0) span = -span, stride = -stride;
        if (span <= 0) return small_int(0);
        return int_from(stride == 1 ? span : (span - 1) / stride + 1);
    }
    /* Rounding the negated quotient down rounds the quotient up. */
    OWNED Value span = value_binary(OPERATOR_SUBTRACT, start, stop);
    OWNED Value negated = span ? value_binary(OPERATOR_FLOOR_DIVIDE, span, step) : FAILURE;
    if (!negated) return FAILURE;
    return int_sign(negated) < 0 ? value_negative(negated) : small_int(0);
}

Value range_new(Value start, Value stop, Value step) {
    OWNED Value length = count_items(start, stop, step);
    Range *range = length ? memory_allocate(sizeof(Range)) : NULL;
    if (!range) return FAILURE;
    *range = (Range){{1, &range_type}, retain(start), retain(stop), retain(step), take(&length)};
    return as_value(range);
}

static void range_destroy(Object *self) {
    items_release(&((Range *)self)->start, 4);
    memory_free(self);
}

static ALWAYS_INLINE Value exact_index(Value value) {
    return LIKELY(is_small_int(value)) ? value : value_to_index(value);
}

static Value range_from_arguments(const Value *items, ssize_t count) {
    OWNED Value start = count > 1 ? exact_index(items[0]) : small_int(0);
    OWNED Value stop = start ? exact_index(items[count > 1]) : FAILURE;
    if (!stop) return FAILURE;
    OWNED Value step = count > 2 ? exact_index(items[2]) : small_int(1);
    if (step == small_int(0)) return raise_error(ValueError, "range() arg 3 must not be zero");
    return step ? range_new(start, stop, step) : FAILURE;
}

static Value range_construct(const Call *call) {
    if (call->keywords || call->count < 1 || call->count > 3) return NOT_IMPLEMENTED;
    return range_from_arguments(call->items, call->count);
}

static Value range_create(Value type, const Arg *args) {
    const Value items[] = {args[0].value, args[1].value, args[2].value};
    return range_from_arguments(items, 1 + (items[1] != NULL) + (items[2] != NULL));
}

static Value range_repr(Value self) {
    const Range *range = as_range(self);
    if (range->step == small_int(1)) return str_printf("range(%R, %R)", range->start, range->stop);
    return str_printf("range(%R, %R, %R)", range->start, range->stop, range->step);
}

/* The numbers that decide which items the range has. */
static Value range_essence(Value self) {
    const Range *range = as_range(self);
    if (range->length == small_int(0)) return TUPLE(range->length, NONE, NONE);
    return TUPLE(range->length, range->start, range->length == small_int(1) ? NONE : range->step);
}

static int64_t range_hash(Value self) {
    OWNED Value essence = range_essence(self);
    return essence ? value_hash(essence) : -1;
}

static Value range_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &range_type) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    OWNED Value left = range_essence(self);
    OWNED Value right = left ? range_essence(other) : FAILURE;
    return right ? value_compare(left, right, relation) : FAILURE;
}

static int range_truth(Value self) {
    return as_range(self)->length != small_int(0);
}

static ssize_t range_length(Value self) {
    int64_t length;
    if (int_fits_int64(as_range(self)->length, &length)) return length;
    raise_error(OverflowError, "Python int too large to convert to C ssize_t");
    return -1;
}

static Value range_iter(Value self) {
    const Range *range = as_range(self);
    return range_iterator_new(range->start, range->step, range->length);
}

static Value range_get_slice(const Range *range, Value slice) {
    OWNED Value indices = slice_indices(slice, range->length);
    if (!indices) return FAILURE;
    const Value *parts = tuple_items(indices);
    OWNED Value start = range_advance(range->start, parts[0], range->step);
    OWNED Value stop = start ? range_advance(range->start, parts[1], range->step) : FAILURE;
    OWNED Value step = stop ? value_binary(OPERATOR_MULTIPLY, parts[2], range->step) : FAILURE;
    return step ? range_new(start, stop, step) : FAILURE;
}

static bool has_index(const Range *range, Value index) {
    return int_sign(index) >= 0 && item_less(index, range->length) > 0;
}

static Value range_get_item(Value self, Value key) {
    const Range *range = as_range(self);
    if (is_slice(key)) return range_get_slice(range, key);
    if (!value_has_index(key))
        return raise_error(TypeError, "range indices must be integers or slices, not %T", key);
    OWNED Value index = exact_index(key);
    if (index && int_sign(index) < 0)
        replace_steal(&index, value_binary(OPERATOR_ADD, index, range->length));
    if (!index) return FAILURE;
    if (!has_index(range, index)) return raise_error(IndexError, "range object index out of range");
    return range_advance(range->start, index, range->step);
}

static bool is_plain_int(Value value) {
    return is_exact_int(value) || is_bool(value);
}

/* The index of a plain int, or None. */
static Value locate_int(const Range *range, Value number) {
    if (are_small_ints(number, range->start) && are_small_ints(range->step, range->length)) {
        int64_t offset = small_int_value(number) - small_int_value(range->start);
        int64_t step = small_int_value(range->step), index = step == 1 ? offset : offset / step;
        bool found = index >= 0 && index < small_int_value(range->length) && index * step == offset;
        return found ? small_int(index) : NONE;
    }
    OWNED Value offset = value_binary(OPERATOR_SUBTRACT, number, range->start);
    OWNED Value parts = offset ? value_binary(OPERATOR_DIVMOD, offset, range->step) : FAILURE;
    if (!parts) return FAILURE;
    Value index = tuple_peek(parts, 0);
    return tuple_peek(parts, 1) == small_int(0) && has_index(range, index) ? retain(index) : NONE;
}

static Value locate(Value self, Value wanted) {
    return is_plain_int(wanted) ? locate_int(as_range(self), wanted) : iterable_find(self, wanted);
}

static int range_contains(Value self, Value item) {
    OWNED Value index = locate(self, item);
    return index ? index != NONE : -1;
}

static Value range_index(Value self, const Arg *args) {
    Value index = locate(self, args[0].value);
    if (index != NONE) return index;
    if (is_plain_int(args[0].value))
        return raise_error(ValueError, "%R is not in range", args[0].value);
    return raise_error(ValueError, "sequence.index(x): x not in sequence");
}

static Value range_count(Value self, const Arg *args) {
    if (is_plain_int(args[0].value)) return int_or_failure(range_contains(self, args[0].value));
    return int_or_failure(iterable_count(self, args[0].value));
}

static Value range_reversed(Value self, const Arg *args) {
    const Range *range = as_range(self);
    OWNED Value index = range_advance(range->length, small_int(-1), small_int(1));
    OWNED Value last = index ? range_advance(range->start, index, range->step) : FAILURE;
    OWNED Value step = last ? value_negative(range->step) : FAILURE;
    return step ? range_iterator_new(last, step, range->length) : FAILURE;
}

static Value range_reduce(Value self, const Arg *args) {
    const Range *range = as_range(self);
    return value_build("v(vvv)", &range_type, range->start, range->stop, range->step);
}

static const NativeDef range_methods[] = {
    {"__new__(start, stop=?, step=?, /)", range_create},
    {"index(value, /)", range_index, "Return the index of a value, or raise ValueError."},
    {"count(value, /)", range_count, "Return how many items equal a value."},
    {"__reversed__()", range_reversed, "Iterate from the last item to the first."},
    {"__reduce__()", range_reduce},
    {0},
};

static const MemberDef range_members[] = {
    {"start", offsetof(Range, start)},
    {"stop", offsetof(Range, stop)},
    {"step", offsetof(Range, step)},
    {0},
};

DEFINE_TYPE(range_type) = {
    TYPE_HEADER("range"),
    .doc = "The integers from a start up to, but not including, a stop, by a step.",
    .flags = TYPE_MATCH_SEQUENCE,
    .size = sizeof(Range),
    .references = FIELDS(Range, start, length),
    .destroy = range_destroy,
    .repr = range_repr,
    .hash = range_hash,
    .compare = range_compare,
    .iter = range_iter,
    .truth = range_truth,
    .length = range_length,
    .get_item = range_get_item,
    .contains = range_contains,
    .construct = range_construct,
    .methods = range_methods,
    .members = range_members,
};
