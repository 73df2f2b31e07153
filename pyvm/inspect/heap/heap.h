/* Writing snapshots of the heap. */
#pragma once

#include "pyvm/inspect/heap/snapshot.h"
#include "pyvm/inspect/views.h"

/* Takes one and writes it. */
MUST_USE bool heap_write(Report *report);

/* Only its live objects by type. */
void heap_write_types(Report *report, const Snapshot *snapshot);
