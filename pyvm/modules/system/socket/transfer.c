/* Sending and receiving on a socket. */
#include "pyvm/modules/system/socket/socket.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/containers/walk.h"

#include <limits.h>

/* `sender` may be NULL. */
static ssize_t receive(Value self, void *data, ssize_t size, int flags, Address *sender) {
    const Socket *socket = as_socket(self);
    if (size == 0 && !sender) return 0;
    return SOCKET_CALL(socket, POLLIN, socket_deadline(socket),
                       recvfrom(socket->descriptor, data, (size_t)size, flags,
                                sender ? &sender->any : NULL, sender ? &sender->length : NULL));
}

/* With MSG_TRUNC, a count can be more than was stored. */
static Value keep_received_steal(Value bytes, ssize_t count) {
    if (count >= 0)
        return count < as_bytes(bytes)->length ? bytes_resize_steal(bytes, count) : bytes;
    release(bytes);
    return FAILURE;
}

static Value receive_bytes(Value self, const Arg *args, Address *sender) {
    ssize_t size = args[0].integer;
    if (size < 0)
        return raise_error(ValueError, "negative buffersize in %s", sender ? "recvfrom" : "recv");
    Value bytes = bytes_new(size);
    if (!bytes) return FAILURE;
    return keep_received_steal(bytes, receive(self, as_bytes(bytes)->data, size, INT(1), sender));
}

static Value receive_into(Value self, const Arg *args, Address *sender) {
    const BufferView *view = args[0].view;
    ssize_t size = args[1].integer ? args[1].integer : view->length;
    if (size < 0)
        return raise_error(ValueError, "negative buffersize in %s",
                           sender ? "recvfrom_into" : "recv_into");
    if (size > view->length)
        return raise_error(ValueError, sender ? "nbytes is greater than the length of the buffer"
                                              : "buffer too small for requested bytes");
    return int_or_failure(receive(self, view->data, size, INT(2), sender));
}

static Value with_sender_steal(Value result, const Address *sender) {
    return result ? tuple_pair_steal(result, address_value(&sender->any, sender->length)) : FAILURE;
}

Value socket_receive(Value self, const Arg *args) {
    return receive_bytes(self, args, NULL);
}

Value socket_receive_into(Value self, const Arg *args) {
    return receive_into(self, args, NULL);
}

Value socket_receive_from(Value self, const Arg *args) {
    Address sender = BLANK_ADDRESS;
    return with_sender_steal(receive_bytes(self, args, &sender), &sender);
}

Value socket_receive_from_into(Value self, const Arg *args) {
    Address sender = BLANK_ADDRESS;
    return with_sender_steal(receive_into(self, args, &sender), &sender);
}

/* A list of (level, type, data). The last item may have been cut short. */
static Value list_ancillary_data(struct msghdr *message) {
    OWNED Value items = list_new(0);
    const uint8_t *end = (uint8_t *)message->msg_control + message->msg_controllen;
    for (struct cmsghdr *item = CMSG_FIRSTHDR(message);
         items && item && item->cmsg_len >= CMSG_LEN(0); item = CMSG_NXTHDR(message, item)) {
        ssize_t size = (ssize_t)(item->cmsg_len - CMSG_LEN(0)), room = end - CMSG_DATA(item);
        if (!list_append_steal(items, value_build("iiy", item->cmsg_level, item->cmsg_type,
                                                  CMSG_DATA(item), size < room ? size : room)))
            return FAILURE;
    }
    return take(&items);
}

/* The result of recvmsg_into(), whose arguments after the first are in `args`. */
static Value receive_message(Value self, struct iovec *pieces, int count, const Arg *args) {
    const Socket *socket = as_socket(self);
    ssize_t room = args[1].integer;
    if (room < 0 || room > INT_MAX)
        return raise_error(ValueError, "invalid ancillary data buffer length");
    FREED void *control = room ? memory_allocate_zeroed((size_t)room) : NULL;
    if (room && !control) return FAILURE;
    Address sender = BLANK_ADDRESS;
    struct msghdr message = {&sender.any,   sender.length, pieces,
                             (size_t)count, control,       (size_t)room};
    ssize_t size = SOCKET_CALL(socket, POLLIN, socket_deadline(socket),
                               recvmsg(socket->descriptor, &message, INT(2)));
    OWNED Value ancillary = size < 0 ? FAILURE : list_ancillary_data(&message);
    if (!ancillary) return FAILURE;
    return value_build("nviV", size, ancillary, message.msg_flags,
                       address_value(&sender.any, message.msg_namelen));
}

Value socket_receive_message(Value self, const Arg *args) {
    if (args[0].integer < 0) return raise_error(ValueError, "negative buffer size in recvmsg()");
    OWNED Value bytes = bytes_new(args[0].integer);
    if (!bytes) return FAILURE;
    OWNED Value result = receive_message(
        self, &(struct iovec){as_bytes(bytes)->data, (size_t)args[0].integer}, 1, args);
    if (!result) return FAILURE;
    Value *first = tuple_items(result);
    *first = keep_received_steal(take(&bytes), small_int_value(*first));
    return *first ? take(&result) : FAILURE;
}

Value socket_receive_message_into(Value self, const Arg *args) {
    SCOPED_BUFFER_VECTOR vector = {0};
    if (!buffer_vector_read(&vector, args[0].value, VIEW_WRITABLE)) {
        if (error_catch(BufferError))
            raise_error(TypeError, "recvmsg_into() argument 1 must be an iterable of "
                                   "single-segment read-write buffers");
        return FAILURE;
    }
    return receive_message(self, vector.pieces, vector.count, args);
}

static ssize_t send_some(const Socket *socket, const BufferView *view, ssize_t start, int flags,
                         int64_t deadline) {
    return SOCKET_CALL(
        socket, POLLOUT, deadline,
        send(socket->descriptor, view->data + start, (size_t)(view->length - start), flags));
}

Value socket_send(Value self, const Arg *args) {
    return int_or_failure(
        send_some(as_socket(self), args[0].view, 0, INT(1), socket_deadline(as_socket(self))));
}

/* The timeout is for the whole of the data. A signal can cut a send short without an error. */
Value socket_send_all(Value self, const Arg *args) {
    int64_t deadline = socket_deadline(as_socket(self));
    ssize_t done = 0;
    do {
        ssize_t count = send_some(as_socket(self), args[0].view, done, INT(1), deadline);
        if (count < 0 || !signals_check()) return FAILURE;
        done += count;
    } while (done < args[0].view->length);
    return NONE;
}

Value socket_send_to(Value self, const Arg *args) {
    const Socket *socket = as_socket(self);
    const Call *call = args[0].rest;
    if (call->count < 2 || call->count > 3)
        return raise_error(TypeError, "sendto() takes 2 or 3 arguments (%zd given)", call->count);
    Value target = call->items[call->count - 1];
    RELEASED BufferView view = {0};
    Address address;
    int flags = 0;
    if (!view_acquire(call->items[0], &view, VIEW_SIMPLE) ||
        (call->count == 3 && !value_to_int32(call->items[1], &flags)) ||
        !address_read(&address, socket->family, target, "sendto") ||
        !audit("socket.sendto", "vv", self, target))
        return FAILURE;
    return int_or_failure(SOCKET_CALL(socket, POLLOUT, socket_deadline(socket),
                                      sendto(socket->descriptor, view.data, (size_t)view.length,
                                             flags, &address.any, address.length)));
}

/* Appends a (level, type, data) to a bytearray. */
static bool append_ancillary_item(Value control, Value item) {
    OWNED Value parts = sequence_from_iterable(
        item, "[sendmsg ancillary data items]() argument must be a sequence");
    if (parts) replace_steal(&parts, tuple_from_iterable(parts));
    if (!parts) return false;
    if (tuple_length(parts) != 3)
        return raise_error(
            TypeError,
            "[sendmsg ancillary data items]() argument must be sequence of length 3, not %zd",
            tuple_length(parts));
    struct cmsghdr header = {0};
    RELEASED BufferView view = {0};
    if (!value_to_int32(tuple_peek(parts, 0), &header.cmsg_level) ||
        !value_to_int32(tuple_peek(parts, 1), &header.cmsg_type) ||
        !view_acquire(tuple_peek(parts, 2), &view, VIEW_SIMPLE))
        return false;
    static const uint8_t padding[sizeof header];
    size_t size = (size_t)view.length;
    header.cmsg_len = CMSG_LEN(size);
    return bytearray_append(control, &header, sizeof header) &&
           bytearray_append(control, view.data, view.length) &&
           bytearray_append(control, padding, (ssize_t)(CMSG_SPACE(size) - CMSG_LEN(size)));
}

Value socket_send_message(Value self, const Arg *args) {
    const Socket *socket = as_socket(self);
    Value target = args[3].value;
    Address address = {.length = 0};
    if ((target != NONE && !address_read(&address, socket->family, target, "sendmsg")) ||
        !audit("socket.sendmsg", "vv", self, target))
        return FAILURE;
    SCOPED_BUFFER_VECTOR vector = {0};
    OWNED Value control = bytearray_from(NULL, 0);
    if (!control || !buffer_vector_read(&vector, args[0].value, VIEW_SIMPLE)) return FAILURE;
    FOR_EACH (each, args[1].value)
        if (!append_ancillary_item(control, each.item)) return FAILURE;
    if (error_pending()) return FAILURE;
    const ByteArray *items = as_bytearray(control);
    struct msghdr message = {address.length ? &address.any : NULL,
                             address.length,
                             vector.pieces,
                             (size_t)vector.count,
                             items->length ? items->data : NULL,
                             (size_t)items->length};
    return int_or_failure(SOCKET_CALL(socket, POLLOUT, socket_deadline(socket),
                                      sendmsg(socket->descriptor, &message, INT(2))));
}
