/* The arguments of a call or a class, and the mistakes that people make in them. */
#include "pyparse/errors.h"

/* What the arguments so far allow next. */
typedef struct Arguments {
    bool has_keyword, has_double_star;
    size_t positional_count; /* those with a star included */
    const CstNode *last_positional;
} Arguments;

static bool find_keyword_mistake(Parser *parser) {
    Mark start = mark(parser);
    if (take_if(parser, KEYWORD_TRUE) || take_if(parser, KEYWORD_FALSE) ||
        take_if(parser, KEYWORD_NONE)) {
        if (take_if(parser, TOKEN_EQUAL))
            return RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                         "cannot assign to %s", token_spelling(start.token->symbol));
        step_back(parser, start);
    }
    if (at_pair(parser, TOKEN_NAME, TOKEN_EQUAL))
        return take_pair(parser) && parse_test(parser) && parse_comp_for(parser) &&
               explain_equals_sign(parser, start.top[0], start.top[1]);
    if (take_if(parser, TOKEN_DOUBLESTAR))
        return parse_test(parser) && take_if(parser, TOKEN_EQUAL) && parse_test(parser) &&
               RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                     "cannot assign to keyword argument unpacking");
    return parse_test(parser) && at(parser, TOKEN_EQUAL) &&
           RAISE(parser, span_of_range(parser, *start.top, cst_leaf(parser->token)),
                 "expression cannot contain assignment, perhaps you meant \"==\"?");
}

/* '*' test | NAME ':=' test | test, left without a parent */
static bool parse_positional(Parser *parser, const Arguments *so_far) {
    if (at(parser, TOKEN_STAR)) return !so_far->has_double_star && parse_unpacking(parser);
    if (so_far->has_keyword) {
        take_if(parser, TOKEN_NAME); /* it could have been a keyword, so the error lies after it */
        return false;
    }
    if (at_pair(parser, TOKEN_NAME, TOKEN_COLONEQUAL))
        return take_pair(parser) && parse_test(parser);
    return parse_test(parser) && !at(parser, TOKEN_COLONEQUAL) && !at(parser, TOKEN_EQUAL);
}

/* argument: NAME '=' test | '**' test | '*' test | NAME ':=' test | test */
static bool parse_argument(Parser *parser, Arguments *so_far) {
    Mark start = mark(parser);
    bool is_double_star = at(parser, TOKEN_DOUBLESTAR);
    if (is_double_star || at_pair(parser, TOKEN_NAME, TOKEN_EQUAL)) {
        look_for(parser, find_keyword_mistake);
        bool matched = (is_double_star ? take(parser) : take_pair(parser)) && parse_test(parser);
        so_far->has_keyword |= matched;
        so_far->has_double_star |= matched && is_double_star;
        return finish(parser, start, RULE_ARGUMENT, matched);
    }
    if (!finish(parser, start, RULE_ARGUMENT, parse_positional(parser, so_far)))
        return look_for(parser, find_keyword_mistake);
    so_far->positional_count++;
    so_far->last_positional = last_node(parser);
    return true;
}

/* (',' argument)*, as far as that parses */
static void parse_more_arguments(Parser *parser, Arguments *so_far) {
    for (Mark end = mark(parser); take_if(parser, TOKEN_COMMA); end = mark(parser)) {
        if (parse_argument(parser, so_far)) continue;
        step_back(parser, end);
        return;
    }
}

static bool explain_generator(Parser *parser, const CstNode *element) {
    const CstNode *last = last_node(parser);
    while (last->symbol == RULE_COMP_FOR || last->symbol == RULE_SYNC_COMP_FOR ||
           last->symbol == RULE_COMP_IF)
        last = cst_last_child(last);
    return RAISE(parser, span_of_range(parser, element, last),
                 "Generator expression must be parenthesized");
}

static bool find_missing_value(Parser *parser) {
    Mark start = mark(parser);
    return take_if(parser, TOKEN_NAME) && take_if(parser, TOKEN_EQUAL) &&
           (at(parser, TOKEN_COMMA) || at(parser, TOKEN_RPAR)) &&
           RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                 "expected argument value expression");
}

/* The position is after the comma that follows the last good argument. */
static bool explain_misplaced_argument(Parser *parser, const Arguments *before) {
    Mark start = mark(parser);
    Arguments rest = {0};
    if (at(parser, TOKEN_STAR) && parse_argument(parser, &rest)) {
        while (at_pair(parser, TOKEN_COMMA, TOKEN_STAR) && take(parser) &&
               parse_argument(parser, &rest))
            continue;
        return RAISE(parser, span_to_furthest(parser, start.top[-1]),
                     "iterable argument unpacking follows keyword argument unpacking");
    }
    look_for(parser, find_missing_value);
    if (parse_test(parser) && parse_comp_for(parser)) return explain_generator(parser, *start.top);
    step_back(parser, start);
    if (!parse_argument(parser, &rest)) return false;
    parse_more_arguments(parser, &rest);
    return RAISE(parser, span_of_furthest(parser), "positional argument follows keyword argument%s",
                 before->has_double_star ? " unpacking" : "");
}

static bool find_arguments_mistake(Parser *parser) {
    Mark start = mark(parser);
    if (parse_test(parser) && parse_comp_for(parser) && at(parser, TOKEN_COMMA)) {
        Mark end = mark(parser);
        parse_more_arguments(parser, &(Arguments){0}); /* an error among them comes first */
        step_back(parser, end);
        return explain_generator(parser, *start.top);
    }
    step_back(parser, start);
    Arguments so_far = {0};
    if (!parse_argument(parser, &so_far)) return find_missing_value(parser);
    parse_more_arguments(parser, &so_far);
    if (parse_comp_for(parser))
        return so_far.positional_count > 1 && explain_generator(parser, so_far.last_positional);
    return take_if(parser, TOKEN_COMMA) && explain_misplaced_argument(parser, &so_far);
}

/* A generator needs no parentheses of its own when it is a call's only argument. The first
 * argument has been read from `start` on, and may be `NAME ':=' test`. */
static bool parse_sole_generator(Parser *parser, Mark start) {
    const CstNode *element = last_node(parser);
    if (element->symbol == RULE_ARGUMENT) {
        if (start.token->symbol == TOKEN_STAR)
            return is_explaining(parser) && parse_comp_for(parser) &&
                   RAISE(parser, span_of(parser, element),
                         "iterable unpacking cannot be used in comprehension");
        parser->top--;
        for (size_t i = 0; i < element->count; i++)
            *parser->top++ = element->children[i];
    }
    return finish(parser, start, RULE_ARGUMENT, parse_comp_for(parser));
}

/* arglist: argument (',' argument)* [','] */
static bool parse_arglist(Parser *parser, bool allow_generator) {
    if (at(parser, TOKEN_RPAR)) return true;
    Mark start = mark(parser);
    Arguments so_far = {0};
    bool matched = parse_argument(parser, &so_far);
    if (matched && at_comp_for(parser) && allow_generator && !so_far.has_keyword) {
        matched = parse_sole_generator(parser, start);
    } else if (matched) {
        while (take_if(parser, TOKEN_COMMA) && parse_argument(parser, &so_far))
            continue;
    }
    return finish(parser, start, RULE_ARGLIST, matched && at(parser, TOKEN_RPAR)) ||
           look_for(parser, find_arguments_mistake);
}

bool parse_call_arguments(Parser *parser) {
    return parse_arglist(parser, true);
}

bool parse_class_arguments(Parser *parser) {
    return parse_arglist(parser, false);
}
