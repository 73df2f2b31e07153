/* Quick calls of Python functions and classes: the arguments move straight to the new frame. */
#include "pyvm/interp/handlers/calls.h"
#include "pyvm/interp/handlers/entry.h"
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/core/classes/class.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/functions/descriptors.h"

static ALWAYS_INLINE void move_arguments(Value *parameters, const Frame *frame, const Source *items,
                                         int count) {
    UNROLLED_FOR_FEW
    for (int index = 0; index < count; index++)
        parameters[index] = source_take(frame, items[index]);
}

/* Writes a fixed number first, which spares most calls a loop whose length cannot be predicted. */
static ALWAYS_INLINE void unbind_on_stack(Frame *callee, const Routine *routine, int first) {
    for (int index = 0; index < STACK_SLACK; index++)
        callee->registers[first + index] = UNBOUND;
    if (routine->local_count > first + STACK_SLACK) frame_unbind_from(callee, first + STACK_SLACK);
}

static ALWAYS_INLINE Value leading_argument_peek(const Frame *frame, Operands operands) {
    return operands.right ? source_peek(frame, operands.right) : UNBOUND;
}

/* Functions that get just their positional parameters */

static ALWAYS_INLINE Step *call_plain(Frame *frame, Step *step, Operands operands, int count) {
    Value function = source_peek(frame, operands.left);
    bool has_self = leading_argument_peek(frame, operands) != UNBOUND;
    Routine *routine = is_function(function) ? plain_routine(function, count + has_self) : NULL;
    if (UNLIKELY(!routine)) return handle_call(frame, step);
    frame->step = step;
    if (!(operands.left & SOURCE_OWNED)) as_object(function)->count++;
    Frame *callee = frame_claim_steal(current_thread, routine, as_function(function));
    if (has_self) callee->registers[0] = source_take(frame, operands.right);
    move_arguments(callee->registers + has_self, frame, ((ListStep *)step)->items, count);
    unbind_on_stack(callee, routine, count + has_self);
    return dispatch_call_into(callee, routine, frame, step);
}

#define CALL_FORMS(X, name)                                                                        \
    X(name, owned, owned, any) X(name, owned, absent, any) X(name, any, any, any)

HANDLER_WITH_FORMS(call_with_none, CALL_FORMS) {
    return call_plain(frame, step, operands, 0);
}

HANDLER_WITH_FORMS(call_with_one, CALL_FORMS) {
    return call_plain(frame, step, operands, 1);
}

HANDLER_WITH_FORMS(call_with_two, CALL_FORMS) {
    return call_plain(frame, step, operands, 2);
}

HANDLER_WITH_FORMS(call_with_more, CALL_FORMS) {
    return call_plain(frame, step, operands, ((ListStep *)step)->count);
}

static Step *call_bound_method(Frame *frame, Step *step) {
    const ListStep *call = (ListStep *)step;
    Value callable = source_peek(frame, step->left);
    if (UNLIKELY(!has_type(callable, &method_type) || self_peek(frame, step) != UNBOUND))
        return handle_call(frame, step);
    const Method *method = as_method(callable);
    Routine *routine =
        is_function(method->function) ? plain_routine(method->function, call->count + 1) : NULL;
    if (UNLIKELY(!routine)) return handle_call(frame, step);
    frame->step = step;
    Frame *callee = frame_claim_steal(current_thread, routine, retain_object(method->function));
    callee->registers[0] = retain(method->self);
    move_arguments(callee->registers + 1, frame, call->items, call->count);
    unbind_on_stack(callee, routine, call->count + 1);
    source_consume(frame, step->left);
    return dispatch_call_into(callee, routine, frame, step);
}

/* Functions that get fewer, and have defaults for the rest */
static Step *call_with_defaults(Frame *frame, Step *step) {
    const ListStep *call = (ListStep *)step;
    Value callable = source_peek(frame, step->left);
    if (UNLIKELY(!is_function(callable))) return handle_call(frame, step);
    Routine *routine = as_function(callable)->code->routine;
    Value defaults = as_function(callable)->defaults;
    bool has_self = self_peek(frame, step) != UNBOUND;
    int given = call->count + has_self;
    if (UNLIKELY(!routine || !defaults || !frame_fits(current_thread, routine) ||
                 (size_t)(ssize_t)(routine->plain_count - given) > (size_t)tuple_length(defaults)))
        return handle_call(frame, step);
    frame->step = step;
    Frame *callee =
        frame_claim_steal(current_thread, routine, as_function(source_take(frame, step->left)));
    if (has_self) callee->registers[0] = source_take(frame, step->right);
    move_arguments(callee->registers + has_self, frame, call->items, call->count);
    const Value *end = tuple_items(defaults) + tuple_length(defaults);
    for (int index = given; index < routine->plain_count; index++)
        callee->registers[index] = retain(end[index - routine->plain_count]);
    unbind_on_stack(callee, routine, routine->plain_count);
    return dispatch_call_into(callee, routine, frame, step);
}

/* Functions that get keywords or defaults, but have no *args or **kwargs */

static ALWAYS_INLINE bool has_only_named_parameters(const Code *code) {
    return (code->flags & (CO_OPTIMIZED | CO_VARARGS | CO_VARKEYWORDS)) == CO_OPTIMIZED;
}

static ALWAYS_INLINE int keyword_count(const ListStep *call) {
    return call->keywords ? (int)tuple_length(call->keywords) : 0;
}

static ALWAYS_INLINE bool lend_keywords(Value *parameters, const Code *code, int given,
                                        const Frame *frame, const ListStep *call) {
    const Value *names = tuple_items(code->local_names);
    int start = given > code->positional_only_count ? given : code->positional_only_count;
    int end = code->argument_count + code->keyword_only_count, count = keyword_count(call);
    for (int keyword = 0; keyword < count; keyword++) {
        int index = start;
        while (index < end && names[index] != tuple_peek(call->keywords, keyword))
            index++;
        if (index == end || parameters[index] != UNBOUND) return false;
        parameters[index] = source_peek(frame, call->items[call->count - count + keyword]);
    }
    return true;
}

static ALWAYS_INLINE Value default_peek(const Function *function, int index) {
    const Code *code = function->code;
    if (index < code->argument_count) {
        ssize_t count = function->defaults ? tuple_length(function->defaults) : 0;
        ssize_t position = count - (code->argument_count - index);
        return position >= 0 ? tuple_peek(function->defaults, position) : NULL;
    }
    DictEntry *entry;
    bool is_settled =
        function->keyword_defaults &&
        dict_glance(function->keyword_defaults, tuple_peek(code->local_names, index), &entry);
    return is_settled && entry ? entry->value : NULL;
}

/* Lends values to the variables after the first `given` of the frame that would be claimed next.
 * Returns NULL if the general binding has to do it. */
static NOINLINE Routine *lend_by_name(Value callable, int given, const Frame *frame,
                                      const ListStep *call) {
    const Function *function = as_function(callable);
    const Code *code = function->code;
    Routine *routine = code->routine;
    if (!routine || !has_only_named_parameters(code) || given > code->argument_count ||
        !frame_fits(current_thread, routine))
        return NULL;
    Frame *callee = (Frame *)current_thread->stack_top;
    Value *parameters = callee->registers;
    callee->routine = routine;
    unbind_on_stack(callee, routine, given);
    if (!lend_keywords(parameters, code, given, frame, call)) return NULL;
    int end = code->argument_count + code->keyword_only_count;
    for (int index = given; index < end; index++)
        if (parameters[index] == UNBOUND && !(parameters[index] = default_peek(function, index)))
            return NULL;
    return routine;
}

/* Makes the frame own what it was lent, so that consuming the keyword arguments frees nothing. */
static ALWAYS_INLINE void keep_lent(Frame *callee, int given, const Frame *frame,
                                    const ListStep *call) {
    const Code *code = callee->routine->code;
    for (int index = given; index < code->argument_count + code->keyword_only_count; index++)
        retain(callee->registers[index]);
    consume_items(frame, call->items + call->count - keyword_count(call), keyword_count(call));
}

static Step *call_by_name(Frame *frame, Step *step) {
    const ListStep *call = (ListStep *)step;
    Value function = source_peek(frame, step->left);
    bool has_self = self_peek(frame, step) != UNBOUND;
    int count = call->count - keyword_count(call);
    Routine *routine =
        is_function(function) ? lend_by_name(function, count + has_self, frame, call) : NULL;
    if (UNLIKELY(!routine)) return handle_call(frame, step);
    frame->step = step;
    Frame *callee =
        frame_claim_steal(current_thread, routine, as_function(source_take(frame, step->left)));
    if (has_self) callee->registers[0] = source_take(frame, step->right);
    move_arguments(callee->registers + has_self, frame, call->items, count);
    keep_lent(callee, count + has_self, frame, call);
    return dispatch_call_into(callee, routine, frame, step);
}

/* Classes */

Value initializer_peek(Value callable) {
    enum { CACHE_SIZE = 256 };
    static struct {
        uint32_t version;
        Value initializer;
    } cache[CACHE_SIZE];
    if (!is_object(callable) || as_object(callable)->type->call != type_type.call) return NULL;
    Type *class = as_type(callable);
    if (!is_type(callable) || !(class->flags & TYPE_HEAP)) return NULL;
    uint32_t version = class->version ? class->version : type_version(class);
    if (UNLIKELY(!version)) return NULL;
    if (UNLIKELY(cache[version % CACHE_SIZE].version != version)) {
        Value found = type_has_plain_new(class) ? type_lookup_peek(class, NAME(__init__)) : NULL;
        cache[version % CACHE_SIZE].version = version;
        cache[version % CACHE_SIZE].initializer = found && is_function(found) ? found : NULL;
    }
    return cache[version % CACHE_SIZE].initializer;
}

static COLD NOINLINE Step *abandon_call(Frame *frame, Step *step) {
    consume_call(frame, (ListStep *)step);
    return dispatch(frame, &failure_step);
}

static ALWAYS_INLINE Step *call_class(Frame *frame, Step *step, bool is_plain) {
    const ListStep *call = (ListStep *)step;
    Value class = source_peek(frame, step->left), function = initializer_peek(class);
    if (UNLIKELY(!function || self_peek(frame, step) != UNBOUND)) return handle_call(frame, step);
    int count = is_plain ? call->count : call->count - keyword_count(call);
    Routine *routine = is_plain ? plain_routine(function, count + 1)
                                : lend_by_name(function, count + 1, frame, call);
    if (UNLIKELY(!routine)) return handle_call(frame, step);
    frame->step = step;
    Value instance = object_new(as_type(class));
    if (UNLIKELY(!instance)) return abandon_call(frame, step);
    Frame *callee = frame_claim_steal(current_thread, routine, retain_object(function));
    mark_initializer_steal(callee, instance);
    callee->registers[0] = retain_object(instance);
    move_arguments(callee->registers + 1, frame, call->items, count);
    if (is_plain)
        unbind_on_stack(callee, routine, count + 1);
    else
        keep_lent(callee, count + 1, frame, call);
    /* The instance keeps its class alive. */
    as_object(class)->count -= step->left & SOURCE_OWNED;
    return dispatch_call_into(callee, routine, frame, step);
}

static Step *call_plain_class(Frame *frame, Step *step) {
    return call_class(frame, step, true);
}

static Step *call_class_by_name(Frame *frame, Step *step) {
    return call_class(frame, step, false);
}

void specialise_python_call(Step *step, Value callable, const Routine *routine, ssize_t count) {
    static const FormChooser by_count[] = {call_with_none_for, call_with_one_for,
                                           call_with_two_for};
    const ListStep *call = (ListStep *)step;
    if (!has_only_named_parameters(routine->code)) return;
    bool is_plain = !call->keywords && routine->plain_count == count;
    if (is_function(callable)) {
        FormChooser choose =
            call->count < (int)COUNT_OF(by_count) ? by_count[call->count] : call_with_more_for;
        bool lacks_only_defaults = !call->keywords && routine->plain_count >= 0;
        specialise(step, is_plain              ? choose(step)
                         : lacks_only_defaults ? call_with_defaults
                                               : call_by_name);
    } else if (is_type(callable)) {
        specialise(step, is_plain ? call_plain_class : call_class_by_name);
    } else if (is_plain && has_type(callable, &method_type)) {
        specialise(step, call_bound_method);
    }
}
