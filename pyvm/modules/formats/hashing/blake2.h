/* BLAKE2b and BLAKE2s (RFC 7693), which differ in little but the size of a word. OpenSSL has
 * neither their tree parameters nor keyed hashes as hashlib offers them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BLAKE2B_WORD = 8, BLAKE2S_WORD = 4 };
/* Sizes in words. The longest key and digest are as long as the chain. */
enum { BLAKE2_BLOCK_WORDS = 16, BLAKE2_CHAIN_WORDS = 8, BLAKE2_SALT_WORDS = 2 };

typedef struct Blake2 {
    union {
        uint64_t wide[BLAKE2_CHAIN_WORDS];
        uint32_t narrow[BLAKE2_CHAIN_WORDS];
    } chain;
    uint64_t count; /* of the bytes compressed */
    size_t word_size, waiting;
    bool is_last_node;
    uint8_t block[BLAKE2_BLOCK_WORDS * BLAKE2B_WORD]; /* its first `waiting` bytes */
} Blake2;

/* `parameters` is the parameter block, of BLAKE2_CHAIN_WORDS. */
void blake2_start(Blake2 *state, size_t word_size, const uint8_t *parameters, bool is_last_node);
void blake2_update(Blake2 *state, const uint8_t *data, size_t length);
void blake2_finish(Blake2 state, uint8_t *digest, size_t length);
