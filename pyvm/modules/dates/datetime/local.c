/* The system's clock, POSIX timestamps, and the local time zone. */
#include "pyvm/modules/dates/datetime/datetime.h"
#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/objects/text/str.h"

int64_t instant_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return UNIX_EPOCH + now.tv_sec * SECOND + now.tv_nsec / NANOSECONDS_PER_MICROSECOND;
}

static time_t timestamp_of(int64_t instant) {
    return (instant - UNIX_EPOCH) / SECOND - ((instant - UNIX_EPOCH) % SECOND < 0);
}

static bool raise_bad_year(time_t timestamp) {
    struct tm date;
    if (!gmtime_r(&timestamp, &date)) return raise_os_error(NULL, NULL);
    return raise_error(ValueError, "year %ld is out of range", date.tm_year + 1900L);
}

bool check_year_of(int64_t wall) {
    return (wall >= DAY && wall < (LAST_ORDINAL + 1) * DAY) || raise_bad_year(timestamp_of(wall));
}

bool instant_from_timestamp(Value timestamp, bool rounds_down, int64_t *instant) {
    const time_t far_beyond_any_year = INT64_C(1) << 40;
    struct timespec time;
    if (!value_to_timespec(timestamp, &time)) return false;
    if (time.tv_sec > far_beyond_any_year || time.tv_sec < -far_beyond_any_year)
        return raise_bad_year(time.tv_sec);
    *instant = UNIX_EPOCH + time.tv_sec * SECOND;
    if (is_float(timestamp) && !rounds_down) {
        double whole, fraction = modf(float_value(timestamp), &whole);
        *instant = UNIX_EPOCH + (int64_t)whole * SECOND + (int64_t)rint(fraction * SECOND);
    }
    return true;
}

static struct tm local_fields(int64_t instant) {
    time_t timestamp = timestamp_of(instant);
    struct tm date = {.tm_zone = ""};
    localtime_r(&timestamp, &date);
    return date;
}

static int64_t offset_at(int64_t instant) {
    return local_fields(instant).tm_gmtoff * SECOND;
}

/* No zone has moved its clocks by more than a day at once. */
int64_t instant_to_local(int64_t instant, bool *fold) {
    int64_t offset = offset_at(instant);
    if (fold) {
        int64_t earlier = offset_at(instant - DAY);
        *fold = earlier > offset && offset_at(instant - (earlier - offset)) == earlier;
    }
    return instant + offset;
}

/* Tries the offsets from before and after any change nearby, with the fold's choice first. A time
 * that the clocks skipped fits none, and takes that first one. */
int64_t instant_from_local(int64_t wall, bool fold) {
    int64_t rough = wall - offset_at(wall), side = fold ? DAY : -DAY;
    const int64_t samples[] = {rough + side, rough, rough - side};
    for (size_t index = 0; index < COUNT_OF(samples); index++) {
        int64_t offset = offset_at(samples[index]);
        if (offset_at(wall - offset) == offset) return wall - offset;
    }
    return wall - offset_at(samples[0]);
}

Value local_zone_at(int64_t instant) {
    struct tm date = local_fields(instant);
    OWNED Value name = str_from_c_path(date.tm_zone);
    return name ? timezone_at_offset(date.tm_gmtoff * SECOND, name) : FAILURE;
}
