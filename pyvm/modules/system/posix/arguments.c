/* Conversions of the arguments that many system calls share. */
#include <limits.h>

#include "pyvm/modules/system/posix/posix.h"
#include "pyvm/objects/containers/walk.h"

static bool read_descriptor(Value value, int *descriptor) {
    ssize_t number;
    if (is_bool(value) && !warn(RuntimeWarning, 1, "bool is used as a file descriptor"))
        return false;
    if (!value_to_ssize(value, NULL, &number)) return false;
    if (number > INT_MAX) return raise_error(OverflowError, "fd is greater than maximum");
    if (number < INT_MIN) return raise_error(OverflowError, "fd is less than minimum");
    *descriptor = (int)number;
    return true;
}

static bool is_path_like(Value value) {
    if (is_str(value) || is_bytes(value)) return true;
    Value method = type_lookup_peek(type_of(value), NAME(__fspath__));
    return method && method != NONE;
}

static bool read_name(Path *path, const char *label) {
    Value object = path->object;
    size_t length;
    if (is_str(object) && as_str(object)->is_ascii) {
        path->name = (const char *)as_str(object)->data;
        length = (size_t)str_length(object);
    } else {
        path->encoded = is_str(object) ? str_to_path(object) : retain(object);
        if (!path->encoded) return false;
        path->name = (const char *)as_bytes(path->encoded)->data;
        length = (size_t)as_bytes(path->encoded)->length;
    }
    if (strlen(path->name) == length) return true;
    const char *argument = strchr(label, ' ') + 1;
    return raise_error(ValueError, "%.*sembedded null character in %s", (int)(argument - label),
                       label, argument);
}

bool path_read(Path *path, Value value, const char *label, unsigned accepts) {
    static const char *const alternatives[] = {
        " or os.PathLike",
        [PATH_OR_DESCRIPTOR] = ", os.PathLike or integer",
        [PATH_OR_NONE] = ", os.PathLike or None",
        [PATH_OR_DESCRIPTOR | PATH_OR_NONE] = ", os.PathLike, integer or None",
    };
    if (value == NONE && (accepts & PATH_OR_NONE)) {
        path->object = NONE;
        path->name = ".";
        return true;
    }
    if ((accepts & PATH_OR_DESCRIPTOR) && value_has_index(value)) {
        path->object = retain(value);
        return read_descriptor(value, &path->descriptor);
    }
    if (!is_path_like(value))
        return raise_error(TypeError, "%s should be string, bytes%s, not %s", label,
                           alternatives[accepts], type_short_name(type_of(value)));
    path->object = value_to_path(value);
    return path->object && read_name(path, label);
}

bool path_read_at(Path *path, Value value, Value directory, const char *label, unsigned accepts) {
    if (!path_read(path, value, label, accepts)) return false;
    if (directory == NONE) return true;
    if (!value_has_index(directory))
        return raise_error(TypeError, "argument should be integer or None, not %T", directory);
    if (!read_descriptor(directory, &path->directory)) return false;
    return path->name || raise_error(ValueError, "%.*s: can't specify dir_fd without matching path",
                                     (int)strcspn(label, ":"), label);
}

Value path_like(const Path *path, const char *name, size_t length) {
    return is_bytes(path->object) ? bytes_from(name, (ssize_t)length) : str_from_path(name, length);
}

int path_link_flag(const Path *path, bool follows, const char *function) {
    if (follows || path->name) return follows ? 0 : AT_SYMLINK_NOFOLLOW;
    raise_error(ValueError, "%s: cannot use fd and follow_symlinks together", function);
    return -1;
}

bool string_array_read(StringArray *array, Value iterable) {
    if (!(array->strings = list_new(0))) return false;
    FOR_EACH (each, iterable)
        if (!list_append_steal(array->strings, value_to_path_bytes(each.item))) return false;
    if (error_pending()) return false;
    ssize_t count = list_length(array->strings);
    if (!(array->items = memory_allocate_array((size_t)count + 1, sizeof(char *)))) return false;
    for (ssize_t i = 0; i < count; i++)
        array->items[i] = (char *)as_bytes(list_peek(array->strings, i))->data;
    array->items[count] = NULL;
    return true;
}

bool value_to_identity(Value value, const char *kind, id_t *result) {
    ssize_t number;
    if (!value_has_index(value))
        return raise_error(TypeError, "%s should be integer, not %T", kind, value);
    if (!value_to_ssize(value, NULL, &number)) return false;
    if (number < -1) return raise_error(OverflowError, "%s is less than minimum", kind);
    if (number >= (id_t)-1) return raise_error(OverflowError, "%s is greater than maximum", kind);
    *result = (id_t)number;
    return true;
}

Value identity_to_int(id_t identity) {
    return small_int(identity == (id_t)-1 ? -1 : (int64_t)identity);
}

bool value_to_device(Value value, dev_t *result) {
    *result = (dev_t)-1;
    return value == small_int(-1) || value_to_uint64(value, result);
}
