/* Reading and writing whole files. */
#include "lib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_DESCRIPTORS "/proc/self/fd/"

enum { PIPE_CHUNK = 64 << 10 };

bool file_read_descriptor(int descriptor, Buffer *out) {
    struct stat status;
    bool sized = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    for (size_t wanted = sized ? (size_t)status.st_size + 1 : PIPE_CHUNK;; wanted = 1) {
        if (!buffer_reserve(out, wanted)) {
            errno = ENOMEM;
            return false;
        }
        ssize_t count = read(descriptor, out->data + out->length, out->capacity - out->length);
        if (count == 0) break;
        if (count > 0)
            out->length += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    out->data[out->length] = '\0';
    return true;
}

bool file_read(const char *path, Buffer *out) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool done = file_read_descriptor(descriptor, out);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return done;
}

bool file_write_descriptor(int descriptor, Text data) {
    while (data.length) {
        ssize_t count = write(descriptor, data.data, data.length);
        if (count >= 0)
            data = text_slice(data, (size_t)count, data.length);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* With a standard stream closed, a new file would get its number, and what was meant for it. */
static int open_above_streams(const char *path, int flags, unsigned mode) {
    int low = open(path, flags | O_WRONLY | O_CLOEXEC, mode);
    if (low < 0 || low > STDERR_FILENO) return low;
    int high = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    return high;
}

/* A file without a name vanishes if the process is killed. Naming it later needs /proc. */
static bool create_nameless(AtomicFile *file, unsigned mode) {
    char folder[PATH_MAX];
    const char *slash = strrchr(file->path, '/');
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - file->path) : 0, file->path);
    if (access(OWN_DESCRIPTORS, X_OK) != 0) return false;
    file->descriptor = open_above_streams(folder, O_TMPFILE, mode);
    return file->descriptor >= 0;
}

/* Gives the name to the nameless file, or else creates one. */
static bool take_name(AtomicFile *file, const char *name, unsigned mode) {
    if (file->descriptor < 0)
        return (file->descriptor = open_above_streams(name, O_CREAT | O_EXCL, mode)) >= 0;
    char link[sizeof OWN_DESCRIPTORS + 16];
    snprintf(link, sizeof link, OWN_DESCRIPTORS "%d", file->descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool take_temporary_name(AtomicFile *file, unsigned mode) {
    for (unsigned attempt = 0;; attempt++) {
        char *name;
        if (asprintf(&name, "%s.%d-%u.tmp", file->path, getpid(), attempt) < 0) return false;
        if (take_name(file, name, mode)) {
            file->temporary_path = name;
            return true;
        }
        free(name);
        if (errno != EEXIST) return false;
    }
}

/* Such a path can lead to a file that the shell has opened, which must not be replaced. */
static bool names_descriptor(const char *path) {
    Text text = text_from_string(path);
    return text_starts_with(text, TEXT("/dev/std")) || text_starts_with(text, TEXT("/dev/fd/")) ||
           text_starts_with(text, TEXT(OWN_DESCRIPTORS));
}

bool atomic_file_open(AtomicFile *file, const char *path, unsigned mode) {
    *file = (AtomicFile){.descriptor = -1};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && (!S_ISREG(status.st_mode) || names_descriptor(path))) {
        file->descriptor = open_above_streams(path, O_APPEND, 0);
        return file->descriptor >= 0;
    }
    file->path = exists ? realpath(path, NULL) : strdup(path);
    if (exists) mode = 0600;
    if (file->path && (create_nameless(file, mode) || take_temporary_name(file, mode)) &&
        (!exists || fchmod(file->descriptor, status.st_mode & 0777) == 0))
        return true;
    atomic_file_discard(file);
    return false;
}

void atomic_file_discard(AtomicFile *file) {
    int cause = errno;
    if (file->descriptor >= 0) close(file->descriptor);
    if (file->temporary_path) unlink(file->temporary_path);
    free(file->temporary_path);
    free(file->path);
    *file = (AtomicFile){.descriptor = -1};
    errno = cause;
}

bool atomic_file_commit(AtomicFile *file) {
    bool done = !file->path || file->temporary_path || take_temporary_name(file, 0);
    done = close(file->descriptor) == 0 && done &&
           (!file->path || rename(file->temporary_path, file->path) == 0);
    file->descriptor = -1;
    if (done) {
        free(file->temporary_path);
        file->temporary_path = NULL;
    }
    atomic_file_discard(file);
    return done;
}

bool file_write_atomically(const char *path, Text data, unsigned mode) {
    AtomicFile file;
    if (!atomic_file_open(&file, path, mode)) return false;
    if (file_write_descriptor(file.descriptor, data)) return atomic_file_commit(&file);
    atomic_file_discard(&file);
    return false;
}
