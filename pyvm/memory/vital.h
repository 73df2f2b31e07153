/* Vital work is short, and has no way to report that memory ran out. A little memory is held back
 * for it. If that is not enough either, the caller ends the process rather than go on wrongly. */
#pragma once

#include "pyvm/memory/pool.h"

extern int vital_depth;

/* Sets the memory aside, or makes up for what has been used, if it can. */
void vital_prepare(void);

static inline void vital_begin(void) {
    vital_depth++;
}

static inline void vital_end(void) {
    vital_depth--;
}

/* For the allocator, once the system has refused. Outside vital work they give NULL and false. */
Pool *vital_take_pool(void);
bool vital_make_room(void);

/* Keeps an empty pool if one is owed. */
bool vital_keep_pool(Pool *pool);
bool vital_holds_pool(const Pool *pool);
