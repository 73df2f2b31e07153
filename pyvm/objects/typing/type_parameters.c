/* TypeVar, ParamSpec and TypeVarTuple, which share one struct. */
#include "pyvm/objects/typing/deferred.h"
#include "pyvm/objects/typing/substitution.h"
#include "pyvm/objects/typing/typing.h"

#define NO_DEFAULT ((Value)&no_default_object)

typedef struct TypeParameter {
    Object header;
    Value name;
    Deferred bound, constraints, fallback;
    bool is_covariant, is_contravariant, infers_variance;
} TypeParameter;

static TypeParameter *as_parameter(Value value) {
    return (TypeParameter *)value;
}

Value calling_module_name(void) {
    Value globals = current_globals_peek();
    return retain_or_none(globals ? dict_peek_name(globals, NAME(__name__)) : NULL);
}

static TypeParameter *parameter_new(Type *type, Value name) {
    TypeParameter *parameter = object_new(type);
    if (parameter) parameter->name = retain(name);
    return parameter;
}

static Value inferred_parameter(Type *type, Value name, Value bound, Value constraints) {
    if (!is_str(name)) return raise_error(SystemError, "a type parameter's name must be a str");
    TypeParameter *parameter = parameter_new(type, name);
    if (!parameter) return FAILURE;
    parameter->infers_variance = type != &type_variable_tuple_type;
    parameter->bound.evaluate = retain_optional(bound);
    parameter->constraints.evaluate = retain_optional(constraints);
    return as_value(parameter);
}

Value intrinsic_type_variable(Value name) {
    return inferred_parameter(&type_variable_type, name, NULL, NULL);
}

Value intrinsic_type_variable_with_bound(Value name, Value evaluate) {
    return inferred_parameter(&type_variable_type, name, evaluate, NULL);
}

Value intrinsic_type_variable_with_constraints(Value name, Value evaluate) {
    return inferred_parameter(&type_variable_type, name, NULL, evaluate);
}

Value intrinsic_parameter_specification(Value name) {
    return inferred_parameter(&parameter_specification_type, name, NULL, NULL);
}

Value intrinsic_type_variable_tuple(Value name) {
    return inferred_parameter(&type_variable_tuple_type, name, NULL, NULL);
}

Value intrinsic_set_type_parameter_default(Value parameter, Value evaluate) {
    if (!has_type(parameter, &type_variable_type) &&
        !has_type(parameter, &parameter_specification_type) &&
        !has_type(parameter, &type_variable_tuple_type))
        return raise_error(TypeError, "Expected a type param, got %R", parameter);
    replace(&as_parameter(parameter)->fallback.evaluate, evaluate);
    return retain(parameter);
}

/* A parameter that a call made. `variance` is covariant, contravariant and infer_variance. */
static TypeParameter *declared_parameter(Value type, Value name, Value fallback, Value bound,
                                         const Arg *variance) {
    if (variance && variance[0].truth && variance[1].truth)
        return raise_error(ValueError, "Bivariant types are not supported.");
    if (variance && variance[2].truth && (variance[0].truth || variance[1].truth))
        return raise_error(ValueError, "Variance cannot be specified with infer_variance.");
    OWNED TypeParameter *parameter = parameter_new(as_type(type), name);
    OWNED Value module = calling_module_name();
    if (!parameter || !value_set_attribute(as_value(parameter), NAME(__module__), module))
        return NULL;
    parameter->fallback.value = retain_optional(fallback);
    if (variance) {
        parameter->is_covariant = variance[0].truth;
        parameter->is_contravariant = variance[1].truth;
        parameter->infers_variance = variance[2].truth;
    }
    if (bound && !(parameter->bound.value =
                       import_and_call("typing", "_type_check",
                                       ARGUMENTS(bound, LITERAL("Bound must be a type.")))))
        return NULL;
    return take(&parameter);
}

static Value variable_create(Value type, const Arg *args) {
    OWNED TypeParameter *parameter =
        declared_parameter(type, args[0].value, args[3].value, args[2].value, args + 4);
    if (!parameter) return FAILURE;
    const Call *constraints = args[1].rest;
    if (constraints->count == 1)
        return raise_error(TypeError, "A single constraint is not allowed");
    if (constraints->count > 0 && args[2].value)
        return raise_error(TypeError, "Constraints cannot be combined with bound=...");
    parameter->constraints.value = call_positional_tuple(constraints);
    return parameter->constraints.value ? as_value(take(&parameter)) : FAILURE;
}

static Value specification_create(Value type, const Arg *args) {
    return as_value(
        declared_parameter(type, args[0].value, args[2].value, args[1].value, args + 3));
}

static Value variadic_create(Value type, const Arg *args) {
    return as_value(declared_parameter(type, args[0].value, args[1].value, NULL, NULL));
}

static Value parameter_repr(Value self) {
    const TypeParameter *parameter = as_parameter(self);
    if (parameter->infers_variance || has_type(self, &type_variable_tuple_type))
        return retain(parameter->name);
    return str_printf("%c%U",
                      parameter->is_covariant       ? '+'
                      : parameter->is_contravariant ? '-'
                                                    : '~',
                      parameter->name);
}

static Value parameter_bound(Value self) {
    return deferred_get(&as_parameter(self)->bound, NONE);
}

static Value parameter_constraints(Value self) {
    return deferred_get(&as_parameter(self)->constraints, EMPTY_TUPLE);
}

static Value parameter_default(Value self) {
    return deferred_get(&as_parameter(self)->fallback, NO_DEFAULT);
}

static Value parameter_has_default(Value self, const Arg *args) {
    const Deferred *fallback = &as_parameter(self)->fallback;
    return bool_from(fallback->evaluate || (fallback->value && fallback->value != NO_DEFAULT));
}

static Value parameter_or(Value left, Value right) {
    return import_and_call("typing", "_make_union", ARGUMENTS(left, right));
}

Value reduce_by_name(Value self, const Arg *args) {
    return value_get_attribute(self, NAME(__name__));
}

static Value refuse_as_base(Value self, const Arg *args) {
    return raise_error(TypeError, "Cannot subclass an instance of %s",
                       type_short_name(type_of(self)));
}

static bool add_module_name(Value dict) {
    return dict_set(dict, NAME(__module__), NAME(typing));
}

static Value variable_substitute(Value self, const Arg *args) {
    return import_and_call("typing", "_typevar_subst", ARGUMENTS(self, args[0].value));
}

/* Adds the default, if this variable is the first for which there is no argument. */
static Value variable_prepare(Value self, const Arg *args) {
    Value alias = args[0].value, arguments = args[1].value;
    OWNED Value parameters = value_get_attribute(alias, NAME(__parameters__));
    OWNED Value position =
        parameters ? value_call_method(parameters, NAME(index), ARGUMENTS(self)) : FAILURE;
    ssize_t index, count;
    if (!position || !value_to_ssize(position, OverflowError, &index) ||
        (count = value_length(arguments)) < 0)
        return FAILURE;
    if (index < count) return retain(arguments);
    if (index > count || parameter_has_default(self, NULL) == FALSE)
        return raise_error(TypeError, "Too few arguments for %S; actual %zd, expected at least %zd",
                           alias, count, index + 1);
    OWNED Value extra = value_build("(V)", parameter_default(self));
    return extra ? value_binary(OPERATOR_ADD, arguments, extra) : FAILURE;
}

static Value specification_substitute(Value self, const Arg *args) {
    return import_and_call("typing", "_paramspec_subst", ARGUMENTS(self, args[0].value));
}

static Value specification_prepare(Value self, const Arg *args) {
    return import_and_call("typing", "_paramspec_prepare_subst",
                           ARGUMENTS(self, args[0].value, args[1].value));
}

static Value variadic_substitute(Value self, const Arg *args) {
    return raise_error(TypeError, "Substitution of bare TypeVarTuple is not supported");
}

static Value variadic_prepare(Value self, const Arg *args) {
    return import_and_call("typing", "_typevartuple_prepare_subst",
                           ARGUMENTS(self, args[0].value, args[1].value));
}

static Value variadic_unpacked(Value self) {
    OWNED Value unpack = import_attribute("typing", "Unpack");
    return unpack ? value_get_item(unpack, self) : FAILURE;
}

static Value variadic_iter(Value self) {
    OWNED Value items = value_build("(V)", variadic_unpacked(self));
    return items ? value_iter(items) : FAILURE;
}

Value parameters_unpacked(Value parameters) {
    OWNED Value result = tuple_from_array(tuple_items(parameters), tuple_length(parameters));
    for (ssize_t index = 0; result && index < tuple_length(result); index++) {
        if (!has_type(tuple_peek(result, index), &type_variable_tuple_type)) continue;
        Value unpacked = variadic_unpacked(tuple_peek(result, index));
        if (!unpacked) return FAILURE;
        replace_steal(&tuple_items(result)[index], unpacked);
    }
    return take(&result);
}

/* P.args or P.kwargs. */
typedef struct SpecificationPart {
    Object header;
    Value origin;
} SpecificationPart;

static Value part_new(Type *type, Value origin) {
    SpecificationPart *part = object_new(type);
    if (part) part->origin = retain(origin);
    return as_value(part);
}

static Value part_create(Value type, const Arg *args) {
    return part_new(as_type(type), args[0].value);
}

static Value part_repr(Value self) {
    Value origin = ((SpecificationPart *)self)->origin;
    const char *suffix = has_type(self, &specification_args_type) ? "args" : "kwargs";
    if (!has_type(origin, &parameter_specification_type))
        return str_printf("%R.%s", origin, suffix);
    return str_printf("%U.%s", as_parameter(origin)->name, suffix);
}

static Value part_compare(Value self, Value other, Relation relation) {
    if (type_of(self) != type_of(other) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    return value_compare(((SpecificationPart *)self)->origin, ((SpecificationPart *)other)->origin,
                         relation);
}

static Value specification_args(Value self) {
    return part_new(&specification_args_type, self);
}

static Value specification_kwargs(Value self) {
    return part_new(&specification_kwargs_type, self);
}

#define MRO_ENTRIES_METHOD                                                                         \
    { "__mro_entries__(bases, /)", refuse_as_base, "Raise TypeError." }
#define VARIANCE                                                                                   \
    "covariant: bool = False, contravariant: bool = False, infer_variance: bool = False"
#define PARAMETER_METHODS(kind)                                                                    \
    {"__typing_subst__(arg, /)", kind##_substitute, "Check the argument that replaces it."},       \
        {"__typing_prepare_subst__(alias, args, /)", kind##_prepare,                               \
         "Line an alias's arguments up with its parameters."},                                     \
        {"has_default()", parameter_has_default, "Say whether it has a default."},                 \
        {"__reduce__()", reduce_by_name, "Return the name under which pickle finds it."},          \
        MRO_ENTRIES_METHOD

static const NativeDef variable_methods[] = {
    {"__new__(name: str, *constraints, bound: ? = None, default=?, " VARIANCE ")", variable_create},
    PARAMETER_METHODS(variable),
    {0},
};

static const NativeDef specification_methods[] = {
    {"__new__(name: str, *, bound: ? = None, default=?, " VARIANCE ")", specification_create},
    PARAMETER_METHODS(specification),
    {0},
};

static const NativeDef variadic_methods[] = {
    {"__new__(name: str, *, default=?)", variadic_create},
    PARAMETER_METHODS(variadic),
    {0},
};

static const NativeDef part_methods[] = {
    {"__new__(origin)", part_create},
    MRO_ENTRIES_METHOD,
    {0},
};

static const PropertyDef variable_properties[] = {
    {"__bound__", parameter_bound},
    {"__constraints__", parameter_constraints},
    {"__default__", parameter_default},
    {0},
};

static const PropertyDef specification_properties[] = {
    {"__bound__", parameter_bound},
    {"__default__", parameter_default},
    {"args", specification_args, NULL, "Stands for the positional arguments."},
    {"kwargs", specification_kwargs, NULL, "Stands for the keyword arguments."},
    {0},
};

static const PropertyDef variadic_properties[] = {
    {"__default__", parameter_default},
    {0},
};

static const MemberDef variant_members[] = {
    {"__name__", offsetof(TypeParameter, name)},
    {"__covariant__", offsetof(TypeParameter, is_covariant), MEMBER_BOOL},
    {"__contravariant__", offsetof(TypeParameter, is_contravariant), MEMBER_BOOL},
    {"__infer_variance__", offsetof(TypeParameter, infers_variance), MEMBER_BOOL},
    {0},
};

static const MemberDef variadic_members[] = {
    {"__name__", offsetof(TypeParameter, name)},
    {0},
};

static const MemberDef part_members[] = {
    {"__origin__", offsetof(SpecificationPart, origin)},
    {0},
};

#define PARAMETER_FIELDS(kind)                                                                     \
    .flags = TYPE_ATTRIBUTES | TYPE_WEAKREFS, .size = sizeof(TypeParameter),                       \
    .references = FIELDS(TypeParameter, name, fallback.evaluate), .repr = parameter_repr,          \
    .methods = kind##_methods, .properties = kind##_properties, .add_constants = add_module_name

DEFINE_TYPE(type_variable_type) = {
    TYPE_HEADER("typing.TypeVar"),
    PARAMETER_FIELDS(variable),
    .doc = "A type variable, as the T in `class Box[T]`.",
    .binary[OPERATOR_OR] = parameter_or,
    .members = variant_members,
};

DEFINE_TYPE(parameter_specification_type) = {
    TYPE_HEADER("typing.ParamSpec"),
    PARAMETER_FIELDS(specification),
    .doc = "A variable for a callable's parameters, as the P in `class Task[**P]`.",
    .binary[OPERATOR_OR] = parameter_or,
    .members = variant_members,
};

DEFINE_TYPE(type_variable_tuple_type) = {
    TYPE_HEADER("typing.TypeVarTuple"),
    PARAMETER_FIELDS(variadic),
    .doc = "A variable for any number of types, as the Ts in `class Row[*Ts]`.",
    .iter = variadic_iter,
    .members = variadic_members,
};

#define PART_FIELDS                                                                                \
    .flags = TYPE_WEAKREFS, .size = sizeof(SpecificationPart),                                     \
    .references = FIELDS(SpecificationPart, origin, origin), .repr = part_repr,                    \
    .compare = part_compare, .methods = part_methods, .members = part_members,                     \
    .add_constants = add_module_name

DEFINE_TYPE(specification_args_type) = {
    TYPE_HEADER("typing.ParamSpecArgs"),
    PART_FIELDS,
    .doc = "The positional arguments of a ParamSpec.",
};

DEFINE_TYPE(specification_kwargs_type) = {
    TYPE_HEADER("typing.ParamSpecKwargs"),
    PART_FIELDS,
    .doc = "The keyword arguments of a ParamSpec.",
};
