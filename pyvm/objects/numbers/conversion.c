/* Turning any value into a number, by its __index__, __int__, __float__ or __complex__. */
#include <limits.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/numbers/limbs.h"
#include "pyvm/objects/numbers/numeral.h"

#define SUBCLASS_DEPRECATED                                                                        \
    "The ability to return an instance of a strict subclass of %s is deprecated, and may be "      \
    "removed in a future version of Python."

/* Checks what a conversion method returned. The message starts with `owner`'s type, if given. */
static bool check_result(Value result, const Type *wanted, Value owner, const char *method) {
    if (!result || type_of(result) == wanted) return result != NULL;
    OWNED Value complaint =
        str_printf("%s%s%s returned non-%s (type %T)", owner ? type_of(owner)->name : "",
                   owner ? "." : "", method, wanted->name, result);
    if (!complaint) return false;
    if (!is_instance(result, wanted)) return raise_with(TypeError, complaint);
    return warn(DeprecationWarning, 1, "%U.  " SUBCLASS_DEPRECATED, complaint, wanted->name);
}

static Value call_int_slot(UnarySlot slot, Value value, const char *method) {
    OWNED Value result = slot(value);
    return check_result(result, &int_type, NULL, method) ? int_exact(result) : FAILURE;
}

Value value_to_index(Value value) {
    if (LIKELY(is_small_int(value))) return value;
    if (is_int(value)) return int_exact(value);
    if (!value_has_index(value))
        return raise_error(TypeError, "'%T' object cannot be interpreted as an integer", value);
    return call_int_slot(type_of(value)->to_index, value, "__index__");
}

static Value call_truncation(Value method) {
    if (!warn(DeprecationWarning, 1, "The delegation of int() to __trunc__ is deprecated."))
        return FAILURE;
    OWNED Value result = value_call(method, NO_ARGUMENTS);
    if (!result) return FAILURE;
    if (value_has_index(result)) return value_to_index(result);
    return raise_error(TypeError, "__trunc__ returned non-Integral (type %T)", result);
}

Value value_to_int(Value value) {
    if (is_small_float(value)) return int_from_double(small_float_value(value));
    if (is_exact_str(value)) return int_from_str(value, 10);
    const Type *type = type_of(value);
    if (type == &int_type) return retain(value);
    if (type->to_int) return call_int_slot(type->to_int, value, "__int__");
    if (type->to_index) return value_to_index(value);
    OWNED Value truncation = value_find_special(value, NAME(__trunc__));
    if (truncation) return call_truncation(truncation);
    Value number = error_pending() ? FAILURE : int_from_numeral(value, 10);
    if (number != NOT_IMPLEMENTED) return number;
    return raise_error(TypeError,
                       "int() argument must be a string, a bytes-like object or a real number, "
                       "not '%T'",
                       value);
}

bool value_to_ssize(Value value, Type *overflow, ssize_t *result) {
    if (LIKELY(is_small_int(value))) {
        *result = small_int_value(value);
        return true;
    }
    OWNED Value number = value_to_index(value);
    if (!number) return false;
    if (int_fits_int64(number, result)) return true;
    if (overflow)
        return raise_error(overflow, "cannot fit '%T' into an index-sized integer", value);
    *result = int_sign(number) < 0 ? -SSIZE_MAX - 1 : SSIZE_MAX;
    return true;
}

static bool convert_in_range(Value value, int64_t largest, const char *c_type, int64_t *result) {
    OWNED Value number = value_to_index(value);
    if (!number) return false;
    if (int_fits_int64(number, result) && *result <= largest && *result >= -largest - 1)
        return true;
    return raise_error(OverflowError, "Python int too large to convert to C %s", c_type);
}

bool value_to_int64(Value value, int64_t *result) {
    if (UNLIKELY(!is_small_int(value))) return convert_in_range(value, INT64_MAX, "long", result);
    *result = small_int_value(value);
    return true;
}

bool value_to_int32(Value value, int *result) {
    int64_t wide;
    if (!convert_in_range(value, INT_MAX, "int", &wide)) return false;
    *result = (int)wide;
    return true;
}

bool value_to_uint64(Value value, uint64_t *result) {
    OWNED Value number = value_to_index(value);
    if (!number) return false;
    Limbs limbs = LIMBS(number);
    if (limbs.is_negative)
        return raise_error(OverflowError, "can't convert negative value to unsigned int");
    if (limbs.count > 1)
        return raise_error(OverflowError, "Python int too large to convert to C unsigned long");
    *result = limbs.data[0];
    return true;
}

static bool is_real(Value value) {
    return type_of(value)->to_float || type_of(value)->to_index;
}

static bool call_real_slot(Value value, double *result) {
    if (!type_of(value)->to_float) {
        OWNED Value index = value_to_index(value);
        return index && int_to_double(index, result);
    }
    OWNED Value number = type_of(value)->to_float(value);
    if (!check_result(number, &float_type, value, "__float__")) return false;
    *result = float_value(number);
    return true;
}

bool value_to_double(Value value, double *result) {
    if (is_small_int(value))
        *result = (double)small_int_value(value);
    else if (is_float(value))
        *result = float_value(value);
    else if (is_real(value))
        return call_real_slot(value, result);
    else
        return raise_error(TypeError, "must be real number, not %T", value);
    return true;
}

Value value_to_float(Value value) {
    if (is_small_int(value)) return float_from((double)small_int_value(value));
    if (is_exact_float(value)) return retain(value);
    double real;
    if (is_real(value)) return call_real_slot(value, &real) ? float_from(real) : FAILURE;
    Value number = float_from_numeral(value);
    if (number != NOT_IMPLEMENTED) return number;
    return raise_error(TypeError, "float() argument must be a string or a real number, not '%T'",
                       value);
}

Value value_find_complex(Value value) {
    if (has_type(value, &complex_type)) return retain(value);
    OWNED Value method = is_object(value) ? value_find_special(value, NAME(__complex__)) : NULL;
    OWNED Value result = method ? value_call(method, NO_ARGUMENTS) : NULL;
    return check_result(result, &complex_type, NULL, "__complex__") ? take(&result) : NULL;
}

bool value_to_complex(Value value, Complex *result) {
    OWNED Value number = is_complex(value) ? retain(value) : value_find_complex(value);
    *result = number ? complex_value(number) : (Complex){0};
    return number || (!error_pending() && value_to_double(value, &result->real));
}
