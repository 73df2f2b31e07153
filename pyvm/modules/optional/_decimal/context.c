/* Makes contexts, and keeps track of which is current. */
#include "pyvm/modules/concurrency/contextvars.h"
#include "pyvm/modules/optional/_decimal/decimal.h"

static Value current_variable;
/* What new contexts start from, and the two that the standard defines. */
static DecimalContext *default_context, *basic_context, *extended_context;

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
    return roundings_add_to(module) &&
           module_add_steal(module, "DefaultContext", retain_object(default_context)) &&
           module_add_steal(module, "BasicContext", retain_object(basic_context)) &&
           module_add_steal(module, "ExtendedContext", retain_object(extended_context));
}
