/* Turning the instructions of a code/1 object back into bytes. */
#pragma once

#include "lib/code/unit.h"
#include "lib/json/reader.h"

/* Sets the bytecode and both tables of `code`, whose other fields are filled, and raises its stack
 * size if the instructions need more. */
MUST_USE bool code_assemble_json(CodeUnit *code, const json_t *object, const JsonPath *path,
                                 Diagnostics *diagnostics);
