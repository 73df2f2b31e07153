/* The table of steps, and the handlers that belong to no kind. */
#include "pyvm/interp/handlers/handler.h"

#define X(kind, name, ...) ENCLOSE(handle_##name, run_##name)
STEP_KINDS(X)
#undef X

const StepInfo STEP_INFO[STEP_KIND_COUNT] = {
#define X(kind, name, Struct, usage) {#name, handle_##name, run_##name, sizeof(Struct), usage},
    STEP_KINDS(X)
#undef X
};

static Step *handle_failure(Frame *frame, Step *step) {
    bool is_reraising = frame->flags & FRAME_RERAISING;
    frame->flags &= ~(uint64_t)FRAME_RERAISING;
    step = is_reraising ? unwind(frame, -1) : unwind_recording(frame);
    return dispatch(current_thread->frame, step);
}

static Step *handle_exit(Frame *frame, Step *step) {
    return NULL;
}

#ifdef TRAINING_BUILD
static Step *return_step(Frame *frame, Step *step) {
    return step;
}

Handler back_to_loop = return_step;
#endif

Step failure_step = {handle_failure}, exit_step = {handle_exit};
Value interpreter_result;

NOINLINE Step *destroy_and_dispatch(Frame *frame, Step *step, Step *next, Value dead) {
    frame->step = step;
    object_destroy(as_object(dead));
    return dispatch(frame, next);
}

NOINLINE Step *destroy_release_and_dispatch(Frame *frame, Step *step, Step *next, Value dead,
                                            Value other) {
    frame->step = step;
    object_destroy(as_object(dead));
    release_present(other);
    return dispatch(frame, next);
}
