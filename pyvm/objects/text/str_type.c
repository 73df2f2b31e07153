/* str as Python sees it: its slots, its constructor and the methods that bytes does not share. */
#include "lib/constant/repr.h"
#include "lib/unicode/properties.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/text/format.h"
#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/plain.h"
#include "pyvm/objects/text/search.h"
#include "pyvm/objects/text/shared/methods.h"
#include "pyvm/objects/text/storage.h"

static size_t str_measure(Value self) {
    return sizeof(Str) + (size_t)(str_length(self) + 1) * as_str(self)->width;
}

static void str_destroy(Object *object) {
    const Str *self = (Str *)object;
    if (UNLIKELY(self->is_interned | self->has_utf8)) str_forget(as_value(self));
    memory_free(object);
}

static Value str_of_type(Type *type, Value string) {
    if (type == &str_type) return retain(string);
    const Str *source = as_str(string);
    Str *self = object_new_sized(type, str_measure(string));
    if (!self) return FAILURE;
    *self =
        (Str){self->header, source->length, source->width, source->is_ascii, .hash = source->hash};
    memcpy(self->data, source->data, str_measure(string) - sizeof(Str));
    return as_value(self);
}

static Value decode_object(Value object, const char *encoding, const char *errors) {
    if (is_str(object)) return raise_error(TypeError, "decoding str is not supported");
    if (!value_has_buffer(object))
        return raise_error(TypeError, "decoding to str: need a bytes-like object, %T found",
                           object);
    OPERAND(bytes);
    if (!operand_read_buffer(&bytes, object)) return FAILURE;
    return str_decode(bytes.span.data, bytes.span.length, encoding, errors);
}

static Value str_create(Value type, const Arg *args) {
    Value object = args[0].value;
    const char *encoding = args[1].text, *errors = args[2].text;
    OWNED Value string = !object              ? retain(EMPTY_STR)
                         : encoding || errors ? decode_object(object, encoding, errors)
                                              : value_str(object);
    return string ? str_of_type(as_type(type), string) : FAILURE;
}

static Value str_construct(const Call *call) {
    if (call->keywords || call->count < 1) return NOT_IMPLEMENTED;
    if (call->count > 3)
        return raise_error(TypeError, "str expected at most 3 arguments, got %zd", call->count);
    return call->count == 1 ? value_str(call->items[0]) : NOT_IMPLEMENTED;
}

static ALWAYS_INLINE bool needs_escape(uint32_t character, char quote) {
    if (character > CEILING_ASCII) return !unicode_has(character, UNICODE_PRINTABLE);
    return character < ' ' || character == 0x7F || character == '\\' || character == (uint8_t)quote;
}

static ALWAYS_INLINE ssize_t find_escape(int width, Span span, ssize_t at, char quote) {
    const Plain plain = {'~', {'\\', (uint8_t)quote}};
    for (; at + LANES_SIZE <= span.length; at += LANES_SIZE) {
        unsigned odd = plain_exceptions(plain, lanes_load_narrowed(width, span.data + at * width));
        for (; odd; odd &= odd - 1) {
            ssize_t index = at + __builtin_ctz(odd);
            if (needs_escape(unit_read(span.data, width, index), quote)) return index;
        }
    }
    while (at < span.length && !needs_escape(unit_read(span.data, width, at), quote))
        at++;
    return at;
}

static Value str_repr(Value self) {
    Span span = str_span(self);
    bool has_single = span_find_character(span, '\'') >= 0;
    char quote = repr_quote(has_single, has_single && span_find_character(span, '"') >= 0);
    STR_BUILDER(out);
    builder_reserve(&out, span.length + 2, 0);
    builder_append_character(&out, (uint8_t)quote);
    for (ssize_t start = 0, end; start < span.length; start = end + 1) {
        end = BY_WIDTH(span.width, find_escape, span, start, quote);
        builder_append_span(&out, span_slice(span, start, end));
        if (end == span.length) break;
        char storage[32];
        SCOPED_BUFFER escape = BUFFER_OVER(storage);
        repr_append_character(&escape, span_at(span, end), quote, false);
        builder_append_span(&out, ascii_span(escape.data, (ssize_t)escape.length));
    }
    builder_append_character(&out, (uint8_t)quote);
    return builder_finish(&out);
}

static int64_t str_hash_slot(Value self) {
    return str_hash(self);
}

static Value str_compare(Value self, Value other, Relation relation) {
    if (!is_str(other)) return NOT_IMPLEMENTED;
    if (relation_is_equality(relation)) return equality_outcome(relation, str_equal(self, other));
    return bool_from(relation_holds(relation, str_order(self, other)));
}

static Value str_concat_slot(Value self, Value other) {
    if (is_str(other)) return str_concat(self, other);
    return raise_error(TypeError, "can only concatenate str (not \"%T\") to str", other);
}

static Value str_remainder(Value left, Value right) {
    return is_str(left) ? percent_format(left, right) : NOT_IMPLEMENTED;
}

static Value str_iter(Value self) {
    return sequence_iterator_new(
        as_str(self)->is_ascii ? &str_ascii_iterator_type : &str_iterator_type, self);
}

static Value str_encode_method(Value self, const Arg *args) {
    return str_encode(self, args[0].text, args[1].text);
}

static Value str_isidentifier(Value self, const Arg *args) {
    return bool_from(str_is_identifier(self));
}

static Value str_getnewargs(Value self, const Arg *args) {
    return value_build("(V)", span_value(str_span(self)));
}

static Value str_sizeof(Value self, const Arg *args) {
    return int_from((int64_t)str_measure(self));
}

static const NativeDef str_methods[] = {
    {"__new__(object=?, encoding: text = ?, errors: text = ?)", str_create},
    {"casefold()", text_casefold_method, "Return a copy for comparing without regard to case."},
    {"encode(encoding: text = 'utf-8', errors: text = 'strict')", str_encode_method,
     "Return the bytes that the codec makes of the string."},
    {"format(... *args, **kwargs)", str_format_fields,
     "Fill the fields in braces from the arguments."},
    {"format_map(mapping, /)", str_format_map, "Fill the fields in braces from the mapping."},
    {"isdecimal()", text_isdecimal_method, "Tell whether it is not empty and all decimal digits."},
    {"isidentifier()", str_isidentifier, "Tell whether it is spelled as a Python name is."},
    {"isnumeric()", text_isnumeric_method, "Tell whether it is not empty and holds only numerals."},
    {"isprintable()", text_isprintable_method,
     "Tell whether repr() shows every character as it is."},
    {"maketrans(x, y: str = ?, z: str = ?, /)", str_maketrans,
     "Make a table for translate() from a dict, or from x to y and without z.",
     NATIVE_STATIC_METHOD},
    {"translate(table, /)", str_translate,
     "Replace each character with what table has at its code."},
    {"__format__(format_spec: str, /)", str_format_method, "Pad or cut as format_spec says."},
    {"__getnewargs__()", str_getnewargs},
    {"__sizeof__()", str_sizeof, "Return the size of the string in memory, in bytes."},
    SHARED_TEXT_METHODS(TEXT_METHOD_ENTRY, ": str", "", "/, count: index = -1"){0},
};

DEFINE_TYPE(str_type) = {
    TYPE_HEADER("str"),
    .doc = "str(object='') -> str\nstr(bytes_or_buffer[, encoding[, errors]]) -> str\n\n"
           "Immutable Unicode text: the text form of an object, or decoded bytes.",
    .flags = TYPE_BASE | TYPE_IS_STR | TYPE_MATCH_SELF,
    .size = sizeof(Str),
    .measure = str_measure,
    .dispose = str_forget,
    .destroy = str_destroy,
    .repr = str_repr,
    .str = str_exact,
    .hash = str_hash_slot,
    .compare = str_compare,
    .iter = str_iter,
    .binary = {[OPERATOR_REMAINDER] = str_remainder},
    .length = text_length,
    .get_item = text_get_item,
    .contains = text_contains,
    .concat = str_concat_slot,
    .repeat = text_repeat,
    .construct = str_construct,
    .methods = str_methods,
};
