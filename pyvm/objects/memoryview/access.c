/* Reading, writing, slicing and casting a memoryview. */
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/memoryview/internal.h"
#include "pyvm/objects/text/span.h"

/* Adds to `*offset` the place of an index along one dimension. */
static bool add_offset(const BufferView *view, int dimension, Value key, ssize_t *offset) {
    ssize_t index;
    if (is_small_int(key))
        index = small_int_value(key);
    else if (!value_to_ssize(key, IndexError, &index))
        return false;
    if (index < 0) index += view->shape[dimension];
    if (index < 0 || index >= view->shape[dimension])
        return raise_error(IndexError, "index out of bounds on dimension %d", dimension + 1);
    *offset += index * view->strides[dimension];
    return true;
}

static bool is_tuple_of(Value key, bool (*is_wanted)(Value)) {
    if (!is_tuple(key)) return false;
    for (ssize_t index = 0; index < tuple_length(key); index++) {
        if (!is_wanted(tuple_peek(key, index))) return false;
    }
    return true;
}

static bool names_item(const BufferView *view, Value key) {
    return view->dimensions == 0 || value_has_index(key) || is_tuple_of(key, value_has_index);
}

static bool find_item(const BufferView *view, Value key, ssize_t *offset) {
    *offset = 0;
    if (view->dimensions == 0)
        return key == ELLIPSIS || (is_tuple(key) && tuple_length(key) == 0) ||
               raise_error(TypeError, "invalid indexing of 0-dim memory");
    if (!is_tuple(key)) {
        if (view->dimensions == 1) return add_offset(view, 0, key, offset);
        return raise_error(NotImplementedError, "multi-dimensional sub-views are not implemented");
    }
    if (tuple_length(key) < view->dimensions)
        return raise_error(NotImplementedError, "sub-views are not implemented");
    if (tuple_length(key) > view->dimensions)
        return raise_error(TypeError, "cannot index %d-dimension view with %zd-element tuple",
                           view->dimensions, tuple_length(key));
    for (int dimension = 0; dimension < view->dimensions; dimension++) {
        if (!add_offset(view, dimension, tuple_peek(key, dimension), offset)) return false;
    }
    return true;
}

/* The new view is made first, so that it keeps the memory while the bounds are converted. */
static MemoryView *slice_of(const MemoryView *self, Value slice) {
    OWNED MemoryView *part = memoryview_derive(self, &self->view);
    SliceRange range;
    if (!part || !slice_unpack(slice, &range)) return NULL;
    BufferView *view = &part->view;
    ssize_t row_size = view->shape[0] ? view->length / view->shape[0] : 0;
    slice_fit(&range, view->shape[0]);
    if (range.length > 0) view->data += range.start * view->strides[0];
    view->shape[0] = range.length;
    view->length = range.length * row_size;
    if (__builtin_mul_overflow(view->strides[0], range.step, &view->strides[0]))
        view->strides[0] = row_size;
    return take(&part);
}

static COLD void *raise_invalid_key(Value key) {
    if (is_tuple_of(key, is_slice))
        return raise_error(NotImplementedError, "multi-dimensional slicing is not implemented");
    return raise_error(TypeError, "memoryview: invalid slice key");
}

static Value read_at(const BufferView *view, ssize_t offset) {
    const ItemFormat *format = item_format_of(view);
    return format ? item_read(format, view->data + offset) : FAILURE;
}

Value memoryview_get_item(Value value, Value key) {
    const MemoryView *self = as_memoryview(value);
    if (!memoryview_check_live(self)) return FAILURE;
    if (is_small_int(key) && self->view.dimensions == 1 &&
        (size_t)small_int_value(key) < (size_t)self->view.shape[0])
        return read_at(&self->view, small_int_value(key) * self->view.strides[0]);
    if (!names_item(&self->view, key))
        return is_slice(key) ? as_value(slice_of(self, key)) : raise_invalid_key(key);
    if (self->view.dimensions == 0 && key == ELLIPSIS) return retain(value);
    ssize_t offset;
    if (!find_item(&self->view, key, &offset) || !memoryview_check_live(self)) return FAILURE;
    return read_at(&self->view, offset);
}

static const char *bare_format(const BufferView *view) {
    return !view->format ? "B" : view->format + (*view->format == '@');
}

static bool have_one_format(const BufferView *left, const BufferView *right) {
    const char *first = bare_format(left), *second = bare_format(right);
    return *first == *second &&
           (!*first || (!first[1] && !second[1]) || strcmp(first, second) == 0);
}

/* The two may overlap. */
static bool copy_into(const BufferView *target, const BufferView *source) {
    size_t size = (size_t)target->item_size;
    if (target->length == 0) return true;
    if (view_is_contiguous(target, 'C') && view_is_contiguous(source, 'C')) {
        memmove(target->data, source->data, (size_t)target->length);
        return true;
    }
    FREED uint8_t *items = memory_allocate((size_t)source->length);
    if (!items) return false;
    view_copy_out(source, items, 'C');
    for (ssize_t index = 0; index < target->shape[0]; index++)
        copy_bytes(target->data + index * target->strides[0], items + (size_t)index * size, size);
    return true;
}

static bool assign_slice(const MemoryView *self, Value slice, Value value) {
    RELEASED BufferView source = {0};
    if (!view_acquire(value, &source, VIEW_FULL) || !memoryview_check_live(self)) return false;
    OWNED MemoryView *part = slice_of(self, slice);
    if (!part || !memoryview_check_live(self)) return false;
    const BufferView *target = &part->view;
    if (!have_one_format(target, &source) || source.item_size != target->item_size ||
        source.dimensions != 1 || source.length != target->length)
        return raise_error(ValueError,
                           "memoryview assignment: lvalue and rvalue have different structures");
    return copy_into(target, &source);
}

bool memoryview_set_item(Value view, Value key, Value value) {
    const MemoryView *self = as_memoryview(view);
    const ItemFormat *format = memoryview_check_live(self) ? item_format_of(&self->view) : NULL;
    if (!format) return false;
    if (self->view.read_only) return raise_error(TypeError, "cannot modify read-only memory");
    if (!value) return raise_error(TypeError, "cannot delete memory");
    if (names_item(&self->view, key)) {
        ssize_t offset;
        uint8_t item[sizeof(uint64_t)];
        if (!find_item(&self->view, key, &offset) || !item_pack(format, value, item) ||
            !memoryview_check_live(self))
            return false;
        memcpy(self->view.data + offset, item, format->size);
        return true;
    }
    if (is_slice(key) && self->view.dimensions == 1) return assign_slice(self, key, value);
    if (!is_slice(key) && !is_tuple_of(key, is_slice)) return raise_invalid_key(key);
    return raise_error(NotImplementedError,
                       "memoryview slice assignments are currently restricted to ndim = 1");
}

static Value list_items(const BufferView *view, const ItemFormat *format, const uint8_t *data,
                        int dimension) {
    if (dimension == view->dimensions) return item_read(format, data);
    OWNED Value list = list_new(view->shape[dimension]);
    for (ssize_t index = 0; list && index < view->shape[dimension]; index++) {
        const uint8_t *part = data + index * view->strides[dimension];
        Value item = dimension + 1 == view->dimensions
                         ? item_read(format, part)
                         : list_items(view, format, part, dimension + 1);
        if (!list_append_steal(list, item)) return FAILURE;
    }
    return take(&list);
}

Value memoryview_tolist(Value self, const Arg *args) {
    const BufferView *view = memoryview_view(self);
    const ItemFormat *format = view ? item_format_of(view) : NULL;
    return format ? list_items(view, format, view->data, 0) : FAILURE;
}

typedef struct MemoryIterator {
    SequenceIterator base;
    const ItemFormat *format;
} MemoryIterator;

static Value memory_iterator_next(Value iterator) {
    MemoryIterator *self = (MemoryIterator *)iterator;
    const MemoryView *memory = as_memoryview(self->base.sequence);
    if (!memory) return NULL;
    if (self->base.index >= memory->view.shape[0]) return sequence_iterator_finish(iterator);
    if (!memoryview_check_live(memory)) return FAILURE;
    return item_read(self->format,
                     memory->view.data + self->base.index++ * memory->view.strides[0]);
}

DEFINE_TYPE(memory_iterator_type) = {
    TYPE_HEADER("memory_iterator"), .flags = TYPE_COLLECTED,
    .size = sizeof(MemoryIterator), .references = FIELDS(SequenceIterator, sequence, sequence),
    .iter = iterator_self,          .next = memory_iterator_next,
};

Value memoryview_iter(Value self) {
    const BufferView *view = memoryview_view(self);
    if (!view) return FAILURE;
    if (view->dimensions == 0) return raise_error(TypeError, "invalid indexing of 0-dim memory");
    if (view->dimensions > 1)
        return raise_error(NotImplementedError, "multi-dimensional sub-views are not implemented");
    const ItemFormat *format = item_format_of(view);
    MemoryIterator *iterator = format ? object_new(&memory_iterator_type) : NULL;
    if (!iterator) return FAILURE;
    iterator->base.sequence = retain(self);
    iterator->format = format;
    return as_value(iterator);
}

static bool check_castable(const BufferView *view, Value shape) {
    if (!view_is_contiguous(view, 'C'))
        return raise_error(TypeError, "memoryview: casts are restricted to C-contiguous views");
    if ((shape ? view->dimensions > 0 : view->dimensions > 1) && view->length == 0)
        return raise_error(TypeError,
                           "memoryview: cannot cast view with zeros in shape or strides");
    if (!shape) return true;
    if (!is_list(shape) && !is_tuple(shape))
        return raise_error(TypeError, "shape must be a list or a tuple");
    ssize_t dimensions = is_list(shape) ? list_length(shape) : tuple_length(shape);
    if (dimensions > MAX_DIMENSIONS)
        return raise_error(ValueError, "memoryview: number of dimensions must not exceed %d",
                           MAX_DIMENSIONS);
    return view->dimensions == 1 || dimensions == 1 ||
           raise_error(TypeError, "memoryview: cast must be 1D -> ND or ND -> 1D");
}

static bool is_byte_format(const ItemFormat *format) {
    return format && format->size == 1 && format->kind != ITEM_BOOL;
}

static bool change_format(BufferView *view, const char *text) {
    const ItemFormat *format = item_format_find(text);
    if (!format)
        return raise_error(ValueError,
                           "memoryview: destination format must be a native single character "
                           "format prefixed with an optional '@'");
    if (!is_byte_format(format) && !is_byte_format(item_format_find(view->format)))
        return raise_error(TypeError, "memoryview: cannot cast between two non-byte formats");
    view->format = *text == '@' ? format->prefixed_text : format->text;
    view->item_size = format->size;
    return view->length % format->size == 0 ||
           raise_error(TypeError, "memoryview: length is not a multiple of itemsize");
}

static bool change_shape(BufferView *view, Value shape, ssize_t extents[static MAX_DIMENSIONS]) {
    const Value *items = is_list(shape) ? as_list(shape)->items : tuple_items(shape);
    view->dimensions = (int)(is_list(shape) ? list_length(shape) : tuple_length(shape));
    view->shape = extents;
    ssize_t size = view->item_size;
    for (int dimension = 0; dimension < view->dimensions; dimension++) {
        if (!is_int(items[dimension]))
            return raise_error(TypeError, "memoryview.cast(): elements of shape must be integers");
        if (!value_to_ssize(items[dimension], OverflowError, &extents[dimension])) return false;
        if (extents[dimension] <= 0)
            return raise_error(ValueError,
                               "memoryview.cast(): elements of shape must be integers > 0");
        if (__builtin_mul_overflow(size, extents[dimension], &size))
            return raise_error(ValueError, "memoryview.cast(): product(shape) > SSIZE_MAX");
    }
    return size == view->length ||
           raise_error(TypeError, "memoryview: product(shape) * itemsize != buffer size");
}

Value memoryview_cast(Value self, const Arg *args) {
    const BufferView *source = memoryview_view(self);
    Value shape = args[1].value;
    if (!source || !check_castable(source, shape)) return FAILURE;
    BufferView view = {source->data, source->length, .read_only = source->read_only,
                       .dimensions = 1, .format = source->format};
    ssize_t extents[MAX_DIMENSIONS];
    if (!change_format(&view, args[0].text) || (shape && !change_shape(&view, shape, extents)))
        return FAILURE;
    return as_value(memoryview_derive(as_memoryview(self), &view));
}
