/* The roots of abstract trees, the converter's errors, and the front end's stages in a row. */
#include "lib/unicode/utf8.h"
#include "pyast/converter.h"
#include "pytok/tokenizer.h"

AstNode *conversion_error(Converter *converter, DiagnosticType type, Span span, const char *format,
                          ...) {
    if (!converter->failed) {
        va_list arguments;
        va_start(arguments, format);
        diagnostics_error_list(converter->diagnostics, type, span, format, arguments);
        va_end(arguments);
        if (span.line > 0)
            source_quote_line(converter->source, converter->arena,
                              converter->diagnostics->last_error, true);
    }
    converter->failed = true;
    return ast_constant(converter->arena, (AstSpan){0}, constant_none(), (Text){0});
}

AstNode *refuse_depth(Converter *converter) {
    return conversion_error(converter, DIAGNOSTIC_RECURSION_ERROR, NO_SPAN,
                            "maximum recursion depth exceeded during ast construction");
}

void refuse_feature(Converter *converter, const CstNode *node, int version, const char *subject) {
    const Token *first = cst_first_token(node);
    conversion_error(converter, DIAGNOSTIC_SYNTAX_ERROR,
                     source_span(converter->source, first->start, first->end),
                     "%s only supported in Python 3.%d and greater", subject, version);
}

static AstList convert_type_ignores(Converter *converter, const TokenList *tokens) {
    AstList ignores = list_with_room(converter, tokens->type_ignores.count);
    for (size_t i = 0; i < tokens->type_ignores.count; i++) {
        const Token *tag = &tokens->type_ignores.items[i];
        list_add(&ignores, ast_type_ignore(converter->arena, (int)tag->line,
                                           token_text(converter->source, tag)));
    }
    return ignores;
}

/* The stars of a signature leave no trace. */
static AstNode *convert_func_type(Converter *converter, const CstNode *node) {
    Children items = children_of(&node->children[1], RULE_TYPELIST);
    AstList types = list_with_room(converter, items.count);
    for (size_t i = 0; i < items.count; i++) {
        Symbol symbol = items.items[i]->symbol;
        if (symbol == TOKEN_ELLIPSIS || !symbol_is_operator(symbol))
            list_add(&types, convert_expression(converter, items.items[i]));
    }
    return ast_function_type(converter->arena, types,
                             convert_expression(converter, cst_last_child(node)));
}

static AstNode *convert_root(Converter *converter, const Cst *tree) {
    const CstNode *root = tree->root;
    switch (root->symbol) {
    case RULE_EVAL_INPUT:
        return ast_expression(converter->arena, convert_expression(converter, root->children[0]));
    case RULE_SINGLE_INPUT:
        return ast_interactive(converter->arena, convert_block(converter, root));
    case RULE_FUNC_TYPE_INPUT: return convert_func_type(converter, root->children[0]);
    default:
        return ast_module(converter->arena, convert_block(converter, root),
                          convert_type_ignores(converter, tree->tokens));
    }
}

AstNode *ast_from_cst(Diagnostics *diagnostics, const Cst *tree, const ParseOptions *options) {
    Converter converter = {diagnostics->arena, diagnostics, &tree->tokens->source, options};
    AstNode *root = convert_root(&converter, tree);
    return converter.failed ? NULL : root;
}

void check_earlier_literals(Diagnostics *diagnostics, const TokenList *list,
                            const ParseOptions *options) {
    const Source *source = &list->source;
    Span error = diagnostics->error->span;
    if (error.line <= 0) return;
    size_t end = source_line_start(source, error.line) +
                 utf8_offset(source_line(source, error.line),
                             error.column > 0 ? (size_t)error.column : SIZE_MAX);
    Diagnostics earlier = *diagnostics;
    diagnostics_clear(&earlier);
    Converter converter = {diagnostics->arena, &earlier, source, options};
    for (size_t i = 0; i < list->tokens.count && list->tokens.items[i].start < end; i++) {
        const Token *token = &list->tokens.items[i];
        if (token->symbol == TOKEN_STRING) convert_strings(&converter, cst_leaf(token));
    }
    if (converter.failed) *diagnostics = earlier;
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
