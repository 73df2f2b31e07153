/* Telling people, and Linux perf, what has been compiled. */
#include "pyvm/jit/tiers.h"
#include "pyvm/objects/api.h"

static void print_place(FILE *out, const Routine *routine, const Step *step) {
    const Code *code = routine->code;
    Text name = str_text(code->qualified_name), file = str_text(code->filename);
    fprintf(out, "%.*s (%.*s:%d)", TEXT_ARG(name), TEXT_ARG(file),
            code_line_at(code, 2 * routine_site(routine, step)->offset));
}

void report_event(const char *event, const Routine *routine, const Step *step) {
    FILE *out = jit_options.log;
    if (!out) return;
    fprintf(out, "jit: %s at %s in ", event, STEP_INFO[step->kind].name);
    print_place(out, routine, step);
    fputc('\n', out);
}

static void print_bytes(const Unit *unit, FILE *out) {
    enum { PER_LINE = 32 };
    fprintf(out, "  %zu bytes of machine code at %p:", unit->code_size, (void *)unit->code);
    for (size_t offset = 0; offset < unit->code_size; offset++)
        fprintf(out, offset % PER_LINE ? "%02x" : "\n    %02x", unit->code[offset]);
    fputc('\n', out);
}

void report_unit(const Unit *unit, const Graph *graph) {
    report_event("compiled", unit->routine, unit->entry);
    if (jit_options.dump) {
        print_place(jit_options.dump, unit->routine, unit->entry);
        fputc('\n', jit_options.dump);
        graph_print(graph, jit_options.dump);
        print_bytes(unit, jit_options.dump);
    }
    if (jit_options.perf_map) {
        fprintf(jit_options.perf_map, "%zx %zx py::", (size_t)unit->code, unit->code_size);
        print_place(jit_options.perf_map, unit->routine, unit->entry);
        fputc('\n', jit_options.perf_map);
        fflush(jit_options.perf_map);
    }
}
