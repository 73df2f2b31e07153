/* _posixshmem: named blocks of memory that processes share. */
#include <sys/mman.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/core/native/convert.h"
#include "pyvm/runtime/threads/lock.h"

static Value open_block(Value module, const Arg *args) {
    const char *name = str_to_c_string(args[0].value);
    if (!name) return FAILURE;
    int descriptor = BLOCKING(shm_open(name, (int)args[1].integer, (mode_t)args[2].integer));
    return descriptor < 0 ? raise_os_error(args[0].value, NULL) : small_int(descriptor);
}

static Value unlink_block(Value module, const Arg *args) {
    const char *name = str_to_c_string(args[0].value);
    if (!name) return FAILURE;
    return BLOCKING(shm_unlink(name)) < 0 ? raise_os_error(args[0].value, NULL) : NONE;
}

static const NativeDef functions[] = {
    {"shm_open(path: str, flags: int32, mode: int32 = 511)", open_block,
     "Open a shared block, and return its descriptor."},
    {"shm_unlink(path: str, /)", unlink_block, "Remove a shared block's name."},
    {0},
};

DEFINE_MODULE(shared_memory) = {
    .name = "_posixshmem",
    .doc = "POSIX shared memory.",
    .functions = functions,
};
