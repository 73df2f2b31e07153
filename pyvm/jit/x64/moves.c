/* Moving values between registers, memory and constants. */
#include "pyvm/jit/x64/generator.h"

Operand location_operand(Location location) {
    switch (location.where) {
    case IN_REGISTER: return direct(location.number);
    case IN_FRAME: return memory(RBX, location.number);
    case IN_ARGUMENTS: return memory(RSP, location.number);
    default: return memory(RBP, ACTIVATION_OFFSET - (int)sizeof(uint64_t) * (location.number + 1));
    }
}

static void load_constant(Buffer *code, int number, const Node *constant) {
    x64_constant(code, number >= XMM0 ? RAX : number, (uint64_t)constant->immediate);
    if (number >= XMM0) x64_move(code, number, RAX);
}

int input_register(Generator64 *generator, const Node *node, int index, int scratch) {
    if (!is_constant(node->inputs[index])) return node->input_locations[index].number;
    load_constant(&generator->code, scratch, node->inputs[index]);
    return scratch;
}

void emit_one_move(Generator64 *generator, Move move) {
    Buffer *code = &generator->code;
    int number = move.to.where == IN_REGISTER ? move.to.number : RAX;
    if (move.from.where == IN_CODE) {
        if (move.to.where != IN_REGISTER && is_short_constant(move.value))
            return x64_store_immediate(code, location_operand(move.to),
                                       (int32_t)move.value->immediate);
        load_constant(code, number, move.value);
    } else if (move.from.where != IN_REGISTER) {
        x64_load(code, number, location_operand(move.from));
    } else if (move.to.where == IN_REGISTER) {
        x64_move(code, number, move.from.number);
    } else {
        number = move.from.number;
    }
    if (move.to.where != IN_REGISTER) x64_store(code, location_operand(move.to), number);
}

static bool same_location(Location first, Location second) {
    return first.where == second.where && first.number == second.number;
}

static bool is_still_read(const Move *moves, size_t count, Location location) {
    for (size_t index = 0; index < count; index++)
        if (same_location(moves[index].from, location)) return true;
    return false;
}

/* When every destination is still to be read, the moves form cycles. One is broken by way of a
 * register that is neither allocated nor an argument. */
static void break_cycle(Generator64 *generator, Move *moves, size_t count) {
    Location aside = {IN_REGISTER, XMM0 + 15}, blocked = moves[0].to;
    emit_one_move(generator, (Move){blocked, aside});
    for (size_t index = 0; index < count; index++)
        if (same_location(moves[index].from, blocked)) moves[index].from = aside;
}

void emit_parallel_moves(Generator64 *generator, const Node *node) {
    Move *moves = node->moves.items;
    for (size_t count = node->moves.count; count;) {
        size_t before = count;
        for (size_t index = 0; index < count;) {
            if (is_still_read(moves, count, moves[index].to)) {
                index++;
                continue;
            }
            emit_one_move(generator, moves[index]);
            moves[index] = moves[--count];
        }
        if (count == before) break_cycle(generator, moves, count);
    }
}
