/* A collection from start to end, and the choice of generation.
 *
 * Garbage is held while it is dealt with, so nothing in it dies halfway. Weak references to it are
 * cleared first, so that their callbacks cannot reach it; then finalizers run on whole objects;
 * only what is still unreachable after that is emptied. */
#include "pyvm/objects/lifecycle/collection.h"

#include <limits.h>

#include "lib/base/clock.h"
#include "pyvm/memory/generations.h"
#include "pyvm/memory/stress.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/lifecycle/garbage.h"
#include "pyvm/objects/lifecycle/weakref.h"

/* A full collection waits until the old generation has grown in proportion, which keeps the total
 * work linear. It waits longer if the last one found less than a tenth of the newcomers dead. */
enum { EAGER_GROWTH_PERCENT = 25, PATIENT_GROWTH_PERCENT = 200, WORTHWHILE_FRACTION = 10 };

/* Most programs make few cycles. Once this many objects in a row have been searched in vain, only
 * one young or middle collection in so many searches, and the others just promote. A search that
 * finds a worthwhile fraction dead ends this, as does a threshold below the usual one. But objects
 * that are found dead in a later generation do not make the young one worth searching. */
enum {
    FRUITLESS_OBJECTS = 100000,
    FRUITLESS_OBJECTS_IN_IMPORT = 1000,
    SAMPLING_PERIOD = 8,
    USUAL_THRESHOLD = 2000,
};

Collector collector = {
    .records = {{.threshold = USUAL_THRESHOLD}, {.threshold = 10}, {.threshold = 10}}};

static size_t old_newcomers, old_newcomer_limit, searched_in_vain[GENERATION_OLD];

void collector_enable(bool enabled) {
    int threshold = collector.records[GENERATION_YOUNG].threshold;
    collector.is_enabled = enabled;
    generations.young_limit = enabled && threshold ? threshold : SSIZE_MAX;
}

/* For a program that can tell when its cycles are collected. */
static void search_eagerly(void) {
    memset(searched_in_vain, 0, sizeof searched_in_vain);
}

static void report_steal(Value line) {
    side_effects_begin();
    OWNED Value text = line;
    OWNED Value stream = retain_optional(sys_attribute_peek(NAME(stderr)));
    if (text && stream) release(value_call_method(stream, NAME(write), ARGUMENTS(text)));
    error_clear();
}

static void run_callbacks(const char *phase, Generation generation, size_t collected) {
    if (!collector.callbacks) return;
    for (ssize_t i = 0; i < list_length(collector.callbacks); i++) {
        side_effects_begin();
        OWNED Value callback = retain(list_peek(collector.callbacks, i));
        OWNED Value arguments = value_build("s{sisnsi}", phase, "generation", (int)generation,
                                            "collected", (ssize_t)collected, "uncollectable", 0);
        if (arguments) release(value_call_unpacked(callback, arguments, NULL));
        if (error_pending()) report_unraisable(callback, NULL);
    }
}

/* Whether more has to be done than breaking the cycles. */
static bool is_watched(const Garbage *garbage) {
    FOR_EACH_GARBAGE (each, garbage)
        if (object_awaits_finalizer(each.object) || is_weak_reference(each.object) ||
            (*collector_state(each.object) & STATE_WEAKLY_REFERENCED))
            return true;
    return false;
}

/* A reference that is garbage itself goes first: its callback might see other garbage. */
static void clear_weak_references(const Garbage *garbage) {
    FOR_EACH_GARBAGE (each, garbage)
        if (is_weak_reference(each.object)) weakref_disconnect((WeakRef *)each.object);
    WeakRef *chain = NULL, **end = &chain;
    FOR_EACH_GARBAGE (each, garbage)
        if (*collector_state(each.object) & STATE_WEAKLY_REFERENCED)
            end = weakrefs_detach(each.object, end);
    weakrefs_notify(chain);
}

static bool run_finalizers(const Garbage *garbage) {
    bool any_ran = false;
    FOR_EACH_GARBAGE (each, garbage) {
        if (!object_awaits_finalizer(each.object)) continue;
        object_finalize(as_value(each.object));
        any_ran = true;
    }
    return any_ran;
}

static void break_cycles(const Garbage *garbage) {
    bool saves = (collector.report_flags & REPORT_SAVE_ALL) && collector.saved;
    FOR_EACH_GARBAGE (each, garbage) {
        Value object = as_value(each.object);
        if (collector.report_flags & REPORT_COLLECTABLE)
            report_steal(str_printf("gc: collectable <%T %p>\n", object, object));
        if (saves && !list_append(collector.saved, object)) error_clear();
        if (saves) continue;
        /* A finalizer may have given its class a __del__, which must not see it emptied. */
        *collector_state(object) |= STATE_FINALIZED;
        object_clear(object);
    }
}

/* Each object is released only once the cursor has moved on, as its pool may go with it. */
static void release_garbage(const Garbage *garbage) {
    Object *previous = NULL;
    FOR_EACH_GARBAGE (each, garbage) {
        *collector_state(each.object) &= ~STATE_GARBAGE;
        release_object(previous);
        previous = each.object;
    }
    release_object(previous);
}

bool collector_may_have_emptied(Value value) {
    return collector.is_clearing && has_type_flag(value, TYPE_COLLECTED) &&
           !is_immortal(as_object(value)) &&
           (*collector_state(value) & (STATE_GARBAGE | STATE_FINALIZED));
}

static void dispose_of(Garbage *garbage) {
    if (is_watched(garbage)) {
        if (!collector.imports_running) search_eagerly();
        clear_weak_references(garbage);
        if (run_finalizers(garbage)) {
            garbage_drop_resurrected(garbage);
            clear_weak_references(garbage);
        }
    }
    collector.is_clearing = true;
    break_cycles(garbage);
    release_garbage(garbage);
    collector.is_clearing = false;
}

static void record_promotion(Generation oldest, size_t survivors, size_t dead) {
    for (Generation generation = GENERATION_YOUNG; generation <= oldest; generation++)
        collector.records[generation].count = 0;
    if (oldest < GENERATION_OLD) collector.records[oldest + 1].count++;
    if (oldest == GENERATION_MIDDLE) old_newcomers += survivors;
    if (oldest != GENERATION_OLD) return;
    bool was_worthwhile = dead > old_newcomers / WORTHWHILE_FRACTION;
    size_t percent = was_worthwhile ? EAGER_GROWTH_PERCENT : PATIENT_GROWTH_PERCENT;
    old_newcomer_limit = survivors * percent / 100;
    old_newcomers = 0;
}

static void record_yield(Generation oldest, size_t survivors, size_t dead) {
    bool was_worthwhile = dead > survivors / WORTHWHILE_FRACTION;
    for (Generation generation = GENERATION_YOUNG; generation < GENERATION_OLD; generation++) {
        if (!was_worthwhile)
            searched_in_vain[generation] += survivors;
        else if (generation == GENERATION_MIDDLE || oldest == GENERATION_YOUNG)
            searched_in_vain[generation] = 0;
    }
}

static void record_pause(GenerationRecord *record, int64_t start) {
    int64_t pause = clock_nanoseconds(CLOCK_MONOTONIC) - start;
    record->total_pause += pause;
    if (pause > record->longest_pause) record->longest_pause = pause;
}

static size_t collect(Generation oldest) {
    int64_t start = clock_nanoseconds(CLOCK_MONOTONIC);
    bool reports = collector.report_flags & REPORT_STATISTICS;
    if (reports) report_steal(str_printf("gc: collecting generation %d...\n", (int)oldest));
    Garbage garbage = {0};
    size_t survivors = garbage_find(oldest, oldest + (oldest < GENERATION_OLD), &garbage);
    record_promotion(oldest, survivors, garbage.count);
    record_yield(oldest, survivors, garbage.count);
    dispose_of(&garbage);
    size_t collected = garbage.count;
    record_pause(&collector.records[oldest], start);
    collector.records[oldest].collections++;
    collector.records[oldest].collected += (ssize_t)collected;
    if (reports)
        report_steal(str_printf("gc: done, %zu unreachable, 0 uncollectable\n", collected));
    return collected;
}

static ssize_t collect_with_callbacks(Generation oldest) {
    if (collector.is_running) return 0;
    collector.is_running = true;
    Value pending = error_take();
    run_callbacks("start", oldest, 0);
    size_t collected = collect(oldest);
    run_callbacks("stop", oldest, collected);
    error_restore_steal(pending);
    collector.is_running = false;
    return (ssize_t)collected;
}

ssize_t collector_collect(Generation oldest) {
    ssize_t collected = collect_with_callbacks(oldest);
    search_eagerly();
    return collected;
}

static bool is_over_threshold(Generation generation) {
    return collector.records[generation].count > collector.records[generation].threshold;
}

static Generation due_generation(void) {
    if (is_over_threshold(GENERATION_OLD) && old_newcomers >= old_newcomer_limit)
        return GENERATION_OLD;
    return is_over_threshold(GENERATION_MIDDLE) ? GENERATION_MIDDLE : GENERATION_YOUNG;
}

static bool can_skip_search(Generation oldest) {
    static unsigned turns[GENERATION_OLD];
    size_t enough = collector.imports_running ? FRUITLESS_OBJECTS_IN_IMPORT : FRUITLESS_OBJECTS;
    return oldest < GENERATION_OLD && searched_in_vain[oldest] > enough &&
           collector.records[GENERATION_YOUNG].threshold >= USUAL_THRESHOLD &&
           ++turns[oldest] % SAMPLING_PERIOD;
}

void collector_run_due(void) {
    bool is_forced = DEBUG_BUILD && stress.always_collect && collector.is_enabled;
    if (collector.is_running || (!is_forced && !generations_young_is_full())) return;
    Generation oldest = due_generation();
    if (!is_forced && can_skip_search(oldest))
        record_promotion(oldest, generations_move(GENERATION_YOUNG, oldest, oldest + 1), 0);
    else
        collect_with_callbacks(oldest);
}
