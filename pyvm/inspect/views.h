/* Views: options of pyvm that show what the running program does. None of them changes what it does
 * or calls its code, and one that was not asked for costs nothing. */
#pragma once

#include "lib/base/arena.h"
#include "lib/json/writer.h"
#include "lib/output/output.h"
#include "pyvm/objects/functions/code.h"
#include "pyvm/runtime/settings/config.h"

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_DOT, FORMAT_FOLDED } ViewFormat;

struct Graph;
struct Unit;

/* Where one view goes. */
typedef struct Report {
    Output output;
    ViewFormat format;
    /* A view may set these, to hear of each routine after it is made and before it is freed. */
    void (*on_routine_start)(struct Routine *routine);
    void (*on_routine_end)(const struct Routine *routine);
    /* And of each unit that the JIT installs. */
    void (*on_unit)(const struct Unit *unit, const struct Graph *graph);
} Report;

/* By the ending of the name, if that is among the words of `formats`; otherwise text. */
ViewFormat format_of_path(const char *path, const char *formats);
/* An empty path is standard error. On false, errno has the cause. */
MUST_USE bool report_open(Report *report, const char *path, ViewFormat format);

/* Each view in config.h has these two. The first runs just before the program, and the second after
 * its threads and exit functions, while its objects are still there. */
#define X(name, formats)                                                                           \
    MUST_USE bool name##_view_start(Report *report);                                               \
    void name##_view_finish(Report *report);
VIEWS(X)
#undef X

/* Says why on standard error if it fails. */
MUST_USE bool views_start(void);

/* Whether the filters let this code through. Without one for files, only the user's own does. */
bool view_shows_code(const Code *code);

/* Starts a line of JSON. */
static inline JsonWriter report_json(Report *report) {
    return (JsonWriter){&report->output.buffer};
}

/* The same, with an object that is left open after its `kind`. */
JsonWriter report_open_record(Report *report, const char *kind);

/* After each record. Standard error gets it at once, so that it falls in among the program's own
 * output. */
void report_end_record(Report *report);

static inline void json_member_count(JsonWriter *json, const char *key, size_t count) {
    json_member_integer(json, key, (int64_t)count);
}

/* The keys `function`, `file` and `line`. */
void json_write_place(JsonWriter *json, const Code *code, int line);

/* A place that outlives its code. */
typedef struct KeptPlace {
    Text function, file;
    int line;
} KeptPlace;

/* A copy of a str's text, which is empty if it has no UTF-8 form. */
Text text_keep(Arena *arena, Value string);
KeptPlace place_keep(Arena *arena, const Code *code, int line);
void json_write_kept_place(JsonWriter *json, KeptPlace place);
