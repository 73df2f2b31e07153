/* --stats: the allocator, the collector, the caches and the JIT, at the end of the run. */
#include <malloc.h>

#include "lib/base/clock.h"
#include "pyvm/inspect/heap/heap.h"
#include "pyvm/inspect/stats/jit_counts.h"
#include "pyvm/inspect/stats/sites.h"
#include "pyvm/memory/arena.h"
#include "pyvm/memory/system.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/lifecycle/collection.h"

/* Figures that belong together: a row of a table, or a record. The names end with NULL. */
static void write_row(Report *report, const char *kind, const char *const *names,
                      const size_t *figures, bool is_first) {
    Buffer *out = &report->output.buffer;
    if (report->format == FORMAT_JSON) {
        JsonWriter json = report_open_record(report, kind);
        for (int i = 0; names[i]; i++)
            json_member_count(&json, names[i], figures[i]);
        json_close(&json, '}');
        return;
    }
    if (is_first) {
        output_style(&report->output, STYLE_HEADING);
        buffer_format(out, "%s\n", kind);
        for (int i = 0; names[i]; i++)
            buffer_format(out, "%14s%s", names[i], names[i + 1] ? "" : "\n");
        output_style(&report->output, STYLE_PLAIN);
    }
    for (int i = 0; names[i]; i++)
        buffer_format(out, "%14zu%s", figures[i], names[i + 1] ? "" : "\n");
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FIGURES(...) ((const size_t[]){__VA_ARGS__})

typedef struct ClassCount {
    size_t block_size, pools, used, free;
} ClassCount;

static void count_pool(const Pool *pool, void *context) {
    ClassCount *count = &((ClassCount(*)[POOL_CLASSES])context)[pool->space][pool->size_class];
    count->block_size = pool->block_size;
    count->pools++;
    count->used += (size_t)pool_blocks_in_use(pool);
    count->free += (size_t)(pool->carved - pool_blocks_in_use(pool));
}

static void write_allocator(Report *report) {
    ClassCount counts[SPACE_COUNT][POOL_CLASSES] = {0};
    ArenaCensus arenas = arena_visit_pools(count_pool, counts);
    write_row(report, "arenas", NAMES("mapped", "given_back", "arena_size", "pools", "pool_size"),
              FIGURES(arenas.mapped, arenas.given_back, arenas.arena_size, arenas.pools, POOL_SIZE),
              true);
    for (int space = 0; space < SPACE_COUNT; space++) {
        bool is_first = true;
        for (const ClassCount *count = counts[space]; count < counts[space] + POOL_CLASSES;
             count++) {
            if (!count->pools) continue;
            write_row(report, space == SPACE_PLAIN ? "plain_pools" : "collected_pools",
                      NAMES("block_size", "pools", "used", "free_list"),
                      FIGURES(count->block_size, count->pools, count->used, count->free), is_first);
            is_first = false;
        }
    }
    struct mallinfo2 system = mallinfo2();
    write_row(report, "large_blocks", NAMES("count", "malloc_bytes"),
              FIGURES(system_block_count, system.uordblks + system.hblkhd), true);
    write_row(report, "interned_strings", NAMES("count"), FIGURES(str_interned_count()), true);
}

static void write_collections(Report *report) {
    for (size_t generation = 0; generation < COLLECTED_GENERATIONS; generation++) {
        const GenerationRecord *record = &collector.records[generation];
        write_row(report, "collections",
                  NAMES("generation", "runs", "freed", "total_us", "longest_us"),
                  FIGURES(generation, (size_t)record->collections, (size_t)record->collected,
                          (size_t)record->total_pause / NANOSECONDS_PER_MICROSECOND,
                          (size_t)record->longest_pause / NANOSECONDS_PER_MICROSECOND),
                  generation == 0);
    }
}

static void write_jit_totals(Report *report) {
    JitTotals totals = jit_counts_totals();
    write_row(report, "jit", NAMES("units", "code_bytes", "compiling_us", "exits", "discards"),
              FIGURES(totals.units, totals.code_bytes, totals.compiling_microseconds, totals.exits,
                      totals.discards),
              true);
}

static void hear_of_jit(JitEvent event, Routine *routine, const Step *step) {
    if (event == JIT_WARM)
        sites_stop_counting(routine);
    else
        jit_counts_add(event, routine, step);
}

static void forget_routine(const Routine *routine) {
    sites_forget(routine);
    jit_counts_forget(routine);
}

bool stats_view_start(Report *report) {
    sites_start_counting(report);
    jit_listeners.on_event = hear_of_jit;
    report->on_unit = jit_counts_add_unit;
    report->on_routine_end = forget_routine;
    return true;
}

void stats_view_finish(Report *report) {
    if (report->format == FORMAT_JSON)
        buffer_append_string(&report->output.buffer, "{\"format\":\"stats/1\"}\n");
    write_allocator(report);
    write_collections(report);
    SCOPED_SNAPSHOT snapshot = {0};
    if (snapshot_take(&snapshot, NULL))
        heap_write_types(report, &snapshot);
    else
        report_unraisable(NULL, "Exception ignored in --stats");
    sites_write(report);
    write_jit_totals(report);
    jit_counts_write(report);
}
