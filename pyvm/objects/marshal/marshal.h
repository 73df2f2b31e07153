/* Objects to and from the marshal format. */
#pragma once

#include "lib/marshal/wire.h"
#include "pyvm/memory/value.h"

typedef struct MarshalOptions {
    int version;       /* for writing */
    bool refuses_code; /* raise ValueError at a code object */
    Value filename;    /* for reading: if not NULL, the co_filename of all the code */
    Value holder;      /* for reading: if not NULL, a bytes that the data lies in */
} MarshalOptions;

/* Gives a bytes. */
Value marshal_dump(Value value, const MarshalOptions *options);

/* The value at the start of `data`. Well-formed code is only scanned: each body is decoded when it
 * is first needed. */
Value marshal_load(Text data, const MarshalOptions *options);

/* Gives this file name to a code object, and to those inside it that had the same one. */
void code_rename_file(Value code, Value filename);
