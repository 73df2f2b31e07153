/* The hash of text is SipHash-1-3, which resists flooding while its key is secret. One that folds
 * keyed products saves 5% on a loop that only counts words, and under 1% on most programs, but it
 * has pairs of inputs that collide under one key in 2^27. */
#include "pyvm/objects/text/hash.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>

#include "lib/base/attributes.h"
#include "lib/base/siphash.h"
#include "lib/number/hash.h"

static uint64_t key[2];

int64_t hash_bytes(const void *data, size_t size) {
    return size ? hash_avoid_minus_one((int64_t)siphash13(key[0], key[1], data, size)) : 0;
}

void hash_seed_randomly(void) {
    if (getrandom(key, sizeof key, GRND_NONBLOCK) == sizeof key) return;
    /* Early in boot, or under a filter on system calls: use what the kernel gives each process. */
    uint64_t gift[2];
    memcpy(gift, (const void *)getauxval(AT_RANDOM), sizeof gift);
    for (size_t index = 0; index < COUNT_OF(key); index++)
        key[index] = siphash13(gift[0], gift[1], &index, sizeof index);
}

void hash_seed_with(uint32_t seed) {
    uint8_t bytes[sizeof key] = {0};
    uint32_t state = seed;
    for (size_t index = 0; seed != 0 && index < sizeof bytes; index++) {
        state = state * 214013 + 2531011;
        bytes[index] = (uint8_t)(state >> 16);
    }
    memcpy(key, bytes, sizeof bytes);
}
