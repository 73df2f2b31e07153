/* datetime: a date with a time of day. */
#include "pyvm/modules/dates/datetime/datetime.h"
#include "pyvm/objects/core/native/bound_call.h"

Value datetime_at(Type *type, __int128 wall, Value zone) {
    if (wall < DAY || wall >= (LAST_ORDINAL + 1) * DAY)
        return raise_error(OverflowError, "date value out of range");
    int64_t time = (int64_t)wall;
    return datetime_new(type, day_of_ordinal((int32_t)(time / DAY)), clock_of_time(time % DAY),
                        zone);
}

static Value datetime_from_fields(Value type, const Arg *args) {
    Day day;
    if (!day_from_fields(&day, args[0].integer, args[1].integer, args[2].integer)) return FAILURE;
    return moment_from_arguments(as_type(type), day, args + DAY_FIELDS);
}

static Value datetime_create(Value type, const Arg *args) {
    Value restored = moment_from_state(as_type(type), &datetime_type, args[0].rest);
    if (restored != NOT_IMPLEMENTED) return restored;
    return BIND_AND_CALL("datetime(year: int32, month: int32, day: int32, " CLOCK_PARAMETERS ")",
                         datetime_from_fields, type, args[0].rest);
}

/* Positional small ints need no binding. */
static Value datetime_construct(const Call *call) {
    Arg args[] = {[DAY_FIELDS + CLOCK_FIELDS] = {NONE}, {0}};
    ssize_t count = 0;
    for (; count < call->count && count < DAY_FIELDS + CLOCK_FIELDS &&
           is_small_int(call->items[count]);
         count++)
        args[count].integer = small_int_value(call->items[count]);
    if (count >= DAY_FIELDS && count == call->count && !call->keywords)
        return datetime_from_fields(as_value(&datetime_type), args);
    return datetime_create(as_value(&datetime_type), &(Arg){.rest = call});
}

static Value in_zone(Type *type, int64_t instant, Value zone) {
    if (has_type(zone, &timezone_type) && type == &datetime_type)
        return datetime_at(type, instant + fixed_zone_offset(zone), zone);
    OWNED Value in_utc = datetime_at(type, instant, zone);
    return in_utc ? value_call_method(zone, NAME(fromutc), ARGUMENTS(in_utc)) : FAILURE;
}

/* In a zone, or for None in local time. */
static Value from_instant(Type *type, int64_t instant, Value zone) {
    if (!check_zone(zone)) return FAILURE;
    if (zone != NONE) return check_year_of(instant) ? in_zone(type, instant, zone) : FAILURE;
    bool fold;
    int64_t wall = instant_to_local(instant, &fold);
    if (!check_year_of(wall)) return FAILURE;
    Clock clock = clock_of_time(wall % DAY);
    clock.fold = fold;
    return datetime_new(type, day_of_ordinal((int32_t)(wall / DAY)), clock, NONE);
}

static Value datetime_now(Value type, const Arg *args) {
    return from_instant(as_type(type), instant_now(), args[0].value);
}

static Value datetime_from_timestamp(Value type, const Arg *args) {
    int64_t instant;
    if (!instant_from_timestamp(args[0].value, false, &instant)) return FAILURE;
    return from_instant(as_type(type), instant, args[1].value);
}

static bool warn_of_naive_utc(const char *method, const char *replacement) {
    return warn(
        DeprecationWarning, 1,
        "datetime.datetime.%s() is deprecated and scheduled for removal in a future version. Use "
        "timezone-aware objects to represent datetimes in UTC: datetime.datetime.%sdatetime.UTC).",
        method, replacement);
}

static Value datetime_utc_now(Value type, const Arg *args) {
    return warn_of_naive_utc("utcnow", "now(") ? datetime_at(as_type(type), instant_now(), NONE)
                                               : FAILURE;
}

static Value datetime_utc_from_timestamp(Value type, const Arg *args) {
    int64_t instant;
    if (!warn_of_naive_utc("utcfromtimestamp", "fromtimestamp(timestamp, ") ||
        !instant_from_timestamp(args[0].value, false, &instant) || !check_year_of(instant))
        return FAILURE;
    return datetime_at(as_type(type), instant, NONE);
}

static Value datetime_combine(Value type, const Arg *args) {
    const Type *const kinds[] = {&date_type, &time_type};
    for (int index = 0; index < 2; index++)
        if (!is_instance(args[index].value, kinds[index]))
            return raise_error(TypeError, "combine() argument %d must be %s, not %T", index + 1,
                               kinds[index]->name, args[index].value);
    const Moment *time = as_moment(args[1].value);
    Value zone = args[2].value ? args[2].value : time->zone;
    return check_zone(zone)
               ? datetime_new(as_type(type), as_moment(args[0].value)->day, time->clock, zone)
               : FAILURE;
}

static Value shift(Value self, __int128 length) {
    return datetime_at(type_of(self), wall_time(self) + length, as_moment(self)->zone);
}

static Value datetime_add(Value left, Value right) {
    Value moment = is_datetime(left) ? left : right, delta = moment == left ? right : left;
    return is_delta(delta) ? shift(moment, delta_length(delta)) : NOT_IMPLEMENTED;
}

static Value datetime_subtract(Value left, Value right) {
    if (!is_datetime(left)) return NOT_IMPLEMENTED;
    if (!is_datetime(right))
        return is_delta(right) ? shift(left, -delta_length(right)) : NOT_IMPLEMENTED;
    int64_t difference;
    int is_comparable = moment_difference(left, right, &difference);
    if (is_comparable) return is_comparable < 0 ? FAILURE : delta_new(difference);
    return raise_error(TypeError, "can't subtract offset-naive and offset-aware datetimes");
}

/* A naive datetime is taken to be in local time. */
static bool read_instant(Value self, int64_t *instant) {
    int64_t offset;
    int is_aware = moment_offset(self, &offset);
    *instant = is_aware ? wall_time(self) - offset
                        : instant_from_local(wall_time(self), as_moment(self)->clock.fold);
    return is_aware >= 0;
}

static Value datetime_timestamp(Value self, const Arg *args) {
    int64_t instant;
    if (!read_instant(self, &instant)) return FAILURE;
    return value_binary(OPERATOR_TRUE_DIVIDE, small_int(instant - UNIX_EPOCH), small_int(SECOND));
}

static Value datetime_as_time_zone(Value self, const Arg *args) {
    Value wanted = args[0].value;
    if (!check_zone(wanted)) return FAILURE;
    if (wanted != NONE && wanted == as_moment(self)->zone) return retain(self);
    int64_t instant;
    if (!read_instant(self, &instant)) return FAILURE;
    OWNED Value zone = wanted == NONE ? local_zone_at(instant) : retain(wanted);
    return zone ? in_zone(type_of(self), instant, zone) : FAILURE;
}

static Value datetime_date(Value self, const Arg *args) {
    return date_new(&date_type, as_moment(self)->day);
}

static Value datetime_time(Value self, const Arg *args) {
    return time_new(&time_type, as_moment(self)->clock, NONE);
}

static Value datetime_zoned_time(Value self, const Arg *args) {
    return time_new(&time_type, as_moment(self)->clock, as_moment(self)->zone);
}

static Value datetime_replace(Value self, const Arg *args) {
    Day day;
    Clock clock;
    Value zone;
    if (!date_replace_day(self, args, &day) ||
        !moment_replace_clock(self, args + DAY_FIELDS, &clock, &zone))
        return FAILURE;
    return datetime_new(type_of(self), day, clock, zone);
}

static Value datetime_time_tuple(Value self, const Arg *args) {
    OWNED Value saving = moment_dst(self, NULL);
    if (!saving) return FAILURE;
    return time_tuple(as_moment(self)->day, as_moment(self)->clock,
                      saving == NONE ? -1 : delta_length(saving) != 0);
}

static Value datetime_utc_time_tuple(Value self, const Arg *args) {
    int64_t offset;
    if (moment_offset(self, &offset) < 0) return FAILURE;
    OWNED Value in_utc = datetime_at(&datetime_type, wall_time(self) - offset, NONE);
    return in_utc ? time_tuple(as_moment(in_utc)->day, as_moment(in_utc)->clock, 0) : FAILURE;
}

static Value datetime_ctime(Value self, const Arg *args) {
    return describe_as_ctime(as_moment(self)->day, as_moment(self)->clock);
}

static Value datetime_isoformat(Value self, const Arg *args) {
    Value separator = args[0].value;
    if (!is_str(separator) || str_length(separator) != 1)
        return raise_error(TypeError, "isoformat() argument 1 must be a unicode character, not %T",
                           separator);
    return moment_isoformat(self, str_character(separator, 0), args[1].text);
}

static Value datetime_str(Value self) {
    return value_call_method(self, NAME(isoformat), ARGUMENTS(LITERAL(" ")));
}

static bool datetime_add_constants(Value dict) {
    return add_limits_steal(dict, datetime_at(&datetime_type, DAY, NONE),
                            datetime_at(&datetime_type, (LAST_ORDINAL + 1) * DAY - 1, NONE),
                            delta_new(1));
}

static const NativeDef datetime_methods[] = {
    {"__new__(...)", datetime_create},
    {"now(tz=None)", datetime_now, "Return the present, in a zone or in local time.",
     NATIVE_CLASS_METHOD},
    {"utcnow()", datetime_utc_now, "Return the present in UTC, without a tzinfo.",
     NATIVE_CLASS_METHOD},
    {"fromtimestamp(timestamp, tz=None)", datetime_from_timestamp,
     "Return the time of a POSIX timestamp, in a zone or in local time.", NATIVE_CLASS_METHOD},
    {"utcfromtimestamp(timestamp, /)", datetime_utc_from_timestamp,
     "Return the time of a POSIX timestamp in UTC, without a tzinfo.", NATIVE_CLASS_METHOD},
    {"combine(date, time, tzinfo=?)", datetime_combine, "Join a date and a time.",
     NATIVE_CLASS_METHOD},
    {"fromisoformat(string, /)", datetime_from_iso, "Read a date and time in a form of ISO 8601.",
     NATIVE_CLASS_METHOD},
    {"strptime(string: str, format: str, /)", datetime_strptime,
     "Read a date and time by a format of % codes.", NATIVE_CLASS_METHOD},
    {"replace(year=?, month=?, day=?, " CLOCK_REPLACEMENTS ")", datetime_replace,
     "Return a datetime with some fields changed."},
    {"__replace__(year=?, month=?, day=?, " CLOCK_REPLACEMENTS ")", datetime_replace},
    {"date()", datetime_date, "Return the date alone."},
    {"time()", datetime_time, "Return the time of day, without the tzinfo."},
    {"timetz()", datetime_zoned_time, "Return the time of day, with the tzinfo."},
    {"astimezone(tz=None)", datetime_as_time_zone,
     "Return the same instant in another zone, or in the local one."},
    {"timestamp()", datetime_timestamp, "Return the POSIX timestamp."},
    {"timetuple()", datetime_time_tuple, "Return the fields as a time.struct_time."},
    {"utctimetuple()", datetime_utc_time_tuple, "Return the fields in UTC as a time.struct_time."},
    {"isoformat(sep='T', timespec: text = 'auto')", datetime_isoformat,
     "Return the date and time in the form of ISO 8601."},
    {"ctime()", datetime_ctime, "Return the date and time in the form of time.ctime()."},
    MOMENT_METHODS,
    {0},
};

DEFINE_TYPE(datetime_type) = {
    TYPE_HEADER("datetime.datetime"),
    .doc = "A date and a time of day, as datetime(year, month, day) and any of time's arguments.",
    .base = &date_type,
    MOMENT_SLOTS,
    .str = datetime_str,
    .binary = {[OPERATOR_ADD] = datetime_add, [OPERATOR_SUBTRACT] = datetime_subtract},
    .construct = datetime_construct,
    .methods = datetime_methods,
    .add_constants = datetime_add_constants,
};
