/* Reading the templates of str.format, for that method and for the _string module. */
#pragma once

#include "pyvm/objects/text/span.h"

/* Literal text, and the replacement field after it if there is one. */
typedef struct TemplatePiece {
    Span literal;
    bool has_field;
    bool spec_has_fields;
    uint32_t conversion; /* or 0 */
    Span name, spec;
} TemplatePiece;

/* Takes the next piece off the front of `*rest`, which is not empty. */
MUST_USE bool template_take_piece(Span *rest, TemplatePiece *piece);

/* A part of a field's name: the first, or an `.attribute` or `[key]` after it. */
typedef struct NamePart {
    Span text;
    ssize_t index; /* the number that `text` spells, or -1 */
    bool is_attribute;
} NamePart;

MUST_USE bool field_name_take_first(Span *rest, NamePart *part);
/* `*rest` is not empty. */
MUST_USE bool field_name_take_next(Span *rest, NamePart *part);

/* An int for an index, and otherwise a str. */
Value name_part_value(const NamePart *part);
