/* Recording errors and passing on warnings. */
#include "lib/base/diagnostic.h"

const char *diagnostic_type_name(DiagnosticType type) {
    static const char names[][24] = {
#define X(constant, name) #name,
        DIAGNOSTIC_TYPES(X)
#undef X
    };
    return names[type];
}

static bool record(Diagnostics *diagnostics, DiagnosticType type, Span span, Text message) {
    Diagnostic *error = ARENA_NEW(diagnostics->arena, Diagnostic);
    *error = (Diagnostic){.type = type, .message = message, .span = span};
    *(diagnostics->error ? &diagnostics->last_error->next : &diagnostics->error) = error;
    diagnostics->last_error = error;
    return false;
}

bool diagnostics_error_list(Diagnostics *diagnostics, DiagnosticType type, Span span,
                            const char *format, va_list arguments) {
    return record(diagnostics, type, span, text_format_list(diagnostics->arena, format, arguments));
}

bool diagnostics_error(Diagnostics *diagnostics, DiagnosticType type, Span span, const char *format,
                       ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostics_error_list(diagnostics, type, span, format, arguments);
    va_end(arguments);
    return false;
}

bool diagnostics_warn(Diagnostics *diagnostics, DiagnosticType type, Span span, const char *format,
                      ...) {
    if (!diagnostics->on_warning) return true;
    va_list arguments;
    va_start(arguments, format);
    Text message = text_format_list(diagnostics->arena, format, arguments);
    va_end(arguments);
    Diagnostic warning = {.type = type, .message = message, .span = span};
    return diagnostics->on_warning(diagnostics->context, &warning) ||
           record(diagnostics, DIAGNOSTIC_SYNTAX_ERROR, span, message);
}
