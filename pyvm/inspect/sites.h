/* Counting the hits and misses of the caches at each attribute and global name. */
#pragma once

#include "pyvm/inspect/views.h"

/* From now on, for code that the filters show. Such code stays in the interpreter. */
void sites_start_counting(Report *report);
void sites_write(Report *report);
