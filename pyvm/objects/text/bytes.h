/* bytes and bytearray. The data of both ends with an extra zero. */
#pragma once

#include "lib/base/text.h"
#include "pyvm/objects/core/type.h"

typedef struct Bytes {
    Object header;
    ssize_t length;
    int64_t hash; /* -1 until asked for */
    uint8_t data[];
} Bytes;

typedef struct ByteArray {
    Object header;
    ssize_t length;
    uint8_t *data; /* within `block`, so that removing from the front is cheap */
    uint8_t *block;
    ssize_t capacity;
    ssize_t exports; /* it cannot be resized while a view is held */
} ByteArray;

extern Type bytes_type, bytearray_type, bytes_iterator_type, bytearray_iterator_type;

static inline bool is_bytes(Value value) {
    return has_type_flag(value, TYPE_IS_BYTES);
}

static inline bool is_bytearray(Value value) {
    return is_instance(value, &bytearray_type);
}

static ALWAYS_INLINE Bytes *as_bytes(Value value) {
    return (Bytes *)value;
}

static ALWAYS_INLINE ByteArray *as_bytearray(Value value) {
    return (ByteArray *)value;
}

/* The data of a bytes, which a NUL follows. */
static inline Text bytes_text(Value bytes) {
    return (Text){(const char *)as_bytes(bytes)->data, (size_t)as_bytes(bytes)->length};
}

Value bytes_from(const void *data, ssize_t length);
/* `bytes[start:end]`, for a range within an exact bytes. */
Value bytes_slice(Value bytes, ssize_t start, ssize_t end);
/* For the caller to fill in. */
Value bytes_new(ssize_t length);
/* Changes the length of bytes from `bytes_new` that nothing else holds yet. */
Value bytes_resize_steal(Value bytes, ssize_t length);

/* bytes(value), for a buffer or an iterable of ints; __bytes__ is not asked. */
Value bytes_from_object(Value value);
/* The result of a value's __bytes__; NULL with nothing raised if it has none. */
Value value_find_bytes(Value value);
int64_t bytes_hash(Value bytes);

/* `data` may be NULL, for the caller to fill in. */
Value bytearray_from(const void *data, ssize_t length);
MUST_USE bool bytearray_resize(Value array, ssize_t length);
MUST_USE bool bytearray_append(Value array, const void *data, ssize_t length);
