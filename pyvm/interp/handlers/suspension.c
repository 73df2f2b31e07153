/* Making generators, yielding, and driving one from `yield from` or `await`. */
#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/reduction.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/handlers/handler.h"

Step *run_make_generator(Frame *frame, Step *step) {
    if (frame->flags & FRAME_FEEDS) return produce(frame, step, NONE);
    if (frame->flags & FRAME_IN_GENERATOR)
        return produce(frame, step, raise_error(SystemError, "RETURN_GENERATOR in a generator"));
    Value generator = generator_from_frame(frame);
    if (!generator) return &failure_step;
    return leave_emptied_frame(frame, generator);
}

static ALWAYS_INLINE bool relays(const Frame *frame) {
    return frame->step->kind == STEP_SEND && frame->step->variant == SEND_RELAYS &&
           frame->flags & FRAME_IN_GENERATOR && !monitoring_is_on;
}

/* Suspends the frame, and those that would only yield the value again. Returns the one that takes
 * it, or NULL if that is C. */
static ALWAYS_INLINE Frame *suspend(Frame *frame) {
    for (;;) {
        Frame *caller = frame->previous;
        bool from_c = frame->flags & FRAME_FROM_C;
        frame->flags &= ~(uint64_t)FRAME_FROM_C;
        generator_unlink(frame_generator(frame), GENERATOR_SUSPENDED);
        if (from_c) return NULL;
        if (LIKELY(!relays(caller))) return caller;
        frame_generator(caller)->relayed = frame_generator(frame);
        caller->step = NEXT(JumpStep, caller->step);
        frame = caller;
    }
}

Step *yield_quickly(Frame *frame, Step *step) {
    if (UNLIKELY(!(frame->flags & FRAME_IN_GENERATOR))) return handle_yield(frame, step);
    Value value = source_take(frame, step->left);
    frame->step = step;
    Frame *caller = suspend(frame);
    if (!caller) {
        interpreter_result = value;
        return NULL;
    }
    return deliver(caller, caller->step, NEXT(JumpStep, caller->step), caller->step->target, value);
}

Step *run_yield(Frame *frame, Step *step) {
    if (frame->flags & FRAME_FEEDS) return reduction_feed(frame, step);
    specialise(step, yield_quickly);
    Value value = source_take(frame, step->left);
    Frame *caller = suspend(frame);
    if (caller) return produce(caller, caller->step, value);
    interpreter_result = value;
    return &exit_step;
}

static Step *send_none_quickly(Frame *frame, Step *step) {
    Value receiver = source_peek(frame, step->left);
    if (UNLIKELY((!has_type(receiver, &coroutine_type) && !has_type(receiver, &generator_type)) ||
                 source_peek(frame, step->right) != NONE ||
                 !generator_can_resume(as_generator(receiver))))
        return handle_send(frame, step);
    frame->step = step;
    Step *next = generator_resume_steal(as_generator(receiver), frame, NONE);
    return dispatch(current_thread->frame, next);
}

ENCLOSED(end_of_iterator) {
    Value returned = iterator_take_returned();
    Step *next = produce(frame, step, returned);
    return returned ? step_destination(step) : next;
}

static Step *send_none_to_iterator(Frame *frame, Step *step) {
    Value receiver = source_peek(frame, step->left);
    const Type *type = type_of(receiver);
    if (UNLIKELY(!type->next || type == &generator_type || source_peek(frame, step->right) != NONE))
        return handle_send(frame, step);
    frame->step = step;
    Value item = type->next(receiver);
    if (!item) return end_of_iterator(frame, step);
    return deliver(frame, step, NEXT(JumpStep, step), step->target, item);
}

Step *run_send(Frame *frame, Step *step) {
    Value receiver = source_peek(frame, step->left), sent = source_peek(frame, step->right);
    if (has_type(receiver, &generator_type) || has_type(receiver, &coroutine_type)) {
        Generator *generator = as_generator(receiver);
        if (sent == NONE) specialise(step, send_none_quickly);
        if (generator_can_resume(generator) &&
            (sent == NONE || generator->state != GENERATOR_CREATED))
            return generator_resume_steal(generator, frame, source_take(frame, step->right));
    } else if (sent == NONE && type_of(receiver)->next) {
        specialise(step, send_none_to_iterator);
    }
    Value result;
    SendOutcome outcome = iterator_send(receiver, sent, &result);
    Step *next = conclude(frame, step, result);
    return outcome == SEND_RETURNED ? step_destination(step) : next;
}
