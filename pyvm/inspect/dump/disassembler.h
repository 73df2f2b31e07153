/* Machine code in words. */
#pragma once

#include "lib/base/buffer.h"

/* Describes the instruction that `code` starts with, and returns its length. `offset` is its place
 * in the listing, from which the targets of jumps are counted. Without Capstone it describes a few
 * bytes in hexadecimal instead. */
size_t disassemble_next(Buffer *out, Text code, size_t offset);
