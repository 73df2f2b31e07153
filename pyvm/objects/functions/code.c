/* Code objects. Their counts and name tuples are checked when they are made, so the interpreter may
 * rely on those; the bytecode is for it to verify. */
#include <limits.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/code_parts.h"
#include "pyvm/objects/numbers/complex.h"

static int count_kinds(Text local_kinds, int kinds) {
    int count = 0;
    for (size_t index = 0; index < local_kinds.length; index++)
        count += (local_kinds.data[index] & kinds) != 0;
    return count;
}

const char *code_body_problem(const Code *parts, size_t bytecode_size, size_t name_count,
                              Text local_kinds) {
    if (parts->positional_only_count < 0 || parts->argument_count < parts->positional_only_count ||
        parts->keyword_only_count < 0 || parts->stack_size < 0 || parts->flags < 0 ||
        name_count != local_kinds.length)
        return "code: its counts are inconsistent";
    if (bytecode_size % 2 != 0 || bytecode_size > INT_MAX) return "code: co_code is malformed";
    int64_t parameters = (int64_t)parts->argument_count + parts->keyword_only_count +
                         !!(parts->flags & CO_VARARGS) + !!(parts->flags & CO_VARKEYWORDS);
    if (count_kinds(local_kinds, LOCAL_VARIABLE) < parameters)
        return "code: co_varnames is too small";
    return NULL;
}

static bool is_interned(Value name) {
    return is_exact_str(name) && as_str(name)->is_interned;
}

static Value interned_names(Value names) {
    ssize_t count = tuple_length(names), ready = 0;
    while (ready < count && is_interned(tuple_peek(names, ready)))
        ready++;
    if (ready == count && has_type(names, &tuple_type)) return retain(names);
    OWNED Value result = tuple_new(count);
    for (ssize_t index = 0; result && index < count; index++) {
        Value name = tuple_peek(names, index);
        if (!is_str(name))
            return raise_error(TypeError, "name tuples must contain only strings, not '%T'", name);
        Value exact = str_exact(name);
        if (!exact || !(tuple_items(result)[index] = str_intern_steal(exact))) return FAILURE;
    }
    return take(&result);
}

bool code_set_body(Code *code, const Code *parts) {
    Text kinds = bytes_text(parts->local_kinds);
    const char *problem = code_body_problem(code, (size_t)as_bytes(parts->bytecode)->length,
                                            (size_t)tuple_length(parts->local_names), kinds);
    if (problem) return raise_error(ValueError, "%s", problem);
    OWNED Value names = interned_names(parts->names);
    OWNED Value local_names = names ? interned_names(parts->local_names) : NULL;
    OWNED Value lines = local_names ? code_accept_line_table(code, parts->line_table) : NULL;
    if (!lines) return false;
    code->names = take(&names);
    code->local_names = take(&local_names);
    code->local_kinds = retain(parts->local_kinds);
    code->constants = retain(parts->constants);
    code->line_table = take(&lines);
    code->exception_table = retain(parts->exception_table);
    code->bytecode = retain(parts->bytecode);
    if (tuple_length(code->constants) > 0 && is_str(tuple_peek(code->constants, 0)))
        replace(&code->doc, tuple_peek(code->constants, 0));
    code->local_count = (int)kinds.length;
    code->free_count = count_kinds(kinds, LOCAL_FREE);
    return true;
}

Code *code_new_unloaded(const Code *parts) {
    Code *code = object_new(&code_type);
    if (!code) return NULL;
    /* Only constants put in by hand could lead back to it. */
    collector_untrack(&code->header);
    code->name = retain(parts->name);
    code->qualified_name = retain(parts->qualified_name);
    code->filename = retain(parts->filename);
    code->flags = parts->flags;
    code->argument_count = parts->argument_count;
    code->positional_only_count = parts->positional_only_count;
    code->keyword_only_count = parts->keyword_only_count;
    code->stack_size = parts->stack_size;
    code->first_line = parts->first_line;
    return code;
}

Value code_new(const Code *parts) {
    OWNED Code *code = code_new_unloaded(parts);
    if (!code || !code_set_body(code, parts)) return FAILURE;
    return as_value(take(&code));
}

/* The local names whose kind has one of these LocalKind bits. */
static Value code_names_of_kind(Code *code, int kinds) {
    if (!code_load(code)) return FAILURE;
    Text local_kinds = bytes_text(code->local_kinds);
    Value names = tuple_new(count_kinds(local_kinds, kinds));
    for (int index = 0, found = 0; names && index < code->local_count; index++)
        if (local_kinds.data[index] & kinds)
            tuple_items(names)[found++] = retain(tuple_peek(code->local_names, index));
    return names;
}

static Value code_repr(Value self) {
    const Code *code = as_code(self);
    return str_printf("<code object %U at %p, file \"%U\", line %d>", code->name, self,
                      code->filename, code->first_line ? code->first_line : -1);
}

static int constants_same(Value left, Value right);

static int tuples_same(Value left, Value right) {
    if (tuple_length(left) != tuple_length(right)) return 0;
    int same = 1;
    for (ssize_t index = 0; same == 1 && index < tuple_length(left); index++)
        same = constants_same(tuple_peek(left, index), tuple_peek(right, index));
    return same;
}

/* For equal sets: whether each item of one is the same as its equal in the other. */
static int equal_sets_same(Value left, Value right) {
    OWNED Value counterparts = dict_new();
    if (!counterparts) return -1;
    Value item;
    for (ssize_t position = 0; set_next(right, &position, &item);)
        if (!dict_set(counterparts, item, item)) return -1;
    int same = 1;
    for (ssize_t position = 0; same == 1 && set_next(left, &position, &item);) {
        Value counterpart = dict_peek(counterparts, item);
        same = counterpart ? constants_same(item, counterpart) : -error_pending();
    }
    return same;
}

/* Stricter than ==: types must agree throughout, and 0.0 is not -0.0. */
static int constants_same(Value left, Value right) {
    const Type *type = type_of(left);
    if (left == right || type != type_of(right)) return left == right;
    if (!stack_has_room(" in comparison")) return -1;
    if (type == &tuple_type) return tuples_same(left, right);
    int equal = value_equal(left, right);
    if (equal != 1) return equal;
    if (type == &frozenset_type) return equal_sets_same(left, right);
    if (type == &float_type) return signbit(float_value(left)) == signbit(float_value(right));
    if (type != &complex_type) return 1;
    Complex first = complex_value(left), second = complex_value(right);
    return signbit(first.real) == signbit(second.real) &&
           signbit(first.imag) == signbit(second.imag);
}

/* Everything that equality looks at, except the constants. */
static Value identifying_parts(Code *code) {
    if (!code_load(code)) return FAILURE;
    return TUPLE(code->name, small_int(code->first_line), small_int(code->flags),
                 small_int(code->argument_count), small_int(code->positional_only_count),
                 small_int(code->keyword_only_count), code->bytecode, code->names,
                 code->local_names, code->line_table, code->exception_table);
}

static Value code_compare(Value self, Value other, Relation relation) {
    if (!is_code(other) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    OWNED Value left = identifying_parts(as_code(self));
    OWNED Value right = left ? identifying_parts(as_code(other)) : NULL;
    int equal = right ? value_equal(left, right) : -1;
    if (equal == 1) equal = tuples_same(as_code(self)->constants, as_code(other)->constants);
    return equality_outcome(relation, equal);
}

static int64_t code_hash(Value self) {
    if (!stack_has_room(" while hashing")) return -1;
    OWNED Value parts = identifying_parts(as_code(self));
    OWNED Value all = parts ? TUPLE(parts, as_code(self)->constants) : NULL;
    return all ? value_hash(all) : -1;
}

#define BODY_GETTER(field)                                                                         \
    static Value code_get_##field(Value self) {                                                    \
        return code_load(as_code(self)) ? retain(as_code(self)->field) : FAILURE;                  \
    }

BODY_GETTER(bytecode)
BODY_GETTER(constants)
BODY_GETTER(names)
BODY_GETTER(line_table)
BODY_GETTER(exception_table)

static Value code_get_variable_names(Value self) {
    return code_names_of_kind(as_code(self), LOCAL_VARIABLE);
}

static Value code_get_cell_names(Value self) {
    return code_names_of_kind(as_code(self), LOCAL_CELL);
}

static Value code_get_free_names(Value self) {
    return code_names_of_kind(as_code(self), LOCAL_FREE);
}

static Value code_get_variable_count(Value self) {
    if (!code_load(as_code(self))) return FAILURE;
    return small_int(count_kinds(bytes_text(as_code(self)->local_kinds), LOCAL_VARIABLE));
}

static Value code_local_name(Value self, const Arg *args) {
    Code *code = as_code(self);
    if (!code_load(code)) return FAILURE;
    if (args[0].integer < 0 || args[0].integer >= code->local_count)
        return raise_error(IndexError, "tuple index out of range");
    return retain(tuple_peek(code->local_names, args[0].integer));
}

#define REPLACE_PARAMETERS                                                                         \
    "(*, co_argcount: int = ?, co_posonlyargcount: int = ?, co_kwonlyargcount: int = ?, "          \
    "co_nlocals: int = ?, co_stacksize: int = ?, co_flags: int = ?, co_code: bytes = ?, "          \
    "co_consts: tuple = ?, co_names: tuple = ?, co_varnames: tuple = ?, co_filename: str = ?, "    \
    "co_name: str = ?, co_qualname: str = ?, co_firstlineno: int = ?, co_linetable: bytes = ?, "   \
    "co_exceptiontable: bytes = ?, co_freevars: tuple = ?, co_cellvars: tuple = ?)"

static const NativeDef code_methods[] = {
    {"__new__(argcount: int, posonlyargcount: int, kwonlyargcount: int, nlocals: int, "
     "stacksize: int, flags: int, codestring: bytes, constants: tuple, names: tuple, "
     "varnames: tuple, filename: str, name: str, qualname: str, firstlineno: int, "
     "linetable: bytes, exceptiontable: bytes, freevars: tuple = (), cellvars: tuple = (), /)",
     code_create},
    {"replace" REPLACE_PARAMETERS, code_replace, "Return a copy with some fields changed."},
    {"__replace__" REPLACE_PARAMETERS, code_replace, "Return a copy with some fields changed."},
    {"co_lines()", code_lines, "Iterate over (start, end, line) for ranges of the bytecode."},
    {"co_positions()", code_positions, "Iterate over the source range of each word of bytecode."},
    {"_varname_from_oparg(oparg: int32)", code_local_name, "Return the name of a local slot."},
    {0},
};

static const PropertyDef code_properties[] = {
    {"co_code", code_get_bytecode},           {"_co_code_adaptive", code_get_bytecode},
    {"co_consts", code_get_constants},        {"co_names", code_get_names},
    {"co_linetable", code_get_line_table},    {"co_exceptiontable", code_get_exception_table},
    {"co_varnames", code_get_variable_names}, {"co_cellvars", code_get_cell_names},
    {"co_freevars", code_get_free_names},     {"co_nlocals", code_get_variable_count},
    {"co_lnotab", code_line_deltas},          {0},
};

static const MemberDef code_members[] = {
    {"co_name", offsetof(Code, name), MEMBER_VALUE},
    {"co_qualname", offsetof(Code, qualified_name), MEMBER_VALUE},
    {"co_filename", offsetof(Code, filename), MEMBER_VALUE},
    {"co_flags", offsetof(Code, flags), MEMBER_INT},
    {"co_argcount", offsetof(Code, argument_count), MEMBER_INT},
    {"co_posonlyargcount", offsetof(Code, positional_only_count), MEMBER_INT},
    {"co_kwonlyargcount", offsetof(Code, keyword_only_count), MEMBER_INT},
    {"co_stacksize", offsetof(Code, stack_size), MEMBER_INT},
    {"co_firstlineno", offsetof(Code, first_line), MEMBER_INT},
    {0},
};

DEFINE_TYPE(code_type) = {
    TYPE_HEADER("code"),
    .doc = "Compiled Python: bytecode, with the constants and names that it uses.",
    .flags = TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Code),
    .references = FIELDS(Code, name, image),
    .clear = interpreter_forget_code,
    .repr = code_repr,
    .hash = code_hash,
    .compare = code_compare,
    .methods = code_methods,
    .properties = code_properties,
    .members = code_members,
};
