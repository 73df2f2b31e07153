/* Calling any value. Arguments travel as a vector, never as a tuple. */
#pragma once

#include "pyvm/memory/value.h"

typedef struct Call {
    const Value *items; /* the positional arguments, then one value for each keyword */
    ssize_t count;      /* of the positional arguments */
    Value keywords;     /* a non-empty tuple of distinct str, or NULL */
} Call;

/* `value_call(function, ARGUMENTS(a, b))` */
#define ARGUMENTS(...)                                                                             \
    (&(const Call){.items = (const Value[]){__VA_ARGS__},                                          \
                   .count = sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value)})
#define NO_ARGUMENTS (&(const Call){.count = 0})
/* Of a call that has a positional argument. */
#define ARGUMENTS_AFTER_FIRST(call)                                                                \
    (&(const Call){(call)->items + 1, (call)->count - 1, (call)->keywords})

Value value_call(Value callable, const Call *call);
/* Passes `first` before the other arguments. */
Value value_call_with_self(Value callable, Value first, const Call *call);
/* `callable(*positional, **keywords)`, for a tuple and a dict. Either may be NULL. */
Value value_call_unpacked(Value callable, Value positional, Value keywords);
/* The same for a Call without keywords. */
Value value_call_with_keywords(Value callable, const Call *call, Value keywords);
/* Calls what `type_lookup_peek` found as a method of the instance. */
Value descriptor_call(Value descriptor, Value instance, const Call *call);
/* `self.name(...)`, without making a bound method. */
Value value_call_method(Value self, Value name, const Call *call);

bool value_is_callable(Value value);

ssize_t call_keyword_count(const Call *call);
Value call_positional_tuple(const Call *call);
/* A new dict, even when there are no keywords. */
Value call_keyword_dict(const Call *call);
MUST_USE bool call_store_keywords(const Call *call, Value dict);
