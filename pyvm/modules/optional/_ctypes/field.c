/* The descriptor of a field of a structure or a union. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"

static char *field_memory(const Field *field, Value instance) {
    if (is_data(instance) && field->layout) return as_data(instance)->memory + field->offset;
    return raise_error(TypeError, "not a ctype instance");
}

static bool is_text(const Layout *layout) {
    return layout->kind == KIND_ARRAY && is_text_unit(layout->item);
}

static Value bits_load(const Field *field, const char *memory) {
    uint64_t unit = integer_read(memory, (size_t)field->unit_size, field->layout->is_swapped);
    uint64_t top = unit << (64 - field->bit_offset - field->bit_count);
    int spare = 64 - field->bit_count;
    if (is_scalar(field->layout, SCALAR_SIGNED)) return int_from((int64_t)top >> spare);
    if (is_scalar(field->layout, SCALAR_BOOL)) return bool_from(top >> spare);
    return int_from_unsigned(top >> spare);
}

static bool bits_store(const Field *field, char *memory, Value value) {
    uint64_t bits = 0, mask = UINT64_MAX >> (64 - field->bit_count) << field->bit_offset;
    if (!scalar_store(field->layout->scalar, false, &bits, value)) return false;
    size_t size = (size_t)field->unit_size;
    uint64_t unit = integer_read(memory, size, field->layout->is_swapped);
    integer_write(memory, size, field->layout->is_swapped,
                  (unit & ~mask) | (bits << field->bit_offset & mask));
    return true;
}

static Value field_get(Value self, Value instance, Value owner) {
    if (!instance) return retain(self);
    const Field *field = (Field *)self;
    char *memory = field_memory(field, instance);
    if (!memory) return FAILURE;
    if (field->bit_count) return bits_load(field, memory);
    if (is_text(field->layout)) return text_array_load(field->layout, memory, field->layout->size);
    return data_load(field->layout, as_data(instance), field->index, memory);
}

static bool field_set(Value self, Value instance, Value value) {
    const Field *field = (Field *)self;
    char *memory = field_memory(field, instance);
    if (!memory) return false;
    if (!value) return raise_error(TypeError, "can't delete attribute");
    if (field->bit_count) return bits_store(field, memory, value);
    if (is_text(field->layout))
        return text_array_store(field->layout, memory, field->layout->size, value, true);
    return data_store(field->layout, as_data(instance), field->index, memory, value);
}

static Value field_repr(Value self) {
    const Field *field = (Field *)self;
    const char *name = layout_class(field->layout)->name;
    if (field->bit_count)
        return str_printf("<Field type=%s, ofs=%zd:%d, bits=%d>", name, field->offset,
                          field->bit_offset, field->bit_count);
    return str_printf("<Field type=%s, ofs=%zd, size=%zd>", name, field->offset,
                      field->layout->size);
}

static Value field_size(Value self) {
    const Field *field = (Field *)self;
    return int_from(field->bit_count ? field->bit_count << 16 | field->bit_offset
                                     : field->layout->size);
}

static const PropertyDef properties[] = {
    {"size", field_size, NULL, "The size in bytes, or a bit field's width << 16 | its first bit."},
    {0},
};

static const MemberDef members[] = {
    {"offset", offsetof(Field, offset), MEMBER_INDEX, .doc = "Where the field starts, in bytes."},
    {0},
};

DEFINE_TYPE(c_field_type) = {
    TYPE_HEADER("_ctypes.CField"),
    .doc = "A field of a structure or a union.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Field),
    .references = FIELDS(Field, layout, name),
    .repr = field_repr,
    .descriptor_get = field_get,
    .descriptor_set = field_set,
    .properties = properties,
    .members = members,
};
