/* str.maketrans and str.translate. */
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/text/shared/methods.h"

static bool add_entry(Value table, Value key, Value value) {
    if (is_int(key)) return dict_set(table, key, value);
    if (!is_str(key))
        return raise_error(TypeError, "keys in translate table must be strings or integers");
    if (str_length(key) != 1)
        return raise_error(ValueError, "string keys in translate table must be of length 1");
    return dict_set(table, small_int(str_character(key, 0)), value);
}

static bool fill_from_dict(Value table, Value dict) {
    if (!has_type(dict, &dict_type))
        return raise_error(TypeError,
                           "if you give only one argument to maketrans it must be a dict");
    DictEntry entry;
    for (ssize_t position = 0; dict_next(dict, &position, &entry);) {
        OWNED Value key = retain(entry.key);
        OWNED Value value = retain(entry.value);
        if (!add_entry(table, key, value)) return false;
    }
    return true;
}

static bool fill_from_strings(Value table, Value from, Value to, Value deleted) {
    if (!is_str(from))
        return raise_error(
            TypeError, "first maketrans argument must be a string if there is a second argument");
    if (str_length(from) != str_length(to))
        return raise_error(ValueError, "the first two maketrans arguments must have equal length");
    for (ssize_t index = 0; index < str_length(from); index++) {
        if (!dict_set(table, small_int(str_character(from, index)),
                      small_int(str_character(to, index))))
            return false;
    }
    for (ssize_t index = 0; deleted && index < str_length(deleted); index++) {
        if (!dict_set(table, small_int(str_character(deleted, index)), NONE)) return false;
    }
    return true;
}

Value str_maketrans(Value self, const Arg *args) {
    OWNED Value table = dict_new();
    if (!table) return FAILURE;
    bool filled = args[1].value
                      ? fill_from_strings(table, args[0].value, args[1].value, args[2].value)
                      : fill_from_dict(table, args[0].value);
    return filled ? take(&table) : FAILURE;
}

/* A small int that is a character, a str or None. */
static Value translation_of(Value table, uint32_t character) {
    Value key = small_int(character);
    OWNED Value found = has_type(table, &dict_type) ? retain_optional(dict_peek(table, key))
                                                    : value_get_item(table, key);
    if (!found) return !error_pending() || error_catch(LookupError) ? key : FAILURE;
    if (found == NONE || is_str(found)) return take(&found);
    if (!is_int(found))
        return raise_error(TypeError, "character mapping must return integer, None or str");
    int64_t code;
    if (!int_fits_int64(found, &code) || code < 0 || code > CEILING_UNICODE)
        return raise_error(ValueError, "character mapping must be in range(0x110000)");
    return small_int(code);
}

/* Each ASCII character that becomes one ASCII character, or none, is looked up only once. */
enum { NOT_KNOWN = 0xFF, DELETED = 0xFE };

static bool append_translation(Builder *out, Value table, uint32_t character, uint8_t *known) {
    OWNED Value found = translation_of(table, character);
    if (!found) return false;
    ssize_t before = out->length;
    if (is_small_int(found))
        builder_append_character(out, (uint32_t)small_int_value(found));
    else if (found != NONE)
        builder_append_str(out, found);
    if (character > CEILING_ASCII || out->length > before + 1) return true;
    uint32_t result = out->length == before ? DELETED : span_at(builder_span(out), before);
    if (out->length == before || result <= CEILING_ASCII) known[character] = (uint8_t)result;
    return true;
}

/* The usual case, with its state in registers. Returns the index of the first other character. */
static ssize_t translate_known(Builder *out, Span span, ssize_t index, const uint8_t *known) {
    if (span.width > 1 || out->width > 1 || !builder_reserve(out, span.length - index, 0))
        return index;
    uint8_t *target = builder_end(out);
    for (const ssize_t length = span.length; index < length; index++) {
        uint8_t result = known[span.data[index]];
        if (LIKELY(result <= CEILING_ASCII))
            *target++ = result;
        else if (result == NOT_KNOWN)
            break;
    }
    out->length = target - out->data;
    return index;
}

/* Most short strings have nothing to translate, which takes no table of known characters to see. */
static bool is_untouched(Span span, Value table) {
    enum { LONGEST = 24 };
    if (span.length > LONGEST || !has_type(table, &dict_type)) return false;
    for (ssize_t index = 0; index < span.length; index++) {
        uint32_t character = span_at(span, index);
        if (dict_search(as_dict(table), small_int(character), character).entry || error_pending())
            return false;
    }
    return true;
}

Value str_translate(Value self, const Arg *args) {
    Span span = str_span(self);
    bool untouched = is_untouched(span, args[0].value);
    if (error_pending()) return FAILURE;
    if (untouched) return str_exact(self);
    uint8_t known[CEILING_LATIN1 + 1];
    memset(known, NOT_KNOWN, sizeof known);
    STR_BUILDER(out);
    for (ssize_t index = 0; index < span.length;
         index = translate_known(&out, span, index + 1, known)) {
        uint32_t character = span_at(span, index);
        uint8_t result = character <= CEILING_ASCII ? known[character] : NOT_KNOWN;
        if (result <= CEILING_ASCII)
            builder_append_character(&out, result);
        else if (result == NOT_KNOWN && !append_translation(&out, args[0].value, character, known))
            return FAILURE;
    }
    return builder_finish(&out);
}
