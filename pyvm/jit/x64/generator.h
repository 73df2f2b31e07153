/* The x86-64 back end's state.
 *
 * RBX holds the frame. RAX, RCX, RDX, XMM0 and XMM1 are scratch. Below RBP lie the five saved
 * registers, the Activation, the slots, and the arguments that a call gets in an array. */
#pragma once

#include "pyvm/jit/unit.h"
#include "pyvm/jit/x64/assembler.h"

enum {
    SAVED_BYTES = 5 * sizeof(uint64_t),
    ACTIVATION_OFFSET = -(int)(SAVED_BYTES + sizeof(Activation)),
};

/* What a node does when its usual path does not apply. It goes after all the blocks. */
typedef struct Detour {
    const Node *node;
    Exit *exit;
    Label start, rejoin;
} Detour;

typedef struct Generator64 {
    Unit *unit;
    Graph *graph;
    Buffer code;
    Label leave, handler_refusal, call_refusal;
    Label *labels;           /* by block index */
    uint32_t used_registers; /* at some way out */
    VECTOR(Detour *) detours;
} Generator64;

static inline Operand activation_field(size_t offset) {
    return memory(RBP, ACTIVATION_OFFSET + (int)offset);
}

/* frames.c */
void emit_entries(Generator64 *generator);
void emit_hand_off(Generator64 *generator, const HandOff *hand_off);
/* What the detours and the entries jump to. */
void emit_ways_out(Generator64 *generator);
/* Stores a set of registers in the Activation, or loads them from it. */
void transfer_registers(Buffer *code, uint32_t registers, bool stores);

/* moves.c */
Operand location_operand(Location location);
void emit_one_move(Generator64 *generator, Move move);
void emit_parallel_moves(Generator64 *generator, const Node *node);
/* The register that holds an input, which for a constant is `scratch`. */
int input_register(Generator64 *generator, const Node *node, int index, int scratch);

static inline bool is_short_constant(const Node *node) {
    return is_constant(node) && node->kind != KIND_FLOAT && fits_32(node->immediate);
}

/* arithmetic.c */
/* Compares the first two inputs, and returns the flags for the condition. */
Flags emit_condition(Generator64 *generator, const Node *node);
/* False if the node is not arithmetic. */
bool emit_arithmetic(Generator64 *generator, const Node *node);

/* generate.c */
Detour *detour_new(Generator64 *generator, const Node *node);
