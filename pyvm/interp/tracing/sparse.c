/* Sparse diversion. A coverage tool switches off each line once it has heard of it, which leaves
 * only lines that seldom run. Frames then stay in the plain routine, where just the steps that lead
 * to those lines are diverted. Crossing too early is never wrong, only slower. */
#include "pyvm/interp/tracing/watch.h"
#include "pyvm/objects/api.h"

enum { NO_LANDING = -1 };

typedef struct Plan {
    const Monitors *monitors;
    /* By the index of a watch: the position from which a frame crosses to it, and whether it must.
     */
    struct {
        int32_t position;
        bool is_needed;
    } landings[];
} Plan;

Crossing sparse_landing(const Monitors *monitors, const Crossing *first) {
    const Crossing *end = monitors->crossings->items + monitors->crossings->count;
    Crossing chosen = *first;
    for (const Crossing *other = first; other < end && other->position == first->position; other++)
        if (other->is_label) chosen = *other;
    if (!chosen.is_label || !chosen.watch) return chosen;
    /* The plain routine has no NOPs, and so has one label for all those in a run of them. */
    for (int32_t i = chosen.watch->index + 1; i < monitors->watch_count; i++) {
        Watch *watch = monitors->watches[i];
        if (watch && watch->plain_index != chosen.plain_index) break;
        if (watch && watch->is_label) chosen.watch = watch;
    }
    return chosen;
}

int sparse_last_line(const Frame *frame, const Watch *landing) {
    if (landing->arrivals & FROM_SAME_LINE) return landing->line;
    return landing->arrivals ? LINE_AFTER_RESUME : frame_line(frame);
}

static void find_landings(Plan *plan) {
    const Crossings *crossings = plan->monitors->crossings;
    for (int32_t i = 0; i < plan->monitors->watch_count; i++)
        plan->landings[i].position = NO_LANDING;
    for (size_t i = 0; i < crossings->count; i++) {
        if (i && crossings->items[i - 1].position == crossings->items[i].position) continue;
        Crossing landing = sparse_landing(plan->monitors, &crossings->items[i]);
        if (landing.watch && (landing.is_label || !landing.watch->is_label))
            plan->landings[landing.watch->index].position = landing.position;
    }
}

/* Makes every frame cross before it comes to the watch. False if no one step can see to that. */
static bool guard(Plan *plan, const Watch *watch) {
    while (plan->landings[watch->index].position == NO_LANDING) {
        if (watch->is_label) return false;
        watch = plan->monitors->watches[watch->index - 1];
    }
    return plan->landings[watch->index].is_needed = true;
}

/* A frame that crosses at a label cannot tell where it came from. If that decides whether the line
 * is new, it has to cross before it leaves the other line. */
static bool guard_edge(Plan *plan, const Watch *from, int32_t destination) {
    const Watch *to = plan->monitors->watches[destination];
    bool matters =
        watch_is_awake(to) && (to->arrivals & FROM_SAME_LINE) && watch_last_line(from) != to->line;
    return !matters || guard(plan, from);
}

static bool plan_for(Plan *plan, const Watch *watch) {
    if (watch_is_awake(watch)) {
        if (!watch_awaits_only_line(plan->monitors, watch)) return false;
        if (!(watch->arrivals & FROM_SAME_LINE) && !guard(plan, watch)) return false;
    }
    return (!opcode_falls_through(watch->opcode) || guard_edge(plan, watch, watch->index + 1)) &&
           (watch->destination < 0 || guard_edge(plan, watch, watch->destination));
}

static void divert_sparsely(Code *code) {
    Monitors *monitors = code->monitors;
    int32_t count = monitors->watch_count;
    FREED Plan *plan =
        memory_allocate_zeroed(sizeof(Plan) + (size_t)count * sizeof *plan->landings);
    if (!plan) return error_clear();
    plan->monitors = monitors;
    find_landings(plan);
    for (int32_t i = 0; i < count; i++)
        if (monitors->watches[i] && !plan_for(plan, monitors->watches[i])) return;
    /* A quick handler that is left from earlier might run a diverted step along with its own. */
    routine_divert(code->routine, true);
    routine_divert(code->routine, false);
    for (int32_t i = 0; i < count; i++)
        if (plan->landings[i].is_needed)
            step_divert(routine_step_at(code->routine, plan->landings[i].position), true);
    monitors->is_sparse = true;
}

void sparse_postpone(Monitors *monitors) {
    monitors->passes_before_planning = 4 + monitors->watch_count / 32;
}

void sparse_count_pass(Code *code) {
    Monitors *monitors = code->monitors;
    if (monitors->passes_before_planning && --monitors->passes_before_planning == 0)
        divert_sparsely(code);
}

void sparse_end(Code *code) {
    if (!code->monitors || !code->monitors->is_sparse) return;
    code->monitors->is_sparse = false;
    routine_divert(code->routine, true);
}
