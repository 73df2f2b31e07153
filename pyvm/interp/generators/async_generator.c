/* Asynchronous generators, and the awaitables that asend(), athrow() and aclose() return. */
#include "pyvm/interp/generators/state.h"
#include "pyvm/objects/api.h"

typedef struct Wrapped {
    Object header;
    Value value;
} Wrapped;

DEFINE_TYPE(wrapped_type) = {
    TYPE_HEADER("async_generator_wrapped_value"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(Wrapped),
    .references = FIELDS(Wrapped, value, value),
};

Value async_generator_wrap(Value value) {
    Wrapped *wrapped = object_new(&wrapped_type);
    if (wrapped) wrapped->value = retain(value);
    return as_value(wrapped);
}

typedef enum { REQUEST_SEND, REQUEST_THROW, REQUEST_CLOSE } RequestKind;
typedef enum { REQUEST_NEW, REQUEST_RUNNING, REQUEST_DONE } RequestState;

/* One step of a generator, from being asked to its next yield. */
typedef struct Request {
    Object header;
    Generator *generator;
    Value argument; /* what to send or throw first */
    RequestKind kind;
    RequestState state;
    bool is_malformed; /* `argument` is the complaint about what athrow() was given */
} Request;

static const char *const request_names[] = {"asend", "athrow", "aclose"};

static Value finish_request(Request *request) {
    request->generator->is_awaited = false;
    request->state = REQUEST_DONE;
    return FAILURE;
}

/* Passes on what an `await` yielded, and turns all else into the end of the request. */
static Value answer(Request *request, SendOutcome outcome, Value result) {
    if (outcome == SEND_YIELDED && !has_type(result, &wrapped_type)) return result;
    OWNED Value spent = result;
    if (outcome == SEND_YIELDED) {
        if (request->kind == REQUEST_CLOSE)
            raise_error(RuntimeError, "async generator ignored GeneratorExit");
        else
            outcome_as_result(SEND_RETURNED, retain(((Wrapped *)result)->value));
        return finish_request(request);
    }
    if (outcome == SEND_RETURNED) raise_with(StopAsyncIteration, NULL);
    if (error_matches(StopAsyncIteration) || error_matches(GeneratorExit)) {
        request->generator->is_closed = true;
        if (request->kind == REQUEST_CLOSE) raise_with(StopIteration, NULL);
    }
    return finish_request(request);
}

static bool is_usable(const Request *request) {
    if (request->state != REQUEST_DONE) return true;
    return raise_error(RuntimeError, "cannot reuse already awaited %s",
                       request->kind == REQUEST_SEND ? "__anext__()/asend()" : "aclose()/athrow()");
}

static bool may_start(Request *request) {
    if (!request->generator->is_awaited) return true;
    request->state = REQUEST_DONE;

    return raise_error(RuntimeError, "%s(): asynchronous generator is already running",
                       request->kind == REQUEST_SEND ? "anext" : request_names[request->kind]);
}

static void start(Request *request) {
    request->state = REQUEST_RUNNING;
    request->generator->is_awaited = true;
}

static Value throw_in(Request *request, Value exception, bool closes) {
    Value result;
    SendOutcome outcome = generator_throw(request->generator, exception, closes, &result);
    return answer(request, outcome, result);
}

static Value start_throwing(Request *request, Value sent) {
    Generator *generator = request->generator;
    if (generator->is_closed) {
        request->state = REQUEST_DONE;
        return raise_with(StopAsyncIteration, NULL);
    }
    if (sent != NONE)
        return raise_error(RuntimeError, "can't send non-None value to a just-started coroutine");
    if (request->is_malformed) {
        raise_exception_steal(retain(request->argument));
        return finish_request(request);
    }
    start(request);
    if (request->kind == REQUEST_CLOSE) generator->is_closed = true;
    return throw_in(request, request->argument, false);
}

static Value request_resume(Request *request, Value sent) {
    if (!is_usable(request)) return FAILURE;
    if (request->kind != REQUEST_SEND && request->generator->state == GENERATOR_FINISHED) {
        request->state = REQUEST_DONE;
        return raise_with(StopIteration, NULL);
    }
    if (request->state == REQUEST_NEW) {
        if (!may_start(request)) return FAILURE;
        if (request->kind != REQUEST_SEND) return start_throwing(request, sent);
        if (sent == NONE) sent = request->argument;
        start(request);
    }
    Value result;
    SendOutcome outcome = generator_send(request->generator, sent, &result);
    return answer(request, outcome, result);
}

static Value request_interrupt(Request *request, Value exception) {
    if (!is_usable(request) || (request->state == REQUEST_NEW && !may_start(request)))
        return FAILURE;
    start(request);
    return throw_in(request, exception, true);
}

static Value request_next(Value self) {
    return request_resume((Request *)self, NONE);
}

static Value request_send(Value self, const Arg *args) {
    return request_resume((Request *)self, args[0].value);
}

static Value request_throw(Value self, const Arg *args) {
    OWNED Value exception = exception_from_throw_arguments(args, "throw");
    return exception ? request_interrupt((Request *)self, exception) : FAILURE;
}

static Value request_close(Value self, const Arg *args) {
    if (((Request *)self)->state == REQUEST_DONE) return NONE;
    OWNED Value exit = value_call(as_value(GeneratorExit), NO_ARGUMENTS);
    OWNED Value yielded = exit ? request_interrupt((Request *)self, exit) : NULL;
    if (yielded) return raise_error(RuntimeError, "coroutine ignored GeneratorExit");
    return none_or_failure(error_catch(StopIteration) || error_catch(StopAsyncIteration) ||
                           error_catch(GeneratorExit));
}

static void request_finalize(Value self) {
    const Request *request = (Request *)self;
    if (request->state != REQUEST_NEW) return;
    if (!warn(RuntimeWarning, 1, "coroutine method '%s' of %R was never awaited",
              request_names[request->kind], request->generator->qualified_name))
        report_unraisable(as_value(request->generator), NULL);
}

static const NativeDef request_methods[] = {
    {"send(value, /)", request_send, "Resume with a value."},
    {"throw" THROW_PARAMETERS, request_throw, "Raise an exception in the generator."},
    {"close()", request_close, "Raise GeneratorExit in the generator."},
    {0},
};

#define REQUEST_TYPE(name)                                                                         \
    {                                                                                              \
        TYPE_HEADER(name), .flags = TYPE_COLLECTED, .size = sizeof(Request),                       \
                           .references = FIELDS(Request, generator, argument),                     \
                           .finalize = request_finalize, .await = iterator_self,                   \
                           .iter = iterator_self, .next = request_next,                            \
                           .methods = request_methods,                                             \
    }

DEFINE_TYPE(send_request_type) = REQUEST_TYPE("async_generator_asend");
DEFINE_TYPE(throw_request_type) = REQUEST_TYPE("async_generator_athrow");

/* The event loop's hooks hear of a generator at its first request. */
static bool attach_hooks(Generator *generator) {
    if (generator->has_hooks) return true;
    generator->has_hooks = true;
    generator->extra = retain_optional(current_thread->async_generator_finalizer);
    OWNED Value hook = retain_optional(current_thread->async_generator_first_iteration);
    return !hook || discard_steal(value_call(hook, ARGUMENTS(as_value(generator))));
}

static Value request_new(Value self, RequestKind kind, Value argument) {
    if (!argument || !attach_hooks(as_generator(self))) return FAILURE;
    Request *request = object_new(kind == REQUEST_SEND ? &send_request_type : &throw_request_type);
    if (!request) return FAILURE;
    request->generator = retain_object(self);
    request->argument = retain(argument);
    request->kind = kind;
    return as_value(request);
}

static Value async_generator_next(Value self) {
    return request_new(self, REQUEST_SEND, NONE);
}

static Value async_generator_send(Value self, const Arg *args) {
    return request_new(self, REQUEST_SEND, args[0].value);
}

static Value async_generator_throw(Value self, const Arg *args) {
    OWNED Value exception = exception_from_throw_arguments(args, "athrow");
    bool is_malformed = error_matches(TypeError);
    if (is_malformed) exception = error_take();
    Value request = request_new(self, REQUEST_THROW, exception);
    if (request) ((Request *)request)->is_malformed = is_malformed;
    return request;
}

static Value async_generator_close(Value self, const Arg *args) {
    OWNED Value exit = value_call(as_value(GeneratorExit), NO_ARGUMENTS);
    return request_new(self, REQUEST_CLOSE, exit);
}

static const NativeDef async_generator_methods[] = {
    {"asend(value, /)", async_generator_send, "Return an awaitable that resumes it with a value."},
    {"athrow" THROW_PARAMETERS, async_generator_throw,
     "Return an awaitable that raises an exception in it."},
    {"aclose()", async_generator_close, "Return an awaitable that raises GeneratorExit in it."},
    CLASS_GETITEM_METHOD,
    {0},
};

static const PropertyDef async_generator_properties[] = {
    GENERATOR_PROPERTIES("ag", "await"),
    {0},
};

static const MemberDef async_generator_members[] = {
    {"ag_running", offsetof(Generator, is_awaited), MEMBER_BOOL},
    {0},
};

DEFINE_TYPE(async_generator_type) = {
    TYPE_HEADER("async_generator"),     GENERATOR_LAYOUT,
    .async_iter = iterator_self,        .async_next = async_generator_next,
    .methods = async_generator_methods, .properties = async_generator_properties,
    .members = async_generator_members,
};
