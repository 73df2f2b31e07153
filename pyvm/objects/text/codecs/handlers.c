/* The standard error handlers. A program may call them with an exception in any state. */
#include <strings.h>

#include "lib/constant/repr.h"
#include "lib/unicode/names.h"
#include "lib/unicode/utf8.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/text/codecs/recovery.h"

typedef enum { ENCODING = 1, DECODING = 2, TRANSLATING = 4 } Activity;

/* What an exception says, with its range brought within its input. */
typedef struct Fault {
    Activity activity;
    Span input;
    ssize_t start, end;
} Fault;

static bool read_fault(Value exception, unsigned accepted, Fault *fault) {
    *fault = (Fault){is_instance(exception, UnicodeEncodeError)      ? ENCODING
                     : is_instance(exception, UnicodeDecodeError)    ? DECODING
                     : is_instance(exception, UnicodeTranslateError) ? TRANSLATING
                                                                     : 0};
    if (!(fault->activity & accepted))
        return raise_error(TypeError, "don't know how to handle %T in error callback", exception);
    const UnicodeException *self = (UnicodeException *)exception;
    if (!self->object) return raise_error(TypeError, "object attribute not set");
    if (fault->activity == DECODING ? !is_bytes(self->object) : !is_str(self->object))
        return raise_error(TypeError, "object attribute must be %s",
                           fault->activity == DECODING ? "bytes" : "unicode");
    fault->input = span_of(self->object);
    ssize_t length = fault->input.length;
    fault->start = self->start >= length ? length - 1 : self->start;
    if (fault->start < 0) fault->start = 0;
    fault->end = self->end < 1 ? 1 : self->end;
    if (fault->end > length) fault->end = length;
    return true;
}

static Value reraise(Value exception) {
    return raise_exception_steal(retain(exception));
}

static Value handle_strict(Value self, const Arg *args) {
    if (is_exception(args[0].value)) return reraise(args[0].value);
    return raise_error(TypeError, "codec must pass exception instance");
}

static Value handle_ignore(Value self, const Arg *args) {
    Fault fault;
    if (!read_fault(args[0].value, ENCODING | DECODING | TRANSLATING, &fault)) return FAILURE;
    return value_build("vn", EMPTY_STR, fault.end);
}

static Value handle_replace(Value self, const Arg *args) {
    Fault fault;
    if (!read_fault(args[0].value, ENCODING | DECODING | TRANSLATING, &fault)) return FAILURE;
    STR_BUILDER(out);
    builder_append_repeated(&out, fault.activity == ENCODING ? '?' : UNICODE_REPLACEMENT,
                            fault.activity == DECODING ? 1 : fault.end - fault.start);
    return value_build("Vn", builder_finish(&out), fault.end);
}

static Value spell_each(Value exception, unsigned accepted, void (*spell)(Buffer *, uint32_t)) {
    Fault fault;
    if (!read_fault(exception, accepted, &fault)) return FAILURE;
    SCOPED_BUFFER out = {0};
    for (ssize_t index = fault.start; index < fault.end; index++)
        spell(&out, span_at(fault.input, index));
    if (out.failed) return raise_memory_error();
    return value_build("Vn", str_from_text(buffer_text(&out)), fault.end);
}

static void spell_reference(Buffer *out, uint32_t character) {
    buffer_format(out, "&#%u;", character);
}

static void spell_name(Buffer *out, uint32_t character) {
    size_t start = out->length;
    buffer_append_string(out, "\\N{");
    if (unicode_append_name(out, character)) {
        buffer_append_byte(out, '}');
    } else {
        out->length = start;
        repr_append_escape(out, character);
    }
}

static Value handle_xmlcharrefreplace(Value self, const Arg *args) {
    return spell_each(args[0].value, ENCODING, spell_reference);
}

static Value handle_backslashreplace(Value self, const Arg *args) {
    return spell_each(args[0].value, ENCODING | DECODING | TRANSLATING, repr_append_escape);
}

static Value handle_namereplace(Value self, const Arg *args) {
    return spell_each(args[0].value, ENCODING, spell_name);
}

static Value handle_surrogateescape(Value self, const Arg *args) {
    Fault fault;
    if (!read_fault(args[0].value, ENCODING | DECODING, &fault)) return FAILURE;
    FAMILY_BUILDER(out, fault.activity == ENCODING ? FAMILY_BYTES : FAMILY_STR);
    for (ssize_t index = fault.start; index < fault.end; index++) {
        uint32_t unit = span_at(fault.input, index);
        if (fault.activity == ENCODING && !is_escaped_byte(unit)) return reraise(args[0].value);
        if (fault.activity == DECODING && (unit <= CEILING_ASCII || out.length == UTF8_MAX_LENGTH))
            break;
        builder_append_character(&out, unit ^ ESCAPED_BYTE_BASE);
    }
    if (fault.activity == DECODING && out.length == 0) return reraise(args[0].value);
    ssize_t end = fault.activity == DECODING ? fault.start + out.length : fault.end;
    return value_build("Vn", builder_finish(&out), end);
}

/* How a Unicode encoding writes a surrogate: in 3 bytes for UTF-8, or as one unit of 2 or 4. */
typedef struct SurrogateForm {
    int size; /* 0 for any other encoding */
    bool big_endian;
} SurrogateForm;

static const char *skip_separator(const char *name) {
    return name + (*name == '-' || *name == '_');
}

static SurrogateForm surrogate_form(const char *name) {
    if (strcmp(name, "cp65001") == 0) return (SurrogateForm){3};
    if (strncasecmp(name, "utf", 3) != 0) return (SurrogateForm){0};
    name = skip_separator(name + 3);
    if (strcmp(name, "8") == 0) return (SurrogateForm){3};
    int size = strncmp(name, "16", 2) == 0 ? 2 : strncmp(name, "32", 2) == 0 ? 4 : 0;
    if (size == 0 || !name[2]) return (SurrogateForm){size, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__};
    name = skip_separator(name + 2);
    bool big_endian = strcasecmp(name, "be") == 0;
    return (SurrogateForm){big_endian || strcasecmp(name, "le") == 0 ? size : 0, big_endian};
}

static Value pass_surrogates_out(Value exception, const Fault *fault, SurrogateForm form) {
    BYTES_BUILDER(out);
    for (ssize_t index = fault->start; index < fault->end; index++) {
        uint32_t character = span_at(fault->input, index);
        if (!unicode_is_surrogate(character)) return reraise(exception);
        char bytes[UTF8_MAX_LENGTH] = {0};
        if (form.size == 3)
            utf8_encode(character, bytes);
        else
            ordered_unit_write((uint8_t *)bytes, form.size, form.big_endian, character);
        for (int at = 0; at < form.size; at++)
            builder_append_character(&out, (uint8_t)bytes[at]);
    }
    return value_build("Vn", builder_finish(&out), fault->end);
}

static Value pass_surrogate_in(Value exception, const Fault *fault, SurrogateForm form) {
    if (fault->input.length - fault->start < form.size) return reraise(exception);
    const uint8_t *bytes = fault->input.data + fault->start;
    const char *cursor = (const char *)bytes;
    uint32_t character = 0;
    if (form.size != 3)
        character = ordered_unit_read(bytes, form.size, form.big_endian);
    else if (utf8_check((Text){cursor, 3}, true).problem == UTF8_VALID)
        character = utf8_next(&cursor);
    if (!unicode_is_surrogate(character)) return reraise(exception);
    return value_build("Vn", str_from_character(character), fault->start + form.size);
}

static Value handle_surrogatepass(Value self, const Arg *args) {
    Value exception = args[0].value;
    Fault fault;
    if (!read_fault(exception, ENCODING | DECODING, &fault)) return FAILURE;
    Value encoding = ((UnicodeException *)exception)->encoding;
    if (!encoding || !is_str(encoding))
        return raise_error(TypeError, "encoding attribute must be unicode");
    const char *name = str_utf8(encoding, NULL);
    if (!name) return FAILURE;
    SurrogateForm form = surrogate_form(name);
    if (form.size == 0) return reraise(exception);
    return (fault.activity == ENCODING ? pass_surrogates_out : pass_surrogate_in)(exception, &fault,
                                                                                  form);
}

const NativeDef standard_error_handlers[] = {
    {"strict_errors(exc, /)", handle_strict, "Raise the exception."},
    {"ignore_errors(exc, /)", handle_ignore, "Leave out what cannot be converted."},
    {"replace_errors(exc, /)", handle_replace, "Put a marker for what cannot be converted."},
    {"xmlcharrefreplace_errors(exc, /)", handle_xmlcharrefreplace, "Write character references."},
    {"backslashreplace_errors(exc, /)", handle_backslashreplace, "Write backslash escapes."},
    {"namereplace_errors(exc, /)", handle_namereplace, "Write the characters' names as escapes."},
    {"surrogatepass(exc, /)", handle_surrogatepass, "Let lone surrogates through."},
    {"surrogateescape(exc, /)", handle_surrogateescape, "Carry faulty bytes as lone surrogates."},
    {0},
};
