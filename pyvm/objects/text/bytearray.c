/* bytearray. `capacity` counts the bytes of `block`, without the closing zero. An array that has
 * no block has `data` pointing at a shared zero. */
#include "lib/constant/repr.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/format.h"
#include "pyvm/objects/text/reverse.h"
#include "pyvm/objects/text/search.h"
#include "pyvm/objects/text/shared/binary.h"
#include "pyvm/objects/text/storage.h"

static uint8_t no_data[1];

static bool check_resizable(const ByteArray *self) {
    return self->exports == 0 ||
           raise_error(BufferError, "Existing exports of data: object cannot be re-sized");
}

static bool reallocate(ByteArray *self, ssize_t length, ssize_t capacity) {
    bool at_front = self->data == self->block;
    uint8_t *block = memory_resize(at_front ? self->block : NULL, (size_t)capacity + 1);
    if (!block) return false;
    if (!at_front) {
        memcpy(block, self->data, (size_t)(length < self->length ? length : self->length));
        memory_free(self->block);
    }
    self->data = self->block = block;
    self->capacity = capacity;
    return true;
}

bool bytearray_resize(Value array, ssize_t length) {
    ByteArray *self = as_bytearray(array);
    if (length == self->length) return true;
    if (!check_resizable(self)) return false;
    if (length > MAX_TEXT_LENGTH) return raise_memory_error();
    ssize_t room = self->block ? self->capacity - (self->data - self->block) : 0;
    if (length > room) {
        bool creeping = length < self->length * 2 + 16;
        if (!reallocate(self, length, creeping ? length + length / 4 + 15 : length)) return false;
    } else if (length < self->length && length < self->capacity / 4 && self->capacity > 64) {
        if (!reallocate(self, length, length)) error_clear(); /* the old block still serves */
    }
    self->length = length;
    self->data[length] = 0;
    return true;
}

static Value bytearray_allocate(Value type, const Arg *args) {
    ByteArray *self = object_new(as_type(type));
    if (self) self->data = no_data;
    return as_value(self);
}

Value bytearray_from(const void *data, ssize_t length) {
    ByteArray *self = memory_allocate(sizeof *self);
    if (!self) return FAILURE;
    *self = (ByteArray){{1, &bytearray_type}, .data = no_data};
    OWNED Value array = as_value(self);
    if (!bytearray_resize(array, length)) return FAILURE;
    if (data) copy_bytes(as_bytearray(array)->data, data, (size_t)length);
    return take(&array);
}

bool bytearray_append(Value array, const void *data, ssize_t length) {
    ByteArray *self = as_bytearray(array);
    ssize_t start = self->length;
    if (LIKELY(self->block && !self->exports &&
               length <= self->block + self->capacity - (self->data + start))) {
        self->length += length;
        self->data[self->length] = 0;
    } else if (!bytearray_resize(array, start + length)) {
        return false;
    }
    copy_bytes(self->data + start, data, (size_t)length);
    return true;
}

static void bytearray_dispose(Value self) {
    memory_free(as_bytearray(self)->block);
}

static void bytearray_destroy(Object *self) {
    bytearray_dispose(as_value(self));
    memory_free(self);
}

/* Puts `new`, which is not part of the array, in place of [start, end). */
static bool splice(Value array, ssize_t start, ssize_t end, Span new) {
    ByteArray *self = as_bytearray(array);
    ssize_t growth = new.length - (end - start), tail = self->length - end;
    if (growth != 0 && !check_resizable(self)) return false;
    if (growth > 0) {
        if (!bytearray_resize(array, self->length + growth)) return false;
        memmove(self->data + end + growth, self->data + end, (size_t)tail);
    } else if (growth < 0) {
        if (start == 0)
            self->data -= growth;
        else
            memmove(self->data + end + growth, self->data + end, (size_t)tail);
        if (!bytearray_resize(array, self->length + growth)) return false;
    }
    copy_bytes(self->data + start, new.data, (size_t) new.length);
    return true;
}

static bool remove_range(Value array, ssize_t start, ssize_t end) {
    return splice(array, start, end, byte_span(no_data, 0));
}

/* An iterator can watch the array grow. */
static bool fill_from_iterator(Value self, Value iterator) {
    FOR_EACH (each, iterator) {
        uint8_t byte;
        if (!value_to_byte(each.item, &byte) || !bytearray_append(self, &byte, 1)) return false;
    }
    return !error_pending();
}

static Value bytearray_construct(const Call *call) {
    if (call->keywords || call->count > 1) return NOT_IMPLEMENTED;
    if (call->count == 0) return bytearray_from(NULL, 0);
    Value source = call->items[0];
    if (has_type(source, &bytes_type))
        return bytearray_from(as_bytes(source)->data, as_bytes(source)->length);
    return binary_from_source(FAMILY_BYTEARRAY, (const Arg[3]){{source}});
}

static Value bytearray_initialize(Value self, const Arg *args) {
    if (!bytearray_resize(self, 0)) return FAILURE;
    if (!args[0].value) return none_or_failure(binary_check_no_encoding(args));
    if (value_is_iterator(args[0].value) && !value_has_index(args[0].value) &&
        !value_has_buffer(args[0].value))
        return none_or_failure(binary_check_no_encoding(args) &&
                               fill_from_iterator(self, args[0].value));
    OWNED Value made = binary_from_source(FAMILY_BYTEARRAY, args);
    if (!made) return FAILURE;
    ByteArray *target = as_bytearray(self), *source = as_bytearray(made);
    if (!source->block) return NONE;
    if (!check_resizable(target)) return FAILURE;
    memory_free(target->block);
    *target = (ByteArray){target->header, source->length, source->data, take(&source->block),
                          source->capacity};
    return NONE;
}

static bool set_at(Value array, Value key, Value value) {
    ssize_t index;
    uint8_t byte = 0;
    if (!value_to_ssize(key, IndexError, &index)) return false;
    if (value && !value_to_byte(value, &byte)) return false;
    ByteArray *self = as_bytearray(array);
    if (index < 0) index += self->length;
    if (index < 0 || index >= self->length)
        return raise_error(IndexError, "bytearray index out of range");
    if (!value) return remove_range(array, index, index + 1);
    self->data[index] = byte;
    return true;
}

static bool remove_stepped(Value array, SliceRange range) {
    ByteArray *self = as_bytearray(array);
    if (range.length == 0) return true;
    if (!check_resizable(self)) return false;
    if (range.step < 0) {
        range.start += range.step * (range.length - 1);
        range.step = -range.step;
    }
    for (ssize_t removed = 0; removed < range.length; removed++) {
        ssize_t at = range.start + removed * range.step;
        ssize_t next = removed + 1 < range.length ? at + range.step : self->length;
        memmove(self->data + at - removed, self->data + at + 1, (size_t)(next - at - 1));
    }
    return bytearray_resize(array, self->length - range.length);
}

/* A bytes or a bytearray that shares no memory with `array`. */
static Value assignable_bytes(Value array, Value value) {
    if (!value) return bytes_new(0);
    if (is_bytes(value) || (value != array && is_bytearray(value))) return retain(value);
    const Type *type = type_of(value);
    if (is_str(value) || type->to_index || type->to_int || type->to_float)
        return raise_error(TypeError,
                           "can assign only bytes, buffers, or iterables of ints in range(0, 256)");
    return binary_from_source(FAMILY_BYTEARRAY, (const Arg[3]){{value}});
}

static bool set_slice(Value array, Value slice, Value value) {
    SliceRange range;
    if (!slice_unpack(slice, &range)) return false;
    OWNED Value bytes = assignable_bytes(array, value);
    if (!bytes) return false;
    Span new = span_of(bytes);
    slice_fit(&range, as_bytearray(array)->length);
    if (range.step == 1) return splice(array, range.start, range.start + range.length, new);
    if (new.length == 0) return remove_stepped(array, range);
    if (new.length != range.length)
        return raise_error(ValueError,
                           "attempt to assign bytes of size %zd to extended slice of size %zd",
                           (ssize_t) new.length, range.length);
    uint8_t *first = as_bytearray(array)->data + range.start;
    for (ssize_t index = 0; index < range.length; index++)
        first[index * range.step] = new.data[index];
    return true;
}

static bool bytearray_set_item(Value self, Value key, Value value) {
    if (is_small_int(key) && is_small_int(value) && (size_t)small_int_value(value) <= UINT8_MAX &&
        (size_t)small_int_value(key) < (size_t)as_bytearray(self)->length) {
        as_bytearray(self)->data[small_int_value(key)] = (uint8_t)small_int_value(value);
        return true;
    }
    if (value_has_index(key)) return set_at(self, key, value);
    if (is_slice(key)) return set_slice(self, key, value);
    return raise_error(TypeError, "bytearray indices must be integers or slices, not %T", key);
}

static Value bytearray_concat_in_place(Value self, Value other) {
    OPERAND(tail);
    if (!value_has_buffer(other) || !operand_read_buffer(&tail, other))
        return raise_error(TypeError, "can't concat %T to %T", other, self);
    return bytearray_append(self, tail.span.data, tail.span.length) ? retain(self) : FAILURE;
}

static Value bytearray_repeat_in_place(Value array, ssize_t times) {
    ByteArray *self = as_bytearray(array);
    ssize_t once = self->length, length;
    if (__builtin_mul_overflow(once, times < 0 ? 0 : times, &length)) return raise_memory_error();
    if (!bytearray_resize(array, length)) return FAILURE;
    repeat_in_place(self->data, (size_t)once, (size_t)length);
    return retain(array);
}

/* Unlike that of bytes, this repr escapes a single quote even between double ones. */
static Value bytearray_repr(Value self) {
    Span span = span_of(self);
    SCOPED_BUFFER shown = {0};
    repr_append_bytes(&shown, (Text){(const char *)span.data, (size_t)span.length});
    if (shown.failed) return raise_memory_error();
    STR_BUILDER(out);
    builder_printf(&out, "%s(", type_short_name(type_of(self)));
    for (size_t index = 0; index < shown.length; index++) {
        if (shown.data[index] == '\'' && shown.data[1] == '"') builder_append_character(&out, '\\');
        builder_append_character(&out, (uint8_t)shown.data[index]);
    }
    builder_append_character(&out, ')');
    return builder_finish(&out);
}

static Value bytearray_remainder(Value left, Value right) {
    if (!is_bytearray(left)) return NOT_IMPLEMENTED;
    OPERAND(pinned);
    return operand_read_buffer(&pinned, left) ? percent_format(left, right) : FAILURE;
}

static Value bytearray_iter(Value self) {
    return sequence_iterator_new(&bytearray_iterator_type, self);
}

static bool bytearray_get_buffer(Value array, BufferView *view, int flags) {
    ByteArray *self = as_bytearray(array);
    if (!view_fill(view, array, self->data, self->length, false, flags)) return false;
    self->exports++;
    return true;
}

static void bytearray_release_buffer(Value self, BufferView *view) {
    as_bytearray(self)->exports--;
}

static Value bytearray_append_method(Value self, const Arg *args) {
    uint8_t byte;
    return none_or_failure(value_to_byte(args[0].value, &byte) && bytearray_append(self, &byte, 1));
}

static bool extend_from_iterable(Value self, Value iterable) {
    if (!value_is_iterable(iterable))
        return raise_error(TypeError, "can't extend bytearray with %T", iterable);
    if (is_str(iterable) && str_length(iterable) > 0)
        return raise_error(TypeError, "expected iterable of integers; got: 'str'");
    if (value_length_hint(iterable, 0) < 0) return false;
    BYTES_BUILDER(tail);
    return builder_append_byte_values(&tail, iterable, "byte must be in range(0, 256)") &&
           bytearray_append(self, tail.data, tail.length);
}

static Value bytearray_extend(Value self, const Arg *args) {
    Value source = args[0].value;
    if (!value_has_buffer(source)) return none_or_failure(extend_from_iterable(self, source));
    if (source == self) {
        OWNED Value doubled = bytearray_repeat_in_place(self, 2);
        return none_or_failure(doubled);
    }
    OPERAND(tail);
    if (!operand_read_buffer(&tail, source))
        return raise_error(TypeError, "can't set bytearray slice from %T", source);
    return none_or_failure(bytearray_append(self, tail.span.data, tail.span.length));
}

static Value bytearray_insert(Value self, const Arg *args) {
    uint8_t byte;
    if (!value_to_byte(args[1].value, &byte)) return FAILURE;
    ssize_t index = args[0].integer, length = as_bytearray(self)->length;
    if (index < 0) index = index + length < 0 ? 0 : index + length;
    if (index > length) index = length;
    return none_or_failure(splice(self, index, index, byte_span(&byte, 1)));
}

static Value bytearray_pop(Value self, const Arg *args) {
    Span span = span_of(self);
    if (span.length == 0) return raise_error(IndexError, "pop from empty bytearray");
    ssize_t index = args[0].integer < 0 ? args[0].integer + span.length : args[0].integer;
    if (index < 0 || index >= span.length) return raise_error(IndexError, "pop index out of range");
    Value byte = small_int(span.data[index]);
    return remove_range(self, index, index + 1) ? byte : FAILURE;
}

static Value bytearray_remove(Value self, const Arg *args) {
    uint8_t byte;
    if (!value_to_byte(args[0].value, &byte)) return FAILURE;
    ssize_t index = span_find_character(span_of(self), byte);
    if (index < 0) return raise_error(ValueError, "value not found in bytearray");
    return none_or_failure(remove_range(self, index, index + 1));
}

static Value bytearray_reverse(Value self, const Arg *args) {
    bytes_reverse(as_bytearray(self)->data, (size_t)as_bytearray(self)->length);
    return NONE;
}

static Value bytearray_clear(Value self, const Arg *args) {
    return none_or_failure(bytearray_resize(self, 0));
}

static Value bytearray_copy(Value self, const Arg *args) {
    return text_unchanged(self);
}

/* Before protocol 3, pickles have no bytes of their own. */
static Value bytearray_reduce_ex(Value self, const Arg *args) {
    OWNED Value state = value_get_state(self);
    if (!state) return FAILURE;
    Span span = span_of(self);
    if (span.length == 0) return value_build("v()v", type_of(self), state);
    if (args[0].integer >= 3)
        return value_build("v(y)v", type_of(self), span.data, (ssize_t)span.length, state);
    return value_build("v(Vs)v", type_of(self),
                       core_decode(CODEC_LATIN1, span.data, span.length, NULL, NULL), "latin-1",
                       state);
}

static Value bytearray_reduce(Value self, const Arg *args) {
    return bytearray_reduce_ex(self, &(Arg){.integer = 2});
}

static ssize_t block_size(Value self) {
    return as_bytearray(self)->block ? as_bytearray(self)->capacity + 1 : 0;
}

static Value bytearray_alloc(Value self, const Arg *args) {
    return int_from(block_size(self));
}

static Value bytearray_sizeof(Value self, const Arg *args) {
    return int_from((ssize_t)sizeof(ByteArray) + block_size(self));
}

static const NativeDef bytearray_methods[] = {
    {"__new__(...)", bytearray_allocate},
    {"__init__" BINARY_SIGNATURE, bytearray_initialize},
    {"append(item, /)", bytearray_append_method, "Add one byte at the end."},
    {"clear()", bytearray_clear, "Remove every byte."},
    {"copy()", bytearray_copy, "Return a new bytearray with the same bytes."},
    {"extend(iterable_of_ints, /)", bytearray_extend, "Add all the given bytes at the end."},
    {"insert(index: index, item, /)", bytearray_insert, "Put one byte before index."},
    {"pop(index: index = -1, /)", bytearray_pop, "Remove the byte at index and return it."},
    {"remove(value, /)", bytearray_remove, "Remove the first byte that equals value."},
    {"reverse()", bytearray_reverse, "Turn the order of the bytes round."},
    {"__alloc__()", bytearray_alloc, "Return how many bytes are set aside for the contents."},
    {"__reduce__()", bytearray_reduce, "Say how to pickle the array."},
    {"__reduce_ex__(proto: int32 = 0, /)", bytearray_reduce_ex, "Say how to pickle the array."},
    {"__sizeof__()", bytearray_sizeof, "Return the size of the array in memory, in bytes."},
    SHARED_BINARY_METHODS{0},
};

DEFINE_TYPE(bytearray_type) = {
    TYPE_HEADER("bytearray"),
    .doc = "bytearray(source=b'', encoding=..., errors=...) -> bytearray\n\n"
           "Mutable bytes, from ints, a buffer, encoded text or a count of zeros.",
    .flags = TYPE_BASE | TYPE_MATCH_SELF | TYPE_UNHASHABLE,
    .size = sizeof(ByteArray),
    .dispose = bytearray_dispose,
    .destroy = bytearray_destroy,
    .repr = bytearray_repr,
    .str = binary_str,
    .compare = binary_compare,
    .iter = bytearray_iter,
    .binary = {[OPERATOR_REMAINDER] = bytearray_remainder},
    .length = text_length,
    .get_item = text_get_item,
    .set_item = bytearray_set_item,
    .contains = text_contains,
    .concat = binary_concat,
    .concat_in_place = bytearray_concat_in_place,
    .repeat = text_repeat,
    .repeat_in_place = bytearray_repeat_in_place,
    .get_buffer = bytearray_get_buffer,
    .release_buffer = bytearray_release_buffer,
    .construct = bytearray_construct,
    .methods = bytearray_methods,
};
