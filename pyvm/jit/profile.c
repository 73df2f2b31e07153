/* Profiles, and the handlers that keep them. */
#include "pyvm/jit/profile.h"
#include "pyvm/interp/generators/reduction.h"

#include <stdlib.h>

#include "pyvm/interp/handlers/entry.h"
#include "pyvm/jit/tiers.h"
#include "pyvm/jit/watch.h"

/* Observing is slow, so a step gets its quick handlers back after a while, until compiled code
 * finds that too little was seen. A callee is observed only for a call that is not rare. */
enum { RUNS_BEFORE_LOOSENING = 64, RUNS_BEFORE_FOLLOWING_CALLS = 16 };

Profile *all_profiles;

Observation *observation_for(const Routine *routine, const Step *step) {
    if (!routine->profile || routine->profile->is_rejected) return NULL;
    Observation **place =
        &routine->profile->by_word[(size_t)routine_position(routine, step) / sizeof(Value)];
    if (!*place) *place = calloc(1, sizeof(Observation));
    return *place;
}

static void observe_namespaces(Profile *profile, const Frame *frame) {
    const Function *function = frame->function;
    bool is_usual = watch_namespace(function->globals) && watch_namespace(function->builtins);
    profile->globals = is_usual ? function->globals : NULL;
    profile->builtins = function->builtins;
    profile->is_module_level = frame->namespace == function->globals;
    profile->reduction_kind =
        frame->flags & FRAME_FEEDS ? (uint8_t)((Reduction *)frame->instance)->kind : REDUCTION_NONE;
}

Step *profile_run(Frame *frame, Step *step) {
    Routine *routine = frame->routine;
    Observation *observation = observation_for(routine, step);
    if (!observation) return step;
    if (step->handler != profile_handler || !routine->profile->globals)
        observe_namespaces(routine->profile, frame);
    observe_operands(observation, frame, step);
    if (observation->runs < UINT32_MAX) observation->runs++;
    if (observation->runs == RUNS_BEFORE_LOOSENING)
        observation->rate = step_rate(routine->profile, observation);
    if (observation->runs % RUNS_BEFORE_LOOSENING == 0 && step->handler == profile_handler) {
        step->handler = STEP_INFO[step->kind].general;
        step->is_pinned = false;
        routine->profile->has_loose_steps = true;
    }
    bool follows_calls = observation->runs >= RUNS_BEFORE_FOLLOWING_CALLS || jit_options.is_eager;
    frame->step = step;
    /* After these the frame, and even the routine, may be gone. */
    bool may_leave = STEP_INFO[step->kind].usage & STOPS || step->kind == STEP_YIELD ||
                     step->kind == STEP_MAKE_GENERATOR;
    Step *next = STEP_INFO[step->kind].run(frame, step);
    if (may_leave) return next;
    if (current_thread->frame != frame) {
        if (follows_calls) tiers_note_call(current_thread->frame);
    } else if ((observation = observation_for(routine, step))) {
        if (next == step_after(step)) observe_results(observation, frame, step);
        observation->raises |= next == &failure_step;
    }
    return next;
}

static NOINLINE Step *run_observed(Frame *frame, Step *step) {
    if (observation_for(frame->routine, step)) return profile_run(frame, step);
    return STEP_INFO[step->kind].run(frame, step);
}

ENCLOSE(profile_handler, run_observed)

static NOINLINE Step *run_entry(Frame *frame, Step *step) {
    Observation *observation = observation_for(frame->routine, step);
    if (observation) frame->routine->profile->clock++;
    if (observation && tiers_tick(frame, step, observation)) return step;
    bool is_known = observation && observation->runs >= RUNS_BEFORE_LOOSENING &&
                    frame->routine->profile->globals;
    return is_known ? STEP_INFO[step->kind].run(frame, step) : run_observed(frame, step);
}

static ENCLOSE(observe_entry, run_entry)

    /* Most runs only count towards compiling. */
    Step *profile_entry_handler(Frame *frame, Step *step) {
    Profile *profile = frame->routine->profile;
    Observation *observation = observation_of(frame->routine, step);
    if (!observation || observation->runs < RUNS_BEFORE_LOOSENING || !profile->globals ||
        observation->ticks >= jit_warmth || safe_point_is_wanted())
        return observe_entry(frame, step);
    observation->ticks += step_ticks(step);
    profile->clock++;
    if (step->kind == STEP_LOOP) return dispatch(frame, step_destination(step));
    return step->kind == STEP_ENTER ? dispatch(frame, step_after(step))
                                    : STEP_INFO[step->kind].general(frame, step);
}

static bool is_relay(const Step *step) {
    return step && step->kind == STEP_SEND && step->variant == SEND_RELAYS;
}

/* A generator's code is entered only once it has been made. It is not entered just to pass on what
 * it was sent, which the interpreter skips. */
void profile_pin(Profile *profile) {
    Routine *routine = profile->routine;
    bool is_entry = !(routine->code->flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR));
    const Step *previous = NULL;
    profile->has_loose_steps = false;
    EACH_ROUTINE_STEP (step, routine) {
        if (!step->is_pinned)
            step->handler =
                is_entry || step->kind == STEP_LOOP ? profile_entry_handler : profile_handler;
        step->is_pinned = true;
        is_entry =
            (step->kind == STEP_YIELD && !is_relay(previous)) || step->kind == STEP_MAKE_GENERATOR;
        previous = step;
    }
}

void profile_start(Routine *routine) {
    if (routine->profile) return;
    Profile *profile = calloc(1, sizeof(Profile) + (size_t)routine->steps_size);
    if (!profile) return;
    *profile = (Profile){routine, all_profiles, &all_profiles};
    if (all_profiles) all_profiles->place = &profile->next;
    routine->profile = all_profiles = profile;
    profile_pin(profile);
}

void profile_stop(Profile *profile) {
    if (profile->is_rejected) return;
    profile->is_rejected = true;
    EACH_ROUTINE_STEP (step, profile->routine) {
        Observation *observation = observation_of(profile->routine, step);
        if (observation && observation->unit) tiers_discard(observation->unit);
        step->handler = STEP_INFO[step->kind].general;
        step->is_pinned = false;
    }
}

void profile_free(Profile *profile) {
    Routine *routine = profile->routine;
    profile_stop(profile);
    *profile->place = profile->next;
    if (profile->next) profile->next->place = profile->place;
    EACH_ROUTINE_STEP (step, routine) {
        Observation *observation = observation_of(routine, step);
        for (int index = 0; observation && index < observation->case_count; index++)
            if (observation->cases[index].has_code)
                tiers_release_later(observation->cases[index].code);
        free(observation);
    }
    routine->profile = NULL;
    free(profile);
}
