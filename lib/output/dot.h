/* Labels in Graphviz graphs. */
#pragma once

#include "lib/base/buffer.h"

/* Appends text for the inside of a quoted Graphviz label, so that it shows as it is. A newline ends
 * a left-justified line. */
void dot_append_escaped(Buffer *out, Text text);
