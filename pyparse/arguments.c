/* The arguments of a call or a class, and the mistakes that people make in them. */
#include "pyparse/errors.h"

/* What the arguments so far allow next. */
typedef struct Arguments {
    bool has_keyword, has_double_star;
    size_t positional_count; /* those with a star included */
    const CstNode *last_positional;
} Arguments;

static bool find_keyword_mistake(Parser *p) {
    Mark start = mark(p);
    if (take_if(p, KEYWORD_TRUE) || take_if(p, KEYWORD_FALSE) || take_if(p, KEYWORD_NONE)) {
        if (take_if(p, TOKEN_EQUAL))
            return RAISE(p, span_of_range(p, *start.top, last_node(p)), "cannot assign to %s",
                         token_spelling(start.token->symbol));
        step_back(p, start);
    }
    if (at_pair(p, TOKEN_NAME, TOKEN_EQUAL))
        return take_pair(p) && parse_test(p) && parse_comp_for(p) &&
               explain_equals_sign(p, start.top[0], start.top[1]);
    if (take_if(p, TOKEN_DOUBLESTAR))
        return parse_test(p) && take_if(p, TOKEN_EQUAL) && parse_test(p) &&
               RAISE(p, span_of_range(p, *start.top, last_node(p)),
                     "cannot assign to keyword argument unpacking");
    return parse_test(p) && at(p, TOKEN_EQUAL) &&
           RAISE(p, span_of_range(p, *start.top, cst_leaf(p->token)),
                 "expression cannot contain assignment, perhaps you meant \"==\"?");
}

/* '*' test | NAME ':=' test | test, left without a parent */
static bool parse_positional(Parser *p, const Arguments *so_far) {
    if (at(p, TOKEN_STAR)) return !so_far->has_double_star && parse_unpacking(p);
    if (so_far->has_keyword) {
        take_if(p, TOKEN_NAME); /* it could have been a keyword, so the error lies after it */
        return false;
    }
    if (at_pair(p, TOKEN_NAME, TOKEN_COLONEQUAL)) return take_pair(p) && parse_test(p);
    return parse_test(p) && !at(p, TOKEN_COLONEQUAL) && !at(p, TOKEN_EQUAL);
}

/* argument: NAME '=' test | '**' test | '*' test | NAME ':=' test | test */
static bool parse_argument(Parser *p, Arguments *so_far) {
    Mark start = mark(p);
    bool is_double_star = at(p, TOKEN_DOUBLESTAR);
    if (is_double_star || at_pair(p, TOKEN_NAME, TOKEN_EQUAL)) {
        look_for(p, find_keyword_mistake);
        bool matched = (is_double_star ? take(p) : take_pair(p)) && parse_test(p);
        so_far->has_keyword |= matched;
        so_far->has_double_star |= matched && is_double_star;
        return finish(p, start, RULE_ARGUMENT, matched);
    }
    if (!finish(p, start, RULE_ARGUMENT, parse_positional(p, so_far)))
        return look_for(p, find_keyword_mistake);
    so_far->positional_count++;
    so_far->last_positional = last_node(p);
    return true;
}

/* (',' argument)*, as far as that parses */
static void parse_more_arguments(Parser *p, Arguments *so_far) {
    for (Mark end = mark(p); take_if(p, TOKEN_COMMA); end = mark(p)) {
        if (parse_argument(p, so_far)) continue;
        step_back(p, end);
        return;
    }
}

static bool explain_generator(Parser *p, const CstNode *element) {
    const CstNode *last = last_node(p);
    while (last->symbol == RULE_COMP_FOR || last->symbol == RULE_SYNC_COMP_FOR ||
           last->symbol == RULE_COMP_IF)
        last = cst_last_child(last);
    return RAISE(p, span_of_range(p, element, last), "Generator expression must be parenthesized");
}

static bool find_missing_value(Parser *p) {
    Mark start = mark(p);
    return take_if(p, TOKEN_NAME) && take_if(p, TOKEN_EQUAL) &&
           (at(p, TOKEN_COMMA) || at(p, TOKEN_RPAR)) &&
           RAISE(p, span_of_range(p, *start.top, last_node(p)),
                 "expected argument value expression");
}

/* The position is after the comma that follows the last good argument. */
static bool explain_misplaced_argument(Parser *p, const Arguments *before) {
    Mark start = mark(p);
    Arguments rest = {0};
    if (at(p, TOKEN_STAR) && parse_argument(p, &rest)) {
        while (at_pair(p, TOKEN_COMMA, TOKEN_STAR) && take(p) && parse_argument(p, &rest))
            continue;
        return RAISE(p, span_to_furthest(p, start.top[-1]),
                     "iterable argument unpacking follows keyword argument unpacking");
    }
    look_for(p, find_missing_value);
    if (parse_test(p) && parse_comp_for(p)) return explain_generator(p, *start.top);
    step_back(p, start);
    if (!parse_argument(p, &rest)) return false;
    parse_more_arguments(p, &rest);
    return RAISE(p, span_of_furthest(p), "positional argument follows keyword argument%s",
                 before->has_double_star ? " unpacking" : "");
}

static bool find_arguments_mistake(Parser *p) {
    Mark start = mark(p);
    if (parse_test(p) && parse_comp_for(p) && at(p, TOKEN_COMMA))
        return explain_generator(p, *start.top);
    step_back(p, start);
    Arguments so_far = {0};
    if (!parse_argument(p, &so_far)) return find_missing_value(p);
    parse_more_arguments(p, &so_far);
    if (parse_comp_for(p))
        return so_far.positional_count > 1 && explain_generator(p, so_far.last_positional);
    return take_if(p, TOKEN_COMMA) && explain_misplaced_argument(p, &so_far);
}

/* A generator needs no parentheses of its own when it is a call's only argument. The first
 * argument has been read from `start` on, and may be `NAME ':=' test`. */
static bool parse_sole_generator(Parser *p, Mark start) {
    const CstNode *element = last_node(p);
    if (element->symbol == RULE_ARGUMENT) {
        if (start.token->symbol == TOKEN_STAR)
            return is_explaining(p) && parse_comp_for(p) &&
                   RAISE(p, span_of(p, element),
                         "iterable unpacking cannot be used in comprehension");
        p->top--;
        for (size_t i = 0; i < element->count; i++)
            *p->top++ = element->children[i];
    }
    return finish(p, start, RULE_ARGUMENT, parse_comp_for(p));
}

/* arglist: argument (',' argument)* [','] */
static bool parse_arglist(Parser *p, bool allow_generator) {
    if (at(p, TOKEN_RPAR)) return true;
    Mark start = mark(p);
    Arguments so_far = {0};
    bool matched = parse_argument(p, &so_far);
    if (matched && at_comp_for(p) && allow_generator && !so_far.has_keyword) {
        matched = parse_sole_generator(p, start);
    } else if (matched) {
        while (take_if(p, TOKEN_COMMA) && parse_argument(p, &so_far))
            continue;
    }
    return finish(p, start, RULE_ARGLIST, matched && at(p, TOKEN_RPAR)) ||
           look_for(p, find_arguments_mistake);
}

bool parse_call_arguments(Parser *p) {
    return parse_arglist(p, true);
}

bool parse_class_arguments(Parser *p) {
    return parse_arglist(p, false);
}
