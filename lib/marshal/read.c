/* Reading constants. References can make a small file stand for a huge or very deep tree, which
 * would swamp whatever walks it, so they count as what they stand for. After a problem, None takes
 * the place of each value. */
#include "lib/base/stack.h"
#include "lib/marshal/marshal.h"
#include "lib/unicode/utf8.h"

/* How many values references may add to those that are spelled out. */
enum { MAX_EXPANSION = 1 << 26 };

typedef struct Remembered {
    const Constant *value; /* NULL while it is being read */
    size_t size;           /* the values in it */
    int height;
} Remembered;

typedef struct Reader {
    MarshalReader *wire;
    Arena *arena;
    VECTOR(Remembered) remembered;
    size_t size, size_limit;
    int depth, deepest;
} Reader;

static const Constant *read_value(Reader *reader);

static const Constant *fail(Reader *reader, const char *problem) {
    marshal_fail(reader->wire, problem);
    return constant_none();
}

static const Constant *read_big(Reader *reader) {
    mpz_t value;
    mpz_init(value);
    marshal_read_big(reader->wire, value);
    const Constant *constant = constant_from_mpz(reader->arena, value);
    mpz_clear(value);
    return constant;
}

static const Constant *read_str(Reader *reader, MarshalTag tag) {
    Text text = marshal_read_text(reader->wire, tag);
    bool valid = tag == MARSHAL_STR || tag == MARSHAL_INTERNED
                     ? utf8_check(text, true).problem == UTF8_VALID
                     : utf8_ascii_prefix(text) == text.length;
    return valid ? constant_str(reader->arena, text)
                 : fail(reader, "bad marshal data (invalid string)");
}

static const Constant *read_container(Reader *reader, MarshalTag tag) {
    size_t count = marshal_read_size(reader->wire, tag);
    VECTOR(const Constant *) items = {0};
    while (items.count < count && !reader->wire->problem)
        VECTOR_PUSH(reader->arena, &items, read_value(reader));
    return tag == MARSHAL_FROZENSET && !reader->wire->problem
               ? constant_frozenset(reader->arena, items.items, items.count)
               : constant_tuple(reader->arena, items.items, items.count);
}

/* Gives an empty one in place of a value of another kind. */
static const Constant *expect(Reader *reader, const Constant *value, ConstantKind kind) {
    static const Constant empty = {CONSTANT_NONE, .text = {"", 0}};
    if (value->kind == kind) return value;
    fail(reader, "bad marshal data (a field of a code object has the wrong type)");
    return &empty;
}

static const Constant *read_field(Reader *reader, ConstantKind kind) {
    return expect(reader, read_value(reader), kind);
}

static const Text *read_names(Reader *reader, size_t *count) {
    const Constant *tuple = read_field(reader, CONSTANT_TUPLE);
    Text *names = ARENA_ARRAY(reader->arena, Text, tuple->count);
    for (size_t index = 0; index < tuple->count; index++)
        names[index] = expect(reader, tuple->items[index], CONSTANT_STR)->text;
    *count = tuple->count;
    return names;
}

static const Constant *read_code(Reader *reader) {
    CodeUnit *code = ARENA_NEW(reader->arena, CodeUnit);
    code->argument_count = marshal_read_int32(reader->wire);
    code->positional_only_count = marshal_read_int32(reader->wire);
    code->keyword_only_count = marshal_read_int32(reader->wire);
    code->stack_size = marshal_read_int32(reader->wire);
    code->flags = marshal_read_int32(reader->wire);
    code->bytecode = read_field(reader, CONSTANT_BYTES)->text;
    const Constant *constants = read_field(reader, CONSTANT_TUPLE);
    code->constants = constants->items;
    code->constant_count = constants->count;
    code->names = read_names(reader, &code->name_count);
    code->local_names = read_names(reader, &code->local_count);
    Text kinds = read_field(reader, CONSTANT_BYTES)->text;
    code->local_kinds = (const uint8_t *)kinds.data;
    code->filename = read_field(reader, CONSTANT_STR)->text;
    code->name = read_field(reader, CONSTANT_STR)->text;
    code->qualified_name = read_field(reader, CONSTANT_STR)->text;
    code->first_line = marshal_read_int32(reader->wire);
    code->line_table = read_field(reader, CONSTANT_BYTES)->text;
    code->exception_table = read_field(reader, CONSTANT_BYTES)->text;
    if (kinds.length != code->local_count || code->bytecode.length % 2)
        return fail(reader, "bad marshal data (a field of a code object has the wrong size)");
    return constant_code(reader->arena, code);
}

static void reach_depth(Reader *reader, int depth) {
    if (depth > reader->deepest) reader->deepest = depth;
    if (depth > MARSHAL_MAX_DEPTH || stack_is_low()) fail(reader, "recursion limit exceeded");
}

static const Constant *read_reference(Reader *reader) {
    uint32_t number = (uint32_t)marshal_read_int32(reader->wire);
    if (number >= reader->remembered.count || !reader->remembered.items[number].value)
        return fail(reader, "bad marshal data (invalid reference)");
    Remembered *remembered = &reader->remembered.items[number];
    reach_depth(reader, reader->depth + remembered->height);
    reader->size += remembered->size;
    if (reader->size > reader->size_limit)
        return fail(reader, "bad marshal data (references stand for too many values)");
    return remembered->value;
}

static const Constant *read_tagged(Reader *reader, MarshalTag tag) {
    MarshalReader *wire = reader->wire;
    Arena *arena = reader->arena;
    switch (tag) {
    case MARSHAL_NONE: return constant_none();
    case MARSHAL_FALSE:
    case MARSHAL_TRUE: return constant_bool(tag == MARSHAL_TRUE);
    case MARSHAL_ELLIPSIS: return constant_ellipsis();
    case MARSHAL_INT32: return constant_int(arena, marshal_read_int32(wire));
    case MARSHAL_INT64: return constant_int(arena, marshal_read_int64(wire));
    case MARSHAL_BIG_INT: return read_big(reader);
    case MARSHAL_TEXT_FLOAT:
    case MARSHAL_FLOAT: return constant_float(arena, marshal_read_real(wire, tag));
    case MARSHAL_TEXT_COMPLEX:
    case MARSHAL_COMPLEX: {
        double real = marshal_read_real(wire, tag);
        return constant_complex(arena, (Complex){real, marshal_read_real(wire, tag)});
    }
    case MARSHAL_BYTES: return constant_bytes(arena, marshal_read_text(wire, tag));
    case MARSHAL_STR:
    case MARSHAL_INTERNED:
    case MARSHAL_ASCII:
    case MARSHAL_ASCII_INTERNED:
    case MARSHAL_SHORT_ASCII:
    case MARSHAL_SHORT_ASCII_INTERNED: return read_str(reader, tag);
    case MARSHAL_TUPLE:
    case MARSHAL_SHORT_TUPLE:
    case MARSHAL_FROZENSET: return read_container(reader, tag);
    case MARSHAL_CODE: return read_code(reader);
    case MARSHAL_REFERENCE: return read_reference(reader);
    case MARSHAL_LIST:
    case MARSHAL_DICT:
    case MARSHAL_SET: return fail(reader, "bad marshal data (a constant is mutable)");
    default: return fail(reader, "bad marshal data (unknown type code)");
    }
}

static const Constant *read_remembered(Reader *reader, MarshalTag tag) {
    size_t number = reader->remembered.count, size_before = reader->size;
    int deepest_before = reader->deepest;
    VECTOR_PUSH(reader->arena, &reader->remembered, (Remembered){0});
    reader->deepest = reader->depth;
    const Constant *value = read_tagged(reader, tag);
    reader->remembered.items[number] =
        (Remembered){value, reader->size - size_before, reader->deepest - reader->depth};
    reach_depth(reader, deepest_before);
    return value;
}

static const Constant *read_value(Reader *reader) {
    reader->size++;
    reach_depth(reader, ++reader->depth);
    unsigned byte = marshal_read_byte(reader->wire);
    const Constant *value = byte & MARSHAL_REMEMBER
                                ? read_remembered(reader, byte - MARSHAL_REMEMBER)
                                : read_tagged(reader, byte);
    reader->depth--;
    return value;
}

const Constant *marshal_read_constant(MarshalReader *wire, Diagnostics *diagnostics) {
    Reader reader = {wire, diagnostics->arena};
    reader.size_limit = (size_t)(wire->limit - wire->next) + MAX_EXPANSION;
    const Constant *value = read_value(&reader);
    if (!wire->problem) return value;
    diagnostics_error(diagnostics, wire->truncated ? DIAGNOSTIC_EOF_ERROR : DIAGNOSTIC_VALUE_ERROR,
                      NO_SPAN, "%s", wire->problem);
    return NULL;
}
