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

/* An ImportError or ModuleNotFoundError. `name` and `path` may be NULL. */
COLD void *raise_import_error(Type *type, Value name, Value path, const char *format, ...);
/* The OSError for `errno`, about a file whose name is in the file system's encoding. */
COLD void *raise_os_error_for_path(const char *path);
/* Whether the pending exception is an OSError with this errno. */
bool error_matches_errno(int number);
