/* The marshal module. */
#include <stdlib.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/marshal/marshal.h"

static Value dump_bytes(Value value, const Arg *options) {
    int version = (int)options[0].integer;
    if (!audit("marshal.dumps", "vi", value, version)) return FAILURE;
    return marshal_dump(value, &(MarshalOptions){version, .refuses_code = !options[1].truth});
}

static Value marshal_dumps(Value module, const Arg *args) {
    return dump_bytes(args[0].value, args + 1);
}

static Value marshal_dump_to_file(Value module, const Arg *args) {
    OWNED Value data = dump_bytes(args[0].value, args + 2);
    return data ? value_call_method(args[1].value, NAME(write), ARGUMENTS(data)) : FAILURE;
}

static Value marshal_loads(Value module, const Arg *args) {
    const BufferView *view = args[0].view;
    if (!audit("marshal.loads", "(y)", view->data, view->length)) return FAILURE;
    return marshal_load((Text){(const char *)view->data, (size_t)view->length},
                        &(MarshalOptions){.refuses_code = !args[1].truth});
}

/* Copies the bytes of one value from a file, reading none beyond it. It stops without an error at
 * whatever it does not understand, and leaves the decoder to say what is wrong. */
typedef struct Fetcher {
    Value file;
    Buffer *data;
    int depth;
} Fetcher;

enum { LARGEST_READ = 1 << 20 };

static bool fetch_piece(Fetcher *fetcher, ssize_t size) {
    OWNED Value piece = bytearray_from(NULL, size);
    OWNED Value result =
        piece ? value_call_method(fetcher->file, NAME(readinto), ARGUMENTS(piece)) : NULL;
    ssize_t count;
    if (!result || !value_to_ssize(result, ValueError, &count)) return false;
    if (count > size || count > as_bytearray(piece)->length)
        return raise_error(ValueError,
                           "read() returned too much data: %zd bytes requested, %zd returned", size,
                           count);
    if (count > 0) buffer_append(fetcher->data, as_bytearray(piece)->data, (size_t)count);
    if (fetcher->data->failed) return raise_memory_error();
    return count == size;
}

static bool fetch_bytes(Fetcher *fetcher, int64_t size) {
    for (; size > 0; size -= LARGEST_READ)
        if (!fetch_piece(fetcher, size < LARGEST_READ ? size : LARGEST_READ)) return false;
    return true;
}

/* A byte or an int32. */
static bool fetch_number(Fetcher *fetcher, size_t size, int64_t *number) {
    if (!fetch_bytes(fetcher, (int64_t)size)) return false;
    MarshalReader reader = marshal_reader(buffer_text(fetcher->data));
    reader.next = reader.limit - size;
    *number = size == 1 ? (int32_t)marshal_read_byte(&reader) : marshal_read_int32(&reader);
    return true;
}

static bool fetch_text(Fetcher *fetcher, size_t prefix_size) {
    int64_t size;
    return fetch_number(fetcher, prefix_size, &size) && fetch_bytes(fetcher, size);
}

static bool fetch_value(Fetcher *fetcher, int64_t *tag);

static bool fetch_values(Fetcher *fetcher, int64_t count) {
    for (int64_t tag; count > 0; count--)
        if (!fetch_value(fetcher, &tag)) return false;
    return true;
}

static bool fetch_until_terminator(Fetcher *fetcher) {
    int64_t tag = 0;
    while (tag != MARSHAL_NULL)
        if (!fetch_value(fetcher, &tag)) return false;
    return true;
}

/* Five counts; the bytecode, constants, names, locals and their kinds, file, name and qualified
 * name; the first line; and the tables of lines and of exceptions. */
static bool fetch_code(Fetcher *fetcher) {
    return fetch_bytes(fetcher, 5 * sizeof(int32_t)) && fetch_values(fetcher, 8) &&
           fetch_bytes(fetcher, sizeof(int32_t)) && fetch_values(fetcher, 2);
}

static bool fetch_contents(Fetcher *fetcher, MarshalTag tag) {
    int64_t count;
    switch (tag) {
    case MARSHAL_INT32:
    case MARSHAL_REFERENCE: return fetch_bytes(fetcher, 4);
    case MARSHAL_INT64:
    case MARSHAL_FLOAT: return fetch_bytes(fetcher, 8);
    case MARSHAL_COMPLEX: return fetch_bytes(fetcher, 16);
    case MARSHAL_BIG_INT:
        return fetch_number(fetcher, 4, &count) && fetch_bytes(fetcher, 2 * llabs(count));
    case MARSHAL_TEXT_COMPLEX: return fetch_text(fetcher, 1) ? fetch_text(fetcher, 1) : false;
    case MARSHAL_TEXT_FLOAT:
    case MARSHAL_SHORT_ASCII:
    case MARSHAL_SHORT_ASCII_INTERNED: return fetch_text(fetcher, 1);
    case MARSHAL_BYTES:
    case MARSHAL_STR:
    case MARSHAL_INTERNED:
    case MARSHAL_ASCII:
    case MARSHAL_ASCII_INTERNED: return fetch_text(fetcher, 4);
    case MARSHAL_SHORT_TUPLE:
        return fetch_number(fetcher, 1, &count) && fetch_values(fetcher, count);
    case MARSHAL_TUPLE:
    case MARSHAL_LIST:
    case MARSHAL_SET:
    case MARSHAL_FROZENSET: return fetch_number(fetcher, 4, &count) && fetch_values(fetcher, count);
    case MARSHAL_DICT: return fetch_until_terminator(fetcher);
    case MARSHAL_CODE: return fetch_code(fetcher);
    default: return true;
    }
}

static bool fetch_value(Fetcher *fetcher, int64_t *tag) {
    if (fetcher->depth > MARSHAL_MAX_DEPTH || !stack_has_room(" while reading marshal data") ||
        !fetch_number(fetcher, 1, tag))
        return false;
    fetcher->depth++;
    bool fetched = fetch_contents(fetcher, *tag & ~MARSHAL_REMEMBER);
    fetcher->depth--;
    return fetched;
}

static Value marshal_load_from_file(Value module, const Arg *args) {
    OWNED Value nothing = value_call_method(args[0].value, NAME(read), ARGUMENTS(small_int(0)));
    if (!nothing) return FAILURE;
    if (!is_bytes(nothing))
        return raise_error(TypeError, "file.read() returned not bytes but %T", nothing);
    if (!audit("marshal.load", "")) return FAILURE;
    SCOPED_BUFFER data = {0};
    if (!fetch_values(&(Fetcher){args[0].value, &data}, 1) && error_pending()) return FAILURE;
    return marshal_load(buffer_text(&data), &(MarshalOptions){.refuses_code = !args[1].truth});
}

static const NativeDef functions[] = {
    {"dump(value, file, version: int32 = 4, /, *, allow_code: bool = True)", marshal_dump_to_file,
     "Write a value to a binary file."},
    {"dumps(value, version: int32 = 4, /, *, allow_code: bool = True)", marshal_dumps,
     "Return the bytes that stand for a value."},
    {"load(file, /, *, allow_code: bool = True)", marshal_load_from_file,
     "Read one value from a binary file."},
    {"loads(bytes: buffer, /, *, allow_code: bool = True)", marshal_loads,
     "Return the value with which some bytes start."},
    {0},
};

static bool initialize(Value module) {
    return module_add_steal(module, "version", small_int(MARSHAL_VERSION));
}

DEFINE_MODULE(marshal) = {
    .name = "marshal",
    .doc = "Simple values and code objects in the binary form that .pyc files use.",
    .functions = functions,
    .initialize = initialize,
};
