/* math's functions of many numbers. They carry each step's rounding error along, so the result is
 * rounded as if only once. */
#include <float.h>

#include "pyvm/modules/numbers/math/math.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/walk.h"

/* fma() is a call on x86-64, unless the function is also compiled for processors that have it. */
#ifdef __x86_64__
#define WITH_FUSED_MULTIPLY __attribute__((target_clones("fma", "default")))
#else
#define WITH_FUSED_MULTIPLY
#endif

/* A rounded result and its error, which together are exact. */
typedef struct Exact {
    double rounded, error;
} Exact;

static ALWAYS_INLINE Exact exact_sum(double a, double b) {
    double sum = a + b;
    return (Exact){sum, fabs(a) >= fabs(b) ? b - (sum - a) : a - (sum - b)};
}

static ALWAYS_INLINE Exact exact_product(double a, double b) {
    double product = a * b;
    return (Exact){product, fma(a, b, -product)};
}

/* Shewchuk's expansion: a sum as floats of rising magnitude whose bits do not overlap. */
typedef struct Expansion {
    int count;
    double parts[DBL_MAX_EXP - DBL_MIN_EXP + DBL_MANT_DIG + 1];
} Expansion;

/* False on overflow. */
static bool expansion_add(Expansion *sum, double number) {
    int kept = 0;
    for (int i = 0; i < sum->count; i++) {
        Exact added = exact_sum(number, sum->parts[i]);
        if (added.error != 0) sum->parts[kept++] = added.error;
        number = added.rounded;
    }
    sum->parts[kept] = number;
    sum->count = kept + (number != 0);
    return isfinite(number);
}

static double expansion_round(const Expansion *sum) {
    Exact total = {0};
    int remaining = sum->count;
    while (remaining > 0 && total.error == 0)
        total = exact_sum(total.rounded, sum->parts[--remaining]);
    /* What looks like a tie is not one if the parts below lean the same way. */
    if (remaining == 0 || signbit(total.error) != signbit(sum->parts[remaining - 1]))
        return total.rounded;
    Exact beyond = exact_sum(total.rounded, 2 * total.error);
    return beyond.error == 0 || isinf(beyond.rounded) ? beyond.rounded : total.rounded;
}

/* Two floats hold most sums exactly; only what they cannot goes into the expansion. */
static Value math_fsum(Value module, const Arg *args) {
    Expansion rest;
    rest.count = 0;
    Exact high = {0}, low = {0};
    double special = 0, infinite = 0;
    bool is_in_range = true;
    FOR_EACH (each, args[0].value) {
        double number;
        if (!read_real(each.item, &number)) return FAILURE;
        if (LIKELY(isfinite(number))) {
            high = exact_sum(high.rounded, number);
            low = exact_sum(low.rounded, high.error);
            is_in_range =
                isfinite(high.rounded) && (low.error == 0 || expansion_add(&rest, low.error));
            if (!is_in_range) break;
        } else {
            special += number;
            infinite += isinf(number) ? number : 0;
            high = low = (Exact){0};
        }
    }
    if (error_pending()) return FAILURE;
    if (!is_in_range || !expansion_add(&rest, low.rounded) || !expansion_add(&rest, high.rounded))
        return raise_error(OverflowError, "intermediate overflow in fsum");
    if (isnan(infinite)) return raise_error(ValueError, "-inf + inf in fsum");
    return float_from(special != 0 ? special : expansion_round(&rest));
}

static ALWAYS_INLINE Value multiply(Value left, Value right) {
    int64_t product;
    if (is_small_float(left) && is_small_float(right))
        return float_from(small_float_value(left) * small_float_value(right));
    if (is_small_int(left) && is_small_int(right) &&
        !__builtin_mul_overflow(small_int_value(left), small_int_value(right), &product))
        return int_from(product);
    return value_binary(OPERATOR_MULTIPLY, left, right);
}

/* Multiplies by floats until the walk ends or holds something else. */
static Value multiply_by_reals(Walk *walk, double product) {
    do
        product *= float_value(walk->item);
    while (walk_next(walk) && is_exact_float(walk->item));
    return error_pending() ? FAILURE : float_from(product);
}

static Value math_prod(Value module, const Arg *args) {
    OWNED Value product = retain(args[1].value);
    FOR_EACH (each, args[0].value) {
        if (is_exact_float(product) && is_exact_float(each.item)) {
            replace_steal(&product, multiply_by_reals(&each, float_value(product)));
            if (!product || !each.item) return take(&product);
        }
        replace_steal(&product, multiply(product, each.item));
        if (!product) return FAILURE;
    }
    return error_pending() ? FAILURE : take(&product);
}

/* A sum of products. A run of floats is kept apart from `total`, in triple precision. */
typedef struct DotProduct {
    Value total;
    double high, middle, low;
    bool has_floats;
} DotProduct;

static ALWAYS_INLINE bool read_factor(Value factor, double *number) {
    if (is_exact_float(factor))
        *number = float_value(factor);
    else if (is_small_int(factor) || is_bool(factor))
        *number = (double)(int64_t)int_low_bits(factor);
    else
        return false;
    return true;
}

static ALWAYS_INLINE bool add_float_product(DotProduct *sum, Value left, Value right) {
    double a, b;
    if (!is_exact_float(left) && !is_exact_float(right)) return false;
    if (!read_factor(left, &a) || !read_factor(right, &b)) return false;
    Exact product = exact_product(a, b), high = exact_sum(sum->high, product.rounded);
    if (!isfinite(high.rounded)) return false;
    Exact carried = exact_sum(sum->middle, product.error);
    Exact middle = exact_sum(carried.rounded, high.error);
    *sum = (DotProduct){sum->total, high.rounded, middle.rounded,
                        sum->low + carried.error + middle.error, true};
    return true;
}

static ALWAYS_INLINE bool add_term_steal(DotProduct *sum, Value term) {
    if (are_small_ints(term, sum->total)) {
        sum->total = int_from(small_int_value(sum->total) + small_int_value(term));
        return sum->total != NULL;
    }
    OWNED Value owned = term;
    replace_steal(&sum->total, term ? value_binary(OPERATOR_ADD, sum->total, term) : NULL);
    return sum->total != NULL;
}

static ALWAYS_INLINE bool flush_floats(DotProduct *sum) {
    if (!sum->has_floats) return true;
    Exact top = exact_sum(sum->middle, sum->high);
    Value term = float_from(sum->low + top.error + top.rounded);
    *sum = (DotProduct){sum->total};
    return add_term_steal(sum, term);
}

static ALWAYS_INLINE bool add_products(DotProduct *sum, Value lefts, Value rights) {
    __attribute__((cleanup(walk_end))) Walk left = walk_start(lefts);
    if (!left.source) return false;
    __attribute__((cleanup(walk_end))) Walk right = walk_start(rights);
    while (right.source) {
        bool has_left = walk_next(&left);
        if (!has_left && error_pending()) return false;
        bool has_right = walk_next(&right);
        if (!has_right && error_pending()) return false;
        if (has_left != has_right) return raise_error(ValueError, "Inputs are not the same length");
        if (!has_left) return flush_floats(sum);
        if (add_float_product(sum, left.item, right.item)) continue;
        if (!flush_floats(sum) || !add_term_steal(sum, multiply(left.item, right.item)))
            return false;
    }
    return false;
}

WITH_FUSED_MULTIPLY static Value math_sumprod(Value module, const Arg *args) {
    DotProduct sum = {small_int(0)};
    if (!add_products(&sum, args[0].value, args[1].value)) release(take(&sum.total));
    return sum.total;
}

/* The squares are summed in double precision, and the root gets one step of Newton's method. */
WITH_FUSED_MULTIPLY static double norm_of_moderate(const double *coordinates, ssize_t count,
                                                   double scale) {
    Exact sum = {0};
    for (ssize_t i = 0; i < count; i++) {
        Exact square = exact_product(coordinates[i] * scale, coordinates[i] * scale);
        Exact added = exact_sum(sum.rounded, square.rounded);
        sum = (Exact){added.rounded, sum.error + (added.error + square.error)};
    }
    double root = sqrt(sum.rounded);
    return root + (fma(-root, root, sum.rounded) + sum.error) / (2 * root);
}

static double norm(const double *coordinates, ssize_t count) {
    double largest = 0;
    bool has_nan = false;
    for (ssize_t i = 0; i < count; i++) {
        has_nan |= isnan(coordinates[i]);
        if (fabs(coordinates[i]) > largest) largest = fabs(coordinates[i]);
    }
    if (isinf(largest)) return largest;
    if (has_nan) return NAN;
    if (largest == 0 || count == 1) return largest;
    double scale = largest > 0x1p400 ? 0x1p-700 : largest < 0x1p-400 ? 0x1p700 : 1;
    return norm_of_moderate(coordinates, count, scale) / scale;
}

/* The distance between two points; `origin` may be NULL. */
static Value distance(const Value *point, const Value *origin, ssize_t count) {
    FREED double *coordinates = memory_allocate((size_t)count * sizeof(double));
    if (!coordinates) return FAILURE;
    for (ssize_t i = 0; i < count; i++) {
        double from = 0;
        if (!read_real(point[i], &coordinates[i]) || (origin && !read_real(origin[i], &from)))
            return FAILURE;
        coordinates[i] -= from;
    }
    return float_from(norm(coordinates, count));
}

static Value math_hypot(Value module, const Arg *args) {
    return distance(args[0].rest->items, NULL, args[0].rest->count);
}

static Value math_dist(Value module, const Arg *args) {
    OWNED Value p = tuple_from_iterable(args[0].value);
    OWNED Value q = p ? tuple_from_iterable(args[1].value) : NULL;
    if (!q) return FAILURE;
    if (tuple_length(p) != tuple_length(q))
        return raise_error(ValueError, "both points must have the same number of dimensions");
    return distance(tuple_items(p), tuple_items(q), tuple_length(p));
}

const NativeDef math_vector_functions[] = {
    {"fsum(seq, /)", math_fsum, "Add floats exactly, and round the sum once."},
    {"prod(iterable, /, *, start=1)", math_prod, "Multiply start by each of the items."},
    {"sumprod(p, q, /)", math_sumprod,
     "Multiply two iterables item by item, and add the products."},
    {"hypot(*coordinates)", math_hypot, "Return the distance of a point from the origin."},
    {"dist(p, q, /)", math_dist, "Return the distance between two points."},
    {0},
};
