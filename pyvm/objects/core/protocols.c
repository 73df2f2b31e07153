/* Text, hashes, truth, containers and iteration, for any value. */
#include "lib/number/hash.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/text/format.h"
#include "pyvm/objects/typing/typing.h"

static Value require_str_steal(Value result, const char *method) {
    if (LIKELY(!result || is_str(result))) return result;
    OWNED Value wrong = result;
    return raise_error(TypeError, "%s returned non-string (type %T)", method, wrong);
}

Value value_repr(Value value) {
    if (!stack_has_room(" while getting the repr of an object")) return FAILURE;
    return require_str_steal(type_of(value)->repr(value), "__repr__");
}

Value value_ascii(Value value) {
    OWNED Value text = value_repr(value);
    if (!text || as_str(text)->is_ascii) return take(&text);
    OWNED Value escaped = str_encode(text, "ascii", "backslashreplace");
    if (!escaped) return FAILURE;
    return str_from_ascii((const char *)as_bytes(escaped)->data, as_bytes(escaped)->length);
}

Value value_str(Value value) {
    if (is_exact_str(value)) return retain(value);
    if (!stack_has_room(" while getting the str of an object")) return FAILURE;
    return require_str_steal(type_of(value)->str(value), "__str__");
}

Value value_format(Value value, Value spec) {
    if (!spec) spec = EMPTY_STR;
    if (is_small_int(value) && str_length(spec) == 0)
        return str_from_integer(small_int_value(value));
    if (!is_object(value) || is_exact_str(value)) return format_builtin(value, spec);
    Value method = type_lookup_peek(type_of(value), NAME(__format__));
    if (!method) return raise_error(TypeError, "Type %T doesn't define __format__", value);
    OWNED Value result = descriptor_call(method, value, ARGUMENTS(spec));
    if (!result || is_str(result)) return take(&result);
    return raise_error(TypeError, "__format__ must return a str, not %T", result);
}

int64_t value_hash(Value value) {
    if (is_small_int(value)) return hash_integer(small_int_value(value));
    if (is_exact_str(value)) return str_hash(value);
    return type_of(value)->hash(value);
}

int value_truth(Value value) {
    if (value == TRUE) return 1;
    if (value == FALSE || value == NONE) return 0;
    if (is_small_int(value)) return value != small_int(0);
    const Type *type = type_of(value);
    if (type->truth) return type->truth(value);
    if (!type->length) return 1;
    ssize_t length = type->length(value);
    return length > 0 ? 1 : (int)length;
}

int value_truth_steal(Value result) {
    OWNED Value held = result;
    return held ? value_truth(held) : -1;
}

static ssize_t repr_position(Value container) {
    Value shown = current_thread->reprs;
    ssize_t index = shown ? list_length(shown) : 0;
    while (--index >= 0 && list_peek(shown, index) != container) {
    }
    return index;
}

int repr_enter(Value container) {
    if (repr_position(container) >= 0) return 1;
    if (!current_thread->reprs && !(current_thread->reprs = list_new(8))) return -1;
    return list_append(current_thread->reprs, container) ? 0 : -1;
}

void repr_leave(Value container) {
    ssize_t index = repr_position(container);
    if (index >= 0) release(list_pop(current_thread->reprs, index));
}

ssize_t value_length(Value value) {
    const Type *type = type_of(value);
    if (LIKELY(type->length)) return type->length(value);
    raise_error(TypeError, "object of type '%T' has no len()", value);
    return -1;
}

static ssize_t checked_length_hint(Value hint) {
    ssize_t length = -1;
    if (!is_int(hint))
        raise_error(TypeError, "__length_hint__ must be an integer, not %T", hint);
    else if (value_to_ssize(hint, OverflowError, &length) && length < 0)
        raise_error(ValueError, "__length_hint__() should return >= 0");
    return error_pending() ? -1 : length;
}

ssize_t value_length_hint(Value value, ssize_t fallback) {
    if (type_of(value)->length) {
        ssize_t length = value_length(value);
        if (length >= 0 || !error_catch(TypeError)) return length;
    }
    Value method = type_lookup_peek(type_of(value), NAME(__length_hint__));
    if (!method) return fallback;
    OWNED Value hint = descriptor_call(method, value, NO_ARGUMENTS);
    if (!hint) return error_catch(TypeError) ? fallback : -1;
    return hint == NOT_IMPLEMENTED ? fallback : checked_length_hint(hint);
}

static NOINLINE Value subscript_class(Value container, Value key) {
    if (!is_type(container))
        return raise_error(TypeError, "'%T' object is not subscriptable", container);
    if (as_type(container) == &type_type) return generic_alias_new(container, key);
    OWNED Value method = NULL;
    if (value_find_attribute(container, NAME(__class_getitem__), &method) < 0) return FAILURE;
    if (method && method != NONE) return value_call(method, ARGUMENTS(key));
    return raise_error(TypeError, "type '%s' is not subscriptable", as_type(container)->name);
}

Value value_get_item(Value container, Value key) {
    BinarySlot get_item = type_of(container)->get_item;
    return LIKELY(get_item) ? get_item(container, key) : subscript_class(container, key);
}

int value_find_item(Value mapping, Value key, Value *result) {
    if (has_type(mapping, &dict_type)) {
        *result = retain_optional(dict_peek(mapping, key));
        return *result ? 1 : -error_pending();
    }
    *result = value_get_item(mapping, key);
    return *result ? 1 : error_catch(KeyError) ? 0 : -1;
}

bool value_set_item(Value container, Value key, Value item) {
    const Type *type = type_of(container);
    if (LIKELY(type->set_item)) return type->set_item(container, key, item);
    return raise_error(TypeError, "'%T' object does not support item assignment", container);
}

bool value_delete_item(Value container, Value key) {
    const Type *type = type_of(container);
    if (LIKELY(type->set_item)) return type->set_item(container, key, NULL);
    bool by_position = (type->length || type->contains) && value_has_index(key);
    return raise_error(TypeError, "'%T' object %s support item deletion", container,
                       by_position ? "doesn't" : "does not");
}

static int iterable_contains(Value iterable, Value item) {
    OWNED Value iterator = value_iter(iterable);
    if (!iterator) {
        if (error_catch(TypeError))
            raise_error(TypeError, "argument of type '%T' is not iterable", iterable);
        return -1;
    }
    OWNED Value candidate = NULL;
    while (iterator_advance(iterator, &candidate)) {
        int equal = value_equal(candidate, item);
        if (equal) return equal;
    }
    return -error_pending();
}

int value_contains(Value container, Value item) {
    const Type *type = type_of(container);
    return type->contains ? type->contains(container, item) : iterable_contains(container, item);
}

bool value_is_sequence(Value value) {
    const Type *type = type_of(value);
    return type->get_item && !(type->flags & (TYPE_KEYED | TYPE_IS_DICT));
}

bool value_is_mapping(Value value) {
    return type_of(value)->get_item != NULL;
}

Value value_iter(Value iterable) {
    UnarySlot iter = type_of(iterable)->iter;
    if (UNLIKELY(!iter)) {
        if (value_is_sequence(iterable))
            return sequence_iterator_new(&sequence_iterator_type, iterable);
        return raise_error(TypeError, "'%T' object is not iterable", iterable);
    }
    OWNED Value iterator = iter(iterable);
    if (LIKELY(!iterator || value_is_iterator(iterator))) return take(&iterator);
    return raise_error(TypeError, "iter() returned non-iterator of type '%T'", iterator);
}

bool value_is_iterator(Value value) {
    return type_of(value)->next != NULL;
}

bool value_is_iterable(Value value) {
    return type_of(value)->iter || value_is_sequence(value);
}

Value iterator_next(Value iterator) {
    UnarySlot next = type_of(iterator)->next;
    if (UNLIKELY(!next)) return raise_error(TypeError, "'%T' object is not iterable", iterator);
    Value item = next(iterator);
    if (UNLIKELY(!item)) error_catch(StopIteration);
    return item;
}

Value iterator_self(Value self) {
    return retain(self);
}
