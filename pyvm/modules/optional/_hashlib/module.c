/* _hashlib: the constructors of hashes, and key derivation. */
#include "pyvm/memory/system.h"
#include "pyvm/modules/data/operator/operator.h"
#include "pyvm/modules/optional/_hashlib/algorithms.h"
#include "pyvm/objects/containers/dict/mapping_proxy.h"
#include "pyvm/runtime/threads/lock.h"

/* clang-format off */
#define NAMED_HASHES(X) \
    X(md5) X(sha1) X(sha224) X(sha256) X(sha384) X(sha512) \
    X(sha3_224) X(sha3_256) X(sha3_384) X(sha3_512) X(shake_128) X(shake_256)
/* clang-format on */

#define DATA_PARAMETERS "data=?, *, usedforsecurity: bool = True, string=?)"

Type *unsupported_digest_error;
Value hash_constructors;

#define DEFINE_CONSTRUCTOR(name)                                                                   \
    static Value construct_##name(Value module, const Arg *args) {                                 \
        return hash_new(NAME(name), args);                                                         \
    }
NAMED_HASHES(DEFINE_CONSTRUCTOR)

static Value construct_by_name(Value module, const Arg *args) {
    if (!is_str(args[0].value)) return raise_error(TypeError, "name must be a string");
    return hash_new(args[0].value, args + 1);
}

static bool check_lengths(const BufferView *password, const BufferView *salt) {
    if (password->length > INT_MAX) return raise_error(OverflowError, "password is too long.");
    return salt->length <= INT_MAX || raise_error(OverflowError, "salt is too long.");
}

static bool check_count(int64_t count, const char *name) {
    if (count < 1) return raise_error(ValueError, "%s must be greater than 0.", name);
    return count <= INT_MAX || raise_error(OverflowError, "%s is too great.", name);
}

static Value derive_by_pbkdf2(Value module, const Arg *args) {
    const Algorithm *algorithm = algorithm_find(args[0].value, true);
    const BufferView *password = args[1].view, *salt = args[2].view;
    if (!algorithm || !check_lengths(password, salt) ||
        !check_count(args[3].integer, "iteration value"))
        return FAILURE;
    int64_t length = algorithm->digest_size;
    if (args[4].value != NONE && !value_to_int64(args[4].value, &length)) return FAILURE;
    OWNED Value key = check_count(length, "key length") ? bytes_new(length) : FAILURE;
    if (!key) return FAILURE;
    int succeeded = UNLOCKED(PKCS5_PBKDF2_HMAC(
        (const char *)password->data, (int)password->length, salt->data, (int)salt->length,
        (int)args[3].integer, algorithm->digest, (int)length, as_bytes(key)->data));
    return succeeded ? take(&key) : raise_openssl_error();
}

static bool read_cost(Value value, const char *name, uint64_t *cost) {
    return (value && value_to_uint64(value, cost)) ||
           raise_error(TypeError, "%s is required and must be an unsigned int", name);
}

static Value derive_by_scrypt(Value module, const Arg *args) {
    const BufferView *password = args[0].view, *salt = args[1].view;
    int64_t memory = args[5].integer, length = args[6].integer;
    uint64_t n = 0, r = 0, p = 0;
    if (!salt) return raise_error(TypeError, "salt is required");
    if (!check_lengths(password, salt) || !read_cost(args[2].value, "n", &n)) return FAILURE;
    if (n < 2 || n & (n - 1)) return raise_error(ValueError, "n must be a power of 2.");
    if (!read_cost(args[3].value, "r", &r) || !read_cost(args[4].value, "p", &p)) return FAILURE;
    if (memory < 0 || memory > INT_MAX)
        return raise_error(ValueError, "maxmem must be positive and smaller than %d", INT_MAX);
    if (length <= 0 || length > INT_MAX)
        return raise_error(ValueError, "dklen must be greater than 0 and smaller than %d", INT_MAX);
    OWNED Value key = bytes_new(length);
    if (!key) return FAILURE;
    int succeeded = UNLOCKED(EVP_PBE_scrypt((const char *)password->data, (size_t)password->length,
                                            salt->data, (size_t)salt->length, n, r, p,
                                            (uint64_t)memory, as_bytes(key)->data, (size_t)length));
    return succeeded ? take(&key) : raise_openssl_error();
}

static Value get_fips_mode(Value module, const Arg *args) {
    return small_int(EVP_default_properties_is_fips_enabled(NULL));
}

#define CONSTRUCTOR_ENTRY(name)                                                                    \
    {"openssl_" #name "(" DATA_PARAMETERS, construct_##name, "Return a " #name " hash object."},

static const NativeDef functions[] = {
    {"new(name, " DATA_PARAMETERS, construct_by_name, "Return a hash object of the named kind."},
    {"pbkdf2_hmac(hash_name: str, password: buffer, salt: buffer, iterations: index, dklen=None)",
     derive_by_pbkdf2, "Derive a key from a password by PBKDF2."},
    {"scrypt(password: buffer, *, salt: buffer = ?, n: int = ?, r: int = ?, p: int = ?, "
     "maxmem: index = 0, dklen: index = 64)",
     derive_by_scrypt, "Derive a key from a password by scrypt."},
    {"hmac_new(key: buffer, msg=None, digestmod=?)", hmac_new, "Return an HMAC object."},
    {"hmac_digest(key: buffer, msg, digest)", hmac_digest, "Return the HMAC of a message."},
    {"compare_digest(a, b, /)", operator_compare_digest,
     "Say whether two secrets are equal, in a time that does not reveal where they differ."},
    {"get_fips_mode()", get_fips_mode, "Return 1 if OpenSSL allows only FIPS algorithms."},
    /* clang-format off */
    NAMED_HASHES(CONSTRUCTOR_ENTRY)
    {0},
    /* clang-format on */
};

static bool list_constructors(Value module) {
#define NAME_ENTRY(name) NAME(name),
    const Value names[] = {NAMED_HASHES(NAME_ENTRY) NULL};
    for (const Value *name = names; *name; name++) {
        OWNED Value attribute = str_printf("openssl_%U", *name);
        OWNED Value function = attribute ? value_get_attribute(module, attribute) : FAILURE;
        if (!function || !dict_set(hash_constructors, function, *name)) return false;
    }
    return module_add_steal(module, "_constructors", mapping_proxy_new(hash_constructors));
}

static bool initialize(Value module) {
    if (!system_has_room() || !OSSL_LIB_CTX_get0_global_default()) return raise_memory_error();
    if (!hash_constructors) hash_constructors = dict_new();
    return hash_constructors && list_constructors(module) &&
           module_add_exception(module, &unsupported_digest_error,
                                "_hashlib.UnsupportedDigestmodError", ValueError, NULL) &&
           module_add_steal(module, "openssl_md_meth_names", algorithm_names());
}

static Type *const types[] = {&openssl_hash_type, &openssl_extendable_hash_type, &openssl_hmac_type,
                              NULL};

DEFINE_MODULE(_hashlib) = {
    .name = "_hashlib",
    .doc = "The hashes and key derivation of OpenSSL.",
    .functions = functions,
    .types = types,
    .initialize = initialize,
};
