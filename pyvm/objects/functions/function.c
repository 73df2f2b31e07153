/* function: code with its globals, defaults and closure. */
#include "pyvm/objects/functions/function.h"

#include "lib/code/flags.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/functions/code_parts.h"

void (*function_watcher)(Function *function);

static ALWAYS_INLINE Value global_peek(Value globals, Value name) {
    DictEntry *entry;
    if (UNLIKELY(!dict_glance(globals, name, &entry))) return dict_peek_name(globals, name);
    return entry ? entry->value : NULL;
}

static Value builtins_of_peek(Value globals) {
    Value builtins = global_peek(globals, NAME(__builtins__));
    if (!builtins) return current_builtins_peek();
    return is_module(builtins) ? module_dict_peek(builtins) : builtins;
}

Value function_new(Value code, Value globals) {
    Function *function = collector_allocate(sizeof(Function) + sizeof(Attributes) + sizeof(Value));
    if (!function) return FAILURE;
    *function = (Function){{1, &function_type}, retain_object(code), retain(globals)};
    attributes_initialize((Attributes *)(function + 1), &function_type);
    function->builtins = retain_optional(builtins_of_peek(globals));
    function->module = retain_optional(global_peek(globals, NAME(__name__)));
    return as_value(function);
}

static void function_destroy(Object *self) {
    Function *function = (Function *)self;
    Attributes *attributes = (Attributes *)(function + 1);
    if (attributes->shape->count) attributes_clear(attributes);
        /* Each field is mostly set, or mostly not, which a branch of its own predicts. */
#pragma GCC unroll 12
    for (Value *field = (Value *)&function->code; field <= &function->type_parameters; field++)
        release(*field);
    collector_free(self);
}

static bool check_closure(Code *code, Value closure) {
    if (!code_load(code)) return false;
    if (closure && !is_tuple(closure))
        return raise_error(TypeError, "arg 5 (closure) must be None or tuple");
    if (!closure && code->free_count)
        return raise_error(TypeError, "arg 5 (closure) must be tuple");
    ssize_t length = closure ? tuple_length(closure) : 0;
    if (length != code->free_count)
        return raise_error(ValueError, "%U requires closure of length %d, not %zd", code->name,
                           code->free_count, length);
    for (ssize_t index = 0; index < length; index++)
        if (!has_type(tuple_peek(closure, index), &cell_type))
            return raise_error(TypeError, "arg 5 (closure) expected cell, found %T",
                               tuple_peek(closure, index));
    return true;
}

static Value function_create(Value type, const Arg *args) {
    Value code = args[0].value, name = args[2].value, defaults = args[3].value;
    Value closure = args[4].value, keyword_defaults = args[5].value;
    if (!is_code(code))
        return raise_error(TypeError, "function() argument 'code' must be code, not %T", code);
    if (name && !is_str(name)) return raise_error(TypeError, "arg 3 (name) must be None or string");
    if (defaults && !is_tuple(defaults))
        return raise_error(TypeError, "arg 4 (defaults) must be None or tuple");
    if (keyword_defaults && !is_dict(keyword_defaults))
        return raise_error(TypeError, "arg 6 (kwdefaults) must be None or dict");
    if (!check_closure(as_code(code), closure) || !audit("function.__new__", "v", code))
        return FAILURE;
    Function *function = as_function(function_new(code, args[1].value));
    if (!function) return FAILURE;
    function->name = retain_optional(name);
    function->defaults = retain_optional(defaults);
    function->closure = retain_optional(closure);
    function->keyword_defaults = retain_optional(keyword_defaults);
    return as_value(function);
}

static Value function_get(Value self, Value instance, Value owner) {
    return instance && instance != NONE ? method_new(self, instance) : retain(self);
}

static Value function_repr(Value self) {
    return str_printf("<function %U at %p>", function_qualified_name_peek(as_function(self)), self);
}

static Value get_doc(Value self) {
    const Function *function = as_function(self);
    if (function->doc) return retain(function->doc);
    return code_decode_doc(function->code) ? retain_or_none(function->code->doc) : FAILURE;
}

static bool set_doc(Value self, Value value) {
    replace(&as_function(self)->doc, value ? value : NONE);
    return true;
}

/* Changes what a call of the function does. None counts as absent. */
static bool replace_call_part(Value self, const char *name, Value *field, Value value) {
    if (value == NONE) value = NULL;
    if (value ? !audit("object.__setattr__", "vsv", self, name, value)
              : !audit("object.__delattr__", "vs", self, name))
        return false;
    if (function_watcher) function_watcher(as_function(self));
    replace(field, value);
    return true;
}

static Value read_call_part(Value self, const char *name, const Value *field) {
    return audit("object.__getattr__", "vs", self, name) ? retain_or_none(*field) : FAILURE;
}

static Value get_code(Value self) {
    return read_call_part(self, "__code__", (Value *)&as_function(self)->code);
}

static bool set_code(Value self, Value value) {
    Function *function = as_function(self);
    if (!value || !is_code(value))
        return raise_error(TypeError, "__code__ must be set to a code object");
    if (!code_load(as_code(value))) return false;
    ssize_t cell_count = function->closure ? tuple_length(function->closure) : 0;
    if (cell_count != as_code(value)->free_count)
        return raise_error(ValueError, "%U() requires a code object with %zd free vars, not %d",
                           function_name_peek(function), cell_count, as_code(value)->free_count);
    if ((function->code->flags ^ as_code(value)->flags) &
            (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR) &&
        !warn(DeprecationWarning, 1,
              "Assigning a code object of non-matching type is deprecated "
              "(e.g., from a generator to a plain function)"))
        return false;
    Value doc = get_doc(self);
    if (!doc) return false;
    replace_steal(&function->doc, doc);
    replace(&function->name, function_name_peek(function));
    replace(&function->qualified_name, function_qualified_name_peek(function));
    return replace_call_part(self, "__code__", (Value *)&function->code, value);
}

static Value get_defaults(Value self) {
    return read_call_part(self, "__defaults__", &as_function(self)->defaults);
}

static bool set_defaults(Value self, Value value) {
    if (value && value != NONE && !is_tuple(value))
        return raise_error(TypeError, "__defaults__ must be set to a tuple object");
    return replace_call_part(self, "__defaults__", &as_function(self)->defaults, value);
}

static Value get_keyword_defaults(Value self) {
    return read_call_part(self, "__kwdefaults__", &as_function(self)->keyword_defaults);
}

static bool set_keyword_defaults(Value self, Value value) {
    if (value && value != NONE && !is_dict(value))
        return raise_error(TypeError, "__kwdefaults__ must be set to a dict object");
    return replace_call_part(self, "__kwdefaults__", &as_function(self)->keyword_defaults, value);
}

static Value get_annotations(Value self) {
    Value *field = &as_function(self)->annotations;
    if (!*field || is_tuple(*field)) {
        OWNED Value pairs = retain(*field ? *field : EMPTY_TUPLE);
        Value dict = dict_from_pairs(tuple_items(pairs), tuple_length(pairs) / 2);
        if (!dict) return FAILURE;
        replace_steal(field, dict);
    }
    return retain(*field);
}

static bool set_annotations(Value self, Value value) {
    if (value == NONE) value = NULL;
    if (value && !is_dict(value))
        return raise_error(TypeError, "__annotations__ must be set to a dict object");
    replace(&as_function(self)->annotations, value);
    return true;
}

bool function_name_replace(Value *field, Value value, const char *attribute) {
    if (!value || !is_str(value))
        return raise_error(TypeError, "%s must be set to a string object", attribute);
    replace(field, value);
    return true;
}

static Value get_name(Value self) {
    return retain(function_name_peek(as_function(self)));
}

static bool set_name(Value self, Value value) {
    return function_name_replace(&as_function(self)->name, value, "__name__");
}

static Value get_qualified_name(Value self) {
    return retain(function_qualified_name_peek(as_function(self)));
}

static bool set_qualified_name(Value self, Value value) {
    return function_name_replace(&as_function(self)->qualified_name, value, "__qualname__");
}

static Value get_type_parameters(Value self) {
    Value parameters = as_function(self)->type_parameters;
    return retain(parameters ? parameters : EMPTY_TUPLE);
}

static bool set_type_parameters(Value self, Value value) {
    if (!value || !is_tuple(value))
        return raise_error(TypeError, "__type_params__ must be set to a tuple");
    replace(&as_function(self)->type_parameters, value);
    return true;
}

static const NativeDef function_methods[] = {
    {"__new__(code, globals: dict, name: ? = None, argdefs: ? = None, closure: ? = None, "
     "kwdefaults: ? = None)",
     function_create},
    {0},
};

static const PropertyDef function_properties[] = {
    {"__code__", get_code, set_code},
    {"__defaults__", get_defaults, set_defaults},
    {"__kwdefaults__", get_keyword_defaults, set_keyword_defaults},
    {"__annotations__", get_annotations, set_annotations},
    {"__name__", get_name, set_name},
    {"__qualname__", get_qualified_name, set_qualified_name},
    {"__doc__", get_doc, set_doc},
    {"__type_params__", get_type_parameters, set_type_parameters},
    DICT_PROPERTY,
    {0},
};

static const MemberDef function_members[] = {
    {"__closure__", offsetof(Function, closure)},
    {"__globals__", offsetof(Function, globals)},
    {"__builtins__", offsetof(Function, builtins)},
    {"__module__", offsetof(Function, module), .writable = true},
    {0},
};

DEFINE_TYPE(function_type) = {
    TYPE_HEADER("function"),
    .doc = "A function made from a code object and a dict of globals.",
    .flags = TYPE_WEAKREFS | TYPE_ATTRIBUTES | TYPE_METHOD_DESCRIPTOR,
    .size = sizeof(Function),
    .references = FIELDS(Function, code, type_parameters),
    .destroy = function_destroy,
    .repr = function_repr,
    .call = interpreter_call,
    .descriptor_get = function_get,
    .methods = function_methods,
    .properties = function_properties,
    .members = function_members,
};
