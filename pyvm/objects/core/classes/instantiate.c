/* Calling a class: __new__, then __init__.
 *
 * Whichever built-in __new__ a class finds, the one that runs is that of the type whose layout it
 * has, since no other could fill in the instance. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/functions/descriptors.h"

/* NULL, with nothing raised, if Python code cannot make instances. */
static Native *creator_of(const Type *type) {
    Type *native = type->native_base;
    return LIKELY(native->dict) || type_dict_peek(native) ? native->creator : NULL;
}

static Value create_builtin(Type *type, const Call *call) {
    bool is_plain = type->native_base == &object_type &&
                    (type->flags & (TYPE_ABSTRACT | TYPE_BASE)) == TYPE_BASE;
    if (is_plain && call->count == 0 && !call->keywords) return object_new(type);
    Native *creator = creator_of(type);
    bool is_complete = !(type->flags & TYPE_HEAP) || type->flags & TYPE_BASE;
    if (LIKELY(creator && is_complete)) return native_call(creator, as_value(type), call);
    return error_pending() ? FAILURE
                           : raise_error(TypeError, "cannot create '%s' instances", type->name);
}

static Value checked_new(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    const char *name = as_type(self)->name;
    if (call->count == 0) return raise_error(TypeError, "%s.__new__(): not enough arguments", name);
    if (!is_type(call->items[0]))
        return raise_error(TypeError, "%s.__new__(X): X is not a type object (%T)", name,
                           call->items[0]);
    Type *type = as_type(call->items[0]);
    if (!is_subtype(type, as_type(self)))
        return raise_error(TypeError, "%s.__new__(%s): %s is not a subtype of %s", name, type->name,
                           type->name, name);
    const Native *creator = creator_of(type);
    if (!creator && error_pending()) return FAILURE;
    if (!creator || creator->body != as_type(self)->creator->body)
        return raise_error(TypeError, "%s.__new__(%s) is not safe, use %s.__new__()", name,
                           type->name, type->native_base->name);
    return create_builtin(type, ARGUMENTS_AFTER_FIRST(call));
}

static const NativeDef new_definition = {"__new__(...)", checked_new,
                                         "Make an instance of the given class."};

Value builtin_new_function(Type *owner) {
    Native *native = native_for(&new_definition, NULL);
    return native ? native_bind(native, as_value(owner)) : FAILURE;
}

bool is_builtin_new(Value function) {
    return function && has_type(function, &native_function_type) &&
           ((NativeFunction *)function)->native->body == checked_new;
}

static bool has_object_new(Type *type) {
    return type->native_base == &object_type &&
           is_builtin_new(type_lookup_peek(type, NAME(__new__)));
}

static bool is_object_init(Value method) {
    return !method || (has_type(method, &slot_wrapper_type) && ((NativeMethod *)method)->native &&
                       ((NativeMethod *)method)->native->body == object_initialize);
}

static bool has_object_init(Type *type) {
    return is_object_init(type_lookup_peek(type, NAME(__init__)));
}

bool type_has_plain_new(Type *type) {
    return type->header.type->call == class_call && has_object_new(type) &&
           (type->flags & (TYPE_ABSTRACT | TYPE_BASE)) == TYPE_BASE;
}

static COLD Value refuse_abstract(Type *type) {
    OWNED Value methods = value_get_attribute(as_value(type), NAME(__abstractmethods__));
    OWNED Value names = methods ? list_from_iterable(methods) : FAILURE;
    if (!names || !list_sort(names, NULL, false)) return FAILURE;
    OWNED Value joined = str_join_array(LITERAL("', '"), as_list(names)->items, list_length(names));
    if (!joined) return FAILURE;
    return raise_error(
        TypeError,
        "Can't instantiate abstract class %s without an implementation for abstract method%s '%U'",
        type->name, plural(list_length(names)), joined);
}

Value object_create(Value class, const Arg *args) {
    Type *type = as_type(class);
    if (args[0].rest->count > 0 || args[0].rest->keywords) {
        if (!has_object_new(type))
            return raise_error(
                TypeError, "object.__new__() takes exactly one argument (the type to instantiate)");
        if (has_object_init(type))
            return raise_error(TypeError, "%s() takes no arguments", type->name);
    }
    return UNLIKELY(type->flags & TYPE_ABSTRACT) ? refuse_abstract(type) : object_new(type);
}

Value create_empty_instance(Value type, const Arg *args) {
    return object_new(as_type(type));
}

Value object_initialize(Value self, const Arg *args) {
    Type *type = type_of(self);
    if (args[0].rest->count == 0 && !args[0].rest->keywords) return NONE;
    if (has_object_init(type) && !has_object_new(type)) return NONE;
    return raise_error(TypeError,
                       "%s.__init__() takes exactly one argument (the instance to initialize)",
                       has_object_init(type) ? type->name : "object");
}

static Value create_instance(Type *type, const Call *call) {
    Value found = type_lookup_peek(type, NAME(__new__));
    if (!found ||
        (is_builtin_new(found) && is_subtype(type, as_type(((NativeFunction *)found)->self))))
        return create_builtin(type, call);
    bool is_static = has_type(found, &staticmethod_type) && ((MethodWrapper *)found)->callable;
    OWNED Value create = is_static ? retain(((MethodWrapper *)found)->callable)
                                   : value_get_attribute(as_value(type), NAME(__new__));
    return create ? value_call_with_self(create, as_value(type), call) : FAILURE;
}

Value class_call(Value self, const Call *call) {
    Type *type = as_type(self);
    if (type->construct) {
        Value result = type->construct(call);
        if (result != NOT_IMPLEMENTED) return result;
    }
    if (type->flags & TYPE_IS_EXCEPTION && !call->keywords && exception_class_is_plain(type))
        return exception_construct(type, call);
    OWNED Value instance = create_instance(type, call);
    if (!instance || !is_instance(instance, type)) return take(&instance);
    Value initialize = type_lookup_peek(type_of(instance), NAME(__init__));
    if (is_object_init(initialize)) return take(&instance);
    OWNED Value result = descriptor_call(initialize, instance, call);
    if (result == NONE) return take(&instance);
    return result ? raise_error(TypeError, "__init__() should return None, not '%T'", result)
                  : FAILURE;
}
