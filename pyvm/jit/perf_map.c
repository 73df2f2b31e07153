/* perf looks for a map by the process's id, so a child of fork() starts with a copy of its own. */
#include "pyvm/jit/perf_map.h"

#include <pthread.h>
#include <unistd.h>

#include "pyvm/jit/tiers.h"
#include "pyvm/objects/api.h"

/* The lines so far. The parent's file may have grown by the time a child could read it. */
static Buffer lines;

static void write_from(size_t start) {
    if (!jit_options.perf_map || start == lines.length) return;
    fwrite(lines.data + start, 1, lines.length - start, jit_options.perf_map);
    fflush(jit_options.perf_map);
}

static void open_own_map(void) {
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    if (jit_options.perf_map) fclose(jit_options.perf_map);
    jit_options.perf_map = fopen(path, "wxe");
    write_from(0);
}

void perf_map_start(void) {
    open_own_map();
    pthread_atfork(NULL, NULL, open_own_map);
}

void perf_map_add(const Unit *unit) {
    const Code *code = unit->routine->code;
    Text name = str_text(code->qualified_name), file = str_text(code->filename);
    size_t start = lines.length;
    buffer_format(&lines, "%zx %zx py::%.*s (%.*s:%d)\n", (size_t)unit->code, unit->code_size,
                  TEXT_ARG(name), TEXT_ARG(file), line_of_step(unit->routine, unit->entry));
    write_from(start);
}
