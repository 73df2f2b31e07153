/* Calls of built-in functions. Where the types allow, their arguments are bound and converted here,
 * and the body is called directly. */
#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/objects/core/native/signature.h"

static Node *converted_int(Builder *builder, Argument argument) {
    Node *number =
        argument_kinds(builder, argument) == SEEN_INT ? as_int(builder, argument.value) : NULL;
    return number ? untag_int(builder, number) : NULL;
}

static Node *converted_instance(Builder *builder, Argument argument, uint32_t flag) {
    Type *type = type_of_kinds(argument_kinds(builder, argument));
    return type && type->flags & flag ? with_type(builder, argument.value, type) : NULL;
}

/* The Arg as a value or a word; NULL if it takes the binder. */
static Node *converted(Builder *builder, const Parameter *parameter, Argument argument) {
    Node *value = argument.value, *none = constant(builder, NONE);
    if (parameter->accepts_none && value == none) return word(builder, parameter->for_none.integer);
    if (parameter->converter == CONVERTER_ANY && !parameter->accepts_none) return value;
    if (is_wary(builder)) return NULL;
    switch (parameter->converter) {
    case CONVERTER_ANY:
        if (argument_kinds(builder, argument) & SEEN_NONE) return NULL;
        guard(builder, IF_NOT_EQUAL, tagged(builder, value), none);
        return value;
    case CONVERTER_INDEX:
    case CONVERTER_BOUND: return converted_int(builder, argument);
    case CONVERTER_BOOL:
        return is_constant(value) && value->type == &bool_type ? word(builder, value->value == TRUE)
                                                               : NULL;
    default: return converted_instance(builder, argument, parameter->kind);
    }
}

/* -1 if the call is wrong. */
static int parameter_for(const Signature *signature, Argument argument, int position) {
    if (!argument.name) return position < signature->positional_count ? position : -1;
    for (int index = signature->positional_only_count; index < signature->count; index++)
        if (is_exact_str(argument.name) && as_str(argument.name)->is_ascii &&
            text_equal(signature->parameters[index].name, str_text(argument.name)))
            return index;
    return -1;
}

static bool bind_native(Builder *builder, const Signature *signature, Arguments arguments,
                        Node **args) {
    for (int position = 0; position < arguments.count; position++) {
        int index = parameter_for(signature, arguments.items[position], position);
        if (index < 0 || args[index]) return false;
        args[index] = converted(builder, &signature->parameters[index], arguments.items[position]);
        if (!args[index]) return false;
    }
    for (int index = 0; index < signature->count; index++) {
        const Parameter *parameter = &signature->parameters[index];
        if (!args[index] && !parameter->is_optional) return false;
        if (!args[index]) args[index] = word(builder, parameter->fallback.integer);
    }
    return true;
}

static bool try_body(Builder *builder, const Native *native, Node *self, Arguments arguments) {
    const Signature *signature = native->signature;
    if (!signature || signature->is_unbound || signature->rest_place >= 0 ||
        signature->keywords_place >= 0)
        return false;
    Node *inputs[1 + MOST_ARGS] = {self};
    if (!bind_native(builder, signature, arguments, inputs + 1)) return false;
    finish_by(builder, (Callee){native->body, RESUME_VALUE, true, 1}, 1 + signature->count, inputs);
    return true;
}

bool try_native(Builder *builder, Native *native, Node *self, Arguments arguments) {
    enum { LEADING = 4 };
    Node *names;
    if (try_body(builder, native, self, arguments)) return true;
    if (!keyword_names(builder, arguments, &names)) return false;
    Node **inputs = argument_values(builder, arguments, LEADING);
    memcpy(inputs,
           (Node *[]){pointer(builder, native), self, word(builder, positional_count(arguments)),
                      names},
           LEADING * sizeof(Node *));
    finish_by(builder, (Callee){jit_call_native, RESUME_VALUE, true, LEADING},
              LEADING + arguments.count, inputs);
    return true;
}
