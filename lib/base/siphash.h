/* SipHash-1-3, by Aumasson and Bernstein. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t siphash13(uint64_t key_low, uint64_t key_high, const void *data, size_t size);
