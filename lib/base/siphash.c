/* SipHash-1-3: one round for each word, and three to finish. */
#include "lib/base/siphash.h"

#include <endian.h>
#include <string.h>

typedef struct State {
    uint64_t a, b, c, d;
} State;

static inline uint64_t rotate(uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
}

static inline void mix(State *state) {
    state->a += state->b;
    state->c += state->d;
    state->b = rotate(state->b, 13) ^ state->a;
    state->d = rotate(state->d, 16) ^ state->c;
    state->a = rotate(state->a, 32) + state->d;
    state->c += state->b;
    state->b = rotate(state->b, 17) ^ state->c;
    state->d = rotate(state->d, 21) ^ state->a;
    state->c = rotate(state->c, 32);
}

static inline uint64_t load(const uint8_t *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return le64toh(word);
}

/* Fewer than eight bytes, by loads that may overlap. */
static inline uint64_t load_rest(const uint8_t *bytes, size_t size) {
    if (size >= 4) return load(bytes, 4) | load(bytes + size - 4, 4) << 8 * (size - 4);
    if (size == 0) return 0;
    return bytes[0] | (uint64_t)bytes[size / 2] << 8 * (size / 2) |
           (uint64_t)bytes[size - 1] << 8 * (size - 1);
}

static inline void absorb(State *state, uint64_t word) {
    state->d ^= word;
    mix(state);
    state->a ^= word;
}

uint64_t siphash13(uint64_t key_low, uint64_t key_high, const void *data, size_t size) {
    State state = {key_low ^ 0x736F6D6570736575, key_high ^ 0x646F72616E646F6D,
                   key_low ^ 0x6C7967656E657261, key_high ^ 0x7465646279746573};
    const uint8_t *bytes = data;
    for (size_t words = size / 8; words > 0; words--, bytes += 8)
        absorb(&state, load(bytes, 8));
    absorb(&state, load_rest(bytes, size % 8) | (uint64_t)size << 56);
    state.c ^= 0xFF;
    mix(&state);
    mix(&state);
    mix(&state);
    return state.a ^ state.b ^ state.c ^ state.d;
}
