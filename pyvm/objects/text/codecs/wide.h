/* UTF-16 and UTF-32. */
#pragma once

#include "pyvm/objects/text/codecs/recovery.h"

/* As the `byteorder` arguments have it. With no order, a byte order mark is read or written. */
typedef enum { ORDER_LITTLE = -1, ORDER_MARKED = 0, ORDER_BIG = 1 } ByteOrder;

/* `size` is that of a unit. Unless `is_final`, an unfinished character is left for the next call.
 */
Value wide_encode(Value string, const char *errors, int size, ByteOrder order);
MUST_USE bool wide_decode(Decoding *decoding, int size, ByteOrder *order, bool is_final);
