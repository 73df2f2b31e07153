/* Where errors are. The places of layout tokens are odd because Python's are, and programs that
 * read SyntaxError.offset rely on them. */
#include "pyparse/errors.h"

static bool is_fragment(const Parser *parser) {
    return parser->options.mode != PARSE_EXEC;
}

bool parser_lacks_line_end(const Parser *parser) {
    Text text = parser->source->text;
    return is_fragment(parser) && !text_ends_with(text, TEXT("\n")) &&
           !text_ends_with(text, TEXT("\r"));
}

bool is_past_text(const Parser *parser, const Token *token) {
    if (token->start < parser->source->text.length) return false;
    return token->symbol == TOKEN_ENDMARKER || token->symbol == TOKEN_DEDENT ||
           (token->symbol == TOKEN_NEWLINE && is_fragment(parser));
}

Span span_of_text_end(const Parser *parser) {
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
