/* dict, as Python code sees it. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/containers/dict/dict_view.h"
#include "pyvm/objects/lifecycle/traverse.h"

static void dict_traverse(Value self, Visit visit, void *context) {
    dict_visit_entries(self, visit, context);
}

/* A class holds its dict, so it is garbage too, and no cache needs to hear of this. */
static void dict_clear_garbage(Value self) {
    if (as_dict(self)->role == DICT_OF_CLASS) as_dict(self)->is_watched = false;
    dict_clear(self);
}

static void dict_destroy(Object *self) {
    Dict *dict = (Dict *)self;
    if (UNLIKELY(dict->is_watched) && dict->role != DICT_OF_CLASS) dict_watcher(dict, NULL);
    table_free(dict->table);
    collector_free(self);
}

static Value dict_show(Value self) {
    STR_BUILDER(out);
    builder_append_ascii(&out, "{");
    DictEntry entry;
    for (ssize_t position = 0; dict_next(self, &position, &entry);) {
        OWNED Value value = retain(entry.value);
        if (out.length > 1) builder_append_ascii(&out, ", ");
        if (!item_append_repr(&out, entry.key)) return FAILURE;
        builder_append_ascii(&out, ": ");
        if (!item_append_repr(&out, value)) return FAILURE;
    }
    builder_append_ascii(&out, "}");
    return builder_finish(&out);
}

Value dict_repr(Value dict) {
    return container_repr(dict, "{...}", dict_show);
}

int dict_equal(Value left, Value right) {
    if (dict_length(left) != dict_length(right)) return 0;
    if (!stack_has_room(" in comparison")) return -1;
    DictEntry entry;
    for (ssize_t position = 0; dict_next(left, &position, &entry);) {
        OWNED Value key = retain(entry.key);
        OWNED Value value = retain(entry.value);
        int64_t hash = table_hash_at(as_dict(left)->table, position - 1);
        DictPlace place = dict_search(as_dict(right), key, hash);
        if (!place.entry) return place_failed(place) ? -1 : 0;
        int equal = item_equal(value, place.entry->value);
        if (equal <= 0) return equal;
    }
    return 1;
}

static Value dict_compare(Value self, Value other, Relation relation) {
    if (!is_dict(other) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    int equal = dict_equal(self, other);
    return equality_outcome(relation, equal);
}

static Value dict_iter(Value self) {
    return dict_iterator_new(self, DICT_KEYS, false);
}

static ssize_t dict_length_slot(Value self) {
    return dict_length(self);
}

static bool dict_set_item(Value self, Value key, Value value) {
    return value ? dict_set(self, key, value) : dict_delete(self, key);
}

static Value dict_or(Value left, Value right) {
    if (!is_dict(left) || !is_dict(right)) return NOT_IMPLEMENTED;
    OWNED Value result = dict_copy(left);
    return result && dict_update(result, right) ? take(&result) : FAILURE;
}

static Value dict_or_in_place(Value self, Value other) {
    return dict_update(self, other) ? retain(self) : FAILURE;
}

bool dict_update_from_call(Value self, const Call *call, const char *name) {
    if (call->count > 1)
        return raise_error(TypeError, "%s expected at most 1 argument, got %zd", name, call->count);
    if (call->count == 1 && !dict_update(self, call->items[0])) return false;
    return call_store_keywords(call, self);
}

static Value dict_construct(const Call *call) {
    if (call->count == 0 && call->keywords)
        return dict_from_arrays(tuple_items(call->keywords), call->items,
                                tuple_length(call->keywords));
    OWNED Value dict = dict_new();
    return dict && dict_update_from_call(dict, call, "dict") ? take(&dict) : FAILURE;
}

static Value dict_create_method(Value type, const Arg *args) {
    Dict *dict = object_new(as_type(type));
    if (dict) dict->table = &empty_dict_table.table;
    return as_value(dict);
}

static Value dict_initialize(Value self, const Arg *args) {
    return none_or_failure(dict_update_from_call(self, args[0].rest, "dict"));
}

static Value dict_update_method(Value self, const Arg *args) {
    return none_or_failure(dict_update_from_call(self, args[0].rest, "update"));
}

static Value dict_get_method(Value self, const Arg *args) {
    DictEntry *entry;
    if (dict_glance(self, args[0].value, &entry))
        return retain(entry ? entry->value : args[1].value);
    return dict_get_by_search(self, args[0].value, args[1].value);
}

static Value dict_set_default_method(Value self, const Arg *args) {
    return dict_set_default(self, args[0].value, args[1].value);
}

static Value dict_pop_method(Value self, const Arg *args) {
    Value removed;
    if (dict_length(self) > 0 && dict_pop(self, args[0].value, &removed)) return removed;
    return args[1].value ? retain(args[1].value) : raise_key_error(args[0].value);
}

static Value dict_pop_item_method(Value self, const Arg *args) {
    if (dict_length(self) == 0) return raise_error(KeyError, "popitem(): dictionary is empty");
    DictEntry entry = dict_remove_end(as_dict(self), true);
    return tuple_pair_steal(entry.key, entry.value);
}

static Value dict_keys_method(Value self, const Arg *args) {
    return dict_view_new(&dict_keys_type, self);
}

static Value dict_values_method(Value self, const Arg *args) {
    return dict_view_new(&dict_values_type, self);
}

static Value dict_items_method(Value self, const Arg *args) {
    return dict_view_new(&dict_items_type, self);
}

static Value dict_clear_method(Value self, const Arg *args) {
    dict_clear(self);
    return NONE;
}

static Value dict_copy_method(Value self, const Arg *args) {
    return dict_copy(self);
}

static Value dict_reversed_method(Value self, const Arg *args) {
    return dict_iterator_new(self, DICT_KEYS, true);
}

static Value dict_size_method(Value self, const Arg *args) {
    const DictTable *table = as_dict(self)->table;
    return container_size(self, table == &empty_dict_table.table ? 0 : table_size(table));
}

static const NativeDef dict_methods[] = {
    {"__new__(...)", dict_create_method},
    {"__init__(...)", dict_initialize},
    {"get(key, default=None, /)", dict_get_method, "Return a key's value, or the default."},
    {"setdefault(key, default=None, /)", dict_set_default_method,
     "Return a key's value, after storing the default if there is none."},
    {"pop(key, default=?, /)", dict_pop_method,
     "Remove a key and return its value, or else the default if one is given."},
    {"popitem()", dict_pop_item_method, "Remove the newest key and return it with its value."},
    {"keys()", dict_keys_method, "Return a live view of the keys."},
    {"values()", dict_values_method, "Return a live view of the values."},
    {"items()", dict_items_method, "Return a live view of the pairs of key and value."},
    {"update(...)", dict_update_method, "Store the pairs of a mapping or iterable, then keywords."},
    {"fromkeys(iterable, value=None, /)", dict_from_keys_method,
     "Make a dict in which every key has the same value.", NATIVE_CLASS_METHOD},
    {"clear()", dict_clear_method, "Remove every key."},
    {"copy()", dict_copy_method, "Return a new dict of the same keys and values."},
    {"__reversed__()", dict_reversed_method, "Iterate over the keys from last to first."},
    {"__sizeof__()", dict_size_method, "Return the bytes of memory in use."},
    CLASS_GETITEM_METHOD,
    {0},
};

DEFINE_TYPE(dict_type) = {
    TYPE_HEADER("dict"),
    .doc = "A mapping from hashable keys to values, in the order that the keys were added.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_IS_DICT | TYPE_UNHASHABLE | TYPE_KEYED |
             TYPE_MATCH_SELF | TYPE_MATCH_MAPPING,
    .size = sizeof(Dict),
    .traverse = dict_traverse,
    .clear = dict_clear_garbage,
    .destroy = dict_destroy,
    .repr = dict_repr,
    .compare = dict_compare,
    .iter = dict_iter,
    .binary = {[OPERATOR_OR] = dict_or},
    .in_place = {[OPERATOR_OR] = dict_or_in_place},
    .length = dict_length_slot,
    .get_item = dict_get_item,
    .set_item = dict_set_item,
    .contains = dict_contains,
    .construct = dict_construct,
    .methods = dict_methods,
};
