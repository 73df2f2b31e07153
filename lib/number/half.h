/* IEEE 754 floats of 16 bits: the format code 'e'. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

double half_to_double(uint16_t bits);
/* Rounds to the nearest, with ties to even. False if the number is finite but too large. */
bool half_from_double(double number, uint16_t *bits);
