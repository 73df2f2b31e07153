/* The native formats of items, and converting items to and from values. */
#include "lib/number/half.h"
#include "pyvm/objects/memoryview/internal.h"
#include "pyvm/objects/text/span.h"

static const ItemFormat FORMATS[] = {
    {'B', ITEM_UNSIGNED, 1, "B", "@B"},
    {'b', ITEM_SIGNED, 1, "b", "@b"},
    {'c', ITEM_BYTE, 1, "c", "@c"},
    {'i', ITEM_SIGNED, sizeof(int), "i", "@i"},
    {'I', ITEM_UNSIGNED, sizeof(int), "I", "@I"},
    {'d', ITEM_REAL, sizeof(double), "d", "@d"},
    {'f', ITEM_REAL, sizeof(float), "f", "@f"},
    {'q', ITEM_SIGNED, sizeof(long long), "q", "@q"},
    {'Q', ITEM_UNSIGNED, sizeof(long long), "Q", "@Q"},
    {'l', ITEM_SIGNED, sizeof(long), "l", "@l"},
    {'L', ITEM_UNSIGNED, sizeof(long), "L", "@L"},
    {'h', ITEM_SIGNED, sizeof(short), "h", "@h"},
    {'H', ITEM_UNSIGNED, sizeof(short), "H", "@H"},
    {'n', ITEM_SIGNED, sizeof(size_t), "n", "@n"},
    {'N', ITEM_UNSIGNED, sizeof(size_t), "N", "@N"},
    {'P', ITEM_UNSIGNED, sizeof(void *), "P", "@P"},
    {'e', ITEM_REAL, 2, "e", "@e"},
    {'?', ITEM_BOOL, 1, "?", "@?"},
};

const ItemFormat *item_format_find(const char *format) {
    format += *format == '@';
#pragma GCC unroll 32
    for (size_t index = 0; index < COUNT_OF(FORMATS); index++) {
        if (FORMATS[index].code == format[0]) return format[1] ? NULL : &FORMATS[index];
    }
    return NULL;
}

const ItemFormat *item_format_of(const BufferView *view) {
    const ItemFormat *format = item_format_find(view->format);
    if (format && format->size == view->item_size) return format;
    const char *code = view->format + (*view->format == '@');
    if (strlen(code) == 1)
        return raise_error(NotImplementedError, "memoryview: format %s not supported", code);
    return raise_error(NotImplementedError, "memoryview: unsupported format %s", view->format);
}

/* An item, aligned. */
typedef union Item {
    uint16_t bits16;
    uint32_t bits32;
    uint64_t bits64;
    float single;
    double real;
} Item;

Value item_read(const ItemFormat *format, const uint8_t *bytes) {
    Item item = {.bits64 = 0};
    int size = format->size, unused = 64 - 8 * size;
    uint64_t bits = size == 1   ? *bytes
                    : size == 8 ? ((Item *)memcpy(&item, bytes, 8))->bits64
                    : size == 4 ? ((Item *)memcpy(&item, bytes, 4))->bits32
                                : ((Item *)memcpy(&item, bytes, 2))->bits16;
    switch (format->kind) {
    case ITEM_UNSIGNED: return int_from_unsigned(bits);
    case ITEM_SIGNED: return int_from((int64_t)(bits << unused) >> unused);
    case ITEM_REAL:
        return float_from(size == 8   ? item.real
                          : size == 4 ? item.single
                                      : half_to_double(item.bits16));
    case ITEM_BOOL: return bool_from(bits);
    default: return bytes_from(bytes, 1);
    }
}

static bool integer_bits(const ItemFormat *format, Value value, uint64_t *bits) {
    OWNED Value number = value_to_index(value);
    if (!number) return false;
    *bits = int_low_bits(number);
    int64_t word;
    int unused = 64 - 8 * format->size;
    bool negative = int_sign(number) < 0, fits;
    if (format->kind == ITEM_SIGNED || (format->code == 'P' && negative))
        fits = int_fits_int64(number, &word) && (int64_t)(*bits << unused) >> unused == word;
    else
        fits = !negative && int_bit_length(number) <= 8U * format->size;
    return fits || raise_with(ValueError, NULL);
}

static bool convert(const ItemFormat *format, Value value, Item *item) {
    uint64_t bits;
    if (format->kind == ITEM_REAL) {
        if (!value_to_double(value, &item->real)) return false;
        if (format->size == 4) item->single = (float)item->real;
        return format->size != 2 || half_from_double(item->real, &item->bits16) ||
               raise_with(ValueError, NULL);
    }
    if (format->kind == ITEM_BYTE) {
        if (!is_bytes(value) || as_bytes(value)->length != 1)
            return raise_with(is_bytes(value) ? ValueError : TypeError, NULL);
        bits = as_bytes(value)->data[0];
    } else if (!integer_bits(format, value, &bits)) {
        return false;
    }
    if (format->size == 8)
        item->bits64 = bits;
    else
        unit_write(item, format->size, 0, (uint32_t)bits);
    return true;
}

bool item_pack(const ItemFormat *format, Value value, uint8_t *bytes) {
    if (format->kind == ITEM_BOOL) {
        int truth = value_truth(value);
        *bytes = truth > 0;
        return truth >= 0;
    }
    Item item = {.bits64 = 0};
    if (convert(format, value, &item)) {
        memcpy(bytes, &item, format->size);
        return true;
    }
    if (error_matches(TypeError))
        raise_error(TypeError, "memoryview: invalid type for format '%s'", format->text);
    else if (error_matches(ValueError) || error_matches(OverflowError))
        raise_error(ValueError, "memoryview: invalid value for format '%s'", format->text);
    return false;
}
