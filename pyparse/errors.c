/* Raising and reporting errors. The places of layout tokens are odd because Python's are, and
 * programs that read SyntaxError.offset rely on them. */
#include "pyparse/errors.h"

static bool is_fragment(const Parser *p) {
    return p->options.mode != PARSE_EXEC;
}

bool parser_lacks_line_end(const Parser *p) {
    Text text = p->source->text;
    return is_fragment(p) && !text_ends_with(text, TEXT("\n")) && !text_ends_with(text, TEXT("\r"));
}

/* Whether the token stands for the end of the text. */
static bool is_past_text(const Parser *p, const Token *token) {
    if (token->start < p->source->text.length) return false;
    return token->symbol == TOKEN_ENDMARKER || token->symbol == TOKEN_DEDENT ||
           (token->symbol == TOKEN_NEWLINE && is_fragment(p));
}

static Span span_of_text_end(const Parser *p) {
    const Source *source = p->source;
    if (source->text.length == 0) return (Span){0, 0, 0, -1};
    uint32_t line = source_line_at(source, source->text.length - 1);
    Text text = source_line(source, line);
    while (text_ends_with(text, TEXT("\n")) || text_ends_with(text, TEXT("\r")))
        text.length--;
    int column = source_column(source, line, source_line_start(source, line) + text.length);
    return (Span){(int)line, column + !parser_lacks_line_end(p), (int)line, -1};
}

/* A NEWLINE takes in the comment before it. */
static Span span_of_newline(const Parser *p, const Token *token) {
    uint32_t start = token > p->list->tokens.items ? token[-1].end : 0;
    const char *comment = memchr(p->source->text.data + start, '#', token->start - start);
    Span span = source_span(p->source, comment ? comment - p->source->text.data : token->start,
                            token->start);
    span.end_column++;
    return span;
}

static bool has_no_place(const Parser *p, const Token *token) {
    return token->symbol == TOKEN_INDENT || token->symbol == TOKEN_DEDENT || is_past_text(p, token);
}

Span span_of_token(const Parser *p, const Token *token) {
    if (has_no_place(p, token)) {
        int line = is_past_text(p, token) ? span_of_text_end(p).line : (int)token->line;
        return (Span){line, 0, line, 0};
    }
    if (token->symbol == TOKEN_NEWLINE) return span_of_newline(p, token);
    return source_span(p->source, token->start, token->end);
}

Span span_of_range(const Parser *p, const CstNode *first, const CstNode *last) {
    Span start = span_of_token(p, cst_first_token(without_parentheses(first)));
    Span end = span_of_token(p, cst_last_token(without_parentheses(last)));
    return (Span){start.line, start.column, end.end_line, end.end_column};
}

static const Token *furthest_token(const Parser *p) {
    return p->token > p->furthest && !p->stopped ? p->token : p->furthest;
}

Span span_of_furthest(const Parser *p) {
    const Token *token = furthest_token(p);
    if (is_past_text(p, token)) return span_of_text_end(p);
    if (!has_no_place(p, token)) return span_of_token(p, token);
    int line = (int)token->line;
    return (Span){line, source_column(p->source, token->line, token->end), line, -1};
}

Span span_to_furthest(const Parser *p, const CstNode *first) {
    Span start = span_of(p, first), end = span_of_furthest(p);
    return (Span){start.line, start.column, end.end_line,
                  end.end_column < 0 ? end.column : end.end_column - 1};
}

bool parser_raise(Parser *p, DiagnosticType type, Span span, const char *format, ...) {
    if (p->stopped) return false;
    va_list arguments;
    va_start(arguments, format);
    p->error = (Diagnostic){type, text_format_list(p->arena, format, arguments), span};
    va_end(arguments);
    p->furthest = furthest_token(p);
    p->stopped = true;
    if (type != DIAGNOSTIC_MEMORY_ERROR) {
        Span last = span_of_furthest(p);
        bool is_cut = parser_lacks_line_end(p) && last.end_line == span_of_text_end(p).line;
        source_quote_line(p->source, p->arena, &p->error,
                          span.line > 0 && span.line == last.end_line && !is_cut);
    }
    return false;
}

bool refuse_nesting(Parser *p) {
    p->is_error_final |= !p->stopped;
    return parser_raise(p, DIAGNOSTIC_MEMORY_ERROR, NO_SPAN,
                        "Parser stack overflowed - Python source too complex to parse");
}

bool quietly(Parser *p, Rule *rule) {
    Pass outer = p->pass;
    p->pass = PASS_QUIET;
    bool matched = rule(p);
    p->pass = outer;
    return matched;
}

typedef struct Memo {
    const CstNode *node; /* NULL if the rule failed */
    const Token *end;    /* NULL if the rule has not been tried */
} Memo;

static Memo *memos_at(const Parser *p, const Token *token) {
    return &p->memos[(token - p->list->tokens.items) * MEMO_SLOT_COUNT];
}

void forget_ahead(Parser *p) {
    for (Memo *memo = memos_at(p, p->token); memo < memos_at(p, furthest_token(p) + 1); memo++)
        *memo = (Memo){0};
}

bool remembered(Parser *p, MemoSlot slot, Rule *rule) {
    if (p->stopped) return false;
    Memo *memo = &memos_at(p, p->token)[slot];
    if (!memo->end) {
        bool matched = nested(p, rule);
        *memo = (Memo){matched ? last_node(p) : NULL, p->token};
        return matched;
    }
    if (!memo->node) return false;
    *p->top++ = memo->node;
    p->token = memo->end;
    return true;
}

static void explain_failure(Parser *p, Rule *rule) {
    if (!p->memos) p->memos = ARENA_ARRAY(p->arena, Memo, p->list->tokens.count * MEMO_SLOT_COUNT);
    p->pass = PASS_EXPLAIN;
    look_for(p, rule);
    p->pass = PASS_FAST;
}

/* Tokens that were read from JSON have no faults. */
static const TokenFault *fault_of(const Parser *p, const Token *token) {
    if (token->symbol != TOKEN_ERRORTOKEN) return NULL;
    size_t low = 0, high = p->list->faults.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (p->list->faults.items[middle].offset < token->start) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < p->list->faults.count ? &p->list->faults.items[low] : NULL;
}

/* Whether more text could have made a difference to this token. */
static bool ran_out_of_text(const Parser *p, const Token *token) {
    const TokenFault *fault = fault_of(p, token);
    if (fault) return fault->kind == FAULT_END_OF_INPUT || fault->kind == FAULT_END_IN_STRING;
    if (is_past_text(p, token)) return true;
    bool is_closed = token->symbol == TOKEN_STRING || token->symbol == TOKEN_FSTRING_END;
    return !is_closed && token->end == p->source->text.length && parser_lacks_line_end(p);
}

/* A malformed token later in the file is reported in place of the parser's error, and so is an
 * earlier line's bracket that never closes. */
static const Diagnostic *prefer_later_fault(const Parser *p) {
    if (p->list->faults.count == 0 || p->is_error_final) return &p->error;
    const TokenFault *fault = &p->list->faults.items[0];
    if (fault->is_in_fstring) return &p->error;
    if (fault->kind == FAULT_MALFORMED || fault->kind == FAULT_END_IN_STRING) return &fault->error;
    int opened = fault->unclosed.span.line;
    return opened > 0 && (int)p->furthest->line > opened ? &fault->unclosed : &p->error;
}

/* A tolerant run looks no further than the line. */
static const Diagnostic *prefer_fault_on_line(const Parser *p) {
    const Token *token = p->furthest;
    while (token->symbol != TOKEN_ERRORTOKEN && token->symbol != TOKEN_NEWLINE &&
           token->symbol != TOKEN_ENDMARKER && token->symbol != TOKEN_DEDENT)
        token++;
    const TokenFault *fault = p->token == p->furthest && p->stopped ? NULL : fault_of(p, token);
    return fault ? &fault->error : &p->error;
}

static const Diagnostic *choose_error(Parser *p, Rule *rule) {
    const Token *stuck = p->furthest = furthest_token(p);
    if (p->options.allow_incomplete_input && ran_out_of_text(p, stuck)) {
        p->stopped = false;
        const TokenFault *cut = fault_of(p, stuck);
        Span span = cut ? span_of_text_end(p) : span_of_furthest(p);
        if (cut && cut->kind == FAULT_END_IN_STRING) span = cut->error.span, span.end_column = -1;
        parser_raise(p, DIAGNOSTIC_INCOMPLETE_INPUT_ERROR, span, "incomplete input");
        return &p->error;
    }
    if (rule && !p->stopped && stuck->symbol != TOKEN_ERRORTOKEN) explain_failure(p, rule);
    const TokenFault *fault = fault_of(p, p->furthest);
    if (fault) return &fault->error;
    bool is_layout = stuck->symbol == TOKEN_INDENT || stuck->symbol == TOKEN_DEDENT;
    if (!p->stopped && is_layout) {
        parser_raise(p, DIAGNOSTIC_INDENTATION_ERROR, span_of_furthest(p), "unexpected %s",
                     stuck->symbol == TOKEN_INDENT ? "indent" : "unindent");
        return &p->error;
    }
    RAISE(p, span_of_token(p, stuck), "invalid syntax");
    return p->options.tolerant ? prefer_fault_on_line(p) : prefer_later_fault(p);
}

static bool repeats_last_error(const Parser *p, const Diagnostic *error) {
    const Diagnostic *last = p->diagnostics->last_error;
    return last && last->span.line == error->span.line && text_equal(last->message, error->message);
}

bool parser_report(Parser *p, Rule *rule) {
    const Diagnostic *error = choose_error(p, rule);
    if (!repeats_last_error(p, error)) source_report(p->diagnostics, error);
    p->stopped = !p->options.tolerant;
    p->furthest = p->token;
    return p->options.tolerant;
}
