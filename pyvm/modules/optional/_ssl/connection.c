/* _SSLSocket: setting a connection up, and what can be asked about it. */
#include "pyvm/modules/optional/_ssl/tls.h"
#include "pyvm/modules/system/socket/socket.h"
#include "pyvm/objects/lifecycle/weakref.h"

static SSL *native_of(Value self) {
    return as_connection(self)->native;
}

/* An address is checked against the certificate like a name, but is not sent to the server. */
static bool name_server(Connection *self, Value hostname) {
    OWNED Value encoded = str_encode(hostname, "ascii", NULL);
    if (!encoded) return false;
    const char *name = bytes_text(encoded).data;
    if (strlen(name) != bytes_text(encoded).length)
        return raise_error(TypeError, "server_hostname must not contain a null character");
    if (!*name || *name == '.')
        return raise_error(ValueError, "server_hostname cannot be an empty string or start with a "
                                       "leading dot.");
    self->server_hostname = retain(hostname);
    ASN1_OCTET_STRING *address = a2i_IPADDRESS(name);
    ERR_clear_error();
    bool succeeded = address || SSL_set_tlsext_host_name(self->native, name);
    X509_VERIFY_PARAM *verification = SSL_get0_param(self->native);
    if (succeeded && self->context->checks_hostname)
        succeeded = address ? X509_VERIFY_PARAM_set1_ip(verification, address->data,
                                                        (size_t)address->length)
                            : X509_VERIFY_PARAM_set1_host(verification, name, strlen(name));
    ASN1_OCTET_STRING_free(address);
    return succeeded || raise_tls_error(NULL);
}

/* Without a label for its sessions, a server that verifies clients could resume none. */
static void take_role(Connection *self) {
    static const uint8_t label[] = "Python";
    if (self->is_server) SSL_set_session_id_context(self->native, label, sizeof label);
    (self->is_server ? SSL_set_accept_state : SSL_set_connect_state)(self->native);
    if (!self->context->authenticates_later) return;
    int mode = SSL_get_verify_mode(self->native);
    if (!self->is_server)
        SSL_set_post_handshake_auth(self->native, true);
    else if (mode & SSL_VERIFY_PEER)
        SSL_set_verify(self->native, mode | SSL_VERIFY_POST_HANDSHAKE, NULL);
}

static bool set_owner(Value self, Value owner) {
    Value reference = is_assignment(owner) ? weakref_new(owner, NULL) : FAILURE;
    if (reference) replace_steal(&as_connection(self)->owner, reference);
    return reference != FAILURE;
}

/* `args` are server_side, server_hostname, owner and session. */
static Connection *connection_new(Context *context, const Arg *args) {
    bool is_server = args[0].truth;
    if (is_server && context->protocol == PROTOCOL_TLS_CLIENT)
        return raise_tls_error("Cannot create a server socket with a PROTOCOL_TLS_CLIENT context");
    if (!is_server && context->protocol == PROTOCOL_TLS_SERVER)
        return raise_tls_error("Cannot create a client socket with a PROTOCOL_TLS_SERVER context");
    OWNED Connection *self = object_new(&tls_connection_type);
    if (!self) return NULL;
    self->context = retain_object(context);
    self->is_server = is_server;
    self->native = SSL_new(context->native);
    if (!self->native || !SSL_set_app_data(self->native, self)) return raise_tls_error(NULL);
    take_role(self);
    connection_follow_context(self);
    if (args[1].value && !name_server(self, args[1].value)) return NULL;
    if (args[2].value != NONE && !set_owner(as_value(self), args[2].value)) return NULL;
    if (args[3].value != NONE && !connection_set_session(as_value(self), args[3].value))
        return NULL;
    return take(&self);
}

static bool check_argument(Value value, Type *type, const char *name) {
    return is_instance(value, type) ||
           raise_error(TypeError, "argument '%s' must be %s, not %T", name, type->name, value);
}

Value context_wrap_socket(Value self, const Arg *args) {
    if (!check_argument(args[0].value, &socket_type, "sock")) return FAILURE;
    OWNED Connection *connection = connection_new(as_context(self), args + 1);
    if (!connection || !(connection->socket = weakref_new(args[0].value, NULL))) return FAILURE;
    BIO *bio = connection_socket_bio(connection);
    if (!bio) return raise_tls_error(NULL);
    SSL_set_bio(connection->native, bio, bio);
    return as_value(take(&connection));
}

static BIO *share_bio(Value memory) {
    BIO_up_ref(((MemoryBio *)memory)->native);
    return ((MemoryBio *)memory)->native;
}

Value context_wrap_bio(Value self, const Arg *args) {
    if (!check_argument(args[0].value, &tls_memory_bio_type, "incoming") ||
        !check_argument(args[1].value, &tls_memory_bio_type, "outgoing"))
        return FAILURE;
    Connection *connection = connection_new(as_context(self), args + 2);
    if (!connection) return FAILURE;
    SSL_set0_rbio(connection->native, share_bio(args[0].value));
    SSL_set0_wbio(connection->native, share_bio(args[1].value));
    return as_value(connection);
}

/* OpenSSL would not resume the session of a connection that was dropped without a shutdown. */
static void connection_dispose(Value self) {
    SSL *native = native_of(self);
    if (native) SSL_set_shutdown(native, SSL_get_shutdown(native) | SSL_SENT_SHUTDOWN);
    SSL_free(native);
}

static Value get_pending(Value self, const Arg *args) {
    return small_int(SSL_pending(native_of(self)));
}

/* The fields of a certificate that was not verified are withheld. */
static Value get_peer_certificate(Value self, const Arg *args) {
    if (!SSL_is_init_finished(native_of(self)))
        return raise_error(ValueError, "handshake not done yet");
    X509 *certificate = SSL_get0_peer_certificate(native_of(self));
    if (!certificate) return NONE;
    if (args[0].truth) return certificate_encode(certificate);
    int mode = SSL_CTX_get_verify_mode(SSL_get_SSL_CTX(native_of(self)));
    return mode & SSL_VERIFY_PEER ? certificate_describe(certificate) : dict_new();
}

/* A server's copy of the chain lacks the peer's own certificate. */
static Value get_unverified_chain(Value self, const Arg *args) {
    STACK_OF(X509) *received = SSL_get_peer_cert_chain(native_of(self));
    if (!received) return NONE;
    X509 *own = as_connection(self)->is_server ? SSL_get0_peer_certificate(native_of(self)) : NULL;
    STACK_OF(X509) *chain = sk_X509_dup(received);
    Value list = chain && (!own || sk_X509_unshift(chain, own)) ? certificate_list(chain)
                                                                : raise_memory_error();
    sk_X509_free(chain);
    return list;
}

static Value get_verified_chain(Value self, const Arg *args) {
    STACK_OF(X509) *chain = SSL_get0_verified_chain(native_of(self));
    return chain ? certificate_list(chain) : NONE;
}

/* tls-unique is the first Finished message of the latest handshake (RFC 5929). */
static Value get_channel_binding(Value self, const Arg *args) {
    if (strcmp(args[0].text, "tls-unique") != 0)
        return raise_error(ValueError, "'%s' channel binding type not implemented", args[0].text);
    uint8_t message[EVP_MAX_MD_SIZE];
    bool is_ours = (bool)SSL_session_reused(native_of(self)) == as_connection(self)->is_server;
    size_t length = (is_ours ? SSL_get_finished : SSL_get_peer_finished)(native_of(self), message,
                                                                         sizeof message);
    return length && length <= sizeof message ? bytes_from(message, (ssize_t)length) : NONE;
}

static Value summarize_cipher(const SSL_CIPHER *cipher) {
    if (!cipher) return NONE;
    return value_build("ssi", SSL_CIPHER_get_name(cipher), SSL_CIPHER_get_version(cipher),
                       SSL_CIPHER_get_bits(cipher, NULL));
}

static Value get_cipher(Value self, const Arg *args) {
    return summarize_cipher(SSL_get_current_cipher(native_of(self)));
}

static Value get_shared_ciphers(Value self, const Arg *args) {
    STACK_OF(SSL_CIPHER) *ours = SSL_get_ciphers(native_of(self));
    STACK_OF(SSL_CIPHER) *offered = SSL_get_client_ciphers(native_of(self));
    if (!ours || !offered) return NONE;
    OWNED Value list = list_new(0);
    for (int index = 0; list && index < sk_SSL_CIPHER_num(ours); index++) {
        const SSL_CIPHER *cipher = sk_SSL_CIPHER_value(ours, index);
        if (sk_SSL_CIPHER_find(offered, cipher) >= 0 &&
            !list_append_steal(list, summarize_cipher(cipher)))
            return FAILURE;
    }
    return take(&list);
}

static Value get_version(Value self, const Arg *args) {
    return SSL_is_init_finished(native_of(self)) ? str_from(SSL_get_version(native_of(self)))
                                                 : NONE;
}

static Value get_alpn_protocol(Value self, const Arg *args) {
    const uint8_t *name;
    unsigned length;
    SSL_get0_alpn_selected(native_of(self), &name, &length);
    return name ? str_from_utf8((const char *)name, length) : NONE;
}

static Value get_compression(Value self, const Arg *args) {
    const COMP_METHOD *method = SSL_get_current_compression(native_of(self));
    return value_build("s", method ? SSL_COMP_get_name(method) : NULL);
}

static Value ask_for_client_certificate(Value self, const Arg *args) {
    return SSL_verify_client_post_handshake(native_of(self)) ? NONE : raise_tls_error(NULL);
}

static Value get_context(Value self) {
    return retain_or_none(as_value(as_connection(self)->context));
}

static bool set_context(Value self, Value context) {
    if (!context || !is_instance(context, &tls_context_type))
        return raise_error(TypeError, "The value must be a SSLContext");
    if (!SSL_set_SSL_CTX(native_of(self), as_context(context)->native))
        return raise_tls_error(NULL);
    OWNED Context *previous = as_connection(self)->context;
    as_connection(self)->context = retain_object(context);
    connection_follow_context(as_connection(self));
    return true;
}

static Value get_owner(Value self) {
    Value reference = as_connection(self)->owner;
    return retain_or_none(reference ? weakref_peek(reference) : NULL);
}

static Value is_session_reused(Value self) {
    return bool_from(SSL_session_reused(native_of(self)));
}

static const NativeDef connection_methods[] = {
    {"do_handshake()", connection_handshake, "Agree on keys with the peer."},
    {"read(size: index, buffer: writable = ?, /)", connection_read,
     "Return up to size bytes, or store them in a buffer and return their count."},
    {"write(b: buffer, /)", connection_write, "Send the data, and return its length."},
    {"shutdown()", connection_shutdown, "Close the TLS layer, and return the socket under it."},
    {"pending()", get_pending, "Return how many bytes are decrypted and not yet read."},
    {"getpeercert(der: bool = False, /)", get_peer_certificate,
     "Return the peer's certificate as a dict or as bytes, or None."},
    {"get_unverified_chain()", get_unverified_chain, "Return the certificates that the peer sent."},
    {"get_verified_chain()", get_verified_chain, "Return the chain that vouches for the peer."},
    {"get_channel_binding(cb_type: text = 'tls-unique')", get_channel_binding,
     "Return bytes that identify this connection, or None."},
    {"cipher()", get_cipher, "Return the cipher's name, protocol and strength, or None."},
    {"shared_ciphers()", get_shared_ciphers, "Return the ciphers that both sides have, or None."},
    {"version()", get_version, "Return the name of the protocol in use, or None."},
    {"selected_alpn_protocol()", get_alpn_protocol, "Return the protocol agreed on, or None."},
    {"compression()", get_compression, "Return the name of the compression in use, or None."},
    {"verify_client_post_handshake()", ask_for_client_certificate,
     "Ask a TLS 1.3 client for its certificate."},
    {0},
};

static const PropertyDef connection_properties[] = {
    {"context", get_context, set_context},
    {"owner", get_owner, set_owner},
    {"session", connection_get_session, connection_set_session},
    {"session_reused", is_session_reused},
    {0},
};

static const MemberDef connection_members[] = {
    {"server_side", offsetof(Connection, is_server), MEMBER_BOOL},
    {"server_hostname", offsetof(Connection, server_hostname), MEMBER_VALUE},
    {0},
};

DEFINE_TYPE(tls_connection_type) = {
    TYPE_HEADER("_ssl._SSLSocket"),
    .doc = "One end of a TLS connection.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Connection),
    .references = FIELDS(Connection, context, callback_error),
    .dispose = connection_dispose,
    .methods = connection_methods,
    .properties = connection_properties,
    .members = connection_members,
};
