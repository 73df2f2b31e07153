/* What zlib, _bz2 and _lzma share: driving a library's stream into a growing bytes, and the
 * decompressor that keeps the input it has not used yet. */
#pragma once

#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/lock.h"

/* What one step may read and write. The sizes fit the unsigned int that libraries count in. */
typedef struct Window {
    const uint8_t *input;
    uint8_t *output;
    unsigned input_left, output_left; /* the step lowers these */
    bool has_all_input;               /* so the stream may be flushed */
    int action;
} Window;

typedef enum { STEP_FAILED, STEP_GOING, STEP_DONE } Progress;

/* One call of the library, during which it lets other threads run. */
typedef Progress (*StreamStep)(void *stream, Window *window);

enum { NO_OUTPUT_LIMIT = -1 };

typedef struct Pump {
    StreamStep step;
    void *stream;
    int action; /* the library's own flush mode */
    const uint8_t *input;
    ssize_t input_left;
    ssize_t limit;      /* of the output, or negative */
    ssize_t first_size; /* of the output's buffer, or 0 */
    bool is_done;       /* the last step said so */
} Pump;

/* `view` may be NULL. */
static inline Pump pump_from(StreamStep step, void *stream, int action, const BufferView *view) {
    return (Pump){step,           stream, action, view ? view->data : NULL, view ? view->length : 0,
                  NO_OUTPUT_LIMIT};
}

/* Steps until the stream is done, wants more input, or reaches the limit. Returns its output. */
Value pump_run(Pump *pump);

/* The first field of BZ2Compressor and LZMACompressor. */
typedef struct Compressor {
    Object header;
    Latch latch;
    StreamStep step; /* its stream is this object, and its action says whether to finish */
    bool is_flushed;
} Compressor;

/* The first field of the three decompressors that have `needs_input`. */
typedef struct Decompressor {
    Object header;
    Value unused_data;
    Value backlog; /* a bytearray of input that is unused from `backlog_start` on, or NULL */
    ssize_t backlog_start;
    Latch latch;
    StreamStep step; /* its stream is this object */
    const char *end_message;
    bool is_at_end, needs_input;
    bool drains_before_input; /* `needs_input` is false whenever the output was cut short */
} Decompressor;

/* An instance of a type that starts with a Decompressor; the message is that of its EOFError. */
void *decompressor_new(Type *type, StreamStep step, const char *end_message);

Value compressor_compress(Value self, const Arg *args);
Value compressor_flush(Value self, const Arg *args);
Value decompressor_decompress(Value self, const Arg *args);
extern const MemberDef decompressor_members[];

/* clang-format off */
#define COMPRESSOR_METHODS                                                                         \
    {"compress(data: buffer, /)", compressor_compress,                                             \
     "Take more data, and return whatever output is ready."},                                      \
    {"flush()", compressor_flush, "End the stream, and return the rest of the output."}
#define DECOMPRESSOR_METHOD                                                                        \
    {"decompress(data: buffer, max_length: index = -1)", decompressor_decompress,                  \
     "Take more data, and return output of at most max_length bytes."}
/* clang-format on */

#define DECOMPRESSOR_SLOTS                                                                         \
    .references = FIELDS(Decompressor, unused_data, backlog), .members = decompressor_members
