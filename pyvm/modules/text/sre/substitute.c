/* sub(), subn() and expand(). The `re` package parses templates, and caches them. */
#include <limits.h>

#include "pyvm/modules/text/sre/objects.h"
#include "pyvm/objects/text/search.h"

typedef struct Template {
    Object header;
    Value items; /* a tuple: literals, with a group's number between each two */
} Template;

Value template_create(Value module, const Arg *args) {
    OWNED Value items = tuple_from_iterable(args[1].value);
    if (!items) return FAILURE;
    if (tuple_length(items) % 2 == 0) return raise_error(TypeError, "invalid template");
    for (ssize_t index = 0; index < tuple_length(items); index++) {
        Value item = tuple_peek(items, index);
        if (index % 2 && !is_int(item)) return raise_error(TypeError, "an integer is required");
        bool valid = index % 2 ? is_small_int(item) && small_int_value(item) >= 0
                               : has_type_flag(item, TYPE_IS_STR | TYPE_IS_BYTES);
        if (!valid) return raise_error(TypeError, "invalid template");
    }
    Template *self = object_new(&template_type);
    if (self) self->items = take(&items);
    return as_value(self);
}

DEFINE_TYPE(template_type) = {
    TYPE_HEADER("_sre.SRE_Template"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(Template),
    .references = FIELDS(Template, items, items),
};

/* The cache needs a key that can be hashed. */
static Value plain_text(Value text) {
    if (is_str(text)) return str_exact(text);
    return value_has_buffer(text) ? bytes_from_object(text) : retain(text);
}

static Value parse_template(Pattern *pattern, Value source) {
    OWNED Value parse = import_attribute("re", "_compile_template");
    OWNED Value text = parse ? plain_text(source) : FAILURE;
    OWNED Value template = text ? value_call(parse, ARGUMENTS(as_value(pattern), text)) : FAILURE;
    if (!template) return FAILURE;
    if (has_type(template, &template_type)) return retain(((Template *)template)->items);
    return raise_error(RuntimeError, "the result of compiling a replacement string is %T",
                       template);
}

static bool append_piece(Builder *out, Value piece, ssize_t index) {
    bool wants_str = out->family == FAMILY_STR;
    if (wants_str ? !is_str(piece) : !value_has_buffer(piece))
        return raise_error(TypeError, "sequence item %zd: expected %s, %T found", index,
                           wants_str ? "str instance" : "a bytes-like object", piece);
    if (!wants_str) return builder_append_steal(out, bytes_from_object(piece));
    builder_append_str(out, piece);
    return true;
}

/* `extent_of` gives the groups of `found`, within `text`. */
static ALWAYS_INLINE bool append_filled(Builder *out, Value items, Span text, ssize_t group_count,
                                        Extent (*extent_of)(const void *, ssize_t),
                                        const void *found) {
    for (ssize_t index = 0;; index += 2) {
        Value literal = tuple_peek(items, index);
        if (span_of(literal).length > 0 && !append_piece(out, literal, index)) return false;
        if (index + 1 == tuple_length(items)) return true;
        ssize_t group = small_int_value(tuple_peek(items, index + 1));
        if (group > group_count) return raise_error(IndexError, "no such group");
        Extent extent = extent_of(found, group);
        if (extent.end > text.length) extent.end = text.length;
        if (extent.start < extent.end)
            builder_append_span(out, span_slice(text, extent.start, extent.end));
    }
}

static Extent extent_in_match(const void *match, ssize_t group) {
    const ssize_t *marks = ((const Match *)match)->marks + 2 * group;
    return (Extent){marks[0], marks[1]};
}

static Extent extent_in_search(const void *search, ssize_t group) {
    return search_extent(search, group);
}

Value match_expand(Value value, const Arg *args) {
    const Match *self = (Match *)value;
    OWNED Value items = parse_template(self->pattern, args[0].value);
    if (!items) return FAILURE;
    if (tuple_length(items) == 1) return retain(tuple_peek(items, 0));
    RELEASED BufferView view = {0};
    Span text;
    if (!subject_read(self->string, &view, &text)) return FAILURE;
    FAMILY_BUILDER(out, text.family);
    bool filled =
        append_filled(&out, items, text, self->pattern->group_count, extent_in_match, self);
    return filled ? builder_finish(&out) : FAILURE;
}

typedef enum { REPLACE_BY_LITERAL, REPLACE_BY_TEMPLATE, REPLACE_BY_CALL } Replacing;

static Replacing classify_replacement(Value replacement) {
    if (value_is_callable(replacement)) return REPLACE_BY_CALL;
    bool is_literal = has_type_flag(replacement, TYPE_IS_STR | TYPE_IS_BYTES) &&
                      span_find_character(span_of(replacement), '\\') < 0;
    return is_literal ? REPLACE_BY_LITERAL : REPLACE_BY_TEMPLATE;
}

/* `index` counts the pieces of the result, for the message about one of the wrong type. */
static bool append_replacement(Builder *out, const Search *search, Replacing how, Value replacement,
                               ssize_t index) {
    if (how == REPLACE_BY_LITERAL) return append_piece(out, replacement, index);
    if (how == REPLACE_BY_TEMPLATE)
        return append_filled(out, replacement, search->attempt.text, search->pattern->group_count,
                             extent_in_search, search);
    OWNED Value match = match_from_search(search, 1);
    OWNED Value piece = match ? value_call(replacement, ARGUMENTS(match)) : FAILURE;
    return piece && (piece == NONE || append_piece(out, piece, index));
}

static Value substitute(Value pattern, const Arg *args, ssize_t *count) {
    Replacing how = classify_replacement(args[0].value);
    OWNED Value replacement = how == REPLACE_BY_TEMPLATE
                                  ? parse_template((Pattern *)pattern, args[0].value)
                                  : retain(args[0].value);
    if (!replacement) return FAILURE;
    SCOPED_SEARCH search;
    if (!search_start(&search, pattern, args[1].value, 0, SSIZE_MAX)) return FAILURE;
    Span text = search.attempt.text;
    FAMILY_BUILDER(out, text.family);
    ssize_t copied = 0, pieces = 0, limit = args[2].integer ? args[2].integer : SSIZE_MAX;
    for (*count = 0; *count < limit; ++*count) {
        int outcome = search_next(&search, ANCHOR_NOWHERE);
        if (outcome < 0) return FAILURE;
        if (outcome == 0) break;
        pieces += copied < search.attempt.start;
        builder_append_span(&out, span_slice(text, copied, search.attempt.start));
        if (!append_replacement(&out, &search, how, replacement, pieces++)) return FAILURE;
        copied = search.attempt.end;
    }
    if (*count == 0) return subject_part(search.string, text, (Extent){0, text.length}, NULL);
    builder_append_span(&out, span_slice(text, copied, text.length));
    return builder_finish(&out);
}

Value pattern_sub(Value self, const Arg *args) {
    ssize_t count;
    return substitute(self, args, &count);
}

Value pattern_subn(Value self, const Arg *args) {
    ssize_t count = 0;
    Value result = substitute(self, args, &count);
    return value_build("Vn", result, count);
}
