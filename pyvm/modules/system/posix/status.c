/* What the system knows about a file or a file system. */
#include <sys/statvfs.h>
#include <sys/sysmacros.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/modules/system/posix/posix.h"

enum { FIRST_WHOLE_TIME = 7, TIME_COUNT = 3 };

/* One made from a plain tuple has only the times in whole seconds. */
static void complete_times(Value self) {
    for (int field = FIRST_WHOLE_TIME; field < FIRST_WHOLE_TIME + TIME_COUNT; field++)
        if (struct_sequence_peek(self, field + TIME_COUNT) == NONE)
            struct_sequence_set_steal(self, field + TIME_COUNT,
                                      retain(struct_sequence_peek(self, field)));
}

DEFINE_STRUCT_SEQUENCE(stat_result_type, "os.stat_result", "The status of a file.",
                       .fields = "st_mode st_ino st_dev st_nlink st_uid st_gid st_size _ _ _ | "
                                 "st_atime st_mtime st_ctime st_atime_ns st_mtime_ns st_ctime_ns "
                                 "st_blksize st_blocks st_rdev",
                       .complete = complete_times);

DEFINE_STRUCT_SEQUENCE(statvfs_result_type, "os.statvfs_result", "The status of a file system.",
                       .fields = "f_bsize f_frsize f_blocks f_bfree f_bavail f_files f_ffree "
                                 "f_favail f_flag f_namemax | f_fsid");

static Value nanoseconds_of(struct timespec time) {
    return int_from_int128((__int128)time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec);
}

static Value device_to_int(dev_t device) {
    return device == (dev_t)-1 ? small_int(-1) : int_from_unsigned(device);
}

Value stat_result_from(const struct stat *status) {
    return struct_sequence_build(
        &stat_result_type, "iuVuVVnnnndddVVVnnV", (int)status->st_mode, (uint64_t)status->st_ino,
        device_to_int(status->st_dev), (uint64_t)status->st_nlink, identity_to_int(status->st_uid),
        identity_to_int(status->st_gid), status->st_size, status->st_atim.tv_sec,
        status->st_mtim.tv_sec, status->st_ctim.tv_sec, timespec_to_seconds(status->st_atim),
        timespec_to_seconds(status->st_mtim), timespec_to_seconds(status->st_ctim),
        nanoseconds_of(status->st_atim), nanoseconds_of(status->st_mtim),
        nanoseconds_of(status->st_ctim), (int64_t)status->st_blksize, status->st_blocks,
        device_to_int(status->st_rdev));
}

static Value stat_path(const Path *path, bool follows) {
    int flag = path_link_flag(path, follows, "stat");
    if (flag < 0) return FAILURE;
    struct stat status;
    int outcome = UNLOCKED(path->name ? fstatat(path->directory, path->name, &status, flag)
                                      : fstat(path->descriptor, &status));
    return none_or_path_error(outcome, path) ? stat_result_from(&status) : FAILURE;
}

static Value posix_stat(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[1].value, "stat: path", PATH_OR_DESCRIPTOR))
        return FAILURE;
    return stat_path(&path, args[2].truth);
}

static Value posix_lstat(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[1].value, "lstat: path", 0)) return FAILURE;
    return stat_path(&path, false);
}

static Value posix_fstat(Value module, const Arg *args) {
    struct stat status;
    return none_or_os_error(BLOCKING(fstat(INT(0), &status))) ? stat_result_from(&status) : FAILURE;
}

static Value posix_access(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read_at(&path, args[0].value, args[2].value, "access: path", 0)) return FAILURE;
    int flags = (args[3].truth ? AT_EACCESS : 0) | (args[4].truth ? 0 : AT_SYMLINK_NOFOLLOW);
    return bool_from(UNLOCKED(faccessat(path.directory, path.name, INT(1), flags)) == 0);
}

static Value statvfs_result_from(const struct statvfs *status) {
    return struct_sequence_build(
        &statvfs_result_type, "nnnnnnnnnnu", status->f_bsize, status->f_frsize, status->f_blocks,
        status->f_bfree, status->f_bavail, status->f_files, status->f_ffree, status->f_favail,
        status->f_flag, status->f_namemax, status->f_fsid);
}

static Value posix_statvfs(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read(&path, args[0].value, "statvfs: path", PATH_OR_DESCRIPTOR)) return FAILURE;
    struct statvfs status;
    int outcome =
        UNLOCKED(path.name ? statvfs(path.name, &status) : fstatvfs(path.descriptor, &status));
    return none_or_path_error(outcome, &path) ? statvfs_result_from(&status) : FAILURE;
}

static Value posix_fstatvfs(Value module, const Arg *args) {
    struct statvfs status;
    if (!none_or_os_error(BLOCKING(fstatvfs(INT(0), &status)))) return FAILURE;
    return statvfs_result_from(&status);
}

static Value device_part(Value value, bool is_major) {
    dev_t device;
    if (!value_to_device(value, &device)) return FAILURE;
    if (device == (dev_t)-1) return small_int(-1);
    return small_int(is_major ? major(device) : minor(device));
}

static Value posix_makedev(Value module, const Arg *args) {
    dev_t parts[2];
    for (int i = 0; i < 2; i++) {
        if (!value_to_device(args[i].value, &parts[i])) return FAILURE;
        if (parts[i] > UINT32_MAX && parts[i] != (dev_t)-1)
            return raise_error(OverflowError, "Python int too large to convert to C unsigned int");
    }
    return device_to_int(makedev(parts[0], parts[1]));
}

#define ONE_LINERS(X)                                                                              \
    X(major, "(device, /)", device_part(args[0].value, true), "Return a device's major number.")   \
    X(minor, "(device, /)", device_part(args[0].value, false), "Return a device's minor number.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_status_functions[] = {
    {"stat(path, *, dir_fd=None, follow_symlinks: bool = True)", posix_stat,
     "Return the status of a file, given by name or by descriptor."},
    {"lstat(path, *, dir_fd=None)", posix_lstat,
     "Return the status of a file, or of a link itself."},
    {"fstat(fd: int32)", posix_fstat, "Return the status of an open file."},
    {"access(path, mode: int32, *, dir_fd=None, effective_ids: bool = False, "
     "follow_symlinks: bool = True)",
     posix_access, "Tell whether the user may use a file in the ways that mode names."},
    {"statvfs(path)", posix_statvfs, "Return the status of the file system that holds a file."},
    {"fstatvfs(fd: int32, /)", posix_fstatvfs, "Return the status of an open file's file system."},
    {"makedev(major, minor, /)", posix_makedev, "Make a device number from its two parts."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
