/* The code of a source file, and its cache in __pycache__. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/marshal/pyc.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/code.h"
#include "pyvm/objects/marshal/marshal.h"
#include "pyvm/runtime/compile.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/settings/config.h"

Value source_cache_path(Value file) {
    OWNED Value encoded = str_to_path(file);
    if (!encoded) return FAILURE;
    char storage[512];
    SCOPED_BUFFER path = BUFFER_OVER(storage);
    pyc_append_cache_path(&path, bytes_text(encoded), config.optimize);
    return path.failed ? raise_memory_error() : str_from_path(path.data, path.length);
}

static PycHeader header_for(const struct stat *source) {
    return pyc_header((uint32_t)source->st_mtime, (uint32_t)source->st_size);
}

/* The header counts whole seconds, and so misses an edit in the second that it was written. */
static bool was_overtaken(const struct stat *cache, const struct stat *source) {
    return cache->st_mtime == source->st_mtime && cache->st_mtim.tv_nsec < source->st_mtim.tv_nsec;
}

static Value read_unless_overtaken(int descriptor, const struct stat *source) {
    struct stat cache;
    if (fstat(descriptor, &cache) < 0 || was_overtaken(&cache, source)) return NULL;
    OWNED Value data = bytes_new(cache.st_size);
    return data && read(descriptor, as_bytes(data)->data, (size_t)cache.st_size) == cache.st_size
               ? take(&data)
               : NULL;
}

/* NULL if the cache is missing, stale or damaged. */
static Value read_cache(const char *path, const struct stat *source, Value shown_name) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return NULL;
    OWNED Value data = read_unless_overtaken(descriptor, source);
    close(descriptor);
    PycHeader header = header_for(source);
    OWNED Value code = NULL;
    if (data && text_starts_with(bytes_text(data), (Text){(const char *)&header, sizeof header}) &&
        !pyc_is_damaged(bytes_text(data)))
        code = marshal_load(text_slice(bytes_text(data), sizeof header, bytes_text(data).length),
                            &(MarshalOptions){.filename = shown_name, .holder = data});
    error_clear();
    return code && is_code(code) ? take(&code) : NULL;
}

/* A folder that cannot be written to is no error: the source is compiled each time. */
static bool write_cache(const char *path, const struct stat *source, Value marshalled) {
    OWNED Value refusal = retain_optional(sys_attribute_peek(NAME(dont_write_bytecode)));
    if (!refusal || value_truth(refusal) != 0) {
        error_clear();
        return false;
    }
    SCOPED_BUFFER data = {0};
    PycHeader header = header_for(source);
    buffer_append(&data, &header, sizeof header);
    buffer_append_text(&data, bytes_text(marshalled));
    return !data.failed && pyc_store_cache(path, &data, source->st_mode);
}

static Value compile_file(const char *path, Value file) {
    SCOPED_BUFFER source = {0};
    if (!audit("open", "vsi", file, "r", O_RDONLY | O_CLOEXEC)) return FAILURE;
    if (!file_read(path, &source)) return raise_os_error(file, NULL);
    return compile_to_marshal(
        &(CompileRequest){file, buffer_text(&source), .optimize = config.optimize});
}

Value source_code(Value file, Value shown_name) {
    OWNED Value encoded = str_to_path(file);
    if (!encoded) return FAILURE;
    char storage[512];
    SCOPED_BUFFER cache_path = BUFFER_OVER(storage);
    pyc_append_cache_path(&cache_path, bytes_text(encoded), config.optimize);
    struct stat source;
    if (stat(bytes_text(encoded).data, &source) < 0) return raise_os_error(file, NULL);
    Value code = read_cache(buffer_string(&cache_path), &source, shown_name);
    if (code) return code;
    OWNED Value marshalled = compile_file(bytes_text(encoded).data, file);
    if (!marshalled) return FAILURE;
    write_cache(buffer_string(&cache_path), &source, marshalled);
    return marshal_load(bytes_text(marshalled),
                        &(MarshalOptions){.filename = shown_name, .holder = marshalled});
}
