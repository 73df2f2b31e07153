/* The exceptions that carry more than their arguments. Every Value field may be NULL. */
#pragma once

#include "pyvm/objects/exceptions/error.h"

/* A StopIteration's `value`, or a SystemExit's `code`. */
typedef struct ValueException {
    ExceptionObject base;
    Value value;
} ValueException;

/* A NameError, or with `owner` an AttributeError. */
typedef struct NamedException {
    ExceptionObject base;
    Value name, owner;
} NamedException;

typedef struct ImportException {
    ExceptionObject base;
    Value message, name, path, name_from;
} ImportException;

typedef struct OsException {
    ExceptionObject base;
    Value number, description, filename, second_filename;
    Value characters_written;
} OsException;

typedef struct SyntaxException {
    ExceptionObject base;
    Value message, filename, line, offset, text, end_line, end_offset, print_file_and_line;
} SyntaxException;

/* A UnicodeEncodeError, UnicodeDecodeError or UnicodeTranslateError. */
typedef struct UnicodeException {
    ExceptionObject base;
    Value encoding, object, reason;
    ssize_t start, end;
} UnicodeException;

typedef struct ExceptionGroupObject {
    ExceptionObject base;
    Value message, exceptions;
} ExceptionGroupObject;

/* In a variadic function, the str that `format` and the arguments after it make. A pending
 * exception is dropped first, because showing a value can run Python code. */
#define FORMAT_MESSAGE(format)                                                                     \
    ({                                                                                             \
        OWNED Value superseded = error_take();                                                     \
        va_list message_arguments;                                                                 \
        va_start(message_arguments, format);                                                       \
        Value formatted_message = str_vprintf(format, message_arguments);                          \
        va_end(message_arguments);                                                                 \
        formatted_message;                                                                         \
    })

/* Whether a class's __new__ and __init__ are those of BaseException. */
bool exception_class_is_plain(Type *type);
/* Calls such a class, as a `construct` slot does. */
Value exception_construct(Type *type, const Call *call);

/* An ImportError or ModuleNotFoundError. `name` and `path` may be NULL. */
COLD void *raise_import_error(Type *type, Value name, Value path, const char *format, ...);
/* The OSError for `errno`, about a file whose name is in the file system's encoding. */
COLD void *raise_os_error_for_path(const char *path);
/* Raises `type(errno, strerror(errno))`, for a class that need not be an OSError. */
COLD void *raise_errno_as(Type *type);
/* Whether the pending exception is an OSError with this errno. */
bool error_matches_errno(int number);

/* `error_handled_peek` for any thread. */
Value thread_handled_peek(const Thread *thread);

/* At start-up, makes the MemoryError that is raised when not even a new one fits. */
MUST_USE bool error_reserve_memory(void);
