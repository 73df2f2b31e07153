/* Writing stacks from a signal handler or a thread without the interpreter lock. Nothing here
 * allocates, locks or changes an object. */
#pragma once

#include <stdbool.h>

void dump_text(int descriptor, const char *text);
/* The stack of the calling thread, or of every thread. */
void dump_stacks(int descriptor, bool of_all);
