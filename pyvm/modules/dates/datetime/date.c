/* date, and what datetime inherits from it. */
#include "pyvm/modules/dates/datetime/datetime.h"
#include "pyvm/objects/containers/sequence.h"
#include "pyvm/objects/core/native/bound_call.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/runtime/import/import.h"

enum { DATE_SIZE = offsetof(Moment, clock) };

static Day day_of(Value self) {
    return as_moment(self)->day;
}

static bool is_plain_date(Value value) {
    return has_type(value, &date_type) || (is_instance(value, &date_type) && !is_datetime(value));
}

bool day_from_fields(Day *result, int64_t year, int64_t month, int64_t day) {
    if (year < FIRST_YEAR || year > LAST_YEAR)
        return raise_error(ValueError, "year %ld is out of range", year);
    if (month < 1 || month > 12) return raise_error(ValueError, "month must be in 1..12");
    if (day < 1 || day > month_length((int)year, (int)month))
        return raise_error(ValueError, "day is out of range for month");
    *result = (Day){ordinal_of((int)year, (int)month, (int)day), (int16_t)year, (uint8_t)month,
                    (uint8_t)day};
    return true;
}

bool day_from_week_date(Day *result, WeekDate date) {
    if (date.year < FIRST_YEAR || date.year > LAST_YEAR)
        return raise_error(ValueError, "Year is out of range: %d", date.year);
    int32_t start = first_week_start(date.year);
    if (date.week < 1 || date.week > (first_week_start(date.year + 1) - start) / 7)
        return raise_error(ValueError, "Invalid week: %d", date.week);
    if (date.weekday < 1 || date.weekday > 7)
        return raise_error(ValueError, "Invalid day: %d (range is [1, 7])", date.weekday);
    int32_t ordinal = start + (date.week - 1) * 7 + date.weekday - 1;
    *result = day_of_ordinal(ordinal);
    return check_year_of(ordinal * DAY);
}

static Value date_allocate(Type *type, Day day) {
    Object *date = type == &date_type ? memory_allocate(DATE_SIZE) : object_new(type);
    if (!date) return FAILURE;
    *date = (Object){1, type};
    memcpy(date + 1, &day, sizeof day);
    return as_value(date);
}

static void date_destroy(Object *self) {
    memory_free(self);
}

Value date_new(Type *type, Day day) {
    if (type == &date_type) return date_allocate(type, day);
    return value_call(as_value(type),
                      ARGUMENTS(small_int(day.year), small_int(day.month), small_int(day.day)));
}

static Value date_from_fields(Value type, const Arg *args) {
    Day day;
    if (!day_from_fields(&day, args[0].integer, args[1].integer, args[2].integer)) return FAILURE;
    return date_allocate(as_type(type), day);
}

static Value date_create(Value type, const Arg *args) {
    const Call *call = args[0].rest;
    uint8_t state[DAY_STATE_SIZE];
    int is_pickled = call->count == 1 ? read_pickled_state(call->items[0], &date_type, state) : 0;
    if (!is_pickled)
        return BIND_AND_CALL("date(year: int32, month: int32, day: int32)", date_from_fields, type,
                             call);
    Day day;
    return is_pickled > 0 && day_read_state(&day, state) ? date_allocate(as_type(type), day)
                                                         : FAILURE;
}

static Value date_construct(const Call *call) {
    return date_create(as_value(&date_type), &(Arg){.rest = call});
}

static Value shift(Value self, int days) {
    int32_t ordinal = day_of(self).ordinal + days;
    if (ordinal < 1 || ordinal > LAST_ORDINAL)
        return raise_error(OverflowError, "date value out of range");
    return date_new(type_of(self), day_of_ordinal(ordinal));
}

static Value date_add(Value left, Value right) {
    Value date = is_plain_date(left) ? left : right, delta = date == left ? right : left;
    return is_plain_date(date) && is_delta(delta) ? shift(date, ((Delta *)delta)->days)
                                                  : NOT_IMPLEMENTED;
}

static Value date_subtract(Value left, Value right) {
    if (!is_plain_date(left)) return NOT_IMPLEMENTED;
    if (is_plain_date(right))
        return delta_new((day_of(left).ordinal - day_of(right).ordinal) * DAY);
    return is_delta(right) ? shift(left, -((Delta *)right)->days) : NOT_IMPLEMENTED;
}

static bool date_rank(Value self, Value model, int64_t *rank) {
    *rank = day_of(self).ordinal;
    return true;
}

static Value date_compare(Value self, Value other, Relation relation) {
    if (!is_plain_date(self) || !is_plain_date(other)) return NOT_IMPLEMENTED;
    return bool_from(relation_holds(relation, day_of(self).ordinal - day_of(other).ordinal));
}

static int64_t date_hash(Value self) {
    return hash_time(day_of(self).ordinal);
}

static Value date_repr(Value self) {
    Day day = day_of(self);
    return str_printf("%T(%d, %d, %d)", self, day.year, day.month, day.day);
}

static Value date_isoformat(Value self, const Arg *args) {
    STR_BUILDER(out);
    append_iso_day(&out, day_of(self));
    return builder_finish(&out);
}

static Value date_ctime(Value self, const Arg *args) {
    return describe_as_ctime(day_of(self), (Clock){0});
}

Value time_tuple(Day day, Clock clock, int dst) {
    OWNED Value class = import_attribute("time", "struct_time");
    OWNED Value fields =
        class ? value_build("iiiiiiiii", day.year, day.month, day.day, clock.hour, clock.minute,
                            clock.second, weekday_of(day.ordinal), day_of_year(day), dst)
              : FAILURE;
    return fields ? value_call(class, ARGUMENTS(fields)) : FAILURE;
}

static Value date_time_tuple(Value self, const Arg *args) {
    return time_tuple(day_of(self), (Clock){0}, -1);
}

static Value date_ordinal(Value self, const Arg *args) {
    return small_int(day_of(self).ordinal);
}

static Value date_weekday(Value self, const Arg *args) {
    return small_int(weekday_of(day_of(self).ordinal));
}

static Value date_iso_weekday(Value self, const Arg *args) {
    return small_int(weekday_of(day_of(self).ordinal) + 1);
}

static Value week_date_repr(Value self) {
    return str_printf("%T(year=%R, week=%R, weekday=%R)", self, tuple_peek(self, 0),
                      tuple_peek(self, 1), tuple_peek(self, 2));
}

static Value week_date_create(Value type, const Arg *args) {
    const Value items[] = {small_int(args[0].integer), small_int(args[1].integer),
                           small_int(args[2].integer)};
    return tuple_subclass_new(as_type(type), items, COUNT_OF(items));
}

/* The class has no public name, so it is pickled as a plain tuple. */
static Value week_date_reduce(Value self, const Arg *args) {
    return value_build("v(V)", &tuple_type, tuple_slice(self, 0, tuple_length(self)));
}

static const NativeDef week_date_methods[] = {
    {"__new__(year: int32, week: int32, weekday: int32)", week_date_create},
    {"__reduce__()", week_date_reduce},
    {0},
};

static const MemberDef week_date_members[] = {
    {"year", offsetof(Tuple, items[0])},
    {"week", offsetof(Tuple, items[1])},
    {"weekday", offsetof(Tuple, items[2])},
    {0},
};

DEFINE_TYPE(week_date_type) = {
    TYPE_HEADER("datetime.IsoCalendarDate"),
    .doc = "A date as its ISO year, week and day of the week.",
    .base = &tuple_type,
    .flags = TYPE_COLLECTED,
    .size = sizeof(Tuple),
    .repr = week_date_repr,
    .methods = week_date_methods,
    .members = week_date_members,
};

static Value date_iso_calendar(Value self, const Arg *args) {
    WeekDate date = week_date_of(day_of(self));
    const Arg fields[] = {
        {.integer = date.year}, {.integer = date.week}, {.integer = date.weekday}};
    return week_date_create(as_value(&week_date_type), fields);
}

bool read_replacements(const Arg *args, int64_t *fields, int count) {
    for (int index = 0; index < count; index++) {
        int number = (int)fields[index];
        if (args[index].value && !value_to_int32(args[index].value, &number)) return false;
        fields[index] = number;
    }
    return true;
}

bool date_replace_day(Value self, const Arg *args, Day *day) {
    int64_t fields[] = {day_of(self).year, day_of(self).month, day_of(self).day};
    return read_replacements(args, fields, COUNT_OF(fields)) &&
           day_from_fields(day, fields[0], fields[1], fields[2]);
}

static Value date_replace(Value self, const Arg *args) {
    Day day;
    return date_replace_day(self, args, &day) ? date_new(type_of(self), day) : FAILURE;
}

static Value date_from_ordinal(Value type, const Arg *args) {
    if (args[0].integer < 1) return raise_error(ValueError, "ordinal must be >= 1");
    if (args[0].integer > LAST_ORDINAL)
        return raise_error(ValueError, "year %d is out of range", LAST_YEAR + 1);
    return date_new(as_type(type), day_of_ordinal((int32_t)args[0].integer));
}

static Value date_from_iso_calendar(Value type, const Arg *args) {
    int64_t fields[3] = {0};
    if (!read_replacements(args, fields, COUNT_OF(fields)))
        return error_catch(OverflowError)
                   ? raise_error(ValueError, "ISO calendar component out of range")
                   : FAILURE;
    Day day;
    if (!day_from_week_date(&day, (WeekDate){(int)fields[0], (int)fields[1], (int)fields[2]}))
        return FAILURE;
    return date_new(as_type(type), day);
}

static Value date_at(Value type, int64_t instant) {
    int64_t wall = instant_to_local(instant, NULL);
    return check_year_of(wall) ? date_new(as_type(type), day_of_ordinal((int32_t)(wall / DAY)))
                               : FAILURE;
}

static Value date_from_timestamp(Value type, const Arg *args) {
    int64_t instant;
    return instant_from_timestamp(args[0].value, true, &instant) ? date_at(type, instant) : FAILURE;
}

static bool is_system_clock(Value function) {
    static const NativeDef *known;
    if (!function || !has_type(function, &native_function_type)) return false;
    const NativeDef *definition = ((NativeFunction *)function)->native->definition;
    if (!known && strcmp(definition->signature, "time()") == 0) known = definition;
    return definition == known;
}

/* By way of time.time(), which programs replace in their tests. */
static Value date_today(Value type, const Arg *args) {
    Value loaded = imported_module_peek(NAME(time));
    if (as_type(type) == &date_type && loaded && has_type(loaded, &module_type) &&
        is_system_clock(dict_peek_name(module_dict_peek(loaded), NAME(time))))
        return date_at(type, instant_now());
    OWNED Value module = loaded && loaded != NONE ? retain(loaded) : import_module("time");
    OWNED Value clock = module ? value_get_attribute(module, NAME(time)) : FAILURE;
    if (!clock) return FAILURE;
    OWNED Value now = value_call(clock, NO_ARGUMENTS);
    return now ? value_call_method(type, NAME(fromtimestamp), ARGUMENTS(now)) : FAILURE;
}

static Value date_reduce(Value self, const Arg *args) {
    uint8_t state[DAY_STATE_SIZE];
    day_write_state(day_of(self), state);
    return value_build("v(y)", type_of(self), state, (ssize_t)sizeof state);
}

#define DEFINE_FIELD(field)                                                                        \
    static Value date_##field(Value self) {                                                        \
        return small_int(day_of(self).field);                                                      \
    }

DEFINE_FIELD(year)
DEFINE_FIELD(month)
DEFINE_FIELD(day)

static bool date_add_constants(Value dict) {
    return add_limits_steal(dict, date_new(&date_type, day_of_ordinal(1)),
                            date_new(&date_type, day_of_ordinal(LAST_ORDINAL)), delta_new(DAY));
}

static const NativeDef date_methods[] = {
    {"__new__(...)", date_create},
    {"today()", date_today, "Return the present local date.", NATIVE_CLASS_METHOD},
    {"fromtimestamp(timestamp, /)", date_from_timestamp,
     "Return the local date at a POSIX timestamp.", NATIVE_CLASS_METHOD},
    {"fromordinal(ordinal: int32, /)", date_from_ordinal,
     "Return the date of a day counted from the start of year 1.", NATIVE_CLASS_METHOD},
    {"fromisoformat(string, /)", date_from_iso, "Read a date in a form of ISO 8601.",
     NATIVE_CLASS_METHOD},
    {"fromisocalendar(year, week, day)", date_from_iso_calendar,
     "Return the date of an ISO year, week and weekday.", NATIVE_CLASS_METHOD},
    {"replace(year=?, month=?, day=?)", date_replace, "Return a date with some fields changed."},
    {"__replace__(year=?, month=?, day=?)", date_replace},
    {"toordinal()", date_ordinal, "Return the day's number, with 1 January of year 1 as 1."},
    {"weekday()", date_weekday, "Return the day of the week, with Monday as 0."},
    {"isoweekday()", date_iso_weekday, "Return the day of the week, with Monday as 1."},
    {"isocalendar()", date_iso_calendar, "Return the ISO year, week and weekday."},
    {"timetuple()", date_time_tuple, "Return the date as a time.struct_time."},
    {"isoformat()", date_isoformat, "Return the date as YYYY-MM-DD."},
    {"ctime()", date_ctime, "Return the date in the form of time.ctime()."},
    {"strftime(format: str)", moment_strftime, "Lay the value out by a format of % codes."},
    {"__format__(format_spec: str, /)", moment_format},
    {"__reduce__()", date_reduce},
    {0},
};

static const PropertyDef date_properties[] = {
    {"year", date_year},
    {"month", date_month},
    {"day", date_day},
    {0},
};

DEFINE_TYPE(date_type) = {
    TYPE_HEADER("datetime.date"),
    .doc = "A day of the Gregorian calendar, as date(year, month, day).",
    .flags = TYPE_BASE,
    .size = DATE_SIZE,
    .destroy = date_destroy,
    .repr = date_repr,
    .str = moment_str,
    .hash = date_hash,
    .compare = date_compare,
    .rank = date_rank,
    .binary = {[OPERATOR_ADD] = date_add, [OPERATOR_SUBTRACT] = date_subtract},
    .construct = date_construct,
    .methods = date_methods,
    .properties = date_properties,
    .add_constants = date_add_constants,
};
