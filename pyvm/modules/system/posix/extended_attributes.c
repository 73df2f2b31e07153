/* The extended attributes of files. */
#include <linux/limits.h>
#include <sys/xattr.h>

#include "pyvm/modules/system/posix/posix.h"

/* Makes the call `function`, `lfunction` or `ffunction`, as the path asks. */
#define ON_FILE(function, path, follows, ...)                                                      \
    UNLOCKED((path).name ? ((follows) ? function : l##function)((path).name, __VA_ARGS__)          \
                         : f##function((path).descriptor, __VA_ARGS__))

static bool read_file(Path *path, Value value, bool follows, const char *label, unsigned accepts) {
    return path_read(path, value, label, PATH_OR_DESCRIPTOR | accepts) &&
           path_link_flag(path, follows, "xattr") >= 0;
}

static Value posix_getxattr(Value module, const Arg *args) {
    SCOPED_PATH(path);
    SCOPED_PATH(name);
    if (!read_file(&path, args[0].value, args[2].truth, "getxattr: path", 0) ||
        !path_read(&name, args[1].value, "getxattr: attribute", 0) ||
        !audit("os.getxattr", "vv", path.object, name.object))
        return FAILURE;
    FREED char *value = memory_allocate(XATTR_SIZE_MAX);
    if (!value) return FAILURE;
    ssize_t length = ON_FILE(getxattr, path, args[2].truth, name.name, value, XATTR_SIZE_MAX);
    return none_or_path_error(length, &path) ? bytes_from(value, length) : FAILURE;
}

static Value posix_setxattr(Value module, const Arg *args) {
    SCOPED_PATH(path);
    SCOPED_PATH(name);
    const BufferView *value = args[2].view;
    if (!read_file(&path, args[0].value, args[4].truth, "setxattr: path", 0) ||
        !path_read(&name, args[1].value, "setxattr: attribute", 0) ||
        !audit("os.setxattr", "vvyi", path.object, name.object, value->data, value->length, INT(3)))
        return FAILURE;
    return none_or_path_error(ON_FILE(setxattr, path, args[4].truth, name.name, value->data,
                                      (size_t)value->length, INT(3)),
                              &path);
}

static Value posix_removexattr(Value module, const Arg *args) {
    SCOPED_PATH(path);
    SCOPED_PATH(name);
    if (!read_file(&path, args[0].value, args[2].truth, "removexattr: path", 0) ||
        !path_read(&name, args[1].value, "removexattr: attribute", 0) ||
        !audit("os.removexattr", "vv", path.object, name.object))
        return FAILURE;
    return none_or_path_error(ON_FILE(removexattr, path, args[2].truth, name.name), &path);
}

static Value posix_listxattr(Value module, const Arg *args) {
    SCOPED_PATH(path);
    if (!read_file(&path, args[0].value, args[1].truth, "listxattr: path", PATH_OR_NONE) ||
        !audit("os.listxattr", "(v)", path.object))
        return FAILURE;
    FREED char *names = memory_allocate(XATTR_LIST_MAX);
    if (!names) return FAILURE;
    ssize_t length = ON_FILE(listxattr, path, args[1].truth, names, XATTR_LIST_MAX);
    OWNED Value list = none_or_path_error(length, &path) ? list_new(0) : FAILURE;
    for (const char *name = names; list && name < names + length; name += strlen(name) + 1)
        if (!list_append_steal(list, str_from_c_path(name))) return FAILURE;
    return take(&list);
}

const NativeDef posix_extended_attributes_functions[] = {
    {"getxattr(path, attribute, *, follow_symlinks: bool = True)", posix_getxattr,
     "Return an extended attribute of a file."},
    {"setxattr(path, attribute, value: buffer, flags: int32 = 0, *, follow_symlinks: bool = True)",
     posix_setxattr, "Set an extended attribute of a file."},
    {"removexattr(path, attribute, *, follow_symlinks: bool = True)", posix_removexattr,
     "Remove an extended attribute from a file."},
    {"listxattr(path=None, *, follow_symlinks: bool = True)", posix_listxattr,
     "List the names of a file's extended attributes."},
    {0},
};
