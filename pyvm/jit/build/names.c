/* Variables, cells and the names of modules. */
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/watch.h"

void build_move(Builder *builder, Step *step) {
    finish_with(builder, source_as_is(builder, step->left));
}

void build_check_bound(Builder *builder, Step *step) {
    Node *value = source_as_is(builder, step->left);
    if (value->kind >= KIND_ATOM) guard(builder, IF_NOT_EQUAL, value, constant(builder, UNBOUND));
    finish(builder);
}

/* Cells */

void build_load_cell(Builder *builder, Step *step) {
    Node *cell = with_type(builder, source_node(builder, step->left), &cell_type);
    if (!cell) return leave(builder, RESUME_RUN);
    Node *contents = load_field(builder, cell, offsetof(Cell, contents), FIELD_REQUIRED);
    finish_with(builder, speculate(builder, contents, observed(builder)->result));
}

void build_store_cell(Builder *builder, Step *step) {
    Node *cell = with_type(builder, source_node(builder, step->left), &cell_type);
    if (!cell) return leave(builder, RESUME_RUN);
    replace_field(builder, cell, offsetof(Cell, contents), source_node(builder, step->right),
                  observed(builder)->result);
    finish(builder);
}

void build_make_cell(Builder *builder, Step *step) {
    Node *contents = source_as_is(builder, step->left), *unbound = constant(builder, UNBOUND);
    if (contents == unbound)
        contents = NULL;
    else if (contents->kind >= KIND_ATOM)
        guard(builder, IF_NOT_EQUAL, contents, unbound);
    finish_with(builder, object_make(builder, &cell_type, sizeof(Cell), 1, &contents));
}

void build_load_closure(Builder *builder, Step *step) {
    const ListStep *list = (ListStep *)step;
    Node *function = builder->path->values[special_variable(builder->context, FUNCTION)];
    Node *closure =
        load_field(builder, function, offsetof(Function, closure), FIELD_CONSTANT | FIELD_REQUIRED);
    if (!is_constant(closure)) closure->type = &tuple_type;
    Node *length =
        load_field(builder, closure, offsetof(Tuple, length), FIELD_CONSTANT | FIELD_WORD);
    if (!decide(builder, IF_GREATER_EQUAL, length, word(builder, list->count)))
        return leave(builder, RESUME_RUN);
    guard(builder, IF_GREATER_EQUAL, length, word(builder, list->count));
    for (int index = 0; index < list->count; index++)
        assign(builder, list->items[index],
               load_field(builder, closure, offsetof(Tuple, items) + (size_t)index * sizeof(Value),
                          FIELD_CONSTANT));
    finish(builder);
}

/* Namespaces */

bool has_usable_namespaces(Unit *unit, const Profile *profile) {
    return depend_on_namespace(unit, profile->globals) &&
           depend_on_namespace(unit, profile->builtins);
}

static bool guard_namespace(Builder *builder, Node *function, size_t offset, Value namespace) {
    Node *found = load_field(builder, function, offset, FIELD_WORD | FIELD_CONSTANT);
    if (!decide(builder, IF_EQUAL, found, pointer(builder, namespace))) return false;
    guard(builder, IF_EQUAL, found, pointer(builder, namespace));
    return true;
}

bool guard_namespaces(Builder *builder, Node *function, const Profile *profile) {
    return guard_namespace(builder, function, offsetof(Function, globals), profile->globals) &&
           guard_namespace(builder, function, offsetof(Function, builtins), profile->builtins);
}

/* For a name whose value changes: its dict's table, checked to have the name where it is now.
 * NULL if it is absent. */
static Node *locate_entry(Builder *builder, Value namespace, Value name, size_t *offset) {
    const DictTable *now = as_dict(namespace)->table;
    const DictEntry *entry = now->has_hashes ? NULL : dict_find_name(namespace, name);
    if (!entry || entry->key != name || is_unpredictable(builder)) return NULL;
    return table_with_name(builder, pointer(builder, namespace), constant(builder, name),
                           (uint32_t)(entry - now->entries), offset);
}

Node *namespace_load(Builder *builder, Value namespace, Value name) {
    if (!watch_namespace(namespace) || !depend_on_namespace(builder->unit, namespace) ||
        as_dict(namespace)->table->has_hashes)
        return NULL;
    Value value = dict_peek_name(namespace, name);
    if (!value) return NULL;
    if (!observed(builder)->varies && depend_on_name(builder->unit, namespace, name))
        return constant(builder, value);
    size_t offset;
    Node *table = locate_entry(builder, namespace, name, &offset);
    return table ? speculate(builder, load_field(builder, table, offset, 0),
                             observed(builder)->result)
                 : NULL;
}

static Value load_from_namespaces(Value globals, Value builtins, Value name) {
    Value found = dict_peek(globals, name);
    if (!found && !error_pending()) found = dict_peek(builtins, name);
    if (found || error_pending()) return retain_optional(found);
    return raise_name_error(NameError, name, "name '%U' is not defined", name);
}

void build_load_global(Builder *builder, Step *step) {
    const Context *context = builder->context;
    Value name = ((NameStep *)step)->name;
    Node *value = namespace_load(builder, context->globals, name);
    if (!value && depend_on_name(builder->unit, context->globals, name) &&
        !dict_peek_name(context->globals, name))
        value = namespace_load(builder, context->builtins, name);
    if (value) return finish_with(builder, value);
    finish_by(builder, CALLING(load_from_namespaces),
              NODES(pointer(builder, context->globals), pointer(builder, context->builtins),
                    pointer(builder, name)));
}

void build_store_global(Builder *builder, Step *step) {
    Value globals = builder->context->globals, name = ((NameStep *)step)->name;
    Node *value = tagged(builder, source_node(builder, step->left));
    size_t offset;
    Node *table =
        watch_give_up_name(globals, name) ? locate_entry(builder, globals, name, &offset) : NULL;
    if (!table)
        return finish_by(builder, DOING(dict_set),
                         NODES(pointer(builder, globals), pointer(builder, name), value));
    replace_field(builder, table, offset, value, observed(builder)->result);
    finish(builder);
}

void build_load_name(Builder *builder, Step *step) {
    if (!builder->context->routine->profile->is_module_level) return leave(builder, RESUME_RUN);
    build_load_global(builder, step);
}

void build_store_name(Builder *builder, Step *step) {
    if (!builder->context->routine->profile->is_module_level) return leave(builder, RESUME_RUN);
    build_store_global(builder, step);
}
