/* Starting a function from a quick handler, and the check for the JIT and safe points that is made
 * there and at the end of a loop. */
#pragma once

#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/interp/tiers.h"
#include "pyvm/memory/safe_point.h"

static ALWAYS_INLINE bool safe_point_is_wanted(void) {
    return atomic_load_explicit(&safe_point_requests, memory_order_relaxed);
}

static ALWAYS_INLINE bool needs_attention(Step *step, int ticks) {
    return UNLIKELY((((JumpStep *)step)->runs += ticks) > jit_warmth || safe_point_is_wanted());
}

Step *enter_quickly(Frame *frame, Step *step);

static ALWAYS_INLINE Step *pass_entry(Frame *frame, Step *step) {
    if (needs_attention(step, 1)) return handle_enter(frame, step);
    return dispatch(frame, NEXT(JumpStep, step));
}

/* The usual first step takes no dispatch. */
static ALWAYS_INLINE Step *dispatch_first(Frame *callee, Step *first, Frame *caller) {
    frame_enter(callee, caller);
    if (first->handler == enter_quickly) return pass_entry(callee, first);
    return dispatch(callee, first);
}

/* Ends a quick handler that has filled a new frame. All that follows waits for the address of its
 * first step, so that is not read back from the frame. */
static ALWAYS_INLINE Step *dispatch_into(Frame *callee, const Routine *routine, Frame *caller) {
    return dispatch_first(callee, routine->steps, caller);
}

/* The same for a CALL, whose `argument` is the distance to the first step of its last callee. That
 * takes one load and not four, which is worth 3% on programs that mostly call. */
static ALWAYS_INLINE Step *dispatch_call_into(Frame *callee, const Routine *routine, Frame *caller,
                                              Step *step) {
    uintptr_t guess = (uintptr_t)step + (uintptr_t)(int32_t)((ListStep *)step)->argument,
              first = guess;
    __asm__("" : "+r"(first)); /* or else the compiler would use the routine's copy */
    if (UNLIKELY(guess != (uintptr_t)routine->steps)) {
        first = (uintptr_t)routine->steps;
        ((ListStep *)step)->argument = (uint32_t)(first - (uintptr_t)step);
    }
    return dispatch_first(callee, (Step *)first, caller);
}

/* Ends a quick handler by starting a plain routine that takes one argument. Consumes the source. */
static ALWAYS_INLINE Step *dispatch_with_only(Frame *frame, Step *step, Value function,
                                              Routine *routine, Source argument) {
    frame->step = step;
    Frame *callee = frame_claim_steal(current_thread, routine, retain_object(function));
    callee->registers[0] = source_take(frame, argument);
    frame_unbind_from(callee, 1);
    return dispatch_into(callee, routine, frame);
}

/* Ends a quick handler by starting an operator method on the step's two operands, if it can. */
static ALWAYS_INLINE Step *dispatch_operator(Frame *frame, Step *step, Value method,
                                             Handler general) {
    Routine *routine = method ? plain_routine(method, 2) : NULL;
    if (UNLIKELY(!routine)) return general(frame, step);
    frame->step = step;
    Frame *callee = frame_claim_steal(current_thread, routine, retain_object(method));
    callee->flags = FRAME_OPERATES;
    callee->registers[0] = retain(source_peek(frame, step->left));
    callee->registers[1] = retain(source_peek(frame, step->right));
    frame_unbind_from(callee, 2);
    return dispatch_into(callee, routine, frame);
}
