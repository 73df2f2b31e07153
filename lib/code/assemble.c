/* The assembler of code/1. A jump starts out as wide as its "arg" says, and only grows: a jump can
 * be stable at two widths, and code that was not edited must come back with the same bytes. */
#include "lib/code/assemble.h"

#include <stdlib.h>

#include "lib/code/exception_table.h"
#include "lib/code/instruction.h"
#include "lib/code/line_table.h"

enum { MAX_STACK_DEPTH = 1 << 28 };

typedef struct Step {
    Opcode opcode;
    uint32_t argument;
    int prefixes, word;
    size_t target; /* a jump's step */
    CodePosition position;
    bool reached;
    int64_t depth;
} Step;

typedef struct Assembler {
    CodeUnit *code;
    Arena *arena;
    Step *steps; /* one more than `count`, for the end */
    size_t count;
    json_t *labels;         /* from name to step */
    VECTOR(size_t) reached; /* steps whose successors are still to be visited */
} Assembler;

static bool read_label(Assembler *assembler, JsonFields fields, const char *key, size_t *step) {
    const char *name = json_string_value(json_object_get(fields.object, key));
    if (!name) return json_path_error(fields.diagnostics, fields.path, "has no \"%s\" label", key);
    const json_t *found = json_object_get(assembler->labels, name);
    *step = (size_t)json_integer_value(found);
    return found || json_path_error(fields.diagnostics, JSON_KEY(fields.path, key),
                                    "no instruction has the label \"%s\"", name);
}

static bool define_label(Assembler *assembler, JsonFields fields, size_t step) {
    const json_t *label = json_object_get(fields.object, "label");
    if (!label || json_is_null(label)) return true;
    const char *name = json_string_value(label);
    if (!name || json_object_get(assembler->labels, name))
        return json_path_error(fields.diagnostics, JSON_KEY(fields.path, "label"),
                               "expected a string that no other instruction has");
    json_object_set_new(assembler->labels, name, json_integer((json_int_t)step));
    return true;
}

/* Leaves *position as it is if the key is absent. */
static bool read_position(JsonFields fields, CodePosition *position) {
    const json_t *value = json_object_get(fields.object, "position");
    if (!value) return true;
    int parts[4];
    bool valid = json_is_null(value) || json_array_size(value) == COUNT_OF(parts);
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        const json_t *part = json_array_get(value, index);
        bool is_number = json_is_integer(part) && (uint64_t)json_integer_value(part) < INT32_MAX;
        valid &= is_number || !part || json_is_null(part);
        parts[index] = is_number ? (int)json_integer_value(part) : -1;
    }
    *position =
        (CodePosition){parts[0], parts[1] < parts[0] ? parts[0] : parts[1], parts[2], parts[3]};
    return valid || json_path_error(fields.diagnostics, JSON_KEY(fields.path, "position"),
                                    "expected null or [line, end line, column, end column]");
}

/* Returns the key of the list that the argument is beyond, or NULL. */
static const char *overrun_list(const CodeUnit *code, const Step *step) {
    uint32_t argument = step->argument;
    switch (OPCODE_INFO[step->opcode].operand) {
    case OPERAND_CONSTANT: return argument < code->constant_count ? NULL : "consts";
    case OPERAND_NAME:
        return argument >> opcode_name_shift(step->opcode) < code->name_count ? NULL : "names";
    case OPERAND_LOCAL:
    case OPERAND_CELL: return argument < code->local_count ? NULL : "locals";
    case OPERAND_LOCAL_PAIR:
        if (pair_first_slot(argument) >= code->local_count) return "locals";
        return pair_second_slot(argument) < code->local_count ? NULL : "locals";
    default: return NULL;
    }
}

static bool read_argument(Assembler *assembler, JsonFields fields, Step *step) {
    int64_t argument = opcode_is_jump(step->opcode) ? 0 : -1;
    if (!json_field_integer(fields, "arg", UINT32_MAX, &argument)) return false;
    if (argument < 0)
        return json_path_error(fields.diagnostics, fields.path, "%s has no \"arg\"",
                               OPCODE_INFO[step->opcode].name);
    step->argument = (uint32_t)argument;
    step->prefixes = instruction_prefix_count(step->argument);
    const char *list = overrun_list(assembler->code, step);
    if (list)
        return json_path_error(fields.diagnostics, JSON_KEY(fields.path, "arg"),
                               "is beyond the end of \"%s\"", list);
    return !opcode_is_jump(step->opcode) || read_label(assembler, fields, "target", &step->target);
}

static bool read_step(Assembler *assembler, JsonFields fields, size_t index) {
    Step *step = &assembler->steps[index];
    int opcode = opcode_from_name(json_text(json_object_get(fields.object, "op")));
    if (opcode < 0 || !opcode_is_valid((unsigned)opcode) || opcode == OP_EXTENDED_ARG)
        return json_path_error(fields.diagnostics, JSON_KEY(fields.path, "op"),
                               "expected the name of an instruction, other than a prefix or cache");
    step->opcode = (Opcode)opcode;
    step->position = index ? step[-1].position : NO_CODE_POSITION;
    if (!read_position(fields, &step->position)) return false;
    if (opcode_has_argument(step->opcode) && !read_argument(assembler, fields, step)) return false;
    bool backward = OPCODE_INFO[opcode].operand == OPERAND_BACKWARD;
    return !opcode_is_jump(step->opcode) || backward == (step->target <= index) ||
           json_path_error(fields.diagnostics, JSON_KEY(fields.path, "target"),
                           "%s can only jump %s", OPCODE_INFO[opcode].name,
                           backward ? "backward" : "forward");
}

static JsonFields list_item(JsonFields list, const JsonPath *path) {
    return (JsonFields){json_array_get(list.object, path->index), path, list.diagnostics};
}

static bool read_steps(Assembler *assembler, JsonFields list) {
    for (size_t index = 0; index < assembler->count; index++) {
        JsonFields item = list_item(list, JSON_INDEX(list.path, index));
        if (!json_expect_object(item) || !define_label(assembler, item, index)) return false;
    }
    for (size_t index = 0; index < assembler->count; index++)
        if (!read_step(assembler, list_item(list, JSON_INDEX(list.path, index)), index))
            return false;
    return !opcode_falls_through(assembler->steps[assembler->count - 1].opcode) ||
           json_path_error(list.diagnostics, list.path, "the last must return, raise or jump");
}

/* Returns true if a jump grew, so that it must be done again. */
static bool place_steps(Assembler *assembler) {
    Step *steps = assembler->steps, *end = steps + assembler->count;
    for (Step *step = steps; step < end; step++)
        step[1].word = step->word + step->prefixes + instruction_size(step->opcode, 0);
    bool grew = false;
    for (Step *step = steps; step < end; step++) {
        if (!opcode_is_jump(step->opcode)) continue;
        step->argument = (uint32_t)abs(steps[step->target].word - step[1].word);
        if (instruction_prefix_count(step->argument) <= step->prefixes) continue;
        step->prefixes++;
        grew = true;
    }
    return grew;
}

static void write_steps(Assembler *assembler) {
    Buffer bytecode = {.arena = assembler->arena}, table = {.arena = assembler->arena};
    LineWriter lines = {&table, assembler->code->first_line};
    const Step *run = assembler->steps, *end = run + assembler->count;
    for (const Step *step = run; step < end; step++) {
        for (int spare = instruction_prefix_count(step->argument); spare < step->prefixes; spare++)
            instruction_append(&bytecode, OP_EXTENDED_ARG, 0);
        instruction_append(&bytecode, step->opcode, step->argument);
        if (step + 1 < end && memcmp(&step[1].position, &run->position, sizeof run->position) == 0)
            continue;
        line_writer_add(&lines, run->position, step[1].word - run->word);
        run = step + 1;
    }
    assembler->code->bytecode = buffer_text(&bytecode);
    assembler->code->line_table = buffer_text(&table);
}

static void reach(Assembler *assembler, size_t index, int64_t depth) {
    Step *step = &assembler->steps[index];
    if (step->reached) return;
    step->reached = true;
    step->depth = depth;
    if (depth > assembler->code->stack_size && depth < MAX_STACK_DEPTH)
        assembler->code->stack_size = (int)depth;
    VECTOR_PUSH(assembler->arena, &assembler->reached, index);
}

/* Whether the depths agree with each other is for the VM's verifier to say. */
static void measure_stack(Assembler *assembler) {
    reach(assembler, 0, 0);
    while (assembler->reached.count) {
        size_t index = assembler->reached.items[--assembler->reached.count];
        const Step *step = &assembler->steps[index];
        int64_t depth = step->depth + opcode_stack_effect(step->opcode, step->argument, false);
        if (opcode_is_jump(step->opcode)) reach(assembler, step->target, depth);
        if (opcode_falls_through(step->opcode)) reach(assembler, index + 1, depth);
    }
}

static bool read_handler(Assembler *assembler, JsonFields fields, size_t *covered, Buffer *table) {
    size_t start, end = assembler->count, target;
    int64_t depth = 0;
    if (!json_expect_object(fields) || !read_label(assembler, fields, "start", &start) ||
        (json_object_get(fields.object, "end") && !read_label(assembler, fields, "end", &end)) ||
        !read_label(assembler, fields, "target", &target) ||
        !json_field_integer(fields, "depth", MAX_STACK_DEPTH, &depth))
        return false;
    if (start < *covered || end < start)
        return json_path_error(fields.diagnostics, fields.path,
                               "ranges must be in order, and must not overlap");
    *covered = end;
    bool push_offset = json_is_true(json_object_get(fields.object, "lasti"));
    const Step *steps = assembler->steps;
    exception_table_append(table, (ExceptionEntry){steps[start].word, steps[end].word,
                                                   steps[target].word, (int)depth, push_offset});
    reach(assembler, target, depth + 1 + push_offset);
    return true;
}

static bool read_handlers(Assembler *assembler, JsonFields fields) {
    const json_t *array = NULL;
    if (!json_field_array(fields, "exceptions", &array)) return false;
    Buffer table = {.arena = assembler->arena};
    for (size_t index = 0, covered = 0; index < json_array_size(array); index++) {
        JsonFields item = {json_array_get(array, index),
                           JSON_INDEX(JSON_KEY(fields.path, "exceptions"), index),
                           fields.diagnostics};
        if (!read_handler(assembler, item, &covered, &table)) return false;
    }
    assembler->code->exception_table = buffer_text(&table);
    return true;
}

bool code_assemble_json(CodeUnit *code, const json_t *object, const JsonPath *path,
                        Diagnostics *diagnostics) {
    JsonFields fields = {object, path, diagnostics};
    JsonFields list = {NULL, JSON_KEY(path, "instructions"), diagnostics};
    if (!json_field_array(fields, "instructions", &list.object)) return false;
    Assembler assembler = {code, diagnostics->arena, .count = json_array_size(list.object)};
    if (assembler.count == 0) return json_path_error(diagnostics, path, "has no \"instructions\"");
    assembler.steps = ARENA_ARRAY(assembler.arena, Step, assembler.count + 1);
    Arena *previous = json_use_arena(assembler.arena);
    assembler.labels = json_object();
    bool is_read = read_steps(&assembler, list);
    json_use_arena(previous);
    if (!is_read) return false;
    while (place_steps(&assembler))
        continue;
    write_steps(&assembler);
    if (!read_handlers(&assembler, fields)) return false;
    measure_stack(&assembler);
    return true;
}
