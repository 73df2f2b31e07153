/* zlib: the functions that work in one go, and checksums. */
#include "pyvm/modules/formats/binascii/binascii.h"
#include "pyvm/modules/optional/zlib/engine.h"

enum {
    DEFLATED = Z_DEFLATED,
    DEF_MEM_LEVEL = 8,
    DEF_BUF_SIZE = 16 * 1024,
    LONG_CHECKSUM = 32 * 1024, /* worth letting other threads run */
};

#define CLOSED __attribute__((cleanup(engine_close)))

static Value zlib_compress(Value module, const Arg *args) {
    CLOSED Engine engine = {0};
    DeflateOptions options = {(int)args[1].integer, Z_DEFLATED, (int)args[2].integer, DEF_MEM_LEVEL,
                              Z_DEFAULT_STRATEGY};
    int status = engine_start_deflating(&engine, options);
    if (status == Z_STREAM_ERROR) return raise_error(zlib_error, "Bad compression level");
    if (status != Z_OK) return raise_zlib_error(&engine, status, "while compressing data");
    Pump pump = pump_from(engine_step, &engine, Z_FINISH, args[0].view);
    return pump_run(&pump);
}

static Value zlib_decompress(Value module, const Arg *args) {
    if (args[2].integer < 0) return raise_error(ValueError, "bufsize must be non-negative");
    CLOSED Engine engine = {0};
    int status = engine_start_inflating(&engine, (int)args[1].integer);
    if (status != Z_OK)
        return raise_zlib_error(&engine, status, "while preparing to decompress data");
    Pump pump = pump_from(engine_step, &engine, Z_FINISH, args[0].view);
    pump.first_size = args[2].integer;
    OWNED Value output = pump_run(&pump);
    if (!output || pump.is_done) return take(&output);
    return raise_zlib_error(&engine, Z_BUF_ERROR, "while decompressing data");
}

static Value continue_checksum(uLong (*update)(uLong, const Bytef *, z_size_t), const Arg *args) {
    uint32_t start;
    if (!checksum_read(args[1].value, &start)) return FAILURE;
    const uint8_t *data = args[0].view->data;
    size_t length = (size_t)args[0].view->length;
    /* zlib takes a null pointer as a request for the initial value. */
    if (!data) return small_int(start);
    return int_from_unsigned(length < LONG_CHECKSUM ? update(start, data, length)
                                                    : UNLOCKED(update(start, data, length)));
}

static Value zlib_adler32(Value module, const Arg *args) {
    return continue_checksum(adler32_z, args);
}

static Value zlib_crc32(Value module, const Arg *args) {
    return continue_checksum(crc32_z, args);
}

static const NativeDef functions[] = {
    {"adler32(data: buffer, value=1, /)", zlib_adler32, "Continue an Adler-32 over more data."},
    {"crc32(data: buffer, value=0, /)", zlib_crc32, "Continue a CRC-32 over more data."},
    {"compress(data: buffer, /, level: int32 = -1, wbits: int32 = 15)", zlib_compress,
     "Return the data compressed, at a level from 0 to 9."},
    {"decompress(data: buffer, /, wbits: int32 = 15, bufsize: index = 16384)", zlib_decompress,
     "Return the content of a whole compressed stream."},
    {"compressobj(level: int32 = -1, method: int32 = 8, wbits: int32 = 15, memLevel: int32 = 8, "
     "strategy: int32 = 0, zdict=?)",
     zlib_compressobj, "Return an object that compresses piece by piece."},
    {"decompressobj(wbits: int32 = 15, zdict=?)", zlib_decompressobj,
     "Return an object that decompresses piece by piece."},
    {0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(MAX_WBITS),
    INT_CONSTANT(DEFLATED),
    INT_CONSTANT(DEF_MEM_LEVEL),
    INT_CONSTANT(DEF_BUF_SIZE),
    INT_CONSTANT(Z_NO_COMPRESSION),
    INT_CONSTANT(Z_BEST_SPEED),
    INT_CONSTANT(Z_BEST_COMPRESSION),
    INT_CONSTANT(Z_DEFAULT_COMPRESSION),
    INT_CONSTANT(Z_FILTERED),
    INT_CONSTANT(Z_HUFFMAN_ONLY),
    INT_CONSTANT(Z_RLE),
    INT_CONSTANT(Z_FIXED),
    INT_CONSTANT(Z_DEFAULT_STRATEGY),
    INT_CONSTANT(Z_NO_FLUSH),
    INT_CONSTANT(Z_PARTIAL_FLUSH),
    INT_CONSTANT(Z_SYNC_FLUSH),
    INT_CONSTANT(Z_FULL_FLUSH),
    INT_CONSTANT(Z_FINISH),
    INT_CONSTANT(Z_BLOCK),
    INT_CONSTANT(Z_TREES),
    {0},
};

static bool initialize(Value module) {
    return module_add_exception(module, &zlib_error, "zlib.error", Exception, NULL) &&
           module_add_steal(module, "ZLIB_VERSION", str_from(ZLIB_VERSION)) &&
           module_add_steal(module, "ZLIB_RUNTIME_VERSION", str_from(zlibVersion())) &&
           module_add_steal(module, "__version__", str_from("1.0"));
}

static Type *const types[] = {&zlib_decompressor_type, NULL};

DEFINE_MODULE(zlib) = {
    .name = "zlib",
    .doc = "Compression in the deflate, zlib and gzip formats.",
    .functions = functions,
    .types = types,
    .constants = constants,
    .initialize = initialize,
};
