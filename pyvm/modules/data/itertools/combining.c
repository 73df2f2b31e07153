/* The iterators that make new items from others', or join several iterables. */
#include "pyvm/modules/data/itertools/itertools.h"

typedef struct StarMap {
    Object header;
    Value iterator, function;
} StarMap;

static Value starmap_create(Value type, const Arg *args) {
    StarMap *map = tool_new(type, args[1].value);
    if (map) map->function = retain(args[0].value);
    return as_value(map);
}

static Value starmap_next(Value self) {
    const StarMap *map = (StarMap *)self;
    OWNED Value item = iterator_step(map->iterator);
    OWNED Value arguments = item ? tuple_from_iterable(item) : NULL;
    if (!arguments) return NULL;
    return value_call(map->function, &(Call){tuple_items(arguments), tuple_length(arguments)});
}

static Value starmap_reduce(Value self, const Arg *args) {
    return tool_reduce(self, "(vv)", ((StarMap *)self)->function, ((StarMap *)self)->iterator);
}

static const NativeDef starmap_methods[] = {
    {"__new__(function, iterable, /)", starmap_create},
    {"__reduce__()", starmap_reduce},
    {0},
};

DEFINE_TOOL(starmap, StarMap, iterator, function,
            .doc = "Yield a function's result with each item as its arguments.");

typedef struct Accumulation {
    Object header;
    Value iterator;
    Value function;  /* None for addition */
    Value total;     /* NULL before the first item */
    bool owes_total; /* it is the initial one, and has not been yielded */
} Accumulation;

static Value accumulate_create(Value type, const Arg *args) {
    Accumulation *self = tool_new(type, args[0].value);
    if (!self) return FAILURE;
    self->function = retain(args[1].value);
    self->owes_total = args[2].value != NONE;
    if (self->owes_total) self->total = retain(args[2].value);
    return as_value(self);
}

static Value combine(Value function, Value total, Value item) {
    if (function == NONE && are_small_ints(total, item))
        return int_from(small_int_value(total) + small_int_value(item));
    OWNED Value held = retain(total);
    if (function == NONE) return value_binary(OPERATOR_ADD, total, item);
    return value_call(function, ARGUMENTS(total, item));
}

static Value accumulate_next(Value tool) {
    Accumulation *self = (Accumulation *)tool;
    if (self->owes_total) {
        self->owes_total = false;
        return retain(self->total);
    }
    OWNED Value item = iterator_step(self->iterator);
    if (!item) return NULL;
    Value total = self->total ? combine(self->function, self->total, item) : take(&item);
    if (total) replace(&self->total, total);
    return total;
}

static Value accumulate_reduce(Value tool, const Arg *args) {
    const Accumulation *self = (Accumulation *)tool;
    return tool_reduce(tool, self->total ? "(vv)(vb)" : "(vv)", self->iterator, self->function,
                       self->total, self->owes_total);
}

static Value accumulate_restore(Value tool, const Arg *args) {
    Accumulation *self = (Accumulation *)tool;
    if (!tool_check_state(args[0].value, 2, 2)) return FAILURE;
    replace(&self->total, tuple_peek(args[0].value, 0));
    self->owes_total = tuple_peek(args[0].value, 1) == TRUE;
    return NONE;
}

static const NativeDef accumulate_methods[] = {
    {"__new__(iterable, func=None, *, initial=None)", accumulate_create},
    {"__reduce__()", accumulate_reduce},
    {"__setstate__(state, /)", accumulate_restore},
    {0},
};

DEFINE_TOOL(accumulate, Accumulation, iterator, total,
            .doc = "Yield running sums, or the running results of a function.");

typedef struct Chain {
    Object header;
    Value iterables; /* an iterator; NULL once exhausted */
    Value current;   /* an iterator, or NULL between two */
} Chain;

static Value chain_from_iterable(Value type, const Arg *args) {
    return tool_new(type, args[0].value);
}

static Value chain_create(Value type, const Arg *args) {
    OWNED Value iterables = call_positional_tuple(args[0].rest);
    return iterables ? tool_new(type, iterables) : FAILURE;
}

static bool chain_open_next(Chain *chain) {
    OWNED Value iterables = retain_optional(chain->iterables);
    OWNED Value iterable = iterables ? iterator_step(iterables) : NULL;
    Value iterator = iterable ? value_iter(iterable) : NULL;
    replace_steal(iterator ? &chain->current : &chain->iterables, iterator);
    return iterator != NULL;
}

static Value chain_next(Value self) {
    Chain *chain = (Chain *)self;
    for (;;) {
        while (!chain->current)
            if (!chain_open_next(chain)) return NULL;
        OWNED Value current = retain(chain->current);
        Value item = iterator_step(current);
        if (item || !iterator_has_ended()) return item;
        release(take(&chain->current));
    }
}

static Value chain_reduce(Value self, const Arg *args) {
    const Chain *chain = (Chain *)self;
    if (!chain->iterables) return tool_reduce(self, "()");
    return tool_reduce(self, chain->current ? "()(vv)" : "()(v)", chain->iterables, chain->current);
}

static Value chain_restore(Value self, const Arg *args) {
    Chain *chain = (Chain *)self;
    Value state = args[0].value;
    if (!tool_check_state(state, 1, 2)) return FAILURE;
    for (ssize_t index = 0; index < tuple_length(state); index++)
        if (!tool_check_iterator(tuple_peek(state, index))) return FAILURE;
    replace(&chain->iterables, tuple_peek(state, 0));
    replace(&chain->current, tuple_length(state) == 2 ? tuple_peek(state, 1) : NULL);
    return NONE;
}

static const NativeDef chain_methods[] = {
    {"__new__(*iterables)", chain_create},
    {"from_iterable(iterable, /)", chain_from_iterable,
     "Chain the iterables that another one yields.", NATIVE_CLASS_METHOD},
    {"__reduce__()", chain_reduce},
    {"__setstate__(state, /)", chain_restore},
    CLASS_GETITEM_METHOD,
    {0},
};

DEFINE_TOOL(chain, Chain, iterables, current, .doc = "Yield the items of each iterable in turn.");

typedef struct LongestZip {
    Object header;
    Value iterators; /* a tuple of its own, with None for each that has ended */
    Value filler;
    ssize_t active;
} LongestZip;

static Value zip_longest_create(Value type, const Arg *args) {
    OWNED Value iterators = iterators_of(args[0].rest->items, args[0].rest->count);
    LongestZip *zip = iterators ? object_new(as_type(type)) : NULL;
    if (!zip) return FAILURE;
    zip->active = tuple_length(iterators);
    zip->iterators = take(&iterators);
    zip->filler = retain(args[1].value);
    return as_value(zip);
}

static NOINLINE Value start_filling(LongestZip *zip, Value *place) {
    if (!iterator_has_ended() || --zip->active <= 0) {
        zip->active = 0;
        return NULL;
    }
    replace(place, NONE);
    return retain(zip->filler);
}

static ALWAYS_INLINE Value next_or_filler(LongestZip *zip, Value *place) {
    if (*place == NONE) return retain(zip->filler);
    OWNED Object *iterator = retain_object(*place);
    Value item = iterator_step(as_value(iterator));
    return LIKELY(item) ? item : start_filling(zip, place);
}

static Value zip_longest_next(Value self) {
    LongestZip *zip = (LongestZip *)self;
    if (zip->active > 0 && tuple_length(zip->iterators) == 2) {
        Value first = next_or_filler(zip, &tuple_items(zip->iterators)[0]);
        return first ? tuple_pair_steal(first, next_or_filler(zip, &tuple_items(zip->iterators)[1]))
                     : NULL;
    }
    OWNED Value row = zip->active > 0 ? tuple_new(tuple_length(zip->iterators)) : NULL;
    for (ssize_t index = 0; row && index < tuple_length(row); index++)
        if (!(tuple_items(row)[index] = next_or_filler(zip, &tuple_items(zip->iterators)[index])))
            return NULL;
    return take(&row);
}

static Value zip_longest_reduce(Value self, const Arg *args) {
    const LongestZip *zip = (LongestZip *)self;
    OWNED Value iterables = tuple_new(tuple_length(zip->iterators));
    if (!iterables || !tool_warn_of_pickling()) return FAILURE;
    for (ssize_t index = 0; index < tuple_length(iterables); index++) {
        Value iterator = tuple_peek(zip->iterators, index);
        tuple_items(iterables)[index] = iterator == NONE ? EMPTY_TUPLE : retain(iterator);
    }
    return value_build("vvv", type_of(self), iterables, zip->filler);
}

static Value zip_longest_restore(Value self, const Arg *args) {
    replace(&((LongestZip *)self)->filler, args[0].value);
    return none_or_failure(tool_warn_of_pickling());
}

static const NativeDef zip_longest_methods[] = {
    {"__new__(*iterables, fillvalue=None)", zip_longest_create},
    {"__reduce__()", zip_longest_reduce},
    {"__setstate__(state, /)", zip_longest_restore},
    {0},
};

DEFINE_TOOL(zip_longest, LongestZip, iterators, filler,
            .doc = "Zip until the longest iterable ends, with a filler for the others.");
