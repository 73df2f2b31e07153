/* --dump: each function's bytecode, beside the steps that it became and the handlers that the run
 * chose for them. A function is written when its code is freed, or else at the end. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/unicode/utf8.h"
#include "pyvm/inspect/dump/symbols.h"
#include "pyvm/inspect/dump/units.h"
#include "pyvm/inspect/summary.h"
#include "pyvm/inspect/views.h"
#include "pyvm/interp/routine.h"
#include "pyvm/interp/tracing/events.h"
#include "pyvm/jit/profile.h"
#include "pyvm/objects/api.h"

enum { BYTECODE_WIDTH = 46, STEP_WIDTH = 44 };

static Report *report;

/* A step being put into words. */
typedef struct Phrase {
    Buffer *out;
    const Routine *routine;
    int count; /* of the operands in the current list */
} Phrase;

static void add_operand(Phrase *phrase, int32_t place, bool is_source) {
    const Routine *routine = phrase->routine;
    if (place == NO_SOURCE || (!is_source && place & TARGET_DISCARD)) return;
    buffer_append_string(phrase->out, phrase->count++ ? ", " : "");
    int index = place_register(place);
    if (is_source && place & SOURCE_CONSTANT)
        summarize_value(phrase->out,
                        *(const Value *)((const char *)routine + (place & PLACE_MASK)));
    else if (index < routine->local_count)
        buffer_append_text(phrase->out, str_text(tuple_peek(routine->code->local_names, index)));
    else
        buffer_format(phrase->out, "$%d", index - routine->local_count);
}

static void add_items(Phrase *phrase, const Step *step, bool are_sources) {
    const ListStep *list = (const ListStep *)step;
    for (int i = 0; i < list->count; i++)
        add_operand(phrase, list->items[i], are_sources);
}

static void add_targets(Phrase *phrase, const Step *step) {
    unsigned usage = STEP_INFO[step->kind].usage;
    if (usage & WRITES || (usage & TESTS && !step_jumps(step)))
        add_operand(phrase, step->target, false);
    if (usage & WRITES_RIGHT) add_operand(phrase, step->right, false);
    if (usage & UNPACKS) add_items(phrase, step, false);
    if (phrase->count) buffer_append_string(phrase->out, " = ");
}

static void add_sources(Phrase *phrase, const Step *step) {
    unsigned usage = STEP_INFO[step->kind].usage;
    add_operand(phrase, step->left, true);
    if (!(usage & WRITES_RIGHT)) add_operand(phrase, step->right, true);
    if (usage & READS_TARGET) add_operand(phrase, step->target, true);
    if (usage & LISTS) add_items(phrase, step, true);
    for (size_t i = 0; step->kind == STEP_LOAD_SUPER && i < COUNT_OF(((SuperStep *)step)->items);
         i++)
        add_operand(phrase, ((const SuperStep *)step)->items[i], true);
}

/* As in `$0 = binary(x, 1)` or `test_is(x, None) negated -> 96`. */
static void describe_step(Buffer *out, const Routine *routine, const Step *step) {
    add_targets(&(Phrase){out, routine}, step);
    buffer_format(out, "%s(", STEP_INFO[step->kind].name);
    add_sources(&(Phrase){out, routine}, step);
    buffer_append_byte(out, ')');
    if (STEP_INFO[step->kind].usage & TESTS && step->variant & TEST_NEGATED)
        buffer_append_string(out, " negated");
    if (step_jumps(step))
        buffer_format(out, " -> %d", routine_position(routine, step_destination(step)));
}

/* NULL for the general one. It leaves out the handler's form, and lasts until the next call. */
static const char *handler_name(const Routine *routine, const Step *step) {
    if (step->handler == STEP_INFO[step->kind].general) return NULL;
    if (step->handler == profile_handler || step->handler == profile_entry_handler)
        return "observed";
    const Observation *observation = routine->profile ? observation_of(routine, step) : NULL;
    if (observation && observation->unit) return "compiled";
    const char *name = symbol_at((const void *)step->handler);
    if (!name) return "specialised";
    static char stem[64];
    const char *form = strstr(name, "__");
    snprintf(stem, sizeof stem, "%.*s", (int)(form ? (size_t)(form - name) : strcspn(name, ".")),
             name);
    return stem;
}

typedef struct Placed {
    int offset; /* of the instruction that it belongs to */
    const Step *step;
} Placed;

static int compare_placed(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    return a->offset != b->offset ? a->offset - b->offset
                                  : (a->step > b->step) - (a->step < b->step);
}

/* The steps in the order of the bytecode, and then one without a step. */
static Placed *place_steps(const Routine *routine) {
    Placed *placed =
        memory_allocate_array((size_t)routine->steps_size / sizeof(Step) + 1, sizeof(Placed));
    if (!placed) return NULL;
    size_t count = 0;
    EACH_ROUTINE_STEP (step, routine)
        placed[count++] = (Placed){routine_site(routine, step)->offset, step};
    qsort(placed, count, sizeof *placed, compare_placed);
    placed[count] = (Placed){INT_MAX};
    return placed;
}

static void pad(Buffer *out, size_t start, size_t width) {
    size_t used = utf8_count(text_slice(buffer_text(out), start, out->length));
    buffer_append_repeated(out, ' ', used < width ? width - used : 1);
}

static void write_row(const Routine *routine, Instruction instruction, const Placed *steps) {
    Buffer *out = &report->output.buffer;
    size_t start = out->length;
    summarize_position(out, routine->code, instruction);
    buffer_append_string(out, OPCODE_INFO[instruction.opcode].name);
    if (opcode_has_argument(instruction.opcode)) buffer_append_byte(out, ' ');
    summarize_argument(out, routine->code, instruction);
    if (steps->offset != instruction.offset) buffer_append_byte(out, '\n');
    for (; steps->offset == instruction.offset; steps++, start = out->length) {
        pad(out, start, BYTECODE_WIDTH);
        buffer_format(out, "%5d  ", routine_position(routine, steps->step));
        start = out->length;
        describe_step(out, routine, steps->step);
        const char *handler = handler_name(routine, steps->step);
        if (handler) {
            pad(out, start, STEP_WIDTH);
            output_styled(&report->output, STYLE_KIND, text_from_string(handler));
        }
        buffer_append_byte(out, '\n');
    }
}

static void write_json_step(JsonWriter *json, const Routine *routine, const Step *step) {
    SCOPED_BUFFER text = {0};
    describe_step(&text, routine, step);
    json_open(json, '{');
    json_member_integer(json, "position", routine_position(routine, step));
    json_member_string(json, "kind", STEP_INFO[step->kind].name);
    json_member_text(json, "text", buffer_text(&text));
    json_member_string(json, "handler", handler_name(routine, step) ?: "general");
    json_close(json, '}');
}

static void write_json_row(JsonWriter *json, const Routine *routine, Instruction instruction,
                           const Placed *steps) {
    SCOPED_BUFFER note = {0};
    summarize_argument(&note, routine->code, instruction);
    json_open(json, '{');
    json_member_integer(json, "offset", 2 * (int64_t)instruction.offset);
    json_member_string(json, "op", OPCODE_INFO[instruction.opcode].name);
    json_member_text(json, "note", buffer_text(&note));
    json_member_array(json, "steps");
    for (; steps->offset == instruction.offset; steps++)
        write_json_step(json, routine, steps->step);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_rows(JsonWriter *json, const Routine *routine, const Placed *steps) {
    Text bytecode = bytes_text(routine->code->bytecode);
    for (int word = 0; (size_t)word < bytecode.length / 2;) {
        Instruction instruction = instruction_at(bytecode, word);
        while (steps->offset < instruction.offset)
            steps++;
        if (json)
            write_json_row(json, routine, instruction, steps);
        else
            write_row(routine, instruction, steps);
        word = instruction.end;
    }
}

static void write_routine(const Routine *routine, const Placed *steps) {
    const Code *code = routine->code;
    Buffer *out = &report->output.buffer;
    if (report->format != FORMAT_JSON) {
        output_styled(&report->output, STYLE_HEADING, str_text(code->qualified_name));
        buffer_format(out, " (%.*s:%d)\n", TEXT_ARG(str_text(code->filename)), code->first_line);
        write_rows(NULL, routine, steps);
        return;
    }
    JsonWriter json = report_open_record(report, "function");
    json_write_place(&json, code, code->first_line);
    json_member_array(&json, "instructions");
    write_rows(&json, routine, steps);
    json_close(&json, ']');
    json_close(&json, '}');
}

static void dump_routine(const Routine *routine) {
    Value pending = error_take();
    FREED Placed *steps = view_shows_code(routine->code) ? place_steps(routine) : NULL;
    if (steps) write_routine(routine, steps);
    report_end_record(report);
    error_restore_steal(pending);
}

bool dump_view_start(Report *opened) {
    report = opened;
    if (report->format == FORMAT_JSON)
        buffer_append_string(&report->output.buffer, "{\"format\":\"dump/1\"}\n");
    report->on_routine_end = dump_routine;
    units_start_dumping(report);
    return true;
}

void dump_view_finish(Report *opened) {
    for (const Routine *routine = all_routines; routine; routine = routine->next)
        dump_routine(routine);
}
