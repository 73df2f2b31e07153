#include "pyvm/modules/optional/_ctypes/placement.h"

#include <limits.h>

static ssize_t round_up(ssize_t number, ssize_t step) {
    return (number + step - 1) / step * step;
}

static ssize_t larger(ssize_t first, ssize_t second) {
    return first > second ? first : second;
}

static bool read_count(Layout *layout, Value name, int *count) {
    OWNED Value value = NULL;
    if (!layout_read_attribute(layout, name, &value)) return false;
    if (!value || (value_to_int32(value, count) && *count >= 0)) return true;
    error_clear();
    return raise_error(ValueError, "%U must be a non-negative integer", name);
}

bool placement_start(Placement *at, Layout *layout) {
    OWNED Value swapped = NULL;
    int least_alignment = 0;
    *at = (Placement){layout->size * CHAR_BIT, layout->size, .open_unit = -1,
                      .is_union = layout->kind == KIND_UNION, .has_pointer = layout->has_pointer};
    if (!layout_read_attribute(layout, NAME(_swappedbytes_), &swapped) ||
        !read_count(layout, NAME(_pack_), &at->packing) ||
        !read_count(layout, NAME(_align_), &least_alignment))
        return false;
    at->is_swapped = swapped != NULL;
    at->is_irregular = layout->is_irregular || at->is_union || least_alignment > 1;
    at->alignment = larger(larger(layout->alignment, least_alignment), 1);
    return true;
}

static void place_bits(Placement *at, Field *field, ssize_t alignment) {
    ssize_t size = field->layout->size;
    field->offset = at->next_bit / CHAR_BIT / alignment * alignment;
    if (at->packing && at->open_unit >= 0) {
        field->offset = at->open_unit;
        size = larger(size, at->end - at->open_unit);
    }
    bool fits = at->next_bit + field->bit_count <= (field->offset + size) * CHAR_BIT;
    if (!at->is_union && (!fits || (at->packing && at->open_unit < 0))) {
        size = field->layout->size;
        field->offset = at->packing ? round_up(at->end, alignment) : field->offset + alignment;
        at->next_bit = field->offset * CHAR_BIT;
    }
    int first = (int)(at->next_bit - field->offset * CHAR_BIT);
    field->unit_size = (int)size;
    field->bit_offset = at->is_swapped ? (int)size * CHAR_BIT - first - field->bit_count : first;
    at->next_bit += field->bit_count;
    at->open_unit = field->offset;
    at->end = larger(at->end, field->offset + size);
}

void placement_add(Placement *at, Field *field) {
    ssize_t alignment = larger(field->layout->alignment, 1);
    bool is_packed = at->packing && at->packing < alignment;
    if (is_packed) alignment = at->packing;
    at->alignment = larger(at->alignment, alignment);
    at->has_pointer |= field->layout->has_pointer;
    at->is_irregular |= field->layout->is_irregular || field->bit_count || is_packed;
    if (at->is_union) {
        at->next_bit = 0;
        at->open_unit = -1;
    }
    if (field->bit_count) return place_bits(at, field, alignment);
    ssize_t start =
        at->packing && !at->is_union ? at->end : round_up(at->next_bit, CHAR_BIT) / CHAR_BIT;
    field->offset = round_up(start, alignment);
    at->next_bit = (field->offset + field->layout->size) * CHAR_BIT;
    at->open_unit = -1;
    at->end = larger(at->end, field->offset + field->layout->size);
}

ssize_t placement_size(const Placement *at) {
    return round_up(at->end, at->alignment);
}
