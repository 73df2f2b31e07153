/* bytes. */
#include <limits.h>

#include "lib/constant/repr.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/text/format.h"
#include "pyvm/objects/text/hash.h"
#include "pyvm/objects/text/shared/binary.h"
#include "pyvm/objects/text/storage.h"

static union {
    Bytes bytes;
    uint8_t with_closing_zero[sizeof(Bytes) + 1];
} empty = {{STATIC_OBJECT(&bytes_type), .hash = -1}};

static size_t bytes_size(ssize_t length) {
    return sizeof(Bytes) + (size_t)length + 1;
}

Value bytes_new(ssize_t length) {
    if (length == 0) return retain_object(&empty);
    if (UNLIKELY((size_t)length > SSIZE_MAX - bytes_size(0)))
        return raise_error(OverflowError, "byte string is too large");
    Bytes *self = memory_allocate(bytes_size(length));
    return self ? bytes_initialize(self, length) : FAILURE;
}

Value bytes_from(const void *data, ssize_t length) {
    Value bytes = bytes_new(length);
    if (bytes) copy_bytes(as_bytes(bytes)->data, data, (size_t)length);
    return bytes;
}

Value bytes_slice(Value bytes, ssize_t start, ssize_t end) {
    if (end - start == as_bytes(bytes)->length) return retain(bytes);
    return bytes_from(as_bytes(bytes)->data + start, end - start);
}

Value bytes_resize_steal(Value bytes, ssize_t length) {
    if (!bytes || as_bytes(bytes)->length == length) return bytes;
    if (length == 0 || as_bytes(bytes)->length == 0) {
        release(bytes);
        return bytes_new(length);
    }
    Bytes *self = memory_resize(bytes, bytes_size(length));
    if (self) return bytes_initialize(self, length);
    release(bytes);
    return FAILURE;
}

int64_t bytes_hash(Value bytes) {
    Bytes *self = as_bytes(bytes);
    if (self->hash == -1) self->hash = hash_bytes(self->data, (size_t)self->length);
    return self->hash;
}

static size_t bytes_measure(Value self) {
    return bytes_size(as_bytes(self)->length);
}

static void bytes_destroy(Object *self) {
    memory_free(self);
}

static Value bytes_create(Value type, const Arg *args) {
    if (!args[0].value && !binary_check_no_encoding(args)) return FAILURE;
    OWNED Value plain = args[0].value ? binary_from_source(FAMILY_BYTES, args) : bytes_new(0);
    if (!plain || as_type(type) == &bytes_type) return take(&plain);
    Bytes *self = object_new_sized(as_type(type), bytes_measure(plain));
    if (!self) return FAILURE;
    self->length = as_bytes(plain)->length;
    self->hash = as_bytes(plain)->hash;
    memcpy(self->data, as_bytes(plain)->data, (size_t)self->length);
    return as_value(self);
}

static Value bytes_construct(const Call *call) {
    if (call->keywords || call->count != 1) return NOT_IMPLEMENTED;
    Value source = call->items[0];
    if (has_type(source, &bytearray_type))
        return bytes_from(as_bytearray(source)->data, as_bytearray(source)->length);
    return binary_from_source(FAMILY_BYTES, (const Arg[3]){{source}});
}

static Value bytes_repr(Value self) {
    char storage[256];
    SCOPED_BUFFER out = BUFFER_OVER(storage);
    repr_append_bytes(&out, bytes_text(self));
    return out.failed ? raise_memory_error() : str_from_ascii(out.data, (ssize_t)out.length);
}

static Value bytes_remainder(Value left, Value right) {
    return is_bytes(left) ? percent_format(left, right) : NOT_IMPLEMENTED;
}

static Value bytes_iter(Value self) {
    return sequence_iterator_new(&bytes_iterator_type, self);
}

static bool bytes_get_buffer(Value self, BufferView *view, int flags) {
    return view_fill(view, self, as_bytes(self)->data, as_bytes(self)->length, true, flags);
}

static Value bytes_as_plain(Value self, const Arg *args) {
    return text_unchanged(self);
}

static Value bytes_getnewargs(Value self, const Arg *args) {
    return value_build("(y)", as_bytes(self)->data, as_bytes(self)->length);
}

static const NativeDef bytes_methods[] = {
    {"__new__" BINARY_SIGNATURE, bytes_create},
    {"__bytes__()", bytes_as_plain, "Return the same bytes, as the exact type bytes."},
    {"__getnewargs__()", bytes_getnewargs},
    SHARED_BINARY_METHODS{0},
};

DEFINE_TYPE(bytes_type) = {
    TYPE_HEADER("bytes"),
    .doc = "bytes(source=b'', encoding=..., errors=...) -> bytes\n\n"
           "Immutable bytes, from ints, a buffer, encoded text or a count of zeros.",
    .flags = TYPE_BASE | TYPE_IS_BYTES | TYPE_MATCH_SELF,
    .size = sizeof(Bytes),
    .measure = bytes_measure,
    .destroy = bytes_destroy,
    .repr = bytes_repr,
    .str = binary_str,
    .hash = bytes_hash,
    .compare = binary_compare,
    .iter = bytes_iter,
    .binary = {[OPERATOR_REMAINDER] = bytes_remainder},
    .length = text_length,
    .get_item = text_get_item,
    .contains = text_contains,
    .concat = binary_concat,
    .repeat = text_repeat,
    .get_buffer = bytes_get_buffer,
    .construct = bytes_construct,
    .methods = bytes_methods,
};
