/* Calendar arithmetic. Years are taken to start in March, which puts the leap day last; five months
 * from March on then always have 153 days. */
#include "pyvm/modules/dates/datetime/gregorian.h"

/* From 1 March of year 0 to the day before ordinal 1. */
enum { DAYS_BEFORE_ORDINALS = 305, DAYS_IN_400_YEARS = 146097, DAYS_IN_4_YEARS = 1461 };

int month_length(int year, int month) {
    if (month != 2) return 30 + ((month + month / 8) & 1);
    return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

int32_t ordinal_of(int year, int month, int day) {
    unsigned years = (unsigned)(year - (month < 3)), months = (unsigned)(month + 9) % 12;
    unsigned days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5;
    return (int32_t)days + day - 1 - DAYS_BEFORE_ORDINALS;
}

Day day_of_ordinal(int32_t ordinal) {
    unsigned quarter_days = 4 * (unsigned)(ordinal + DAYS_BEFORE_ORDINALS) + 3;
    unsigned centuries = quarter_days / DAYS_IN_400_YEARS;
    quarter_days = quarter_days % DAYS_IN_400_YEARS | 3;
    unsigned years = 100 * centuries + quarter_days / DAYS_IN_4_YEARS;
    unsigned days = quarter_days % DAYS_IN_4_YEARS / 4, months = (5 * days + 2) / 153;
    return (Day){ordinal, (int16_t)(years + (months >= 10)), (uint8_t)((months + 2) % 12 + 1),
                 (uint8_t)(days - (153 * months + 2) / 5 + 1)};
}

int32_t first_week_start(int year) {
    int32_t fourth = ordinal_of(year, 1, 4);
    return fourth - weekday_of(fourth);
}

/* A week belongs to the year that has its Thursday. */
WeekDate week_date_of(Day day) {
    int weekday = weekday_of(day.ordinal);
    Day thursday = day_of_ordinal(day.ordinal - weekday + 3);
    return (WeekDate){thursday.year, (day_of_year(thursday) + 6) / 7, weekday + 1};
}
