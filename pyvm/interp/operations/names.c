/* Looking names up in every kind of namespace, deleting them, and importing. */
#include "pyvm/interp/operations/operations.h"
#include "pyvm/interp/upcalls.h"
#include "pyvm/objects/api.h"

static COLD void *raise_undefined(Value name) {
    return raise_name_error(NameError, name, "name '%U' is not defined", name);
}

void *raise_unbound(const Frame *frame, int variable) {
    const Code *code = frame_code(frame);
    Value name = tuple_peek(code->local_names, variable);
    if (variable < code->local_count - code->free_count)
        return raise_name_error(
            UnboundLocalError, name,
            "cannot access local variable '%U' where it is not associated with a value", name);
    return raise_name_error(NameError, name,
                            "cannot access free variable '%U' where it is not associated with a "
                            "value in enclosing scope",
                            name);
}

/* NULL with nothing raised if the name is absent. */
static Value find(Value mapping, Value name) {
    if (has_type(mapping, &dict_type)) return retain_optional(dict_peek(mapping, name));
    Value found;
    return value_find_item(mapping, name, &found) > 0 ? found : NULL;
}

static Value load_builtin(const Frame *frame, Value name) {
    Value found = find(frame->function->builtins, name);
    return found || error_pending() ? found : raise_undefined(name);
}

Value frame_load_global(Frame *frame, Value name) {
    Value found = find(frame->function->globals, name);
    return found || error_pending() ? found : load_builtin(frame, name);
}

Value frame_load_name(Frame *frame, Value mapping, Value name) {
    if (!mapping) return raise_error(SystemError, "no locals found");
    Value found = find(mapping, name);
    if (!found && !error_pending())
        found = retain_optional(dict_peek(frame->function->globals, name));
    return found || error_pending() ? found : load_builtin(frame, name);
}

OPERATION(load_from_mapping_or_globals) {
    Value found = find(operands[0], operands[1]);
    return found || error_pending() ? found : frame_load_global(frame, operands[1]);
}

static Cell *filled_cell(const Frame *frame, uint32_t variable) {
    Value cell = frame->registers[variable];
    if (!has_type(cell, &cell_type)) return raise_bad_operand("a cell", cell);
    return as_cell(cell)->contents ? as_cell(cell) : raise_unbound(frame, (int)variable);
}

OPERATION(load_from_mapping_or_cell) {
    Value found = find(operands[0], tuple_peek(frame_code(frame)->local_names, argument));
    if (found || error_pending()) return found;
    const Cell *cell = filled_cell(frame, argument);
    return cell ? retain(cell->contents) : FAILURE;
}

OPERATION(load_locals) {
    return frame->namespace ? retain(frame->namespace)
                            : raise_error(SystemError, "no locals found");
}

OPERATION(load_build_class) {
    Value found = find(frame->function->builtins, NAME(__build_class__));
    return found || error_pending() ? found : raise_error(NameError, "__build_class__ not found");
}

OPERATION(set_up_annotations) {
    if (!frame->namespace)
        return raise_error(SystemError, "no locals found when setting up annotations");
    OWNED Value annotations = find(frame->namespace, NAME(__annotations__));
    if (annotations || error_pending()) return none_or_failure(annotations);
    annotations = dict_new();
    return none_or_failure(annotations &&
                           value_set_item(frame->namespace, NAME(__annotations__), annotations));
}

OPERATION(delete_attribute) {
    return none_or_failure(value_delete_attribute(operands[0], operands[1]));
}

OPERATION(delete_item) {
    return none_or_failure(value_delete_item(operands[0], operands[1]));
}

OPERATION(delete_cell) {
    Cell *cell = filled_cell(frame, argument);
    if (cell) release(take(&cell->contents));
    return none_or_failure(cell);
}

OPERATION(delete_global) {
    int removed = dict_pop(frame->function->globals, operands[0], NULL);
    return removed ? none_or_failure(removed > 0) : raise_undefined(operands[0]);
}

OPERATION(delete_name) {
    if (!frame->namespace)
        return raise_error(SystemError, "no locals when deleting %R", operands[0]);
    return value_delete_item(frame->namespace, operands[0]) ? NONE : raise_undefined(operands[0]);
}

/* Operands: the level, the names after `import`, and the module's name. */
OPERATION(import_name) {
    return import_name(frame, operands[2], operands[1], operands[0]);
}

OPERATION(import_from) {
    return import_from(operands[0], operands[1]);
}
