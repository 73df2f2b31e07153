/* An Expat parser as both pyexpat and _elementtree drive it. They are separate libraries, so what
 * they share is inline.
 *
 * Expat must not be entered again from one of its callbacks, and it may call a few more after being
 * told to stop, so each callback first looks for a pending exception. */
#pragma once

#include <expat.h>

#include "lib/unicode/utf8.h"
#include "pyvm/objects/api.h"

/* It came with Expat 2.6, and distributions have added it to older releases. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
__attribute__((weak)) XML_Bool XML_SetReparseDeferralEnabled(XML_Parser parser, XML_Bool enabled);

typedef struct Engine {
    XML_Parser expat;
    bool is_running;
    bool defers_reparsing; /* Expat has no way to ask */
} Engine;

/* Expat counts in ints, and copies each piece that it is given. */
enum { ENGINE_PIECE_SIZE = 1 << 20, ENGINE_READ_SIZE = 1 << 16 };

static inline int engine_describe_encoding(void *unused, const char *name, XML_Encoding *encoding) {
    if (error_pending()) return XML_STATUS_ERROR;
    uint8_t bytes[COUNT_OF(encoding->map)];
    for (size_t byte = 0; byte < sizeof bytes; byte++)
        bytes[byte] = (uint8_t)byte;
    OWNED Value characters = str_decode(bytes, sizeof bytes, name, "replace");
    if (!characters) return XML_STATUS_ERROR;
    if (str_length(characters) != sizeof bytes) {
        raise_error(ValueError, "multi-byte encodings are not supported");
        return XML_STATUS_ERROR;
    }
    *encoding = (XML_Encoding){.data = NULL};
    for (ssize_t byte = 0; byte < str_length(characters); byte++) {
        uint32_t character = str_character(characters, byte);
        encoding->map[byte] = character == UNICODE_REPLACEMENT ? -1 : (int)character;
    }
    return XML_STATUS_OK;
}

/* Takes over a new parser, which is NULL if memory ran out. Callbacks will be given `owner`. */
MUST_USE static inline bool engine_start(Engine *engine, XML_Parser expat, void *owner) {
    if (!expat) return raise_memory_error();
    *engine = (Engine){expat, .defers_reparsing = XML_SetReparseDeferralEnabled != NULL};
    XML_SetUserData(expat, owner);
    XML_SetUnknownEncodingHandler(expat, engine_describe_encoding, NULL);
    return true;
}

static inline void engine_defer_reparsing(Engine *engine, bool defers) {
    if (!XML_SetReparseDeferralEnabled) return;
    XML_SetReparseDeferralEnabled(engine->expat, defers);
    engine->defers_reparsing = defers;
}

/* For the end of a callback: stops the parse if it raised. */
static inline void engine_check(Engine *engine, bool succeeded) {
    if (UNLIKELY(!succeeded)) XML_StopParser(engine->expat, XML_FALSE);
}

/* False with nothing raised means that Expat found a fault in the document. */
MUST_USE static inline bool engine_parse(Engine *engine, const void *data, size_t length,
                                         bool is_final) {
    if (engine->is_running)
        return raise_error(RuntimeError, "cannot feed a parser from within one of its handlers");
    engine->is_running = true;
    const char *rest = data;
    bool is_sound = true;
    for (; is_sound && length > ENGINE_PIECE_SIZE; length -= ENGINE_PIECE_SIZE) {
        is_sound = XML_Parse(engine->expat, rest, ENGINE_PIECE_SIZE, false) && signals_check();
        rest += ENGINE_PIECE_SIZE;
    }
    is_sound = is_sound && XML_Parse(engine->expat, rest, (int)length, is_final);
    engine->is_running = false;
    return is_sound && !error_pending();
}

/* The same for a str or a bytes-like object. */
MUST_USE static inline bool engine_feed(Engine *engine, Value data, bool is_final) {
    if (is_str(data)) {
        size_t length;
        const char *text = str_utf8(data, &length);
        if (!text) return false;
        XML_SetEncoding(engine->expat, "utf-8");
        return engine_parse(engine, text, length, is_final);
    }
    RELEASED BufferView view = {0};
    return view_acquire(data, &view, VIEW_SIMPLE) &&
           engine_parse(engine, view.data, (size_t)view.length, is_final);
}

/* An exception of this class that gives a reason and the current place, and has a `code`. */
static inline Value engine_error(const Engine *engine, Type *type, enum XML_Error code,
                                 const char *reason) {
    OWNED Value message = str_printf("%s: line %lu, column %lu", reason ?: XML_ErrorString(code),
                                     (unsigned long)XML_GetErrorLineNumber(engine->expat),
                                     (unsigned long)XML_GetErrorColumnNumber(engine->expat));
    OWNED Value error = message ? value_call(as_value(type), ARGUMENTS(message)) : NULL;
    return error && value_set_attribute(error, NAME(code), small_int(code)) ? take(&error)
                                                                            : FAILURE;
}

static inline Value engine_line(const Engine *engine) {
    return small_int((int64_t)XML_GetCurrentLineNumber(engine->expat));
}

static inline Value engine_column(const Engine *engine) {
    return small_int((int64_t)XML_GetCurrentColumnNumber(engine->expat));
}
