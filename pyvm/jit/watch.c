/* Who depends on what. */
#include "pyvm/jit/watch.h"

#include <stdlib.h>

#include "pyvm/jit/tiers.h"
#include "pyvm/memory/address_table.h"
#include "pyvm/objects/api.h"

typedef struct Dependents {
    Unit **units;
    size_t count, capacity;
} Dependents;

/* A class or a function. */
typedef struct Watch {
    void *subject;
    Dependents dependents;
} Watch;

typedef struct NameWatch {
    struct NameWatch *next;
    Value name;
    bool has_changed;
    Dependents dependents;
} NameWatch;

typedef struct NamespaceWatch {
    NameWatch *names;
    Dependents dependents;
} NamespaceWatch;

/* Classes go by version, the others by address. */
static AddressTable types, functions, namespaces;

static bool add_dependent(Dependents *dependents, Unit *unit) {
    if (dependents->count && dependents->units[dependents->count - 1] == unit) return true;
    if (dependents->count == dependents->capacity) {
        Unit **units =
            reallocarray(dependents->units, 2 * dependents->capacity + 2, sizeof(Unit *));
        if (!units) return false;
        dependents->units = units;
        dependents->capacity = 2 * dependents->capacity + 2;
    }
    VECTOR_PUSH(&unit->arena, &unit->dependencies, dependents);
    dependents->units[dependents->count++] = unit;
    return true;
}

void watch_forget(Unit *unit) {
    EACH(dependents, unit->dependencies)
    for (size_t index = dependents->count; index--;)
        if (dependents->units[index] == unit)
            dependents->units[index] = dependents->units[--dependents->count];
    unit->dependencies.count = 0;
}

static void discard_all(Dependents *dependents, JitEvent reason) {
    while (dependents->count) {
        Unit *unit = dependents->units[dependents->count - 1];
        report_event(reason, unit->routine, unit->entry);
        tiers_discard(unit);
    }
    free(take(&dependents->units));
    dependents->capacity = 0;
}

/* The table's entry for a key, made of zeroes if need be; NULL if memory is short. */
static void *entry_for(AddressTable *table, const void *key, size_t size) {
    void *entry = address_table_get(table, key);
    if (entry || !(entry = calloc(1, size)) || address_table_set(table, key, entry)) return entry;
    error_clear();
    free(entry);
    return NULL;
}

static void end_watch(AddressTable *table, const void *key, JitEvent reason) {
    Watch *watch = address_table_remove(table, key);
    if (watch) discard_all(&watch->dependents, reason);
    free(watch);
}

static const void *version_key(uint32_t version) {
    return (const void *)((uintptr_t)version * sizeof(Value));
}

uint32_t watch_type(Type *type) {
    Watch *watch =
        type_version(type) ? entry_for(&types, version_key(type->version), sizeof(Watch)) : NULL;
    if (watch) watch->subject = type;
    return watch ? type->version : 0;
}

Type *watched_type(uint32_t version) {
    const Watch *watch = version ? address_table_get(&types, version_key(version)) : NULL;
    return watch ? watch->subject : NULL;
}

bool depend_on_type(Unit *unit, Type *type) {
    if (!(type->flags & (TYPE_HEAP | TYPE_IS_MODULE))) return true;
    return watch_type(type) &&
           add_dependent(
               &((Watch *)address_table_get(&types, version_key(type->version)))->dependents, unit);
}

bool depend_on_function(Unit *unit, Function *function) {
    Watch *watch = entry_for(&functions, function, sizeof(Watch));
    return watch && add_dependent(&watch->dependents, unit);
}

bool watch_namespace(Value dict) {
    if (!dict || !has_type(dict, &dict_type)) return false;
    if (!as_dict(dict)->is_watched)
        as_dict(dict)->is_watched = entry_for(&namespaces, dict, sizeof(NamespaceWatch));
    return as_dict(dict)->is_watched;
}

bool depend_on_namespace(Unit *unit, Value namespace) {
    NamespaceWatch *watch = namespace ? address_table_get(&namespaces, namespace) : NULL;
    return watch && add_dependent(&watch->dependents, unit);
}

static NameWatch *find_name(const NamespaceWatch *watch, Value name) {
    NameWatch *entry = watch->names;
    while (entry && entry->name != name &&
           (as_str(name)->is_interned || !str_equal(entry->name, name)))
        entry = entry->next;
    return entry;
}

static NameWatch *name_watch(Value namespace, Value name) {
    NamespaceWatch *watch =
        watch_namespace(namespace) ? address_table_get(&namespaces, namespace) : NULL;
    NameWatch *entry = watch ? find_name(watch, name) : NULL;
    if (entry || !watch || !(entry = calloc(1, sizeof(NameWatch)))) return entry;
    *entry = (NameWatch){watch->names, retain(name)};
    return watch->names = entry;
}

bool depend_on_name(Unit *unit, Value namespace, Value name) {
    NameWatch *watch = name_watch(namespace, name);
    if (!watch || watch->has_changed || as_dict(namespace)->table->has_hashes) return false;
    /* The interpreter stores unannounced only while the version holds. */
    if (!watch->dependents.count) as_dict(namespace)->version = 0;
    return add_dependent(&watch->dependents, unit);
}

bool watch_give_up_name(Value namespace, Value name) {
    NameWatch *watch = name_watch(namespace, name);
    if (watch) watch->has_changed = true;
    return watch && !watch->dependents.count;
}

static void on_dict_change(Dict *dict, Value key) {
    NamespaceWatch *watch = address_table_get(&namespaces, dict);
    if (key && is_exact_str(key)) {
        NameWatch *entry = find_name(watch, key);
        if (!entry) return;
        entry->has_changed = true;
        return discard_all(&entry->dependents, JIT_GLOBAL_CHANGED);
    }
    discard_all(&watch->dependents, JIT_GLOBAL_CHANGED);
    for (NameWatch *entry = watch->names; entry; entry = entry->next)
        discard_all(&entry->dependents, JIT_GLOBAL_CHANGED);
    while (watch->names) {
        NameWatch *entry = watch->names;
        watch->names = entry->next;
        release(entry->name);
        free(entry);
    }
    dict->is_watched = false;
    free(address_table_remove(&namespaces, dict));
}

static void on_type_change(Type *type) {
    if (type->version) end_watch(&types, version_key(type->version), JIT_CLASS_CHANGED);
}

static void on_function_change(Function *function) {
    tiers_evacuate_calls(function->code->routine);
    end_watch(&functions, function, JIT_FUNCTION_CHANGED);
}

void watch_start(void) {
    dict_watcher = on_dict_change;
    type_watcher = on_type_change;
    function_watcher = on_function_change;
}
