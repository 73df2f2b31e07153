/* Calling any value, and moving between a Call and a tuple with a dict. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"

enum { SHORT_VECTOR = 12 };

Value value_call(Value callable, const Call *call) {
    if (is_function(callable)) return interpreter_call_with_self(callable, NULL, call);
    const Type *type = type_of(callable);
    if (UNLIKELY(!type->call))
        return raise_error(TypeError, "'%T' object is not callable", callable);
    if (!stack_has_room(" while calling a Python object")) return FAILURE;
    const NativeFunction *function = (NativeFunction *)callable;
    if (type == &native_function_type && call->count == function->native->direct_count &&
        !call->keywords)
        return function->native->body(function->self, (const Arg *)call->items);
    return type->call(callable, call);
}

static NOINLINE Value call_with_copied_arguments(Value callable, Value first, const Call *call) {
    size_t total = (size_t)(call->count + call_keyword_count(call));
    Value storage[SHORT_VECTOR];
    FREED Value *block = NULL;
    if (total >= SHORT_VECTOR && !(block = memory_allocate_array(total + 1, sizeof(Value))))
        return FAILURE;
    Value *items = block ? block : storage;
    items[0] = first;
    for (size_t index = 0; index < total; index++)
        items[index + 1] = call->items[index];
    return value_call(callable, &(Call){items, call->count + 1, call->keywords});
}

Value value_call_with_self(Value callable, Value first, const Call *call) {
    if (is_function(callable)) return interpreter_call_with_self(callable, first, call);
    if (!stack_has_room(" while calling a Python object")) return FAILURE;
    if (is_native_method(callable)) return native_method_call_on(callable, first, call);
    return call_with_copied_arguments(callable, first, call);
}

static Value keyword_names(Value keywords) {
    OWNED Value names = tuple_new(dict_length(keywords));
    if (!names) return FAILURE;
    DictEntry entry;
    for (ssize_t position = 0, index = 0; dict_next(keywords, &position, &entry); index++) {
        if (!is_str(entry.key)) return raise_error(TypeError, "keywords must be strings");
        tuple_items(names)[index] = retain(entry.key);
    }
    return take(&names);
}

Value value_call_with_keywords(Value callable, const Call *call, Value keywords) {
    assert(!call->keywords);
    if (!keywords || dict_length(keywords) == 0) return value_call(callable, call);
    OWNED Value names = keyword_names(keywords);
    if (!names) return FAILURE;
    /* The tuple holds the values, because the callee may change the dict. */
    OWNED Value vector = tuple_new(call->count + tuple_length(names));
    if (!vector) return FAILURE;
    Value *item = tuple_items(vector);
    for (ssize_t index = 0; index < call->count; index++)
        *item++ = retain(call->items[index]);
    DictEntry entry;
    for (ssize_t position = 0; dict_next(keywords, &position, &entry);)
        *item++ = retain(entry.value);
    return value_call(callable, &(Call){tuple_items(vector), call->count, names});
}

Value value_call_unpacked(Value callable, Value positional, Value keywords) {
    if (!positional) positional = EMPTY_TUPLE;
    Call call = {tuple_items(positional), tuple_length(positional)};
    return value_call_with_keywords(callable, &call, keywords);
}

Value value_call_method(Value self, Value name, const Call *call) {
    bool needs_self;
    OWNED Value method = value_get_method(self, name, &needs_self);
    if (!method) return FAILURE;
    return needs_self ? value_call_with_self(method, self, call) : value_call(method, call);
}

static NOINLINE Value call_other_descriptor(Value descriptor, Value instance, const Call *call) {
    OWNED Value held = retain(descriptor);
    if (has_type_flag(held, TYPE_METHOD_DESCRIPTOR))
        return value_call_with_self(held, instance, call);
    OWNED Value bound = descriptor_bind(held, instance);
    return bound ? value_call(bound, call) : FAILURE;
}

/* A Python function is held by its frame. */
Value descriptor_call(Value descriptor, Value instance, const Call *call) {
    return is_function(descriptor) ? interpreter_call_with_self(descriptor, instance, call)
                                   : call_other_descriptor(descriptor, instance, call);
}

bool value_is_callable(Value value) {
    return type_of(value)->call != NULL;
}

ssize_t call_keyword_count(const Call *call) {
    return call->keywords ? tuple_length(call->keywords) : 0;
}

Value call_positional_tuple(const Call *call) {
    return tuple_from_array(call->items, call->count);
}

bool call_store_keywords(const Call *call, Value dict) {
    ssize_t count = call_keyword_count(call);
    for (ssize_t index = 0; index < count; index++)
        if (!dict_set(dict, tuple_peek(call->keywords, index), call->items[call->count + index]))
            return false;
    return true;
}

Value call_keyword_dict(const Call *call) {
    OWNED Value dict = dict_new_sized(call_keyword_count(call));
    return dict && call_store_keywords(call, dict) ? take(&dict) : FAILURE;
}
