/* The built-in functions that make, step or consume iterators. */
#include "pyvm/modules/language/builtins/builtins.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/numbers/summation.h"

static Value builtin_iter(Value module, const Arg *args) {
    if (!args[1].value) return value_iter(args[0].value);
    if (!value_is_callable(args[0].value))
        return raise_error(TypeError, "iter(v, w): v must be callable");
    return call_iterator_new(args[0].value, args[1].value);
}

static Value builtin_next(Value module, const Arg *args) {
    Value iterator = args[0].value, fallback = args[1].value;
    UnarySlot next = type_of(iterator)->next;
    if (!next) return raise_error(TypeError, "'%T' object is not an iterator", iterator);
    Value item = next(iterator);
    if (item) return item;
    if (fallback) return iterator_has_ended() ? retain(fallback) : FAILURE;
    return error_pending() ? FAILURE : raise_with(StopIteration, NULL);
}

static Value builtin_aiter(Value module, const Arg *args) {
    Value iterable = args[0].value;
    UnarySlot start = type_of(iterable)->async_iter;
    if (!start) return raise_error(TypeError, "'%T' object is not an async iterable", iterable);
    OWNED Value iterator = start(iterable);
    if (!iterator || type_of(iterator)->async_next) return take(&iterator);
    return raise_error(TypeError, "aiter() returned not an async iterator of type '%T'", iterator);
}

static Value builtin_anext(Value module, const Arg *args) {
    Value iterator = args[0].value;
    UnarySlot next = type_of(iterator)->async_next;
    if (!next) return raise_error(TypeError, "'%T' object is not an async iterator", iterator);
    OWNED Value awaitable = next(iterator);
    if (!awaitable || !args[1].value) return take(&awaitable);
    return awaitable_with_default(awaitable, args[1].value);
}

/* `decisive` if any item has that truth, and otherwise its opposite. */
static ALWAYS_INLINE Value seek_truth(Value iterable, bool decisive) {
    FOR_EACH (each, iterable) {
        int truth = item_truth(each.item);
        if (truth < 0 || truth == decisive) return bool_or_failure(truth);
    }
    return error_pending() ? FAILURE : bool_from(!decisive);
}

static Value builtin_all(Value module, const Arg *args) {
    return seek_truth(args[0].value, false);
}

static Value builtin_any(Value module, const Arg *args) {
    return seek_truth(args[0].value, true);
}

static Value builtin_sorted(Value module, const Arg *args) {
    OWNED Value list = list_from_iterable(args[0].value);
    Value key = args[1].value == NONE ? NULL : args[1].value;
    return list && list_sort(list, key, args[2].truth) ? take(&list) : FAILURE;
}

/* The search of min() or max(). */
typedef struct Extreme {
    const char *name;
    Relation beats;
    Value key, fallback; /* either may be NULL */
} Extreme;

static bool read_extreme_keywords(Extreme *extreme, const Call *call) {
    for (ssize_t index = 0; index < tuple_length(call->keywords); index++) {
        Value keyword = tuple_peek(call->keywords, index), value = call->items[call->count + index];
        if (str_equal(keyword, NAME(key)))
            extreme->key = value == NONE ? NULL : value;
        else if (str_equal(keyword, NAME(default)))
            extreme->fallback = value;
        else
            return raise_error(TypeError, "%s() got an unexpected keyword argument '%U'",
                               extreme->name, keyword);
    }
    return !extreme->fallback || call->count == 1 ||
           raise_error(TypeError,
                       "Cannot specify a default for %s() with multiple positional arguments",
                       extreme->name);
}

/* The extreme of items that are all small ints or all small floats; NULL for any others. */
static ALWAYS_INLINE Value extreme_word(const Value *items, ssize_t count, Relation beats) {
    Value best = items[0];
    if (is_small_int(best)) {
        for (ssize_t index = 1; index < count; index++) {
            if (!is_small_int(items[index])) return NULL;
            if (item_compare(items[index], best, beats)) best = items[index];
        }
        return best;
    }
    if (!is_small_float(best)) return NULL;
    for (ssize_t index = 1; index < count; index++) {
        if (!is_small_float(items[index])) return NULL;
        double number = small_float_value(items[index]), record = small_float_value(best);
        if (beats == RELATION_LESS ? number < record : number > record) best = items[index];
    }
    return best;
}

static Value extreme_of_iterable(const Extreme *extreme, Value iterable) {
    OWNED Value best = NULL;
    OWNED Value best_key = NULL;
    FOR_EACH (each, iterable) {
        OWNED Value key =
            extreme->key ? value_call(extreme->key, ARGUMENTS(each.item)) : retain(each.item);
        if (!key) return FAILURE;
        int wins = best ? item_compare(key, best_key, extreme->beats) : 1;
        if (wins < 0) return FAILURE;
        if (!wins) continue;
        replace_steal(&best_key, take(&key));
        replace_steal(&best, take(&each.item));
    }
    if (error_pending()) return FAILURE;
    if (best || extreme->fallback) return best ? take(&best) : retain(extreme->fallback);
    return raise_error(ValueError, "%s() iterable argument is empty", extreme->name);
}

static Value extreme_of_arguments(const Call *call, Relation beats) {
    Value best = call->items[0];
    for (ssize_t index = 1; index < call->count; index++) {
        int wins = item_compare(call->items[index], best, beats);
        if (wins < 0) return FAILURE;
        if (wins) best = call->items[index];
    }
    return retain(best);
}

static ALWAYS_INLINE Value find_extreme(const Call *call, const char *name, Relation beats) {
    if (call->count == 0)
        return raise_error(TypeError, "%s expected at least 1 argument, got 0", name);
    if (call->count > 1 && !call->keywords) {
        Value word = extreme_word(call->items, call->count, beats);
        return word ? word : extreme_of_arguments(call, beats);
    }
    Extreme extreme = {name, beats};
    if (call->keywords && !read_extreme_keywords(&extreme, call)) return FAILURE;
    OWNED Value items = call->count > 1 ? call_positional_tuple(call) : retain(call->items[0]);
    if (!items) return FAILURE;
    if (!extreme.key && is_exact_sequence(items) && sequence_length(items) > 0) {
        Value word = extreme_word(sequence_items(items), sequence_length(items), beats);
        if (word) return word;
    }
    return extreme_of_iterable(&extreme, items);
}

static Value builtin_min(Value module, const Arg *args) {
    return find_extreme(args[0].rest, "min", RELATION_LESS);
}

static Value builtin_max(Value module, const Arg *args) {
    return find_extreme(args[0].rest, "max", RELATION_GREATER);
}

/* Adds small ints and bools until the walk ends or holds something else. */
static Value sum_ints(Walk *walk, int64_t start) {
    __int128 total = start;
    if (walk->kind != WALK_ITERATOR) {
        const Value *items = sequence_items(walk->source);
        ssize_t index = walk->index + 1, length = sequence_length(walk->source);
        for (; index < length && is_small_int(items[index]); index++)
            total += small_int_value(items[index]);
        walk->index = index - 1;
    }
    while (walk_next(walk) && (is_small_int(walk->item) || is_bool(walk->item)))
        total += is_small_int(walk->item) ? small_int_value(walk->item) : walk->item == TRUE;
    return error_pending() ? FAILURE : int_from_int128(total);
}

/* The same for floats and ints. */
static Value sum_reals(Walk *walk, double start) {
    Summation sum = {start};
    while (walk_next(walk) && summation_take(&sum, walk->item))
        continue;
    return error_pending() ? FAILURE : float_from(summation_result(sum));
}

static bool check_summable(Value start) {
    if (is_str(start))
        return raise_error(TypeError, "sum() can't sum strings [use ''.join(seq) instead]");
    if (is_object(start) && (is_bytes(start) || is_bytearray(start)))
        return raise_error(TypeError, "sum() can't sum %s [use b''.join(seq) instead]",
                           is_bytes(start) ? "bytes" : "bytearray");
    return true;
}

static Value builtin_sum(Value module, const Arg *args) {
    __attribute__((cleanup(walk_end))) Walk walk = walk_start(args[0].value);
    if (!walk.source || !check_summable(args[1].value)) return FAILURE;
    OWNED Value total = retain(args[1].value);
    for (bool has_summed_reals = false;;) {
        if (is_small_int(total)) {
            total = sum_ints(&walk, small_int_value(total));
        } else if (is_exact_float(total) && !has_summed_reals) {
            has_summed_reals = true;
            replace_steal(&total, sum_reals(&walk, float_value(total)));
        } else if (!walk_next(&walk) && error_pending()) {
            return FAILURE;
        }
        if (!total || !walk.item) return take(&total);
        replace_steal(&total, value_binary(OPERATOR_ADD, total, walk.item));
        if (!total) return FAILURE;
    }
}

const NativeDef builtin_iteration_functions[] = {
    {"iter(object, sentinel=?, /)", builtin_iter,
     "Return an iterator over an object, or over a callable's results up to a sentinel."},
    {"next(iterator, default=?, /)", builtin_next,
     "Return an iterator's next item, or at its end the default if one is given."},
    {"aiter(async_iterable, /)", builtin_aiter, "Return an asynchronous iterator over an object."},
    {"anext(aiterator, default=?, /)", builtin_anext,
     "Return an awaitable of the next item, or at the end of the default if one is given."},
    {"all(iterable, /)", builtin_all, "Say whether no item is false."},
    {"any(iterable, /)", builtin_any, "Say whether some item is true."},
    {"sorted(iterable, /, *, key=None, reverse: bool = False)", builtin_sorted,
     "Return a sorted list of the items, with equal ones in their first order."},
    {"min(...)", builtin_min,
     "min(iterable, *, default=..., key=None) or min(a, b, *others, key=None)\n\n"
     "Return the least of the items or of the arguments."},
    {"max(...)", builtin_max,
     "max(iterable, *, default=..., key=None) or max(a, b, *others, key=None)\n\n"
     "Return the greatest of the items or of the arguments."},
    {"sum(iterable, /, start=0)", builtin_sum, "Return a start plus each of the items."},
    {0},
};
