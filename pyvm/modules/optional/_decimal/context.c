/* A context's settings, and which context is current. */
#include "pyvm/modules/concurrency/contextvars.h"
#include "pyvm/modules/optional/_decimal/decimal.h"

static Value current_variable;
/* What new contexts start from, and the two that the standard defines. */
static DecimalContext *default_context, *basic_context, *extended_context;
static Value rounding_names[MPD_ROUND_TRUNC];

static DecimalContext *as_decimal_context(Value value) {
    return (DecimalContext *)value;
}

static mpd_context_t *rules_of(Value context) {
    return &as_decimal_context(context)->rules;
}

static DecimalContext *context_like(Type *type, const DecimalContext *model) {
    DecimalContext *context = object_new(type);
    if (!context) return NULL;
    context->rules = model->rules;
    context->uses_capitals = model->uses_capitals;
    return context;
}

Value context_create(Value type, const Arg *args) {
    return as_value(context_like(as_type(type), default_context));
}

Value context_copy(Value self, const Arg *args) {
    return as_value(context_like(&decimal_context_type, as_decimal_context(self)));
}

/* A template is copied, so that using it does not change it. */
static DecimalContext *make_current(DecimalContext *context) {
    bool is_template =
        context == default_context || context == basic_context || context == extended_context;
    OWNED DecimalContext *chosen =
        is_template ? context_like(&decimal_context_type, context) : retain_object(context);
    if (!chosen || !context_variable_store(current_variable, as_value(chosen))) return NULL;
    if (is_template) chosen->rules.status = 0;
    return take(&chosen);
}

DecimalContext *context_current(void) {
    Value context = context_variable_peek(current_variable);
    if (LIKELY(context && is_instance(context, &decimal_context_type)))
        return retain_object(context);
    return make_current(default_context);
}

DecimalContext *context_from(Value argument) {
    if (argument == NONE) return context_current();
    if (is_instance(argument, &decimal_context_type)) return retain_object(argument);
    return raise_error(TypeError, "optional argument must be a context");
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

static Value get_context(Value module, const Arg *args) {
    return as_value(context_current());
}

static Value switch_to(Value context) {
    if (!context || !is_instance(context, &decimal_context_type))
        return raise_error(TypeError, "argument must be a context");
    return as_value(make_current(as_decimal_context(context)));
}

static Value set_context(Value module, const Arg *args) {
    OWNED Value context = switch_to(args[0].value);
    return none_or_failure(context != NULL);
}

typedef struct ContextSwitch {
    Object header;
    Value inner, outer;
} ContextSwitch;

static Value switch_enter(Value self, const Arg *args) {
    return switch_to(((ContextSwitch *)self)->inner);
}

static Value switch_exit(Value self, const Arg *args) {
    return set_context(NULL, &(Arg){.value = ((ContextSwitch *)self)->outer});
}

static const NativeDef switch_methods[] = {
    {"__enter__()", switch_enter},
    {"__exit__(*exception)", switch_exit},
    {0},
};

DEFINE_TYPE(context_switch_type) = {
    TYPE_HEADER("decimal.ContextManager"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(ContextSwitch),
    .references = FIELDS(ContextSwitch, inner, outer),
    .methods = switch_methods,
};

static Value local_context(Value module, const Arg *args) {
    OWNED DecimalContext *model = context_from(args[0].value);
    OWNED ContextSwitch *result = model ? object_new(&context_switch_type) : NULL;
    if (!result || !(result->outer = as_value(context_current())) ||
        !(result->inner = context_copy(as_value(model), NULL)))
        return FAILURE;
    if (!args[1].value) return as_value(take(&result));
    OWNED Value initialize = value_get_attribute(result->inner, NAME(__init__));
    return initialize && value_call_unpacked(initialize, NULL, args[1].value)
               ? as_value(take(&result))
               : FAILURE;
}

const NativeDef context_functions[] = {
    {"getcontext()", get_context, "Return the current context."},
    {"setcontext(context, /)", set_context, "Make a context the current one."},
    {"localcontext(ctx=None, **kwargs)", local_context,
     "Return a manager that makes a changed copy of a context current for a while."},
    {0},
};

static DecimalContext *template_new(mpd_ssize_t precision, int rounding, uint32_t traps) {
    enum { EXPONENT_LIMIT = 999999 };
    DecimalContext model = {.uses_capitals = true};
    model.rules = (mpd_context_t){.prec = precision,
                                  .emax = EXPONENT_LIMIT,
                                  .emin = -EXPONENT_LIMIT,
                                  .traps = traps,
                                  .round = rounding,
                                  .allcr = 1};
    return context_like(&decimal_context_type, &model);
}

static bool make_templates(void) {
    uint32_t traps = MPD_Errors | MPD_Overflow;
    return (default_context = template_new(28, MPD_ROUND_HALF_EVEN, traps)) &&
           (basic_context =
                template_new(9, MPD_ROUND_HALF_UP, traps | MPD_Underflow | MPD_Clamped)) &&
           (extended_context = template_new(9, MPD_ROUND_HALF_EVEN, 0)) &&
           (current_variable = context_variable_new(NAME(current_context)));
}

bool contexts_add_to(Value module) {
    if (!current_variable && !make_templates()) return false;
    for (int mode = 0; mode < MPD_ROUND_TRUNC; mode++) {
        const char *name = mpd_round_string[mode];
        if (!module_add_steal(module, name, str_intern_forever(&rounding_names[mode], name)))
            return false;
    }
    return module_add_steal(module, "DefaultContext", retain_object(default_context)) &&
           module_add_steal(module, "BasicContext", retain_object(basic_context)) &&
           module_add_steal(module, "ExtendedContext", retain_object(extended_context));
}
