/* math's functions of integers. */
#include "pyvm/modules/numbers/math/math.h"
#include "pyvm/objects/numbers/long_jobs.h"

enum { LARGEST_WORD_FACTORIAL = 20 };

/* Stein's binary method, after one division that evens out the sizes. Neither is zero. */
static uint64_t limb_divisor(uint64_t a, uint64_t b) {
    uint64_t smaller = a < b ? a : b, rest = (a < b ? b : a) % smaller;
    if (rest == 0) return smaller;
    int twos = __builtin_ctzll(smaller | rest);
    a = smaller >> __builtin_ctzll(smaller);
    for (b = rest >> __builtin_ctzll(rest); a != b;) {
        uint64_t difference = a > b ? a - b : b - a;
        int shift = __builtin_ctzll(a - b);
        a = a < b ? a : b;
        b = difference >> shift;
    }
    return a << twos;
}

static Value greatest_common_divisor(Value left, Value right) {
    Limbs a = LIMBS(left), b = LIMBS(right);
    if (a.count == 0 || b.count == 0) return int_absolute(a.count ? left : right);
    if (a.count == 1 && b.count == 1) return int_from_unsigned(limb_divisor(a.data[0], b.data[0]));
    if (b.count == 1) return int_from_unsigned(mpn_gcd_1(a.data, a.count, b.data[0]));
    if (a.count == 1) return int_from_unsigned(mpn_gcd_1(b.data, b.count, a.data[0]));
    return big_greatest_common_divisor(left, right);
}

static Value least_common_multiple(Value left, Value right) {
    if (left == small_int(0) || right == small_int(0)) return small_int(0);
    OWNED Value divisor = greatest_common_divisor(left, right);
    OWNED Value factor = divisor ? int_floor_divide(left, divisor) : NULL;
    OWNED Value multiple = factor ? int_multiply(factor, right) : NULL;
    return multiple ? int_absolute(multiple) : FAILURE;
}

static Value fold(BinarySlot combine, Value identity, const Call *call) {
    if (call->count == 2 && is_small_int(call->items[0]) && is_small_int(call->items[1]))
        return combine(call->items[0], call->items[1]);
    OWNED Value result = identity;
    for (ssize_t i = 0; result && i < call->count; i++) {
        OWNED Value number = value_to_index(call->items[i]);
        if (!number) return FAILURE;
        replace_steal(&result, i ? combine(result, number) : int_absolute(number));
    }
    return take(&result);
}

static Value math_gcd(Value module, const Arg *args) {
    return fold(greatest_common_divisor, small_int(0), args[0].rest);
}

static Value math_lcm(Value module, const Arg *args) {
    return fold(least_common_multiple, small_int(1), args[0].rest);
}

static void find_square_root(mpz_ptr result, const void *number) {
    mpz_sqrt(result, AS_MPZ((Value)number));
}

static Value math_isqrt(Value module, const Arg *args) {
    OWNED Value number = value_to_index(args[0].value);
    if (!number) return FAILURE;
    Limbs limbs = LIMBS(number);
    if (limbs.is_negative) return raise_error(ValueError, "isqrt() argument must be nonnegative");
    if (limbs.count <= 1 && limbs.data[0] >> 52 == 0)
        return small_int((int64_t)sqrt((double)limbs.data[0]));
    if (limbs.count <= 2) {
        mp_limb_t root;
        mpn_sqrtrem(&root, NULL, limbs.data, limbs.count);
        return int_from_unsigned(root);
    }
    return big_compute((double)limbs.count, find_square_root, number);
}

/* Of a product of so many factors, none above `largest`. */
static double limbs_of_product(int64_t factors, Value largest) {
    return (double)factors * (double)int_bit_length(largest) / LIMB_BITS;
}

/* The ways to choose k of n things, where k <= n. Zero if a step does not fit a word. */
static int64_t count_few_choices(int64_t n, int64_t k, bool is_ordered) {
    int64_t count = 1;
    for (int64_t i = 0; i < k; i++) {
        if (__builtin_mul_overflow(count, n - i, &count)) return 0;
        if (!is_ordered) count /= i + 1;
    }
    return count;
}

static void find_factorial(mpz_ptr result, const void *number) {
    mpz_fac_ui(result, int_low_bits((Value)number));
}

static Value math_factorial(Value module, const Arg *args) {
    OWNED Value number = value_to_index(args[0].value);
    int64_t n;
    if (!number) return FAILURE;
    if (int_sign(number) < 0)
        return raise_error(ValueError, "factorial() not defined for negative values");
    if (!int_fits_int64(number, &n))
        return raise_error(OverflowError, "factorial() argument should not exceed %ld", LONG_MAX);
    int64_t few = n <= LARGEST_WORD_FACTORIAL ? count_few_choices(n, n, true) : 0;
    if (few) return int_from(few);
    return big_compute(limbs_of_product(n, number), find_factorial, number);
}

static void find_combinations(mpz_ptr result, const void *operands) {
    const Value *pair = operands;
    if (LIMBS(pair[0]).count <= 1)
        mpz_bin_uiui(result, int_low_bits(pair[0]), int_low_bits(pair[1]));
    else
        mpz_bin_ui(result, AS_MPZ(pair[0]), int_low_bits(pair[1]));
}

static void find_permutations(mpz_ptr result, const void *operands) {
    const Value *pair = operands;
    SCRATCH_MPZ(orders);
    find_factorial(orders, pair[1]);
    find_combinations(result, pair);
    mpz_mul(result, result, orders);
}

/* The ways to choose k of n things, in order or not. */
static Value count_choices(Value n, Value k, bool is_ordered) {
    if (int_sign(n) < 0) return raise_error(ValueError, "n must be a non-negative integer");
    if (int_sign(k) < 0) return raise_error(ValueError, "k must be a non-negative integer");
    OWNED Value others = int_subtract(n, k);
    if (!others || int_sign(others) < 0) return others ? small_int(0) : FAILURE;
    if (!is_ordered && int_order(others, k) < 0) k = others;
    int64_t chosen;
    if (!int_fits_int64(k, &chosen))
        return raise_error(OverflowError, "%s must not exceed %ld",
                           is_ordered ? "k" : "min(n - k, k)", LONG_MAX);
    bool is_few = is_small_int(n) && chosen <= LARGEST_WORD_FACTORIAL;
    int64_t few = is_few ? count_few_choices(small_int_value(n), chosen, is_ordered) : 0;
    if (few) return int_from(few);
    return big_compute(limbs_of_product(chosen, n),
                       is_ordered ? find_permutations : find_combinations, (Value[]){n, k});
}

static Value convert_and_count(const Arg *args, bool is_ordered) {
    OWNED Value n = value_to_index(args[0].value);
    OWNED Value k = n ? value_to_index(args[1].value) : NULL;
    return k ? count_choices(n, k, is_ordered) : FAILURE;
}

static Value math_comb(Value module, const Arg *args) {
    return convert_and_count(args, false);
}

static Value math_perm(Value module, const Arg *args) {
    return args[1].value == NONE ? math_factorial(module, args) : convert_and_count(args, true);
}

const NativeDef math_integer_functions[] = {
    {"gcd(*integers)", math_gcd, "Return the largest integer that divides all of these."},
    {"lcm(*integers)", math_lcm, "Return the smallest positive multiple of all of these, or 0."},
    {"isqrt(n, /)", math_isqrt, "Return the square root of n, rounded down."},
    {"factorial(n, /)", math_factorial, "Return the product of the integers from 1 to n."},
    {"comb(n, k, /)", math_comb, "Count the ways to choose k of n things."},
    {"perm(n, k=None, /)", math_perm, "Count the ways to arrange k of n things, by default all."},
    {0},
};
