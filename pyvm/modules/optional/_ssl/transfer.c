/* Handshakes, reads, writes and shutdowns, and the waiting between their steps. */
#include "pyvm/modules/optional/_ssl/tls.h"
#include "pyvm/modules/system/socket/socket.h"
#include "pyvm/objects/lifecycle/weakref.h"

static int socket_bio_read(BIO *bio, char *data, int size) {
    Connection *connection = BIO_get_data(bio);
    ssize_t count = recv(connection->descriptor, data, (size_t)size, MSG_DONTWAIT);
    BIO_clear_retry_flags(bio);
    if (count < 0 && BIO_sock_non_fatal_error(errno)) BIO_set_retry_read(bio);
    if (count == 0) connection->has_seen_end = true;
    return (int)count;
}

static int socket_bio_write(BIO *bio, const char *data, int size) {
    const Connection *connection = BIO_get_data(bio);
    ssize_t count = send(connection->descriptor, data, (size_t)size, MSG_DONTWAIT);
    BIO_clear_retry_flags(bio);
    if (count < 0 && BIO_sock_non_fatal_error(errno)) BIO_set_retry_write(bio);
    return (int)count;
}

static long socket_bio_control(BIO *bio, int command, long number, void *pointer) {
    if (command == BIO_CTRL_EOF) return ((const Connection *)BIO_get_data(bio))->has_seen_end;
    return command == BIO_CTRL_FLUSH;
}

BIO *connection_socket_bio(Connection *connection) {
    static BIO_METHOD *method;
    if (!method && (method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "socket"))) {
        BIO_meth_set_read(method, socket_bio_read);
        BIO_meth_set_write(method, socket_bio_write);
        BIO_meth_set_ctrl(method, socket_bio_control);
    }
    BIO *bio = method ? BIO_new(method) : NULL;
    if (!bio) return NULL;
    BIO_set_data(bio, connection);
    BIO_set_init(bio, true);
    return bio;
}

typedef struct Transfer {
    /* Returns what SSL_get_error expects: above zero for success. */
    int (*attempt)(SSL *native, struct Transfer *transfer);
    const char *name;
    void *data;
    size_t size, count;
} Transfer;

/* A callback may have let another thread in, which then waits for its turn. */
static int attempt_once(Connection *self, const Socket *socket, Transfer *transfer) {
    HOLD_LATCH(&self->turn);
    self->caller = current_thread;
    self->descriptor = socket ? socket->descriptor : -1;
    ERR_clear_error();
    errno = 0;
    int result = transfer->attempt(self->native, transfer);
    self->caller = NULL;
    return result > 0 ? SSL_ERROR_NONE : SSL_get_error(self->native, result);
}

static bool wait_for_socket(const Socket *socket, int code, int64_t deadline, const char *name) {
    if (!signals_check()) return false;
    short event = code == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    int ready = deadline_remaining(deadline) > 0 ? socket_wait(socket, event, deadline) : 0;
    if (ready == 0) return raise_error(TimeoutError, "The %s operation timed out", name);
    return ready > 0;
}

static bool check_not_in_callback(const Connection *self) {
    return self->caller != current_thread ||
           raise_error(RuntimeError, "cannot use a TLS connection from its own callback");
}

static bool perform(Connection *self, Transfer *transfer) {
    OWNED Socket *socket = self->socket ? retain_object(weakref_peek(self->socket)) : NULL;
    if (self->socket && !socket) return raise_tls_error("Underlying socket connection gone");
    if (!check_not_in_callback(self)) return false;
    int64_t deadline = socket ? socket_deadline(socket) : 0;
    for (;;) {
        int code = attempt_once(self, socket, transfer);
        if (self->callback_error) return raise_exception_steal(take(&self->callback_error));
        if (code == SSL_ERROR_NONE) return true;
        bool is_stalled = code == SSL_ERROR_WANT_READ || code == SSL_ERROR_WANT_WRITE;
        if (!is_stalled || !socket || socket->timeout == 0)
            return raise_connection_error(self, code);
        if (!wait_for_socket(socket, code, deadline, transfer->name)) return false;
    }
}

static int attempt_handshake(SSL *native, Transfer *transfer) {
    return SSL_do_handshake(native);
}

Value connection_handshake(Value self, const Arg *args) {
    return none_or_failure(
        perform(as_connection(self), &(Transfer){attempt_handshake, "handshake"}));
}

/* The peer's closing in good order reads as the end of a file. */
static int attempt_read(SSL *native, Transfer *transfer) {
    int result = SSL_read_ex(native, transfer->data, transfer->size, &transfer->count);
    if (result > 0 || SSL_get_shutdown(native) != SSL_RECEIVED_SHUTDOWN ||
        SSL_get_error(native, result) != SSL_ERROR_ZERO_RETURN)
        return result;
    transfer->count = 0;
    return 1;
}

static ssize_t read_into(Value self, void *data, ssize_t size) {
    Transfer transfer = {attempt_read, "read", data, (size_t)size};
    return size == 0 || perform(as_connection(self), &transfer) ? (ssize_t)transfer.count : -1;
}

Value connection_read(Value self, const Arg *args) {
    ssize_t size = args[0].integer;
    const BufferView *view = args[1].view;
    if (view)
        return int_or_failure(
            read_into(self, view->data, size > 0 && size < view->length ? size : view->length));
    if (size < 0) return raise_error(ValueError, "size should not be negative");
    /* A read never gives more than one record. */
    if (size > SSL3_RT_MAX_PLAIN_LENGTH) size = SSL3_RT_MAX_PLAIN_LENGTH;
    OWNED Value bytes = bytes_new(size);
    ssize_t count = bytes ? read_into(self, as_bytes(bytes)->data, size) : -1;
    return count < 0 ? FAILURE : bytes_resize_steal(take(&bytes), count);
}

static int attempt_write(SSL *native, Transfer *transfer) {
    return SSL_write_ex(native, transfer->data, transfer->size, &transfer->count);
}

/* A write that has stalled must be the next one to go on. */
Value connection_write(Value self, const Arg *args) {
    Connection *connection = as_connection(self);
    if (!check_not_in_callback(connection)) return FAILURE;
    HOLD_LATCH(&connection->writing);
    Transfer transfer = {attempt_write, "write", args[0].view->data, (size_t)args[0].view->length};
    return perform(connection, &transfer) ? int_from_unsigned(transfer.count) : FAILURE;
}

/* The first call sends our notice, and the second looks for the peer's. */
static int attempt_shutdown(SSL *native, Transfer *transfer) {
    int result = SSL_shutdown(native);
    if (result == 0) result = SSL_shutdown(native);
    return result == 0 ? 1 : result;
}

Value connection_shutdown(Value self, const Arg *args) {
    Connection *connection = as_connection(self);
    if (!perform(connection, &(Transfer){attempt_shutdown, "shutdown"})) return FAILURE;
    return retain_or_none(connection->socket ? weakref_peek(connection->socket) : NULL);
}
