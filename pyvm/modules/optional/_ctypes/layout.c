/* What all classes of C data have in common: their metaclasses' base. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"
#include "pyvm/objects/memoryview/memoryview.h"
#include "pyvm/objects/text/builder.h"

/* The root classes are static, and have no room for a layout. */
static bool has_room_for_layout(Value class) {
    return is_instance(class, &c_layout_type) && as_type(class)->flags & TYPE_HEAP;
}

Layout *layout_find(Value class) {
    Layout *layout = (Layout *)class;
    return has_room_for_layout(class) && layout->kind != KIND_ABSTRACT ? layout : NULL;
}

Layout *layout_for_instance(Value class) {
    Layout *layout = layout_find(class);
    if (!layout || !is_subtype(as_type(class), &c_data_type))
        return raise_error(TypeError, "abstract class");
    layout->is_final = true;
    return layout;
}

Layout *layout_begin(Value class, const Call *call) {
    if (call->count != 3 || !is_str(call->items[0]) || !is_tuple(call->items[1]) ||
        !is_dict(call->items[2]))
        return raise_error(TypeError, "type.__init__() takes a name, the bases and a dict");
    if (!has_room_for_layout(class) || layout_find(class))
        return raise_error(SystemError, "class \"%s\" already initialized", as_type(class)->name);
    return (Layout *)class;
}

bool layout_as_address_steal(Layout *layout, Kind kind, Value format) {
    if (!format) return false;
    replace_steal(&layout->format, format);
    layout->size = layout->alignment = sizeof(void *);
    layout->has_pointer = true;
    layout->kind = kind;
    return true;
}

Value layout_full_format(const Layout *layout) {
    STR_BUILDER(out);
    for (int index = 0; index < layout->dimensions; index++)
        builder_printf(&out, "%c%zd", index ? ',' : '(', layout->shape[index]);
    builder_printf(&out, "%s%U", layout->dimensions ? ")" : "", layout->format);
    return builder_finish(&out);
}

bool layout_read_attribute(Layout *layout, Value name, Value *result) {
    return value_find_attribute(as_value(layout), name, result) >= 0;
}

static Value from_address(Value class, const Arg *args) {
    if (!is_int(args[0].value)) return raise_error(TypeError, "integer expected");
    Layout *layout = layout_for_instance(class);
    if (!layout || !audit("ctypes.cdata", "v", args[0].value)) return FAILURE;
    return data_at(layout, (void *)int_low_bits(args[0].value));
}

static bool check_span(const Layout *layout, const BufferView *view, ssize_t offset) {
    if (offset < 0) return raise_error(ValueError, "offset cannot be negative");
    if (layout->size > view->length - offset)
        return raise_error(ValueError, "Buffer size too small (%zd instead of at least %zu bytes)",
                           view->length, (size_t)layout->size + (size_t)offset);
    return audit("ctypes.cdata/buffer", "nnn", (ssize_t)view->data, view->length, offset);
}

static Value from_buffer(Value class, const Arg *args) {
    Layout *layout = layout_for_instance(class);
    OWNED Value holder =
        layout ? value_call(as_value(&memoryview_type), ARGUMENTS(args[0].value)) : NULL;
    const BufferView *view = holder ? memoryview_view(holder) : NULL;
    if (!view) return FAILURE;
    if (view->read_only) return raise_error(TypeError, "underlying buffer is not writable");
    if (!view_is_contiguous(view, 'C'))
        return raise_error(TypeError, "underlying buffer is not C contiguous");
    if (!check_span(layout, view, args[1].integer)) return FAILURE;
    OWNED Value data = data_at(layout, view->data + args[1].integer);
    /* The dict is made now, or a later assignment could displace the buffer. */
    if (!data || !(as_data(data)->kept = dict_new())) return FAILURE;
    return data_keep_steal(as_data(data), KEPT_BUFFER, take(&holder)) ? take(&data) : FAILURE;
}

static Value from_buffer_copy(Value class, const Arg *args) {
    Layout *layout = layout_for_instance(class);
    Value data =
        layout && check_span(layout, args[0].view, args[1].integer) ? data_new(layout) : NULL;
    if (data && layout->size)
        memcpy(as_data(data)->memory, args[0].view->data + args[1].integer, (size_t)layout->size);
    return data;
}

static Value in_library(Value class, const Arg *args) {
    Layout *layout = layout_for_instance(class);
    void *address = layout ? library_symbol(args[0].value, args[1].text, ValueError) : NULL;
    return address ? data_at(layout, address) : FAILURE;
}

static void layout_dispose(Value self) {
    memory_free(((Layout *)self)->shape);
    memory_free(((Layout *)self)->passed_as);
}

static const NativeDef methods[] = {
    {"from_address(value, /)", from_address, "Return an instance over the memory at an address."},
    {"from_buffer(obj, offset: index = 0, /)", from_buffer,
     "Return an instance that shares a writable buffer."},
    {"from_buffer_copy(buffer: buffer, offset: index = 0, /)", from_buffer_copy,
     "Return an instance with a copy of some bytes."},
    {"in_dll(dll, name: text, /)", in_library, "Return an instance over a library's variable."},
    {"from_param(value, /)", instance_from_param, "Convert a function's argument."},
    {0},
};

DEFINE_TYPE(c_layout_type) = {
    TYPE_HEADER("_ctypes.CType_Type"),
    .doc = "The base of the metaclasses of C data.",
    .base = &type_type,
    .flags = TYPE_BASE,
    .size = sizeof(Layout),
    .references = FIELDS(Layout, item, prototype.result_checker),
    .dispose = layout_dispose,
    .repeat = array_class_of,
    .methods = methods,
};
