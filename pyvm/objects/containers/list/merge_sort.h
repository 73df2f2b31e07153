/* A stable merge sort that takes advantage of order already there. */
#pragma once

#include "pyvm/memory/value.h"

typedef struct SortRecord {
    int64_t rank;
    ssize_t origin; /* the index of its key */
} SortRecord;

/* Sorts by rank, and where ranks are equal by `<` on the keys, unless those are NULL. `scratch` is
 * as long as `records`. False if a comparison raised. */
MUST_USE bool merge_sort(SortRecord *records, SortRecord *scratch, ssize_t count,
                         const Value *keys);
