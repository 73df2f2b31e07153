/* Built-in types: registering them, inheriting their slots, and making their dicts on demand. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/core/special/special.h"
#include "pyvm/objects/functions/descriptors.h"

typedef struct TypeTable {
    Type *const *first, *const *end;
    struct TypeTable *next;
} TypeTable;

/* The linker gives these names to the ends of DEFINE_TYPE's section. */
extern Type *const program_types_start[] __asm__("__start_pyvm_types");
extern Type *const program_types_end[] __asm__("__stop_pyvm_types");

static TypeTable program_types = {program_types_start, program_types_end};

enum {
    INHERITED_FLAGS = TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_ATTRIBUTES | TYPE_KEYED |
                      TYPE_MATCH_SELF | TYPE_IS_ANY,
};

void type_inherit(Type *type) {
    const Type *base = type->base;
    if (type->flags & TYPE_UNHASHABLE || (type->compare && !type->hash)) type->hash = refuse_hash;
    for (size_t offset = offsetof(Type, repr); offset <= offsetof(Type, own_dict_peek);
         offset += sizeof(AnySlot))
        if (!*type_slot(type, offset)) *type_slot(type, offset) = *type_slot(base, offset);
    if (!type->finalize) type->finalize = base->finalize;
    if (!type->measure) type->measure = base->measure;
    if (!type->size) type->size = base->size;
    type->flags |= base->flags & INHERITED_FLAGS;
    if (!(type->flags & TYPE_MATCH_KINDS)) type->flags |= base->flags & TYPE_MATCH_KINDS;
    if (type->hash == refuse_hash) type->flags |= TYPE_UNHASHABLE;
}

static void prepare_builtin(Type *type) {
    if (type->native_base) return;
    type->native_base = type;
    if (type == &object_type) return;
    if (!type->base) type->base = &object_type;
    prepare_builtin(type->base);
    type_inherit(type);
    if (type->flags & (TYPE_WEAKREFS | TYPE_ATTRIBUTES)) type->flags |= TYPE_COLLECTED;
    if (!(type->flags & TYPE_ATTRIBUTES)) return;
    type->root_shape = &shared_root_shape;
    if (!type->measure) type->attributes_offset = (uint32_t)round_to_word(type->size);
}

static void prepare_table(const TypeTable *table) {
    for (Type *const *entry = table->first; entry < table->end; entry++)
        prepare_builtin(*entry);
}

void types_initialize(void) {
    prepare_table(&program_types);
}

bool types_register(Type *const *first, Type *const *end) {
    TypeTable *last = &program_types;
    for (; last->next; last = last->next)
        if (last->next->first == first) return true;
    if (!(last->next = memory_allocate(sizeof(TypeTable)))) return false;
    *last->next = (TypeTable){first, end};
    prepare_table(last->next);
    return true;
}

void types_modified_all(void) {
    for (const TypeTable *table = &program_types; table; table = table->next)
        for (Type *const *entry = table->first; entry < table->end; entry++)
            type_modified(*entry);
}

bool type_list_builtin_subclasses(const Type *base, Value list) {
    for (const TypeTable *table = &program_types; table; table = table->next)
        for (Type *const *entry = table->first; entry < table->end; entry++)
            if ((*entry)->base == base && !list_append(list, as_value(*entry))) return false;
    return true;
}

static Value method_entry(Type *type, Native *native, Value name) {
    unsigned flags = native->definition->flags;
    if (name == NAME(__new__)) {
        type->creator = native;
        return builtin_new_function(type);
    }
    if (flags & NATIVE_STATIC_METHOD) {
        OWNED Value function = native_bind(native, NULL);
        return function ? staticmethod_new(function) : FAILURE;
    }
    Type *kind = flags & NATIVE_CLASS_METHOD ? &native_class_method_type
                 : name == NAME(__init__)    ? &slot_wrapper_type
                                             : &native_method_type;
    NativeMethod *method = descriptor_new(kind, type, name);
    if (method) method->native = native;
    return as_value(method);
}

static bool add_methods(Type *type, Value dict) {
    for (const NativeDef *definition = type->methods; definition && definition->signature;
         definition++) {
        Native *native = native_for(definition, type);
        OWNED Value name = native ? str_intern_text(native_name(native)) : FAILURE;
        if (!name || !dict_set_steal(dict, name, method_entry(type, native, name))) return false;
    }
    return true;
}

static bool add_fields(Type *type, Value dict) {
    for (const MemberDef *member = type->members; member && member->name; member++) {
        OWNED Value name = str_intern_string(member->name);
        if (!name || !dict_set_steal(dict, name, member_descriptor_new(type, name, member)))
            return false;
    }
    for (const PropertyDef *property = type->properties; property && property->name; property++)
        if (!computed_descriptor_add(type, dict, property)) return false;
    return true;
}

static bool add_doc(const Type *type, Value dict) {
    if (dict_peek_name(dict, NAME(__doc__))) return true;
    return dict_set_steal(dict, NAME(__doc__), type->doc ? str_from(type->doc) : NONE);
}

static NOINLINE Value make_dict(Type *type) {
    OWNED Value dict = dict_new();
    if (!dict || type->flags & TYPE_HEAP) return type->dict = take(&dict);
    if (type->base && type->base != &object_type) {
        if (!type_dict_peek(type->base)) return FAILURE;
        type->creator = type->base->creator;
    }
    if (!special_add_wrappers(type, dict) || !add_methods(type, dict) || !add_fields(type, dict) ||
        !add_doc(type, dict))
        return FAILURE;
    /* Making a constant may need the type's other attributes. */
    type->dict = retain(dict);
    as_dict(dict)->role = DICT_OF_BUILTIN_TYPE;
    if (!type->add_constants) return dict;
    if (!type->add_constants(dict)) release(take(&type->dict));
    type_modified(type);
    return type->dict;
}

Value type_dict_peek(Type *type) {
    return LIKELY(type->dict) ? type->dict : make_dict(type);
}

Value type_mro_peek(Type *type) {
    if (type->mro) return type->mro;
    if (type->flags & TYPE_HEAP)
        return raise_error(TypeError, "Cannot extend an incomplete type '%s'", type->name);
    return type->mro = mro_linearize(type);
}

Value type_bases_peek(Type *type) {
    if (!type->bases) type->bases = type->base ? TUPLE(as_value(type->base)) : retain(EMPTY_TUPLE);
    return type->bases;
}

const char *type_short_name(const Type *type) {
    const char *dot = type->flags & TYPE_HEAP ? NULL : strrchr(type->name, '.');
    return dot ? dot + 1 : type->name;
}

Value type_name(Type *type) {
    if (type->flags & TYPE_HEAP) return retain(as_heap_type(type)->name);
    return str_from(type_short_name(type));
}

Value type_qualified_name(Type *type) {
    return type->flags & TYPE_HEAP ? retain(as_heap_type(type)->qualified_name) : type_name(type);
}

Value type_module(Type *type) {
    if (type->flags & TYPE_HEAP) {
        Value module = type->dict ? dict_peek_name(type->dict, NAME(__module__)) : NULL;
        return module ? retain(module) : raise_with(AttributeError, NAME(__module__));
    }
    size_t prefix = (size_t)(type_short_name(type) - type->name);
    return prefix ? str_intern_text((Text){type->name, prefix - 1}) : retain(NAME(builtins));
}

Value type_full_name(Type *type) {
    if (!(type->flags & TYPE_HEAP)) return str_from(type->name);
    Value module = type->dict ? dict_peek_name(type->dict, NAME(__module__)) : NULL;
    if (!module || !is_str(module) || str_equal(module, NAME(builtins)))
        return type_qualified_name(type);
    return str_printf("%U.%U", module, as_heap_type(type)->qualified_name);
}
