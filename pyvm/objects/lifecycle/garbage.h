/* Finding the objects that only cycles keep alive. No Python code runs here. */
#pragma once

#include "pyvm/memory/collector.h"

typedef struct ObjectArray {
    Object **items; /* from malloc */
    size_t count, capacity;
} ObjectArray;

/* Searches the generations up to `oldest`, and moves all their objects to `target`. Fills `garbage`
 * with a reference to each unreachable one, and returns the number of the others. If there is no
 * memory for the array, it is left empty. */
size_t garbage_find(Generation oldest, Generation target, ObjectArray *garbage);

/* After finalizers have run: drops from `garbage` whatever they have made reachable again. */
void garbage_drop_resurrected(ObjectArray *garbage);
