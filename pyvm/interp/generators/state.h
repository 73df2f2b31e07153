/* What generators, coroutines and asynchronous generators share: a frame that can be suspended. */
#pragma once

#include "pyvm/interp/generator.h"
#include "pyvm/interp/routine.h"
#include "pyvm/interp/tracing/events.h"

typedef enum {
    GENERATOR_CREATED,
    GENERATOR_SUSPENDED,
    GENERATOR_RUNNING,
    GENERATOR_FINISHED,
} GeneratorState;

typedef struct Generator {
    Object header;
    Code *code;
    Value name, qualified_name;
    Value extra; /* a coroutine's cr_origin, or an asynchronous generator's finalizer hook */
    /* Not owned: the generator whose yield it has passed on, by `yield from` or `await`. */
    struct Generator *relayed;
    Handling handling;
    uint8_t state;
    /* For an asynchronous generator: */
    bool has_hooks, is_closed, is_awaited;
    Frame frame;
} Generator;

static ALWAYS_INLINE Generator *as_generator(Value value) {
    return (Generator *)value;
}

static ALWAYS_INLINE Generator *frame_generator(const Frame *frame) {
    return (Generator *)((char *)frame - offsetof(Generator, frame));
}

static ALWAYS_INLINE bool generator_can_resume(const Generator *generator) {
    return generator->state <= GENERATOR_SUSPENDED && current_thread->calls_left > 0;
}

/* Makes its frame the running one. */
static ALWAYS_INLINE void generator_link(Generator *generator, Frame *caller) {
    Thread *thread = current_thread;
    generator->state = GENERATOR_RUNNING;
    generator->relayed = NULL;
    generator->frame.previous = caller;
    generator->handling.outer = thread->handling;
    thread->handling = &generator->handling;
    thread->frame = &generator->frame;
    thread->calls_left--;
}

static ALWAYS_INLINE void generator_unlink(Generator *generator, GeneratorState state) {
    Thread *thread = current_thread;
    generator->state = state;
    thread->frame = take(&generator->frame.previous);
    thread->handling = generator->handling.outer;
    thread->calls_left++;
}

/* Links a chain of generators that would only pass on what they are sent, and returns its end. */
static ALWAYS_INLINE Generator *link_relays(Generator *generator, Frame **caller) {
    for (Generator *inner; UNLIKELY(inner = generator->relayed); generator = inner) {
        if (inner->state != GENERATOR_SUSPENDED || current_thread->calls_left < 2 ||
            monitoring_is_on)
            break;
        generator_link(generator, *caller);
        generator->frame.step = (Step *)((JumpStep *)generator->frame.step - 1);
        *caller = &generator->frame;
    }
    return generator;
}

/* Links it and gives `sent` to its yield. Returns the step to go on with, in whichever frame is
 * then the running one. */
static ALWAYS_INLINE Step *generator_resume_steal(Generator *generator, Frame *caller, Value sent) {
    generator = link_relays(generator, &caller);
    Step *suspension = generator->frame.step;
    generator_link(generator, caller);
    target_store_steal(&generator->frame, suspension->target, sent);
    return suspension + 1;
}

/* Moves the running frame's contents into a new generator of the kind that its code asks for. */
Value generator_from_frame(Frame *frame);
/* Ends one whose frame is running, and holds no temporaries. */
void generator_finish(Generator *generator);

/* As `iterator_send`. */
SendOutcome generator_send(Generator *generator, Value sent, Value *result);
/* Throws an exception in. A GeneratorExit closes what it delegates to if `closes`. */
SendOutcome generator_throw(Generator *generator, Value exception, bool closes, Value *result);
/* close(): what the generator returned. */
Value generator_close(Generator *generator);
/* Ends it without running it. It must not be running. */
void generator_abandon(Generator *generator);
/* What it is suspended in `yield from` or `await` on, or NULL. */
Value generator_delegate_peek(const Generator *generator);

/* After an iterator has given nothing: the value of its StopIteration, or FAILURE for other errors.
 */
Value iterator_take_returned(void);
/* The result of send() or throw(): what was yielded, or FAILURE with a StopIteration. */
Value outcome_as_result(SendOutcome outcome, Value result);
/* The exception that the arguments of throw() describe. */
Value exception_from_throw_arguments(const Arg *args, const char *method);
#define THROW_PARAMETERS "(type, value=?, traceback=?, /)"

/* Parts of the three types. */
void generator_traverse(Value self, Visit visit, void *context);
void generator_clear(Value self);
void generator_destroy(Object *self);
bool generator_needs_finalizing(Value self);
void generator_finalize(Value self);
Value generator_repr(Value self);
Value generator_get_name(Value self), generator_get_qualified_name(Value self);
bool generator_set_name(Value self, Value name),
    generator_set_qualified_name(Value self, Value name);
Value generator_get_frame(Value self), generator_get_code(Value self);
Value generator_get_suspended(Value self);
Value generator_get_delegate(Value self);

#define GENERATOR_PROPERTIES(prefix, delegate)                                                     \
    {"__name__", generator_get_name, generator_set_name, "The name of its function."},             \
        {"__qualname__", generator_get_qualified_name, generator_set_qualified_name,               \
         "The qualified name of its function."},                                                   \
        {prefix "_frame", generator_get_frame}, {prefix "_code", generator_get_code},              \
        {prefix "_suspended", generator_get_suspended}, {                                          \
        prefix "_" delegate, generator_get_delegate, NULL, "What it is waiting for, or None."      \
    }

#define GENERATOR_LAYOUT                                                                           \
    .flags = TYPE_COLLECTED | TYPE_WEAKREFS, .size = sizeof(Generator),                            \
    .references = FIELDS(Generator, code, extra), .traverse = generator_traverse,                  \
    .clear = generator_clear, .destroy = generator_destroy, .finalize = generator_finalize,        \
    .needs_finalizing = generator_needs_finalizing, .repr = generator_repr

/* Marks what an asynchronous generator yields to its consumer, and not through an `await`. */
Value async_generator_wrap(Value value);
