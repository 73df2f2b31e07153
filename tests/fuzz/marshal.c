/* Fuzzes the readers of the marshal format. What the tools read goes through each view of pydis and
 * is written again. What the VM loads lazily must equal what it loads at once. */
#include <stdlib.h>

#include "lib/code/json.h"
#include "lib/marshal/marshal.h"
#include "pydis/graph.h"
#include "pydis/listing.h"
#include "pyvm/interp/interpreter.h"
#include "pyvm/objects/lifecycle/lifecycle.h"
#include "pyvm/objects/marshal/image.h"
#include "tests/fuzz/machine.h"
#include "tests/fuzz/mutate_code.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    machine_start("-c", "import gc; gc.freeze()", NULL);
    return 0;
}

static void show_code(Arena *arena, const CodeUnit *code) {
    Output output = {.descriptor = -1};
    listing_write(&output, arena, code, &(ListingOptions){true, true, true, true});
    graph_write(&output, arena, code);
    Diagnostics diagnostics = {arena};
    if (!code_write_json(&(JsonWriter){&output.buffer}, code, &diagnostics) && !diagnostics.error)
        abort();
    buffer_free(&output.buffer);
}

static void check_writes_back(Arena *arena, const Constant *value) {
    Diagnostics diagnostics = {arena};
    Buffer written = {.arena = arena};
    if (!marshal_write_constant(&written, value, &diagnostics)) return;
    MarshalReader reader = marshal_reader(buffer_text(&written));
    if (!marshal_read_constant(&reader, &diagnostics)) abort();
}

static void read_as_tools_do(Text data) {
    Arena arena = {0};
    Diagnostics diagnostics = {&arena};
    MarshalReader reader = marshal_reader(data);
    const Constant *value = marshal_read_constant(&reader, &diagnostics);
    if (!value && !diagnostics.error) abort();
    if (value) check_writes_back(&arena, value);
    if (value && value->kind == CONSTANT_CODE) show_code(&arena, value->code);
    arena_free(&arena);
}

/* Only code at the top is scanned, so the first item of a tuple is decoded at once. */
static Value load_at_once(Text data) {
    SCOPED_BUFFER wrapped = {0};
    buffer_append(&wrapped, (uint8_t[]){MARSHAL_SHORT_TUPLE, 1}, 2);
    buffer_append_text(&wrapped, data);
    OWNED Value tuple = marshal_load(buffer_text(&wrapped), &(MarshalOptions){0});
    return tuple ? retain(tuple_peek(tuple, 0)) : FAILURE;
}

/* Version 2 has no references, so equal values give equal bytes. Writing decodes every body. */
static void check_agrees_with_whole(Value lazy, Text data) {
    const MarshalOptions plain = {.version = 2};
    OWNED Value whole = load_at_once(data);
    OWNED Value expected = whole ? marshal_dump(whole, &plain) : NULL;
    OWNED Value found = expected ? marshal_dump(lazy, &plain) : NULL;
    if (!found) machine_fail();
    if (value_equal(found, expected) != 1) abort();
}

static void use(Value value) {
    release(marshal_dump(value, &(MarshalOptions){.version = 4}));
    error_clear();
    if (value_hash(value) == -1) error_clear();
    if (is_code(value) && !interpreter_verify(value)) error_clear();
}

static void read_as_vm_does(Text data) {
    OWNED Value value = marshal_load(data, &(MarshalOptions){0});
    if (!value == !error_pending()) abort();
    if (!value) return error_clear();
    if (is_code(value) && as_code(value)->image) check_agrees_with_whole(value, data);
    use(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text text = {(const char *)data, size};
    read_as_tools_do(text);
    read_as_vm_does(text);
    collector_collect(GENERATION_OLD);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    size_t edited = seed % 4 ? 0 : mutate_code(data, size, capacity, seed);
    return edited ? edited : LLVMFuzzerMutate(data, size, capacity);
}
