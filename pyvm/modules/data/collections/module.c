/* _collections: the native parts of the collections package. */
#include "pyvm/modules/data/collections/collections.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/containers/tuple/tuple_getter.h"
#include "pyvm/objects/containers/walk.h"

static bool inherits_from_dict(Value mapping, Value name) {
    return !type_overrides(type_of(mapping), &dict_type, name);
}

static bool count_in_dict(Dict *dict, Value item) {
    int64_t hash = item_hash(item);
    if (hash == -1) return false;
    DictPlace place = dict_search(dict, item, hash);
    if (!place.entry) return !place_failed(place) && dict_add_steal(dict, item, hash, small_int(1));
    Value count = place.entry->value;
    if (is_small_int(count) && count != small_int(SMALL_INT_MAX) && !dict->is_watched) {
        place.entry->value = small_int(small_int_value(count) + 1);
        return true;
    }
    OWNED Value held = retain(count);
    Value raised = value_binary(OPERATOR_ADD, count, small_int(1));
    return raised && dict_store_steal(dict, item, hash, raised);
}

static bool count_in_mapping(Value mapping, Value get, Value item) {
    OWNED Value count = value_call(get, ARGUMENTS(item, small_int(0)));
    OWNED Value raised = count ? value_binary(OPERATOR_ADD, count, small_int(1)) : FAILURE;
    return raised && value_set_item(mapping, item, raised);
}

static Value count_elements(Value module, const Arg *args) {
    Value mapping = args[0].value;
    bool is_plain = is_dict(mapping) && inherits_from_dict(mapping, NAME(get)) &&
                    inherits_from_dict(mapping, NAME(__setitem__));
    OWNED Value get = is_plain ? NONE : value_get_attribute(mapping, NAME(get));
    if (!get) return FAILURE;
    FOR_EACH (each, args[1].value)
        if (is_plain ? !count_in_dict(as_dict(mapping), each.item)
                     : !count_in_mapping(mapping, get, each.item))
            return FAILURE;
    return none_or_failure(!error_pending());
}

static const NativeDef functions[] = {
    {"_count_elements(mapping, iterable, /)", count_elements,
     "Add one to a mapping's value for each item."},
    {0},
};

static Type *const types[] = {&deque_type,
                              &deque_iterator_type,
                              &deque_reverse_iterator_type,
                              &default_dict_type,
                              &ordered_dict_type,
                              &tuple_getter_type,
                              NULL};

DEFINE_MODULE(collections) = {
    .name = "_collections",
    .doc = "Containers beyond the built-in ones.",
    .functions = functions,
    .types = types,
};
