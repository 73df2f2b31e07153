/* The methods of FileIO. */
#include "pyvm/modules/system/io/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "pyvm/runtime/reports/warnings.h"
#include "pyvm/runtime/threads/lock.h"

static bool require_open(const FileIO *self) {
    return self->descriptor >= 0 || raise_error(ValueError, "I/O operation on closed file");
}

static bool require_reading(const FileIO *self) {
    return require_open(self) && (self->readable || raise_unsupported("File not open for reading"));
}

static bool require_writing(const FileIO *self) {
    return require_open(self) && (self->writable || raise_unsupported("File not open for writing"));
}

static ssize_t transfer_result(ssize_t count) {
    if (count >= 0) return count;
    if (errno == EAGAIN && !error_pending()) return IO_WOULD_BLOCK;
    raise_os_error(NULL, NULL);
    return IO_FAILED;
}

ssize_t file_read_some(FileIO *self, void *target, ssize_t size) {
    if (!require_reading(self)) return IO_FAILED;
    return transfer_result(BLOCKING(read(self->descriptor, target, (size_t)size)));
}

ssize_t file_write_some(FileIO *self, const void *data, ssize_t size) {
    if (!require_writing(self)) return IO_FAILED;
    return transfer_result(BLOCKING(write(self->descriptor, data, (size_t)size)));
}

static Value file_readinto(Value self, const Arg *args) {
    return io_count_value(file_read_some(as_file(self), args[0].view->data, args[0].view->length));
}

static Value file_write(Value self, const Arg *args) {
    ssize_t count = file_write_some(as_file(self), args[0].view->data, args[0].view->length);
    /* If a signal cut the write short, its handler's exception comes from this call. */
    return count < 0 || count == args[0].view->length || signals_check() ? io_count_value(count)
                                                                         : FAILURE;
}

/* At least one more than the bytes that remain, so that the read which finds the end needs no more
 * room. */
static ssize_t expected_size(FileIO *self) {
    enum { WORTH_ASKING = 64 << 10 };
    int64_t size = self->size_when_opened;
    self->size_when_opened = 0;
    if (!self->is_regular) return IO_DEFAULT_BUFFER_SIZE;
    if (size > 0 && size <= WORTH_ASKING) return size + 1;
    struct stat status;
    if (fstat(self->descriptor, &status) != 0) return IO_DEFAULT_BUFFER_SIZE;
    off_t position = status.st_size > WORTH_ASKING ? lseek(self->descriptor, 0, SEEK_CUR) : 0;
    if (position < 0 || position >= status.st_size) return IO_DEFAULT_BUFFER_SIZE;
    return status.st_size - position + 1;
}

static Value file_readall(Value value, const Arg *args) {
    FileIO *self = as_file(value);
    if (!require_open(self)) return FAILURE;
    OWNED Value all = bytes_new(expected_size(self));
    for (ssize_t length = 0; all;) {
        Bytes *bytes = as_bytes(all);
        ssize_t count = transfer_result(BLOCKING(
            read(self->descriptor, bytes->data + length, (size_t)(bytes->length - length))));
        if (count == IO_FAILED || (count == IO_WOULD_BLOCK && length == 0))
            return io_count_value(count);
        if (count <= 0) return bytes_resize_steal(take(&all), length);
        length += count;
        if (length == bytes->length)
            all = bytes_resize_steal(take(&all), length + length / 2 + IO_DEFAULT_BUFFER_SIZE);
    }
    return FAILURE;
}

static Value file_read(Value self, const Arg *args) {
    ssize_t size;
    if (!io_size(args[0].value, &size) || !require_reading(as_file(self))) return FAILURE;
    if (size < 0) return file_readall(self, NULL);
    OWNED Value bytes = bytes_new(size);
    if (!bytes) return FAILURE;
    ssize_t count = file_read_some(as_file(self), as_bytes(bytes)->data, size);
    return count < 0 ? io_count_value(count) : bytes_resize_steal(take(&bytes), count);
}

static off_t move(FileIO *self, int64_t offset, int whence) {
    off_t position = lseek(self->descriptor, offset, whence);
    if (self->seekable < 0 && (position >= 0 || errno == ESPIPE)) self->seekable = position >= 0;
    return position;
}

static Value position_value(off_t position) {
    return position >= 0 ? int_from(position) : raise_os_error(NULL, NULL);
}

static Value file_seek(Value self, const Arg *args) {
    if (!require_open(as_file(self))) return FAILURE;
    return position_value(move(as_file(self), args[0].integer, (int)args[1].integer));
}

static Value file_tell(Value self, const Arg *args) {
    return require_open(as_file(self)) ? position_value(move(as_file(self), 0, SEEK_CUR)) : FAILURE;
}

static Value file_truncate(Value value, const Arg *args) {
    FileIO *self = as_file(value);
    if (!require_writing(self)) return FAILURE;
    OWNED Value size = args[0].value == NONE ? file_tell(value, NULL) : retain(args[0].value);
    int64_t length;
    if (!size || !value_to_int64(size, &length)) return FAILURE;
    return BLOCKING(ftruncate(self->descriptor, length)) == 0 ? take(&size)
                                                              : raise_os_error(NULL, NULL);
}

static Value file_seekable(Value value, const Arg *args) {
    FileIO *self = as_file(value);
    if (!require_open(self)) return FAILURE;
    if (self->seekable < 0) move(self, 0, SEEK_CUR);
    return bool_from(self->seekable > 0);
}

static Value file_readable(Value self, const Arg *args) {
    return require_open(as_file(self)) ? bool_from(as_file(self)->readable) : FAILURE;
}

static Value file_writable(Value self, const Arg *args) {
    return require_open(as_file(self)) ? bool_from(as_file(self)->writable) : FAILURE;
}

static Value file_fileno(Value self, const Arg *args) {
    return require_open(as_file(self)) ? small_int(as_file(self)->descriptor) : FAILURE;
}

static Value file_isatty(Value self, const Arg *args) {
    return require_open(as_file(self)) ? bool_from(isatty(as_file(self)->descriptor)) : FAILURE;
}

static Value file_warn_unclosed(Value value, const Arg *args) {
    FileIO *self = as_file(value);
    if (self->descriptor < 0 || !self->owns_descriptor) return NONE;
    OWNED Value message = str_printf("unclosed file %R", args[0].value);
    if (message && !warn_from_stack(as_value(ResourceWarning), message, 1, args[0].value, NULL) &&
        error_matches(Warning))
        report_unraisable(value, NULL);
    error_clear();
    return NONE;
}

static Value file_close(Value value, const Arg *args) {
    FileIO *self = as_file(value);
    if (self->descriptor < 0) return NONE;
    /* The base class's close() would give every file a __dict__ entry to say the same. */
    bool flushed = io_do(value, NAME(flush));
    Value earlier = error_take();
    if (self->finalizing) file_warn_unclosed(value, &(Arg){value});
    bool closed = file_close_descriptor(self);
    error_chain_steal(earlier);
    return none_or_failure(flushed && closed);
}

static Value file_flush(Value self, const Arg *args) {
    return as_file(self)->descriptor >= 0 ? NONE : raise_closed_file();
}

static const char *mode_of(const FileIO *self) {
    if (self->created) return self->readable ? "xb+" : "xb";
    if (self->appending) return self->readable ? "ab+" : "ab";
    return !self->readable ? "wb" : self->writable ? "rb+" : "rb";
}

static Value file_repr(Value value) {
    FileIO *self = as_file(value);
    if (self->descriptor < 0) return str_printf("<%s [closed]>", type_of(value)->name);
    OWNED Value name = NULL;
    if (value_find_attribute(value, NAME(name), &name) < 0) return FAILURE;
    OWNED Value place =
        name ? io_describe(value, "name", name) : str_printf(" fd=%d", self->descriptor);
    if (!place) return FAILURE;
    return str_printf("<%s%U mode='%s' closefd=%s>", type_of(value)->name, place, mode_of(self),
                      self->owns_descriptor ? "True" : "False");
}

static Value file_get_closed(Value self) {
    return bool_from(as_file(self)->descriptor < 0);
}

static Value file_get_mode(Value self) {
    return str_from(mode_of(as_file(self)));
}

static Value file_new(Value type, const Arg *args) {
    FileIO *self = object_new(as_type(type));
    if (!self) return FAILURE;
    self->descriptor = -1;
    self->owns_descriptor = true;
    return as_value(self);
}

static const NativeDef file_methods[] = {
    {"__new__(...)", file_new},
    {"__init__(file, mode: text = 'r', closefd: bool = True, opener=None)", file_initialize},
    {"__getstate__()", io_refuse_pickling},
    {"_dealloc_warn(source, /)", file_warn_unclosed},
    {"close()", file_close, "Close the file, unless it is closed already."},
    {"fileno()", file_fileno, "Return the file descriptor."},
    {"flush()", file_flush, "Do nothing, as nothing is held back."},
    {"isatty()", file_isatty, "Return whether the file is a terminal."},
    {"read(size=-1, /)", file_read, "Read at most size bytes with one system call."},
    {"readable()", file_readable, "Return whether the file was opened for reading."},
    {"readall()", file_readall, "Read until the end, or until a read would block."},
    {"readinto(buffer: writable, /)", file_readinto, "Read into buffer with one system call."},
    {"seek(pos: index, whence: int32 = 0, /)", file_seek, "Move to a position, and return it."},
    {"seekable()", file_seekable, "Return whether the position can be asked and changed."},
    {"tell()", file_tell, "Return the current position."},
    {"truncate(size=None, /)", file_truncate, "Cut the file at size, or at the current position."},
    {"writable()", file_writable, "Return whether the file was opened for writing."},
    {"write(b: buffer, /)", file_write, "Write with one system call, and return how much it took."},
    {0},
};

static const PropertyDef file_properties[] = {
    {"closed", file_get_closed, .doc = "Whether the file is closed."},
    {"mode", file_get_mode, .doc = "How the file was opened."},
    {0},
};

static const MemberDef file_members[] = {
    {"closefd", offsetof(FileIO, owns_descriptor), MEMBER_BOOL,
     .doc = "Whether close() closes the descriptor."},
    {"_blksize", offsetof(FileIO, block_size), MEMBER_INT},
    {"_finalizing", offsetof(FileIO, finalizing), MEMBER_BOOL, .writable = true},
    {0},
};

DEFINE_TYPE(file_io_type) = {
    TYPE_HEADER("_io.FileIO"), .doc = "An open file, with no buffer.",
    .base = &raw_io_base_type, .flags = IO_TYPE_FLAGS,
    .size = sizeof(FileIO),    .repr = file_repr,
    .methods = file_methods,   .properties = file_properties,
    .members = file_members,
};
