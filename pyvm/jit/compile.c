/* From a routine's profile to installed machine code. */
#include <stdlib.h>

#include "pyvm/jit/build/build.h"
#include "pyvm/jit/ir/print.h"
#include "pyvm/jit/tiers.h"
#include "pyvm/jit/watch.h"
#include "pyvm/memory/vital.h"
#include "pyvm/objects/api.h"

enum { MOST_KEPT_SCRATCH = 512 << 10 };

typedef struct Compilation {
    Unit *unit;
    Arena *scratch;
} Compilation;

static void check(Graph *graph, const char *pass) {
    const char *problem = DEBUG_BUILD ? graph_check(graph) : NULL;
    if (!problem) return;
    fprintf(stderr, "pyvm: after %s, %s\n", pass, problem);
    graph_print(graph, stderr);
    abort();
}

static void compile(void *context) {
    const Compilation *compilation = context;
    Unit *unit = compilation->unit;
    /* Whichever arena runs out, it ends the compilation. */
    unit->arena.on_exhaustion = compilation->scratch->on_exhaustion;
    Graph *graph = unit_graph(unit, compilation->scratch);
    if (!graph) return;
    check(graph, "building");
    assign_ownership(graph);
    check(graph, "assigning ownership");
    remove_dead_nodes(graph);
    check(graph, "removing dead nodes");
    allocate_registers(graph, &machine_registers);
    /* Without the checker, a malformed graph still must not become code. */
    if (nodes_next(graph, graph->blocks.items[0]->live_in, 0) >= 0) return;
    Text code = machine_generate(unit, graph);
    unit->code = code_install(code);
    unit->code_size = code.length;
    if (unit->code) report_unit(unit, graph);
}

Unit *unit_compile(Routine *routine, Step *entry) {
    report_event(JIT_COMPILING, routine, entry);
    vital_prepare();
    Unit *unit = calloc(1, sizeof(Unit));
    if (!unit) return NULL;
    *unit = (Unit){routine, entry};
    static Arena scratch;
    bool finished = arena_try(&scratch, compile, &(Compilation){unit, &scratch});
    /* Fresh pages cost more than a small unit does. */
    arena_reset(&scratch);
    if (scratch.reserved > MOST_KEPT_SCRATCH) arena_free(&scratch);
    error_clear();
    if (finished && unit->code) return unit;
    report_event(JIT_NOT_COMPILED, routine, entry);
    unit_free(unit);
    return NULL;
}

void unit_free(Unit *unit) {
    watch_forget(unit);
    if (unit->code) code_discard(unit->code, unit->code_size);
    EACH(code, unit->codes) tiers_release_later(code);
    arena_free(&unit->arena);
    free(unit);
}
