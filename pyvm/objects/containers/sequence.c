/* What lists and tuples have in common. Comparing an item can resize a list, so every loop here
 * reads the length and the items afresh. */
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"

Value sequence_from_iterable(Value iterable, const char *message) {
    if (is_exact_sequence(iterable)) return retain(iterable);
    if (message && !value_is_iterable(iterable)) return raise_error(TypeError, "%s", message);
    return list_from_iterable(iterable);
}

ssize_t sequence_length_slot(Value sequence) {
    return sequence_length(sequence);
}

/* The first index in [index, end) whose item might equal `wanted`, or `end`. Runs no code. */
static ssize_t skip_unequal(const Value *items, ssize_t index, ssize_t end, Value wanted) {
    if (is_small_int(wanted)) {
        while (index < end && is_small_int(items[index]) && items[index] != wanted)
            index++;
    } else if (is_small_float(wanted)) {
        while (index < end && is_small_float(items[index]) &&
               small_float_value(items[index]) != small_float_value(wanted))
            index++;
    } else if (is_exact_str(wanted)) {
        while (index < end && is_exact_str(items[index]) && !str_equal(items[index], wanted))
            index++;
    }
    return index;
}

static ssize_t count_from_end(ssize_t bound, ssize_t length) {
    if (bound >= 0) return bound;
    return bound + length > 0 ? bound + length : 0;
}

ssize_t sequence_find(Value sequence, Value item, ssize_t start, ssize_t stop) {
    stop = count_from_end(stop, sequence_length(sequence));
    for (ssize_t index = count_from_end(start, sequence_length(sequence));; index++) {
        const Value *items = sequence_items(sequence);
        ssize_t end = stop < sequence_length(sequence) ? stop : sequence_length(sequence);
        index = skip_unequal(items, index, end, item);
        if (index >= end) return SEQUENCE_ABSENT;
        int equal = item_equal(items[index], item);
        if (equal) return equal < 0 ? SEQUENCE_FAILED : index;
    }
}

int sequence_contains(Value sequence, Value item) {
    ssize_t index = sequence_find(sequence, item, 0, SSIZE_MAX);
    return index == SEQUENCE_FAILED ? -1 : index >= 0;
}

Value sequence_count_method(Value sequence, const Arg *args) {
    Value wanted = args[0].value;
    const Value *items = sequence_items(sequence);
    ssize_t count = 0;
    for (ssize_t index = 0; index < sequence_length(sequence); index++) {
        if (are_small_ints(items[index], wanted)) {
            count += items[index] == wanted;
            continue;
        }
        int equal = item_equal(items[index], wanted);
        if (equal < 0) return FAILURE;
        count += equal;
        items = sequence_items(sequence);
    }
    return small_int(count);
}

/* The first index at which the items differ or a sequence ends, or -1 on failure. */
static ALWAYS_INLINE ssize_t first_difference(Value left, Value right) {
    if (!stack_has_room(" in comparison")) return -1;
    for (ssize_t index = 0;; index++) {
        const Value *first = sequence_items(left), *second = sequence_items(right);
        ssize_t end = sequence_length(left);
        if (end > sequence_length(right)) end = sequence_length(right);
        while (index < end && first[index] == second[index])
            index++;
        if (index >= end) return index;
        int equal = item_equal(first[index], second[index]);
        if (equal <= 0) return equal < 0 ? -1 : index;
    }
}

static bool both_reach(Value left, Value right, ssize_t index) {
    return index < sequence_length(left) && index < sequence_length(right);
}

Value sequence_compare(Value left, Value right, Relation relation) {
    bool is_equality = relation_is_equality(relation);
    if (is_equality && is_list(left) && list_length(left) != list_length(right))
        return bool_from(relation == RELATION_NOT_EQUAL);
    ssize_t index = first_difference(left, right);
    if (index < 0) return FAILURE;
    if (!both_reach(left, right, index))
        return bool_from(relation_holds(relation, sequence_length(left) - sequence_length(right)));
    if (is_equality) return bool_from(relation == RELATION_NOT_EQUAL);
    OWNED Value first = retain(sequence_items(left)[index]);
    OWNED Value second = retain(sequence_items(right)[index]);
    if (are_small_ints(first, second)) return bool_from(item_compare(first, second, relation));
    return value_compare(first, second, relation);
}

int tuple_compare_truth(Value left, Value right, Relation relation) {
    ssize_t index = first_difference(left, right);
    if (index < 0) return -1;
    if (!both_reach(left, right, index))
        return relation_holds(relation, tuple_length(left) - tuple_length(right));
    if (relation_is_equality(relation)) return relation == RELATION_NOT_EQUAL;
    return item_compare(tuple_peek(left, index), tuple_peek(right, index), relation);
}

Value sequence_repr(Value sequence, const char *opening, const char *closing) {
    STR_BUILDER(out);
    builder_append_ascii(&out, opening);
    for (ssize_t index = 0; index < sequence_length(sequence); index++) {
        if (index > 0) builder_append_ascii(&out, ", ");
        if (!item_append_repr(&out, sequence_items(sequence)[index])) return FAILURE;
    }
    builder_append_ascii(&out, closing);
    return builder_finish(&out);
}

bool sequence_subscript(Value key, const char *kind, ssize_t *index) {
    if (LIKELY(is_small_int(key))) {
        *index = small_int_value(key);
        return true;
    }
    if (value_has_index(key)) return value_to_ssize(key, IndexError, index);
    raise_error(TypeError, "%s indices must be integers or slices, not %T", kind, key);
    return false;
}

void sequence_copy_slice(Value *target, Value sequence, const SliceRange *range) {
    const Value *items = sequence_items(sequence);
    ssize_t start = range->start, step = range->step, length = range->length;
    for (ssize_t index = 0; index < length; index++)
        target[index] = retain(items[start + index * step]);
}

ssize_t sequence_repeated_length(ssize_t length, ssize_t times) {
    ssize_t total;
    if (times <= 0) return 0;
    if (!__builtin_mul_overflow(length, times, &total)) return total;
    raise_memory_error();
    return -1;
}

/* Four at a time, which compilers turn into vector stores. */
static void fill_with(Value *target, Value item, ssize_t count) {
    for (; count >= 4; count -= 4, target += 4)
        target[0] = target[1] = target[2] = target[3] = item;
    while (count > 0)
        target[--count] = item;
}

void sequence_copy_repeated(Value *target, const Value *items, ssize_t length, ssize_t times) {
    if (length == 0 || times <= 0) return;
    for (ssize_t index = 0; index < length; index++) {
        target[index] = items[index];
        if (is_object(items[index])) as_object(items[index])->count += times;
    }
    if (length == 1) {
        fill_with(target, items[0], times);
        return;
    }
    /* Doubling stops at a block that stays in the cache. */
    enum { LARGEST_BLOCK = 2048 };
    ssize_t total = length * times, block = length;
    for (ssize_t done = length; done < total;) {
        ssize_t count = block < total - done ? block : total - done;
        memcpy(target + done, target, (size_t)count * sizeof(Value));
        done += count;
        if (block < LARGEST_BLOCK) block = done;
    }
}
