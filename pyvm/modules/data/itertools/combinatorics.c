/* product, permutations and combinations. Each keeps a counter for every place of its result, and
 * steps them like an odometer. Any counters within their limits are safe to step and to read. */
#include "pyvm/modules/data/itertools/itertools.h"
#include "pyvm/objects/containers/sequence.h"

typedef enum { PRODUCT, PERMUTATIONS, COMBINATIONS, MULTISETS } Scheme;

typedef struct Odometer {
    Object header;
    Value pool;   /* a tuple; for a product, a tuple with a tuple for each place */
    Value result; /* the latest, kept to be refilled once nothing else holds it */
    ssize_t width;
    /* The index in the pool for each place. For permutations, the counter is how far down the
     * remaining items that is, and `width` counters are followed by the order of the whole pool. */
    ssize_t *counters;
    Scheme scheme;
    enum { FRESH, RUNNING, FINISHED } phase;
} Odometer;

static Odometer *as_odometer(Value value) {
    return (Odometer *)value;
}

static ALWAYS_INLINE Value pool_at(const Odometer *self, ssize_t place, Scheme scheme) {
    return scheme == PRODUCT ? tuple_peek(self->pool, place) : self->pool;
}

/* The highest value of a counter, which is negative if there can be no result. */
static ALWAYS_INLINE ssize_t limit_at(const Odometer *self, ssize_t place, Scheme scheme) {
    ssize_t size = tuple_length(pool_at(self, place, scheme));
    if (scheme == COMBINATIONS) return size - self->width + place;
    return scheme == PERMUTATIONS ? size - 1 - place : size - 1;
}

static void swap(ssize_t *first, ssize_t *second) {
    ssize_t kept = *first;
    *first = *second;
    *second = kept;
}

/* Counters that have run out put their item back behind the others, which are then in order. */
static void restore_order(Odometer *self, ssize_t place) {
    ssize_t *order = self->counters + self->width;
    for (ssize_t index = place + 1; index < tuple_length(self->pool); index++)
        swap(&order[index - 1], &order[index]);
}

/* Steps the counters, and returns the first place that changed, or -1 at the end. */
static ALWAYS_INLINE ssize_t step(Odometer *self, Scheme scheme) {
    ssize_t *counters = self->counters, width = self->width, place = width - 1;
    for (; place >= 0 && counters[place] >= limit_at(self, place, scheme); place--)
        if (scheme == PERMUTATIONS) restore_order(self, place);
    if (place < 0) return -1;
    counters[place]++;
    if (scheme == PERMUTATIONS)
        swap(&counters[width + place], &counters[width + place + counters[place]]);
    bool ascends = scheme == COMBINATIONS || scheme == MULTISETS;
    for (ssize_t later = place + 1; later < width; later++)
        counters[later] = ascends ? counters[later - 1] + (scheme == COMBINATIONS) : 0;
    return place;
}

static ALWAYS_INLINE Value odometer_next(Odometer *self, Scheme scheme) {
    if (self->phase == FINISHED) return NULL;
    ssize_t changed = self->phase == FRESH ? 0 : step(self, scheme);
    self->phase = changed < 0 ? FINISHED : RUNNING;
    if (changed < 0) return NULL;
    const ssize_t *indices = self->counters + (scheme == PERMUTATIONS ? self->width : 0);
    ssize_t width = self->width;
    bool is_refilled =
        self->result && as_object(self->result)->count == 1 && width <= LONGEST_PLAIN_TUPLE;
    Value result = is_refilled ? retain(self->result) : tuple_allocate(width);
    if (!result) return FAILURE;
    if (is_refilled) collector_track(as_object(result));
    for (ssize_t place = is_refilled ? changed : 0; place < width; place++) {
        if (is_refilled) release(tuple_peek(result, place)); /* its pool still holds it */
        tuple_items(result)[place] =
            retain(tuple_peek(pool_at(self, place, scheme), indices[place]));
    }
    if (!is_refilled) replace(&self->result, result);
    return result;
}

static void odometer_clear(Value self) {
    as_odometer(self)->phase = FINISHED;
    memory_free(take(&as_odometer(self)->counters));
}

static bool is_barren(const Odometer *self) {
    if (self->scheme == PERMUTATIONS) return self->width > tuple_length(self->pool);
    if (self->scheme != PRODUCT) return self->width > 0 && limit_at(self, 0, self->scheme) < 0;
    for (ssize_t place = 0; place < self->width; place++)
        if (limit_at(self, place, PRODUCT) < 0) return true;
    return false;
}

/* Puts the pool of permutations in the order that the counters stand for. */
static void derive_order(Odometer *self) {
    ssize_t *order = self->counters + self->width;
    for (ssize_t index = 0; index < tuple_length(self->pool); index++)
        order[index] = index;
    for (ssize_t place = 0; place < self->width; place++)
        for (ssize_t distance = 1; distance <= self->counters[place]; distance++)
            swap(&order[place], &order[place + distance]);
}

static Value odometer_new_steal(Value type, Scheme scheme, Value pool, ssize_t width) {
    OWNED Value held = pool;
    if (pool && width < 0) return raise_error(ValueError, "r must be non-negative");
    OWNED Odometer *self = pool ? object_new(as_type(type)) : NULL;
    if (!self) return FAILURE;
    *self =
        (Odometer){self->header, take(&held), .width = width, .scheme = scheme, .phase = FINISHED};
    if (is_barren(self)) return as_value(take(&self));
    size_t count = (size_t)width + (scheme == PERMUTATIONS ? (size_t)tuple_length(pool) : 0);
    if (!(self->counters = memory_allocate_array(count + 1, sizeof(ssize_t)))) return FAILURE;
    for (ssize_t place = 0; place < width; place++)
        self->counters[place] = scheme == COMBINATIONS ? place : 0;
    if (scheme == PERMUTATIONS) derive_order(self);
    self->phase = FRESH;
    return as_value(take(&self));
}

static Value counters_tuple(const Odometer *self) {
    Value counters = tuple_new(self->width);
    for (ssize_t place = 0; counters && place < self->width; place++)
        tuple_items(counters)[place] = small_int(self->counters[place]);
    return counters;
}

static Value odometer_reduce(Value tool, const Arg *args) {
    const Odometer *self = as_odometer(tool);
    if (self->phase == FINISHED)
        return tool_reduce(tool, self->scheme == PRODUCT ? "(v)" : "(vi)", EMPTY_TUPLE, 1);
    if (!tool_warn_of_pickling()) return FAILURE;
    Value arguments =
        self->scheme == PRODUCT ? retain(self->pool) : value_build("vn", self->pool, self->width);
    return value_build("vVV", type_of(tool), arguments,
                       self->phase == FRESH ? NONE : counters_tuple(self));
}

static Value odometer_restore(Value tool, const Arg *args) {
    Odometer *self = as_odometer(tool);
    if (!tool_check_state(args[0].value, self->width, self->width)) return FAILURE;
    if (!self->counters) return NONE;
    self->phase = FINISHED;
    for (ssize_t place = 0; place < self->width; place++) {
        ssize_t counter, limit = limit_at(self, place, self->scheme);
        if (!value_to_ssize(tuple_peek(args[0].value, place), NULL, &counter)) return FAILURE;
        self->counters[place] = counter < 0 ? 0 : counter;
        if (counter > limit) self->counters[place] = limit;
    }
    if (self->scheme == PERMUTATIONS) derive_order(self);
    release(take(&self->result));
    self->phase = RUNNING;
    return NONE;
}

static Value product_create(Value type, const Arg *args) {
    const Call *iterables = args[0].rest;
    ssize_t times = args[1].integer, width;
    if (times < 0) return raise_error(ValueError, "repeat argument cannot be negative");
    if (__builtin_mul_overflow(iterables->count, times, &width))
        return raise_error(OverflowError, "repeat argument too large");
    OWNED Value pools = tuple_new(width);
    for (ssize_t place = 0; pools && place < width; place++) {
        Value *pool = &tuple_items(pools)[place];
        *pool = place < iterables->count ? tuple_from_iterable(iterables->items[place])
                                         : retain(pool[-iterables->count]);
        if (!*pool) return FAILURE;
    }
    return odometer_new_steal(type, PRODUCT, take(&pools), width);
}

static Value permutations_create(Value type, const Arg *args) {
    OWNED Value pool = tuple_from_iterable(args[0].value);
    if (!pool) return FAILURE;
    ssize_t width = tuple_length(pool);
    if (args[1].value != NONE) {
        if (!is_int(args[1].value)) return raise_error(TypeError, "Expected int as r");
        if (!value_to_ssize(args[1].value, OverflowError, &width)) return FAILURE;
    }
    return odometer_new_steal(type, PERMUTATIONS, take(&pool), width);
}

static Value combinations_create(Value type, const Arg *args) {
    return odometer_new_steal(type, COMBINATIONS, tuple_from_iterable(args[0].value),
                              args[1].integer);
}

static Value combinations_with_replacement_create(Value type, const Arg *args) {
    return odometer_new_steal(type, MULTISETS, tuple_from_iterable(args[0].value), args[1].integer);
}

#define DEFINE_ODOMETER(name, scheme, parameters, summary)                                         \
    static Value name##_next(Value self) {                                                         \
        return odometer_next(as_odometer(self), scheme);                                           \
    }                                                                                              \
    static const NativeDef name##_methods[] = {{"__new__" parameters, name##_create},              \
                                               {"__reduce__()", odometer_reduce},                  \
                                               {"__setstate__(state, /)", odometer_restore},       \
                                               {0}};                                               \
    DEFINE_TOOL(name, Odometer, pool, result, .clear = odometer_clear, .doc = (summary))

DEFINE_ODOMETER(product, PRODUCT, "(*iterables, repeat: index = 1)",
                "Yield every tuple of one item from each iterable, as nested loops would.");
DEFINE_ODOMETER(permutations, PERMUTATIONS, "(iterable, r=None)",
                "Yield every ordering of r of the items, or of them all.");
DEFINE_ODOMETER(combinations, COMBINATIONS, "(iterable, r: index)",
                "Yield every choice of r of the items, each in their own order.");
DEFINE_ODOMETER(combinations_with_replacement, MULTISETS, "(iterable, r: index)",
                "Yield every choice of r of the items, in which any may recur.");
