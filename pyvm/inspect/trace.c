/* --trace: the stack machine, an instruction at a time. It keeps no reference to anything, so the
 * variables that an instruction changes are read off the stack before it runs. */
#include "lib/unicode/utf8.h"
#include "pyvm/inspect/summary.h"
#include "pyvm/inspect/views.h"
#include "pyvm/interp/tracing/watch.h"
#include "pyvm/objects/api.h"

enum { MOST_HANDLERS = 64, MOST_INDENTS = 20, INSTRUCTION_WIDTH = 40 };

static Report *report;
static Buffer scratch;

/* One line of the trace, in either format. */
typedef struct Record {
    Frame *frame;
    const Code *code;
    Buffer *out;
    JsonWriter json;
    bool is_json;
    int change_count;
} Record;

static Text summary_of(Value value) {
    scratch.length = 0;
    summarize_value(&scratch, value);
    return buffer_text(&scratch);
}

/* Counts all frames, or only those that the trace shows. */
static int depth_of(Frame *frame, bool counts_all) {
    int depth = 0;
    while ((frame = frame_caller(frame)))
        depth += counts_all || monitor_events(TOOL_STEP_TRACE, frame_code(frame));
    return depth;
}

static Record open_record(Frame *frame, const char *event) {
    Record record = {frame, frame_code(frame), &report->output.buffer, report_json(report),
                     report->format == FORMAT_JSON};
    if (!record.is_json) {
        int depth = depth_of(frame, false);
        buffer_append_repeated(record.out, ' ',
                               2 * (size_t)(depth < MOST_INDENTS ? depth : MOST_INDENTS));
        return record;
    }
    json_open(&record.json, '{');
    json_member_string(&record.json, "event", event);
    json_member_integer(&record.json, "thread", (int64_t)current_thread->identifier);
    json_member_integer(&record.json, "depth", depth_of(frame, true));
    json_write_place(&record.json, record.code, frame_line(frame));
    json_member_integer(&record.json, "offset", frame_offset(frame));
    return record;
}

static void close_record(Record *record) {
    if (record->is_json && record->change_count) json_close(&record->json, ']');
    if (record->is_json)
        json_close(&record->json, '}');
    else
        buffer_append_byte(record->out, '\n');
    report_end_record(report);
}

/* The changes come last in a record. A NULL value is a deletion. */
static void add_change(Record *record, Value name, Value value) {
    bool is_first = record->change_count++ == 0, is_bound = value && value != UNBOUND;
    if (!record->is_json) {
        buffer_format(record->out, "%s%s", is_first ? "  " : ", ", is_bound ? "" : "del ");
        output_styled(&report->output, STYLE_NAME, str_text(name));
        if (is_bound) buffer_append_string(record->out, " = ");
        if (is_bound) buffer_append_text(record->out, summary_of(value));
        return;
    }
    if (is_first) json_member_array(&record->json, "changed");
    json_open(&record->json, '{');
    json_member_text(&record->json, "name", str_text(name));
    json_write_key(&record->json, "value");
    if (is_bound)
        json_write_text(&record->json, summary_of(value));
    else
        json_write_word(&record->json, "null");
    json_close(&record->json, '}');
}

static void add_changes(Record *record, Instruction instruction, const Value *top) {
    Value variables = record->code->local_names, names = record->code->names;
    uint32_t argument = instruction.argument;
    switch (instruction.opcode) {
    case OP_STORE_FAST:
    case OP_STORE_DEREF: add_change(record, tuple_peek(variables, argument), top[-1]); break;
    case OP_DELETE_FAST:
    case OP_DELETE_DEREF: add_change(record, tuple_peek(variables, argument), NULL); break;
    case OP_STORE_NAME:
    case OP_STORE_GLOBAL: add_change(record, tuple_peek(names, argument), top[-1]); break;
    case OP_DELETE_NAME:
    case OP_DELETE_GLOBAL: add_change(record, tuple_peek(names, argument), NULL); break;
    case OP_STORE_FAST_LOAD_FAST:
    case OP_STORE_FAST_STORE_FAST:
        add_change(record, tuple_peek(variables, pair_first_slot(argument)), top[-1]);
        if (instruction.opcode == OP_STORE_FAST_STORE_FAST)
            add_change(record, tuple_peek(variables, pair_second_slot(argument)), top[-2]);
        break;
    default: break;
    }
}

static void add_instruction(Record *record, Instruction instruction) {
    const char *name = OPCODE_INFO[instruction.opcode].name;
    scratch.length = 0;
    summarize_argument(&scratch, record->code, instruction);
    Text note = buffer_text(&scratch);
    if (!record->is_json) {

        output_style(&report->output, STYLE_FAINT);
        summarize_position(record->out, record->code, instruction);
        output_style(&report->output, STYLE_PLAIN);
        size_t width = strlen(name) + 1 + utf8_count(note);
        buffer_format(record->out, "%s %.*s ", name, TEXT_ARG(note));
        buffer_append_repeated(record->out, ' ',
                               width < INSTRUCTION_WIDTH ? INSTRUCTION_WIDTH - width : 0);
        return;
    }
    json_member_string(&record->json, "op", name);
    if (!opcode_has_argument(instruction.opcode)) return;
    json_member_integer(&record->json, "arg", instruction.argument);
    json_member_text(&record->json, "note", note);
}

static void add_stack(Record *record, const Value *slots, int depth) {
    if (record->is_json) {
        json_member_array(&record->json, "stack");
        for (int i = 0; i < depth; i++)
            json_write_text(&record->json, summary_of(slots[i]));
        json_close(&record->json, ']');
        return;
    }
    buffer_append_byte(record->out, '[');
    for (int i = 0; i < depth; i++) {
        if (i) buffer_append_string(record->out, ", ");
        output_styled(&report->output, STYLE_LITERAL, summary_of(slots[i]));
    }
    buffer_append_byte(record->out, ']');
}

/* Where an exception would go from here, then from there, and so on. */
static void add_handlers(Record *record, int word) {
    if (record->is_json) json_member_array(&record->json, "handlers");
    for (int count = 0; count < MOST_HANDLERS && (word = code_handler_at(record->code, word)) >= 0;
         count++) {
        if (record->is_json)
            json_write_integer(&record->json, 2 * (int64_t)word);
        else
            buffer_format(record->out, count ? " %d" : "  on error %d", 2 * word);
    }
    if (record->is_json) json_close(&record->json, ']');
}

static void trace_instruction(Frame *frame) {
    const Watch *watch = (Watch *)frame->step;
    Record record = open_record(frame, "step");
    Instruction instruction = code_instruction_at(record.code, watch->offset);
    add_instruction(&record, instruction);
    add_stack(&record, frame_stack_slots(frame), watch->depth);
    add_handlers(&record, watch->offset);
    add_changes(&record, instruction, frame_stack_slots(frame) + watch->depth);
    close_record(&record);
}

static void trace_passage(const Event *event) {
    static const char *const names[EVENT_COUNT] = {
        [EVENT_PY_START] = "call",    [EVENT_PY_RESUME] = "resume", [EVENT_PY_THROW] = "throw",
        [EVENT_PY_RETURN] = "return", [EVENT_PY_YIELD] = "yield",   [EVENT_RAISE] = "raise",
        [EVENT_PY_UNWIND] = "unwind"};
    Record record = open_record(event->frame, names[event->kind]);
    if (!record.is_json) {
        output_styled(&report->output, STYLE_KEYWORD, text_from_string(names[event->kind]));
        if (!event->subject)
            buffer_format(record.out, " %.*s (%.*s:%d)",
                          TEXT_ARG(str_text(record.code->qualified_name)),
                          TEXT_ARG(str_text(record.code->filename)), record.code->first_line);
    }
    if (event->subject) {
        Text value = summary_of(event->subject);
        if (record.is_json)
            json_member_text(&record.json, "value", value);
        else
            buffer_format(record.out, " %.*s", TEXT_ARG(value));
    }
    for (int i = 0; event->kind == EVENT_PY_START && i < record.code->local_count; i++)
        if (event->frame->registers[i] != UNBOUND)
            add_change(&record, tuple_peek(record.code->local_names, i),
                       event->frame->registers[i]);
    close_record(&record);
}

/* Code is asked about once, as it first starts. Only what passes is watched. */
static Reply hear(int tool, const Event *event) {
    const EventSet inside =
        EVENT_BIT(INSTRUCTION) | EVENT_BIT(PY_RESUME) | EVENT_BIT(PY_RETURN) | EVENT_BIT(PY_YIELD);
    Code *code = frame_code(event->frame);
    if (!monitor_events(tool, code)) {
        if (event->kind != EVENT_PY_START) return REPLY_DONE;
        if (!view_shows_code(code)) return error_pending() ? REPLY_FAILED : REPLY_DISABLE;
        if (!monitor_set_events(tool, code, inside)) return REPLY_FAILED;
    }
    if (event->kind == EVENT_INSTRUCTION)
        trace_instruction(event->frame);
    else
        trace_passage(event);
    return REPLY_DONE;
}

static Reply ignore(int tool, const Event *event) {
    return REPLY_DISABLE;
}

bool trace_view_start(Report *opened) {
    report = opened;
    if (report->format == FORMAT_JSON)
        buffer_append_string(&report->output.buffer, "{\"format\":\"trace/1\"}\n");
    monitor_set_listener(TOOL_STEP_TRACE, hear);
    return monitor_set_events(TOOL_STEP_TRACE, NULL,
                              EVENT_BIT(PY_START) | EVENT_BIT(PY_THROW) | EVENT_BIT(RAISE) |
                                  EVENT_BIT(PY_UNWIND));
}

void trace_view_finish(Report *opened) {
    monitor_set_listener(TOOL_STEP_TRACE, ignore);
    buffer_free(&scratch);
}
