/* BufferedRWPair: a reader and a writer, over two raw streams, as one stream. */
#include "pyvm/modules/system/io/io.h"

typedef struct Pair {
    Object header;
    Value reader, writer;
} Pair;

static Value pair_initialize(Value value, const Arg *args) {
    Pair *self = (Pair *)value;
    if (!io_require_readable(args[0].value) || !io_require_writable(args[1].value)) return FAILURE;
    OWNED Value reader =
        value_call(as_value(&buffered_reader_type), ARGUMENTS(args[0].value, args[2].value));
    if (!reader) return FAILURE;
    OWNED Value writer =
        value_call(as_value(&buffered_writer_type), ARGUMENTS(args[1].value, args[2].value));
    if (!writer) return FAILURE;
    replace(&self->reader, reader);
    replace(&self->writer, writer);
    return NONE;
}

static Value call_half(Value half, Value name, const Call *call) {
    OWNED Value held = retain_optional(half);
    if (!half) return raise_error(ValueError, "I/O operation on uninitialized object");
    return value_call_method(half, name, call);
}

#define PASSED_METHODS(X)                                                                          \
    X(reader, peek)                                                                                \
    X(reader, read)                                                                                \
    X(reader, read1)                                                                               \
    X(reader, readable)                                                                            \
    X(reader, readinto)                                                                            \
    X(reader, readinto1)                                                                           \
    X(writer, flush)                                                                               \
    X(writer, writable)                                                                            \
    X(writer, write)

#define X(half, name)                                                                              \
    static Value pair_##name(Value self, const Arg *args) {                                        \
        return call_half(((Pair *)self)->half, NAME(name), args[0].rest);                          \
    }
PASSED_METHODS(X)
#undef X

static Value pair_close(Value value, const Arg *args) {
    Pair *self = (Pair *)value;
    release(call_half(self->writer, NAME(close), NO_ARGUMENTS));
    Value earlier = error_take();
    release(call_half(self->reader, NAME(close), NO_ARGUMENTS));
    error_chain_steal(earlier);
    return none_or_failure(!error_pending());
}

static Value pair_isatty(Value value, const Arg *args) {
    Pair *self = (Pair *)value;
    Value answer = call_half(self->writer, NAME(isatty), NO_ARGUMENTS);
    return answer == FALSE ? call_half(self->reader, NAME(isatty), NO_ARGUMENTS) : answer;
}

static Value pair_get_closed(Value self) {
    OWNED Value writer = retain_optional(((Pair *)self)->writer);
    if (writer) return value_get_attribute(writer, NAME(closed));
    return raise_error(RuntimeError, "the BufferedRWPair object is being garbage-collected");
}

#define PASSED_ENTRY(half, name)                                                                   \
    {#name "(*args)", pair_##name, "Call the " #half "'s " #name "()."},

static const NativeDef pair_methods[] = {
    {"__init__(reader, writer, buffer_size=8192, /)", pair_initialize},
    {"close()", pair_close, "Close the writer, then the reader."},
    {"isatty()", pair_isatty, "Return whether either stream is a terminal."},
    PASSED_METHODS(PASSED_ENTRY){0},
};

static const PropertyDef pair_properties[] = {
    {"closed", pair_get_closed},
    {0},
};

DEFINE_TYPE(buffered_pair_type) = {
    TYPE_HEADER("_io.BufferedRWPair"),
    .doc = "A buffered reader and a buffered writer as one stream.",
    .base = &buffered_io_base_type,
    .flags = IO_TYPE_FLAGS,
    .size = sizeof(Pair),
    .references = FIELDS(Pair, reader, writer),
    .methods = pair_methods,
    .properties = pair_properties,
};
