/* collections.OrderedDict. A dict's table already keeps the order, and can move an entry to either
 * end in amortised constant time, so an instance needs nothing beyond the dict. */
#include "pyvm/modules/data/collections/collections.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/containers/dict/dict_view.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/walk.h"

/* Adding, removing or moving a key changes at least one of these. */
typedef struct Layout {
    uint32_t length, first, room;
} Layout;

static Layout layout_of(Value dict) {
    const DictTable *table = as_dict(dict)->table;
    return (Layout){(uint32_t)dict_length(dict), table->first, table->room};
}

static bool check_layout(Value dict, const Layout *expected) {
    Layout layout = layout_of(dict);
    return memcmp(&layout, expected, sizeof layout) == 0 ||
           raise_error(RuntimeError, "OrderedDict mutated during iteration");
}

typedef struct OrderedIterator {
    DictIterator base;
    Layout layout;
    DictPart part;
    bool reversed;
} OrderedIterator;

static Value ordered_iterator_next(Value self) {
    OrderedIterator *iterator = (OrderedIterator *)self;
    DictIterator *base = &iterator->base;
    if (base->remaining == 0 || !base->dict || !check_layout(base->dict, &iterator->layout)) {
        release(take(&base->dict));
        return NULL;
    }
    const DictEntry *entry =
        iterator->reversed ? dict_iterator_step_back(base) : dict_iterator_step(base);
    return entry ? dict_entry_part(entry, iterator->part) : NULL;
}

DEFINE_TYPE(ordered_iterator_type) = {
    TYPE_HEADER("odict_iterator"),    ITERATOR_LAYOUT(OrderedIterator, base.dict, base.dict),
    .flags = TYPE_COLLECTED,          .next = ordered_iterator_next,
    .methods = dict_iterator_methods,
};

static Value ordered_iterator_new(Value dict, DictPart part, bool reversed) {
    OrderedIterator *iterator = collector_allocate(sizeof(OrderedIterator));
    if (!iterator) return FAILURE;
    *iterator = (OrderedIterator){{{1, &ordered_iterator_type}}, layout_of(dict), part, reversed};
    dict_iterator_start(&iterator->base, dict, reversed);
    return as_value(iterator);
}

#define DEFINE_ORDERED_VIEW(kind, part)                                                            \
    static Value ordered_##kind##_iter(Value self) {                                               \
        return ordered_iterator_new(((DictView *)self)->dict, part, false);                        \
    }                                                                                              \
    static Value ordered_##kind##_reversed(Value self, const Arg *args) {                          \
        return ordered_iterator_new(((DictView *)self)->dict, part, true);                         \
    }                                                                                              \
    static const NativeDef ordered_##kind##_methods[] = {                                          \
        {"__reversed__()", ordered_##kind##_reversed, "Iterate from last to first."}, {0}};        \
    DEFINE_TYPE(ordered_##kind##_type) = {                                                         \
        TYPE_HEADER("odict_" #kind),   .base = &dict_##kind##_type,                                \
        .flags = TYPE_COLLECTED,       .size = sizeof(DictView),                                   \
        .iter = ordered_##kind##_iter, .methods = ordered_##kind##_methods};                       \
    static Value ordered_dict_##kind(Value self, const Arg *args) {                                \
        return dict_view_new(&ordered_##kind##_type, self);                                        \
    }

DEFINE_ORDERED_VIEW(keys, DICT_KEYS)
DEFINE_ORDERED_VIEW(values, DICT_VALUES)
DEFINE_ORDERED_VIEW(items, DICT_ITEMS)

static bool is_ordered_dict(Value value) {
    return is_instance(value, &ordered_dict_type);
}

static Value ordered_dict_iter(Value self) {
    return ordered_iterator_new(self, DICT_KEYS, false);
}

static Value ordered_dict_reversed(Value self, const Arg *args) {
    return ordered_iterator_new(self, DICT_KEYS, true);
}

static Value ordered_dict_show(Value self) {
    const char *name = type_short_name(type_of(self));
    if (dict_length(self) == 0) return str_printf("%s()", name);
    OWNED Value contents = dict_copy(self);
    return contents ? str_printf("%s(%R)", type_short_name(type_of(self)), contents) : FAILURE;
}

static Value ordered_dict_repr(Value self) {
    return container_repr(self, "...", ordered_dict_show);
}

static int has_same_order(Value left, Value right) {
    Layout left_layout = layout_of(left), right_layout = layout_of(right);
    ssize_t left_position = 0, right_position = 0;
    DictEntry first, second;
    while (dict_next(left, &left_position, &first) && dict_next(right, &right_position, &second)) {
        int equal = item_equal(first.key, second.key);
        if (equal < 0 || !check_layout(left, &left_layout) || !check_layout(right, &right_layout))
            return -1;
        if (!equal) return 0;
    }
    return dict_length(left) == dict_length(right);
}

static Value ordered_dict_compare(Value self, Value other, Relation relation) {
    if (!is_dict(other) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    int equal = dict_equal(self, other);
    if (equal > 0 && is_ordered_dict(other)) equal = has_same_order(self, other);
    return equality_outcome(relation, equal);
}

/* These go through __setitem__ and __getitem__, which a subclass may have overridden. */
static bool store_keys(Value self, Value mapping, Value keys) {
    FOR_EACH (each, keys) {
        OWNED Value value = value_get_item(mapping, each.item);
        if (!value || !value_set_item(self, each.item, value)) return false;
    }
    return !error_pending();
}

static bool store_pair(Value self, Value pair) {
    OWNED Value key = NULL;
    OWNED Value value = NULL;
    FOR_EACH (each, pair) {
        if (each.index == 2)
            return raise_error(ValueError, "too many values to unpack (expected 2)");
        *(each.index == 0 ? &key : &value) = take(&each.item);
    }
    if (error_pending()) return false;
    if (value) return value_set_item(self, key, value);
    return raise_error(ValueError, "need more than %s to unpack", key ? "1 value" : "0 values");
}

static bool store_pairs(Value self, Value pairs) {
    FOR_EACH (each, pairs)
        if (!store_pair(self, each.item)) return false;
    return !error_pending();
}

/* 1 and what a method returns, 0 if there is no such method, or -1 on failure. */
static int call_if_present(Value owner, Value name, Value *result) {
    OWNED Value method = NULL;
    int found = value_find_attribute(owner, name, &method);
    if (found <= 0) return found;
    return (*result = value_call(method, NO_ARGUMENTS)) ? 1 : -1;
}

static bool update_from(Value self, Value source) {
    if (has_type(source, &dict_type) && type_of(self)->set_item == dict_type.set_item)
        return dict_merge(self, source, MERGE_OVERRIDE);
    if (is_exact_sequence(source)) return store_pairs(self, source);
    OWNED Value parts = NULL;
    int found = call_if_present(source, NAME(keys), &parts);
    if (found) return found > 0 && store_keys(self, source, parts);
    found = call_if_present(source, NAME(items), &parts);
    return found >= 0 && store_pairs(self, found ? parts : source);
}

static Value update_from_call(Value self, const Call *call) {
    if (call->count == 1 && !update_from(self, call->items[0])) return FAILURE;
    for (ssize_t index = 0; index < call_keyword_count(call); index++)
        if (!value_set_item(self, tuple_peek(call->keywords, index),
                            call->items[call->count + index]))
            return FAILURE;
    return NONE;
}

static Value ordered_dict_initialize(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count <= 1) return update_from_call(self, call);
    return raise_error(TypeError, "expected at most 1 argument, got %zd", call->count);
}

static Value ordered_dict_update(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count <= 1) return update_from_call(self, call);
    return raise_error(TypeError, "update() takes at most 1 positional argument (%zd given)",
                       call->count);
}

static Value ordered_dict_or(Value left, Value right) {
    if (!is_dict(left) || !is_dict(right)) return NOT_IMPLEMENTED;
    Type *type = type_of(is_ordered_dict(left) ? left : right);
    OWNED Value result = value_call(as_value(type), ARGUMENTS(left));
    if (result && !is_dict(result))
        return raise_error(TypeError, "OrderedDict() returned a %T object, not a dict", result);
    return result && update_from(result, right) ? take(&result) : FAILURE;
}

static Value ordered_dict_or_in_place(Value self, Value other) {
    return update_from(self, other) ? retain(self) : FAILURE;
}

static Value ordered_dict_copy(Value self, const Arg *args) {
    OWNED Value copy = value_call(as_value(type_of(self)), NO_ARGUMENTS);
    OWNED Value keys = copy ? dict_keys(self) : FAILURE;
    return keys && store_keys(copy, self, keys) ? take(&copy) : FAILURE;
}

static Value ordered_dict_set_default(Value self, const Arg *args) {
    Value key = args[0].value, fallback = args[1].value;
    if (has_type(self, &ordered_dict_type)) return dict_set_default(self, key, fallback);
    int found = value_contains(self, key);
    if (found) return found < 0 ? FAILURE : value_get_item(self, key);
    return value_set_item(self, key, fallback) ? retain(fallback) : FAILURE;
}

static Value ordered_dict_pop(Value self, const Arg *args) {
    Value removed;
    if (dict_pop(self, args[0].value, &removed)) return removed;
    return args[1].value ? retain(args[1].value) : raise_key_error(args[0].value);
}

static Value ordered_dict_pop_item(Value self, const Arg *args) {
    if (dict_length(self) == 0) return raise_error(KeyError, "dictionary is empty");
    DictEntry entry = dict_remove_end(as_dict(self), args[0].truth);
    return tuple_pair_steal(entry.key, entry.value);
}

static Value ordered_dict_move_to_end(Value self, const Arg *args) {
    DictPlace place = dict_locate(self, args[0].value);
    if (place.entry) return none_or_failure(dict_move_to_end(as_dict(self), place, args[1].truth));
    return place_failed(place) ? FAILURE : raise_key_error(args[0].value);
}

static Value ordered_dict_reduce(Value self, const Arg *args) {
    OWNED Value state = value_get_state(self);
    OWNED Value items = state ? value_call_method(self, NAME(items), NO_ARGUMENTS) : FAILURE;
    if (!items) return FAILURE;
    return value_build("vvvvV", type_of(self), EMPTY_TUPLE, state, NONE, value_iter(items));
}

static const NativeDef ordered_dict_methods[] = {
    {"__init__(...)", ordered_dict_initialize},
    {"move_to_end(key, last: bool = True)", ordered_dict_move_to_end,
     "Make a key the last, or else the first."},
    {"popitem(last: bool = True)", ordered_dict_pop_item,
     "Remove the last key, or else the first, and return it with its value."},
    {"pop(key, default=?)", ordered_dict_pop,
     "Remove a key and return its value, or else the default if one is given."},
    {"setdefault(key, default=None)", ordered_dict_set_default,
     "Return a key's value, after storing the default if there is none."},
    {"update(...)", ordered_dict_update,
     "Store the pairs of a mapping or iterable, then keywords."},
    {"fromkeys(iterable, value=None)", dict_from_keys_method,
     "Make an ordered dict in which every key has the same value.", NATIVE_CLASS_METHOD},
    {"keys()", ordered_dict_keys, "Return a live view of the keys."},
    {"values()", ordered_dict_values, "Return a live view of the values."},
    {"items()", ordered_dict_items, "Return a live view of the pairs of key and value."},
    {"copy()", ordered_dict_copy, "Return a new ordered dict of the same keys and values."},
    {"__reversed__()", ordered_dict_reversed, "Iterate over the keys from last to first."},
    {"__reduce__()", ordered_dict_reduce},
    {0},
};

static const PropertyDef ordered_dict_properties[] = {DICT_PROPERTY, {0}};

DEFINE_TYPE(ordered_dict_type) = {
    TYPE_HEADER("collections.OrderedDict"),
    .doc = "A dict whose order can be changed, and counts when two are compared.",
    .base = &dict_type,
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_ATTRIBUTES | TYPE_UNHASHABLE,
    .size = sizeof(Dict),
    .repr = ordered_dict_repr,
    .compare = ordered_dict_compare,
    .iter = ordered_dict_iter,
    .binary = {[OPERATOR_OR] = ordered_dict_or},
    .in_place = {[OPERATOR_OR] = ordered_dict_or_in_place},
    .methods = ordered_dict_methods,
    .properties = ordered_dict_properties,
};
