/* Raising errors, and choosing between the parser's own and the faults that the tokenizer left. */
#include "pyparse/errors.h"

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

static void raise_incomplete_input(Parser *parser, const Token *stuck) {
    parser->stopped = false;
    const TokenFault *cut = fault_of(parser, stuck);
    Span span = cut ? span_of_text_end(parser) : span_of_furthest(parser);
    if (cut && cut->kind == FAULT_END_IN_STRING) {
        span = cut->error.span;
        span.end_column = -1;
    }
    parser_raise(parser, DIAGNOSTIC_INCOMPLETE_INPUT_ERROR, span, "incomplete input");
}

static const Diagnostic *choose_error(Parser *parser, Rule *rule) {
    const Token *stuck = parser->furthest = furthest_token(parser);
    if (parser->options.allow_incomplete_input && ran_out_of_text(parser, stuck)) {
        raise_incomplete_input(parser, stuck);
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
