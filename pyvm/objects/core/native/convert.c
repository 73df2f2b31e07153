/* The converters that a built-in function's signature can name. */
#include "pyvm/objects/core/native/convert.h"

#include "pyvm/objects/api.h"
#include "pyvm/objects/core/native/binder.h"

Value value_to_path(Value value) {
    if (is_str(value) || is_bytes(value)) return retain(value);
    Value method = type_lookup_peek(type_of(value), NAME(__fspath__));
    if (!method || method == NONE)
        return raise_error(TypeError, "expected str, bytes or os.PathLike object, not %T", value);
    OWNED Value path = descriptor_call(method, value, NO_ARGUMENTS);
    if (!path || is_str(path) || is_bytes(path)) return take(&path);
    return raise_error(TypeError, "expected %T.__fspath__() to return str or bytes, not %T", value,
                       path);
}

static Value descriptor_number(Value value) {
    if (is_bool(value) && !warn(RuntimeWarning, 1, "bool is used as a file descriptor"))
        return FAILURE;
    if (is_int(value)) return retain(value);
    OWNED Value method = NULL;
    if (value_find_attribute(value, NAME(fileno), &method) == 0)
        raise_error(TypeError, "argument must be an int, or have a fileno() method.");
    OWNED Value number = method ? value_call(method, NO_ARGUMENTS) : FAILURE;
    if (!number || is_int(number)) return take(&number);
    return raise_error(TypeError, "fileno() returned a non-integer");
}

int value_to_descriptor(Value value) {
    OWNED Value number = descriptor_number(value);
    int descriptor;
    if (!number || !value_to_int32(number, &descriptor)) return -1;
    if (descriptor >= 0) return descriptor;
    raise_error(ValueError, "file descriptor cannot be a negative integer (%d)", descriptor);
    return -1;
}

static bool convert_integer(Converter converter, Value value, Arg *arg) {
    if (converter == CONVERTER_FD) return (arg->integer = value_to_descriptor(value)) >= 0;
    if (converter == CONVERTER_INT32) {
        int number = 0;
        bool fits = value_to_int32(value, &number);
        arg->integer = number;
        return fits;
    }
    if (converter == CONVERTER_BOUND) return value_to_ssize(value, NULL, &arg->integer);
    OWNED Value number = value_to_index(value);
    if (!number) return false;
    return int_fits_int64(number, &arg->integer) ||
           raise_error(OverflowError, "Python int too large to convert to C ssize_t");
}

const char *str_to_c_string(Value string) {
    size_t length;
    const char *text = str_utf8(string, &length);
    return !text || strlen(text) == length ? text
                                           : raise_error(ValueError, "embedded null character");
}

Value value_to_path_bytes(Value value) {
    OWNED Value path = value_to_path(value);
    if (path && is_str(path)) replace_steal(&path, str_to_path(path));
    if (path && memchr(as_bytes(path)->data, 0, (size_t)as_bytes(path)->length))
        return raise_error(ValueError, "embedded null byte");
    return take(&path);
}

static bool convert_path(Value value, Arg *arg, BufferView *held) {
    OWNED Value path = value_to_path_bytes(value);
    if (!path) return false;
    Bytes *bytes = as_bytes(path);
    arg->text = (const char *)bytes->data;
    return view_fill(held, path, bytes->data, bytes->length, true, VIEW_SIMPLE);
}

bool convert_argument(const Invocation *invocation, const Parameter *parameter, Value value,
                      Arg *arg, BufferView *held) {
    if (value == NONE && parameter->accepts_none) {
        *arg = parameter->for_none;
        return true;
    }
    Converter converter = parameter->converter;
    switch (converter) {
    case CONVERTER_ANY: arg->value = value; return true;
    case CONVERTER_BOUND:
        if (!value_has_index(value))
            return raise_error(TypeError,
                               "slice indices must be integers or %shave an __index__ method",
                               parameter->accepts_none ? "None or " : "");
        return convert_integer(converter, value, arg);
    case CONVERTER_INDEX:
    case CONVERTER_INT32:
    case CONVERTER_FD: return convert_integer(converter, value, arg);
    case CONVERTER_BOOL: {
        int truth = value_truth(value);
        *arg = (Arg){.integer = truth > 0};
        return truth >= 0;
    }
    case CONVERTER_FLOAT: return value_to_double(value, &arg->real);
    case CONVERTER_TEXT:
        if (!is_str(value)) return refuse_argument_type(invocation, parameter, "str", value);
        return (arg->text = str_to_c_string(value)) != NULL;
    case CONVERTER_PATH: return convert_path(value, arg, held);
    case CONVERTER_BUFFER:
        return view_acquire(value, (BufferView *)(arg->view = held), VIEW_SIMPLE);
    case CONVERTER_WRITABLE:
        arg->view = held;
        if (view_acquire(value, held, VIEW_WRITABLE)) return true;
        error_clear();
        return refuse_argument_type(invocation, parameter, "read-write bytes-like object", value);
    default:
        return refuse_argument_type(invocation, parameter, converter_annotation(converter), value);
    }
}
