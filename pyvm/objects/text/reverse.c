/* Reversing bytes in place, a word or a block at a time. */
#include "pyvm/objects/text/reverse.h"

#include "pyvm/objects/text/lanes.h"

static ALWAYS_INLINE void reverse_singly(uint8_t *left, uint8_t *end) {
    for (; end - left > 1; left++) {
        uint8_t byte = *left;
        *left = *--end;
        *end = byte;
    }
}

static ALWAYS_INLINE uint64_t reversed_word_at(const uint8_t *data) {
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return __builtin_bswap64(word);
}

void bytes_reverse(uint8_t *data, size_t size) {
    enum { WORD = sizeof(uint64_t) };
    for (; size >= 2 * WORD; data += WORD, size -= 2 * WORD) {
        uint64_t first = reversed_word_at(data), last = reversed_word_at(data + size - WORD);
        memcpy(data, &last, WORD);
        memcpy(data + size - WORD, &first, WORD);
    }
    if (size > 0) reverse_singly(data, data + size);
}

void bytes_reverse_each(uint8_t *data, size_t count, size_t item_size) {
    size_t size = item_size > 1 ? count * item_size : 0, at = 0;
    for (; item_size == sizeof(uint64_t) && at < size; at += item_size) {
        uint64_t word = reversed_word_at(data + at);
        memcpy(data + at, &word, sizeof word);
    }
    for (; at + LANES_SIZE <= size; at += LANES_SIZE) {
        Lanes32 words = (Lanes32)lanes_load(data + at);
        Lanes16 pairs = (Lanes16)(item_size == 4 ? words << 16 | words >> 16 : words);
        lanes_store(data + at, (Lanes)(pairs << 8 | pairs >> 8));
    }
    for (; at < size; at += item_size)
        reverse_singly(data + at, data + at + item_size);
}
