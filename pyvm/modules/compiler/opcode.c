/* _opcode: facts about instructions, for the opcode and dis modules. */
#include "lib/code/opcodes.h"
#include "pyvm/objects/api.h"

/* Python's opcode.opmap also names these stand-ins for monitored instructions, from this number
 * on. No code object of ours shows one. */
enum { FIRST_INSTRUMENTED = 236 };
static const Opcode instrumented[] = {
    OP_RESUME,
    OP_END_FOR,
    OP_END_SEND,
    OP_RETURN_VALUE,
    OP_RETURN_CONST,
    OP_YIELD_VALUE,
    OP_LOAD_SUPER_ATTR,
    OP_FOR_ITER,
    OP_CALL,
    OP_CALL_KW,
    OP_CALL_FUNCTION_EX,
    OP_NOP,
    OP_JUMP_FORWARD,
    OP_JUMP_BACKWARD,
    OP_POP_JUMP_IF_TRUE,
    OP_POP_JUMP_IF_FALSE,
    OP_POP_JUMP_IF_NONE,
    OP_POP_JUMP_IF_NOT_NONE,
};

static bool is_instrumented(int64_t number) {
    return (uint64_t)(number - FIRST_INSTRUMENTED) < COUNT_OF(instrumented);
}

/* The instruction that a number stands for, or -1. */
static int plain_opcode(int64_t number) {
    if (is_instrumented(number)) return (int)instrumented[number - FIRST_INSTRUMENTED];
    return (uint64_t)number < OPCODE_LIMIT && OPCODE_INFO[number].name[0] ? (int)number : -1;
}

static OperandKind operand_of(const Arg *args) {
    int opcode = plain_opcode(args[0].integer);
    OperandKind kind = opcode < 0 ? OPERAND_NONE : OPCODE_INFO[opcode].operand;
    bool is_opaque = is_instrumented(args[0].integer) && kind > OPERAND_CONSTANT;
    return is_opaque ? OPERAND_NUMBER : kind;
}

static Value is_valid(Value module, const Arg *args) {
    return bool_from(plain_opcode(args[0].integer) >= 0);
}

static Value has_argument(Value module, const Arg *args) {
    return bool_from(operand_of(args) != OPERAND_NONE);
}

static Value has_constant(Value module, const Arg *args) {
    return bool_from(operand_of(args) == OPERAND_CONSTANT);
}

static Value has_name(Value module, const Arg *args) {
    return bool_from(operand_of(args) == OPERAND_NAME);
}

static Value has_jump(Value module, const Arg *args) {
    return bool_from(operand_of(args) == OPERAND_FORWARD || operand_of(args) == OPERAND_BACKWARD);
}

static Value has_cell(Value module, const Arg *args) {
    return bool_from(operand_of(args) == OPERAND_CELL);
}

static Value has_local(Value module, const Arg *args) {
    return bool_from(operand_of(args) == OPERAND_LOCAL || operand_of(args) == OPERAND_LOCAL_PAIR);
}

static Value has_handler(Value module, const Arg *args) {
    return bool_from(operand_of(args) == OPERAND_HANDLER);
}

static Value stack_effect(Value module, const Arg *args) {
    int opcode = plain_opcode(args[0].integer);
    Value jump = args[2].value;
    if (jump != NONE && jump != TRUE && jump != FALSE)
        return raise_error(ValueError, "stack_effect: jump must be False, True or None");
    if (opcode < 0) return raise_error(ValueError, "invalid opcode or oparg");
    return int_from(opcode_stack_effect(opcode, (uint32_t)args[1].integer, jump != FALSE));
}

static Value list_of_names(const char *const *names, size_t count) {
    OWNED Value list = list_new((ssize_t)count);
    for (size_t i = 0; list && i < count; i++)
        if (!list_append_steal(list, str_from(names[i]))) return FAILURE;
    return take(&list);
}

#define X(name) "INTRINSIC_" #name,
static const char *const unary_intrinsics[] = {UNARY_INTRINSICS(X)};
static const char *const binary_intrinsics[] = {BINARY_INTRINSICS(X)};
#undef X

static Value list_unary_intrinsics(Value module, const Arg *args) {
    return list_of_names(unary_intrinsics, COUNT_OF(unary_intrinsics));
}

static Value list_binary_intrinsics(Value module, const Arg *args) {
    return list_of_names(binary_intrinsics, COUNT_OF(binary_intrinsics));
}

static Value list_operators(Value module, const Arg *args) {
#define PLAIN(name, symbol) {"NB_" #name, symbol},
#define IN_PLACE(name, symbol) {"NB_INPLACE_" #name, symbol "="},
    static const char *const operators[][2] = {BINARY_OPERATORS(PLAIN) BINARY_OPERATORS(IN_PLACE)};
    OWNED Value list = list_new(NB_LIMIT);
    for (int i = 0; list && i < NB_LIMIT; i++)
        if (!list_append_steal(list, value_build("ss", operators[i][0], operators[i][1])))
            return FAILURE;
    return take(&list);
}

static Value get_statistics(Value module, const Arg *args) {
    return NONE;
}

static Value get_executor(Value module, const Arg *args) {
    return raise_error(RuntimeError, "Executors not available in this build");
}

static const NativeDef functions[] = {
    {"is_valid(opcode: int32)", is_valid, "Say whether an instruction has this number."},
    {"has_arg(opcode: int32)", has_argument, "Say whether the instruction uses its argument."},
    {"has_const(opcode: int32)", has_constant, "Say whether the argument picks a constant."},
    {"has_name(opcode: int32)", has_name, "Say whether the argument picks a name."},
    {"has_jump(opcode: int32)", has_jump, "Say whether the instruction can jump."},
    {"has_free(opcode: int32)", has_cell, "Say whether the argument picks a cell."},
    {"has_local(opcode: int32)", has_local, "Say whether the argument picks a local variable."},
    {"has_exc(opcode: int32)", has_handler, "Say whether the instruction sets a handler."},
    {"stack_effect(opcode: int32, oparg: int32? = None, /, *, jump=None)", stack_effect,
     "Return the change that an instruction makes to the depth of the stack."},
    {"get_intrinsic1_descs()", list_unary_intrinsics, "List the intrinsics of one argument."},
    {"get_intrinsic2_descs()", list_binary_intrinsics, "List the intrinsics of two arguments."},
    {"get_nb_ops()", list_operators, "List the names and symbols of BINARY_OP's operators."},
    {"get_specialization_stats()", get_statistics, "Return None: no such statistics are kept."},
    {"get_executor(code, offset: int32)", get_executor, "Raise: bytecode here has no executors."},
    {0},
};

static bool initialize(Value module) {
    return module_add_steal(module, "ENABLE_SPECIALIZATION", small_int(0));
}

DEFINE_MODULE(_opcode) = {
    .name = "_opcode",
    .doc = "Facts about bytecode instructions.",
    .functions = functions,
    .initialize = initialize,
};
