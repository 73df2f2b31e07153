/* SSLError and its subclasses, made from OpenSSL's queue of errors. */
#include "lib/base/ascii.h"
#include "pyvm/modules/optional/_ssl/tls.h"
#include "pyvm/objects/exceptions/details.h"

static Type *verification_error, *zero_return_error, *want_read_error, *want_write_error,
    *syscall_error, *end_error;

static Value error_str(Value self) {
    Value description = ((OsException *)self)->description;
    return value_str(description ? description : as_exception(self)->args);
}

DEFINE_TYPE(tls_error_type) = {
    TYPE_HEADER("ssl.SSLError"),
    .doc = "An error in the TLS layer.",
    .base = OSError,
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_ATTRIBUTES | TYPE_IS_EXCEPTION,
    .size = sizeof(OsException),
    .str = error_str,
};

static bool add_error(Value module, Type **type, const char *name, Value bases, const char *doc) {
    if (!*type) *type = exception_class_new(name, bases, doc);
    return module_add_steal(module, name + strlen("ssl."), retain_object(*type));
}

bool tls_add_errors(Value module) {
    Value base = as_value(&tls_error_type);
    OWNED Value both = TUPLE(base, as_value(ValueError));
    return both &&
           add_error(module, &verification_error, "ssl.SSLCertVerificationError", both,
                     "A certificate could not be verified.") &&
           add_error(module, &zero_return_error, "ssl.SSLZeroReturnError", base,
                     "The peer closed the connection in good order.") &&
           add_error(module, &want_read_error, "ssl.SSLWantReadError", base,
                     "More data must arrive before the operation can go on.") &&
           add_error(module, &want_write_error, "ssl.SSLWantWriteError", base,
                     "Data must be sent before the operation can go on.") &&
           add_error(module, &syscall_error, "ssl.SSLSyscallError", base,
                     "The system failed during a TLS operation.") &&
           add_error(module, &end_error, "ssl.SSLEOFError", base,
                     "The connection ended without being closed.");
}

static const char *library_name(unsigned long error) {
#define LIBRARY(name) [ERR_LIB_##name] = #name
    static const char *const names[] = {
        LIBRARY(SYS),  LIBRARY(BN),    LIBRARY(RSA),    LIBRARY(DH),     LIBRARY(EVP),
        LIBRARY(BUF),  LIBRARY(OBJ),   LIBRARY(PEM),    LIBRARY(DSA),    LIBRARY(X509),
        LIBRARY(ASN1), LIBRARY(CONF),  LIBRARY(CRYPTO), LIBRARY(EC),     LIBRARY(SSL),
        LIBRARY(BIO),  LIBRARY(PKCS7), LIBRARY(X509V3), LIBRARY(PKCS12), LIBRARY(RAND),
        LIBRARY(OCSP), LIBRARY(UI),    LIBRARY(PROV),
    };
    size_t library = (size_t)ERR_GET_LIB(error);
    return library < COUNT_OF(names) ? names[library] : NULL;
}

/* OpenSSL's text for a reason is the name of its constant in lower case. */
static Value reason_name(unsigned long error) {
    static const char reworded[] = "ssl/tls";
    const char *text = ERR_reason_error_string(error);
    if (!text || ERR_COMMON_ERROR(error)) return NONE;
    bool is_reworded = strncmp(text, reworded, strlen(reworded)) == 0;
    char name[128];
    snprintf(name, sizeof name, "%s%s", is_reworded ? "sslv3" : "",
             is_reworded ? text + strlen(reworded) : text);
    for (char *at = name; *at; at++)
        *at = (char)(ascii_is_alphanumeric(*at) ? ascii_to_upper(*at) : '_');
    return str_from(name);
}

static Value explain_verification(const Connection *connection, long result) {
    const char *kind = result == X509_V_ERR_HOSTNAME_MISMATCH     ? "Hostname"
                       : result == X509_V_ERR_IP_ADDRESS_MISMATCH ? "IP address"
                                                                  : NULL;
    if (!kind) return str_from(X509_verify_cert_error_string(result));
    return str_printf("%s mismatch, certificate is not valid for '%S'.", kind,
                      connection->server_hostname ? connection->server_hostname : NONE);
}

static Value word_message(const char *library, Value reason, const char *text, Value detail) {
    if (!library) return str_from(text);
    if (reason == NONE) return str_printf("[%s] %s", library, text);
    return str_printf("[%s: %U] %s%s%U", library, reason, text, detail ? ": " : "",
                      detail ? detail : EMPTY_STR);
}

static void *raise_queued(Type *type, int code, const char *text, const Connection *connection) {
    unsigned long error = ERR_peek_last_error();
    ERR_clear_error();
    if (!text) text = error ? ERR_reason_error_string(error) : NULL;
    bool has_verdict = type == verification_error;
    long verdict = has_verdict ? SSL_get_verify_result(connection->native) : 0;
    OWNED Value detail = has_verdict ? explain_verification(connection, verdict) : NULL;
    OWNED Value library = value_build("s", library_name(error));
    OWNED Value reason = error ? reason_name(error) : NONE;
    if (error_pending()) return NULL;
    OWNED Value message =
        word_message(library_name(error), reason, text ? text : "unknown error", detail);
    if (!message) return NULL;
    OWNED Value exception = value_call(as_value(type), ARGUMENTS(small_int(code), message));
    if (!exception || !value_set_attribute(exception, NAME(reason), reason) ||
        !value_set_attribute(exception, NAME(library), library))
        return NULL;
    if (has_verdict && (!value_set_attribute(exception, NAME(verify_message), detail) ||
                        !value_set_attribute(exception, NAME(verify_code), small_int(verdict))))
        return NULL;
    return raise_exception_steal(take(&exception));
}

void *raise_tls_error(const char *text) {
    if (text) ERR_clear_error();
    return raise_queued(&tls_error_type, ERR_GET_REASON(ERR_peek_last_error()), text, NULL);
}

static void *raise_system_error(int number) {
    ERR_clear_error();
    errno = number;
    return raise_os_error(NULL, NULL);
}

void *raise_tls_file_error(void) {
    return errno ? raise_system_error(errno) : raise_tls_error(NULL);
}

static bool is_tls_reason(unsigned long error, int reason) {
    return ERR_GET_LIB(error) == ERR_LIB_SSL && ERR_GET_REASON(error) == reason;
}

void *raise_connection_error(Connection *connection, int code) {
    static const char abrupt_end[] = "EOF occurred in violation of protocol";
    int number = errno;
    unsigned long error = ERR_peek_last_error();
    if (code == SSL_ERROR_ZERO_RETURN)
        return raise_queued(zero_return_error, code, "TLS/SSL connection has been closed (EOF)",
                            NULL);
    if (code == SSL_ERROR_WANT_READ)
        return raise_queued(want_read_error, code, "The operation did not complete (read)", NULL);
    if (code == SSL_ERROR_WANT_WRITE)
        return raise_queued(want_write_error, code, "The operation did not complete (write)", NULL);
    if (code == SSL_ERROR_SYSCALL && !error && number) return raise_system_error(number);
    if (ERR_SYSTEM_ERROR(error)) return raise_system_error(ERR_GET_REASON(error));
    if ((code == SSL_ERROR_SYSCALL && !error) ||
        is_tls_reason(error, SSL_R_UNEXPECTED_EOF_WHILE_READING))
        return raise_queued(end_error, SSL_ERROR_EOF, abrupt_end, NULL);
    if (is_tls_reason(error, SSL_R_CERTIFICATE_VERIFY_FAILED))
        return raise_queued(verification_error, code, NULL, connection);
    return raise_queued(&tls_error_type, code,
                        error ? NULL : "A failure in the SSL library occurred", NULL);
}
