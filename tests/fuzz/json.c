/* Fuzzes the readers of the stages' JSON, and the stages that follow. The seeds choose the form.
 * Most changes of bytes only break the JSON, so most mutations are edits such as jq would make. */
#include <stdlib.h>

#include "lib/driver/input.h"
#include "pycomp/stage.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Diagnostics diagnostics = {&arena};
    Input input = input_from("-", text_copy(&arena, (Text){(const char *)data, size}));
    Job job = {&arena, &diagnostics, &(Settings){"exec"}};
    InputResult result = input_read(&input, &PYCOMP_STAGE, &job);
    bool failed =
        result == INPUT_FAILED || (result == INPUT_READ && !job_advance(&job, &PYCOMP_STAGE));
    if (failed && !diagnostics.error) abort();
    input_free(&input);
    arena_free(&arena);
    return 0;
}

/* An item of an array, or a member of an object. */
typedef struct Slot {
    json_t *parent, *value;
    const char *key;
    size_t index;
} Slot;

typedef VECTOR(Slot) Slots;

static void list_slots(Arena *arena, Slots *slots, json_t *parent) {
    Slot slot = {parent};
    json_array_foreach(parent, slot.index, slot.value) {
        VECTOR_PUSH(arena, slots, slot);
        list_slots(arena, slots, slot.value);
    }
    json_object_foreach(parent, slot.key, slot.value) {
        VECTOR_PUSH(arena, slots, slot);
        list_slots(arena, slots, slot.value);
    }
}

static bool are_alike(Slot a, Slot b) {
    if (a.key && b.key) return strcmp(a.key, b.key) == 0;
    return json_is_object(a.value) && json_is_object(b.value);
}

/* Removes a value, or puts a copy of another in its place or before it. */
static void edit(const Slots *slots, unsigned seed) {
    Slot target = slots->items[rand_r(&seed) % slots->count], model = target;
    for (int tries = 0; tries < 50 && (model.value == target.value || !are_alike(model, target));
         tries++)
        model = slots->items[rand_r(&seed) % slots->count];
    json_t *copy = json_deep_copy(model.value);
    int choice = rand_r(&seed) % 4;
    if (target.key) {
        choice ? json_object_set(target.parent, target.key, copy)
               : json_object_del(target.parent, target.key);
        return;
    }
    if (choice != 1) json_array_remove(target.parent, target.index);
    if (choice != 0) json_array_insert(target.parent, target.index, copy);
}

/* Empty if the input is not JSON. */
static Text edited(Arena *arena, Text input, unsigned seed) {
    json_use_arena(arena);
    Diagnostics diagnostics = {arena};
    JsonStream stream = {input};
    json_t *values = json_array(), *value;
    while (!json_stream_at_end(&stream) && (value = json_stream_next(&stream, &diagnostics)))
        json_array_append(values, value);
    Slots slots = {0};
    list_slots(arena, &slots, values);
    if (slots.count > 0) edit(&slots, seed);
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < json_array_size(values); i++)
        buffer_format(&out, "%s\n",
                      json_dumps(json_array_get(values, i), JSON_COMPACT | JSON_ENCODE_ANY));
    return buffer_text(&out);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Arena arena = {0};
    Text result = seed % 4 ? edited(&arena, (Text){(const char *)data, size}, seed) : TEXT("");
    bool fits = result.length > 0 && result.length <= capacity;
    if (fits) memcpy(data, result.data, result.length);
    arena_free(&arena);
    return fits ? result.length : LLVMFuzzerMutate(data, size, capacity);
}
