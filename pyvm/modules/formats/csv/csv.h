/* The parts of the _csv module. */
#pragma once

#include "pyvm/objects/api.h"

typedef enum {
    QUOTE_MINIMAL,
    QUOTE_ALL,
    QUOTE_NONNUMERIC,
    QUOTE_NONE,
    QUOTE_STRINGS,
    QUOTE_NOTNULL,
} Quoting;

/* For a quote or an escape that a dialect does without. No text has it. */
#define NO_CHARACTER UINT32_MAX

/* It never changes once made. */
typedef struct Dialect {
    Object header;
    Value line_end;
    uint32_t delimiter, quote, escape;
    int quoting;
    bool doubles_quotes, skips_spaces, strict;
} Dialect;

extern Type csv_dialect_type, csv_reader_type, csv_writer_type;
extern Type *csv_error;
extern int64_t csv_field_limit;

/* From what `Dialect(...)` takes: another dialect or a name, and keywords that override it. */
Dialect *dialect_from_call(const Call *call);
/* The registered dialect with a name. */
Value dialect_named(Value name);

Value csv_reader_new(Value iterable, Dialect *dialect);
Value csv_writer_new(Value file, Dialect *dialect);
