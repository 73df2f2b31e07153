/* How the tokenizer records what it cannot read. */
#include "pytok/scanner.h"

enum { MAX_FAULTS_ON_LINE = 20 };

Span scanner_span_before(const Tokenizer *t, const char *end) {
    const Source *source = &t->list->source;
    uint32_t offset = scanner_offset(t, end);
    uint32_t line = source_line_at(source, offset);
    int column = source_column(source, line, offset);
    return (Span){(int)line, column, (int)line, column};
}

static Diagnostic unclosed_bracket(const Tokenizer *t) {
    if (t->depth == 0) return (Diagnostic){0};
    const char *bracket = t->text + t->brackets[t->depth - 1];
    Diagnostic error = {DIAGNOSTIC_SYNTAX_ERROR,
                        text_format(t->arena, "'%c' was never closed", *bracket),
                        scanner_span_before(t, bracket + 1)};
    error.span.end_column = 0;
    source_quote_line(&t->list->source, t->arena, &error, false);
    return error;
}

/* Each fault quotes its line, so a line of garbage must not have one for every character. */
static void skip_line_if_hopeless(Tokenizer *t) {
    size_t count = t->list->faults.count;
    uint32_t line_start = source_line_start(&t->list->source, t->line);
    if (count < MAX_FAULTS_ON_LINE ||
        t->list->faults.items[count - MAX_FAULTS_ON_LINE].offset < line_start)
        return;
    while (t->cursor < t->limit && !is_line_end(*t->cursor))
        t->cursor++;
}

static bool record(Tokenizer *t, TokenFaultKind kind, Diagnostic error) {
    skip_line_if_hopeless(t);
    scanner_emit_clipped(t, TOKEN_ERRORTOKEN);
    TokenFault fault = {.kind = kind,
                        .error = error,
                        .offset = t->list->tokens.items[t->list->tokens.count - 1].start,
                        .is_in_fstring = t->fstring_depth > 0,
                        .unclosed = t->options.tolerant ? (Diagnostic){0} : unclosed_bracket(t)};
    VECTOR_PUSH(t->arena, &t->list->faults, fault);
    scanner_start_token(t, t->cursor);
    if (!t->options.tolerant) {
        scanner_emit_clipped(t, TOKEN_ENDMARKER);
        t->is_done = true;
    }
    return false;
}

bool scanner_fault(Tokenizer *t, TokenFaultKind kind, DiagnosticType type, Span span,
                   const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic error = {type, text_format_list(t->arena, format, arguments), span};
    va_end(arguments);
    bool quotes_line_end = kind == FAULT_LAYOUT || kind == FAULT_END_OF_INPUT;
    source_quote_line(&t->list->source, t->arena, &error,
                      quotes_line_end && !scanner_at_fragment_end(t));
    return record(t, kind, error);
}

bool scanner_fault_at_end(Tokenizer *t) {
    if (t->depth > 0) return record(t, FAULT_END_OF_INPUT, unclosed_bracket(t));
    Span span = scanner_span_before(t, t->limit - 1);
    span.column++;
    span.end_column = -1;
    return scanner_fault(t, FAULT_END_OF_INPUT, DIAGNOSTIC_SYNTAX_ERROR, span,
                         "unexpected EOF while parsing");
}

bool scanner_warn(Tokenizer *t, const char *message) {
    Diagnostics sink = *t->diagnostics;
    diagnostics_clear(&sink);
    Span span = scanner_span_before(t, t->cursor);
    return diagnostics_warn(&sink, DIAGNOSTIC_SYNTAX_WARNING, span, "%s", message) ||
           SCANNER_REFUSE(t, "%s", message);
}
