/* Numbers from the text in a str or a bytes-like object. */
#pragma once

#include "lib/base/buffer.h"
#include "pyvm/objects/core/type.h"

/* The ASCII form of a str, which may be kept in `storage`. Its data is NULL on failure. */
Text numeral_of_str(Value string, Buffer *storage);

/* int(source, base) and float(source). NotImplemented if the source holds no text. */
Value int_from_numeral(Value source, int base);
Value float_from_numeral(Value source);

/* float.hex() and float.fromhex(), the latter for a str. */
Value float_to_hex(double number);
Value float_from_hex(Value text);
