/* The builder. Its heap block starts with room for an object's header and has room for a closing
 * zero, so that finishing only trims it. */
#include "pyvm/objects/text/builder.h"

#include "lib/unicode/utf8.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/storage.h"

enum { HEADER_SIZE = sizeof(Str) };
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
        if (!move_to_block(builder, needed > roomy ? needed : roomy, width)) return false;
    }
    builder->ceiling = ceiling;
    return true;
}

static Value copy_out(const Builder *builder) {
    Span span = builder_span(builder);
    if (builder->family != FAMILY_STR || span.length < 2) return span_value(span);
    Value string = str_new(span.length, builder->ceiling);
    if (string) copy_bytes(as_str(string)->data, span.data, (size_t)span.length * span.width);
    return string;
}

static Value adopt_block(Builder *builder) {
    void *block =
        memory_resize(builder->data - HEADER_SIZE, block_size(builder->length, builder->width));
    if (!block) return FAILURE;
    builder->data = builder->storage;
    if (builder->family == FAMILY_BYTES) return bytes_initialize(block, builder->length);
    return str_initialize(block, builder->length, builder->ceiling);
}

Value builder_finish(Builder *builder) {
    Value result;
    if (UNLIKELY(builder->failed))
        result = error_pending() ? FAILURE : raise_memory_error();
    else if (is_on_heap(builder) && builder->family != FAMILY_BYTEARRAY && builder->length > 1)
        result = adopt_block(builder);
    else
        result = copy_out(builder);
    builder_free(builder);
    builder_start(builder, builder->family);
    return result;
}

bool builder_append_steal(Builder *builder, Value piece) {
    if (!piece) return false;
    Span span = span_of(piece);
    builder_append_under(builder, span, span_storage_ceiling(span));
    release(piece);
    return true;
}

void builder_append_repeated(Builder *builder, uint32_t character, ssize_t count) {
    if (count <= 0 || !builder_reserve(builder, count, character)) return;
    units_fill(builder_end(builder), builder->width, character, count);
    builder->length += count;
}

void builder_append_integer(Builder *builder, int64_t number) {
    char digits[24];
    char *end = digits + sizeof digits, *start = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0) *--start = '-';
    builder_append_under(builder, ascii_span(start, end - start), 0);
}
