/* The translator's state, shared by its parts.
 *
 * It runs the stack machine on descriptions of values. Loading a variable or a constant, copying
 * and swapping only change the description; a step is emitted when something is computed. Where
 * control flow meets, the stack is settled: slot N is owned by the Nth temporary. */
#pragma once

#include "lib/code/opcodes.h"
#include "pyvm/interp/tracing/watch.h"

/* A bytecode instruction, with prefixes merged and pairs split. */
typedef struct Decoded {
    uint8_t opcode;
    bool starts_block;
    uint32_t argument;
    int32_t offset;      /* in words */
    int32_t destination; /* of a jump, as an index of decoded instructions */
    int32_t depth;       /* at the start of a block; -1 until something reaches it */
    int32_t position;    /* of a block's first step; -1 until translated */
} Decoded;

typedef struct Link {
    int32_t position, destination;
} Link;

typedef enum { FOR_PLAIN_ROUTINE, FOR_WATCHED_ROUTINE, FOR_CROSSINGS } Purpose;

typedef struct Translator {
    Purpose purpose;
    Arena *arena;
    Code *code;
    const char *problem; /* why the code is malformed */

    Decoded *instructions; /* with one more after the last, which starts a block */
    int count;
    int next;       /* the instruction after the one being translated */
    int32_t offset; /* of the one being translated */
    bool reachable; /* whether control can get to `next` from here */
    bool makes_generator;
    VECTOR(int) pending;

    Source *stack; /* never marked as owned */
    int depth;
    int settled;  /* so many slots at the bottom are known to be settled */
    int recorded; /* so many have an up-to-date entry in `recorded_slots` */
    int32_t *recorded_slots;
    int32_t *users; /* for each register, how many slots name it */

    char *steps; /* zero from `steps_size` on */
    size_t steps_size, steps_capacity;
    VECTOR(Link) links;
    VECTOR(Site) sites;
    VECTOR(StackSlot) slots;
    VECTOR(Catch) catches; /* `position` is an instruction's index until the end */
    Watch *watches;        /* for each instruction */
    VECTOR(Crossing) crossings;
} Translator;

/* Gives up on malformed code. */
_Noreturn void refuse(Translator *translator, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* decode.c */
void decode(Translator *translator);

/* stack.c */
void stack_start_block(Translator *translator, int depth);
void stack_push(Translator *translator, Source source);
Source stack_pop(Translator *translator);
/* Lends the slot that is `distance` from the top, where 1 is the top. */
Source stack_peek(const Translator *translator, int distance);
void stack_swap(Translator *translator, int distance);
/* Pushes a free temporary, for a step to write. */
Target stack_push_temporary(Translator *translator);
/* Settles all but the top `keep` slots. */
void stack_settle(Translator *translator, int keep);
/* Makes the slots that borrow a variable own its value, before the variable changes. */
void stack_detach(Translator *translator, int variable);
/* The index of a StackSlot for the top of the stack, or -1. */
int32_t stack_record(Translator *translator);

/* emit.c. A step is valid until the next is emitted. */
void *emit_step(Translator *translator, StepKind kind, Source left, Source right);
ListStep *emit_list(Translator *translator, StepKind kind, int count);
Step *emit_sized(Translator *translator, StepKind kind, size_t size);
/* Records the site of a list step, once it has popped its items. */
void emit_site(Translator *translator, const void *step);
void emit_move(Translator *translator, Target target, Source source);
/* Makes a step jump to an instruction, which the settled stack reaches with `depth` slots. */
void emit_link(Translator *translator, const void *step, int destination, int depth);
void reach_block(Translator *translator, int instruction, int depth);
/* Where a result goes: into the variable that the next instruction stores, nowhere if it pops, or
 * else on the stack. */
Target result_target(Translator *translator);
/* The same for one of several results. */
Target fused_target(Translator *translator);

/* watches.c */
void plan_watches(Translator *translator);
void translate_watched(Translator *translator, const Decoded *instruction);
/* The next step can be left for this instruction, with the stack as it is. */
void note_crossing(Translator *translator, int instruction, bool is_label);
void note_crossing_after_result(Translator *translator, int instruction, Target target);
Crossings *pack_crossings(const Translator *translator);

/* instructions.c and applications.c */
void translate_instruction(Translator *translator, const Decoded *instruction);
void translate_application(Translator *translator, const Decoded *instruction);

static inline Source constant_source(size_t index) {
    return (Source)(offsetof(Routine, constants) + index * sizeof(Value)) | SOURCE_CONSTANT;
}

Source name_source(const Translator *translator, uint32_t index);

/* The next instruction, if it can be fused with the current one and has this opcode. */
static inline const Decoded *following(const Translator *translator, Opcode opcode) {
    const Decoded *next = &translator->instructions[translator->next];
    return next->opcode == opcode && !next->starts_block && !translator->watches ? next : NULL;
}
