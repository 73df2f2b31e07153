/* Tokens for people, and as the file that they came from. */
#pragma once

#include "lib/output/output.h"
#include "lib/tokens/list.h"

/* As `python -m tokenize -e`. */
void tokens_write_text(Output *output, const TokenList *list);

/* The text in its own encoding again. Fails if it has a character that the encoding lacks. */
MUST_USE bool source_write_bytes(Output *output, const Source *source, Diagnostics *diagnostics);

Style token_style(const Token *token);
