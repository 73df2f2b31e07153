/* code/1: a code unit as JSON, with named instructions and labels, and back to the same bytes. */
#pragma once

#include "lib/code/unit.h"
#include "lib/driver/stage.h"
#include "lib/json/writer.h"

/* Writes a whole document. Returns false, with an error, for code that is malformed. */
MUST_USE bool code_write_json(JsonWriter *writer, const CodeUnit *code, Diagnostics *diagnostics);

/* A Stage's `read`. */
MUST_USE bool code_stage_read(Job *job, json_t *root, JsonStream *rest);

/* The names of flags in JSON. Each list ends with {0}. */
typedef struct BitName {
    uint32_t bit;
    char name[24];
} BitName;

extern const BitName CODE_FLAG_NAMES[], LOCAL_KIND_NAMES[];
