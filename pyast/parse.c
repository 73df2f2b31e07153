/* The roots of abstract trees, the converter's errors, and the front end's stages in a row. */
#include "lib/unicode/utf8.h"
#include "pyast/converter.h"
#include "pytok/tokenizer.h"

AstNode *conversion_error(Converter *c, DiagnosticType type, Span span, const char *format, ...) {
    if (!c->failed) {
        va_list arguments;
        va_start(arguments, format);
        diagnostics_error_list(c->diagnostics, type, span, format, arguments);
        va_end(arguments);
        if (span.line > 0) source_quote_line(c->source, c->arena, c->diagnostics->last_error, true);
    }
    c->failed = true;
    return ast_constant(c->arena, (AstSpan){0}, constant_none(), (Text){0});
}

AstNode *refuse_depth(Converter *c) {
    return conversion_error(c, DIAGNOSTIC_RECURSION_ERROR, NO_SPAN,
                            "maximum recursion depth exceeded during ast construction");
}

void refuse_feature(Converter *c, const CstNode *node, int version, const char *subject) {
    const Token *first = cst_first_token(node);
    conversion_error(c, DIAGNOSTIC_SYNTAX_ERROR, source_span(c->source, first->start, first->end),
                     "%s only supported in Python 3.%d and greater", subject, version);
}

static AstList convert_type_ignores(Converter *c, const TokenList *tokens) {
    AstList ignores = list_with_room(c, tokens->type_ignores.count);
    for (size_t i = 0; i < tokens->type_ignores.count; i++) {
        const Token *tag = &tokens->type_ignores.items[i];
        list_add(&ignores, ast_type_ignore(c->arena, (int)tag->line, token_text(c->source, tag)));
    }
    return ignores;
}

/* The stars of a signature leave no trace. */
static AstNode *convert_func_type(Converter *c, const CstNode *node) {
    Children items = children_of(&node->children[1], RULE_TYPELIST);
    AstList types = list_with_room(c, items.count);
    for (size_t i = 0; i < items.count; i++) {
        Symbol symbol = items.items[i]->symbol;
        if (symbol == TOKEN_ELLIPSIS || !symbol_is_operator(symbol))
            list_add(&types, convert_expression(c, items.items[i]));
    }
    return ast_function_type(c->arena, types, convert_expression(c, cst_last_child(node)));
}

static AstNode *convert_root(Converter *c, const Cst *tree) {
    const CstNode *root = tree->root;
    switch (root->symbol) {
    case RULE_EVAL_INPUT: return ast_expression(c->arena, convert_expression(c, root->children[0]));
    case RULE_SINGLE_INPUT: return ast_interactive(c->arena, convert_block(c, root));
    case RULE_FUNC_TYPE_INPUT: return convert_func_type(c, root->children[0]);
    default:
        return ast_module(c->arena, convert_block(c, root), convert_type_ignores(c, tree->tokens));
    }
}

AstNode *ast_from_cst(Diagnostics *diagnostics, const Cst *tree, const ParseOptions *options) {
    Converter c = {diagnostics->arena, diagnostics, &tree->tokens->source, options};
    AstNode *root = convert_root(&c, tree);
    return c.failed ? NULL : root;
}

/* Python evaluates each literal as it parses it. So those before a syntax error still give their
 * warnings, and an error in one of them comes first. */
COLD static void check_earlier_literals(Diagnostics *diagnostics, const TokenList *list,
                                        const ParseOptions *options) {
    const Source *source = &list->source;
    Span error = diagnostics->error->span;
    if (error.line <= 0) return;
    size_t end = source_line_start(source, error.line) +
                 utf8_offset(source_line(source, error.line),
                             error.column > 0 ? (size_t)error.column : SIZE_MAX);
    Diagnostics earlier = *diagnostics;
    diagnostics_clear(&earlier);
    Converter c = {diagnostics->arena, &earlier, source, options};
    for (size_t i = 0; i < list->tokens.count && list->tokens.items[i].start < end; i++) {
        const Token *token = &list->tokens.items[i];
        if (token->symbol == TOKEN_STRING) convert_strings(&c, cst_leaf(token));
    }
    if (c.failed) *diagnostics = earlier;
}

AstNode *parse_source(Diagnostics *diagnostics, Text source, const ParseOptions *options) {
    TokenList tokens = {0};
    if (!source_decode(diagnostics, source, &options->decode, &tokens.source)) return NULL;
    tokenize_all(diagnostics, &tokens,
                 &(TokenizerOptions){.type_comments = options->type_comments,
                                     .is_fragment = options->grammar.mode != PARSE_EXEC});
    const Cst *tree = cst_parse(diagnostics, &tokens, &options->grammar);
    if (!diagnostics->error) return ast_from_cst(diagnostics, tree, options);
    check_earlier_literals(diagnostics, &tokens, options);
    return NULL;
}
