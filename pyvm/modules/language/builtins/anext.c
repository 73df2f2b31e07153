/* The awaitable that anext() returns when it has a default. */
#include "pyvm/interp/generator.h"
#include "pyvm/modules/language/builtins/builtins.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/containers/walk.h"

typedef struct DefaultingAwaitable {
    Object header;
    Value awaitable, fallback;
    Value iterator; /* what awaiting drives; NULL until first needed */
} DefaultingAwaitable;

static Value driven_iterator(Value self) {
    DefaultingAwaitable *wrapper = (DefaultingAwaitable *)self;
    if (wrapper->iterator) return retain(wrapper->iterator);
    OWNED Value driven = value_awaitable(wrapper->awaitable);
    if (driven && !type_of(driven)->next) replace_steal(&driven, type_of(driven)->await(driven));
    if (driven) replace(&wrapper->iterator, driven);
    return take(&driven);
}

static Value apply_default(Value self, Value result) {
    if (result || !error_catch(StopAsyncIteration)) return result;
    return raise_with(StopIteration, ((DefaultingAwaitable *)self)->fallback);
}

static Value defaulting_next(Value self) {
    OWNED Value iterator = driven_iterator(self);
    return iterator ? apply_default(self, iterator_step(iterator)) : FAILURE;
}

static Value forward(Value self, Value name, const Call *call) {
    OWNED Value iterator = driven_iterator(self);
    return iterator ? apply_default(self, value_call_method(iterator, name, call)) : FAILURE;
}

static Value defaulting_send(Value self, const Arg *args) {
    return forward(self, NAME(send), ARGUMENTS(args[0].value));
}

static Value defaulting_throw(Value self, const Arg *args) {
    return forward(self, NAME(throw), args[0].rest);
}

static Value defaulting_close(Value self, const Arg *args) {
    return forward(self, NAME(close), NO_ARGUMENTS);
}

static const NativeDef defaulting_methods[] = {
    {"send(arg, /)", defaulting_send, "Resume the awaitable with a value."},
    {"throw(*exception)", defaulting_throw, "Raise an exception inside the awaitable."},
    {"close()", defaulting_close, "Raise GeneratorExit inside the awaitable."},
    {0},
};

DEFINE_TYPE(defaulting_awaitable_type) = {
    TYPE_HEADER("anext_awaitable"), ITERATOR_LAYOUT(DefaultingAwaitable, awaitable, iterator),
    .flags = TYPE_COLLECTED,        .next = defaulting_next,
    .await = iterator_self,         .methods = defaulting_methods,
};

Value awaitable_with_default(Value awaitable, Value fallback) {
    DefaultingAwaitable *wrapper = object_new(&defaulting_awaitable_type);
    if (!wrapper) return FAILURE;
    wrapper->awaitable = retain(awaitable);
    wrapper->fallback = retain(fallback);
    return as_value(wrapper);
}
