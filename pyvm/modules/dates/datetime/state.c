/* The bytes in which pickles hold dates and times: a big-endian year, the month and the day; the
 * hour, minute and second, and three bytes of microseconds. The fold is the top bit of the month,
 * or without one of the hour. */
#include "pyvm/modules/dates/datetime/datetime.h"

enum { MONTH_PLACE = 2, FOLD_BIT = 0x80 };

void day_write_state(Day day, uint8_t *state) {
    memcpy(state, (uint8_t[]){(uint8_t)(day.year >> 8), (uint8_t)day.year, day.month, day.day},
           DAY_STATE_SIZE);
}

bool day_read_state(Day *day, const uint8_t *state) {
    return day_from_fields(day, state[0] << 8 | state[1], state[MONTH_PLACE] & ~FOLD_BIT, state[3]);
}

int read_pickled_state(Value value, const Type *kind, uint8_t *state) {
    ssize_t size =
        (kind == &time_type ? 0 : DAY_STATE_SIZE) + (kind == &date_type ? 0 : CLOCK_STATE_SIZE);
    if (!has_type_flag(value, TYPE_IS_BYTES | TYPE_IS_STR) || span_of(value).length != size)
        return 0;
    Span text = span_of(value);
    uint32_t mark = span_at(text, kind == &time_type ? 0 : MONTH_PLACE);
    if (kind != &date_type) mark &= ~FOLD_BIT;
    if (kind == &time_type ? mark >= 24 : mark < 1 || mark > 12) return 0;
    if (text.width == 1) {
        memcpy(state, text.data, (size_t)size);
        return 1;
    }
    raise_error(ValueError,
                "Failed to encode latin1 string when unpickling a %s object. "
                "pickle.load(data, encoding='latin1') is assumed.",
                type_short_name(kind));
    return -1;
}

Value moment_from_state(Type *type, const Type *kind, const Call *call) {
    uint8_t state[DAY_STATE_SIZE + CLOCK_STATE_SIZE];
    int found =
        call->count == 1 || call->count == 2 ? read_pickled_state(call->items[0], kind, state) : 0;
    if (found <= 0) return found ? FAILURE : NOT_IMPLEMENTED;
    Value zone = call->count == 2 ? call->items[1] : NONE;
    if (zone != NONE && !is_instance(zone, &tzinfo_type))
        return raise_error(TypeError, "bad tzinfo state arg");
    bool has_day = kind == &datetime_type, fold = state[has_day ? MONTH_PLACE : 0] & FOLD_BIT;
    const uint8_t *time = state + (has_day ? DAY_STATE_SIZE : 0);
    const int64_t fields[] = {time[0] & ~FOLD_BIT, time[1], time[2],
                              time[3] << 16 | time[4] << 8 | time[5]};
    Day day = {0};
    Clock clock;
    if ((has_day && !day_read_state(&day, state)) || !clock_from_fields(&clock, fields, fold))
        return FAILURE;
    return moment_allocate(type, day, clock, zone);
}

/* Protocols before 4 are for readers that know no fold. */
Value moment_reduce_for_protocol(Value self, const Arg *args) {
    const Moment *moment = as_moment(self);
    Clock clock = moment->clock;
    uint8_t state[] = {[DAY_STATE_SIZE] = clock.hour,
                       clock.minute,
                       clock.second,
                       (uint8_t)(clock.microsecond >> 16),
                       (uint8_t)(clock.microsecond >> 8),
                       (uint8_t)clock.microsecond};
    day_write_state(moment->day, state);
    ssize_t start = is_datetime(self) ? 0 : DAY_STATE_SIZE;
    if (clock.fold && args[0].integer > 3) state[start ? start : MONTH_PLACE] |= FOLD_BIT;
    return value_build(moment->zone == NONE ? "v(y)" : "v(yv)", type_of(self), state + start,
                       (ssize_t)sizeof state - start, moment->zone);
}

Value moment_reduce(Value self, const Arg *args) {
    return moment_reduce_for_protocol(self, &(Arg){.integer = 2});
}
