/* --heap: a snapshot at the end, and on each SIGUSR1. */
#include "pyvm/inspect/heap/heap.h"

#include "lib/output/dot.h"
#include "pyvm/inspect/heap/edges.h"
#include "pyvm/inspect/summary.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/signals.h"

enum { MOST_TYPES = 20, MOST_PATHS = 5, MOST_DRAWN = 200 };

typedef struct Writer {
    Report *report;
    const Snapshot *snapshot;
    JsonWriter json;
    Buffer scratch;
} Writer;

static Text summary_of(Writer *writer, Value value) {
    writer->scratch.length = 0;
    summarize_value(&writer->scratch, value);
    return buffer_text(&writer->scratch);
}

void heap_write_types(Report *report, const Snapshot *snapshot) {
    if (report->format == FORMAT_TEXT)
        output_styled(&report->output, STYLE_HEADING, TEXT("   objects        bytes  type\n"));
    for (size_t i = 0; i < snapshot->types.count; i++) {
        const TypeCount *entry = &snapshot->types.items[i];
        if (report->format == FORMAT_TEXT) {
            if (i < MOST_TYPES)
                buffer_format(&report->output.buffer, "%10zu %12zu  %s\n", entry->count,
                              entry->size, entry->type->name);
            continue;
        }
        JsonWriter json = report_open_record(report, "type");
        json_member_string(&json, "name", entry->type->name);
        json_member_count(&json, "count", entry->count);
        json_member_count(&json, "size", entry->size);
        json_close(&json, '}');
    }
}

static void write_text(Writer *writer) {
    const Snapshot *snapshot = writer->snapshot;
    Buffer *out = &writer->report->output.buffer;
    heap_write_types(writer->report, snapshot);
    size_t groups = 0;
    for (size_t i = 0; i < snapshot->nodes.count; i++)
        groups += snapshot->nodes.items[i].parent == NODE_UNREACHED &&
                  snapshot->nodes.items[i].group == (int32_t)i;
    buffer_format(out, "\n%zu objects; %zu are garbage, in %zu groups\n", snapshot->nodes.count,
                  snapshot->nodes.count - snapshot->reached.count, groups);
    for (size_t i = 0, shown = 0; i < snapshot->types.count && shown < MOST_PATHS; i++) {
        const TypeCount *entry = &snapshot->types.items[i];
        if ((entry->type->flags & (TYPE_HEAP | TYPE_IS_TYPE)) != TYPE_HEAP ||
            entry->last_reached < 0)
            continue;
        buffer_format(out, "one %s is ", entry->type->name);
        snapshot_append_path(out, snapshot, entry->last_reached);
        buffer_append_byte(out, '\n');
        shown++;
    }
}

static void write_json_edge(Value referent, Text name, void *context) {
    Writer *writer = context;
    int32_t index = snapshot_find(writer->snapshot, referent);
    if (index < 0) return;
    json_open(&writer->json, '[');
    json_write_text(&writer->json, name);
    json_write_integer(&writer->json, index);
    json_close(&writer->json, ']');
    output_flush_if_large(&writer->report->output);
}

static void write_json_object(Writer *writer, size_t index) {
    HeapNode node = writer->snapshot->nodes.items[index];
    JsonWriter *json = &writer->json;
    *json = report_open_record(writer->report, "object");
    json_member_count(json, "id", index);
    json_member_string(json, "type", type_of(node.object)->name);
    json_member_count(json, "size", object_footprint(node.object));
    json_member_count(json, "count", (size_t)as_object(node.object)->count);
    if (node.parent >= 0) json_member_count(json, "parent", (size_t)node.parent);
    if (node.parent == NODE_UNREACHED) json_member_count(json, "garbage", (size_t)node.group);
    if (node.parent == NODE_IS_ROOT) {
        writer->scratch.length = 0;
        snapshot_append_path(&writer->scratch, writer->snapshot, (int32_t)index);
        json_member_text(json, "root", buffer_text(&writer->scratch));
    }
    json_member_array(json, "references");
    object_visit_edges(node.object, write_json_edge, writer);
    json_close(json, ']');
    json_close(json, '}');
    output_flush_if_large(&writer->report->output);
}

static void write_json(Writer *writer) {
    buffer_format(&writer->report->output.buffer, "{\"format\":\"heap/1\",\"objects\":%zu}\n",
                  writer->snapshot->nodes.count);
    heap_write_types(writer->report, writer->snapshot);
    for (size_t i = 0; i < writer->snapshot->nodes.count; i++)
        write_json_object(writer, i);
}

/* A picture can hold only so much: the data nearest to the main module, and then garbage. */
typedef struct Drawing {
    Writer *writer;
    Value drawn[MOST_DRAWN];
    int count, current;
} Drawing;

static bool is_plain_data(Value value) {
    return has_type_flag(value, TYPE_COLLECTED) && !is_module(value) && !is_type(value) &&
           !is_code(value) && value != runtime.builtins;
}

/* Its number in the picture, or -1 if there is no room. */
static int draw_object(Drawing *drawing, Value object) {
    for (int i = 0; i < drawing->count; i++)
        if (drawing->drawn[i] == object) return i;
    if (drawing->count == MOST_DRAWN) return -1;
    const Snapshot *snapshot = drawing->writer->snapshot;
    Buffer *out = &drawing->writer->report->output.buffer;
    bool is_garbage =
        snapshot->nodes.items[snapshot_find(snapshot, object)].parent == NODE_UNREACHED;
    buffer_format(out, "  n%d [label=\"", drawing->count);
    dot_append_escaped(out,
                       drawing->count ? summary_of(drawing->writer, object) : TEXT("__main__"));
    buffer_format(out, "\", fillcolor=\"%s\"];\n", is_garbage ? "#fbd5d5" : "#dbe9f6");
    drawing->drawn[drawing->count] = object;
    return drawing->count++;
}

static void draw_edge(Value referent, Text name, void *context) {
    Drawing *drawing = context;
    Buffer *out = &drawing->writer->report->output.buffer;
    bool is_plumbing = text_starts_with(name, TEXT("['__")) || text_is(name, ".__globals__");
    if (is_plumbing || !is_plain_data(referent) ||
        snapshot_find(drawing->writer->snapshot, referent) < 0)
        return;
    int number = draw_object(drawing, referent);
    if (number < 0) return;
    buffer_format(out, "  n%d -> n%d [label=\" ", drawing->current, number);
    dot_append_escaped(out, name);
    buffer_append_string(out, "\"];\n");
}

static void draw_from(Drawing *drawing, Value object) {
    for (draw_object(drawing, object); drawing->current < drawing->count; drawing->current++)
        object_visit_edges(drawing->drawn[drawing->current], draw_edge, drawing);
}

static void write_dot(Writer *writer) {
    Drawing drawing = {writer};
    buffer_append_string(&writer->report->output.buffer,
                         "digraph heap {\n  rankdir=LR;\n"
                         "  node [shape=box, style=\"filled,rounded\", fontname=\"monospace\"];\n"
                         "  edge [fontname=\"monospace\", fontsize=10];\n");
    Value main = dict_peek_name(runtime.modules, NAME(__main__));
    if (main && is_module(main) && snapshot_find(writer->snapshot, module_dict_peek(main)) >= 0)
        draw_from(&drawing, module_dict_peek(main));
    for (size_t i = 0; i < writer->snapshot->nodes.count && drawing.count < MOST_DRAWN; i++) {
        HeapNode node = writer->snapshot->nodes.items[i];
        if (node.parent == NODE_UNREACHED && type_of(node.object)->flags & TYPE_HEAP &&
            is_plain_data(node.object))
            draw_from(&drawing, node.object);
    }
    buffer_append_string(&writer->report->output.buffer, "}\n");
}

bool heap_write(Report *report) {
    SCOPED_SNAPSHOT snapshot = {0};
    if (!snapshot_take(&snapshot, NULL)) return false;
    Writer writer = {report, &snapshot};
    (report->format == FORMAT_JSON  ? write_json
     : report->format == FORMAT_DOT ? write_dot
                                    : write_text)(&writer);
    buffer_free(&writer.scratch);
    output_flush(&report->output);
    return !error_pending();
}

static Report *signalled_report;

static Value write_on_signal(Value self, const Arg *args) {
    return none_or_failure(heap_write(signalled_report));
}

bool heap_view_start(Report *report) {
    static const NativeDef handler = {"write_heap_snapshot(number, frame, /)", write_on_signal};
    signalled_report = report;
    OWNED Value function = native_function_new(&handler, NULL);
    return function && signal_set_handler(SIGUSR1, function);
}

void heap_view_finish(Report *report) {
    if (!heap_write(report)) report_unraisable(NULL, "Exception ignored in --heap");
}
