/* Struct sequences. Their classes cannot be subclassed, so an instance's type is always a
 * StructSequenceType. */
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/functions/descriptors.h"

/* A place in a type's `fields`. */
typedef struct Field {
    Text name;
    int index;
    bool is_item;
} Field;

static bool field_advance(Field *field) {
    const char *cursor = field->name.data + field->name.length;
    for (; *cursor == ' ' || *cursor == '|'; cursor++)
        if (*cursor == '|') field->is_item = false;
    field->name = (Text){cursor, strcspn(cursor, " |")};
    field->index++;
    return field->name.length > 0;
}

#define FOR_EACH_FIELD(field, type)                                                                \
    for (Field field = {{(type)->fields, 0}, -1, true}; field_advance(&(field));)

static bool field_is_named(const Field *field) {
    return field->name.length > 1 || field->name.data[0] != '_';
}

static StructSequenceType *counted(void *type) {
    StructSequenceType *self = type;
    if (LIKELY(self->field_count)) return self;
    FOR_EACH_FIELD (field, self) {
        self->item_count += field.is_item;
        self->field_count++;
    }
    return self;
}

static int count_unnamed(const StructSequenceType *type) {
    int count = 0;
    FOR_EACH_FIELD (field, type)
        count += !field_is_named(&field);
    return count;
}

static StructSequenceType *layout_of(Value self) {
    return (StructSequenceType *)type_of(self);
}

static size_t field_offset(int index) {
    return sizeof(Tuple) + (size_t)index * sizeof(Value);
}

size_t struct_sequence_measure(Value self) {
    return field_offset(layout_of(self)->field_count);
}

void struct_sequence_traverse(Value self, Visit visit, void *context) {
    for (int index = layout_of(self)->item_count; index < layout_of(self)->field_count; index++)
        visit(struct_sequence_peek(self, index), context);
}

void struct_sequence_clear(Value self) {
    for (int index = layout_of(self)->item_count; index < layout_of(self)->field_count; index++)
        struct_sequence_set_steal(self, index, NONE);
}

/* Every field is None. */
static Value struct_sequence_new(StructSequenceType *type) {
    Tuple *self = object_new_sized(&type->type, field_offset(counted(type)->field_count));
    if (!self) return FAILURE;
    self->length = type->item_count;
    for (int index = 0; index < type->field_count; index++)
        self->items[index] = NONE;
    return as_value(self);
}

static Value from_fields(StructSequenceType *type, const Value *fields, ssize_t count) {
    Value self = struct_sequence_new(type);
    assert(count <= type->field_count);
    if (self) items_copy(tuple_items(self), fields, count);
    return self;
}

Value struct_sequence_build(StructSequenceType *type, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED Value fields = value_vbuild(format, arguments);
    va_end(arguments);
    if (!fields) return FAILURE;
    if (strlen(format) == 1) return from_fields(type, &fields, 1);
    return from_fields(type, tuple_items(fields), tuple_length(fields));
}

/* Each item is labelled with the next name, so unnamed items borrow those of later fields. */
Value struct_sequence_repr(Value self) {
    STR_BUILDER(out);
    builder_append_ascii(&out, type_of(self)->name);
    builder_append_ascii(&out, "(");
    ssize_t index = 0;
    FOR_EACH_FIELD (field, layout_of(self)) {
        if (!field_is_named(&field) || index == tuple_length(self)) continue;
        if (index > 0) builder_append_ascii(&out, ", ");
        builder_append_text(&out, field.name);
        builder_append_ascii(&out, "=");
        if (!item_append_repr(&out, tuple_peek(self, index++))) return FAILURE;
    }
    builder_append_ascii(&out, ")");
    return builder_finish(&out);
}

static bool add_field(StructSequenceType *type, const Field *field, Value dict, Value positional) {
    OWNED Value name = str_intern_text(field->name);
    MemberDef member = {.offset = field_offset(field->index), .kind = MEMBER_VALUE};
    return name && dict_set_steal(dict, name, member_descriptor_new(&type->type, name, &member)) &&
           (!field->is_item || list_append(positional, name));
}

bool struct_sequence_describe(StructSequenceType *type, Value dict) {
    OWNED Value positional = list_new(counted(type)->item_count);
    if (!positional) return false;
    FOR_EACH_FIELD (field, type)
        if (field_is_named(&field) && !add_field(type, &field, dict, positional)) return false;
    return dict_set(dict, NAME(n_sequence_fields), small_int(type->item_count)) &&
           dict_set(dict, NAME(n_fields), small_int(type->field_count)) &&
           dict_set(dict, NAME(n_unnamed_fields), small_int(count_unnamed(type))) &&
           dict_set_steal(dict, NAME(__match_args__), tuple_from_iterable(positional));
}

/* Sets the fields from `first` on that a dict names. Returns the rest of the dict. */
static Value set_named_fields(Value self, ssize_t first, Value values) {
    OWNED Value unused = dict_copy(values);
    if (!unused) return FAILURE;
    FOR_EACH_FIELD (field, layout_of(self)) {
        if (field.index < first || !field_is_named(&field)) continue;
        OWNED Value name = str_intern_text(field.name);
        Value value = NULL;
        if (!name || dict_pop(unused, name, &value) < 0) return FAILURE;
        if (value) struct_sequence_set_steal(self, field.index, value);
    }
    return take(&unused);
}

static bool check_length(const StructSequenceType *type, ssize_t length) {
    if (length >= type->item_count && length <= type->field_count) return true;
    bool is_short = length < type->item_count;
    const char *kind = is_short ? "an at least" : "an at most";
    return raise_error(TypeError, "%s() takes %s %d-sequence (%zd-sequence given)", type->type.name,
                       type->item_count == type->field_count ? "a" : kind,
                       is_short ? type->item_count : type->field_count, length);
}

static Value struct_sequence_create(Value class, const Arg *args) {
    StructSequenceType *type = counted(class);
    const char *name = type->type.name;
    if (type->sealed) return raise_error(TypeError, "cannot create '%s' instances", name);
    OWNED Value items = sequence_from_iterable(args[0].value, "constructor requires a sequence");
    if (!items) return FAILURE;
    Value named = args[1].value;
    if (named && !is_dict(named))
        return raise_error(TypeError, "%s() takes a dict as second arg, if any", name);
    ssize_t length = sequence_length(items);
    if (!check_length(type, length)) return FAILURE;
    OWNED Value self = from_fields(type, sequence_items(items), length);
    if (!self) return FAILURE;
    if (named) {
        OWNED Value unused = set_named_fields(self, length, named);
        if (!unused) return FAILURE;
        if (dict_length(unused) > 0)
            return raise_error(TypeError, "%s() got duplicate or unexpected field name(s)", name);
    }
    if (type->complete) type->complete(self);
    return take(&self);
}

static Value struct_sequence_reduce(Value self, const Arg *args) {
    OWNED Value extras = dict_new();
    if (!extras) return FAILURE;
    FOR_EACH_FIELD (field, layout_of(self)) {
        if (field.is_item) continue;
        OWNED Value name = str_intern_text(field.name);
        if (!name || !dict_set(extras, name, struct_sequence_peek(self, field.index)))
            return FAILURE;
    }
    return value_build("v(Vv)", type_of(self), tuple_slice(self, 0, tuple_length(self)), extras);
}

static Value struct_sequence_replace(Value self, const Arg *args) {
    StructSequenceType *type = layout_of(self);
    if (count_unnamed(type) > 0)
        return raise_error(TypeError,
                           "__replace__() is not supported for %s because it has unnamed field(s)",
                           type->type.name);
    OWNED Value copy = from_fields(type, tuple_items(self), type->field_count);
    if (!copy || !args[0].value) return take(&copy);
    OWNED Value unused = set_named_fields(copy, 0, args[0].value);
    if (!unused) return FAILURE;
    if (dict_length(unused) == 0) return take(&copy);
    OWNED Value names = dict_keys(unused);
    return names ? raise_error(TypeError, "got unexpected field name(s): %R", names) : FAILURE;
}

const NativeDef struct_sequence_methods[] = {
    {"__new__(sequence, dict=?)", struct_sequence_create},
    {"__reduce__()", struct_sequence_reduce},
    {"__replace__(**changes)", struct_sequence_replace, "Return a copy with some fields changed."},
    {0},
};
