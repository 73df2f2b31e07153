/* A count for each event at each step. Rows outlive their routines, so they copy their names. */
#include "pyvm/inspect/stats/jit_counts.h"

#include <stdlib.h>

#include "lib/base/clock.h"
#include "pyvm/memory/address_table.h"
#include "pyvm/objects/api.h"

enum { MOST_ROWS = 40 };

static const char *const event_words[] = {
#define X(name, words) words,
    JIT_EVENTS(X)
#undef X
};

typedef struct EventCount {
    KeptPlace place;
    const char *step;
    JitEvent event;
    bool is_shown;
    size_t count, order;
    struct EventCount *next; /* at the same step */
} EventCount;

static Arena arena;
static AddressTable by_step;
static VECTOR(EventCount *) counts;
static JitTotals totals;
static size_t compiling_since;

/* Of this thread's own processor time, which other processes do not stretch. */
static size_t microseconds_used(void) {
    return (size_t)(clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) / NANOSECONDS_PER_MICROSECOND);
}

static EventCount *count_of(JitEvent event, const Routine *routine, const Step *step) {
    EventCount *first = address_table_get(&by_step, step), *count = first;
    while (count && count->event != event)
        count = count->next;
    if (count) return count;
    Value pending = error_take();
    count = ARENA_NEW(&arena, EventCount);
    *count = (EventCount){place_keep(&arena, routine->code, line_of_step(routine, step)),
                          STEP_INFO[step->kind].name,
                          event,
                          view_shows_code(routine->code),
                          .order = counts.count,
                          .next = first};
    VECTOR_PUSH(&arena, &counts, count);
    if (!address_table_set(&by_step, step, count)) error_clear();
    error_restore_steal(pending);
    return count;
}

void jit_counts_add(JitEvent event, const Routine *routine, const Step *step) {
    if (event == JIT_COMPILING) {
        compiling_since = microseconds_used();
        return;
    }
    count_of(event, routine, step)->count++;
    totals.exits += text_starts_with(text_from_string(event_words[event]), TEXT("left"));
    totals.discards += text_starts_with(text_from_string(event_words[event]), TEXT("discarded"));
    if (event == JIT_COMPILED || event == JIT_NOT_COMPILED)
        totals.compiling_microseconds += microseconds_used() - compiling_since;
}

void jit_counts_add_unit(const Unit *unit, const Graph *graph) {
    totals.units++;
    totals.code_bytes += unit->code_size;
}

void jit_counts_forget(const Routine *routine) {
    EACH_ROUTINE_STEP (step, routine)
        address_table_remove(&by_step, step);
}

JitTotals jit_counts_totals(void) {
    return totals;
}

static int compare_counts(const void *left, const void *right) {
    const EventCount *a = *(EventCount *const *)left, *b = *(EventCount *const *)right;
    if (a->count != b->count) return a->count < b->count ? 1 : -1;
    return (a->order > b->order) - (a->order < b->order);
}

static void write_json(Report *report, const EventCount *count) {
    JsonWriter json = report_open_record(report, "jit_event");
    json_write_kept_place(&json, count->place);
    json_member_string(&json, "step", count->step);
    json_member_string(&json, "event", event_words[count->event]);
    json_member_count(&json, "count", count->count);
    json_close(&json, '}');
}

void jit_counts_write(Report *report) {
    Buffer *out = &report->output.buffer;
    if (counts.count)
        qsort((void *)counts.items, counts.count, sizeof(EventCount *), compare_counts);
    size_t rows = 0;
    EACH(count, counts) {
        if (!count->is_shown) continue;
        if (report->format == FORMAT_JSON) {
            write_json(report, count);
            continue;
        }
        if (!rows) output_styled(&report->output, STYLE_HEADING, TEXT("     count  event\n"));
        if (rows++ < MOST_ROWS)
            buffer_format(out, "%10zu  %s at %s in %s (%s:%d)\n", count->count,
                          event_words[count->event], count->step, count->place.function.data,
                          count->place.file.data, count->place.line);
    }
    if (rows > MOST_ROWS)
        buffer_format(out, "%zu more rows are in the JSON form\n", rows - MOST_ROWS);
}
