/* dict. Entries sit in insertion order; an open-addressed index holds only their positions. */
#pragma once

#include "pyvm/objects/core/type.h"

/* Both are NULL once the entry has been removed. */
typedef struct DictEntry {
    Value key, value;
} DictEntry;

/* The index, and the hashes of keys that do not keep their own, share this block. */
typedef struct DictTable {
    uint32_t entry_count; /* removed entries included */
    uint32_t entry_capacity;
    uint32_t index_mask;
    uint32_t first; /* of the entries in use; all before it have been removed */
    uint32_t room;  /* how many keys can be added before the table is rebuilt */
    bool only_str_keys;
    bool has_hashes; /* false while every key is an exact str or a small int */
    DictEntry entries[];
} DictTable;

/* Caches borrow from the dicts of classes, which a program can get hold of in roundabout ways. */
typedef enum {
    DICT_ORDINARY,
    DICT_OF_CLASS, /* always watched: a change that is not by `type_store` empties all caches */
    DICT_OF_BUILTIN_TYPE, /* must never be handed to a program */
} DictRole;

typedef struct Dict {
    Object header;
    ssize_t length;
    DictTable *table; /* never NULL: empty dicts share one */
    /* Stands for the keys and the addresses of their entries; 0 until a cache asks for one. It
     * goes back to 0 when a key is added, removed or moved, and no number is given out twice. */
    uint32_t version;
    bool is_watched; /* compiled code depends on the values: see `dict_watcher` */
    uint8_t role;
} Dict;

extern Type dict_type;

/* Called before any change to a watched dict. The key is NULL if many may change. */
extern void (*dict_watcher)(Dict *dict, Value key);

static inline bool is_dict(Value value) {
    return has_type_flag(value, TYPE_IS_DICT);
}

static ALWAYS_INLINE Dict *as_dict(Value value) {
    return (Dict *)value;
}

static inline bool is_builtin_type_dict(Value value) {
    return has_type(value, &dict_type) && as_dict(value)->role == DICT_OF_BUILTIN_TYPE;
}

static ALWAYS_INLINE ssize_t dict_length(Value dict) {
    return as_dict(dict)->length;
}

Value dict_new(void);
Value dict_new_sized(ssize_t capacity);
/* From `count` alternating keys and values. */
Value dict_from_pairs(const Value *pairs, ssize_t count);
/* From `count` keys and as many values, such as the keywords of a call. */
Value dict_from_arrays(const Value *keys, const Value *values, ssize_t count);
Value dict_copy(Value dict);

/* NULL if the key is absent, or on failure: ask `error_pending`. Stale once Python code runs. */
Value dict_peek(Value dict, Value key);
/* The same for a str key, which only another str can equal: never raises or runs Python code. */
Value dict_peek_name(Value dict, Value name);
/* The entry of such a key, or NULL. It stays in place while `version` holds. */
DictEntry *dict_find_name(Value dict, Value name);
/* 1, 0, or -1 on failure. */
int dict_contains(Value dict, Value key);

MUST_USE bool dict_set(Value dict, Value key, Value value);
/* Consumes the value. NULL means that making it failed. */
MUST_USE bool dict_set_steal(Value dict, Value key, Value value);
/* The key's value, after storing `fallback` if there was none. */
Value dict_set_default(Value dict, Value key, Value fallback);
/* Raises KeyError if the key is absent. */
MUST_USE bool dict_delete(Value dict, Value key);
/* 1 and the value in `*removed` (which may be NULL), 0 if absent, or -1 on failure. */
int dict_pop(Value dict, Value key, Value *removed);
/* For attributes: stores a value, or with NULL deletes the key. 1, 0 if there was none to delete,
 * or -1 on failure. */
static inline int dict_set_or_delete(Value dict, Value key, Value value) {
    if (!value) return dict_pop(dict, key, NULL);
    return dict_set(dict, key, value) ? 1 : -1;
}
void dict_clear(Value dict);

typedef enum { MERGE_OVERRIDE, MERGE_KEEP, MERGE_REFUSE /* raises KeyError(key) */ } MergeRule;

/* From a dict, or anything with keys() and items. */
MUST_USE bool dict_merge(Value dict, Value mapping, MergeRule rule);

/* `dict.update(source)`: from a mapping, or an iterable of pairs. */
MUST_USE bool dict_update(Value dict, Value source);
/* The `get_item` slot: `dict[key]`, with __missing__ for a subclass. */
Value dict_get_item(Value dict, Value key);
/* Raises KeyError(key). */
void *raise_key_error(Value key);

/* As lists. */
Value dict_keys(Value dict);
Value dict_values(Value dict);
Value dict_items(Value dict);

/* The dict's version, giving it one if need be; 0 if there are none left. */
uint32_t dict_version(Value dict);

/* Lends the entry at or after `*position`, which starts at 0. Safe if the dict has changed. */
static inline bool dict_next(Value dict, ssize_t *position, DictEntry *entry) {
    const DictTable *table = as_dict(dict)->table;
    if (*position < table->first) *position = table->first;
    while (*position < table->entry_count) {
        *entry = table->entries[(*position)++];
        if (entry->key) return true;
    }
    return false;
}
