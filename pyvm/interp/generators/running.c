/* Starting, resuming, throwing into and closing a suspended frame from C. */
#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/interp/tracing/events.h"

static const char *noun(const Generator *generator) {
    if (generator->header.type == &async_generator_type) return "async generator";
    return generator->header.type == &coroutine_type ? "coroutine" : "generator";
}

/* Where a coroutine was made: (file, line, function) for the frames above its own. */
static Value coroutine_origin(Frame *frame, int depth) {
    OWNED Value entries = list_new(0);
    for (; entries && frame && depth > 0; frame = frame_caller(frame), depth--) {
        const Code *code = frame_code(frame);
        if (!list_append_steal(entries,
                               value_build("viv", code->filename, frame_line(frame), code->name)))
            return FAILURE;
    }
    return entries ? tuple_from_iterable(entries) : FAILURE;
}

Value generator_from_frame(Frame *frame) {
    Code *code = frame->routine->code;
    Type *type = code->flags & CO_COROUTINE         ? &coroutine_type
                 : code->flags & CO_ASYNC_GENERATOR ? &async_generator_type
                                                    : &generator_type;
    OWNED Value origin = NULL;
    int depth = current_thread->coroutine_origin_depth;
    if (type == &coroutine_type && depth &&
        !(origin = coroutine_origin(frame_caller(frame), depth)))
        return FAILURE;
    size_t frame_size = (size_t)frame->routine->frame_size;
    Generator *generator = collector_allocate(offsetof(Generator, frame) + frame_size);
    if (!generator) return FAILURE;
    memset(generator, 0, offsetof(Generator, frame));
    generator->header = (Object){1, type};
    generator->code = retain_object(code);
    generator->name = retain(function_name_peek(frame->function));
    generator->qualified_name = retain(function_qualified_name_peek(frame->function));
    generator->extra = take(&origin);
    memcpy(&generator->frame, frame, frame_size);
    generator->frame.previous = NULL;
    generator->frame.flags = FRAME_IN_GENERATOR;
    if (frame->object) frame->object->frame = &generator->frame;
    return as_value(generator);
}

static void discard_frame(Generator *generator) {
    generator->state = GENERATOR_FINISHED;
    release(take(&generator->handling.exception));
    frame_dissolve(&generator->frame);
}

void generator_finish(Generator *generator) {
    generator_unlink(generator, GENERATOR_FINISHED);
    discard_frame(generator);
}

void generator_abandon(Generator *generator) {
    if (generator->state == GENERATOR_FINISHED) return;
    generator->state = GENERATOR_RUNNING;
    frame_release_temporaries(&generator->frame);
    discard_frame(generator);
}

Value generator_delegate_peek(const Generator *generator) {
    if (generator->state != GENERATOR_SUSPENDED || !generator->frame.step->right) return NULL;
    return source_peek(&generator->frame, generator->frame.step->right);
}

static ALWAYS_INLINE SendOutcome run(Generator *generator, Step *step, Value *result) {
    generator->frame.flags |= FRAME_FROM_C;
    *result = interpreter_run(step);
    if (!*result) return SEND_FAILED;
    return generator->state == GENERATOR_FINISHED ? SEND_RETURNED : SEND_YIELDED;
}

static COLD SendOutcome refuse_to_resume(const Generator *generator) {
    if (generator->state == GENERATOR_RUNNING)
        raise_error(ValueError, "%s already executing", noun(generator));
    else if (generator->state == GENERATOR_FINISHED)
        raise_error(RuntimeError, "cannot reuse already awaited coroutine");
    else
        raise_recursion_limit();
    return SEND_FAILED;
}

static bool is_quietly_finished(const Generator *generator) {
    return generator->state == GENERATOR_FINISHED && generator->header.type != &coroutine_type;
}

SendOutcome generator_send(Generator *generator, Value sent, Value *result) {
    *result = NULL;
    if (UNLIKELY(!generator_can_resume(generator))) {
        if (!is_quietly_finished(generator)) return refuse_to_resume(generator);
        *result = NONE;
        return SEND_RETURNED;
    }
    if (UNLIKELY(generator->state == GENERATOR_CREATED && sent != NONE)) {
        raise_error(TypeError, "can't send non-None value to a just-started %s", noun(generator));
        return SEND_FAILED;
    }
    if (!stack_has_room("")) return SEND_FAILED;
    return run(generator, generator_resume_steal(generator, current_thread->frame, retain(sent)),
               result);
}

/* Raises the pending exception where the generator is suspended. */
static SendOutcome resume_raising(Generator *generator, Value *result) {
    if (is_quietly_finished(generator)) return SEND_FAILED;
    if (!generator_can_resume(generator)) return refuse_to_resume(generator);
    generator_link(generator, current_thread->frame);
    Value handled = generator->handling.exception;
    if (handled && handled != NONE) raise_exception_steal(error_take());
    if (UNLIKELY(monitoring_is_on)) monitor_exception(&generator->frame, EVENT_PY_THROW);
    return run(generator, &failure_step, result);
}

static bool close_delegate(Generator *generator, Value delegate) {
    OWNED Value held = retain(delegate), method = NULL, result = NULL;
    generator->state = GENERATOR_RUNNING;
    if (is_generator_or_coroutine(delegate)) {
        result = stack_has_room("") ? generator_close(as_generator(delegate)) : FAILURE;
    } else {
        if (value_find_attribute(delegate, NAME(close), &method) < 0)
            report_unraisable(delegate, NULL);
        result = method ? value_call(method, NO_ARGUMENTS) : NONE;
    }
    generator->state = GENERATOR_SUSPENDED;
    return result != NULL;
}

/* What the delegate yields. Otherwise FAILURE, with what the generator itself has to see. */
static Value throw_into_delegate(Generator *generator, Value delegate, Value method,
                                 Value exception, bool closes) {
    Value result = NULL;
    if (!stack_has_room("")) return FAILURE;
    generator->state = GENERATOR_RUNNING;
    generator->frame.previous = current_thread->frame;
    current_thread->frame = &generator->frame;
    if (method) {
        result = value_call(method, ARGUMENTS(exception));
    } else {
        SendOutcome outcome = generator_throw(as_generator(delegate), exception, closes, &result);
        result = outcome_as_result(outcome, result);
    }
    current_thread->frame = take(&generator->frame.previous);
    generator->state = GENERATOR_SUSPENDED;
    return result;
}

SendOutcome generator_throw(Generator *generator, Value exception, bool closes, Value *result) {
    *result = NULL;
    OWNED Value delegate = retain_optional(generator_delegate_peek(generator)), method = NULL;
    if (delegate && closes && is_instance(exception, GeneratorExit)) {
        if (!close_delegate(generator, delegate)) return resume_raising(generator, result);
    } else if (delegate) {
        bool is_native = is_generator_or_coroutine(delegate);
        if (!is_native && value_find_attribute(delegate, NAME(throw), &method) < 0)
            return SEND_FAILED;
        if ((is_native || method) && generator->state == GENERATOR_SUSPENDED) {
            *result = throw_into_delegate(generator, delegate, method, exception, closes);
            return *result ? SEND_YIELDED : resume_raising(generator, result);
        }
    }
    error_restore_steal(retain(exception));
    return resume_raising(generator, result);
}

/* Nothing in such a generator could see a GeneratorExit. */
static bool closes_unnoticed(const Generator *generator) {
    return generator->state == GENERATOR_CREATED ||
           (generator->state == GENERATOR_SUSPENDED && !generator->frame.step->right &&
            generator->frame.step->variant == YIELD_UNGUARDED);
}

bool generator_needs_finalizing(Value self) {
    const Generator *generator = as_generator(self);
    return generator->state != GENERATOR_FINISHED &&
           !(generator->header.type == &generator_type && closes_unnoticed(generator));
}

Value generator_close(Generator *generator) {
    if (closes_unnoticed(generator)) generator_abandon(generator);
    if (generator->state == GENERATOR_FINISHED) return NONE;
    OWNED Value delegate = retain_optional(generator_delegate_peek(generator)), result = NULL;
    if (!delegate || close_delegate(generator, delegate)) raise_with(GeneratorExit, NULL);
    switch (resume_raising(generator, &result)) {
    case SEND_YIELDED:
        return raise_error(RuntimeError, "%s ignored GeneratorExit", noun(generator));
    case SEND_RETURNED: return take(&result);
    default: return none_or_failure(error_catch(GeneratorExit));
    }
}

Value outcome_as_result(SendOutcome outcome, Value result) {
    if (outcome != SEND_RETURNED) return result;
    if (result == NONE) return raise_with(StopIteration, NULL);
    /* One that carries a value gets no __context__. */
    Value stop = value_call(as_value(StopIteration), ARGUMENTS(result));
    release(result);
    if (stop) error_restore_steal(stop);
    return FAILURE;
}

Value iterator_take_returned(void) {
    if (error_pending() && !error_matches(StopIteration)) return FAILURE;
    OWNED Value stop = error_take();
    return retain_or_none(stop ? stop_iteration_value_peek(stop) : NULL);
}

SendOutcome iterator_send(Value iterator, Value sent, Value *result) {
    const Type *type = type_of(iterator);
    if (type == &generator_type || type == &coroutine_type)
        return generator_send(as_generator(iterator), sent, result);
    *result = sent == NONE && type->next ? type->next(iterator)
                                         : value_call_method(iterator, NAME(send), ARGUMENTS(sent));
    if (*result) return SEND_YIELDED;
    return (*result = iterator_take_returned()) ? SEND_RETURNED : SEND_FAILED;
}
