/* How an arithmetic kernel ends. Its caller chooses the exception and the wording. */
#pragma once

typedef enum NumberStatus {
    NUMBER_OK,
    NUMBER_ZERO_DIVISION,
    NUMBER_OVERFLOW,
    NUMBER_IS_COMPLEX, /* a negative number to a fractional power: use complex_power() */
} NumberStatus;
