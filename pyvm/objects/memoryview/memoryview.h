/* memoryview. */
#pragma once

#include "pyvm/objects/core/buffer.h"

extern Type memoryview_type;

static inline bool is_memoryview(Value value) {
    return has_type(value, &memoryview_type);
}

/* memoryview(value), asking the exporter with these flags; Python code asks with VIEW_FULL. */
Value memoryview_new(Value value, int flags);
/* Over a view, which is taken over and released with the memoryview, or at once on failure. */
Value memoryview_from_view_steal(BufferView *view);
/* Over a copy of a view that the caller keeps; no further view can be made from it. */
Value memoryview_restricted(const BufferView *view);
/* Raises BufferError while the memoryview's own buffer is exported. */
MUST_USE bool memoryview_release(Value memoryview);
/* What it shows. Raises ValueError once it has been released. */
const BufferView *memoryview_view(Value memoryview);
/* What it was made from, or NULL. */
Value memoryview_exporter_peek(Value memoryview);
