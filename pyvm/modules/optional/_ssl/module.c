/* _ssl: its functions and constants. */
#include "pyvm/modules/optional/_ssl/tls.h"

#include <openssl/rand.h>

#include "pyvm/memory/system.h"

static Value add_entropy(Value module, const Arg *args) {
    OWNED Value data =
        is_str(args[0].value) ? str_encode(args[0].value, NULL, NULL) : retain(args[0].value);
    RELEASED BufferView view = {0};
    if (!data || !view_acquire(data, &view, VIEW_SIMPLE)) return FAILURE;
    RAND_add(view.data, view.length < INT_MAX ? (int)view.length : INT_MAX, args[1].real);
    return NONE;
}

static Value random_bytes(Value module, const Arg *args) {
    int count = (int)args[0].integer;
    if (count < 0) return raise_error(ValueError, "num must be positive");
    OWNED Value bytes = bytes_new(count);
    if (bytes && RAND_bytes(as_bytes(bytes)->data, count) != 1) return raise_tls_error(NULL);
    return take(&bytes);
}

static Value random_status(Value module, const Arg *args) {
    return bool_from(RAND_status());
}

static Value default_verify_paths(Value module, const Arg *args) {
    return value_build(
        "sVsV", X509_get_default_cert_file_env(), str_from_c_path(X509_get_default_cert_file()),
        X509_get_default_cert_dir_env(), str_from_c_path(X509_get_default_cert_dir()));
}

static Value describe_object_steal(ASN1_OBJECT *object) {
    int identifier = OBJ_obj2nid(object);
    Value description =
        identifier == NID_undef
            ? raise_error(ValueError, "Unknown object")
            : value_build("issV", identifier, OBJ_nid2sn(identifier), OBJ_nid2ln(identifier),
                          object_identifier_text(object, true));
    ASN1_OBJECT_free(object);
    return description;
}

static Value object_from_text(Value module, const Arg *args) {
    ASN1_OBJECT *object = OBJ_txt2obj(args[0].text, !args[1].truth);
    ERR_clear_error();
    if (!object) return raise_error(ValueError, "unknown object '%.100s'", args[0].text);
    return describe_object_steal(object);
}

static Value object_from_identifier(Value module, const Arg *args) {
    int identifier = (int)args[0].integer;
    if (identifier < 0) return raise_error(ValueError, "NID must be positive.");
    ASN1_OBJECT *object = OBJ_nid2obj(identifier);
    ERR_clear_error();
    if (!object) return raise_error(ValueError, "unknown NID %d", identifier);
    return describe_object_steal(object);
}

static const NativeDef functions[] = {
    {"RAND_add(string, entropy: float, /)", add_entropy, "Mix data into the random generator."},
    {"RAND_bytes(n: int32, /)", random_bytes, "Return random bytes fit for keys."},
    {"RAND_status()", random_status, "Say whether the random generator is seeded."},
    {"get_default_verify_paths()", default_verify_paths,
     "Return the variable and the default for the file of authorities, then for their folder."},
    {"txt2obj(txt: text, name: bool = False)", object_from_text,
     "Return the number, names and OID of an ASN.1 object, given its OID or name."},
    {"nid2obj(nid: int32, /)", object_from_identifier,
     "Return the number, names and OID of an ASN.1 object, given its number."},
    {"_test_decode_cert(path: path, /)", certificate_decode_file,
     "Return the fields of the certificate in a PEM file."},
    {0},
};

#define ALERT(name)                                                                                \
    { "ALERT_DESCRIPTION_" #name, SSL_AD_##name }
#define OPTION(name)                                                                               \
    { "OP_" #name, SSL_OP_##name }
#define HOST_FLAG(name)                                                                            \
    { "HOSTFLAG_" #name, X509_CHECK_FLAG_##name }

static const IntConstant constants[] = {
    INT_CONSTANT(SSL_ERROR_ZERO_RETURN),
    INT_CONSTANT(SSL_ERROR_WANT_READ),
    INT_CONSTANT(SSL_ERROR_WANT_WRITE),
    INT_CONSTANT(SSL_ERROR_WANT_X509_LOOKUP),
    INT_CONSTANT(SSL_ERROR_SYSCALL),
    INT_CONSTANT(SSL_ERROR_SSL),
    INT_CONSTANT(SSL_ERROR_WANT_CONNECT),
    INT_CONSTANT(SSL_ERROR_EOF),
    INT_CONSTANT(SSL_ERROR_INVALID_ERROR_CODE),
    INT_CONSTANT(CERT_NONE),
    INT_CONSTANT(CERT_OPTIONAL),
    INT_CONSTANT(CERT_REQUIRED),
    INT_CONSTANT(ENCODING_PEM),
    INT_CONSTANT(ENCODING_DER),
    INT_CONSTANT(PROTO_MINIMUM_SUPPORTED),
    INT_CONSTANT(PROTO_MAXIMUM_SUPPORTED),
    {"PROTOCOL_SSLv23", PROTOCOL_TLS},
    INT_CONSTANT(PROTOCOL_TLS),
    INT_CONSTANT(PROTOCOL_TLS_CLIENT),
    INT_CONSTANT(PROTOCOL_TLS_SERVER),
    INT_CONSTANT(PROTOCOL_TLSv1),
    INT_CONSTANT(PROTOCOL_TLSv1_1),
    INT_CONSTANT(PROTOCOL_TLSv1_2),
    {"PROTO_SSLv3", SSL3_VERSION},
    {"PROTO_TLSv1", TLS1_VERSION},
    {"PROTO_TLSv1_1", TLS1_1_VERSION},
    {"PROTO_TLSv1_2", TLS1_2_VERSION},
    {"PROTO_TLSv1_3", TLS1_3_VERSION},
    {"VERIFY_DEFAULT", 0},
    {"VERIFY_CRL_CHECK_LEAF", X509_V_FLAG_CRL_CHECK},
    {"VERIFY_CRL_CHECK_CHAIN", X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL},
    {"VERIFY_X509_STRICT", X509_V_FLAG_X509_STRICT},
    {"VERIFY_ALLOW_PROXY_CERTS", X509_V_FLAG_ALLOW_PROXY_CERTS},
    {"VERIFY_X509_TRUSTED_FIRST", X509_V_FLAG_TRUSTED_FIRST},
    {"VERIFY_X509_PARTIAL_CHAIN", X509_V_FLAG_PARTIAL_CHAIN},
    {"OP_ALL", DEFAULT_WORKAROUNDS},
    ALERT(CLOSE_NOTIFY),
    ALERT(UNEXPECTED_MESSAGE),
    ALERT(BAD_RECORD_MAC),
    ALERT(RECORD_OVERFLOW),
    ALERT(DECOMPRESSION_FAILURE),
    ALERT(HANDSHAKE_FAILURE),
    ALERT(BAD_CERTIFICATE),
    ALERT(UNSUPPORTED_CERTIFICATE),
    ALERT(CERTIFICATE_REVOKED),
    ALERT(CERTIFICATE_EXPIRED),
    ALERT(CERTIFICATE_UNKNOWN),
    ALERT(ILLEGAL_PARAMETER),
    ALERT(UNKNOWN_CA),
    ALERT(ACCESS_DENIED),
    ALERT(DECODE_ERROR),
    ALERT(DECRYPT_ERROR),
    ALERT(PROTOCOL_VERSION),
    ALERT(INSUFFICIENT_SECURITY),
    ALERT(INTERNAL_ERROR),
    ALERT(USER_CANCELLED),
    ALERT(NO_RENEGOTIATION),
    ALERT(UNSUPPORTED_EXTENSION),
    ALERT(CERTIFICATE_UNOBTAINABLE),
    ALERT(UNRECOGNIZED_NAME),
    ALERT(BAD_CERTIFICATE_STATUS_RESPONSE),
    ALERT(BAD_CERTIFICATE_HASH_VALUE),
    ALERT(UNKNOWN_PSK_IDENTITY),
    OPTION(NO_SSLv2),
    OPTION(NO_SSLv3),
    OPTION(NO_TLSv1),
    OPTION(NO_TLSv1_1),
    OPTION(NO_TLSv1_2),
    OPTION(NO_TLSv1_3),
    OPTION(CIPHER_SERVER_PREFERENCE),
    OPTION(SINGLE_DH_USE),
    OPTION(NO_TICKET),
    OPTION(LEGACY_SERVER_CONNECT),
    OPTION(SINGLE_ECDH_USE),
    OPTION(NO_COMPRESSION),
    OPTION(ENABLE_MIDDLEBOX_COMPAT),
    OPTION(NO_RENEGOTIATION),
    OPTION(IGNORE_UNEXPECTED_EOF),
    OPTION(ENABLE_KTLS),
    HOST_FLAG(ALWAYS_CHECK_SUBJECT),
    HOST_FLAG(NEVER_CHECK_SUBJECT),
    HOST_FLAG(NO_WILDCARDS),
    HOST_FLAG(NO_PARTIAL_WILDCARDS),
    HOST_FLAG(MULTI_LABEL_WILDCARDS),
    HOST_FLAG(SINGLE_LABEL_SUBDOMAINS),
    {0},
};

static bool add_features(Value module) {
    static const IntConstant features[] = {
        {"HAS_SNI", true},
        {"HAS_TLS_UNIQUE", true},
        {"HAS_ECDH", true},
        {"HAS_NPN", false},
        {"HAS_ALPN", true},
        {"HAS_PSK", true},
        {"HAS_SSLv2", false},
        {"HAS_SSLv3", false},
        {"HAS_TLSv1", true},
        {"HAS_TLSv1_1", true},
        {"HAS_TLSv1_2", true},
        {"HAS_TLSv1_3", true},
        {0},
    };
    for (const IntConstant *feature = features; feature->name; feature++)
        if (!module_add_steal(module, feature->name, bool_from(feature->number))) return false;
    return true;
}

/* The number's hexadecimal digits are MNNFFPPS. */
static Value split_version(unsigned long number) {
    return value_build("uuuuu", number >> 28 & 0xFF, number >> 20 & 0xFF, number >> 12 & 0xFF,
                       number >> 4 & 0xFF, number & 0xF);
}

static bool initialize(Value module) {
    if (!system_has_room() || !OSSL_LIB_CTX_get0_global_default()) return raise_memory_error();
    unsigned long version = OpenSSL_version_num();
    return tls_add_errors(module) && add_features(module) &&
           module_add_steal(module, "_DEFAULT_CIPHERS", str_from(DEFAULT_CIPHERS)) &&
           module_add_steal(module, "OPENSSL_VERSION",
                            str_from(OpenSSL_version(OPENSSL_VERSION))) &&
           module_add_steal(module, "OPENSSL_VERSION_NUMBER", int_from_unsigned(version)) &&
           module_add_steal(module, "OPENSSL_VERSION_INFO", split_version(version)) &&
           module_add_steal(module, "_OPENSSL_API_VERSION", split_version(OPENSSL_VERSION_NUMBER));
}

static Type *const types[] = {&tls_context_type,
                              &tls_connection_type,
                              &tls_memory_bio_type,
                              &tls_session_type,
                              &tls_certificate_type,
                              &tls_error_type,
                              NULL};

DEFINE_MODULE(_ssl) = {
    .name = "_ssl",
    .doc = "The native part of the ssl module.",
    .functions = functions,
    .types = types,
    .constants = constants,
    .initialize = initialize,
};
