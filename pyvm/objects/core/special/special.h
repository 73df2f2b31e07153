/* Special methods and the slots that they stand for.
 *
 * One table serves both directions: a built-in type's slot appears in its dict as a wrapper, and a
 * Python class's method is reached through a dispatcher in its slot. */
#pragma once

#include "pyvm/objects/core/buffer.h"

typedef void (*AnySlot)(void);
typedef struct Special Special;

/* Runs a slot's function as `self.__special__(*arguments)`. An absent argument is NULL. */
typedef Value (*SlotWrapper)(const Special *special, AnySlot slot, Value self,
                             const Value *arguments);

/* How a kind of special method is called from Python. */
typedef struct SlotConvention {
    SlotWrapper wrapper;
    int8_t least, most; /* arguments; `most` is -1 for __call__, which takes any */
    const char *text_signature;
} SlotConvention;

struct Special {
    const char *name;
    uint16_t offset;                  /* of the slot in Type; rows of one slot are adjacent */
    uint8_t variant;                  /* a Relation */
    const SlotConvention *convention; /* NULL if built-in types do not show this name */
    AnySlot dispatcher;               /* NULL if Python classes do not fill this slot */
};

static inline AnySlot *type_slot(const Type *type, size_t offset) {
    return (AnySlot *)((char *)type + offset);
}

/* Adds a wrapper to the dict for each slot that a built-in type does not just inherit. */
MUST_USE bool special_add_wrappers(Type *type, Value dict);
Value special_call(const Special *special, Type *owner, Value self, const Call *call);

/* Fills in a heap type's slots from its MRO. */
void special_resolve_all(Type *type);
/* The same where its base's slots have been copied, and its MRO keeps the order of the base's. */
MUST_USE bool special_resolve_additions(Type *type);
/* After a heap type's attribute has changed: updates the slots of it and its subclasses. */
void special_update(Type *type, Value name);

/* The `hash` slot of an unhashable type. */
int64_t refuse_hash(Value self);

/* clang-format off */
#define SLOT_CONVENTIONS(X)                                                                        \
    X(unary) X(next) X(hash) X(truth) X(length) X(finalize) X(compare) X(call) X(binary)           \
    X(reflected) X(power) X(reflected_power) X(repeat) X(contains) X(get_item) X(set_item)         \
    X(delete_item) X(get_attribute) X(set_attribute) X(delete_attribute) X(descriptor_get)         \
    X(descriptor_set) X(descriptor_delete) X(get_buffer) X(release_buffer)
/* clang-format on */

#define X(kind) extern const SlotConvention kind##_convention;
SLOT_CONVENTIONS(X)
#undef X
