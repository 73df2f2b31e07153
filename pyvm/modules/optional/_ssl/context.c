/* _SSLContext: its defaults, its ciphers, and the table of its methods. */
#include "pyvm/modules/optional/_ssl/tls.h"

static const SSL_METHOD *warn_of_old(const char *name, const SSL_METHOD *method) {
    return warn(DeprecationWarning, 2, "ssl.PROTOCOL_%s is deprecated", name) ? method : NULL;
}

static const SSL_METHOD *method_for(int protocol) {
    switch (protocol) {
    case PROTOCOL_TLS_CLIENT: return TLS_client_method();
    case PROTOCOL_TLS_SERVER: return TLS_server_method();
    case PROTOCOL_TLS: return warn_of_old("TLS", TLS_method());
    case PROTOCOL_TLSv1: return warn_of_old("TLSv1", TLSv1_method());
    case PROTOCOL_TLSv1_1: return warn_of_old("TLSv1_1", TLSv1_1_method());
    case PROTOCOL_TLSv1_2: return warn_of_old("TLSv1_2", TLSv1_2_method());
    default: return raise_error(ValueError, "invalid or unsupported protocol version %d", protocol);
    }
}

/* A client verifies the server's certificate and name unless it is told not to. */
static bool apply_defaults(Context *self) {
    SSL_CTX *native = self->native;
    self->checks_hostname = self->protocol == PROTOCOL_TLS_CLIENT;
    context_apply_verify_mode(self, self->checks_hostname ? CERT_REQUIRED : CERT_NONE);
    SSL_CTX_set_options(native, DEFAULT_WORKAROUNDS | SSL_OP_NO_SSLv3 | SSL_OP_NO_COMPRESSION |
                                    SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_mode(native, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    X509_VERIFY_PARAM *verification = SSL_CTX_get0_param(native);
    X509_VERIFY_PARAM_set_hostflags(verification, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    bool has_one_version = self->protocol >= PROTOCOL_TLSv1 && self->protocol <= PROTOCOL_TLSv1_2;
    return X509_VERIFY_PARAM_set_flags(verification, X509_V_FLAG_TRUSTED_FIRST) &&
           SSL_CTX_set_cipher_list(native, DEFAULT_CIPHERS) &&
           (has_one_version || SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION));
}

static Value context_create(Value type, const Arg *args) {
    const SSL_METHOD *method = method_for((int)args[0].integer);
    OWNED Context *self = method ? object_new(as_type(type)) : NULL;
    if (!self) return FAILURE;
    self->protocol = (int)args[0].integer;
    self->native = SSL_CTX_new(method);
    return self->native && apply_defaults(self) ? as_value(take(&self)) : raise_tls_error(NULL);
}

static void context_dispose(Value self) {
    if (as_context(self)->keylog) fclose(as_context(self)->keylog);
    SSL_CTX_free(as_context(self)->native);
}

static Value context_set_ciphers(Value self, const Arg *args) {
    if (SSL_CTX_set_cipher_list(as_context(self)->native, args[0].text)) return NONE;
    ERR_clear_error();
    return raise_error(&tls_error_type, "No cipher can be selected.");
}

static const char *long_name(int identifier) {
    return identifier == NID_undef ? NULL : OBJ_nid2ln(identifier);
}

static Value describe_cipher(const SSL_CIPHER *cipher) {
    char description[512] = "";
    SSL_CIPHER_description(cipher, description, sizeof description);
    description[strcspn(description, "\n")] = '\0';
    int algorithm_bits, strength = SSL_CIPHER_get_bits(cipher, &algorithm_bits);
    return value_build("{susssssssisisbssssssss}", "id", (uint64_t)SSL_CIPHER_get_id(cipher),
                       "name", SSL_CIPHER_get_name(cipher), "protocol",
                       SSL_CIPHER_get_version(cipher), "description", description, "strength_bits",
                       strength, "alg_bits", algorithm_bits, "aead", SSL_CIPHER_is_aead(cipher),
                       "symmetric", long_name(SSL_CIPHER_get_cipher_nid(cipher)), "digest",
                       long_name(SSL_CIPHER_get_digest_nid(cipher)), "kea",
                       long_name(SSL_CIPHER_get_kx_nid(cipher)), "auth",
                       long_name(SSL_CIPHER_get_auth_nid(cipher)));
}

static Value context_get_ciphers(Value self, const Arg *args) {
    STACK_OF(SSL_CIPHER) *ciphers = SSL_CTX_get_ciphers(as_context(self)->native);
    OWNED Value list = list_new(0);
    for (int index = 0; list && index < sk_SSL_CIPHER_num(ciphers); index++)
        if (!list_append_steal(list, describe_cipher(sk_SSL_CIPHER_value(ciphers, index))))
            return FAILURE;
    return take(&list);
}

static Value context_set_ecdh_curve(Value self, const Arg *args) {
    int curve = OBJ_sn2nid(args[0].text);
    if (curve == NID_undef)
        return raise_error(ValueError, "unknown elliptic curve name '%s'", args[0].text);
    return SSL_CTX_set1_groups(as_context(self)->native, &curve, 1) ? NONE : raise_tls_error(NULL);
}

static Value context_session_stats(Value self, const Arg *args) {
    SSL_CTX *native = as_context(self)->native;
#define COUNT(name) #name, (int64_t)SSL_CTX_sess_##name(native)
    return value_build("{snsnsnsnsnsnsnsnsnsnsn}", COUNT(number), COUNT(connect),
                       COUNT(connect_good), COUNT(connect_renegotiate), COUNT(accept),
                       COUNT(accept_good), COUNT(accept_renegotiate), COUNT(hits), COUNT(misses),
                       COUNT(timeouts), COUNT(cache_full));
}

#define WRAP_PARAMETERS                                                                            \
    "server_side: bool, server_hostname: str? = None, *, owner=None, session=None)"

static const NativeDef context_methods[] = {
    {"__new__(protocol: int32, /)", context_create},
    {"_wrap_socket(sock, " WRAP_PARAMETERS, context_wrap_socket,
     "Return a connection over a socket."},
    {"_wrap_bio(incoming, outgoing, " WRAP_PARAMETERS, context_wrap_bio,
     "Return a connection over two MemoryBIO objects."},
    {"load_cert_chain(certfile, keyfile=None, password: ? = None)", context_load_cert_chain,
     "Load our own certificate and its key."},
    {"load_verify_locations(cafile=None, capath=None, cadata: ? = None)",
     context_load_verify_locations, "Trust the authorities in a file, a folder or some data."},
    {"set_default_verify_paths()", context_set_default_verify_paths,
     "Trust the authorities that the system does."},
    {"load_dh_params(path, /)", context_load_dh_params, "Load Diffie-Hellman parameters."},
    {"cert_store_stats()", context_cert_store_stats,
     "Count the certificates and revocation lists loaded."},
    {"get_ca_certs(binary_form: bool = False)", context_get_ca_certs,
     "Return the authorities' certificates that have been loaded."},
    {"set_ciphers(cipherlist: text, /)", context_set_ciphers,
     "Choose the ciphers for TLS 1.2 and older."},
    {"get_ciphers()", context_get_ciphers, "Return a dict for each cipher that may be used."},
    {"set_ecdh_curve(name: path, /)", context_set_ecdh_curve,
     "Choose the curve for exchanging keys."},
    {"session_stats()", context_session_stats, "Count the sessions made and resumed."},
    {"_set_alpn_protocols(protos: buffer, /)", context_set_alpn_protocols,
     "Offer application protocols, each preceded by its length."},
    {"set_psk_client_callback(callback)", context_set_psk_client_callback,
     "Set the function that gives a client's identity and pre-shared key."},
    {"set_psk_server_callback(callback, identity_hint: text? = None)",
     context_set_psk_server_callback, "Set the function that gives the key of an identity."},
    {0},
};

DEFINE_TYPE(tls_context_type) = {
    TYPE_HEADER("_ssl._SSLContext"),
    .doc = "The settings and certificates that TLS connections share.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Context),
    .references = FIELDS(Context, protocols, on_server_key),
    .dispose = context_dispose,
    .methods = context_methods,
    .properties = context_properties,
};
