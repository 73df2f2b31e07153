/* Subscripts, and building and unpacking sequences. */
#include "pyvm/objects/containers/items.h"
#include "pyvm/interp/handlers/entry.h"
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/interp/handlers/special_methods.h"
#include "pyvm/interp/operations/operations.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/containers/sequence.h"

#define ITEM_FORMS(X, name)                                                                        \
    RESULT_FORMS(X, name, lent, register)                                                          \
    RESULT_FORMS(X, name, owned, register)                                                         \
    RESULT_FORMS(X, name, register, constant) X(name, any, any, any)

/* The position that a small int names, which is out of range if it is not below the length. */
static ALWAYS_INLINE size_t position_in(Value index, ssize_t length) {
    ssize_t position = small_int_value(index);
    return (size_t)(position < 0 ? position + length : position);
}

static ALWAYS_INLINE Step *get_element(Frame *frame, Step *step, Operands operands,
                                       const Type *type) {
    Value sequence = source_peek(frame, operands.left), index = source_peek(frame, operands.right);
    if (UNLIKELY(!has_type(sequence, type) || !is_small_int(index)))
        return handle_get_item(frame, step);
    ssize_t length = type == &list_type    ? list_length(sequence)
                     : type == &tuple_type ? tuple_length(sequence)
                                           : as_bytes(sequence)->length;
    size_t position = position_in(index, length);
    if (UNLIKELY(position >= (size_t)length)) return handle_get_item(frame, step);
    Value item = type == &list_type    ? retain(as_list(sequence)->items[position])
                 : type == &tuple_type ? retain(tuple_items(sequence)[position])
                                       : small_int(as_bytes(sequence)->data[position]);
    return deliver_from(frame, step, NEXT(Step, step), operands, sequence, item);
}

HANDLER_WITH_FORMS(get_list_item, ITEM_FORMS) {
    return get_element(frame, step, operands, &list_type);
}

HANDLER_WITH_FORMS(get_tuple_item, ITEM_FORMS) {
    return get_element(frame, step, operands, &tuple_type);
}

HANDLER_WITH_FORMS(get_byte, LEFT_FORMS) {
    return get_element(frame, step, operands, &bytes_type);
}

HANDLER_WITH_FORMS(get_character, LEFT_FORMS) {
    Value text = source_peek(frame, operands.left), index = source_peek(frame, operands.right);
    if (UNLIKELY(!is_exact_str(text) || !is_small_int(index) || as_str(text)->width != 1))
        return handle_get_item(frame, step);
    size_t position = position_in(index, str_length(text));
    if (UNLIKELY(position >= (size_t)str_length(text))) return handle_get_item(frame, step);
    return deliver_from(frame, step, NEXT(Step, step), operands, text,
                        str_from_character(as_str(text)->data[position]));
}

static NOINLINE Step *search_dict(Frame *frame, Step *step) {
    Value dict = source_peek(frame, step->left), key = source_peek(frame, step->right);
    frame->step = step;
    return dispatch(frame, conclude(frame, step, dict_get_by_search(dict, key, NULL)));
}

HANDLER_WITH_FORMS(get_dict_item, ITEM_FORMS) {
    Value dict = source_peek(frame, operands.left), key = source_peek(frame, operands.right);
    if (UNLIKELY(!is_object(dict) || as_object(dict)->type->get_item != dict_get_item))
        return handle_get_item(frame, step);
    DictEntry *entry;
    if (!dict_glance(dict, key, &entry) || !entry) return search_dict(frame, step);
    /* The dict holds this very key. */
    if ((operands.right & SOURCE_OWNED) && is_object(key)) as_object(key)->count--;
    return deliver_from(frame, step, NEXT(Step, step), operands, dict, retain(entry->value));
}

static Step *get_item_in_python(Frame *frame, Step *step) {
    Value container = source_peek(frame, step->left);
    Value method = has_type_flag(container, TYPE_HEAP)
                       ? python_method_peek(container, NAME(__getitem__))
                       : NULL;
    return dispatch_operator(frame, step, method, handle_get_item);
}

Step *run_get_item(Frame *frame, Step *step) {
    Value container = source_peek(frame, step->left), key = source_peek(frame, step->right);
    const Type *type = type_of(container);
    if (type->get_item == dict_get_item) {
        specialise(step, get_dict_item_for(step));
    } else if (type->flags & TYPE_HEAP) {
        Step *next = special_method_start(frame, step);
        if (next) {
            specialise(step, get_item_in_python);
            return next;
        }
    } else if (is_small_int(key)) {
        if (type == &list_type) specialise(step, get_list_item_for(step));
        if (type == &tuple_type) specialise(step, get_tuple_item_for(step));
        if (type == &bytes_type) specialise(step, get_byte_for(step));
        if (type == &str_type) specialise(step, get_character_for(step));
    }
    return conclude(frame, step, value_get_item(container, key));
}

HANDLER_WITH_FORMS(set_list_item, LEFT_FORMS) {
    Value list = source_peek(frame, operands.left), index = source_peek(frame, operands.right);
    if (UNLIKELY(!has_type(list, &list_type) || !is_small_int(index)))
        return handle_set_item(frame, step);
    size_t position = position_in(index, list_length(list));
    if (UNLIKELY(position >= (size_t)list_length(list))) return handle_set_item(frame, step);
    Value old = as_list(list)->items[position];
    as_list(list)->items[position] = source_take(frame, operands.target);
    Value spent = operands.left & SOURCE_OWNED ? list : small_int(0);
    if (drop_reference(old))
        return destroy_release_and_dispatch(frame, step, NEXT(Step, step), old, spent);
    return release_and_dispatch(frame, step, NEXT(Step, step), spent);
}

static ALWAYS_INLINE bool stores_as_dict(Value container) {
    return is_object(container) && as_object(container)->type->set_item == dict_type.set_item;
}

static Step *set_dict_item(Frame *frame, Step *step) {
    Value dict = source_peek(frame, step->left);
    if (UNLIKELY(!stores_as_dict(dict))) return handle_set_item(frame, step);
    frame->step = step;
    bool stored =
        dict_set_steal(dict, source_peek(frame, step->right), source_take(frame, step->target));
    return dispatch(frame, conclude_effect(frame, step, stored));
}

Step *run_set_item(Frame *frame, Step *step) {
    Value container = source_peek(frame, step->left), key = source_peek(frame, step->right);
    Value item = source_peek(frame, step->target);
    if (has_type(container, &list_type) && is_small_int(key))
        specialise(step, set_list_item_for(step));
    if (stores_as_dict(container)) specialise(step, set_dict_item);
    Step *next = special_method_for(frame, step, container);
    if (next) return next;
    bool stored = value_set_item(container, key, item);
    source_consume(frame, step->target);
    return conclude_effect(frame, step, stored);
}

static ALWAYS_INLINE Step *fill(Frame *frame, Step *step, Value sequence, Value *items, int count) {
    const ListStep *list = (ListStep *)step;
    UNROLLED_FOR_FEW
    for (int index = 0; index < count; index++)
        items[index] = source_take(frame, list->items[index]);
    return produce(frame, step, sequence);
}

static Step *abandon(Frame *frame, const ListStep *list) {
    consume_items(frame, list->items, list->count);
    return &failure_step;
}

static ALWAYS_INLINE Step *build_tuple(Frame *frame, Step *step, int count) {
    Value tuple = tuple_allocate(count);
    if (!tuple) return abandon(frame, (ListStep *)step);
    return fill(frame, step, tuple, tuple_items(tuple), count);
}

static Step *build_pair(Frame *frame, Step *step) {
    frame->step = step;
    return dispatch(frame, build_tuple(frame, step, 2));
}

static Step *build_triple(Frame *frame, Step *step) {
    frame->step = step;
    return dispatch(frame, build_tuple(frame, step, 3));
}

Step *run_build_tuple(Frame *frame, Step *step) {
    int count = ((ListStep *)step)->count;
    if (count == 2 || count == 3) specialise(step, count == 2 ? build_pair : build_triple);
    return build_tuple(frame, step, count);
}

Step *run_build_list(Frame *frame, Step *step) {
    int count = ((ListStep *)step)->count;
    Value list = list_new(count);
    if (!list) return abandon(frame, (ListStep *)step);
    as_list(list)->length = count;
    return fill(frame, step, list, as_list(list)->items, count);
}

static Step *append_quickly(Frame *frame, Step *step) {
    Value list = source_peek(frame, step->left);
    if (UNLIKELY(!has_type(list, &list_type) || list_length(list) >= as_list(list)->capacity))
        return handle_append(frame, step);
    as_list(list)->items[as_list(list)->length++] = source_take(frame, step->right);
    return dispatch(frame, NEXT(Step, step));
}

Step *run_append(Frame *frame, Step *step) {
    Value list = source_peek(frame, step->left);
    specialise(step, append_quickly);
    return conclude_effect(frame, step,
                           is_list(list) ? list_append(list, source_peek(frame, step->right))
                                         : raise_bad_operand("a list", list) != NULL);
}

/* Unpacking */

static Value unpacking_iterator(Value iterable) {
    if (value_is_iterable(iterable)) return value_iter(iterable);
    return raise_error(TypeError, "cannot unpack non-iterable %T object", iterable);
}

static bool take_items(Value list, Value iterator, ssize_t count) {
    while (list_length(list) < count) {
        Value item = iterator_next(iterator);
        if (!item) return !error_pending();
        if (!list_append_steal(list, item)) return false;
    }
    return true;
}

/* A list of exactly `count` items. */
static Value items_to_unpack(Value iterable, int count) {
    OWNED Value iterator = unpacking_iterator(iterable);
    OWNED Value items = iterator ? list_new(count + 1) : NULL;
    if (!items || !take_items(items, iterator, count + 1)) return FAILURE;
    if (list_length(items) > count)
        return raise_error(ValueError, "too many values to unpack (expected %d)", count);
    if (list_length(items) < count)
        return raise_error(ValueError, "not enough values to unpack (expected %d, got %zd)", count,
                           list_length(items));
    return take(&items);
}

/* The same, where the item at `star` is a list of all that the others leave. */
static Value starred_items_to_unpack(Value iterable, int count, int star) {
    OWNED Value source =
        is_exact_sequence(iterable) ? retain(iterable) : unpacking_iterator(iterable);
    if (source && !is_exact_sequence(iterable)) replace_steal(&source, list_from_iterable(source));
    if (!source) return FAILURE;
    ssize_t after = count - star - 1, end = sequence_length(source) - after;
    if (end < star)
        return raise_error(ValueError,
                           "not enough values to unpack (expected at least %d, got %zd)", count - 1,
                           sequence_length(source));
    const Value *items = sequence_items(source);
    OWNED Value values = tuple_new(count);
    if (!values || !(tuple_items(values)[star] = list_from_array(items + star, end - star)))
        return FAILURE;
    items_copy(tuple_items(values), items, star);
    items_copy(tuple_items(values) + star + 1, items + end, after);
    return take(&values);
}

static ALWAYS_INLINE void distribute(Frame *frame, const ListStep *unpack, const Value *items) {
    for (int index = 0; index < unpack->count; index++)
        target_store_steal(frame, unpack->items[index], retain(items[index]));
}

static Step *unpack_tuple(Frame *frame, Step *step) {
    const ListStep *unpack = (ListStep *)step;
    Value tuple = source_peek(frame, step->left);
    if (UNLIKELY(!has_type(tuple, &tuple_type) || tuple_length(tuple) != unpack->count))
        return handle_unpack(frame, step);
    frame->step = step;
    source_take(frame, step->left);
    distribute(frame, unpack, tuple_items(tuple));
    return release_and_dispatch(frame, step, step_after(step), tuple);
}

/* The same for so many variables, which is what nearly every unpacking has. */
static ALWAYS_INLINE Step *unpack_to_variables(Frame *frame, Step *step, int count) {
    const Target *targets = ((ListStep *)step)->items;
    Value tuple = source_peek(frame, step->left);
    if (UNLIKELY(!has_type(tuple, &tuple_type) || tuple_length(tuple) != count))
        return handle_unpack(frame, step);
    frame->step = step;
    source_take(frame, step->left);
    UNROLLED_FOR_FEW
    for (int index = 0; index < count; index++)
        target_store_steal(frame, in_mode(targets[index], MODE_variable),
                           retain(tuple_peek(tuple, index)));
    return release_and_dispatch(frame, step, step_after(step), tuple);
}

static Step *unpack_pair(Frame *frame, Step *step) {
    return unpack_to_variables(frame, step, 2);
}

static Step *unpack_triple(Frame *frame, Step *step) {
    return unpack_to_variables(frame, step, 3);
}

static Handler unpacking_handler(const ListStep *unpack) {
    for (int index = 0; index < unpack->count; index++)
        if (!has_mode(unpack->items[index], MODE_variable)) return unpack_tuple;
    return unpack->count == 2 ? unpack_pair : unpack->count == 3 ? unpack_triple : unpack_tuple;
}

/* A tuple or list of the values for the targets, which nothing can change while they are stored. */
static Value values_to_unpack(ListStep *unpack, Value iterable) {
    if (unpack->step.variant == UNPACK_STARRED)
        return starred_items_to_unpack(iterable, unpack->count, (int)unpack->argument);
    if (has_type(iterable, &tuple_type) && tuple_length(iterable) == unpack->count) {
        specialise(&unpack->step, unpacking_handler(unpack));
        return retain(iterable);
    }
    if (has_type(iterable, &list_type) && list_length(iterable) == unpack->count)
        return tuple_from_array(as_list(iterable)->items, unpack->count);
    return items_to_unpack(iterable, unpack->count);
}

Value unpack_to_tuple(Step *step, Value iterable) {
    OWNED Value values = values_to_unpack((ListStep *)step, iterable);
    return values ? tuple_from_iterable(values) : FAILURE;
}

Step *finish_unpack_steal(Frame *frame, Step *step, Value sequence) {
    OWNED Value values = sequence;
    if (!values) return &failure_step;
    distribute(frame, (ListStep *)step,
               is_tuple(values) ? tuple_items(values) : as_list(values)->items);
    return step_after(step);
}

Step *run_unpack(Frame *frame, Step *step) {
    Value values = values_to_unpack((ListStep *)step, source_peek(frame, step->left));
    source_consume(frame, step->left);
    return finish_unpack_steal(frame, step, values);
}
