/* Making, changing and removing files by name. */
#include <limits.h>
#include <stdio.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/system/posix/posix.h"

static Value posix_open(Value module, const Arg *args) {
    SCOPED_PATH(path);
    int flags = INT(1) | O_CLOEXEC;
    if (!path_read_at(&path, args[0].value, args[3].value, "open: path", 0) ||
        !audit("open", "vvi", path.object, NONE, flags))
        return FAILURE;
    int descriptor = BLOCKING(openat(path.directory, path.name, flags, INT(2)));
    return none_or_path_error(descriptor, &path) ? small_int(descriptor) : FAILURE;
}

static Value posix_mkdir(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[2].value, "mkdir: path", 0) ||
        !audit("os.mkdir", "vii", path.object, INT(1), path_audited_directory(&path)))
        return FAILURE;
    return none_or_path_error(UNLOCKED(mkdirat(path.directory, path.name, (mode_t)INT(1))), &path);
}

static Value posix_mkfifo(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[2].value, "mkfifo: path", 0)) return FAILURE;
    return none_or_os_error(BLOCKING(mkfifoat(path.directory, path.name, (mode_t)INT(1))));
}

static Value posix_mknod(Value module, const Arg *args) {
    SCOPED_PATH(path);
    dev_t device;
    if (!path_read_at(&path, args[0].value, args[3].value, "mknod: path", 0) ||
        !value_to_device(args[2].value, &device))
        return FAILURE;
    return none_or_os_error(BLOCKING(mknodat(path.directory, path.name, (mode_t)INT(1), device)));
}

static Value remove_entry(const Arg *args, const char *label, const char *event, int flags) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[1].value, label, 0) ||
        !audit(event, "vi", path.object, path_audited_directory(&path)))
        return FAILURE;
    return none_or_path_error(UNLOCKED(unlinkat(path.directory, path.name, flags)), &path);
}

static Value none_or_pair_error(int status, const Path *source, const Path *target) {
    return status == -1 ? raise_os_error(source->object, target->object) : NONE;
}

static bool audit_pair(const char *event, const Path *source, const Path *target) {
    return audit(event, "vvii", source->object, target->object, path_audited_directory(source),
                 path_audited_directory(target));
}

static Value move(const Arg *args, const char *source_label, const char *target_label) {
    SCOPED_PATH(source);
    SCOPED_PATH(target);
    if (!path_read_at(&source, args[0].value, args[2].value, source_label, 0) ||
        !path_read_at(&target, args[1].value, args[3].value, target_label, 0) ||
        !audit_pair("os.rename", &source, &target))
        return FAILURE;
    int status = UNLOCKED(renameat(source.directory, source.name, target.directory, target.name));
    return none_or_pair_error(status, &source, &target);
}

/* With no directory given, a link to a symbolic link is to the link itself, as link() makes it. */
static Value posix_link(Value module, const Arg *args) {
    SCOPED_PATH(source);
    SCOPED_PATH(target);
    if (!path_read_at(&source, args[0].value, args[2].value, "link: src", 0) ||
        !path_read_at(&target, args[1].value, args[3].value, "link: dst", 0) ||
        !audit_pair("os.link", &source, &target))
        return FAILURE;
    bool has_directory = source.directory != AT_FDCWD || target.directory != AT_FDCWD;
    int flags = args[4].truth && has_directory ? AT_SYMLINK_FOLLOW : 0;
    int status =
        UNLOCKED(linkat(source.directory, source.name, target.directory, target.name, flags));
    return none_or_pair_error(status, &source, &target);
}

static Value posix_symlink(Value module, const Arg *args) {
    SCOPED_PATH(source);
    SCOPED_PATH(target);
    if (!path_read(&source, args[0].value, "symlink: src", 0) ||
        !path_read_at(&target, args[1].value, args[3].value, "symlink: dst", 0) ||
        !audit("os.symlink", "vvi", source.object, target.object, path_audited_directory(&target)))
        return FAILURE;
    int status = UNLOCKED(symlinkat(source.name, target.directory, target.name));
    return none_or_pair_error(status, &source, &target);
}

static Value posix_readlink(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[1].value, "readlink: path", 0)) return FAILURE;
    char target[PATH_MAX];
    ssize_t length = UNLOCKED(readlinkat(path.directory, path.name, target, sizeof target));
    return none_or_path_error(length, &path) ? path_like(&path, target, (size_t)length) : FAILURE;
}

static Value posix_chmod(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[2].value, "chmod: path", PATH_OR_DESCRIPTOR) ||
        !audit("os.chmod", "vii", path.object, INT(1), path_audited_directory(&path)))
        return FAILURE;
    int flag = args[3].truth ? 0 : AT_SYMLINK_NOFOLLOW;
    int status = UNLOCKED(path.name ? fchmodat(path.directory, path.name, (mode_t)INT(1), flag)
                                    : fchmod(path.descriptor, (mode_t)INT(1)));
    if (status == -1 && flag && errno == ENOTSUP)
        return raise_error(NotImplementedError,
                           "chmod: follow_symlinks unavailable on this platform");
    return none_or_path_error(status, &path);
}

static Value posix_fchmod(Value module, const Arg *args) {
    if (!audit("os.chmod", "iii", INT(0), INT(1), -1)) return FAILURE;
    return none_or_os_error(BLOCKING(fchmod(INT(0), (mode_t)INT(1))));
}

/* `owners` are the arguments uid and gid. */
static Value change_owner(const Path *path, const Arg *owners, bool follows) {
    id_t user, group;
    if (!value_to_identity(owners[0].value, "uid", &user) ||
        !value_to_identity(owners[1].value, "gid", &group))
        return FAILURE;
    int flag = path_link_flag(path, follows, "chown");
    if (flag < 0 ||
        !audit("os.chown", "vuui", path->object ? path->object : small_int(path->descriptor),
               (uint64_t)user, (uint64_t)group, path_audited_directory(path)))
        return FAILURE;
    return none_or_path_error(
        BLOCKING(path->name ? fchownat(path->directory, path->name, user, group, flag)
                            : fchown(path->descriptor, user, group)),
        path);
}

static Value posix_chown(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[3].value, "chown: path", PATH_OR_DESCRIPTOR))
        return FAILURE;
    return change_owner(&path, args + 1, args[4].truth);
}

static Value posix_lchown(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read(&path, args[0].value, "lchown: path", 0)) return FAILURE;
    return change_owner(&path, args + 1, false);
}

static Value posix_fchown(Value module, const Arg *args) {
    return change_owner(&(Path){.descriptor = INT(0), .directory = AT_FDCWD}, args + 1, true);
}

static Value posix_truncate(Value module, const Arg *args) {
    SCOPED_PATH(path);
    off_t length = args[1].integer;
    if (!path_read(&path, args[0].value, "truncate: path", PATH_OR_DESCRIPTOR) ||
        !audit("os.truncate", "vn", path.object, length))
        return FAILURE;
    if (!path.name) return none_or_os_error(BLOCKING(ftruncate(path.descriptor, length)));
    return none_or_path_error(BLOCKING(truncate(path.name, length)), &path);
}

static bool split_nanoseconds(Value nanoseconds, struct timespec *time) {
    OWNED Value parts =
        value_binary(OPERATOR_DIVMOD, nanoseconds, small_int(NANOSECONDS_PER_SECOND));
    if (!parts) return false;
    if (!has_type(parts, &tuple_type) || tuple_length(parts) != 2)
        return raise_error(TypeError, "%T.__divmod__() must return a 2-tuple, not %T", nanoseconds,
                           parts);
    return value_to_int64(tuple_peek(parts, 0), &time->tv_sec) &&
           value_to_int64(tuple_peek(parts, 1), &time->tv_nsec);
}

static bool read_times(Value seconds, Value nanoseconds, struct timespec times[2]) {
    times[0] = times[1] = (struct timespec){.tv_nsec = UTIME_NOW};
    if (seconds == NONE && !nanoseconds) return true;
    if (seconds != NONE && nanoseconds)
        return raise_error(ValueError,
                           "utime: you may specify either 'times' or 'ns' but not both");
    Value pair = nanoseconds ? nanoseconds : seconds;
    if (!has_type(pair, &tuple_type) || tuple_length(pair) != 2)
        return raise_error(
            TypeError, nanoseconds ? "utime: 'ns' must be a tuple of two ints"
                                   : "utime: 'times' must be either a tuple of two ints or None");
    for (int i = 0; i < 2; i++)
        if (!(nanoseconds ? split_nanoseconds : value_to_timespec)(tuple_peek(pair, i), &times[i]))
            return false;
    return true;
}

static Value posix_utime(Value module, const Arg *args) {
    SCOPED_PATH(path);
    struct timespec times[2];
    if (!path_read_at(&path, args[0].value, args[3].value, "utime: path", PATH_OR_DESCRIPTOR) ||
        !read_times(args[1].value, args[2].value, times))
        return FAILURE;
    int flag = path_link_flag(&path, args[4].truth, "utime");
    if (flag < 0 || !audit("os.utime", "vvvi", path.object, args[1].value, args[2].value,
                           path_audited_directory(&path)))
        return FAILURE;
    return none_or_path_error(UNLOCKED(path.name ? utimensat(path.directory, path.name, times, flag)
                                                 : futimens(path.descriptor, times)),
                              &path);
}

#define MOVE_PARAMETERS "(src, dst, *, src_dir_fd=None, dst_dir_fd=None)"

#define ONE_LINERS(X)                                                                              \
    X(unlink, "(path, *, dir_fd=None)", remove_entry(args, "unlink: path", "os.remove", 0),        \
      "Remove a file's name.")                                                                     \
    X(remove, "(path, *, dir_fd=None)", remove_entry(args, "remove: path", "os.remove", 0),        \
      "Remove a file's name.")                                                                     \
    X(rmdir, "(path, *, dir_fd=None)",                                                             \
      remove_entry(args, "rmdir: path", "os.rmdir", AT_REMOVEDIR), "Remove an empty directory.")   \
    X(rename, MOVE_PARAMETERS, move(args, "rename: src", "rename: dst"),                           \
      "Give a file another name.")                                                                 \
    X(replace, MOVE_PARAMETERS, move(args, "replace: src", "replace: dst"),                        \
      "Give a file another name, in place of any file that has it.")                               \
    X(umask, "(mask: int32, /)", small_int(umask((mode_t)INT(0))),                                 \
      "Set the permissions that new files lack, and return the former ones.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_files_functions[] = {
    {"open(path, flags: int32, mode: int32 = 511, *, dir_fd=None)", posix_open,
     "Open a file, and return a descriptor that child processes do not inherit."},
    {"mkdir(path, mode: int32 = 511, *, dir_fd=None)", posix_mkdir, "Make a directory."},
    {"mkfifo(path, mode: int32 = 438, *, dir_fd=None)", posix_mkfifo, "Make a named pipe."},
    {"mknod(path, mode: int32 = 384, device=0, *, dir_fd=None)", posix_mknod,
     "Make a file of the type that mode gives."},
    {"link(src, dst, *, src_dir_fd=None, dst_dir_fd=None, follow_symlinks: bool = True)",
     posix_link, "Give a file a further name."},
    {"symlink(src, dst, target_is_directory: bool = False, *, dir_fd=None)", posix_symlink,
     "Make dst a symbolic link to src."},
    {"readlink(path, *, dir_fd=None)", posix_readlink, "Return where a symbolic link leads."},
    {"chmod(path, mode: int32, *, dir_fd=None, follow_symlinks: bool = True)", posix_chmod,
     "Set a file's permissions."},
    {"fchmod(fd: int32, mode: int32)", posix_fchmod, "Set an open file's permissions."},
    {"chown(path, uid, gid, *, dir_fd=None, follow_symlinks: bool = True)", posix_chown,
     "Set a file's owner and group; -1 leaves either as it is."},
    {"lchown(path, uid, gid)", posix_lchown,
     "Set the owner and group of a file, or of a link itself."},
    {"fchown(fd: int32, uid, gid)", posix_fchown, "Set an open file's owner and group."},
    {"truncate(path, length: index)", posix_truncate, "Cut or extend a file to a length."},
    {"utime(path, times=None, *, ns=?, dir_fd=None, follow_symlinks: bool = True)", posix_utime,
     "Set when a file was last read and changed, by default to now."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
