/* A code unit: the fields of a Python code object, as marshal stores them, in an arena. */
#pragma once

#include "lib/code/flags.h"
#include "lib/constant/constant.h"

typedef struct CodeUnit {
    int argument_count; /* includes the positional-only ones */
    int positional_only_count;
    int keyword_only_count;
    int stack_size;
    int flags; /* CodeFlag bits */
    int first_line;
    Text bytecode; /* two bytes a word: the opcode, then its argument */

    const Constant *const *constants;
    size_t constant_count;
    const Text *names;
    size_t name_count;
    /* Variables, then the cells that are not also variables, then free variables. */
    const Text *local_names;
    const uint8_t *local_kinds; /* LocalKind bits */
    size_t local_count;

    Text filename, name, qualified_name;
    Text line_table;      /* see line_table.h */
    Text exception_table; /* see exception_table.h */
} CodeUnit;
