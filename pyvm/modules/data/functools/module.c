/* _functools: reduce, cmp_to_key, and the classes in this folder. */
#include "pyvm/modules/data/functools/functools.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/walk.h"

static Value functools_reduce(Value module, const Arg *args) {
    if (!value_is_iterable(args[1].value))
        return raise_error(TypeError, "reduce() arg 2 must support iteration");
    OWNED Value total = retain_optional(args[2].value);
    FOR_EACH (each, args[1].value) {
        replace_steal(&total, total ? value_call(args[0].value, ARGUMENTS(total, each.item))
                                    : take(&each.item));
        if (!total) return FAILURE;
    }
    if (error_pending()) return FAILURE;
    if (total) return take(&total);
    return raise_error(TypeError, "reduce() of empty iterable with no initial value");
}

/* Without a subject it is the key function, and calling that makes one with a subject. */
typedef struct ComparisonKey {
    Object header;
    Value comparison, subject;
} ComparisonKey;

extern Type comparison_key_type;

static Value key_new(Value comparison, Value subject) {
    ComparisonKey *key = collector_allocate(sizeof(ComparisonKey));
    if (!key) return FAILURE;
    *key = (ComparisonKey){{1, &comparison_key_type}, retain(comparison), retain_optional(subject)};
    return as_value(key);
}

static Value key_call(Value self, const Call *call) {
    if (call->count + call_keyword_count(call) != 1 ||
        (call->keywords && !str_equal(tuple_peek(call->keywords, 0), NAME(obj))))
        return raise_error(TypeError, "K() takes exactly one argument, 'obj'");
    return key_new(((ComparisonKey *)self)->comparison, call->items[0]);
}

static Value key_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &comparison_key_type))
        return raise_error(TypeError, "other argument must be K instance");
    OWNED Value left = retain_optional(((ComparisonKey *)self)->subject);
    OWNED Value right = retain_optional(((ComparisonKey *)other)->subject);
    if (!left || !right) return raise_error(AttributeError, "object");
    OWNED Value order = value_call(((ComparisonKey *)self)->comparison, ARGUMENTS(left, right));
    if (is_small_int(order)) return bool_from(relation_holds(relation, small_int_value(order)));
    return order ? value_compare(order, small_int(0), relation) : FAILURE;
}

static Value key_signature(Value self) {
    return LITERAL("(obj)");
}

static const MemberDef key_members[] = {
    {"obj", offsetof(ComparisonKey, subject), MEMBER_VALUE, .writable = true},
    {0},
};

static const PropertyDef key_properties[] = {
    {"__text_signature__", key_signature},
    {0},
};

DEFINE_TYPE(comparison_key_type) = {
    TYPE_HEADER("functools.KeyWrapper"),
    .flags = TYPE_COLLECTED | TYPE_UNHASHABLE,
    .size = sizeof(ComparisonKey),
    .references = FIELDS(ComparisonKey, comparison, subject),
    .call = key_call,
    .compare = key_compare,
    .members = key_members,
    .properties = key_properties,
};

static Value functools_comparison_to_key(Value module, const Arg *args) {
    return key_new(args[0].value, NULL);
}

static const NativeDef functions[] = {
    {"reduce(function, iterable, initial=?, /)", functools_reduce,
     "Combine the items from left to right, by a function of two arguments."},
    {"cmp_to_key(mycmp)", functools_comparison_to_key,
     "Make a key function from one that compares two items."},
    {0},
};

static Type *const types[] = {&partial_type, &cached_function_type, NULL};

DEFINE_MODULE(functools) = {
    .name = "_functools",
    .doc = "Tools that act on functions.",
    .functions = functions,
    .types = types,
};
