/* str.format and str.format_map. */
#include "pyvm/objects/text/format/fields.h"

#include "pyvm/objects/text/format/spec.h"
#include "pyvm/objects/text/recent.h"

/* A field's spec may hold fields, and theirs may not. */
enum { MAX_NESTING = 2 };

static ALWAYS_INLINE Span take_front(Span *rest, ssize_t length, ssize_t skipped) {
    Span front = span_slice(*rest, 0, length);
    *rest = span_slice(*rest, length + skipped, rest->length);
    return front;
}

static ALWAYS_INLINE ssize_t find_either(Span text, ssize_t at, char first, char second) {
    while (at < text.length && span_at(text, at) != (uint8_t)first &&
           span_at(text, at) != (uint8_t)second)
        at++;
    return at;
}

static bool take_spec(Span *rest, TemplatePiece *piece) {
    ssize_t depth = 1;
    for (ssize_t at = 0; (at = find_either(*rest, at, '{', '}')) < rest->length; at++) {
        if (span_at(*rest, at) == '{') {
            piece->spec_has_fields = true;
            depth++;
        } else if (--depth == 0) {
            piece->spec = take_front(rest, at, 1);
            return true;
        }
    }
    return raise_error(ValueError, "unmatched '{' in format spec");
}

static bool take_conversion(Span *rest, TemplatePiece *piece) {
    if (rest->length == 0)
        return raise_error(ValueError, "end of string while looking for conversion specifier");
    piece->conversion = span_at(take_front(rest, 1, 0), 0);
    uint32_t next = rest->length > 0 ? span_at(take_front(rest, 1, 0), 0) : ':';
    if (next == '}') return true;
    return next == ':' ? take_spec(rest, piece)
                       : raise_error(ValueError, "expected ':' after conversion specifier") != NULL;
}

static bool take_field(Span *rest, TemplatePiece *piece) {
    for (ssize_t at = 0; at < rest->length; at++) {
        uint32_t character = span_at(*rest, at);
        if (character == '{') return raise_error(ValueError, "unexpected '{' in field name");
        if (character == '[') at = find_either(*rest, at, ']', ']');
        if (character != '}' && character != ':' && character != '!') continue;
        piece->name = take_front(rest, at, 1);
        return character == '}' || (character == ':' ? take_spec : take_conversion)(rest, piece);
    }
    return raise_error(ValueError, "expected '}' before end of string");
}

bool template_take_piece(Span *rest, TemplatePiece *piece) {
    *piece = (TemplatePiece){.spec = span_slice(*rest, 0, 0)};
    ssize_t at = find_either(*rest, 0, '{', '}');
    if (at == rest->length) {
        piece->literal = take_front(rest, at, 0);
        return true;
    }
    uint32_t brace = span_at(*rest, at);
    bool is_last = at + 1 == rest->length, doubled = !is_last && span_at(*rest, at + 1) == brace;
    if (!doubled && (brace == '}' || is_last))
        return raise_error(ValueError, "Single '%c' encountered in format string", brace);
    piece->literal = take_front(rest, at + doubled, 1);
    piece->has_field = !doubled;
    return doubled || take_field(rest, piece);
}

static bool read_index(NamePart *part) {
    ssize_t end = 0;
    if (!format_read_count(part->text, &end, &part->index)) return false;
    if (end < part->text.length) part->index = -1;
    return true;
}

bool field_name_take_first(Span *rest, NamePart *part) {
    *part = (NamePart){take_front(rest, find_either(*rest, 0, '.', '['), 0), -1};
    return part->text.length == 0 || read_index(part);
}

bool field_name_take_next(Span *rest, NamePart *part) {
    uint32_t opener = span_at(take_front(rest, 1, 0), 0);
    *part = (NamePart){.index = -1, .is_attribute = opener == '.'};
    if (opener == '.') {
        part->text = take_front(rest, find_either(*rest, 0, '.', '['), 0);
    } else if (opener == '[') {
        ssize_t end = find_either(*rest, 0, ']', ']');
        if (end == rest->length) return raise_error(ValueError, "Missing ']' in format string");
        part->text = take_front(rest, end, 1);
        if (!read_index(part)) return false;
    } else {
        return raise_error(ValueError, "Only '.' or '[' may follow ']' in format field specifier");
    }
    return part->text.length > 0 || raise_error(ValueError, "Empty attribute in format string");
}

Value name_part_value(const NamePart *part) {
    return part->index >= 0 ? int_from(part->index) : span_intern(part->text);
}

/* Where the fields' values come from: a call, or else a mapping. */
typedef struct Source {
    const Call *call;
    Value mapping;
    ssize_t automatic_count;
    bool has_manual_index;
} Source;

static Value keyword_argument(const Source *source, Span name) {
    const Call *call = source->call;
    for (ssize_t index = 0; call && call->keywords && index < tuple_length(call->keywords);
         index++) {
        Span keyword = str_span(tuple_peek(call->keywords, index));
        if (keyword.length == name.length && span_matches_at(keyword, 0, name))
            return retain(call->items[call->count + index]);
    }
    OWNED Value key = span_intern(name);
    if (!key) return FAILURE;
    return call ? raise_with(KeyError, key) : value_get_item(source->mapping, key);
}

static Value positional_argument(Source *source, ssize_t index) {
    if (index < 0 && source->has_manual_index)
        return raise_error(
            ValueError,
            "cannot switch from manual field specification to automatic field numbering");
    if (index >= 0 && source->automatic_count > 0)
        return raise_error(
            ValueError,
            "cannot switch from automatic field numbering to manual field specification");
    source->has_manual_index = index >= 0;
    if (index < 0) index = source->automatic_count++;
    if (!source->call) return raise_error(ValueError, "Format string contains positional fields");
    if (index < source->call->count) return retain(source->call->items[index]);
    return raise_error(IndexError, "Replacement index %zd out of range for positional args tuple",
                       index);
}

static Value field_value(Source *source, Span name) {
    if (name.length == 0) return positional_argument(source, -1);
    NamePart part;
    if (!field_name_take_first(&name, &part)) return FAILURE;
    OWNED Value value = part.index < 0 && part.text.length > 0
                            ? keyword_argument(source, part.text)
                            : positional_argument(source, part.index);
    while (value && name.length > 0) {
        OWNED Value key = field_name_take_next(&name, &part) ? name_part_value(&part) : FAILURE;
        if (!key) return FAILURE;
        replace_steal(&value,
                      (part.is_attribute ? value_get_attribute : value_get_item)(value, key));
    }
    return take(&value);
}

static Value convert(Value value, uint32_t conversion) {
    switch (conversion) {
    case 'r': return value_repr(value);
    case 's': return value_str(value);
    case 'a': return value_ascii(value);
    default:
        return raise_error(ValueError,
                           conversion > ' ' && conversion < 0x7F
                               ? "Unknown conversion specifier %c"
                               : "Unknown conversion specifier \\x%x",
                           conversion);
    }
}

static bool append_template(Builder *out, Span template, Source *source, int depth);

static NOINLINE bool append_with_nested_spec(Builder *out, Value value, Span template,
                                             Source *source, int depth) {
    STR_BUILDER(spec);
    if (!append_template(&spec, template, source, depth + 1)) return false;
    if (spec.failed) return raise_memory_error();
    return builder_append_formatted(out, value, builder_span(&spec));
}

static bool append_field(Builder *out, const TemplatePiece *piece, Source *source, int depth) {
    OWNED Value value = field_value(source, piece->name);
    if (value && piece->conversion) replace_steal(&value, convert(value, piece->conversion));
    if (!value) return false;
    if (piece->spec_has_fields)
        return append_with_nested_spec(out, value, piece->spec, source, depth);
    return builder_append_formatted(out, value, piece->spec);
}

static bool append_template(Builder *out, Span template, Source *source, int depth) {
    if (depth == MAX_NESTING) return raise_error(ValueError, "Max string recursion exceeded");
    while (template.length > 0) {
        TemplatePiece piece;
        if (!template_take_piece(&template, &piece)) return false;
        builder_append_span(out, piece.literal);
        if (piece.has_field && !append_field(out, &piece, source, depth)) return false;
    }
    return true;
}

static Value fill_template(Value template, Source *source) {
    STR_BUILDER(out);
    return append_template(&out, str_span(template), source, 0) ? builder_finish(&out) : FAILURE;
}

Value str_format_fields(Value self, const Arg *args) {
    return fill_template(self, &(Source){.call = args[0].rest});
}

Value str_format_map(Value self, const Arg *args) {
    return fill_template(self, &(Source){.mapping = args[0].value});
}
