/* The methods that every hash object has, whichever code computes the hash. */
#pragma once

#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/objects/api.h"

typedef struct Hasher Hasher;

/* None of the first three may touch Python objects. `raise_failure` explains a false result. */
typedef struct HashMethods {
    bool (*update)(Hasher *self, const uint8_t *data, size_t length);
    bool (*finish)(const Hasher *self, uint8_t *digest, size_t length); /* leaves it usable */
    bool (*copy)(Hasher *copy, const Hasher *source);
    void *(*raise_failure)(void);
} HashMethods;

/* The first field of a hash object. */
struct Hasher {
    Object header;
    Value name;
    const HashMethods *methods;
    int digest_size, block_size;
    Latch latch;
};

/* `data` is any value, or NULL for none. Other threads run while a long one is hashed. */
MUST_USE bool hasher_feed(Hasher *self, Value data);
/* The same for a constructor's arguments `data` and `string`, which are two names for one. */
MUST_USE bool hasher_feed_first(Hasher *self, Value data, Value string);
/* A bytes of this length, or a str of its hexadecimal digits. */
Value hasher_result(Value self, ssize_t length, bool as_text);

extern const MemberDef hasher_members[];

#define HASHER_SLOTS .references = FIELDS(Hasher, name, name), .members = hasher_members

Value hasher_update(Value self, const Arg *args);
Value hasher_digest(Value self, const Arg *args);
Value hasher_hexdigest(Value self, const Arg *args);
Value hasher_copy(Value self, const Arg *args);

/* `update_signature` names one parameter. */
/* clang-format off */
#define HASHER_METHODS(update_signature)                                                           \
    {update_signature, hasher_update, "Hash more data."},                                          \
    {"digest()", hasher_digest, "Return the hash of the data so far."},                            \
    {"hexdigest()", hasher_hexdigest, "Return the hash so far in hexadecimal digits."},            \
    {"copy()", hasher_copy, "Return a hash object that goes on from the same point."}
/* clang-format on */
