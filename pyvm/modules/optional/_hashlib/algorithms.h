/* OpenSSL's digests by their Python names, for the files of the _hashlib module. */
#pragma once

#include <openssl/evp.h>

#include "pyvm/modules/formats/hashing/hasher.h"

/* Fetching one from OpenSSL costs more than hashing a short text, so each is kept for good. */
typedef struct Algorithm {
    EVP_MD *digest;
    Value name, hmac_name;
    int digest_size, block_size;
    bool is_extendable;
} Algorithm;

extern Type *unsupported_digest_error;
extern Type openssl_hash_type, openssl_extendable_hash_type, openssl_hmac_type;
/* From the module's constructors to their names. */
extern Value hash_constructors;

/* For a str. Raises UnsupportedDigestmodError. */
const Algorithm *algorithm_find(Value name, bool for_security);
/* A frozenset. */
Value algorithm_names(void);

/* Raise OpenSSL's last error, as a `type` or as a ValueError. */
COLD void *raise_openssl_error_as(Type *type);
COLD void *raise_openssl_error(void);

/* `args` are data, usedforsecurity and string. */
Value hash_new(Value name, const Arg *args);
Value hmac_new(Value module, const Arg *args);
Value hmac_digest(Value module, const Arg *args);
