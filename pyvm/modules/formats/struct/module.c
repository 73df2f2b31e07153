/* The _struct module. Each operation is written once on a layout, and offered both as a method of
 * Struct and as a function that takes a format first. */
#include "pyvm/modules/formats/struct/layout.h"

enum { MOST_CACHED = 256 };

Type *struct_error;
/* Apart, so that a str is never compared with a bytes, which can warn. */
static Value str_cache, bytes_cache;

typedef struct Struct {
    Object header;
    Layout *layout; /* NULL until __init__ */
} Struct;

static Layout *layout_for(Value format) {
    if (!is_exact_str(format) && !has_type(format, &bytes_type)) return layout_compile(format);
    Value known =
        is_exact_str(format) ? dict_peek_name(str_cache, format) : dict_peek(bytes_cache, format);
    if (known) return retain_object(known);
    Value table = is_exact_str(format) ? str_cache : bytes_cache;
    OWNED Layout *layout = layout_compile(format);
    if (dict_length(table) >= MOST_CACHED) dict_clear(table);
    return layout && dict_set(table, format, as_value(layout)) ? take(&layout) : NULL;
}

static Layout *layout_of(Value self) {
    Layout *layout = ((Struct *)self)->layout;
    return layout ? retain_object(layout)
                  : raise_error(RuntimeError, "Struct object is not initialized");
}

static Value pack(Layout *layout, const Value *values, ssize_t count) {
    if (count != layout->value_count)
        return raise_error(struct_error, "pack expected %zd items for packing (got %zd)",
                           layout->value_count, count);
    OWNED Value bytes = bytes_new(layout->size);
    return bytes && layout_pack(layout, values, as_bytes(bytes)->data) ? take(&bytes) : FAILURE;
}

/* Makes an offset from the end one from the start, and checks that a record fits there. */
static bool place_record(const Layout *layout, ssize_t length, ssize_t *offset, bool packs) {
    if (*offset < 0 && *offset + layout->size > 0)
        return raise_error(struct_error, "%s %zd bytes at offset %zd",
                           packs ? "no space to pack" : "not enough data to unpack", layout->size,
                           *offset);
    if (*offset < -length)
        return raise_error(struct_error, "offset %zd out of range for %zd-byte buffer", *offset,
                           length);
    if (*offset < 0) *offset += length;
    if (length - *offset >= layout->size) return true;
    return raise_error(struct_error,
                       "%s requires a buffer of at least %zu bytes for %s %zd bytes at offset %zd "
                       "(actual buffer size is %zd)",
                       packs ? "pack_into" : "unpack_from", (size_t)layout->size + (size_t)*offset,
                       packs ? "packing" : "unpacking", layout->size, *offset, length);
}

static Value pack_into(Layout *layout, const Value *arguments, ssize_t count) {
    if (count < 2)
        return raise_error(struct_error, "pack_into expected %s argument",
                           count ? "offset" : "buffer");
    if (count - 2 != layout->value_count)
        return raise_error(struct_error, "pack_into expected %zd items for packing (got %zd)",
                           layout->value_count, count - 2);
    RELEASED BufferView view = {0};
    if (!view_acquire(arguments[0], &view, VIEW_WRITABLE)) {
        error_clear();
        return raise_error(TypeError, "argument must be read-write bytes-like object, not %T",
                           arguments[0]);
    }
    ssize_t offset;
    return none_or_failure(value_to_ssize(arguments[1], IndexError, &offset) &&
                           place_record(layout, view.length, &offset, true) &&
                           layout_pack(layout, arguments + 2, view.data + offset));
}

static Value unpack(Layout *layout, const Arg *args) {
    if (args[0].view->length == layout->size) return layout_unpack(layout, args[0].view->data);
    return raise_error(struct_error, "unpack requires a buffer of %zd bytes", layout->size);
}

static Value unpack_from(Layout *layout, const Arg *args) {
    ssize_t offset = args[1].integer;
    if (!place_record(layout, args[0].view->length, &offset, false)) return FAILURE;
    return layout_unpack(layout, args[0].view->data + offset);
}

typedef struct Unpacker {
    Object header;
    Layout *layout;
    BufferView view; /* released at the end */
    ssize_t offset;
} Unpacker;

static ssize_t unpacker_remaining(const Unpacker *self) {
    return self->view.owner ? (self->view.length - self->offset) / self->layout->size : 0;
}

static void unpacker_clear(Value self) {
    view_release(&((Unpacker *)self)->view);
}

static void unpacker_traverse(Value self, Visit visit, void *context) {
    visit(((Unpacker *)self)->view.owner, context);
}

static Value unpacker_next(Value value) {
    Unpacker *self = (Unpacker *)value;
    if (!self->view.owner || self->offset == self->view.length) {
        unpacker_clear(value);
        return NULL;
    }
    self->offset += self->layout->size;
    return layout_unpack(self->layout, self->view.data + self->offset - self->layout->size);
}

static Value unpacker_length_hint(Value self, const Arg *args) {
    return int_from(unpacker_remaining((Unpacker *)self));
}

DEFINE_TYPE(struct_unpacker_type) = {
    TYPE_HEADER("_struct.unpack_iterator"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(Unpacker),
    .references = FIELDS(Unpacker, layout, layout),
    .traverse = unpacker_traverse,
    .clear = unpacker_clear,
    .iter = iterator_self,
    .next = unpacker_next,
    .methods = (const NativeDef[]){{"__length_hint__()", unpacker_length_hint}, {0}},
};

static Value iter_unpack(Layout *layout, const Arg *args) {
    if (layout->size == 0)
        return raise_error(struct_error, "cannot iteratively unpack with a struct of length 0");
    OWNED Unpacker *self = object_new(&struct_unpacker_type);
    if (!self || !view_acquire(args[0].value, &self->view, VIEW_SIMPLE)) return FAILURE;
    self->layout = retain_object(layout);
    if (self->view.length % layout->size == 0) return as_value(take(&self));
    return raise_error(struct_error,
                       "iterative unpacking requires a buffer of a multiple of %zd bytes",
                       layout->size);
}

#define READERS(X) X(unpack) X(unpack_from) X(iter_unpack)
#define X(name)                                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        OWNED Layout *layout = layout_of(self);                                                    \
        return layout ? name(layout, args) : FAILURE;                                              \
    }                                                                                              \
    static Value function_##name(Value module, const Arg *args) {                                  \
        OWNED Layout *layout = layout_for(args[0].value);                                          \
        return layout ? name(layout, args + 1) : FAILURE;                                          \
    }
READERS(X)
#undef X

#define WRITERS(X) X(pack) X(pack_into)
#define X(name)                                                                                    \
    static Value method_##name(Value self, const Arg *args) {                                      \
        OWNED Layout *layout = layout_of(self);                                                    \
        return layout ? name(layout, args[0].rest->items, args[0].rest->count) : FAILURE;          \
    }                                                                                              \
    static Value function_##name(Value module, const Arg *args) {                                  \
        OWNED Layout *layout = layout_for(args[0].value);                                          \
        return layout ? name(layout, args[1].rest->items, args[1].rest->count) : FAILURE;          \
    }
WRITERS(X)
#undef X

static Value struct_initialize(Value self, const Arg *args) {
    Layout *layout = layout_compile(args[0].value);
    if (layout) replace_steal((Value *)&((Struct *)self)->layout, as_value(layout));
    return none_or_failure(layout);
}

static Value struct_get_format(Value self) {
    const Layout *layout = ((Struct *)self)->layout;
    if (!layout) return raise_error(AttributeError, "'%T' object has no attribute 'format'", self);
    return str_decode(as_bytes(layout->format)->data, as_bytes(layout->format)->length, NULL, NULL);
}

static Value struct_get_size(Value self) {
    const Layout *layout = ((Struct *)self)->layout;
    return int_from(layout ? layout->size : -1);
}

static Value struct_repr(Value self) {
    OWNED Layout *layout = layout_of(self);
    OWNED Value format = layout ? struct_get_format(self) : NULL;
    return format ? str_printf("%s(%R)", type_short_name(type_of(self)), format) : FAILURE;
}

static Value struct_size_of(Value self, const Arg *args) {
    OWNED Layout *layout = layout_of(self);
    if (!layout) return FAILURE;
    return int_from_unsigned(sizeof(Struct) + sizeof(Layout) +
                             (size_t)layout->field_count * sizeof(Field));
}

static const char PACK_DOC[] = "Return the values as bytes.";
static const char PACK_INTO_DOC[] =
    "Take a buffer, an offset and values, and write the values there.";
static const char UNPACK_DOC[] = "Return the values in a buffer of just the right size.";
static const char UNPACK_FROM_DOC[] = "Return the values at an offset in a buffer.";
static const char ITER_UNPACK_DOC[] = "Iterate over the records that fill a buffer.";

static const NativeDef struct_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(format)", struct_initialize},
    {"pack(*values)", method_pack, PACK_DOC},
    {"pack_into(*arguments)", method_pack_into, PACK_INTO_DOC},
    {"unpack(buffer: buffer, /)", method_unpack, UNPACK_DOC},
    {"unpack_from(buffer: buffer, offset: index = 0)", method_unpack_from, UNPACK_FROM_DOC},
    {"iter_unpack(buffer, /)", method_iter_unpack, ITER_UNPACK_DOC},
    {"__sizeof__()", struct_size_of},
    {0},
};

static const PropertyDef struct_properties[] = {
    {"format", struct_get_format, NULL, "The format, as a str."},
    {"size", struct_get_size, NULL, "The number of bytes in a record."},
    {0},
};

DEFINE_TYPE(struct_type) = {
    TYPE_HEADER("_struct.Struct"),
    .doc = "A format, compiled once for many uses.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Struct),
    .references = FIELDS(Struct, layout, layout),
    .repr = struct_repr,
    .methods = struct_methods,
    .properties = struct_properties,
};

static Value function_calcsize(Value module, const Arg *args) {
    OWNED Layout *layout = layout_for(args[0].value);
    return layout ? int_from(layout->size) : FAILURE;
}

static Value function_clear_cache(Value module, const Arg *args) {
    dict_clear(str_cache);
    dict_clear(bytes_cache);
    return NONE;
}

static const NativeDef functions[] = {
    {"pack(format, /, *values)", function_pack, PACK_DOC},
    {"pack_into(format, /, *arguments)", function_pack_into, PACK_INTO_DOC},
    {"unpack(format, buffer: buffer, /)", function_unpack, UNPACK_DOC},
    {"unpack_from(format, /, buffer: buffer, offset: index = 0)", function_unpack_from,
     UNPACK_FROM_DOC},
    {"iter_unpack(format, buffer, /)", function_iter_unpack, ITER_UNPACK_DOC},
    {"calcsize(format, /)", function_calcsize,
     "Return the number of bytes that a format describes."},
    {"_clearcache()", function_clear_cache, "Forget the formats that have been compiled."},
    {0},
};

static bool initialize(Value module) {
    if (!str_cache) str_cache = dict_new();
    if (!bytes_cache) bytes_cache = dict_new();
    return str_cache && bytes_cache &&
           module_add_exception(module, &struct_error, "struct.error", Exception, NULL);
}

DEFINE_MODULE(struct) = {
    .name = "_struct",
    .doc = "Convert between values and the bytes of C structs, as a format string describes them.",
    .functions = functions,
    .types = (Type *const[]){&struct_type, NULL},
    .initialize = initialize,
};
