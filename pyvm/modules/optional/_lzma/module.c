/* _lzma: the streams of liblzma. */
#include "pyvm/modules/formats/compression/stream.h"
#include "pyvm/modules/optional/_lzma/filters.h"

enum { FORMAT_AUTO, FORMAT_XZ, FORMAT_ALONE, FORMAT_RAW };
enum { CHECK_UNSTATED = -1, CHECK_UNKNOWN = LZMA_CHECK_ID_MAX + 1 };

typedef struct LzmaCompressor {
    Compressor base;
    lzma_stream stream;
} LzmaCompressor;

typedef struct LzmaDecompressor {
    Decompressor base;
    lzma_stream stream;
    int check;
} LzmaDecompressor;

Type *lzma_error;

bool lzma_check_status(lzma_ret status) {
    static const char *const messages[] = {
        [LZMA_UNSUPPORTED_CHECK] = "Unsupported integrity check",
        [LZMA_MEMLIMIT_ERROR] = "Memory usage limit exceeded",
        [LZMA_FORMAT_ERROR] = "Input format not supported by decoder",
        [LZMA_OPTIONS_ERROR] = "Invalid or unsupported options",
        [LZMA_DATA_ERROR] = "Corrupt input data",
        [LZMA_BUF_ERROR] = "Insufficient buffer space",
        [LZMA_PROG_ERROR] = "Internal error",
    };
    if (status == LZMA_MEM_ERROR) return raise_memory_error();
    if (status > LZMA_PROG_ERROR)
        return raise_error(lzma_error, "Unrecognized error from liblzma: %d", status);
    return !messages[status] || raise_error(lzma_error, "%s", messages[status]);
}

/* A stream that merely lacks input or room is not in error. */
static lzma_ret advance(lzma_stream *stream, Window *window) {
    stream->next_in = window->input;
    stream->avail_in = window->input_left;
    stream->next_out = window->output;
    stream->avail_out = window->output_left;
    lzma_ret status = UNLOCKED(lzma_code(stream, window->action ? LZMA_FINISH : LZMA_RUN));
    window->input = stream->next_in;
    window->output = stream->next_out;
    window->input_left = (unsigned)stream->avail_in;
    window->output_left = (unsigned)stream->avail_out;
    return status == LZMA_BUF_ERROR ? LZMA_OK : status;
}

static Progress progress_of(lzma_ret status) {
    if (!lzma_check_status(status)) return STEP_FAILED;
    return status == LZMA_STREAM_END ? STEP_DONE : STEP_GOING;
}

static Progress compressor_step(void *self, Window *window) {
    return progress_of(advance(&((LzmaCompressor *)self)->stream, window));
}

static bool read_encoder_chain(FilterChain *chain, int format, Value preset, Value specifiers) {
    if (specifiers != NONE) {
        if (preset == NONE) return filter_chain_read(chain, specifiers);
        return raise_error(ValueError, "Cannot specify both preset and filter chain");
    }
    uint32_t level = LZMA_PRESET_DEFAULT;
    if (preset != NONE && !lzma_read_uint32(preset, &level)) return false;
    if (format == FORMAT_RAW) return raise_error(ValueError, "Must specify filters for FORMAT_RAW");
    chain->filters[0].id = format == FORMAT_ALONE ? LZMA_FILTER_LZMA1 : LZMA_FILTER_LZMA2;
    chain->filters[0].options = &chain->options[0];
    chain->filters[1].id = LZMA_VLI_UNKNOWN;
    if (format == FORMAT_ALONE) return lzma_load_preset(&chain->options[0].lzma, level);
    return !lzma_lzma_preset(&chain->options[0].lzma, level) ||
           lzma_check_status(LZMA_OPTIONS_ERROR);
}

static bool start_encoder(lzma_stream *stream, int format, int check, const lzma_filter *filters) {
    if (format == FORMAT_XZ)
        return lzma_check_status(lzma_stream_encoder(
            stream, filters, check == CHECK_UNSTATED ? LZMA_CHECK_CRC64 : (lzma_check)check));
    if (format == FORMAT_RAW) return lzma_check_status(lzma_raw_encoder(stream, filters));
    if (format != FORMAT_ALONE)
        return raise_error(ValueError, "Invalid container format: %d", format);
    if (filters[0].id == LZMA_FILTER_LZMA1 && filters[1].id == LZMA_VLI_UNKNOWN)
        return lzma_check_status(lzma_alone_encoder(stream, filters[0].options));
    return raise_error(ValueError,
                       "Invalid filter chain for FORMAT_ALONE - must be a single LZMA1 filter");
}

static Value compressor_create(Value type, const Arg *args) {
    int format = (int)args[0].integer, check = (int)args[1].integer;
    if (format != FORMAT_XZ && check != CHECK_UNSTATED && check != LZMA_CHECK_NONE)
        return raise_error(lzma_error, "Integrity checks are only supported by FORMAT_XZ");
    FilterChain chain = {0};
    if (!read_encoder_chain(&chain, format, args[2].value, args[3].value)) return FAILURE;
    OWNED LzmaCompressor *self = object_new(as_type(type));
    if (!self || !start_encoder(&self->stream, format, check, chain.filters)) return FAILURE;
    self->base.step = compressor_step;
    return as_value(take(&self));
}

static void compressor_dispose(Value self) {
    lzma_end(&((LzmaCompressor *)self)->stream);
}

static const NativeDef compressor_methods[] = {
    {"__new__(format: int32 = 1, check: int32 = -1, preset=None, filters=None)", compressor_create},
    COMPRESSOR_METHODS,
    {0},
};

DEFINE_TYPE(lzma_compressor_type) = {
    TYPE_HEADER("_lzma.LZMACompressor"),
    .doc = "Compresses piece by piece, in the xz, lzma or raw format.",
    .size = sizeof(LzmaCompressor),
    .dispose = compressor_dispose,
    .methods = compressor_methods,
};

static Progress decompressor_step(void *context, Window *window) {
    LzmaDecompressor *self = context;
    lzma_ret status = advance(&self->stream, window);
    while (status == LZMA_GET_CHECK || status == LZMA_NO_CHECK) {
        self->check = lzma_get_check(&self->stream);
        status = advance(&self->stream, window);
    }
    return progress_of(status);
}

static bool start_decoder(lzma_stream *stream, int format, uint64_t limit, Value specifiers) {
    const uint32_t flags = LZMA_TELL_ANY_CHECK | LZMA_TELL_NO_CHECK;
    if (format == FORMAT_AUTO) return lzma_check_status(lzma_auto_decoder(stream, limit, flags));
    if (format == FORMAT_XZ) return lzma_check_status(lzma_stream_decoder(stream, limit, flags));
    if (format == FORMAT_ALONE) return lzma_check_status(lzma_alone_decoder(stream, limit));
    if (format != FORMAT_RAW)
        return raise_error(ValueError, "Invalid container format: %d", format);
    FilterChain chain;
    return filter_chain_read(&chain, specifiers) &&
           lzma_check_status(lzma_raw_decoder(stream, chain.filters));
}

static Value decompressor_create(Value type, const Arg *args) {
    int format = (int)args[0].integer;
    uint64_t limit = UINT64_MAX;
    if (args[1].value != NONE) {
        if (format == FORMAT_RAW)
            return raise_error(ValueError, "Cannot specify memory limit with FORMAT_RAW");
        if (!value_to_uint64(args[1].value, &limit)) return FAILURE;
    }
    if (format == FORMAT_RAW && args[2].value == NONE)
        return raise_error(ValueError, "Must specify filters for FORMAT_RAW");
    if (format != FORMAT_RAW && args[2].value != NONE)
        return raise_error(ValueError, "Cannot specify filters except with FORMAT_RAW");
    OWNED LzmaDecompressor *self =
        decompressor_new(as_type(type), decompressor_step, "Already at end of stream");
    if (!self || !start_decoder(&self->stream, format, limit, args[2].value)) return FAILURE;
    self->base.drains_before_input = true;
    self->check = format == FORMAT_AUTO || format == FORMAT_XZ ? CHECK_UNKNOWN : LZMA_CHECK_NONE;
    return as_value(take(&self));
}

static Value decompressor_check(Value self) {
    return small_int(((LzmaDecompressor *)self)->check);
}

static void decompressor_dispose(Value self) {
    lzma_end(&((LzmaDecompressor *)self)->stream);
}

static const NativeDef decompressor_methods[] = {
    {"__new__(format: int32 = 0, memlimit=None, filters=None)", decompressor_create},
    DECOMPRESSOR_METHOD,
    {0},
};

static const PropertyDef decompressor_properties[] = {
    {"check", decompressor_check, .doc = "The kind of integrity check that the stream has."},
    {0},
};

DEFINE_TYPE(lzma_decompressor_type) = {
    TYPE_HEADER("_lzma.LZMADecompressor"),
    .doc = "Decompresses one xz, lzma or raw stream piece by piece.",
    .size = sizeof(LzmaDecompressor),
    DECOMPRESSOR_SLOTS,
    .dispose = decompressor_dispose,
    .methods = decompressor_methods,
    .properties = decompressor_properties,
};

static Value is_check_supported(Value module, const Arg *args) {
    return bool_from(lzma_check_is_supported((lzma_check)args[0].integer));
}

static const NativeDef functions[] = {
    {"is_check_supported(check_id: int32, /)", is_check_supported,
     "Say whether the library has this integrity check."},
    {"_encode_filter_properties(filter, /)", filter_encode_properties,
     "Return the bytes that stand for a filter's options."},
    {"_decode_filter_properties(filter_id, encoded_props: buffer, /)", filter_decode_properties,
     "Return the filter specifier that some bytes stand for."},
    {0},
};

#define LIBRARY_CONSTANT(name)                                                                     \
    { #name, LZMA_##name }

static const IntConstant constants[] = {
    INT_CONSTANT(FORMAT_AUTO),
    INT_CONSTANT(FORMAT_XZ),
    INT_CONSTANT(FORMAT_ALONE),
    INT_CONSTANT(FORMAT_RAW),
    INT_CONSTANT(CHECK_UNKNOWN),
    LIBRARY_CONSTANT(CHECK_NONE),
    LIBRARY_CONSTANT(CHECK_CRC32),
    LIBRARY_CONSTANT(CHECK_CRC64),
    LIBRARY_CONSTANT(CHECK_SHA256),
    LIBRARY_CONSTANT(CHECK_ID_MAX),
    LIBRARY_CONSTANT(FILTER_LZMA1),
    LIBRARY_CONSTANT(FILTER_LZMA2),
    LIBRARY_CONSTANT(FILTER_DELTA),
    LIBRARY_CONSTANT(FILTER_X86),
    LIBRARY_CONSTANT(FILTER_IA64),
    LIBRARY_CONSTANT(FILTER_ARM),
    LIBRARY_CONSTANT(FILTER_ARMTHUMB),
    LIBRARY_CONSTANT(FILTER_SPARC),
    LIBRARY_CONSTANT(FILTER_POWERPC),
    LIBRARY_CONSTANT(MF_HC3),
    LIBRARY_CONSTANT(MF_HC4),
    LIBRARY_CONSTANT(MF_BT2),
    LIBRARY_CONSTANT(MF_BT3),
    LIBRARY_CONSTANT(MF_BT4),
    LIBRARY_CONSTANT(MODE_FAST),
    LIBRARY_CONSTANT(MODE_NORMAL),
    LIBRARY_CONSTANT(PRESET_DEFAULT),
    LIBRARY_CONSTANT(PRESET_EXTREME),
    {0},
};

static bool initialize(Value module) {
    return module_add_exception(module, &lzma_error, "_lzma.LZMAError", Exception,
                                "The data or the options were not valid.");
}

static Type *const types[] = {&lzma_compressor_type, &lzma_decompressor_type, NULL};

DEFINE_MODULE(_lzma) = {
    .name = "_lzma",
    .doc = "The native part of the lzma module.",
    .functions = functions,
    .types = types,
    .constants = constants,
    .initialize = initialize,
};
