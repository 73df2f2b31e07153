/* Reading and writing whole files. */
#include "lib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool create_temporary(AtomicFile *file, unsigned mode) {
    for (unsigned attempt = 0;; attempt++) {
        char *name;
        if (asprintf(&name, "%s.%d-%u.tmp", file->path, getpid(), attempt) < 0) return false;
        file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file->descriptor >= 0) {
            file->temporary_path = name;
            return true;
        }
        free(name);
        if (errno != EEXIST) return false;
    }
}

bool atomic_file_open(AtomicFile *file, const char *path, unsigned mode) {
    *file = (AtomicFile){.descriptor = -1};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        file->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return file->descriptor >= 0;
    }
    file->path = exists ? realpath(path, NULL) : strdup(path);
    if (file->path && create_temporary(file, exists ? 0600 : mode) &&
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
    bool done = close(file->descriptor) == 0 &&
                (!file->temporary_path || rename(file->temporary_path, file->path) == 0);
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
