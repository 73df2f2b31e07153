/* The types of generators and coroutines. */
#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/traceback.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/function.h"

void generator_traverse(Value self, Visit visit, void *context) {
    Generator *generator = as_generator(self);
    visit(generator->handling.exception, context);
    if (generator->state <= GENERATOR_SUSPENDED) frame_traverse(&generator->frame, visit, context);
}

void generator_clear(Value self) {
    generator_abandon(as_generator(self));
}

void generator_destroy(Object *self) {
    Generator *generator = (Generator *)self;
    generator_abandon(generator);
    release_object(generator->code);
    release(generator->name);
    release(generator->qualified_name);
    release(generator->extra);
    collector_free(self);
}

static void warn_never_awaited(Value self) {
    OWNED Value function = import_attribute("warnings", "_warn_unawaited_coroutine");
    OWNED Value result = function ? value_call(function, ARGUMENTS(self)) : NULL;
    if (result) return;
    bool warned = error_matches(RuntimeWarning);
    if (function || !error_catch(ImportError)) report_unraisable(self, NULL);
    if (!warned && !warn(RuntimeWarning, 1, "coroutine '%S' was never awaited",
                         as_generator(self)->qualified_name))
        report_unraisable(self, NULL);
}

void generator_finalize(Value self) {
    Generator *generator = as_generator(self);
    if (generator->state == GENERATOR_FINISHED) return;
    Value pending = error_take();
    if (generator->header.type == &coroutine_type && generator->state == GENERATOR_CREATED) {
        warn_never_awaited(self);
    } else {
        bool has_hook = generator->header.type == &async_generator_type && generator->extra &&
                        !generator->is_closed;
        OWNED Value result =
            has_hook ? value_call(generator->extra, ARGUMENTS(self)) : generator_close(generator);
        if (!result) report_unraisable(self, NULL);
    }
    error_restore_steal(pending);
}

Value generator_repr(Value self) {
    return str_printf("<%T object %S at %p>", self, as_generator(self)->qualified_name, self);
}

/* Attributes */

Value generator_get_name(Value self) {
    return retain(as_generator(self)->name);
}

Value generator_get_qualified_name(Value self) {
    return retain(as_generator(self)->qualified_name);
}

bool generator_set_name(Value self, Value name) {
    return function_name_replace(&as_generator(self)->name, name, "__name__");
}

bool generator_set_qualified_name(Value self, Value name) {
    return function_name_replace(&as_generator(self)->qualified_name, name, "__qualname__");
}

Value generator_get_frame(Value self) {
    Generator *generator = as_generator(self);
    return generator->state == GENERATOR_FINISHED ? NONE : frame_object(&generator->frame);
}

Value generator_get_code(Value self) {
    return retain_object(as_generator(self)->code);
}

static Value generator_get_running(Value self) {
    return bool_from(as_generator(self)->state == GENERATOR_RUNNING);
}

Value generator_get_suspended(Value self) {
    return bool_from(as_generator(self)->state == GENERATOR_SUSPENDED);
}

Value generator_get_delegate(Value self) {
    return retain_or_none(generator_delegate_peek(as_generator(self)));
}

/* Methods */

static Value instantiate_exception(Value class, Value value) {
    if (value && is_instance(value, as_type(class))) return retain(value);
    OWNED Value exception = !value || value == NONE ? value_call(class, NO_ARGUMENTS)
                            : is_tuple(value)       ? value_call_unpacked(class, value, NULL)
                                                    : value_call(class, ARGUMENTS(value));
    if (exception && !is_exception(exception))
        raise_error(TypeError,
                    "calling %R should have returned an instance of BaseException, not %T", class,
                    exception);
    /* If making it fails, that failure is what gets thrown. */
    return error_pending() ? error_take() : take(&exception);
}

Value exception_from_throw_arguments(const Arg *args, const char *method) {
    Value first = args[0].value, value = args[1].value;
    Value traceback = args[2].value == NONE ? NULL : args[2].value;
    if (value && !warn(DeprecationWarning, 1,
                       "the (type, exc, tb) signature of %s() is deprecated, use the single-arg "
                       "signature instead.",
                       method))
        return FAILURE;
    if (traceback && !has_type(traceback, &traceback_type))
        return raise_error(TypeError, "throw() third argument must be a traceback object");
    if (!is_exception(first) && !is_exception_class(first))
        return raise_error(
            TypeError,
            "exceptions must be classes or instances deriving from BaseException, not %T", first);
    if (is_exception(first) && value && value != NONE)
        return raise_error(TypeError, "instance exception may not have a separate value");
    Value exception = is_exception(first) ? retain(first) : instantiate_exception(first, value);
    if (traceback) replace(&as_exception(exception)->traceback, traceback);
    return exception;
}

/* The iterator that a coroutine's __await__ returns. */
typedef struct CoroutineWrapper {
    Object header;
    Generator *coroutine;
} CoroutineWrapper;

extern Type coroutine_wrapper_type;

static Generator *driven(Value self) {
    return has_type(self, &coroutine_wrapper_type) ? ((CoroutineWrapper *)self)->coroutine
                                                   : as_generator(self);
}

static Value generator_next(Value self) {
    Value result;
    SendOutcome outcome = generator_send(driven(self), NONE, &result);
    return outcome == SEND_RETURNED && result == NONE ? NULL : outcome_as_result(outcome, result);
}

static Value send_method(Value self, const Arg *args) {
    Value result;
    SendOutcome outcome = generator_send(driven(self), args[0].value, &result);
    return outcome_as_result(outcome, result);
}

static Value throw_method(Value self, const Arg *args) {
    OWNED Value exception = exception_from_throw_arguments(args, "throw");
    if (!exception) return FAILURE;
    Value result;
    SendOutcome outcome = generator_throw(driven(self), exception, true, &result);
    return outcome_as_result(outcome, result);
}

static Value close_method(Value self, const Arg *args) {
    return generator_close(driven(self));
}

static const NativeDef generator_methods[] = {
    {"send(value, /)", send_method, "Resume with a value, and return what is yielded next."},
    {"throw" THROW_PARAMETERS, throw_method,
     "Raise an exception where it is suspended, and return what is yielded next."},
    {"close()", close_method, "Raise GeneratorExit where it is suspended."},
    CLASS_GETITEM_METHOD,
    {0},
};

static const PropertyDef generator_properties[] = {
    GENERATOR_PROPERTIES("gi", "yieldfrom"),
    {"gi_running", generator_get_running},
    {0},
};

DEFINE_TYPE(generator_type) = {
    TYPE_HEADER("generator"),     GENERATOR_LAYOUT,
    .iter = iterator_self,        .next = generator_next,
    .methods = generator_methods, .properties = generator_properties,
};

static Value coroutine_await(Value self) {
    CoroutineWrapper *wrapper = object_new(&coroutine_wrapper_type);
    if (wrapper) wrapper->coroutine = retain_object(self);
    return as_value(wrapper);
}

static const PropertyDef coroutine_properties[] = {
    GENERATOR_PROPERTIES("cr", "await"),
    {"cr_running", generator_get_running},
    {0},
};

static const MemberDef coroutine_members[] = {
    {"cr_origin", offsetof(Generator, extra), MEMBER_VALUE},
    {0},
};

DEFINE_TYPE(coroutine_type) = {
    TYPE_HEADER("coroutine"),           GENERATOR_LAYOUT,
    .await = coroutine_await,           .methods = generator_methods,
    .properties = coroutine_properties, .members = coroutine_members,
};

DEFINE_TYPE(coroutine_wrapper_type) = {
    TYPE_HEADER("coroutine_wrapper"),
    .doc = "The iterator that drives a coroutine.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(CoroutineWrapper),
    .references = FIELDS(CoroutineWrapper, coroutine, coroutine),
    .iter = iterator_self,
    .next = generator_next,
    .methods = generator_methods,
};

static bool is_coroutine(Value value) {
    return has_type(value, &coroutine_type) ||
           (has_type(value, &generator_type) &&
            as_generator(value)->code->flags & CO_ITERABLE_COROUTINE);
}

Value value_awaitable(Value value) {
    if (is_coroutine(value)) return retain(value);
    if (!type_of(value)->await)
        return raise_error(TypeError, "object %T can't be used in 'await' expression", value);
    OWNED Value iterator = type_of(value)->await(value);
    if (!iterator) return FAILURE;
    if (is_coroutine(iterator)) return raise_error(TypeError, "__await__() returned a coroutine");
    if (!value_is_iterator(iterator))
        return raise_error(TypeError, "__await__() returned non-iterator of type '%T'", iterator);
    return take(&iterator);
}
