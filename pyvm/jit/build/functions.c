/* Making functions. The two names that a new one reads from its globals are taken to stay. */
#include "lib/code/operands.h"
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/watch.h"

static Value steady_global_peek(Builder *builder, Value name) {
    Value globals = builder->context->globals;
    return depend_on_name(builder->unit, globals, name) ? dict_peek_name(globals, name) : NULL;
}

Node *function_make(Builder *builder, Node *code) {
    const Context *context = builder->context;
    Value builtins = steady_global_peek(builder, NAME(__builtins__));
    Value module = steady_global_peek(builder, NAME(__name__));
    if (builtins && is_module(builtins)) builtins = module_dict_peek(builtins);
    if (builtins != context->builtins || !module || !is_constant(code))
        return create(builder, function_new, &function_type,
                      NODES(code, pointer(builder, context->globals)));
    Node *function = instance_make(builder, &function_type);
    set_field(builder, function, offsetof(Function, code), code);
    set_field(builder, function, offsetof(Function, globals), constant(builder, context->globals));
    set_field(builder, function, offsetof(Function, builtins), constant(builder, builtins));
    set_field(builder, function, offsetof(Function, module), constant(builder, module));
    return function;
}

Node *with_function_attribute(Builder *builder, Node *function, uint32_t which, Node *value) {
    if ((which != FUNCTION_CLOSURE && which != FUNCTION_DEFAULTS) || value->type != &tuple_type ||
        function->type != &function_type)
        return NULL;
    size_t offset =
        which == FUNCTION_CLOSURE ? offsetof(Function, closure) : offsetof(Function, defaults);
    if (load_field(builder, function, offset, FIELD_WORD) != word(builder, 0)) return NULL;
    set_field(builder, function, offset, value);
    return function;
}
