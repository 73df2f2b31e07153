/* A context's settings: reading, changing and showing them. */
#include "pyvm/modules/optional/_decimal/decimal.h"

static Value rounding_names[MPD_ROUND_TRUNC];

static mpd_context_t *rules_of(Value context) {
    return &as_decimal_context(context)->rules;
}

bool roundings_add_to(Value module) {
    for (int mode = 0; mode < MPD_ROUND_TRUNC; mode++) {
        const char *name = mpd_round_string[mode];
        if (!module_add_steal(module, name, str_intern_forever(&rounding_names[mode], name)))
            return false;
    }
    return true;
}

bool rounding_from(Value name, int *rounding) {
    for (int mode = 0; is_str(name) && mode < MPD_ROUND_TRUNC; mode++) {
        if (!str_equal(name, rounding_names[mode])) continue;
        *rounding = mode;
        return true;
    }
    return raise_error(TypeError, "valid values for rounding are:\n"
                                  "  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n"
                                  "   ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n"
                                  "   ROUND_05UP]");
}

static bool check_present(Value value) {
    return value || raise_error(AttributeError, "context attributes cannot be deleted");
}

static bool read_setting(Value value, int64_t least, int64_t greatest, const char *complaint,
                         int64_t *result) {
    int64_t number;
    if (!check_present(value)) return false;
    if (!is_int(value)) return raise_error(TypeError, "an integer is required");
    if (!value_to_int64(value, &number)) return false;
    if (number < least || number > greatest) return raise_error(ValueError, "%s", complaint);
    *result = number;
    return true;
}

static Value get_precision(Value self) {
    return small_int(rules_of(self)->prec);
}

static bool set_precision(Value self, Value value) {
    return read_setting(value, 1, MPD_MAX_PREC, "valid range for prec is [1, MAX_PREC]",
                        &rules_of(self)->prec);
}

static Value get_least_exponent(Value self) {
    return small_int(rules_of(self)->emin);
}

static bool set_least_exponent(Value self, Value value) {
    return read_setting(value, MPD_MIN_EMIN, 0, "valid range for Emin is [MIN_EMIN, 0]",
                        &rules_of(self)->emin);
}

static Value get_greatest_exponent(Value self) {
    return small_int(rules_of(self)->emax);
}

static bool set_greatest_exponent(Value self, Value value) {
    return read_setting(value, 0, MPD_MAX_EMAX, "valid range for Emax is [0, MAX_EMAX]",
                        &rules_of(self)->emax);
}

static Value get_capitals(Value self) {
    return small_int(as_decimal_context(self)->uses_capitals);
}

static bool set_capitals(Value self, Value value) {
    int64_t number = 0;
    if (!read_setting(value, 0, 1, "valid values for capitals are 0 or 1", &number)) return false;
    as_decimal_context(self)->uses_capitals = number;
    return true;
}

static Value get_clamp(Value self) {
    return small_int(rules_of(self)->clamp);
}

static bool set_clamp(Value self, Value value) {
    int64_t number = 0;
    if (!read_setting(value, 0, 1, "valid values for clamp are 0 or 1", &number)) return false;
    rules_of(self)->clamp = (int)number;
    return true;
}

static Value get_rounding(Value self) {
    return rounding_names[rules_of(self)->round];
}

static bool set_rounding(Value self, Value value) {
    return check_present(value) && rounding_from(value, &rules_of(self)->round);
}

static Value kept_view(Value self, Value *view, uint32_t *bits) {
    if (!*view) *view = signal_view_new(self, bits);
    return retain_optional(*view);
}

static Value get_flags(Value self) {
    return kept_view(self, &as_decimal_context(self)->flags, &rules_of(self)->status);
}

static bool set_flags(Value self, Value value) {
    return check_present(value) && signals_from_mapping(value, &rules_of(self)->status);
}

static Value get_traps(Value self) {
    return kept_view(self, &as_decimal_context(self)->traps, &rules_of(self)->traps);
}

static bool set_traps(Value self, Value value) {
    return check_present(value) && signals_from_mapping(value, &rules_of(self)->traps);
}

/* In the order of Context's parameters. */
const PropertyDef context_properties[] = {
    {"prec", get_precision, set_precision},
    {"rounding", get_rounding, set_rounding},
    {"Emin", get_least_exponent, set_least_exponent},
    {"Emax", get_greatest_exponent, set_greatest_exponent},
    {"capitals", get_capitals, set_capitals},
    {"clamp", get_clamp, set_clamp},
    {"flags", get_flags, set_flags},
    {"traps", get_traps, set_traps},
    {0},
};

Value context_initialize(Value self, const Arg *args) {
    for (const PropertyDef *setting = context_properties; setting->name; setting++) {
        Value value = (args++)->value;
        uint32_t *bits = setting->set == set_flags   ? &rules_of(self)->status
                         : setting->set == set_traps ? &rules_of(self)->traps
                                                     : NULL;
        if (value == NONE) continue;
        if (!(bits && is_list(value) ? signals_from_list(value, bits) : setting->set(self, value)))
            return FAILURE;
    }
    return NONE;
}

Value context_reduce(Value self, const Arg *args) {
    const mpd_context_t *rules = rules_of(self);
    return value_build("v(nvnnviVV)", type_of(self), rules->prec, get_rounding(self), rules->emin,
                       rules->emax, get_capitals(self), rules->clamp,
                       signals_to_list(rules->status), signals_to_list(rules->traps));
}

Value context_repr(Value self) {
    /* By the number of each condition's bit. */
    static const char *names[MPD_NUM_FLAGS] = {
        "Clamped",          "InvalidOperation", "DivisionByZero", "InvalidOperation",
        "InvalidOperation", "InvalidOperation", "Inexact",        "InvalidOperation",
        "InvalidOperation", "InvalidOperation", "FloatOperation", "Overflow",
        "Rounded",          "Subnormal",        "Underflow",
    };
    const mpd_context_t *rules = rules_of(self);
    char flags[MPD_MAX_SIGNAL_LIST], traps[MPD_MAX_SIGNAL_LIST];
    mpd_lsnprint_signals(flags, sizeof flags, rules->status, names);
    mpd_lsnprint_signals(traps, sizeof traps, rules->traps, names);
    return str_printf("Context(prec=%zd, rounding=%U, Emin=%zd, Emax=%zd, capitals=%d, clamp=%d, "
                      "flags=%s, traps=%s)",
                      rules->prec, get_rounding(self), rules->emin, rules->emax,
                      as_decimal_context(self)->uses_capitals, rules->clamp, flags, traps);
}
