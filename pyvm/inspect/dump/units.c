/* A unit's graph, with the machine code of each node beneath it. The code that a node runs only
 * when its usual path does not apply lies after all the blocks, and is listed there. */
#include "pyvm/inspect/dump/units.h"

#include "pyvm/inspect/dump/disassembler.h"
#include "pyvm/inspect/dump/symbols.h"
#include "pyvm/inspect/summary.h"
#include "pyvm/jit/ir/print.h"
#include "pyvm/jit/report.h"
#include "pyvm/objects/api.h"

static Report *report;

typedef struct Listing {
    const Unit *unit;
    const Graph *graph;
    JsonWriter *json;     /* NULL for text */
    size_t next_emitted;  /* the first entry of the graph's whose code has not been listed */
    const Origin *origin; /* the latest that the text has named */
} Listing;

static void add_place(Buffer *out, const Routine *routine, const Step *step) {
    buffer_format(out, "%.*s (%.*s:%d)", TEXT_ARG(str_text(routine->code->qualified_name)),
                  TEXT_ARG(str_text(routine->code->filename)), line_of_step(routine, step));
}

static void write_instruction(Listing *listing, size_t offset, Text words) {
    JsonWriter *json = listing->json;
    if (!json) {
        output_style(&report->output, STYLE_FAINT);
        buffer_format(&report->output.buffer, "%12zx  %.*s", offset, TEXT_ARG(words));
        output_styled(&report->output, STYLE_PLAIN, TEXT("\n"));
        return;
    }
    json_open(json, '{');
    json_member_count(json, "offset", offset);
    json_member_text(json, "text", words);
    json_close(json, '}');
}

static void write_code(Listing *listing, size_t offset, size_t end) {
    if (listing->json) {
        json_member_array(listing->json, "code");
    }
    while (offset < end) {
        SCOPED_BUFFER words = {0};
        Text rest = {(const char *)listing->unit->code + offset, end - offset};
        size_t length = disassemble_next(&words, rest, offset);
        write_instruction(listing, offset, buffer_text(&words));
        offset += length;
    }
    if (listing->json) json_close(listing->json, ']');
}

static size_t next_offset(const Listing *listing) {
    return listing->next_emitted < listing->graph->emitted.count
               ? listing->graph->emitted.items[listing->next_emitted].offset
               : listing->unit->code_size;
}

static const Node *next_node(const Listing *listing) {
    return listing->graph->emitted.items[listing->next_emitted].node;
}

/* Writes the next stretch of code if `is_due`, and otherwise an empty one. */
static void write_next_code(Listing *listing, bool is_due) {
    size_t start = next_offset(listing);
    listing->next_emitted += is_due;
    write_code(listing, start, next_offset(listing));
}

static bool is_same_line(const Origin *first, const Origin *second) {
    return first && first->routine == second->routine && first->caller == second->caller &&
           line_of_step(first->routine, first->step) == line_of_step(second->routine, second->step);
}

static void write_text_origin(Listing *listing, const Origin *origin) {
    if (!origin || is_same_line(listing->origin, origin)) return;
    listing->origin = origin;
    output_style(&report->output, STYLE_LITERAL);
    for (const char *link = "    # "; origin; origin = origin->caller, link = ", inlined in ") {
        buffer_append_string(&report->output.buffer, link);
        add_place(&report->output.buffer, origin->routine, origin->step);
    }
    output_styled(&report->output, STYLE_PLAIN, TEXT("\n"));
}

static void write_json_origin(JsonWriter *json, const Origin *origin) {
    json_member_array(json, "origin");
    for (; origin; origin = origin->caller) {
        json_open(json, '{');
        json_write_place(json, origin->routine->code, line_of_step(origin->routine, origin->step));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_node(Listing *listing, const Node *node, const Block *block) {
    JsonWriter *json = listing->json;
    SCOPED_BUFFER words = {0};
    node_describe(&words, node, block, (ConstantNames){symbol_at, summarize_value});
    if (json) {
        json_open(json, '{');
        json_member_count(json, "id", (size_t)node->id);
        json_member_string(json, "op", node_op_name(node));
        json_member_text(json, "text", buffer_text(&words));
        write_json_origin(json, node->origin);
    } else {
        write_text_origin(listing, node->origin);
        buffer_format(&report->output.buffer, "    %s\n", buffer_string(&words));
    }
    write_next_code(listing, next_node(listing) == node);
    if (json) json_close(json, '}');
}

/* A part of the listing is a block, or one of the stretches of code around them. */
static void open_part(Listing *listing, const char *label) {
    if (listing->json) {
        json_open(listing->json, '{');
        json_member_string(listing->json, "label", label);
        return;
    }
    buffer_append_string(&report->output.buffer, "  ");
    output_styled(&report->output, STYLE_LABEL, text_from_string(label));
    buffer_append_string(&report->output.buffer, ":\n");
}

static void close_part(Listing *listing) {
    if (listing->json) json_close(listing->json, '}');
}

static void write_block(Listing *listing, const Block *block) {
    char label[32];
    snprintf(label, sizeof label, "block %d%s", block->index, block->loop_end ? " (loop)" : "");
    open_part(listing, label);
    if (listing->json) {
        json_member_array(listing->json, "nodes");
    }
    EACH(parameter, block->parameters) write_node(listing, parameter, block);
    EACH(node, block->nodes) write_node(listing, node, block);
    if (listing->json) json_close(listing->json, ']');
    close_part(listing);
}

static void write_detour(Listing *listing) {
    const Node *node = next_node(listing);
    char label[64] = "leave";
    if (node) snprintf(label, sizeof label, "detour of %s", node_op_name(node));
    open_part(listing, label);
    if (node && listing->json) json_member_count(listing->json, "node", (size_t)node->id);
    if (node && !listing->json) write_text_origin(listing, node->origin);
    write_next_code(listing, true);
    close_part(listing);
}

static void write_parts(Listing *listing) {
    open_part(listing, "enter");
    write_code(listing, 0, next_offset(listing));
    close_part(listing);
    EACH(block, listing->graph->blocks) write_block(listing, block);
    while (listing->next_emitted < listing->graph->emitted.count)
        write_detour(listing);
}

static void write_json_unit(const Unit *unit, const Graph *graph) {
    JsonWriter json = report_open_record(report, "unit");
    json_write_place(&json, unit->routine->code, line_of_step(unit->routine, unit->entry));
    json_member_string(&json, "step", STEP_INFO[unit->entry->kind].name);
    json_member_count(&json, "address", (size_t)unit->code);
    json_member_count(&json, "size", unit->code_size);
    json_member_array(&json, "parts");
    write_parts(&(Listing){unit, graph, &json});
    json_close(&json, ']');
    json_close(&json, '}');
}

static void write_text_unit(const Unit *unit, const Graph *graph) {
    Buffer *out = &report->output.buffer;
    output_style(&report->output, STYLE_HEADING);
    buffer_format(out, "compiled at %s in ", STEP_INFO[unit->entry->kind].name);
    add_place(out, unit->routine, unit->entry);
    output_style(&report->output, STYLE_PLAIN);
    buffer_format(out, ": %zu bytes at %p\n", unit->code_size, (void *)unit->code);
    write_parts(&(Listing){unit, graph});
}

static void dump_unit(const Unit *unit, const Graph *graph) {
    if (!view_shows_code(unit->routine->code)) return;
    (report->format == FORMAT_JSON ? write_json_unit : write_text_unit)(unit, graph);
    report_end_record(report);
}

void units_start_dumping(Report *opened) {
    report = opened;
    report->on_unit = dump_unit;
    jit_listeners.wants_origins = true;
}
