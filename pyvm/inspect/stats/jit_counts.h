/* Counting what the JIT does, and where. */
#pragma once

#include "pyvm/inspect/views.h"
#include "pyvm/jit/report.h"

/* Over all code, whatever the filters show. */
typedef struct JitTotals {
    size_t units, code_bytes, compiling_microseconds, exits, discards;
} JitTotals;

void jit_counts_add(JitEvent event, const Routine *routine, const Step *step);
void jit_counts_add_unit(const Unit *unit, const Graph *graph);
/* Before the routine is freed. Its counts stay. */
void jit_counts_forget(const Routine *routine);

JitTotals jit_counts_totals(void);
void jit_counts_write(Report *report);
