/* Struct sequences: tuples whose items have names, such as os.stat_result.
 *
 *     DEFINE_STRUCT_SEQUENCE(point_type, "geometry.point", "A place.", .fields = "x y | label");
 *
 *     return struct_sequence_build(&point_type, "dds", x, y, label);
 *
 * Fields after `|` are attributes only: they follow the tuple's items, beyond its length. A field
 * named `_` is an item only. The class itself is `&point_type.type`. */
#pragma once

#include "pyvm/objects/containers/tuple/tuple.h"

typedef struct StructSequenceType {
    Type type;
    const char *fields;
    bool sealed; /* Python code cannot make instances */
    /* Optional: amends an instance that Python code made, whose missing fields are None. */
    void (*complete)(Value self);
    int item_count, field_count; /* counted from `fields` at first use */
} StructSequenceType;

/* From the arguments of `value_build`, one for each field; any left over are None. */
Value struct_sequence_build(StructSequenceType *type, const char *format, ...);

/* Replaces a field. A NULL value means that making it failed. */
static inline bool struct_sequence_set_steal(Value self, int field, Value value) {
    if (value) replace_steal(&tuple_items(self)[field], value);
    return value != NULL;
}

static inline Value struct_sequence_peek(Value self, int field) {
    return tuple_items(self)[field];
}

#define DEFINE_STRUCT_SEQUENCE(variable, name_, doc_, ...)                                         \
    extern StructSequenceType variable;                                                            \
    REGISTER_TYPE(variable, &(variable).type);                                                     \
    static bool describe_##variable(Value dict) {                                                  \
        return struct_sequence_describe(&(variable), dict);                                        \
    }                                                                                              \
    StructSequenceType variable = {                                                                \
        .type = {TYPE_HEADER(name_), .doc = (doc_), .base = &tuple_type, .size = sizeof(Tuple),    \
                 .flags = TYPE_COLLECTED | TYPE_IS_TUPLE, .measure = struct_sequence_measure,      \
                 .traverse = struct_sequence_traverse, .clear = struct_sequence_clear,             \
                 .repr = struct_sequence_repr, .methods = struct_sequence_methods,                 \
                 .add_constants = describe_##variable},                                            \
        __VA_ARGS__}

/* For the macro above. */
size_t struct_sequence_measure(Value self);
void struct_sequence_traverse(Value self, Visit visit, void *context);
void struct_sequence_clear(Value self);
Value struct_sequence_repr(Value self);
bool struct_sequence_describe(StructSequenceType *type, Value dict);
extern const NativeDef struct_sequence_methods[];
