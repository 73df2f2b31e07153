/* Choosing how to write an object, and writing the built-in containers. */
#include "pyvm/modules/formats/pickle/pickler.h"

enum { BATCH_SIZE = 1000, FRAME_SIZE_TARGET = 64 * 1024 };

/* For an item that its container may drop while it is being written. */
static bool save_held(Pickler *self, Value item) {
    OWNED Value held = retain(item);
    return save(self, held);
}

static bool save_items(Pickler *self, const Value *items, ssize_t count) {
    for (ssize_t index = 0; index < count; index++)
        if (!save(self, items[index])) return false;
    return true;
}

/* An immutable container that holds itself has been written, by way of its items, already. */
static bool finish_immutable(Pickler *self, Value object, uint8_t opcode, ssize_t pop_count) {
    const MemoEntry *entry = memo_find(&self->memo, object);
    if (!entry) {
        emit(self, opcode);
        return emit_memo_put(self, object);
    }
    if (pop_count == 0) emit(self, PICKLE_POP_MARK);
    while (pop_count-- > 0)
        emit(self, PICKLE_POP);
    emit_memo_get(self, entry);
    return true;
}

static bool save_tuple(Pickler *self, Value tuple) {
    ssize_t length = tuple_length(tuple);
    if (length == 0) {
        if (!self->protocol) emit(self, PICKLE_MARK);
        emit(self, self->protocol ? PICKLE_EMPTY_TUPLE : PICKLE_TUPLE);
        return true;
    }
    bool is_short = length <= 3 && self->protocol >= 2;
    if (!is_short) emit(self, PICKLE_MARK);
    if (!save_items(self, tuple_items(tuple), length)) return false;
    if (is_short)
        return finish_immutable(self, tuple, (uint8_t)(PICKLE_TUPLE1 + length - 1), length);
    return finish_immutable(self, tuple, PICKLE_TUPLE, self->is_binary ? 0 : length + 1);
}

static bool save_batch_item(Pickler *self, Value item, bool is_pair) {
    if (!is_pair) return save(self, item);
    if (!is_tuple(item) || tuple_length(item) != 2)
        return raise_error(TypeError, "dict items iterator must return 2-tuples");
    return save_items(self, tuple_items(item), 2);
}

/* Writes `first` and up to a batch of what follows it. */
static bool save_batch(Pickler *self, Value first, Value iterator, bool are_pairs) {
    OWNED Value item = self->protocol ? iterator_next(iterator) : NULL;
    if (error_pending()) return false;
    if (item) emit(self, PICKLE_MARK);
    if (!save_batch_item(self, first, are_pairs)) return false;
    if (!item) {
        emit(self, are_pairs ? PICKLE_SETITEM : PICKLE_APPEND);
        return true;
    }
    int count = 1;
    do {
        if (!save_batch_item(self, item, are_pairs)) return false;
    } while (++count < BATCH_SIZE && iterator_advance(iterator, &item));
    emit(self, are_pairs ? PICKLE_SETITEMS : PICKLE_APPENDS);
    return !error_pending();
}

bool save_batches(Pickler *self, Value iterator, bool are_pairs) {
    OWNED Value first = NULL;
    while (iterator_advance(iterator, &first))
        if (!save_batch(self, first, iterator, are_pairs)) return false;
    return !error_pending();
}

static bool start_mutable(Pickler *self, Value object, uint8_t empty, uint8_t from_mark) {
    if (!self->is_binary) emit(self, PICKLE_MARK);
    emit(self, self->is_binary ? empty : from_mark);
    return emit_memo_put(self, object);
}

static bool save_list(Pickler *self, Value list) {
    if (!start_mutable(self, list, PICKLE_EMPTY_LIST, PICKLE_LIST)) return false;
    bool one_by_one = !self->protocol || list_length(list) == 1;
    for (ssize_t index = 0; index < list_length(list);) {
        if (!one_by_one) emit(self, PICKLE_MARK);
        for (ssize_t end = index + (one_by_one ? 1 : BATCH_SIZE);
             index < end && index < list_length(list); index++)
            if (!save_held(self, list_peek(list, index))) return false;
        emit(self, one_by_one ? PICKLE_APPEND : PICKLE_APPENDS);
    }
    return true;
}

static bool save_dict(Pickler *self, Value dict) {
    if (!start_mutable(self, dict, PICKLE_EMPTY_DICT, PICKLE_DICT)) return false;
    ssize_t length = dict_length(dict), position = 0;
    bool one_by_one = !self->protocol || length == 1;
    /* A last batch that is full is followed by an empty one. */
    for (ssize_t left = length; length > 0 && left >= one_by_one;
         left -= one_by_one ? 1 : BATCH_SIZE) {
        if (!one_by_one) emit(self, PICKLE_MARK);
        DictEntry entry;
        for (int count = one_by_one ? 1 : BATCH_SIZE;
             count > 0 && dict_next(dict, &position, &entry); count--) {
            OWNED Value value = retain(entry.value);
            if (!save_held(self, entry.key) || !save(self, value)) return false;
        }
        emit(self, one_by_one ? PICKLE_SETITEM : PICKLE_SETITEMS);
        if (dict_length(dict) != length)
            return raise_error(RuntimeError, "dictionary changed size during iteration");
    }
    return true;
}

static bool save_set_items(Pickler *self, Value set, ssize_t *position, ssize_t count) {
    emit(self, PICKLE_MARK);
    for (Value item; count > 0 && set_next(set, position, &item); count--)
        if (!save_held(self, item)) return false;
    return true;
}

static bool save_any_set(Pickler *self, Value set) {
    if (self->protocol < 4)
        return save_recipe_steal(self, value_build("v(V)", type_of(set), list_from_iterable(set)),
                                 set);
    ssize_t length = set_length(set), position = 0;
    if (has_type(set, &frozenset_type))
        return save_set_items(self, set, &position, length) &&
               finish_immutable(self, set, PICKLE_FROZENSET, 0);
    emit(self, PICKLE_EMPTY_SET);
    if (!emit_memo_put(self, set)) return false;
    for (ssize_t left = length; length > 0 && left >= 0; left -= BATCH_SIZE) {
        if (!save_set_items(self, set, &position, BATCH_SIZE)) return false;
        emit(self, PICKLE_ADDITEMS);
        if (set_length(set) != length)
            return raise_error(RuntimeError, "set changed size during iteration");
    }
    return true;
}

static NOINLINE bool save_first_time(Pickler *self, Value object) {
    if (!stack_has_room(" while pickling an object")) return false;
    const Type *type = type_of(object);
    if (type == &dict_type) return save_dict(self, object);
    if (type == &list_type) return save_list(self, object);
    if (type == &tuple_type) return save_tuple(self, object);
    if (type == &set_type || type == &frozenset_type) return save_any_set(self, object);
    int outcome = save_binary(self, object);
    return outcome ? outcome > 0 : save_instance(self, object);
}

static ALWAYS_INLINE bool save_by_type(Pickler *self, Value object) {
    const Type *type = type_of(object);
    if (type == &int_type) return save_int(self, object);
    if (type == &float_type) return save_float(self, object);
    if (object == NONE || type == &bool_type) {
        emit_singleton(self, object);
        return true;
    }
    const MemoEntry *entry = memo_find(&self->memo, object);
    if (!entry) return type == &str_type ? save_str(self, object) : save_first_time(self, object);
    emit_memo_get(self, entry);
    return true;
}

static bool save_persistent_id(Pickler *self, Value identifier) {
    if (self->is_binary) {
        if (!save_by_type(self, identifier)) return false;
        emit(self, PICKLE_BINPERSID);
        return true;
    }
    OWNED Value text = value_str(identifier);
    if (text && !as_str(text)->is_ascii)
        return raise_error(pickle_state.pickling_error,
                           "persistent IDs in protocol 0 must be ASCII strings");
    return emit_line_steal(self, PICKLE_PERSID, take(&text));
}

static NOINLINE bool save_with_hook(Pickler *self, Value object) {
    OWNED Value identifier = value_call(self->persistent_id, ARGUMENTS(object));
    if (!identifier) return false;
    return identifier == NONE ? save_by_type(self, object) : save_persistent_id(self, identifier);
}

bool save(Pickler *self, Value object) {
    /* A frame can end only between opcodes. */
    if (UNLIKELY(self->frame_start >= 0 && self->output.length - self->frame_start >=
                                               FRAME_SIZE_TARGET + FRAME_HEADER_SIZE)) {
        output_close_frame(self);
        if (self->write && !pickler_flush(self)) return false;
    }
    return UNLIKELY(self->persistent_id) ? save_with_hook(self, object)
                                         : save_by_type(self, object);
}
