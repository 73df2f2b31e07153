/* Listing directories, and the working directory. */
#include <dirent.h>
#include <stdlib.h>

#include "pyvm/modules/system/posix/posix.h"

/* A descriptor is duplicated, since closing the stream closes what it reads from. */
static DIR *open_stream(const Path *path) {
    if (path->name) return opendir(path->name);
    int copy = fcntl(path->descriptor, F_DUPFD_CLOEXEC, 0);
    DIR *stream = copy == -1 ? NULL : fdopendir(copy);
    int error = errno;
    if (!stream && copy != -1) close(copy);
    errno = error;
    return stream;
}

static DIR *open_directory(Path *path, Value argument, const char *label, const char *event) {
    if (!path_read(path, argument, label, PATH_OR_DESCRIPTOR | PATH_OR_NONE) ||
        !audit(event, "(v)", path->object))
        return NULL;
    DIR *stream = UNLOCKED(open_stream(path));
    if (!stream) none_or_path_error(-1, path);
    return stream;
}

static void close_directory(DIR *stream, const Path *path) {
    if (!path->name) rewinddir(stream);
    closedir(stream);
}

/* NULL at the end, or on failure. Entries are read in large batches, and with the interpreter lock
 * held, so that no other thread can close the stream meanwhile. */
static const struct dirent *next_entry(DIR *stream, const Path *path) {
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(stream);
    } while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
    if (!entry && errno) none_or_path_error(-1, path);
    return entry;
}

static Value posix_listdir(Value module, const Arg *args) {
    SCOPED_PATH(path);
    OWNED Value names = list_new(0);
    DIR *stream =
        names ? open_directory(&path, args[0].value, "listdir: path", "os.listdir") : NULL;
    if (!stream) return FAILURE;
    for (const struct dirent *entry; (entry = next_entry(stream, &path));)
        if (!list_append_steal(names, path_like(&path, entry->d_name, strlen(entry->d_name))))
            break;
    close_directory(stream, &path);
    return error_pending() ? FAILURE : take(&names);
}

typedef struct DirectoryEntry {
    Object header;
    Value name, path;
    Value status, link_status; /* NULL until asked for */
    ino_t inode;
    int directory; /* what `path` starts from */
    unsigned char type;
} DirectoryEntry;

static DirectoryEntry *as_entry(Value value) {
    return (DirectoryEntry *)value;
}

static Value fetch_status(const DirectoryEntry *self, int flags) {
    OWNED Value encoded = value_to_path_bytes(self->path);
    if (!encoded) return FAILURE;
    struct stat status;
    if (UNLOCKED(fstatat(self->directory, (char *)as_bytes(encoded)->data, &status, flags)) == -1)
        return raise_os_error(self->path, NULL);
    return stat_result_from(&status);
}

static mode_t type_in(Value status) {
    return (mode_t)small_int_value(struct_sequence_peek(status, 0)) & S_IFMT;
}

static bool may_be_link(const DirectoryEntry *self) {
    return self->type == DT_LNK || self->type == DT_UNKNOWN;
}

static Value entry_status(DirectoryEntry *self, bool follows) {
    follows = follows && may_be_link(self);
    Value *cache = follows ? &self->status : &self->link_status;
    if (*cache) return retain(*cache);
    Value status = fetch_status(self, follows ? 0 : AT_SYMLINK_NOFOLLOW);
    if (status) replace(cache, status);
    return status;
}

static Value entry_has_type(Value value, mode_t type, bool follows) {
    DirectoryEntry *self = as_entry(value);
    if (self->type != DT_UNKNOWN && !(follows && self->type == DT_LNK))
        return bool_from((mode_t)DTTOIF(self->type) == type);
    OWNED Value status = entry_status(self, follows);
    if (status) return bool_from(type_in(status) == type);
    return error_catch(FileNotFoundError) ? FALSE : FAILURE;
}

static Value entry_is_dir(Value self, const Arg *args) {
    return entry_has_type(self, S_IFDIR, args[0].truth);
}

static Value entry_is_file(Value self, const Arg *args) {
    return entry_has_type(self, S_IFREG, args[0].truth);
}

static Value entry_is_symlink(Value self, const Arg *args) {
    return entry_has_type(self, S_IFLNK, false);
}

static Value entry_is_junction(Value self, const Arg *args) {
    return FALSE;
}

static Value entry_stat(Value self, const Arg *args) {
    return entry_status(as_entry(self), args[0].truth);
}

static Value entry_inode(Value self, const Arg *args) {
    return int_from_unsigned(as_entry(self)->inode);
}

static Value entry_path(Value self, const Arg *args) {
    return retain(as_entry(self)->path);
}

static Value entry_repr(Value self) {
    return str_printf("<DirEntry %R>", as_entry(self)->name);
}

static const NativeDef entry_methods[] = {
    {"is_dir(*, follow_symlinks: bool = True)", entry_is_dir, "Tell whether it is a directory."},
    {"is_file(*, follow_symlinks: bool = True)", entry_is_file,
     "Tell whether it is a regular file."},
    {"is_symlink()", entry_is_symlink, "Tell whether it is a symbolic link."},
    {"is_junction()", entry_is_junction, "Return False: only Windows has junctions."},
    {"stat(*, follow_symlinks: bool = True)", entry_stat, "Return its status, fetched only once."},
    {"inode()", entry_inode, "Return its inode number."},
    {"__fspath__()", entry_path, "Return its path."},
    CLASS_GETITEM_METHOD,
    {0},
};

static const MemberDef entry_members[] = {
    {"name", offsetof(DirectoryEntry, name), .doc = "The name within the directory."},
    {"path", offsetof(DirectoryEntry, path), .doc = "The scanned path joined with the name."},
    {0},
};

DEFINE_TYPE(directory_entry_type) = {
    TYPE_HEADER("posix.DirEntry"),
    .doc = "A file that scandir() found.",
    .size = sizeof(DirectoryEntry),
    .references = FIELDS(DirectoryEntry, name, link_status),
    .repr = entry_repr,
    .methods = entry_methods,
    .members = entry_members,
};

typedef struct Scan {
    Object header;
    Path path;
    Value prefix; /* of each entry's path; NULL for a descriptor */
    DIR *stream;  /* NULL once closed */
} Scan;

static void scan_end(Value value) {
    Scan *self = (Scan *)value;
    if (self->stream) close_directory(take(&self->stream), &self->path);
}

static Value entry_new(const Scan *scan, const struct dirent *found) {
    OWNED DirectoryEntry *entry = object_new(&directory_entry_type);
    if (!entry) return FAILURE;
    entry->inode = found->d_ino;
    entry->type = found->d_type;
    entry->directory = scan->prefix ? AT_FDCWD : scan->path.descriptor;
    entry->name = path_like(&scan->path, found->d_name, strlen(found->d_name));
    if (!entry->name) return FAILURE;
    entry->path =
        scan->prefix ? value_binary(OPERATOR_ADD, scan->prefix, entry->name) : retain(entry->name);
    return entry->path ? as_value(take(&entry)) : FAILURE;
}

static Value scan_next(Value value) {
    Scan *self = (Scan *)value;
    const struct dirent *found = self->stream ? next_entry(self->stream, &self->path) : NULL;
    Value entry = found ? entry_new(self, found) : NULL;
    if (!entry) scan_end(value);
    return entry;
}

static Value scan_close(Value self, const Arg *args) {
    scan_end(self);
    return NONE;
}

static Value scan_enter(Value self, const Arg *args) {
    return retain(self);
}

static void scan_finalize(Value self) {
    if (!((Scan *)self)->stream) return;
    scan_end(self);
    if (!warn(ResourceWarning, 1, "unclosed scandir iterator %R", self))
        report_unraisable(self, NULL);
}

static const NativeDef scan_methods[] = {
    {"close()", scan_close, "Stop reading the directory."},
    {"__enter__()", scan_enter},
    {"__exit__(*exception)", scan_close},
    {0},
};

static void scan_dispose(Value self) {
    path_release(&((Scan *)self)->path);
}

DEFINE_TYPE(directory_scan_type) = {
    TYPE_HEADER("posix.ScandirIterator"),
    .size = sizeof(Scan),
    .references = FIELDS(Scan, prefix, prefix),
    .finalize = scan_finalize,
    .dispose = scan_dispose,
    .iter = iterator_self,
    .next = scan_next,
    .methods = scan_methods,
};

static Value path_with_separator(const Path *path) {
    size_t length = strlen(path->name);
    OWNED Value start = path_like(path, path->name, length);
    if (!start || (length && path->name[length - 1] == '/')) return take(&start);
    OWNED Value separator = path_like(path, "/", 1);
    return separator ? value_binary(OPERATOR_ADD, start, separator) : FAILURE;
}

static Value posix_scandir(Value module, const Arg *args) {
    OWNED Scan *self = object_new(&directory_scan_type);
    if (!self) return FAILURE;
    self->stream = open_directory(&self->path, args[0].value, "scandir: path", "os.scandir");
    if (!self->stream) return FAILURE;
    if (self->path.name && !(self->prefix = path_with_separator(&self->path))) return FAILURE;
    return as_value(take(&self));
}

static Value working_directory(bool as_bytes) {
    char *name = UNLOCKED(getcwd(NULL, 0));
    if (!name) return raise_os_error(NULL, NULL);
    Value result = as_bytes ? bytes_from(name, (ssize_t)strlen(name)) : str_from_c_path(name);
    free(name);
    return result;
}

static Value posix_chdir(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read(&path, args[0].value, "chdir: path", PATH_OR_DESCRIPTOR) ||
        !audit("os.chdir", "(v)", path.object))
        return FAILURE;
    return none_or_path_error(UNLOCKED(path.name ? chdir(path.name) : fchdir(path.descriptor)),
                              &path);
}

static Value posix_chroot(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!path_read(&path, args[0].value, "chroot: path", 0)) return FAILURE;
    return none_or_path_error(UNLOCKED(chroot(path.name)), &path);
}

#define ONE_LINERS(X)                                                                              \
    X(getcwd, "()", working_directory(false), "Return the working directory.")                     \
    X(getcwdb, "()", working_directory(true), "Return the working directory, as bytes.")           \
    X(fchdir, "(fd: fd)",                                                                          \
      audit("os.chdir", "(i)", INT(0)) ? none_or_os_error(BLOCKING(fchdir(INT(0)))) : FAILURE,     \
      "Make an open directory the working one.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_directories_functions[] = {
    {"listdir(path=None)", posix_listdir, "List the names in a directory, without '.' and '..'."},
    {"scandir(path=None)", posix_scandir,
     "Iterate over a directory, giving a DirEntry for each file."},
    {"chdir(path)", posix_chdir, "Change the working directory."},
    {"chroot(path)", posix_chroot, "Change this process's root directory."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
