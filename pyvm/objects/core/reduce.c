/* How pickle and copy take apart an object whose class says nothing about it. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/functions/descriptors.h"

static Value copyreg_function(Value name) {
    static Value copyreg;
    if (!copyreg) copyreg = import_module("copyreg");
    return copyreg ? value_get_attribute(copyreg, name) : FAILURE;
}

static Value call_copyreg(Value name, const Call *call) {
    OWNED Value function = copyreg_function(name);
    return function ? value_call(function, call) : FAILURE;
}

/* A list, or None. copyreg works it out and remembers it in the class. */
static Value slot_names(Type *type) {
    if (!(type->flags & TYPE_HEAP)) return NONE;
    Value known = type->dict ? dict_peek_name(type->dict, NAME(__slotnames__)) : NULL;
    OWNED Value names =
        known ? retain(known) : call_copyreg(NAME(_slotnames), ARGUMENTS(as_value(type)));
    if (!names || names == NONE || is_list(names)) return take(&names);
    if (!known) return raise_error(TypeError, "copyreg._slotnames didn't return a list or None");
    return raise_error(TypeError, "%s.__slotnames__ should be a list or None, not %T", type->name,
                       names);
}

static Value slot_values(Value self, Value names) {
    OWNED Value values = dict_new();
    ssize_t count = list_length(names);
    for (ssize_t index = 0; values && index < count; index++) {
        OWNED Value name = retain(list_peek(names, index));
        OWNED Value value = NULL;
        if (value_find_attribute(self, name, &value) < 0) return FAILURE;
        if (value && !dict_set(values, name, value)) return FAILURE;
        if (list_length(names) != count)
            return raise_error(RuntimeError, "__slotnames__ changed size during iteration");
    }
    return take(&values);
}

static Value attribute_state(Value self) {
    const Attributes *attributes = attributes_of(self);
    if (!attributes && (!type_of(self)->own_dict_peek || is_type(self))) return NONE;
    OWNED Value dict = attributes && !attributes->shape->is_dict ? attributes_snapshot(self)
                                                                 : attributes_dict(self);
    return dict && dict_length(dict) == 0 ? NONE : take(&dict);
}

/* With `must_be_whole`, refuses an object that has fields which the state would miss. */
static Value default_state(Value self, bool must_be_whole) {
    Type *type = type_of(self);
    OWNED Value names = slot_names(type);
    if (!names) return FAILURE;
    ssize_t named = names == NONE ? 0 : list_length(names);
    if (must_be_whole && (type->size > sizeof(Object) || type->slot_count > named))
        return raise_error(TypeError, "cannot pickle '%T' object", self);
    OWNED Value state = attribute_state(self);
    if (!state || named == 0) return take(&state);
    OWNED Value values = slot_values(self, names);
    if (!values) return FAILURE;
    return dict_length(values) ? TUPLE(state, values) : take(&state);
}

Value object_getstate(Value self, const Arg *args) {
    return default_state(self, false);
}

static bool is_own_method(Value method, Value self, NativeBody body) {
    const NativeFunction *function = (NativeFunction *)method;
    return has_type(method, &native_function_type) && function->self == self &&
           function->native->body == body;
}

static Value get_state(Value self, bool must_be_whole) {
    bool needs_self;
    OWNED Value method = value_get_method(self, NAME(__getstate__), &needs_self);
    if (!method) return FAILURE;
    if (needs_self)
        return method == type_lookup_peek(&object_type, NAME(__getstate__))
                   ? default_state(self, must_be_whole)
                   : value_call_with_self(method, self, NO_ARGUMENTS);
    if (is_own_method(method, self, object_getstate)) return default_state(self, must_be_whole);
    return value_call(method, NO_ARGUMENTS);
}

Value value_get_state(Value value) {
    return get_state(value, false);
}

static bool unpack_new_arguments(Value pair, Value *positional, Value *keywords) {
    if (!is_tuple(pair))
        return raise_error(TypeError, "__getnewargs_ex__ should return a tuple, not '%T'", pair);
    if (tuple_length(pair) != 2)
        return raise_error(ValueError, "__getnewargs_ex__ should return a tuple of len 2, not %zd",
                           tuple_length(pair));
    *positional = retain(tuple_peek(pair, 0));
    *keywords = retain(tuple_peek(pair, 1));
    if (!is_tuple(*positional))
        return raise_error(
            TypeError,
            "first item of the tuple returned by __getnewargs_ex__ must be a tuple, not '%T'",
            *positional);
    return is_dict(*keywords) ||
           raise_error(
               TypeError,
               "second item of the tuple returned by __getnewargs_ex__ must be a dict, not '%T'",
               *keywords);
}

/* Leaves NULL in what the class does not give. */
static bool get_new_arguments(Value self, Value *positional, Value *keywords) {
    Value method = type_lookup_peek(type_of(self), NAME(__getnewargs_ex__));
    if (method) {
        OWNED Value pair = descriptor_call(method, self, NO_ARGUMENTS);
        return pair && unpack_new_arguments(pair, positional, keywords);
    }
    if (!(method = type_lookup_peek(type_of(self), NAME(__getnewargs__)))) return true;
    if (!(*positional = descriptor_call(method, self, NO_ARGUMENTS))) return false;
    return is_tuple(*positional) ||
           raise_error(TypeError, "__getnewargs__ should return a tuple, not '%T'", *positional);
}

static Value class_then_items(Type *type, Value items) {
    OWNED Value head = TUPLE(as_value(type));
    return head && items ? tuple_type.concat(head, items) : take(&head);
}

static Value dict_item_iterator(Value self) {
    OWNED Value items = value_call_method(self, NAME(items), NO_ARGUMENTS);
    return items ? value_iter(items) : FAILURE;
}

static Value reduce_through_new(Value self) {
    Type *type = type_of(self);
    if (!type_dict_peek(type->native_base)) return FAILURE;
    if (!type->native_base->creator)
        return raise_error(TypeError, "cannot pickle '%T' object", self);
    OWNED Value positional = NULL;
    OWNED Value keywords = NULL;
    if (!get_new_arguments(self, &positional, &keywords)) return FAILURE;
    bool has_keywords = keywords && dict_length(keywords) > 0;
    OWNED Value create = copyreg_function(has_keywords ? NAME(__newobj_ex__) : NAME(__newobj__));
    if (!create) return FAILURE;
    OWNED Value arguments = has_keywords ? TUPLE(as_value(type_of(self)), positional, keywords)
                                         : class_then_items(type_of(self), positional);
    OWNED Value state =
        arguments ? get_state(self, !positional && !is_list(self) && !is_dict(self)) : FAILURE;
    OWNED Value list_items = !state ? FAILURE : is_list(self) ? value_iter(self) : NONE;
    OWNED Value dict_items = !list_items     ? FAILURE
                             : is_dict(self) ? dict_item_iterator(self)
                                             : NONE;
    return dict_items ? TUPLE(create, arguments, state, list_items, dict_items) : FAILURE;
}

Value object_reduce(Value self, const Arg *args) {
    return call_copyreg(NAME(_reduce_ex), ARGUMENTS(self, small_int(0)));
}

Value object_reduce_ex(Value self, const Arg *args) {
    Value found = type_lookup_peek(type_of(self), NAME(__reduce__));
    if (found && found != type_lookup_peek(&object_type, NAME(__reduce__)))
        return value_call_method(self, NAME(__reduce__), NO_ARGUMENTS);
    if (args[0].integer >= 2) return reduce_through_new(self);
    return call_copyreg(NAME(_reduce_ex), ARGUMENTS(self, small_int(args[0].integer)));
}
