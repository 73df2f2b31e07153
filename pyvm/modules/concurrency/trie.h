/* A persistent map from objects that carry a serial number to values.
 *
 * A trie is a reference to its root node, or NULL if it is empty. To copy one, retain it: a store
 * copies the nodes on its path that something else holds, and changes the others in place. */
#pragma once

#include "pyvm/objects/core/type.h"

enum { TRIE_DIGIT_BITS = 3, TRIE_WIDTH = 1 << TRIE_DIGIT_BITS };

/* The start of a key's struct. No two keys have the same serial number. */
typedef struct TrieKey {
    Object header;
    uint64_t serial;
} TrieKey;

/* Without a key, the value is the trie of all the keys whose digits lead here. */
typedef struct TrieSlot {
    Value value, key;
} TrieSlot;

/* Indexed by one digit of the serial number, the lowest at the root. */
typedef struct TrieNode {
    Object header;
    ssize_t length; /* of the entries here and below */
    TrieSlot slots[TRIE_WIDTH];
} TrieNode;

static inline ssize_t trie_length(Value trie) {
    return trie ? ((TrieNode *)trie)->length : 0;
}

/* NULL if the key is absent; never raises. */
static inline Value trie_peek(Value trie, Value key) {
    for (uint64_t digits = ((TrieKey *)key)->serial; trie; digits >>= TRIE_DIGIT_BITS) {
        const TrieSlot *slot = &((TrieNode *)trie)->slots[digits % TRIE_WIDTH];
        if (slot->key) return slot->key == key ? slot->value : NULL;
        trie = slot->value;
    }
    return NULL;
}

/* A NULL value removes the key. A failure leaves the entries as they were. */
MUST_USE bool trie_store(Value *trie, Value key, Value value);
/* A new dict of the entries. */
Value trie_to_dict(Value trie);
