/* What the files of _ctypes share. A class describes a C type; its metaclass gives it a `Layout`.
 * An instance is a block of memory, with the Python objects that pointers in the block depend on.
 */
#pragma once

#include <ffi.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/class.h"

typedef enum {
    SCALAR_SIGNED,
    SCALAR_UNSIGNED,
    SCALAR_REAL,
    SCALAR_BOOL,
    SCALAR_VARIANT_BOOL,
    SCALAR_CHARACTER,
    SCALAR_WIDE_CHARACTER,
    SCALAR_ADDRESS, /* this and those after it are pointers */
    SCALAR_STRING,
    SCALAR_WIDE_STRING,
    SCALAR_OBJECT,
} ScalarKind;

typedef struct Scalar {
    char code, format_code; /* in `_type_`, and in a buffer's format */
    ScalarKind kind;
    ffi_type *passed_as;
} Scalar;

typedef enum {
    KIND_ABSTRACT,
    KIND_SIMPLE,
    KIND_ARRAY,
    KIND_POINTER,
    KIND_STRUCTURE,
    KIND_UNION,
    KIND_FUNCTION,
} Kind;

enum { CALL_CDECL = 1, CALL_HOLDS_LOCK = 4, CALL_USES_ERRNO = 8, CALL_USES_LAST_ERROR = 16 };
enum { MOST_ARGUMENTS = 1024 };

/* How to call a function. Any of these may be NULL. */
typedef struct Prototype {
    Value argument_types, converters; /* the converters are a tuple of `from_param` methods */
    Value result_type, result_checker;
} Prototype;

typedef struct Layout {
    HeapType class;
    struct Layout *item; /* of an array or a pointer; NULL while a pointer's is unknown */
    Value format;        /* a str, as buffers describe an item */
    Value fields;        /* a list of Field, those of the bases first */
    Value arrays;        /* a dict from lengths to weak references to array classes */
    Prototype prototype;
    Kind kind;
    const Scalar *scalar;
    ssize_t size, alignment, length;
    ssize_t *shape;
    int dimensions, call_flags;
    ffi_type *passed_as; /* of a structure or a union, once it has been passed */
    bool is_swapped, is_final, has_pointer;
    bool is_irregular; /* has overlapping, packed or bit fields, which libffi cannot describe */
} Layout;

typedef struct Data {
    Object header;
    struct Data *base; /* what this is a part of, or is pointed to by */
    Value kept;        /* `_objects`; only an instance without a base has any */
    char *memory;
    ssize_t size, index; /* `index` is its place in its base */
    bool owns_memory;
    int64_t inline_memory[2];
} Data;

/* The index under which from_buffer() keeps its source. */
enum { KEPT_BUFFER = -1 };

typedef struct Field {
    Object header;
    Layout *layout;
    Value name;
    ssize_t offset, index;
    int unit_size, bit_offset, bit_count; /* of a bit field, within an integer at `offset` */
    bool is_anonymous;
} Field;

typedef union Word {
    int64_t integer;
    void *pointer;
    uint8_t bytes[sizeof(long double)];
} Word;

enum { CODE_OF_STRUCTURE = 'V' };

/* An argument that is ready for libffi: what byref() and from_param() give. */
typedef struct Parameter {
    Object header;
    Value kept;
    ffi_type *passed_as;
    char code; /* a scalar's, or CODE_OF_STRUCTURE where `word` points to one */
    Word word;
} Parameter;

extern Type c_layout_type, c_data_type, c_simple_type, c_array_type, c_pointer_type,
    c_structure_type, c_union_type, function_pointer_type, c_parameter_type, c_field_type;
extern Type *argument_error;

/* The class of a kind's classes, which `__init__` in its methods sets up, and the root of them. */
#define DEFINE_METACLASS(variable, name_, ...)                                                     \
    DEFINE_TYPE(variable) = {TYPE_HEADER(name_), .base = &c_layout_type, .flags = TYPE_BASE,       \
                             .size = sizeof(Layout), __VA_ARGS__}
#define DATA_HEADER(metaclass, name_)                                                              \
    .header = STATIC_OBJECT(&(metaclass)), .name = (name_), .base = &c_data_type, .flags = TYPE_BASE

static inline Data *as_data(Value value) {
    return (Data *)value;
}

static inline bool is_data(Value value) {
    return is_instance(value, &c_data_type);
}

/* Of an instance. */
static inline Layout *layout_of(Value data) {
    return (Layout *)as_object(data)->type;
}

static inline Type *layout_class(Layout *layout) {
    return &layout->class.type;
}

static inline bool is_scalar(const Layout *layout, ScalarKind kind) {
    return layout && layout->scalar && layout->scalar->kind == kind;
}

static inline bool is_text_unit(const Layout *layout) {
    return is_scalar(layout, SCALAR_CHARACTER) || is_scalar(layout, SCALAR_WIDE_CHARACTER);
}

/* Whether an instance's memory is one address. */
static inline bool holds_address(const Layout *layout) {
    return layout->kind == KIND_POINTER || layout->kind == KIND_FUNCTION ||
           (layout->scalar && layout->scalar->kind >= SCALAR_ADDRESS);
}

static inline void *read_address(const void *memory) {
    void *address;
    memcpy(&address, memory, sizeof address);
    return address;
}

static inline void write_address(void *memory, const void *address) {
    memcpy(memory, &address, sizeof address);
}

static inline Value int_from_address(const void *address) {
    return int_from_unsigned((uintptr_t)address);
}

/* Scalars; see scalars.c. Storing gives what must stay alive for the memory to be valid, or None.
 */
const Scalar *scalar_named(uint32_t code);
Value scalar_load(const Scalar *scalar, bool is_swapped, const void *memory);
Value scalar_store(const Scalar *scalar, bool is_swapped, void *memory, Value value);
uint64_t integer_read(const void *memory, size_t size, bool is_swapped);
void integer_write(void *memory, size_t size, bool is_swapped, uint64_t bits);
MUST_USE bool value_to_bits(Value value, uint64_t *bits);
/* A bytes or a str, of so many characters that lie `step` characters apart. */
Value text_load(bool is_wide, const char *memory, ssize_t count, ssize_t step);
/* The text in an array of characters, up to a NUL. A field's is cut at a NUL when stored too. */
Value text_array_load(const Layout *array, const char *memory, ssize_t size);
MUST_USE bool text_array_store(const Layout *array, char *memory, ssize_t size, Value text,
                               bool is_field);

/* Classes; see layout.c. */
/* NULL, with nothing raised, for anything but a class that describes a C type. */
Layout *layout_find(Value class);
/* The same, but raises TypeError, and ends the time in which `_fields_` can be set. */
Layout *layout_for_instance(Value class);
/* For a metaclass's __init__: the layout to fill in. */
Layout *layout_begin(Value class, const Call *call);
/* Makes it the layout of an address. Consumes the format. */
MUST_USE bool layout_as_address_steal(Layout *layout, Kind kind, Value format);
/* The format, after the shape if there is one. */
Value layout_full_format(const Layout *layout);
MUST_USE bool layout_read_attribute(Layout *layout, Value name, Value *result);
ffi_type *layout_passed_as(Layout *layout);

/* Instances; see data.c. */
Value data_new(Layout *layout);
Value data_create(Value type, const Arg *args);
/* Over memory that is not its own. */
Value data_at(Layout *layout, void *memory);
Value data_part(Layout *layout, Data *base, ssize_t index, void *memory);
/* Whether values of this type reach Python as plain ints, bytes and the like. */
bool layout_is_plain(Layout *layout);
/* A plain value, or else a part of `base`. */
Value data_load(Layout *layout, Data *base, ssize_t index, void *memory);
MUST_USE bool data_store(Layout *layout, Data *base, ssize_t index, void *memory, Value value);
/* A plain value, or else an instance with a copy of the memory. */
Value data_load_copy(Layout *layout, const void *memory);
/* Keeps an object alive for the sake of one part. NULL means that making it failed. */
MUST_USE bool data_keep_steal(Data *self, ssize_t index, Value object);
/* All that an instance keeps: a dict, one object or None. */
Value data_kept(Data *self);
MUST_USE bool data_resize(Data *self, ssize_t size);
/* A bytes, a str or a list, from the items of an array or those that a pointer leads to. */
Value data_load_slice(Data *self, char *memory, const SliceRange *range);

/* Replaces the pending exception by one that quotes it, after these words. */
COLD void *raise_in_context(Type *type, const char *format, ...);

/* Arguments; see parameter.c. */
Value parameter_for_address(void *address, Value kept);
/* Converts what a from_param() gave, or an argument of a function without argument types. */
Parameter *parameter_from(Value value, ssize_t position);
Value instance_from_param(Value class, const Arg *args);
Value simple_from_param(Value class, const Arg *args);
Value pointer_from_param(Value class, const Arg *args);

Value array_class_of(Value item, ssize_t length);
Value pointer_class_of(Value module, const Arg *args);
extern Value pointer_classes;

/* Calls; see call.c and callback.c. */
Value foreign_call(void *address, int flags, const Prototype *prototype, const Call *call);
/* An object that keeps `*address` a C function which calls `callable`. */
Value callback_new(Value callable, Layout *function, void **address);
/* A symbol of a CDLL; raises `error` if it has none. */
void *library_symbol(Value library, const char *name, Type *error);
/* ctypes' own copy of errno. */
extern __thread int private_errno;
void swap_errno(int flags);

/* What a thread that is inside a foreign call did with the interpreter lock. */
typedef struct Caller {
    Thread *thread; /* NULL outside any call */
    bool holds_lock;
} Caller;

extern __thread Caller foreign_caller;
