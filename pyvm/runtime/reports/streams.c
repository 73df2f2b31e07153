/* Writing to Python's own streams from C. */
#include "pyvm/runtime/reports/streams.h"

#include <unistd.h>

#include "lib/base/file.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"

Value standard_stream(Value name) {
    Value stream = sys_attribute_peek(name);
    return stream == NONE ? NULL : retain_optional(stream);
}

static bool stream_write(Value stream, Value text) {
    return discard_steal(value_call_method(stream, NAME(write), ARGUMENTS(text)));
}

bool stream_printf(Value stream, const char *format, ...) {
    OWNED Value text = FORMAT_MESSAGE(format);
    return text && stream_write(stream, text);
}

bool stream_flush(Value stream) {
    return discard_steal(value_call_method(stream, NAME(flush), NO_ARGUMENTS));
}

static bool write_directly(Value text) {
    error_clear();
    OWNED Value bytes = str_encode(text, NULL, "backslashreplace");
    return bytes && file_write_descriptor(STDERR_FILENO, bytes_text(bytes));
}

void error_stream_printf(const char *format, ...) {
    Value pending = error_take();
    OWNED Value text = FORMAT_MESSAGE(format);
    OWNED Value stream = standard_stream(NAME(stderr));
    if (text && !(stream && stream_write(stream, text))) write_directly(text);
    error_restore_steal(pending);
}

void standard_streams_flush(void) {
    Value pending = error_take();
    Value names[] = {NAME(stderr), NAME(stdout)};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        OWNED Value stream = standard_stream(names[index]);
        if (stream && !stream_flush(stream)) error_clear();
    }
    error_restore_steal(pending);
}
