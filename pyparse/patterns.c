/* The patterns of `case` clauses. */
#include "pyparse/errors.h"

static bool parse_pattern(Parser *parser);

static bool is_imaginary(const Parser *parser, const Token *number) {
    return ascii_matches(parser->source->text.data[number->end - 1], 'j');
}

/* ['-'] NUMBER [('+' | '-') NUMBER], in the nodes that it has as an expression */
static bool parse_number_parts(Parser *parser) {
    Mark start = mark(parser);
    take_if(parser, TOKEN_MINUS);
    const Token *real = parser->token;
    if (!finish(parser, start, RULE_FACTOR, take_if(parser, TOKEN_NUMBER))) return false;
    if (!at(parser, TOKEN_PLUS) && !at(parser, TOKEN_MINUS)) return true;
    if (is_imaginary(parser, real))
        return RAISE(parser, span_of_token(parser, real),
                     "real number required in complex literal");
    take(parser);
    if (!at(parser, TOKEN_NUMBER)) return false;
    if (is_imaginary(parser, parser->token)) return take(parser);
    return RAISE(parser, span_of_token(parser, parser->token),
                 "imaginary number required in complex literal");
}

static bool parse_literal_pattern(Parser *parser) {
    Mark start = mark(parser);
    if (take_if(parser, KEYWORD_NONE) || take_if(parser, KEYWORD_TRUE) ||
        take_if(parser, KEYWORD_FALSE))
        return true;
    if (at(parser, TOKEN_STRING) || at(parser, TOKEN_FSTRING_START))
        return parse_strings(parser, RULE_LITERAL_PATTERN);
    return finish(parser, start, RULE_ARITH_EXPR, parse_number_parts(parser));
}

static bool at_longer_name(const Parser *parser) {
    return at(parser, TOKEN_DOT) || at(parser, TOKEN_LPAR) || at(parser, TOKEN_EQUAL);
}

static bool parse_capture(Parser *parser) {
    return !at_word(parser, "_") && take_if(parser, TOKEN_NAME) && !at_longer_name(parser);
}

/* star_pattern: '*' NAME */
static bool parse_star_or_pattern(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, TOKEN_STAR)) return parse_pattern(parser);
    return finish(parser, start, RULE_STAR_PATTERN, take_if(parser, TOKEN_NAME));
}

static bool parse_pattern_list(Parser *parser) {
    return parse_items(parser, RULE_PATTERNS, parse_star_or_pattern);
}

/* A star is allowed only in a sequence. */
bool parse_patterns(Parser *parser) {
    Mark start = mark(parser);
    return (parse_pattern_list(parser) && last_node(parser)->symbol != RULE_STAR_PATTERN) ||
           step_back(parser, start);
}

/* group_pattern: '(' pattern ')'
 * sequence_pattern: '(' [patterns] ')' | '[' [patterns] ']' */
static bool parse_group_or_sequence(Parser *parser) {
    Mark start = mark(parser);
    if (take_if(parser, TOKEN_LSQB))
        return finish(parser, start, RULE_SEQUENCE_PATTERN,
                      (at(parser, TOKEN_RSQB) || parse_pattern_list(parser)) &&
                          take_if(parser, TOKEN_RSQB));
    take(parser);
    bool is_group = parse_patterns(parser) && last_node(parser)->symbol != RULE_PATTERNS;
    return finish(parser, start, is_group ? RULE_GROUP_PATTERN : RULE_SEQUENCE_PATTERN,
                  take_if(parser, TOKEN_RPAR));
}

/* value_pattern: NAME ('.' NAME)+ */
static bool parse_value_pattern(Parser *parser) {
    Mark start = mark(parser);
    bool matched = take_if(parser, TOKEN_NAME) && at(parser, TOKEN_DOT);
    while (matched && take_if(parser, TOKEN_DOT))
        matched = take_if(parser, TOKEN_NAME);
    return finish(parser, start, RULE_VALUE_PATTERN, matched);
}

/* key_value_pattern: (literal_pattern | value_pattern) ':' pattern */
static bool parse_key_value_pattern(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_KEY_VALUE_PATTERN,
                  (parse_literal_pattern(parser) || parse_value_pattern(parser)) &&
                      take_if(parser, TOKEN_COLON) && parse_pattern(parser));
}

/* [double_star_pattern [',']]
 * double_star_pattern: '**' NAME */
static bool parse_rest_of_mapping(Parser *parser) {
    Mark start = mark(parser);
    if (!take_if(parser, TOKEN_DOUBLESTAR)) return true;
    if (!finish(parser, start, RULE_DOUBLE_STAR_PATTERN, parse_capture(parser))) return false;
    take_if(parser, TOKEN_COMMA);
    return true;
}

static bool parse_mapping_pattern(Parser *parser) {
    Mark start = mark(parser);
    take(parser);
    bool may_go_on = true;
    while (may_go_on && parse_key_value_pattern(parser))
        may_go_on = take_if(parser, TOKEN_COMMA);
    return finish(parser, start, RULE_MAPPING_PATTERN,
                  (!may_go_on || parse_rest_of_mapping(parser)) && take_if(parser, TOKEN_RBRACE));
}

/* keyword_pattern: NAME '=' pattern */
static bool parse_keyword_pattern(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_KEYWORD_PATTERN,
                  take_if(parser, TOKEN_NAME) && take_if(parser, TOKEN_EQUAL) &&
                      parse_pattern(parser));
}

static bool find_late_positional(Parser *parser) {
    Mark start = mark(parser);
    return parse_pattern(parser) && repeat_after(parser, TOKEN_COMMA, parse_pattern) &&
           RAISE(parser, span_of_range(parser, *start.top, last_node(parser)),
                 "positional patterns follow keyword patterns");
}

static bool parse_class_pattern_arguments(Parser *parser) {
    while (!at_pair(parser, TOKEN_NAME, TOKEN_EQUAL))
        if (!(parse_pattern(parser) && take_if(parser, TOKEN_COMMA))) return true;
    if (!parse_keyword_pattern(parser)) return false;
    more_items(parser, parse_keyword_pattern);
    if (last_node(parser)->symbol == TOKEN_COMMA) look_for(parser, find_late_positional);
    return true;
}

/* class_pattern: dotted_name '(' [arguments] ')' */
static bool parse_class_pattern(Parser *parser) {
    Mark start = mark(parser);
    return finish(parser, start, RULE_CLASS_PATTERN,
                  parse_dotted_name(parser) && take_if(parser, TOKEN_LPAR) &&
                      parse_class_pattern_arguments(parser) && take_if(parser, TOKEN_RPAR));
}

static bool parse_named_pattern(Parser *parser) {
    Mark start = mark(parser);
    if (at_word(parser, "_")) return take(parser);
    if ((parse_value_pattern(parser) || take(parser)) && !at_longer_name(parser)) return true;
    step_back(parser, start);
    return parse_class_pattern(parser);
}

static bool parse_closed_pattern(Parser *parser) {
    switch (parser->token->symbol) {
    case TOKEN_NAME: return nested(parser, parse_named_pattern);
    case TOKEN_LPAR:
    case TOKEN_LSQB: return nested(parser, parse_group_or_sequence);
    case TOKEN_LBRACE: return nested(parser, parse_mapping_pattern);
    default: return parse_literal_pattern(parser);
    }
}

static bool find_bad_capture(Parser *parser) {
    if (at_word(parser, "_"))
        return RAISE(parser, span_of_token(parser, parser->token), "cannot use '_' as a target");
    return !at(parser, TOKEN_NAME) && parse_test(parser) &&
           RAISE(parser, span_of(parser, last_node(parser)), "invalid pattern target");
}

static bool parse_as_target(Parser *parser) {
    look_for(parser, find_bad_capture);
    return parse_capture(parser);
}

/* as_pattern: or_pattern 'as' NAME
 * or_pattern: closed_pattern ('|' closed_pattern)* */
static bool parse_pattern(Parser *parser) {
    Mark start = mark(parser);
    bool matched =
        parse_closed_pattern(parser) && repeat_after(parser, TOKEN_VBAR, parse_closed_pattern);
    return finish(parser, start, RULE_OR_PATTERN, matched) &&
           finish(parser, start, RULE_AS_PATTERN,
                  optional_after(parser, KEYWORD_AS, parse_as_target));
}
