/* Writes the table of lib/number/powers.h as C. */
#include <stdio.h>
#include <stdlib.h>

#include <gmp.h>

#include "lib/number/powers.h"

int main(void) {
    mpz_t numerator, denominator;
    mpz_inits(numerator, denominator, NULL);
    puts(
        "/* Generated. */\n#include \"lib/number/powers.h\"\nconst PowerOfTen POWERS_OF_TEN[] = {");
    for (int n = LOWEST_POWER_OF_TEN; n <= HIGHEST_POWER_OF_TEN; n++) {
        mpz_ui_pow_ui(numerator, 10, n > 0 ? n : 0);
        mpz_ui_pow_ui(denominator, 10, n < 0 ? -n : 0);
        int shift = 127 - binary_exponent_of_ten(n);
        mpz_ptr scaled = shift > 0 ? numerator : denominator;
        mpz_mul_2exp(scaled, scaled, abs(shift));
        mpz_cdiv_q(numerator, numerator, denominator);
        printf("{%#lx, %#lx},\n", mpz_getlimbn(numerator, 1), mpz_getlimbn(numerator, 0));
    }
    puts("};");
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
