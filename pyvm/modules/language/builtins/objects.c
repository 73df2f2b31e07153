/* The built-in functions that ask about any object, its attributes, or the running scope. */
#include "pyvm/interp/interpreter.h"
#include "pyvm/modules/language/builtins/builtins.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/core/classes/class.h"
#include "pyvm/runtime/audit.h"

static Value builtin_build_class(Value module, const Arg *args) {
    return class_build(args[0].rest, interpreter_run_body);
}

static Value builtin_len(Value module, const Arg *args) {
    return int_or_failure(value_length(args[0].value));
}

static Value builtin_repr(Value module, const Arg *args) {
    return value_repr(args[0].value);
}

static Value builtin_ascii(Value module, const Arg *args) {
    return value_ascii(args[0].value);
}

static Value builtin_format(Value module, const Arg *args) {
    return value_format(args[0].value, args[1].value);
}

static Value builtin_hash(Value module, const Arg *args) {
    int64_t hash = item_hash(args[0].value);
    return hash == -1 ? FAILURE : int_from(hash);
}

static Value builtin_id(Value module, const Arg *args) {
    OWNED Value identity = int_from_unsigned(value_bits(args[0].value));
    if (LIKELY(!audit_is_active())) return take(&identity);
    return identity && audit("builtins.id", "(v)", identity) ? take(&identity) : FAILURE;
}

static Value builtin_callable(Value module, const Arg *args) {
    return bool_from(value_is_callable(args[0].value));
}

static Value builtin_isinstance(Value module, const Arg *args) {
    return bool_or_failure(value_is_instance(args[0].value, args[1].value));
}

static Value builtin_issubclass(Value module, const Arg *args) {
    return bool_or_failure(value_is_subclass(args[0].value, args[1].value));
}

/* Interned if that is allowed, which is what the caches of attributes are keyed by. */
static Value attribute_name(Value name) {
    if (!is_str(name))
        return raise_error(TypeError, "attribute name must be string, not '%T'", name);
    if (as_str(name)->is_interned || !is_exact_str(name)) return retain(name);
    return str_intern_steal(retain(name));
}

static Value builtin_getattr(Value module, const Arg *args) {
    OWNED Value name = attribute_name(args[1].value);
    if (!name) return FAILURE;
    if (!args[2].value) return value_get_attribute(args[0].value, name);
    Value attribute;
    return value_find_attribute(args[0].value, name, &attribute) ? attribute
                                                                 : retain(args[2].value);
}

static Value builtin_hasattr(Value module, const Arg *args) {
    OWNED Value name = attribute_name(args[1].value);
    OWNED Value attribute = NULL;
    return name ? bool_or_failure(value_find_attribute(args[0].value, name, &attribute)) : FAILURE;
}

static Value builtin_setattr(Value module, const Arg *args) {
    OWNED Value name = attribute_name(args[1].value);
    return none_or_failure(name && value_set_attribute(args[0].value, name, args[2].value));
}

static Value builtin_delattr(Value module, const Arg *args) {
    OWNED Value name = attribute_name(args[1].value);
    return none_or_failure(name && value_delete_attribute(args[0].value, name));
}

static Value builtin_globals(Value module, const Arg *args) {
    return retain_or_none(current_globals_peek());
}

static Value builtin_locals(Value module, const Arg *args) {
    if (!current_thread->frame) return raise_error(SystemError, "frame does not exist");
    return frame_locals(thread_frame(current_thread));
}

static Value builtin_vars(Value module, const Arg *args) {
    if (!args[0].value) return builtin_locals(module, args);
    Value dict;
    if (value_find_attribute(args[0].value, NAME(__dict__), &dict)) return dict;
    return raise_error(TypeError, "vars() argument must have __dict__ attribute");
}

static Value builtin_dir(Value module, const Arg *args) {
    if (args[0].value) return value_dir(args[0].value);
    OWNED Value locals = builtin_locals(module, args);
    OWNED Value keys = locals ? value_call_method(locals, NAME(keys), NO_ARGUMENTS) : FAILURE;
    OWNED Value names = keys ? list_from_iterable(keys) : FAILURE;
    return names && list_sort(names, NULL, false) ? take(&names) : FAILURE;
}

const NativeDef builtin_object_functions[] = {
    {"__build_class__(...)", builtin_build_class, "Make a class, as the class statement does."},
    {"len(obj, /)", builtin_len, "Return how many items a container has."},
    {"repr(obj, /)", builtin_repr, "Return the text that shows an object to a programmer."},
    {"ascii(obj, /)", builtin_ascii, "Return repr() with escapes for all that is not ASCII."},
    {"format(value, format_spec: str = '', /)", builtin_format,
     "Return a value as text, laid out by a specification."},
    {"hash(obj, /)", builtin_hash, "Return the number by which dicts and sets place an object."},
    {"id(obj, /)", builtin_id, "Return a number that no other living object has."},
    {"callable(obj, /)", builtin_callable, "Say whether an object can be called."},
    {"isinstance(obj, class_or_tuple, /)", builtin_isinstance,
     "Say whether an object is an instance of a class, or of any of several."},
    {"issubclass(cls, class_or_tuple, /)", builtin_issubclass,
     "Say whether a class derives from another, or from any of several."},
    {"getattr(object, name, default=?, /)", builtin_getattr,
     "Return an attribute by name, or the default if it is missing and one is given."},
    {"hasattr(obj, name, /)", builtin_hasattr, "Say whether an object has an attribute."},
    {"setattr(obj, name, value, /)", builtin_setattr, "Set an attribute by name."},
    {"delattr(obj, name, /)", builtin_delattr, "Delete an attribute by name."},
    {"globals()", builtin_globals, "Return the dict of the running module's variables."},
    {"locals()", builtin_locals, "Return a mapping of the running scope's variables."},
    {"vars(object=?, /)", builtin_vars, "Return an object's __dict__, or without one locals()."},
    {"dir(object=?, /)", builtin_dir,
     "Return the sorted names of an object's attributes, or of the running scope's variables."},
    {0},
};
