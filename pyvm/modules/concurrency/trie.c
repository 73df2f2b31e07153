/* The nodes of a trie. An entry lies no deeper than it once had to, to be apart from the others,
 * and a node goes with its last entry. No Python code runs until a store is complete. */
#include "pyvm/modules/concurrency/trie.h"

#include "pyvm/objects/api.h"

static TrieNode *as_node(Value value) {
    return (TrieNode *)value;
}

static void node_destroy(Object *self) {
    const TrieSlot *slots = ((TrieNode *)self)->slots;
    for (const TrieSlot *slot = slots; slot < slots + TRIE_WIDTH; slot++) {
        release(slot->key);
        release(slot->value);
    }
    collector_free(self);
}

DEFINE_TYPE(trie_node_type) = {
    TYPE_HEADER("trie_node"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(TrieNode),
    .references = FIELDS(TrieNode, slots[0].value, slots[TRIE_WIDTH - 1].key),
    .destroy = node_destroy,
};

static TrieNode *node_copy(const TrieNode *model) {
    TrieNode *node = collector_allocate(sizeof(TrieNode));
    if (!node) return NULL;
    node->header = (Object){1, &trie_node_type};
    node->length = model->length;
    for (int digit = 0; digit < TRIE_WIDTH; digit++) {
        const TrieSlot *slot = &model->slots[digit];
        node->slots[digit] = (TrieSlot){retain_optional(slot->value), retain_optional(slot->key)};
    }
    return node;
}

/* Gives a trie a root that nothing else holds. */
static TrieNode *unshare_root(Value *trie) {
    if (*trie && as_object(*trie)->count == 1) return as_node(*trie);
    TrieNode *node = *trie ? node_copy(as_node(*trie)) : object_new(&trie_node_type);
    if (node) replace_steal(trie, as_value(node));
    return node;
}

static TrieSlot *slot_for(TrieNode *node, Value key, int depth) {
    return &node->slots[(((TrieKey *)key)->serial >> depth * TRIE_DIGIT_BITS) % TRIE_WIDTH];
}

/* Moves an entry into a node of its own, at `depth`. */
static bool push_down(TrieSlot *slot, int depth) {
    TrieNode *node = object_new(&trie_node_type);
    if (!node) return false;
    node->length = 1;
    *slot_for(node, slot->key, depth) = *slot;
    *slot = (TrieSlot){.value = as_value(node)};
    return true;
}

/* Hands the entry that was there, if any, to the caller. */
static bool exchange(Value *trie, int depth, TrieSlot entry, TrieSlot *old) {
    TrieNode *node = unshare_root(trie);
    if (!node) return false;
    TrieSlot *slot = slot_for(node, entry.key, depth);
    if (slot->key && slot->key != entry.key && !push_down(slot, depth + 1)) return false;
    if (slot->key || !slot->value) {
        *old = *slot;
        *slot = entry.value ? (TrieSlot){retain(entry.value), retain(entry.key)} : (TrieSlot){0};
    } else if (!exchange(&slot->value, depth + 1, entry, old)) {
        return false;
    }
    node->length += (entry.value != NULL) - (old->value != NULL);
    if (node->length == 0) release(take(trie));
    return true;
}

bool trie_store(Value *trie, Value key, Value value) {
    TrieSlot old = {0};
    if (!exchange(trie, 0, (TrieSlot){value, key}, &old)) return false;
    release(old.key);
    release(old.value);
    return true;
}

static bool add_entries(Value dict, Value trie) {
    for (int digit = 0; trie && digit < TRIE_WIDTH; digit++) {
        const TrieSlot *slot = &as_node(trie)->slots[digit];
        if (!(slot->key ? dict_set(dict, slot->key, slot->value) : add_entries(dict, slot->value)))
            return false;
    }
    return true;
}

Value trie_to_dict(Value trie) {
    OWNED Value dict = dict_new_sized(trie_length(trie));
    return dict && add_entries(dict, trie) ? take(&dict) : FAILURE;
}
