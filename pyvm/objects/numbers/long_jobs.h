/* Work for GMP that can need much memory or time. A long job raises MemoryError where GMP would end
 * the process, and gives way to signals. `limbs` is the size of the largest number in the job. What
 * a job may do is in lib/number/workspace.h; it can be started over. */
#pragma once

#include "lib/number/parse.h"
#include "pyvm/objects/numbers/limbs.h"

/* Smaller jobs take a millisecond or so, and their workspace fits the reserve. */
enum { LONG_JOB_LIMBS = 4096 };

MUST_USE bool big_run_long(double limbs, void (*job)(void *context), void *context);

MUST_USE static ALWAYS_INLINE bool big_run(double limbs, void (*job)(void *), void *context) {
    if (UNLIKELY(!(limbs < LONG_JOB_LIMBS))) return big_run_long(limbs, job, context);
    job(context);
    return true;
}

/* The int that `formula` leaves in `result`, which starts as zero. */
typedef void (*BigFormula)(mpz_ptr result, const void *operands);
Value big_compute(double limbs, BigFormula formula, const void *operands);

Value big_from_digits(const IntegerText *digits);
/* `out` has room for mpz_sizeinbase() + 2 characters, and gets a sign, the digits and a NUL. */
MUST_USE bool big_write_digits(mpz_srcptr number, char *out);
Value big_greatest_common_divisor(Value left, Value right);

/* For the C handler of a signal that has a Python one. It may not return. */
void big_note_signal(int number);
