/* _typing: the types of type parameters, for the typing module. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/typing/substitution.h"

static Value identity(Value module, const Arg *args) {
    return retain(args[0].value);
}

static bool initialize(Value module) {
    return module_add_steal(module, "Generic", retain_optional(generic_class_peek())) &&
           module_add_steal(module, "NoDefault", retain_object(&no_default_object));
}

static const NativeDef functions[] = {
    {"_idfunc(x, /)", identity, "Return the argument."},
    {0},
};

static Type *const types[] = {
    &type_variable_type,
    &type_variable_tuple_type,
    &parameter_specification_type,
    &specification_args_type,
    &specification_kwargs_type,
    &type_alias_type,
    NULL,
};

DEFINE_MODULE(typing) = {
    .name = "_typing",
    .doc = "The built-in part of the typing module.",
    .functions = functions,
    .types = types,
    .initialize = initialize,
};
