/* Translates the instructions that become an APPLY of an operation. */
#include "pyvm/interp/operations/operations.h"
#include "pyvm/interp/translate/translator.h"
#include "pyvm/objects/api.h"

typedef enum {
    PUSHES,   /* pops its operands and pushes its result */
    CONSUMES, /* pops its operands */
    INSPECTS, /* leaves its operands and pushes its result */
    ADDS,     /* pops its operands, after a collection that stays on the stack */
} Style;

typedef struct Application {
    Operation operation;
    Style style;
} Application;

static const Application applications[OPCODE_LIMIT] = {
    [OP_BINARY_SLICE] = {operation_get_slice, PUSHES},
    [OP_BUILD_CONST_KEY_MAP] = {operation_build_dict_with_keys, PUSHES},
    [OP_BUILD_MAP] = {operation_build_dict, PUSHES},
    [OP_BUILD_SET] = {operation_build_set, PUSHES},
    [OP_BUILD_SLICE] = {operation_build_slice, PUSHES},
    [OP_BUILD_STRING] = {operation_build_string, PUSHES},
    [OP_CALL_INTRINSIC_1] = {operation_unary_intrinsic, PUSHES},
    [OP_CALL_INTRINSIC_2] = {operation_binary_intrinsic, PUSHES},
    [OP_CONVERT_VALUE] = {operation_convert, PUSHES},
    [OP_DELETE_ATTR] = {operation_delete_attribute, CONSUMES},
    [OP_DELETE_DEREF] = {operation_delete_cell, CONSUMES},
    [OP_DELETE_GLOBAL] = {operation_delete_global, CONSUMES},
    [OP_DELETE_NAME] = {operation_delete_name, CONSUMES},
    [OP_DELETE_SUBSCR] = {operation_delete_item, CONSUMES},
    [OP_DICT_UPDATE] = {operation_update_dict, ADDS},
    [OP_END_ASYNC_FOR] = {operation_end_async_for, CONSUMES},
    [OP_FORMAT_SIMPLE] = {operation_format, PUSHES},
    [OP_FORMAT_WITH_SPEC] = {operation_format_with_spec, PUSHES},
    [OP_GET_AITER] = {operation_get_async_iterator, PUSHES},
    [OP_GET_ANEXT] = {operation_get_async_next, INSPECTS},
    [OP_GET_AWAITABLE] = {operation_get_awaitable, PUSHES},
    [OP_GET_LEN] = {operation_get_length, INSPECTS},
    [OP_GET_YIELD_FROM_ITER] = {operation_get_delegate, PUSHES},
    [OP_IMPORT_FROM] = {operation_import_from, INSPECTS},
    [OP_IMPORT_NAME] = {operation_import_name, PUSHES},
    [OP_LIST_EXTEND] = {operation_extend_list, ADDS},
    [OP_LOAD_BUILD_CLASS] = {operation_load_build_class, PUSHES},
    [OP_LOAD_FROM_DICT_OR_DEREF] = {operation_load_from_mapping_or_cell, PUSHES},
    [OP_LOAD_FROM_DICT_OR_GLOBALS] = {operation_load_from_mapping_or_globals, PUSHES},
    [OP_LOAD_LOCALS] = {operation_load_locals, PUSHES},
    [OP_MAKE_FUNCTION] = {operation_make_function, PUSHES},
    [OP_MAP_ADD] = {operation_add_to_dict, ADDS},
    [OP_MATCH_CLASS] = {operation_match_class, PUSHES},
    [OP_MATCH_KEYS] = {operation_match_keys, INSPECTS},
    [OP_POP_EXCEPT] = {operation_end_handling, CONSUMES},
    [OP_SETUP_ANNOTATIONS] = {operation_set_up_annotations, CONSUMES},
    [OP_SET_ADD] = {operation_add_to_set, ADDS},
    [OP_SET_FUNCTION_ATTRIBUTE] = {operation_set_function_attribute, PUSHES},
    [OP_SET_UPDATE] = {operation_update_set, ADDS},
    [OP_STORE_SLICE] = {operation_set_slice, CONSUMES},
    [OP_WITH_EXCEPT_START] = {operation_call_exit, INSPECTS},
};

/* What an operation gets, in order. */
typedef struct Operands {
    Source first;
    int lent, popped; /* slots at the top of the stack; only one of these is not zero */
    Source last;
} Operands;

static Step *apply(Translator *translator, Operation operation, uint32_t argument,
                   Operands operands) {
    int middle = operands.lent + operands.popped, start = operands.first != NO_SOURCE;
    ListStep *list =
        emit_list(translator, STEP_APPLY, start + middle + (operands.last != NO_SOURCE));
    list->operation = operation;
    list->argument = argument;
    list->step.target = TARGET_DISCARD;
    if (operands.first) list->items[0] = operands.first;
    if (operands.last) list->items[start + middle] = operands.last;
    for (int distance = 1; distance <= middle; distance++)
        list->items[start + middle - distance] =
            operands.lent ? stack_peek(translator, distance) : stack_pop(translator);
    emit_site(translator, list);
    return &list->step;
}

static void apply_and_push(Translator *translator, Operation operation, uint32_t argument,
                           Operands operands) {
    Step *step = apply(translator, operation, argument, operands);
    step->target = result_target(translator);
}

/* Pushes the result under the top of the stack. */
static void apply_beneath(Translator *translator, Operation operation, uint32_t argument) {
    Step *step = apply(translator, operation, argument, (Operands){.lent = 1});
    step->target = stack_push_temporary(translator);
    stack_swap(translator, 2);
}

static void apply_from_table(Translator *translator, const Decoded *instruction) {
    Application application = applications[instruction->opcode];
    uint32_t argument = instruction->argument;
    int count = (int)opcode_pops(instruction->opcode, argument);
    Operands operands = {.popped = count};
    if (OPCODE_INFO[instruction->opcode].operand == OPERAND_NAME)
        operands.last = name_source(translator, argument);
    if (application.style == INSPECTS) {
        operands.popped = 0;
        operands.lent = count;
    } else if (application.style == ADDS) {
        if (!argument) refuse(translator, "an instruction names no collection");
        operands.popped = count - (int)argument;
        operands.first = stack_peek(translator, count);
    }
    if (application.style == PUSHES || application.style == INSPECTS)
        apply_and_push(translator, application.operation, argument, operands);
    else
        apply(translator, application.operation, argument, operands);
}

/* The operation makes a pair, which is unpacked at once. */
static void match_exception_group(Translator *translator) {
    Step *step = apply(translator, operation_match_exception_group, 0, (Operands){.popped = 2});
    step->target = stack_push_temporary(translator);
    translate_instruction(translator, &(Decoded){.opcode = OP_UNPACK_SEQUENCE, .argument = 2});
}

static void merge_keywords(Translator *translator, int distance) {
    if (!distance) refuse(translator, "DICT_MERGE names no dict");
    Operands operands = {.first = stack_peek(translator, distance + 1),
                         .popped = 1,
                         .last = stack_peek(translator, distance + 4)};
    apply(translator, operation_merge_keywords, 0, operands);
}

/* `f(*args, **variable)` would copy the variable into a new dict, which the call only reads. */
static bool forward_keywords(Translator *translator, const Decoded *build) {
    const Decoded *load = following(translator, OP_LOAD_FAST);
    if (build->argument || !load || translator->depth < 3) return false;
    const Decoded *merge = load + 1, *call = load + 2;
    if (merge->starts_block || merge->opcode != OP_DICT_MERGE || merge->argument != 1 ||
        call->starts_block || call->opcode != OP_CALL_FUNCTION_EX || !(call->argument & 1))
        return false;
    translator->next += 2;
    translator->offset = merge->offset;
    apply_and_push(translator, operation_forward_keywords, 0,
                   (Operands){.first = register_place((int)load->argument),
                              .last = stack_peek(translator, 3)});
    return true;
}

static void end_throw(Translator *translator) {
    Step *step = apply(translator, operation_end_throw, 0, (Operands){.popped = 3});
    stack_push(translator, constant_source(FIXED_NONE));
    step->target = result_target(translator);
}

void translate_application(Translator *translator, const Decoded *instruction) {
    Opcode opcode = instruction->opcode;
    if (opcode == OP_BUILD_MAP && forward_keywords(translator, instruction)) return;
    switch (opcode) {
    case OP_BEFORE_WITH:
    case OP_BEFORE_ASYNC_WITH:
        apply_beneath(translator, operation_load_exit, opcode == OP_BEFORE_ASYNC_WITH);
        return apply_and_push(translator, operation_call_enter, opcode == OP_BEFORE_ASYNC_WITH,
                              (Operands){.popped = 1});
    case OP_PUSH_EXC_INFO: return apply_beneath(translator, operation_begin_handling, 0);
    case OP_CHECK_EXC_MATCH:
        return apply_and_push(translator, operation_match_exception, 0,
                              (Operands){.first = stack_peek(translator, 2), .popped = 1});
    case OP_CHECK_EG_MATCH: return match_exception_group(translator);
    case OP_CLEANUP_THROW: return end_throw(translator);
    case OP_DICT_MERGE: return merge_keywords(translator, (int)instruction->argument);
    case OP_MATCH_MAPPING:
    case OP_MATCH_SEQUENCE:
        return apply_and_push(translator, operation_match_kind,
                              opcode == OP_MATCH_MAPPING ? TYPE_MATCH_MAPPING : TYPE_MATCH_SEQUENCE,
                              (Operands){.lent = 1});
    default: return apply_from_table(translator, instruction);
    }
}
