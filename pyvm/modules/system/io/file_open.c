/* Opening and closing the descriptor of a FileIO. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pyvm/modules/system/io/file.h"
#include "pyvm/objects/core/native/convert.h"
#include "pyvm/runtime/threads/lock.h"

bool file_close_descriptor(FileIO *self) {
    int descriptor = self->descriptor;
    self->descriptor = -1;
    if (descriptor < 0 || !self->owns_descriptor) return true;
    return UNLOCKED(close(descriptor)) == 0 || raise_os_error(NULL, NULL);
}

/* Sets what the file can do, and returns the flags for open(2); or -1. */
static int parse_mode(FileIO *self, const char *mode) {
    if (mode[strspn(mode, "rwxab+")]) {
        raise_error(ValueError, "invalid mode: %.200s", mode);
        return -1;
    }
    const char *kind = strpbrk(mode, "rwxa"), *plus = strchr(mode, '+');
    if (!kind || strpbrk(kind + 1, "rwxa") || (plus && strchr(plus + 1, '+'))) {
        raise_error(ValueError,
                    "Must have exactly one of create/read/write/append mode and at most one plus");
        return -1;
    }
    self->readable = *kind == 'r' || plus;
    self->writable = *kind != 'r' || plus;
    self->created = *kind == 'x';
    self->appending = *kind == 'a';
    int access = plus ? O_RDWR : self->readable ? O_RDONLY : O_WRONLY;
    int start = *kind == 'w' ? O_TRUNC : self->created ? O_EXCL : self->appending ? O_APPEND : 0;
    return O_CLOEXEC | access | (start ? O_CREAT | start : 0);
}

static int call_opener(Value opener, Value name, int flags) {
    OWNED Value result = value_call(opener, ARGUMENTS(name, small_int(flags)));
    int descriptor = -1;
    if (result && !is_int(result))
        raise_error(TypeError, "expected integer from opener");
    else if (result && value_to_int32(result, &descriptor) && descriptor < 0)
        raise_error(ValueError, "opener returned %d", descriptor);
    if (error_pending()) return -1;
    if (fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0) return descriptor;
    raise_os_error(NULL, NULL);
    return -1;
}

static bool open_path(FileIO *self, Value name, Value path, Value opener, int flags) {
    if (!self->owns_descriptor)
        return raise_error(ValueError, "Cannot use closefd=False with file name");
    if (opener != NONE) {
        self->descriptor = call_opener(opener, name, flags);
        return self->descriptor >= 0;
    }
    self->descriptor = BLOCKING(open((const char *)as_bytes(path)->data, flags, 0666));
    return self->descriptor >= 0 || raise_os_error(name, NULL);
}

/* Some file systems refuse fstat() on a good descriptor, so only a bad one is an error. */
static bool examine(FileIO *self, Value name) {
    struct stat status = {0};
    if (UNLOCKED(fstat(self->descriptor, &status)) != 0 && errno == EBADF)
        return raise_os_error(NULL, NULL);
    if (S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return raise_os_error(name, NULL);
    }
    self->block_size = status.st_blksize > 1 ? (int)status.st_blksize : IO_DEFAULT_BUFFER_SIZE;
    self->is_regular = S_ISREG(status.st_mode);
    self->size_when_opened = status.st_size;
    self->seekable = -1;
    if (!value_set_attribute(as_value(self), NAME(name), name)) return false;
    return !self->appending || lseek(self->descriptor, 0, SEEK_END) >= 0 || errno == ESPIPE ||
           raise_os_error(NULL, NULL);
}

/* Sets *descriptor if `name` is one, and otherwise *path. */
static bool parse_name(Value name, int *descriptor, Value *path) {
    if (is_bool(name) && !warn(RuntimeWarning, 1, "bool is used as a file descriptor"))
        return false;
    if (value_has_index(name) && value_to_int32(name, descriptor))
        return *descriptor >= 0 || raise_error(ValueError, "negative file descriptor");
    error_clear();
    *path = value_to_path_bytes(name);
    return *path;
}

Value file_initialize(Value value, const Arg *args) {
    FileIO *self = as_file(value);
    Value name = args[0].value;
    int descriptor = -1;
    OWNED Value path = NULL;
    if (!file_close_descriptor(self) || !parse_name(name, &descriptor, &path)) return FAILURE;
    int flags = parse_mode(self, args[1].text);
    if (flags < 0 || !audit("open", "vsi", name, args[1].text, flags)) return FAILURE;
    self->owns_descriptor = args[2].truth;
    if (!path)
        self->descriptor = descriptor;
    else if (!open_path(self, name, path, args[3].value, flags))
        return FAILURE;
    if (examine(self, name)) return NONE;
    if (path && self->descriptor >= 0) close(self->descriptor);
    self->descriptor = -1;
    return FAILURE;
}
