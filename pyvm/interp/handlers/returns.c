/* Leaving a frame, by a return or an exception, and finding an exception's handler. */
#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/reduction.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/interp/handlers/special_methods.h"
#include "pyvm/interp/traceback.h"
#include "pyvm/interp/tracing/events.h"

Value initialized_instance_steal(Value instance, Value result) {
    if (LIKELY(result == NONE)) return instance;
    if (result) raise_error(TypeError, "__init__() should return None, not '%T'", result);
    release(result);
    release(instance);
    return FAILURE;
}

/* A loop drops what its generator returned; `yield from` and `await` evaluate to it. */
static Step *resume_after_generator(Frame *caller, Step *step, Value result) {
    if (!result) return &failure_step;
    target_store_steal(caller, step->kind == STEP_SEND ? step->target : TARGET_DISCARD, result);
    return step_destination(step);
}

static ALWAYS_INLINE Step *resume_caller(Frame *caller, uint64_t flags, Value result) {
    if (flags & FRAME_FROM_C) {
        interpreter_result = result;
        return &exit_step;
    }
    Step *step = caller->step;
    if (flags & FRAME_IN_GENERATOR) return resume_after_generator(caller, step, result);
    if (!(flags & FRAME_OPERATES)) return produce(caller, step, result);
    if (step->kind == STEP_BINARY && result != NOT_IMPLEMENTED)
        return conclude(caller, step, result);
    return special_method_finish(caller, step, flags, result);
}

Step *leave_emptied_frame(Frame *frame, Value result) {
    Frame *caller = frame->previous;
    uint64_t flags = frame->flags;
    current_thread->frame = caller;
    Value instance = frame->instance;
    frame_pop(frame);
    if (flags & FRAME_INITIALIZES) result = initialized_instance_steal(instance, result);
    if (flags & FRAME_FEEDS) result = reduction_finish_steal(instance, result);
    return resume_caller(caller, flags, result);
}

Step *leave_frame(Frame *frame, Value result) {
    Frame *caller = frame->previous;
    uint64_t flags = frame->flags;
    if (flags & FRAME_IN_GENERATOR) {
        generator_finish(frame_generator(frame));
        return resume_caller(caller, flags, result);
    }
    current_thread->frame = caller;
    frame_dissolve(frame);
    return leave_emptied_frame(frame, result);
}

/* For a frame that is on the stack and has no extras. Returns the caller. */
static ALWAYS_INLINE Frame *pop_plain_frame(Frame *frame) {
    Frame *caller = frame->previous;
    current_thread->frame = caller;
    frame_release_contents(frame);
    current_thread->stack_top = (char *)frame;
    current_thread->calls_left++;
    return caller;
}

static ALWAYS_INLINE Step *return_to_step(Frame *frame, Value result) {
    Frame *caller = pop_plain_frame(frame);
    return deliver(caller, caller->step, step_after(caller->step), caller->step->target, result);
}

NOINLINE Step *return_quickly_with(Frame *frame, Step *step, Value result) {
    uint64_t flags = frame->flags;
    if (flags == FRAME_FROM_C) {
        pop_plain_frame(frame);
        interpreter_result = result;
        return NULL;
    }
    if (flags == FRAME_INITIALIZES && result == NONE) return return_to_step(frame, frame->instance);
    if (!flags) return return_to_step(frame, result);
    frame->step = step;
    step = flags == FRAME_OPERATES ? resume_caller(pop_plain_frame(frame), flags, result)
                                   : leave_frame(frame, result);
    return dispatch(current_thread->frame, step);
}

/* A loop over the variables would be hard to predict, so the usual numbers of them get their own
 * handlers. `count` is -1 for any. A variable that is returned moves out of the frame. */
static ALWAYS_INLINE Step *return_from(Frame *frame, Step *step, Operands operands, int count) {
    if (frame->flags) return return_quickly_with(frame, step, source_take(frame, operands.left));
    Value result = source_peek(frame, operands.left);
    if (operands.left & SOURCE_CONSTANT) retain(result);
    if (has_mode(operands.left, MODE_lent)) *frame_place(frame, operands.left) = UNBOUND;
    Frame *caller = current_thread->frame = frame->previous;
    frame_release_counted(frame, count < 0 ? frame->routine->local_count : count);
    current_thread->stack_top = (char *)frame;
    current_thread->calls_left++;
    return deliver(caller, caller->step, step_after(caller->step), caller->step->target, result);
}

#define RETURN_FORMS(X, name) X(name, constant, any, any) LEFT_FORMS(X, name)
#define VARIABLE_COUNTS(X) X(any, -1) X(one, 1) X(two, 2) X(three, 3) X(four, 4)

#define X(name, count)                                                                             \
    HANDLER_WITH_FORMS(return_from_##name, RETURN_FORMS) {                                         \
        return return_from(frame, step, operands, count);                                          \
    }
VARIABLE_COUNTS(X)
#undef X

Step *run_return(Frame *frame, Step *step) {
#define X(name, count) return_from_##name##_for,
    static const FormChooser by_count[] = {VARIABLE_COUNTS(X)};
#undef X
    size_t count = (size_t)frame->routine->local_count;
    specialise(step, by_count[count < COUNT_OF(by_count) ? count : 0](step));
    return leave_frame(frame, source_take(frame, step->left));
}

/* Exceptions */

static Value *temporaries(Frame *frame) {
    return frame->registers + frame->routine->local_count;
}

/* Slots that the failed step had already consumed become None. */
static bool settle(Frame *frame, int32_t slot, int height, int depth) {
    const StackSlot *slots = frame->routine->slots;
    FREED Value *kept = memory_allocate_array((size_t)depth + 1, sizeof(Value));
    if (!kept) return false;
    for (int index = height; index < depth; index++)
        kept[index] = NONE;
    for (; slot >= 0; slot = slots[slot].below)
        if (--height < depth) kept[height] = retain(source_peek(frame, slots[slot].source));
    frame_release_temporaries(frame);
    memcpy(temporaries(frame), kept, (size_t)depth * sizeof(Value));
    return true;
}

static bool cut_stack(Frame *frame, const Site *site, const Catch *catch) {
    const StackSlot *slots = frame->routine->slots;
    int height = site_height(frame->routine, site);
    if (!site_suits_catch(frame->routine, site, catch))
        return settle(frame, site->stack, height, catch->depth);
    for (int32_t top = site->stack; height > catch->depth; height--, top = slots[top].below)
        source_consume(frame, slots[top].source);
    return true;
}

static Step *unwind_from(Frame *frame, const Site *site, int offset) {
    const Catch *catch = routine_catch(frame->routine, site);
    if (!catch || !cut_stack(frame, site, catch)) {
        frame_release_temporaries(frame);
        if (frame->object) frame->object->final_offset = offset;
        return leave_frame(frame, FAILURE);
    }
    Value *top = temporaries(frame) + catch->depth;
    if (catch->push_offset) *top++ = small_int(offset >= 0 ? offset : site->offset);
    *top = error_take();
    return routine_step_at(frame->routine, catch->position);
}

Step *unwind(Frame *frame, int offset) {
    if (UNLIKELY(monitoring_is_on)) monitor_unwinding(frame, EVENT_RERAISE, offset);
    return unwind_from(frame, routine_site(frame->routine, frame->step), offset);
}

Step *unwind_recording(Frame *frame) {
    const Site *site = routine_site(frame->routine, frame->step);
    traceback_add_at(frame, 2 * site->offset);
    if (UNLIKELY(monitoring_is_on)) monitor_unwinding(frame, EVENT_RAISE, -1);
    return unwind_from(frame, site, -1);
}

static Value exception_to_raise(Value value, const char *what) {
    if (is_exception(value)) return retain(value);
    if (!is_exception_class(value))
        return raise_error(TypeError, "%s must derive from BaseException", what);
    OWNED Value exception = value_call(value, NO_ARGUMENTS);
    if (!exception || is_exception(exception)) return take(&exception);
    return raise_error(TypeError,
                       "calling %R should have returned an instance of BaseException, not %R",
                       value, as_value(type_of(exception)));
}

static void raise_from(Value value, Value cause_value) {
    OWNED Value exception = exception_to_raise(value, "exceptions");
    if (!exception) return;
    if (cause_value) {
        Value cause =
            cause_value == NONE ? NULL : exception_to_raise(cause_value, "exception causes");
        if (!cause && cause_value != NONE) return;
        as_exception(exception)->suppress_context = true;
        replace_steal(&as_exception(exception)->cause, cause);
    }
    raise_exception_steal(take(&exception));
}

Step *run_raise(Frame *frame, Step *step) {
    if (step->left) {
        raise_from(source_peek(frame, step->left),
                   step->right ? source_peek(frame, step->right) : NULL);
        return conclude(frame, step, FAILURE);
    }
    Value handled = error_handled_peek();
    if (!handled)
        return produce(frame, step, raise_error(RuntimeError, "No active exception to reraise"));
    error_restore_steal(retain(handled));
    return unwind(frame, -1);
}

Step *run_reraise(Frame *frame, Step *step) {
    Value offset = step->right ? source_peek(frame, step->right) : small_int(-1);
    if (!is_exception(source_peek(frame, step->left)) || !is_small_int(offset))
        return conclude(frame, step, raise_error(SystemError, "RERAISE has nothing to raise"));
    error_restore_steal(source_take(frame, step->left));
    return unwind(frame,
                  (int)(small_int_value(offset) & 0xFFFFFFF) | -(small_int_value(offset) < 0));
}
