/* Bytecode as text, in the layout of Python's `dis`. */
#pragma once

#include "lib/code/describe.h"
#include "lib/output/output.h"

/* Columns and rows to add to the usual ones. */
typedef struct ListingOptions {
    bool offsets, caches, positions, bytes;
} ListingOptions;

/* Lists `code`, then each code object among its constants. */
void listing_write(Output *output, Arena *arena, const CodeUnit *code,
                   const ListingOptions *options);
