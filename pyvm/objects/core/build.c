/* value_build. After a failure the rest of the format is still read, to release what it consumes.
 */
#include "pyvm/objects/api.h"

enum { MOST_GROUP_ITEMS = 64 };

typedef struct Reader {
    const char *format;
    va_list arguments;
} Reader;

static Value build_group(Reader *reader, char closer);

static Value build_item(Reader *reader) {
    char letter = *reader->format++;
    switch (letter) {
    case 'v': return retain_or_none(va_arg(reader->arguments, Value));
    case 'V': return va_arg(reader->arguments, Value);
    case 'i': return small_int(va_arg(reader->arguments, int));
    case 'n': return int_from(va_arg(reader->arguments, int64_t));
    case 'u': return int_from_unsigned(va_arg(reader->arguments, uint64_t));
    case 'b': return bool_from(va_arg(reader->arguments, int));
    case 'd': return float_from(va_arg(reader->arguments, double));
    case 's': {
        const char *text = va_arg(reader->arguments, const char *);
        return text ? str_from(text) : NONE;
    }
    case 'y': {
        const void *data = va_arg(reader->arguments, const void *);
        return bytes_from(data, va_arg(reader->arguments, ssize_t));
    }
    case '(': return build_group(reader, ')');
    case '[': return build_group(reader, ']');
    case '{': return build_group(reader, '}');
    default: return raise_error(SystemError, "bad letter '%c' in a value's format", letter);
    }
}

static Value build_group(Reader *reader, char closer) {
    Value items[MOST_GROUP_ITEMS];
    ssize_t count = 0;
    bool failed = false;
    while (*reader->format != closer) {
        assert(*reader->format && count < MOST_GROUP_ITEMS);
        items[count] = build_item(reader);
        failed |= !items[count++];
    }
    reader->format++;
    if (!failed && closer == ']') return list_from_array_steal(items, count);
    if (!failed && closer == '\0' && count <= 1) return count ? items[0] : NONE;
    if (!failed && closer != '}') return tuple_from_array_steal(items, count);
    Value dict = failed ? FAILURE : dict_from_pairs(items, count / 2);
    while (count > 0)
        release(items[--count]);
    return dict;
}

Value value_vbuild(const char *format, va_list arguments) {
    Reader reader = {.format = format};
    va_copy(reader.arguments, arguments);
    Value result = build_group(&reader, '\0');
    va_end(reader.arguments);
    return result;
}

Value value_build(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Value result = value_vbuild(format, arguments);
    va_end(arguments);
    return result;
}
