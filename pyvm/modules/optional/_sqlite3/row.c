/* Row: a row's values, which can be had by index or by the name of their column. */
#include "pyvm/modules/optional/_sqlite3/connection.h"

typedef struct Row {
    Object header;
    Value description, values;
} Row;

static Row *as_row(Value value) {
    return (Row *)value;
}

Value row_new(Type *type, Value description, Value values) {
    Row *self = object_new(type);
    if (!self) return FAILURE;
    self->description = description ? retain(description) : EMPTY_TUPLE;
    self->values = retain(values);
    return as_value(self);
}

static Value row_create(Value type, const Arg *args) {
    if (!is_instance(args[0].value, &sqlite_cursor_type))
        return raise_error(TypeError, "Row() argument 1 must be sqlite3.Cursor, not %T",
                           args[0].value);
    return row_new(as_type(type), ((Cursor *)args[0].value)->description, args[1].value);
}

static Value column_name_peek(const Row *self, ssize_t column) {
    return tuple_peek(tuple_peek(self->description, column), 0);
}

/* Case is ignored only between names that are all ASCII. */
static bool is_same_name(Value left, Value right) {
    if (str_length(left) != str_length(right)) return false;
    if (str_equal(left, right)) return true;
    return as_str(left)->is_ascii && as_str(right)->is_ascii &&
           sqlite3_stricmp((const char *)as_str(left)->data, (const char *)as_str(right)->data) ==
               0;
}

static Value row_get_item(Value self, Value key) {
    const Row *row = as_row(self);
    if (is_str(key)) {
        for (ssize_t column = 0; column < tuple_length(row->description); column++)
            if (is_same_name(key, column_name_peek(row, column)))
                return tuple_type.get_item(row->values, small_int(column));
        return raise_error(IndexError, "No item with that key");
    }
    if (value_has_index(key) || is_slice(key)) return tuple_type.get_item(row->values, key);
    return raise_error(IndexError, "Index must be int or string");
}

static Value row_keys(Value self, const Arg *args) {
    ssize_t count = tuple_length(as_row(self)->description);
    OWNED Value names = list_new(count);
    for (ssize_t column = 0; names && column < count; column++)
        if (!list_append(names, column_name_peek(as_row(self), column))) return FAILURE;
    return take(&names);
}

static ssize_t row_length(Value self) {
    return tuple_length(as_row(self)->values);
}

static Value row_iter(Value self) {
    return value_iter(as_row(self)->values);
}

static Value row_contents(Value self) {
    return TUPLE(as_row(self)->description, as_row(self)->values);
}

static int64_t row_hash(Value self) {
    OWNED Value contents = row_contents(self);
    return contents ? value_hash(contents) : -1;
}

static Value row_compare(Value self, Value other, Relation relation) {
    if (!relation_is_equality(relation) || !is_instance(other, &sqlite_row_type))
        return NOT_IMPLEMENTED;
    OWNED Value left = row_contents(self);
    OWNED Value right = row_contents(other);
    return left && right ? value_compare(left, right, relation) : FAILURE;
}

static const NativeDef row_methods[] = {
    {"__new__(cursor, data: tuple, /)", row_create},
    {"keys()", row_keys, "Return a list of the columns' names."},
    {0},
};

DEFINE_TYPE(sqlite_row_type) = {
    TYPE_HEADER("sqlite3.Row"),
    .doc = "A row whose values can be had by index or by name.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Row),
    .references = FIELDS(Row, description, values),
    .hash = row_hash,
    .compare = row_compare,
    .iter = row_iter,
    .length = row_length,
    .get_item = row_get_item,
    .methods = row_methods,
};
