/* The properties of a context. */
#include "pyvm/modules/optional/_ssl/tls.h"

static SSL_CTX *native_of(Value self) {
    return as_context(self)->native;
}

static X509_VERIFY_PARAM *verification_of(Value self) {
    return SSL_CTX_get0_param(native_of(self));
}

static bool read_int(Value value, int *number) {
    return is_assignment(value) && value_to_int32(value, number);
}

static bool read_flags(Value value, uint64_t *flags) {
    return is_assignment(value) && value_to_uint64(value, flags);
}

static bool read_truth(Value value, bool *truth) {
    int result = is_assignment(value) ? value_truth(value) : -1;
    if (result >= 0) *truth = result;
    return result >= 0;
}

void context_apply_verify_mode(Context *context, int mode) {
    static const int flags[] = {
        [CERT_NONE] = SSL_VERIFY_NONE,
        [CERT_OPTIONAL] = SSL_VERIFY_PEER,
        [CERT_REQUIRED] = SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT,
    };
    SSL_CTX_set_verify(context->native, flags[mode], NULL);
}

static Value get_verify_mode(Value self) {
    int flags = SSL_CTX_get_verify_mode(native_of(self));
    if (flags & SSL_VERIFY_FAIL_IF_NO_PEER_CERT) return small_int(CERT_REQUIRED);
    return small_int(flags & SSL_VERIFY_PEER ? CERT_OPTIONAL : CERT_NONE);
}

static bool set_verify_mode(Value self, Value value) {
    int mode;
    if (!read_int(value, &mode)) return false;
    if (mode < CERT_NONE || mode > CERT_REQUIRED)
        return raise_error(ValueError, "invalid value for verify_mode");
    if (mode == CERT_NONE && as_context(self)->checks_hostname)
        return raise_error(ValueError,
                           "Cannot set verify_mode to CERT_NONE when check_hostname is enabled.");
    context_apply_verify_mode(as_context(self), mode);
    return true;
}

static Value get_check_hostname(Value self) {
    return bool_from(as_context(self)->checks_hostname);
}

/* A name means nothing on a certificate that has not been verified. */
static bool set_check_hostname(Value self, Value value) {
    Context *context = as_context(self);
    if (!read_truth(value, &context->checks_hostname)) return false;
    if (context->checks_hostname && SSL_CTX_get_verify_mode(context->native) == SSL_VERIFY_NONE)
        context_apply_verify_mode(context, CERT_REQUIRED);
    return true;
}

static Value get_verify_flags(Value self) {
    return int_from_unsigned(X509_VERIFY_PARAM_get_flags(verification_of(self)));
}

static bool set_verify_flags(Value self, Value value) {
    uint64_t flags;
    if (!read_flags(value, &flags)) return false;
    return (X509_VERIFY_PARAM_clear_flags(verification_of(self), ~flags) &&
            X509_VERIFY_PARAM_set_flags(verification_of(self), flags)) ||
           raise_tls_error(NULL);
}

static Value get_host_flags(Value self) {
    return small_int(X509_VERIFY_PARAM_get_hostflags(verification_of(self)));
}

static bool set_host_flags(Value self, Value value) {
    uint64_t flags;
    if (!read_flags(value, &flags)) return false;
    X509_VERIFY_PARAM_set_hostflags(verification_of(self), (unsigned)flags);
    return true;
}

static Value get_options(Value self) {
    return int_from_unsigned(SSL_CTX_get_options(native_of(self)));
}

static bool set_options(Value self, Value value) {
    uint64_t options;
    if (!read_flags(value, &options)) return false;
    if ((options & ~SSL_CTX_get_options(native_of(self)) & SSL_OP_NO_SSL_MASK) &&
        !warn(DeprecationWarning, 2, "ssl.OP_NO_SSL*/ssl.OP_NO_TLS* options are deprecated"))
        return false;
    SSL_CTX_clear_options(native_of(self), ~options);
    SSL_CTX_set_options(native_of(self), options);
    return true;
}

static Value get_minimum_version(Value self) {
    long version = SSL_CTX_get_min_proto_version(native_of(self));
    return small_int(version ? version : PROTO_MINIMUM_SUPPORTED);
}

static Value get_maximum_version(Value self) {
    long version = SSL_CTX_get_max_proto_version(native_of(self));
    return small_int(version ? version : PROTO_MAXIMUM_SUPPORTED);
}

static bool set_version_bound(Value self, Value value, bool is_minimum) {
    static const char *const old_names[] = {"SSLv3", "TLSv1", "TLSv1_1"};
    int version, protocol = as_context(self)->protocol;
    if (!read_int(value, &version)) return false;
    if (protocol >= PROTOCOL_TLSv1 && protocol <= PROTOCOL_TLSv1_2)
        return raise_error(ValueError, "The context's protocol doesn't support modification of "
                                       "highest and lowest version.");
    if (version == PROTO_MINIMUM_SUPPORTED)
        version = is_minimum ? 0 : TLS1_VERSION;
    else if (version == PROTO_MAXIMUM_SUPPORTED)
        version = is_minimum ? TLS1_3_VERSION : 0;
    else if (version < SSL3_VERSION || version > TLS1_3_VERSION)
        return raise_error(ValueError, "Unsupported TLS/SSL version 0x%x", version);
    else if (version < TLS1_2_VERSION &&
             !warn(DeprecationWarning, 2, "ssl.TLSVersion.%s is deprecated",
                   old_names[version - SSL3_VERSION]))
        return false;
    return (is_minimum ? SSL_CTX_set_min_proto_version(native_of(self), version)
                       : SSL_CTX_set_max_proto_version(native_of(self), version)) ||
           raise_error(ValueError, "Unsupported protocol version 0x%x", version);
}

static bool set_minimum_version(Value self, Value value) {
    return set_version_bound(self, value, true);
}

static bool set_maximum_version(Value self, Value value) {
    return set_version_bound(self, value, false);
}

static Value get_ticket_count(Value self) {
    return int_from_unsigned(SSL_CTX_get_num_tickets(native_of(self)));
}

static bool set_ticket_count(Value self, Value value) {
    int count;
    if (!read_int(value, &count)) return false;
    if (count < 0) return raise_error(ValueError, "value must be non-negative");
    if (as_context(self)->protocol != PROTOCOL_TLS_SERVER)
        return raise_error(ValueError, "SSLContext is not a server context.");
    return SSL_CTX_set_num_tickets(native_of(self), (size_t)count) || raise_tls_error(NULL);
}

static Value get_post_handshake_auth(Value self) {
    return bool_from(as_context(self)->authenticates_later);
}

static bool set_post_handshake_auth(Value self, Value value) {
    return read_truth(value, &as_context(self)->authenticates_later);
}

static Value get_protocol(Value self) {
    return small_int(as_context(self)->protocol);
}

static Value get_security_level(Value self) {
    return small_int(SSL_CTX_get_security_level(native_of(self)));
}

static Value get_keylog_filename(Value self) {
    return retain_or_none(as_context(self)->keylog_filename);
}

static Value get_server_name_callback(Value self) {
    return retain_or_none(as_context(self)->on_server_name);
}

static Value get_message_callback(Value self) {
    return retain_or_none(as_context(self)->on_message);
}

const PropertyDef context_properties[] = {
    {"verify_mode", get_verify_mode, set_verify_mode},
    {"check_hostname", get_check_hostname, set_check_hostname},
    {"verify_flags", get_verify_flags, set_verify_flags},
    {"_host_flags", get_host_flags, set_host_flags},
    {"options", get_options, set_options},
    {"minimum_version", get_minimum_version, set_minimum_version},
    {"maximum_version", get_maximum_version, set_maximum_version},
    {"num_tickets", get_ticket_count, set_ticket_count},
    {"post_handshake_auth", get_post_handshake_auth, set_post_handshake_auth},
    {"protocol", get_protocol},
    {"security_level", get_security_level},
    {"keylog_filename", get_keylog_filename, context_set_keylog_filename},
    {"sni_callback", get_server_name_callback, context_set_server_name_callback},
    {"_msg_callback", get_message_callback, context_set_message_callback},
    {0},
};
