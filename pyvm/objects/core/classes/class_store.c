/* Changing a class's attributes, and keeping its slots and every cache in step. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/core/special/special.h"

static bool is_plain_value(Value value) {
    return value && descriptor_kind(type_of(value)) == 0;
}

static bool is_class_variable(Type *type, Value name) {
    Value variables = type->flags & TYPE_HEAP ? as_heap_type(type)->variables : NULL;
    return variables && dict_peek_name(variables, name);
}

/* Special names are left out, because slots and caches of calls depend on their values. */
static bool mark_class_variable(Type *type, Value name) {
    Value *variables = &as_heap_type(type)->variables;
    if (str_length(name) > 1 && str_character(name, 0) == '_' &&
        str_character(name, str_length(name) - 1) == '_')
        return true;
    return (*variables || (*variables = dict_new())) && dict_set(*variables, name, NONE);
}

static bool inherits_variable(const Type *type, Value name) {
    for (ssize_t index = 0; index < tuple_length(type->mro); index++) {
        Type *class = as_type(tuple_peek(type->mro, index));
        if (class && is_class_variable(class, name)) return true;
    }
    return false;
}

DictEntry *class_variable_entry(Type *type, Value name, Value found) {
    if (!(type->flags & TYPE_HEAP) || !type->mro || !is_plain_value(found) ||
        !inherits_variable(type, name))
        return NULL;
    for (ssize_t index = 0; index < tuple_length(type->mro); index++) {
        Type *class = as_type(tuple_peek(type->mro, index));
        DictEntry *entry = class && class->dict && is_class_variable(class, name)
                               ? dict_find_name(class->dict, name)
                               : NULL;
        if (entry || !class || (class->dict && dict_peek_name(class->dict, name))) return entry;
    }
    return NULL;
}

/* Unannounced, since the caller sees to the caches. Only comparing keys could run Python code. */
static int change_entry(Value dict, Value name, Value value) {
    bool was_watched = as_dict(dict)->is_watched;
    as_dict(dict)->is_watched &= dict_length(dict) && !as_dict(dict)->table->only_str_keys;
    int outcome = dict_set_or_delete(dict, name, value);
    as_dict(dict)->is_watched = was_watched;
    return outcome;
}

int type_store(Type *type, Value name, Value value) {
    Value dict = type_dict_peek(type);
    if (!dict) return -1;
    /* The old value's finalizer must find the class in step again. */
    OWNED Value old = retain_optional(dict_peek_name(dict, name));
    if (is_plain_value(old) && is_plain_value(value)) {
        if (is_class_variable(type, name)) return change_entry(dict, name, value);
        if (!mark_class_variable(type, name)) return -1;
    }
    type_modified(type);
    int outcome = change_entry(dict, name, value);
    type_modified(type);
    if (outcome > 0) special_update(type, name);
    return outcome;
}
