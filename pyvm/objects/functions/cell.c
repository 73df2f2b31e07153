/* cell: a variable that several scopes share. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/function.h"

Value cell_new_steal(Value contents) {
    Cell *cell = collector_allocate(sizeof(Cell));
    if (!cell) {
        release(contents);
        return FAILURE;
    }
    *cell = (Cell){{1, &cell_type}, contents};
    return as_value(cell);
}

static void cell_destroy(Object *self) {
    Value contents = ((Cell *)self)->contents;
    collector_free(self);
    release(contents);
}

static Value cell_create(Value type, const Arg *args) {
    return cell_new_steal(retain_optional(args[0].value));
}

static Value cell_repr(Value self) {
    Value contents = as_cell(self)->contents;
    if (!contents) return str_printf("<cell at %p: empty>", self);
    return str_printf("<cell at %p: %T object at %p>", self, contents, contents);
}

/* An empty cell comes before any other. */
static Value cell_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &cell_type)) return NOT_IMPLEMENTED;
    OWNED Value left = retain_optional(as_cell(self)->contents);
    OWNED Value right = retain_optional(as_cell(other)->contents);
    if (left && right) return value_compare(left, right, relation);
    return bool_from(relation_holds(relation, (left != NULL) - (right != NULL)));
}

static Value cell_get_contents(Value self) {
    Value contents = as_cell(self)->contents;
    return contents ? retain(contents) : raise_error(ValueError, "Cell is empty");
}

static bool cell_set_contents(Value self, Value contents) {
    replace(&as_cell(self)->contents, contents);
    return true;
}

static const NativeDef cell_methods[] = {
    {"__new__(contents=?, /)", cell_create},
    {0},
};

static const PropertyDef cell_properties[] = {
    {"cell_contents", cell_get_contents, cell_set_contents},
    {0},
};

DEFINE_TYPE(cell_type) = {
    TYPE_HEADER("cell"),
    .doc = "A variable shared between a function and the scope around it.",
    .flags = TYPE_COLLECTED | TYPE_UNHASHABLE,
    .size = sizeof(Cell),
    .references = FIELDS(Cell, contents, contents),
    .destroy = cell_destroy,
    .repr = cell_repr,
    .compare = cell_compare,
    .methods = cell_methods,
    .properties = cell_properties,
};
