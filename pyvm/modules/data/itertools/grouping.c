/* The iterators that gather neighbouring items: pairwise, batched and groupby. */
#include "pyvm/modules/data/itertools/itertools.h"

typedef struct Pairwise {
    Object header;
    Value iterator; /* NULL once exhausted */
    Value previous;
} Pairwise;

static Value pairwise_create(Value type, const Arg *args) {
    return tool_new(type, args[0].value);
}

static Value pairwise_fetch(Pairwise *pairs) {
    OWNED Value iterator = retain_optional(pairs->iterator);
    Value item = iterator ? iterator_step(iterator) : NULL;
    if (!item) release(take(&pairs->iterator));
    replace(&pairs->previous, item);
    return item;
}

static Value pairwise_next(Value self) {
    Pairwise *pairs = (Pairwise *)self;
    Value first = pairs->previous ? retain(pairs->previous) : pairwise_fetch(pairs);
    return first ? tuple_pair_steal(first, pairwise_fetch(pairs)) : NULL;
}

static const NativeDef pairwise_methods[] = {
    {"__new__(iterable, /)", pairwise_create},
    {0},
};

DEFINE_TOOL(pairwise, Pairwise, iterator, previous,
            .doc = "Yield each item paired with the one after it.");

typedef struct Batches {
    Object header;
    Value iterator; /* NULL once exhausted */
    ssize_t size;
    bool strict;
} Batches;

static Value batched_create(Value type, const Arg *args) {
    if (args[1].integer < 1) return raise_error(ValueError, "n must be at least one");
    Batches *batches = tool_new(type, args[0].value);
    if (!batches) return FAILURE;
    batches->size = args[1].integer;
    batches->strict = args[2].truth;
    return as_value(batches);
}

/* After the iterator has given only `count` items. */
static bool accepts_short_batch(const Batches *batches, ssize_t count) {
    if (!iterator_has_ended() || count == 0) return false;
    return !batches->strict || raise_error(ValueError, "batched(): incomplete batch");
}

static Value gather_long_batch(const Batches *batches, Value iterator) {
    OWNED Value items = list_new(batches->size < 1024 ? batches->size : 1024);
    if (!items) return FAILURE;
    while (list_length(items) < batches->size)
        if (!list_append_steal(items, iterator_step(iterator))) break;
    if (list_length(items) < batches->size && !accepts_short_batch(batches, list_length(items)))
        return NULL;
    return tuple_from_iterable(items);
}

static Value gather_batch(const Batches *batches, Value iterator) {
    Value items[32];
    if (batches->size > (ssize_t)COUNT_OF(items)) return gather_long_batch(batches, iterator);
    ssize_t count = 0;
    while (count < batches->size && (items[count] = iterator_step(iterator)))
        count++;
    if (count == batches->size || accepts_short_batch(batches, count))
        return tuple_from_array_steal(items, count);
    items_release(items, count);
    return NULL;
}

static Value batched_next(Value self) {
    Batches *batches = (Batches *)self;
    OWNED Value iterator = retain_optional(batches->iterator);
    Value batch = iterator ? gather_batch(batches, iterator) : NULL;
    if (!batch) release(take(&batches->iterator));
    return batch;
}

static const NativeDef batched_methods[] = {
    {"__new__(iterable, n: index, *, strict: bool = False)", batched_create},
    {0},
};

DEFINE_TOOL(batched, Batches, iterator, iterator,
            .doc = "Yield tuples of n items, of which the last may be shorter.");

typedef struct Groups {
    Object header;
    Value iterator, function;
    Value group_key;        /* of the latest group */
    Value key, item;        /* read and not yet yielded, or both NULL */
    const void *open_group; /* the only one that may still yield; never followed */
} Groups;

typedef struct Group {
    Object header;
    Groups *groups;
    Value key;
} Group;

static Value groupby_create(Value type, const Arg *args) {
    Groups *groups = tool_new(type, args[0].value);
    if (groups) groups->function = retain(args[1].value);
    return as_value(groups);
}

/* Releases the old pair only once the new one is in place. */
static void set_pending_steal(Groups *groups, Value key, Value item) {
    OWNED Value old_key = groups->key;
    OWNED Value old_item = groups->item;
    groups->key = key;
    groups->item = item;
}

static bool read_ahead(Groups *groups) {
    OWNED Value item = iterator_step(groups->iterator);
    if (!item) return false;
    Value key =
        groups->function == NONE ? retain(item) : value_call(groups->function, ARGUMENTS(item));
    if (key) set_pending_steal(groups, key, take(&item));
    return key != NULL;
}

static Value group_new(Groups *groups, Value key) {
    Group *group = collector_allocate(sizeof(Group));
    if (!group) return FAILURE;
    *group = (Group){{1, &group_tool_type}, retain_object(groups), retain(key)};
    groups->open_group = group;
    return as_value(group);
}

static Value groupby_next(Value self) {
    Groups *groups = (Groups *)self;
    groups->open_group = NULL;
    for (;;) {
        int is_same = !groups->key;
        if (groups->key && groups->group_key) is_same = item_equal(groups->group_key, groups->key);
        if (is_same == 0 && groups->key) break;
        if (is_same < 0 || !read_ahead(groups)) return NULL;
    }
    OWNED Value key = retain(groups->key);
    replace(&groups->group_key, key);
    return tuple_pair_steal(retain(key), group_new(groups, key));
}

static Value groupby_reduce(Value self, const Arg *args) {
    const Groups *groups = (Groups *)self;
    const char *format = groups->key ? "(vv)(vvv)" : "(vv)(v)";
    return tool_reduce(self, groups->group_key ? format : "(vv)", groups->iterator,
                       groups->function, groups->group_key, groups->key, groups->item);
}

static Value groupby_restore(Value self, const Arg *args) {
    Groups *groups = (Groups *)self;
    Value state = args[0].value;
    if (!tool_check_state(state, 1, 3)) return FAILURE;
    replace(&groups->group_key, tuple_peek(state, 0));
    if (tuple_length(state) == 3)
        set_pending_steal(groups, retain(tuple_peek(state, 1)), retain(tuple_peek(state, 2)));
    return NONE;
}

static const NativeDef groupby_methods[] = {
    {"__new__(iterable, key=None)", groupby_create},
    {"__reduce__()", groupby_reduce},
    {"__setstate__(state, /)", groupby_restore},
    {0},
};

DEFINE_TOOL(groupby, Groups, iterator, item,
            .doc = "Yield each run of items with equal keys, as its key and an iterator.");

static Value group_next(Value self) {
    const Group *group = (Group *)self;
    Groups *groups = group->groups;
    if (groups->open_group != group || (!groups->item && !read_ahead(groups))) return NULL;
    if (!groups->key || item_equal(group->key, groups->key) <= 0) return NULL;
    OWNED Value key = take(&groups->key);
    return take(&groups->item);
}

static Value group_create(Value type, const Arg *args) {
    if (is_instance(args[0].value, &groupby_tool_type))
        return group_new((Groups *)args[0].value, args[1].value);
    return raise_error(TypeError, "_grouper() argument 1 must be itertools.groupby, not %T",
                       args[0].value);
}

static Value group_reduce(Value self, const Arg *args) {
    const Group *group = (Group *)self;
    if (group->groups->open_group == group)
        return tool_reduce(self, "(vv)", group->groups, group->key);
    if (!tool_warn_of_pickling()) return FAILURE;
    return value_build("V(v)", builtin_named(NAME(iter)), EMPTY_TUPLE);
}

static const NativeDef group_methods[] = {
    {"__new__(parent, tgtkey, /)", group_create},
    {"__reduce__()", group_reduce},
    {0},
};

DEFINE_TYPE(group_tool_type) = {
    TYPE_HEADER("itertools._grouper"), ITERATOR_LAYOUT(Group, groups, key),
    .flags = TYPE_COLLECTED,           .next = group_next,
    .methods = group_methods,
};
