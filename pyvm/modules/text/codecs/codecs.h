/* The codecs of the _codecs module that str.encode() reaches only through the registry. A decoder
 * moves `position` as far as it can; unless `is_final`, it leaves an unfinished character for the
 * next call. */
#pragma once

#include "pyvm/objects/text/codecs/wide.h"

Value utf7_encode(Value string);
MUST_USE bool utf7_decode(Decoding *decoding, bool is_final);

Value charmap_build(Value characters);
Value charmap_encode(Value string, const char *errors, Value mapping);
MUST_USE bool charmap_decode(Decoding *decoding, Value mapping);

typedef enum { ESCAPES_OF_STR, ESCAPES_OF_RAW_STR, ESCAPES_OF_BYTES } Escapes;

Value escapes_encode(Span text, Escapes kind);
/* For ESCAPES_OF_BYTES, the output is a bytes builder. */
MUST_USE bool escapes_decode(Decoding *decoding, Escapes kind, bool is_final);
