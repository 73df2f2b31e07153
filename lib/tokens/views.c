/* The text and source views of tokens. */
#include "lib/tokens/views.h"

#include "lib/constant/repr.h"
#include "lib/encoding/encoding.h"
#include "lib/tokens/place.h"
#include "lib/unicode/utf8.h"

Style token_style(const Token *token) {
    switch (token->symbol) {
    case TOKEN_NAME: return STYLE_NAME;
    case TOKEN_NUMBER:
    case TOKEN_STRING:
    case TOKEN_FSTRING_START:
    case TOKEN_FSTRING_MIDDLE:
    case TOKEN_FSTRING_END: return STYLE_LITERAL;
    case TOKEN_ERRORTOKEN: return STYLE_ERROR;
    default:
        if (token_is_keyword(token)) return STYLE_KEYWORD;
        return symbol_is_operator(token->symbol) ? STYLE_PLAIN : STYLE_FAINT;
    }
}

/* Pads what has been written since `start` to `width` characters, and ends its style. */
static void end_column(Output *output, size_t start, size_t width) {
    Buffer *out = &output->buffer;
    size_t used = utf8_count(text_slice(buffer_text(out), start, out->length));
    output_style(output, STYLE_PLAIN);
    if (used < width) buffer_append_repeated(out, ' ', width - used);
}

static size_t start_column(Output *output, Style style) {
    output_style(output, style);
    return output->buffer.length;
}

static void write_row(Output *output, TokenPlace place, const char *type, Text text, Style style) {
    Buffer *out = &output->buffer;
    size_t start = start_column(output, STYLE_FAINT);
    const int numbers[] = {place.line, place.column, place.end_line, place.end_column};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buffer_append_integer(out, numbers[i]);
        buffer_append_byte(out, ",-,:"[i]);
    }
    end_column(output, start, 20);
    start = start_column(output, STYLE_KIND);
    buffer_append_string(out, type);
    end_column(output, start, 15);
    start = start_column(output, style);
    repr_append_str(out, text, false);
    end_column(output, start, 15);
    buffer_append_byte(out, '\n');
}

void tokens_write_text(Output *output, const TokenList *list) {
    write_row(output, (TokenPlace){0}, "ENCODING", list->source.encoding, STYLE_FAINT);
    TokenLocator locator = {&list->source};
    for (size_t i = 0; i < list->tokens.count; i++) {
        const Token *token = &list->tokens.items[i];
        write_row(output, token_place(&locator, token), token_type_name(token_type(token)),
                  token_text(&list->source, token), token_style(token));
        output_flush_if_large(output);
    }
}

bool source_write_bytes(Output *output, const Source *source, Diagnostics *diagnostics) {
    const Encoding *encoding = encoding_find(source->encoding);
    if (!encoding)
        return diagnostics_error(diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN,
                                 "unknown encoding: %.*s", TEXT_ARG(source->encoding));
    if (source->has_bom) buffer_append_text(&output->buffer, UTF8_BOM);
    Conversion conversion = encoding_encode(encoding, source->text, &output->buffer);
    if (!conversion.reason) return true;
    return diagnostics_error(
        diagnostics, DIAGNOSTIC_VALUE_ERROR, source_span(source, conversion.start, conversion.end),
        "this character cannot be written in %.*s", TEXT_ARG(source->encoding));
}
