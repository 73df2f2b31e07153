/* The iterators over a dict, forwards and backwards, and lists of its parts. */
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/containers/dict/dict_view.h"
#include "pyvm/objects/containers/iterators/iterators.h"

Value dict_entry_part(const DictEntry *entry, DictPart part) {
    if (part == DICT_ITEMS) return tuple_pair_steal(retain(entry->key), retain(entry->value));
    return retain(part == DICT_KEYS ? entry->key : entry->value);
}

bool dict_append_parts(Value dict, DictPart part, Value list) {
    if (!list_reserve(list, dict_length(dict))) return false;
    DictEntry entry;
    for (ssize_t position = 0; dict_next(dict, &position, &entry);)
        if (!list_append_steal(list, dict_entry_part(&entry, part))) return false;
    return true;
}

static Value list_parts(Value dict, DictPart part) {
    OWNED Value list = list_new(dict_length(dict));
    return list && dict_append_parts(dict, part, list) ? take(&list) : FAILURE;
}

Value dict_keys(Value dict) {
    return list_parts(dict, DICT_KEYS);
}

Value dict_values(Value dict) {
    return list_parts(dict, DICT_VALUES);
}

Value dict_items(Value dict) {
    return list_parts(dict, DICT_ITEMS);
}

static bool check_size(DictIterator *iterator) {
    if (dict_length(iterator->dict) == iterator->expected_length) return true;
    iterator->expected_length = -1;
    return raise_error(RuntimeError, "dictionary changed size during iteration");
}

static const DictEntry *let_go(DictIterator *iterator) {
    iterator->remaining = 0;
    release(take(&iterator->dict));
    return NULL;
}

const DictEntry *dict_iterator_finish(DictIterator *iterator) {
    if (!iterator->dict || !check_size(iterator)) return NULL;
    DictEntry entry;
    if (dict_next(iterator->dict, &iterator->position, &entry))
        raise_error(RuntimeError, "dictionary keys changed during iteration");
    return let_go(iterator);
}

const DictEntry *dict_iterator_step_back(DictIterator *iterator) {
    if (!iterator->dict || !check_size(iterator)) return NULL;
    const DictTable *table = as_dict(iterator->dict)->table;
    if (iterator->position > table->entry_count) iterator->position = table->entry_count;
    while (iterator->position > table->first) {
        const DictEntry *entry = &table->entries[--iterator->position];
        if (!entry->key) continue;
        iterator->remaining -= iterator->remaining > 0;
        return entry;
    }
    return let_go(iterator);
}

void dict_iterator_start(DictIterator *iterator, Value dict, bool reversed) {
    DictTable *table = as_dict(dict)->table;
    if (reversed) table_trim(table);
    iterator->dict = retain(dict);
    iterator->position = reversed ? table->entry_count : table->first;
    iterator->expected_length = iterator->remaining = dict_length(dict);
}

/* A step reads the dict only while items remain. */
static void dict_iterator_clear(Value self) {
    ((DictIterator *)self)->remaining = 0;
}

static Value dict_iterator_hint(Value self, const Arg *args) {
    const DictIterator *iterator = (DictIterator *)self;
    bool is_sound = iterator->dict && dict_length(iterator->dict) == iterator->expected_length;
    return small_int(is_sound ? iterator->remaining : 0);
}

const NativeDef dict_iterator_methods[] = {
    {"__length_hint__()", dict_iterator_hint},
    {"__reduce__()", iterator_reduce_to_list},
    {0},
};

#define DEFINE_DICT_ITERATOR(variable, name, step, part)                                           \
    static Value variable##_next(Value self) {                                                     \
        const DictEntry *entry = step((DictIterator *)self);                                       \
        return entry ? dict_entry_part(entry, part) : NULL;                                        \
    }                                                                                              \
    DEFINE_TYPE(variable) = {                                                                      \
        TYPE_HEADER(name),                                                                         \
        ITERATOR_LAYOUT(DictIterator, dict, dict),                                                 \
        .flags = TYPE_COLLECTED,                                                                   \
        .clear = dict_iterator_clear,                                                              \
        .destroy = sequence_iterator_destroy,                                                      \
        .next = variable##_next,                                                                   \
        .methods = dict_iterator_methods,                                                          \
    }

DEFINE_DICT_ITERATOR(dict_key_iterator_type, "dict_keyiterator", dict_iterator_step, DICT_KEYS);
DEFINE_DICT_ITERATOR(dict_value_iterator_type, "dict_valueiterator", dict_iterator_step,
                     DICT_VALUES);
DEFINE_DICT_ITERATOR(dict_item_iterator_type, "dict_itemiterator", dict_iterator_step, DICT_ITEMS);
DEFINE_DICT_ITERATOR(dict_reverse_key_iterator_type, "dict_reversekeyiterator",
                     dict_iterator_step_back, DICT_KEYS);
DEFINE_DICT_ITERATOR(dict_reverse_value_iterator_type, "dict_reversevalueiterator",
                     dict_iterator_step_back, DICT_VALUES);
DEFINE_DICT_ITERATOR(dict_reverse_item_iterator_type, "dict_reverseitemiterator",
                     dict_iterator_step_back, DICT_ITEMS);

Value dict_iterator_new(Value dict, DictPart part, bool reversed) {
    static Type *const types[][3] = {
        {&dict_key_iterator_type, &dict_value_iterator_type, &dict_item_iterator_type},
        {&dict_reverse_key_iterator_type, &dict_reverse_value_iterator_type,
         &dict_reverse_item_iterator_type},
    };
    DictIterator *iterator = collector_allocate(sizeof(DictIterator));
    if (!iterator) return FAILURE;
    iterator->header = (Object){1, types[reversed][part]};
    dict_iterator_start(iterator, dict, reversed);
    return as_value(iterator);
}
