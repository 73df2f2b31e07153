/* The parts of the _json module. */
#pragma once

#include "pyvm/objects/api.h"
#include "pyvm/objects/text/plain.h"

extern Type json_scanner_type, json_encoder_type;

Value json_scan_string(Value module, const Arg *args);
Value json_quote(Value module, const Arg *args);
Value json_quote_ascii(Value module, const Arg *args);

MUST_USE bool json_check_string(Value value);

/* Call before going a level deeper into a document. */
MUST_USE static inline bool json_can_descend(int depth, const char *where) {
    enum { DEEPEST = 10000 };
    return depth < DEEPEST ? stack_has_room(where) : raise_recursion_error(where);
}

/* What a string holds with no escape, in any JSON and in JSON that is all ASCII. */
static ALWAYS_INLINE Plain json_plain(bool only_ascii) {
    return (Plain){only_ascii ? '~' : UINT8_MAX, {'"', '\\'}};
}
