/* Reading a concrete syntax tree that may have been edited. The first walk checks it and gathers
 * its tokens. The second builds the nodes, once the tokens no longer move. jansson bounds the
 * depth. */
#include "lib/cst/grammar.h"
#include "lib/cst/json.h"

typedef struct TreeReader {
    Diagnostics *diagnostics;
    TokenReader tokens;
    /* The inner nodes in the order in which they start, and a 0 for each leaf between them. */
    VECTOR(struct Outline {
        Symbol rule;
        size_t count;
    })
    outline;
    bool has_errors;
} TreeReader;

/* How far a node's children fit its rule. */
typedef struct Fit {
    Places places;
    size_t count;
    Symbol misfit;
    bool is_excused; /* by an `error` node */
} Fit;

static bool read_rule(TreeReader *reader, const json_t *value, const JsonPath *path, Symbol *rule) {
    const json_t *type = json_object_get(value, "type");
    if (!json_is_string(type))
        return json_path_error(reader->diagnostics, JSON_KEY(path, "type"),
                               "expected the name of a rule, not %s", json_kind_name(type));
    return cst_rule_from_name(json_text(type), rule) ||
           json_path_error(reader->diagnostics, JSON_KEY(path, "type"),
                           "the grammar has no rule \"%.40s\"", json_string_value(type));
}

static bool refuse_children(TreeReader *reader, Symbol rule, Fit fit, size_t count,
                            const JsonPath *path) {
    Buffer expected = {.arena = reader->diagnostics->arena}, found = expected;
    grammar_describe_next(&expected, rule, fit.places);
    if (fit.count == count)
        return json_path_error(reader->diagnostics, path, "%s ends too early: expected %s",
                               cst_symbol_name(rule), buffer_string(&expected));
    grammar_describe_symbol(&found, fit.misfit);
    return json_path_error(reader->diagnostics, JSON_INDEX(path, fit.count),
                           "%s cannot have %s here: expected %s", cst_symbol_name(rule),
                           buffer_string(&found), buffer_string(&expected));
}

static bool check_inner(TreeReader *reader, const json_t *value, const JsonPath *path,
                        Symbol *rule);

static bool check_child(TreeReader *reader, const json_t *value, const JsonPath *path,
                        Symbol *symbol) {
    bool is_inner = json_object_get(value, "children") ||
                    cst_rule_from_name(json_text(json_object_get(value, "type")), symbol);
    if (is_inner) return check_inner(reader, value, path, symbol);
    if (!token_reader_add(&reader->tokens, value, path)) return false;
    const TokenList *list = reader->tokens.list;
    *symbol = list->tokens.items[list->tokens.count - 1].symbol;
    VECTOR_PUSH(reader->diagnostics->arena, &reader->outline, (struct Outline){0});
    return !symbol_is_trivia(*symbol) ||
           json_path_error(reader->diagnostics, path,
                           "comments and blank lines belong in the next leaf's \"prefix\"");
}

static bool check_children(TreeReader *reader, Symbol rule, const json_t *children,
                           const JsonPath *path) {
    Fit fit = {GRAMMAR_START, .is_excused = rule == RULE_ERROR};
    size_t count = json_array_size(children);
    for (size_t i = 0; i < count; i++) {
        const json_t *child = json_array_get(children, i);
        Symbol symbol;
        if (!check_child(reader, child, JSON_INDEX(path, i), &symbol)) return false;
        fit.is_excused |= symbol == RULE_ERROR;
        if (fit.is_excused || fit.count < i) continue;
        Text text = symbol == TOKEN_NAME ? json_text(json_object_get(child, "string")) : (Text){0};
        Places next = grammar_step(rule, fit.places, symbol, text);
        fit = next ? (Fit){next, i + 1} : (Fit){fit.places, i, symbol};
    }
    return fit.is_excused || (fit.count == count && grammar_endings(rule, fit.places)) ||
           refuse_children(reader, rule, fit, count, path);
}

static bool check_inner(TreeReader *reader, const json_t *value, const JsonPath *path,
                        Symbol *rule) {
    if (!read_rule(reader, value, path, rule)) return false;
    const json_t *children = json_object_get(value, "children");
    if (json_array_size(children) == 0)
        return json_path_error(reader->diagnostics, JSON_KEY(path, "children"),
                               "%s needs an array of at least one child", cst_symbol_name(*rule));
    reader->has_errors |= *rule == RULE_ERROR;
    VECTOR_PUSH(reader->diagnostics->arena, &reader->outline,
                (struct Outline){*rule, json_array_size(children)});
    return check_children(reader, *rule, children, JSON_KEY(path, "children"));
}

static bool is_root_rule(Symbol rule) {
    return rule == RULE_FILE_INPUT || rule == RULE_SINGLE_INPUT || rule == RULE_EVAL_INPUT;
}

static const CstNode *build(Arena *arena, const struct Outline **outline, const Token **token) {
    struct Outline own = *(*outline)++;
    if (own.count == 0) return cst_leaf((*token)++);
    if (own.count == 1 && own.rule != RULE_ERROR && !is_root_rule(own.rule))
        return build(arena, outline, token);
    CstNode *node = cst_allocate_node(arena, own.rule, own.count);
    for (size_t i = 0; i < own.count; i++)
        node->children[i] = build(arena, outline, token);
    return node;
}

const Cst *cst_read_json(Diagnostics *diagnostics, TokenCheck *check, const json_t *root) {
    TreeReader reader = {diagnostics};
    Symbol rule;
    if (!token_reader_start(&reader.tokens, diagnostics, check, root) ||
        !read_rule(&reader, root, NULL, &rule))
        return NULL;
    if (!is_root_rule(rule)) {
        json_path_error(diagnostics, JSON_KEY(NULL, "type"),
                        "the root must be a file_input, single_input or eval_input");
        return NULL;
    }
    const TokenList *list =
        check_inner(&reader, root, NULL, &rule) ? token_reader_finish(&reader.tokens) : NULL;
    if (!list) return NULL;
    const struct Outline *outline = reader.outline.items;
    const Token *token = list->tokens.items;
    Cst tree = {list, build(diagnostics->arena, &outline, &token), reader.has_errors};
    return arena_copy(diagnostics->arena, &tree, sizeof tree);
}
