/* The BLAKE2 functions. The last block is treated apart, so a full block waits for more data. */
#include "pyvm/modules/formats/hashing/blake2.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as they lie");

/* BLAKE2s starts from the upper halves. */
static const uint64_t initial_words[BLAKE2_CHAIN_WORDS] = {
    0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1,
    0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179,
};

/* The order in which each round reads the words of a block, a hexadecimal digit for each. */
static const uint64_t schedules[10] = {
    0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8,
    0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A,
    0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0,
};

#define ROTATE(word, bits) ((word) >> (bits) | (word) << (8 * sizeof(word) - (bits)))

/* Each round mixes the four columns of a 4 by 4 matrix, then its four diagonals; a mix has two
 * halves, each of which takes in one word. Unrolling turns the matrix into registers. */
#define DEFINE_COMPRESS(name, Word, rounds, ...)                                                   \
    static void name(Word chain[], const uint8_t *block, uint64_t count, bool is_last,             \
                     bool is_last_node) {                                                          \
        static const int turns[] = {__VA_ARGS__};                                                  \
        Word words[BLAKE2_BLOCK_WORDS], v[BLAKE2_BLOCK_WORDS];                                     \
        memcpy(words, block, sizeof words);                                                        \
        UNROLLED for (int index = 0; index < BLAKE2_CHAIN_WORDS; index++) {                        \
            v[index] = chain[index];                                                               \
            v[index + 8] = (Word)(initial_words[index] >> (64 - 8 * sizeof(Word)));                \
        }                                                                                          \
        v[12] ^= (Word)count;                                                                      \
        v[13] ^= (Word)((unsigned __int128)count >> 8 * sizeof(Word));                             \
        v[14] ^= -(Word)is_last;                                                                   \
        v[15] ^= -(Word)is_last_node;                                                              \
        UNROLLED for (int step = 0; step < 16 * (rounds); step++) {                                \
            int half = step % 2, a = step / 2 % 4, slant = step / 8 % 2;                           \
            int b = 4 + (a + slant) % 4, c = 8 + (a + 2 * slant) % 4,                              \
                d = 12 + (a + 3 * slant) % 4;                                                      \
            v[a] += v[b] + words[schedules[step / 16 % 10] >> (60 - step % 16 * 4) & 15];          \
            v[d] = ROTATE(v[d] ^ v[a], turns[half ? 2 : 0]);                                       \
            v[c] += v[d];                                                                          \
            v[b] = ROTATE(v[b] ^ v[c], turns[half ? 3 : 1]);                                       \
        }                                                                                          \
        UNROLLED for (int index = 0; index < BLAKE2_CHAIN_WORDS; index++) chain[index] ^=          \
            v[index] ^ v[index + 8];                                                               \
    }
#define UNROLLED _Pragma("GCC unroll 192")

DEFINE_COMPRESS(compress_wide, uint64_t, 12, 32, 24, 16, 63)
DEFINE_COMPRESS(compress_narrow, uint32_t, 10, 16, 12, 8, 7)

static void compress(Blake2 *state, const uint8_t *block, size_t length, bool is_last) {
    bool is_last_node = is_last && state->is_last_node;
    state->count += length;
    if (state->word_size == BLAKE2B_WORD)
        compress_wide(state->chain.wide, block, state->count, is_last, is_last_node);
    else
        compress_narrow(state->chain.narrow, block, state->count, is_last, is_last_node);
}

void blake2_start(Blake2 *state, size_t word_size, const uint8_t *parameters, bool is_last_node) {
    *state = (Blake2){.word_size = word_size, .is_last_node = is_last_node};
    memcpy(&state->chain, parameters, BLAKE2_CHAIN_WORDS * word_size);
    for (int index = 0; index < BLAKE2_CHAIN_WORDS; index++) {
        if (word_size == BLAKE2B_WORD)
            state->chain.wide[index] ^= initial_words[index];
        else
            state->chain.narrow[index] ^= (uint32_t)(initial_words[index] >> 32);
    }
}

void blake2_update(Blake2 *state, const uint8_t *data, size_t length) {
    size_t block_size = BLAKE2_BLOCK_WORDS * state->word_size;
    while (state->waiting + length > block_size) {
        size_t used = block_size - state->waiting;
        if (state->waiting) memcpy(state->block + state->waiting, data, used);
        compress(state, state->waiting ? state->block : data, block_size, false);
        state->waiting = 0;
        data += used;
        length -= used;
    }
    memcpy(state->block + state->waiting, data, length);
    state->waiting += length;
}

void blake2_finish(Blake2 state, uint8_t *digest, size_t length) {
    memset(state.block + state.waiting, 0, sizeof state.block - state.waiting);
    compress(&state, state.block, state.waiting, true);
    memcpy(digest, &state.chain, length);
}
