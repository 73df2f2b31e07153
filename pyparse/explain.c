/* The pass that reads a failed line again. It tries many rules at each token, so the costly ones
 * remember their results, which keeps it linear. */
#include "pyparse/errors.h"

typedef struct Memo {
    const CstNode *node; /* NULL if the rule failed */
    const Token *end;    /* NULL if the rule has not been tried */
} Memo;

static Memo *memos_at(const Parser *parser, const Token *token) {
    return &parser->memos[(token - parser->list->tokens.items) * MEMO_SLOT_COUNT];
}

void forget_ahead(Parser *parser) {
    for (Memo *memo = memos_at(parser, parser->token);
         memo < memos_at(parser, furthest_token(parser) + 1); memo++)
        *memo = (Memo){0};
}

bool remembered(Parser *parser, MemoSlot slot, Rule *rule) {
    if (parser->stopped) return false;
    Memo *memo = &memos_at(parser, parser->token)[slot];
    if (!memo->end) {
        bool matched = nested(parser, rule);
        *memo = (Memo){matched ? last_node(parser) : NULL, parser->token};
        return matched;
    }
    if (!memo->node) return false;
    *parser->top++ = memo->node;
    parser->token = memo->end;
    return true;
}

bool quietly(Parser *parser, Rule *rule) {
    Pass outer = parser->pass;
    parser->pass = PASS_QUIET;
    bool matched = rule(parser);
    parser->pass = outer;
    return matched;
}

void explain_failure(Parser *parser, Rule *rule) {
    if (!parser->memos)
        parser->memos =
            ARENA_ARRAY(parser->arena, Memo, parser->list->tokens.count * MEMO_SLOT_COUNT);
    /* What is an error even to a quiet reading comes before the mistakes that are looked for. */
    Mark start = mark(parser);
    quietly(parser, rule);
    step_back(parser, start);
    forget_ahead(parser);
    parser->pass = PASS_EXPLAIN;
    look_for(parser, rule);
    parser->pass = PASS_FAST;
}
