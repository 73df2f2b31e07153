/* Turns the state of a node into the table from which the interpreter's frames are rebuilt. */
#include "pyvm/jit/unit.h"

static int32_t constant_index(Unit *unit, uint64_t bits) {
    enum { RECENT = 16 };
    size_t count = unit->constants.count;
    for (size_t index = count > RECENT ? count - RECENT : 0; index < count; index++)
        if (unit->constants.items[index] == bits) return (int32_t)index;
    VECTOR_PUSH(&unit->arena, &unit->constants, bits);
    return (int32_t)count;
}

static int32_t holder_of(const State *state, const Node *object) {
    int32_t index = state->frame_count;
    while (state->holders[index].object != object)
        index++;
    return index;
}

static Recipe recipe_for(Unit *unit, const State *state, const Node *value, Location location) {
    Recipe recipe = {.kind = value->kind, .where = location.where, .number = location.number};
    if (location.where == IN_SLOT) recipe.number = -1 - location.number;
    if (location.where == IN_FRAME) recipe.number /= (int32_t)sizeof(Value);
    if (is_constant(value)) recipe.number = constant_index(unit, (uint64_t)value->immediate);
    if (value->kind == KIND_VIRTUAL)
        recipe.where = NOWHERE, recipe.number = holder_of(state, value);
    return recipe;
}

static bool is_plain(const State *state, Binding binding) {
    const Node *object = state->holders[binding.holder].object;
    return binding.value->kind >= KIND_INT && binding.value->kind <= KIND_VALUE &&
           binding.offset >= 0 && (!object || object->virtual->size);
}

static ExitHolder *describe_holders(Unit *unit, const State *state) {
    ExitHolder *holders = ARENA_ARRAY(&unit->arena, ExitHolder, (size_t)state->holder_count);
    for (int index = 0; index < state->holder_count; index++) {
        const Holder *holder = &state->holders[index];
        if (holder->routine)
            holders[index] =
                (ExitHolder){holder->routine, .step = holder->step, (uint32_t)holder->flags};
        else
            holders[index] = (ExitHolder){.type = holder->object->type,
                                          .flags = (uint32_t)holder->object->virtual->operation,
                                          .size = (uint32_t)holder->object->virtual->size};
    }
    return holders;
}

static bool pins(const Node *call, int input) {
    const Node *value = call->inputs[input];
    return call->op == IR_CALL && !consumes_input(call, input) && is_constant(value) &&
           value->kind == KIND_VALUE;
}

/* The guards of one step mostly find everything in the same places. */
static const Recipe *keep_recipes(Unit *unit, const Exit *latest, const Recipe *recipes,
                                  int count) {
    size_t size = (size_t)count * sizeof(Recipe);
    bool is_same =
        latest && latest->recipe_count == count && memcmp(latest->recipes, recipes, size) == 0;
    return is_same ? latest->recipes : arena_copy(&unit->arena, recipes, size);
}

Exit *exit_describe(Unit *unit, const Node *node) {
    State *state = node->state;
    Recipe recipes[use_count(node) + 1];
    int count = 0;
    for (; count < state->binding_count + node->held_count; count++) {
        Recipe *recipe = &recipes[count];
        *recipe = recipe_for(unit, state, use_at(node, node->input_count + count),
                             node->exit_locations[count]);
        recipe->holder =
            (int16_t)(count < state->binding_count ? state->bindings[count].holder : HELD_BY_CODE);
        if (count >= state->binding_count) continue;
        recipe->offset = state->bindings[count].offset;
        recipe->is_plain = is_plain(state, state->bindings[count]);
    }
    for (int input = 0; input < node->input_count; input++) {
        if (!pins(node, input)) continue;
        recipes[count] = recipe_for(unit, state, node->inputs[input], (Location){IN_CODE});
        recipes[count++].holder = PINNED_BY_CALL;
    }
    Exit *exit = ARENA_NEW(&unit->arena, Exit);
    *exit = (Exit){state->latest_exit ? state->latest_exit->holders : describe_holders(unit, state),
                   keep_recipes(unit, state->latest_exit, recipes, count),
                   (int16_t)state->frame_count,
                   (int16_t)state->holder_count,
                   node->resume,
                   (uint8_t)(node->op == IR_CALL ? node->call->inlined_frames : 0),
                   count};
    state->latest_exit = exit;
    return exit;
}

void unit_note_call(Unit *unit, Exit *exit, size_t return_offset) {
    exit->return_offset = (uint32_t)return_offset;
    VECTOR_PUSH(&unit->arena, &unit->calls, exit);
}

const Exit *exit_of_running_call(Unit *unit, const uint8_t *return_address) {
    uintptr_t offset = (uintptr_t)return_address - (uintptr_t)unit->code;
    if (unit->last_call && unit->last_call->return_offset == offset) return unit->last_call;
    Exit *const *first = unit->calls.items;
    for (size_t count = unit->calls.count; count > 1; count -= count / 2)
        if (first[count / 2]->return_offset <= offset) first += count / 2;
    return unit->last_call = first && (*first)->return_offset == offset ? *first : NULL;
}
