/* time: a time of day. */
#include "pyvm/modules/dates/datetime/datetime.h"
#include "pyvm/objects/core/native/bound_call.h"

static Value time_from_fields(Value type, const Arg *args) {
    return moment_from_arguments(as_type(type), (Day){0}, args);
}

static Value time_create(Value type, const Arg *args) {
    Value restored = moment_from_state(as_type(type), &time_type, args[0].rest);
    if (restored != NOT_IMPLEMENTED) return restored;
    return BIND_AND_CALL("time(" CLOCK_PARAMETERS ")", time_from_fields, type, args[0].rest);
}

static Value time_construct(const Call *call) {
    return time_create(as_value(&time_type), &(Arg){.rest = call});
}

static Value time_replace(Value self, const Arg *args) {
    Clock clock;
    Value zone;
    return moment_replace_clock(self, args, &clock, &zone) ? time_new(type_of(self), clock, zone)
                                                           : FAILURE;
}

static Value time_isoformat(Value self, const Arg *args) {
    return moment_isoformat(self, 0, args[0].text);
}

static bool time_add_constants(Value dict) {
    return add_limits_steal(dict, time_new(&time_type, (Clock){0}, NONE),
                            time_new(&time_type, clock_of_time(DAY - 1), NONE), delta_new(1));
}

static const NativeDef time_methods[] = {
    {"__new__(...)", time_create},
    {"fromisoformat(string, /)", time_from_iso, "Read a time in a form of ISO 8601.",
     NATIVE_CLASS_METHOD},
    {"replace(" CLOCK_REPLACEMENTS ")", time_replace, "Return a time with some fields changed."},
    {"__replace__(" CLOCK_REPLACEMENTS ")", time_replace},
    {"isoformat(timespec: text = 'auto')", time_isoformat,
     "Return the time in the form of ISO 8601."},
    {"strftime(format: str)", moment_strftime, "Lay the time out by a format of % codes."},
    {"__format__(format_spec: str, /)", moment_format},
    MOMENT_METHODS,
    {0},
};

DEFINE_TYPE(time_type) = {
    TYPE_HEADER("datetime.time"),
    .doc = "A time of day, as time(hour, minute, second, microsecond, tzinfo), each optional.",
    MOMENT_SLOTS,
    .str = moment_str,
    .construct = time_construct,
    .methods = time_methods,
    .add_constants = time_add_constants,
};
