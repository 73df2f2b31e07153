/* code/1: a code unit as JSON, with named instructions and labels, and back to the same bytes. */
#pragma once

#include "lib/code/unit.h"
#include "lib/json/reader.h"
#include "lib/json/writer.h"

#define CODE_FORMAT "code/1"

/* Writes a whole document. Returns false, with an error, for code that is malformed. */
MUST_USE bool code_write_json(JsonWriter *writer, const CodeUnit *code, Diagnostics *diagnostics);

/* `file` is for the code that names none. Returns NULL after an error. */
const CodeUnit *code_read_json(Diagnostics *diagnostics, const json_t *root, const char *file);

/* The names of flags in JSON. Each list ends with {0}. */
typedef struct BitName {
    uint32_t bit;
    char name[24];
} BitName;

extern const BitName CODE_FLAG_NAMES[], LOCAL_KIND_NAMES[];
