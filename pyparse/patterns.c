/* The patterns of `case` clauses. */
#include "pyparse/errors.h"

static bool parse_pattern(Parser *p);

static bool is_imaginary(const Parser *p, const Token *number) {
    return (p->source->text.data[number->end - 1] | 0x20) == 'j';
}

/* ['-'] NUMBER [('+' | '-') NUMBER], in the nodes that it has as an expression */
static bool parse_number_parts(Parser *p) {
    Mark start = mark(p);
    take_if(p, TOKEN_MINUS);
    const Token *real = p->token;
    if (!finish(p, start, RULE_FACTOR, take_if(p, TOKEN_NUMBER))) return false;
    if (!at(p, TOKEN_PLUS) && !at(p, TOKEN_MINUS)) return true;
    if (is_imaginary(p, real))
        return RAISE(p, span_of_token(p, real), "real number required in complex literal");
    take(p);
    if (!at(p, TOKEN_NUMBER)) return false;
    if (is_imaginary(p, p->token)) return take(p);
    return RAISE(p, span_of_token(p, p->token), "imaginary number required in complex literal");
}

static bool parse_literal_pattern(Parser *p) {
    Mark start = mark(p);
    if (take_if(p, KEYWORD_NONE) || take_if(p, KEYWORD_TRUE) || take_if(p, KEYWORD_FALSE))
        return true;
    if (at(p, TOKEN_STRING) || at(p, TOKEN_FSTRING_START))
        return parse_strings(p, RULE_LITERAL_PATTERN);
    return finish(p, start, RULE_ARITH_EXPR, parse_number_parts(p));
}

static bool at_longer_name(const Parser *p) {
    return at(p, TOKEN_DOT) || at(p, TOKEN_LPAR) || at(p, TOKEN_EQUAL);
}

static bool parse_capture(Parser *p) {
    return !at_word(p, "_") && take_if(p, TOKEN_NAME) && !at_longer_name(p);
}

/* star_pattern: '*' NAME */
static bool parse_star_or_pattern(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, TOKEN_STAR)) return parse_pattern(p);
    return finish(p, start, RULE_STAR_PATTERN, take_if(p, TOKEN_NAME));
}

static bool parse_pattern_list(Parser *p) {
    return parse_items(p, RULE_PATTERNS, parse_star_or_pattern);
}

/* A star is allowed only in a sequence. */
bool parse_patterns(Parser *p) {
    Mark start = mark(p);
    return (parse_pattern_list(p) && last_node(p)->symbol != RULE_STAR_PATTERN) ||
           step_back(p, start);
}

/* group_pattern: '(' pattern ')'
 * sequence_pattern: '(' [patterns] ')' | '[' [patterns] ']' */
static bool parse_group_or_sequence(Parser *p) {
    Mark start = mark(p);
    if (take_if(p, TOKEN_LSQB))
        return finish(p, start, RULE_SEQUENCE_PATTERN,
                      (at(p, TOKEN_RSQB) || parse_pattern_list(p)) && take_if(p, TOKEN_RSQB));
    take(p);
    bool is_group = parse_patterns(p) && last_node(p)->symbol != RULE_PATTERNS;
    return finish(p, start, is_group ? RULE_GROUP_PATTERN : RULE_SEQUENCE_PATTERN,
                  take_if(p, TOKEN_RPAR));
}

/* value_pattern: NAME ('.' NAME)+ */
static bool parse_value_pattern(Parser *p) {
    Mark start = mark(p);
    bool matched = take_if(p, TOKEN_NAME) && at(p, TOKEN_DOT);
    while (matched && take_if(p, TOKEN_DOT))
        matched = take_if(p, TOKEN_NAME);
    return finish(p, start, RULE_VALUE_PATTERN, matched);
}

/* key_value_pattern: (literal_pattern | value_pattern) ':' pattern */
static bool parse_key_value_pattern(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_KEY_VALUE_PATTERN,
                  (parse_literal_pattern(p) || parse_value_pattern(p)) && take_if(p, TOKEN_COLON) &&
                      parse_pattern(p));
}

/* [double_star_pattern [',']]
 * double_star_pattern: '**' NAME */
static bool parse_rest_of_mapping(Parser *p) {
    Mark start = mark(p);
    if (!take_if(p, TOKEN_DOUBLESTAR)) return true;
    if (!finish(p, start, RULE_DOUBLE_STAR_PATTERN, parse_capture(p))) return false;
    take_if(p, TOKEN_COMMA);
    return true;
}

static bool parse_mapping_pattern(Parser *p) {
    Mark start = mark(p);
    take(p);
    bool may_go_on = true;
    while (may_go_on && parse_key_value_pattern(p))
        may_go_on = take_if(p, TOKEN_COMMA);
    return finish(p, start, RULE_MAPPING_PATTERN,
                  (!may_go_on || parse_rest_of_mapping(p)) && take_if(p, TOKEN_RBRACE));
}

/* keyword_pattern: NAME '=' pattern */
static bool parse_keyword_pattern(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_KEYWORD_PATTERN,
                  take_if(p, TOKEN_NAME) && take_if(p, TOKEN_EQUAL) && parse_pattern(p));
}

static bool find_late_positional(Parser *p) {
    Mark start = mark(p);
    return parse_pattern(p) && repeat_after(p, TOKEN_COMMA, parse_pattern) &&
           RAISE(p, span_of_range(p, *start.top, last_node(p)),
                 "positional patterns follow keyword patterns");
}

static bool parse_class_pattern_arguments(Parser *p) {
    while (!at_pair(p, TOKEN_NAME, TOKEN_EQUAL))
        if (!(parse_pattern(p) && take_if(p, TOKEN_COMMA))) return true;
    if (!parse_keyword_pattern(p)) return false;
    more_items(p, parse_keyword_pattern);
    if (last_node(p)->symbol == TOKEN_COMMA) look_for(p, find_late_positional);
    return true;
}

/* class_pattern: dotted_name '(' [arguments] ')' */
static bool parse_class_pattern(Parser *p) {
    Mark start = mark(p);
    return finish(p, start, RULE_CLASS_PATTERN,
                  parse_dotted_name(p) && take_if(p, TOKEN_LPAR) &&
                      parse_class_pattern_arguments(p) && take_if(p, TOKEN_RPAR));
}

static bool parse_named_pattern(Parser *p) {
    Mark start = mark(p);
    if (at_word(p, "_")) return take(p);
    if ((parse_value_pattern(p) || take(p)) && !at_longer_name(p)) return true;
    step_back(p, start);
    return parse_class_pattern(p);
}

static bool parse_closed_pattern(Parser *p) {
    switch (p->token->symbol) {
    case TOKEN_NAME: return nested(p, parse_named_pattern);
    case TOKEN_LPAR:
    case TOKEN_LSQB: return nested(p, parse_group_or_sequence);
    case TOKEN_LBRACE: return nested(p, parse_mapping_pattern);
    default: return parse_literal_pattern(p);
    }
}

static bool find_bad_capture(Parser *p) {
    if (at_word(p, "_")) return RAISE(p, span_of_token(p, p->token), "cannot use '_' as a target");
    return !at(p, TOKEN_NAME) && parse_test(p) &&
           RAISE(p, span_of(p, last_node(p)), "invalid pattern target");
}

static bool parse_as_target(Parser *p) {
    look_for(p, find_bad_capture);
    return parse_capture(p);
}

/* as_pattern: or_pattern 'as' NAME
 * or_pattern: closed_pattern ('|' closed_pattern)* */
static bool parse_pattern(Parser *p) {
    Mark start = mark(p);
    bool matched = parse_closed_pattern(p) && repeat_after(p, TOKEN_VBAR, parse_closed_pattern);
    return finish(p, start, RULE_OR_PATTERN, matched) &&
           finish(p, start, RULE_AS_PATTERN, optional_after(p, KEYWORD_AS, parse_as_target));
}
