/* Codecs. UTF-8, -16 and -32, ASCII, Latin-1 and the standard error handlers, need no library;
 * looking up any other codec imports `encodings`. NULL for an encoding means "utf-8", and for
 * errors "strict".
 */
#pragma once

#include "pyvm/objects/text/builder.h"

typedef enum { CODEC_OTHER, CODEC_UTF8, CODEC_ASCII, CODEC_LATIN1 } CoreCodec;

/* Which core codec a name such as "UTF8" or "iso-8859-1" spells. Never raises. */
CoreCodec core_codec_named(const char *encoding);
/* 2 for a name of UTF-16 with a byte order mark, 4 for one of UTF-32, and otherwise 0. */
int marked_codec_size(const char *encoding);
/* Gives a bytes. */
Value core_encode(CoreCodec codec, Value string, const char *errors);
/* Unless `consumed` is NULL, an unfinished character at the end is left for the next call. */
Value core_decode(CoreCodec codec, const void *bytes, ssize_t length, const char *errors,
                  ssize_t *consumed);

/* codecs.lookup(): a CodecInfo. */
Value codec_lookup(const char *encoding);
/* The same, but refuses a codec that is not for text, and says to use `alternative` instead. */
Value codec_lookup_text(const char *encoding, const char *alternative);
/* codecs.encode() and codecs.decode(). */
Value codec_encode(Value object, const char *encoding, const char *errors);
Value codec_decode(Value object, const char *encoding, const char *errors);

MUST_USE bool codec_register(Value search_function);
MUST_USE bool codec_unregister(Value search_function);
Value codec_lookup_error(const char *name);
MUST_USE bool codec_register_error(const char *name, Value handler);

/* In development mode, names of encodings and error handlers are checked even where not needed. */
extern bool codec_names_are_checked;
/* Whether comparing bytes with str, and str() of bytes, give a BytesWarning: the -b option. */
extern bool bytes_warnings_are_on;
