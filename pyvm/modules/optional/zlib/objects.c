/* The objects that compress and decompress piece by piece. */
#include "pyvm/modules/optional/zlib/engine.h"

/* What compressobj() and decompressobj() return. */
typedef struct Stream {
    Object header;
    Value unused_data, unconsumed_tail;
    Latch latch;
    Engine engine;
    bool is_at_end;
} Stream;

typedef struct ZlibDecompressor {
    Decompressor base;
    Engine engine;
} ZlibDecompressor;

static Stream *as_stream(Value value) {
    return (Stream *)value;
}

static bool check_start(const Engine *engine, int status) {
    if (status == Z_OK) return true;
    if (status == Z_STREAM_ERROR) return raise_error(ValueError, "Invalid initialization option");
    return raise_zlib_error(engine, status,
                            engine->inflates ? "while creating decompression object"
                                             : "while creating compression object");
}

/* A raw stream has no header with which to ask for its dictionary. */
static bool start_inflating(Engine *engine, int window_bits, Value dictionary) {
    if (dictionary && !value_has_buffer(dictionary))
        return raise_error(TypeError, "zdict argument must support the buffer protocol");
    if (!check_start(engine, engine_start_inflating(engine, window_bits))) return false;
    engine->dictionary = retain_optional(dictionary);
    return !dictionary || window_bits >= 0 || engine_set_dictionary(engine, dictionary);
}

Value zlib_compressobj(Value module, const Arg *args) {
    DeflateOptions options = {(int)args[0].integer, (int)args[1].integer, (int)args[2].integer,
                              (int)args[3].integer, (int)args[4].integer};
    OWNED Stream *self = object_new(&zlib_compress_type);
    if (!self || !check_start(&self->engine, engine_start_deflating(&self->engine, options)))
        return FAILURE;
    if (args[5].value && !engine_set_dictionary(&self->engine, args[5].value)) return FAILURE;
    return as_value(take(&self));
}

Value zlib_decompressobj(Value module, const Arg *args) {
    OWNED Stream *self = object_new(&zlib_decompress_type);
    if (!self || !start_inflating(&self->engine, (int)args[0].integer, args[1].value))
        return FAILURE;
    self->unused_data = bytes_new(0);
    self->unconsumed_tail = bytes_new(0);
    return as_value(take(&self));
}

static Value stream_compress(Value self, const Arg *args) {
    HOLD_LATCH(&as_stream(self)->latch);
    Pump pump = pump_from(engine_step, &as_stream(self)->engine, Z_NO_FLUSH, args[0].view);
    return pump_run(&pump);
}

static Value stream_flush_compressed(Value self, const Arg *args) {
    if (args[0].integer == Z_NO_FLUSH) return bytes_new(0);
    HOLD_LATCH(&as_stream(self)->latch);
    Pump pump = pump_from(engine_step, &as_stream(self)->engine, (int)args[0].integer, NULL);
    Value output = pump_run(&pump);
    if (pump.is_done) engine_close(&as_stream(self)->engine);
    return output;
}

/* Input that is left goes to `unused_data` once the stream has ended, or else to the tail. */
static bool keep_input(Stream *self, const Pump *pump) {
    OWNED Value rest = bytes_from(pump->input, pump->input_left);
    if (!rest) return false;
    if (pump->is_done) {
        self->is_at_end = true;
        Value unused = bytes_type.concat(self->unused_data, rest);
        if (!unused) return false;
        replace_steal(&self->unused_data, unused);
    }
    replace_steal(&self->unconsumed_tail, pump->is_done ? bytes_new(0) : take(&rest));
    return true;
}

static Value stream_decompress(Value self, const Arg *args) {
    if (args[1].integer < 0) return raise_error(ValueError, "max_length must be non-negative");
    HOLD_LATCH(&as_stream(self)->latch);
    Pump pump = pump_from(engine_step, &as_stream(self)->engine, Z_SYNC_FLUSH, args[0].view);
    if (args[1].integer) pump.limit = args[1].integer;
    OWNED Value output = pump_run(&pump);
    return output && keep_input(as_stream(self), &pump) ? take(&output) : FAILURE;
}

/* A flush gives what can still be had, and does not complain about damaged data. */
static Progress step_leniently(void *engine, Window *window) {
    Progress progress = engine_step(engine, window);
    return progress == STEP_FAILED && error_catch(zlib_error) ? STEP_GOING : progress;
}

static Value stream_flush_decompressed(Value self, const Arg *args) {
    if (args[0].integer <= 0) return raise_error(ValueError, "length must be greater than zero");
    Stream *stream = as_stream(self);
    HOLD_LATCH(&stream->latch);
    Pump pump = pump_from(step_leniently, &stream->engine, Z_FINISH, NULL);
    pump.input = as_bytes(stream->unconsumed_tail)->data;
    pump.input_left = as_bytes(stream->unconsumed_tail)->length;
    pump.first_size = args[0].integer;
    OWNED Value output = pump_run(&pump);
    if (!output || !keep_input(stream, &pump)) return FAILURE;
    if (pump.is_done) engine_close(&stream->engine);
    return take(&output);
}

static Value stream_copy(Value self, const Arg *args) {
    Stream *source = as_stream(self);
    OWNED Stream *copy = object_new(type_of(self));
    if (!copy) return FAILURE;
    HOLD_LATCH(&source->latch);
    if (!source->engine.is_open) return raise_error(ValueError, "Inconsistent stream state");
    int status = engine_copy(&copy->engine, &source->engine);
    if (status != Z_OK) return raise_zlib_error(&source->engine, status, "while copying a stream");
    copy->unused_data = retain_optional(source->unused_data);
    copy->unconsumed_tail = retain_optional(source->unconsumed_tail);
    copy->is_at_end = source->is_at_end;
    return as_value(take(&copy));
}

static void stream_dispose(Value self) {
    engine_close(&as_stream(self)->engine);
}

#define COPY_METHOD(signature)                                                                     \
    { signature, stream_copy, "Return a stream that goes on from the same point." }
#define COPY_METHODS                                                                               \
    COPY_METHOD("copy()"), COPY_METHOD("__copy__()"), COPY_METHOD("__deepcopy__(memo, /)")

static const NativeDef compress_methods[] = {
    {"compress(data: buffer, /)", stream_compress,
     "Take more data, and return whatever output is ready."},
    {"flush(mode: int32 = 4, /)", stream_flush_compressed,
     "Return the output held back; by default this ends the stream."},
    COPY_METHODS,
    {0},
};

DEFINE_TYPE(zlib_compress_type) = {
    TYPE_HEADER("zlib.Compress"),
    .size = sizeof(Stream),
    .dispose = stream_dispose,
    .methods = compress_methods,
};

static const NativeDef decompress_methods[] = {
    {"decompress(data: buffer, /, max_length: index = 0)", stream_decompress,
     "Return output of at most max_length bytes, leaving other input in unconsumed_tail."},
    {"flush(length: index = 16384, /)", stream_flush_decompressed,
     "Return the rest of the output."},
    COPY_METHODS,
    {0},
};

static const MemberDef decompress_members[] = {
    {"unused_data", offsetof(Stream, unused_data), MEMBER_VALUE},
    {"unconsumed_tail", offsetof(Stream, unconsumed_tail), MEMBER_VALUE},
    {"eof", offsetof(Stream, is_at_end), MEMBER_BOOL},
    {0},
};

DEFINE_TYPE(zlib_decompress_type) = {
    TYPE_HEADER("zlib.Decompress"),
    .size = sizeof(Stream),
    .references = FIELDS(Stream, unused_data, unconsumed_tail),
    .dispose = stream_dispose,
    .methods = decompress_methods,
    .members = decompress_members,
};

static Progress decompressor_step(void *self, Window *window) {
    return engine_step(&((ZlibDecompressor *)self)->engine, window);
}

static Value decompressor_create(Value type, const Arg *args) {
    OWNED ZlibDecompressor *self =
        decompressor_new(as_type(type), decompressor_step, "End of stream already reached");
    if (!self || !start_inflating(&self->engine, (int)args[0].integer, args[1].value))
        return FAILURE;
    return as_value(take(&self));
}

static void decompressor_dispose(Value self) {
    engine_close(&((ZlibDecompressor *)self)->engine);
}

static const NativeDef decompressor_methods[] = {
    {"__new__(wbits: int32 = 15, zdict=?)", decompressor_create},
    DECOMPRESSOR_METHOD,
    {0},
};

DEFINE_TYPE(zlib_decompressor_type) = {
    TYPE_HEADER("zlib._ZlibDecompressor"),
    .doc = "Decompresses piece by piece, and keeps the input that it has not used yet.",
    .size = sizeof(ZlibDecompressor),
    DECOMPRESSOR_SLOTS,
    .dispose = decompressor_dispose,
    .methods = decompressor_methods,
};
