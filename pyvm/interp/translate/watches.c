/* What tracing adds to a translation: a watch before each instruction of a watched routine, and the
 * points at which a frame can leave a plain one. */
#include "lib/code/line_table.h"
#include "pyvm/interp/translate/translator.h"
#include "pyvm/objects/api.h"

/* These finish what an earlier instruction began, so reaching one is not reaching its line. */
static bool continues_earlier(Opcode opcode) {
    return opcode == OP_RESUME || opcode == OP_END_FOR || opcode == OP_END_SEND ||
           opcode == OP_END_ASYNC_FOR;
}

static EventKind event_of(const Watch *watch) {
    switch (watch->opcode) {
    case OP_RESUME:
        return watch->argument & RESUME_LOCATION_MASK ? EVENT_PY_RESUME : EVENT_PY_START;
    case OP_RETURN_VALUE:
    case OP_RETURN_CONST: return EVENT_PY_RETURN;
    case OP_YIELD_VALUE: return EVENT_PY_YIELD;
    case OP_CALL:
    case OP_CALL_KW:
    case OP_CALL_FUNCTION_EX:
    case OP_LOAD_SUPER_ATTR: return EVENT_CALL;
    case OP_JUMP_FORWARD:
    case OP_JUMP_BACKWARD: return EVENT_JUMP;
    case OP_POP_JUMP_IF_FALSE:
    case OP_POP_JUMP_IF_TRUE:
    case OP_POP_JUMP_IF_NONE:
    case OP_POP_JUMP_IF_NOT_NONE:
    case OP_FOR_ITER: return EVENT_BRANCH;
    case OP_END_SEND: return EVENT_STOP_ITERATION;
    default: return EVENT_COUNT;
    }
}

static void note_arrival(const Watch *from, Watch *to) {
    to->arrivals |= watch_last_line(from) == to->line ? FROM_SAME_LINE : FROM_OTHER_LINE;
}

/* A label that only its own line leads to never starts that line. */
static void note_arrivals(Watch *watches, int count) {
    for (Watch *watch = watches; watch < watches + count; watch++) {
        if (opcode_falls_through(watch->opcode) && watch + 1 < watches + count)
            note_arrival(watch, watch + 1);
        if (watch->destination >= 0 && watch->destination < count)
            note_arrival(watch, &watches[watch->destination]);
    }
    for (Watch *watch = watches; watch < watches + count; watch++)
        if (watch->is_label && watch->arrivals == FROM_SAME_LINE) watch->starts_line = false;
}

void plan_watches(Translator *translator) {
    const Code *code = translator->code;
    LineCursor lines = line_cursor(bytes_text(code->line_table), code->first_line);
    translator->watches = ARENA_ARRAY(translator->arena, Watch, (size_t)translator->count);
    bool has_started = false;
    for (int32_t i = 0, plain_index = 0, previous_line = -1; i < translator->count; i++) {
        const Decoded *instruction = &translator->instructions[i];
        Watch *watch = &translator->watches[i];
        *watch = (Watch){.index = i,
                         .plain_index = plain_index,
                         .destination = instruction->destination,
                         .offset = instruction->offset,
                         .line = line_cursor_seek(&lines, instruction->offset).line,
                         .argument = instruction->argument,
                         .opcode = instruction->opcode,
                         .is_label = instruction->starts_block};
        watch->event = event_of(watch);
        plain_index += watch->opcode != OP_NOP;
        has_started |= watch->opcode == OP_RESUME;
        watch->is_silent = !has_started ||
                           (i && (watch[-1].offset == watch->offset ||
                                  (watch[-1].opcode == OP_END_FOR && watch->opcode == OP_POP_TOP)));
        if (!has_started || continues_earlier(watch->opcode)) continue;
        watch->starts_line = watch->line >= 0 && (watch->is_label || watch->line != previous_line);
        previous_line = watch->line;
    }
    note_arrivals(translator->watches, translator->count);
}

static void emit_watch(Translator *translator, const Watch *plan) {
    stack_settle(translator, 0);
    Watch *watch = (Watch *)emit_sized(translator, STEP_ENTER, sizeof(Watch));
    Step step = watch->step;
    *watch = *plan;
    watch->step = step;
    watch->step.is_pinned = true;
    watch->depth = translator->depth;
    emit_site(translator, watch);
}

/* The step for CALL_KW wants its names as a constant, which settling has just copied. */
static void recover_keywords(Translator *translator, const Decoded *call) {
    if (call->starts_block || call[-1].opcode != OP_LOAD_CONST)
        refuse(translator, "CALL_KW does not follow its tuple of names");
    emit_move(translator, TARGET_DISCARD, stack_pop(translator));
    stack_push(translator, constant_source(FIXED_CONSTANT_COUNT + call[-1].argument));
}

void translate_watched(Translator *translator, const Decoded *instruction) {
    emit_watch(translator, &translator->watches[instruction - translator->instructions]);
    Decoded plain = *instruction;
    if (plain.opcode == OP_NOP || plain.opcode == OP_RESUME) return;
    if (plain.opcode == OP_CALL_KW) recover_keywords(translator, instruction);
    if (plain.opcode == OP_JUMP_BACKWARD) plain.opcode = OP_JUMP_BACKWARD_NO_INTERRUPT;
    translate_instruction(translator, &plain);
}

void note_crossing(Translator *translator, int instruction, bool is_label) {
    Crossing crossing = {(int32_t)translator->steps_size, instruction, stack_record(translator),
                         is_label};
    VECTOR_PUSH(translator->arena, &translator->crossings, crossing);
}

/* A store or pop that was fused into the step is run again, to no effect, so that a debugger which
 * starts during a call stops in that call's own statement. */
void note_crossing_after_result(Translator *translator, int instruction, Target target) {
    if (translator->instructions[instruction - 1].opcode == OP_RESUME) instruction--;
    bool is_fused = target & ~PLACE_MASK;
    if (is_fused)
        stack_push(translator,
                   target & TARGET_DISCARD ? constant_source(FIXED_NONE) : target & PLACE_MASK);
    note_crossing(translator, instruction, false);
    if (is_fused) stack_pop(translator);
}

Crossings *pack_crossings(const Translator *translator) {
    size_t items_size = translator->crossings.count * sizeof(Crossing);
    size_t slots_size = translator->slots.count * sizeof(StackSlot);
    Crossings *crossings = memory_allocate(sizeof(Crossings) + items_size + slots_size);
    if (!crossings) return NULL;
    char *slots = (char *)crossings->items + items_size;
    *crossings = (Crossings){translator->crossings.count, (StackSlot *)slots};
    memcpy(crossings->items, translator->crossings.items, items_size);
    if (slots_size) memcpy(slots, translator->slots.items, slots_size);
    return crossings;
}
