/* Conversions of times. */
#include "pyvm/modules/dates/time/duration.h"

#include "lib/number/integer.h"
#include "pyvm/objects/api.h"

static bool check_time(Value value) {
    if (is_float(value))
        return !isnan(float_value(value)) ||
               raise_error(ValueError, "Invalid value NaN (not a number)");
    return value_has_index(value) ||
           raise_error(TypeError, "'%T' object cannot be interpreted as an integer or float",
                       value);
}

static bool is_within_int64(double number) {
    return number >= -0x1p63 && number < 0x1p63;
}

static bool raise_out_of_range(void) {
    return raise_error(OverflowError, "timestamp out of range for platform time_t");
}

bool value_to_nanoseconds(Value value, int64_t unit, Rounding rounding, int64_t *result) {
    if (!check_time(value)) return false;
    if (is_float(value)) {
        double scaled = float_value(value) * (double)unit;
        scaled = rounding == ROUND_OUTWARD && scaled > 0 ? ceil(scaled) : floor(scaled);
        if (!is_within_int64(scaled)) return raise_out_of_range();
        *result = (int64_t)scaled;
        return true;
    }
    OWNED Value count = value_to_index(value);
    if (!count) return false;
    if (int_fits_int64(count, result) && !__builtin_mul_overflow(*result, unit, result))
        return true;
    return raise_error(OverflowError, "timestamp too large to convert to C PyTime_t");
}

bool value_to_timespec(Value value, struct timespec *result) {
    if (!check_time(value)) return false;
    if (!is_float(value)) {
        OWNED Value seconds = value_to_index(value);
        result->tv_nsec = 0;
        return seconds && (int_fits_int64(seconds, &result->tv_sec) || raise_out_of_range());
    }
    double whole, fraction = modf(float_value(value), &whole);
    if (!is_within_int64(whole)) return raise_out_of_range();
    *result = timespec_from_nanoseconds((int64_t)floor(fraction * NANOSECONDS_PER_SECOND));
    result->tv_sec += (time_t)whole;
    return true;
}

struct timespec timespec_from_nanoseconds(int64_t nanoseconds) {
    return (struct timespec){integer_floor_divide(nanoseconds, NANOSECONDS_PER_SECOND),
                             integer_modulo(nanoseconds, NANOSECONDS_PER_SECOND)};
}

int64_t deadline_after(int64_t timeout) {
    int64_t deadline;
    return __builtin_add_overflow(clock_nanoseconds(CLOCK_MONOTONIC), timeout, &deadline)
               ? INT64_MAX
               : deadline;
}

int64_t deadline_remaining(int64_t deadline) {
    int64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    return deadline > now ? deadline - now : 0;
}
