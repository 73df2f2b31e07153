/* typing.Generic, the base of classes with type parameters.
 *
 * The typing module supplies its behaviour. Without the standard library such classes still work:
 * subscripting one gives a plain GenericAlias, whose arguments nothing checks. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/class.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"
#include "pyvm/objects/typing/substitution.h"
#include "pyvm/objects/typing/typing.h"

/* NULL with nothing raised if there is no standard library. */
static Value typing_helper(const char *name) {
    Value helper = import_attribute("typing", name);
    if (!helper) error_catch(ModuleNotFoundError);
    return helper;
}

static Value generic_subscript(Value self, const Arg *args) {
    OWNED Value helper = typing_helper("_generic_class_getitem");
    if (helper) return value_call(helper, ARGUMENTS(args[0].value, args[1].value));
    return error_pending() ? FAILURE : generic_alias_new(args[0].value, args[1].value);
}

static Value generic_init_subclass(Value self, const Arg *args) {
    OWNED Value helper = typing_helper("_generic_init_subclass");
    if (helper) return value_call_with_keywords(helper, args[0].rest, args[1].value);
    if (error_pending()) return FAILURE;
    Value class = args[0].rest->count > 0 ? args[0].rest->items[0] : NONE;
    bool needs_self;
    OWNED Value parameters = value_get_attribute(class, NAME(__type_params__));
    if (!parameters || !value_set_attribute(class, NAME(__parameters__), parameters))
        return FAILURE;
    OWNED Value next =
        super_get_method(generic_class_peek(), class, NAME(__init_subclass__), &needs_self);
    return next ? value_call_with_keywords(next, NO_ARGUMENTS, args[1].value) : FAILURE;
}

static Value class_method(const NativeDef *definition) {
    OWNED Value function = native_function_new(definition, NULL);
    return function ? classmethod_new(function) : FAILURE;
}

/* A heap type, because pickle would take a built-in base for the holder of an instance's state. */
Value generic_class_peek(void) {
    static const NativeDef subscript = {"__class_getitem__(cls, params)", generic_subscript,
                                        "Return an alias of the class with type arguments."};
    static const NativeDef init_subclass = {"__init_subclass__(*args, **kwargs)",
                                            generic_init_subclass,
                                            "Record the type parameters of a new subclass."};
    static Value generic;
    if (generic) return generic;
    OWNED Value namespace = value_build(
        "{vvvsv()vVvV}", NAME(__module__), NAME(typing), NAME(__doc__),
        "The base of classes that take type arguments.", NAME(__slots__), NAME(__class_getitem__),
        class_method(&subscript), NAME(__init_subclass__), class_method(&init_subclass));
    generic =
        namespace ? class_new(&type_type, NAME(Generic), EMPTY_TUPLE, namespace, NULL) : FAILURE;
    return generic && type_store(as_type(generic), NAME(__slots__), NULL) >= 0 ? generic : FAILURE;
}

Value intrinsic_subscript_generic(Value parameters) {
    if (!is_tuple(parameters)) return raise_error(SystemError, "type parameters must be a tuple");
    Value generic = generic_class_peek();
    OWNED Value alias_class = generic ? typing_helper("_GenericAlias") : FAILURE;
    if (!alias_class) return error_pending() ? FAILURE : generic_alias_new(generic, parameters);
    OWNED Value arguments = parameters_unpacked(parameters);
    return arguments ? value_call(alias_class, ARGUMENTS(generic, arguments)) : FAILURE;
}

Value intrinsic_set_function_type_parameters(Value function, Value parameters) {
    if (!is_function(function) || !is_tuple(parameters))
        return raise_error(SystemError, "type parameters must be a tuple, for a function");
    replace(&as_function(function)->type_parameters, parameters);
    return retain(function);
}
