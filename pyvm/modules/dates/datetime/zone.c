/* tzinfo, the base of all time zones, and timezone, which has one fixed offset. */
#include "pyvm/modules/dates/datetime/datetime.h"

typedef struct FixedZone {
    Object header;
    Value offset; /* a timedelta */
    Value name;   /* may be NULL */
} FixedZone;

static Delta no_offset = {STATIC_OBJECT(&delta_type)};
FixedZone utc_zone = {STATIC_OBJECT(&timezone_type), (Value)&no_offset};

static FixedZone *as_fixed(Value value) {
    return (FixedZone *)value;
}

int64_t fixed_zone_offset(Value timezone) {
    return (int64_t)delta_length(as_fixed(timezone)->offset);
}

bool check_zone(Value zone) {
    return zone == NONE || is_instance(zone, &tzinfo_type) ||
           raise_error(TypeError,
                       "tzinfo argument must be None or of a tzinfo subclass, not type '%T'", zone);
}

static bool is_within_a_day(Value offset) {
    return delta_length(offset) > -DAY && delta_length(offset) < DAY;
}

#define OFFSET_RULE                                                                                \
    "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)"

Value zone_ask_offset(Value zone, Value method, Value subject) {
    if (zone == NONE) return NONE;
    if (has_type(zone, &timezone_type))
        return method == NAME(dst) ? NONE : retain(as_fixed(zone)->offset);
    OWNED Value offset = value_call_method(zone, method, ARGUMENTS(subject));
    if (!offset || offset == NONE) return take(&offset);
    if (!is_delta(offset))
        return raise_error(TypeError, "tzinfo.%U() must return None or timedelta, not '%T'", method,
                           offset);
    return is_within_a_day(offset) ? take(&offset) : raise_error(ValueError, OFFSET_RULE ".");
}

Value zone_ask_name(Value zone, Value subject) {
    if (zone == NONE) return NONE;
    OWNED Value name = value_call_method(zone, NAME(tzname), ARGUMENTS(subject));
    if (!name || name == NONE || is_str(name)) return take(&name);
    return raise_error(TypeError, "tzinfo.tzname() must return None or a string, not '%T'", name);
}

#define DEFINE_ABSTRACT(method)                                                                    \
    static Value tzinfo_##method(Value self, const Arg *args) {                                    \
        return raise_error(NotImplementedError, "a tzinfo subclass must implement " #method "()"); \
    }

DEFINE_ABSTRACT(utcoffset)
DEFINE_ABSTRACT(dst)
DEFINE_ABSTRACT(tzname)

bool check_convertible(Value zone, Value moment) {
    if (!is_datetime(moment)) return raise_error(TypeError, "fromutc: argument must be a datetime");
    return as_moment(moment)->zone == zone ||
           raise_error(ValueError, "fromutc: dt.tzinfo is not self");
}

/* Adds the zone's answer about a datetime to `*total`, or takes it away. */
static bool add_answer(int64_t *total, int sign, Value moment, Value method,
                       const char *complaint) {
    if (!is_datetime(moment)) return raise_error(TypeError, "fromutc: argument must be a datetime");
    OWNED Value offset = zone_ask_offset(as_moment(moment)->zone, method, moment);
    if (offset == NONE) return raise_error(ValueError, "fromutc: %s", complaint);
    if (offset) *total += sign * (int64_t)delta_length(offset);
    return offset != NULL;
}

/* Goes to standard time, and then adds the daylight saving that holds there. */
static Value tzinfo_from_utc(Value self, const Arg *args) {
    Value moment = args[0].value;
    if (!check_convertible(self, moment)) return FAILURE;
    int64_t wall = wall_time(moment);
    if (!add_answer(&wall, 1, moment, NAME(utcoffset), "non-None utcoffset() result required") ||
        !add_answer(&wall, -1, moment, NAME(dst), "non-None dst() result required"))
        return FAILURE;
    OWNED Value standard = datetime_at(type_of(moment), wall, self);
    if (!standard || !add_answer(&wall, 1, standard, NAME(dst),
                                 "tz.dst() gave inconsistent results; cannot convert"))
        return FAILURE;
    return wall == wall_time(standard) ? take(&standard) : datetime_at(type_of(moment), wall, self);
}

static Value tzinfo_reduce(Value self, const Arg *args) {
    OWNED Value method = NULL;
    if (value_find_attribute(self, NAME(__getinitargs__), &method) < 0) return FAILURE;
    OWNED Value arguments = method ? value_call(method, NO_ARGUMENTS) : EMPTY_TUPLE;
    return arguments ? value_build("vvV", type_of(self), arguments, value_get_state(self))
                     : FAILURE;
}

static const NativeDef tzinfo_methods[] = {
    EMPTY_NEW_METHOD,
    {"utcoffset(dt, /)", tzinfo_utcoffset, "Return how far a local time is ahead of UTC."},
    {"dst(dt, /)", tzinfo_dst, "Return how much of the offset is daylight saving."},
    {"tzname(dt, /)", tzinfo_tzname, "Return the zone's name at a local time."},
    {"fromutc(dt, /)", tzinfo_from_utc, "Turn a datetime whose fields are in UTC into local time."},
    {"__reduce__()", tzinfo_reduce},
    {0},
};

DEFINE_TYPE(tzinfo_type) = {
    TYPE_HEADER("datetime.tzinfo"),
    .doc = "The abstract base of time zones.",
    .flags = TYPE_BASE,
    .size = sizeof(Object),
    .methods = tzinfo_methods,
};

static Value timezone_new(Value offset, Value name) {
    if (!name && delta_length(offset) == 0) return UTC_ZONE;
    if (!is_within_a_day(offset)) return raise_error(ValueError, OFFSET_RULE ", not %R.", offset);
    FixedZone *zone = object_new(&timezone_type);
    if (!zone) return FAILURE;
    zone->offset = retain(offset);
    zone->name = retain_optional(name);
    return as_value(zone);
}

static Value timezone_create(Value type, const Arg *args) {
    if (is_delta(args[0].value)) return timezone_new(args[0].value, args[1].value);
    return raise_error(TypeError, "timezone() argument 1 must be datetime.timedelta, not %T",
                       args[0].value);
}

static Value timezone_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &timezone_type) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    return bool_from(relation_holds(relation, fixed_zone_offset(self) - fixed_zone_offset(other)));
}

static int64_t timezone_hash(Value self) {
    return delta_type.hash(as_fixed(self)->offset);
}

static Value timezone_repr(Value self) {
    const FixedZone *zone = as_fixed(self);
    if (self == UTC_ZONE) return str_printf("%T.utc", self);
    return str_printf(zone->name ? "%T(%R, %R)" : "%T(%R)", self, zone->offset, zone->name);
}

static Value timezone_str(Value self) {
    if (as_fixed(self)->name) return retain(as_fixed(self)->name);
    STR_BUILDER(out);
    builder_append_ascii(&out, "UTC");
    if (fixed_zone_offset(self)) append_offset(&out, fixed_zone_offset(self), ":");
    return builder_finish(&out);
}

static bool check_subject(Value subject, const char *method) {
    return subject == NONE || is_datetime(subject) ||
           raise_error(TypeError, "%s(dt) argument must be a datetime instance or None, not %T",
                       method, subject);
}

static Value timezone_utc_offset(Value self, const Arg *args) {
    return check_subject(args[0].value, "utcoffset") ? retain(as_fixed(self)->offset) : FAILURE;
}

static Value timezone_dst(Value self, const Arg *args) {
    return none_or_failure(check_subject(args[0].value, "dst"));
}

static Value timezone_name(Value self, const Arg *args) {
    return check_subject(args[0].value, "tzname") ? timezone_str(self) : FAILURE;
}

static Value timezone_from_utc(Value self, const Arg *args) {
    Value moment = args[0].value;
    if (!check_convertible(self, moment)) return FAILURE;
    return datetime_at(type_of(moment), wall_time(moment) + fixed_zone_offset(self), self);
}

static Value timezone_arguments(Value self, const Arg *args) {
    return tuple_from_array((Value[]){as_fixed(self)->offset, as_fixed(self)->name},
                            as_fixed(self)->name ? 2 : 1);
}

Value timezone_at_offset(int64_t offset, Value name) {
    OWNED Value delta = delta_new(offset);
    return delta ? timezone_new(delta, name) : FAILURE;
}

static bool timezone_add_constants(Value dict) {
    return dict_set(dict, NAME(utc), UTC_ZONE) &&
           dict_set_steal(dict, NAME(min), timezone_at_offset(MINUTE - DAY, NULL)) &&
           dict_set_steal(dict, NAME(max), timezone_at_offset(DAY - MINUTE, NULL));
}

static const NativeDef timezone_methods[] = {
    {"__new__(offset, name: str = ?)", timezone_create},
    {"utcoffset(dt, /)", timezone_utc_offset, "Return the fixed offset."},
    {"dst(dt, /)", timezone_dst, "Return None, as there is no daylight saving."},
    {"tzname(dt, /)", timezone_name, "Return the given name, or one made from the offset."},
    {"fromutc(dt, /)", timezone_from_utc, "Add the offset to a datetime."},
    {"__getinitargs__()", timezone_arguments},
    {0},
};

DEFINE_TYPE(timezone_type) = {
    TYPE_HEADER("datetime.timezone"),
    .doc = "A time zone at a fixed offset from UTC.",
    .base = &tzinfo_type,
    .size = sizeof(FixedZone),
    .references = FIELDS(FixedZone, offset, name),
    .repr = timezone_repr,
    .str = timezone_str,
    .hash = timezone_hash,
    .compare = timezone_compare,
    .methods = timezone_methods,
    .add_constants = timezone_add_constants,
};
