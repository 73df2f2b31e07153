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

/* The compiler spells out no more than this in one call. */
enum { USUAL_ARGUMENTS = 32 };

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

/* Built-ins */

/* Lends the arguments in `values`, which has room for one more than the step's items. */
static ALWAYS_INLINE Call gather(const Frame *frame, const ListStep *call, Value *values) {
    int count = 0;
    Value self = self_peek(frame, &call->step);
    if (self != UNBOUND) values[count++] = self;
    for (int index = 0; index < call->count; index++)
        values[count++] = source_peek(frame, call->items[index]);
    return (Call){values, call->keywords ? count - tuple_length(call->keywords) : count,
                  call->keywords};
}

static ALWAYS_INLINE Step *conclude_call(Frame *frame, Step *step, Value result) {
    assert(!result == error_pending());
    consume_call(frame, (ListStep *)step);
    return produce(frame, step, result);
}

static ALWAYS_INLINE Value invoke(Native *native, Value self, const Call *call) {
    if (call->count == native->direct_count && !call->keywords)
        return native->body(self, (const Arg *)call->items);
    return native_call(native, self, call);
}

ENCLOSED(call_native) {
    Value callable = source_peek(frame, step->left), values[USUAL_ARGUMENTS + 1];
    Call call = gather(frame, (ListStep *)step, values);
    if (has_type(callable, &native_function_type)) {
        const NativeFunction *function = (NativeFunction *)callable;
        return conclude_call(frame, step, invoke(function->native, function->self, &call));
    }
    const NativeMethod *method = (NativeMethod *)callable;
    if (UNLIKELY(!has_type(callable, &native_method_type) || !call.count ||
                 !is_instance(values[0], method->owner)))
        return run_call(frame, step);
    call.items++;
    call.count--;
    return conclude_call(frame, step, invoke(method->native, values[0], &call));
}

/* The same with no loops, for the usual shapes of call: a method on an instance of exactly its
 * type, or a function, with `count` positional arguments. */
static ALWAYS_INLINE Step *call_short_native(Frame *frame, Step *step, int count) {
    const Source *items = ((ListStep *)step)->items;
    Value callable = source_peek(frame, step->left), self = self_peek(frame, step);
    Native *native;
    if (self == UNBOUND && has_type(callable, &native_function_type)) {
        native = ((NativeFunction *)callable)->native;
        self = ((NativeFunction *)callable)->self;
    } else if (self != UNBOUND && has_type(callable, &native_method_type) &&
               has_type(self, ((NativeMethod *)callable)->owner)) {
        native = ((NativeMethod *)callable)->native;
    } else {
        specialise(step, call_native);
        return call_native_body(frame, step);
    }
    const Value values[] = {count > 0 ? source_peek(frame, items[0]) : NULL,
                            count > 1 ? source_peek(frame, items[1]) : NULL};
    Value result = invoke(native, self, &(Call){values, count});
    assert(!result == error_pending());
    consume_operands(frame, step);
    consume_items(frame, items, count);
    return produce(frame, step, result);
}

ENCLOSED(call_native_with_none) {
    return call_short_native(frame, step, 0);
}

ENCLOSED(call_native_with_one) {
    return call_short_native(frame, step, 1);
}

ENCLOSED(call_native_with_two) {
    return call_short_native(frame, step, 2);
}

static ALWAYS_INLINE bool is_made_natively(const Type *class) {
    return class->construct || class->flags & TYPE_IS_EXCEPTION;
}

/* A class that C code instantiates, with at most one argument. */
ENCLOSED(call_native_class) {
    const ListStep *list = (ListStep *)step;
    Value class = source_peek(frame, step->left);
    if (UNLIKELY(!has_type(class, &type_type) || self_peek(frame, step) != UNBOUND ||
                 !is_made_natively(as_type(class))))
        return run_call(frame, step);
    Value argument = list->count ? source_peek(frame, list->items[0]) : NULL;
    Value result = class_call(class, &(Call){&argument, list->count});
    consume_operands(frame, step);
    if (list->count) source_consume(frame, list->items[0]);
    return produce(frame, step, result);
}

/* The built-in itself is kept alive by `known_callables`, so dropping it frees nothing. */
static ALWAYS_INLINE bool calls_known(const Frame *frame, const Step *step, Known known) {
    return source_peek(frame, step->left) == known_callables[known];
}

static ALWAYS_INLINE void drop_known(const Step *step, Known known) {
    as_object(known_callables[known])->count -= step->left & SOURCE_OWNED;
}

static Step *call_len(Frame *frame, Step *step) {
    if (UNLIKELY(!calls_known(frame, step, KNOWN_LEN))) return handle_call(frame, step);
    Source source = ((ListStep *)step)->items[0];
    Value sized = source_peek(frame, source);
    const Type *type = type_of(sized);
    ssize_t length = type == &list_type    ? list_length(sized)
                     : type == &str_type   ? str_length(sized)
                     : type == &tuple_type ? tuple_length(sized)
                     : type == &dict_type  ? dict_length(sized)
                                           : -1;
    if (length < 0 || ((source & SOURCE_OWNED) && as_object(sized)->count == 1))
        return call_native(frame, step);
    as_object(sized)->count -= source & SOURCE_OWNED;
    drop_known(step, KNOWN_LEN);
    return deliver(frame, step, step_after(step), step->target, small_int(length));
}

static Step *call_isinstance(Frame *frame, Step *step) {
    if (UNLIKELY(!calls_known(frame, step, KNOWN_ISINSTANCE))) return handle_call(frame, step);
    const ListStep *call = (ListStep *)step;
    Value value = source_peek(frame, call->items[0]), classes = source_peek(frame, call->items[1]);
    frame->step = step;
    int truth = as_value(type_of(value)) == classes ? 1 : value_is_instance(value, classes);
    drop_known(step, KNOWN_ISINSTANCE);
    consume_items(frame, call->items, 2);
    return dispatch(frame, produce(frame, step, bool_or_failure(truth)));
}

static Step *call_list_append(Frame *frame, Step *step) {
    if (UNLIKELY(!calls_known(frame, step, KNOWN_LIST_APPEND))) return handle_call(frame, step);
    Value list = source_peek(frame, step->right);
    if (UNLIKELY(!has_type(list, &list_type) || list_length(list) >= as_list(list)->capacity))
        return call_native(frame, step);
    as_list(list)->items[as_list(list)->length++] =
        source_take(frame, ((ListStep *)step)->items[0]);
    drop_known(step, KNOWN_LIST_APPEND);
    return release_and_dispatch(frame, step, step_after(step),
                                step->right & SOURCE_OWNED ? list : small_int(0));
}

static Handler native_handler(const ListStep *call, Value callable) {
    static const Handler by_count[] = {call_native_with_none, call_native_with_one,
                                       call_native_with_two};
    if (call->keywords || call->count >= (int)COUNT_OF(by_count)) return call_native;
    Handler usual = by_count[call->count];
    bool has_self = call->step.right != NO_SOURCE;
    switch (known_identify(callable)) {
    case KNOWN_LEN: return !has_self && call->count == 1 ? call_len : usual;
    case KNOWN_ISINSTANCE: return !has_self && call->count == 2 ? call_isinstance : usual;
    case KNOWN_LIST_APPEND:
        return has_self && call->count == 1 && call->step.target == TARGET_DISCARD
                   ? call_list_append
                   : usual;
    default: return usual;
    }
}

static ALWAYS_INLINE Step *call_any(Frame *frame, Step *step, Value *values) {
    const ListStep *list = (ListStep *)step;
    Value callable = source_peek(frame, step->left);
    Call call = gather(frame, list, values);
    PythonCallee target = python_callee(callable);
    if (!target.function) return conclude_call(frame, step, value_call(callable, &call));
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
    Value callable = source_peek(frame, step->left), values[USUAL_ARGUMENTS + 1];
    if (has_type(callable, &native_function_type) || has_type(callable, &native_method_type)) {
        /* Only the first built-in that a site meets is worth identifying. */
        specialise(step, step->variant & CALL_HAS_MET_BUILTIN ? call_native
                                                              : native_handler(call, callable));
        step->variant |= CALL_HAS_MET_BUILTIN;
    } else if (call->count <= 1 && !call->keywords && has_type(callable, &type_type) &&
               is_made_natively(as_type(callable))) {
        specialise(step, call_native_class);
    }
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

Value call_unpacked_from_c(Value callable, Value positional, Value keywords) {
    if (keywords && !is_dict(keywords)) return raise_bad_operand("a dict", keywords);
    OWNED Value tuple = positional_tuple(callable, positional);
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
