/* Names that are cut out of a longer text again and again, such as the keys of JSON and the fields
 * of templates. Recent ones are recognised without being made or hashed. */
#pragma once

#include "pyvm/objects/text/lanes.h"
#include "pyvm/objects/text/span.h"

enum { RECENT_NAME_BITS = 9, LONGEST_RECENT_NAME = 48 };

extern Value recent_names[1 << RECENT_NAME_BITS];

static ALWAYS_INLINE bool span_spells(Span span, Value name) {
    if (str_length(name) != span.length) return false;
    if (span.width > 1 || as_str(name)->width > 1 || span.length > 16)
        return span_matches_at(span, 0, str_span(name));
    Lanes differences = lanes_load_few(span.data, (size_t)span.length) ^
                        lanes_load_few(as_str(name)->data, (size_t)span.length);
    return lanes_mask(1, lanes_equal(1, differences, 0)) == 0xFFFF;
}

/* The interned str with the text of a part of a str. */
static ALWAYS_INLINE Value span_intern(Span span) {
    if (span.length == 0 || span.length > LONGEST_RECENT_NAME)
        return str_intern_steal(span_value(span));
    uint32_t sample = (uint32_t)span.length ^ span_at(span, 0) << 6 ^
                      span_at(span, span.length / 2) << 13 ^ span_at(span, span.length - 1) << 20;
    Value *place = &recent_names[sample * 2654435761U >> (32 - RECENT_NAME_BITS)];
    if (!*place || !span_spells(span, *place))
        replace_steal(place, str_intern_steal(span_value(span)));
    return retain_optional(*place);
}
