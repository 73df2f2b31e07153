/* Writing constants. Only a value that is referred to gets MARSHAL_REMEMBER, so that readers keep
 * few. Which those are is known only at the end, when the tags and references are patched. */
#include "lib/base/ascii.h"
#include "lib/base/spread.h"
#include "lib/base/stack.h"
#include "lib/marshal/marshal.h"

/* A value that has been written. */
typedef struct Written {
    Constant value;
    size_t offset;
    uint32_t hash;
    uint32_t number; /* until the end, only whether it is referred to */
    bool interned;
} Written;

typedef struct Writer {
    Buffer *out;
    Arena *arena;
    VECTOR(Written) written;
    VECTOR(size_t) references; /* offsets of indexes into `written` */
    uint32_t *slots;           /* an index into `written`, plus one */
    size_t slot_count;
    int depth;
    bool too_deep, too_large;
} Writer;

static void grow_slots(Writer *writer) {
    writer->slot_count = writer->slot_count ? 4 * writer->slot_count : 256;
    writer->slots = ARENA_ARRAY(writer->arena, uint32_t, writer->slot_count);
    for (size_t index = 0; index < writer->written.count; index++) {
        size_t slot = writer->written.items[index].hash;
        while (writer->slots[slot &= writer->slot_count - 1])
            slot++;
        writer->slots[slot] = (uint32_t)index + 1;
    }
}

/* Writes a reference if the value was written before. Otherwise notes that it is about to be. */
static bool write_reference(Writer *writer, const Constant *value, bool interned) {
    if (2 * writer->written.count >= writer->slot_count) grow_slots(writer);
    uint32_t hash = hash_spread((uint64_t)constant_hash(value));
    size_t slot = hash;
    for (; writer->slots[slot &= writer->slot_count - 1]; slot++) {
        uint32_t index = writer->slots[slot] - 1;
        Written *earlier = &writer->written.items[index];
        if (earlier->hash != hash || earlier->interned != interned ||
            !constant_same(&earlier->value, value))
            continue;
        earlier->number = 1;
        buffer_append_byte(writer->out, MARSHAL_REFERENCE);
        VECTOR_PUSH(writer->arena, &writer->references, writer->out->length);
        marshal_write_int32(writer->out, (int32_t)index);
        return true;
    }
    VECTOR_PUSH(writer->arena, &writer->written,
                (Written){*value, writer->out->length, hash, 0, interned});
    writer->slots[slot] = (uint32_t)writer->written.count;
    return false;
}

static void patch_references(Writer *writer) {
    char *data = writer->out->data;
    uint32_t count = 0;
    for (size_t index = 0; index < writer->written.count; index++) {
        Written *written = &writer->written.items[index];
        if (!written->number) continue;
        written->number = count++;
        data[written->offset] |= (char)MARSHAL_REMEMBER;
    }
    for (size_t at = 0; at < writer->references.count; at++) {
        uint32_t index;
        memcpy(&index, data + writer->references.items[at], sizeof index);
        memcpy(data + writer->references.items[at], &writer->written.items[index].number,
               sizeof index);
    }
}

static void write_str(Writer *writer, Text text, bool interned) {
    writer->too_large |= text.length > INT32_MAX;
    if (!write_reference(writer, &(Constant){CONSTANT_STR, .text = text}, interned))
        marshal_write_str(writer->out, text, interned);
}

static void write_bytes(Writer *writer, Text bytes) {
    writer->too_large |= bytes.length > INT32_MAX;
    marshal_write_text(writer->out, MARSHAL_BYTES, bytes);
}

static void start_tuple(Writer *writer, size_t count) {
    marshal_write_size(writer->out, count <= UINT8_MAX ? MARSHAL_SHORT_TUPLE : MARSHAL_TUPLE,
                       count);
}

static void write_names(Writer *writer, const Text *names, size_t count) {
    start_tuple(writer, count);
    for (size_t index = 0; index < count; index++)
        write_str(writer, names[index], true);
}

static void write_value(Writer *writer, const Constant *constant);

static void write_items(Writer *writer, const Constant *const *items, size_t count) {
    writer->too_deep |= ++writer->depth >= MARSHAL_MAX_DEPTH || stack_is_low();
    for (size_t index = 0; index < count && !writer->too_deep; index++)
        write_value(writer, items[index]);
    writer->depth--;
}

static void write_code(Writer *writer, const CodeUnit *code) {
    Buffer *out = writer->out;
    buffer_append_byte(out, MARSHAL_CODE);
    int32_t numbers[] = {code->argument_count, code->positional_only_count,
                         code->keyword_only_count, code->stack_size, code->flags};
    buffer_append(out, numbers, sizeof numbers);
    write_bytes(writer, code->bytecode);
    start_tuple(writer, code->constant_count);
    writer->depth++;
    write_items(writer, code->constants, code->constant_count);
    writer->depth--;
    write_names(writer, code->names, code->name_count);
    write_names(writer, code->local_names, code->local_count);
    write_bytes(writer, (Text){(const char *)code->local_kinds, code->local_count});
    write_str(writer, code->filename, true);
    write_str(writer, code->name, true);
    write_str(writer, code->qualified_name, true);
    marshal_write_int32(out, code->first_line);
    write_bytes(writer, code->line_table);
    write_bytes(writer, code->exception_table);
}

static bool looks_like_name(Text text) {
    for (size_t at = 0; at < text.length; at++)
        if (!ascii_is_alphanumeric(text.data[at]) && text.data[at] != '_') return false;
    return true;
}

/* Whether Python would make two objects for two copies of it. Code is never shared. */
static bool is_worth_sharing(const Constant *constant) {
    switch (constant->kind) {
    case CONSTANT_NONE:
    case CONSTANT_BOOL:
    case CONSTANT_ELLIPSIS:
    case CONSTANT_STR: /* write_str() sees to it */
    case CONSTANT_CODE: return false;
    case CONSTANT_INT: return constant->integer < -5 || constant->integer > 256;
    case CONSTANT_TUPLE: return constant->count > 0;
    case CONSTANT_FLOAT: return constant->real == constant->real;
    default: return true;
    }
}

static void write_value(Writer *writer, const Constant *constant) {
    Buffer *out = writer->out;
    if (is_worth_sharing(constant) && write_reference(writer, constant, false)) return;
    switch (constant->kind) {
    case CONSTANT_NONE: buffer_append_byte(out, MARSHAL_NONE); break;
    case CONSTANT_BOOL:
        buffer_append_byte(out, constant->integer ? MARSHAL_TRUE : MARSHAL_FALSE);
        break;
    case CONSTANT_ELLIPSIS: buffer_append_byte(out, MARSHAL_ELLIPSIS); break;
    case CONSTANT_INT: marshal_write_integer(out, constant->integer); break;
    case CONSTANT_BIG_INT: marshal_write_big(out, constant->big); break;
    case CONSTANT_FLOAT:
        buffer_append_byte(out, MARSHAL_FLOAT);
        marshal_write_real(out, constant->real);
        break;
    case CONSTANT_COMPLEX:
        buffer_append_byte(out, MARSHAL_COMPLEX);
        marshal_write_real(out, constant->complex_number.real);
        marshal_write_real(out, constant->complex_number.imag);
        break;
    case CONSTANT_STR: write_str(writer, constant->text, looks_like_name(constant->text)); break;
    case CONSTANT_BYTES: write_bytes(writer, constant->text); break;
    case CONSTANT_TUPLE:
        start_tuple(writer, constant->count);
        write_items(writer, constant->items, constant->count);
        break;
    case CONSTANT_FROZENSET:
        marshal_write_size(out, MARSHAL_FROZENSET, constant->count);
        write_items(writer, constant->items, constant->count);
        break;
    case CONSTANT_CODE: write_code(writer, constant->code); break;
    }
}

bool marshal_write_constant(Buffer *out, const Constant *constant, Diagnostics *diagnostics) {
    Writer writer = {out, diagnostics->arena};
    write_value(&writer, constant);
    if (out->failed)
        return diagnostics_error(diagnostics, DIAGNOSTIC_MEMORY_ERROR, NO_SPAN, "out of memory");
    if (writer.too_deep || writer.too_large)
        return diagnostics_error(diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN,
                                 "object too %s to marshal",
                                 writer.too_deep ? "deeply nested" : "large");
    patch_references(&writer);
    return true;
}
