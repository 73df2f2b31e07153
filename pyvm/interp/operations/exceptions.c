/* `except` clauses and `with` statements. */
#include "pyvm/interp/operations/operations.h"
#include "pyvm/interp/traceback.h"
#include "pyvm/objects/api.h"

/* Returns the exception that was being handled before. */
OPERATION(begin_handling) {
    if (!is_exception(operands[0])) return raise_bad_operand("an exception", operands[0]);
    Value earlier = current_thread->handling->exception;
    current_thread->handling->exception = retain(operands[0]);
    return earlier ? earlier : NONE;
}

OPERATION(end_handling) {
    replace(&current_thread->handling->exception, is_exception(operands[0]) ? operands[0] : NULL);
    return NONE;
}

static bool check_classes(Value classes, bool for_groups) {
    bool is_many = is_tuple(classes);
    for (ssize_t index = 0; index < (is_many ? tuple_length(classes) : 1); index++) {
        Value class = is_many ? tuple_peek(classes, index) : classes;
        if (!is_exception_class(class))
            return raise_error(
                TypeError,
                "catching classes that do not inherit from BaseException is not allowed");
        if (for_groups && type_is_subtype(as_type(class), BaseExceptionGroup))
            return raise_error(
                TypeError,
                "catching ExceptionGroups with except* is not allowed. Use except instead.");
    }
    return true;
}

OPERATION(match_exception) {
    return check_classes(operands[1], false)
               ? bool_from(exception_matches(operands[0], operands[1]))
               : FAILURE;
}

/* For the group that has just been put round a lone exception. */
static void start_traceback(Value group) {
    error_restore_steal(retain(group));
    traceback_add(thread_frame(current_thread));
    error_clear();
}

/* Returns the part that matches and the rest, which UNPACK pushes first. */
OPERATION(match_exception_group) {
    if (operands[0] != NONE && !is_exception(operands[0]))
        return raise_bad_operand("an exception", operands[0]);
    Value match, rest;
    if (!check_classes(operands[1], true) ||
        !exception_group_match(operands[0], operands[1], &match, &rest))
        return FAILURE;
    if (match != NONE && !is_instance(operands[0], BaseExceptionGroup)) start_traceback(match);
    if (match != NONE) replace(&current_thread->handling->exception, match);
    return tuple_pair_steal(match, rest);
}

static COLD void *refuse_manager(Value manager, bool is_async, const char *detail) {
    return raise_error(TypeError, "'%T' object does not support the %scontext manager protocol%s",
                       manager, is_async ? "asynchronous " : "", detail);
}

static Value enter_name(bool is_async) {
    return is_async ? NAME(__aenter__) : NAME(__enter__);
}

/* For these two, the argument says whether it is `async with`. */
OPERATION(load_exit) {
    Value manager = operands[0];
    if (!type_lookup_peek(type_of(manager), enter_name(argument)))
        return refuse_manager(manager, argument, "");
    Value exit = value_find_special(manager, argument ? NAME(__aexit__) : NAME(__exit__));
    if (exit || error_pending()) return exit;
    return refuse_manager(manager, argument,
                          argument ? " (missed __aexit__ method)" : " (missed __exit__ method)");
}

OPERATION(call_enter) {
    Value enter = type_lookup_peek(type_of(operands[0]), enter_name(argument));
    return enter ? descriptor_call(enter, operands[0], NO_ARGUMENTS)
                 : refuse_manager(operands[0], argument, "");
}

/* Operands: __exit__, the offset of the failure, the earlier exception and this one. */
OPERATION(call_exit) {
    Value exception = operands[3];
    if (!is_exception(exception)) return raise_bad_operand("an exception", exception);
    OWNED Value traceback = retain_or_none(as_exception(exception)->traceback);
    OWNED Value class = retain_object(type_of(exception));
    return value_call(operands[0], ARGUMENTS(class, exception, traceback));
}
