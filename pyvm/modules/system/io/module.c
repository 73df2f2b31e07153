/* The _io module. */
#include "pyvm/modules/system/io/io.h"
#include "pyvm/modules/system/io/streams.h"
#include "pyvm/runtime/settings/config.h"

static Value io_text_encoding(Value module, const Arg *args) {
    if (args[0].value != NONE) return retain(args[0].value);
    if (config.warn_default_encoding &&
        !warn(EncodingWarning, (int)args[1].integer, "'encoding' argument not specified"))
        return FAILURE;
    return retain(config.utf8_mode ? LITERAL("utf-8") : NAME(locale));
}

static Value io_open_code(Value module, const Arg *args) {
    return value_call_method(module, NAME(open), ARGUMENTS(args[0].value, NAME(rb)));
}

static const NativeDef functions[] = {
    {"open_code(path: str)", io_open_code, "Open a file of code, to read its bytes."},
    {"text_encoding(encoding, stacklevel: int32 = 2, /)", io_text_encoding,
     "Return the encoding, or for None the name of the default one."},
    {0},
};

static bool initialize(Value module) {
    return module_add_steal(module, "open", io_open_function()) &&
           module_add_steal(module, "DEFAULT_BUFFER_SIZE", small_int(IO_DEFAULT_BUFFER_SIZE)) &&
           module_add_steal(module, "BlockingIOError", retain_object(BlockingIOError)) &&
           module_add_steal(module, "UnsupportedOperation", retain_object(io_unsupported_class()));
}

DEFINE_MODULE(io) = {
    .name = "_io",
    .doc = "Streams of bytes and text, in files and in memory.",
    .functions = functions,
    .types = (Type *const[]){&io_base_type, &raw_io_base_type, &buffered_io_base_type,
                             &text_io_base_type, &file_io_type, &bytes_io_type, &string_io_type,
                             &buffered_reader_type, &buffered_writer_type, &buffered_random_type,
                             &buffered_pair_type, &text_wrapper_type, &newline_decoder_type, NULL},
    .initialize = initialize,
};
