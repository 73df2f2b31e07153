/* Reversing bytes in place. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void bytes_reverse(uint8_t *data, size_t size);
/* The bytes of each of `count` items of one, two, four or eight bytes. */
void bytes_reverse_each(uint8_t *data, size_t count, size_t item_size);
