/* Finding a name along an MRO, the cache in front of that, and the versions that keep it right.
 *
 * A class has a version only if all its bases have one, so invalidation can stop at any class that
 * has none. */
#include "lib/base/reserve.h"
#include "lib/base/stack.h"
#include "pyvm/memory/vital.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"

LookupEntry lookup_cache[LOOKUP_CACHE_SIZE];
void (*type_watcher)(Type *type);

bool type_is_subtype(const Type *type, const Type *base) {
    if (type->mro) {
        const Tuple *mro = as_tuple(type->mro);
        for (ssize_t index = 0; index < mro->length; index++)
            if (mro->items[index] == as_value(base)) return true;
        return false;
    }
    return type_extends(type, base);
}

/* A search has no way to fail, and what it does not find is remembered as absent. */
static NOINLINE Value dict_made_quietly(Type *type) {
    Value pending = error_take();
    vital_prepare();
    vital_begin();
    Value dict = type_dict_peek(type);
    vital_end();
    if (!dict && error_matches(MemoryError)) die_for_lack_of_memory();
    error_restore_steal(pending);
    return dict;
}

static ALWAYS_INLINE bool has_odd_keys(Value dict) {
    return !as_dict(dict)->table->only_str_keys && dict_length(dict);
}

static COLD Value search_odd_keys_peek(Value dict, Value name) {
    Value pending = error_take(), found = dict_peek(dict, name);
    error_restore_steal(pending);
    return found;
}

static ALWAYS_INLINE Value search_own_peek(Type *type, Value name, bool asks_keys) {
    Value dict = LIKELY(type->dict) ? type->dict : dict_made_quietly(type);
    if (!dict) return NULL;
    return asks_keys && has_odd_keys(dict) ? search_odd_keys_peek(dict, name)
                                           : dict_peek_name(dict, name);
}

static ALWAYS_INLINE Value search_order_peek(Value mro, ssize_t start, Value name, bool asks_keys) {
    for (ssize_t index = start; index < tuple_length(mro); index++) {
        Value class = tuple_peek(mro, index);
        Value found = is_type(class) ? search_own_peek(as_type(class), name, asks_keys) : NULL;
        if (found) return found;
    }
    return NULL;
}

Value mro_search_peek(Value mro, ssize_t start, Value name) {
    /* A key's __eq__ could replace the MRO. */
    OWNED Value held = retain(mro);
    return search_order_peek(held, start, name, true);
}

Value type_search_peek(Type *type, Value name) {
    if (type->mro) return search_order_peek(type->mro, 0, name, false);
    Value found = NULL;
    for (; type && !found; type = type->base)
        found = search_own_peek(type, name, false);
    return found;
}

static bool bases_have_versions(Type *type) {
    if (!(type->flags & TYPE_HEAP)) return !type->base || type_version(type->base);
    const HeapType *heap = as_heap_type(type);
    if (!type->mro || !heap->links || type->flags & TYPE_UNVERSIONED) return false;
    /* Comparing any other key with a name could run Python code, which a cache does not expect. */
    if ((type->dict && has_odd_keys(type->dict)) || stack_is_low()) return false;
    for (ssize_t index = 0; index < heap->link_count; index++)
        if (!type_version(heap->links[index].base)) return false;
    return true;
}

uint32_t type_version(Type *type) {
    static uint32_t last_version;
    if (!type->version && bases_have_versions(type) && last_version < UINT32_MAX)
        type->version = ++last_version;
    return type->version;
}

static bool take_version(Type *type, void *context) {
    if (!type->version) return false;
    if (type_watcher) type_watcher(type);
    type->version = 0;
    return true;
}

void type_modified(Type *type) {
    if (type->version) type_walk_family(type, take_version, NULL);
}

Value type_lookup_and_remember_peek(Type *type, Value name) {
    uint32_t version = type_version(type);
    Value found =
        version || !type->mro ? type_search_peek(type, name) : mro_search_peek(type->mro, 0, name);
    if (!version || type->version != version || !as_str(name)->is_interned) return found;
    if (class_variable_entry(type, name, found)) return found;
    LookupEntry *entry = lookup_entry(version, name);
    entry->version = version;
    entry->found = found;
    replace(&entry->name, name);
    return found;
}

void lookup_cache_clear(void) {
    for (LookupEntry *entry = lookup_cache; entry < lookup_cache + LOOKUP_CACHE_SIZE; entry++)
        release(take(&entry->name));
}
