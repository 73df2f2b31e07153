/* Loading a zone's history, and finding the period of a time. The library reads the TZif file. */
#include "pyvm/modules/dates/zoneinfo/history.h"

#include "pyvm/objects/containers/sequence.h"

/* The columns that zoneinfo._common.load_data() gives: two by transition, then three by period. */
enum { TARGETS, INSTANTS, OFFSETS, SAVES, NAMES, FOOTER, COLUMN_COUNT };

bool period_set_steal(Period *period, int64_t offset, int64_t saving, Value name) {
    period->offset = offset;
    return (period->name = name) && (period->utc_offset = delta_new((__int128)offset * SECOND)) &&
           (period->saving = delta_new((__int128)saving * SECOND));
}

static void period_clear(Period *period) {
    release(period->utc_offset);
    release(period->saving);
    release(period->name);
}

void history_free(History *history) {
    for (ssize_t index = 0; index < history->period_count; index++)
        period_clear(&history->periods[index]);
    period_clear(&history->rule.standard);
    period_clear(&history->rule.daylight);
    memory_free(history->periods);
    memory_free(history->transitions);
}

static ssize_t column_length(Value data, int column) {
    return sequence_length(tuple_peek(data, column));
}

static Value cell_peek(Value data, int column, ssize_t index) {
    return sequence_items(tuple_peek(data, column))[index];
}

static int64_t cell(Value data, int column, ssize_t index) {
    return (int64_t)int_low_bits(cell_peek(data, column, index));
}

static bool is_well_formed(Value data) {
    if (!is_tuple(data) || tuple_length(data) != COLUMN_COUNT) return false;
    for (int column = 0; column < FOOTER; column++) {
        if (!is_exact_sequence(tuple_peek(data, column)) ||
            column_length(data, column) !=
                column_length(data, column < OFFSETS ? TARGETS : OFFSETS))
            return false;
        for (ssize_t index = 0; index < column_length(data, column); index++)
            if (!(column == NAMES ? is_str : is_int)(cell_peek(data, column, index))) return false;
    }
    for (ssize_t index = 0; index < column_length(data, TARGETS); index++)
        if ((uint64_t)cell(data, TARGETS, index) >= (uint64_t)column_length(data, OFFSETS))
            return false;
    return true;
}

static int64_t saving_against(Value data, ssize_t period, ssize_t transition) {
    if (transition >= column_length(data, TARGETS)) return 0;
    ssize_t other = cell(data, TARGETS, transition);
    return cell(data, SAVES, other) ? 0 : cell(data, OFFSETS, period) - cell(data, OFFSETS, other);
}

/* A file says only that a period is daylight saving. How much is judged by its neighbours. */
static int64_t infer_saving(Value data, ssize_t period) {
    if (!cell(data, SAVES, period)) return 0;
    bool is_last = period == column_length(data, OFFSETS) - 1;
    for (ssize_t index = 1; index < column_length(data, TARGETS); index++) {
        if (cell(data, TARGETS, index) != period) continue;
        int64_t saving = saving_against(data, period, index - 1);
        if (!saving && !is_last) saving = saving_against(data, period, index + 1);
        if (saving) return saving;
    }
    return HOUR / SECOND;
}

static bool load_periods(History *history, Value data) {
    ssize_t count = column_length(data, OFFSETS);
    if (!(history->periods = memory_allocate_zeroed((size_t)count * sizeof(Period)))) return false;
    history->period_count = count;
    for (ssize_t index = 0; index < count; index++)
        if (!period_set_steal(&history->periods[index], cell(data, OFFSETS, index),
                              infer_saving(data, index), retain(cell_peek(data, NAMES, index))))
            return false;
    return true;
}

/* Before the first transition the clocks keep the first period that is not daylight saving. */
static bool load_transitions(History *history, Value data) {
    ssize_t count = column_length(data, TARGETS), first = 0;
    if (!(history->transitions = memory_allocate_array((size_t)count, sizeof(Transition))))
        return false;
    history->transition_count = count;
    while (first < history->period_count && cell(data, SAVES, first))
        first++;
    const Period *before = &history->periods[first < history->period_count ? first : 0];
    for (ssize_t index = 0; index < count; index++) {
        const Period *after = &history->periods[cell(data, TARGETS, index)];
        history->transitions[index] = (Transition){cell(data, INSTANTS, index), before, after};
        before = after;
    }
    return true;
}

bool history_load(History *history, Value file) {
    OWNED Value data = import_and_call("zoneinfo._common", "load_data", ARGUMENTS(file));
    if (!data) return false;
    if (!is_well_formed(data)) return raise_error(ValueError, "Invalid TZif file");
    if (!load_periods(history, data) || !load_transitions(history, data)) return false;
    Value footer = tuple_peek(data, FOOTER);
    if (is_bytes(footer) && as_bytes(footer)->length > 0) return rule_parse(&history->rule, footer);
    return history->period_count > 0 || raise_error(ValueError, "No time zone information found.");
}

/* What holds for good, unless the rule has daylight saving. */
static const Period *final_period(const History *history) {
    if (history->rule.standard.name) return &history->rule.standard;
    if (history->transition_count) return history->transitions[history->transition_count - 1].after;
    return &history->periods[history->period_count - 1];
}

const Period *history_fixed_period(const History *history) {
    const Period *last = final_period(history), *only = history->periods;
    if (history->period_count > 1 || history->rule.daylight.name) return NULL;
    bool is_same = history->period_count == 0 ||
                   (only->offset == last->offset && str_equal(only->name, last->name) &&
                    delta_length(only->saving) == delta_length(last->saving));
    return is_same ? last : NULL;
}

/* On which clock a time is read. The first two are a datetime's values of `fold`. */
typedef enum { WALL_EARLIER, WALL_LATER, UNIVERSAL } Reading;

/* From which reading on a transition counts as past. */
static __int128 threshold(const Transition *transition, Reading reading) {
    if (reading == UNIVERSAL) return transition->instant;
    int64_t before = transition->before->offset, after = transition->after->offset;
    return (__int128)transition->instant +
           ((before > after) == (reading == WALL_EARLIER) ? before : after);
}

static const Period *search(const Transition *transitions, ssize_t count, int64_t time,
                            Reading reading, bool *fold) {
    ssize_t past = 0;
    for (ssize_t end = count; past < end;) {
        ssize_t middle = past + (end - past) / 2;
        if (threshold(&transitions[middle], reading) <= time)
            past = middle + 1;
        else
            end = middle;
    }
    if (past == 0) return transitions[0].before;
    const Transition *last = &transitions[past - 1];
    *fold = (__int128)time - last->instant < last->before->offset - last->after->offset;
    return last->after;
}

static const Period *period_at(History *history, Value datetime, Reading reading, bool *fold) {
    int64_t time = wall_time(datetime) / SECOND - UNIX_EPOCH / SECOND;
    ssize_t count = history->transition_count;
    *fold = false;
    if (count > 0) {
        const Period *recorded = search(history->transitions, count, time, reading, fold);
        if (time <= threshold(&history->transitions[count - 1], reading)) return recorded;
    }
    if (!history->rule.daylight.name) return final_period(history);
    return search(rule_transitions(&history->rule, as_moment(datetime)->day.year), RULE_TRANSITIONS,
                  time, reading, fold);
}

const Period *history_period_at_wall(History *history, Value datetime) {
    return period_at(history, datetime, as_moment(datetime)->clock.fold, &(bool){false});
}

const Period *history_period_at_instant(History *history, Value datetime, bool *fold) {
    return period_at(history, datetime, UNIVERSAL, fold);
}
