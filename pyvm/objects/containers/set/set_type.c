/* set and frozenset, as Python code sees them. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/set/set_table.h"

static void set_traverse(Value self, Visit visit, void *context) {
    if (!as_set(self)->holdings) return;
    FOR_EACH_SLOT (slot, as_set(self))
        visit(slot.at->item, context);
}

static void set_destroy(Object *self) {
    set_free_table((Set *)self);
    collector_free(self);
}

static Value set_show(Value self) {
    const char *name = type_of(self)->name;
    if (set_length(self) == 0) return str_printf("%s()", name);
    OWNED Value items = list_from_iterable(self);
    OWNED Value text = items ? sequence_repr(items, "{", "}") : FAILURE;
    if (!text || has_type(self, &set_type)) return take(&text);
    return str_printf("%s(%U)", type_of(self)->name, text);
}

static Value set_repr(Value self) {
    return container_repr(self, "%T(...)", set_show);
}

static int64_t hash_contents(const Set *set) {
    uint64_t state = 0;
    FOR_EACH_SLOT (slot, set)
        state = hash_set_add(state, slot.at->hash);
    return hash_set_finish(state, (size_t)set->length);
}

static int64_t frozenset_hash(Value self) {
    Set *set = as_set(self);
    if (set->hash == 0) set->hash = hash_contents(set);
    return set->hash;
}

static Value set_compare(Value self, Value other, Relation relation) {
    if (!is_any_set(other)) return NOT_IMPLEMENTED;
    if (!stack_has_room(" in comparison")) return FAILURE;
    bool is_negated = relation == RELATION_NOT_EQUAL;
    int holds = relation_holds(is_negated ? RELATION_EQUAL : relation,
                               set_length(self) - set_length(other));
    if (holds)
        holds =
            relation >= RELATION_GREATER ? set_is_subset(other, self) : set_is_subset(self, other);
    return holds < 0 ? FAILURE : bool_from(holds != is_negated);
}

/* A set may be looked for in a set, and stands for the equal frozenset. */
static int64_t hash_sought(Value item) {
    int64_t hash = item_hash(item);
    if (hash == -1 && has_type_flag(item, TYPE_IS_SET) && error_catch(TypeError))
        return hash_contents(as_set(item));
    return hash;
}

static NOINLINE int contains_set(Value self, Value item) {
    int64_t hash = hash_sought(item);
    return hash == -1 ? -1 : set_contains_hashed(as_set(self), item, hash);
}

static int set_contains_slot(Value self, Value item) {
    return UNLIKELY(has_type_flag(item, TYPE_IS_SET)) ? contains_set(self, item)
                                                      : set_contains(self, item);
}

static int discard_sought(Value self, Value item) {
    int64_t hash = hash_sought(item);
    return hash == -1 ? -1 : set_discard_hashed(as_set(self), item, hash);
}

static Value copy_of(Value self) {
    return set_new_of_type(set_kind(self), self);
}

static Value set_union(Value self, Value iterable) {
    OWNED Value result = copy_of(self);
    return result && (iterable == self || set_update(result, iterable)) ? take(&result) : FAILURE;
}

typedef bool (*Change)(Value set, Value iterable);

static bool change_by_each(Value self, Change change, const Value *iterables, ssize_t count) {
    for (ssize_t index = 0; index < count; index++)
        if (!change(self, iterables[index])) return false;
    return true;
}

/* Makes a new set by the first iterable, and changes it by the others. */
static Value combine(Value self, const Call *others, BinarySlot make, Change change) {
    if (others->count == 0) return copy_of(self);
    OWNED Value result = make(self, others->items[0]);
    if (!result || !change_by_each(result, change, others->items + 1, others->count - 1))
        return FAILURE;
    return take(&result);
}

#define DEFINE_OPERATOR(name, make, change)                                                        \
    static Value set_##name(Value left, Value right) {                                             \
        return is_any_set(left) && is_any_set(right) ? make(left, right) : NOT_IMPLEMENTED;        \
    }                                                                                              \
    static Value set_##name##_in_place(Value self, Value other) {                                  \
        if (!is_any_set(other)) return NOT_IMPLEMENTED;                                            \
        return change(self, other) ? retain(self) : FAILURE;                                       \
    }

DEFINE_OPERATOR(or, set_union, set_update)
DEFINE_OPERATOR(and, set_intersection, set_keep_only)
DEFINE_OPERATOR(subtract, set_difference, set_remove_all)
DEFINE_OPERATOR(xor, set_symmetric_difference, set_toggle_all)

static Value set_union_method(Value self, const Arg *args) {
    return combine(self, args[0].rest, set_union, set_update);
}

static Value set_intersection_method(Value self, const Arg *args) {
    return combine(self, args[0].rest, set_intersection, set_keep_only);
}

static Value set_difference_method(Value self, const Arg *args) {
    return combine(self, args[0].rest, set_difference, set_remove_all);
}

static Value set_symmetric_difference_method(Value self, const Arg *args) {
    return set_symmetric_difference(self, args[0].value);
}

static Value set_update_method(Value self, const Arg *args) {
    const Call *others = args[0].rest;
    return none_or_failure(change_by_each(self, set_update, others->items, others->count));
}

static Value set_intersection_update_method(Value self, const Arg *args) {
    OWNED Value kept = set_intersection_method(self, args);
    if (kept) set_swap(as_set(self), as_set(kept));
    return none_or_failure(kept != NULL);
}

static Value set_difference_update_method(Value self, const Arg *args) {
    const Call *others = args[0].rest;
    return none_or_failure(change_by_each(self, set_remove_all, others->items, others->count));
}

static Value set_symmetric_update_method(Value self, const Arg *args) {
    return none_or_failure(set_toggle_all(self, args[0].value));
}

static Value set_is_subset_method(Value self, const Arg *args) {
    return bool_or_failure(set_is_subset(self, args[0].value));
}

static Value set_is_superset_method(Value self, const Arg *args) {
    return bool_or_failure(set_is_superset(self, args[0].value));
}

static Value set_is_disjoint_method(Value self, const Arg *args) {
    return bool_or_failure(set_is_disjoint(self, args[0].value));
}

static Value set_copy_method(Value self, const Arg *args) {
    return has_type(self, &frozenset_type) ? retain(self) : copy_of(self);
}

static Value set_add_method(Value self, const Arg *args) {
    return none_or_failure(set_add(self, args[0].value));
}

static Value set_discard_method(Value self, const Arg *args) {
    return none_or_failure(discard_sought(self, args[0].value) >= 0);
}

static Value set_remove_method(Value self, const Arg *args) {
    int removed = discard_sought(self, args[0].value);
    return removed ? none_or_failure(removed > 0) : raise_key_error(args[0].value);
}

static Value set_pop_method(Value self, const Arg *args) {
    return set_length(self) ? set_pop(as_set(self))
                            : raise_error(KeyError, "pop from an empty set");
}

static Value set_clear_method(Value self, const Arg *args) {
    set_clear(self);
    return NONE;
}

static Value set_reduce_method(Value self, const Arg *args) {
    OWNED Value items = list_from_iterable(self);
    return items ? value_build("v(v)V", type_of(self), items, value_get_state(self)) : FAILURE;
}

static Value set_size_method(Value self, const Arg *args) {
    const Set *set = as_set(self);
    bool is_inline = set->slots == set->inline_slots;
    return container_size(self, is_inline ? 0 : (set->mask + 1) * sizeof(SetSlot));
}

static Value set_create(Value type, const Arg *args) {
    return set_new_of_type(as_type(type), NULL);
}

/* Unlike other containers, a set refuses keywords even if a subclass's __new__ took them. */
static Value set_initialize(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->keywords) return raise_error(TypeError, "set() takes no keyword arguments");
    if (call->count > 1)
        return raise_error(TypeError, "%T expected at most 1 argument, got %zd", self, call->count);
    set_clear(self);
    return none_or_failure(call->count == 0 || set_update(self, call->items[0]));
}

static Value set_construct(const Call *call) {
    if (call->keywords || call->count > 1) return NOT_IMPLEMENTED;
    return set_new(call->count ? call->items[0] : NULL);
}

static Value frozenset_create(Value type, const Arg *args) {
    Value iterable = args[0].value;
    if (as_type(type) == &frozenset_type && has_type(iterable, &frozenset_type))
        return retain(iterable);
    return set_new_of_type(as_type(type), iterable);
}

static Value frozenset_construct(const Call *call) {
    if (call->keywords || call->count != 1) return NOT_IMPLEMENTED;
    return frozenset_create(as_value(&frozenset_type), &(Arg){call->items[0]});
}

static Value set_contains_method(Value self, const Arg *args) {
    return bool_or_failure(set_contains_slot(self, args[0].value));
}

/* clang-format off */
#define SHARED_METHODS                                                                             \
    {"__contains__(object, /)", set_contains_method, "Say whether the item is here."},                \
    {"union(*others)", set_union_method, "Return the items that are here or in any other."},       \
    {"intersection(*others)", set_intersection_method,                                             \
     "Return the items that are here and in every other."},                                        \
    {"difference(*others)", set_difference_method,                                                 \
     "Return the items that are here and in no other."},                                           \
    {"symmetric_difference(other, /)", set_symmetric_difference_method,                            \
     "Return the items that are here or in the other, but not in both."},                          \
    {"issubset(other, /)", set_is_subset_method, "Say whether the other has all of these items."}, \
    {"issuperset(other, /)", set_is_superset_method,                                               \
     "Say whether all of the other's items are here."},                                            \
    {"isdisjoint(other, /)", set_is_disjoint_method,                                               \
     "Say whether the other has none of these items."},                                            \
    {"copy()", set_copy_method, "Return a set of the same items."},                                \
    {"__reduce__()", set_reduce_method},                                                           \
    {"__sizeof__()", set_size_method, "Return the bytes of memory in use."},                       \
    CLASS_GETITEM_METHOD
/* clang-format on */

static const NativeDef set_methods[] = {
    {"__new__(...)", set_create},
    {"__init__(... iterable=(), /)", set_initialize},
    {"add(object, /)", set_add_method, "Add an item, unless an equal one is here."},
    {"discard(object, /)", set_discard_method, "Remove an item if it is here."},
    {"remove(object, /)", set_remove_method, "Remove an item, or raise KeyError."},
    {"pop()", set_pop_method, "Remove some item and return it."},
    {"clear()", set_clear_method, "Remove every item."},
    {"update(*others)", set_update_method, "Add the items of each other."},
    {"intersection_update(*others)", set_intersection_update_method,
     "Keep only the items that are in every other."},
    {"difference_update(*others)", set_difference_update_method, "Remove the items of each other."},
    {"symmetric_difference_update(other, /)", set_symmetric_update_method,
     "Remove the other's items that are here, and add those that are not."},
    SHARED_METHODS,
    {0},
};

static const NativeDef frozenset_methods[] = {
    {"__new__(iterable=(), /)", frozenset_create},
    SHARED_METHODS,
    {0},
};

#define SHARED_FLAGS (TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_MATCH_SELF)
#define SHARED_SLOTS                                                                               \
    .size = sizeof(Set), .traverse = set_traverse, .clear = set_clear, .destroy = set_destroy,     \
    .repr = set_repr, .compare = set_compare, .iter = set_iterator_new, .length = set_length,      \
    .contains = set_contains_slot,                                                                 \
    .binary = {[OPERATOR_OR] = set_or,                                                             \
               [OPERATOR_AND] = set_and,                                                           \
               [OPERATOR_SUBTRACT] = set_subtract,                                                 \
               [OPERATOR_XOR] = set_xor}

DEFINE_TYPE(set_type) = {
    TYPE_HEADER("set"),
    .doc = "A mutable collection of distinct hashable items.",
    .flags = SHARED_FLAGS | TYPE_IS_SET | TYPE_UNHASHABLE,
    SHARED_SLOTS,
    .in_place = {[OPERATOR_OR] = set_or_in_place,
                 [OPERATOR_AND] = set_and_in_place,
                 [OPERATOR_SUBTRACT] = set_subtract_in_place,
                 [OPERATOR_XOR] = set_xor_in_place},
    .construct = set_construct,
    .methods = set_methods,
};

DEFINE_TYPE(frozenset_type) = {
    TYPE_HEADER("frozenset"),
    .doc = "An immutable collection of distinct hashable items.",
    .flags = SHARED_FLAGS | TYPE_IS_FROZENSET,
    SHARED_SLOTS,
    .hash = frozenset_hash,
    .construct = frozenset_construct,
    .methods = frozenset_methods,
};
