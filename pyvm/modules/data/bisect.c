/* _bisect: binary search in sorted sequences. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/sequence.h"

typedef enum { BEFORE_EQUALS, AFTER_EQUALS } Side;

/* The parameters that all four functions share. */
#define PARAMETERS "(a, x, lo: index = 0, hi: index = None -> -1, *, key=None)"
enum { SEQUENCE, ITEM, LOW, HIGH, KEY };

static Value apply_key(Value key, Value item) {
    return key == NONE ? retain(item) : value_call(key, ARGUMENTS(item));
}

static ALWAYS_INLINE Value key_at(Value sequence, ssize_t index, Value key) {
    if (key == NONE && has_type(sequence, &list_type) && index < list_length(sequence))
        return retain(list_peek(sequence, index));
    if (has_type(sequence, &dict_type)) return raise_error(TypeError, "dict is not a sequence");
    OWNED Value subscript = int_from(index);
    OWNED Value item = subscript ? value_get_item(sequence, subscript) : FAILURE;
    return item ? apply_key(key, item) : FAILURE;
}

/* Closes in on the first item that is at least `least`, for as long as it meets small ints. */
static ALWAYS_INLINE void narrow_among_ints(const Value *items, ssize_t *low, ssize_t *high,
                                            int64_t least) {
    while (*low < *high) {
        ssize_t middle = (*low + *high) >> 1;
        if (!is_small_int(items[middle])) return;
        bool is_earlier = small_int_value(items[middle]) >= least;
        *high = is_earlier ? middle : *high;
        *low = is_earlier ? *low : middle + 1;
    }
}

/* The index at which something with the key `wanted` belongs, or -1 on failure. */
static ALWAYS_INLINE ssize_t locate(const Arg *args, Value wanted, Side side) {
    Value sequence = args[SEQUENCE].value;
    ssize_t low = args[LOW].integer, high = args[HIGH].integer;
    if (low < 0) {
        raise_error(ValueError, "lo must be non-negative");
        return -1;
    }
    if (high == -1 && (high = value_length(sequence)) < 0) return -1;
    if (is_small_int(wanted) && args[KEY].value == NONE && is_exact_sequence(sequence) &&
        high <= sequence_length(sequence))
        narrow_among_ints(sequence_items(sequence), &low, &high,
                          small_int_value(wanted) + (side == AFTER_EQUALS));
    while (low < high) {
        ssize_t middle = low + (high - low) / 2;
        OWNED Value found = key_at(sequence, middle, args[KEY].value);
        if (!found) return -1;
        int less = side == AFTER_EQUALS ? item_less(wanted, found) : item_less(found, wanted);
        if (less < 0) return -1;
        bool is_earlier = less == (side == AFTER_EQUALS);
        high = is_earlier ? middle : high;
        low = is_earlier ? low : middle + 1;
    }
    return low;
}

static Value insert(const Arg *args, Side side) {
    Value sequence = args[SEQUENCE].value, item = args[ITEM].value;
    OWNED Value wanted = apply_key(args[KEY].value, item);
    ssize_t index = wanted ? locate(args, wanted, side) : -1;
    if (index < 0) return FAILURE;
    if (has_type(sequence, &list_type)) return none_or_failure(list_insert(sequence, index, item));
    OWNED Value place = int_from(index);
    OWNED Value result =
        place ? value_call_method(sequence, NAME(insert), ARGUMENTS(place, item)) : FAILURE;
    return none_or_failure(result != NULL);
}

static Value bisect_left(Value module, const Arg *args) {
    return int_or_failure(locate(args, args[ITEM].value, BEFORE_EQUALS));
}

static Value bisect_right(Value module, const Arg *args) {
    return int_or_failure(locate(args, args[ITEM].value, AFTER_EQUALS));
}

static Value insort_left(Value module, const Arg *args) {
    return insert(args, BEFORE_EQUALS);
}

static Value insort_right(Value module, const Arg *args) {
    return insert(args, AFTER_EQUALS);
}

static const NativeDef functions[] = {
    {"bisect_left" PARAMETERS, bisect_left, "Return where x belongs in a, before any equal items."},
    {"bisect_right" PARAMETERS, bisect_right,
     "Return where x belongs in a, after any equal items."},
    {"insort_left" PARAMETERS, insort_left, "Insert x in sorted order, before any equal items."},
    {"insort_right" PARAMETERS, insort_right, "Insert x in sorted order, after any equal items."},
    {0},
};

DEFINE_MODULE(bisect) = {
    .name = "_bisect",
    .doc = "Searching and inserting in sorted sequences.",
    .functions = functions,
};
