/* The iterators over a dict's keys, values and items, which the interpreter steps in place. */
#pragma once

#include "pyvm/objects/containers/dict/dict.h"

typedef enum { DICT_KEYS, DICT_VALUES, DICT_ITEMS } DictPart;

typedef struct DictIterator {
    Object header;
    Value dict; /* NULL once exhausted */
    ssize_t position;
    ssize_t expected_length; /* -1 once the dict has been seen to change size */
    ssize_t remaining;
} DictIterator;

extern Type dict_key_iterator_type, dict_value_iterator_type, dict_item_iterator_type;

Value dict_iterator_new(Value dict, DictPart part, bool reversed);

/* Lets go of the dict, and raises if it has changed. Returns NULL. */
const DictEntry *dict_iterator_finish(DictIterator *iterator);

/* Lends the next entry of any of the three types above, so `for key, value in` needs no tuple.
 * NULL at the end or on failure: ask `error_pending`. */
static ALWAYS_INLINE const DictEntry *dict_iterator_step(DictIterator *iterator) {
    const Dict *dict = as_dict(iterator->dict);
    if (LIKELY(iterator->remaining > 0 && dict->length == iterator->expected_length)) {
        const DictTable *table = dict->table;
        for (ssize_t position = iterator->position; position < table->entry_count; position++) {
            if (UNLIKELY(!table->entries[position].key)) continue;
            iterator->position = position + 1;
            iterator->remaining--;
            return &table->entries[position];
        }
    }
    return dict_iterator_finish(iterator);
}

/* A part of an entry, as a view shows it. */
Value dict_entry_part(const DictEntry *entry, DictPart part);

/* If iterating over a value is just reading a part of each entry of a dict, lends that dict. */
Value dict_source_peek(Value iterable, DictPart *part);
/* Appends a part of each entry to a list. */
MUST_USE bool dict_append_parts(Value dict, DictPart part, Value list);

/* For another type whose struct begins with a DictIterator and holds no further references. */
void dict_iterator_start(DictIterator *iterator, Value dict, bool reversed);
const DictEntry *dict_iterator_step_back(DictIterator *iterator);
extern const NativeDef dict_iterator_methods[];
