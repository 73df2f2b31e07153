/* Starts, steps and ends zlib's streams, and words their errors. */
#include "pyvm/modules/optional/zlib/engine.h"

#include <limits.h>

Type *zlib_error;

static const char *explain(const Engine *engine, int status) {
    if (status == Z_VERSION_ERROR) return "library version mismatch";
    if (engine->stream.msg) return engine->stream.msg;
    if (status == Z_BUF_ERROR) return "incomplete or truncated stream";
    if (status == Z_STREAM_ERROR) return "inconsistent stream state";
    return status == Z_DATA_ERROR ? "invalid input data" : NULL;
}

void *raise_zlib_error(const Engine *engine, int status, const char *activity) {
    if (status == Z_MEM_ERROR) return raise_error(MemoryError, "Out of memory %s", activity);
    const char *cause = explain(engine, status);
    return raise_error(zlib_error, "Error %d %s%s%s", status, activity, cause ? ": " : "",
                       cause ? cause : "");
}

static int note_start(Engine *engine, bool inflates, int status) {
    engine->inflates = inflates;
    engine->is_open = status == Z_OK;
    return status;
}

int engine_start_deflating(Engine *engine, DeflateOptions options) {
    return note_start(engine, false,
                      deflateInit2(&engine->stream, options.level, options.method,
                                   options.window_bits, options.memory_level, options.strategy));
}

int engine_start_inflating(Engine *engine, int window_bits) {
    return note_start(engine, true, inflateInit2(&engine->stream, window_bits));
}

int engine_copy(Engine *engine, Engine *source) {
    engine->dictionary = retain_optional(source->dictionary);
    int status = (source->inflates ? inflateCopy : deflateCopy)(&engine->stream, &source->stream);
    return note_start(engine, source->inflates, status);
}

bool engine_set_dictionary(Engine *engine, Value dictionary) {
    RELEASED BufferView view = {0};
    if (!view_acquire(dictionary, &view, VIEW_SIMPLE)) return false;
    if (view.length > UINT_MAX)
        return raise_error(OverflowError, "zdict length does not fit in an unsigned int");
    int status = (engine->inflates ? inflateSetDictionary : deflateSetDictionary)(
        &engine->stream, view.data, (unsigned)view.length);
    if (status == Z_OK) return true;
    if (!engine->inflates) return raise_error(ValueError, "Invalid dictionary");
    return raise_zlib_error(engine, status, "while setting zdict");
}

static const char *activity_of(const Engine *engine, const Window *window) {
    if (engine->inflates) return "while decompressing data";
    return window->action == Z_NO_FLUSH ? "while compressing data" : "while flushing";
}

Progress engine_step(void *context, Window *window) {
    Engine *engine = context;
    z_stream *stream = &engine->stream;
    stream->next_in = window->input;
    stream->avail_in = window->input_left;
    stream->next_out = window->output;
    stream->avail_out = window->output_left;
    int flush = window->has_all_input ? window->action : Z_NO_FLUSH;
    int (*advance)(z_stream *, int) = engine->inflates ? inflate : deflate;
    engine->status = UNLOCKED(advance(stream, flush));
    if (engine->status == Z_NEED_DICT && engine->dictionary) {
        if (!engine_set_dictionary(engine, engine->dictionary)) return STEP_FAILED;
        engine->status = UNLOCKED(advance(stream, flush));
    }
    window->input_left = stream->avail_in;
    window->output_left = stream->avail_out;
    if (engine->status == Z_STREAM_END) return STEP_DONE;
    if (engine->status == Z_OK || engine->status == Z_BUF_ERROR) return STEP_GOING;
    raise_zlib_error(engine, engine->status, activity_of(engine, window));
    return STEP_FAILED;
}

void engine_close(Engine *engine) {
    if (engine->is_open) (engine->inflates ? inflateEnd : deflateEnd)(&engine->stream);
    engine->is_open = false;
    release(take(&engine->dictionary));
}
