/* The quick handlers count nothing. So each counted step gets a handler that asks what its
 * one-entry cache would ask, and then does the step the general way. */
#include "pyvm/inspect/stats/sites.h"

#include <stdlib.h>

#include "pyvm/interp/handlers/handler.h"
#include "pyvm/memory/address_table.h"

enum { MOST_ROWS = 20 };

typedef struct SiteCount {
    KeptPlace place;
    Text name;
    const char *kind;
    size_t hits, misses;
    uintptr_t key[2]; /* what the cache last saw */
} SiteCount;

static Arena arena;
static AddressTable by_step;
static VECTOR(SiteCount *) counts;

static bool is_global(const Step *step) {
    return step->kind == STEP_LOAD_GLOBAL || step->kind == STEP_LOAD_NAME;
}

static bool is_counted(const Step *step) {
    return is_global(step) || step->kind == STEP_LOAD_ATTRIBUTE || step->kind == STEP_LOAD_METHOD ||
           step->kind == STEP_STORE_ATTRIBUTE;
}

static SiteCount *count_of(const Frame *frame, const Step *step) {
    SiteCount *count = address_table_get(&by_step, step);
    if (count) return count;
    Value name =
        is_global(step) ? ((const NameStep *)step)->name : ((const AttributeStep *)step)->name;
    count = arena_copy(&arena,
                       &(SiteCount){place_keep(&arena, frame_code(frame), frame_line(frame)),
                                    text_keep(&arena, name), STEP_INFO[step->kind].name},
                       sizeof *count);
    VECTOR_PUSH(&arena, &counts, count);
    if (!address_table_set(&by_step, step, count)) error_clear();
    return count;
}

static void find_key(const Frame *frame, const Step *step, uintptr_t key[2]) {
    if (is_global(step)) {
        Value builtins = frame->function->builtins;
        Value first = step->kind == STEP_LOAD_NAME && frame->namespace ? frame->namespace
                                                                       : frame->function->globals;
        key[0] = is_dict(first) ? dict_version(first) : 0;
        key[1] = is_dict(builtins) ? dict_version(builtins) : 0;
        return;
    }
    Value owner = source_peek(frame, step->left);
    key[0] = type_version(type_of(owner));
    key[1] = is_object(owner) ? owner_layout(owner, type_of(owner)) : 0;
}

ENCLOSED(count_and_run) {
    SiteCount *count = count_of(frame, step);
    uintptr_t key[2];
    find_key(frame, step, key);
    ++*(key[0] && memcmp(key, count->key, sizeof key) == 0 ? &count->hits : &count->misses);
    memcpy(count->key, key, sizeof key);
    return STEP_INFO[step->kind].run(frame, step);
}

static void watch_routine(Routine *routine) {
    if (!view_shows_code(routine->code)) return;
    EACH_ROUTINE_STEP (step, routine) {
        if (!is_counted(step)) continue;
        step->handler = count_and_run;
        step->is_pinned = true;
    }
}

void sites_stop_counting(Routine *routine) {
    EACH_ROUTINE_STEP (step, routine) {
        if (step->handler != count_and_run) continue;
        step->handler = STEP_INFO[step->kind].general;
        step->is_pinned = false;
    }
}

void sites_forget(const Routine *routine) {
    EACH_ROUTINE_STEP (step, routine)
        if (is_counted(step)) address_table_remove(&by_step, step);
}

void sites_start_counting(Report *report) {
    report->on_routine_start = watch_routine;
}

static int compare_counts(const void *left, const void *right) {
    const SiteCount *a = *(SiteCount *const *)left, *b = *(SiteCount *const *)right;
    if (a->misses != b->misses) return a->misses < b->misses ? 1 : -1;
    return (a->hits < b->hits) - (a->hits > b->hits);
}

static void write_json(Report *report, const SiteCount *count) {
    JsonWriter json = report_open_record(report, "site");
    json_write_kept_place(&json, count->place);
    json_member_string(&json, "step", count->kind);
    json_member_text(&json, "name", count->name);
    json_member_count(&json, "hits", count->hits);
    json_member_count(&json, "misses", count->misses);
    json_close(&json, '}');
}

void sites_write(Report *report) {
    if (counts.count)
        qsort((void *)counts.items, counts.count, sizeof(SiteCount *), compare_counts);
    if (report->format == FORMAT_TEXT)
        output_styled(&report->output, STYLE_HEADING, TEXT("      hits     misses  site\n"));
    for (size_t i = 0; i < counts.count; i++) {
        const SiteCount *count = counts.items[i];
        if (report->format == FORMAT_JSON)
            write_json(report, count);
        else if (i < MOST_ROWS)
            buffer_format(&report->output.buffer, "%10zu %10zu  %s %s in %s (%s:%d)\n", count->hits,
                          count->misses, count->kind, count->name.data, count->place.function.data,
                          count->place.file.data, count->place.line);
    }
}
