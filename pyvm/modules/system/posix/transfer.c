/* Reading, writing and copying through descriptors. */
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "pyvm/modules/system/posix/posix.h"

static Value new_target(ssize_t length) {
    errno = EINVAL;
    return length < 0 ? raise_os_error(NULL, NULL) : bytes_new(length);
}

static Value cut_to_count_steal(Value bytes, ssize_t count) {
    if (count != -1) return bytes_resize_steal(bytes, count);
    raise_os_error(NULL, NULL);
    release(bytes);
    return FAILURE;
}

static Value posix_read(Value module, const Arg *args) {
    Value bytes = new_target(args[1].integer);
    if (!bytes) return FAILURE;
    return cut_to_count_steal(
        bytes, BLOCKING(read(INT(0), as_bytes(bytes)->data, (size_t)args[1].integer)));
}

static Value posix_pread(Value module, const Arg *args) {
    Value bytes = new_target(args[1].integer);
    if (!bytes) return FAILURE;
    return cut_to_count_steal(bytes, BLOCKING(pread(INT(0), as_bytes(bytes)->data,
                                                    (size_t)args[1].integer, args[2].integer)));
}

static Value posix_getrandom(Value module, const Arg *args) {
    Value bytes = new_target(args[0].integer);
    if (!bytes) return FAILURE;
    return cut_to_count_steal(
        bytes,
        BLOCKING(getrandom(as_bytes(bytes)->data, (size_t)args[0].integer, (unsigned)INT(1))));
}

bool system_fill_randomly(void *memory, size_t size) {
    for (size_t filled = 0; filled < size;) {
        ssize_t count = BLOCKING(getrandom((char *)memory + filled, size - filled, 0));
        if (count == -1) return raise_os_error(NULL, NULL);
        filled += (size_t)count;
    }
    return true;
}

static Value posix_urandom(Value module, const Arg *args) {
    if (args[0].integer < 0) return raise_error(ValueError, "negative argument not allowed");
    OWNED Value bytes = bytes_new(args[0].integer);
    if (!bytes || !system_fill_randomly(as_bytes(bytes)->data, (size_t)args[0].integer))
        return FAILURE;
    return take(&bytes);
}

void buffer_vector_release(BufferVector *vector) {
    for (int i = 0; i < vector->count; i++)
        view_release(&vector->views[i]);
    memory_free(vector->views);
    memory_free(vector->pieces);
}

bool buffer_vector_read(BufferVector *vector, Value buffers, int view_flags) {
    OWNED Value items = tuple_from_iterable(buffers);
    if (!items) return false;
    size_t count = (size_t)tuple_length(items);
    if (count > INT32_MAX) return raise_error(OverflowError, "too many buffers");
    vector->views = memory_allocate_zeroed(count * sizeof(BufferView));
    vector->pieces = vector->views ? memory_allocate(count * sizeof(struct iovec)) : NULL;
    if (!vector->pieces) return false;
    for (; (size_t)vector->count < count; vector->count++) {
        BufferView *view = &vector->views[vector->count];
        if (!view_acquire(tuple_peek(items, vector->count), view, view_flags)) return false;
        vector->pieces[vector->count] = (struct iovec){view->data, (size_t)view->length};
    }
    return true;
}

/* `position` is the arguments offset and flags, or NULL for the file's own position. */
static Value transfer_vector(const char *function, const Arg *args, const Arg *position,
                             bool reads) {
    SCOPED_BUFFER_VECTOR vector = {0};
    if (!value_is_sequence(args[1].value))
        return raise_error(TypeError, "%s() arg 2 must be a sequence", function);
    if (!buffer_vector_read(&vector, args[1].value, reads ? VIEW_WRITABLE : VIEW_SIMPLE))
        return FAILURE;
    if (!position)
        return int_or_os_error(
            BLOCKING((reads ? readv : writev)(INT(0), vector.pieces, vector.count)));
    return int_or_os_error(BLOCKING((reads ? preadv2 : pwritev2)(
        INT(0), vector.pieces, vector.count, position[0].integer, (int)position[1].integer)));
}

/* Points `*place` at `storage`, or at NULL for None. */
static bool read_offset(Value value, off_t *storage, off_t **place) {
    *place = value == NONE ? NULL : storage;
    return value == NONE || value_to_int64(value, storage);
}

static Value posix_sendfile(Value module, const Arg *args) {
    off_t storage, *offset;
    if (!read_offset(args[2].value, &storage, &offset)) return FAILURE;
    return int_or_os_error(BLOCKING(sendfile(INT(0), INT(1), offset, (size_t)args[3].integer)));
}

typedef ssize_t (*Copier)(int, off_t *, int, off_t *, size_t, unsigned);

static Value copy_with(Copier copy, const Arg *args, unsigned flags) {
    off_t storage[2], *source, *target;
    if (args[2].integer < 0) return raise_error(ValueError, "negative value not allowed");
    if (!read_offset(args[3].value, &storage[0], &source) ||
        !read_offset(args[4].value, &storage[1], &target))
        return FAILURE;
    return int_or_os_error(
        BLOCKING(copy(INT(0), source, INT(1), target, (size_t)args[2].integer, flags)));
}

/* If a signal cut the write short, its handler's exception comes from this call. */
static Value write_some(int descriptor, const BufferView *data) {
    ssize_t count = BLOCKING(write(descriptor, data->data, (size_t)data->length));
    return count < 0 || count == data->length || signals_check() ? int_or_os_error(count) : FAILURE;
}

#define COPY_PARAMETERS "src: int32, dst: int32, count: index, offset_src=None, offset_dst=None"
#define POSITIONED_VECTOR_PARAMETERS "(fd: int32, buffers, offset: index, flags: int32 = 0, /)"

#define ONE_LINERS(X)                                                                              \
    X(write, "(fd: int32, data: buffer, /)", write_some(INT(0), args[1].view),                     \
      "Write bytes, and return how many were written.")                                            \
    X(pwrite, "(fd: int32, data: buffer, offset: index, /)",                                       \
      int_or_os_error(BLOCKING(                                                                    \
          pwrite(INT(0), args[1].view->data, (size_t)args[1].view->length, args[2].integer))),     \
      "Write bytes at an offset, and return how many were written.")                               \
    X(readv, "(fd: int32, buffers, /)", transfer_vector("readv", args, NULL, true),                \
      "Read into one buffer after another, and return the count of bytes.")                        \
    X(writev, "(fd: int32, buffers, /)", transfer_vector("writev", args, NULL, false),             \
      "Write one buffer after another, and return the count of bytes.")                            \
    X(preadv, POSITIONED_VECTOR_PARAMETERS, transfer_vector("preadv", args, args + 2, true),       \
      "Read into several buffers from an offset.")                                                 \
    X(pwritev, POSITIONED_VECTOR_PARAMETERS, transfer_vector("pwritev", args, args + 2, false),    \
      "Write several buffers at an offset.")                                                       \
    X(copy_file_range, "(" COPY_PARAMETERS ")", copy_with(copy_file_range, args, 0),               \
      "Copy bytes between files inside the kernel, and return how many.")                          \
    X(splice, "(" COPY_PARAMETERS ", flags: int32 = 0)",                                           \
      copy_with(splice, args, (unsigned)INT(5)),                                                   \
      "Move bytes to or from a pipe inside the kernel, and return how many.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_transfer_functions[] = {
    {"read(fd: int32, length: index, /)", posix_read, "Read up to so many bytes; none at the end."},
    {"pread(fd: int32, length: index, offset: index, /)", posix_pread,
     "Read up to so many bytes from an offset."},
    {"sendfile(out_fd: int32, in_fd: int32, offset, count: index)", posix_sendfile,
     "Copy bytes from a file to any descriptor, and return how many."},
    {"getrandom(size: index, flags: int32 = 0)", posix_getrandom,
     "Return up to so many random bytes from the kernel."},
    {"urandom(size: index, /)", posix_urandom,
     "Return random bytes that are fit for cryptography."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
