/* Appending steps, and linking jumps to blocks. */
#include "pyvm/interp/translate/translator.h"
#include "pyvm/objects/api.h"

static int32_t position_of(const Translator *translator, const void *step) {
    return (int32_t)((const char *)step - translator->steps);
}

Step *emit_sized(Translator *translator, StepKind kind, size_t size) {
    size_t words = (size + sizeof(Value) - 1) / sizeof(Value);
    if (words > UINT16_MAX) refuse(translator, "an instruction has too many operands");
    size_t end = translator->steps_size + words * sizeof(Value);
    if (end > translator->steps_capacity) {
        if (end > INT32_MAX / 2) refuse(translator, "it is too long");
        translator->steps =
            arena_grow(translator->arena, translator->steps, translator->steps_capacity, 2 * end);
        memset(translator->steps + translator->steps_size, 0, 2 * end - translator->steps_size);
        translator->steps_capacity = 2 * end;
    }
    Step *step = (Step *)(translator->steps + translator->steps_size);
    translator->steps_size = end;
    step->handler = STEP_INFO[kind].general;
    step->kind = kind;
    step->words = (uint16_t)words;
    return step;
}

void emit_site(Translator *translator, const void *step) {
    Site site = {position_of(translator, step), translator->offset, stack_record(translator)};
    VECTOR_PUSH(translator->arena, &translator->sites, site);
}

void *emit_step(Translator *translator, StepKind kind, Source left, Source right) {
    Step *step = emit_sized(translator, kind, STEP_INFO[kind].size);
    step->left = left;
    step->right = right;
    emit_site(translator, step);
    return step;
}

ListStep *emit_list(Translator *translator, StepKind kind, int count) {
    size_t size = offsetof(ListStep, items) + (size_t)count * sizeof(int32_t);
    ListStep *list = (ListStep *)emit_sized(translator, kind, size);
    list->count = count;
    return list;
}

/* A move into a temporary neither fails nor runs code, so it needs no site. */
void emit_move(Translator *translator, Target target, Source source) {
    Step *step = emit_sized(translator, STEP_MOVE, sizeof(Step));
    step->target = target;
    step->left = source;
    if (target & ~PLACE_MASK) emit_site(translator, step);
}

void reach_block(Translator *translator, int instruction, int depth) {
    Decoded *block = &translator->instructions[instruction];
    if (instruction >= translator->count) refuse(translator, "it runs past its end");
    if (block->depth == depth) return;
    if (block->depth >= 0) refuse(translator, "two paths meet with different stacks");
    block->depth = depth;
    VECTOR_PUSH(translator->arena, &translator->pending, instruction);
}

void emit_link(Translator *translator, const void *step, int destination, int depth) {
    reach_block(translator, destination, depth);
    VECTOR_PUSH(translator->arena, &translator->links,
                (Link){position_of(translator, step), destination});
}

Target fused_target(Translator *translator) {
    const Decoded *store = following(translator, OP_STORE_FAST);
    if (store && !translator->users[store->argument]) {
        translator->next++;
        return register_place((int)store->argument) | TARGET_VARIABLE;
    }
    if (following(translator, OP_POP_TOP)) {
        translator->next++;
        return TARGET_DISCARD;
    }
    return stack_push_temporary(translator);
}

Target result_target(Translator *translator) {
    int instruction = translator->next;
    Target target = fused_target(translator);
    if (translator->purpose == FOR_CROSSINGS)
        note_crossing_after_result(translator, instruction, target);
    return target;
}

Source name_source(const Translator *translator, uint32_t index) {
    size_t constants = (size_t)tuple_length(translator->code->constants);
    return constant_source(FIXED_CONSTANT_COUNT + constants + index);
}
