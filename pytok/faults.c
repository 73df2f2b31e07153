/* How the tokenizer records what it cannot read. */
#include "pytok/scanner.h"

enum { MAX_FAULTS_ON_LINE = 20 };

Span scanner_span_before(const Tokenizer *tokenizer, const char *end) {
    const Source *source = &tokenizer->list->source;
    uint32_t offset = scanner_offset(tokenizer, end);
    uint32_t line = source_line_at(source, offset);
    int column = source_column(source, line, offset);
    return (Span){(int)line, column, (int)line, column};
}

static Diagnostic unclosed_bracket(const Tokenizer *tokenizer) {
    if (tokenizer->depth == 0) return (Diagnostic){0};
    const char *bracket = tokenizer->text + tokenizer->brackets[tokenizer->depth - 1];
    Diagnostic error = {DIAGNOSTIC_SYNTAX_ERROR,
                        text_format(tokenizer->arena, "'%c' was never closed", *bracket),
                        scanner_span_before(tokenizer, bracket + 1)};
    error.span.end_column = 0;
    source_quote_line(&tokenizer->list->source, tokenizer->arena, &error, false);
    return error;
}

/* Each fault quotes its line, so a line of garbage must not have one for every character. */
static void skip_line_if_hopeless(Tokenizer *tokenizer) {
    size_t count = tokenizer->list->faults.count;
    uint32_t line_start = source_line_start(&tokenizer->list->source, tokenizer->line);
    if (count < MAX_FAULTS_ON_LINE ||
        tokenizer->list->faults.items[count - MAX_FAULTS_ON_LINE].offset < line_start)
        return;
    while (tokenizer->cursor < tokenizer->limit && !is_line_end(*tokenizer->cursor))
        tokenizer->cursor++;
}

static bool record(Tokenizer *tokenizer, TokenFaultKind kind, Diagnostic error) {
    skip_line_if_hopeless(tokenizer);
    scanner_emit_clipped(tokenizer, TOKEN_ERRORTOKEN);
    TokenFault fault = {
        .kind = kind,
        .error = error,
        .offset = tokenizer->list->tokens.items[tokenizer->list->tokens.count - 1].start,
        .is_in_fstring = tokenizer->fstring_depth > 0,
        .unclosed = tokenizer->options.tolerant ? (Diagnostic){0} : unclosed_bracket(tokenizer)};
    VECTOR_PUSH(tokenizer->arena, &tokenizer->list->faults, fault);
    scanner_start_token(tokenizer, tokenizer->cursor);
    if (!tokenizer->options.tolerant) {
        scanner_emit_clipped(tokenizer, TOKEN_ENDMARKER);
        tokenizer->is_done = true;
    }
    return false;
}

bool scanner_fault(Tokenizer *tokenizer, TokenFaultKind kind, DiagnosticType type, Span span,
                   const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic error = {type, text_format_list(tokenizer->arena, format, arguments), span};
    va_end(arguments);
    bool quotes_line_end = kind == FAULT_LAYOUT || kind == FAULT_END_OF_INPUT;
    source_quote_line(&tokenizer->list->source, tokenizer->arena, &error,
                      quotes_line_end && !scanner_at_fragment_end(tokenizer));
    return record(tokenizer, kind, error);
}

bool scanner_fault_at_end(Tokenizer *tokenizer) {
    if (tokenizer->depth > 0)
        return record(tokenizer, FAULT_END_OF_INPUT, unclosed_bracket(tokenizer));
    Span span = scanner_span_before(tokenizer, tokenizer->limit - 1);
    span.column++;
    span.end_column = -1;
    return scanner_fault(tokenizer, FAULT_END_OF_INPUT, DIAGNOSTIC_SYNTAX_ERROR, span,
                         "unexpected EOF while parsing");
}

bool scanner_warn(Tokenizer *tokenizer, const char *message) {
    Diagnostics sink = *tokenizer->diagnostics;
    diagnostics_clear(&sink);
    Span span = scanner_span_before(tokenizer, tokenizer->cursor);
    return diagnostics_warn(&sink, DIAGNOSTIC_SYNTAX_WARNING, span, "%s", message) ||
           SCANNER_REFUSE(tokenizer, "%s", message);
}
