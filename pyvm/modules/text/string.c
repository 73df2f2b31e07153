/* _string: the parser of str.format's templates, for string.Formatter. Both iterators are lazy,
 * so a fault in a template is raised only when it is reached. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/format/fields.h"

typedef struct TemplateIterator {
    Object header;
    Value string;
    Span rest;
} TemplateIterator;

static Value next_piece(Value iterator) {
    TemplateIterator *self = (TemplateIterator *)iterator;
    TemplatePiece piece;
    if (self->rest.length == 0 || !template_take_piece(&self->rest, &piece)) return NULL;
    if (!piece.has_field) return value_build("Vvvv", span_value(piece.literal), NONE, NONE, NONE);
    return value_build("VVVV", span_value(piece.literal), span_value(piece.name),
                       span_value(piece.spec),
                       piece.conversion ? str_from_character(piece.conversion) : NONE);
}

static Value next_name_part(Value iterator) {
    TemplateIterator *self = (TemplateIterator *)iterator;
    NamePart part;
    if (self->rest.length == 0 || !field_name_take_next(&self->rest, &part)) return NULL;
    return value_build("bV", part.is_attribute, name_part_value(&part));
}

DEFINE_TYPE(formatter_iterator_type) = {
    TYPE_HEADER("formatteriterator"),
    .size = sizeof(TemplateIterator),
    .references = FIELDS(TemplateIterator, string, string),
    .iter = iterator_self,
    .next = next_piece,
};

DEFINE_TYPE(field_name_iterator_type) = {
    TYPE_HEADER("fieldnameiterator"),
    .size = sizeof(TemplateIterator),
    .references = FIELDS(TemplateIterator, string, string),
    .iter = iterator_self,
    .next = next_name_part,
};

static TemplateIterator *iterator_over(Type *type, Value string) {
    if (!is_str(string)) return raise_error(TypeError, "expected str, got %T", string);
    TemplateIterator *self = object_new(type);
    if (self) *self = (TemplateIterator){self->header, retain(string), str_span(string)};
    return self;
}

static Value formatter_parser(Value module, const Arg *args) {
    return as_value(iterator_over(&formatter_iterator_type, args[0].value));
}

static Value formatter_field_name_split(Value module, const Arg *args) {
    OWNED TemplateIterator *rest = iterator_over(&field_name_iterator_type, args[0].value);
    NamePart first;
    if (!rest || !field_name_take_first(&rest->rest, &first)) return FAILURE;
    return value_build("Vv", name_part_value(&first), rest);
}

static const NativeDef string_functions[] = {
    {"formatter_parser(object, /)", formatter_parser,
     "Iterate over a template's literal text and fields."},
    {"formatter_field_name_split(object, /)", formatter_field_name_split,
     "Return the first part of a field's name, and an iterator over the rest."},
    {0},
};

DEFINE_MODULE(string) = {
    .name = "_string",
    .doc = "The parser of format templates.",
    .functions = string_functions,
};
