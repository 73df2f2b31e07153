/* _bz2: the streams of libbz2. */
#include "pyvm/modules/formats/compression/stream.h"

#include <bzlib.h>

typedef struct Bzip2Compressor {
    Compressor base;
    bz_stream stream;
} Bzip2Compressor;

typedef struct Bzip2Decompressor {
    Decompressor base;
    bz_stream stream;
    int status; /* the library must not be entered again after an error */
} Bzip2Decompressor;

static bool check_status(int status) {
    if (status >= BZ_OK) return true;
    if (status == BZ_MEM_ERROR) return raise_memory_error();
    if (status == BZ_DATA_ERROR || status == BZ_DATA_ERROR_MAGIC)
        return raise_error(OSError, "Invalid data stream");
    return raise_error(OSError, "Unrecognized error from libbzip2: %d", status);
}

static void open_window(bz_stream *stream, const Window *window) {
    stream->next_in = (char *)window->input;
    stream->avail_in = window->input_left;
    stream->next_out = (char *)window->output;
    stream->avail_out = window->output_left;
}

static Progress close_window(const bz_stream *stream, Window *window, int status) {
    window->input_left = stream->avail_in;
    window->output_left = stream->avail_out;
    if (!check_status(status)) return STEP_FAILED;
    return status == BZ_STREAM_END ? STEP_DONE : STEP_GOING;
}

static Progress compressor_step(void *self, Window *window) {
    bz_stream *stream = &((Bzip2Compressor *)self)->stream;
    /* The library counts a run that achieves nothing as an error. */
    if (!window->action && !window->input_left) return STEP_DONE;
    open_window(stream, window);
    int status = UNLOCKED(BZ2_bzCompress(stream, window->action ? BZ_FINISH : BZ_RUN));
    return close_window(stream, window, status);
}

static Value compressor_create(Value type, const Arg *args) {
    int level = (int)args[0].integer;
    if (level < 1 || level > 9)
        return raise_error(ValueError, "compresslevel must be between 1 and 9");
    OWNED Bzip2Compressor *self = object_new(as_type(type));
    if (!self || !check_status(BZ2_bzCompressInit(&self->stream, level, 0, 0))) return FAILURE;
    self->base.step = compressor_step;
    return as_value(take(&self));
}

static void compressor_dispose(Value self) {
    BZ2_bzCompressEnd(&((Bzip2Compressor *)self)->stream);
}

static const NativeDef compressor_methods[] = {
    {"__new__(compresslevel: int32 = 9, /)", compressor_create},
    COMPRESSOR_METHODS,
    {0},
};

DEFINE_TYPE(bzip2_compressor_type) = {
    TYPE_HEADER("_bz2.BZ2Compressor"), .doc = "Compresses piece by piece, in the bzip2 format.",
    .size = sizeof(Bzip2Compressor),   .dispose = compressor_dispose,
    .methods = compressor_methods,
};

static Progress decompressor_step(void *context, Window *window) {
    Bzip2Decompressor *self = context;
    open_window(&self->stream, window);
    if (self->status >= BZ_OK) self->status = UNLOCKED(BZ2_bzDecompress(&self->stream));
    return close_window(&self->stream, window, self->status);
}

static Value decompressor_create(Value type, const Arg *args) {
    OWNED Bzip2Decompressor *self =
        decompressor_new(as_type(type), decompressor_step, "End of stream already reached");
    if (!self || !check_status(BZ2_bzDecompressInit(&self->stream, 0, 0))) return FAILURE;
    return as_value(take(&self));
}

static void decompressor_dispose(Value self) {
    BZ2_bzDecompressEnd(&((Bzip2Decompressor *)self)->stream);
}

static const NativeDef decompressor_methods[] = {
    {"__new__()", decompressor_create},
    DECOMPRESSOR_METHOD,
    {0},
};

DEFINE_TYPE(bzip2_decompressor_type) = {
    TYPE_HEADER("_bz2.BZ2Decompressor"), .doc = "Decompresses one bzip2 stream piece by piece.",
    .size = sizeof(Bzip2Decompressor),   DECOMPRESSOR_SLOTS,
    .dispose = decompressor_dispose,     .methods = decompressor_methods,
};

static Type *const types[] = {&bzip2_compressor_type, &bzip2_decompressor_type, NULL};

DEFINE_MODULE(_bz2) = {
    .name = "_bz2",
    .doc = "The native part of the bz2 module.",
    .types = types,
};
