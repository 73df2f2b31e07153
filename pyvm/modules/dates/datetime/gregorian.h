/* The proleptic Gregorian calendar. Days are counted by ordinal, with 1 January of year 1 as 1. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    FIRST_YEAR = 1,
    LAST_YEAR = 9999,
    LAST_ORDINAL = 3652059,
    UNIX_EPOCH_ORDINAL = 719163,
};

typedef struct Day {
    int32_t ordinal;
    int16_t year;
    uint8_t month, day;
} Day;

typedef struct WeekDate {
    int year, week, weekday; /* as ISO 8601 counts them: Monday is 1 */
} WeekDate;

int month_length(int year, int month);
/* Of a valid date from year 1 on. */
int32_t ordinal_of(int year, int month, int day);
Day day_of_ordinal(int32_t ordinal);

/* Monday is 0. */
static inline int weekday_of(int32_t ordinal) {
    return (ordinal + 6) % 7;
}

static inline int day_of_year(Day day) {
    return day.ordinal - ordinal_of(day.year, 1, 1) + 1;
}

/* The ordinal of the Monday that starts a year's first week. */
int32_t first_week_start(int year);
WeekDate week_date_of(Day day);
