/* Calls. A Python function, a method or an __init__ gets a frame and runs in the same loop. */
#include "pyvm/interp/handlers/calls.h"
#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/reduction.h"
#include "pyvm/interp/known.h"
#include "pyvm/interp/operations/operations.h"
#include "pyvm/interp/tracing/events.h"
#include "pyvm/objects/core/classes/class.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/functions/descriptors.h"

/* A Python function that a call comes down to, and what it gets before the arguments. */
typedef struct PythonCallee {
    Value function, self;
    bool initializes; /* `self` is a new instance, and owned; NULL if making it failed */
} PythonCallee;

static ALWAYS_INLINE PythonCallee python_callee(Value callable) {
    if (is_function(callable)) return (PythonCallee){callable};
    if (has_type(callable, &method_type)) {
        const Method *method = as_method(callable);
        return (PythonCallee){is_function(method->function) ? method->function : NULL,
                              method->self};
    }
    Value initializer = initializer_peek(callable);
    if (initializer) return (PythonCallee){initializer, object_new(as_type(callable)), true};
    if (!has_type_flag(callable, TYPE_HEAP)) return (PythonCallee){NULL};
    return (PythonCallee){python_method_peek(callable, NAME(__call__)), callable};
}

/* Gives a new instance to its __init__, or drops it if that has no frame. Returns the frame. */
static ALWAYS_INLINE Frame *adopt_instance(PythonCallee target, Frame *callee) {
    if (target.initializes && callee) mark_initializer_steal(callee, target.self);
    if (target.initializes && !callee) release(target.self);
    return callee;
}

static Step *start(Frame *frame, const ListStep *call, PythonCallee target, Frame *callee) {
    adopt_instance(target, callee);
    consume_call(frame, call);
    return callee ? frame_enter(callee, frame) : &failure_step;
}

static ALWAYS_INLINE Step *call_any(Frame *frame, Step *step, Value *values) {
    const ListStep *list = (ListStep *)step;
    Value callable = source_peek(frame, step->left);
    Call call = gather(frame, list, values);
    PythonCallee target = python_callee(callable);
    if (!target.function) {
        specialise_native_call(step, callable);
        return conclude_call(frame, step, value_call(callable, &call));
    }
    bool ready = target.self || !target.initializes;
    Frame *callee = ready ? frame_for_usual_call(target.function, target.self, &call) : NULL;
    if (callee) specialise_python_call(step, callable, callee->routine, call.count + !!target.self);
    return start(frame, list, target, callee);
}

static COLD Step *call_with_many_arguments(Frame *frame, Step *step) {
    FREED Value *values =
        memory_allocate_array((size_t)((ListStep *)step)->count + 1, sizeof(Value));
    return values ? call_any(frame, step, values) : conclude_call(frame, step, FAILURE);
}

/* Does the work of this step and the next. NULL if a generator has to be made after all. */
static Step *start_reduction(Frame *frame, Step *step) {
    Step *outer = step_after(step);
    Value consumer = source_peek(frame, outer->left), self = self_peek(frame, outer);
    Value function = source_peek(frame, step->left);
    if (outer->variant & CALL_NEEDS_GENERATOR || monitoring_is_on || !is_function(function) ||
        !code_can_feed(as_function(function)->code) ||
        !reduction_kind(consumer, self == UNBOUND ? NULL : type_of(self)))
        return NULL;
    Frame *callee = reduction_frame(consumer, self, function, source_peek(frame, step->right));
    frame->step = outer;
    consume_operands(frame, step);
    consume_operands(frame, outer);
    return callee ? frame_enter(callee, frame) : &failure_step;
}

Step *run_call(Frame *frame, Step *step) {
    const ListStep *call = (ListStep *)step;
    Step *next = step->variant & CALL_MAY_FEED ? start_reduction(frame, step) : NULL;
    if (next) return next;
    if (UNLIKELY(call->count > USUAL_ARGUMENTS)) return call_with_many_arguments(frame, step);
    Value values[USUAL_ARGUMENTS + 1];
    return call_any(frame, step, values);
}

/* f(*positional, **keywords) */

static Value positional_tuple(Value callable, Value positional) {
    if (has_type(positional, &tuple_type)) return retain(positional);
    if (value_is_iterable(positional)) return tuple_from_iterable(positional);
    OWNED Value description = callable_description(callable);
    if (!description) return FAILURE;
    return raise_error(TypeError, "%U argument after * must be an iterable, not %T", description,
                       positional);
}

static bool has_only_str_keys(Value dict) {
    if (as_dict(dict)->table->only_str_keys) return true;
    DictEntry entry;
    for (ssize_t position = 0; dict_next(dict, &position, &entry);)
        if (!is_exact_str(entry.key)) return false;
    return true;
}

Step *run_call_unpacked(Frame *frame, Step *step) {
    const ListStep *call = (ListStep *)step;
    Value callable = source_peek(frame, step->left);
    Value keywords = call->count > 1 ? source_peek(frame, call->items[1]) : NULL;
    if (keywords && !is_dict(keywords))
        return conclude_call(frame, step, raise_bad_operand("a dict", keywords));
    Value positional = positional_tuple(callable, source_peek(frame, call->items[0]));
    if (!positional) return conclude_call(frame, step, FAILURE);
    PythonCallee target =
        !keywords || has_only_str_keys(keywords) ? python_callee(callable) : (PythonCallee){NULL};
    if (!target.function) {
        Value result = value_call_unpacked(callable, positional, keywords);
        release(positional);
        return conclude_call(frame, step, result);
    }
    bool ready = target.self || !target.initializes;
    Frame *callee =
        ready ? frame_for_unpacked_call(target.function, target.self, positional, keywords) : NULL;
    release(positional);
    return start(frame, call, target, callee);
}

/* Calls from compiled code */

Value call_from_c(Value callable, const Call *call) {
    PythonCallee target = python_callee(callable);
    if (!target.function) return value_call(callable, call);
    if (!target.initializes) return interpreter_call_with_self(target.function, target.self, call);
    return interpreter_run_frame(adopt_instance(
        target, target.self ? frame_for_usual_call(target.function, target.self, call) : NULL));
}

Value call_unpacked_from_c_steal(Value positional, Value callable, Value keywords) {
    OWNED Value tuple = keywords && !is_dict(keywords) ? raise_bad_operand("a dict", keywords)
                                                       : positional_tuple(callable, positional);
    release(positional);
    if (!tuple) return FAILURE;
    PythonCallee target =
        !keywords || has_only_str_keys(keywords) ? python_callee(callable) : (PythonCallee){NULL};
    if (!target.function) return value_call_unpacked(callable, tuple, keywords);
    bool ready = target.self || !target.initializes;
    return interpreter_run_frame(adopt_instance(
        target,
        ready ? frame_for_unpacked_call(target.function, target.self, tuple, keywords) : NULL));
}

/* Other steps that call */

Step *enter_method(Frame *frame, Step *step, Value function, const Call *call) {
    Frame *callee = frame_for_usual_call(function, NULL, call);
    if (!callee) return conclude(frame, step, FAILURE);
    source_consume(frame, step->left);
    return frame_enter(callee, frame);
}

static ALWAYS_INLINE Step *apply_to_few(Frame *frame, Step *step, int count) {
    const ListStep *list = (ListStep *)step;
    const Value operands[] = {source_peek(frame, list->items[0]),
                              count > 1 ? source_peek(frame, list->items[1]) : NULL,
                              count > 2 ? source_peek(frame, list->items[2]) : NULL};
    Value result = list->operation(frame, operands, list->argument);
    consume_items(frame, list->items, count);
    return produce(frame, step, result);
}

ENCLOSED(apply_to_one) {
    return apply_to_few(frame, step, 1);
}

ENCLOSED(apply_to_two) {
    return apply_to_few(frame, step, 2);
}

ENCLOSED(apply_to_three) {
    return apply_to_few(frame, step, 3);
}

Step *run_apply(Frame *frame, Step *step) {
    static const Handler by_count[] = {handle_apply, apply_to_one, apply_to_two, apply_to_three};
    const ListStep *list = (ListStep *)step;
    if (list->count < (int)COUNT_OF(by_count)) {
        bool is_new = step->handler == handle_apply;
        Handler special = is_new ? catching_handler(list->operation) : NULL;
        specialise(step, special ? special : by_count[list->count]);
    }
    Value usual[USUAL_ARGUMENTS + 1];
    FREED Value *many = NULL;
    if (UNLIKELY(list->count > USUAL_ARGUMENTS) &&
        !(many = memory_allocate_array((size_t)list->count, sizeof(Value))))
        return conclude_call(frame, step, FAILURE);
    Value *operands = many ? many : usual;
    for (int index = 0; index < list->count; index++)
        operands[index] = source_peek(frame, list->items[index]);
    return conclude_call(frame, step, list->operation(frame, operands, list->argument));
}
