/* Decides what is compiled, and when.
 *
 * Compiling takes about as long as running the same steps WARM times, so an entry is compiled after
 * that many ticks, and the routine is observed for the last HOT of them. A way out that is taken
 * often has the unit compiled again from what has been seen since, and each such failure makes the
 * step's code more general. */
#include "pyvm/jit/tiers.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "lib/base/clock.h"
#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/generator.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/jit/build/build.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/watch.h"
#include "pyvm/objects/exceptions/owed.h"

enum {
    NEVER = INT_MAX - TICKS_OF_A_LOOP,
    WARM = 16000,
    HOT = 512,
    /* Where under a quarter of the steps run each time, the wait is longer, up to so many times. */
    USUAL_WIDTH = 4,
    MOST_WAITS = 8,
    /* A large unit costs more to compile again. It is observed for the last of its exits. */
    OBSERVED_EXITS = 100,
    CODE_BYTES_PER_EXIT = 32,
    MOST_COMPILATIONS = 14,
    MOST_FOLLOWED_BYTES = 5000, /* of the steps of a callee, which might be inlined */
    /* Leaving and coming back costs about 100 ns, and 4 ns for each variable. A routine that does
     * so more often than this is better off in the interpreter. */
    DISRUPTIONS_PER_CHECK = 2000,
    NANOSECONDS_BETWEEN_DISRUPTIONS = 600,
    NANOSECONDS_FOR_A_VARIABLE = 24,
};

JitOptions jit_options;
int jit_warmth = NEVER;

static int suspensions;
static struct {
    Code **items;
    size_t count, capacity;
} unreleased;

void jit_start(void) {
    if (jit_options.is_off || !machine_is_supported) return;
    jit_warmth = jit_options.is_eager ? 0 : WARM;
    add_owed_tracebacks = jit_thaw_debtors;
    watch_start();
}

void tiers_release_later(Code *code) {
    if (!code || code->header.count > 1) return release_object(code);
    if (unreleased.count == unreleased.capacity) {
        Code **items = reallocarray(unreleased.items, 2 * unreleased.capacity + 8, sizeof(Code *));
        if (!items) return;
        unreleased.items = items;
        unreleased.capacity = 2 * unreleased.capacity + 8;
    }
    unreleased.items[unreleased.count++] = code;
}

static bool observe(Routine *routine) {
    if (routine->profile || suspensions || routine != routine->code->routine)
        return routine->profile;
    report_event(JIT_WARM, routine, routine->steps);
    profile_start(routine);
    return routine->profile;
}

/* Its other loops are part of the way there already. */
static void carry_runs_over(Routine *routine, const JumpStep *warm) {
    EACH_ROUTINE_STEP (step, routine) {
        const JumpStep *counted = (JumpStep *)step;
        if ((step->kind != STEP_LOOP && step->kind != STEP_ENTER) ||
            (counted != warm && counted->runs <= HOT))
            continue;
        Observation *observation =
            observation_for(routine, step->kind == STEP_LOOP ? step : routine->steps);
        if (observation)
            observation->ticks =
                counted == warm || counted->runs > WARM - HOT ? WARM - HOT : counted->runs;
    }
}

void jit_consider(Frame *frame, JumpStep *step) {
    bool is_wanted = jit_warmth != NEVER && !frame->routine->profile;
    step->runs = is_wanted ? -WARM : INT_MIN;
    while (unreleased.count)
        release_object(unreleased.items[--unreleased.count]);
    if (is_wanted && observe(frame->routine) && !jit_options.is_eager)
        carry_runs_over(frame->routine, step);
}

void tiers_note_call(const Frame *frame) {
    Routine *routine = frame->routine;
    bool can_be_inlined =
        frame->flags & FRAME_FEEDS ||
        !(routine->code->flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR));
    if (can_be_inlined && routine->steps_size <= MOST_FOLLOWED_BYTES) observe(routine);
}

void jit_forget(Routine *routine) {
    profile_free(routine->profile);
}

void jit_suspend(bool suspended) {
    suspensions += suspended ? 1 : -1;
    while (all_profiles)
        profile_free(all_profiles);
}

static void reject(Profile *profile, const Step *step, JitEvent reason) {
    report_event(reason, profile->routine, step);
    profile_stop(profile);
}

static void note_disruption(Profile *profile, const Step *step) {
    if (++profile->disruptions < DISRUPTIONS_PER_CHECK) return;
    int64_t now = clock_nanoseconds(CLOCK_MONOTONIC), elapsed = now - profile->disruptions_since;
    profile->disruptions = 0;
    profile->disruptions_since = now;
    int64_t least_gap = NANOSECONDS_BETWEEN_DISRUPTIONS +
                        (int64_t)NANOSECONDS_FOR_A_VARIABLE * profile->routine->local_count;
    if (elapsed < DISRUPTIONS_PER_CHECK * least_gap) reject(profile, step, JIT_UNPROFITABLE);
}

static bool has_stack_room(void) {
    return (const char *)__builtin_frame_address(0) - JIT_STACK_MARGIN >
           current_thread->c_stack_limit;
}

/* A frame that feeds goes past its yields, and the unit of its loop covers them. */
static bool is_worth_entering(const Frame *frame, const Step *step) {
    return !(frame->flags & FRAME_FEEDS) || step->kind == STEP_LOOP || step[-1].kind != STEP_YIELD;
}

/* `for item in generator: yield item`. The interpreter goes from one frame to the other without a
 * call in C, which is quicker than anything that compiling could save. */
static bool only_passes_items_on(const Routine *routine, const Step *step) {
    const Step *head = step->kind == STEP_LOOP ? step_destination(step) : NULL;
    if (!head || head->kind != STEP_FOR_ITER || step_after(head)->kind != STEP_YIELD) return false;
    const Observation *seen = observation_of(routine, head);
    return seen && seen->case_count == 1 && watched_type(seen->cases[0].version) == &generator_type;
}

/* How many steps the routine has that have run, for each that runs between two runs of the entry.
 */
static float width_from(const Routine *routine, const Observation *entry) {
    float steps = 0, rate = 0;
    EACH_ROUTINE_STEP (step, routine) {
        const Observation *observation = observation_of(routine, step);
        if (observation) steps++, rate += step_rate(routine->profile, observation);
    }
    return steps * step_rate(routine->profile, entry) / rate;
}

static bool must_wait_longer(const Routine *routine, Observation *entry) {
    if (entry->has_waited || jit_options.is_eager) return false;
    entry->has_waited = true;
    float waits = fminf(width_from(routine, entry) / USUAL_WIDTH, MOST_WAITS);
    entry->ticks = (int32_t)((2 - waits) * WARM);
    return waits > 1;
}

bool tiers_tick(Frame *frame, Step *step, Observation *observation) {
    Routine *routine = frame->routine;
    if (!is_worth_entering(frame, step)) return false;
    if ((observation->ticks += step_ticks(step)) <= (jit_options.is_eager ? 1 : WARM) ||
        !observation->runs)
        return false;
    if (only_passes_items_on(routine, step)) {
        step->handler = STEP_INFO[step->kind].general;
        step->is_pinned = false;
        return true;
    }
    if (must_wait_longer(routine, observation)) return false;
    observation->ticks = 0;
    Unit *unit = observation->compilations++ < MOST_COMPILATIONS && has_stack_room()
                     ? unit_compile(routine, step)
                     : NULL;
    if (!unit) {
        if (observation->compilations > MOST_COMPILATIONS)
            reject(routine->profile, step, JIT_COMPILED_OFTEN);
        return false;
    }
    observation->unit = unit;
    step->handler = (Handler)(void *)unit->code;
    if (unit->call_offset)
        routine->call_entry = (CallEntry)(void *)(unit->code + unit->call_offset);
    return true;
}

void tiers_discard(Unit *unit) {
    unit_evacuate(unit);
    Observation *observation = observation_of(unit->routine, unit->entry);
    observation->unit = NULL;
    /* One that keeps being discarded has to earn its next compilation. */
    observation->ticks = observation->compilations < 4 ? WARM - HOT / 2 : 0;
    unit->entry->handler = profile_entry_handler;
    if (unit->call_offset) unit->routine->call_entry = jit_enter;
    unit_free(unit);
}

void tiers_evacuate_calls(const Routine *routine) {
    const Observation *start =
        routine && routine->profile ? observation_of(routine, routine->steps) : NULL;
    if (start && start->unit) unit_evacuate(start->unit);
}

void tiers_note_thaw(const Frame *frame) {
    Profile *profile = frame->routine->profile;
    if (profile && !profile->is_rejected) note_disruption(profile, frame->step);
}

/* Whether compiling the unit again could spare it this way out. */
static bool can_be_avoided(const Exit *exit, const Observation *observation) {
    const ExitHolder *place = &exit->holders[exit->frame_count - 1];
    if (exit->resume <= RESUME_RUN) return exit->resume != RESUME_RUN;
    return observation && !observation->raises && compiled_handler(place->routine, place->step);
}

static uint32_t exits_before_recompiling(const Unit *unit) {
    size_t exits =
        jit_options.is_eager ? 2 : OBSERVED_EXITS + unit->code_size / CODE_BYTES_PER_EXIT;
    return (uint32_t)exits << observation_of(unit->routine, unit->entry)->compilations / 2;
}

static void observe_again(const Exit *exit) {
    for (int index = 0; index < exit->frame_count; index++) {
        Profile *profile = exit->holders[index].routine->profile;
        if (profile && profile->has_loose_steps && !profile->is_rejected) profile_pin(profile);
    }
}

void tiers_note_exit(Unit *unit, Exit *exit) {
    const ExitHolder *place = &exit->holders[exit->frame_count - 1];
    Observation *observation =
        place->routine->profile ? observation_of(place->routine, place->step) : NULL;
    if (!can_be_avoided(exit, observation))
        return note_disruption(unit->routine->profile, unit->entry);
    uint32_t limit = exits_before_recompiling(unit);
    if (++exit->taken + OBSERVED_EXITS >= limit) observe_again(exit);
    if (exit->taken < limit) return;
    report_event(JIT_LEFT_OFTEN, unit->routine, unit->entry);
    if (observation && exit->resume > RESUME_RUN) observation->raises = true;
    if (observation && exit->resume == RESUME_RETRY && observation->failures < UINT8_MAX)
        observation->failures++;
    tiers_discard(unit);
}

/* An exception that has been handled leaves a frame object that nothing else holds. */
static bool drop_frame_object(Frame *frame) {
    FrameObject *object = frame->object;
    if (!object || object->header.count > 1 || object->trace || object->extra_locals ||
        object->displaced || !object->trace_lines || object->trace_opcodes)
        return false;
    frame_object_take_over(frame);
    return true;
}

static NOINLINE Step *refuse_entry(Frame *frame, Step *step) {
    if (drop_frame_object(frame)) return step;
    report_event(JIT_ENTRY_REFUSED, frame->routine, step);
    note_disruption(frame->routine->profile, step);
    return profile_run(frame, step);
}

ENCLOSE(tiers_refuse_entry, refuse_entry)
