/* Errors and warnings about one input. Stages only record them: the tools print them, and the VM
 * turns them into exceptions and calls to `warnings`. */
#pragma once

#include "lib/base/text.h"

/* Each is named after the Python class that stands for it. */
#define DIAGNOSTIC_TYPES(X)                                                                        \
    X(SYNTAX_ERROR, SyntaxError)                                                                   \
    X(INDENTATION_ERROR, IndentationError)                                                         \
    X(TAB_ERROR, TabError)                                                                         \
    X(INCOMPLETE_INPUT_ERROR, _IncompleteInputError)                                               \
    X(VALUE_ERROR, ValueError)                                                                     \
    X(TYPE_ERROR, TypeError)                                                                       \
    X(OVERFLOW_ERROR, OverflowError)                                                               \
    X(RECURSION_ERROR, RecursionError)                                                             \
    X(MEMORY_ERROR, MemoryError)                                                                   \
    X(SYSTEM_ERROR, SystemError)                                                                   \
    X(EOF_ERROR, EOFError)                                                                         \
    X(OS_ERROR, OSError)                                                                           \
    X(SYNTAX_WARNING, SyntaxWarning)                                                               \
    X(DEPRECATION_WARNING, DeprecationWarning)

typedef enum DiagnosticType {
#define X(constant, name) DIAGNOSTIC_##constant,
    DIAGNOSTIC_TYPES(X)
#undef X
} DiagnosticType;

/* SyntaxError's lineno, offset, end_lineno and end_offset: all count from 1, and the end is
 * exclusive. A line of 0 means that there is no position. */
typedef struct Span {
    int line, column, end_line, end_column;
} Span;

#define NO_SPAN ((Span){0})

typedef struct Diagnostic {
    DiagnosticType type;
    Text message; /* ends in a NUL */
    Span span;
    Text source_line;        /* SyntaxError.text; when `data` is NULL, the reporter looks it up */
    struct Diagnostic *next; /* the next error of a tolerant run */
} Diagnostic;

/* Where a stage reports: `Diagnostics diagnostics = {.arena = arena}`. */
typedef struct Diagnostics {
    Arena *arena;
    Diagnostic *error, *last_error; /* in the order reported; NULL while all is well */
    /* Returns false to make the warning an error. Without it, warnings are dropped. */
    bool (*on_warning)(void *context, const Diagnostic *warning);
    void *context;
} Diagnostics;

const char *diagnostic_type_name(DiagnosticType type);

/* Records an error. Always returns false, for `return diagnostics_error(...)`. */
COLD bool diagnostics_error(Diagnostics *diagnostics, DiagnosticType type, Span span,
                            const char *format, ...) __attribute__((format(printf, 4, 5)));
COLD bool diagnostics_error_list(Diagnostics *diagnostics, DiagnosticType type, Span span,
                                 const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));

/* Reports a warning. If the sink makes it an error, records it as a SyntaxError and returns false.
 */
COLD MUST_USE bool diagnostics_warn(Diagnostics *diagnostics, DiagnosticType type, Span span,
                                    const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Forgets the errors so far. */
static inline void diagnostics_clear(Diagnostics *diagnostics) {
    diagnostics->error = diagnostics->last_error = NULL;
}
