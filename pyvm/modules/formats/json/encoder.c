/* Encoding JSON, straight into one string. */
#include "lib/base/ascii.h"
#include "lib/number/format.h"
#include "lib/unicode/surrogates.h"
#include "pyvm/modules/formats/json/json.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/core/native/bound_call.h"

static ALWAYS_INLINE char *write_coded_escape(char *target, uint32_t code) {
    *target++ = '\\';
    *target++ = 'u';
#pragma GCC unroll 4
    for (int shift = 12; shift >= 0; shift -= 4)
        *target++ = HEX_DIGITS[code >> shift & 15];
    return target;
}

static ALWAYS_INLINE char *write_escape(char *target, uint32_t character) {
    static const char letters[128] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                      ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    if (character < sizeof letters && letters[character]) {
        *target++ = '\\';
        *target++ = letters[character];
        return target;
    }
    if (character <= CEILING_BMP) return write_coded_escape(target, character);
    return write_coded_escape(write_coded_escape(target, high_surrogate_of(character)),
                              low_surrogate_of(character));
}

/* Escapes come in clusters, so a stretch of ASCII output from one on is made a character at a time.
 * Returns where it ends. */
static ALWAYS_INLINE ssize_t append_stretch(Builder *out, Span text, ssize_t index,
                                            bool only_ascii) {
    enum { STRETCH = 32, LONGEST_ESCAPE = 12 };
    char storage[STRETCH * LONGEST_ESCAPE], *target = storage;
    for (ssize_t end = text.length - index < STRETCH ? text.length : index + STRETCH; index < end;
         index++) {
        uint32_t character = span_at(text, index);
        if (plain_has(json_plain(true), character))
            *target++ = (char)character;
        else if (only_ascii || character <= '~')
            target = write_escape(target, character);
        else
            break;
    }
    builder_append_span(out, ascii_span(storage, target - storage));
    return index;
}

static NOINLINE void append_escaped(Builder *out, Value string, bool only_ascii) {
    Span text = str_span(string);
    uint32_t ceiling = only_ascii ? CEILING_ASCII : span_storage_ceiling(text);
    builder_append_character(out, '"');
    for (ssize_t start = 0; start < text.length;) {
        ssize_t end = span_skip_plain(text, start, json_plain(only_ascii));
        builder_append_under(out, span_slice(text, start, end), ceiling);
        start = end < text.length ? append_stretch(out, text, end, only_ascii) : end;
    }
    builder_append_character(out, '"');
}

static ALWAYS_INLINE void append_quoted(Builder *out, Value string, bool only_ascii) {
    ssize_t length = str_length(string);
    if (!as_str(string)->is_ascii || !str_is_narrow_and_plain(string, json_plain(true))) {
        append_escaped(out, string, only_ascii);
    } else if (builder_reserve(out, length + 2, 0)) {
        int width = out->width;
        uint8_t *target = builder_end(out);
        out->length += length + 2;
        unit_write(target, width, 0, '"');
        span_copy(target + width, width, ascii_span((const char *)as_str(string)->data, length));
        unit_write(target, width, length + 1, '"');
    }
}

static Value quote(Value string, bool only_ascii) {
    if (!json_check_string(string)) return FAILURE;
    STR_BUILDER(out);
    append_quoted(&out, string, only_ascii);
    return builder_finish(&out);
}

Value json_quote(Value module, const Arg *args) {
    return quote(args[0].value, false);
}

Value json_quote_ascii(Value module, const Arg *args) {
    return quote(args[0].value, true);
}

typedef struct Encoder {
    Object header;
    Value markers; /* a dict, or None not to look for cycles */
    Value fallback, quote, indent, key_separator, item_separator;
    bool sort_keys, skip_keys, allow_nan;
    NativeBody native_quote; /* the body of `quote` if that is a built-in function */
} Encoder;

/* The outermost containers are checked for cycles by a scan, and deeper ones in `markers`. */
enum { SCANNED_DEPTH = 16 };

typedef struct Writer {
    const Encoder *encoder;
    Builder *out;
    ssize_t level; /* of indentation */
    int depth;
    Value open[SCANNED_DEPTH];
} Writer;

static bool write_value(Writer *writer, Value value);

static bool write_string(Writer *writer, Value string) {
    NativeBody body = writer->encoder->native_quote;
    if (body == json_quote || body == json_quote_ascii) {
        append_quoted(writer->out, string, body == json_quote_ascii);
        return true;
    }
    OWNED Value quoted = value_call(writer->encoder->quote, ARGUMENTS(string));
    if (quoted && !is_str(quoted))
        return raise_error(TypeError, "encoder() must return a string, not %T", quoted);
    return builder_append_steal(writer->out, take(&quoted));
}

static bool write_float(Writer *writer, Value value) {
    double number = float_value(value);
    if (isfinite(number)) {
        char storage[64];
        SCOPED_BUFFER text = BUFFER_OVER(storage);
        real_repr(&text, number);
        builder_append_span(writer->out, ascii_span(text.data, (ssize_t)text.length));
        return true;
    }
    if (!writer->encoder->allow_nan)
        return raise_error(ValueError, "Out of range float values are not JSON compliant: %R",
                           value);
    const char *infinity = number > 0 ? "Infinity" : "-Infinity";
    builder_append_ascii(writer->out, isnan(number) ? "NaN" : infinity);
    return true;
}

static bool is_unquoted_scalar(Value value) {
    return value == NONE || has_type_flag(value, TYPE_IS_INT | TYPE_IS_FLOAT);
}

static bool write_unquoted_scalar(Writer *writer, Value value) {
    if (is_small_int(value))
        builder_append_integer(writer->out, small_int_value(value));
    else if (value == NONE)
        builder_append_ascii(writer->out, "null");
    else if (is_bool(value))
        builder_append_ascii(writer->out, value == TRUE ? "true" : "false");
    else if (is_float(value))
        return write_float(writer, value);
    else
        return builder_append_steal(writer->out, int_to_str(value, 10));
    return true;
}

static ALWAYS_INLINE void break_line(Writer *writer) {
    Value indent = writer->encoder->indent;
    if (indent == NONE) return;
    builder_append_character(writer->out, '\n');
    for (ssize_t level = 0; level < writer->level && str_length(indent) && !writer->out->failed;
         level++)
        builder_append_str(writer->out, indent);
}

/* What stands before each item: the opening bracket or a separator. */
static ALWAYS_INLINE void begin_item(Writer *writer, bool *is_first, char opening) {
    if (*is_first) {
        builder_append_character(writer->out, (uint32_t)opening);
        writer->level++;
    } else {
        builder_append_str(writer->out, writer->encoder->item_separator);
    }
    *is_first = false;
    break_line(writer);
}

static void end_items(Writer *writer, bool is_empty, const char *brackets) {
    if (is_empty) {
        builder_append_ascii(writer->out, brackets);
        return;
    }
    writer->level--;
    break_line(writer);
    builder_append_character(writer->out, (uint32_t)brackets[1]);
}

static bool write_array(Writer *writer, Value sequence) {
    OWNED Value items = sequence_from_iterable(sequence, NULL);
    if (!items) return false;
    bool is_first = true;
    for (ssize_t index = 0; index < sequence_length(items); index++) {
        OWNED Value item = retain(sequence_items(items)[index]);
        begin_item(writer, &is_first, '[');
        if (!write_value(writer, item)) return false;
    }
    end_items(writer, is_first, "[]");
    return true;
}

static bool write_member(Writer *writer, bool *is_first, DictEntry member) {
    OWNED Value key = retain(member.key);
    OWNED Value value = retain(member.value);
    if (!is_str(key) && !is_unquoted_scalar(key))
        return writer->encoder->skip_keys ||
               raise_error(TypeError, "keys must be str, int, float, bool or None, not %s",
                           type_short_name(type_of(key)));
    begin_item(writer, is_first, '{');
    if (is_str(key)) {
        if (!write_string(writer, key)) return false;
    } else {
        builder_append_character(writer->out, '"');
        if (!write_unquoted_scalar(writer, key)) return false;
        builder_append_character(writer->out, '"');
    }
    builder_append_str(writer->out, writer->encoder->key_separator);
    return write_value(writer, value);
}

static bool write_listed_members(Writer *writer, bool *is_first, Value dict) {
    OWNED Value view = value_call_method(dict, NAME(items), NO_ARGUMENTS);
    OWNED Value pairs = view ? list_from_iterable(view) : FAILURE;
    if (!pairs || (writer->encoder->sort_keys && !list_sort(pairs, NULL, false))) return false;
    for (ssize_t index = 0; index < list_length(pairs); index++) {
        Value pair = list_peek(pairs, index);
        if (!is_tuple(pair) || tuple_length(pair) != 2)
            return raise_error(ValueError, "items must return 2-tuples");
        if (!write_member(writer, is_first, (DictEntry){tuple_peek(pair, 0), tuple_peek(pair, 1)}))
            return false;
    }
    return true;
}

static bool write_object(Writer *writer, Value dict) {
    bool is_first = true;
    if (has_type(dict, &dict_type) && !writer->encoder->sort_keys) {
        DictEntry member;
        for (ssize_t position = 0; dict_next(dict, &position, &member);)
            if (!write_member(writer, &is_first, member)) return false;
    } else if (dict_length(dict) > 0 && !write_listed_members(writer, &is_first, dict)) {
        return false;
    }
    end_items(writer, is_first, "{}");
    return true;
}

static bool write_substitute(Writer *writer, Value value) {
    OWNED Value substitute = value_call(writer->encoder->fallback, ARGUMENTS(value));
    return substitute && write_value(writer, substitute);
}

static Value marker_of(Value value) {
    return small_int((int64_t)value_bits(value));
}

static bool enter(Writer *writer, Value value) {
    Value markers = writer->encoder->markers;
    if (!json_can_descend(writer->depth, " while encoding a JSON object")) return false;
    if (markers == NONE) return true;
    int is_open = 0;
    if (writer->depth < SCANNED_DEPTH) {
        for (int depth = 0; depth < writer->depth; depth++)
            is_open |= writer->open[depth] == value;
        writer->open[writer->depth] = value;
    } else {
        is_open = dict_contains(markers, marker_of(value));
        if (is_open < 0 || !dict_set(markers, marker_of(value), value)) return false;
    }
    return !is_open || raise_error(ValueError, "Circular reference detected");
}

static bool leave(Writer *writer, Value value) {
    Value markers = writer->encoder->markers;
    return writer->depth < SCANNED_DEPTH || markers == NONE ||
           dict_delete(markers, marker_of(value));
}

static bool write_value(Writer *writer, Value value) {
    if (UNLIKELY(writer->out->failed)) return raise_memory_error();
    if (is_str(value)) return write_string(writer, value);
    if (is_unquoted_scalar(value)) return write_unquoted_scalar(writer, value);
    if (!enter(writer, value)) return false;
    writer->depth++;
    bool written;
    if (has_type_flag(value, TYPE_IS_LIST | TYPE_IS_TUPLE))
        written = write_array(writer, value);
    else
        written = is_dict(value) ? write_object(writer, value) : write_substitute(writer, value);
    writer->depth--;
    return written && leave(writer, value);
}

static Value encoder_encode(Value self, const Arg *args) {
    STR_BUILDER(out);
    Writer writer = {(Encoder *)self, &out, args[1].integer};
    if (!write_value(&writer, args[0].value)) return FAILURE;
    Value text = builder_finish(&out);
    return text ? tuple_from_array_steal(&text, 1) : FAILURE;
}

static Value encoder_call(Value self, const Call *call) {
    return BIND_AND_CALL("_iterencode(obj, _current_indent_level: int32)", encoder_encode, self,
                         call);
}

static Value encoder_create(Value type, const Arg *args) {
    Value markers = args[0].value, quote_function = args[2].value, indent = args[3].value;
    if (markers != NONE && !is_dict(markers))
        return raise_error(TypeError, "make_encoder() argument 1 must be dict or None, not %T",
                           markers);
    if (indent != NONE && !is_str(indent))
        return raise_error(TypeError, "make_encoder() argument 4 must be str or None, not %T",
                           indent);
    Encoder *encoder = object_new(as_type(type));
    if (!encoder) return FAILURE;
    Value *fields = &encoder->markers;
    for (ssize_t index = 0; index <= &encoder->item_separator - fields; index++)
        fields[index] = retain(args[index].value);
    encoder->sort_keys = args[6].truth;
    encoder->skip_keys = args[7].truth;
    encoder->allow_nan = args[8].truth;
    if (has_type(quote_function, &native_function_type))
        encoder->native_quote = ((NativeFunction *)quote_function)->native->body;
    return as_value(encoder);
}

static const NativeDef encoder_methods[] = {
    {"__new__(markers, default, encoder, indent, key_separator: str, item_separator: str, "
     "sort_keys: bool, skipkeys: bool, allow_nan: bool)",
     encoder_create},
    {0},
};

static const MemberDef encoder_members[] = {
    {"markers", offsetof(Encoder, markers)},
    {"default", offsetof(Encoder, fallback)},
    {"encoder", offsetof(Encoder, quote)},
    {"indent", offsetof(Encoder, indent)},
    {"key_separator", offsetof(Encoder, key_separator)},
    {"item_separator", offsetof(Encoder, item_separator)},
    {"sort_keys", offsetof(Encoder, sort_keys), MEMBER_BOOL},
    {"skipkeys", offsetof(Encoder, skip_keys), MEMBER_BOOL},
    {0},
};

DEFINE_TYPE(json_encoder_type) = {
    TYPE_HEADER("_json.Encoder"),
    .doc = "A callable that encodes a value as JSON, and returns the pieces of the text.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Encoder),
    .references = FIELDS(Encoder, markers, item_separator),
    .call = encoder_call,
    .methods = encoder_methods,
    .members = encoder_members,
};
