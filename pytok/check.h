/* Checking a token that did not come straight from the tokenizer. */
#pragma once

#include "lib/tokens/token.h"

/* Whether `text`, which is valid UTF-8, is one token of that type. */
bool token_is_well_formed(Symbol type, Text text);
