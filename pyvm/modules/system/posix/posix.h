/* What the files of the posix module share, with each other and with its neighbours. */
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "pyvm/modules/system/calls.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/objects/core/native/convert.h"

/* Each is a file that defines `posix_TOPIC_functions`. */
/* clang-format off */
#define POSIX_TOPICS(X)                                                                            \
    X(descriptors) X(directories) X(execution) X(extended_attributes) X(files) X(identity)         \
    X(linux_objects) X(path_text) X(processes) X(scheduling) X(status) X(system) X(terminals)      \
    X(transfer)
/* clang-format on */

#define X(topic) extern const NativeDef posix_##topic##_functions[];
POSIX_TOPICS(X)
#undef X

/* The file actions of posix_spawn(). */
enum { SPAWN_OPEN, SPAWN_CLOSE, SPAWN_DUP2, SPAWN_CLOSE_FROM };

extern Type directory_entry_type;
extern StructSequenceType stat_result_type, statvfs_result_type, terminal_size_type;
extern StructSequenceType times_result_type, uname_result_type, waitid_result_type,
    sched_param_type;
extern const IntConstant posix_constants[];

/* Adds `environ` and the tables of configuration names. */
MUST_USE bool posix_add_tables(Value module);

/* A file as a function's arguments name it. */
typedef struct Path {
    Value object;     /* for errors and audit events: a str, a bytes, an int or None */
    Value encoded;    /* what `name` points into, where that is not `object` */
    const char *name; /* NULL for a descriptor */
    int descriptor;
    int directory; /* what a relative name starts from; AT_FDCWD if not given */
} Path;

enum {
    PATH_OR_DESCRIPTOR = 1 << 0,
    PATH_OR_NONE = 1 << 1, /* which means "." */
};

static inline void path_release(Path *path) {
    release(path->object);
    release(path->encoded);
}

#define SCOPED_PATH(name) __attribute__((cleanup(path_release))) Path name = {.directory = AT_FDCWD}

/* `label` starts the messages, as in "stat: path". */
MUST_USE bool path_read(Path *path, Value value, const char *label, unsigned accepts);
/* The same with a dir_fd argument, which may be None. */
MUST_USE bool path_read_at(Path *path, Value value, Value directory, const char *label,
                           unsigned accepts);
/* A file name of the same type as the path: bytes for bytes, otherwise str. */
Value path_like(const Path *path, const char *name, size_t length);
/* The flag of the *at() calls, or -1 after a ValueError for following no links from a descriptor.
 */
int path_link_flag(const Path *path, bool follows, const char *function);
/* dir_fd as audit events show it. */
static inline int path_audited_directory(const Path *path) {
    return path->directory == AT_FDCWD ? -1 : path->directory;
}

static inline Value none_or_path_error(int64_t status, const Path *path) {
    return status == -1 ? raise_os_error(path->object == NONE ? NULL : path->object, NULL) : NONE;
}

/* A NULL-ended array of C strings, which `strings` keeps alive. */
typedef struct StringArray {
    Value strings;
    char **items;
} StringArray;

static inline void string_array_release(StringArray *array) {
    release(array->strings);
    memory_free(array->items);
}

#define SCOPED_STRING_ARRAY __attribute__((cleanup(string_array_release))) StringArray

/* From an iterable of paths. */
MUST_USE bool string_array_read(StringArray *array, Value iterable);

/* Several buffers, held for a call such as writev(). */
typedef struct BufferVector {
    struct iovec *pieces;
    BufferView *views;
    int count;
} BufferVector;

void buffer_vector_release(BufferVector *vector);
#define SCOPED_BUFFER_VECTOR __attribute__((cleanup(buffer_vector_release))) BufferVector
/* From an iterable of bytes-like objects. */
MUST_USE bool buffer_vector_read(BufferVector *vector, Value buffers, int view_flags);

/* What os.urandom() gives. */
MUST_USE bool system_fill_randomly(void *memory, size_t size);

Value stat_result_from(const struct stat *status);
/* A user's or a group's number, where -1 means none; `kind` is "uid" or "gid". */
MUST_USE bool value_to_identity(Value value, const char *kind, id_t *result);
Value identity_to_int(id_t identity);
MUST_USE bool value_to_device(Value value, dev_t *result);
MUST_USE bool value_to_sched_priority(Value parameter, int *priority);

/* Sets or clears FD_CLOEXEC: 0, or -1 and errno. Safe between fork and exec. */
int descriptor_set_inheritable(int descriptor, bool is_inheritable);
/* Closes from `first` up to but not including `end`. Safe between fork and exec. */
void descriptors_close_range(int first, int end);

/* What has to surround a fork whose child runs Python code, os.register_at_fork's functions too. */
void fork_prepare(void);
void fork_finish(pid_t child);
