/* The parts of the _json module. */
#pragma once

#include "pyvm/objects/api.h"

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

/* The top bit is set in the first of eight bytes that is a quote, a backslash or a control
 * character, and in none before it. */
static ALWAYS_INLINE uint64_t json_special_bytes(uint64_t bytes) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t borrows =
        (bytes - ones * ' ') | ((bytes ^ ones * '"') - ones) | ((bytes ^ ones * '\\') - ones);
    return borrows & ~bytes & ones * 0x80;
}
