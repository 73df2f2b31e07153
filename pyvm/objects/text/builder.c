/* The builder. Its heap block starts with room for an object's header and has room for a closing
 * zero, so that finishing only trims it. */
#include "pyvm/objects/text/builder.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/storage.h"

enum { HEADER_SIZE = sizeof(Str) };
/* Room for the little that tends to follow a long piece, such as a closing quote. */
enum { SLACK = 64 };
static_assert(sizeof(Bytes) == HEADER_SIZE, "one block must suit both types");

static bool is_on_heap(const Builder *builder) {
    return builder->data != builder->storage;
}

static size_t block_size(ssize_t capacity, int width) {
    return HEADER_SIZE + (size_t)(capacity + 1) * (size_t)width;
}

void builder_free_block(Builder *builder) {
    memory_free(builder->data - HEADER_SIZE);
}

/* With no room left, every later append comes to `builder_grow` and is dropped there. */
static COLD bool fail(Builder *builder) {
    error_catch(MemoryError);
    builder->failed = true;
    builder->capacity = builder->length;
    return false;
}

static bool move_to_block(Builder *builder, ssize_t capacity, int width) {
    bool in_place = is_on_heap(builder) && width == builder->width;
    uint8_t *block =
        memory_resize(in_place ? builder->data - HEADER_SIZE : NULL, block_size(capacity, width));
    if (!block) return fail(builder);
    if (!in_place) {
        span_copy(block + HEADER_SIZE, width, builder_span(builder));
        builder_free(builder);
    }
    builder->data = block + HEADER_SIZE;
    builder->capacity = capacity;
    builder->width = (uint8_t)width;
    return true;
}

static void widen_in_storage(Builder *builder, int width) {
    for (ssize_t index = builder->length - 1; index >= 0; index--)
        unit_write(builder->data, width, index, unit_read(builder->data, builder->width, index));
    builder->width = (uint8_t)width;
    builder->capacity = (ssize_t)sizeof builder->storage / width;
}

bool builder_grow(Builder *builder, ssize_t extra, uint32_t largest) {
    if (builder->failed) return false;
    if (extra > MAX_TEXT_LENGTH - builder->length) return fail(builder);
    uint32_t ceiling = largest > builder->ceiling ? ceiling_of(largest) : builder->ceiling;
    int width = ceiling_width(ceiling);
    ssize_t needed = builder->length + extra;
    if (!is_on_heap(builder) && needed * width <= (ssize_t)sizeof builder->storage) {
        if (width != builder->width) widen_in_storage(builder, width);
    } else if (needed > builder->capacity || width != builder->width) {
        ssize_t roomy = builder->capacity * (needed > builder->capacity ? 2 : 1);
        if (!move_to_block(builder, needed > roomy ? needed + SLACK : roomy, width)) return false;
    }
    builder->ceiling = ceiling;
    return true;
}

static Value copy_out(const Builder *builder) {
    if (LIKELY(builder->ceiling == CEILING_ASCII))
        return str_from_ascii((const char *)builder->data, builder->length);
    Span span = builder_span(builder);
    if (builder->family != FAMILY_STR || span.length < 2) return span_value(span);
    Value string = str_new(span.length, builder->ceiling);
    if (string) copy_bytes(as_str(string)->data, span.data, (size_t)span.length * span.width);
    return string;
}

static bool is_nearly_full(const Builder *builder) {
    return builder->capacity - builder->length <= SLACK;
}

static Value adopt_block(Builder *builder) {
    void *block = builder->data - HEADER_SIZE;
    if (!is_nearly_full(builder))
        block = memory_resize(block, block_size(builder->length, builder->width));
    if (!block) return FAILURE;
    builder->data = builder->storage;
    if (builder->family == FAMILY_BYTES) return bytes_initialize(block, builder->length);
    return str_initialize(block, builder->length, builder->ceiling);
}

/* malloc maps a large block afresh each time, until it has seen one as large freed whole. Trimming
 * the block would hide its size, and the page faults cost several times what a copy does. */
static bool is_worth_adopting(const Builder *builder) {
    enum { LEAST_MAPPED = 128 << 10, MOST_COPIED = 8 << 20 };
    size_t size = block_size(builder->capacity, builder->width);
    if (!is_on_heap(builder) || builder->family == FAMILY_BYTEARRAY || builder->length < 2)
        return false;
    return is_nearly_full(builder) || size < LEAST_MAPPED || size > MOST_COPIED;
}

Value builder_finish(Builder *builder) {
    Value result;
    if (UNLIKELY(builder->failed))
        result = error_pending() ? FAILURE : raise_memory_error();
    else if (is_worth_adopting(builder))
        result = adopt_block(builder);
    else
        result = copy_out(builder);
    builder_free(builder);
    builder_start(builder, builder->family);
    return result;
}

void builder_append_units(Builder *builder, const uint8_t *data, ssize_t length, int width,
                          bool is_ascii) {
    Span span = {data, length, (uint8_t)width, is_ascii};
    builder_append_under(builder, span,
                         span_storage_ceiling(span) <= builder->ceiling ? 0 : span_ceiling(span));
}

bool builder_append_steal(Builder *builder, Value piece) {
    if (!piece) return false;
    Span span = span_of(piece);
    builder_append_under(builder, span, span_storage_ceiling(span));
    release(piece);
    return !builder->failed || raise_memory_error();
}

void builder_append_repeated(Builder *builder, uint32_t character, ssize_t count) {
    if (count <= 0 || !builder_reserve(builder, count, character)) return;
    units_fill(builder_end(builder), builder->width, character, count);
    builder->length += count;
}

int decimal_length(int64_t number) {
    static const uint64_t powers[] = {0,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                      1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    int at_least = (64 - __builtin_clzll(size | 1)) * 1233 >> 12; /* 1233 / 4096 is log10(2) */
    return at_least + (size >= powers[at_least]) + (number < 0);
}

void decimal_write(uint8_t *end, int64_t number) {
#define TENS(digit)                                                                                \
    digit "0" digit "1" digit "2" digit "3" digit "4" digit "5" digit "6" digit "7" digit          \
          "8" digit "9"
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");
#undef TENS
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    for (; rest >= 100; rest /= 100)
        memcpy(end -= 2, pairs + rest % 100 * 2, 2);
    *--end = (uint8_t)pairs[2 * rest + 1];
    if (rest >= 10) *--end = (uint8_t)pairs[2 * rest];
    if (number < 0) end[-1] = '-';
}

void builder_append_integer(Builder *builder, int64_t number) {
    int length = decimal_length(number);
    if (!builder_reserve(builder, length, 0)) return;
    uint8_t digits[24];
    decimal_write((builder->width == 1 ? builder_end(builder) : digits) + length, number);
    if (builder->width > 1) units_convert(builder_end(builder), builder->width, digits, length, 1);
    builder->length += length;
}
