/* _decimal: decimal arithmetic on libmpdec. */
#include "pyvm/modules/optional/_decimal/decimal.h"

mpd_context_t exact_rules;
Value rational_class, decimal_tuple_class;

static const IntConstant limits[] = {
    {"MAX_PREC", MPD_MAX_PREC},
    {"MAX_EMAX", MPD_MAX_EMAX},
    {"MIN_EMIN", MPD_MIN_EMIN},
    {"MIN_ETINY", MPD_MIN_ETINY},
    {0},
};

static bool join_numbers(void) {
    OWNED Value number = import_attribute("numbers", "Number");
    OWNED Value registered =
        number ? value_call_method(number, NAME(register), ARGUMENTS(as_value(&decimal_type)))
               : NULL;
    if (!registered) return false;
    replace_steal(&rational_class, import_attribute("numbers", "Rational"));
    return rational_class != NULL;
}

static bool make_tuple_class(void) {
    OWNED Value make = import_attribute("collections", "namedtuple");
    if (!make) return false;
    decimal_tuple_class =
        value_call(make, ARGUMENTS(NAME(DecimalTuple), LITERAL("sign digits exponent")));
    return decimal_tuple_class &&
           value_set_attribute(decimal_tuple_class, NAME(__module__), NAME(decimal));
}

static bool initialize(Value module) {
    if (!decimal_tuple_class) {
        mpd_setminalloc(INLINE_WORDS);
        mpd_maxcontext(&exact_rules);
        exact_rules.traps = 0;
        if (!make_tuple_class()) return false;
    }
    return join_numbers() && signals_add_to(module) && contexts_add_to(module) &&
           module_add_constants(module, limits) &&
           module_add_steal(module, "DecimalTuple", retain(decimal_tuple_class)) &&
           module_add_steal(module, "HAVE_CONTEXTVAR", TRUE) &&
           module_add_steal(module, "HAVE_THREADS", TRUE) &&
           module_add_steal(module, "__version__", str_from("1.70")) &&
           module_add_steal(module, "__libmpdec_version__", str_from(mpd_version()));
}

static Type *const types[] = {&decimal_type, &decimal_context_type, NULL};

DEFINE_MODULE(decimal) = {
    .name = "_decimal",
    .doc = "Decimal arithmetic.",
    .functions = context_functions,
    .types = types,
    .initialize = initialize,
};
