/* Acquiring, releasing and copying views. A view with no shape or strides is one contiguous
 * dimension, and one with a shape but no strides is in C order. */
#include "pyvm/objects/exceptions/error.h"
#include "pyvm/objects/memoryview/memoryview.h"

bool view_acquire(Value value, BufferView *view, int flags) {
    view->owner = NULL;
    if (!value_has_buffer(value))
        return raise_error(TypeError, "a bytes-like object is required, not '%T'", value);
    return type_of(value)->get_buffer(value, view, flags);
}

void view_release(BufferView *view) {
    Value owner = view->owner;
    if (!owner) return;
    if (type_of(owner)->release_buffer) type_of(owner)->release_buffer(owner, view);
    view->owner = NULL;
    release(owner);
}

bool view_fill(BufferView *view, Value owner, void *data, ssize_t length, bool read_only,
               int flags) {
    if (read_only && (flags & VIEW_WRITABLE))
        return raise_error(BufferError, "Object is not writable.");
    *view = (BufferView){
        data,           length, retain_optional(owner), .item_size = 1, .read_only = read_only,
        .dimensions = 1};
    return true;
}

static ssize_t extent_of(const BufferView *view, int dimension) {
    return view->shape ? view->shape[dimension] : view->length / view->item_size;
}

static ssize_t stride_of(const BufferView *view, int dimension) {
    if (view->strides) return view->strides[dimension];
    ssize_t stride = view->item_size;
    for (int inner = dimension + 1; inner < view->dimensions; inner++)
        stride *= extent_of(view, inner);
    return stride;
}

/* The dimension that is `rank` places from the fastest-changing one. */
static int dimension_at(const BufferView *view, int rank, char order) {
    return order == 'F' ? rank : view->dimensions - 1 - rank;
}

bool view_is_contiguous(const BufferView *view, char order) {
    if (order == 'A') return view_is_contiguous(view, 'C') || view_is_contiguous(view, 'F');
    if (view->length == 0) return true;
    ssize_t expected = view->item_size;
    for (int rank = 0; rank < view->dimensions; rank++) {
        int dimension = dimension_at(view, rank, order);
        if (extent_of(view, dimension) > 1 && stride_of(view, dimension) != expected) return false;
        expected *= extent_of(view, dimension);
    }
    return true;
}

static uint8_t *copy_items(const BufferView *view, const uint8_t *source, uint8_t *target, int rank,
                           char order) {
    int dimension = dimension_at(view, rank, order);
    ssize_t stride = stride_of(view, dimension);
    for (ssize_t left = extent_of(view, dimension); left > 0; left--, source += stride) {
        if (rank > 0)
            target = copy_items(view, source, target, rank - 1, order);
        else if (view->item_size == 1)
            *target++ = *source;
        else
            target = mempcpy(target, source, (size_t)view->item_size);
    }
    return target;
}

void view_copy_out(const BufferView *view, uint8_t *target, char order) {
    if (view->length == 0) return;
    if (view_is_contiguous(view, order))
        memcpy(target, view->data, (size_t)view->length);
    else
        copy_items(view, view->data, target, view->dimensions - 1, order);
}
