/* The buffer protocol: borrowing the bytes of an object. */
#pragma once

#include "pyvm/objects/core/type.h"

/* The values of inspect.BufferFlags. */
enum {
    VIEW_SIMPLE = 0,
    VIEW_WRITABLE = 0x1,
    VIEW_FORMAT = 0x4,
    VIEW_SHAPE = 0x8,
    VIEW_STRIDES = 0x10 | VIEW_SHAPE,
    VIEW_C_CONTIGUOUS = 0x20 | VIEW_STRIDES,
    VIEW_F_CONTIGUOUS = 0x40 | VIEW_STRIDES,
    VIEW_ANY_CONTIGUOUS = 0x80 | VIEW_STRIDES,
    VIEW_INDIRECT = 0x100 | VIEW_STRIDES,
    VIEW_FULL = VIEW_INDIRECT | VIEW_FORMAT,
};

struct BufferView {
    uint8_t *data;
    ssize_t length; /* in bytes */
    Value owner;    /* owned; NULL when the view is empty or released */
    ssize_t item_size;
    bool read_only;
    int dimensions;
    const char *format;       /* NULL means "B" */
    ssize_t *shape, *strides; /* NULL means one contiguous dimension */
};

static inline bool value_has_buffer(Value value) {
    return type_of(value)->get_buffer != NULL;
}

MUST_USE bool view_acquire(Value value, BufferView *view, int flags);
void view_release(BufferView *view);
/* For a `get_buffer` slot that exports plain bytes. */
MUST_USE bool view_fill(BufferView *view, Value owner, void *data, ssize_t length, bool read_only,
                        int flags);

/* `order` is 'C', 'F' or 'A' for either. */
bool view_is_contiguous(const BufferView *view, char order);
/* Copies the `length` bytes of any view, contiguous or not, in that order. */
void view_copy_out(const BufferView *view, uint8_t *target, char order);

/* `RELEASED BufferView view = {0};` */
#define RELEASED __attribute__((cleanup(view_release)))
