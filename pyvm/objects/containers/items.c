/* The slow paths of items.h. */
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/sequence.h"

/* Most strings differ within eight bytes, of which the last may be the zero that ends them. */
static ALWAYS_INLINE int order_strs(Value left, Value right) {
    const Str *first = as_str(left), *second = as_str(right);
    if (first->width != 1 || second->width != 1) return str_order(left, right);
    uint64_t first_bytes = first->data[0], second_bytes = second->data[0];
    if (first->length >= 7 && second->length >= 7) {
        memcpy(&first_bytes, first->data, sizeof first_bytes);
        memcpy(&second_bytes, second->data, sizeof second_bytes);
    }
    if (first_bytes == second_bytes) return str_order(left, right);
    return __builtin_bswap64(first_bytes) < __builtin_bswap64(second_bytes) ? -1 : 1;
}

/* Sets the order of two small ints, small floats or strs; false for anything else. */
static ALWAYS_INLINE bool order_scalars(Value left, Value right, int *order) {
    if (are_small_ints(left, right)) {
        int64_t first = (int64_t)value_bits(left), second = (int64_t)value_bits(right);
        *order = (first > second) - (first < second);
    } else if (is_small_float(left) && is_small_float(right)) {
        double first = small_float_value(left), second = small_float_value(right);
        *order = (first > second) - (first < second);
    } else if (is_exact_str(left) && is_exact_str(right)) {
        *order = order_strs(left, right);
    } else {
        return false;
    }
    return true;
}

/* The same for two tuples that are told apart by such items, or by their lengths. */
static ALWAYS_INLINE bool order_tuples(Value left, Value right, int *order) {
    ssize_t excess = tuple_length(left) - tuple_length(right);
    for (ssize_t index = 0, end = tuple_length(excess < 0 ? left : right); index < end; index++) {
        if (tuple_peek(left, index) == tuple_peek(right, index)) continue;
        if (!order_scalars(tuple_peek(left, index), tuple_peek(right, index), order)) return false;
        if (*order) return true;
    }
    *order = (excess > 0) - (excess < 0);
    return true;
}

bool tuples_have_plain_order(Value left, Value right, int *order) {
    return order_tuples(left, right, order);
}

static bool are_exact_tuples(Value left, Value right) {
    return has_type(left, &tuple_type) && has_type(right, &tuple_type);
}

static NOINLINE int compare_objects(Value left, Value right, Relation relation) {
    OWNED Value held_left = retain(left);
    OWNED Value held_right = retain(right);
    if (are_exact_tuples(left, right)) return tuple_compare_truth(left, right, relation);
    return value_compare_truth(left, right, relation);
}

static ALWAYS_INLINE bool order_items(Value left, Value right, int *order) {
    return are_exact_tuples(left, right) ? order_tuples(left, right, order)
                                         : order_scalars(left, right, order);
}

bool items_have_plain_order(Value left, Value right, int *order) {
    return order_items(left, right, order);
}

int item_compare_slow(Value left, Value right, Relation relation) {
    int order;
    return order_items(left, right, &order) ? relation_holds(relation, order)
                                            : compare_objects(left, right, relation);
}

/* 1 or 0 for two tuples that small ints and strs tell apart, or show to be equal; otherwise -1. */
static ALWAYS_INLINE int tuples_plainly_equal(Value left, Value right) {
    if (tuple_length(left) != tuple_length(right)) return -1;
    for (ssize_t index = 0; index < tuple_length(left); index++) {
        Value first = tuple_peek(left, index), second = tuple_peek(right, index);
        if (first == second) continue;
        if (are_small_ints(first, second)) return 0;
        if (!is_exact_str(first) || !is_exact_str(second)) return -1;
        if (!str_equal(first, second)) return 0;
    }
    return 1;
}

/* A small int, a str, or what equals only itself. `item_equal` has dealt with two of one kind. */
static ALWAYS_INLINE bool is_plain_to_compare(Value value) {
    if (!is_object(value)) return is_small_int(value);
    const Type *type = as_object(value)->type;
    return type == &str_type || type->compare == object_type.compare;
}

int item_equal_slow(Value left, Value right) {
    if (are_exact_tuples(left, right)) {
        int equal = tuples_plainly_equal(left, right);
        if (equal >= 0) return equal;
    } else if (is_plain_to_compare(left) && is_plain_to_compare(right)) {
        return 0;
    }
    return item_compare_slow(left, right, RELATION_EQUAL);
}

bool item_append_repr(Builder *out, Value item) {
    if (is_small_int(item)) {
        builder_append_integer(out, small_int_value(item));
        return true;
    }
    OWNED Value held = retain(item);
    return builder_append_steal(out, value_repr(item));
}

bool arguments_append_repr(Builder *out, Value positional, Value keywords) {
    ssize_t start = out->length;
    for (ssize_t index = 0; index < tuple_length(positional); index++) {
        if (index > 0) builder_append_ascii(out, ", ");
        if (!item_append_repr(out, tuple_peek(positional, index))) return false;
    }
    DictEntry entry;
    for (ssize_t position = 0; keywords && dict_next(keywords, &position, &entry);) {
        OWNED Value name = retain(entry.key);
        OWNED Value value = retain(entry.value);
        if (!builder_printf(out, "%s%S=%R", out->length > start ? ", " : "", name, value))
            return false;
    }
    return true;
}

Value container_repr(Value container, const char *placeholder, UnarySlot show) {
    int entered = repr_enter(container);
    if (entered) return entered < 0 ? FAILURE : str_printf(placeholder, container);
    Value text = show(container);
    repr_leave(container);
    return text;
}

Value builtin_named(Value name) {
    OWNED Value builtins = retain(current_builtins_peek());
    Value found;
    if (value_find_item(builtins, name, &found) == 0) return raise_with(AttributeError, name);
    return found;
}

Value container_size(Value container, size_t extra) {
    const Type *type = type_of(container);
    return int_from_unsigned(type->size + type_extra_size(type) + extra);
}
