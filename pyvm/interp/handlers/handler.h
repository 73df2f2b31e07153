/* How handlers are written.
 *
 * Each kind of step has a `run_` function that handles every case and returns the next step. It
 * may install a quicker handler for what it has seen; that one checks its assumptions and falls
 * back on `handle_KIND`. A quick handler ends by returning `dispatch(...)`, which has to compile
 * to a jump, so the address of none of its locals may escape. One that needs that is ENCLOSED. */
#pragma once

#include "pyvm/interp/frame_stack.h"
#include "pyvm/objects/api.h"

#define X(kind, name, ...)                                                                         \
    NOINLINE Step *run_##name(Frame *frame, Step *step);                                           \
    NOINLINE Step *handle_##name(Frame *frame, Step *step);
STEP_KINDS(X)
#undef X

/* Go to the first after raising; it unwinds. The second goes back to C with `interpreter_result`.
 */
extern Step failure_step, exit_step;
extern Value interpreter_result;

/* Returns its step. Only the build that gathers a profile has it. */
extern Handler back_to_loop;

/* Builds that cannot count on tail calls return to a loop instead. One that gathers a profile does
 * so through an indirect call, because its counts fit only code of the same shape. */
static ALWAYS_INLINE Step *dispatch(Frame *frame, Step *step) {
#if defined(TRAINING_BUILD)
    return back_to_loop(frame, step);
#elif defined(TAIL_CALLS_WORK)
    return step->handler(frame, step);
#else
    return step;
#endif
}

/* Defines a handler around a function that returns the next step, in any frame. */
#define ENCLOSE(handler, body)                                                                     \
    Step *handler(Frame *frame, Step *step) {                                                      \
        frame->step = step;                                                                        \
        step = body(frame, step);                                                                  \
        return dispatch(current_thread->frame, step);                                              \
    }
#define ENCLOSED(name)                                                                             \
    static NOINLINE Step *name##_body(Frame *frame, Step *step);                                   \
    static ENCLOSE(name, name##_body) static Step *name##_body(Frame *frame, Step *step)

/* The step after one whose struct is known. */
#define NEXT(Struct, step) ((Step *)((Struct *)(step) + 1))

static inline void specialise(Step *step, Handler handler) {
    if (!step->is_pinned) step->handler = handler;
}

/* Out of line, so that a quick handler needs no stack frame. */
Step *destroy_and_dispatch(Frame *frame, Step *step, Step *next, Value dead);
Step *destroy_release_and_dispatch(Frame *frame, Step *step, Step *next, Value dead, Value other);

static ALWAYS_INLINE bool drop_reference(Value value) {
    return is_object(value) && UNLIKELY(--as_object(value)->count == 0);
}

static ALWAYS_INLINE Step *release_and_dispatch(Frame *frame, Step *step, Step *next, Value value) {
    if (drop_reference(value)) return destroy_and_dispatch(frame, step, next, value);
    return dispatch(frame, next);
}

/* Ends a quick handler that has no source to release. */
static ALWAYS_INLINE Step *deliver(Frame *frame, Step *step, Step *next, Target target,
                                   Value result) {
    if (LIKELY(!(target & ~PLACE_MASK))) {
        *frame_place(frame, target) = result;
        return dispatch(frame, next);
    }
    return release_and_dispatch(frame, step, next, target_exchange(frame, target, result));
}

static ALWAYS_INLINE void consume_operands(const Frame *frame, const Step *step) {
    source_consume(frame, step->left);
    source_consume(frame, step->right);
}

static ALWAYS_INLINE void consume_items(const Frame *frame, const Source *items, int count) {
    for (int index = 0; index < count; index++)
        source_consume(frame, items[index]);
}

/* Ends a `run_` function whose sources have been consumed. The result may be FAILURE. */
static ALWAYS_INLINE Step *produce(Frame *frame, Step *step, Value result) {
    if (UNLIKELY(!result)) return &failure_step;
    target_store_steal(frame, step->target, result);
    return step_after(step);
}

/* The same, consuming `left` and `right` first. */
static ALWAYS_INLINE Step *conclude(Frame *frame, Step *step, Value result) {
    consume_operands(frame, step);
    return produce(frame, step, result);
}

/* For a step with no result. */
static ALWAYS_INLINE Step *conclude_effect(Frame *frame, Step *step, bool succeeded) {
    consume_operands(frame, step);
    return LIKELY(succeeded) ? step_after(step) : &failure_step;
}

/* Starts a Python function in place of the step, which gets its result. Consumes the left source.
 */
Step *enter_method(Frame *frame, Step *step, Value function, const Call *call);

/* A class's special method, if that is a Python function. */
static ALWAYS_INLINE Value python_method_peek(Value self, Value name) {
    Value found = type_lookup_peek(type_of(self), name);
    return found && is_function(found) ? found : NULL;
}

/* The parts of steps that compiled code shares. */
Operator binary_operator(const Step *step);
/* These end a step whose sources have been consumed. A truth of -1 or a NULL tuple is a failure. */
Step *finish_test(Frame *frame, Step *step, int truth);
Step *finish_unpack_steal(Frame *frame, Step *step, Value sequence);
Value unpack_to_tuple(Step *step, Value iterable);
/* As `value_get_attribute` and `value_set_attribute`, for an interned name, by the shared tables.
 */
Value attribute_load(Value owner, Value name);
MUST_USE bool attribute_store(Value owner, Value name, Value value);
/* As `value_call`, by the same short cuts as the CALL step. */
Value call_from_c(Value callable, const Call *call);
/* `callable(*positional, **keywords)`, where the keywords may be NULL. Consumes `positional`. */
Value call_unpacked_from_c_steal(Value positional, Value callable, Value keywords);
/* The instance, if what its __init__ returned is None. Consumes both. */
Value initialized_instance_steal(Value instance, Value result);
Step *return_quickly_with(Frame *frame, Step *step, Value result);
Step *yield_quickly(Frame *frame, Step *step);

/* Ends a FOR_ITER that got no item. */
Step *finish_loop(Step *step);

/* Ends the running frame, with a result that it consumes or with the pending exception, and
 * returns the step to go on with. */
Step *leave_frame(Frame *frame, Value result);
/* The same for one on the stack whose contents have been released or moved. */
Step *leave_emptied_frame(Frame *frame, Value result);
/* Finds the handler of the pending exception in the frame, or leaves it. `offset` is that of the
 * instruction that first raised it in this frame, in words, or -1 for the running one. */
Step *unwind(Frame *frame, int offset);
/* The same for an exception that has just reached the frame, which joins its traceback. */
Step *unwind_recording(Frame *frame);

/* A quick handler for an APPLY of this operation, or NULL if there is none. */
Handler catching_handler(Operation operation);

/* Runs from a step of the current frame until a frame that was entered from C ends or yields. */
static inline Value interpreter_run(Step *step) {
    do
        step = step->handler(current_thread->frame, step);
    while (step);
    return interpreter_result;
}

/* Enters a filled frame from C and runs it. NULL means that making it failed. */
static ALWAYS_INLINE Value interpreter_run_frame(Frame *frame) {
    if (UNLIKELY(!frame)) return FAILURE;
    frame->flags |= FRAME_FROM_C;
    return interpreter_run(frame_enter(frame, current_thread->frame));
}
