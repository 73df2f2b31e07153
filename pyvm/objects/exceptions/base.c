/* BaseException. */
#include "pyvm/objects/exceptions/definition.h"

void *exception_new_steal(Type *type, Value arguments) {
    if (!arguments) return NULL;
    ExceptionObject *self = object_new(type);
    if (!self) {
        release(arguments);
        return NULL;
    }
    self->args = arguments;
    return self;
}

Value exception_construct(Type *type, const Call *call) {
    if (call->keywords) return NOT_IMPLEMENTED;
    return exception_new_steal(type, tuple_from_array(call->items, call->count));
}

bool exception_class_is_plain(Type *type) {
    static uint32_t last_plain_version;
    if (type->version && type->version == last_plain_version) return true;
    Value names[] = {NAME(__new__), NAME(__init__)};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (type_overrides(type, BaseException, names[index])) return false;
    last_plain_version = type->version;
    return true;
}

void exception_destroy(Object *self) {
    const ExceptionObject *exception = (ExceptionObject *)self;
    const Attributes *attributes = (Attributes *)((char *)self + self->type->attributes_offset);
    for (int index = 0; index < attributes->shape->count; index++)
        release(attributes->slots[index]);
    for (const Value *field = (Value *)(exception + 1); field < (const Value *)attributes; field++)
        release(*field);
    release(exception->args);
    release(exception->traceback);
    release(exception->context);
    release(exception->cause);
    collector_free(self);
}

static Value exception_create(Value type, const Arg *args) {
    return exception_new_steal(as_type(type), call_positional_tuple(args[0].rest));
}

static bool holds_exactly(Value tuple, const Call *call) {
    if (tuple_length(tuple) != call->count) return false;
    for (ssize_t index = 0; index < call->count; index++)
        if (tuple_peek(tuple, index) != call->items[index]) return false;
    return true;
}

bool exception_store_arguments(Value self, const Call *call) {
    /* __new__ has usually just stored the same ones. */
    if (holds_exactly(exception_arguments_peek(self), call)) return true;
    Value arguments = call_positional_tuple(call);
    if (arguments) replace_steal(&as_exception(self)->args, arguments);
    return arguments != NULL;
}

bool exception_initialize(Value self, const Call *call) {
    if (call->keywords) return raise_error(TypeError, "%T() takes no keyword arguments", self);
    return exception_store_arguments(self, call);
}

static Value exception_init(Value self, const Arg *args) {
    return none_or_failure(exception_initialize(self, args[0].rest));
}

Value exception_str(Value self) {
    OWNED Value arguments = retain(exception_arguments_peek(self));
    if (tuple_length(arguments) == 0) return retain(EMPTY_STR);
    return value_str(tuple_length(arguments) == 1 ? tuple_peek(arguments, 0) : arguments);
}

static Value exception_repr(Value self) {
    OWNED Value arguments = retain(exception_arguments_peek(self));
    const char *name = type_short_name(type_of(self));
    if (tuple_length(arguments) == 1) return str_printf("%s(%R)", name, tuple_peek(arguments, 0));
    return str_printf("%s%R", name, arguments);
}

Value exception_reduction(Value self, Value arguments, Value state) {
    if (dict_length(state) == 0) return TUPLE(as_value(type_of(self)), arguments);
    return TUPLE(as_value(type_of(self)), arguments, state);
}

static Value exception_reduce(Value self, const Arg *args) {
    OWNED Value state = attributes_snapshot(self);
    return state ? exception_reduction(self, exception_arguments_peek(self), state) : FAILURE;
}

static Value exception_set_state(Value self, const Arg *args) {
    Value state = args[0].value;
    if (state == NONE) return NONE;
    if (!is_dict(state)) return raise_error(TypeError, "state is not a dictionary");
    DictEntry entry;
    for (ssize_t position = 0; dict_next(state, &position, &entry);) {
        OWNED Value name = retain(entry.key);
        OWNED Value value = retain(entry.value);
        if (!value_set_attribute(self, name, value)) return FAILURE;
    }
    return NONE;
}

static Value exception_add_note(Value self, const Arg *args) {
    Value note = args[0].value;
    if (!is_str(note)) return raise_error(TypeError, "note must be a str, not '%T'", note);
    OWNED Value notes = NULL;
    if (value_find_attribute(self, NAME(__notes__), &notes) < 0) return FAILURE;
    if (!notes) {
        notes = list_new(1);
        if (!notes || !value_set_attribute(self, NAME(__notes__), notes)) return FAILURE;
    }
    if (!is_list(notes)) return raise_error(TypeError, "Cannot add note: __notes__ is not a list");
    return none_or_failure(list_append(notes, note));
}

static Value exception_get_arguments(Value self) {
    return retain(exception_arguments_peek(self));
}

static bool exception_set_arguments(Value self, Value iterable) {
    if (!iterable) return raise_error(TypeError, "args may not be deleted");
    Value arguments = tuple_from_iterable(iterable);
    if (arguments) replace_steal(&as_exception(self)->args, arguments);
    return arguments != NULL;
}

static Value exception_get_traceback(Value self) {
    return retain_or_none(as_exception(self)->traceback);
}

static bool exception_set_traceback(Value self, Value traceback) {
    if (!traceback) return raise_error(TypeError, "__traceback__ may not be deleted");
    if (traceback != NONE && !has_type(traceback, &traceback_type))
        return raise_error(TypeError, "__traceback__ must be a traceback or None");
    replace(&as_exception(self)->traceback, traceback == NONE ? NULL : traceback);
    return true;
}

static Value exception_with_traceback(Value self, const Arg *args) {
    return exception_set_traceback(self, args[0].value) ? retain(self) : FAILURE;
}

static bool set_link(Value *link, Value other, const char *kind) {
    if (!other) return raise_error(TypeError, "__%s__ may not be deleted", kind);
    if (other != NONE && !is_exception(other))
        return raise_error(TypeError, "exception %s must be None or derive from BaseException",
                           kind);
    replace(link, other == NONE ? NULL : other);
    return true;
}

static Value exception_get_context(Value self) {
    return retain_or_none(as_exception(self)->context);
}

static bool exception_set_context(Value self, Value context) {
    return set_link(&as_exception(self)->context, context, "context");
}

static Value exception_get_cause(Value self) {
    return retain_or_none(as_exception(self)->cause);
}

static bool exception_set_cause(Value self, Value cause) {
    if (!set_link(&as_exception(self)->cause, cause, "cause")) return false;
    as_exception(self)->suppress_context = true;
    return true;
}

static const NativeDef exception_methods[] = {
    {"__new__(...)", exception_create},
    {"__init__(...)", exception_init},
    {"__reduce__()", exception_reduce},
    {"__setstate__(state, /)", exception_set_state},
    {"with_traceback(tb, /)", exception_with_traceback,
     "Replace the exception's __traceback__ and return the exception."},
    {"add_note(note, /)", exception_add_note, "Append a string to the exception's __notes__."},
    {0},
};

static const PropertyDef exception_properties[] = {
    DICT_PROPERTY,
    {"args", exception_get_arguments, exception_set_arguments},
    {"__traceback__", exception_get_traceback, exception_set_traceback},
    {"__context__", exception_get_context, exception_set_context,
     "The exception that was being handled when this one was raised."},
    {"__cause__", exception_get_cause, exception_set_cause, "The exception named after `from`."},
    {0},
};

static const MemberDef exception_members[] = {
    {"__suppress_context__", offsetof(ExceptionObject, suppress_context), MEMBER_BOOL, true},
    {0},
};

DEFINE_QUICK_EXCEPTION(BaseException, &object_type, "The root of the tree of exceptions.",
                       .size = sizeof(ExceptionObject),
                       .references = FIELDS(ExceptionObject, args, cause), .repr = exception_repr,
                       .str = exception_str, .methods = exception_methods,
                       .properties = exception_properties, .members = exception_members);
