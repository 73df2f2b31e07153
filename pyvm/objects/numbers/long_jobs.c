/* A signal ends a long job, since its handler may raise. If the handler does not, the job starts
 * over, and from then on only Ctrl-C ends it: a timer must not keep it from ever finishing. */
#include "pyvm/objects/numbers/long_jobs.h"

#include <signal.h>

#include "lib/number/workspace.h"
#include "pyvm/memory/system.h"
#include "pyvm/objects/api.h"

/* GMP's multiplication and division need up to this many times their result's size. */
enum { WORKSPACE_FACTOR = 8 };

static volatile sig_atomic_t is_repeating;

/* A job that cannot fit would otherwise compute for minutes before it found that out. */
static bool can_fit(double limbs) {
    if (!(limbs < MOST_LIMBS)) return raise_memory_error();
    void *probe = system_allocate((size_t)limbs * sizeof(mp_limb_t) * WORKSPACE_FACTOR);
    if (probe) system_free(probe);
    return probe != NULL;
}

bool big_run_long(double limbs, void (*job)(void *context), void *context) {
    if (!can_fit(limbs)) return false;
    WorkOutcome outcome = WORK_INTERRUPTED;
    for (bool is_first = true; outcome == WORK_INTERRUPTED; is_first = false) {
        if (!signals_check()) return false;
        is_repeating = !is_first;
        outcome = workspace_attempt(job, context);
    }
    return outcome == WORK_DONE || raise_memory_error();
}

void big_note_signal(int number) {
    if (!is_repeating || number == SIGINT) workspace_interrupt();
}

typedef struct Computation {
    BigFormula formula;
    const void *operands;
    mpz_t result;
} Computation;

static void compute(void *context) {
    Computation *computation = context;
    mpz_init(computation->result);
    computation->formula(computation->result, computation->operands);
}

Value big_compute(double limbs, BigFormula formula, const void *operands) {
    Computation computation = {formula, operands};
    if (!big_run(limbs, compute, &computation)) return FAILURE;
    Value result = int_from_mpz(computation.result);
    mpz_clear(computation.result);
    return result;
}

static void read_digits(mpz_ptr result, const void *digits) {
    integer_text_to_mpz(digits, result);
}

Value big_from_digits(const IntegerText *digits) {
    return big_compute((double)digits->digit_count / sizeof(mp_limb_t), read_digits, digits);
}

typedef struct Numeral {
    mpz_srcptr number;
    char *out;
} Numeral;

static void write_digits(void *context) {
    const Numeral *numeral = context;
    mpz_get_str(numeral->out, 10, numeral->number);
}

bool big_write_digits(mpz_srcptr number, char *out) {
    return big_run((double)mpz_size(number), write_digits, &(Numeral){number, out});
}

static void find_common_divisor(mpz_ptr result, const void *operands) {
    const Value *pair = operands;
    mpz_gcd(result, AS_MPZ(pair[0]), AS_MPZ(pair[1]));
}

Value big_greatest_common_divisor(Value left, Value right) {
    return big_compute((double)(LIMBS(left).count + LIMBS(right).count), find_common_divisor,
                       (Value[]){left, right});
}
