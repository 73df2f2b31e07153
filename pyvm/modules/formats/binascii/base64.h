/* The alphabet of base 64, which UTF-7 uses too. */
#pragma once

#include <stdint.h>

extern const char BASE64_DIGITS[];

enum { NOT_BASE64 = 0xFF };

/* The value of each byte as a digit, or NOT_BASE64. */
const uint8_t *base64_values(void);
