/* Translates a code object, block by block, and packs the result into a routine. */
#include "pyvm/interp/translate/translator.h"
#include "pyvm/objects/api.h"

/* Keeps every place within a Source. */
enum { MOST_REGISTERS = 1 << 22, MOST_CONSTANTS = 1 << 26, MOST_BYTECODE = 1 << 28 };

void refuse(Translator *translator, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    translator->problem = text_format_list(translator->arena, format, arguments).data;
    va_end(arguments);
    arena_exhausted(translator->arena);
}

static size_t constant_count(const Code *code) {
    return FIXED_CONSTANT_COUNT +
           (size_t)(tuple_length(code->constants) + tuple_length(code->names));
}

static void check_sizes(Translator *translator) {
    const Code *code = translator->code;
    if (code->stack_size < 0 || code->stack_size > MOST_REGISTERS ||
        code->local_count > MOST_REGISTERS || constant_count(code) > MOST_CONSTANTS ||
        as_bytes(code->bytecode)->length > MOST_BYTECODE)
        refuse(translator, "it is too large");
    if (code->positional_only_count < 0 || code->argument_count < code->positional_only_count ||
        code->keyword_only_count < 0 || code->argument_count > code->local_count ||
        code->keyword_only_count > code->local_count ||
        code_parameter_count(code) > code->local_count)
        refuse(translator, "it has more parameters than variables");
}

/* Translates from the start of a block for as long as control falls into new code. */
static void translate_run(Translator *translator, int start) {
    translator->next = start;
    stack_start_block(translator, translator->instructions[start].depth);
    for (translator->reachable = true; translator->reachable;) {
        Decoded *instruction = &translator->instructions[translator->next];
        if (translator->purpose == FOR_CROSSINGS)
            note_crossing(translator, translator->next, false);
        if (instruction->starts_block) {
            stack_settle(translator, 0);
            if (instruction->position >= 0) {
                Step *jump = emit_step(translator, STEP_JUMP, NO_SOURCE, NO_SOURCE);
                return emit_link(translator, jump, translator->next, translator->depth);
            }
            reach_block(translator, translator->next, translator->depth);
            instruction->position = (int32_t)translator->steps_size;
            if (translator->purpose == FOR_CROSSINGS)
                note_crossing(translator, translator->next, true);
        }
        translator->offset = instruction->offset;
        translator->next++;
        (translator->watches ? translate_watched : translate_instruction)(translator, instruction);
    }
}

static void translate_if_new(Translator *translator, int index) {
    const Decoded *block = &translator->instructions[index];
    if (block->depth >= 0 && block->position < 0) translate_run(translator, index);
}

/* In the bytecode's order where possible, so that what fell through there does so here. */
static void translate_blocks(Translator *translator) {
    reach_block(translator, 0, 0);
    for (size_t index = 0; index < translator->catches.count; index++) {
        const Catch *entry = &translator->catches.items[index];
        reach_block(translator, entry->position, entry->depth + entry->push_offset + 1);
    }
    for (int index = 0; index < translator->count; index++)
        translate_if_new(translator, index);
    while (translator->pending.count)
        translate_if_new(translator, translator->pending.items[--translator->pending.count]);
}

static void resolve_positions(Translator *translator) {
    for (size_t index = 0; index < translator->links.count; index++) {
        Link link = translator->links.items[index];
        JumpStep *jump = (JumpStep *)(translator->steps + link.position);
        jump->distance = translator->instructions[link.destination].position - link.position;
    }
    for (size_t index = 0; index < translator->catches.count; index++) {
        Catch *entry = &translator->catches.items[index];
        entry->position = translator->instructions[entry->position].position;
    }
}

/* Room that is enough for most code, so that little has to be moved. */
static void reserve_output(Translator *translator) {
    enum { USUAL_BYTES_FOR_INSTRUCTION = 32 };
    size_t count = (size_t)translator->count;
    translator->steps_capacity = count * USUAL_BYTES_FOR_INSTRUCTION;
    translator->steps = ARENA_ARRAY(translator->arena, char, translator->steps_capacity);
    translator->sites.capacity = translator->slots.capacity = count;
    translator->sites.items = arena_allocate(translator->arena, count * sizeof(Site));
    translator->slots.items = arena_allocate(translator->arena, count * sizeof(StackSlot));
}

static void translate(void *context) {
    Translator *translator = context;
    check_sizes(translator);
    size_t slots = (size_t)translator->code->stack_size + 1;

    translator->stack = ARENA_ARRAY(translator->arena, Source, slots);
    translator->recorded_slots = ARENA_ARRAY(translator->arena, int32_t, slots);
    translator->users =
        ARENA_ARRAY(translator->arena, int32_t, slots + (size_t)translator->code->local_count);
    decode(translator);
    if (translator->purpose == FOR_WATCHED_ROUTINE) plan_watches(translator);
    reserve_output(translator);
    translate_blocks(translator);
    resolve_positions(translator);
}

static void *place(char **cursor, const void *data, size_t size) {
    void *start = *cursor;
    if (size) memcpy(start, data, size);
    *cursor += size;
    return start;
}

static void place_constants(char **cursor, const Code *code) {
    const Value fixed[FIXED_CONSTANT_COUNT] = {UNBOUND, NONE, as_value(AssertionError)};
    place(cursor, fixed, sizeof fixed);
    place(cursor, tuple_items(code->constants),
          (size_t)tuple_length(code->constants) * sizeof(Value));
    place(cursor, tuple_items(code->names), (size_t)tuple_length(code->names) * sizeof(Value));
}

static bool passes_on(Target target, Source source) {
    return !(target & ~PLACE_MASK) && source == (target | SOURCE_OWNED);
}

static bool only_relays(const Routine *routine, const Step *send) {
    const Step *yield = step_after(send);
    if (yield->kind != STEP_YIELD || !passes_on(send->target, yield->left)) return false;
    const Step *back = step_after(yield);
    bool holds_receiver =
        !(send->left & ~PLACE_MASK) && place_register(send->left) >= routine->local_count;
    return back->kind == STEP_JUMP && step_destination(back) == send &&
           passes_on(yield->target, send->right) && holds_receiver;
}

static void mark_relays(Routine *routine) {
    EACH_ROUTINE_STEP (step, routine)
        if (step->kind == STEP_SEND && only_relays(routine, step)) step->variant = SEND_RELAYS;
}

static Routine *pack(const Translator *translator) {
    Code *code = translator->code;
    size_t sites_size = translator->sites.count * sizeof(Site);
    size_t slots_size = translator->slots.count * sizeof(StackSlot);
    size_t catches_size = translator->catches.count * sizeof(Catch);
    Routine *routine =
        memory_allocate(sizeof(Routine) + constant_count(code) * sizeof(Value) +
                        translator->steps_size + sites_size + slots_size + catches_size);
    if (!routine) return NULL;
    *routine = (Routine){
        .code = code,
        /* The most that any translation needs, so that a frame can change routine in place. */
        .frame_size = register_place(code->local_count + code->stack_size + 1),
        .local_count = code->local_count,
        .plain_count =
            code->flags & CO_OPTIMIZED && code_parameter_count(code) == code->argument_count
                ? code->argument_count
                : -1,
        .steps_size = (int32_t)translator->steps_size,
        .site_count = (int32_t)translator->sites.count,
        .catch_count = (int32_t)translator->catches.count,
    };
    char *cursor = (char *)routine->constants;
    place_constants(&cursor, code);
    routine->steps = place(&cursor, translator->steps, translator->steps_size);
    routine->sites = place(&cursor, translator->sites.items, sites_size);
    routine->slots = place(&cursor, translator->slots.items, slots_size);
    routine->catches = place(&cursor, translator->catches.items, catches_size);
    if (translator->makes_generator) mark_relays(routine);
    return routine;
}

static void *translate_for(Purpose purpose, Code *code) {
    /* No Python code runs during a translation, so all threads can share its scratch memory. */
    static Arena arena;
    enum { KEPT_SCRATCH = 1 << 18 };
    if (!code_load(code)) return NULL;
    Translator translator = {purpose, .arena = &arena, .code = code};
    void *result = NULL;
    if (arena_try(&arena, translate, &translator))
        result = purpose == FOR_CROSSINGS ? (void *)pack_crossings(&translator) : pack(&translator);
    else if (translator.problem)
        raise_error(SystemError, "malformed bytecode in %R: %s", code->qualified_name,
                    translator.problem);
    else
        raise_memory_error();
    (arena.reserved > KEPT_SCRATCH ? arena_free : arena_reset)(&arena);
    return result;
}

Routine *routine_translate(Code *code) {
    Routine *routine = translate_for(FOR_PLAIN_ROUTINE, code);
    if (routine) monitor_adopt_routine(routine);
    return routine;
}

Routine *routine_translate_watched(Code *code) {
    return translate_for(FOR_WATCHED_ROUTINE, code);
}

Crossings *routine_find_crossings(Code *code) {
    return translate_for(FOR_CROSSINGS, code);
}
