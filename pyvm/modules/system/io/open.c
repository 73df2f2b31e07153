/* open(), which stacks the layers, and the standard streams. */
#include <fcntl.h>
#include <unistd.h>

#include "pyvm/modules/system/io/file.h"
#include "pyvm/modules/system/io/streams.h"
#include "pyvm/objects/core/native/convert.h"

/* The parameters of open(), in order. */
enum {
    FILE_ARG,
    MODE_ARG,
    BUFFERING_ARG,
    ENCODING_ARG,
    ERRORS_ARG,
    NEWLINE_ARG,
    CLOSEFD_ARG,
    OPENER_ARG
};

/* With a buffer of one block, system calls are half the cost of writing short lines. */
enum { DISK_BUFFER_SIZE = 64 << 10 };

typedef struct Mode {
    char raw[3]; /* for FileIO */
    bool binary;
} Mode;

static bool parse_mode(const char *text, Mode *mode) {
    for (const char *letter = text; *letter; letter++)
        if (!strchr("rwxa+bt", *letter) || strchr(letter + 1, *letter))
            return raise_error(ValueError, "invalid mode: '%s'", text);
    const char *kind = strpbrk(text, "rwxa");
    *mode = (Mode){{kind ? *kind : '\0', strchr(text, '+') ? '+' : '\0'}, strchr(text, 'b')};
    if (mode->binary && strchr(text, 't'))
        return raise_error(ValueError, "can't have text and binary mode at once");
    return !kind || !strpbrk(kind + 1, "rwxa") ||
           raise_error(ValueError, "must have exactly one of create/read/write/append mode");
}

static bool check_binary_arguments(const Arg *args) {
    const char *extra = args[ENCODING_ARG].text  ? "an encoding"
                        : args[ERRORS_ARG].text  ? "an errors"
                        : args[NEWLINE_ARG].text ? "a newline"
                                                 : NULL;
    if (extra) return raise_error(ValueError, "binary mode doesn't take %s argument", extra);
    return args[BUFFERING_ARG].integer != 1 ||
           warn(RuntimeWarning, 1,
                "line buffering (buffering=1) isn't supported in binary mode, the "
                "default buffer size will be used");
}

static Value construct_steal(Type *type, Value arguments) {
    OWNED Value owned = arguments;
    return arguments ? value_call_unpacked(as_value(type), arguments, NULL) : FAILURE;
}

static Value add_buffer(Value raw, int64_t size) {
    const FileIO *file = as_file(raw);
    Type *type = !file->readable  ? &buffered_writer_type
                 : file->writable ? &buffered_random_type
                                  : &buffered_reader_type;
    return construct_steal(type,
                           value_build("vn", raw, size > 1 ? size : (int64_t)file->block_size));
}

static bool is_terminal(Value raw) {
    return !as_file(raw)->is_regular && isatty(as_file(raw)->descriptor);
}

/* Leaves in *stream the outermost layer that it made. */
static bool add_layers(Value *stream, const Arg *args, bool binary) {
    int64_t buffering = args[BUFFERING_ARG].integer;
    if (buffering == 0) return binary || raise_error(ValueError, "can't have unbuffered text I/O");
    bool by_lines = buffering == 1 || (buffering < 0 && !binary && is_terminal(*stream));
    bool is_ours_to_size = buffering < 0 && as_file(*stream)->is_regular;
    Value layer = add_buffer(*stream, is_ours_to_size ? DISK_BUFFER_SIZE : buffering);
    if (layer) replace_steal(stream, layer);
    if (!layer || binary) return layer;
    layer = construct_steal(&text_wrapper_type,
                            value_build("vsssb", *stream, args[ENCODING_ARG].text,
                                        args[ERRORS_ARG].text, args[NEWLINE_ARG].text, by_lines));
    if (layer) replace_steal(stream, layer);
    OWNED Value mode = layer ? str_from(args[MODE_ARG].text) : NULL;
    return mode && value_set_attribute(layer, NAME(mode), mode);
}

static Value io_open(Value module, const Arg *args) {
    Value file = args[FILE_ARG].value;
    OWNED Value name = value_has_index(file) ? retain(file) : value_to_path(file);
    Mode mode = {0};
    if (!name || !parse_mode(args[MODE_ARG].text, &mode) ||
        (mode.binary && !check_binary_arguments(args)))
        return FAILURE;
    OWNED Value stream =
        construct_steal(&file_io_type, value_build("vsbv", name, mode.raw, args[CLOSEFD_ARG].truth,
                                                   args[OPENER_ARG].value));
    if (!stream || add_layers(&stream, args, mode.binary)) return take(&stream);
    io_close_chaining(stream);
    return FAILURE;
}

Value io_open_function(void) {
    static const NativeDef definitions[] = {
        {"open(file, mode: text = 'r', buffering: int32 = -1, encoding: text? = None, "
         "errors: text? = None, newline: text? = None, closefd: bool = True, opener=None)",
         io_open, "Open a file, by path or descriptor, and return a stream of text or of bytes."},
        {0},
    };
    static Value function;
    if (function) return retain(function);
    /* Only its name is needed, and start-up is spared the real module. */
    OWNED Value module = module_new(NAME(_io));
    if (module && module_add_functions(module, definitions))
        function = value_get_attribute(module, NAME(open));
    return retain_optional(function);
}

Value io_standard_stream(int descriptor, const char *encoding, const char *errors,
                         bool unbuffered) {
    if (fcntl(descriptor, F_GETFD) < 0) return NONE;
    bool is_input = descriptor == STDIN_FILENO;
    Value mode = is_input ? NAME(r) : NAME(w);
    Value name = is_input                      ? LITERAL("<stdin>")
                 : descriptor == STDOUT_FILENO ? LITERAL("<stdout>")
                                               : LITERAL("<stderr>");
    OWNED Value raw =
        value_call(as_value(&file_io_type), ARGUMENTS(small_int(descriptor), mode, FALSE));
    if (!raw || !value_set_attribute(raw, NAME(name), name)) return FAILURE;
    bool by_lines = !unbuffered && (descriptor == STDERR_FILENO || is_terminal(raw));
    OWNED Value buffer = unbuffered && !is_input ? retain(raw) : add_buffer(raw, -1);
    if (!buffer) return FAILURE;
    OWNED Value stream =
        construct_steal(&text_wrapper_type, value_build("vsssbb", buffer, encoding, errors, "\n",
                                                        by_lines, unbuffered));
    return stream && value_set_attribute(stream, NAME(mode), mode) ? take(&stream) : FAILURE;
}
