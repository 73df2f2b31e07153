/* From the bytes of a source file to its text, by Python's rules for BOMs and coding lines. */
#pragma once

#include "lib/tokens/source.h"

/* Decodes `bytes` as `encoding` into UTF-8 in the arena. On failure it returns false, and `result`
 * is the message. The encoding's name ends in a NUL. */
typedef bool SourceDecoder(void *context, Arena *arena, Text encoding, Text bytes, Text *result);

typedef struct DecodeOptions {
    bool is_text;           /* the input is UTF-8 already, so a coding line means nothing */
    const char *file_name;  /* set when running a file, whose errors Python words differently */
    SourceDecoder *decoder; /* for encodings other than UTF-8; NULL for the built-in codecs */
    void *decoder_context;
} DecodeOptions;

/* Sets the text, encoding and BOM of `source`. Its text may be a view of `bytes`. */
MUST_USE bool source_decode(Diagnostics *diagnostics, Text bytes, const DecodeOptions *options,
                            Source *source);

/* What UnicodeDecodeError would say about `bytes`; has no data if they are valid UTF-8. */
Text source_utf8_problem(Arena *arena, Text bytes);
