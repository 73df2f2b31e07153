/* The iterators that need never end: count, repeat and cycle. */
#include "pyvm/modules/data/itertools/itertools.h"
#include "pyvm/objects/numbers/complex.h"

typedef struct Count {
    Object header;
    Value next, step;
} Count;

static Value count_create(Value type, const Arg *args) {
    if (!value_is_number(args[0].value) || !value_is_number(args[1].value))
        return raise_error(TypeError, "a number is required");
    Count *count = object_new(as_type(type));
    if (!count) return FAILURE;
    count->next = retain(args[0].value);
    count->step = retain(args[1].value);
    return as_value(count);
}

static Value count_next(Value self) {
    Count *count = (Count *)self;
    OWNED Value number = retain(count->next);
    Value following = are_small_ints(number, count->step)
                          ? int_from(small_int_value(number) + small_int_value(count->step))
                          : value_binary(OPERATOR_ADD, number, count->step);
    if (!following) return FAILURE;
    replace_steal(&count->next, following);
    return take(&number);
}

static Value count_repr(Value self) {
    const Count *count = (Count *)self;
    OWNED Value next = retain(count->next);
    const char *name = type_short_name(type_of(self));
    if (count->step == small_int(1) || count->step == TRUE) return str_printf("%s(%R)", name, next);
    return str_printf("%s(%R, %R)", name, next, count->step);
}

static Value count_reduce(Value self, const Arg *args) {
    return tool_reduce(self, "(vv)", ((Count *)self)->next, ((Count *)self)->step);
}

static const NativeDef count_methods[] = {
    {"__new__(start=0, step=1)", count_create},
    {"__reduce__()", count_reduce},
    {0},
};

DEFINE_TOOL(count, Count, next, step, .repr = count_repr,
            .doc = "Yield evenly spaced numbers without end.");

typedef struct Repeat {
    Object header;
    Value item;
    ssize_t remaining; /* negative for no end */
} Repeat;

static Value repeat_create(Value type, const Arg *args) {
    ssize_t times = -1;
    if (args[1].value && !value_to_ssize(args[1].value, OverflowError, &times)) return FAILURE;
    Repeat *repeat = object_new(as_type(type));
    if (!repeat) return FAILURE;
    repeat->item = retain(args[0].value);
    repeat->remaining = args[1].value && times < 0 ? 0 : times;
    return as_value(repeat);
}

static Value repeat_next(Value self) {
    Repeat *repeat = (Repeat *)self;
    if (repeat->remaining == 0) return NULL;
    repeat->remaining -= repeat->remaining > 0;
    return retain(repeat->item);
}

static Value repeat_repr(Value self) {
    const Repeat *repeat = (Repeat *)self;
    const char *name = type_short_name(type_of(self));
    if (repeat->remaining < 0) return str_printf("%s(%R)", name, repeat->item);
    return str_printf("%s(%R, %zd)", name, repeat->item, repeat->remaining);
}

static Value repeat_hint(Value self, const Arg *args) {
    ssize_t remaining = ((Repeat *)self)->remaining;
    return remaining < 0 ? raise_error(TypeError, "len() of unsized object") : int_from(remaining);
}

static Value repeat_reduce(Value self, const Arg *args) {
    const Repeat *repeat = (Repeat *)self;
    return tool_reduce(self, repeat->remaining < 0 ? "(v)" : "(vn)", repeat->item,
                       repeat->remaining);
}

static const NativeDef repeat_methods[] = {
    {"__new__(object, times=?)", repeat_create},
    {"__length_hint__()", repeat_hint},
    {"__reduce__()", repeat_reduce},
    {0},
};

DEFINE_TOOL(repeat, Repeat, item, item, .repr = repeat_repr,
            .doc = "Yield one object some number of times, or without end.");

typedef struct Cycle {
    Object header;
    Value iterator; /* NULL after the first round */
    Value saved;    /* a list */
    ssize_t index;
    bool has_saved_all; /* even what the iterator has yet to yield */
} Cycle;

static Value cycle_create(Value type, const Arg *args) {
    OWNED Cycle *cycle = tool_new(type, args[0].value);
    return cycle && (cycle->saved = list_new(0)) ? as_value(take(&cycle)) : FAILURE;
}

static Value cycle_next(Value self) {
    Cycle *cycle = (Cycle *)self;
    if (cycle->iterator) {
        OWNED Value iterator = retain(cycle->iterator);
        OWNED Value item = iterator_step(iterator);
        if (item)
            return cycle->has_saved_all || list_append(cycle->saved, item) ? take(&item) : FAILURE;
        if (!iterator_has_ended()) return FAILURE;
        release(take(&cycle->iterator));
    }
    if (list_length(cycle->saved) == 0) return NULL;
    if (cycle->index >= list_length(cycle->saved)) cycle->index = 0;
    return retain(list_peek(cycle->saved, cycle->index++));
}

static Value cycle_reduce(Value self, const Arg *args) {
    const Cycle *cycle = (Cycle *)self;
    if (cycle->iterator)
        return tool_reduce(self, "(v)(vb)", cycle->iterator, cycle->saved, cycle->has_saved_all);
    Value rest = list_slice(cycle->saved, cycle->index, list_length(cycle->saved));
    return tool_reduce(self, "(V)(vb)", rest, cycle->saved, true);
}

static Value cycle_restore(Value self, const Arg *args) {
    Cycle *cycle = (Cycle *)self;
    Value state = args[0].value;
    if (!tool_check_state(state, 2, 2)) return FAILURE;
    if (!is_list(tuple_peek(state, 0))) return raise_error(TypeError, "saved items must be a list");
    int has_saved_all;
    if (!value_to_int32(tuple_peek(state, 1), &has_saved_all)) return FAILURE;
    cycle->has_saved_all = has_saved_all;
    cycle->index = 0;
    replace(&cycle->saved, tuple_peek(state, 0));
    return NONE;
}

static const NativeDef cycle_methods[] = {
    {"__new__(iterable, /)", cycle_create},
    {"__reduce__()", cycle_reduce},
    {"__setstate__(state, /)", cycle_restore},
    {0},
};

DEFINE_TOOL(cycle, Cycle, iterator, saved, .doc = "Yield an iterable's items over and over.");
