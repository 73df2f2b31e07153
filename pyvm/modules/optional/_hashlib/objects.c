/* HASH, HASHXOF and HMAC: hash objects on OpenSSL's contexts. */
#include "pyvm/modules/optional/_hashlib/algorithms.h"

#include <openssl/core_names.h>

typedef struct Hash {
    Hasher base;
    EVP_MD_CTX *context;
} Hash;

typedef struct Hmac {
    Hasher base;
    EVP_MAC_CTX *context;
} Hmac;

static void describe(Hasher *hasher, const HashMethods *methods, const Algorithm *algorithm,
                     Value name) {
    hasher->name = retain(name);
    hasher->methods = methods;
    hasher->digest_size = algorithm->digest_size;
    hasher->block_size = algorithm->block_size;
}

static bool hash_update(Hasher *self, const uint8_t *data, size_t length) {
    return EVP_DigestUpdate(((Hash *)self)->context, data, length);
}

static bool hash_copy(Hasher *copy, const Hasher *source) {
    EVP_MD_CTX *context = ((Hash *)copy)->context = EVP_MD_CTX_new();
    return context && EVP_MD_CTX_copy_ex(context, ((const Hash *)source)->context);
}

static bool hash_finish(const Hasher *self, uint8_t *digest, size_t length) {
    Hash last;
    bool succeeded = hash_copy(&last.base, self) &&
                     (self->digest_size ? EVP_DigestFinal_ex(last.context, digest, NULL)
                                        : EVP_DigestFinalXOF(last.context, digest, length));
    EVP_MD_CTX_free(last.context);
    return succeeded;
}

Value hash_new(Value name, const Arg *args) {
    static const HashMethods methods = {hash_update, hash_finish, hash_copy, raise_openssl_error};
    const Algorithm *algorithm = algorithm_find(name, args[1].truth);
    if (!algorithm) return FAILURE;
    OWNED Hash *self =
        object_new(algorithm->is_extendable ? &openssl_extendable_hash_type : &openssl_hash_type);
    if (!self) return FAILURE;
    describe(&self->base, &methods, algorithm, algorithm->name);
    self->context = EVP_MD_CTX_new();
    if (!self->context || !EVP_DigestInit_ex(self->context, algorithm->digest, NULL))
        return raise_openssl_error();
    if (!hasher_feed_first(&self->base, args[0].value, args[2].value)) return FAILURE;
    return as_value(take(&self));
}

static Value hash_repr(Value self) {
    return str_printf("<%U %s object @ %p>", ((Hasher *)self)->name, type_of(self)->name, self);
}

static void hash_dispose(Value self) {
    EVP_MD_CTX_free(((Hash *)self)->context);
}

static const NativeDef hash_methods[] = {HASHER_METHODS("update(obj, /)"), {0}};

DEFINE_TYPE(openssl_hash_type) = {
    TYPE_HEADER("_hashlib.HASH"),
    .doc = "A hash of the data given so far.",
    .flags = TYPE_BASE,
    .size = sizeof(Hash),
    HASHER_SLOTS,
    .dispose = hash_dispose,
    .repr = hash_repr,
    .methods = hash_methods,
};

static Value extendable_result(Value self, ssize_t length, bool as_text) {
    if (length < 0) return raise_error(ValueError, "negative digest length");
    if (length >= 1 << 29) return raise_error(ValueError, "length is too large");
    return hasher_result(self, length, as_text);
}

static Value extendable_digest(Value self, const Arg *args) {
    return extendable_result(self, args[0].integer, false);
}

static Value extendable_hexdigest(Value self, const Arg *args) {
    return extendable_result(self, args[0].integer, true);
}

static const NativeDef extendable_methods[] = {
    {"digest(length: index)", extendable_digest, "Return so many bytes of the hash."},
    {"hexdigest(length: index)", extendable_hexdigest,
     "Return so many bytes of the hash, in hexadecimal digits."},
    {0},
};

DEFINE_TYPE(openssl_extendable_hash_type) = {
    TYPE_HEADER("_hashlib.HASHXOF"),
    .doc = "A hash whose digest has any length.",
    .base = &openssl_hash_type,
    .flags = TYPE_BASE,
    .size = sizeof(Hash),
    .methods = extendable_methods,
};

static bool hmac_update(Hasher *self, const uint8_t *data, size_t length) {
    return EVP_MAC_update(((Hmac *)self)->context, data, length);
}

static bool hmac_copy(Hasher *copy, const Hasher *source) {
    return (((Hmac *)copy)->context = EVP_MAC_CTX_dup(((const Hmac *)source)->context)) != NULL;
}

static bool hmac_finish(const Hasher *self, uint8_t *digest, size_t length) {
    Hmac last;
    bool succeeded =
        hmac_copy(&last.base, self) && EVP_MAC_final(last.context, digest, &length, length);
    EVP_MAC_CTX_free(last.context);
    return succeeded;
}

/* For a name, or one of the module's constructors. */
static const Algorithm *algorithm_of(Value digestmod) {
    if (!digestmod) return raise_error(TypeError, "Missing required parameter 'digestmod'.");
    Value name = is_str(digestmod) ? digestmod : dict_peek(hash_constructors, digestmod);
    if (name) return algorithm_find(name, true);
    if (error_pending()) return NULL;
    return raise_error(unsupported_digest_error, "Unsupported digestmod %R", digestmod);
}

static bool start_hmac(Hmac *self, const Algorithm *algorithm, const BufferView *key) {
    static EVP_MAC *mac;
    if (!mac) mac = EVP_MAC_fetch(NULL, OSSL_MAC_NAME_HMAC, NULL);
    char *name = (char *)EVP_MD_get0_name(algorithm->digest);
    OSSL_PARAM options[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, name, 0),
                            OSSL_PARAM_END};
    /* A null key would mean "keep the previous one". */
    const uint8_t *secret = key->length ? key->data : (const uint8_t *)"";
    self->context = mac ? EVP_MAC_CTX_new(mac) : NULL;
    return self->context && EVP_MAC_init(self->context, secret, (size_t)key->length, options);
}

Value hmac_new(Value module, const Arg *args) {
    static const HashMethods methods = {hmac_update, hmac_finish, hmac_copy, raise_openssl_error};
    if (args[0].view->length > INT_MAX) return raise_error(OverflowError, "key is too long.");
    const Algorithm *algorithm = algorithm_of(args[2].value);
    OWNED Hmac *self = algorithm ? object_new(&openssl_hmac_type) : NULL;
    if (!self) return FAILURE;
    describe(&self->base, &methods, algorithm, algorithm->hmac_name);
    if (algorithm->is_extendable || !start_hmac(self, algorithm, args[0].view))
        return raise_openssl_error();
    if (args[1].value != NONE && !hasher_feed(&self->base, args[1].value)) return FAILURE;
    return as_value(take(&self));
}

Value hmac_digest(Value module, const Arg *args) {
    OWNED Value hmac = hmac_new(module, (Arg[]){args[0], {NONE}, args[2]});
    if (!hmac || !hasher_feed((Hasher *)hmac, args[1].value)) return FAILURE;
    uint8_t digest[EVP_MAX_MD_SIZE];
    size_t length;
    if (!EVP_MAC_final(((Hmac *)hmac)->context, digest, &length, sizeof digest))
        return raise_openssl_error();
    return bytes_from(digest, (ssize_t)length);
}

static Value hmac_repr(Value self) {
    const char *name = str_utf8(((Hasher *)self)->name, NULL);
    return name ? str_printf("<%s HMAC object @ %p>", name + strlen("hmac-"), self) : FAILURE;
}

static void hmac_dispose(Value self) {
    EVP_MAC_CTX_free(((Hmac *)self)->context);
}

static const NativeDef hmac_methods[] = {HASHER_METHODS("update(msg)"), {0}};

DEFINE_TYPE(openssl_hmac_type) = {
    TYPE_HEADER("_hashlib.HMAC"), .doc = "A keyed hash of the data given so far.",
    .size = sizeof(Hmac),         HASHER_SLOTS,
    .dispose = hmac_dispose,      .repr = hmac_repr,
    .methods = hmac_methods,
};
