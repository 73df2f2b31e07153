/* struct_time, its conversions, and the local time zone. */
#include "pyvm/modules/dates/time/calendar.h"

#include <errno.h>
#include <limits.h>

#include "lib/base/buffer.h"
#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/objects/text/builder.h"

enum { TUPLE_FIELDS = 9, ZONE_FIELD = 9, OFFSET_FIELD = 10, ALL_FIELDS = 11 };

DEFINE_STRUCT_SEQUENCE(struct_time_type, "time.struct_time",
                       "A moment as a date and a time of day.",
                       .fields = "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday "
                                 "tm_isdst | tm_zone tm_gmtoff");

typedef struct tm *(*Splitter)(const time_t *moment, struct tm *date);

/* `seconds` may be NULL or None for now. */
static bool split_moment(Splitter split, Value seconds, struct tm *date) {
    struct timespec moment;
    if (!seconds || seconds == NONE)
        clock_gettime(CLOCK_REALTIME, &moment);
    else if (!value_to_timespec(seconds, &moment))
        return false;
    return split(&moment.tv_sec, date) || raise_os_error(NULL, NULL);
}

static Value zone_name(const struct tm *date) {
    return str_from_c_path(date->tm_zone);
}

static Value to_struct_time(Splitter split, Value seconds) {
    struct tm date;
    if (!split_moment(split, seconds, &date)) return FAILURE;
    return struct_sequence_build(
        &struct_time_type, "niiiiiiiiVn", (int64_t)date.tm_year + BASE_YEAR, date.tm_mon + 1,
        date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec, (date.tm_wday + 6) % 7,
        date.tm_yday + 1, date.tm_isdst, zone_name(&date), (int64_t)date.tm_gmtoff);
}

static Value time_gmtime(Value module, const Arg *args) {
    return to_struct_time(gmtime_r, args[0].value);
}

static Value time_localtime(Value module, const Arg *args) {
    return to_struct_time(localtime_r, args[0].value);
}

static bool read_zone(Value tuple, struct tm *date) {
    Value zone = struct_sequence_peek(tuple, ZONE_FIELD);
    Value offset = struct_sequence_peek(tuple, OFFSET_FIELD);
    if (zone != NONE && !is_str(zone))
        return raise_error(TypeError, "tm_zone must be a str or None");
    if (zone != NONE && !(date->tm_zone = str_utf8(zone, NULL))) return false;
    return offset == NONE || value_to_int64(offset, &date->tm_gmtoff);
}

static int from_zero(int ordinal) {
    return ordinal == INT_MIN ? ordinal : ordinal - 1;
}

/* The zone's name points into the tuple. */
static bool read_date(const char *function, Value tuple, struct tm *date) {
    if (!is_tuple(tuple)) return raise_error(TypeError, "Tuple or struct_time argument required");
    if (tuple_length(tuple) != TUPLE_FIELDS)
        return raise_error(TypeError, "%s(): illegal time tuple argument", function);
    int fields[TUPLE_FIELDS];
    for (int i = 0; i < TUPLE_FIELDS; i++)
        if (!value_to_int32(tuple_peek(tuple, i), &fields[i])) return false;
    if (fields[0] < INT_MIN + BASE_YEAR) return raise_error(OverflowError, "year out of range");
    *date = (struct tm){.tm_year = fields[0] - BASE_YEAR,
                        .tm_mon = from_zero(fields[1]),
                        .tm_mday = fields[2],
                        .tm_hour = fields[3],
                        .tm_min = fields[4],
                        .tm_sec = fields[5],
                        .tm_wday = (int)((fields[6] + 1L) % 7),
                        .tm_yday = from_zero(fields[7]),
                        .tm_isdst = fields[8]};
    return !has_type(tuple, &struct_time_type.type) || read_zone(tuple, date);
}

static bool check_field(int field, int lowest, int highest, const char *name) {
    return (field >= lowest && field <= highest) ||
           raise_error(ValueError, "%s out of range", name);
}

/* A date that is safe to format; `tuple` may be NULL for now. Zero stands for a first day or month.
 */
static bool read_valid_date(const char *function, Value tuple, struct tm *date) {
    if (!tuple) return split_moment(localtime_r, NULL, date);
    if (!read_date(function, tuple, date)) return false;
    date->tm_mon += date->tm_mon == -1;
    date->tm_mday += date->tm_mday == 0;
    date->tm_yday += date->tm_yday == -1;
    date->tm_isdst = (date->tm_isdst > 0) - (date->tm_isdst < 0);
    return check_field(date->tm_mon, 0, 11, "month") &&
           check_field(date->tm_mday, 1, 31, "day of month") &&
           check_field(date->tm_hour, 0, 23, "hour") &&
           check_field(date->tm_min, 0, 59, "minute") &&
           check_field(date->tm_sec, 0, 61, "seconds") &&
           check_field(date->tm_wday, 0, 6, "day of week") &&
           check_field(date->tm_yday, 0, 365, "day of year");
}

static Value time_mktime(Value module, const Arg *args) {
    struct tm date;
    if (!read_date("mktime", args[0].value, &date)) return FAILURE;
    date.tm_wday = -1; /* tells a failure from the second before the epoch */
    time_t moment = mktime(&date);
    if (date.tm_wday == -1) return raise_error(OverflowError, "mktime argument out of range");
    return float_from((double)moment);
}

Value calendar_describe(const struct tm *date, int year_digits) {
    static const char days[][4] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    return str_printf("%s %s%3d %02d:%02d:%02d %0*ld", days[date->tm_wday], months[date->tm_mon],
                      date->tm_mday, date->tm_hour, date->tm_min, date->tm_sec, year_digits,
                      (long)date->tm_year + BASE_YEAR);
}

static Value time_asctime(Value module, const Arg *args) {
    struct tm date;
    return read_valid_date("asctime", args[0].value, &date) ? calendar_describe(&date, 1) : FAILURE;
}

static Value time_ctime(Value module, const Arg *args) {
    struct tm date;
    return split_moment(localtime_r, args[0].value, &date) ? calendar_describe(&date, 1) : FAILURE;
}

/* strftime() cannot tell an empty result from a lack of room, so the room has to stop growing. */
static bool append_formatted(Builder *out, const char *format, const struct tm *date) {
    enum { FIRST_ROOM = 1024, MOST_GROWTH = 256 };
    char storage[FIRST_ROOM];
    SCOPED_BUFFER text = BUFFER_OVER(storage);
    for (size_t room = FIRST_ROOM; buffer_reserve(&text, room); room *= 2) {
        size_t length = strftime(text.data, room, format, date);
        if (length || room >= MOST_GROWTH * strlen(format))
            return builder_append_steal(out, str_from_path(text.data, length));
    }
    return raise_memory_error();
}

/* Only runs of ASCII go to the C library; NUL and the rest are copied. */
static Value time_strftime(Value module, const Arg *args) {
    Value format = args[0].value;
    struct tm date;
    if (!read_valid_date("strftime", args[1].value, &date)) return FAILURE;
    STR_BUILDER(out);
    char storage[128];
    SCOPED_BUFFER run = BUFFER_OVER(storage);
    for (ssize_t i = 0; i <= str_length(format); i++) {
        uint32_t character = str_character(format, i);
        if (character > 0 && character <= INT8_MAX) {
            buffer_append_byte(&run, (int)character);
            continue;
        }
        if (run.length && !append_formatted(&out, buffer_string(&run), &date)) return FAILURE;
        if (i < str_length(format)) builder_append_character(&out, character);
        run.length = 0;
    }
    return run.failed ? raise_memory_error() : builder_finish(&out);
}

static Value time_strptime(Value module, const Arg *args) {
    return import_and_call("_strptime", "_strptime_time", args[0].rest);
}

/* Of January and July, the one further west is standard time, in either hemisphere. */
static Value time_tzset(Value module, const Arg *args) {
    const time_t year = (365L * 24 + 6) * 3600;
    time_t january = time(NULL) / year * year, july = january + year / 2;
    struct tm dates[2];
    tzset();
    if (!localtime_r(&january, &dates[0]) || !localtime_r(&july, &dates[1]))
        return raise_os_error(NULL, NULL);
    bool is_southern = dates[1].tm_gmtoff < dates[0].tm_gmtoff;
    const struct tm *standard = &dates[is_southern], *summer = &dates[!is_southern];
    return none_or_failure(
        module_add_steal(module, "timezone", int_from(-standard->tm_gmtoff)) &&
        module_add_steal(module, "altzone", int_from(-summer->tm_gmtoff)) &&
        module_add_steal(module, "daylight", int_from(standard->tm_gmtoff != summer->tm_gmtoff)) &&
        module_add_steal(module, "tzname",
                         value_build("VV", zone_name(standard), zone_name(summer))));
}

static const NativeDef functions[] = {
    {"gmtime(seconds=None, /)", time_gmtime, "Return a moment, by default now, as a date in UTC."},
    {"localtime(seconds=None, /)", time_localtime,
     "Return a moment, by default now, as a local date."},
    {"mktime(time_tuple, /)", time_mktime, "Return a local date as seconds since the epoch."},
    {"asctime(time_tuple=?, /)", time_asctime,
     "Write a date in the form 'Mon Jan  1 00:00:00 2001'."},
    {"ctime(seconds=None, /)", time_ctime, "Write a moment in local time, as asctime() does."},
    {"strftime(format: str, time_tuple=?, /)", time_strftime, "Write a date by a format."},
    {"strptime(*args)", time_strptime, "Read a date from a string, by a format."},
    {"tzset()", time_tzset, "Take the local time zone from the TZ variable again."},
    {0},
};

bool calendar_add_to(Value module) {
    return module_add_functions(module, functions) && time_tzset(module, NULL) &&
           module_add_steal(module, "struct_time", as_value(&struct_time_type)) &&
           module_add_steal(module, "_STRUCT_TM_ITEMS", small_int(ALL_FIELDS));
}
