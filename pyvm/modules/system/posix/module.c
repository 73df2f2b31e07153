/* The posix module, which os is built on. Each topic has a file of its own. */
#include "pyvm/modules/system/posix/posix.h"

/* From these, os works out which functions take a descriptor, a dir_fd or follow_symlinks. */
static const char *const abilities[] = {
    "HAVE_EVENTFD",      "HAVE_FACCESSAT",      "HAVE_FCHDIR",     "HAVE_FCHMOD",
    "HAVE_FCHMODAT",     "HAVE_FCHOWN",         "HAVE_FCHOWNAT",   "HAVE_FDOPENDIR",
    "HAVE_FEXECVE",      "HAVE_FPATHCONF",      "HAVE_FSTATAT",    "HAVE_FSTATVFS",
    "HAVE_FTRUNCATE",    "HAVE_FUTIMENS",       "HAVE_FUTIMES",    "HAVE_FUTIMESAT",
    "HAVE_LCHOWN",       "HAVE_LINKAT",         "HAVE_LSTAT",      "HAVE_LUTIMES",
    "HAVE_MEMFD_CREATE", "HAVE_MKDIRAT",        "HAVE_MKFIFOAT",   "HAVE_MKNODAT",
    "HAVE_OPENAT",       "HAVE_PTSNAME_R",      "HAVE_READLINKAT", "HAVE_RENAMEAT",
    "HAVE_SYMLINKAT",    "HAVE_TIMERFD_CREATE", "HAVE_UNLINKAT",   "HAVE_UTIMENSAT",
};

static Value list_abilities(void) {
    OWNED Value names = list_new(COUNT_OF(abilities));
    for (size_t i = 0; names && i < COUNT_OF(abilities); i++)
        if (!list_append_steal(names, str_from(abilities[i]))) return FAILURE;
    return take(&names);
}

static bool initialize(Value module) {
#define X(topic) posix_##topic##_functions,
    static const NativeDef *const topics[] = {POSIX_TOPICS(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        if (!module_add_functions(module, topics[i])) return false;
    return posix_add_tables(module) && module_add_steal(module, "error", as_value(OSError)) &&
           module_add_steal(module, "_have_functions", list_abilities());
}

static Type *const types[] = {
    &directory_entry_type,    &stat_result_type.type,  &statvfs_result_type.type,
    &terminal_size_type.type, &times_result_type.type, &uname_result_type.type,
    &waitid_result_type.type, &sched_param_type.type,  NULL,
};

DEFINE_MODULE(posix) = {
    .name = "posix",
    .doc = "The operating system's calls; programs use them through the os module.",
    .types = types,
    .constants = posix_constants,
    .initialize = initialize,
};
