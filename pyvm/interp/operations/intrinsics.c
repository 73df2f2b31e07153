/* CALL_INTRINSIC_1 and CALL_INTRINSIC_2. */
#include "lib/code/operands.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/operations/operations.h"
#include "pyvm/interp/upcalls.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/typing/typing.h"

static Value display(Value value) {
    OWNED Value hook = retain_optional(sys_attribute_peek(NAME(displayhook)));
    return hook ? value_call(hook, ARGUMENTS(value))
                : raise_error(RuntimeError, "lost sys.displayhook");
}

/* An exception that means "the end" must not leave a generator, where it would pass for its end. */
static Value guard_generator_exit(const Frame *frame, Value exception) {
    int flags = frame_code(frame)->flags;
    const char *noun = flags & CO_ASYNC_GENERATOR ? "async generator"
                       : flags & CO_COROUTINE     ? "coroutine"
                                                  : "generator";
    const Type *ending = is_instance(exception, StopIteration) ? StopIteration : NULL;
    if (flags & CO_ASYNC_GENERATOR && is_instance(exception, StopAsyncIteration))
        ending = StopAsyncIteration;
    if (!ending) return retain(exception);
    error_restore_steal(retain(exception));
    raise_error_from_pending(RuntimeError, "%s raised %s", noun, ending->name);
    return error_take();
}

static Value import_all(const Frame *frame, Value module) {
    if (!frame->namespace) return raise_error(SystemError, "no locals found during 'import *'");
    return none_or_failure(import_star(module, frame->namespace));
}

OPERATION(unary_intrinsic) {
    Value operand = operands[0];
    switch (argument) {
    case INTRINSIC_PRINT: return display(operand);
    case INTRINSIC_IMPORT_STAR: return import_all(frame, operand);
    case INTRINSIC_STOPITERATION_ERROR: return guard_generator_exit(frame, operand);
    case INTRINSIC_ASYNC_GEN_WRAP: return async_generator_wrap(operand);
    case INTRINSIC_UNARY_POSITIVE: return value_positive(operand);
    case INTRINSIC_LIST_TO_TUPLE: return tuple_from_iterable(operand);
    case INTRINSIC_TYPEVAR: return intrinsic_type_variable(operand);
    case INTRINSIC_PARAMSPEC: return intrinsic_parameter_specification(operand);
    case INTRINSIC_TYPEVARTUPLE: return intrinsic_type_variable_tuple(operand);
    case INTRINSIC_SUBSCRIPT_GENERIC: return intrinsic_subscript_generic(operand);
    case INTRINSIC_TYPEALIAS: return intrinsic_type_alias(operand);
    default: return raise_error(SystemError, "invalid intrinsic function");
    }
}

static bool holds_only_exceptions(Value list) {
    for (ssize_t index = 0; index < list_length(list); index++)
        if (list_peek(list, index) != NONE && !is_exception(list_peek(list, index))) return false;
    return true;
}

OPERATION(binary_intrinsic) {
    Value left = operands[0], right = operands[1];
    switch (argument) {
    case INTRINSIC_PREP_RERAISE_STAR:
        if (!is_exception(left) || !is_list(right) || !holds_only_exceptions(right))
            return raise_bad_operand("exceptions", right);
        return exception_group_reraised(left, right);
    case INTRINSIC_TYPEVAR_WITH_BOUND: return intrinsic_type_variable_with_bound(left, right);
    case INTRINSIC_TYPEVAR_WITH_CONSTRAINTS:
        return intrinsic_type_variable_with_constraints(left, right);
    case INTRINSIC_SET_FUNCTION_TYPE_PARAMS:
        return intrinsic_set_function_type_parameters(left, right);
    case INTRINSIC_SET_TYPEPARAM_DEFAULT: return intrinsic_set_type_parameter_default(left, right);
    default: return raise_error(SystemError, "invalid intrinsic function");
    }
}
