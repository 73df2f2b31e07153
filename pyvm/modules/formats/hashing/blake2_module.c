/* _blake2: the blake2b and blake2s classes. */
#include "pyvm/modules/formats/hashing/blake2.h"
#include "pyvm/modules/formats/hashing/hasher.h"

typedef struct Blake2Hasher {
    Hasher base;
    Blake2 state;
} Blake2Hasher;

#define SIGNATURE(digest_size)                                                                     \
    "__new__(data=?, *, digest_size: int32 = " #digest_size ", key: buffer = ?, "                  \
    "salt: buffer = ?, person: buffer = ?, fanout: int32 = 1, depth: int32 = 1, "                  \
    "leaf_size: int = 0, node_offset: int = 0, node_depth: int32 = 0, inner_size: int32 = 0, "     \
    "last_node: bool = False, usedforsecurity: bool = True, string=?)"

enum {
    DATA,
    DIGEST_SIZE,
    KEY,
    SALT,
    PERSON,
    FANOUT,
    DEPTH,
    LEAF_SIZE,
    NODE_OFFSET,
    NODE_DEPTH,
    INNER_SIZE,
    LAST_NODE,
    FOR_SECURITY,
    STRING,
};

static bool update(Hasher *self, const uint8_t *data, size_t length) {
    blake2_update(&((Blake2Hasher *)self)->state, data, length);
    return true;
}

static bool finish(const Hasher *self, uint8_t *digest, size_t length) {
    blake2_finish(((const Blake2Hasher *)self)->state, digest, length);
    return true;
}

static bool copy(Hasher *target, const Hasher *source) {
    ((Blake2Hasher *)target)->state = ((const Blake2Hasher *)source)->state;
    return true;
}

static const HashMethods blake2_methods = {update, finish, copy};

static bool write_byte(uint8_t *field, Arg given, const char *name, int least, int most,
                       const char *unit) {
    *field = (uint8_t)given.integer;
    return (given.integer >= least && given.integer <= most) ||
           raise_error(ValueError, "%s must be between %d and %d%s", name, least, most, unit);
}

static bool write_number(uint8_t *field, Arg given, const char *name, size_t size) {
    if (int_sign(given.value) < 0) return raise_error(ValueError, "value must be positive");
    if (int_bit_length(given.value) > 8 * size)
        return raise_error(OverflowError, "%s is too large", name);
    return int_to_bytes(given.value, field, size, true, false);
}

static bool write_data(uint8_t *field, Arg given, const char *name, int size) {
    if (!given.view || given.view->length == 0) return true;
    if (given.view->length > size)
        return raise_error(ValueError, "maximum %s length is %d bytes", name, size);
    memcpy(field, given.view->data, (size_t)given.view->length);
    return true;
}

static bool write_parameters(uint8_t *block, const Arg *args, int word_size) {
    int chain_size = BLAKE2_CHAIN_WORDS * word_size, salt_size = BLAKE2_SALT_WORDS * word_size;
    size_t offset_size = word_size == BLAKE2B_WORD ? 8 : 6;
    uint8_t *offset = block + 8, *person = block + chain_size - salt_size;
    block[1] = args[KEY].view ? (uint8_t)args[KEY].view->length : 0;
    return write_byte(block, args[DIGEST_SIZE], "digest_size", 1, chain_size, " bytes") &&
           write_data(person - salt_size, args[SALT], "salt", salt_size) &&
           write_data(person, args[PERSON], "person", salt_size) &&
           write_byte(block + 2, args[FANOUT], "fanout", 0, UINT8_MAX, "") &&
           write_byte(block + 3, args[DEPTH], "depth", 1, UINT8_MAX, "") &&
           write_number(block + 4, args[LEAF_SIZE], "leaf_size", 4) &&
           write_number(offset, args[NODE_OFFSET], "node_offset", offset_size) &&
           write_byte(offset + offset_size, args[NODE_DEPTH], "node_depth", 0, UINT8_MAX, "") &&
           write_byte(offset + offset_size + 1, args[INNER_SIZE], "inner_size", 0, chain_size, "");
}

static Value create(Value type, const Arg *args, Value name, int word_size) {
    uint8_t parameters[BLAKE2_CHAIN_WORDS * BLAKE2B_WORD] = {0};
    uint8_t key[BLAKE2_BLOCK_WORDS * BLAKE2B_WORD] = {0};
    OWNED Blake2Hasher *self = object_new(as_type(type));
    if (!self || !write_parameters(parameters, args, word_size) ||
        !write_data(key, args[KEY], "key", BLAKE2_CHAIN_WORDS * word_size))
        return FAILURE;
    self->base.name = retain(name);
    self->base.methods = &blake2_methods;
    self->base.digest_size = parameters[0];
    self->base.block_size = BLAKE2_BLOCK_WORDS * word_size;
    blake2_start(&self->state, (size_t)word_size, parameters, args[LAST_NODE].truth);
    if (parameters[1]) blake2_update(&self->state, key, (size_t)self->base.block_size);
    explicit_bzero(key, sizeof key);
    if (!hasher_feed_first(&self->base, args[DATA].value, args[STRING].value)) return FAILURE;
    return as_value(take(&self));
}

/* The state may hold a key. */
static void dispose(Value self) {
    explicit_bzero(&((Blake2Hasher *)self)->state, sizeof(Blake2));
}

static bool add_sizes(Value dict, Value prefix, int64_t word_size) {
    const IntConstant sizes[] = {
        {"SALT_SIZE", BLAKE2_SALT_WORDS},
        {"PERSON_SIZE", BLAKE2_SALT_WORDS},
        {"MAX_KEY_SIZE", BLAKE2_CHAIN_WORDS},
        {"MAX_DIGEST_SIZE", BLAKE2_CHAIN_WORDS},
        {0},
    };
    for (const IntConstant *size = sizes; size->name; size++) {
        OWNED Value name = str_printf("%U%s", prefix, size->name);
        if (!name || !dict_set(dict, name, small_int(size->number * word_size))) return false;
    }
    return true;
}

#define DEFINE_BLAKE2(label, word_size, digest_size)                                               \
    static Value label##_create(Value type, const Arg *args) {                                     \
        return create(type, args, NAME(label), word_size);                                         \
    }                                                                                              \
    static bool label##_add_sizes(Value dict) {                                                    \
        return add_sizes(dict, EMPTY_STR, word_size);                                              \
    }                                                                                              \
    static const NativeDef label##_methods[] = {                                                   \
        {SIGNATURE(digest_size), label##_create}, HASHER_METHODS("update(data, /)"), {0}};         \
    DEFINE_TYPE(label##_type) = {                                                                  \
        TYPE_HEADER("_blake2." #label),                                                            \
        .doc = "A BLAKE2 hash, which may be keyed, salted or a node of a tree.",                   \
        .size = sizeof(Blake2Hasher),                                                              \
        HASHER_SLOTS,                                                                              \
        .dispose = dispose,                                                                        \
        .methods = label##_methods,                                                                \
        .add_constants = label##_add_sizes,                                                        \
    }

DEFINE_BLAKE2(blake2b, BLAKE2B_WORD, 64);
DEFINE_BLAKE2(blake2s, BLAKE2S_WORD, 32);

static bool initialize(Value module) {
    return add_sizes(module_dict_peek(module), NAME(BLAKE2B_), BLAKE2B_WORD) &&
           add_sizes(module_dict_peek(module), NAME(BLAKE2S_), BLAKE2S_WORD);
}

static Type *const types[] = {&blake2b_type, &blake2s_type, NULL};

DEFINE_MODULE(blake2) = {
    .name = "_blake2",
    .doc = "The BLAKE2 hashes of hashlib.",
    .types = types,
    .initialize = initialize,
};
