/* The four kinds of input. Each root ends with the ENDMARKER, whose prefix is the end of the text.
 */
#include "pyparse/errors.h"

/* file_input: stmt* ENDMARKER */
static bool parse_file_input(Parser *p) {
    while (!at(p, TOKEN_ENDMARKER)) {
        Mark start = mark(p);
        if (!parse_statement(p)) return false;
        if (p->token == start.token) { /* a tolerant run, at a DEDENT that closes nothing */
            take(p);
            wrap(p, start, RULE_ERROR);
        }
    }
    return true;
}

/* A last line that lacks its end and holds no token. Python does not see it as blank. */
static Text unfinished_blank_line(const Parser *p) {
    const Source *source = p->source;
    if (!parser_lacks_line_end(p) || source->text.length == 0) return TEXT("");
    Text line = source_line(source, source_line_at(source, source->text.length - 1));
    const Token *last = &p->list->tokens.items[p->list->tokens.count - 1];
    while (last > p->list->tokens.items && last->start == last->end)
        last--;
    bool holds_token = last->start < last->end && source->text.data + last->end > line.data;
    return holds_token ? TEXT("") : line;
}

static bool check_no_trailing_indent(Parser *p) {
    Text line = unfinished_blank_line(p);
    if (line.length == 0 || memchr(line.data, '#', line.length) || text_ends_with(line, TEXT("\f")))
        return true;
    return parser_raise(p, DIAGNOSTIC_INDENTATION_ERROR, span_of_furthest(p), "unexpected indent");
}

static bool parse_end_of_expression(Parser *p) {
    take_if(p, TOKEN_NEWLINE);
    return at(p, TOKEN_ENDMARKER) && check_no_trailing_indent(p);
}

/* eval_input: testlist [NEWLINE] ENDMARKER */
static bool parse_eval_input(Parser *p) {
    if (at(p, TOKEN_ENDMARKER)) check_no_trailing_indent(p);
    return parse_items(p, RULE_TESTLIST, parse_test) && parse_end_of_expression(p);
}

/* typelist: plain types, then perhaps one with a star, then perhaps one with two */
static bool parse_typelist(Parser *p) {
    Mark start = mark(p);
    int most_stars = 0;
    bool matched;
    do {
        int stars = at(p, TOKEN_STAR) ? 1 : at(p, TOKEN_DOUBLESTAR) ? 2 : 0;
        matched = (stars > most_stars ? take(p) : most_stars == 0) && parse_test(p);
        most_stars = stars;
    } while (matched && take_if(p, TOKEN_COMMA));
    return finish(p, start, RULE_TYPELIST, matched);
}

/* func_type_input: func_type [NEWLINE] ENDMARKER
 * func_type: '(' [typelist] ')' '->' test */
static bool parse_func_type_input(Parser *p) {
    Mark start = mark(p);
    bool matched = take_if(p, TOKEN_LPAR) && (at(p, TOKEN_RPAR) || parse_typelist(p)) &&
                   take_if(p, TOKEN_RPAR) && take_if(p, TOKEN_RARROW) && parse_test(p);
    return finish(p, start, RULE_FUNC_TYPE, matched) && parse_end_of_expression(p);
}

/* Puts the rest of the input, from `start` on, in an `error` node if the run is tolerant. */
static bool give_up(Parser *p, Mark start, Rule *rule) {
    step_back(p, start);
    if (!parser_report(p, rule)) return false;
    while (!at(p, TOKEN_ENDMARKER))
        take(p);
    if (p->top > start.top) wrap(p, start, RULE_ERROR);
    return true;
}

static bool parse_whole(Parser *p, Rule *rule) {
    Mark start = mark(p);
    return (rule(p) && !p->stopped) || give_up(p, start, rule);
}

/* At the prompt, a compound statement is over only when a line has ended after it. */
static bool is_compound_closed(const Parser *p) {
    if (!parser_lacks_line_end(p)) return true;
    bool ends_in_block = p->token[-1].symbol == TOKEN_DEDENT;
    Text blank_line = unfinished_blank_line(p);
    if (blank_line.length > 0)
        return !ends_in_block && memchr(blank_line.data, '#', blank_line.length);
    return ends_in_block && !p->options.dont_imply_dedent;
}

/* single_input: (simple_stmt | compound_stmt) ENDMARKER */
static bool parse_single_input(Parser *p) {
    if (at(p, TOKEN_ENDMARKER)) {
        check_no_trailing_indent(p);
        return give_up(p, mark(p), NULL);
    }
    if (!parse_statement(p)) return false;
    bool is_simple = p->token > p->list->tokens.items && last_node(p)->symbol == RULE_SIMPLE_STMT;
    if (at(p, TOKEN_ENDMARKER) && (is_simple || is_compound_closed(p))) return true;
    if (!is_simple) return give_up(p, mark(p), NULL);
    Mark end = mark(p);
    p->options.allow_incomplete_input = false;
    p->is_error_final = true;
    p->furthest = --p->token;
    RAISE(p, span_of_furthest(p), "multiple statements found while compiling a single statement");
    return give_up(p, end, NULL);
}

static bool parse_input(Parser *p) {
    switch (p->options.mode) {
    case PARSE_EVAL: return parse_whole(p, parse_eval_input);
    case PARSE_FUNC_TYPE: return parse_whole(p, parse_func_type_input);
    case PARSE_SINGLE: return parse_single_input(p);
    default: return parse_file_input(p);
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
    Parser p = {.token = tokens->tokens.items,
                .top = arena_allocate(arena, tokens->tokens.count * sizeof(CstNode *)),
                .furthest = tokens->tokens.items,
                .arena = arena,
                .diagnostics = diagnostics,
                .list = tokens,
                .source = &tokens->source,
                .options = *options};
    Mark start = mark(&p);
    if (!parse_input(&p)) return NULL;
    take(&p);
    if (p.top == start.top + 1 && diagnostics->error)
        wrap(&p, start, RULE_ERROR); /* no other token to blame */
    wrap(&p, start, roots[options->mode]);
    Cst tree = {tokens, last_node(&p), .has_errors = diagnostics->error != NULL};
    return arena_copy(arena, &tree, sizeof tree);
}
