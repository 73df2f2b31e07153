/* PickleBuffer: marks a buffer that protocol 5 may pass out of band. */
#include "pyvm/modules/formats/pickle/format.h"
#include "pyvm/objects/memoryview/memoryview.h"

typedef struct PickleBuffer {
    Object header;
    BufferView view;
} PickleBuffer;

/* Raises ValueError once it has been released. */
static const BufferView *pickle_buffer_view(Value buffer) {
    const BufferView *view = &((PickleBuffer *)buffer)->view;
    return view->owner
               ? view
               : raise_error(ValueError, "operation forbidden on released PickleBuffer object");
}

static Value buffer_create(Value type, const Arg *args) {
    OWNED PickleBuffer *buffer = object_new(&pickle_buffer_type);
    if (!buffer || !view_acquire(args[0].value, &buffer->view, VIEW_FULL)) return FAILURE;
    return as_value(take(&buffer));
}

static void buffer_traverse(Value self, Visit visit, void *context) {
    visit(((PickleBuffer *)self)->view.owner, context);
}

static void buffer_clear(Value self) {
    view_release(&((PickleBuffer *)self)->view);
}

static bool buffer_export(Value self, BufferView *view, int flags) {
    const BufferView *own = pickle_buffer_view(self);
    return own && view_acquire(own->owner, view, flags);
}

static Value buffer_raw(Value self, const Arg *args) {
    BufferView view = {0};
    if (!buffer_export(self, &view, VIEW_FULL)) return FAILURE;
    if (!view_is_contiguous(&view, 'A')) {
        view_release(&view);
        return raise_error(BufferError, "cannot extract raw buffer from non-contiguous buffer");
    }
    view = (BufferView){view.data,      view.length,    view.owner,
                        .item_size = 1, view.read_only, .dimensions = 1};
    return memoryview_from_view_steal(&view);
}

static Value buffer_release(Value self, const Arg *args) {
    buffer_clear(self);
    return NONE;
}

static const NativeDef methods[] = {
    {"__new__(buffer, /)", buffer_create},
    {"raw()", buffer_raw, "Return a flat memoryview of the bytes, which must be contiguous."},
    {"release()", buffer_release, "Let go of the buffer."},
    {0},
};

DEFINE_TYPE(pickle_buffer_type) = {
    TYPE_HEADER("pickle.PickleBuffer"),
    .doc = "A buffer that a pickle may pass out of band.",
    .flags = TYPE_WEAKREFS,
    .size = sizeof(PickleBuffer),
    .traverse = buffer_traverse,
    .clear = buffer_clear,
    .get_buffer = buffer_export,
    .methods = methods,
};
