/* Raising and reporting errors. The places of layout tokens are odd because Python's are, and
 * programs that read SyntaxError.offset rely on them. */
#include "pyparse/errors.h"

static bool is_fragment(const Parser *parser) {
    return parser->options.mode != PARSE_EXEC;
}

bool parser_lacks_line_end(const Parser *parser) {
    Text text = parser->source->text;
    return is_fragment(parser) && !text_ends_with(text, TEXT("\n")) &&
           !text_ends_with(text, TEXT("\r"));
}

/* Whether the token stands for the end of the text. */
static bool is_past_text(const Parser *parser, const Token *token) {
    if (token->start < parser->source->text.length) return false;
    return token->symbol == TOKEN_ENDMARKER || token->symbol == TOKEN_DEDENT ||
           (token->symbol == TOKEN_NEWLINE && is_fragment(parser));
}

static Span span_of_text_end(const Parser *parser) {
    const Source *source = parser->source;
    if (source->text.length == 0) return (Span){0, 0, 0, -1};
    uint32_t line = source_line_at(source, source->text.length - 1);
    Text text = text_without_line_end(source_line(source, line));
    int column = source_column(source, line, source_line_start(source, line) + text.length);
    return (Span){(int)line, column + !parser_lacks_line_end(parser), (int)line, -1};
}

/* A NEWLINE takes in the comment before it. */
static Span span_of_newline(const Parser *parser, const Token *token) {
    uint32_t start = token > parser->list->tokens.items ? token[-1].end : 0;
    const char *comment = memchr(parser->source->text.data + start, '#', token->start - start);
    Span span = source_span(
        parser->source, comment ? comment - parser->source->text.data : token->start, token->start);
    span.end_column++;
    return span;
}

static bool has_no_place(const Parser *parser, const Token *token) {
    return token->symbol == TOKEN_INDENT || token->symbol == TOKEN_DEDENT ||
           is_past_text(parser, token);
}

Span span_of_token(const Parser *parser, const Token *token) {
    if (has_no_place(parser, token)) {
        int line = is_past_text(parser, token) ? span_of_text_end(parser).line : (int)token->line;
        return (Span){line, 0, line, 0};
    }
    if (token->symbol == TOKEN_NEWLINE) return span_of_newline(parser, token);
    return source_span(parser->source, token->start, token->end);
}

Span span_of_range(const Parser *parser, const CstNode *first, const CstNode *last) {
    Span start = span_of_token(parser, cst_first_token(without_parentheses(first)));
    Span end = span_of_token(parser, cst_last_token(without_parentheses(last)));
    return (Span){start.line, start.column, end.end_line, end.end_column};
}

static const Token *furthest_token(const Parser *parser) {
    return parser->token > parser->furthest && !parser->stopped ? parser->token : parser->furthest;
}

Span span_of_furthest(const Parser *parser) {
    const Token *token = furthest_token(parser);
    if (is_past_text(parser, token)) return span_of_text_end(parser);
    if (!has_no_place(parser, token)) return span_of_token(parser, token);
    int line = (int)token->line;
    return (Span){line, source_column(parser->source, token->line, token->end), line, -1};
}

Span span_to_furthest(const Parser *parser, const CstNode *first) {
    Span start = span_of(parser, first), end = span_of_furthest(parser);
    return (Span){start.line, start.column, end.end_line,
                  end.end_column < 0 ? end.column : end.end_column - 1};
}

bool parser_raise(Parser *parser, DiagnosticType type, Span span, const char *format, ...) {
    if (parser->stopped) return false;
    va_list arguments;
    va_start(arguments, format);
    parser->error = (Diagnostic){type, text_format_list(parser->arena, format, arguments), span};
    va_end(arguments);
    parser->furthest = furthest_token(parser);
    parser->stopped = true;
    if (type != DIAGNOSTIC_MEMORY_ERROR) {
        Span last = span_of_furthest(parser);
        bool is_cut =
            parser_lacks_line_end(parser) && last.end_line == span_of_text_end(parser).line;
        source_quote_line(parser->source, parser->arena, &parser->error,
                          span.line > 0 && span.line == last.end_line && !is_cut);
    }
    return false;
}

bool refuse_nesting(Parser *parser) {
    parser->is_error_final |= !parser->stopped;
    return parser_raise(parser, DIAGNOSTIC_MEMORY_ERROR, NO_SPAN,
                        "Parser stack overflowed - Python source too complex to parse");
}

bool quietly(Parser *parser, Rule *rule) {
    Pass outer = parser->pass;
    parser->pass = PASS_QUIET;
    bool matched = rule(parser);
    parser->pass = outer;
    return matched;
}

typedef struct Memo {
    const CstNode *node; /* NULL if the rule failed */
    const Token *end;    /* NULL if the rule has not been tried */
} Memo;

static Memo *memos_at(const Parser *parser, const Token *token) {
    return &parser->memos[(token - parser->list->tokens.items) * MEMO_SLOT_COUNT];
}

void forget_ahead(Parser *parser) {
    for (Memo *memo = memos_at(parser, parser->token);
         memo < memos_at(parser, furthest_token(parser) + 1); memo++)
        *memo = (Memo){0};
}

bool remembered(Parser *parser, MemoSlot slot, Rule *rule) {
    if (parser->stopped) return false;
    Memo *memo = &memos_at(parser, parser->token)[slot];
    if (!memo->end) {
        bool matched = nested(parser, rule);
        *memo = (Memo){matched ? last_node(parser) : NULL, parser->token};
        return matched;
    }
    if (!memo->node) return false;
    *parser->top++ = memo->node;
    parser->token = memo->end;
    return true;
}

static void explain_failure(Parser *parser, Rule *rule) {
    if (!parser->memos)
        parser->memos =
            ARENA_ARRAY(parser->arena, Memo, parser->list->tokens.count * MEMO_SLOT_COUNT);
    parser->pass = PASS_EXPLAIN;
    look_for(parser, rule);
    parser->pass = PASS_FAST;
}

/* Tokens that were read from JSON have no faults. */
static const TokenFault *fault_of(const Parser *parser, const Token *token) {
    if (token->symbol != TOKEN_ERRORTOKEN) return NULL;
    size_t low = 0, high = parser->list->faults.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (parser->list->faults.items[middle].offset < token->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < parser->list->faults.count ? &parser->list->faults.items[low] : NULL;
}

/* Whether more text could have made a difference to this token. */
static bool ran_out_of_text(const Parser *parser, const Token *token) {
    const TokenFault *fault = fault_of(parser, token);
    if (fault) return fault->kind == FAULT_END_OF_INPUT || fault->kind == FAULT_END_IN_STRING;
    if (is_past_text(parser, token)) return true;
    bool is_closed = token->symbol == TOKEN_STRING || token->symbol == TOKEN_FSTRING_END;
    return !is_closed && token->end == parser->source->text.length && parser_lacks_line_end(parser);
}

/* A malformed token later in the file is reported in place of the parser's error, and so is an
 * earlier line's bracket that never closes. */
static const Diagnostic *prefer_later_fault(const Parser *parser) {
    if (parser->list->faults.count == 0 || parser->is_error_final) return &parser->error;
    const TokenFault *fault = &parser->list->faults.items[0];
    if (fault->is_in_fstring) return &parser->error;
    if (fault->kind == FAULT_MALFORMED || fault->kind == FAULT_END_IN_STRING) return &fault->error;
    int opened = fault->unclosed.span.line;
    return opened > 0 && (int)parser->furthest->line > opened ? &fault->unclosed : &parser->error;
}

/* A tolerant run looks no further than the line. */
static const Diagnostic *prefer_fault_on_line(const Parser *parser) {
    const Token *token = parser->furthest;
    while (token->symbol != TOKEN_ERRORTOKEN && token->symbol != TOKEN_NEWLINE &&
           token->symbol != TOKEN_ENDMARKER && token->symbol != TOKEN_DEDENT)
        token++;
    const TokenFault *fault =
        parser->token == parser->furthest && parser->stopped ? NULL : fault_of(parser, token);
    return fault ? &fault->error : &parser->error;
}

static const Diagnostic *choose_error(Parser *parser, Rule *rule) {
    const Token *stuck = parser->furthest = furthest_token(parser);
    if (parser->options.allow_incomplete_input && ran_out_of_text(parser, stuck)) {
        parser->stopped = false;
        const TokenFault *cut = fault_of(parser, stuck);
        Span span = cut ? span_of_text_end(parser) : span_of_furthest(parser);
        if (cut && cut->kind == FAULT_END_IN_STRING) span = cut->error.span, span.end_column = -1;
        parser_raise(parser, DIAGNOSTIC_INCOMPLETE_INPUT_ERROR, span, "incomplete input");
        return &parser->error;
    }
    if (rule && !parser->stopped && stuck->symbol != TOKEN_ERRORTOKEN)
        explain_failure(parser, rule);
    const TokenFault *fault = fault_of(parser, parser->furthest);
    if (fault) return &fault->error;
    bool is_layout = stuck->symbol == TOKEN_INDENT || stuck->symbol == TOKEN_DEDENT;
    if (!parser->stopped && is_layout) {
        parser_raise(parser, DIAGNOSTIC_INDENTATION_ERROR, span_of_furthest(parser),
                     "unexpected %s", stuck->symbol == TOKEN_INDENT ? "indent" : "unindent");
        return &parser->error;
    }
    RAISE(parser, span_of_token(parser, stuck), "invalid syntax");
    return parser->options.tolerant ? prefer_fault_on_line(parser) : prefer_later_fault(parser);
}

static bool repeats_last_error(const Parser *parser, const Diagnostic *error) {
    const Diagnostic *last = parser->diagnostics->last_error;
    return last && last->span.line == error->span.line && text_equal(last->message, error->message);
}

bool parser_report(Parser *parser, Rule *rule) {
    const Diagnostic *error = choose_error(parser, rule);
    if (!repeats_last_error(parser, error)) source_report(parser->diagnostics, error);
    parser->stopped = !parser->options.tolerant;
    parser->furthest = parser->token;
    return parser->options.tolerant;
}
