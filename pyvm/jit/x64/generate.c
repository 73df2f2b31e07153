/* Machine code for the blocks of a unit: memory, calls, control flow and detours. */
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/tiers.h"
#include "pyvm/jit/x64/generator.h"
#include "pyvm/memory/safe_point.h"

#define BIT(number) (1U << (number))

const RegisterFile machine_registers = {
    .general = BIT(RSI) | BIT(RDI) | 0xFF00U,
    .floating = 0x7FFCU << XMM0,
    .preserved = BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15),
    .general_arguments = (const uint8_t[]){RDI, RSI, RDX, RCX, R8, R9},
    .floating_arguments = (const uint8_t[]){XMM0, XMM1},
};

Detour *detour_new(Generator64 *generator, const Node *node) {
    Detour *detour = ARENA_NEW(generator->graph->arena, Detour);
    *detour = (Detour){node, exit_describe(generator->unit, node), NEW_LABEL, NEW_LABEL};
    generator->used_registers |= node->busy_registers;
    VECTOR_PUSH(generator->graph->arena, &generator->detours, detour);
    return detour;
}

/* Memory */

static Operand address_of(Generator64 *generator, const Node *node, int base_input) {
    const Node *base = node->inputs[base_input];
    bool has_index = node->input_count > base_input + 1;
    if (is_constant(base) && !has_index)
        return x64_absolute(&generator->code, (char *)base->value + node->immediate, RAX);
    Operand address = memory(input_register(generator, node, base_input, RAX), node->immediate);
    if (has_index) {
        address.index = (int8_t)input_register(generator, node, base_input + 1, RCX);
        address.scale = node->scale;
    }
    return address;
}

static void emit_load(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    int number = node->state ? RAX : node->location.number;
    x64_op(code,
           node->width == 1   ? X64_LOAD_8
           : node->width == 4 ? X64_LOAD_32
                              : X64_LOAD,
           number, address_of(generator, node, 0));
    if (!node->state) return;
    x64_op(code, X64_TEST, RAX, direct(RAX));
    x64_jump(code, FLAGS_EQUAL, &detour_new(generator, node)->start);
    x64_move(code, node->location.number, RAX);
}

static void emit_store(Generator64 *generator, const Node *node) {
    Operand address = address_of(generator, node, 1);
    if (node->width > 1 && is_short_constant(node->inputs[0]))
        return x64_store_immediate(&generator->code, address, (int32_t)node->inputs[0]->immediate);
    x64_op(&generator->code, node->width == 1 ? X64_STORE_8 : X64_STORE,
           input_register(generator, node, 0, RDX), address);
}

static Space space_of(const Node *allocation) {
    return allocation->type->flags & TYPE_COLLECTED ? SPACE_COLLECTED : SPACE_PLAIN;
}

/* As `pool_take`. A debug build always goes the long way, through its stress switches. */
static void emit_allocate(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    Detour *detour = detour_new(generator, node);
    Pool **current = &heap.current[space_of(node)][pool_small_class((size_t)node->immediate)];
    x64_load(code, RCX, x64_absolute(code, current, RCX));
    x64_load(code, RAX, memory(RCX, offsetof(Pool, free)));
    x64_op(code, X64_TEST, RAX, direct(RAX));
    x64_jump(code, DEBUG_BUILD ? FLAGS_ALWAYS : FLAGS_EQUAL, &detour->start);
    x64_load(code, RDX, memory(RAX, offsetof(FreeBlock, next)));
    x64_store(code, memory(RCX, offsetof(Pool, free)), RDX);
    x64_immediate(code, X64_ADD & ~WIDE, memory(RCX, offsetof(Pool, countdown)), 1);
    x64_bind(code, &detour->rejoin);
    x64_move(code, node->location.number, RAX);
}

static void emit_count(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    const Node *value = node->inputs[0];
    int number = input_register(generator, node, 0, RAX);
    Label done = NEW_LABEL;
    if (!value->type || value->type == &int_type || value->type == &float_type ||
        value->may_be_null) {
        x64_test_immediate(code, direct(number), 3);
        x64_jump(code, FLAGS_NOT_EQUAL, &done);
    }
    if (value->may_be_null) {
        x64_op(code, X64_TEST, number, direct(number));
        x64_jump(code, FLAGS_EQUAL, &done);
    }
    x64_immediate(code, node->op == IR_RETAIN ? X64_ADD : X64_SUB,
                  memory(number, offsetof(Object, count)), 1);
    if (node->op == IR_RELEASE) {
        Detour *detour = detour_new(generator, node);
        x64_jump(code, FLAGS_EQUAL, &detour->start);
        x64_bind(code, &detour->rejoin);
    }
    x64_bind(code, &done);
}

/* Calls */

static void charge_recursion(Buffer *code, unsigned opcode, int frames) {
    if (!frames) return;
    x64_load(code, R11, activation_field(offsetof(Activation, thread)));
    x64_immediate(code, opcode & ~WIDE, memory(R11, offsetof(Thread, calls_left)), frames);
}

static int general_argument_count(const Node *call) {
    int count = 0;
    for (int index = 0; index < call->call->register_count; index++)
        count += call->inputs[index]->kind != KIND_FLOAT;
    return count;
}

static void check_call(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    Detour *detour = detour_new(generator, node);
    unit_note_call(generator->unit, detour->exit, code->length);
    if (node->resume == RESUME_TRUTH) x64_op(code, X64_LOAD_SIGNED_32, RAX, direct(RAX));
    if (node->resume == RESUME_EFFECT) x64_op(code, X64_LOAD_8, RAX, direct(RAX));
    if (node->call->is_unchecked) return;
    x64_op(code, X64_TEST, RAX, direct(RAX));
    x64_jump(code, node->resume == RESUME_TRUTH ? FLAGS_SIGN : FLAGS_EQUAL, &detour->start);
}

static void emit_call(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    const CallTarget *call = node->call;
    if (call->has_array)
        x64_move(code, machine_registers.general_arguments[general_argument_count(node)], RSP);
    charge_recursion(code, X64_SUB, call->inlined_frames);
    if (call->is_indirect)
        x64_op(code, X64_INDIRECT, INDIRECT_CALL, x64_absolute(code, call->function, RAX));
    else
        x64_go(code, INDIRECT_CALL, call->function);
    if (node->state) check_call(generator, node);
    charge_recursion(code, X64_ADD, call->inlined_frames);
    if (is_stored(node))
        x64_move(code, node->location.number, node->kind == KIND_FLOAT ? XMM0 : RAX);
}

/* Control */

static void emit_narrow(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    int number = input_register(generator, node, 0, RAX);
    bool is_int = node->type == &int_type;
    if (!is_int) x64_op(code, X64_LEA, RCX, memory(number, -2));
    x64_test_immediate(code, direct(is_int ? number : RCX), is_int ? 1 : 3);
    x64_jump(code, is_int ? FLAGS_EQUAL : FLAGS_NOT_EQUAL, &detour_new(generator, node)->start);
    x64_move(code, node->location.number, number);
}

static void emit_safe_point(Generator64 *generator, const Node *node) {
    Buffer *code = &generator->code;
    Detour *detour = detour_new(generator, node);
    x64_immediate(code, X64_CMP & ~WIDE,
                  x64_absolute(code, (const void *)&safe_point_requests, RAX), 0);
    x64_jump(code, FLAGS_NOT_EQUAL, &detour->start);
    x64_bind(code, &detour->rejoin);
}

/* A block that only jumps on is not emitted, and is passed by. */
static bool is_passage(const Block *block) {
    const Node *first = block->nodes.items[0];
    return first->op == IR_JUMP && !first->moves.count && !block->parameters.count &&
           !block->loop_end && block->index > 0;
}

static const Block *destination(const Block *block) {
    while (is_passage(block))
        block = block->successors[0];
    return block;
}

static bool comes_next(const Generator64 *generator, const Block *block, const Block *target) {
    for (int index = block->index + 1; index < target->index; index++)
        if (!is_passage(generator->graph->blocks.items[index])) return false;
    return target->index > block->index;
}

static void emit_jump(Generator64 *generator, const Block *block, const Block *target) {
    if (!comes_next(generator, block, target))
        x64_jump(&generator->code, FLAGS_ALWAYS, &generator->labels[target->index]);
}

static void emit_branch(Generator64 *generator, const Block *block, const Node *node) {
    Flags flags = emit_condition(generator, node);
    const Block *holds = destination(block->successors[0]),
                *fails = destination(block->successors[1]);
    bool inverts = comes_next(generator, block, holds);
    x64_jump(&generator->code, flags ^ inverts,
             &generator->labels[(inverts ? fails : holds)->index]);
    emit_jump(generator, block, inverts ? holds : fails);
}

static void store_if_spilled(Generator64 *generator, const Node *node) {
    if (node->slot >= 0 && node->location.where == IN_REGISTER)
        emit_one_move(generator, (Move){node->location, {IN_SLOT, node->slot}});
}

static void emit_node(Generator64 *generator, const Block *block, const Node *node) {
    Buffer *code = &generator->code;
    report_code(generator->unit, generator->graph, node, code->length);
    if (node->op == IR_JUMP || node->op == IR_CALL || node->op == IR_HAND_OFF)
        emit_parallel_moves(generator, node);
    else
        for (size_t index = 0; index < node->moves.count; index++)
            emit_one_move(generator, node->moves.items[index]);
    switch (node->op) {
    case IR_FRAME: x64_move(code, node->location.number, RBX); break;
    case IR_SAFE_POINT: emit_safe_point(generator, node); break;
    case IR_GUARD: {
        Flags flags = emit_condition(generator, node);
        x64_jump(code, flags ^ 1, &detour_new(generator, node)->start);
        break;
    }
    case IR_NARROW: emit_narrow(generator, node); break;
    case IR_LOAD: emit_load(generator, node); break;
    case IR_STORE: emit_store(generator, node); break;
    case IR_ALLOCATE: emit_allocate(generator, node); break;
    case IR_CALL: emit_call(generator, node); break;
    case IR_RETAIN:
    case IR_RELEASE: emit_count(generator, node); break;
    case IR_JUMP: emit_jump(generator, block, destination(block->successors[0])); break;
    case IR_BRANCH: emit_branch(generator, block, node); break;
    case IR_EXIT: x64_jump(code, FLAGS_ALWAYS, &detour_new(generator, node)->start); break;
    case IR_HAND_OFF: emit_hand_off(generator, node->hand_off); break;
    default: emit_arithmetic(generator, node);
    }
    store_if_spilled(generator, node);
}

/* Calls a helper with the registers in the Activation, where a thaw can find them. */
static void emit_aside(Generator64 *generator, Detour *detour) {
    Buffer *code = &generator->code;
    const Node *node = detour->node;
    transfer_registers(code, node->busy_registers, true);
    if (node->op == IR_ALLOCATE) {
        x64_constant(code, RDI, space_of(node));
        x64_constant(code, RSI, pool_small_class((size_t)node->immediate));
        x64_go(code, INDIRECT_CALL, (const void *)jit_allocate);
    } else {
        if (node->op == IR_RELEASE) x64_move(code, RDI, node->input_locations[0].number);
        x64_go(code, INDIRECT_CALL,
               node->op == IR_RELEASE ? (const void *)jit_destroy : (const void *)jit_safe_point);
    }
    unit_note_call(generator->unit, detour->exit, code->length);
    transfer_registers(code, node->busy_registers & ~machine_registers.preserved, false);
    if (node->op == IR_ALLOCATE) x64_op(code, X64_TEST, RAX, direct(RAX));
    x64_jump(code, node->op == IR_ALLOCATE ? FLAGS_NOT_EQUAL : FLAGS_ALWAYS, &detour->rejoin);
}

static void emit_detour(Generator64 *generator, Detour *detour) {
    NodeOp op = detour->node->op;
    report_code(generator->unit, generator->graph, detour->node, generator->code.length);
    x64_bind(&generator->code, &detour->start);
    if (op == IR_RELEASE || op == IR_SAFE_POINT || op == IR_ALLOCATE) emit_aside(generator, detour);
    if (op == IR_RELEASE || op == IR_SAFE_POINT) return;
    x64_constant(&generator->code, RDX, (uintptr_t)detour->exit);
    x64_jump(&generator->code, FLAGS_ALWAYS, &generator->leave);
}

Text machine_generate(Unit *unit, Graph *graph) {
    Generator64 generator = {unit, graph, {.arena = graph->arena}, NEW_LABEL, NEW_LABEL, NEW_LABEL};
    Buffer *code = &generator.code;
    /* The stack is aligned to 16 bytes at calls, and the Activation ends 8 bytes off that. */
    unit->stack_size = sizeof(uint64_t) * ((size_t)(graph->slot_count + graph->argument_count) | 1);
    generator.labels = ARENA_ARRAY(graph->arena, Label, graph->blocks.count);
    EACH(block, graph->blocks) generator.labels[block->index] = NEW_LABEL;
    emit_entries(&generator);
    EACH(block, graph->blocks) {
        if (is_passage(block)) continue;
        x64_bind(code, &generator.labels[block->index]);
        EACH(parameter, block->parameters) store_if_spilled(&generator, parameter);
        EACH(node, block->nodes) emit_node(&generator, block, node);
    }
    EACH(detour, generator.detours) emit_detour(&generator, detour);
    report_code(unit, graph, NULL, code->length);
    emit_ways_out(&generator);
    return buffer_text(code);
}
