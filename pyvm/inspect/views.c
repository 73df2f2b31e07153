/* Opening and closing the views that the command line asks for. */
#include "pyvm/inspect/views.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "pyvm/interp/tracing/events.h"
#include "pyvm/jit/report.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/program/shutdown.h"
#include "pyvm/runtime/settings/paths.h"

static const struct {
    const char *name, *formats;
    bool (*start)(Report *report);
    void (*finish)(Report *report);
} views[VIEW_COUNT] = {
#define X(name, formats) {#name, formats, name##_view_start, name##_view_finish},
    VIEWS(X)
#undef X
};

static Report reports[VIEW_COUNT];
static pid_t owner;

static ViewFormat format_named(const char *name, const char *formats) {
    static const char *const names[] = {
        [FORMAT_JSON] = "json", [FORMAT_DOT] = "dot", [FORMAT_FOLDED] = "folded"};
    for (ViewFormat format = FORMAT_JSON; format <= FORMAT_FOLDED; format++)
        if (strcmp(name, names[format]) == 0 && strstr(formats, name)) return format;
    return strcmp(name, "jsonl") == 0 ? FORMAT_JSON : FORMAT_TEXT;
}

ViewFormat format_of_path(const char *path, const char *formats) {
    const char *dot = strrchr(path, '.');
    return dot ? format_named(dot + 1, formats) : FORMAT_TEXT;
}

bool report_open(Report *report, const char *path, ViewFormat format) {
    int descriptor =
        *path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : STDERR_FILENO;
    if (descriptor >= 0) *report = (Report){output_to(descriptor), format};
    return descriptor >= 0;
}

static void tell_of_routine_start(Routine *routine) {
    for (int view = 0; view < VIEW_COUNT; view++)
        if (reports[view].on_routine_start) reports[view].on_routine_start(routine);
}

static void tell_of_routine_end(const Routine *routine) {
    for (int view = 0; view < VIEW_COUNT; view++)
        if (reports[view].on_routine_end) reports[view].on_routine_end(routine);
}

static void tell_of_unit(const Unit *unit, const Graph *graph) {
    for (int view = 0; view < VIEW_COUNT; view++)
        if (reports[view].on_unit) reports[view].on_unit(unit, graph);
}

static bool complain(int view, int error) {
    const char *path = *config.views[view] ? config.views[view] : "standard error";
    (void)fprintf(stderr, "pyvm: --%s: cannot write to %s: %s\n", views[view].name, path,
                  strerror(error));
    return false;
}

static bool finish_views(void) {
    bool is_written = true;
    jit_listeners = (JitListeners){0};
    for (int view = 0; view < VIEW_COUNT && getpid() == owner; view++) {
        if (!config.views[view]) continue;
        reports[view].on_routine_end = NULL;
        views[view].finish(&reports[view]);
        output_flush(&reports[view].output);
        if (reports[view].output.error) is_written = complain(view, reports[view].output.error);
    }
    return is_written;
}

/* A child of fork() must not write again what its parent has buffered. */
static void silence_views(void) {
    for (int view = 0; view < VIEW_COUNT; view++)
        if (config.views[view] && *config.views[view]) reports[view].output.error = ECHILD;
}

bool views_start(void) {
    for (int view = 0; view < VIEW_COUNT; view++) {
        const char *path = config.views[view];
        if (!path) continue;
        if (!owner) pthread_atfork(NULL, NULL, silence_views);
        owner = getpid();
        finish_reports = finish_views;
        routine_start_watcher = tell_of_routine_start;
        routine_end_watcher = tell_of_routine_end;
        jit_listeners.on_unit = tell_of_unit;
        ViewFormat format = config.view_format
                                ? format_named(config.view_format, views[view].formats)
                                : format_of_path(path, views[view].formats);
        if (!report_open(&reports[view], path, format)) return complain(view, errno);
        if (!views[view].start(&reports[view])) return complain(view, errno);
    }
    return true;
}

/* The library compiles code under names such as <string>, which are the user's only if the program
 * itself has no file. */
static bool is_library_file(Text path) {
    bool has_file = config.script || config.module;
    return text_starts_with(path, has_file ? TEXT("<") : TEXT("<frozen ")) ||
           text_starts_with(path, text_from_string(paths.library)) ||
           memmem(path.data, path.length, "/site-packages/", strlen("/site-packages/"));
}

/* A pattern fits the whole name, or what follows its last `separator`. */
static bool matches(const char *pattern, Text name, char separator) {
    const char *last = strrchr(name.data, separator);
    return fnmatch(pattern, name.data, 0) == 0 || (last && fnmatch(pattern, last + 1, 0) == 0);
}

bool view_shows_code(const Code *code) {
    Text file = str_text(code->filename), function = str_text(code->qualified_name);
    if (!file.data || !function.data) return false;
    return (config.only_file ? matches(config.only_file, file, '/') : !is_library_file(file)) &&
           (!config.only_function || matches(config.only_function, function, '.'));
}

JsonWriter report_open_record(Report *report, const char *kind) {
    JsonWriter json = report_json(report);
    json_open(&json, '{');
    json_member_string(&json, "kind", kind);
    return json;
}

void report_end_record(Report *report) {
    if (report->output.descriptor == STDERR_FILENO)
        output_flush(&report->output);
    else
        output_flush_if_large(&report->output);
}

Text text_keep(Arena *arena, Value string) {
    Text text = str_text(string);
    return text_copy(arena, text.data ? text : TEXT(""));
}

KeptPlace place_keep(Arena *arena, const Code *code, int line) {
    return (KeptPlace){text_keep(arena, code->qualified_name), text_keep(arena, code->filename),
                       line};
}

void json_write_kept_place(JsonWriter *json, KeptPlace place) {
    json_member_text(json, "function", place.function);
    json_member_text(json, "file", place.file);
    json_write_key(json, "line");
    if (place.line >= 0)
        json_write_integer(json, place.line);
    else
        json_write_word(json, "null");
}

void json_write_place(JsonWriter *json, const Code *code, int line) {
    json_write_kept_place(
        json, (KeptPlace){str_text(code->qualified_name), str_text(code->filename), line});
}
