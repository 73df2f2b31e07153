/* What the files of the _datetime module share. Times and offsets are reckoned in microseconds. */
#pragma once

#include "pyvm/modules/dates/datetime/gregorian.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/builder.h"

#define SECOND INT64_C(1000000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define UNIX_EPOCH (UNIX_EPOCH_ORDINAL * DAY)

/* How many numbers a constructor takes for each. */
enum { DAY_FIELDS = 3, CLOCK_FIELDS = 4 };

typedef struct Delta {
    Object header;
    int days, seconds, microseconds; /* only the days may be negative */
} Delta;

typedef struct Clock {
    uint8_t hour, minute, second, fold;
    int32_t microsecond;
} Clock;

/* The layout of date, time and datetime alike. A date ends after `day`, which a time leaves zero.
 */
typedef struct Moment {
    Object header;
    Day day;
    Clock clock;
    Value zone; /* a tzinfo or None */
} Moment;

extern Type delta_type, date_type, time_type, datetime_type, tzinfo_type, timezone_type;
extern struct FixedZone utc_zone;

#define UTC_ZONE ((Value)&utc_zone)

static inline bool is_delta(Value value) {
    return is_instance(value, &delta_type);
}

static inline bool is_datetime(Value value) {
    return is_instance(value, &datetime_type);
}

static inline Moment *as_moment(Value value) {
    return (Moment *)value;
}

/* timedelta. Making one raises OverflowError beyond a billion days. */
Value delta_new(__int128 length);

static inline __int128 delta_length(Value value) {
    const Delta *delta = (Delta *)value;
    return (__int128)delta->days * DAY + delta->seconds * SECOND + delta->microseconds;
}

static inline int64_t clock_time(Clock clock) {
    return clock.hour * HOUR + clock.minute * MINUTE + clock.second * SECOND + clock.microsecond;
}

/* Of a time from 0 up to a day. */
static inline Clock clock_of_time(int64_t time) {
    uint32_t seconds = (uint32_t)(time / SECOND);
    return (Clock){(uint8_t)(seconds / 3600), seconds / 60 % 60, seconds % 60, 0,
                   (int32_t)(time % SECOND)};
}

/* What a time's or a datetime's own clock and calendar say, counted from ordinal 0. */
static inline int64_t wall_time(Value moment) {
    return as_moment(moment)->day.ordinal * DAY + clock_time(as_moment(moment)->clock);
}

/* These check their fields, and raise ValueError or TypeError. */
MUST_USE bool day_from_fields(Day *result, int64_t year, int64_t month, int64_t day);
MUST_USE bool day_from_week_date(Day *result, WeekDate date);
/* From the hour, minute, second and microsecond. */
MUST_USE bool clock_from_fields(Clock *result, const int64_t fields[CLOCK_FIELDS], int64_t fold);
MUST_USE bool check_zone(Value zone);

/* From valid fields. A subclass is called, as its __new__ may differ. */
Value date_new(Type *type, Day day);
Value time_new(Type *type, Clock clock, Value zone);
Value datetime_new(Type *type, Day day, Clock clock, Value zone);
/* Raises OverflowError outside the years that there are. */
Value datetime_at(Type *type, __int128 wall, Value zone);
/* Calls nothing, whatever the type. */
Value moment_allocate(Type *type, Day day, Clock clock, Value zone);

/* Asking a tzinfo, or None, about a datetime or None. Both check the answer. */
Value zone_ask_offset(Value zone, Value method, Value subject);
Value zone_ask_name(Value zone, Value subject);
/* The utcoffset() of a time or a datetime: 1 if it has one, 0 and zero if not, or -1 on failure. */
int moment_offset(Value moment, int64_t *offset);
/* For fromutc(): that the argument is a datetime in this zone. */
MUST_USE bool check_convertible(Value zone, Value moment);
/* `name` may be NULL. */
Value timezone_at_offset(int64_t offset, Value name);
int64_t fixed_zone_offset(Value timezone);

/* What times and datetimes have in common; see moment.c. */
Value moment_compare(Value self, Value other, Relation relation);
bool moment_rank(Value self, Value model, int64_t *rank);
int64_t hash_time(int64_t time);
int64_t moment_hash(Value self);
/* `left - right`, by their offsets unless they share a tzinfo: 1, 0 if only one is naive, or -1. */
int moment_difference(Value left, Value right, int64_t *difference);
Value moment_repr(Value self);
Value moment_isoformat(Value self, uint32_t separator, const char *precision);
Value moment_utc_offset(Value self, const Arg *args);
Value moment_dst(Value self, const Arg *args);
Value moment_zone_name(Value self, const Arg *args);
Value moment_reduce(Value self, const Arg *args);
Value moment_reduce_for_protocol(Value self, const Arg *args);
/* From the arguments of replace() that follow those of the date. */
MUST_USE bool moment_replace_clock(Value self, const Arg *args, Clock *clock, Value *zone);
extern const PropertyDef clock_properties[];

/* The same for dates and datetimes; see date.c. */
/* Overwrites each field whose argument is present. */
MUST_USE bool read_replacements(const Arg *args, int64_t *fields, int count);
MUST_USE bool date_replace_day(Value self, const Arg *args, Day *day);
/* A time.struct_time. */
Value time_tuple(Day day, Clock clock, int dst);
Value describe_as_ctime(Day day, Clock clock);
/* Methods of all three. */
Value moment_str(Value self);
Value moment_format(Value self, const Arg *args);
Value moment_strftime(Value self, const Arg *args);

/* Pickles hold the fields as bytes, which a constructor takes in place of its numbers. */
enum { DAY_STATE_SIZE = 4, CLOCK_STATE_SIZE = 6 };
void day_write_state(Day day, uint8_t *state);
MUST_USE bool day_read_state(Day *day, const uint8_t *state);
/* 1 and the bytes if a value is the state of that kind, 0 if it is not, or -1 on failure. */
int read_pickled_state(Value value, const Type *kind, uint8_t *state);
/* What a constructor's arguments stand for if they are a pickled state, or else NotImplemented. */
Value moment_from_state(Type *type, const Type *kind, const Call *call);

/* Text; see format.c and parse.c. */
void append_iso_day(Builder *out, Day day);
/* As +HH:MM, with seconds and microseconds if it has any. */
void append_offset(Builder *out, int64_t offset, const char *separator);
Value date_from_iso(Value type, const Arg *args);
Value time_from_iso(Value type, const Arg *args);
Value datetime_from_iso(Value type, const Arg *args);
Value datetime_strptime(Value type, const Arg *args);

/* The system's clock and time zone; see local.c. An instant is a wall time in UTC. */
int64_t instant_now(void);
MUST_USE bool instant_from_timestamp(Value timestamp, bool rounds_down, int64_t *instant);
/* The local wall time, and whether the clocks show it for the second time. */
int64_t instant_to_local(int64_t instant, bool *fold);
int64_t instant_from_local(int64_t wall, bool fold);
/* A timezone with the local offset and name at an instant. */
Value local_zone_at(int64_t instant);
/* Raises ValueError for a wall time outside the years that there are. */
MUST_USE bool check_year_of(int64_t wall);

/* Adds `min`, `max` and `resolution` to a class. Any may be NULL, if making it failed. */
MUST_USE bool add_limits_steal(Value dict, Value least, Value greatest, Value resolution);

/* The parameters, methods and slots that time and datetime share. */
#define CLOCK_PARAMETERS                                                                           \
    "hour: int32 = 0, minute: int32 = 0, second: int32 = 0, microsecond: int32 = 0, tzinfo=None, " \
    "*, fold: int32 = 0"
#define CLOCK_REPLACEMENTS "hour=?, minute=?, second=?, microsecond=?, tzinfo=?, *, fold=?"
/* clang-format off */
#define MOMENT_METHODS                                                                             \
    {"utcoffset()", moment_utc_offset, "Return how far the zone is ahead of UTC, or None."},       \
    {"dst()", moment_dst, "Return how much of the offset is daylight saving, or None."},           \
    {"tzname()", moment_zone_name, "Return the name of the zone, or None."},                       \
    {"__reduce__()", moment_reduce},                                                               \
    {"__reduce_ex__(protocol: int32, /)", moment_reduce_for_protocol}
/* clang-format on */
#define MOMENT_SLOTS                                                                               \
    .flags = TYPE_BASE | TYPE_COLLECTED, .size = sizeof(Moment),                                   \
    .references = FIELDS(Moment, zone, zone), .destroy = moment_destroy, .repr = moment_repr,      \
    .hash = moment_hash, .compare = moment_compare, .rank = moment_rank,                           \
    .properties = clock_properties

/* From arguments bound to CLOCK_PARAMETERS. */
Value moment_from_arguments(Type *type, Day day, const Arg *args);
void moment_destroy(Object *self);
