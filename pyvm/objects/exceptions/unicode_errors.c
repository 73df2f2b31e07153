/* UnicodeEncodeError, UnicodeDecodeError and UnicodeTranslateError. */
#include "pyvm/objects/exceptions/definition.h"

static UnicodeException *as_unicode_exception(Value value) {
    return (UnicodeException *)value;
}

static bool require_str(const Call *call, ssize_t index) {
    if (is_str(call->items[index])) return true;
    return raise_error(TypeError, "argument %zd must be str, not %s", index + 1,
                       argument_type_name(call->items[index]));
}

static Value copy_as_bytes(Value data) {
    if (is_bytes(data)) return retain(data);
    RELEASED BufferView view = {0};
    return view_acquire(data, &view, VIEW_SIMPLE) ? bytes_from(view.data, view.length) : FAILURE;
}

/* The arguments are ([encoding,] object, start, end, reason). */
static Value initialize(Value self, const Call *call, const Type *kind) {
    if (!exception_initialize(self, call)) return FAILURE;
    ssize_t first = kind != UnicodeTranslateError, start, end;
    if (call->count != first + 4)
        return raise_error(TypeError, "function takes exactly %zd arguments (%zd given)", first + 4,
                           call->count);
    if (!require_str(call, 0) || (kind == UnicodeEncodeError && !require_str(call, 1)) ||
        !value_to_ssize(call->items[first + 1], OverflowError, &start) ||
        !value_to_ssize(call->items[first + 2], OverflowError, &end) ||
        !require_str(call, first + 3))
        return FAILURE;
    Value object =
        kind == UnicodeDecodeError ? copy_as_bytes(call->items[1]) : retain(call->items[first]);
    if (!object) return FAILURE;
    UnicodeException *error = as_unicode_exception(self);
    error->start = start;
    error->end = end;
    replace_steal(&error->object, object);
    replace(&error->encoding, first ? call->items[0] : NULL);
    replace(&error->reason, call->items[first + 3]);
    return NONE;
}

static Value encode_error_init(Value self, const Arg *args) {
    return initialize(self, args[0].rest, UnicodeEncodeError);
}

static Value decode_error_init(Value self, const Arg *args) {
    return initialize(self, args[0].rest, UnicodeDecodeError);
}

static Value translate_error_init(Value self, const Arg *args) {
    return initialize(self, args[0].rest, UnicodeTranslateError);
}

static bool blames_one_unit(const UnicodeException *error, ssize_t length) {
    return error->start >= 0 && error->start < length && error->end == error->start + 1;
}

static Value describe_range(const UnicodeException *error, const char *units) {
    return str_printf("%s in position %zd-%zd", units, error->start,
                      (ssize_t)((size_t)error->end - 1));
}

static Value describe_characters(const UnicodeException *error) {
    Value text = error->object;
    if (!text || !is_str(text) || !blames_one_unit(error, str_length(text)))
        return describe_range(error, "characters");
    uint32_t character = str_character(text, error->start);
    const char *format = character <= 0xFF     ? "character '\\x%02x' in position %zd"
                         : character <= 0xFFFF ? "character '\\u%04x' in position %zd"
                                               : "character '\\U%08x' in position %zd";
    return str_printf(format, character, error->start);
}

static Value describe_bytes(const UnicodeException *error) {
    Value data = error->object;
    if (!data || !is_bytes(data) || !blames_one_unit(error, as_bytes(data)->length))
        return describe_range(error, "bytes");
    return str_printf("byte 0x%02x in position %zd", as_bytes(data)->data[error->start],
                      error->start);
}

static Value field_str(Value field) {
    OWNED Value held = retain_optional(field);
    return held ? value_str(held) : str_from("<NULL>");
}

/* `verb` is NULL for a translation, which has no codec. */
static Value explain(Value self, const char *verb, Value (*describe)(const UnicodeException *)) {
    const UnicodeException *error = as_unicode_exception(self);
    if (!error->object) return retain(EMPTY_STR);
    OWNED Value reason = field_str(error->reason);
    OWNED Value encoding = reason ? field_str(error->encoding) : NULL;
    OWNED Value culprit = encoding ? describe(error) : NULL;
    if (!culprit) return FAILURE;
    if (!verb) return str_printf("can't translate %U: %U", culprit, reason);
    return str_printf("'%U' codec can't %s %U: %U", encoding, verb, culprit, reason);
}

static Value encode_error_str(Value self) {
    return explain(self, "encode", describe_characters);
}

static Value decode_error_str(Value self) {
    return explain(self, "decode", describe_bytes);
}

static Value translate_error_str(Value self) {
    return explain(self, NULL, describe_characters);
}

static const MemberDef unicode_error_members[] = {
    EXCEPTION_MEMBER("encoding", UnicodeException, encoding, "The name of the codec."),
    EXCEPTION_MEMBER("object", UnicodeException, object, "The text or bytes being converted."),
    {"start", offsetof(UnicodeException, start), MEMBER_INDEX, true, "Where the fault starts."},
    {"end", offsetof(UnicodeException, end), MEMBER_INDEX, true, "The index after the fault."},
    EXCEPTION_MEMBER("reason", UnicodeException, reason, "What is wrong."),
    {0},
};

#define DEFINE_UNICODE_ERROR(name, prefix, doc)                                                    \
    static const NativeDef prefix##_methods[] = {{"__init__(...)", prefix##_init}, {0}};           \
    DEFINE_EXCEPTION(name, UnicodeError, doc, .size = sizeof(UnicodeException),                    \
                     .references = FIELDS(UnicodeException, encoding, reason),                     \
                     .str = prefix##_str, .methods = prefix##_methods,                             \
                     .members = unicode_error_members)

DEFINE_UNICODE_ERROR(UnicodeEncodeError, encode_error, "Text cannot be encoded.");
DEFINE_UNICODE_ERROR(UnicodeDecodeError, decode_error, "Bytes cannot be decoded.");
DEFINE_UNICODE_ERROR(UnicodeTranslateError, translate_error, "Text cannot be translated.");
