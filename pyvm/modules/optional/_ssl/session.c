/* SSLSession: what a client keeps in order to resume a connection. */
#include "pyvm/modules/optional/_ssl/tls.h"

typedef struct Session {
    Object header;
    Context *context;
    SSL_SESSION *native;
} Session;

static SSL_SESSION *native_of(Value self) {
    return ((Session *)self)->native;
}

Value connection_get_session(Value self) {
    const Connection *connection = as_connection(self);
    if (!SSL_get0_session(connection->native)) return NONE;
    Session *session = object_new(&tls_session_type);
    if (!session) return FAILURE;
    session->context = retain_object(connection->context);
    session->native = SSL_get1_session(connection->native);
    return as_value(session);
}

bool connection_set_session(Value self, Value session) {
    const Connection *connection = as_connection(self);
    if (!session || !has_type(session, &tls_session_type))
        return raise_error(TypeError, "Value is not a SSLSession.");
    if (((Session *)session)->context != connection->context)
        return raise_error(ValueError, "Session refers to a different SSLContext.");
    if (connection->is_server)
        return raise_error(ValueError, "Cannot set session for server-side SSLSocket.");
    if (SSL_is_init_finished(connection->native) || connection->caller)
        return raise_error(ValueError, "Cannot set session after handshake.");
    return SSL_set_session(connection->native, native_of(session)) || raise_tls_error(NULL);
}

static Value get_identifier(Value self) {
    unsigned length;
    const uint8_t *identifier = SSL_SESSION_get_id(native_of(self), &length);
    return bytes_from(identifier, length);
}

static Value has_ticket(Value self) {
    return bool_from(SSL_SESSION_has_ticket(native_of(self)));
}

static Value get_lifetime_hint(Value self) {
    return int_from_unsigned(SSL_SESSION_get_ticket_lifetime_hint(native_of(self)));
}

static Value get_time(Value self) {
    return int_from(SSL_SESSION_get_time(native_of(self)));
}

static Value get_timeout(Value self) {
    return int_from(SSL_SESSION_get_timeout(native_of(self)));
}

static Value session_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &tls_session_type) || !relation_is_equality(relation))
        return NOT_IMPLEMENTED;
    OWNED Value left = get_identifier(self);
    OWNED Value right = get_identifier(other);
    return left && right ? value_compare(left, right, relation) : FAILURE;
}

static void session_dispose(Value self) {
    SSL_SESSION_free(native_of(self));
}

static const PropertyDef session_properties[] = {
    {"id", get_identifier}, {"has_ticket", has_ticket}, {"ticket_lifetime_hint", get_lifetime_hint},
    {"time", get_time},     {"timeout", get_timeout},   {0},
};

DEFINE_TYPE(tls_session_type) = {
    TYPE_HEADER("_ssl.SSLSession"),
    .doc = "The secrets with which a connection can be resumed.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Session),
    .references = FIELDS(Session, context, context),
    .dispose = session_dispose,
    .compare = session_compare,
    .properties = session_properties,
};
