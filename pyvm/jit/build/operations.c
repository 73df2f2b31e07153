/* APPLY steps, and the steps that are left to the interpreter. */
#include "pyvm/interp/operations/operations.h"
#include "lib/code/operands.h"
#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/helpers.h"

/* These read the frame, which compiled code does not keep up to date. */
static bool needs_frame(const ListStep *step) {
    static const Operation operations[] = {
        operation_delete_cell,
        operation_delete_global,
        operation_delete_name,
        operation_load_locals,
        operation_load_build_class,
        operation_load_from_mapping_or_cell,
        operation_load_from_mapping_or_globals,
        operation_set_up_annotations,
        operation_import_name,
        operation_end_async_for,
        operation_end_throw,
    };
    for (size_t index = 0; index < COUNT_OF(operations); index++)
        if (step->operation == operations[index]) return true;
    return step->operation == operation_unary_intrinsic &&
           (step->argument == INTRINSIC_IMPORT_STAR ||
            step->argument == INTRINSIC_STOPITERATION_ERROR);
}

bool is_interpreted(const Step *step, bool is_inlined, uint64_t flags) {
    if (flags & FRAME_FEEDS && (step->kind == STEP_YIELD || step->kind == STEP_MAKE_GENERATOR))
        return false;
    if (step->kind == STEP_APPLY) return needs_frame((const ListStep *)step);
    if (step->kind == STEP_YIELD || step->kind == STEP_LOAD_NAME || step->kind == STEP_STORE_NAME)
        return is_inlined;
    return step->kind == STEP_MAKE_GENERATOR || step->kind == STEP_RAISE ||
           step->kind == STEP_RERAISE;
}

void build_make_generator(Builder *builder, Step *step) {
    finish_with(builder, constant(builder, NONE));
}

void build_raise(Builder *builder, Step *step) {
    leave(builder, RESUME_RUN);
}

void build_reraise(Builder *builder, Step *step) {
    leave(builder, RESUME_RUN);
}

static const ListStep *list_of(const Builder *builder) {
    return (const ListStep *)builder->context->step;
}

static Node *operand_at(Builder *builder, int index) {
    return source_node(builder, list_of(builder)->items[index]);
}

static Type *checked_type(Builder *builder, int index) {
    Node *operand = operand_at(builder, index);
    Type *type = is_unpredictable(builder)
                     ? NULL
                     : type_of_kinds(kinds_of(builder, operand, observed(builder)->items[index]));
    return with_type(builder, operand, type) ? type : NULL;
}

static bool has_plain_bound(Builder *builder, int index) {
    const Type *type = checked_type(builder, index);
    return type == &int_type || type == &none_type;
}

/* The type of the result, if the operation runs no code and changes nothing for these operands. */
static Type *quiet_result(Builder *builder) {
    Operation operation = list_of(builder)->operation;
    if (operation == operation_build_string) return &str_type;
    if (operation != operation_format && operation != operation_format_with_spec &&
        operation != operation_get_slice)
        return NULL;
    Type *type = checked_type(builder, 0);
    if (operation != operation_get_slice) {
        bool has_plain_spec = operation == operation_format || is_constant(operand_at(builder, 1));
        return has_plain_spec && (type == &str_type || type == &int_type || type == &float_type)
                   ? &str_type
                   : NULL;
    }
    bool is_sliced =
        type == &str_type || type == &list_type || type == &tuple_type || type == &bytes_type;
    return is_sliced && has_plain_bound(builder, 1) && has_plain_bound(builder, 2) ? type : NULL;
}

static void apply_generally(Builder *builder) {
    const ListStep *list = list_of(builder);
    Type *type = quiet_result(builder);
    if (type && list->operation == operation_format &&
        known_type(builder, operand_at(builder, 0)) == &str_type)
        return finish_with(builder, operand_at(builder, 0));
    Node **items = item_nodes(builder, list, 1);
    items[0] = pointer(builder, list);
    Node *result = call_out(builder, (Callee){jit_apply, RESUME_VALUE, true, 1, .is_quiet = type},
                            list->count + 1, items);
    result->type = type;
    finish_with(builder, result);
}

/* `with` on an instance whose two methods are Python functions. */
static bool apply_to_manager(Builder *builder, Node *manager, Type *type, const Case *seen) {
    Value enter = type_lookup_peek(type, NAME(__enter__)),
          exit = type_lookup_peek(type, NAME(__exit__));
    if (!enter || !exit || !is_function(enter) || !is_function(exit)) return false;
    if (list_of(builder)->operation == operation_load_exit)
        finish_with(builder, method_make(builder, constant(builder, exit), manager));
    else
        call_function(builder, enter, POSITIONALLY(builder, manager));
    return true;
}

static Node *dict_with_keys(Builder *builder) {
    int count = list_of(builder)->count - 1;
    const Node *keys = operand_at(builder, count);
    if (!is_constant(keys) || keys->type != &tuple_type || tuple_length(keys->value) != count)
        return NULL;
    Node **pairs = ARENA_ARRAY(arena_of(builder), Node *, 2 * (size_t)count + 1);
    for (int index = 0; index < count; index++) {
        pairs[2 * (size_t)index] = constant(builder, tuple_peek(keys->value, index));
        pairs[2 * (size_t)index + 1] = source_as_is(builder, list_of(builder)->items[index]);
    }
    return dict_make(builder, 2 * count, pairs);
}

/* An empty dict that goes straight to a variable is sure to be filled. */
static Node *dict_from_items(Builder *builder) {
    const ListStep *list = list_of(builder);
    if (!list->count && list->step.target & TARGET_VARIABLE)
        return create(builder, dict_new, &dict_type, 0, NULL);
    return dict_make(builder, list->count, item_nodes(builder, list, 0));
}

static Node *forwarded_keywords(Builder *builder) {
    Node *dict = source_as_is(builder, list_of(builder)->items[0]);
    bool is_dict =
        type_of_kinds(kinds_of(builder, dict, observed(builder)->items[0])) == &dict_type;
    return is_dict && !is_wary(builder) ? with_type(builder, dict, &dict_type) : NULL;
}

static Node *slice_make(Builder *builder) {
    Node *step = list_of(builder)->argument == 3 ? operand_at(builder, 2) : constant(builder, NONE);
    return object_make(builder, &slice_type, sizeof(Slice),
                       NODES(operand_at(builder, 0), operand_at(builder, 1), step));
}

/* What a `match` statement asks of a built-in subject. */
static Node *matched_in_line(Builder *builder) {
    const Type *type = checked_type(builder, 0);
    if (!type) return NULL;
    if (list_of(builder)->operation == operation_get_length)
        return length_of(builder, operand_at(builder, 0), type);
    return constant(builder, bool_from(type->flags & list_of(builder)->argument));
}

/* The result of an operation that takes no call for these operands, or NULL. */
static Node *applied_in_line(Builder *builder) {
    const ListStep *list = list_of(builder);
    Operation operation = list->operation;
    Node *none = constant(builder, NONE);
    if (operation == operation_set_function_attribute)
        return with_function_attribute(builder, operand_at(builder, 1), list->argument,
                                       operand_at(builder, 0));
    if (operation == operation_build_slice) return slice_make(builder);
    if (operation == operation_match_kind || operation == operation_get_length)
        return matched_in_line(builder);
    if (operation == operation_build_dict) return dict_from_items(builder);
    if (operation == operation_build_dict_with_keys) return dict_with_keys(builder);
    if (operation == operation_forward_keywords) return forwarded_keywords(builder);
    if (operation == operation_extend_list) return loose_extend(builder, list) ? none : NULL;
    if (operation == operation_update_dict || operation == operation_merge_keywords)
        return loose_merge(builder, list, operation == operation_update_dict) ? none : NULL;
    if (operation == operation_unary_intrinsic && list->argument == INTRINSIC_LIST_TO_TUPLE)
        return loose_as_tuple(builder, source_as_is(builder, list->items[0]));
    return NULL;
}

void build_apply(Builder *builder, Step *step) {
    const ListStep *list = (ListStep *)step;
    if ((list->operation == operation_load_exit || list->operation == operation_call_enter) &&
        !list->argument)
        return build_cases(builder, operand_at(builder, 0), apply_to_manager, apply_generally);
    if (list->operation == operation_get_delegate) {
        int flags = builder->context->routine->code->flags;
        return finish_by(builder, CALLING(delegate_for),
                         NODES(operand_at(builder, 0), word(builder, flags)));
    }
    if (list->operation == operation_make_function) {
        Node *code = operand_at(builder, 0);
        if (code->type != &code_type) return leave(builder, RESUME_RUN);
        return finish_with(builder, function_make(builder, code));
    }
    Node *result = handle_in_line(builder, list);
    if (!result) result = applied_in_line(builder);
    if (!result) return apply_generally(builder);
    finish_with(builder, result);
}
