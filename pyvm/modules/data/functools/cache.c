/* The wrapper that functools.lru_cache returns. Its results are in one dict, whose order is that of
 * last use, so there is no separate list to keep in step. */
#include "pyvm/modules/data/functools/functools.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/functions/function.h"

enum { UNBOUNDED = -1 };

typedef struct CachedFunction {
    Object header;
    Value function, results, info_type;
    ssize_t limit;
    ssize_t hits, misses;
    bool is_typed;
} CachedFunction;

static CachedFunction *as_cached(Value value) {
    return (CachedFunction *)value;
}

/* The arguments, then a mark and the keywords' names, then the arguments' types if those count. */
static Value make_key(const Call *call, bool is_typed) {
    static Object keyword_mark = STATIC_OBJECT(&object_type);
    if (!call->keywords && !is_typed) {
        if (call->count == 1 && (is_exact_int(call->items[0]) || is_exact_str(call->items[0])))
            return retain(call->items[0]);
        return tuple_from_array(call->items, call->count);
    }
    ssize_t names = call_keyword_count(call), values = call->count + names;
    Value key = tuple_new(values + (names ? names + 1 : 0) + (is_typed ? values : 0));
    if (!key) return FAILURE;
    Value *next = tuple_items(key);
    items_copy(next, call->items, values);
    next += values;
    if (names) {
        *next++ = as_value(&keyword_mark);
        items_copy(next, tuple_items(call->keywords), names);
        next += names;
    }
    for (ssize_t index = 0; is_typed && index < values; index++)
        *next++ = retain_object(type_of(call->items[index]));
    return key;
}

/* The call may have stored this key itself, or cleared the cache. */
static bool remember(CachedFunction *self, Value key, int64_t hash, Value result) {
    Dict *results = as_dict(self->results);
    if (self->limit == UNBOUNDED) return dict_store_steal(results, key, hash, retain(result));
    DictPlace place = dict_search(results, key, hash);
    if (place.slot) return !place_failed(place);
    if (!dict_add_steal(results, key, hash, retain(result))) return false;
    if (results->length > self->limit) {
        DictEntry oldest = dict_remove_end(results, false);
        release(oldest.key);
        release(oldest.value);
    }
    return true;
}

static Value cached_call(Value callable, const Call *call) {
    CachedFunction *self = as_cached(callable);
    if (self->limit == 0) {
        self->misses++;
        return value_call(self->function, call);
    }
    OWNED Value key = make_key(call, self->is_typed);
    int64_t hash = key ? item_hash(key) : -1;
    if (hash == -1) return FAILURE;
    DictPlace place = dict_search(as_dict(self->results), key, hash);
    if (place.entry) {
        Value known = place.entry->value;
        self->hits++;
        if (self->limit != UNBOUNDED && !dict_move_to_end(as_dict(self->results), place, true))
            return FAILURE;
        return retain(known);
    }
    if (place_failed(place)) return FAILURE;
    self->misses++;
    OWNED Value result = value_call(self->function, call);
    return result && remember(self, key, hash, result) ? take(&result) : FAILURE;
}

static Value cached_get(Value self, Value instance, Value owner) {
    return instance && instance != NONE ? method_new(self, instance) : retain(self);
}

static Value cached_create(Value type, const Arg *args) {
    if (!value_is_callable(args[0].value))
        return raise_error(TypeError, "the first argument must be callable");
    ssize_t limit = UNBOUNDED;
    if (args[1].value != NONE) {
        if (!value_has_index(args[1].value))
            return raise_error(TypeError, "maxsize should be integer or None");
        if (!value_to_ssize(args[1].value, OverflowError, &limit)) return FAILURE;
        if (limit < 0) limit = 0;
    }
    OWNED CachedFunction *self = object_new(as_type(type));
    if (!self || !(self->results = dict_new())) return FAILURE;
    self->function = retain(args[0].value);
    self->limit = limit;
    self->is_typed = args[2].truth;
    self->info_type = retain(args[3].value);
    return as_value(take(&self));
}

static Value cached_info(Value callable, const Arg *args) {
    const CachedFunction *self = as_cached(callable);
    OWNED Value limit = self->limit == UNBOUNDED ? NONE : int_from(self->limit);
    if (!limit) return FAILURE;
    return value_call(self->info_type, ARGUMENTS(small_int(self->hits), small_int(self->misses),
                                                 limit, small_int(dict_length(self->results))));
}

static Value cached_clear(Value callable, const Arg *args) {
    CachedFunction *self = as_cached(callable);
    self->hits = self->misses = 0;
    dict_clear(self->results);
    return NONE;
}

static Value cached_reduce(Value self, const Arg *args) {
    return value_get_attribute(self, NAME(__qualname__));
}

static Value cached_copy(Value self, const Arg *args) {
    return retain(self);
}

static const NativeDef cached_methods[] = {
    {"__new__(user_function, maxsize, typed: bool, cache_info_type)", cached_create},
    {"cache_info()", cached_info, "Return the counts of hits and misses, the limit and the size."},
    {"cache_clear()", cached_clear, "Forget every result, and the counts."},
    {"__reduce__()", cached_reduce},
    {"__copy__()", cached_copy},
    {"__deepcopy__(memo, /)", cached_copy},
    {0},
};

static const PropertyDef cached_properties[] = {DICT_PROPERTY, {0}};

DEFINE_TYPE(cached_function_type) = {
    TYPE_HEADER("functools._lru_cache_wrapper"),
    .doc = "A function that remembers its most recently used results.",
    .flags = TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_ATTRIBUTES | TYPE_METHOD_DESCRIPTOR,
    .size = sizeof(CachedFunction),
    .references = FIELDS(CachedFunction, function, info_type),
    .call = cached_call,
    .descriptor_get = cached_get,
    .methods = cached_methods,
    .properties = cached_properties,
};
