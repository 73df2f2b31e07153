/* Structures and unions. Setting a class's `_fields_` lays it out. */
#include <limits.h>

#include "pyvm/modules/optional/_ctypes/placement.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/text/builder.h"

/* Positions are counted in bits, and must not overflow. */
#define LARGEST_SIZE (SSIZE_MAX / 32)

static bool read_width(Field *field, Value width) {
    const Layout *layout = field->layout;
    if (!value_to_int32(width, &field->bit_count)) return false;
    if (!is_scalar(layout, SCALAR_SIGNED) && !is_scalar(layout, SCALAR_UNSIGNED) &&
        !is_scalar(layout, SCALAR_BOOL))
        return raise_error(TypeError, "bit fields not allowed for type %s",
                           layout->class.type.name);
    return (field->bit_count > 0 && field->bit_count <= layout->size * CHAR_BIT) ||
           raise_error(ValueError, "number of bits invalid for bit field");
}

static Field *field_from(Value entry, ssize_t index) {
    ssize_t length = is_tuple(entry) ? tuple_length(entry) : 0;
    if (length < 2 || length > 3 || !is_str(tuple_peek(entry, 0)))
        return raise_error(TypeError, "'_fields_' must be a sequence of (name, C type) pairs");
    Layout *layout = layout_find(tuple_peek(entry, 1));
    if (!layout)
        return raise_error(TypeError, "second item in _fields_ tuple (index %zd) must be a C type",
                           index);
    OWNED Field *field = object_new(&c_field_type);
    if (!field) return NULL;
    layout->is_final = true;
    field->layout = retain_object(layout);
    field->name = retain(tuple_peek(entry, 0));
    field->index = index;
    return length == 2 || read_width(field, tuple_peek(entry, 2)) ? take(&field) : NULL;
}

static void append_padding(Builder *out, ssize_t size) {
    if (size > 1) builder_append_integer(out, size);
    if (size > 0) builder_append_character(out, 'x');
}

static Value describe_fields(Value fields, ssize_t size) {
    STR_BUILDER(out);
    builder_append_ascii(&out, "T{");
    ssize_t end = 0;
    for (ssize_t index = 0; index < list_length(fields); index++) {
        const Field *field = (Field *)list_peek(fields, index);
        append_padding(&out, field->offset - end);
        if (!builder_append_steal(&out, layout_full_format(field->layout))) return FAILURE;
        builder_printf(&out, ":%U:", field->name);
        end = field->offset + field->layout->size;
    }
    append_padding(&out, size - end);
    builder_append_character(&out, '}');
    return builder_finish(&out);
}

/* A field's index names what is kept alive for it, so no two fields of a class may share one. Those
 * of declared fields count up from zero. */
static ssize_t adopted_index(void) {
    static ssize_t last = KEPT_BUFFER;
    return --last;
}

/* Gives a class a descriptor for each field within an anonymous one. */
static bool adopt_fields(Layout *layout, const Field *outer, ssize_t offset) {
    Value fields = outer->layout->fields;
    if (!fields)
        return raise_error(AttributeError, "anonymous field '%U' has no _fields_", outer->name);
    if (!stack_has_room(" while laying out a structure")) return false;
    for (ssize_t position = 0; position < list_length(fields); position++) {
        const Field *inner = (Field *)list_peek(fields, position);
        if (inner->is_anonymous) {
            if (!adopt_fields(layout, inner, offset + inner->offset)) return false;
            continue;
        }
        OWNED Field *field = object_new(&c_field_type);
        if (!field) return false;
        *field = (Field){field->header,       retain_object(inner->layout),
                         retain(inner->name), offset + inner->offset,
                         adopted_index(),     inner->unit_size,
                         inner->bit_offset,   inner->bit_count};
        if (!value_set_attribute(as_value(layout), field->name, as_value(field))) return false;
    }
    return true;
}

static bool adopt_anonymous(Layout *layout) {
    OWNED Value names = NULL;
    if (!layout_read_attribute(layout, NAME(_anonymous_), &names)) return false;
    OWNED Value list =
        names ? sequence_from_iterable(names, "_anonymous_ must be a sequence") : NULL;
    if (!list) return !names;
    FOR_EACH (each, list) {
        OWNED Field *field = (Field *)value_get_attribute(as_value(layout), each.item);
        if (!field) return false;
        if (!has_type(as_value(field), &c_field_type))
            return raise_error(AttributeError,
                               "'%U' is specified in _anonymous_ but not in _fields_", each.item);
        field->is_anonymous = true;
        if (!adopt_fields(layout, field, field->offset)) return false;
    }
    return true;
}

static bool lay_out(Layout *layout, Value declared) {
    Placement at;
    OWNED Value entries =
        sequence_from_iterable(declared, "'_fields_' must be a sequence of pairs");
    OWNED Value fields =
        entries && placement_start(&at, layout) ? list_from_iterable(layout->fields) : NULL;
    if (!fields) return false;
    FOR_EACH (each, entries) {
        OWNED Field *field = field_from(each.item, list_length(fields));
        if (!field || !list_append(fields, as_value(field))) return false;
        if (field->layout->size > LARGEST_SIZE || at.end > LARGEST_SIZE)
            return raise_error(OverflowError, "structure too large");
        placement_add(&at, field);
        if (!value_set_attribute(as_value(layout), field->name, as_value(field))) return false;
    }
    if (layout->is_final)
        return raise_error(AttributeError, "Structure or union cannot contain itself");
    ssize_t size = placement_size(&at);
    Value format = at.is_union ? NAME(B) : describe_fields(fields, size);
    if (!format) return false;
    replace_steal(&layout->format, format);
    replace(&layout->fields, fields);
    layout->size = size;
    layout->alignment = at.alignment;
    layout->has_pointer = at.has_pointer;
    layout->is_irregular = at.is_irregular;
    layout->is_final = true;
    return adopt_anonymous(layout);
}

static bool class_set_attribute(Value class, Value name, Value value) {
    if (value && is_str(name) && str_equal_ascii(name, "_fields_")) {
        Layout *layout = layout_find(class);
        if (!layout) return raise_error(TypeError, "ctypes state is not initialized");
        if (layout->is_final) return raise_error(AttributeError, "_fields_ is final");
        if (!lay_out(layout, value)) return false;
    }
    return type_type.set_attribute(class, name, value);
}

static Value class_initialize(Value class, const Call *call, Kind kind) {
    Layout *layout = layout_begin(class, call);
    Value dict = layout ? type_dict_peek(as_type(class)) : NULL;
    if (!dict) return FAILURE;
    if (dict_peek_name(dict, NAME(_abstract_))) return NONE;
    Layout *base = layout_find(as_value(as_type(class)->base));
    layout->fields = base && base->fields ? retain(base->fields) : list_new(0);
    if (!layout->fields) return FAILURE;
    layout->format = retain(base ? base->format : NAME(B));
    layout->kind = kind;
    if (base) {
        base->is_final = true;
        layout->size = base->size;
        layout->alignment = base->alignment;
        layout->has_pointer = base->has_pointer;
        layout->is_irregular = base->is_irregular;
    }
    OWNED Value fields = retain_optional(dict_peek_name(dict, NAME(_fields_)));
    return none_or_failure(!fields || value_set_attribute(class, NAME(_fields_), fields));
}

static Value structure_class_initialize(Value class, const Arg *args) {
    return class_initialize(class, args[0].rest, KIND_STRUCTURE);
}

static Value union_class_initialize(Value class, const Arg *args) {
    return class_initialize(class, args[0].rest, KIND_UNION);
}

static const NativeDef structure_class_methods[] = {{"__init__(...)", structure_class_initialize},
                                                    {0}};
static const NativeDef union_class_methods[] = {{"__init__(...)", union_class_initialize}, {0}};

DEFINE_METACLASS(structure_metaclass, "_ctypes.PyCStructType", .methods = structure_class_methods,
                 .set_attribute = class_set_attribute);
DEFINE_METACLASS(union_metaclass, "_ctypes.UnionType", .methods = union_class_methods,
                 .set_attribute = class_set_attribute);

static Value record_initialize(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    OWNED Value fields = retain(layout_of(self)->fields);
    Value keywords = args[1].value;
    if (call->count > list_length(fields)) return raise_error(TypeError, "too many initializers");
    for (ssize_t index = 0; index < call->count; index++) {
        Value name = ((Field *)list_peek(fields, index))->name;
        if (keywords && dict_peek_name(keywords, name))
            return raise_error(TypeError, "duplicate values for field %R", name);
        if (!value_set_attribute(self, name, call->items[index])) return FAILURE;
    }
    DictEntry entry;
    for (ssize_t position = 0; keywords && dict_next(keywords, &position, &entry);)
        if (!value_set_attribute(self, entry.key, entry.value)) return FAILURE;
    return NONE;
}

static const NativeDef methods[] = {
    {"__new__(...)", data_create},
    {"__init__(*values, **named)", record_initialize},
    {0},
};

DEFINE_TYPE(c_structure_type) = {
    DATA_HEADER(structure_metaclass, "_ctypes.Structure"),
    .doc = "The base of C structures, whose classes have _fields_.",
    .size = sizeof(Data),
    .methods = methods,
};

DEFINE_TYPE(c_union_type) = {
    DATA_HEADER(union_metaclass, "_ctypes.Union"),
    .doc = "The base of C unions, whose classes have _fields_.",
    .size = sizeof(Data),
    .methods = methods,
};
