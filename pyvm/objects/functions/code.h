/* Code objects. Outside they are CPython's; the interpreter runs its own translation of them. */
#pragma once

#include "lib/code/unit.h"
#include "pyvm/objects/core/type.h"

typedef struct Code {
    Object header;
    Value name, qualified_name, filename;
    Value doc; /* a new function's __doc__; NULL for None, and until `code_decode_doc` */

    /* The body. Code from marshal data leaves these NULL until `code_load`. */
    Value bytecode, line_table, exception_table; /* bytes */
    Value constants, names;                      /* tuples; names are interned exact str */
    Value local_names, local_kinds;              /* of variables, then cells, then free variables */
    Value image;                                 /* what an unloaded body is decoded from */

    int flags, argument_count, positional_only_count, keyword_only_count;
    int stack_size, first_line;
    int image_index;             /* which of the image's code objects this is */
    int local_count, free_count; /* all of `local_names`, and its last part; set with the body */

    struct Routine *routine; /* the interpreter's; NULL until the first run */
    struct Monitors *monitors;
} Code;

extern Type code_type;

static inline bool is_code(Value value) {
    return has_type(value, &code_type);
}

static ALWAYS_INLINE Code *as_code(Value value) {
    return (Code *)value;
}

MUST_USE bool code_decode_body(Code *code);

MUST_USE static inline bool code_load(Code *code) {
    return code->bytecode || code_decode_body(code);
}

/* The line of the instruction at a byte offset in loaded code, or -1 if it has none. */
int code_line_at(const Code *code, int offset);
