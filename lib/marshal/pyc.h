/* .pyc files: a 16-byte header, then one marshalled code object. */
#pragma once

#include "lib/marshal/marshal.h"

#define PYC_MAGIC "\xF3\x0D\r\n"
#define PYC_CACHE_TAG "pyvm-313"

/* The header as it lies in the file. In a cache, `flags` is 0 and the other two describe the
 * source; in the output of pycomp all three are 0. */
typedef struct PycHeader {
    char magic[4];
    uint32_t flags, source_time, source_size;
} PycHeader;

static inline PycHeader pyc_header(uint32_t source_time, uint32_t source_size) {
    return (PycHeader){PYC_MAGIC, 0, source_time, source_size};
}

static inline bool pyc_has_magic(Text data) {
    return text_starts_with(data, TEXT(PYC_MAGIC));
}

/* Whether `data` starts like the .pyc of some other version of Python. */
bool pyc_has_foreign_magic(Text data);

MUST_USE bool pyc_write(Buffer *out, PycHeader header, const CodeUnit *code,
                        Diagnostics *diagnostics);

/* Reads one .pyc and leaves the reader after it. Returns NULL with an error. */
const CodeUnit *pyc_read(MarshalReader *reader, Diagnostics *diagnostics);

/* Appends the path of a source file's cache: DIR/__pycache__/NAME.pyvm-313[.opt-N].pyc. */
void pyc_append_cache_path(Buffer *out, Text source_path, int optimize);

/* Appends a seal to the .pyc, and writes it atomically, making its folder if need be. The seal is a
 * checksum, which marshal never reaches. On false, errno has the cause. */
MUST_USE bool pyc_store_cache(const char *cache_path, Buffer *data, unsigned source_mode);

/* Whether a file ends in a seal that does not match. Caches that importlib writes have none. */
bool pyc_is_damaged(Text file);
