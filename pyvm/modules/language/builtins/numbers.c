/* The built-in functions on numbers and character codes. */
#include "lib/unicode/utf8.h"
#include "pyvm/modules/language/builtins/builtins.h"
#include "pyvm/objects/api.h"

static Value builtin_abs(Value module, const Arg *args) {
    Value number = args[0].value;
    if (is_small_int(number)) return int_from(__builtin_llabs(small_int_value(number)));
    return value_absolute(number);
}

static Value builtin_divmod(Value module, const Arg *args) {
    return value_binary(OPERATOR_DIVMOD, args[0].value, args[1].value);
}

static Value builtin_pow(Value module, const Arg *args) {
    return value_power(args[0].value, args[1].value, args[2].value);
}

static Value builtin_round(Value module, const Arg *args) {
    Value number = args[0].value, digits = args[1].value;
    OWNED Value method = retain_optional(type_lookup_peek(type_of(number), NAME(__round__)));
    if (!method) return raise_error(TypeError, "type %T doesn't define __round__ method", number);
    return descriptor_call(method, number, &(Call){&digits, digits != NONE});
}

static Value write_in_base(Value number, int base) {
    OWNED Value index = value_to_index(number);
    return index ? int_to_str(index, base) : FAILURE;
}

static Value builtin_bin(Value module, const Arg *args) {
    return write_in_base(args[0].value, 2);
}

static Value builtin_oct(Value module, const Arg *args) {
    return write_in_base(args[0].value, 8);
}

static Value builtin_hex(Value module, const Arg *args) {
    return write_in_base(args[0].value, 16);
}

static Value builtin_chr(Value module, const Arg *args) {
    ssize_t code = small_int_value(args[0].value);
    if (!is_small_int(args[0].value) && !value_to_ssize(args[0].value, NULL, &code)) return FAILURE;
    if (code < 0 || code >= UNICODE_LIMIT)
        return raise_error(ValueError, "chr() arg not in range(0x110000)");
    return str_from_character((uint32_t)code);
}

static Value builtin_ord(Value module, const Arg *args) {
    Value text = args[0].value;
    ssize_t length;
    if (is_str(text)) {
        if ((length = str_length(text)) == 1) return small_int(str_character(text, 0));
    } else if (is_bytes(text)) {
        if ((length = as_bytes(text)->length) == 1) return small_int(as_bytes(text)->data[0]);
    } else if (is_bytearray(text)) {
        if ((length = as_bytearray(text)->length) == 1)
            return small_int(as_bytearray(text)->data[0]);
    } else {
        return raise_error(TypeError, "ord() expected string of length 1, but %T found", text);
    }
    return raise_error(TypeError, "ord() expected a character, but string of length %zd found",
                       length);
}

const NativeDef builtin_number_functions[] = {
    {"abs(x, /)", builtin_abs, "Return a number's distance from zero."},
    {"divmod(x, y, /)", builtin_divmod, "Return the pair of x // y and x % y."},
    {"pow(base, exp, mod=None)", builtin_pow, "Return base ** exp, reduced by a modulus if given."},
    {"round(number, ndigits=None)", builtin_round,
     "Round to some decimal places or to an integer, with halves going to the even side."},
    {"bin(number, /)", builtin_bin,
     "Write an integer in base 2, after 0b.\n\n>>> bin(-6)\n'-0b110'"},
    {"oct(number, /)", builtin_oct,
     "Write an integer in base 8, after 0o.\n\n>>> oct(64)\n'0o100'"},
    {"hex(number, /)", builtin_hex,
     "Write an integer in base 16, after 0x.\n\n>>> hex(255)\n'0xff'"},
    {"chr(i, /)", builtin_chr, "Return the character that has a code point."},
    {"ord(character, /)", builtin_ord, "Return the code of one character or byte."},
    {0},
};
