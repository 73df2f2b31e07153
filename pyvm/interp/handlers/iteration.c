/* Loops. FOR_ITER only borrows its iterator, which the code after the loop drops. */
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/interp/handlers/special_methods.h"
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/containers/walk.h"

static Step *iterate_over_sequence(Frame *frame, Step *step) {
    Value sequence = source_peek(frame, step->left);
    bool is_list = has_type(sequence, &list_type);
    if (UNLIKELY(!is_list && !has_type(sequence, &tuple_type))) return handle_get_iter(frame, step);
    frame->step = step;
    SequenceIterator *iterator = collector_allocate(sizeof(SequenceIterator));
    if (UNLIKELY(!iterator)) return dispatch(frame, conclude(frame, step, FAILURE));
    *iterator = (SequenceIterator){{1, is_list ? &list_iterator_type : &tuple_iterator_type},
                                   source_take(frame, step->left)};
    return deliver(frame, step, NEXT(Step, step), step->target, as_value(iterator));
}

Step *run_get_iter(Frame *frame, Step *step) {
    Value iterable = source_peek(frame, step->left);
    if (has_type(iterable, &list_type) || has_type(iterable, &tuple_type))
        specialise(step, iterate_over_sequence);
    return conclude(frame, step, value_iter(iterable));
}

static ALWAYS_INLINE Value iterator_of(const Frame *frame, const Step *step) {
    return *(const Value *)((const char *)frame + step->left);
}

HANDLER_WITH_FORMS(next_in_range, TARGET_FORMS) {
    RangeIterator *range = (RangeIterator *)iterator_of(frame, step);
    if (UNLIKELY(!has_type(as_value(range), &range_iterator_type)))
        return handle_for_iter(frame, step);
    if (UNLIKELY(range->remaining <= 0)) return dispatch(frame, step_destination(step));
    int64_t item = range->next;
    range->next += range->step;
    range->remaining--;
    return deliver(frame, step, NEXT(JumpStep, step), operands.target, small_int(item));
}

/* These two take the type of the sequence's iterator. */
static ALWAYS_INLINE ssize_t iterated_length(Value sequence, const Type *type) {
    if (type == &bytes_iterator_type) return as_bytes(sequence)->length;
    if (type == &str_ascii_iterator_type) return str_length(sequence);
    return type == &list_iterator_type ? list_length(sequence) : tuple_length(sequence);
}

static ALWAYS_INLINE Value iterated_item(Value sequence, const Type *type, ssize_t index) {
    if (type == &bytes_iterator_type) return small_int(as_bytes(sequence)->data[index]);
    if (type == &str_ascii_iterator_type)
        return str_from_character(((const uint8_t *)as_str(sequence)->data)[index]);
    return retain(type == &list_iterator_type ? list_peek(sequence, index)
                                              : tuple_peek(sequence, index));
}

static ALWAYS_INLINE Step *next_in_sequence(Frame *frame, Step *step, Operands operands,
                                            const Type *type) {
    SequenceIterator *iterator = (SequenceIterator *)iterator_of(frame, step);
    if (UNLIKELY(!has_type(as_value(iterator), type) || !iterator->sequence))
        return handle_for_iter(frame, step);
    Value sequence = iterator->sequence;
    if (UNLIKELY((size_t)iterator->index >= (size_t)iterated_length(sequence, type))) {
        iterator->sequence = NULL;
        return release_and_dispatch(frame, step, step_destination(step), sequence);
    }
    Value item = iterated_item(sequence, type, iterator->index++);
    return deliver(frame, step, NEXT(JumpStep, step), operands.target, item);
}

HANDLER_WITH_FORMS(next_in_list, TARGET_FORMS) {
    return next_in_sequence(frame, step, operands, &list_iterator_type);
}

HANDLER_WITH_FORMS(next_in_tuple, TARGET_FORMS) {
    return next_in_sequence(frame, step, operands, &tuple_iterator_type);
}

HANDLER_WITH_FORMS(next_in_bytes, TARGET_FORMS) {
    return next_in_sequence(frame, step, operands, &bytes_iterator_type);
}

HANDLER_WITH_FORMS(next_in_ascii, TARGET_FORMS) {
    return next_in_sequence(frame, step, operands, &str_ascii_iterator_type);
}

static Step *next_in_generator(Frame *frame, Step *step) {
    Value iterator = iterator_of(frame, step);
    if (UNLIKELY(!has_type(iterator, &generator_type) ||
                 !generator_can_resume(as_generator(iterator))))
        return handle_for_iter(frame, step);
    frame->step = step;
    Step *next = generator_resume_steal(as_generator(iterator), frame, NONE);
    return dispatch(current_thread->frame, next);
}

Step *finish_loop(Step *step) {
    return !error_pending() || error_catch(StopIteration) ? step_destination(step) : &failure_step;
}

static ALWAYS_INLINE Step *advance(Frame *frame, Step *step, Value iterator) {
    Step *next = special_method_for(frame, step, iterator);
    if (next) return next;
    Value item =
        type_of(iterator)->next ? type_of(iterator)->next(iterator) : iterator_next(iterator);
    return item ? produce(frame, step, item) : finish_loop(step);
}

HANDLER_WITH_FORMS(next_in_dict_keys, TARGET_FORMS) {
    Value iterator = iterator_of(frame, step);
    if (UNLIKELY(!has_type(iterator, &dict_key_iterator_type))) return handle_for_iter(frame, step);
    frame->step = step;
    const DictEntry *entry = dict_iterator_step((DictIterator *)iterator);
    if (!entry) return dispatch(frame, finish_loop(step));
    return deliver(frame, step, NEXT(JumpStep, step), operands.target, retain(entry->key));
}

static Step *next_in_other(Frame *frame, Step *step) {
    Value iterator = iterator_of(frame, step);
    const Type *type = type_of(iterator);
    if (UNLIKELY(type == &list_iterator_type || type == &generator_type))
        return handle_for_iter(frame, step);
    frame->step = step;
    step = advance(frame, step, iterator);
    return dispatch(current_thread->frame, step);
}

/* The step that splits each item in two, if there is one. */
static ListStep *pair_unpacker(Step *step) {
    ListStep *unpack = (ListStep *)NEXT(JumpStep, step);
    bool splits = unpack->step.kind == STEP_UNPACK && !unpack->step.is_pinned &&
                  unpack->step.variant != UNPACK_STARRED && unpack->count == 2 &&
                  unpack->step.left == (step->target | SOURCE_OWNED);
    return splits ? unpack : NULL;
}

static ALWAYS_INLINE bool yields_pairs(Value iterator, const Type *type) {
    if (!has_type(iterator, type)) return false;
    if (type == &enumerate_type)
        return is_small_int(((Enumerate *)iterator)->index) &&
               ((Enumerate *)iterator)->index != small_int(SMALL_INT_MAX);
    if (type == &zip_type) return tuple_length(((Zip *)iterator)->iterators) == 2;
    return type == &dict_item_iterator_type;
}

static ALWAYS_INLINE bool next_pair(Value iterator, const Type *type, Value pair[2]) {
    if (type == &zip_type) return zip_step((Zip *)iterator, pair);
    if (type == &enumerate_type) {
        Enumerate *numbered = (Enumerate *)iterator;
        if (!(pair[1] = iterator_step(numbered->iterator))) return false;
        pair[0] = numbered->index;
        numbered->index =
            is_small_int(pair[0]) ? int_from(small_int_value(pair[0]) + 1) : retain(pair[0]);
        return true;
    }
    const DictEntry *entry = dict_iterator_step((DictIterator *)iterator);
    if (!entry) return false;
    pair[0] = retain(entry->key);
    pair[1] = retain(entry->value);
    return true;
}

/* Does the following UNPACK too, so that no tuple is made. */
static ALWAYS_INLINE Step *next_pair_unpacked(Frame *frame, Step *step, const Type *type) {
    Value iterator = iterator_of(frame, step), pair[2];
    if (UNLIKELY(!yields_pairs(iterator, type))) return run_for_iter(frame, step);
    if (!next_pair(iterator, type, pair)) return finish_loop(step);
    ListStep *unpack = (ListStep *)NEXT(JumpStep, step);
    target_store_steal(frame, unpack->items[0], pair[0]);
    target_store_steal(frame, unpack->items[1], pair[1]);
    return step_after(&unpack->step);
}

ENCLOSED(next_in_zip) {
    return next_pair_unpacked(frame, step, &zip_type);
}

ENCLOSED(next_in_enumerate) {
    return next_pair_unpacked(frame, step, &enumerate_type);
}

ENCLOSED(next_in_dict_items) {
    return next_pair_unpacked(frame, step, &dict_item_iterator_type);
}

static Handler loop_handler(Step *step, Value iterator) {
    const Type *type = type_of(iterator);
    if (type == &range_iterator_type) return next_in_range_for(step);
    if (type == &list_iterator_type) return next_in_list_for(step);
    if (type == &tuple_iterator_type) return next_in_tuple_for(step);
    if (type == &bytes_iterator_type) return next_in_bytes_for(step);
    if (type == &str_ascii_iterator_type) return next_in_ascii_for(step);
    if (type == &dict_key_iterator_type) return next_in_dict_keys_for(step);
    if (type == &generator_type) return next_in_generator;
    if (!yields_pairs(iterator, type) || !pair_unpacker(step)) return next_in_other;
    if (type == &zip_type) return next_in_zip;
    return type == &enumerate_type ? next_in_enumerate : next_in_dict_items;
}

Step *run_for_iter(Frame *frame, Step *step) {
    Value iterator = iterator_of(frame, step);
    specialise(step, loop_handler(step, iterator));
    if (has_type(iterator, &generator_type) && generator_can_resume(as_generator(iterator)))
        return generator_resume_steal(as_generator(iterator), frame, NONE);
    return advance(frame, step, iterator);
}
