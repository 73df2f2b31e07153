/* A compiled struct format. It never changes, and whoever uses one holds a reference, because
 * converting an argument can run code that gives its Struct another. */
#pragma once

#include "pyvm/objects/api.h"

/* Integers come first and strings last, for quick tests. */
typedef enum {
    FIELD_NONE,
    FIELD_PADDING,
    FIELD_SIGNED,
    FIELD_UNSIGNED,
    FIELD_POINTER,
    FIELD_BOOL,
    FIELD_REAL,
    FIELD_CHARACTER,
    FIELD_BYTES,
    FIELD_PASCAL,
} FieldKind;

/* A run of `count` values of `size` bytes each. */
typedef struct Field {
    ssize_t offset, size, count;
    FieldKind kind;
    char letter;
} Field;

typedef struct Layout {
    Object header;
    Value format; /* bytes */
    ssize_t size, value_count, field_count;
    bool is_little_endian, is_native;
    Field fields[];
} Layout;

/* struct.error. */
extern Type *struct_error;

/* From a str or a bytes. */
Layout *layout_compile(Value format);
/* Writes `value_count` values into `size` bytes. */
MUST_USE bool layout_pack(const Layout *layout, const Value *values, uint8_t *target);
/* A tuple. */
Value layout_unpack(const Layout *layout, const uint8_t *source);
