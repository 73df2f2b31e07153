/* unicodedata. The same functions are the methods of `ucd_3_2_0`, which knows only the characters
 * of Unicode 3.2, though with the properties that they have today. */
#include "lib/unicode/hangul.h"
#include "lib/unicode/names.h"
#include "lib/unicode/normalize.h"
#include "lib/unicode/properties.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/builder.h"
#include "pyvm/objects/text/lanes.h"

enum { LONGEST_NAME = 256, UNASSIGNED = 0x40000, JAMO_BLOCK_SIZE = 256 };

extern Type ucd_type;

static bool is_legacy(Value self) {
    return has_type(self, &ucd_type);
}

/* A character that this database does not know is read as one that no version has assigned. */
static bool read_character(Value self, Value argument, const char *function, uint32_t *character) {
    *character = 0;
    if (!is_str(argument) || str_length(argument) != 1)
        return raise_error(TypeError, "%s must be a unicode character, not %s", function,
                           argument_type_name(argument));
    *character = str_character(argument, 0);
    if (is_legacy(self) && !unicode_has(*character, UNICODE_IN_3_2)) *character = UNASSIGNED;
    return true;
}

static Value fall_back(Value fallback, const char *message) {
    return fallback ? retain(fallback) : raise_error(ValueError, "%s", message);
}

static Value buffer_to_str(const Buffer *buffer) {
    return buffer->failed ? raise_memory_error() : str_from_text(buffer_text(buffer));
}

static Value property_word(Value self, const Arg *args, const char *function,
                           const char *(*word)(uint32_t)) {
    uint32_t character;
    if (!read_character(self, args[0].value, function, &character)) return FAILURE;
    return str_intern_string(word(character));
}

static Value ucd_category(Value self, const Arg *args) {
    return property_word(self, args, "category() argument", unicode_category_name);
}

static Value ucd_bidirectional(Value self, const Arg *args) {
    return property_word(self, args, "bidirectional() argument", unicode_direction_name);
}

static Value ucd_east_asian_width(Value self, const Arg *args) {
    return property_word(self, args, "east_asian_width() argument", unicode_width_name);
}

static Value ucd_combining(Value self, const Arg *args) {
    uint32_t character;
    if (!read_character(self, args[0].value, "combining() argument", &character)) return FAILURE;
    return small_int(unicode_record(character)->combining_class);
}

static Value ucd_mirrored(Value self, const Arg *args) {
    uint32_t character;
    if (!read_character(self, args[0].value, "mirrored() argument", &character)) return FAILURE;
    return small_int(unicode_has(character, UNICODE_MIRRORED));
}

static Value ucd_decimal(Value self, const Arg *args) {
    uint32_t character;
    if (!read_character(self, args[0].value, "decimal() argument 1", &character)) return FAILURE;
    int digit = unicode_decimal(character);
    return digit < 0 ? fall_back(args[1].value, "not a decimal") : small_int(digit);
}

static Value ucd_digit(Value self, const Arg *args) {
    uint32_t character;
    if (!read_character(self, args[0].value, "digit() argument 1", &character)) return FAILURE;
    int digit = unicode_digit(character);
    return digit < 0 ? fall_back(args[1].value, "not a digit") : small_int(digit);
}

static Value ucd_numeric(Value self, const Arg *args) {
    uint32_t character;
    if (!read_character(self, args[0].value, "numeric() argument 1", &character)) return FAILURE;
    if (unicode_has(character, UNICODE_NUMERIC)) return float_from(unicode_numeric(character));
    return fall_back(args[1].value, "not a numeric character");
}

static Value ucd_decomposition(Value self, const Arg *args) {
    uint32_t character;
    if (!read_character(self, args[0].value, "decomposition() argument", &character))
        return FAILURE;
    SCOPED_BUFFER out = {0};
    unicode_append_decomposition(&out, character);
    return buffer_to_str(&out);
}

static Value ucd_name(Value self, const Arg *args) {
    uint32_t character;
    if (!read_character(self, args[0].value, "name() argument 1", &character)) return FAILURE;
    char storage[LONGEST_NAME];
    SCOPED_BUFFER out = BUFFER_OVER(storage);
    return unicode_append_name(&out, character) ? buffer_to_str(&out)
                                                : fall_back(args[1].value, "no such name");
}

/* Unicode 3.2 has no aliases. */
static bool is_legacy_name(Text name, uint32_t character) {
    char storage[LONGEST_NAME];
    SCOPED_BUFFER own = BUFFER_OVER(storage);
    return unicode_has(character, UNICODE_IN_3_2) && unicode_append_name(&own, character) &&
           own.length == name.length && strncasecmp(own.data, name.data, name.length) == 0;
}

static Value ucd_lookup(Value self, const Arg *args) {
    Value argument = args[0].value;
    OWNED Value bytes =
        is_str(argument) ? str_encode(argument, NULL, NULL)
        : value_has_buffer(argument)
            ? bytes_from_object(argument)
            : raise_error(TypeError, "a bytes-like object is required, not '%T'", argument);
    if (!bytes) return FAILURE;
    Text name = {(const char *)as_bytes(bytes)->data, (size_t)as_bytes(bytes)->length};
    if (name.length > LONGEST_NAME) return raise_error(KeyError, "name too long");
    uint32_t found[UNICODE_MAX_SEQUENCE_LENGTH];
    int count = unicode_lookup(name, found) ? 1 : unicode_lookup_sequence(name, found);
    if (count == 0 || (is_legacy(self) && !is_legacy_name(name, found[0])))
        return raise_error(KeyError, "undefined character name '%s'", name.data);
    return span_value((Span){(const uint8_t *)found, count, sizeof *found});
}

/* Whether no form can change the text, as is plain from each character alone. */
static ALWAYS_INLINE bool is_stable(int width, Span span, NormalForm form) {
    if (span.is_ascii || (width == 1 && form == UNICODE_NFC)) return true;
    for (ssize_t index = 0; index < span.length; index++) {
        uint32_t character = unit_read(span.data, width, index);
        if (character > CEILING_ASCII && !unicode_is_stable(character, form)) return false;
    }
    return true;
}

static Value ucd_normalize(Value self, const Arg *args) {
    static const char *const names[] = {[UNICODE_NFD] = "NFD",
                                        [UNICODE_NFC] = "NFC",
                                        [UNICODE_NFKD] = "NFKD",
                                        [UNICODE_NFKC] = "NFKC"};
    Value string = args[1].value;
    size_t form = 0;
    while (form < COUNT_OF(names) && !str_equal_ascii(args[0].value, names[form]))
        form++;
    if (form == COUNT_OF(names) && str_length(string) > 0)
        return raise_error(ValueError, "invalid normalization form");
    if (BY_WIDTH(as_str(string)->width, is_stable, str_span(string), (NormalForm)form))
        return str_exact(string);
    OWNED Value utf8 = str_encode(string, NULL, "surrogatepass");
    if (!utf8) return FAILURE;
    SCOPED_BUFFER out = {0};
    Text text = {(const char *)as_bytes(utf8)->data, (size_t)as_bytes(utf8)->length};
    (is_legacy(self) ? unicode_normalize_3_2 : unicode_normalize)(&out, text, (NormalForm)form);
    return buffer_to_str(&out);
}

static Value ucd_is_normalized(Value self, const Arg *args) {
    OWNED Value normal = ucd_normalize(self, args);
    return normal ? bool_from(str_equal(normal, args[1].value)) : FAILURE;
}

static const NativeDef ucd_functions[] = {
    {"bidirectional(chr, /)", ucd_bidirectional, "Return the character's bidirectional class."},
    {"category(chr, /)", ucd_category, "Return the character's general category."},
    {"combining(chr, /)", ucd_combining, "Return the character's combining class."},
    {"decimal(chr, default=?, /)", ucd_decimal, "Return the value of a decimal digit."},
    {"decomposition(chr, /)", ucd_decomposition,
     "Return the character's decomposition, in hexadecimal."},
    {"digit(chr, default=?, /)", ucd_digit, "Return the value of a digit."},
    {"east_asian_width(chr, /)", ucd_east_asian_width, "Return the character's width class."},
    {"is_normalized(form: str, unistr: str, /)", ucd_is_normalized,
     "Tell whether the string is in this normal form."},
    {"lookup(name, /)", ucd_lookup, "Return the character or sequence that has this name."},
    {"mirrored(chr, /)", ucd_mirrored,
     "Return 1 if right-to-left text mirrors the character, or 0."},
    {"name(chr, default=?, /)", ucd_name, "Return the character's name."},
    {"normalize(form: str, unistr: str, /)", ucd_normalize,
     "Return the string in NFC, NFKC, NFD or NFKD."},
    {"numeric(chr, default=?, /)", ucd_numeric, "Return the value of a numeral."},
    {0},
};

static Value legacy_version(Value self) {
    return retain(LITERAL("3.2.0"));
}

static const PropertyDef ucd_properties[] = {
    {"unidata_version", legacy_version},
    {0},
};

DEFINE_TYPE(ucd_type) = {
    TYPE_HEADER("unicodedata.UCD"), .doc = "An earlier version of the character database.",
    .size = sizeof(Object),         .methods = ucd_functions,
    .properties = ucd_properties,
};

static bool unicodedata_initialize(Value module) {
    return module_add_steal(module, "unidata_version", str_from(UNICODE_VERSION)) &&
           module_add_steal(module, "ucd_3_2_0", object_new(&ucd_type));
}

DEFINE_MODULE(unicodedata) = {
    .name = "unicodedata",
    .doc = "The Unicode character database.",
    .functions = ucd_functions,
    .types = (Type *const[]){&ucd_type, NULL},
    .initialize = unicodedata_initialize,
};
