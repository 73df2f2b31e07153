/* What the files that build calls share. Each of their `try_` functions either finishes the step,
 * or returns false having only guarded. */
#pragma once

#include "pyvm/jit/build/builder.h"
#include "pyvm/objects/functions/descriptors.h"

#pragma GCC visibility push(hidden)

typedef struct Argument {
    Node *value;
    unsigned seen; /* its observed kinds, or 0 */
    Value name;    /* if it is given by keyword; those come last */
} Argument;

typedef struct Arguments {
    Argument *items;
    int count;
} Arguments;

#define POSITIONALLY(builder, ...) arguments_from(builder, NODES(__VA_ARGS__))

/* A call of a Python function. */
typedef struct PythonCall {
    Node *function;
    Arguments arguments;
    Code *code;         /* if the function is not a constant */
    uint64_t flags;     /* of its frame */
    Type *instantiates; /* the class whose __init__ this is */
    Node *reduction;    /* with FRAME_FEEDS */
    int reduction_kind;
} PythonCall;

/* arguments.c */
Arguments arguments_from(Builder *builder, int count, Node **values);
Arguments arguments_after(Builder *builder, Node *self, Arguments arguments);
int positional_count(Arguments arguments);
unsigned argument_kinds(const Builder *builder, Argument argument);
/* The values, in an array with room for some nodes before them. */
Node **argument_values(Builder *builder, Arguments arguments, int before);
/* A value for each of the code's variables, NULL for those that start out unbound. The result is
 * NULL if the call would raise, or if that cannot be told. */
Node **bind_arguments(Builder *builder, const PythonCall *call, const Code *code);

/* inlining.c */
bool is_worth_inlining(const Builder *builder, const Routine *routine, uint64_t flags);
bool try_inline(Builder *builder, PythonCall call);
/* Inlines the function, or else binds its parameters here and calls its routine. */
bool try_python_call(Builder *builder, PythonCall call);
/* The unit keeps the code alive. */
void hold_code(Builder *builder, Code *code);

/* calls.c */
void call_function(Builder *builder, Value function, Arguments arguments);
/* Calls `slot(callee, arguments)`. */
bool try_call_slot(Builder *builder, Value (*slot)(Value, const Call *), Node *callee,
                   Arguments arguments);
/* The names of the keywords as the step has them, in a tuple or NULL. False if it has none. */
bool keyword_names(Builder *builder, Arguments arguments, Node **names);

/* natives.c. `self` is a word of 0 if there is none. */
bool try_native(Builder *builder, Native *native, Node *self, Arguments arguments);

/* builtins.c. Does the work of a built-in in line. */
bool try_builtin(Builder *builder, Value callee, Arguments arguments);

#pragma GCC visibility pop
