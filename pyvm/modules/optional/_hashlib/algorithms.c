/* Finds OpenSSL's digests, and translates their names. */
#include "pyvm/modules/optional/_hashlib/algorithms.h"

#include <openssl/err.h>

#include "pyvm/objects/core/native/convert.h"

/* Python's names, where they are not OpenSSL's long ones. */
static const struct {
    const char *name;
    int identifier;
} spellings[] = {
    {"sha512_224", NID_sha512_224}, {"sha512_256", NID_sha512_256}, {"sha3_224", NID_sha3_224},
    {"sha3_256", NID_sha3_256},     {"sha3_384", NID_sha3_384},     {"sha3_512", NID_sha3_512},
    {"shake_128", NID_shake128},    {"shake_256", NID_shake256},    {"blake2s", NID_blake2s256},
    {"blake2b", NID_blake2b512},
};

void *raise_openssl_error_as(Type *type) {
    unsigned long code = ERR_peek_last_error();
    const char *library = ERR_lib_error_string(code), *reason = ERR_reason_error_string(code);
    ERR_clear_error();
    if (ERR_GET_REASON(code) == ERR_R_MALLOC_FAILURE) return raise_memory_error();
    if (!code || !reason) return raise_error(type, "no reason supplied");
    return library ? raise_error(type, "[%s] %s", library, reason)
                   : raise_error(type, "%s", reason);
}

void *raise_openssl_error(void) {
    return raise_openssl_error_as(ValueError);
}

static const char *python_name(const EVP_MD *digest) {
    int identifier = EVP_MD_get_type(digest);
    for (size_t index = 0; index < COUNT_OF(spellings); index++)
        if (spellings[index].identifier == identifier) return spellings[index].name;
    return identifier == NID_undef ? EVP_MD_get0_name(digest) : OBJ_nid2ln(identifier);
}

static const char *openssl_name(const char *name) {
    for (size_t index = 0; index < COUNT_OF(spellings); index++)
        if (strcmp(spellings[index].name, name) == 0)
            return OBJ_nid2sn(spellings[index].identifier);
    return name;
}

static bool load(Algorithm *algorithm, Value name, bool for_security) {
    const char *text = str_to_c_string(name);
    if (!text) return false;
    EVP_MD *digest = EVP_MD_fetch(NULL, openssl_name(text), for_security ? NULL : "-fips");
    if (!digest) {
        ERR_clear_error();
        return raise_error(unsupported_digest_error, "unsupported hash type %U", name);
    }
    OWNED Value own_name = str_from(python_name(digest));
    Value hmac_name = own_name ? str_printf("hmac-%U", own_name) : NULL;
    if (!hmac_name) {
        EVP_MD_free(digest);
        return false;
    }
    bool is_extendable = EVP_MD_get_flags(digest) & EVP_MD_FLAG_XOF;
    *algorithm = (Algorithm){digest,
                             take(&own_name),
                             hmac_name,
                             is_extendable ? 0 : EVP_MD_get_size(digest),
                             EVP_MD_get_block_size(digest),
                             is_extendable};
    return true;
}

const Algorithm *algorithm_find(Value name, bool for_security) {
    static Value caches[2]; /* dicts from names to bytes that each hold an Algorithm */
    Value *cache = &caches[for_security];
    if (!*cache && !(*cache = dict_new())) return NULL;
    OWNED Value key = str_exact(name);
    if (!key) return NULL;
    OWNED Value holder = retain_optional(dict_peek_name(*cache, key));
    if (!holder) {
        holder = bytes_new(sizeof(Algorithm));
        if (!holder || !load((Algorithm *)as_bytes(holder)->data, key, for_security) ||
            !dict_set(*cache, key, holder))
            return NULL;
    }
    return (const Algorithm *)as_bytes(holder)->data;
}

static void collect_name(EVP_MD *digest, void *names) {
    if (error_pending() || EVP_MD_get_type(digest) == NID_undef) return;
    if (!list_append_steal(names, str_from(python_name(digest)))) assert(error_pending());
}

Value algorithm_names(void) {
    OWNED Value names = list_new(0);
    if (names) EVP_MD_do_all_provided(NULL, collect_name, names);
    return error_pending() ? FAILURE : value_call(as_value(&frozenset_type), ARGUMENTS(names));
}
