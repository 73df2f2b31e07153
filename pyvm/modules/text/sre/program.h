/* A pattern as the matcher runs it: flat instructions, each of which knows the characters that it
 * can succeed on, so that most choices are settled without a backtracking entry. */
#pragma once

#include "pyvm/modules/text/sre/charset.h"

/* What stands at a position: a narrow character, any wider one, or the end. */
enum { SYMBOL_WIDE = NARROW_COUNT, SYMBOL_END, SYMBOL_COUNT };

typedef struct Symbols {
    uint64_t words[(SYMBOL_COUNT + 63) / 64];
} Symbols;

static ALWAYS_INLINE bool symbols_have(const Symbols *symbols, uint32_t symbol) {
    return symbols->words[symbol / 64] >> symbol % 64 & 1;
}

typedef enum {
    STEP_SUCCEED,
    STEP_FAIL,
    STEP_CHARACTER, /* `least` is the character */
    STEP_STRING,    /* `characters`, of which there are `least` */
    STEP_SET,
    /* From `least` to `most` characters of `set`. */
    STEP_GREEDY_RUN,
    STEP_POSSESSIVE_RUN,
    STEP_LAZY_RUN,

    STEP_AT_START,
    STEP_AT_LINE_START,
    STEP_AT_END,
    STEP_AT_LAST_LINE_END,
    STEP_AT_LINE_END,
    STEP_AT_BOUNDARY, /* `set` is the word characters */
    STEP_AT_NON_BOUNDARY,

    STEP_JUMP,
    /* A choice between the next instruction and `target`, named for the one it prefers. */
    STEP_TRY_NEXT,
    STEP_TRY_TARGET,
    STEP_DISPATCH, /* before `least` alternatives: `jumps` has the first that suits each symbol */

    STEP_MARK,
    STEP_BACKREFERENCE, /* `slot` is the group's first mark, and `least` a Folding */
    STEP_IF_GROUP,      /* goes to `target` if the group has not matched */

    /* A counted loop keeps its count in `slot`, and where its latest round began in the next. */
    STEP_LOOP_START,
    STEP_LOOP_ROUND,
    STEP_GREEDY_LOOP,
    STEP_LAZY_LOOP,

    /* An atomic part keeps the depth of the stack in `slot`, and its position in the next. Leaving
     * drops the choices made within it. A lookaround's `target` is what follows it. */
    STEP_ENTER,
    STEP_LEAVE,
    STEP_LEAVE_AND_REWIND,
    STEP_BACK, /* by `least` characters */
} StepKind;

typedef struct Step {
    StepKind kind;
    int32_t target; /* relative to this instruction */
    uint32_t slot, least, most;
    union {
        CharSet *set;
        uint32_t *characters;
        int32_t *jumps;
    };
    Symbols viable; /* on any other symbol, matching from here must fail */
} Step;

typedef struct Program {
    Step *steps;
    uint32_t step_count;
    uint32_t slot_count; /* two marks for each group come first */
    bool uses_locale, uses_groups;

    /* For searching. */
    ssize_t shortest;    /* no match has fewer characters */
    const Step *leading; /* the first instruction that is not a mark */
    bool can_start[SYMBOL_COUNT];
    int only_start; /* the one narrow character that a match starts with, or -1 */
} Program;

/* The code must outlive the program. Raises RuntimeError if it is not valid. */
Program *program_translate(const uint32_t *code, size_t length, ssize_t group_count);
/* Fills in `viable`, and whatever follows from it. */
MUST_USE bool program_analyze(Program *program);
/* Accepts NULL. */
void program_free(Program *program);
