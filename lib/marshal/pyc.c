/* Reading, writing and placing .pyc files. */
#include "lib/marshal/pyc.h"

#include <errno.h>
#include <sys/stat.h>

#include "lib/base/file.h"

bool pyc_has_foreign_magic(Text data) {
    return data.length >= sizeof(PycHeader) && !pyc_has_magic(data) && data.data[2] == '\r' &&
           data.data[3] == '\n' && memchr(data.data + 4, 0, sizeof(PycHeader) - 4);
}

bool pyc_write(Buffer *out, PycHeader header, const CodeUnit *code, Diagnostics *diagnostics) {
    buffer_append(out, &header, sizeof header);
    return marshal_write_constant(out, &(Constant){CONSTANT_CODE, .code = code}, diagnostics);
}

#define SEAL_TAG "pyvm sum"

typedef struct Seal {
    char tag[8];
    uint64_t sum, sum_of_sums;
} Seal;

/* Fletcher's checksum, over 64-bit words. */
static Seal seal_for(Text pyc) {
    Seal seal = {SEAL_TAG};
    size_t whole = pyc.length & -sizeof(uint64_t);
    uint64_t word;
    for (size_t at = 0; at < whole; at += sizeof word) {
        memcpy(&word, pyc.data + at, sizeof word);
        seal.sum_of_sums += seal.sum += word;
    }
    word = 0;
    memcpy(&word, pyc.data + whole, pyc.length - whole);
    seal.sum_of_sums += seal.sum += word;
    return seal;
}

bool pyc_is_damaged(Text file) {
    if (file.length < sizeof(Seal)) return false;
    Text pyc = text_slice(file, 0, file.length - sizeof(Seal));
    Text rest = text_slice(file, pyc.length, file.length);
    if (!text_starts_with(rest, TEXT(SEAL_TAG))) return false;
    Seal seal = seal_for(pyc);
    return memcmp(&seal, rest.data, sizeof seal) != 0;
}

/* Passes over the seal, if there is one. */
static bool check_seal(MarshalReader *reader, const uint8_t *start) {
    Text rest = {(const char *)reader->next, (size_t)(reader->limit - reader->next)};
    if (rest.length < sizeof(Seal) || !text_starts_with(rest, TEXT(SEAL_TAG))) return true;
    reader->next += sizeof(Seal);
    return !pyc_is_damaged((Text){(const char *)start, (size_t)(reader->next - start)});
}

const CodeUnit *pyc_read(MarshalReader *reader, Diagnostics *diagnostics) {
    const uint8_t *start = reader->next;
    if (!pyc_has_magic(marshal_read_bytes(reader, sizeof(PycHeader))))
        marshal_fail(reader, "bad magic number: this is not a .pyc of Python 3.13");
    const Constant *constant = marshal_read_constant(reader, diagnostics);
    if (!constant) return NULL;
    bool is_whole = check_seal(reader, start);
    if (is_whole && constant->kind == CONSTANT_CODE) return constant->code;
    diagnostics_error(diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN,
                      is_whole ? "the .pyc holds no code object"
                               : "the .pyc is damaged: its checksum does not match");
    return NULL;
}

void pyc_append_cache_path(Buffer *out, Text source_path, int optimize) {
    const char *slash = memrchr(source_path.data, '/', source_path.length);
    size_t folder_length = slash ? (size_t)(slash + 1 - source_path.data) : 0;
    Text name = text_slice(source_path, folder_length, source_path.length);
    const char *dot = memrchr(name.data, '.', name.length);
    if (dot && dot > name.data) name.length = (size_t)(dot - name.data);
    buffer_format(out, "%.*s__pycache__/%.*s." PYC_CACHE_TAG, (int)folder_length, source_path.data,
                  TEXT_ARG(name));
    if (optimize) buffer_format(out, ".opt-%d", optimize);
    buffer_append_string(out, ".pyc");
}

bool pyc_store_cache(const char *cache_path, Buffer *data, unsigned source_mode) {
    Seal seal = seal_for(buffer_text(data));
    buffer_append(data, &seal, sizeof seal);
    errno = ENOMEM;
    if (data->failed) return false;
    Text pyc = buffer_text(data);
    unsigned mode = (source_mode | S_IWUSR) & 0666;
    if (file_write_atomically(cache_path, pyc, mode)) return true;
    const char *slash = strrchr(cache_path, '/');
    if (errno != ENOENT || !slash) return false;
    SCOPED_BUFFER folder = {0};
    buffer_append(&folder, cache_path, (size_t)(slash - cache_path));
    return (mkdir(buffer_string(&folder), 0777) == 0 || errno == EEXIST) &&
           file_write_atomically(cache_path, pyc, mode);
}
