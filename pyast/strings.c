/* String literals and f-strings. Literal text that is adjacent becomes one constant, across the
 * boundaries of the literals. */
#include "pyast/converter.h"

/* The values of a JoinedStr in the making, and the text that has not yet become one of them. */
typedef struct Pieces {
    VECTOR(AstNode *) values;
    bool has_text;
    Text text;
    Buffer joined; /* holds `text` once it has several parts */
    AstSpan span;
    Text kind;
} Pieces;

static void add_text(Converter *converter, Pieces *pieces, Text text, AstSpan span, Text kind) {
    if (!pieces->has_text) {
        *pieces = (Pieces){pieces->values, true, text, {.arena = converter->arena}, span, kind};
        return;
    }
    if (pieces->joined.length == 0) buffer_append_text(&pieces->joined, pieces->text);
    buffer_append_text(&pieces->joined, text);
    pieces->text = buffer_text(&pieces->joined);
    pieces->span.end_line = span.end_line;
    pieces->span.end_column = span.end_column;
}

static void end_text(Converter *converter, Pieces *pieces) {
    if (pieces->has_text && pieces->text.length > 0)
        VECTOR_PUSH(converter->arena, &pieces->values,
                    ast_constant(converter->arena, pieces->span,
                                 constant_str(converter->arena, pieces->text), pieces->kind));
    pieces->has_text = false;
}

static AstNode *join(Converter *converter, Pieces *pieces, AstSpan span) {
    end_text(converter, pieces);
    return ast_joined_str(converter->arena, span,
                          (AstList){pieces->values.items, pieces->values.count});
}

static StringPrefix add_string(Converter *converter, Pieces *pieces, const Token *token) {
    Text literal = token_text(converter->source, token);
    StringPrefix prefix = string_prefix(literal);
    Text quoted = text_slice(literal, prefix.length, literal.length);
    size_t quote_size = quoted.length >= 6 && quoted.data[1] == quoted.data[0] ? 3 : 1;
    Text body = text_slice(quoted, quote_size, quoted.length - quote_size);
    add_text(converter, pieces, decode_literal(converter, body, prefix, token),
             span_of_tokens(converter, token, token),
             literal.data[0] == 'u' ? TEXT("u") : (Text){0});
    return prefix;
}

static void append_without_comments(Buffer *out, Text gap) {
    bool in_comment = false;
    for (size_t i = 0; i < gap.length; i++) {
        char byte = gap.data[i];
        in_comment = byte == '#' || (in_comment && !is_line_end(byte));
        if (!in_comment) buffer_append_byte(out, byte);
    }
}

/* `{x = }` also shows its own text: all that lies between `opening` and `end`. */
static void add_shown_expression(Converter *converter, Pieces *pieces, const Token *opening,
                                 const Token *end) {
    Buffer raw = {.arena = converter->arena};
    for (const Token *token = opening + 1; token <= end; token++) {
        append_without_comments(&raw,
                                text_slice(converter->source->text, token[-1].end, token->start));
        if (token < end) buffer_append_text(&raw, token_text(converter->source, token));
    }
    AstSpan span = span_of_tokens(converter, opening, end);
    span.column++;
    span.end_column--;
    Text text = decode_literal(converter, buffer_text(&raw), (StringPrefix){.is_raw = true}, end);
    add_text(converter, pieces, text, span, (Text){0});
}

static void add_pieces(Converter *converter, Pieces *pieces, const CstNode *parent,
                       const CstNode *fstring);

static AstNode *convert_format_spec(Converter *converter, const CstNode *spec,
                                    const CstNode *fstring) {
    Pieces pieces = {0};
    if (spec->symbol == RULE_FSTRING_FORMAT_SPEC) add_pieces(converter, &pieces, spec, fstring);
    return join(converter, &pieces, span_of_node(converter, spec));
}

static void add_field(Converter *converter, Pieces *pieces, const CstNode *field,
                      const CstNode *fstring) {
    AstNode *value = convert_expression(converter, field->children[1]);
    const CstNode *const *next = &field->children[2];
    bool is_shown = (*next)->symbol == TOKEN_EQUAL;
    if (is_shown)
        add_shown_expression(converter, pieces, cst_first_token(field), cst_first_token(*++next));
    int conversion = AST_NO_CONVERSION;
    if ((*next)->symbol == RULE_FSTRING_CONVERSION)
        conversion = (unsigned char)text_of(converter, (*next++)->children[1]).data[0];
    AstNode *spec =
        (*next)->symbol == TOKEN_RBRACE ? NULL : convert_format_spec(converter, *next, fstring);
    if (is_shown && conversion == AST_NO_CONVERSION && !spec) conversion = 'r';
    end_text(converter, pieces);
    VECTOR_PUSH(converter->arena, &pieces->values,
                ast_formatted_value(converter->arena, span_of_node(converter, field), value,
                                    conversion, spec));
}

static void add_middle(Converter *converter, Pieces *pieces, const Token *token,
                       const CstNode *fstring) {
    StringPrefix prefix = string_prefix(text_of(converter, fstring->children[0]));
    Text text = decode_literal(converter, token_text(converter->source, token), prefix,
                               cst_last_token(fstring));
    AstSpan span = span_of_tokens(converter, token, token);
    span.end_column += token[1].start > token->end; /* the second of two braces */
    if (text.length > 0) add_text(converter, pieces, text, span, (Text){0});
}

/* The text and fields among the children of an fstring, or of a format specification in it. */
static void add_pieces(Converter *converter, Pieces *pieces, const CstNode *parent,
                       const CstNode *fstring) {
    for (size_t i = 1; i < parent->count; i++) {
        const CstNode *child = parent->children[i];
        if (child->symbol == RULE_FSTRING_FIELD) add_field(converter, pieces, child, fstring);
        if (child->symbol == TOKEN_FSTRING_MIDDLE)
            add_middle(converter, pieces, cst_token(child), fstring);
    }
}

AstNode *convert_strings(Converter *converter, const CstNode *node) {
    bool is_alone = node->symbol == TOKEN_STRING || node->symbol == RULE_FSTRING;
    Children literals = is_alone ? (Children){&node, 1} : children_of(&node, node->symbol);
    Pieces pieces = {0};
    bool is_formatted = false, is_bytes = false;
    for (size_t i = 0; i < literals.count; i++) {
        const CstNode *literal = literals.items[i];
        if (literal->symbol == RULE_FSTRING) {
            is_formatted = true;
            add_pieces(converter, &pieces, literal, literal);
        } else {
            is_bytes = add_string(converter, &pieces, cst_token(literal)).is_bytes;
        }
    }
    if (is_formatted) return join(converter, &pieces, span_of_node(converter, node));
    const Constant *value = is_bytes ? constant_bytes(converter->arena, pieces.text)
                                     : constant_str(converter->arena, pieces.text);
    return ast_constant(converter->arena, pieces.span, value, pieces.kind);
}
