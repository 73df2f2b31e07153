/* Making a class from a name, bases and a namespace, as type.__new__ does. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/core/special/special.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/functions/function.h"

Type *metaclass_calculate_peek(Type *metaclass, Value bases) {
    for (ssize_t index = 0; index < tuple_length(bases); index++) {
        Type *other = type_of(tuple_peek(bases, index));
        if (other == metaclass || type_is_subtype(metaclass, other)) continue;
        if (!type_is_subtype(other, metaclass))
            return raise_error(TypeError,
                               "metaclass conflict: the metaclass of a derived class must be a "
                               "(non-strict) subclass of the metaclasses of all its bases");
        metaclass = other;
    }
    return metaclass;
}

bool type_rename(Type *type, Value name) {
    size_t length;
    const char *text = str_utf8(name, &length);
    if (!text) return false;
    if (strlen(text) != length)
        return raise_error(ValueError, "type name must not contain null characters");
    type->name = text;
    replace(&as_heap_type(type)->name, name);
    return true;
}

/* The result behaves as its base does, so that it is safe to use before it is complete. */
static Type *class_allocate(Type *metaclass, Value name, Value bases, Value namespace) {
    Type *base = layout_base_peek(bases);
    OWNED Type *type = base ? object_new(metaclass) : NULL;
    if (!type) return NULL;
    type->flags = TYPE_HEAP | TYPE_COLLECTED;
    type->base = base;
    type->bases = retain(bases);
    type->native_base = base->native_base;
    type->root_shape = &shared_root_shape;
    type->name = "?";
    as_heap_type(type)->qualified_name = retain(name);
    type_inherit(type);
    if (!type_rename(type, name) || !(type->dict = dict_copy(namespace))) return NULL;
    return take(&type);
}

static bool take_qualified_name(Type *type) {
    OWNED Value name = NULL;
    if (dict_pop(type->dict, NAME(__qualname__), &name) <= 0) return !error_pending();
    if (!is_str(name))
        return raise_error(TypeError, "type __qualname__ must be a str, not %T", name);
    replace(&as_heap_type(type)->qualified_name, name);
    return true;
}

static bool fill_cell(Type *type, Value name, Value contents) {
    OWNED Value cell = NULL;
    if (dict_pop(type->dict, name, &cell) <= 0) return !error_pending();
    if (!has_type(cell, &cell_type))
        return raise_error(TypeError, "%U must be a nonlocal cell, not %R", name, type_of(cell));
    replace(&as_cell(cell)->contents, contents);
    return true;
}

static bool wrap_if_function(Type *type, Value name, Value (*wrap)(Value callable)) {
    Value found = dict_peek_name(type->dict, name);
    return !found || !is_function(found) || dict_set_steal(type->dict, name, wrap(found));
}

static bool add_module_name(Type *type) {
    if (dict_peek_name(type->dict, NAME(__module__))) return true;
    Value globals = current_globals_peek();
    Value name = globals ? dict_peek_name(globals, NAME(__name__)) : NULL;
    return !name || dict_set(type->dict, NAME(__module__), name);
}

static bool add_doc_and_hash(Type *type) {
    Value doc = dict_peek_name(type->dict, NAME(__doc__));
    if (doc && is_str(doc) && !as_str(doc)->is_ascii && !str_utf8(doc, NULL)) return false;
    if (!doc && !dict_set(type->dict, NAME(__doc__), NONE)) return false;
    if (!dict_peek_name(type->dict, NAME(__eq__)) || dict_peek_name(type->dict, NAME(__hash__)))
        return true;
    return dict_set(type->dict, NAME(__hash__), NONE);
}

static bool complete_dict(Type *type) {
    return add_module_name(type) && take_qualified_name(type) &&
           fill_cell(type, NAME(__classcell__), as_value(type)) &&
           fill_cell(type, NAME(__classdictcell__), type->dict) &&
           wrap_if_function(type, NAME(__new__), staticmethod_new) &&
           wrap_if_function(type, NAME(__init_subclass__), classmethod_new) &&
           wrap_if_function(type, NAME(__class_getitem__), classmethod_new);
}

static bool enter_hierarchy(Type *type) {
    bool has_usual_mro = !custom_mro_method_peek(type);
    if (mro_install(type) < 0 || !subclass_link(type) || !layout_choose_capacity(type))
        return false;
    type->flags &= ~TYPE_MATCH_KINDS;
    for (ssize_t index = 1; index < tuple_length(type->mro) && !(type->flags & TYPE_MATCH_KINDS);
         index++)
        type->flags |= as_type(tuple_peek(type->mro, index))->flags & TYPE_MATCH_KINDS;
    if (has_usual_mro && type->base->mro) return special_resolve_additions(type);
    special_resolve_all(type);
    return true;
}

static bool announce_names(Type *type) {
    OWNED Value entries = dict_copy(type->dict);
    if (!entries) return false;
    bool has_warned = false;
    DictEntry entry;
    for (ssize_t position = 0; dict_next(entries, &position, &entry);) {
        if (!is_str(entry.key) && !has_warned) {
            has_warned = true;
            if (!warn(RuntimeWarning, 1, "non-string key in the __dict__ of class %s", type->name))
                return false;
        }
        if (is_function(entry.value) || is_exact_str(entry.value)) continue;
        Value method = type_lookup_peek(type_of(entry.value), NAME(__set_name__));
        if (!method) continue;
        OWNED Value result =
            descriptor_call(method, entry.value, ARGUMENTS(as_value(type), entry.key));
        if (result) continue;
        error_add_note("Error calling __set_name__ on '%T' instance %R in '%s'", entry.value,
                       entry.key, type->name);
        return false;
    }
    return true;
}

static bool announce_subclass(Type *type, Value keywords) {
    bool needs_self;
    OWNED Value method =
        super_get_method(as_value(type), as_value(type), NAME(__init_subclass__), &needs_self);
    return method && discard_steal(value_call_with_keywords(method, NO_ARGUMENTS, keywords));
}

static bool check_bases_are_resolved(Value bases) {
    for (ssize_t index = 0; index < tuple_length(bases); index++) {
        if (is_type(tuple_peek(bases, index))) continue;
        OWNED Value method = NULL;
        if (value_find_attribute(tuple_peek(bases, index), NAME(__mro_entries__), &method) > 0)
            raise_error(TypeError,
                        "type() doesn't support MRO entry resolution; use types.new_class()");
        if (error_pending()) return false;
    }
    return true;
}

static Value build_with_metaclass(Type *metaclass, Value name, Value bases, Value namespace,
                                  Value keywords) {
    OWNED Type *type = class_allocate(metaclass, name, bases, namespace);
    if (!type || !complete_dict(type) || !layout_define(type) || !add_doc_and_hash(type))
        return FAILURE;
    /* Its layout is settled, so now it may have instances and subclasses. */
    type->flags |= TYPE_BASE;
    as_dict(type->dict)->role = DICT_OF_CLASS;
    as_dict(type->dict)->is_watched = true;
    if (!enter_hierarchy(type) || !announce_names(type) || !announce_subclass(type, keywords))
        return FAILURE;
    return as_value(take(&type));
}

Value class_new(Type *metaclass, Value name, Value bases, Value namespace, Value keywords) {
    if (!check_bases_are_resolved(bases)) return FAILURE;
    Type *winner = metaclass_calculate_peek(metaclass, bases);
    if (!winner) return FAILURE;
    if (winner != metaclass && !is_builtin_new(type_lookup_peek(winner, NAME(__new__)))) {
        OWNED Value create = value_get_attribute(as_value(winner), NAME(__new__));
        if (!create) return FAILURE;
        return value_call_with_keywords(create, ARGUMENTS(as_value(winner), name, bases, namespace),
                                        keywords);
    }
    OWNED Value actual_bases = tuple_length(bases) ? retain(bases) : TUPLE(as_value(&object_type));
    return actual_bases ? build_with_metaclass(winner, name, actual_bases, namespace, keywords)
                        : FAILURE;
}

Type *exception_class_new(const char *dotted_name, Value base, const char *doc) {
    const char *dot = strrchr(dotted_name, '.');
    OWNED Value name = str_from(dot ? dot + 1 : dotted_name);
    Value module =
        dot ? str_from_utf8(dotted_name, (size_t)(dot - dotted_name)) : retain(NAME(builtins));
    OWNED Value namespace = value_build("{vVvs}", NAME(__module__), module, NAME(__doc__), doc);
    if (!base) base = as_value(Exception);
    OWNED Value bases = is_tuple(base) ? retain(base) : TUPLE(base);
    if (!name || !namespace || !bases) return NULL;
    return as_type(class_new(&type_type, name, bases, namespace, NULL));
}
