/* The hash of str, bytes and memoryview. Seed it before anything is hashed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The default: a secret key from the system. */
void hash_seed_randomly(void);
/* For PYTHONHASHSEED. Hashes, and so the order of sets, are then the ones CPython gives. */
void hash_seed_with(uint32_t seed);

/* Never -1, and 0 for no bytes. */
int64_t hash_bytes(const void *data, size_t size);
