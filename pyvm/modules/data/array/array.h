/* array.array: numbers or characters of one C type, stored side by side. */
#pragma once

#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/sequence.h"

typedef enum { ELEMENT_SIGNED, ELEMENT_UNSIGNED, ELEMENT_REAL, ELEMENT_CHARACTER } ElementKind;

typedef struct Element {
    char code[2];   /* the typecode */
    char format[2]; /* in the buffer protocol */
    uint8_t size;
    ElementKind kind;
    const char *c_name; /* for errors */
} Element;

typedef struct Array {
    Object header;
    ssize_t length, capacity;
    uint8_t *data;
    const Element *element;
    ssize_t exports; /* its length cannot change while a view is held */
} Array;

/* One item outside an array. */
typedef union Item {
    uint64_t bits;
    double real;
} Item;

extern Type array_type;
extern const NativeDef array_methods[];
/* Ends with an empty entry. */
extern const Element array_elements[];

static inline bool is_array(Value value) {
    return is_instance(value, &array_type);
}

static ALWAYS_INLINE Array *as_array(Value value) {
    return (Array *)value;
}

static ALWAYS_INLINE uint8_t *array_at(const Array *array, ssize_t index) {
    return array->data + index * array->element->size;
}

static inline ssize_t array_byte_count(const Array *array) {
    return array->length * array->element->size;
}

/* NULL, with nothing raised, for an unknown typecode. */
const Element *element_for(uint32_t code);
Value element_load(const Element *element, const uint8_t *place);
/* Python code may run, so convert first and find the place afterwards. */
MUST_USE bool element_convert(const Element *element, Value value, Item *item);
void element_store(const Element *element, uint8_t *place, Item item);

/* With uninitialised items. */
Value array_new(Type *type, const Element *element, ssize_t length);
Value array_copy_range(const Array *array, ssize_t start, ssize_t length);
/* Replaces `removed` items at `start` with `added` uninitialised ones. */
MUST_USE bool array_splice(Array *array, ssize_t start, ssize_t removed, ssize_t added);
/* Before an index, which is clipped as in a slice. */
MUST_USE bool array_insert(Array *array, ssize_t index, Value value);
MUST_USE bool array_append_each(Array *array, Value iterable);
/* The same, but an array has to be of the same kind. */
MUST_USE bool array_extend(Array *array, Value iterable);
/* The machine values in a bytes-like object. */
MUST_USE bool array_append_bytes(Array *array, Value bytes);
/* The first index of a value in [start, end), as `sequence_find` gives it. */
ssize_t array_find(const Array *array, Value value, ssize_t start, ssize_t end);

Value array_to_list(const Array *array);
Value array_to_str(const Array *array);
void array_swap_bytes(Array *array);
void array_reverse(Array *array);

/* array.__new__. */
Value array_create(Value type, const Arg *args);
/* __reduce_ex__, and the function that undoes it. */
Value array_reduce(Value self, const Arg *args);
Value array_reconstruct(Value module, const Arg *args);
