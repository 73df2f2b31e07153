/* The registries of codecs and of error handlers, each filled at first use. */
#include "lib/base/ascii.h"
#include "pyvm/objects/memoryview/memoryview.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/codecs/wide.h"

bool codec_names_are_checked;

static Value search_functions, found_codecs, error_handlers;

static bool prepare_registry(void) {
    if (!search_functions) search_functions = list_new(0);
    if (!found_codecs) found_codecs = dict_new();
    return search_functions && found_codecs;
}

/* Importing `encodings` registers its search function, which must come before any other. */
static bool load_standard_codecs(void) {
    if (!prepare_registry()) return false;
    if (list_length(search_functions) > 0) return true;
    OWNED Value package = import_module("encodings");
    return package || error_catch(ModuleNotFoundError);
}

bool codec_register(Value search_function) {
    if (!value_is_callable(search_function))
        return raise_error(TypeError, "argument must be callable");
    return load_standard_codecs() && list_append(search_functions, search_function);
}

bool codec_unregister(Value search_function) {
    for (ssize_t index = 0; search_functions && index < list_length(search_functions); index++) {
        if (list_peek(search_functions, index) != search_function) continue;
        OWNED Value stale = take(&found_codecs);
        return prepare_registry() && list_replace_range(search_functions, index, index + 1, NULL);
    }
    return true;
}

/* Lower case, with one underscore for each run of anything but letters, digits and dots. */
static Value normalized_name(const char *encoding) {
    STR_BUILDER(out);
    bool gap = false;
    for (; *encoding; encoding++) {
        uint8_t letter = (uint8_t)ascii_to_lower(*encoding);
        bool kept = ascii_is_alphanumeric(letter) || letter == '.';
        if (kept && gap && out.length > 0) builder_append_character(&out, '_');
        if (kept) builder_append_character(&out, letter);
        gap = !kept;
    }
    return builder_finish(&out);
}

Value codec_lookup(const char *encoding) {
    if (!encoding) encoding = "utf-8";
    OWNED Value name = load_standard_codecs() ? normalized_name(encoding) : FAILURE;
    if (!name) return FAILURE;
    Value known = dict_peek_name(found_codecs, name);
    if (known) return retain(known);
    for (ssize_t index = 0; index < list_length(search_functions); index++) {
        OWNED Value search = retain(list_peek(search_functions, index));
        OWNED Value info = value_call(search, ARGUMENTS(name));
        if (!info) return FAILURE;
        if (info == NONE) continue;
        if (!is_tuple(info) || tuple_length(info) != 4)
            return raise_error(TypeError, "codec search functions must return 4-tuples");
        return prepare_registry() && dict_set(found_codecs, name, info) ? take(&info) : FAILURE;
    }
    if (list_length(search_functions) == 0)
        return raise_error(LookupError, "unknown encoding: %s (it needs the standard library)",
                           encoding);
    return raise_error(LookupError, "unknown encoding: %s", encoding);
}

Value codec_lookup_text(const char *encoding, const char *alternative) {
    OWNED Value info = codec_lookup(encoding);
    if (!info) return FAILURE;
    OWNED Value flag = NULL;
    if (value_find_attribute(info, NAME(_is_text_encoding), &flag) < 0) return FAILURE;
    int is_text = flag ? value_truth(flag) : 1;
    if (is_text != 0) return is_text > 0 ? take(&info) : FAILURE;
    if (!alternative) return raise_error(LookupError, "'%s' is not a text encoding", encoding);
    return raise_error(LookupError,
                       "'%s' is not a text encoding; use %s to handle arbitrary codecs", encoding,
                       alternative);
}

/* The places of the two functions in a CodecInfo. */
typedef enum { ENCODE, DECODE } Way;

static Value apply_steal(Value found, Way way, Value object, const char *encoding,
                         const char *errors) {
    OWNED Value info = found;
    if (!info) return FAILURE;
    OWNED Value remedy = errors ? str_from(errors) : NULL;
    if (errors && !remedy) return FAILURE;
    OWNED Value result =
        value_call(tuple_peek(info, way), &(Call){(Value[]){object, remedy}, errors ? 2 : 1});
    if (!result) {
        error_add_note("%s with '%s' codec failed", way == ENCODE ? "encoding" : "decoding",
                       encoding ? encoding : "utf-8");
        return FAILURE;
    }
    if (is_tuple(result) && tuple_length(result) == 2) return retain(tuple_peek(result, 0));
    return raise_error(TypeError, way == ENCODE ? "encoder must return a tuple (object, integer)"
                                                : "decoder must return a tuple (object,integer)");
}

Value codec_encode(Value object, const char *encoding, const char *errors) {
    return apply_steal(codec_lookup(encoding), ENCODE, object, encoding, errors);
}

Value codec_decode(Value object, const char *encoding, const char *errors) {
    return apply_steal(codec_lookup(encoding), DECODE, object, encoding, errors);
}

static COLD bool check_names(const char *encoding, const char *errors) {
    OWNED Value info = core_codec_named(encoding) == CODEC_OTHER ? codec_lookup(encoding) : NONE;
    OWNED Value handler = info ? codec_lookup_error(errors) : FAILURE;
    return handler != FAILURE;
}

Value str_encode(Value string, const char *encoding, const char *errors) {
    if (codec_names_are_checked && !check_names(encoding, errors)) return FAILURE;
    CoreCodec core = core_codec_named(encoding);
    if (core != CODEC_OTHER) return core_encode(core, string, errors);
    int size = marked_codec_size(encoding);
    if (size) return wide_encode(string, errors, size, ORDER_MARKED);
    OWNED Value result = apply_steal(codec_lookup_text(encoding, "codecs.encode()"), ENCODE, string,
                                     encoding, errors);
    if (!result || is_bytes(result)) return take(&result);
    if (!is_bytearray(result))
        return raise_error(TypeError,
                           "'%s' encoder returned '%T' instead of 'bytes'; use codecs.encode() to "
                           "encode to arbitrary types",
                           encoding, result);
    if (!warn(RuntimeWarning, 1,
              "encoder %s returned bytearray instead of bytes; use codecs.encode() to encode to "
              "arbitrary types",
              encoding))
        return FAILURE;
    return bytes_from_object(result);
}

static Value decode_marked(const void *bytes, ssize_t length, const char *errors, int size) {
    STR_BUILDER(out);
    SCOPED_DECODING decoding = {NULL, errors, bytes, length, .out = &out};
    return wide_decode(&decoding, size, &(ByteOrder){ORDER_MARKED}, true) ? builder_finish(&out)
                                                                          : FAILURE;
}

Value str_decode(const void *bytes, ssize_t length, const char *encoding, const char *errors) {
    if (codec_names_are_checked && !check_names(encoding, errors)) return FAILURE;
    CoreCodec core = length == 0 ? CODEC_ASCII : core_codec_named(encoding);
    if (core != CODEC_OTHER) return core_decode(core, bytes, length, errors, NULL);
    int size = marked_codec_size(encoding);
    if (size) return decode_marked(bytes, length, errors, size);
    /* A copy, because the decoder may keep what it is given. */
    OWNED Value copy = bytes_from(bytes, length);
    OWNED Value view = copy ? memoryview_new(copy, VIEW_SIMPLE) : FAILURE;
    if (!view) return FAILURE;
    OWNED Value result =
        apply_steal(codec_lookup_text(encoding, "codecs.decode()"), DECODE, view, encoding, errors);
    if (!result || is_str(result)) return take(&result);
    return raise_error(TypeError,
                       "'%s' decoder returned '%T' instead of 'str'; use codecs.decode() to decode "
                       "to arbitrary types",
                       encoding, result);
}

static bool prepare_error_handlers(void) {
    if (error_handlers) return true;
    OWNED Value handlers = dict_new();
    if (!handlers) return false;
    for (const NativeDef *handler = standard_error_handlers; handler->body; handler++) {
        OWNED Value name = str_from_utf8(handler->signature, strcspn(handler->signature, "_("));
        if (!name || !dict_set_steal(handlers, name, native_function_new(handler, NULL)))
            return false;
    }
    error_handlers = take(&handlers);
    return true;
}

Value codec_lookup_error(const char *name) {
    OWNED Value key = prepare_error_handlers() ? str_from(name ? name : "strict") : FAILURE;
    if (!key) return FAILURE;
    Value handler = dict_peek_name(error_handlers, key);
    return handler ? retain(handler)
                   : raise_error(LookupError, "unknown error handler name '%U'", key);
}

bool codec_register_error(const char *name, Value handler) {
    if (!value_is_callable(handler)) return raise_error(TypeError, "handler must be callable");
    OWNED Value key = prepare_error_handlers() ? str_from(name) : FAILURE;
    return key && dict_set(error_handlers, key, handler);
}
