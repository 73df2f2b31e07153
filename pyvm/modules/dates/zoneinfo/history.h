/* The history of a time zone: its recorded transitions, then a yearly rule. Times are in seconds
 * from the Unix epoch. */
#pragma once

#include "pyvm/modules/dates/datetime/datetime.h"

/* What the clocks keep between two transitions. */
typedef struct Period {
    Value utc_offset, saving, name; /* two timedeltas and a str */
    int64_t offset;
} Period;

typedef struct Transition {
    int64_t instant;
    const Period *before, *after;
} Transition;

/* A moment of each year, in one of the three forms that a POSIX TZ string has. */
typedef struct YearlyMoment {
    enum { BY_WEEKDAY, BY_COMMON_DAY, BY_DAY_FROM_ZERO } form;
    int month, week, day;
    int time; /* on the wall clock; may be negative, or past the day's end */
} YearlyMoment;

enum { RULE_TRANSITIONS = 6 };

typedef struct Rule {
    Period standard, daylight; /* a period that is absent has no name */
    YearlyMoment start, end;
    int year; /* whose transitions, with those of its neighbours, have been worked out */
    Transition transitions[RULE_TRANSITIONS];
} Rule;

/* It points into itself, so it must not move. */
typedef struct History {
    Period *periods;
    Transition *transitions;
    ssize_t period_count, transition_count;
    Rule rule;
} History;

MUST_USE bool period_set_steal(Period *period, int64_t offset, int64_t saving, Value name);
/* From a TZ string, which is a bytes. */
MUST_USE bool rule_parse(Rule *rule, Value text);
/* The transitions of a rule with daylight saving, from the year before to the year after. */
const Transition *rule_transitions(Rule *rule, int year);

/* Fills in a zeroed history from a TZif file. */
MUST_USE bool history_load(History *history, Value file);
void history_free(History *history);
/* The one period of a zone that has never changed, or NULL. */
const Period *history_fixed_period(const History *history);
/* For what a datetime's own clock says. */
const Period *history_period_at_wall(History *history, Value datetime);
/* For a datetime in UTC; also says whether the clocks then repeat a time. */
const Period *history_period_at_instant(History *history, Value datetime, bool *fold);
