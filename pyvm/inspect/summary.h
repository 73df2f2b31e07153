/* Short descriptions that are made without running any of the program's code. */
#pragma once

#include "lib/code/instruction.h"
#include "pyvm/objects/functions/code.h"

/* Like repr() for the built-in types, but cut short; `<Point>` for an instance of a class. */
void summarize_value(Buffer *out, Value value);

/* The instruction whose opcode is at a word of loaded code. */
Instruction code_instruction_at(const Code *code, int word);
/* What its argument means, much as `dis` has it; or nothing. */
void summarize_argument(Buffer *out, const Code *code, Instruction instruction);
/* The columns of its line and offset. */
void summarize_position(Buffer *out, const Code *code, Instruction instruction);
