/* Whole files. Functions that return false leave the cause in errno. */
#pragma once

#include "lib/base/buffer.h"

/* Appends all that is left to read. A NUL follows it, uncounted. */
MUST_USE bool file_read_descriptor(int descriptor, Buffer *out);
MUST_USE bool file_read(const char *path, Buffer *out);

MUST_USE bool file_write_descriptor(int descriptor, Text data);

/* A file that takes the place of `path` only once it is whole. If `path` is a device, a pipe or an
 * open descriptor, it is written directly. */
typedef struct AtomicFile {
    int descriptor;
    char *path, *temporary_path;
} AtomicFile;

/* A new file gets `mode` less the umask; one that exists keeps its mode. Links are followed. */
MUST_USE bool atomic_file_open(AtomicFile *file, const char *path, unsigned mode);
MUST_USE bool atomic_file_commit(AtomicFile *file);
void atomic_file_discard(AtomicFile *file);

MUST_USE bool file_write_atomically(const char *path, Text data, unsigned mode);
