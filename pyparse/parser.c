/* The four kinds of input. Each root ends with the ENDMARKER, whose prefix ends the text. */
#include "pyparse/errors.h"

/* file_input: stmt* ENDMARKER */
static bool parse_file_input(Parser *parser) {
    while (!at(parser, TOKEN_ENDMARKER)) {
        Mark start = mark(parser);
        if (!parse_statement(parser)) return false;
        if (parser->token == start.token) { /* a tolerant run, at a DEDENT that closes nothing */
            take(parser);
            wrap(parser, start, RULE_ERROR);
        }
    }
    return true;
}

/* A last line that lacks its end and holds no token. Python does not see it as blank. */
static Text unfinished_blank_line(const Parser *parser) {
    const Source *source = parser->source;
    if (!parser_lacks_line_end(parser) || source->text.length == 0) return TEXT("");
    Text line = source_line(source, source_line_at(source, source->text.length - 1));
    const Token *last = &parser->list->tokens.items[parser->list->tokens.count - 1];
    while (last > parser->list->tokens.items && last->start == last->end)
        last--;
    bool holds_token = last->start < last->end && source->text.data + last->end > line.data;
    return holds_token ? TEXT("") : line;
}

static bool check_no_trailing_indent(Parser *parser) {
    Text line = unfinished_blank_line(parser);
    if (line.length == 0 || memchr(line.data, '#', line.length) || text_ends_with(line, TEXT("\f")))
        return true;
    return parser_raise(parser, DIAGNOSTIC_INDENTATION_ERROR, span_of_furthest(parser),
                        "unexpected indent");
}

static bool parse_end_of_expression(Parser *parser) {
    take_if(parser, TOKEN_NEWLINE);
    return at(parser, TOKEN_ENDMARKER) && check_no_trailing_indent(parser);
}

/* eval_input: testlist [NEWLINE] ENDMARKER */
static bool parse_eval_input(Parser *parser) {
    if (at(parser, TOKEN_ENDMARKER)) check_no_trailing_indent(parser);
    return parse_items(parser, RULE_TESTLIST, parse_test) && parse_end_of_expression(parser);
}

/* typelist: plain types, then perhaps one with a star, then perhaps one with two */
static bool parse_typelist(Parser *parser) {
    Mark start = mark(parser);
    int most_stars = 0;
    bool matched;
    do {
        int stars = at(parser, TOKEN_STAR) ? 1 : at(parser, TOKEN_DOUBLESTAR) ? 2 : 0;
        matched = (stars > most_stars ? take(parser) : most_stars == 0) && parse_test(parser);
        most_stars = stars;
    } while (matched && take_if(parser, TOKEN_COMMA));
    return finish(parser, start, RULE_TYPELIST, matched);
}

/* func_type_input: func_type [NEWLINE] ENDMARKER
 * func_type: '(' [typelist] ')' '->' test */
static bool parse_func_type_input(Parser *parser) {
    Mark start = mark(parser);
    bool matched =
        take_if(parser, TOKEN_LPAR) && (at(parser, TOKEN_RPAR) || parse_typelist(parser)) &&
        take_if(parser, TOKEN_RPAR) && take_if(parser, TOKEN_RARROW) && parse_test(parser);
    return finish(parser, start, RULE_FUNC_TYPE, matched) && parse_end_of_expression(parser);
}

/* Puts the rest of the input, from `start` on, in an `error` node if the run is tolerant. */
static bool give_up(Parser *parser, Mark start, Rule *rule) {
    step_back(parser, start);
    if (!parser_report(parser, rule)) return false;
    while (!at(parser, TOKEN_ENDMARKER))
        take(parser);
    if (parser->top > start.top) wrap(parser, start, RULE_ERROR);
    return true;
}

static bool parse_whole(Parser *parser, Rule *rule) {
    Mark start = mark(parser);
    return (rule(parser) && !parser->stopped) || give_up(parser, start, rule);
}

/* At the prompt, a compound statement is over only when a line has ended after it. */
static bool is_compound_closed(const Parser *parser) {
    if (!parser_lacks_line_end(parser)) return true;
    bool ends_in_block = parser->token[-1].symbol == TOKEN_DEDENT;
    Text blank_line = unfinished_blank_line(parser);
    if (blank_line.length > 0)
        return !ends_in_block && memchr(blank_line.data, '#', blank_line.length);
    return ends_in_block && !parser->options.dont_imply_dedent;
}

/* single_input: (simple_stmt | compound_stmt) ENDMARKER */
static bool parse_single_input(Parser *parser) {
    if (at(parser, TOKEN_ENDMARKER)) {
        check_no_trailing_indent(parser);
        return give_up(parser, mark(parser), NULL);
    }
    if (!parse_statement(parser)) return false;
    bool is_simple =
        parser->token > parser->list->tokens.items && last_node(parser)->symbol == RULE_SIMPLE_STMT;
    if (at(parser, TOKEN_ENDMARKER) && (is_simple || is_compound_closed(parser))) return true;
    if (!is_simple) return give_up(parser, mark(parser), NULL);
    Mark end = mark(parser);
    parser->options.allow_incomplete_input = false;
    parser->is_error_final = true;
    parser->furthest = --parser->token;
    RAISE(parser, span_of_furthest(parser),
          "multiple statements found while compiling a single statement");
    return give_up(parser, end, NULL);
}

static bool parse_input(Parser *parser) {
    switch (parser->options.mode) {
    case PARSE_EVAL: return parse_whole(parser, parse_eval_input);
    case PARSE_FUNC_TYPE: return parse_whole(parser, parse_func_type_input);
    case PARSE_SINGLE: return parse_single_input(parser);
    default: return parse_file_input(parser);
    }
}

const Cst *cst_parse(Diagnostics *diagnostics, const TokenList *tokens,
                     const GrammarOptions *options) {
    static const Symbol roots[] = {[PARSE_EXEC] = RULE_FILE_INPUT,
                                   [PARSE_EVAL] = RULE_EVAL_INPUT,
                                   [PARSE_SINGLE] = RULE_SINGLE_INPUT,
                                   [PARSE_FUNC_TYPE] = RULE_FUNC_TYPE_INPUT};
    Arena *arena = diagnostics->arena;
    /* Each node on the stack has a token of its own, so it cannot overflow. */
    Parser parser = {.token = tokens->tokens.items,
                     .top = arena_allocate(arena, tokens->tokens.count * sizeof(CstNode *)),
                     .furthest = tokens->tokens.items,
                     .arena = arena,
                     .diagnostics = diagnostics,
                     .list = tokens,
                     .source = &tokens->source,
                     .options = *options};
    Mark start = mark(&parser);
    if (!parse_input(&parser)) return NULL;
    take(&parser);
    if (parser.top == start.top + 1 && diagnostics->error)
        wrap(&parser, start, RULE_ERROR); /* no other token to blame */
    wrap(&parser, start, roots[options->mode]);
    Cst tree = {tokens, last_node(&parser), .has_errors = diagnostics->error != NULL};
    return arena_copy(arena, &tree, sizeof tree);
}
