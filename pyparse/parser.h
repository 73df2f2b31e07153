/* The parser: from tokens to a concrete syntax tree, or to the error that Python would give. */
#pragma once

#include "lib/cst/tree.h"

typedef enum ParseMode { PARSE_EXEC, PARSE_EVAL, PARSE_SINGLE, PARSE_FUNC_TYPE } ParseMode;

typedef struct GrammarOptions {
    ParseMode mode;
    bool tolerant;               /* wrap what does not parse in `error` nodes, and go on */
    bool barry_as_flufl;         /* `<>` instead of `!=` */
    bool allow_incomplete_input; /* running out of text is an _IncompleteInputError */
    bool dont_imply_dedent;      /* in PARSE_SINGLE, only a line end closes a block */
} GrammarOptions;

/* Parses `tokens`, which must hold no trivia and outlive the tree. Returns NULL after an error,
 * except that a tolerant run returns its tree along with its errors. */
const Cst *cst_parse(Diagnostics *diagnostics, const TokenList *tokens,
                     const GrammarOptions *options);
