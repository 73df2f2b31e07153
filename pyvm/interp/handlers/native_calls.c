/* Quick calls of built-in functions, and of whatever else C code implements. */
#include "pyvm/interp/handlers/calls.h"
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/interp/known.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/functions/descriptors.h"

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

/* The same with no loops, for the usual shapes of call: `count` positional arguments to a function,
 * or to a method of an instance of exactly its type. */
static ALWAYS_INLINE Step *call_short_native(Frame *frame, Step *step, int count, bool is_method) {
    const Source *items = ((ListStep *)step)->items;
    Value callable = source_peek(frame, step->left), self = self_peek(frame, step);
    if (UNLIKELY(is_method ? !has_type(callable, &native_method_type) ||
                                 !has_type(self, ((NativeMethod *)callable)->owner)
                           : !has_type(callable, &native_function_type) || self != UNBOUND)) {
        specialise(step, call_native);
        return call_native_body(frame, step);
    }
    const Value values[] = {count > 0 ? source_peek(frame, items[0]) : NULL,
                            count > 1 ? source_peek(frame, items[1]) : NULL};
    Value result = is_method
                       ? invoke(((NativeMethod *)callable)->native, self, &(Call){values, count})
                       : invoke(((NativeFunction *)callable)->native,
                                ((NativeFunction *)callable)->self, &(Call){values, count});
    assert(!result == error_pending());
    if (step->left & SOURCE_OWNED) release_object(callable);
    if (is_method && step->right & SOURCE_OWNED) release_object(self);
    UNROLLED_FOR_FEW
    for (int index = 0; index < count; index++)
        if (items[index] & SOURCE_OWNED) release_present(values[index]);
    return produce(frame, step, result);
}

#define SHORT_CALLS(X) X(none, 0) X(one, 1) X(two, 2)

#define X(name, count)                                                                             \
    ENCLOSED(call_function_with_##name) {                                                          \
        return call_short_native(frame, step, count, false);                                       \
    }                                                                                              \
    ENCLOSED(call_method_with_##name) {                                                            \
        return call_short_native(frame, step, count, true);                                        \
    }
SHORT_CALLS(X)
#undef X

static ALWAYS_INLINE bool is_made_natively(const Type *class) {
    return class->construct || class->flags & TYPE_IS_EXCEPTION;
}

static ALWAYS_INLINE bool is_called_natively(Value callable) {
    const Type *type = type_of(callable);
    if (type == &type_type)
        return !(as_type(callable)->flags & TYPE_HEAP) || is_made_natively(as_type(callable));
    return type->call && !(type->flags & (TYPE_HEAP | TYPE_IS_TYPE)) && type != &function_type &&
           type != &method_type;
}

/* A class that C code instantiates, or an object such as a `partial`. */
ENCLOSED(call_by_slot) {
    Value callable = source_peek(frame, step->left), values[USUAL_ARGUMENTS + 1];
    if (UNLIKELY(!is_called_natively(callable))) return run_call(frame, step);
    Call call = gather(frame, (ListStep *)step, values);
    return conclude_call(frame, step, value_call(callable, &call));
}

/* Such a class with at most one argument. */
ENCLOSED(call_native_class) {
    const ListStep *list = (ListStep *)step;
    Value class = source_peek(frame, step->left);
    if (UNLIKELY(!has_type(class, &type_type) || self_peek(frame, step) != UNBOUND ||
                 !is_made_natively(as_type(class))))
        return run_call(frame, step);
    Value argument = list->count ? source_peek(frame, list->items[0]) : NULL;
    Value result = class_call(class, &(Call){&argument, list->count});
    source_consume(frame, step->left);
    if (list->count) source_consume(frame, list->items[0]);
    return produce(frame, step, result);
}

static Step *call_type(Frame *frame, Step *step) {
    if (UNLIKELY(source_peek(frame, step->left) != as_value(&type_type)))
        return handle_call(frame, step);
    Source source = ((ListStep *)step)->items[0];
    Value value = source_peek(frame, source), type = retain_object(type_of(value));
    if (source & SOURCE_OWNED && drop_reference(value))
        return destroy_release_and_dispatch(frame, step, step_after(step), value,
                                            target_exchange(frame, step->target, type));
    return deliver(frame, step, step_after(step), step->target, type);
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

/* Whether a value is sure to outlive its source, even if the step has it from three. */
static ALWAYS_INLINE bool outlives(Source source, Value value) {
    return !(source & SOURCE_OWNED) || !is_object(value) || as_object(value)->count > 3;
}

static ALWAYS_INLINE void consume_survivor(Source source, Value value) {
    if (is_object(value)) as_object(value)->count -= source & SOURCE_OWNED;
}

static ALWAYS_INLINE Step *get_from_dict(Frame *frame, Step *step, bool has_fallback,
                                         Handler usual) {
    const Source *items = ((ListStep *)step)->items;
    if (UNLIKELY(!calls_known(frame, step, KNOWN_DICT_GET))) return handle_call(frame, step);
    Value dict = source_peek(frame, step->right), key = source_peek(frame, items[0]);
    DictEntry *entry;
    if (!has_type(dict, &dict_type) || !outlives(items[0], key) ||
        !dict_glance(dict, key, &entry) ||
        (step->right & SOURCE_OWNED && as_object(dict)->count == 1))
        return usual(frame, step);
    Value fallback = has_fallback ? source_peek(frame, items[1]) : NONE;
    if (has_fallback && !outlives(items[1], fallback)) return usual(frame, step);
    Value found = retain(entry ? entry->value : fallback);
    drop_known(step, KNOWN_DICT_GET);
    as_object(dict)->count -= step->right & SOURCE_OWNED;
    consume_survivor(items[0], key);
    if (has_fallback) consume_survivor(items[1], fallback);
    return deliver(frame, step, step_after(step), step->target, found);
}

static Step *call_dict_get(Frame *frame, Step *step) {
    return get_from_dict(frame, step, false, call_method_with_one);
}

static Step *call_dict_get_or(Frame *frame, Step *step) {
    return get_from_dict(frame, step, true, call_method_with_two);
}

/* NULL if the built-in has no handler of its own for such a call. */
static Handler known_handler(const ListStep *call, Value callable) {
    bool has_self = call->step.right != NO_SOURCE;
    switch (known_identify(callable)) {
    case KNOWN_LEN: return !has_self && call->count == 1 ? call_len : NULL;
    case KNOWN_ISINSTANCE: return !has_self && call->count == 2 ? call_isinstance : NULL;
    case KNOWN_LIST_APPEND:
        return has_self && call->count == 1 && call->step.target == TARGET_DISCARD
                   ? call_list_append
                   : NULL;
    case KNOWN_DICT_GET:
        return !has_self || !call->count ? NULL
               : call->count == 1        ? call_dict_get
                                         : call_dict_get_or;
    default: return NULL;
    }
}

static Handler builtin_handler(const ListStep *call, Value callable) {
#define X(name, count) {call_function_with_##name, call_method_with_##name},
    static const Handler by_count[][2] = {SHORT_CALLS(X)};
#undef X
    if (call->keywords || call->count >= (int)COUNT_OF(by_count)) return call_native;
    Handler own = known_handler(call, callable);
    return own ? own : by_count[call->count][has_type(callable, &native_method_type)];
}

static Handler slot_handler(const ListStep *call, Value callable) {
    if (call->count > 1 || call->keywords || !has_type(callable, &type_type)) return call_by_slot;
    if (callable == as_value(&type_type) && call->count && !call->step.right) return call_type;
    return is_made_natively(as_type(callable)) ? call_native_class : call_by_slot;
}

void specialise_native_call(Step *step, Value callable) {
    const ListStep *call = (ListStep *)step;
    if (call->count > USUAL_ARGUMENTS) return;
    if (has_type(callable, &native_function_type) || has_type(callable, &native_method_type)) {
        /* Only the first built-in that a site meets is worth identifying. */
        specialise(step, step->variant & CALL_HAS_MET_BUILTIN ? call_native
                                                              : builtin_handler(call, callable));
        step->variant |= CALL_HAS_MET_BUILTIN;
    } else if (is_called_natively(callable)) {
        specialise(step, slot_handler(call, callable));
    }
}
