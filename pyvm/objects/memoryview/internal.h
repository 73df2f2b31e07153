/* The insides of memoryview.
 *
 * Views made from one another share one Export, which holds the exporter's buffer until the last of
 * them is released. Any Python code may release a view, so check again after running some. */
#pragma once

#include "pyvm/objects/api.h"
#include "pyvm/objects/memoryview/memoryview.h"

enum { MAX_DIMENSIONS = 64 };

typedef struct Export {
    Object header;
    BufferView view;
    bool is_released;
} Export;

typedef struct MemoryView {
    Object header;
    Export *export;  /* NULL once released */
    BufferView view; /* with no owner, and never without format, shape or strides */
    ssize_t exports;
    int64_t hash;
    bool is_restricted; /* no other view may be made from it */
    ssize_t geometry[]; /* the shape, then the strides */
} MemoryView;

static inline MemoryView *as_memoryview(Value value) {
    return (MemoryView *)value;
}

static inline bool memoryview_is_released(const MemoryView *self) {
    return !self->export || self->export->is_released;
}

MUST_USE static inline bool memoryview_check_live(const MemoryView *self) {
    return !memoryview_is_released(self) ||
           raise_error(ValueError, "operation forbidden on released memoryview object");
}

/* A view that shares the export of `source`, and shows `view`. */
MemoryView *memoryview_derive(const MemoryView *source, const BufferView *view);

/* A format of one native code, such as "i" or "@d". */
typedef struct ItemFormat {
    char code;
    enum { ITEM_SIGNED, ITEM_UNSIGNED, ITEM_REAL, ITEM_BOOL, ITEM_BYTE } kind;
    uint8_t size;
    const char *text, *prefixed_text; /* static */
} ItemFormat;

/* NULL for any other format. */
const ItemFormat *item_format_find(const char *format);
/* The same for a view's own, raising NotImplementedError unless it is native. */
const ItemFormat *item_format_of(const BufferView *view);
Value item_read(const ItemFormat *format, const uint8_t *item);
/* Converts `value` into `format->size` bytes. */
MUST_USE bool item_pack(const ItemFormat *format, Value value, uint8_t *item);

/* Slots, and methods of other files. */
Value memoryview_get_item(Value self, Value key);
bool memoryview_set_item(Value self, Value key, Value value);
Value memoryview_compare(Value self, Value other, Relation relation);
Value memoryview_iter(Value self);
Value memoryview_tolist(Value self, const Arg *args);
Value memoryview_cast(Value self, const Arg *args);
