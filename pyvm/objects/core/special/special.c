/* The table of special methods, and keeping slots and class dicts in step through it. */
#include "pyvm/objects/core/special/special.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/core/special/dispatch.h"
#include "pyvm/objects/functions/descriptors.h"

#define ROW(name, slot, kind, dispatcher)                                                          \
    {#name, offsetof(Type, slot), 0, &kind##_convention, (AnySlot)(dispatcher)},
#define PLAIN(name, slot, kind) ROW(name, slot, kind, dispatch_##slot)
#define UNARY(slot, name) PLAIN(name, slot, unary)
#define RELATION(constant, method, symbol, mirror)                                                 \
    {"__" #method "__", offsetof(Type, compare), RELATION_##constant, &compare_convention,         \
     (AnySlot)dispatch_compare},
#define OPERATOR_ROW(name, slot, constant, kind, power_kind, dispatcher)                           \
    {#name, offsetof(Type, slot[OPERATOR_##constant]), 0,                                          \
     OPERATOR_##constant == OPERATOR_POWER ? &power_kind##_convention : &kind##_convention,        \
     (AnySlot)(dispatcher)},
#define OPERATOR(constant, method, symbol)                                                         \
    OPERATOR_ROW(__##method##__, binary, constant, binary, power, dispatch_binary_##method)        \
    OPERATOR_ROW(__r##method##__, binary, constant, reflected, reflected_power,                    \
                 dispatch_binary_##method)                                                         \
    OPERATOR_ROW(__i##method##__, in_place, constant, binary, binary, dispatch_in_place_##method)

/* clang-format off */
static const Special specials[] = {
    PLAIN_UNARY_SLOTS(UNARY)
    PLAIN(__hash__, hash, hash)
    PLAIN(__call__, call, call)
    PLAIN(__getattribute__, get_attribute, get_attribute)
    {"__getattr__", offsetof(Type, get_attribute), 0, NULL, (AnySlot)dispatch_get_attribute},
    PLAIN(__setattr__, set_attribute, set_attribute)
    PLAIN(__delattr__, set_attribute, delete_attribute)
    RICH_COMPARISONS(RELATION)
    PLAIN(__iter__, iter, unary)
    PLAIN(__next__, next, next)
    PLAIN(__get__, descriptor_get, descriptor_get)
    PLAIN(__set__, descriptor_set, descriptor_set)
    PLAIN(__delete__, descriptor_set, descriptor_delete)
    PLAIN(__del__, finalize, finalize)
    PLAIN(__buffer__, get_buffer, get_buffer)
    PLAIN(__release_buffer__, release_buffer, release_buffer)
    PLAIN(__bool__, truth, truth)
    OPERATORS(OPERATOR)
    {"__pow__", offsetof(Type, modular_power), 0, NULL, (AnySlot)dispatch_modular_power},
    PLAIN(__len__, length, length)
    PLAIN(__getitem__, get_item, get_item)
    PLAIN(__setitem__, set_item, set_item)
    PLAIN(__delitem__, set_item, delete_item)
    PLAIN(__contains__, contains, contains)
    ROW(__add__, concat, binary, NULL)
    ROW(__iadd__, concat_in_place, binary, NULL)
    ROW(__mul__, repeat, repeat, NULL)
    ROW(__rmul__, repeat, repeat, NULL)
    ROW(__imul__, repeat_in_place, repeat, NULL)
};
/* clang-format on */

enum { SPECIAL_COUNT = COUNT_OF(specials) };

static Value special_name(size_t row) {
    static Value names[SPECIAL_COUNT];
    return names[row] ? names[row] : str_intern_forever(&names[row], specials[row].name);
}

static bool shows_slot(const Type *type, const Special *special) {
    AnySlot slot = *type_slot(type, special->offset);
    if (!slot || !special->convention) return false;
    if (!type->base || slot != *type_slot(type->base, special->offset)) return true;
    return special->offset == offsetof(Type, hash) && type->compare != type->base->compare;
}

bool special_add_wrappers(Type *type, Value dict) {
    for (size_t row = 0; row < SPECIAL_COUNT; row++) {
        if (!shows_slot(type, &specials[row])) continue;
        Value name = special_name(row);
        if (dict_peek_name(dict, name)) continue;
        if (*type_slot(type, specials[row].offset) == (AnySlot)refuse_hash) {
            if (!dict_set(dict, name, NONE)) return false;
            continue;
        }
        NativeMethod *wrapper = descriptor_new(&slot_wrapper_type, type, name);
        if (wrapper) wrapper->special = &specials[row];
        if (!dict_set_steal(dict, name, as_value(wrapper))) return false;
    }
    return true;
}

/* The built-in type whose own slot a method stands for, or NULL if it is any other value. */
static const Type *builtin_source(const Type *type, Value method, Value name) {
    if (!is_native_method(method)) return NULL;
    const NativeMethod *native = (NativeMethod *)method;
    return native->name == name && type_is_subtype(type, native->owner) ? native->owner : NULL;
}

/* A slot keeps a built-in function if every name of it leads to that one. */
static AnySlot resolve_slot(Type *type, size_t first_row) {
    const Special *first = &specials[first_row];
    AnySlot direct = NULL;
    for (size_t row = first_row; row < SPECIAL_COUNT && specials[row].offset == first->offset;
         row++) {
        Value method = type_search_peek(type, special_name(row));
        if (!method) continue;
        if (method == NONE && first->offset == offsetof(Type, hash)) return (AnySlot)refuse_hash;
        const Type *source = builtin_source(type, method, special_name(row));
        if (!source && direct == (AnySlot)object_get_attribute)
            return (AnySlot)object_get_attribute_or_hook;
        if (!source) return first->dispatcher;
        AnySlot slot = *type_slot(source, first->offset);
        if (slot && direct && slot != direct) return first->dispatcher;
        if (slot) direct = slot;
    }
    return direct;
}

static void update_slot(Type *type, size_t row) {
    while (row > 0 && specials[row - 1].offset == specials[row].offset)
        row--;
    *type_slot(type, specials[row].offset) = resolve_slot(type, row);
}

static void update_what_follows(Type *type) {
    type->flags &= ~(TYPE_UNHASHABLE | TYPE_KEYED);
    if (type->hash == refuse_hash) type->flags |= TYPE_UNHASHABLE;
    if (type->get_item != dispatch_get_item) type->flags |= type->native_base->flags & TYPE_KEYED;
    /* A list's += comes before a subclass's __add__. */
    if (!type->in_place[OPERATOR_ADD]) type->in_place[OPERATOR_ADD] = type->concat_in_place;
    /* These are called unchecked, and a custom MRO can leave out object. */
    if (!type->repr) type->repr = object_type.repr;
    if (!type->str) type->str = object_type.str;
    if (!type->hash) type->hash = refuse_hash;
    if (!type->compare) type->compare = object_type.compare;
    if (!type->get_attribute) type->get_attribute = type->native_base->get_attribute;
    if (!type->set_attribute) type->set_attribute = type->native_base->set_attribute;
}

void special_resolve_all(Type *type) {
    for (size_t row = 0; row < SPECIAL_COUNT; row++)
        if (row == 0 || specials[row - 1].offset != specials[row].offset) update_slot(type, row);
    update_what_follows(type);
}

/* Chains of the rows whose names begin alike and are as long. Each link is a row plus one. */
static struct {
    uint8_t first[UINT8_MAX + 1], next[SPECIAL_COUNT];
    bool is_filled;
} chains;

static uint8_t chain_number(const uint8_t *name, size_t length) {
    return (uint8_t)(name[2] * 31U + name[3] * 7U + length);
}

static NOINLINE void fill_chains(void) {
    for (size_t row = SPECIAL_COUNT; row-- > 0;) {
        const char *name = specials[row].name;
        uint8_t *first = &chains.first[chain_number((const uint8_t *)name, strlen(name))];
        chains.next[row] = *first;
        *first = (uint8_t)(row + 1);
    }
    chains.is_filled = true;
}

static bool update_slots_named(Type *type, Value name) {
    const Str *text = as_str(name);
    if (text->length <= 4 || text->data[0] != '_') return false;
    if (!chains.is_filled) fill_chains();
    bool is_special = false;
    for (size_t link = chains.first[chain_number(text->data, (size_t)text->length)]; link;
         link = chains.next[link - 1]) {
        if (!str_equal(special_name(link - 1), name)) continue;
        update_slot(type, link - 1);
        is_special = true;
    }
    return is_special;
}

bool special_resolve_additions(Type *type) {
    OWNED Value mro = retain(type->mro);
    for (ssize_t index = 0; index < tuple_length(mro); index++) {
        Type *class = as_type(tuple_peek(mro, index));
        if (type_is_subtype(type->base, class)) continue;
        Value dict = type_dict_peek(class);
        if (!dict) return false;
        DictEntry entry;
        for (ssize_t position = 0; dict_next(dict, &position, &entry);)
            if (is_str(entry.key)) update_slots_named(type, entry.key);
    }
    update_what_follows(type);
    return true;
}

typedef struct Update {
    const Type *origin;
    Value name;
    bool changes_descriptor_kind;
} Update;

static bool update_class(Type *type, void *context) {
    Update *update = context;
    if (type != update->origin && (!type->dict || dict_peek_name(type->dict, update->name)))
        return false;
    int old_kind = descriptor_kind(type);
    if (!update_slots_named(type, update->name)) return false;
    update->changes_descriptor_kind |= descriptor_kind(type) != old_kind;
    update_what_follows(type);
    return true;
}

void special_update(Type *type, Value name) {
    Update update = {type, name};
    type_walk_family(type, update_class, &update);
    if (update.changes_descriptor_kind) types_modified_all();
}
