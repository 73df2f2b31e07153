/* Building containers, strings and functions. */
#include "lib/code/operands.h"
#include "pyvm/interp/operations/operations.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/sequence.h"

void *raise_bad_operand(const char *expected, Value found) {
    return raise_error(SystemError, "malformed bytecode: expected %s, found %T", expected, found);
}

OPERATION(build_dict) {
    return argument ? dict_from_pairs(operands, argument) : dict_new();
}

OPERATION(build_dict_with_keys) {
    Value keys = operands[argument];
    if (!is_tuple(keys) || tuple_length(keys) != argument)
        return raise_bad_operand("its keys", keys);
    return dict_from_arrays(tuple_items(keys), operands, argument);
}

OPERATION(build_set) {
    OWNED Value set = set_new(NULL);
    for (uint32_t index = 0; set && index < argument; index++)
        if (!set_add(set, operands[index])) return FAILURE;
    return take(&set);
}

OPERATION(build_slice) {
    return slice_new(operands[0], operands[1], argument == 3 ? operands[2] : NONE);
}

OPERATION(build_string) {
    return str_join_array(NULL, operands, argument);
}

OPERATION(extend_list) {
    if (!is_list(operands[0])) return raise_bad_operand("a list", operands[0]);
    if (!value_is_iterable(operands[1]))
        return raise_error(TypeError, "Value after * must be an iterable, not %T", operands[1]);
    return none_or_failure(list_extend(operands[0], operands[1]));
}

OPERATION(add_to_set) {
    if (!has_type(operands[0], &set_type)) return raise_bad_operand("a set", operands[0]);
    return none_or_failure(set_add(operands[0], operands[1]));
}

OPERATION(update_set) {
    if (!has_type(operands[0], &set_type)) return raise_bad_operand("a set", operands[0]);
    return none_or_failure(set_update(operands[0], operands[1]));
}

OPERATION(add_to_dict) {
    if (!is_dict(operands[0])) return raise_bad_operand("a dict", operands[0]);
    return none_or_failure(dict_set(operands[0], operands[1], operands[2]));
}

OPERATION(update_dict) {
    if (!is_dict(operands[0])) return raise_bad_operand("a dict", operands[0]);
    if (dict_merge(operands[0], operands[1], MERGE_OVERRIDE)) return NONE;
    if (!error_catch(AttributeError)) return FAILURE;
    return raise_error(TypeError, "'%T' object is not a mapping", operands[1]);
}

Value callable_description(Value callable) {
    OWNED Value name = NULL, module = NULL;
    if (value_find_attribute(callable, NAME(__qualname__), &name) < 0) return FAILURE;
    if (!name) return value_str(callable);
    if (value_find_attribute(callable, NAME(__module__), &module) < 0) return FAILURE;
    if (!module || module == NONE || (is_str(module) && str_equal_ascii(module, "builtins")))
        return str_printf("%S()", name);
    return str_printf("%S.%S()", module, name);
}

/* The key that a merge refused, if that is why it failed. */
static Value repeated_key_peek(Value exception) {
    Value args = as_exception(exception)->args;
    bool is_ours = is_instance(exception, KeyError) && !as_exception(exception)->traceback;
    return is_ours && tuple_length(args) == 1 ? tuple_peek(args, 0) : NULL;
}

/* Operands: the dict so far, the mapping, and the callable. */
OPERATION(merge_keywords) {
    if (!is_dict(operands[0])) return raise_bad_operand("a dict", operands[0]);
    if (dict_merge(operands[0], operands[1], MERGE_REFUSE)) return NONE;
    Value key = repeated_key_peek(current_thread->exception);
    if (!key && !error_matches(AttributeError)) return FAILURE;
    OWNED Value cause = error_take(), description = callable_description(operands[2]);
    if (!description) return FAILURE;
    if (key)
        return raise_error(TypeError, "%U got multiple values for keyword argument '%S'",
                           description, key);
    return raise_error(TypeError, "%U argument after ** must be a mapping, not %T", description,
                       operands[1]);
}

/* Operands: the only mapping of a call, and the callable. */
OPERATION(forward_keywords) {
    if (has_type(operands[0], &dict_type)) return retain(operands[0]);
    OWNED Value dict = dict_new();
    const Value merged[] = {dict, operands[0], operands[1]};
    return dict && operation_merge_keywords(frame, merged, 0) ? take(&dict) : FAILURE;
}

/* The bound of a slice with no step, if it is None or a small int. */
static bool plain_bound(Value bound, ssize_t length, ssize_t *position) {
    if (!is_small_int(bound)) return bound == NONE;
    ssize_t index = small_int_value(bound);
    if (index < 0) index += length;
    *position = index < 0 ? 0 : index > length ? length : index;
    return true;
}

OPERATION(get_slice) {
    Value sequence = operands[0];
    const Type *type = type_of(sequence);
    if (type == &str_type || type == &bytes_type || type == &list_type || type == &tuple_type) {
        ssize_t length = type->length(sequence), start = 0, end = length;
        if (plain_bound(operands[1], length, &start) && plain_bound(operands[2], length, &end))
            return (type == &str_type     ? str_substring
                    : type == &bytes_type ? bytes_slice
                    : type == &list_type  ? list_slice
                                         : tuple_slice)(sequence, start, end < start ? start : end);
    }
    OWNED Value slice = slice_new(operands[1], operands[2], NONE);
    return slice ? value_get_item(sequence, slice) : FAILURE;
}

/* The items of a list or a tuple come with no code that could change the list's length. */
OPERATION(set_slice) {
    Value list = operands[1];
    if (has_type(list, &list_type) && is_exact_sequence(operands[0])) {
        ssize_t length = list_length(list), start = 0, end = length;
        if (plain_bound(operands[2], length, &start) && plain_bound(operands[3], length, &end))
            return none_or_failure(
                list_replace_range(list, start, end < start ? start : end, operands[0]));
    }
    OWNED Value slice = slice_new(operands[2], operands[3], NONE);
    return none_or_failure(slice && value_set_item(operands[1], slice, operands[0]));
}

OPERATION(convert) {
    if (argument == CONVERT_STR) return value_str(operands[0]);
    return argument == CONVERT_REPR ? value_repr(operands[0]) : value_ascii(operands[0]);
}

OPERATION(format) {
    return is_exact_str(operands[0]) ? retain(operands[0]) : value_format(operands[0], NULL);
}

OPERATION(format_with_spec) {
    if (!is_str(operands[1])) return raise_bad_operand("a format", operands[1]);
    return value_format(operands[0], operands[1]);
}

OPERATION(make_function) {
    if (!is_code(operands[0])) return raise_bad_operand("code", operands[0]);
    return function_new(operands[0], frame->function->globals);
}

static Value *attribute_field(Function *function, uint32_t which, Value value) {
    if (which == FUNCTION_KEYWORD_DEFAULTS)
        return is_dict(value) ? &function->keyword_defaults : NULL;
    if (!is_tuple(value)) return NULL;
    if (which == FUNCTION_DEFAULTS) return &function->defaults;
    if (which == FUNCTION_ANNOTATIONS)
        return tuple_length(value) % 2 ? NULL : &function->annotations;
    return which == FUNCTION_CLOSURE ? &function->closure : NULL;
}

OPERATION(set_function_attribute) {
    if (!is_function(operands[1])) return raise_bad_operand("a function", operands[1]);
    Value *field = attribute_field(as_function(operands[1]), argument, operands[0]);
    if (!field || *field) return raise_bad_operand("a new attribute of a function", operands[0]);
    *field = retain(operands[0]);
    return retain(operands[1]);
}
