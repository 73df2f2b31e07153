/* The hash of text.
 *
 * By default the key is secret, and the hash folds 128-bit products of keyed words: two
 * multiplications for up to 16 bytes. Every operand is masked with a part of the key, so there is
 * no input that collides whatever the key. A key that PYTHONHASHSEED makes public would leave that
 * hash open to flooding, so then it is SipHash-1-3, keyed as CPython keys it. */
#include "pyvm/objects/text/hash.h"

#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>

#include "lib/base/attributes.h"
#include "lib/base/siphash.h"
#include "lib/number/hash.h"

static uint64_t key[6];
static bool key_is_secret;

static ALWAYS_INLINE uint64_t load64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static ALWAYS_INLINE uint64_t load32(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static ALWAYS_INLINE uint64_t fold(uint64_t left, uint64_t right) {
    unsigned __int128 product = (unsigned __int128)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static ALWAYS_INLINE uint64_t absorb(uint64_t state, const uint8_t *bytes, uint64_t mask) {
    return fold(load64(bytes) ^ state, load64(bytes + 8) ^ mask);
}

static NOINLINE uint64_t fold_long(const uint8_t *bytes, size_t size) {
    const uint8_t *end = bytes + size;
    uint64_t even = key[0], odd = key[2];
    for (; end - bytes > 32; bytes += 32) {
        even = absorb(even, bytes, key[1]);
        odd = absorb(odd, bytes + 16, key[3]);
    }
    if (end - bytes > 16) even = absorb(even, bytes, key[1]);
    return even ^ absorb(odd, end - 16, key[3]);
}

static ALWAYS_INLINE uint64_t fold_bytes(const uint8_t *bytes, size_t size) {
    uint64_t state;
    if (size > 16)
        state = fold_long(bytes, size);
    else if (size >= 8)
        state = fold(load64(bytes) ^ key[0], load64(bytes + size - 8) ^ key[1]);
    else if (size >= 4)
        state = fold(load32(bytes) ^ key[0], load32(bytes + size - 4) ^ key[1]);
    else
        state =
            fold((uint64_t)(bytes[0] << 8 | bytes[size / 2]) ^ key[0], bytes[size - 1] ^ key[1]);
    return fold(state ^ key[4], size ^ key[5]);
}

int64_t hash_bytes(const void *data, size_t size) {
    if (size == 0) return 0;
    uint64_t hash =
        LIKELY(key_is_secret) ? fold_bytes(data, size) : siphash13(key[0], key[1], data, size);
    return hash_avoid_minus_one((int64_t)hash);
}

void hash_seed_randomly(void) {
    key_is_secret = true;
    if (getrandom(key, sizeof key, GRND_NONBLOCK) == sizeof key) return;
    /* Early in boot, or under a filter on system calls: stretch what the kernel gives each process.
     */
    const uint8_t *gift = (const uint8_t *)getauxval(AT_RANDOM);
    for (size_t index = 0; index < COUNT_OF(key); index++)
        key[index] = siphash13(load64(gift), load64(gift + 8), &index, sizeof index);
}

void hash_seed_with(uint32_t seed) {
    uint8_t bytes[2 * sizeof *key] = {0};
    uint32_t state = seed;
    for (size_t index = 0; seed != 0 && index < sizeof bytes; index++) {
        state = state * 214013 + 2531011;
        bytes[index] = (uint8_t)(state >> 16);
    }
    memcpy(key, bytes, sizeof bytes);
    key_is_secret = false;
}
