/* Walking an object's references, inline so that the collector's visitors are too. */
#pragma once

#include "pyvm/objects/containers/dict/dict.h"
#include "pyvm/objects/containers/list/list.h"
#include "pyvm/objects/containers/tuple/tuple.h"
#include "pyvm/objects/core/attributes/shape.h"

static ALWAYS_INLINE void visit_run(const Value *items, size_t count, Visit visit, void *context) {
    for (size_t i = 0; i < count; i++)
        visit(items[i], context);
}

static ALWAYS_INLINE void dict_visit_entries(Value dict, Visit visit, void *context) {
    const DictTable *table = as_dict(dict)->table;
    const DictEntry *end = table->entries + table->entry_count;
    bool has_other_keys = !table->only_str_keys;
    for (const DictEntry *entry = table->entries + table->first; entry < end; entry++) {
        if (has_other_keys) visit(entry->key, context);
        visit(entry->value, context);
    }
}

static ALWAYS_INLINE void visit_extra_part(Value object, const Type *type, Visit visit,
                                           void *context) {
    if (type->slot_count) visit_run(object_slots(object), type->slot_count, visit, context);
    if (!(type->flags & TYPE_ATTRIBUTES)) return;
    const Attributes *attributes = attributes_of(object);
    visit_run(attributes->slots, attributes->shape->count, visit, context);
}

static ALWAYS_INLINE Value *declared_references(Value object, const Type *type, size_t *count) {
    *count = (size_t)(type->references.end - type->references.start) / sizeof(Value);
    return (Value *)((char *)object + type->references.start);
}

static ALWAYS_INLINE void visit_native_part(Value object, const Type *type, Visit visit,
                                            void *context) {
    for (type = type->native_base; type != &object_type; type = type->base) {
        size_t count;
        const Value *references = declared_references(object, type, &count);
        visit_run(references, count, visit, context);
        if (type->traverse) type->traverse(object, visit, context);
    }
}

static ALWAYS_INLINE void visit_contents(Value object, Visit visit, void *context) {
    const Type *type = as_object(object)->type;
    if (type == &tuple_type) {
        visit_run(tuple_items(object), (size_t)tuple_length(object), visit, context);
        return;
    }
    if (type == &list_type) {
        visit_run(as_list(object)->items, (size_t)list_length(object), visit, context);
        return;
    }
    if (type == &dict_type) {
        dict_visit_entries(object, visit, context);
        return;
    }
    visit_extra_part(object, type, visit, context);
    visit_native_part(object, type, visit, context);
}

static ALWAYS_INLINE void visit_class(Value object, Visit visit, void *context) {
    const Type *type = as_object(object)->type;
    if (type->flags & TYPE_HEAP) visit(as_value(type), context);
}

static ALWAYS_INLINE void visit_references(Value object, Visit visit, void *context) {
    visit_class(object, visit, context);
    visit_contents(object, visit, context);
}
