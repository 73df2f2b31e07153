/* A zlib stream in either direction, for the files of the zlib module. */
#pragma once

#define ZLIB_CONST
#include <zlib.h>

#include "pyvm/modules/formats/compression/stream.h"

/* It must not move once it has started, because zlib's state points back at it. */
typedef struct Engine {
    z_stream stream;
    bool is_open, inflates;
    int status;       /* of the last step */
    Value dictionary; /* owned: a buffer to give when the data asks for it, or NULL */
} Engine;

typedef struct DeflateOptions {
    int level, method, window_bits, memory_level, strategy;
} DeflateOptions;

extern Type *zlib_error;
extern Type zlib_compress_type, zlib_decompress_type, zlib_decompressor_type;

/* `activity` reads like "while flushing". */
COLD void *raise_zlib_error(const Engine *engine, int status, const char *activity);

/* These return zlib's status, since the wording of a refusal depends on the caller. */
int engine_start_deflating(Engine *engine, DeflateOptions options);
int engine_start_inflating(Engine *engine, int window_bits);
int engine_copy(Engine *engine, Engine *source);

MUST_USE bool engine_set_dictionary(Engine *engine, Value dictionary);
/* A StreamStep. */
Progress engine_step(void *engine, Window *window);
/* May be called twice. */
void engine_close(Engine *engine);

Value zlib_compressobj(Value module, const Arg *args);
Value zlib_decompressobj(Value module, const Arg *args);
