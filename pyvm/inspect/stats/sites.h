/* Counting the hits and misses of the caches at each attribute and global name. */
#pragma once

#include "pyvm/inspect/views.h"
#include "pyvm/interp/routine.h"

/* From now on, for code that the filters show. */
void sites_start_counting(Report *report);
/* Gives a routine's steps back, so that the JIT finds them as it would have without this view. */
void sites_stop_counting(Routine *routine);
/* Before the routine is freed. */
void sites_forget(const Routine *routine);
void sites_write(Report *report);
