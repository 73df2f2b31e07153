/* The `match` statement. A pattern that fails gives None. */
#include "pyvm/interp/operations/operations.h"
#include "pyvm/objects/api.h"

OPERATION(get_length) {
    return int_or_failure(value_length(operands[0]));
}

/* The argument is a type flag. */
OPERATION(match_kind) {
    return bool_from(has_type_flag(operands[0], argument));
}

/* Whether the item at `index` equals one before it: 1, 0, or -1 on failure. */
static int repeats_earlier(const Value *items, ssize_t index) {
    int equal = 0;
    for (ssize_t earlier = 0; earlier < index && !equal; earlier++)
        equal = value_equal(items[earlier], items[index]);
    return equal;
}

/* By get(), so that a defaultdict gains no key. NULL with nothing raised if it is absent. */
static Value find_key(Value mapping, Value key) {
    if (has_type(mapping, &dict_type)) return retain_optional(dict_peek(mapping, key));
    OWNED Value absent = object_new(&object_type);
    OWNED Value found =
        absent ? value_call_method(mapping, NAME(get), ARGUMENTS(key, absent)) : NULL;
    return found == absent ? NULL : take(&found);
}

OPERATION(match_keys) {
    Value keys = operands[1];
    if (!is_tuple(keys)) return raise_bad_operand("its keys", keys);
    OWNED Value values = list_new(tuple_length(keys));
    for (ssize_t index = 0; values && index < tuple_length(keys); index++) {
        int repeats = repeats_earlier(tuple_items(keys), index);
        if (repeats > 0)
            raise_error(ValueError, "mapping pattern checks duplicate key (%R)",
                        tuple_peek(keys, index));
        if (repeats || !list_append_steal(values, find_key(operands[0], tuple_peek(keys, index))))
            return none_or_failure(!error_pending());
    }
    return values ? tuple_from_iterable(values) : FAILURE;
}

typedef struct ClassMatch {
    Value subject;
    Type *class;
    Value names, values; /* lists */
} ClassMatch;

/* False, with nothing raised, if the subject lacks the attribute. */
static bool capture(const ClassMatch *match, Value name) {
    if (!is_exact_str(name))
        return raise_error(TypeError, "__match_args__ elements must be strings (got %T)", name);
    if (!list_append(match->names, name)) return false;
    if (repeats_earlier(as_list(match->names)->items, list_length(match->names) - 1))
        return raise_error(TypeError, "%s() got multiple sub-patterns for attribute %R",
                           match->class->name, name);
    Value found;
    return value_find_attribute(match->subject, name, &found) > 0 &&
           list_append_steal(match->values, found);
}

static bool capture_positional(const ClassMatch *match, ssize_t count) {
    const Type *class = match->class;
    OWNED Value names = NULL;
    if (value_find_attribute(as_value(class), NAME(__match_args__), &names) < 0) return false;
    if (names && !has_type(names, &tuple_type))
        return raise_error(TypeError, "%s.__match_args__ must be a tuple (got %T)", class->name,
                           names);
    ssize_t allowed = names ? tuple_length(names) : !!(class->flags & TYPE_MATCH_SELF);
    if (count > allowed)
        return raise_error(TypeError, "%s() accepts %zd positional sub-pattern%s (%zd given)",
                           class->name, allowed, plural(allowed), count);
    if (!names) return list_append(match->values, match->subject);
    for (ssize_t index = 0; index < count; index++)
        if (!capture(match, tuple_peek(names, index))) return false;
    return true;
}

/* Operands: the subject, the class and the keywords. The argument counts positional patterns. */
OPERATION(match_class) {
    Value keywords = operands[2];
    if (!is_tuple(keywords)) return raise_bad_operand("its keywords", keywords);
    if (!is_type(operands[1]))
        return raise_error(TypeError, "called match pattern must be a class");
    int is_of_class = value_is_instance(operands[0], operands[1]);
    if (is_of_class <= 0) return none_or_failure(is_of_class == 0);
    ssize_t count = argument + tuple_length(keywords);
    if (!count) return EMPTY_TUPLE;
    OWNED Value names = list_new(0), values = list_new(0);
    ClassMatch match = {operands[0], as_type(operands[1]), names, values};
    bool matched = names && values && (!argument || capture_positional(&match, argument));
    for (ssize_t index = 0; matched && index < tuple_length(keywords); index++)
        matched = capture(&match, tuple_peek(keywords, index));
    return matched ? tuple_from_iterable(values) : none_or_failure(!error_pending());
}
