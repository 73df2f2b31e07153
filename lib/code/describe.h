/* Putting names to the numbers in bytecode. These take malformed code without harm. */
#pragma once

#include "lib/code/instruction.h"
#include "lib/code/unit.h"

/* The places that jumps and the exception table name, numbered from 1 in order. */
typedef struct Labels {
    int *of_word; /* 0 for none; has an item for the end of the code too */
    int word_count, count;
} Labels;

Labels code_labels(Arena *arena, const CodeUnit *code);

/* 0 if `word` has no label or is outside the code. */
static inline int label_at(const Labels *labels, int64_t word) {
    return word >= 0 && word <= labels->word_count ? labels->of_word[word] : 0;
}

/* Appends what the argument means, as `dis` shows it in brackets; or nothing. */
void instruction_describe(Buffer *out, const CodeUnit *code, const Labels *labels,
                          Instruction instruction);
