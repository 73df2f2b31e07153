/* What the files of the _ssl module share.
 *
 * OpenSSL never waits for the network here: it reports what it wants, and we wait in its place. So
 * it is called with the interpreter lock held, for one record or one step of a handshake at a time,
 * and a thread may write to a connection while another is waiting to read. */
#pragma once

/* For the methods that speak a single version of TLS, and Diffie-Hellman files. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/lock.h"

enum {
    PROTOCOL_TLS = 2,
    PROTOCOL_TLSv1,
    PROTOCOL_TLSv1_1,
    PROTOCOL_TLSv1_2,
    PROTOCOL_TLS_CLIENT = 16,
    PROTOCOL_TLS_SERVER,
};
enum { PROTO_MINIMUM_SUPPORTED = -2, PROTO_MAXIMUM_SUPPORTED = -1 };
enum { CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED };
enum { ENCODING_PEM = 1, ENCODING_DER = 2 };
enum { SSL_ERROR_EOF = 8, SSL_ERROR_INVALID_ERROR_CODE = 10 };

#define DEFAULT_CIPHERS                                                                            \
    "@SECLEVEL=2:ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES:DHE+AES:!aNULL:!eNULL:!aDSS:!SHA1:!AESCCM"
#define DEFAULT_WORKAROUNDS (SSL_OP_ALL & ~SSL_OP_DONT_INSERT_EMPTY_FRAGMENTS)

typedef struct Context {
    Object header;
    /* Each may be NULL. */
    Value protocols, keylog_filename;
    Value on_server_name, on_message, on_client_key, on_server_key;
    SSL_CTX *native;
    FILE *keylog;
    int protocol;
    bool checks_hostname, authenticates_later;
} Context;

/* The `app_data` of its SSL. */
typedef struct Connection {
    Object header;
    Context *context;
    Value socket, owner; /* weak references, or NULL */
    Value server_hostname;
    Value callback_error; /* to be raised once OpenSSL has returned */
    SSL *native;
    Latch turn, writing;
    Thread *caller; /* which holds `turn`, and is inside OpenSSL */
    int descriptor; /* of the socket, during that call */
    bool is_server, has_seen_end;
} Connection;

typedef struct MemoryBio {
    Object header;
    BIO *native;
    bool is_ended;
} MemoryBio;

extern Type tls_context_type, tls_connection_type, tls_memory_bio_type, tls_session_type,
    tls_certificate_type, tls_error_type;

static inline Context *as_context(Value value) {
    return (Context *)value;
}

static inline Connection *as_connection(Value value) {
    return (Connection *)value;
}

static inline void bio_free_variable(BIO *const *variable) {
    BIO_free(*variable);
}

#define FREED_BIO __attribute__((cleanup(bio_free_variable)))

/* errors.c. Each of these empties OpenSSL's queue of errors. */
MUST_USE bool tls_add_errors(Value module);
/* An SSLError for the last error queued, with OpenSSL's own text if `text` is NULL. */
COLD void *raise_tls_error(const char *text);
/* After a call that read a file: an OSError if errno is set, or else an SSLError. */
COLD void *raise_tls_file_error(void);
/* For a result of SSL_get_error, with errno as the call left it. */
COLD void *raise_connection_error(Connection *connection, int code);

/* certificates.c */
Value certificate_describe(X509 *certificate);
Value certificate_encode(X509 *certificate);
/* A list of Certificate objects. */
Value certificate_list(STACK_OF(X509) * chain);
Value certificate_decode_file(Value module, const Arg *args);
/* Its long name, or with `as_number` or for an unknown one its dotted number. */
Value object_identifier_text(const ASN1_OBJECT *identifier, bool as_number);

/* trust.c */
/* fopen(), for a Python path, with its audit event. Raises OSError. */
FILE *tls_open_file(Value filename, const char *mode);
Value context_load_cert_chain(Value self, const Arg *args);
Value context_load_verify_locations(Value self, const Arg *args);
Value context_load_dh_params(Value self, const Arg *args);
Value context_set_default_verify_paths(Value self, const Arg *args);
Value context_cert_store_stats(Value self, const Arg *args);
Value context_get_ca_certs(Value self, const Arg *args);

/* settings.c */
extern const PropertyDef context_properties[];
void context_apply_verify_mode(Context *context, int mode);

/* callbacks.c */
bool context_set_server_name_callback(Value self, Value callback);
bool context_set_message_callback(Value self, Value callback);
bool context_set_keylog_filename(Value self, Value filename);
Value context_set_alpn_protocols(Value self, const Arg *args);
Value context_set_psk_client_callback(Value self, const Arg *args);
Value context_set_psk_server_callback(Value self, const Arg *args);
/* Makes a connection report its messages if its context asks for that. */
void connection_follow_context(Connection *connection);

/* connection.c */
Value context_wrap_socket(Value self, const Arg *args);
Value context_wrap_bio(Value self, const Arg *args);

/* transfer.c */
/* A BIO that reads and writes `connection->descriptor` without ever waiting. */
BIO *connection_socket_bio(Connection *connection);
Value connection_handshake(Value self, const Arg *args);
Value connection_read(Value self, const Arg *args);
Value connection_write(Value self, const Arg *args);
Value connection_shutdown(Value self, const Arg *args);

/* session.c */
Value connection_get_session(Value self);
bool connection_set_session(Value self, Value session);

/* For a property's setter: raises if the value is NULL. */
static inline bool is_assignment(Value value) {
    return value || raise_error(AttributeError, "cannot delete attribute");
}
