/* The two tables beside the heap: interned strings, and the UTF-8 forms of strings that are not
 * ASCII. Neither keeps a string alive; a flag in the string says that it must be taken out. */
#include "lib/base/reserve.h"
#include "lib/unicode/utf8.h"
#include "pyvm/memory/address_table.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/hash.h"
#include "pyvm/objects/text/storage.h"

typedef struct Slot {
    uint64_t hash;
    Value item; /* NULL in a free slot */
} Slot;

/* Linear probing, at most two thirds full, with no tombstones. */
typedef struct Table {
    Slot *slots;
    size_t mask, count;
} Table;

enum { FIRST_CAPACITY = 256, SMALL_CAPACITY = 4096, RESERVE_SIZE = 8192 };

static Slot no_slots[1];
static Table interned = {no_slots};
static AddressTable utf8_forms;

static void table_place(Table *table, Slot slot) {
    size_t at = slot.hash & table->mask;
    while (table->slots[at].item)
        at = (at + 1) & table->mask;
    table->slots[at] = slot;
}

static bool table_resize(Table *table, size_t capacity) {
    Table resized = {memory_allocate_zeroed(capacity * sizeof(Slot)), capacity - 1, table->count};
    if (!resized.slots) return false;
    for (size_t at = 0; at <= table->mask; at++) {
        if (table->slots[at].item) table_place(&resized, table->slots[at]);
    }
    if (table->slots != no_slots) memory_free(table->slots);
    *table = resized;
    return true;
}

static bool table_grow(Table *table) {
    size_t factor = table->mask < SMALL_CAPACITY ? 4 : 2;
    return table_resize(table, table->mask ? (table->mask + 1) * factor : FIRST_CAPACITY);
}

/* If there is no memory for that, the table stays as it is. */
static COLD void table_shrink(Table *table) {
    Value pending = error_take();
    table_resize(table, (table->mask + 1) / 4);
    error_restore_steal(pending);
}

static bool table_add(Table *table, Slot slot) {
    if (table->count * 3 >= table->mask * 2 && !table_grow(table)) return false;
    table_place(table, slot);
    table->count++;
    return true;
}

/* Later slots move back into the gap unless that would put them before their home. */
static void table_remove(Table *table, size_t gap) {
    for (size_t at = (gap + 1) & table->mask; table->slots[at].item; at = (at + 1) & table->mask) {
        size_t from_home = (at - table->slots[at].hash) & table->mask;
        if (from_home < ((at - gap) & table->mask)) continue;
        table->slots[gap] = table->slots[at];
        gap = at;
    }
    table->slots[gap].item = NULL;
    if (--table->count == table->mask / 16 && table->count > SMALL_CAPACITY) table_shrink(table);
}

bool str_remember_utf8_steal(Value string, Value bytes) {
    if (!bytes || !address_table_set(&utf8_forms, string, bytes)) {
        release(bytes);
        return false;
    }
    as_str(string)->has_utf8 = true;
    return true;
}

Value str_remembered_utf8_peek(Value string) {
    return address_table_get(&utf8_forms, string);
}

void str_forget(Value string) {
    Str *self = as_str(string);
    if (self->has_utf8) release(address_table_remove(&utf8_forms, string));
    if (self->is_interned) {
        size_t at = (size_t)self->hash & interned.mask;
        while (interned.slots[at].item != string)
            at = (at + 1) & interned.mask;
        table_remove(&interned, at);
    }
    self->has_utf8 = self->is_interned = false;
}

/* The empty string and those of one byte are static, and not in the table. */
static Value static_str_peek(const uint8_t *data, ssize_t length) {
    return length ? as_value(&single_character_strs[*data]) : EMPTY_STR;
}

/* The next string from `*at` on that has this hash, or NULL. */
static ALWAYS_INLINE Value next_candidate_peek(size_t *at, int64_t hash) {
    for (;;) {
        Slot slot = interned.slots[(*at)++ & interned.mask];
        if (!slot.item || slot.hash == (uint64_t)hash) return slot.item;
    }
}

static Value add_interned_steal(Value string, int64_t hash) {
    if (!string || !table_add(&interned, (Slot){(uint64_t)hash, string})) {
        release(string);
        return FAILURE;
    }
    as_str(string)->hash = hash;
    as_str(string)->is_interned = true;
    return string;
}

Value str_intern_steal(Value string) {
    if (!string || as_str(string)->is_interned) return string;
    OWNED Value given = string;
    if (str_length(string) <= 1 && as_str(string)->width == 1)
        return retain(static_str_peek(as_str(string)->data, str_length(string)));
    int64_t hash = str_hash(string);
    size_t at = (size_t)hash;
    for (Value known; (known = next_candidate_peek(&at, hash));)
        if (str_equal(known, string)) return retain(known);
    return add_interned_steal(str_exact(string), hash);
}

Value str_intern_text(Text text) {
    ssize_t length = (ssize_t)text.length;
    int64_t hash = hash_bytes(text.data, text.length);
    size_t at = (size_t)hash;
    for (Value known; (known = next_candidate_peek(&at, hash));)
        if (as_str(known)->is_ascii && str_length(known) == length &&
            memcmp(as_str(known)->data, text.data, text.length) == 0)
            return retain(known);
    if (utf8_ascii_prefix(text) < text.length) return str_intern_steal(str_from_text(text));
    if (length <= 1) return retain(static_str_peek((const uint8_t *)text.data, length));
    return add_interned_steal(str_from_ascii(text.data, length), hash);
}

Value str_intern_string(const char *string) {
    return str_intern_text(text_from_string(string));
}

/* The code that handles a MemoryError may need a constant for the first time. */
static Value intern_from_reserve(Text ascii) {
    static _Alignas(Str) char reserve[RESERVE_SIZE];
    static size_t used;
    size_t size = round_to_word(sizeof(Str) + ascii.length + 1);
    if (size > sizeof reserve - used || interned.count + 1 >= interned.mask)
        die_for_lack_of_memory();
    Str *string = (Str *)(reserve + used);
    used += size;
    *string = (Str){STATIC_OBJECT(&str_type),
                    .length = (int64_t)ascii.length,
                    .width = 1,
                    .is_ascii = true,
                    .is_interned = true,
                    .hash = hash_bytes(ascii.data, ascii.length)};
    memcpy(string->data, ascii.data, ascii.length);
    table_place(&interned, (Slot){(uint64_t)string->hash, as_value(string)});
    interned.count++;
    return as_value(string);
}

Value str_intern_forever(Value *cache, const char *ascii) {
    Value pending = error_take();
    Value string = str_intern_string(ascii);
    error_restore_steal(pending);
    if (!string) string = intern_from_reserve(text_from_string(ascii));
    as_object(string)->count = IMMORTAL_COUNT;
    *cache = string;
    return string;
}

size_t str_interned_count(void) {
    return interned.count;
}
