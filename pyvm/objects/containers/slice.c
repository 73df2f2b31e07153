/* slice. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/range/range.h"

#include <limits.h>

static Slice *as_slice(Value value) {
    return (Slice *)value;
}

Value slice_new(Value start, Value stop, Value step) {
    Slice *slice = collector_allocate(sizeof(Slice));
    if (!slice) return FAILURE;
    *slice = (Slice){
        {1, &slice_type}, retain_or_none(start), retain_or_none(stop), retain_or_none(step)};
    return as_value(slice);
}

static void slice_destroy(Object *self) {
    items_release(&((Slice *)self)->start, 3);
    collector_free(self);
}

static bool check_bound(Value bound) {
    return value_has_index(bound) ||
           raise_error(TypeError,
                       "slice indices must be integers or None or have an __index__ method");
}

static ALWAYS_INLINE bool read_bound(Value bound, ssize_t *result) {
    if (is_small_int(bound)) {
        *result = small_int_value(bound);
        return true;
    }
    return bound == NONE || (check_bound(bound) && value_to_ssize(bound, NULL, result));
}

bool slice_bound(Value bound, ssize_t *result) {
    return read_bound(bound, result);
}

bool slice_unpack(Value slice, SliceRange *range) {
    const Slice *self = as_slice(slice);
    range->step = 1;
    if (!read_bound(self->step, &range->step)) return false;
    if (range->step == 0) return raise_error(ValueError, "slice step cannot be zero");
    if (range->step < -SSIZE_MAX) range->step = -SSIZE_MAX;
    range->start = range->step < 0 ? SSIZE_MAX : 0;
    range->stop = range->step < 0 ? -SSIZE_MAX - 1 : SSIZE_MAX;
    return read_bound(self->start, &range->start) && read_bound(self->stop, &range->stop);
}

/* `lowest` is 0 going forwards and -1 going backwards. */
static ssize_t fit_bound(ssize_t bound, ssize_t length, ssize_t lowest) {
    if (bound < 0) return bound + length < 0 ? lowest : bound + length;
    return bound >= length ? length + lowest : bound;
}

void slice_fit(SliceRange *range, ssize_t sequence_length) {
    ssize_t lowest = range->step < 0 ? -1 : 0;
    range->start = fit_bound(range->start, sequence_length, lowest);
    range->stop = fit_bound(range->stop, sequence_length, lowest);
    ssize_t span = lowest ? range->start - range->stop : range->stop - range->start;
    ssize_t stride = lowest ? -range->step : range->step;
    if (span <= 0)
        range->length = 0;
    else
        range->length = stride == 1 ? span : (span - 1) / stride + 1;
}

static Value exact_bound(Value bound) {
    return check_bound(bound) ? value_to_index(bound) : FAILURE;
}

/* `fit_bound` for integers of any size. */
static Value fit_exact_bound(Value bound, Value length, Value lowest, Value highest) {
    OWNED Value number = exact_bound(bound);
    if (number && int_sign(number) < 0)
        replace_steal(&number, value_binary(OPERATOR_ADD, number, length));
    if (!number) return FAILURE;
    if (item_less(number, lowest) > 0) return retain(lowest);
    return item_less(highest, number) > 0 ? retain(highest) : take(&number);
}

Value slice_indices(Value slice, Value length) {
    const Slice *self = as_slice(slice);
    OWNED Value step = self->step == NONE ? small_int(1) : exact_bound(self->step);
    if (!step) return FAILURE;
    if (int_sign(step) == 0) return raise_error(ValueError, "slice step cannot be zero");
    bool backwards = int_sign(step) < 0;
    Value lowest = small_int(backwards ? -1 : 0);
    OWNED Value highest = value_binary(OPERATOR_ADD, length, lowest);
    if (!highest) return FAILURE;
    OWNED Value start = self->start == NONE ? retain(backwards ? highest : lowest)
                                            : fit_exact_bound(self->start, length, lowest, highest);
    if (!start) return FAILURE;
    OWNED Value stop = self->stop == NONE ? retain(backwards ? lowest : highest)
                                          : fit_exact_bound(self->stop, length, lowest, highest);
    return stop ? TUPLE(start, stop, step) : FAILURE;
}

static Value slice_parts(Value self) {
    return TUPLE(as_slice(self)->start, as_slice(self)->stop, as_slice(self)->step);
}

static Value slice_repr(Value self) {
    const Slice *slice = as_slice(self);
    return str_printf("slice(%R, %R, %R)", slice->start, slice->stop, slice->step);
}

static int64_t slice_hash(Value self) {
    if (!stack_has_room(" while hashing")) return -1;
    const Value parts[] = {as_slice(self)->start, as_slice(self)->stop, as_slice(self)->step};
    uint64_t state = HASH_TUPLE_START;
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        int64_t hash = item_hash(parts[index]);
        if (hash == -1) return -1;
        state = hash_tuple_add(state, hash);
    }
    return hash_avoid_minus_one((int64_t)state);
}

static Value slice_compare(Value self, Value other, Relation relation) {
    if (!is_slice(other)) return NOT_IMPLEMENTED;
    OWNED Value left = slice_parts(self);
    OWNED Value right = left ? slice_parts(other) : FAILURE;
    return right ? value_compare(left, right, relation) : FAILURE;
}

static Value slice_create(Value type, const Arg *args) {
    if (!args[1].value) return slice_new(NONE, args[0].value, NONE);
    return slice_new(args[0].value, args[1].value, args[2].value);
}

static Value slice_indices_method(Value self, const Arg *args) {
    OWNED Value length = value_to_index(args[0].value);
    if (!length) return FAILURE;
    if (int_sign(length) < 0) return raise_error(ValueError, "length should not be negative");
    return slice_indices(self, length);
}

static Value slice_reduce(Value self, const Arg *args) {
    return value_build("vV", &slice_type, slice_parts(self));
}

static const NativeDef slice_methods[] = {
    {"__new__(start, stop=?, step=?, /)", slice_create},
    {"indices(length, /)", slice_indices_method,
     "Return the start, stop and step for a sequence of some length."},
    {"__reduce__()", slice_reduce},
    {0},
};

static const MemberDef slice_members[] = {
    {"start", offsetof(Slice, start)},
    {"stop", offsetof(Slice, stop)},
    {"step", offsetof(Slice, step)},
    {0},
};

DEFINE_TYPE(slice_type) = {
    TYPE_HEADER("slice"),
    .doc = "The bounds and step of a subscript such as a[1:10:2].",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Slice),
    .references = FIELDS(Slice, start, step),
    .destroy = slice_destroy,
    .repr = slice_repr,
    .hash = slice_hash,
    .compare = slice_compare,
    .methods = slice_methods,
    .members = slice_members,
};
