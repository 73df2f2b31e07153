/* Edits of marshalled code. Most keep the stack balanced, so that the verifier accepts them and
 * instructions meet operands that no compiler would give them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Edits in place, and returns the new size; or 0, if the data is not code or would not fit. */
size_t mutate_code(uint8_t *data, size_t size, size_t capacity, unsigned seed);
