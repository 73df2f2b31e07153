/* The _stat module: the bits of a file's mode. */
#include <sys/stat.h>

#include "pyvm/objects/api.h"

static bool read_mode(Value value, mode_t *mode) {
    uint64_t number;
    if (!is_int(value)) return raise_error(TypeError, "an integer is required");
    if (!value_to_uint64(value, &number)) return false;
    *mode = (mode_t)number;
    return *mode == number || raise_error(OverflowError, "mode out of range");
}

static char type_letter(mode_t mode) {
    return "?pc?d?b?-?l?s???"[(mode & S_IFMT) >> __builtin_ctz(S_IFMT)];
}

static Value describe_mode(mode_t mode) {
    char text[] = "?rwxrwxrwx";
    text[0] = type_letter(mode);
    for (int i = 1; text[i]; i++)
        if (!(mode & S_IRUSR >> (i - 1))) text[i] = '-';
    if (mode & S_ISUID) text[3] = mode & S_IXUSR ? 's' : 'S';
    if (mode & S_ISGID) text[6] = mode & S_IXGRP ? 's' : 'S';
    if (mode & S_ISVTX) text[9] = mode & S_IXOTH ? 't' : 'T';
    return str_from(text);
}

#define MODE_FUNCTIONS(X)                                                                          \
    X(S_ISDIR, bool_from(S_ISDIR(mode)), "Tell whether a mode is a directory's.")                  \
    X(S_ISCHR, bool_from(S_ISCHR(mode)), "Tell whether a mode is a character device's.")           \
    X(S_ISBLK, bool_from(S_ISBLK(mode)), "Tell whether a mode is a block device's.")               \
    X(S_ISREG, bool_from(S_ISREG(mode)), "Tell whether a mode is a regular file's.")               \
    X(S_ISFIFO, bool_from(S_ISFIFO(mode)), "Tell whether a mode is a named pipe's.")               \
    X(S_ISLNK, bool_from(S_ISLNK(mode)), "Tell whether a mode is a symbolic link's.")              \
    X(S_ISSOCK, bool_from(S_ISSOCK(mode)), "Tell whether a mode is a socket's.")                   \
    X(S_ISDOOR, FALSE, "Return False: this system has no doors.")                                  \
    X(S_ISPORT, FALSE, "Return False: this system has no event ports.")                            \
    X(S_ISWHT, FALSE, "Return False: this system has no whiteouts.")                               \
    X(S_IMODE, small_int(mode &ALLPERMS), "Return the part of a mode that chmod() sets.")          \
    X(S_IFMT, small_int(mode &S_IFMT), "Return the part of a mode that gives the file's type.")    \
    X(filemode, describe_mode(mode), "Write a mode in the form '-rwxr-xr-x'.")

#define X(name, result, doc)                                                                       \
    static Value stat_##name(Value module, const Arg *args) {                                      \
        mode_t mode = 0;                                                                           \
        return read_mode(args[0].value, &mode) ? (result) : FAILURE;                               \
    }
MODE_FUNCTIONS(X)
#undef X

#define X(name, result, doc) {#name "(object, /)", stat_##name, doc},
static const NativeDef functions[] = {MODE_FUNCTIONS(X){0}};
#undef X

/* The UF_ and SF_ flags are those of BSD systems, which archives carry everywhere. */
static const IntConstant constants[] = {
    INT_CONSTANT(S_IFDIR),
    INT_CONSTANT(S_IFCHR),
    INT_CONSTANT(S_IFBLK),
    INT_CONSTANT(S_IFREG),
    INT_CONSTANT(S_IFIFO),
    INT_CONSTANT(S_IFLNK),
    INT_CONSTANT(S_IFSOCK),
    INT_CONSTANT(S_ISUID),
    INT_CONSTANT(S_ISGID),
    INT_CONSTANT(S_ISVTX),
    INT_CONSTANT(S_IREAD),
    INT_CONSTANT(S_IWRITE),
    INT_CONSTANT(S_IEXEC),
    INT_CONSTANT(S_IRWXU),
    INT_CONSTANT(S_IRUSR),
    INT_CONSTANT(S_IWUSR),
    INT_CONSTANT(S_IXUSR),
    INT_CONSTANT(S_IRWXG),
    INT_CONSTANT(S_IRGRP),
    INT_CONSTANT(S_IWGRP),
    INT_CONSTANT(S_IXGRP),
    INT_CONSTANT(S_IRWXO),
    INT_CONSTANT(S_IROTH),
    INT_CONSTANT(S_IWOTH),
    INT_CONSTANT(S_IXOTH),
    {"S_ENFMT", S_ISGID},
    {"S_IFDOOR", 0},
    {"S_IFPORT", 0},
    {"S_IFWHT", 0},
    {"ST_MODE", 0},
    {"ST_INO", 1},
    {"ST_DEV", 2},
    {"ST_NLINK", 3},
    {"ST_UID", 4},
    {"ST_GID", 5},
    {"ST_SIZE", 6},
    {"ST_ATIME", 7},
    {"ST_MTIME", 8},
    {"ST_CTIME", 9},
    {"UF_SETTABLE", 0xFFFF},
    {"UF_NODUMP", 0x1},
    {"UF_IMMUTABLE", 0x2},
    {"UF_APPEND", 0x4},
    {"UF_OPAQUE", 0x8},
    {"UF_NOUNLINK", 0x10},
    {"UF_COMPRESSED", 0x20},
    {"UF_TRACKED", 0x40},
    {"UF_DATAVAULT", 0x80},
    {"UF_HIDDEN", 0x8000},
    {"SF_SETTABLE", 0xFFFF0000},
    {"SF_ARCHIVED", 0x10000},
    {"SF_IMMUTABLE", 0x20000},
    {"SF_APPEND", 0x40000},
    {"SF_NOUNLINK", 0x100000},
    {"SF_SNAPSHOT", 0x200000},
    {"SF_FIRMLINK", 0x800000},
    {"SF_DATALESS", 0x40000000},
    {0},
};

DEFINE_MODULE(stat) = {
    .name = "_stat",
    .doc = "Constants and functions for reading the result of os.stat().",
    .functions = functions,
    .constants = constants,
};
