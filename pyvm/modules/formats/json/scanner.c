/* Decoding JSON. A str ends with a zero that no rule accepts, so most steps check no bounds. The
 * items of open arrays and objects wait on one stack, so each is made once at its exact size. */
#include "lib/number/parse.h"
#include "lib/unicode/surrogates.h"
#include "pyvm/modules/formats/json/json.h"
#include "pyvm/objects/containers/value_stack.h"
#include "pyvm/objects/core/native/bound_call.h"
#include "pyvm/objects/text/builder.h"
#include "pyvm/objects/text/recent.h"

typedef struct Scanner {
    Object header;
    Value object_hook, object_pairs_hook, parse_float, parse_int, parse_constant;
    bool strict;
} Scanner;

typedef struct Reader {
    const uint8_t *data;
    int width, depth;
    ssize_t index, length;
    Value document;
    const Scanner *scanner;
    bool strict;
    ValueStack pending;
} Reader;

static Reader reader_start(Value document, ssize_t index, bool strict) {
    return (Reader){as_str(document)->data,         as_str(document)->width, .index = index,
                    .length = str_length(document), .document = document,    .strict = strict};
}

static void reader_end(Reader *reader) {
    value_stack_free(&reader->pending);
}

static ALWAYS_INLINE uint32_t character_at(const Reader *reader, ssize_t index) {
    return LIKELY(reader->width == 1) ? reader->data[index]
                                      : unit_read(reader->data, reader->width, index);
}

static Span part(const Reader *reader, ssize_t start, ssize_t end) {
    return span_slice(str_span(reader->document), start, end);
}

static COLD void *raise_at(const Reader *reader, const char *message, ssize_t index) {
    OWNED Value class = import_attribute("json.decoder", "JSONDecodeError");
    OWNED Value arguments = class ? value_build("svn", message, reader->document, index) : FAILURE;
    OWNED Value error = arguments ? value_call_unpacked(class, arguments, NULL) : FAILURE;
    if (!error) return FAILURE;
    if (is_exception(error)) return raise_exception_steal(take(&error));
    return raise_error(TypeError, "exceptions must derive from BaseException");
}

/* Returns the character that it stops at. */
static ALWAYS_INLINE uint32_t skip_space(Reader *reader) {
    for (;; reader->index++) {
        uint32_t character = character_at(reader, reader->index);
        if (character > ' ') return character;
        if (character != ' ' && character != '\n' && character != '\r' && character != '\t')
            return character;
    }
}

/* The index of the next quote, backslash or control character, or of the end. */
static ALWAYS_INLINE ssize_t skip_plain(const Reader *reader, ssize_t index) {
    Span document = {reader->data, reader->length, (uint8_t)reader->width};
    return span_skip_plain(document, index, json_plain(false));
}

/* The number that four hex digits spell, or -1. */
static ALWAYS_INLINE int32_t read_hex(const Reader *reader, ssize_t index) {
    int32_t code = 0;
#pragma GCC unroll 4
    for (int place = 0; place < 4; place++) {
        uint32_t character = character_at(reader, index + place);
        unsigned digit = character < 128 ? digit_value((char)character) : 16;
        if (digit >= 16) return -1;
        code = code * 16 + (int32_t)digit;
    }
    return code;
}

/* At the u of an escape. Joins a pair of surrogates. */
static bool read_coded_escape(Reader *reader, Builder *out) {
    ssize_t index = reader->index;
    int32_t code = read_hex(reader, index + 1);
    if (code < 0) return raise_at(reader, "Invalid \\uXXXX escape", index);
    reader->index = index += 5;
    if (is_high_surrogate((uint32_t)code) && character_at(reader, index) == '\\' &&
        character_at(reader, index + 1) == 'u') {
        int32_t low = read_hex(reader, index + 2);
        if (is_low_surrogate((uint32_t)low)) {
            code = (int32_t)surrogates_joined((uint32_t)code, (uint32_t)low);
            reader->index += 6;
        }
    }
    builder_append_character(out, (uint32_t)code);
    return true;
}

/* Just after a backslash. */
static bool read_escape(Reader *reader, Builder *out) {
    static const char meanings[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    uint32_t letter = character_at(reader, reader->index);
    if (letter == 'u') return read_coded_escape(reader, out);
    if (letter >= sizeof meanings || !meanings[letter])
        return raise_at(reader, "Invalid \\escape", reader->index - 1);
    builder_append_character(out, (uint32_t)meanings[letter]);
    reader->index++;
    return true;
}

static NOINLINE Value read_escaped_string(Reader *reader) {
    ssize_t opening = reader->index - 1, length = str_length(reader->document);
    STR_BUILDER(out);
    for (;;) {
        ssize_t end = reader->index;
        if (character_at(reader, end) != '\\') {
            end = skip_plain(reader, end);
            builder_append_span(&out, part(reader, reader->index, end));
        }
        uint32_t character = character_at(reader, end);
        reader->index = end + 1;
        if (character == '"') return builder_finish(&out);
        if (end + (character == '\\') >= length)
            return raise_at(reader, "Unterminated string starting at", opening);
        if (character == '\\') {
            if (!read_escape(reader, &out)) return FAILURE;
        } else if (reader->strict) {
            return raise_at(reader, "Invalid control character at", end);
        } else {
            builder_append_character(&out, character);
        }
    }
}

/* Just after the opening quote. */
static Value read_string(Reader *reader) {
    ssize_t start = reader->index, end = skip_plain(reader, start);
    if (character_at(reader, end) != '"') return read_escaped_string(reader);
    reader->index = end + 1;
    return span_value(part(reader, start, end));
}

/* Keys are interned, so records share them and a program's literals find them by identity. */
static Value read_key(Reader *reader) {
    ssize_t start = reader->index, end = skip_plain(reader, start);
    if (character_at(reader, end) != '"') return str_intern_steal(read_string(reader));
    reader->index = end + 1;
    return span_intern(part(reader, start, end));
}

static Value read_value(Reader *reader);

/* After an item: 1 if another follows, 0 after the closing bracket, or -1 on failure. */
static ALWAYS_INLINE int read_separator(Reader *reader, uint32_t closing, const char *trailing) {
    uint32_t character = skip_space(reader);
    ssize_t place = reader->index++;
    if (character == closing) return 0;
    if (character == ',' && skip_space(reader) != closing) return 1;
    raise_at(reader, character == ',' ? trailing : "Expecting ',' delimiter", place);
    return -1;
}

static Value read_array(Reader *reader) {
    ssize_t base = reader->pending.count;
    int more = skip_space(reader) != ']';
    reader->index += !more;
    while (more) {
        if (!value_stack_push_steal(&reader->pending, read_value(reader))) return FAILURE;
        more = read_separator(reader, ']', "Illegal trailing comma before end of array");
        if (more < 0) return FAILURE;
    }
    ssize_t count = reader->pending.count - base;
    reader->pending.count = base;
    return count ? list_from_array_steal(reader->pending.items + base, count) : list_new(0);
}

static bool read_member(Reader *reader) {
    if (character_at(reader, reader->index) != '"')
        return raise_at(reader, "Expecting property name enclosed in double quotes", reader->index);
    reader->index++;
    if (!value_stack_push_steal(&reader->pending, read_key(reader))) return false;
    if (skip_space(reader) != ':')
        return raise_at(reader, "Expecting ':' delimiter", reader->index);
    reader->index++;
    skip_space(reader);
    return value_stack_push_steal(&reader->pending, read_value(reader));
}

static Value make_object(const Scanner *scanner, const Value *members, ssize_t count) {
    if (scanner->object_pairs_hook == NONE) {
        OWNED Value dict = count ? dict_from_pairs(members, count) : dict_new();
        if (!dict || scanner->object_hook == NONE) return take(&dict);
        return value_call(scanner->object_hook, ARGUMENTS(dict));
    }
    OWNED Value pairs = list_new(count);
    for (ssize_t index = 0; pairs && index < count; index++)
        if (!list_append_steal(pairs, tuple_from_array(members + 2 * index, 2))) return FAILURE;
    return pairs ? value_call(scanner->object_pairs_hook, ARGUMENTS(pairs)) : FAILURE;
}

static Value read_object(Reader *reader) {
    ssize_t base = reader->pending.count;
    if (skip_space(reader) == '}') {
        reader->index++;
        return make_object(reader->scanner, NULL, 0);
    }
    for (int more = 1; more;) {
        if (!read_member(reader)) return FAILURE;
        more = read_separator(reader, '}', "Illegal trailing comma before end of object");
        if (more < 0) return FAILURE;
    }
    ssize_t count = reader->pending.count - base;
    Value object = make_object(reader->scanner, reader->pending.items + base, count / 2);
    value_stack_drop(&reader->pending, count);
    return object;
}

static ALWAYS_INLINE bool is_digit_at(const Reader *reader, ssize_t index) {
    return character_at(reader, index) - '0' < 10;
}

static ssize_t skip_digits(const Reader *reader, ssize_t index) {
    while (is_digit_at(reader, index))
        index++;
    return index;
}

/* The end of any fraction and exponent that follow the digits of an integer. */
static ssize_t skip_real_part(const Reader *reader, ssize_t index) {
    if (character_at(reader, index) == '.' && is_digit_at(reader, index + 1))
        index = skip_digits(reader, index + 1);
    if (!ascii_matches((int)character_at(reader, index), 'e')) return index;
    uint32_t sign = character_at(reader, index + 1);
    ssize_t digits = index + 1 + (sign == '+' || sign == '-');
    return is_digit_at(reader, digits) ? skip_digits(reader, digits) : index;
}

static Value convert(Value function, Span spelling) {
    char digits[64];
    if (function == as_value(&float_type) && spelling.length <= (ssize_t)sizeof digits) {
        double number;
        span_copy(digits, 1, spelling);
        real_parse_prefix((Text){digits, (size_t)spelling.length}, &number);
        return float_from(number);
    }
    OWNED Value text = span_value(spelling);
    return text ? value_call(function, ARGUMENTS(text)) : FAILURE;
}

/* The json package turns this into its own error. */
static Value raise_no_value(const Reader *reader) {
    return raise_with(StopIteration, small_int(reader->index));
}

static Value read_number(Reader *reader) {
    enum { DIGITS_THAT_FIT = 18 };
    ssize_t start = reader->index, first = start + (character_at(reader, start) == '-'),
            end = first;
    if (!is_digit_at(reader, first)) return raise_no_value(reader);
    uint64_t size = 0;
    do
        size = size * 10 + (character_at(reader, end++) - '0');
    while (character_at(reader, first) != '0' && is_digit_at(reader, end));
    reader->index = skip_real_part(reader, end);
    if (reader->index > end)
        return convert(reader->scanner->parse_float, part(reader, start, reader->index));
    if (reader->scanner->parse_int != as_value(&int_type) || end - first > DIGITS_THAT_FIT)
        return convert(reader->scanner->parse_int, part(reader, start, end));
    return small_int(first > start ? -(int64_t)size : (int64_t)size);
}

/* A word stands for `meaning`, or if that is NULL for what parse_constant makes of it. */
static ALWAYS_INLINE Value read_word(Reader *reader, const char *word, Value meaning) {
    ssize_t start = reader->index, end = start;
    for (; *word; word++, end++)
        if (character_at(reader, end) != (uint32_t)*word) return raise_no_value(reader);
    reader->index = end;
    return meaning ? meaning : convert(reader->scanner->parse_constant, part(reader, start, end));
}

static ALWAYS_INLINE Value read_nested(Reader *reader, Value (*read)(Reader *), const char *where) {
    if (!json_can_descend(reader->depth, where)) return FAILURE;
    reader->index++;
    reader->depth++;
    Value value = read(reader);
    reader->depth--;
    return value;
}

static Value read_value(Reader *reader) {
    switch (character_at(reader, reader->index)) {
    case '"': reader->index++; return read_string(reader);
    case '{':
        return read_nested(reader, read_object,
                           " while decoding a JSON object from a unicode string");
    case '[':
        return read_nested(reader, read_array,
                           " while decoding a JSON array from a unicode string");
    case 'n': return read_word(reader, "null", NONE);
    case 't': return read_word(reader, "true", TRUE);
    case 'f': return read_word(reader, "false", FALSE);
    case 'N': return read_word(reader, "NaN", NULL);
    case 'I': return read_word(reader, "Infinity", NULL);
    case '-':
        if (character_at(reader, reader->index + 1) == 'I')
            return read_word(reader, "-Infinity", NULL);
        return read_number(reader);
    default: return read_number(reader);
    }
}

bool json_check_string(Value value) {
    return is_str(value) ||
           raise_error(TypeError, "first argument must be a string, not %T", value);
}

Value json_scan_string(Value module, const Arg *args) {
    Value document = args[0].value;
    if (!json_check_string(document)) return FAILURE;
    if (args[1].integer < 0 || args[1].integer > str_length(document))
        return raise_error(ValueError, "end is out of bounds");
    Reader reader = reader_start(document, args[1].integer, args[2].truth);
    Value string = read_string(&reader);
    return tuple_pair_steal(string, small_int(reader.index));
}

static Value scanner_scan(Value self, const Arg *args) {
    Value document = args[0].value;
    if (!json_check_string(document)) return FAILURE;
    if (args[1].integer < 0) return raise_error(ValueError, "idx cannot be negative");
    if (args[1].integer >= str_length(document)) {
        OWNED Value index = int_from(args[1].integer);
        return index ? raise_with(StopIteration, index) : FAILURE;
    }
    __attribute__((cleanup(reader_end))) Reader reader =
        reader_start(document, args[1].integer, ((Scanner *)self)->strict);
    reader.scanner = (Scanner *)self;
    Value value = read_value(&reader);
    return tuple_pair_steal(value, small_int(reader.index));
}

static Value scanner_call(Value self, const Call *call) {
    return BIND_AND_CALL("scan_once(string, idx: index)", scanner_scan, self, call);
}

static Value scanner_create(Value type, const Arg *args) {
    const Value names[] = {NAME(object_hook), NAME(object_pairs_hook), NAME(parse_float),
                           NAME(parse_int), NAME(parse_constant)};
    OWNED Value strict = value_get_attribute(args[0].value, NAME(strict));
    int is_strict = strict ? value_truth(strict) : -1;
    OWNED Scanner *scanner = is_strict < 0 ? NULL : object_new(as_type(type));
    if (!scanner) return FAILURE;
    scanner->strict = is_strict;
    Value *hooks = &scanner->object_hook;
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (!(hooks[index] = value_get_attribute(args[0].value, names[index]))) return FAILURE;
    return as_value(take(&scanner));
}

static const NativeDef scanner_methods[] = {
    {"__new__(context)", scanner_create},
    {0},
};

static const MemberDef scanner_members[] = {
    {"strict", offsetof(Scanner, strict), MEMBER_BOOL},
    {"object_hook", offsetof(Scanner, object_hook)},
    {"object_pairs_hook", offsetof(Scanner, object_pairs_hook)},
    {"parse_float", offsetof(Scanner, parse_float)},
    {"parse_int", offsetof(Scanner, parse_int)},
    {"parse_constant", offsetof(Scanner, parse_constant)},
    {0},
};

DEFINE_TYPE(json_scanner_type) = {
    TYPE_HEADER("_json.Scanner"),
    .doc = "A callable that decodes the JSON value at an index, and says where it ends.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Scanner),
    .references = FIELDS(Scanner, object_hook, parse_constant),
    .call = scanner_call,
    .methods = scanner_methods,
    .members = scanner_members,
};
