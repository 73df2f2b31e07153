/* Instances of C data: their memory, their parts, and what they keep alive. */
#include <stdlib.h>

#include "pyvm/modules/optional/_ctypes/ctypes.h"
#include "pyvm/objects/text/builder.h"

static bool has_heap_memory(const Data *self) {
    return self->owns_memory && self->memory != (const char *)self->inline_memory;
}

static char *allocate_zeroed(ssize_t size, ssize_t alignment) {
    void *memory = NULL;
    if (alignment <= (ssize_t) _Alignof(max_align_t) || alignment & (alignment - 1))
        memory = calloc(1, (size_t)size + 1);
    else if (posix_memalign(&memory, (size_t)alignment, (size_t)size) == 0)
        memset(memory, 0, (size_t)size);
    return memory ?: raise_memory_error();
}

Value data_at(Layout *layout, void *memory) {
    Data *self = layout_for_instance(as_value(layout)) ? object_new(layout_class(layout)) : NULL;
    if (!self) return FAILURE;
    self->memory = memory;
    self->size = layout->size;
    return as_value(self);
}

Value data_new(Layout *layout) {
    OWNED Data *self = as_data(data_at(layout, NULL));
    if (!self) return FAILURE;
    bool fits = layout->size <= (ssize_t)sizeof self->inline_memory &&
                layout->alignment <= (ssize_t) _Alignof(Data);
    self->owns_memory = true;
    self->memory =
        fits ? (char *)self->inline_memory : allocate_zeroed(layout->size, layout->alignment);
    return self->memory ? as_value(take(&self)) : FAILURE;
}

Value data_create(Value type, const Arg *args) {
    Layout *layout = layout_for_instance(type);
    return layout ? data_new(layout) : FAILURE;
}

Value data_part(Layout *layout, Data *base, ssize_t index, void *memory) {
    Data *self = as_data(data_at(layout, memory));
    if (!self) return FAILURE;
    self->base = retain_object(base);
    self->index = index;
    return as_value(self);
}

bool data_resize(Data *self, ssize_t size) {
    ssize_t room = has_heap_memory(self) ? self->size : (ssize_t)sizeof self->inline_memory;
    if (size > room) {
        char *memory = allocate_zeroed(size, layout_of(as_value(self))->alignment);
        if (!memory) return false;
        memcpy(memory, self->memory, (size_t)self->size);
        if (has_heap_memory(self)) free(self->memory);
        self->memory = memory;
    }
    self->size = size;
    return true;
}

static void data_dispose(Value self) {
    if (has_heap_memory(as_data(self))) free(as_data(self)->memory);
}

static Data *root_of(Data *self) {
    while (self->base)
        self = self->base;
    return self;
}

Value data_kept(Data *self) {
    Data *root = root_of(self);
    if (!root->kept && layout_of(as_value(root))->kind == KIND_SIMPLE) return NONE;
    if (!root->kept) root->kept = dict_new();
    return retain_optional(root->kept);
}

bool data_keep_steal(Data *self, ssize_t index, Value object) {
    OWNED Value held = object;
    if (!object || object == NONE) return object != NULL;
    Data *root = root_of(self);
    bool is_lone = layout_of(as_value(root))->kind == KIND_SIMPLE && root->owns_memory;
    if (is_lone) {
        replace(&root->kept, object);
        return true;
    }
    if (!root->kept && !(root->kept = dict_new())) return false;
    STR_BUILDER(key);
    builder_printf(&key, "%x", (unsigned)index);
    for (; self->base; self = self->base)
        builder_printf(&key, ":%x", (unsigned)self->index);
    OWNED Value path = builder_finish(&key);
    return path && dict_set(root->kept, path, object);
}

bool layout_is_plain(Layout *layout) {
    return layout->scalar && layout_class(layout)->base == &c_simple_type;
}

Value data_load(Layout *layout, Data *base, ssize_t index, void *memory) {
    if (layout_is_plain(layout)) return scalar_load(layout->scalar, layout->is_swapped, memory);
    return data_part(layout, base, index, memory);
}

Value data_load_copy(Layout *layout, const void *memory) {
    if (layout_is_plain(layout)) return scalar_load(layout->scalar, layout->is_swapped, memory);
    Value data = data_new(layout);
    if (data) memcpy(as_data(data)->memory, memory, (size_t)layout->size);
    if (data && is_scalar(layout, SCALAR_OBJECT))
        as_data(data)->kept = retain_optional(read_address(memory));
    return data;
}

Value data_load_slice(Data *self, char *memory, const SliceRange *range) {
    Layout *item = layout_of(as_value(self))->item;
    if (is_text_unit(item))
        return text_load(item->size > 1, memory + range->start * item->size, range->length,
                         range->step);
    OWNED Value list = list_new(range->length);
    for (ssize_t count = 0; list && count < range->length; count++) {
        ssize_t index = range->start + count * range->step;
        if (!list_append_steal(list, data_load(item, self, index, memory + index * item->size)))
            return FAILURE;
    }
    return take(&list);
}

/* Gives what must be kept alive, as `scalar_store` does. */
static Value store_instance(Layout *layout, void *memory, Value value) {
    Data *source = as_data(value);
    int is_same_kind = value_is_instance(value, as_value(layout));
    if (is_same_kind < 0) return FAILURE;
    if (is_same_kind) {
        memmove(memory, source->memory,
                (size_t)(source->size < layout->size ? source->size : layout->size));
        return data_kept(source);
    }
    if (layout->kind != KIND_POINTER || layout_of(value)->kind != KIND_ARRAY ||
        layout_of(value)->item != layout->item)
        return raise_error(TypeError, "incompatible types, %T instance instead of %s instance",
                           value, layout_class(layout)->name);
    write_address(memory, source->memory);
    return tuple_pair_steal(data_kept(source), retain(value));
}

void *raise_in_context(Type *type, const char *format, ...) {
    if (!error_matches(Exception) || error_matches(MemoryError)) return FAILURE;
    OWNED Value error = error_take();
    va_list arguments;
    va_start(arguments, format);
    OWNED Value context = str_vprintf(format, arguments);
    va_end(arguments);
    return context ? raise_error(type, "%U %T: %S", context, error, error) : FAILURE;
}

static Value store(Layout *layout, void *memory, Value value) {
    if (is_object(value) && is_data(value)) return store_instance(layout, memory, value);
    if (layout->scalar) return scalar_store(layout->scalar, layout->is_swapped, memory, value);
    if (value == NONE && layout->kind == KIND_POINTER) {
        write_address(memory, NULL);
        return NONE;
    }
    OWNED Value made = is_tuple(value) ? value_call_unpacked(as_value(layout), value, NULL) : NULL;
    if (made && is_data(made)) return store_instance(layout, memory, made);
    if (error_pending()) return raise_in_context(RuntimeError, "(%s)", layout_class(layout)->name);
    return raise_error(TypeError, "expected %s instance, got %T", layout_class(layout)->name,
                       value);
}

bool data_store(Layout *layout, Data *base, ssize_t index, void *memory, Value value) {
    return data_keep_steal(base, index, store(layout, memory, value));
}

static bool data_get_buffer(Value self, BufferView *view, int flags) {
    Layout *layout = layout_of(self), *item = layout;
    if (!view_fill(view, self, as_data(self)->memory, as_data(self)->size, false, flags))
        return false;
    if (!(flags & VIEW_SHAPE)) return true;
    while (item->kind == KIND_ARRAY)
        item = item->item;
    view->format = str_utf8(layout->format, NULL);
    view->item_size = item->size;
    view->dimensions = layout->dimensions;
    view->shape = layout->shape;
    view->strides = NULL;
    if (!view->format) view_release(view);
    return view->format != NULL;
}

static int64_t data_hash(Value self) {
    raise_error(TypeError, "unhashable type");
    return -1;
}

static Value data_reduce(Value self, const Arg *args) {
    if (layout_of(self)->has_pointer)
        return raise_error(ValueError, "ctypes objects containing pointers cannot be pickled");
    OWNED Value dict = value_get_attribute(self, NAME(__dict__));
    if (!dict) return FAILURE;
    return value_build("V(v(vy))", import_attribute("_ctypes", "_unpickle"), type_of(self), dict,
                       as_data(self)->memory, as_data(self)->size);
}

static Value data_set_state(Value self, const Arg *args) {
    const BufferView *view = args[1].view;
    ssize_t size = view->length < as_data(self)->size ? view->length : as_data(self)->size;
    if (size) memmove(as_data(self)->memory, view->data, (size_t)size);
    OWNED Value dict = value_get_attribute(self, NAME(__dict__));
    return dict ? value_call_method(dict, NAME(update), ARGUMENTS(args[0].value)) : FAILURE;
}

static Value data_as_result(Value self, const Arg *args) {
    Layout *layout = layout_of(self);
    return layout_is_plain(layout) ? data_load_copy(layout, as_data(self)->memory) : retain(self);
}

static Value data_owns_memory(Value self) {
    return small_int(as_data(self)->owns_memory);
}

static const NativeDef methods[] = {
    {"__ctypes_from_outparam__()", data_as_result},
    {"__reduce__()", data_reduce},
    {"__setstate__(dict: dict, data: buffer, /)", data_set_state},
    {0},
};

static const PropertyDef properties[] = {{"_b_needsfree_", data_owns_memory}, {0}};

static const MemberDef members[] = {
    {"_b_base_", offsetof(Data, base), MEMBER_VALUE},
    {"_objects", offsetof(Data, kept), MEMBER_VALUE},
    {0},
};

DEFINE_TYPE(c_data_type) = {
    TYPE_HEADER("_ctypes._CData"),
    .doc = "The base of all C data.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Data),
    .references = FIELDS(Data, base, kept),
    .dispose = data_dispose,
    .hash = data_hash,
    .get_buffer = data_get_buffer,
    .methods = methods,
    .properties = properties,
    .members = members,
};
