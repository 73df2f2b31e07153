/* types.CodeType() and code.replace(), which see the local slots as three tuples of names. */
#include "lib/code/instruction.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/code_parts.h"

/* The parameters of both, in order. */
#define PARAMETERS(X)                                                                              \
    X(ARGUMENT_COUNT, argcount)                                                                    \
    X(POSITIONAL_ONLY_COUNT, posonlyargcount)                                                      \
    X(KEYWORD_ONLY_COUNT, kwonlyargcount)                                                          \
    X(VARIABLE_COUNT, nlocals)                                                                     \
    X(STACK_SIZE, stacksize)                                                                       \
    X(FLAGS, flags)                                                                                \
    X(BYTECODE, code)                                                                              \
    X(CONSTANTS, consts)                                                                           \
    X(NAMES, names)                                                                                \
    X(VARIABLES, varnames)                                                                         \
    X(FILENAME, filename)                                                                          \
    X(NAME, name)                                                                                  \
    X(QUALIFIED_NAME, qualname)                                                                    \
    X(FIRST_LINE, firstlineno)                                                                     \
    X(LINE_TABLE, linetable)                                                                       \
    X(EXCEPTION_TABLE, exceptiontable)                                                             \
    X(FREE_VARIABLES, freevars)                                                                    \
    X(CELLS, cellvars)

enum {
#define X(constant, attribute) PART_##constant,
    PARAMETERS(X)
#undef X
        PART_COUNT
};

static const char *const attribute_names[] = {
#define X(constant, attribute) "co_" #attribute,
    PARAMETERS(X)
#undef X
};

static ssize_t find_name(Value names, ssize_t count, Value name) {
    for (ssize_t index = 0; index < count; index++)
        if (str_equal(list_peek(names, index), name)) return index;
    return -1;
}

/* A cell that has the name of a variable shares that variable's slot. */
static bool add_locals(Value names, Buffer *kinds, Value added, LocalKind kind) {
    ssize_t earlier = list_length(names);
    for (ssize_t index = 0; index < tuple_length(added); index++) {
        Value name = tuple_peek(added, index);
        if (!is_str(name))
            return raise_error(TypeError, "name tuples must contain only strings, not '%T'", name);
        ssize_t shared = kind == LOCAL_CELL ? find_name(names, earlier, name) : -1;
        if (shared >= 0) {
            kinds->data[shared] |= LOCAL_CELL;
            continue;
        }
        buffer_append_byte(kinds, kind);
        if (kinds->failed) return raise_memory_error();
        if (!list_append(names, name)) return false;
    }
    return true;
}

/* No parameter says which variables belong to inlined comprehensions; the bytecode does. */
static bool mark_hidden(Buffer *kinds, Value bytecode, ssize_t variable_count) {
    Text words = bytes_text(bytecode);
    for (int word = 0; word < (int)(words.length / 2);) {
        Instruction instruction = instruction_at(words, word);
        word = instruction.end;
        if (instruction.opcode != OP_LOAD_FAST_AND_CLEAR) continue;
        if (instruction.argument >= variable_count)
            return raise_error(ValueError, "code: LOAD_FAST_AND_CLEAR oparg %u out of range",
                               instruction.argument);
        kinds->data[instruction.argument] |= LOCAL_HIDDEN;
    }
    return true;
}

static bool read_numbers(const Arg *args, Code *parts, int *variable_count) {
    return value_to_int32(args[PART_ARGUMENT_COUNT].value, &parts->argument_count) &&
           value_to_int32(args[PART_POSITIONAL_ONLY_COUNT].value, &parts->positional_only_count) &&
           value_to_int32(args[PART_KEYWORD_ONLY_COUNT].value, &parts->keyword_only_count) &&
           value_to_int32(args[PART_VARIABLE_COUNT].value, variable_count) &&
           value_to_int32(args[PART_STACK_SIZE].value, &parts->stack_size) &&
           value_to_int32(args[PART_FLAGS].value, &parts->flags) &&
           value_to_int32(args[PART_FIRST_LINE].value, &parts->first_line);
}

static Value code_with_locals(const Arg *args, Code *parts) {
    Value variables = args[PART_VARIABLES].value;
    OWNED Value names = list_new(0);
    SCOPED_BUFFER kinds = {0};
    if (!names || !add_locals(names, &kinds, variables, LOCAL_VARIABLE) ||
        !add_locals(names, &kinds, args[PART_CELLS].value, LOCAL_CELL) ||
        !add_locals(names, &kinds, args[PART_FREE_VARIABLES].value, LOCAL_FREE))
        return FAILURE;
    if (!(parts->flags & CO_OPTIMIZED) &&
        !mark_hidden(&kinds, parts->bytecode, tuple_length(variables)))
        return FAILURE;
    OWNED Value local_names = parts->local_names = tuple_from_iterable(names);
    OWNED Value local_kinds = parts->local_kinds =
        bytes_from(buffer_text(&kinds).data, (ssize_t)kinds.length);
    return local_names && local_kinds ? code_new(parts) : FAILURE;
}

Value code_create(Value type, const Arg *args) {
    Code parts = {.name = args[PART_NAME].value,
                  .qualified_name = args[PART_QUALIFIED_NAME].value,
                  .filename = args[PART_FILENAME].value,
                  .bytecode = args[PART_BYTECODE].value,
                  .line_table = args[PART_LINE_TABLE].value,
                  .exception_table = args[PART_EXCEPTION_TABLE].value,
                  .constants = args[PART_CONSTANTS].value,
                  .names = args[PART_NAMES].value};
    int variable_count;
    if (!read_numbers(args, &parts, &variable_count) ||
        !audit("code.__new__", "vvviiiiii", parts.bytecode, parts.filename, parts.name,
               parts.argument_count, parts.positional_only_count, parts.keyword_only_count,
               variable_count, parts.stack_size, parts.flags))
        return FAILURE;
    for (int part = PART_ARGUMENT_COUNT; part <= PART_FLAGS; part++)
        if (int_sign(args[part].value) < 0)
            return raise_error(ValueError, "code: %s must not be negative",
                               attribute_names[part] + strlen("co_"));
    if (variable_count != tuple_length(args[PART_VARIABLES].value))
        return raise_error(ValueError, "code: co_nlocals != len(co_varnames)");
    return code_with_locals(args, &parts);
}

Value code_replace(Value self, const Arg *args) {
    OWNED Value held = list_new(PART_COUNT);
    if (!held) return FAILURE;
    Arg all[PART_COUNT];
    for (int part = 0; part < PART_COUNT; part++) {
        all[part] = args[part];
        if (all[part].value) {
            if (is_int(all[part].value) && int_sign(all[part].value) < 0)
                return raise_error(ValueError, "%s must be a positive integer",
                                   attribute_names[part]);
            continue;
        }
        OWNED Value name = str_intern_string(attribute_names[part]);
        if (!name || !list_append_steal(held, all[part].value = value_get_attribute(self, name)))
            return FAILURE;
    }
    return code_create(as_value(&code_type), all);
}
