/* Builds the classes of `ast` from the tables, and the module that holds them. */
#include "pyvm/modules/compiler/ast/classes.h"

#include "pyvm/objects/core/classes/class.h"
#include "pyvm/objects/typing/typing.h"
#include "pyvm/runtime/compile.h"

AstClasses ast_classes;

static void describe_kind(Buffer *out, const AstKindInfo *kind) {
    static const char *const scalars[] = {[AST_FIELD_IDENTIFIER] = "identifier",
                                          [AST_FIELD_STRING] = "string",
                                          [AST_FIELD_INT] = "int",
                                          [AST_FIELD_CONSTANT] = "constant"};
    buffer_append_string(out, kind->name);
    for (int i = 0; i < kind->field_count; i++) {
        const AstField *field = &kind->fields[i];
        buffer_append_string(out, i ? ", " : "(");
        buffer_append_string(out, scalars[field->type] ?: ast_groups[field->group].name);
        buffer_append_string(out, field->is_list ? "* " : field->is_optional ? "? " : " ");
        buffer_append_string(out, field->name);
    }
    if (kind->field_count) buffer_append_byte(out, ')');
}

static void describe_group(Buffer *out, const AstGroupInfo *group) {
    buffer_append_string(out, group->name);
    for (int i = 0; i < group->kind_count; i++) {
        if (i && !group->is_plain) {
            buffer_append_byte(out, '\n');
            buffer_append_repeated(out, ' ', strlen(group->name));
        }
        buffer_append_string(out, i ? " | " : " = ");
        describe_kind(out, &ast_kinds[group->first_kind + i]);
    }
}

static Value new_namespace(Value fields, const Buffer *doc) {
    if (doc->failed) return raise_memory_error();
    return value_build("{vvvvvvvV}", NAME(_fields), fields, NAME(__match_args__), fields,
                       NAME(__module__), NAME(ast), NAME(__doc__), str_from_text(buffer_text(doc)));
}

static Value new_class(const char *name, Value base, Value namespace) {
    OWNED Value name_value = str_intern_string(name);
    OWNED Value bases = TUPLE(base);
    return name_value && bases ? class_new(&type_type, name_value, bases, namespace, NULL)
                               : FAILURE;
}

static bool add_positions(Value namespace, const AstGroupInfo *group) {
    return dict_set(namespace, NAME(_attributes),
                    group->is_located ? ast_classes.position_names : EMPTY_TUPLE) &&
           (!group->end_is_optional || (dict_set(namespace, NAME(end_lineno), NONE) &&
                                        dict_set(namespace, NAME(end_col_offset), NONE)));
}

static Value new_group_class(const AstGroupInfo *group) {
    SCOPED_BUFFER doc = {0};
    describe_group(&doc, group);
    OWNED Value namespace = new_namespace(EMPTY_TUPLE, &doc);
    if (!namespace || !add_positions(namespace, group)) return FAILURE;
    return new_class(group->name, ast_classes.root, namespace);
}

static Value new_field_names(const AstKindInfo *kind) {
    OWNED Value names = tuple_new(kind->field_count);
    for (int i = 0; names && i < kind->field_count; i++)
        if (!(tuple_items(names)[i] = str_intern_string(kind->fields[i].name))) return FAILURE;
    return take(&names);
}

static Value new_kind_class(const AstKindInfo *kind, Value names) {
    const AstGroupInfo *group = &ast_groups[kind->group];
    SCOPED_BUFFER doc = {0};
    describe_kind(&doc, kind);
    OWNED Value namespace = new_namespace(names, &doc);
    if (!namespace || (group->is_product && !add_positions(namespace, group))) return FAILURE;
    for (int i = 0; i < kind->field_count; i++)
        if (kind->fields[i].is_optional && !kind->fields[i].is_list &&
            !dict_set(namespace, tuple_peek(names, i), NONE))
            return FAILURE;
    return new_class(kind->name,
                     group->is_product ? ast_classes.root : ast_classes.groups[kind->group],
                     namespace);
}

static bool add_group(AstGroup number) {
    const AstGroupInfo *group = &ast_groups[number];
    if (!group->is_product && !(ast_classes.groups[number] = new_group_class(group))) return false;
    for (int i = 0; i < group->kind_count; i++) {
        AstKind kind = group->first_kind + i;
        Value names = ast_classes.field_names[kind] = new_field_names(&ast_kinds[kind]);
        Value class = ast_classes.kinds[kind] =
            names ? new_kind_class(&ast_kinds[kind], names) : NULL;
        if (!class) return false;
        if (group->is_product) ast_classes.groups[number] = retain(class);
        if (group->is_plain && !(ast_classes.instances[kind] = object_new(as_type(class))))
            return false;
    }
    return true;
}

static Value annotation_of(const AstField *field) {
    Value item = field->type == AST_FIELD_INT        ? as_value(&int_type)
                 : field->type == AST_FIELD_CONSTANT ? as_value(&object_type)
                 : field->type == AST_FIELD_NODE || field->type == AST_FIELD_PLAIN
                     ? ast_classes.groups[field->group]
                     : as_value(&str_type);
    if (field->is_list) return generic_alias_new(as_value(&list_type), item);
    return field->is_optional ? union_or(item, NONE) : retain(item);
}

static bool add_annotations(AstKind kind) {
    OWNED Value types = dict_new();
    for (int i = 0; types && i < ast_kinds[kind].field_count; i++)
        if (!dict_set_steal(types, tuple_peek(ast_classes.field_names[kind], i),
                            annotation_of(&ast_kinds[kind].fields[i])))
            return false;
    Type *class = as_type(ast_classes.kinds[kind]);
    return types && type_store(class, NAME(_field_types), types) > 0 &&
           type_store(class, NAME(__annotations__), types) > 0;
}

/* A class of its own over the built-in type, since programs add attributes to ast.AST. */
static Value new_root_class(void) {
    OWNED Value namespace = new_namespace(EMPTY_TUPLE, &(Buffer){0});
    if (!namespace || !dict_set(namespace, NAME(__doc__), NONE) ||
        !dict_set(namespace, NAME(_attributes), EMPTY_TUPLE))
        return FAILURE;
    return new_class("AST", as_value(&ast_node_type), namespace);
}

bool ast_classes_prepare(void) {
    static bool is_ready;
    if (is_ready) return true;
    ast_classes.position_names = value_build(
        "VVVV", str_intern_string(ast_position_names[0]), str_intern_string(ast_position_names[1]),
        str_intern_string(ast_position_names[2]), str_intern_string(ast_position_names[3]));
    if (!ast_classes.position_names || !(ast_classes.root = new_root_class())) return false;
    for (int group = 0; group < AST_GROUP_COUNT; group++)
        if (!add_group(group)) return false;
    for (int kind = 0; kind < AST_KIND_COUNT; kind++)
        if (!add_annotations(kind)) return false;
    return is_ready = true;
}

static bool add_classes(Value module, const Value *classes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!dict_set(module_dict_peek(module), as_heap_type(as_type(classes[i]))->name,
                      classes[i]))
            return false;
    return true;
}

static bool initialize(Value module) {
    static const IntConstant flags[] = {
        {"PyCF_ONLY_AST", COMPILE_ONLY_AST},
        {"PyCF_TYPE_COMMENTS", COMPILE_TYPE_COMMENTS},
        {"PyCF_ALLOW_TOP_LEVEL_AWAIT", COMPILE_TOP_LEVEL_AWAIT},
        {"PyCF_OPTIMIZED_AST", COMPILE_OPTIMIZED_AST},
        {0},
    };
    return ast_classes_prepare() && module_add_constants(module, flags) &&
           add_classes(module, &ast_classes.root, 1) &&
           add_classes(module, ast_classes.groups, AST_GROUP_COUNT) &&
           add_classes(module, ast_classes.kinds, AST_KIND_COUNT);
}

DEFINE_MODULE(_ast) = {
    .name = "_ast",
    .doc = "The classes of abstract syntax trees.",
    .initialize = initialize,
};
