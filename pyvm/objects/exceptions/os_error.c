/* OSError, which picks its subclass by the error number. */
#include <errno.h>

#include "pyvm/objects/exceptions/definition.h"
#include "pyvm/objects/text/str.h"

static OsException *as_os_exception(Value value) {
    return (OsException *)value;
}

static Type *class_for_number(int64_t number) {
    switch (number) {
    case EAGAIN:
    case EALREADY:
    case EINPROGRESS: return BlockingIOError;
    case EPIPE:
    case ESHUTDOWN: return BrokenPipeError;
    case ECHILD: return ChildProcessError;
    case ECONNABORTED: return ConnectionAbortedError;
    case ECONNREFUSED: return ConnectionRefusedError;
    case ECONNRESET: return ConnectionResetError;
    case EEXIST: return FileExistsError;
    case ENOENT: return FileNotFoundError;
    case EISDIR: return IsADirectoryError;
    case ENOTDIR: return NotADirectoryError;
    case EINTR: return InterruptedError;
    case EACCES:
    case EPERM: return PermissionError;
    case ESRCH: return ProcessLookupError;
    case ETIMEDOUT: return TimeoutError;
    default: return OSError;
    }
}

/* The arguments are then: number, description[, filename[, winerror[, second filename]]]. */
static bool has_number(const Call *call) {
    return call->count >= 2 && call->count <= 5;
}

static bool is_number(Value value) {
    return value_has_index(value) || type_of(value)->to_int || type_of(value)->to_float;
}

static bool set_characters_written(Value self, Value count) {
    Value *field = &as_os_exception(self)->characters_written;
    if (!count && !*field) return raise_error(AttributeError, "characters_written");
    ssize_t number = -1;
    if (count && !value_to_ssize(count, ValueError, &number)) return false;
    replace_steal(field, number == -1 ? NULL : int_from(number));
    return !error_pending();
}

static Value get_characters_written(Value self) {
    Value count = as_os_exception(self)->characters_written;
    return count ? retain(count) : raise_error(AttributeError, "characters_written");
}

static bool store_details(Value self, const Call *call) {
    if (call->keywords) return raise_error(TypeError, "%T() takes no keyword arguments", self);
    OsException *error = as_os_exception(self);
    Call kept = *call;
    replace(&error->number, has_number(call) ? call->items[0] : NULL);
    replace(&error->description, has_number(call) ? call->items[1] : NULL);
    if (has_number(call) && call->count > 2 && call->items[2] != NONE) {
        if (type_of(self) == BlockingIOError && is_number(call->items[2])) {
            if (!set_characters_written(self, call->items[2])) return false;
        } else {
            replace(&error->filename, call->items[2]);
            if (call->count == 5 && call->items[4] != NONE)
                replace(&error->second_filename, call->items[4]);
            kept.count = 2;
        }
    }
    return exception_store_arguments(self, &kept);
}

/* A subclass with an __init__ of its own, but no __new__, may take any arguments it likes. */
static bool is_filled_by_init(Type *type) {
    return (type->flags & TYPE_HEAP) && type_overrides(type, OSError, NAME(__init__)) &&
           !type_overrides(type, OSError, NAME(__new__));
}

static Value os_error_new(Type *type, const Call *call) {
    if (is_filled_by_init(type)) return exception_new_steal(type, retain(EMPTY_TUPLE));
    int64_t number;
    if (type == OSError && has_number(call) && is_int(call->items[0]) &&
        int_fits_int64(call->items[0], &number))
        type = class_for_number(number);
    OWNED Value self = exception_new_steal(type, retain(EMPTY_TUPLE));
    return self && store_details(self, call) ? take(&self) : FAILURE;
}

static Value os_error_create(Value type, const Arg *args) {
    return os_error_new(as_type(type), args[0].rest);
}

static Value os_error_init(Value self, const Arg *args) {
    return none_or_failure(!is_filled_by_init(type_of(self)) || store_details(self, args[0].rest));
}

static Value os_error_str(Value self) {
    const OsException *error = as_os_exception(self);
    if (!error->filename && !(error->number && error->description)) return exception_str(self);
    OWNED Value number = retain_or_none(error->number);
    OWNED Value description = retain_or_none(error->description);
    OWNED Value first = retain_optional(error->filename);
    OWNED Value second = retain_optional(error->second_filename);
    if (!first) return str_printf("[Errno %S] %S", number, description);
    if (!second) return str_printf("[Errno %S] %S: %R", number, description, first);
    return str_printf("[Errno %S] %S: %R -> %R", number, description, first, second);
}

/* `args`, with the file names that were taken out of it. */
static Value original_arguments(Value self) {
    const OsException *error = as_os_exception(self);
    Value arguments = exception_arguments_peek(self);
    if (tuple_length(arguments) != 2 || !error->filename) return retain(arguments);
    Value all[] = {tuple_peek(arguments, 0), tuple_peek(arguments, 1), error->filename, NONE,
                   error->second_filename};
    return tuple_from_array(all, error->second_filename ? 5 : 3);
}

static Value os_error_reduce(Value self, const Arg *args) {
    OWNED Value arguments = original_arguments(self);
    OWNED Value state = arguments ? attributes_snapshot(self) : NULL;
    return state ? exception_reduction(self, arguments, state) : FAILURE;
}

static const NativeDef os_error_methods[] = {
    {"__new__(...)", os_error_create},
    {"__init__(...)", os_error_init},
    {"__reduce__()", os_error_reduce},
    {0},
};

static const MemberDef os_error_members[] = {
    EXCEPTION_MEMBER("errno", OsException, number, "The system's error number."),
    EXCEPTION_MEMBER("strerror", OsException, description, "The system's message."),
    EXCEPTION_MEMBER("filename", OsException, filename, "The file concerned."),
    EXCEPTION_MEMBER("filename2", OsException, second_filename, "The other file concerned."),
    {0},
};

static const PropertyDef os_error_properties[] = {
    {"characters_written", get_characters_written, set_characters_written},
    {0},
};

DEFINE_EXCEPTION(OSError, Exception, "The operating system reported an error.",
                 .size = sizeof(OsException),
                 .references = FIELDS(OsException, number, characters_written), .str = os_error_str,
                 .methods = os_error_methods, .members = os_error_members,
                 .properties = os_error_properties);

void *raise_os_error(Value filename, Value second_filename) {
    int number = errno;
    if (number == EINTR && (error_pending() || !signals_check())) return NULL;
    error_clear();
    OWNED Value description = str_from_c_path(number ? strerror(number) : "Error");
    if (!description) return NULL;
    Value items[] = {small_int(number), description, filename, NONE, second_filename};
    Call call = {.items = items, .count = !filename ? 2 : second_filename ? 5 : 3};
    return raise_exception_steal(os_error_new(OSError, &call));
}

void *raise_os_error_for_path(const char *path) {
    int number = errno;
    OWNED Value filename = str_from_c_path(path);
    errno = number;
    return filename ? raise_os_error(filename, NULL) : NULL;
}

void *raise_errno_as(Type *type) {
    Value number = small_int(errno);
    OWNED Value description = str_from_c_path(strerror(errno));
    Value error = description ? value_call(as_value(type), ARGUMENTS(number, description)) : NULL;
    return error ? raise_exception_steal(error) : NULL;
}

bool error_matches_errno(int number) {
    return error_matches(OSError) &&
           as_os_exception(current_thread->exception)->number == small_int(number);
}
