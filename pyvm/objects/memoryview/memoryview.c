/* memoryview: its life cycle, its own buffer and its attributes. */
#include "pyvm/objects/memoryview/internal.h"
#include "pyvm/objects/text/shared/binary.h"

static void export_traverse(Value self, Visit visit, void *context) {
    visit(((Export *)self)->view.owner, context);
}

static void export_clear(Value value) {
    Export *self = (Export *)value;
    if (self->is_released) return;
    self->is_released = true;
    view_release(&self->view);
}

DEFINE_TYPE(export_type) = {
    TYPE_HEADER("managedbuffer"), .flags = TYPE_COLLECTED, .size = sizeof(Export),
    .traverse = export_traverse,  .clear = export_clear,
};

static size_t memoryview_size(int dimensions) {
    return sizeof(MemoryView) + 2 * (size_t)dimensions * sizeof(ssize_t);
}

static size_t memoryview_measure(Value self) {
    return memoryview_size(as_memoryview(self)->view.dimensions);
}

static MemoryView *memoryview_over(Export *export, const BufferView *source) {
    int dimensions = source->dimensions;
    if (dimensions > MAX_DIMENSIONS)
        return raise_error(ValueError, "memoryview: number of dimensions must not exceed %d",
                           MAX_DIMENSIONS);
    MemoryView *self = collector_allocate(memoryview_size(dimensions));
    if (!self) return NULL;
    *self = (MemoryView){{1, &memoryview_type}, retain_object(export), *source, .hash = -1};
    BufferView *view = &self->view;
    view->owner = NULL;
    view->format = source->format ? source->format : "B";
    view->shape = self->geometry;
    view->strides = self->geometry + dimensions;
    ssize_t stride = source->item_size;
    for (int dimension = dimensions - 1; dimension >= 0; dimension--) {
        view->shape[dimension] =
            source->shape ? source->shape[dimension] : source->length / source->item_size;
        view->strides[dimension] = source->strides ? source->strides[dimension] : stride;
        stride *= view->shape[dimension];
    }
    return self;
}

static bool check_shareable(const MemoryView *self) {
    return memoryview_check_live(self) &&
           (!self->is_restricted ||
            raise_error(ValueError, "cannot create new view on restricted memoryview"));
}

MemoryView *memoryview_derive(const MemoryView *source, const BufferView *view) {
    return check_shareable(source) ? memoryview_over(source->export, view) : NULL;
}

Value memoryview_from_view_steal(BufferView *view) {
    OWNED Export *export = object_new(&export_type);
    if (!export) {
        view_release(view);
        return FAILURE;
    }
    export->view = *view;
    view->owner = NULL;
    return as_value(memoryview_over(export, &export->view));
}

Value memoryview_new(Value value, int flags) {
    if (is_memoryview(value))
        return as_value(memoryview_derive(as_memoryview(value), &as_memoryview(value)->view));
    if (!value_has_buffer(value))
        return raise_error(TypeError, "memoryview: a bytes-like object is required, not '%T'",
                           value);
    BufferView view;
    return view_acquire(value, &view, flags) ? memoryview_from_view_steal(&view) : FAILURE;
}

Value memoryview_restricted(const BufferView *view) {
    BufferView unowned = *view;
    unowned.owner = NULL;
    Value self = memoryview_from_view_steal(&unowned);
    if (self) as_memoryview(self)->is_restricted = true;
    return self;
}

bool memoryview_release(Value memoryview) {
    MemoryView *self = as_memoryview(memoryview);
    if (self->exports > 0)
        return raise_error(BufferError, "memoryview has %zd exported buffer%s", self->exports,
                           plural(self->exports));
    release_object(take(&self->export));
    return true;
}

const BufferView *memoryview_view(Value memoryview) {
    return memoryview_check_live(as_memoryview(memoryview)) ? &as_memoryview(memoryview)->view
                                                            : NULL;
}

Value memoryview_exporter_peek(Value memoryview) {
    const Export *export = as_memoryview(memoryview)->export;
    return export ? export->view.owner : NULL;
}

static bool has_flags(int flags, int wanted) {
    return (flags & wanted) == wanted;
}

static const char *refusal(const BufferView *view, int flags) {
    if ((flags & VIEW_WRITABLE) && view->read_only) return "underlying buffer is not writable";
    if (has_flags(flags, VIEW_F_CONTIGUOUS) && !view_is_contiguous(view, 'F'))
        return "underlying buffer is not Fortran contiguous";
    if (has_flags(flags, VIEW_ANY_CONTIGUOUS) && !view_is_contiguous(view, 'A'))
        return "underlying buffer is not contiguous";
    if ((has_flags(flags, VIEW_C_CONTIGUOUS) || !has_flags(flags, VIEW_STRIDES)) &&
        !view_is_contiguous(view, 'C'))
        return "underlying buffer is not C-contiguous";
    if ((flags & VIEW_FORMAT) && !(flags & VIEW_SHAPE))
        return "cannot cast to unsigned bytes if the format flag is present";
    return NULL;
}

static bool memoryview_get_buffer(Value value, BufferView *view, int flags) {
    MemoryView *self = as_memoryview(value);
    if (!check_shareable(self)) return false;
    const char *reason = refusal(&self->view, flags);
    if (reason) return raise_error(BufferError, "memoryview: %s", reason);
    *view = self->view;
    view->owner = retain(value);
    if (!(flags & VIEW_FORMAT)) view->format = NULL;
    if (!has_flags(flags, VIEW_STRIDES)) view->strides = NULL;
    if (!(flags & VIEW_SHAPE)) {
        view->shape = NULL;
        view->dimensions = 1;
    }
    self->exports++;
    return true;
}

static void memoryview_release_buffer(Value self, BufferView *view) {
    as_memoryview(self)->exports--;
}

static Value memoryview_create(Value type, const Arg *args) {
    return memoryview_new(args[0].value, VIEW_FULL);
}

static Value memoryview_from_flags(Value type, const Arg *args) {
    return memoryview_new(args[0].value, (int)args[1].integer);
}

static Value memoryview_repr(Value self) {
    return str_printf("<%smemory at %p>",
                      memoryview_is_released(as_memoryview(self)) ? "released " : "", self);
}

static ssize_t memoryview_length(Value self) {
    const BufferView *view = memoryview_view(self);
    if (view && view->dimensions == 0) view = raise_error(TypeError, "0-dim memory has no length");
    return view ? view->shape[0] : -1;
}

static Value copy_to_bytes(Value self, char order) {
    const BufferView *view = memoryview_view(self);
    Value bytes = view ? bytes_new(view->length) : FAILURE;
    if (bytes) view_copy_out(view, as_bytes(bytes)->data, order);
    return bytes;
}

static bool check_hashable(Value self) {
    const BufferView *view = memoryview_view(self);
    if (!view) return false;
    if (!stack_has_room(" while hashing")) return false;
    if (!view->read_only) return raise_error(ValueError, "cannot hash writable memoryview object");
    const ItemFormat *format = item_format_find(view->format);
    if (!format || !strchr("Bbc", format->code))
        return raise_error(ValueError,
                           "memoryview: hashing is restricted to formats 'B', 'b' or 'c'");
    OWNED Value exporter = retain_optional(memoryview_exporter_peek(self));
    as_memoryview(self)->exports++;
    bool hashable = !exporter || value_hash(exporter) != -1;
    as_memoryview(self)->exports--;
    return hashable;
}

static int64_t memoryview_hash(Value value) {
    MemoryView *self = as_memoryview(value);
    if (self->hash != -1) return self->hash;
    OWNED Value bytes = check_hashable(value) ? copy_to_bytes(value, 'C') : FAILURE;
    if (bytes) self->hash = bytes_hash(bytes);
    return self->hash;
}

static Value memoryview_tobytes(Value self, const Arg *args) {
    const char *order = args[0].text ? args[0].text : "C";
    if (strlen(order) != 1 || !strchr("CFA", *order))
        return raise_error(ValueError, "order must be 'C', 'F' or 'A'");
    return copy_to_bytes(self, *order);
}

static Value memoryview_hex(Value self, const Arg *args) {
    OWNED Value bytes = copy_to_bytes(self, 'C');
    return bytes ? binary_hex(bytes, args) : FAILURE;
}

static Value memoryview_toreadonly(Value self, const Arg *args) {
    Value copy = memoryview_new(self, VIEW_FULL);
    if (copy) as_memoryview(copy)->view.read_only = true;
    return copy;
}

static Value memoryview_release_method(Value self, const Arg *args) {
    return none_or_failure(memoryview_release(self));
}

static Value memoryview_enter(Value self, const Arg *args) {
    return memoryview_view(self) ? retain(self) : FAILURE;
}

static Value tuple_of_sizes(const ssize_t *sizes, int count) {
    OWNED Value tuple = tuple_new(count);
    for (int index = 0; tuple && index < count; index++) {
        if (!(tuple_items(tuple)[index] = int_from(sizes[index]))) return FAILURE;
    }
    return take(&tuple);
}

/* X(name, its value in terms of `self` and `view`, docstring) */
#define ATTRIBUTES(X)                                                                              \
    X(obj, retain_or_none(memoryview_exporter_peek(self)), "The object whose memory this is.")     \
    X(nbytes, int_from(view->length), "The size of all the items together.")                       \
    X(readonly, bool_from(view->read_only), "Whether writing is refused.")                         \
    X(itemsize, int_from(view->item_size), "The size of one item.")                                \
    X(format, str_from(view->format), "The format of one item, as in the struct module.")          \
    X(ndim, int_from(view->dimensions), "The number of dimensions.")                               \
    X(shape, tuple_of_sizes(view->shape, view->dimensions), "The length of each dimension.")       \
    X(strides, tuple_of_sizes(view->strides, view->dimensions), "The step in bytes along each.")   \
    X(suboffsets, retain(EMPTY_TUPLE), "Empty, because no dimension is indirect.")                 \
    X(c_contiguous, bool_from(view_is_contiguous(view, 'C')), "Whether it is packed by rows.")     \
    X(f_contiguous, bool_from(view_is_contiguous(view, 'F')), "Whether it is packed by columns.")  \
    X(contiguous, bool_from(view_is_contiguous(view, 'A')), "Whether it is packed either way.")

#define X(name, expression, doc)                                                                   \
    static Value attribute_##name(Value self) {                                                    \
        const BufferView *view = memoryview_view(self);                                            \
        return view ? (expression) : FAILURE;                                                      \
    }
ATTRIBUTES(X)
#undef X

#define X(name, expression, doc) {#name, attribute_##name, NULL, doc},
static const PropertyDef memoryview_properties[] = {ATTRIBUTES(X){0}};
#undef X

static const NativeDef memoryview_methods[] = {
    {"__new__(object)", memoryview_create},
    {"_from_flags(object, flags: int32)", memoryview_from_flags,
     "Make a view, asking with these flags.", NATIVE_CLASS_METHOD},
    {"cast(format: text, shape=?)", memoryview_cast,
     "Return a view of the same memory in another format or shape."},
    {"hex(sep=?, bytes_per_sep: int32 = 1)", memoryview_hex,
     "Return the bytes as hexadecimal digits.\n\n"
     ">>> memoryview(b'Az').hex()\n'417a'"},
    {"release()", memoryview_release_method, "Let go of the memory."},
    {"tobytes(order: text? = 'C')", memoryview_tobytes, "Return a copy of the bytes."},
    {"tolist()", memoryview_tolist, "Return the items, as lists within lists."},
    {"toreadonly()", memoryview_toreadonly,
     "Return a view of the same memory that refuses writing."},
    {"__enter__()", memoryview_enter},
    {"__exit__(*exc_info)", memoryview_release_method, "Let go of the memory."},
    {0},
};

DEFINE_TYPE(memoryview_type) = {
    TYPE_HEADER("memoryview"),
    .doc = "A view of another object's memory, which copies nothing.",
    .flags = TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_MATCH_SEQUENCE,
    .size = sizeof(MemoryView),
    .measure = memoryview_measure,
    .references = FIELDS(MemoryView, export, export),
    .repr = memoryview_repr,
    .hash = memoryview_hash,
    .compare = memoryview_compare,
    .iter = memoryview_iter,
    .length = memoryview_length,
    .get_item = memoryview_get_item,
    .set_item = memoryview_set_item,
    .get_buffer = memoryview_get_buffer,
    .release_buffer = memoryview_release_buffer,
    .methods = memoryview_methods,
    .properties = memoryview_properties,
};
