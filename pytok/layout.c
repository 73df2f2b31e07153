/* What lies between and around tokens: line ends, indentation and continuations. */
#include "pytok/scanner.h"

enum { TAB_WIDTH = 8 };

static void set_text(Tokenizer *tokenizer, Text text) {
    tokenizer->start = text.data + (tokenizer->start - tokenizer->text);
    tokenizer->cursor = text.data + (tokenizer->cursor - tokenizer->text);
    tokenizer->text = text.data;
    tokenizer->limit = text.data + text.length;
}

static bool read_more(Tokenizer *tokenizer) {
    Text line;
    if (!tokenizer->options.read_line ||
        !tokenizer->options.read_line(tokenizer->options.context, &line))
        return false;
    if (line.length > MAX_SOURCE_SIZE - tokenizer->storage.length)
        arena_exhausted(tokenizer->arena);
    buffer_append_text(&tokenizer->storage, line);
    size_t length = tokenizer->storage.length;
    if (!text_ends_with(line, TEXT("\n"))) buffer_append_byte(&tokenizer->storage, '\n');
    tokenizer->list->source.text = (Text){tokenizer->storage.data, length};
    set_text(tokenizer, buffer_text(&tokenizer->storage));
    return true;
}

bool scanner_begin_line(Tokenizer *tokenizer) {
    Source *source = &tokenizer->list->source;
    uint32_t offset = scanner_offset(tokenizer, tokenizer->cursor);
    if (UNLIKELY(tokenizer->line > 0 && source_line_start(source, tokenizer->line) == offset))
        return false;
    VECTOR_PUSH(tokenizer->arena, &source->line_starts, offset);
    tokenizer->line++;
    return tokenizer->cursor < tokenizer->limit || read_more(tokenizer);
}

void scanner_emit_clipped(Tokenizer *tokenizer, Symbol symbol) {
    Token *token = scanner_emit(tokenizer, symbol);
    uint32_t length = (uint32_t)tokenizer->list->source.text.length;
    if (token->start > length) token->start = length;
    if (token->end > length) token->end = length;
}

/* Only after a fault can the last logical line still be open at the end of the text. */
static bool last_line_is_open(const Tokenizer *tokenizer) {
    for (size_t i = tokenizer->list->tokens.count; i > 0; i--) {
        Symbol symbol = tokenizer->list->tokens.items[i - 1].symbol;
        if (!symbol_is_trivia(symbol)) return symbol != TOKEN_NEWLINE;
    }
    return false;
}

void scan_end_of_input(Tokenizer *tokenizer) {
    scanner_start_token(tokenizer, tokenizer->cursor);
    if (tokenizer->depth > 0) scanner_fault_at_end(tokenizer);
    if (tokenizer->is_done) return;
    tokenizer->depth = 0;
    if (last_line_is_open(tokenizer)) scanner_emit_clipped(tokenizer, TOKEN_NEWLINE);
    for (; tokenizer->indent_depth > 0; tokenizer->indent_depth--)
        scanner_emit_clipped(tokenizer, TOKEN_DEDENT);
    scanner_emit_clipped(tokenizer, TOKEN_ENDMARKER);
    tokenizer->is_done = true;
}

/* Steps over the backslash at the cursor and onto the next line. Returns false after a fault. */
bool scan_continuation(Tokenizer *tokenizer) {
    scanner_start_token(tokenizer, tokenizer->cursor);
    tokenizer->cursor++;
    if (!is_line_end(*tokenizer->cursor) || scanner_at_fragment_end(tokenizer)) {
        Span span = scanner_span_before(tokenizer, tokenizer->cursor);
        span.column += !scanner_at_fragment_end(tokenizer);
        span.end_column = 0;
        bool may_continue = scanner_at_fragment_end(tokenizer) && tokenizer->depth > 0;
        if (may_continue) return scanner_fault_at_end(tokenizer);
        return scanner_fault(tokenizer, FAULT_LAYOUT, DIAGNOSTIC_SYNTAX_ERROR, span,
                             "unexpected character after line continuation character");
    }
    scanner_skip_line_end(tokenizer);
    if (scanner_begin_line(tokenizer)) return true;
    scanner_fault_at_end(tokenizer);
    tokenizer->depth = 0;
    if (!tokenizer->is_done) scan_end_of_input(tokenizer);
    return false;
}

/* Indentation does not go on past a backslash: the first one that has any before it fixes it. */
static bool measure_indentation(Tokenizer *tokenizer, Indentation *result) {
    Indentation indentation = {0, 0};
    int fixed = 0;
    for (;; tokenizer->cursor++) {
        const char *cursor = tokenizer->cursor;
        while (*cursor == ' ')
            cursor++;
        indentation.wide += (int)(cursor - tokenizer->cursor);
        indentation.narrow += (int)(cursor - tokenizer->cursor);
        tokenizer->cursor = cursor;
        if (*cursor == '\t') {
            if (indentation.wide < MAX_SOURCE_SIZE)
                indentation.wide += TAB_WIDTH - indentation.wide % TAB_WIDTH;
            indentation.narrow++;
        } else if (*cursor == '\f') {
            indentation = (Indentation){0, 0};
        } else if (*cursor == '\\') {
            if (fixed == 0) fixed = indentation.wide;
            if (!scan_continuation(tokenizer)) return false;
            tokenizer->cursor--;
        } else {
            *result = fixed ? (Indentation){fixed, fixed} : indentation;
            return true;
        }
    }
}

static void refuse_indentation(Tokenizer *tokenizer, DiagnosticType type, const char *message) {
    Span span = {(int)tokenizer->line, 1, (int)tokenizer->line, 0};
    scanner_fault(tokenizer, FAULT_LAYOUT, type, span, "%s", message);
}

static void refuse_mixed_tabs(Tokenizer *tokenizer) {
    refuse_indentation(tokenizer, DIAGNOSTIC_TAB_ERROR,
                       "inconsistent use of tabs and spaces in indentation");
}

static void indent(Tokenizer *tokenizer, Indentation indentation) {
    if (tokenizer->indent_depth + 1 >= MAX_INDENT_DEPTH) {
        refuse_indentation(tokenizer, DIAGNOSTIC_INDENTATION_ERROR,
                           "too many levels of indentation");
    } else if (indentation.narrow <= tokenizer->indents[tokenizer->indent_depth].narrow) {
        refuse_mixed_tabs(tokenizer);
    } else {
        tokenizer->indents[++tokenizer->indent_depth] = indentation;
        tokenizer->start =
            tokenizer->text + source_line_start(&tokenizer->list->source, tokenizer->line);
        scanner_emit(tokenizer, TOKEN_INDENT);
    }
}

/* A tolerant run goes on as if the innermost block that is too deep had been indented like this. */
static void refuse_dedent(Tokenizer *tokenizer, Indentation indentation, int depth) {
    for (; tokenizer->options.tolerant && tokenizer->indent_depth > depth + 1;
         tokenizer->indent_depth--)
        scanner_emit(tokenizer, TOKEN_DEDENT);
    tokenizer->indents[depth + 1] = indentation;
    const char *end = tokenizer->cursor;
    while (!is_line_end(*end))
        end++;
    Span span = scanner_span_before(tokenizer, end);
    span.column += !tokenizer->options.is_fragment ||
                   scanner_offset(tokenizer, end) < tokenizer->list->source.text.length;
    span.end_column = -1;
    scanner_fault(tokenizer, FAULT_LAYOUT, DIAGNOSTIC_INDENTATION_ERROR, span,
                  "unindent does not match any outer indentation level");
}

/* The innermost block that is indented no further than this. */
static int enclosing_depth(const Tokenizer *tokenizer, Indentation indentation) {
    int depth = tokenizer->indent_depth;
    while (indentation.wide < tokenizer->indents[depth].wide)
        depth--;
    return depth;
}

/* In a fragment, Python takes the space after the last line end for indentation. */
static void check_last_blank_line(Tokenizer *tokenizer, Indentation indentation) {
    int depth = enclosing_depth(tokenizer, indentation);
    if (depth < tokenizer->indent_depth && indentation.wide != tokenizer->indents[depth].wide)
        refuse_dedent(tokenizer, indentation, depth);
}

static void keep_or_dedent(Tokenizer *tokenizer, Indentation indentation) {
    int depth = enclosing_depth(tokenizer, indentation);
    if (indentation.wide != tokenizer->indents[depth].wide) {
        refuse_dedent(tokenizer, indentation, depth);
        return;
    }
    bool is_mixed = indentation.narrow != tokenizer->indents[depth].narrow;
    for (; tokenizer->indent_depth > depth && (!is_mixed || tokenizer->options.tolerant);
         tokenizer->indent_depth--)
        scanner_emit(tokenizer, TOKEN_DEDENT);
    if (is_mixed) refuse_mixed_tabs(tokenizer);
}

void scan_line_start(Tokenizer *tokenizer) {
    tokenizer->at_line_start = tokenizer->line_is_blank = false;
    Indentation indentation;
    if (!scanner_begin_line(tokenizer)) {
        scan_end_of_input(tokenizer);
    } else if (measure_indentation(tokenizer, &indentation)) {
        tokenizer->line_is_blank = *tokenizer->cursor == '#' || is_line_end(*tokenizer->cursor);
        if (tokenizer->depth > 0) return;
        scanner_start_token(tokenizer, tokenizer->cursor);
        if (tokenizer->line_is_blank) {
            if (scanner_at_fragment_end(tokenizer)) check_last_blank_line(tokenizer, indentation);
        } else if (indentation.wide > tokenizer->indents[tokenizer->indent_depth].wide) {
            indent(tokenizer, indentation);
        } else {
            keep_or_dedent(tokenizer, indentation);
        }
    }
}

/* Whether the line after the cursor starts with a word that cannot occur inside brackets. */
static bool statement_follows(const Tokenizer *tokenizer) {
    const char *start = tokenizer->cursor;
    while (start < tokenizer->limit && (*start == ' ' || *start == '\t'))
        start++;
    const char *end = start;
    while (end < tokenizer->limit && is_name_byte(*end))
        end++;
    if (end == start) return false;
    switch (token_keyword((Text){start, end - start})) {
    case KEYWORD_ASSERT:
    case KEYWORD_BREAK:
    case KEYWORD_CLASS:
    case KEYWORD_CONTINUE:
    case KEYWORD_DEF:
    case KEYWORD_DEL:
    case KEYWORD_ELIF:
    case KEYWORD_EXCEPT:
    case KEYWORD_FINALLY:
    case KEYWORD_GLOBAL:
    case KEYWORD_IMPORT:
    case KEYWORD_NONLOCAL:
    case KEYWORD_PASS:
    case KEYWORD_RAISE:
    case KEYWORD_RETURN:
    case KEYWORD_TRY:
    case KEYWORD_WHILE:
    case KEYWORD_WITH: return true;
    default: return false;
    }
}

/* So that one unclosed bracket does not swallow the rest of a tolerant run. */
static void abandon_brackets(Tokenizer *tokenizer) {
    tokenizer->cursor = tokenizer->start;
    scanner_fault_at_end(tokenizer);
    tokenizer->depth = tokenizer->fstring_depth = 0;
    tokenizer->line_is_blank = false;
    scanner_skip_line_end(tokenizer);
}

void scan_line_end(Tokenizer *tokenizer) {
    scanner_skip_line_end(tokenizer);
    tokenizer->at_line_start = true;
    if (UNLIKELY(tokenizer->options.tolerant) && tokenizer->depth > 0 &&
        statement_follows(tokenizer))
        abandon_brackets(tokenizer);
    if (!tokenizer->line_is_blank && tokenizer->depth == 0)
        scanner_emit_clipped(tokenizer, TOKEN_NEWLINE);
    else if (tokenizer->options.keep_trivia)
        scanner_emit_clipped(tokenizer, TOKEN_NL);
}
