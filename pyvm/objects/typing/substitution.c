/* Finding and filling in the type variables of an alias or a union. The rules for each kind of
 * variable are in the typing module, behind __typing_subst__ and __typing_prepare_subst__. */
#include "pyvm/objects/typing/substitution.h"

#include "pyvm/objects/api.h"

static int has_attribute(Value value, Value name) {
    OWNED Value attribute = NULL;
    return value_find_attribute(value, name, &attribute);
}

bool annotation_append(Builder *out, Value annotation) {
    if (annotation == ELLIPSIS) return builder_printf(out, "...");
    bool is_alias = has_attribute(annotation, NAME(__origin__)) > 0 &&
                    has_attribute(annotation, NAME(__args__)) > 0;
    OWNED Value name = NULL;
    OWNED Value module = NULL;
    if (!is_alias && !error_pending() &&
        value_find_attribute(annotation, NAME(__qualname__), &name) > 0)
        value_find_attribute(annotation, NAME(__module__), &module);
    if (error_pending()) return false;
    if (!module || module == NONE) return builder_append_steal(out, value_repr(annotation));
    if (is_str(module) && str_equal(module, NAME(builtins))) return builder_printf(out, "%S", name);
    return builder_printf(out, "%S.%S", module, name);
}

static ssize_t position_of(const Value *items, ssize_t count, Value item) {
    for (ssize_t index = 0; index < count; index++)
        if (items[index] == item) return index;
    return -1;
}

static bool add_once(Value list, Value item) {
    return position_of(as_list(list)->items, list_length(list), item) >= 0 ||
           list_append(list, item);
}

/* NULL if it has no tuple of them, or on failure. */
static Value inner_parameters(Value argument) {
    OWNED Value inner = NULL;
    value_find_attribute(argument, NAME(__parameters__), &inner);
    return inner && is_tuple(inner) ? take(&inner) : NULL;
}

static bool collect_parameters(Value argument, Value found) {
    if (is_type(argument)) return true;
    int is_variable = has_attribute(argument, NAME(__typing_subst__));
    if (is_variable) return is_variable > 0 && add_once(found, argument);
    OWNED Value inner = inner_parameters(argument);
    for (ssize_t index = 0; inner && index < tuple_length(inner); index++)
        if (!add_once(found, tuple_peek(inner, index))) return false;
    return !error_pending();
}

Value parameters_of(Value arguments, Value *cache) {
    if (*cache) return retain(*cache);
    OWNED Value found = list_new(0);
    for (ssize_t index = 0; found && index < tuple_length(arguments); index++)
        if (!collect_parameters(tuple_peek(arguments, index), found)) return FAILURE;
    Value parameters = found ? tuple_from_iterable(found) : FAILURE;
    if (parameters) replace(cache, parameters);
    return parameters;
}

/* `*tuple[int, str]` stands for its items; `*tuple[int, ...]` stays whole. */
static bool append_spread(Value list, Value argument) {
    OWNED Value inner = NULL;
    if (!is_type(argument) &&
        value_find_attribute(argument, NAME(__typing_unpacked_tuple_args__), &inner) < 0)
        return false;
    bool is_fixed =
        inner && is_tuple(inner) &&
        (tuple_length(inner) == 0 || tuple_peek(inner, tuple_length(inner) - 1) != ELLIPSIS);
    return is_fixed ? list_extend(list, inner) : list_append(list, argument);
}

static Value as_argument_tuple(Value item) {
    return is_tuple(item) ? retain(item) : TUPLE(item);
}

/* One value for each parameter, unless the counts disagree. */
static Value prepare_values(Value self, Value parameters, Value item) {
    OWNED Value given = as_argument_tuple(item);
    OWNED Value spread = given ? list_new(0) : FAILURE;
    for (ssize_t index = 0; spread && index < tuple_length(given); index++)
        if (!append_spread(spread, tuple_peek(given, index))) return FAILURE;
    OWNED Value values = spread ? tuple_from_iterable(spread) : FAILURE;
    for (ssize_t index = 0; values && index < tuple_length(parameters); index++) {
        OWNED Value prepare = NULL;
        if (value_find_attribute(tuple_peek(parameters, index), NAME(__typing_prepare_subst__),
                                 &prepare) < 0)
            return FAILURE;
        if (!prepare || prepare == NONE) continue;
        OWNED Value prepared = value_call(prepare, ARGUMENTS(self, values));
        replace_steal(&values, prepared ? as_argument_tuple(prepared) : FAILURE);
    }
    return take(&values);
}

static Value value_for_peek(Value parameter, Value parameters, Value values) {
    ssize_t index = position_of(tuple_items(parameters), tuple_length(parameters), parameter);
    return index < 0 ? parameter : tuple_peek(values, index);
}

static Value substitute_within(Value argument, Value parameters, Value values) {
    OWNED Value inner = inner_parameters(argument);
    if (!inner || tuple_length(inner) == 0) return error_pending() ? FAILURE : retain(argument);
    OWNED Value list = list_new(0);
    for (ssize_t index = 0; list && index < tuple_length(inner); index++) {
        Value parameter = tuple_peek(inner, index),
              value = value_for_peek(parameter, parameters, values);
        bool is_variadic = type_of(parameter)->iter && is_tuple(value);
        if (!(is_variadic ? list_extend(list, value) : list_append(list, value))) return FAILURE;
    }
    OWNED Value key = list ? tuple_from_iterable(list) : FAILURE;
    return key ? value_get_item(argument, key) : FAILURE;
}

static bool append_substituted(Value list, Value argument, Value parameters, Value values) {
    if (is_type(argument)) return list_append(list, argument);
    OWNED Value method = NULL;
    int is_unpacked = value_attribute_is_true(argument, NAME(__typing_is_unpacked_typevartuple__));
    if (is_unpacked < 0 || value_find_attribute(argument, NAME(__typing_subst__), &method) < 0)
        return false;
    OWNED Value result =
        method ? value_call(method, ARGUMENTS(value_for_peek(argument, parameters, values)))
               : substitute_within(argument, parameters, values);
    if (!result || !is_unpacked) return result && list_append(list, result);
    if (is_tuple(result)) return list_extend(list, result);
    return raise_error(TypeError,
                       "expected __typing_subst__ of %T objects to return a tuple, not %T",
                       argument, result);
}

Value substitute_parameters(Value self, Value arguments, Value parameters, Value item) {
    ssize_t expected = tuple_length(parameters);
    if (expected == 0) return raise_error(TypeError, "%R is not a generic class", self);
    if (!stack_has_room(" while substituting type variables")) return FAILURE;
    OWNED Value values = prepare_values(self, parameters, item);
    if (!values) return FAILURE;
    if (tuple_length(values) != expected)
        return raise_error(TypeError, "Too %s arguments for %R; actual %zd, expected %zd",
                           tuple_length(values) > expected ? "many" : "few", self,
                           tuple_length(values), expected);
    OWNED Value list = list_new(0);
    for (ssize_t index = 0; list && index < tuple_length(arguments); index++)
        if (!append_substituted(list, tuple_peek(arguments, index), parameters, values))
            return FAILURE;
    return list ? tuple_from_iterable(list) : FAILURE;
}
