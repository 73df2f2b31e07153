/* Filling a dict from another mapping, from pairs or from keys. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/set/set_table.h"
#include "pyvm/objects/containers/walk.h"

static bool merge_entry(Dict *dict, DictEntry entry, int64_t hash, MergeRule rule) {
    OWNED Value key = retain(entry.key);
    OWNED Value value = retain(entry.value);
    if (rule == MERGE_OVERRIDE) return dict_store_steal(dict, key, hash, take(&value));
    DictPlace place = dict_search(dict, key, hash);
    if (place.entry) return rule == MERGE_KEEP || raise_key_error(key);
    return !place_failed(place) && dict_add_steal(dict, key, hash, take(&value));
}

static bool merge_table(Dict *dict, const Dict *source, MergeRule rule) {
    if (dict == source || source->length == 0) return true;
    bool is_done;
    if (!dict_prepare_merge(dict, source, &is_done)) return false;
    if (is_done) return true;
    uint32_t count = source->table->entry_count;
    DictEntry entry;
    for (ssize_t position = 0; dict_next(as_value(source), &position, &entry);) {
        if (!merge_entry(dict, entry, table_hash_at(source->table, position - 1), rule))
            return false;
        if (source->table->entry_count != count)
            return raise_error(RuntimeError, "dict mutated during update");
    }
    return true;
}

static Value list_mapping_keys(Value mapping) {
    OWNED Value keys = value_call_method(mapping, NAME(keys), NO_ARGUMENTS);
    if (!keys) return FAILURE;
    if (value_is_iterable(keys)) return sequence_from_iterable(keys, NULL);
    return raise_error(TypeError, "%T.keys() returned a non-iterable (type %T)", mapping, keys);
}

bool dict_merge(Value dict, Value mapping, MergeRule rule) {
    if (is_transparent_dict(mapping)) return merge_table(as_dict(dict), as_dict(mapping), rule);
    OWNED Value keys = list_mapping_keys(mapping);
    if (!keys) return false;
    FOR_EACH (each, keys) {
        int is_present = rule == MERGE_OVERRIDE ? 0 : dict_contains(dict, each.item);
        if (is_present < 0) return false;
        if (is_present && rule == MERGE_REFUSE) return raise_key_error(each.item);
        if (!is_present && !dict_set_steal(dict, each.item, value_get_item(mapping, each.item)))
            return false;
    }
    return true;
}

static bool store_pair(Value dict, Value pair, ssize_t index) {
    if (!is_exact_sequence(pair) && !value_is_iterable(pair))
        return raise_error(TypeError,
                           "cannot convert dictionary update sequence element #%zd to a sequence",
                           index);
    OWNED Value parts = is_exact_sequence(pair) ? retain(pair) : list_from_iterable(pair);
    if (!parts) return false;
    if (sequence_length(parts) != 2)
        return raise_error(ValueError,
                           "dictionary update sequence element #%zd has length %zd; 2 is required",
                           index, sequence_length(parts));
    OWNED Value key = retain(sequence_items(parts)[0]);
    return dict_set(dict, key, sequence_items(parts)[1]);
}

/* Skips the first steps of growth. Keys may repeat, so a long sequence promises no more. */
static bool expect_keys(Value dict, Value source) {
    enum { MOST_EXPECTED = 170 };
    if (has_type(source, &list_iterator_type)) source = ((SequenceIterator *)source)->sequence;
    if (dict_length(dict) > 0 || !source || !is_exact_sequence(source) || as_dict(dict)->is_watched)
        return true;
    ssize_t count = sequence_length(source);
    return count <= FIRST_CAPACITY ||
           dict_rebuild(as_dict(dict), count < MOST_EXPECTED ? count : MOST_EXPECTED, 0, false);
}

static bool update_from_zip(Value dict, Zip *zip) {
    if (!expect_keys(dict, tuple_peek(zip->iterators, 0))) return false;
    for (Value pair[2]; zip_step(zip, pair);) {
        OWNED Value key = pair[0];
        if (!dict_set_steal(dict, key, pair[1])) return false;
    }
    return !error_pending();
}

bool dict_update(Value dict, Value source) {
    if (has_type(source, &dict_type)) return dict_merge(dict, source, MERGE_OVERRIDE);
    if (has_type(source, &zip_type) && tuple_length(((Zip *)source)->iterators) == 2)
        return update_from_zip(dict, (Zip *)source);
    OWNED Value keys = NULL;
    if (!is_exact_sequence(source) && value_find_attribute(source, NAME(keys), &keys) < 0)
        return false;
    if (keys) return dict_merge(dict, source, MERGE_OVERRIDE);
    if (!expect_keys(dict, source)) return false;
    FOR_EACH (each, source)
        if (!store_pair(dict, each.item, each.index)) return false;
    return !error_pending();
}

static bool store_hashed_keys(Dict *dict, Value keys, Value value) {
    Value key;
    int64_t hash;
    for (HashedCursor cursor = {0}; hashed_items_next(keys, &cursor, &key, &hash);) {
        OWNED Value held = retain(key);
        if (!dict_store_steal(dict, key, hash, retain(value))) return false;
    }
    return true;
}

Value dict_from_keys_method(Value type, const Arg *args) {
    Value keys = args[0].value, value = args[1].value;
    OWNED Value dict = value_call(type, NO_ARGUMENTS);
    if (!dict) return FAILURE;
    if (has_type(dict, &dict_type) && has_hashed_items(keys))
        return store_hashed_keys(as_dict(dict), keys, value) ? take(&dict) : FAILURE;
    if (is_dict(dict) && !expect_keys(dict, keys)) return FAILURE;
    bool (*store)(Value, Value, Value) = has_type(dict, &dict_type) ? dict_set : value_set_item;
    FOR_EACH (each, keys)
        if (!store(dict, each.item, value)) return FAILURE;
    return error_pending() ? FAILURE : take(&dict);
}
