/* The views of a dict. Those of keys and of items behave as sets. */
#include "pyvm/objects/containers/dict/dict_view.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/containers/dict/mapping_proxy.h"
#include "pyvm/objects/containers/set/set_table.h"
#include "pyvm/objects/containers/walk.h"

static Value dict_of(Value view) {
    return ((DictView *)view)->dict;
}

Value dict_view_new(Type *type, Value dict) {
    DictView *view = collector_allocate(sizeof(DictView));
    if (!view) return FAILURE;
    *view = (DictView){{1, type}, retain(dict)};
    return as_value(view);
}

Value dict_source_peek(Value iterable, DictPart *part) {
    const Type *type = type_of(iterable);
    *part = DICT_KEYS;
    if (type == &dict_type) return iterable;
    if (type == &dict_values_type)
        *part = DICT_VALUES;
    else if (type == &dict_items_type)
        *part = DICT_ITEMS;
    else if (type != &dict_keys_type)
        return NULL;
    return dict_of(iterable);
}

static void view_destroy(Object *self) {
    Value dict = ((DictView *)self)->dict;
    collector_free(self);
    release(dict);
}

static bool is_set_view(Value value) {
    return is_instance(value, &dict_keys_type) || is_instance(value, &dict_items_type);
}

static ssize_t view_length(Value self) {
    return dict_length(dict_of(self));
}

static Value iterate(Value self, bool reversed) {
    DictPart part;
    dict_source_peek(self, &part);
    return dict_iterator_new(dict_of(self), part, reversed);
}

static Value view_iter(Value self) {
    return iterate(self, false);
}

static Value view_reversed(Value self, const Arg *args) {
    return iterate(self, true);
}

static Value view_show(Value self) {
    OWNED Value items = list_from_iterable(self);
    return items ? str_printf("%s(%R)", type_of(self)->name, items) : FAILURE;
}

static Value view_repr(Value self) {
    return container_repr(self, "...", view_show);
}

static int keys_contain(Value self, Value key) {
    return dict_contains(dict_of(self), key);
}

static int items_contain(Value self, Value pair) {
    if (!is_tuple(pair) || tuple_length(pair) != 2) return 0;
    DictPlace place = dict_locate(dict_of(self), tuple_peek(pair, 0));
    if (!place.entry) return place_failed(place) ? -1 : 0;
    return item_equal(place.entry->value, tuple_peek(pair, 1));
}

/* 1 if the container's answer for every item is `expected`, 0 if not, or -1 on failure. */
static int contains_each(Value container, Value iterable, bool expected) {
    FOR_EACH (each, iterable) {
        int found = value_contains(container, each.item);
        if (found != expected) return found < 0 ? -1 : 0;
    }
    return error_pending() ? -1 : 1;
}

static Value view_compare(Value self, Value other, Relation relation) {
    if (!is_any_set(other) && !is_set_view(other)) return NOT_IMPLEMENTED;
    ssize_t other_length = value_length(other);
    if (other_length < 0) return FAILURE;
    bool is_negated = relation == RELATION_NOT_EQUAL;
    int holds =
        relation_holds(is_negated ? RELATION_EQUAL : relation, view_length(self) - other_length);
    if (holds && relation >= RELATION_GREATER)
        holds = contains_each(self, other, true);
    else if (holds)
        holds = contains_each(other, self, true);
    return holds < 0 ? FAILURE : bool_from(holds != is_negated);
}

/* A set of the left operand's items, changed in place by the right operand. */
static Value combine(Value left, Value right, bool (*change)(Value set, Value iterable)) {
    bool has_hashes = is_instance(left, &dict_keys_type) && has_type(dict_of(left), &dict_type);
    OWNED Value result = set_new(has_hashes ? dict_of(left) : left);
    return result && change(result, right) ? take(&result) : FAILURE;
}

static Value view_subtract(Value left, Value right) {
    return combine(left, right, set_remove_all);
}

static Value view_or(Value left, Value right) {
    return combine(left, right, set_update);
}

/* Pairs that both sides have are never hashed, so their values need not be hashable. */
static Value differing_items(Value left, Value right) {
    OWNED Value unmatched = dict_copy(dict_of(left));
    OWNED Value view = unmatched ? dict_view_new(&dict_items_type, unmatched) : FAILURE;
    OWNED Value result = view ? set_new(NULL) : FAILURE;
    if (!result) return FAILURE;
    FOR_EACH (each, right) {
        int is_shared = items_contain(view, each.item);
        if (is_shared < 0) return FAILURE;
        if (is_shared ? !dict_delete(unmatched, tuple_peek(each.item, 0))
                      : !set_add(result, each.item))
            return FAILURE;
    }
    return !error_pending() && set_update(result, view) ? take(&result) : FAILURE;
}

static Value view_xor(Value left, Value right) {
    if (is_instance(left, &dict_items_type) && is_instance(right, &dict_items_type))
        return differing_items(left, right);
    return combine(left, right, set_toggle_all);
}

static Value view_and(Value left, Value right) {
    Value view = is_set_view(left) ? left : right, other = view == left ? right : left;
    if (has_type(other, &set_type) && view_length(view) <= set_length(other))
        return set_intersection(other, view);
    if (is_set_view(other) && view_length(other) > view_length(view)) return view_and(other, view);
    OWNED Value result = set_new(NULL);
    if (!result) return FAILURE;
    FOR_EACH (each, other) {
        int found = value_contains(view, each.item);
        if (found < 0 || (found && !set_add(result, each.item))) return FAILURE;
    }
    return error_pending() ? FAILURE : take(&result);
}

static Value view_is_disjoint(Value self, const Arg *args) {
    Value other = args[0].value;
    if (self == other) return bool_from(view_length(self) == 0);
    bool is_sized = is_exact_set(other) || is_set_view(other);
    if (is_sized && value_length(other) > view_length(self))
        return bool_or_failure(contains_each(other, self, false));
    return bool_or_failure(contains_each(self, other, false));
}

static Value view_mapping(Value self) {
    return mapping_proxy_new(dict_of(self));
}

static const NativeDef set_view_methods[] = {
    {"isdisjoint(other, /)", view_is_disjoint, "Say whether an iterable has none of these items."},
    {"__reversed__()", view_reversed, "Iterate from last to first."},
    {0},
};

static const PropertyDef view_properties[] = {
    {"mapping", view_mapping, .doc = "A read-only proxy of the dict."},
    {0},
};

#define VIEW_SLOTS                                                                                 \
    .flags = TYPE_COLLECTED, .size = sizeof(DictView), .references = FIELDS(DictView, dict, dict), \
    .destroy = view_destroy, .repr = view_repr, .iter = view_iter, .length = view_length,          \
    .properties = view_properties

#define SET_VIEW_SLOTS                                                                             \
    VIEW_SLOTS, .compare = view_compare, .methods = set_view_methods,                              \
                .binary = {[OPERATOR_SUBTRACT] = view_subtract,                                    \
                           [OPERATOR_AND] = view_and,                                              \
                           [OPERATOR_OR] = view_or,                                                \
                           [OPERATOR_XOR] = view_xor}

DEFINE_TYPE(dict_keys_type) = {TYPE_HEADER("dict_keys"), SET_VIEW_SLOTS, .contains = keys_contain};
DEFINE_TYPE(dict_items_type) = {TYPE_HEADER("dict_items"), SET_VIEW_SLOTS,
                                .contains = items_contain};
DEFINE_TYPE(dict_values_type) = {
    TYPE_HEADER("dict_values"), VIEW_SLOTS,
    .methods = set_view_methods + 1, /* all but isdisjoint */
};
