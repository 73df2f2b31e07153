/* complex. */
#pragma once

#include "lib/number/complex.h"
#include "pyvm/objects/core/type.h"

typedef struct ComplexObject {
    Object header;
    Complex number;
} ComplexObject;

extern Type complex_type;

static inline bool is_complex(Value value) {
    return is_instance(value, &complex_type);
}

/* Whether a value is complex, or converts to an int or a float. */
static inline bool value_is_number(Value value) {
    const Type *type = type_of(value);
    return type->to_index || type->to_int || type->to_float || is_complex(value);
}

Value complex_from(Complex number);

/* Of a complex or an instance of a subclass. */
static inline Complex complex_value(Value value) {
    return ((ComplexObject *)value)->number;
}

/* By __complex__, __float__ or __index__. */
MUST_USE bool value_to_complex(Value value, Complex *result);
/* The result of a value's __complex__; NULL with nothing raised if it has none. */
Value value_find_complex(Value value);

/* `base ** exponent`. */
Value complex_raised(Complex base, Complex exponent);
