/* What bytes and bytearray share and str does not. */
#pragma once

#include "pyvm/objects/text/shared/methods.h"

/* What the constructors make of (source, encoding, errors), for a source that is present. */
Value binary_from_source(Family family, const Arg *args);
/* Appends ints from 0 to 255. `range_error` is the message for one that is not. */
MUST_USE bool builder_append_byte_values(Builder *out, Value iterable, const char *range_error);
/* Raises if the constructor was given an encoding or errors with nothing to encode. */
MUST_USE bool binary_check_no_encoding(const Arg *args);

/* Slots. */
Value binary_compare(Value self, Value other, Relation relation);
Value binary_concat(Value self, Value other);
Value binary_str(Value self);

/* bytes.hex(), where `separator` may be NULL; also for memoryview and binascii. */
Value hex_from_span(Span bytes, Family family, Value separator, int group);
/* Reads up to `pairs` pairs of hexadecimal digits. Returns how many there were. */
ssize_t hex_decode(uint8_t *target, const uint8_t *digits, ssize_t pairs);

#define BINARY_SIGNATURE "(source=?, encoding: text = ?, errors: text = ?)"

Value binary_decode(Value self, const Arg *args);
Value binary_fromhex(Value type, const Arg *args);
Value binary_hex(Value self, const Arg *args);
Value binary_maketrans(Value self, const Arg *args);
Value binary_translate(Value self, const Arg *args);

#define SHARED_BINARY_METHODS                                                                      \
    {"decode(encoding: text = 'utf-8', errors: text = 'strict')", binary_decode,                   \
     "Return the string that the codec makes of the bytes."},                                      \
        {"fromhex(string: str, /)", binary_fromhex,                                                \
         "Make one from pairs of hexadecimal digits, with any spaces between the pairs.",          \
         NATIVE_CLASS_METHOD},                                                                     \
        {"hex(sep=?, bytes_per_sep: int32 = 1)", binary_hex,                                       \
         "Return two hexadecimal digits for each byte, with sep between the groups.\n\n"           \
         ">>> b'Az'.hex(':')\n'41:7a'"},                                                           \
        {"maketrans(frm: buffer, to: buffer, /)", binary_maketrans,                                \
         "Make a table for translate() that maps each byte of frm to its match in to.",            \
         NATIVE_STATIC_METHOD},                                                                    \
        {"translate(table, /, delete=b'')", binary_translate,                                      \
         "Leave out the bytes in delete, and map the others through table."},                      \
        SHARED_TEXT_METHODS(TEXT_METHOD_ENTRY, "", "b", "count: index = -1, /")
