/* The exceptions that stand for libmpdec's conditions, and a context's flags and traps as mappings.
 * A signal can be trapped; InvalidOperation is the signal of several conditions. */
#include "pyvm/modules/optional/_decimal/decimal.h"
#include "pyvm/objects/containers/walk.h"

typedef struct Signal {
    const char *name;
    uint32_t bits;
    uint32_t bases; /* the bits of the signals that it derives from */
    Type *built_in_base;
    Value class;
} Signal;

enum { SIGNAL_COUNT = 9 };

/* The signals come first. Of several that occur together, the earliest is raised. */
static Signal signals[] = {
    {"InvalidOperation", MPD_IEEE_Invalid_operation},
    {"FloatOperation", FLOAT_OPERATION, 0, TypeError},
    {"DivisionByZero", MPD_Division_by_zero, 0, ZeroDivisionError},
    {"Overflow", MPD_Overflow, MPD_Inexact | MPD_Rounded},
    {"Underflow", MPD_Underflow, MPD_Inexact | MPD_Rounded | MPD_Subnormal},
    {"Subnormal", MPD_Subnormal},
    {"Inexact", MPD_Inexact},
    {"Rounded", MPD_Rounded},
    {"Clamped", MPD_Clamped},
    {"ConversionSyntax", MPD_Conversion_syntax, MPD_Invalid_operation},
    {"DivisionImpossible", MPD_Division_impossible, MPD_Invalid_operation},
    {"DivisionUndefined", MPD_Division_undefined, MPD_Invalid_operation, ZeroDivisionError},
    {"InvalidContext", MPD_Invalid_context, MPD_Invalid_operation},
};

static Value root_class, view_class;

/* The earliest of the signals that any of these conditions raises. */
static const Signal *signal_for(uint32_t conditions) {
    const Signal *signal = signals;
    while (!(signal->bits & conditions))
        signal++;
    return signal;
}

static Value make_class(Signal *signal) {
    static const uint32_t base_order[] = {MPD_Invalid_operation, MPD_Inexact, MPD_Rounded,
                                          MPD_Subnormal};
    OWNED Value bases = signal->bases ? list_new(0) : value_build("[v]", root_class);
    for (size_t index = 0; bases && index < COUNT_OF(base_order); index++) {
        const Signal *base = signal_for(base_order[index]);
        if (base->bits & signal->bases && !list_append(bases, base->class)) return FAILURE;
    }
    if (!bases || (signal->built_in_base && !list_append(bases, as_value(signal->built_in_base))))
        return FAILURE;
    OWNED Value tuple = tuple_from_iterable(bases);
    OWNED Value name = tuple ? str_printf("decimal.%s", signal->name) : NULL;
    return name ? as_value(exception_class_new(str_utf8(name, NULL), tuple, NULL)) : FAILURE;
}

static bool append_matches(Value list, const Signal *first, const Signal *end, uint32_t bits) {
    for (; first < end; first++)
        if (first->bits & bits && !list_append(list, first->class)) return false;
    return true;
}

Value signals_to_list(uint32_t bits) {
    OWNED Value list = list_new(0);
    return list && append_matches(list, signals, signals + SIGNAL_COUNT, bits) ? take(&list) : NULL;
}

bool raise_signal(uint32_t conditions) {
    if (conditions & MPD_Malloc_error) return raise_memory_error();
    OWNED Value list = signals_to_list(conditions & MPD_Invalid_operation);
    return list &&
           append_matches(list, signals + SIGNAL_COUNT, signals + COUNT_OF(signals), conditions) &&
           append_matches(list, signals + 1, signals + SIGNAL_COUNT, conditions) &&
           raise_with(as_type(signal_for(conditions)->class), list);
}

static void *raise_unknown_signal(void) {
    return raise_error(KeyError, "valid values for signals are:\n"
                                 "  [InvalidOperation, FloatOperation, DivisionByZero,\n"
                                 "   Overflow, Underflow, Subnormal, Inexact, Rounded,\n"
                                 "   Clamped]");
}

static const Signal *signal_of(Value class) {
    for (int index = 0; index < SIGNAL_COUNT; index++)
        if (signals[index].class == class) return &signals[index];
    return raise_unknown_signal();
}

bool signals_from_list(Value list, uint32_t *bits) {
    uint32_t found = 0;
    FOR_EACH (each, list) {
        const Signal *signal = signal_of(each.item);
        if (!signal) return false;
        found |= signal->bits;
    }
    *bits = found;
    return !error_pending();
}

typedef struct SignalView {
    Object header;
    Value context;
    uint32_t *bits; /* within the context */
} SignalView;

extern Type signal_view_type;

static uint32_t *bits_of(Value view) {
    const SignalView *self = (SignalView *)view;
    return self->context ? self->bits : raise_error(ValueError, "invalid signal dict");
}

bool signals_from_mapping(Value mapping, uint32_t *bits) {
    if (!is_dict(mapping) && !is_instance(mapping, &signal_view_type))
        return raise_error(TypeError, "argument must be a signal dict");
    ssize_t length = value_length(mapping);
    if (length != SIGNAL_COUNT) return length >= 0 && raise_error(KeyError, "invalid signal dict");
    uint32_t found = 0;
    for (int index = 0; index < SIGNAL_COUNT; index++) {
        OWNED Value setting = value_get_item(mapping, signals[index].class);
        int truth = setting ? value_truth(setting) : -1;
        if (truth < 0) return false;
        if (truth) found |= signals[index].bits;
    }
    *bits = found;
    return true;
}

Value signal_view_new(Value context, uint32_t *bits) {
    SignalView *view = object_new(as_type(view_class));
    if (!view) return FAILURE;
    view->context = retain(context);
    view->bits = bits;
    return as_value(view);
}

static ssize_t view_length(Value self) {
    return bits_of(self) ? SIGNAL_COUNT : -1;
}

static Value view_get(Value self, Value key) {
    const uint32_t *bits = bits_of(self);
    const Signal *signal = bits ? signal_of(key) : NULL;
    return signal ? bool_from(*bits & signal->bits) : FAILURE;
}

static bool view_set(Value self, Value key, Value value) {
    uint32_t *bits = bits_of(self);
    if (bits && !value) return raise_error(ValueError, "signal keys cannot be deleted");
    const Signal *signal = bits ? signal_of(key) : NULL;
    int truth = signal ? value_truth(value) : -1;
    if (truth >= 0) *bits = truth ? *bits | signal->bits : *bits & ~signal->bits;
    return truth >= 0;
}

static Value view_copy(Value self, const Arg *args) {
    OWNED Value dict = dict_new();
    for (const Signal *signal = signals; dict && signal < signals + SIGNAL_COUNT; signal++)
        if (!dict_set_steal(dict, signal->class, view_get(self, signal->class))) return FAILURE;
    return take(&dict);
}

static Value view_iterate(Value self) {
    OWNED Value dict = view_copy(self, NULL);
    return dict ? value_iter(dict) : FAILURE;
}

static Value view_repr(Value self) {
    OWNED Value dict = view_copy(self, NULL);
    OWNED Value text = dict ? value_repr(dict) : NULL;
    if (!text) return FAILURE;
    return value_call_method(text, NAME(replace), ARGUMENTS(LITERAL(": "), LITERAL(":")));
}

static Value view_compare(Value self, Value other, Relation relation) {
    OWNED Value dict = view_copy(self, NULL);
    return dict ? value_compare(dict, other, relation) : FAILURE;
}

static const NativeDef view_methods[] = {
    EMPTY_NEW_METHOD,
    {"copy()", view_copy, "Return the same as a dict."},
    {0},
};

DEFINE_TYPE(signal_view_type) = {
    TYPE_HEADER("decimal.SignalDictMixin"),
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_KEYED,
    .size = sizeof(SignalView),
    .references = FIELDS(SignalView, context, context),
    .repr = view_repr,
    .compare = view_compare,
    .iter = view_iterate,
    .length = view_length,
    .get_item = view_get,
    .set_item = view_set,
    .methods = view_methods,
};

static bool make_classes(void) {
    root_class = as_value(exception_class_new("decimal.DecimalException", as_value(ArithmeticError),
                                              "The base of the decimal signals."));
    if (!root_class) return false;
    for (int has_bases = 0; has_bases <= 1; has_bases++)
        for (Signal *signal = signals; signal < signals + COUNT_OF(signals); signal++)
            if ((signal->bases != 0) == has_bases && !(signal->class = make_class(signal)))
                return false;
    OWNED Value mapping = import_attribute("collections.abc", "MutableMapping");
    if (!mapping) return false;
    OWNED Value arguments =
        value_build("s(vv){ss}", "SignalDict", &signal_view_type, mapping, "__module__", "abc");
    view_class =
        arguments ? value_call_unpacked(as_value(type_of(mapping)), arguments, NULL) : NULL;
    return view_class != NULL;
}

bool signals_add_to(Value module) {
    if (!view_class && !make_classes()) return false;
    for (const Signal *signal = signals; signal < signals + COUNT_OF(signals); signal++)
        if (!module_add_steal(module, signal->name, retain(signal->class))) return false;
    return module_add_steal(module, "DecimalException", retain(root_class));
}
