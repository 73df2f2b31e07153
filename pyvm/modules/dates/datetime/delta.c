/* timedelta. Products and quotients go through Python's ints, so that they round exactly. */
#include "lib/number/hash.h"
#include "pyvm/modules/dates/datetime/datetime.h"

enum { MOST_DAYS = 999999999 };

static Delta *as_delta(Value value) {
    return (Delta *)value;
}

static void *raise_too_long(void) {
    return raise_error(OverflowError, "Python int too large to convert to C int");
}

static Value delta_allocate(Type *type, __int128 length) {
    /* Dividing 128 bits takes a call, and seldom is needed. */
    __int128 days = length == (int64_t)length ? (int64_t)length / DAY : length / DAY;
    int64_t rest = (int64_t)(length - days * DAY);
    if (rest < 0) {
        days--;
        rest += DAY;
    }
    if (days != (int)days) return raise_too_long();
    if (days > MOST_DAYS || days < -MOST_DAYS)
        return raise_error(OverflowError, "days=%d; must have magnitude <= %d", (int)days,
                           MOST_DAYS);
    Delta *delta = type == &delta_type ? memory_allocate(sizeof(Delta)) : object_new(type);
    if (delta) *delta = (Delta){{1, type}, (int)days, (int)(rest / SECOND), (int)(rest % SECOND)};
    return as_value(delta);
}

Value delta_new(__int128 length) {
    return delta_allocate(&delta_type, length);
}

static void delta_destroy(Object *self) {
    memory_free(self);
}

/* So that any number of weeks still fits 128 bits as microseconds. */
enum { MOST_BITS = 80 };

static bool read_wide(Value number, __int128 *result) {
    if (is_small_int(number)) {
        *result = small_int_value(number);
        return true;
    }
    if (int_bit_length(number) > MOST_BITS) return raise_too_long();
    return int_to_bytes(number, (uint8_t *)result, sizeof *result, true, true);
}

static Value delta_from_int_steal(Value number) {
    OWNED Value held = number;
    __int128 length;
    return number && read_wide(number, &length) ? delta_new(length) : FAILURE;
}

static Value length_as_int(Value delta) {
    return int_from_int128(delta_length(delta));
}

/* Whole microseconds, and the fractions of one that are left over. */
typedef struct Sum {
    __int128 whole;
    double fraction;
} Sum;

static bool add_component(Sum *sum, Value amount, int64_t unit, const char *name) {
    __int128 count;
    if (is_int(amount)) {
        if (!read_wide(amount, &count)) return false;
    } else if (is_float(amount)) {
        double whole, fraction = modf(float_value(amount), &whole);
        OWNED Value number = int_from_double(whole);
        if (!number || !read_wide(number, &count)) return false;
        sum->fraction += modf(fraction * (double)unit, &whole);
        sum->whole += (int64_t)whole;
    } else {
        return raise_error(TypeError, "unsupported type for timedelta %s component: %T", name,
                           amount);
    }
    sum->whole += count * unit;
    return true;
}

static Value delta_create(Value type, const Arg *args) {
    static const struct {
        const char *name;
        int place;
        int64_t unit;
    } components[] = {{"microseconds", 2, 1}, {"milliseconds", 3, 1000}, {"seconds", 1, SECOND},
                      {"minutes", 4, MINUTE}, {"hours", 5, HOUR},        {"days", 0, DAY},
                      {"weeks", 6, 7 * DAY}};
    Sum sum = {0};
    for (size_t index = 0; index < COUNT_OF(components); index++) {
        Value amount = args[components[index].place].value;
        if (amount != small_int(0) &&
            !add_component(&sum, amount, components[index].unit, components[index].name))
            return FAILURE;
    }
    /* Halves go to an even total, so its parity joins the fraction for rounding. */
    int parity = sum.whole & 1;
    if (sum.fraction != 0) {
        bool is_half = fabs(sum.fraction - round(sum.fraction)) == 0.5;
        sum.whole +=
            (int64_t)(is_half ? rint(sum.fraction + parity) - parity : round(sum.fraction));
    }
    return delta_allocate(as_type(type), sum.whole);
}

static Value delta_add(Value left, Value right) {
    if (!is_delta(left) || !is_delta(right)) return NOT_IMPLEMENTED;
    return delta_new(delta_length(left) + delta_length(right));
}

static Value delta_subtract(Value left, Value right) {
    if (!is_delta(left) || !is_delta(right)) return NOT_IMPLEMENTED;
    return delta_new(delta_length(left) - delta_length(right));
}

/* The quotient of two exact ints, with halves going to the even side. */
static Value divide_to_nearest(Value dividend, Value divisor) {
    OWNED Value parts = value_binary(OPERATOR_DIVMOD, dividend, divisor);
    OWNED Value twice =
        parts ? value_binary(OPERATOR_MULTIPLY, tuple_peek(parts, 1), small_int(2)) : FAILURE;
    OWNED Value excess = twice ? value_binary(OPERATOR_SUBTRACT, twice, divisor) : FAILURE;
    if (!excess) return FAILURE;
    Value quotient = tuple_peek(parts, 0);
    int side = int_sign(excess) * int_sign(divisor);
    return value_binary(OPERATOR_ADD, quotient,
                        small_int(side > 0 || (side == 0 && int_low_bits(quotient) & 1)));
}

/* The numerator and denominator of an int or a float. */
static Value ratio_of(Value number) {
    if (is_int(number)) return tuple_pair_steal(value_to_index(number), small_int(1));
    OWNED Value ratio = value_call_method(number, NAME(as_integer_ratio), NO_ARGUMENTS);
    if (!ratio) return FAILURE;
    if (!is_tuple(ratio))
        return raise_error(
            TypeError, "unexpected return type from as_integer_ratio(): expected tuple, got '%T'",
            ratio);
    if (tuple_length(ratio) != 2)
        return raise_error(ValueError, "as_integer_ratio() must return a 2-tuple");
    Value numerator = value_to_index(tuple_peek(ratio, 0));
    return numerator ? tuple_pair_steal(numerator, value_to_index(tuple_peek(ratio, 1))) : FAILURE;
}

static Value scale(Value delta, Value number, bool divides) {
    if (!has_type_flag(number, TYPE_IS_INT | TYPE_IS_FLOAT)) return NOT_IMPLEMENTED;
    OWNED Value ratio = ratio_of(number);
    OWNED Value length = ratio ? length_as_int(delta) : FAILURE;
    OWNED Value product =
        length ? value_binary(OPERATOR_MULTIPLY, length, tuple_peek(ratio, divides)) : FAILURE;
    return delta_from_int_steal(product ? divide_to_nearest(product, tuple_peek(ratio, !divides))
                                        : FAILURE);
}

static Value delta_multiply(Value left, Value right) {
    Value delta = is_delta(left) ? left : right, number = delta == left ? right : left;
    __int128 product;
    if (is_small_int(number) &&
        !__builtin_mul_overflow(delta_length(delta), small_int_value(number), &product))
        return delta_new(product);
    return scale(delta, number, false);
}

/* An operator on the lengths of two timedeltas, or of one and an int. */
static Value on_lengths(Operator operation, Value left, Value right) {
    OWNED Value first = length_as_int(left);
    OWNED Value second = is_int(right) ? value_to_index(right) : length_as_int(right);
    return first && second ? value_binary(operation, first, second) : FAILURE;
}

static Value delta_true_divide(Value left, Value right) {
    if (!is_delta(left)) return NOT_IMPLEMENTED;
    return is_delta(right) ? on_lengths(OPERATOR_TRUE_DIVIDE, left, right)
                           : scale(left, right, true);
}

static Value delta_floor_divide(Value left, Value right) {
    if (!is_delta(left) || (!is_int(right) && !is_delta(right))) return NOT_IMPLEMENTED;
    Value quotient = on_lengths(OPERATOR_FLOOR_DIVIDE, left, right);
    return is_int(right) ? delta_from_int_steal(quotient) : quotient;
}

static Value delta_remainder(Value left, Value right) {
    if (!is_delta(left) || !is_delta(right)) return NOT_IMPLEMENTED;
    return delta_from_int_steal(on_lengths(OPERATOR_REMAINDER, left, right));
}

static Value delta_divmod(Value left, Value right) {
    if (!is_delta(left) || !is_delta(right)) return NOT_IMPLEMENTED;
    Value quotient = on_lengths(OPERATOR_FLOOR_DIVIDE, left, right);
    return quotient ? tuple_pair_steal(quotient, delta_remainder(left, right)) : FAILURE;
}

static Value delta_negative(Value self) {
    return delta_new(-delta_length(self));
}

static Value delta_positive(Value self) {
    return delta_new(delta_length(self));
}

static Value delta_absolute(Value self) {
    return as_delta(self)->days < 0 ? delta_negative(self) : delta_positive(self);
}

static int delta_truth(Value self) {
    return delta_length(self) != 0;
}

static bool delta_rank(Value self, Value model, int64_t *rank) {
    *rank = (int64_t)delta_length(self);
    return *rank == delta_length(self);
}

static Value delta_compare(Value self, Value other, Relation relation) {
    if (!is_delta(other)) return NOT_IMPLEMENTED;
    __int128 left = delta_length(self), right = delta_length(other);
    return bool_from(relation_holds(relation, (left > right) - (left < right)));
}

static int64_t delta_hash(Value self) {
    const Delta *delta = as_delta(self);
    uint64_t state = hash_tuple_add(HASH_TUPLE_START, hash_integer(delta->days));
    return hash_tuple_finish(
        hash_tuple_add(hash_tuple_add(state, delta->seconds), delta->microseconds), 3);
}

static Value delta_repr(Value self) {
    static const char *const names[] = {"days", "seconds", "microseconds"};
    const int amounts[] = {as_delta(self)->days, as_delta(self)->seconds,
                           as_delta(self)->microseconds};
    STR_BUILDER(out);
    builder_printf(&out, "%s(", type_of(self)->name);
    ssize_t start = out.length;
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (amounts[index])
            builder_printf(&out, "%s%s=%d", out.length > start ? ", " : "", names[index],
                           amounts[index]);
    builder_append_ascii(&out, out.length > start ? ")" : "0)");
    return builder_finish(&out);
}

static Value delta_str(Value self) {
    const Delta *delta = as_delta(self);
    STR_BUILDER(out);
    if (delta->days)
        builder_printf(&out, "%d day%s, ", delta->days,
                       delta->days == 1 || delta->days == -1 ? "" : "s");
    builder_printf(&out, "%d:%02d:%02d", delta->seconds / 3600, delta->seconds / 60 % 60,
                   delta->seconds % 60);
    if (delta->microseconds) builder_printf(&out, ".%06d", delta->microseconds);
    return builder_finish(&out);
}

static Value delta_total_seconds(Value self, const Arg *args) {
    return on_lengths(OPERATOR_TRUE_DIVIDE, self, small_int(SECOND));
}

static Value delta_reduce(Value self, const Arg *args) {
    const Delta *delta = as_delta(self);
    return value_build("v(iii)", type_of(self), delta->days, delta->seconds, delta->microseconds);
}

static bool delta_add_constants(Value dict) {
    __int128 longest = (__int128)MOST_DAYS * DAY;
    return add_limits_steal(dict, delta_new(-longest), delta_new(longest + DAY - 1), delta_new(1));
}

static const NativeDef delta_methods[] = {
    {"__new__(days=0, seconds=0, microseconds=0, milliseconds=0, minutes=0, hours=0, weeks=0)",
     delta_create},
    {"total_seconds()", delta_total_seconds, "Return the whole length in seconds, as a float."},
    {"__reduce__()", delta_reduce},
    {0},
};

static const MemberDef delta_members[] = {
    {"days", offsetof(Delta, days), MEMBER_INT, .doc = "Whole days, which may be negative."},
    {"seconds", offsetof(Delta, seconds), MEMBER_INT, .doc = "Whole seconds beyond the days."},
    {"microseconds", offsetof(Delta, microseconds), MEMBER_INT,
     .doc = "What is beyond the seconds."},
    {0},
};

DEFINE_TYPE(delta_type) = {
    TYPE_HEADER("datetime.timedelta"),
    .doc = "A length of time.",
    .flags = TYPE_BASE,
    .size = sizeof(Delta),
    .destroy = delta_destroy,
    .repr = delta_repr,
    .str = delta_str,
    .hash = delta_hash,
    .compare = delta_compare,
    .rank = delta_rank,
    .truth = delta_truth,
    .negative = delta_negative,
    .positive = delta_positive,
    .absolute = delta_absolute,
    .binary = {[OPERATOR_ADD] = delta_add,
               [OPERATOR_SUBTRACT] = delta_subtract,
               [OPERATOR_MULTIPLY] = delta_multiply,
               [OPERATOR_TRUE_DIVIDE] = delta_true_divide,
               [OPERATOR_FLOOR_DIVIDE] = delta_floor_divide,
               [OPERATOR_REMAINDER] = delta_remainder,
               [OPERATOR_DIVMOD] = delta_divmod},
    .methods = delta_methods,
    .members = delta_members,
    .add_constants = delta_add_constants,
};
