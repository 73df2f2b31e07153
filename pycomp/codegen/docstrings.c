/* Docstrings are stored without the indentation that they have in the source. */
#include "lib/unicode/utf8.h"
#include "pycomp/codegen/generator.h"

enum { TAB_WIDTH = 8 };

static Text expand_tabs(Arena *arena, Text text) {
    if (!memchr(text.data, '\t', text.length)) return text;
    Buffer out = {.arena = arena};
    size_t column = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        size_t width = c == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
        buffer_append_repeated(&out, c == '\t' ? ' ' : c, width);
        if (c == '\n' || c == '\r')
            column = 0;
        else if (!utf8_is_continuation(c))
            column += width;
    }
    return buffer_text(&out);
}

/* Takes the first line, with its newline, off `rest`. */
static Text take_whole_line(Text *rest) {
    const char *newline = memchr(rest->data, '\n', rest->length);
    Text line = {rest->data, newline ? (size_t)(newline + 1 - rest->data) : rest->length};
    *rest = text_slice(*rest, line.length, rest->length);
    return line;
}

static size_t indentation_of(Text line, size_t limit) {
    size_t count = 0;
    while (count < line.length && count < limit && line.data[count] == ' ')
        count++;
    return count;
}

/* The least indentation of the lines after the first, leaving out blank ones. */
static size_t margin_of(Text text) {
    size_t margin = SIZE_MAX;
    for (take_whole_line(&text); text.length;) {
        Text line = take_whole_line(&text);
        size_t indentation = indentation_of(line, margin);
        if (indentation < line.length && line.data[indentation] != '\n') margin = indentation;
    }
    return margin == SIZE_MAX ? 0 : margin;
}

const Constant *docstring_of(Generator *generator, AstList body) {
    const AstNode *node = ast_docstring(body);
    if (!node || generator->compiler->options->optimize >= 2) return NULL;
    if (!node->constant.value->text.length) return node->constant.value;
    Text rest = expand_tabs(generator->arena, node->constant.value->text);
    size_t margin = margin_of(rest);
    rest = text_slice(rest, indentation_of(rest, SIZE_MAX), rest.length);
    if (!margin) return constant_str(generator->arena, rest);
    Buffer out = {.arena = generator->arena};
    buffer_reserve(&out, rest.length);
    while (rest.length) {
        Text line = take_whole_line(&rest);
        buffer_append_text(&out, text_slice(line, indentation_of(line, margin), line.length));
    }
    return constant_str(generator->arena, buffer_text(&out));
}
