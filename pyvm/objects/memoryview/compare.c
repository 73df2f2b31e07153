/* Equality of memoryviews: the same shape and equal items, whatever their formats. */
#include "pyvm/objects/memoryview/internal.h"

typedef struct Side {
    const BufferView *view;
    const ItemFormat *format; /* NULL where the struct module has to read the items */
} Side;

static Value read_item(Side side, const uint8_t *item) {
    if (side.format) return item_read(side.format, item);
    OWNED Value unpack = import_attribute("_struct", "unpack");
    OWNED Value arguments =
        unpack ? value_build("sy", side.view->format, item, side.view->item_size) : FAILURE;
    OWNED Value fields = arguments ? value_call_unpacked(unpack, arguments, NULL) : FAILURE;
    return fields && is_tuple(fields) && tuple_length(fields) == 1 ? retain(tuple_peek(fields, 0))
                                                                   : take(&fields);
}

static int items_equal(Side left, const uint8_t *first, Side right, const uint8_t *second,
                       int dimension) {
    if (dimension == left.view->dimensions) {
        OWNED Value one = read_item(left, first);
        OWNED Value other = one ? read_item(right, second) : FAILURE;
        if (other) return value_compare_truth(one, other, RELATION_EQUAL);
        if (error_matches(MemoryError)) return -1;
        error_clear(); /* items of a format that cannot be read are never equal */
        return 0;
    }
    int equal = 1;
    for (ssize_t index = 0; equal == 1 && index < left.view->shape[dimension]; index++)
        equal = items_equal(left, first + index * left.view->strides[dimension], right,
                            second + index * right.view->strides[dimension], dimension + 1);
    return equal;
}

static bool shapes_agree(const BufferView *left, const BufferView *right) {
    if (left->dimensions != right->dimensions) return false;
    for (int dimension = 0; dimension < left->dimensions; dimension++) {
        if (left->shape[dimension] != right->shape[dimension]) return false;
        if (left->shape[dimension] == 0) break;
    }
    return true;
}

static Side side_of(const BufferView *view) {
    const ItemFormat *format = item_format_find(view->format);
    return (Side){view, format && format->size == view->item_size ? format : NULL};
}

static int views_equal(const BufferView *first, const BufferView *second) {
    if (!shapes_agree(first, second)) return 0;
    Side left = side_of(first), right = side_of(second);
    bool by_bytes = left.format && left.format == right.format && left.format->kind != ITEM_REAL &&
                    left.format->kind != ITEM_BOOL && view_is_contiguous(first, 'C') &&
                    view_is_contiguous(second, 'C');
    if (by_bytes)
        return first->length == 0 || memcmp(first->data, second->data, (size_t)first->length) == 0;
    return items_equal(left, first->data, right, second->data, 0);
}

/* Private copies of both views keep the memory, whatever Python code does meanwhile. */
Value memoryview_compare(Value self, Value other, Relation relation) {
    if (!relation_is_equality(relation)) return NOT_IMPLEMENTED;
    if (memoryview_is_released(as_memoryview(self)) ||
        (is_memoryview(other) && memoryview_is_released(as_memoryview(other))))
        return equality_outcome(relation, self == other);
    if (!value_has_buffer(other)) return NOT_IMPLEMENTED;
    OWNED Value left =
        as_memoryview(self)->is_restricted ? retain(self) : memoryview_new(self, VIEW_FULL);
    OWNED Value right = left ? memoryview_new(other, VIEW_FULL) : FAILURE;
    if (!right || !memoryview_view(left)) {
        if (error_matches(MemoryError)) return FAILURE;
        error_clear();
        return NOT_IMPLEMENTED;
    }
    int equal = views_equal(&as_memoryview(left)->view, &as_memoryview(right)->view);
    return equality_outcome(relation, equal);
}
