/* What lies between and around tokens: line ends, indentation, comments and continuations. */
#include "pytok/scanner.h"

enum { TAB_WIDTH = 8 };

static void set_text(Tokenizer *t, Text text) {
    t->start = text.data + (t->start - t->text);
    t->cursor = text.data + (t->cursor - t->text);
    t->text = text.data;
    t->limit = text.data + text.length;
}

static bool read_more(Tokenizer *t) {
    Text line;
    if (!t->options.read_line || !t->options.read_line(t->options.context, &line)) return false;
    if (line.length > MAX_SOURCE_SIZE - t->storage.length) arena_exhausted(t->arena);
    buffer_append_text(&t->storage, line);
    size_t length = t->storage.length;
    if (!text_ends_with(line, TEXT("\n"))) buffer_append_byte(&t->storage, '\n');
    t->list->source.text = (Text){t->storage.data, length};
    set_text(t, buffer_text(&t->storage));
    return true;
}

bool scanner_begin_line(Tokenizer *t) {
    Source *source = &t->list->source;
    uint32_t offset = scanner_offset(t, t->cursor);
    if (UNLIKELY(t->line > 0 && source_line_start(source, t->line) == offset)) return false;
    VECTOR_PUSH(t->arena, &source->line_starts, offset);
    t->line++;
    return t->cursor < t->limit || read_more(t);
}

void scanner_emit_clipped(Tokenizer *t, Symbol symbol) {
    Token *token = scanner_emit(t, symbol);
    uint32_t length = (uint32_t)t->list->source.text.length;
    if (token->start > length) token->start = length;
    if (token->end > length) token->end = length;
}

/* Only after a fault can the last logical line still be open at the end of the text. */
static bool last_line_is_open(const Tokenizer *t) {
    for (size_t i = t->list->tokens.count; i > 0; i--) {
        Symbol symbol = t->list->tokens.items[i - 1].symbol;
        if (!symbol_is_trivia(symbol)) return symbol != TOKEN_NEWLINE;
    }
    return false;
}

void scan_end_of_input(Tokenizer *t) {
    scanner_start_token(t, t->cursor);
    if (t->depth > 0) scanner_fault_at_end(t);
    if (t->is_done) return;
    t->depth = 0;
    if (last_line_is_open(t)) scanner_emit_clipped(t, TOKEN_NEWLINE);
    for (; t->indent_depth > 0; t->indent_depth--)
        scanner_emit_clipped(t, TOKEN_DEDENT);
    scanner_emit_clipped(t, TOKEN_ENDMARKER);
    t->is_done = true;
}

/* Steps over the backslash at the cursor and onto the next line. Returns false after a fault. */
bool scan_continuation(Tokenizer *t) {
    scanner_start_token(t, t->cursor);
    t->cursor++;
    if (!is_line_end(*t->cursor) || scanner_at_fragment_end(t)) {
        Span span = scanner_span_before(t, t->cursor);
        span.column += !scanner_at_fragment_end(t);
        span.end_column = 0;
        bool may_continue = scanner_at_fragment_end(t) && t->depth > 0;
        if (may_continue) return scanner_fault_at_end(t);
        return scanner_fault(t, FAULT_LAYOUT, DIAGNOSTIC_SYNTAX_ERROR, span,
                             "unexpected character after line continuation character");
    }
    scanner_skip_line_end(t);
    if (scanner_begin_line(t)) return true;
    scanner_fault_at_end(t);
    t->depth = 0;
    if (!t->is_done) scan_end_of_input(t);
    return false;
}

/* Indentation does not go on past a backslash: the first one that has any before it fixes it. */
static bool measure_indentation(Tokenizer *t, Indentation *result) {
    Indentation indentation = {0, 0};
    int fixed = 0;
    for (;; t->cursor++) {
        const char *cursor = t->cursor;
        while (*cursor == ' ')
            cursor++;
        indentation.wide += (int)(cursor - t->cursor);
        indentation.narrow += (int)(cursor - t->cursor);
        t->cursor = cursor;
        if (*cursor == '\t') {
            if (indentation.wide < MAX_SOURCE_SIZE)
                indentation.wide += TAB_WIDTH - indentation.wide % TAB_WIDTH;
            indentation.narrow++;
        } else if (*cursor == '\f') {
            indentation = (Indentation){0, 0};
        } else if (*cursor == '\\') {
            if (fixed == 0) fixed = indentation.wide;
            if (!scan_continuation(t)) return false;
            t->cursor--;
        } else {
            *result = fixed ? (Indentation){fixed, fixed} : indentation;
            return true;
        }
    }
}

static void refuse_indentation(Tokenizer *t, DiagnosticType type, const char *message) {
    Span span = {(int)t->line, 1, (int)t->line, 0};
    scanner_fault(t, FAULT_LAYOUT, type, span, "%s", message);
}

static void refuse_mixed_tabs(Tokenizer *t) {
    refuse_indentation(t, DIAGNOSTIC_TAB_ERROR,
                       "inconsistent use of tabs and spaces in indentation");
}

static void indent(Tokenizer *t, Indentation indentation) {
    if (t->indent_depth + 1 >= MAX_INDENT_DEPTH) {
        refuse_indentation(t, DIAGNOSTIC_INDENTATION_ERROR, "too many levels of indentation");
    } else if (indentation.narrow <= t->indents[t->indent_depth].narrow) {
        refuse_mixed_tabs(t);
    } else {
        t->indents[++t->indent_depth] = indentation;
        t->start = t->text + source_line_start(&t->list->source, t->line);
        scanner_emit(t, TOKEN_INDENT);
    }
}

/* A tolerant run goes on as if the innermost block that is too deep had been indented like this. */
static void refuse_dedent(Tokenizer *t, Indentation indentation, int depth) {
    for (; t->options.tolerant && t->indent_depth > depth + 1; t->indent_depth--)
        scanner_emit(t, TOKEN_DEDENT);
    t->indents[depth + 1] = indentation;
    const char *end = t->cursor;
    while (!is_line_end(*end))
        end++;
    Span span = scanner_span_before(t, end);
    span.column += !t->options.is_fragment || scanner_offset(t, end) < t->list->source.text.length;
    span.end_column = -1;
    scanner_fault(t, FAULT_LAYOUT, DIAGNOSTIC_INDENTATION_ERROR, span,
                  "unindent does not match any outer indentation level");
}

/* The innermost block that is indented no further than this. */
static int enclosing_depth(const Tokenizer *t, Indentation indentation) {
    int depth = t->indent_depth;
    while (indentation.wide < t->indents[depth].wide)
        depth--;
    return depth;
}

/* In a fragment, Python takes the space after the last line end for indentation. */
static void check_last_blank_line(Tokenizer *t, Indentation indentation) {
    int depth = enclosing_depth(t, indentation);
    if (depth < t->indent_depth && indentation.wide != t->indents[depth].wide)
        refuse_dedent(t, indentation, depth);
}

static void keep_or_dedent(Tokenizer *t, Indentation indentation) {
    int depth = enclosing_depth(t, indentation);
    if (indentation.wide != t->indents[depth].wide) {
        refuse_dedent(t, indentation, depth);
        return;
    }
    bool is_mixed = indentation.narrow != t->indents[depth].narrow;
    for (; t->indent_depth > depth && (!is_mixed || t->options.tolerant); t->indent_depth--)
        scanner_emit(t, TOKEN_DEDENT);
    if (is_mixed) refuse_mixed_tabs(t);
}

void scan_line_start(Tokenizer *t) {
    t->at_line_start = t->line_is_blank = false;
    Indentation indentation;
    if (!scanner_begin_line(t)) {
        scan_end_of_input(t);
    } else if (measure_indentation(t, &indentation)) {
        t->line_is_blank = *t->cursor == '#' || is_line_end(*t->cursor);
        if (t->depth > 0) return;
        scanner_start_token(t, t->cursor);
        if (t->line_is_blank) {
            if (scanner_at_fragment_end(t)) check_last_blank_line(t, indentation);
        } else if (indentation.wide > t->indents[t->indent_depth].wide) {
            indent(t, indentation);
        } else {
            keep_or_dedent(t, indentation);
        }
    }
}

/* Whether the line after the cursor starts with a word that cannot occur inside brackets. */
static bool statement_follows(const Tokenizer *t) {
    const char *start = t->cursor;
    while (start < t->limit && (*start == ' ' || *start == '\t'))
        start++;
    const char *end = start;
    while (end < t->limit && is_name_byte(*end))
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
static void abandon_brackets(Tokenizer *t) {
    t->cursor = t->start;
    scanner_fault_at_end(t);
    t->depth = t->fstring_depth = 0;
    t->line_is_blank = false;
    scanner_skip_line_end(t);
}

void scan_line_end(Tokenizer *t) {
    scanner_skip_line_end(t);
    t->at_line_start = true;
    if (UNLIKELY(t->options.tolerant) && t->depth > 0 && statement_follows(t)) abandon_brackets(t);
    if (!t->line_is_blank && t->depth == 0) {
        scanner_emit_clipped(t, TOKEN_NEWLINE);
    } else if (t->options.keep_trivia) {
        scanner_emit_clipped(t, TOKEN_NL);
    }
}

static const char *skip_blanks(const char *cursor) {
    while (*cursor == ' ' || *cursor == '\t')
        cursor++;
    return cursor;
}

static bool scan_type_comment(Tokenizer *t) {
    const char *start = skip_blanks(t->start + 1);
    if (!text_starts_with((Text){start, t->cursor - start}, TEXT("type:"))) return false;
    t->start = skip_blanks(start + strlen("type:"));
    const char *tag = t->start + strlen("ignore");
    if (text_starts_with((Text){t->start, t->cursor - t->start}, TEXT("ignore")) &&
        (*tag == '_' || !is_name_byte(*tag))) {
        Token token = {TOKEN_TYPE_IGNORE, .line = t->line, scanner_offset(t, tag),
                       scanner_offset(t, t->cursor)};
        VECTOR_PUSH(t->arena, &t->list->type_ignores, token);
    } else {
        scanner_emit(t, TOKEN_TYPE_COMMENT);
        t->line_is_blank = false;
    }
    return true;
}

void scan_comment(Tokenizer *t) {
    const char *end = t->cursor;
    while ((unsigned char)*end > '\r' || !is_line_end(*end))
        end++;
    t->cursor = end;
    if (t->options.type_comments && scan_type_comment(t)) return;
    if (t->options.keep_trivia) scanner_emit(t, TOKEN_COMMENT);
}
