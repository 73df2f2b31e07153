/* The exceptions that are about one value: StopIteration, SystemExit and KeyError. */
#include "pyvm/objects/exceptions/definition.h"

static ValueException *as_value_exception(Value value) {
    return (ValueException *)value;
}

Value stop_iteration_value_peek(Value exception) {
    Value value = as_value_exception(exception)->value;
    return value ? value : NONE;
}

static Value stop_iteration_construct(const Call *call) {
    Value self = exception_construct(StopIteration, call);
    if (self && self != NOT_IMPLEMENTED && call->count > 0)
        as_value_exception(self)->value = retain(call->items[0]);
    return self;
}

static Value stop_iteration_init(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (!exception_initialize(self, call)) return FAILURE;
    replace(&as_value_exception(self)->value, call->count > 0 ? call->items[0] : NULL);
    return NONE;
}

static const NativeDef stop_iteration_methods[] = {{"__init__(...)", stop_iteration_init}, {0}};

static const MemberDef stop_iteration_members[] = {
    EXCEPTION_MEMBER("value", ValueException, value, "What the generator returned."),
    {0},
};

DEFINE_EXCEPTION(StopIteration, Exception, "An iterator has no more items.",
                 .size = sizeof(ValueException), .references = FIELDS(ValueException, value, value),
                 .construct = stop_iteration_construct, .destroy = exception_destroy,
                 .methods = stop_iteration_methods, .members = stop_iteration_members);

static Value system_exit_init(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (!exception_initialize(self, call)) return FAILURE;
    if (call->count > 0)
        replace(&as_value_exception(self)->value,
                call->count == 1 ? call->items[0] : as_exception(self)->args);
    return NONE;
}

static const NativeDef system_exit_methods[] = {{"__init__(...)", system_exit_init}, {0}};

static const MemberDef system_exit_members[] = {
    EXCEPTION_MEMBER("code", ValueException, value, "The exit status, or a message."),
    {0},
};

DEFINE_EXCEPTION(SystemExit, BaseException, "The program asks to end.",
                 .size = sizeof(ValueException), .references = FIELDS(ValueException, value, value),
                 .methods = system_exit_methods, .members = system_exit_members);

/* The repr keeps an empty or blank key visible. */
static Value key_error_str(Value self) {
    OWNED Value arguments = retain(exception_arguments_peek(self));
    return tuple_length(arguments) == 1 ? value_repr(tuple_peek(arguments, 0))
                                        : exception_str(self);
}

DEFINE_QUICK_EXCEPTION(KeyError, LookupError, "A mapping has no such key.", .str = key_error_str);
