/* --profile: samples the running stack on a timer of processor time.
 *
 * The signal handler only copies pointers out of the frames, so it neither waits for a safe point,
 * which would blame the wrong line, nor disturbs compiled code. The copies are tallied later, but
 * always before a routine that they may point to is freed. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "pyvm/inspect/views.h"
#include "pyvm/interp/tiers.h"
#include "pyvm/jit/report.h"
#include "pyvm/memory/address_table.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/threads.h"

enum {
    PERIOD_NANOSECONDS = 1000000,
    DEEPEST_SAMPLE = 256,
    BUFFER_LENGTH = 1 << 15,
    MOST_ROWS = 20
};

/* A function, or one line of one. */
typedef struct Place {
    Text name, file;
    int line;
    size_t own, total; /* samples in it, and in it or under it */
    size_t last_counted;
    struct Place *function; /* of a line */
    AddressTable lines;     /* of a function */
} Place;

/* The samples with one stack. */
typedef struct Branch {
    Place *line;
    size_t samples;
    struct Branch *caller, *first_callee, *next;
} Branch;

/* Each sample runs from the innermost frame out, and ends in an entry without a routine. */
static struct {
    atomic_flag is_busy;
    FramePlace *entries;
    size_t length;
    timer_t timer;
} samples;

static Arena arena;
static AddressTable functions; /* by code, for as long as that lives */
static VECTOR(Place *) places;
static Branch root;
static size_t sample_count;

static const uint8_t *interrupted_address(const ucontext_t *context) {
#ifdef __x86_64__
    return (const uint8_t *)context->uc_mcontext.gregs[REG_RIP];
#else
    return NULL; /* there is no compiled code */
#endif
}

static void take_sample(int number, siginfo_t *details, void *context) {
    const Thread *thread = current_thread;
    if (!thread || thread->identifier != (uint64_t)pthread_self() ||
        atomic_flag_test_and_set(&samples.is_busy))
        return;
    if (samples.length + DEEPEST_SAMPLE < BUFFER_LENGTH && thread->frame) {
        FramePlace *next = samples.entries + samples.length, *limit = next + DEEPEST_SAMPLE;
        for (const Frame *frame = thread->frame; frame && next < limit; frame = frame->previous) {
            if (frame->flags & FRAME_COMPILED)
                next +=
                    jit_locate(frame, frame == thread->frame ? interrupted_address(context) : NULL,
                               next, (int)(limit - next));
            else
                *next++ = (FramePlace){frame->routine, frame->step};
        }
        *next++ = (FramePlace){0};
        samples.length = (size_t)(next - samples.entries);
    }
    if (samples.length > BUFFER_LENGTH / 2) safe_point_request(SAFE_POINT_SAMPLE);
    atomic_flag_clear(&samples.is_busy);
}

/* Finds it, or adds one like `model`. NULL without memory. */
static Place *place_in(AddressTable *table, const void *key, Place model) {
    Place *place = address_table_get(table, key);
    if (place) return place;
    place = arena_copy(&arena, &model, sizeof model);
    if (!model.function) {
        place->name = text_copy(&arena, model.name);
        place->file = text_copy(&arena, model.file);
    }
    VECTOR_PUSH(&arena, &places, place);
    return address_table_set(table, key, place) ? place : NULL;
}

static Place *line_of(FramePlace at) {
    const Code *code = at.routine->code;
    Text name = str_text(code->qualified_name), file = str_text(code->filename);
    Place *function = name.data && file.data
                          ? place_in(&functions, code, (Place){name, file, code->first_line})
                          : NULL;
    if (!function) return NULL;
    int line = line_of_step(at.routine, at.step);
    if (line <= 0) line = code->first_line;
    return place_in(&function->lines, (void *)((uintptr_t)(unsigned)line + 1),
                    (Place){function->name, function->file, line, .function = function});
}

static Branch *callee_of(Branch *caller, Place *line) {
    Branch **link = &caller->first_callee;
    while (*link && (*link)->line != line)
        link = &(*link)->next;
    if (!*link) *link = arena_copy(&arena, &(Branch){line, .caller = caller}, sizeof(Branch));
    return *link;
}

/* A recursive function counts once in each sample. */
static void count_under(Place *place) {
    place->total += place->last_counted != sample_count;
    place->last_counted = sample_count;
}

static void tally_sample(const FramePlace *innermost, const FramePlace *end) {
    Branch *branch = &root;
    sample_count++;
    while (end-- > innermost) {
        Place *line = line_of(*end);
        if (!line) return;
        count_under(line);
        count_under(line->function);
        branch = callee_of(branch, line);
    }
    branch->samples++;
    branch->line->own++;
    branch->line->function->own++;
}

static void tally_samples(void) {
    Value pending = error_take();
    while (atomic_flag_test_and_set(&samples.is_busy))
        continue;
    for (size_t start = 0, end = 0; end < samples.length; end++) {
        if (samples.entries[end].routine) continue;
        tally_sample(samples.entries + start, samples.entries + end);
        start = end + 1;
    }
    samples.length = 0;
    atomic_flag_clear(&samples.is_busy);
    error_restore_steal(pending);
}

static void forget_routine(const Routine *routine) {
    tally_samples();
    address_table_remove(&functions, routine->code);
}

bool profile_view_start(Report *report) {
    samples.entries = arena_allocate(&arena, BUFFER_LENGTH * sizeof(FramePlace));
    report->on_routine_end = forget_routine;
    jit_listeners.wants_origins = true;
    safe_point_sampler = tally_samples;
    /* SIGPROF is left for the program's own use. */
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMAX - 1};
    struct timespec period = {0, PERIOD_NANOSECONDS};
    return sigaction(event.sigev_signo,
                     &(struct sigaction){.sa_sigaction = take_sample,
                                         .sa_flags = SA_RESTART | SA_SIGINFO},
                     NULL) == 0 &&
           timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &samples.timer) == 0 &&
           timer_settime(samples.timer, 0, &(struct itimerspec){period, period}, NULL) == 0;
}

static int compare_places(const void *left, const void *right) {
    const Place *a = *(Place *const *)left, *b = *(Place *const *)right;
    if (a->own != b->own) return a->own < b->own ? 1 : -1;
    return (a->total < b->total) - (a->total > b->total);
}

static void write_table(Report *report, bool of_lines) {
    Buffer *out = &report->output.buffer;
    output_styled(&report->output, STYLE_HEADING,
                  of_lines ? TEXT("\n   own  total  line\n") : TEXT("\n   own  total  function\n"));
    for (size_t i = 0, rows = 0; i < places.count && rows < MOST_ROWS; i++) {
        const Place *place = places.items[i];
        if ((place->function != NULL) != of_lines) continue;
        buffer_format(out, "%5.1f%% %5.1f%%  %s (%s:%d)\n",
                      100.0 * (double)place->own / (double)sample_count,
                      100.0 * (double)place->total / (double)sample_count, place->name.data,
                      place->file.data, place->line);
        rows++;
    }
}

static void write_json_places(Report *report) {
    buffer_format(&report->output.buffer, "{\"format\":\"profile/1\",\"samples\":%zu}\n",
                  sample_count);
    for (size_t i = 0; i < places.count; i++) {
        const Place *place = places.items[i];
        JsonWriter json = report_open_record(report, place->function ? "line" : "function");
        json_write_kept_place(&json, (KeptPlace){place->name, place->file, place->line});
        json_member_count(&json, "own", place->own);
        json_member_count(&json, "total", place->total);
        json_close(&json, '}');
    }
}

/* A semicolon would end the frame, and a newline the stack. */
static void append_folded_text(Buffer *out, Text text) {
    for (size_t i = 0; i < text.length; i++)
        buffer_append_byte(out, text.data[i] == ';' || text.data[i] == '\n' ? '_' : text.data[i]);
}

static void append_folded_stack(Buffer *out, const Branch *branch) {
    if (branch->caller != &root) {
        append_folded_stack(out, branch->caller);
        buffer_append_byte(out, ';');
    }
    append_folded_text(out, branch->line->name);
    buffer_append_string(out, " (");
    append_folded_text(out, branch->line->file);
    buffer_format(out, ":%d)", branch->line->line);
}

static void write_folded(Report *report, const Branch *branch) {
    if (branch->samples) {
        append_folded_stack(&report->output.buffer, branch);
        buffer_format(&report->output.buffer, " %zu\n", branch->samples);
        output_flush_if_large(&report->output);
    }
    for (const Branch *callee = branch->first_callee; callee; callee = callee->next)
        write_folded(report, callee);
}

void profile_view_finish(Report *report) {
    timer_delete(samples.timer);
    tally_samples();
    if (places.count) qsort((void *)places.items, places.count, sizeof(Place *), compare_places);
    if (report->format == FORMAT_JSON) {
        write_json_places(report);
    } else if (report->format == FORMAT_FOLDED) {
        write_folded(report, &root);
    } else {
        buffer_format(&report->output.buffer, "%zu samples of processor time\n", sample_count);
        write_table(report, false);
        write_table(report, true);
    }
}
