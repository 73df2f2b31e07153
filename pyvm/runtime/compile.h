/* The front end, as the VM uses it. Code is made in one way only: the compiler's unit is marshalled
 * and then loaded, as it would be from a cache. */
#pragma once

#include "pyast/parse.h"
#include "pyvm/memory/value.h"

/* The flags of compile(), other than those of __future__ features. */
enum {
    COMPILE_DONT_IMPLY_DEDENT = 0x200,
    COMPILE_ONLY_AST = 0x400,
    COMPILE_TYPE_COMMENTS = 0x1000,
    COMPILE_TOP_LEVEL_AWAIT = 0x2000,
    COMPILE_INCOMPLETE_INPUT = 0x4000,
    COMPILE_OPTIMIZED_AST = 0x8000 | COMPILE_ONLY_AST,
    COMPILE_FUTURE_FLAGS = 0x1FE0000,
};

typedef struct CompileRequest {
    Value filename; /* a str */
    Text source;
    bool is_text; /* it was a str, so a coding line means nothing */
    bool is_file; /* it is the main program, whose decoding errors name the file */
    ParseMode mode;
    int flags, optimize;
    int feature_version; /* 0 for any */
} CompileRequest;

/* One use of the front end. All that it makes lies in `diagnostics.arena`. */
typedef struct Compilation {
    const CompileRequest *request;
    Diagnostics diagnostics;
    void *context;
} Compilation;

/* Runs a job that returns NULL after it has raised or has recorded an error, which is then raised.
 * Warnings go to the warnings module. If the arena runs out the job is abandoned where it stands,
 * so it must not allocate there while it holds a reference. */
Value compilation_run(const CompileRequest *request, Value (*job)(Compilation *), void *context);
/* Steps for such a job: the request's source as a tree, and a tree as a code object. */
AstNode *compilation_parse(Compilation *compilation);
Value compilation_generate(Compilation *compilation, AstNode *tree);

/* A code object. */
Value compile_source(const CompileRequest *request);
/* The same as bytes in the marshal format. */
Value compile_to_marshal(const CompileRequest *request);

/* Fills in `source` and `is_text` from a str or a bytes-like object, and returns what keeps the
 * text alive. `complaint` is the message of the TypeError for anything else. */
Value compile_request_source(CompileRequest *request, Value source, const char *complaint);

COLD void *raise_diagnostic(const Diagnostic *error, Value filename);

/* A line of a source file with its line end, or NULL with nothing raised. */
Value source_file_line(Value filename, int line);
