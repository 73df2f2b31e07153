/* The text and Graphviz views of a concrete syntax tree. */
#include "lib/cst/views.h"

#include "lib/constant/repr.h"
#include "lib/cst/walk.h"
#include "lib/output/dot.h"
#include "lib/tokens/place.h"
#include "lib/tokens/views.h"
#include "lib/unicode/utf8.h"

typedef struct TextView {
    Output *output;
    TokenLocator locator;
    size_t depth;
} TextView;

static void start_line(TextView *view, Style style, Symbol symbol) {
    output_flush_if_large(view->output);
    buffer_append_repeated(&view->output->buffer, ' ', 2 * view->depth);
    output_styled(view->output, style, text_from_string(cst_symbol_name(symbol)));
}

static void enter_text(void *context, Symbol rule) {
    TextView *view = context;
    start_line(view, rule == RULE_ERROR ? STYLE_ERROR : STYLE_HEADING, rule);
    buffer_append_byte(&view->output->buffer, '\n');
    view->depth++;
}

static void leaf_text(void *context, const Token *token) {
    TextView *view = context;
    Buffer *out = &view->output->buffer;
    start_line(view, STYLE_KIND, token->symbol);
    buffer_append_byte(out, ' ');
    output_style(view->output, token_style(token));
    repr_append_str(out, token_text(view->locator.source, token), false);
    output_style(view->output, STYLE_FAINT);
    TokenPlace place = token_place(&view->locator, token);
    buffer_format(out, " %d:%d", place.line, place.column);
    output_style(view->output, STYLE_PLAIN);
    buffer_append_byte(out, '\n');
}

static void leave_text(void *context) {
    ((TextView *)context)->depth--;
}

void cst_write_text(Output *output, Arena *arena, const Cst *tree, bool full) {
    TextView view = {output, {&tree->tokens->source}};
    cst_walk(arena, tree, full, &(CstVisitor){enter_text, leaf_text, leave_text}, &view);
}

enum { LONGEST_LABEL = 40 };

typedef struct DotView {
    Output *output;
    Arena *arena;
    const Source *source;
    size_t node_count;
    VECTOR(size_t) parents;
} DotView;

/* Writes up to the end of the label's first line. */
static void start_node(DotView *view, Symbol symbol) {
    Buffer *out = &view->output->buffer;
    output_flush_if_large(view->output);
    size_t number = view->node_count++;
    if (view->parents.count > 0)
        buffer_format(out, "  n%zu -> n%zu;\n", view->parents.items[view->parents.count - 1],
                      number);
    buffer_format(out, "  n%zu [label=\"%s", number, cst_symbol_name(symbol));
}

static void enter_dot(void *context, Symbol rule) {
    DotView *view = context;
    start_node(view, rule);
    buffer_append_string(&view->output->buffer,
                         rule == RULE_ERROR ? "\", fillcolor=\"#ffc9c9\"];\n" : "\"];\n");
    VECTOR_PUSH(view->arena, &view->parents, view->node_count - 1);
}

static void leaf_dot(void *context, const Token *token) {
    DotView *view = context;
    Buffer *out = &view->output->buffer;
    start_node(view, token->symbol);
    Text text = token_text(view->source, token);
    Text shown = text_slice(text, 0, utf8_offset(text, LONGEST_LABEL));
    char storage[256];
    SCOPED_BUFFER quoted = BUFFER_OVER(storage);
    repr_append_str(&quoted, shown, false);
    buffer_append_string(out, "\\n");
    dot_append_escaped(out, buffer_text(&quoted));
    buffer_format(out, "%s\", style=filled, fillcolor=\"#fff3bf\"];\n",
                  shown.length < text.length ? "..." : "");
}

static void leave_dot(void *context) {
    ((DotView *)context)->parents.count--;
}

void cst_write_dot(Output *output, Arena *arena, const Cst *tree, bool full) {
    buffer_append_string(&output->buffer,
                         "digraph cst {\n  ordering=out;\n  edge [arrowhead=none];\n"
                         "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#e7f5ff\", "
                         "fontname=monospace];\n");
    DotView view = {output, arena, &tree->tokens->source};
    cst_walk(arena, tree, full, &(CstVisitor){enter_dot, leaf_dot, leave_dot}, &view);
    buffer_append_string(&output->buffer, "}\n");
}
