/* Constants, docstrings and f-strings as source. The last two take whichever quotes spare them
 * backslashes. */
#include "lib/ast/unparse/unparser.h"
#include "lib/constant/repr.h"
#include "lib/unicode/utf8.h"

static Buffer new_buffer(const Unparser *unparser) {
    return (Buffer){.arena = unparser->out->arena};
}

/* Infinity and NaN have no literals, but a number that overflows stands for one. */
static void put_number(Unparser *unparser, const Constant *number) {
    Buffer repr = new_buffer(unparser);
    constant_repr(&repr, number);
    for (Text rest = buffer_text(&repr); rest.length;) {
        const char *stand_in = text_starts_with(rest, TEXT("inf"))   ? "1e309"
                               : text_starts_with(rest, TEXT("nan")) ? "(1e309-1e309)"
                                                                     : NULL;
        if (stand_in)
            put(unparser, stand_in);
        else
            buffer_append_byte(unparser->out, rest.data[0]);
        rest = text_slice(rest, stand_in ? 3 : 1, rest.length);
    }
}

void put_constant(Unparser *unparser, const Constant *value) {
    if (value->kind == CONSTANT_ELLIPSIS) {
        put(unparser, "...");
    } else if (value->kind == CONSTANT_FLOAT || value->kind == CONSTANT_COMPLEX) {
        put_number(unparser, value);
    } else if (value->kind == CONSTANT_TUPLE && !unparser_must_stop(unparser)) {
        put(unparser, "(");
        for (size_t i = 0, count = 0; i < value->count; i++) {
            put_comma(unparser, &count);
            put_constant(unparser, value->items[i]);
        }
        put(unparser, value->count == 1 ? ",)" : ")");
    } else if (!unparser->is_too_deep) {
        constant_repr(unparser->out, value);
    }
}

/* The quotes that are still possible, best first. */
typedef struct {
    const char *items[4];
    int count;
} Quotes;

static bool contains(Text text, const char *part) {
    return memmem(text.data, text.length, part, strlen(part));
}

/* Those that can go round `text` as it is. */
static Quotes quotes_fit_for(Quotes quotes, Text text, bool minds_quotes) {
    Quotes fit = {0};
    bool is_multiline = contains(text, "\n");
    for (int i = 0; i < quotes.count; i++)
        if ((!is_multiline || quotes.items[i][1]) &&
            !(minds_quotes && contains(text, quotes.items[i])))
            fit.items[fit.count++] = quotes.items[i];
    return fit;
}

static Quotes put_last_if_starting_with(Quotes quotes, char mark) {
    Quotes sorted = {0};
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < quotes.count; i++)
            if ((quotes.items[i][0] == mark) == pass)
                sorted.items[sorted.count++] = quotes.items[i];
    return sorted;
}

/* Escapes as repr() does within `quote`, or leaves all quotes alone if that is 0. */
static Buffer escape(const Unparser *unparser, Text text, char quote, bool keeps_layout) {
    Buffer escaped = new_buffer(unparser);
    for (const char *at = text.data; at < text.data + text.length;) {
        uint32_t c = utf8_next(&at);
        if (keeps_layout && (c == '\n' || c == '\t'))
            buffer_append_byte(&escaped, (int)c);
        else
            repr_append_character(&escaped, c, quote ? quote : '\\', false);
    }
    return escaped;
}

/* Returns what stands between the quotes, and narrows `quotes` to those that may be used. If none
 * of them will do even with backslashes, there are none left. */
static Text choose_quotes(const Unparser *unparser, Text text, Quotes *quotes, bool keeps_layout) {
    Buffer escaped = escape(unparser, text, 0, keeps_layout);
    Quotes fit = quotes_fit_for(*quotes, buffer_text(&escaped), true);
    if (!fit.count) {
        char mark = repr_quote(contains(text, "'"), contains(text, "\""));
        for (int i = 0; i < quotes->count && !fit.count; i++)
            if (quotes->items[i][0] == mark) fit.items[fit.count++] = quotes->items[i];
        escaped = escape(unparser, text, mark, false);
    } else if (escaped.length) {
        char last = escaped.data[escaped.length - 1];
        fit = put_last_if_starting_with(fit, last);
        if (fit.items[0][0] == last) {
            escaped.data[escaped.length - 1] = '\\';
            buffer_append_byte(&escaped, last);
        }
    }
    *quotes = fit;
    return buffer_text(&escaped);
}

void put_docstring(Unparser *unparser, Text text) {
    Quotes quotes = {{"\"\"\"", "'''"}, 2};
    Text content = choose_quotes(unparser, text, &quotes, true);
    put(unparser, quotes.items[0]);
    put_text(unparser, content);
    put(unparser, quotes.items[0]);
}

/* A part of an f-string or of a format spec, before any quotes are chosen. */
static void put_part(Unparser *unparser, const AstNode *node, bool is_spec) {
    if (unparser_must_stop(unparser)) return;
    if (node->kind == AST_JOINED_STR) {
        AST_EACH (part, node->joined_str.values)
            put_part(unparser, part, is_spec);
    } else if (ast_is_constant(node, CONSTANT_STR)) {
        Text text = node->constant.value->text;
        for (size_t i = 0; i < text.length; i++) {
            char c = text.data[i];
            bool is_escaped = is_spec && !unparser->is_annotation && c && strchr("\\'\"\n", c);
            if (c == '{' || c == '}' || is_escaped)
                buffer_append_byte(unparser->out, is_escaped ? '\\' : c);
            buffer_append_byte(unparser->out, is_escaped && c == '\n' ? 'n' : c);
        }
    } else if (node->kind == AST_FORMATTED_VALUE) {
        put_replacement_field(unparser, node);
    } else { /* only an edited tree has a bare expression here */
        put_replacement_field(unparser,
                              ast_formatted_value(unparser->out->arena, node->span, (AstNode *)node,
                                                  AST_NO_CONVERSION, NULL));
    }
}

void put_replacement_field(Unparser *unparser, const AstNode *node) {
    const AstFormattedValueFields *field = &node->formatted_value;
    Buffer *out = unparser->out, value = new_buffer(unparser);
    unparser->out = &value;
    put_expression(unparser, field->value, BINDS_OR);
    unparser->out = out;
    put(unparser, text_starts_with(buffer_text(&value), TEXT("{")) ? "{ " : "{");
    put_text(unparser, buffer_text(&value));
    if (field->conversion != AST_NO_CONVERSION) buffer_format(out, "!%c", field->conversion);
    if (field->format_spec) {
        put(unparser, ":");
        put_part(unparser, field->format_spec, true);
    }
    put(unparser, "}");
}

static Text render_part(Unparser *unparser, const AstNode *node) {
    Buffer *out = unparser->out, part = new_buffer(unparser);
    unparser->out = &part;
    put_part(unparser, node, false);
    unparser->out = out;
    return buffer_text(&part);
}

/* Fills `body` and returns the quote to put round it, or NULL if the parts agree on none. */
static const char *join_without_backslashes(Unparser *unparser, AstList parts, const Text *texts,
                                            Buffer *body) {
    Quotes quotes = {{"'", "\"", "\"\"\"", "'''"}, 4};
    for (size_t i = 0; i < parts.count && quotes.count; i++) {
        if (ast_is_constant(parts.items[i], CONSTANT_STR)) {
            buffer_append_text(body, choose_quotes(unparser, texts[i], &quotes, false));
            continue;
        }
        /* A field may hold the outer quotes, though it reads better without. */
        Quotes unused = quotes_fit_for(quotes, texts[i], true);
        quotes = unused.count ? unused : quotes_fit_for(quotes, texts[i], false);
        buffer_append_text(body, texts[i]);
    }
    return quotes.count ? quotes.items[0] : NULL;
}

void put_joined_string(Unparser *unparser, AstList parts) {
    Text *texts = ARENA_ARRAY(unparser->out->arena, Text, parts.count);
    for (size_t i = 0; i < parts.count; i++)
        texts[i] = render_part(unparser, parts.items[i]);
    Buffer body = new_buffer(unparser);
    put(unparser, "f");
    if (unparser->is_annotation) {
        for (size_t i = 0; i < parts.count; i++)
            buffer_append_text(&body, texts[i]);
        repr_append_str(unparser->out, buffer_text(&body), false);
        return;
    }
    const char *quote = join_without_backslashes(unparser, parts, texts, &body);
    if (!quote) {
        quote = "'''";
        body.length = 0;
        for (size_t i = 0; i < parts.count; i++) {
            Buffer escaped = escape(unparser, texts[i], '\'', false);
            bool is_literal = ast_is_constant(parts.items[i], CONSTANT_STR);
            buffer_append_text(&body, is_literal ? buffer_text(&escaped) : texts[i]);
        }
    }
    put(unparser, quote);
    put_text(unparser, buffer_text(&body));
    put(unparser, quote);
}
