/* POSIX TZ strings, such as "CET-1CEST,M3.5.0,M10.5.0/3", with the extensions of RFC 8536. */
#include "pyvm/modules/dates/zoneinfo/history.h"
#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/str.h"

enum { SECONDS_IN_HOUR = 3600, SECONDS_IN_DAY = 86400, GREGORIAN_CYCLE = 400 };

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

static bool skip(const char **cursor, char expected) {
    return **cursor == expected && (*cursor)++;
}

static bool read_name(const char **cursor, Text *name) {
    bool is_quoted = skip(cursor, '<');
    *name = (Text){*cursor, strspn(*cursor, is_quoted ? LETTERS DIGITS "+-" : LETTERS)};
    *cursor += name->length;
    return name->length > 0 && (!is_quoted || skip(cursor, '>'));
}

static bool read_number(const char **cursor, size_t fewest, size_t most, int greatest,
                        int *number) {
    size_t count = strspn(*cursor, DIGITS);
    if (count < fewest || count > most) return false;
    for (*number = 0; count > 0; count--)
        *number = *number * 10 + (*(*cursor)++ - '0');
    return *number <= greatest;
}

/* [+-]h[:mm[:ss]] */
static bool read_time(const char **cursor, int most_hours, int *time) {
    bool is_negative = !skip(cursor, '+') && skip(cursor, '-');
    int hours, minutes = 0, seconds = 0;
    if (!read_number(cursor, 1, 3, most_hours, &hours)) return false;
    if (skip(cursor, ':') && (!read_number(cursor, 2, 2, 59, &minutes) ||
                              (skip(cursor, ':') && !read_number(cursor, 2, 2, 59, &seconds))))
        return false;
    *time = (hours * SECONDS_IN_HOUR + minutes * 60 + seconds) * (is_negative ? -1 : 1);
    return true;
}

static bool read_day(const char **cursor, YearlyMoment *moment) {
    if (!skip(cursor, 'M')) {
        moment->form = skip(cursor, 'J') ? BY_COMMON_DAY : BY_DAY_FROM_ZERO;
        return read_number(cursor, 1, 3, 365, &moment->day) &&
               (moment->day > 0 || moment->form == BY_DAY_FROM_ZERO);
    }
    moment->form = BY_WEEKDAY;
    return read_number(cursor, 1, 2, 12, &moment->month) && moment->month > 0 &&
           skip(cursor, '.') && read_number(cursor, 1, 1, 5, &moment->week) && moment->week > 0 &&
           skip(cursor, '.') && read_number(cursor, 1, 1, 6, &moment->day);
}

static bool read_moment(const char **cursor, YearlyMoment *moment) {
    moment->time = 2 * SECONDS_IN_HOUR;
    return skip(cursor, ',') && read_day(cursor, moment) &&
           (!skip(cursor, '/') || read_time(cursor, 167, &moment->time));
}

static bool set_period(Period *period, int offset, int saving, Text name) {
    return period_set_steal(period, offset, saving, str_from_text(name));
}

/* The string counts offsets westward. False with nothing raised if it is malformed. */
static bool read_rule(Rule *rule, const char *cursor, const char *end) {
    Text name;
    int standard;
    if (!read_name(&cursor, &name) || !read_time(&cursor, 24, &standard) ||
        !set_period(&rule->standard, -standard, 0, name))
        return false;
    if (cursor == end) return true;
    int daylight = standard - SECONDS_IN_HOUR;
    return read_name(&cursor, &name) && (*cursor == ',' || read_time(&cursor, 24, &daylight)) &&
           read_moment(&cursor, &rule->start) && read_moment(&cursor, &rule->end) &&
           cursor == end && set_period(&rule->daylight, -daylight, standard - daylight, name);
}

bool rule_parse(Rule *rule, Value text) {
    Text source = bytes_text(text);
    if (read_rule(rule, source.data, source.data + source.length)) return true;
    return !error_pending() && raise_error(ValueError, "Invalid TZ string: %R", text);
}

static int32_t ordinal_in(const YearlyMoment *moment, int year) {
    if (year < FIRST_YEAR)
        return ordinal_in(moment, year + GREGORIAN_CYCLE) -
               (ordinal_of(GREGORIAN_CYCLE + 1, 1, 1) - 1);
    if (moment->form == BY_DAY_FROM_ZERO) return ordinal_of(year, 1, 1) + moment->day;
    if (moment->form == BY_COMMON_DAY)
        return moment->day < 60 ? ordinal_of(year, 1, 1) + moment->day - 1
                                : ordinal_of(year, 3, 1) + moment->day - 60;
    int32_t first = ordinal_of(year, moment->month, 1);
    int days = (moment->day + 6 - weekday_of(first)) % 7 + (moment->week - 1) * 7;
    return first + (days < month_length(year, moment->month) ? days : days - 7);
}

static Transition transition_in(const YearlyMoment *moment, int year, const Period *before,
                                const Period *after) {
    int64_t days = ordinal_in(moment, year) - UNIX_EPOCH_ORDINAL;
    return (Transition){days * SECONDS_IN_DAY + moment->time - before->offset, before, after};
}

const Transition *rule_transitions(Rule *rule, int year) {
    if (rule->year == year) return rule->transitions;
    rule->year = year;
    for (int index = 0; index < RULE_TRANSITIONS; index += 2) {
        int each = year - 1 + index / 2;
        Transition start = transition_in(&rule->start, each, &rule->standard, &rule->daylight);
        Transition end = transition_in(&rule->end, each, &rule->daylight, &rule->standard);
        bool ends_first = end.instant < start.instant;
        rule->transitions[index + ends_first] = start;
        rule->transitions[index + !ends_first] = end;
    }
    return rule->transitions;
}
