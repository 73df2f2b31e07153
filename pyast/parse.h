/* The front end in one call, from source to abstract syntax tree:
 *
 *     Diagnostics diagnostics = {.arena = arena};
 *     AstNode *module = parse_source(&diagnostics, bytes, &(ParseOptions){0});
 *
 * Top-level `await` needs no option here: the compiler is the one that refuses it. */
#pragma once

#include "lib/ast/ast.h"
#include "pyparse/parser.h"
#include "pytok/decode.h"

/* All zero means a module, in bytes, as compile() takes it. */
typedef struct ParseOptions {
    DecodeOptions decode;   /* is_text, file_name, decoder */
    GrammarOptions grammar; /* mode, barry_as_flufl, allow_incomplete_input, dont_imply_dedent */
    bool type_comments;
    int feature_version;    /* the oldest 3.x that must accept the source; 0 for any */
    int max_integer_digits; /* in a decimal literal; 0 for Python's default, negative for any */
} ParseOptions;

/* Returns a Module, Interactive, Expression or FunctionType in the arena of `diagnostics`, or NULL
 * after recording an error there. The tree may point into `source`, which must outlive it. */
AstNode *parse_source(Diagnostics *diagnostics, Text source, const ParseOptions *options);

/* Python evaluates each literal as it parses it. So those before the recorded syntax error still
 * give their warnings, and an error in one of them takes its place. */
COLD void check_earlier_literals(Diagnostics *diagnostics, const TokenList *list,
                                 const ParseOptions *options);

/* The last step alone, for a tree without errors. */
AstNode *ast_from_cst(Diagnostics *diagnostics, const Cst *tree, const ParseOptions *options);
