/* `match`. A pattern consumes the subject on top of the stack. What it captures is tucked beneath
 * its working values, and stored only once the whole case has matched. A failed test jumps into a
 * run of POP_TOPs, at the place that clears just what is on the stack by then. */
#include <stdlib.h>

#include "pycomp/codegen/generator.h"

typedef struct {
    Generator *generator;
    VECTOR(Atom) captures;  /* from the top of the stack down */
    VECTOR(Label) failures; /* by the number of values to pop */
    int working;            /* values above the captures that the pattern still needs */
    bool may_be_irrefutable;
} Matcher;

static void generate_pattern(Matcher *matcher, const AstNode *node);

static void generate_subpattern(Matcher *matcher, const AstNode *node) {
    bool outer = matcher->may_be_irrefutable;
    matcher->may_be_irrefutable = true;
    generate_pattern(matcher, node);
    matcher->may_be_irrefutable = outer;
}

static Label failure_label(Matcher *matcher, size_t pops) {
    while (matcher->failures.count <= pops)
        VECTOR_PUSH(matcher->generator->arena, &matcher->failures, label_new(matcher->generator));
    return matcher->failures.items[pops];
}

static void emit_failure(Matcher *matcher, AstSpan span, Opcode jump) {
    size_t pops = (size_t)matcher->working + matcher->captures.count;
    emit_with(matcher->generator, span, jump, failure_label(matcher, pops));
}

static void require_true(Matcher *matcher, AstSpan span) {
    emit_failure(matcher, span, OP_POP_JUMP_IF_FALSE);
}

static void require_length(Matcher *matcher, AstSpan span, AstKind comparison, size_t length) {
    emit(matcher->generator, span, OP_GET_LEN);
    emit_integer(matcher->generator, span, (int64_t)length);
    emit_comparison(matcher->generator, span, comparison);
    require_true(matcher, span);
}

/* The top of the stack, which counts as working, is a tuple of `count` values, or else None. */
static void require_values(Matcher *matcher, AstSpan span, size_t count) {
    emit_with(matcher->generator, span, OP_COPY, 1);
    emit_none(matcher->generator, span);
    emit_comparison(matcher->generator, span, AST_IS_NOT);
    require_true(matcher, span);
    emit_with(matcher->generator, span, OP_UNPACK_SEQUENCE, (int)count);
    matcher->working += (int)count - 1;
}

static void place_failures(const Matcher *matcher, AstSpan span) {
    for (size_t pops = matcher->failures.count; pops-- > 0;) {
        label_place(matcher->generator, matcher->failures.items[pops]);
        if (pops) emit(matcher->generator, span, OP_POP_TOP);
    }
}

static ptrdiff_t find_capture(const Matcher *matcher, Atom name) {
    for (size_t i = 0; i < matcher->captures.count; i++)
        if (matcher->captures.items[i] == name) return (ptrdiff_t)i;
    return -1;
}

static void add_capture(Matcher *matcher, AstSpan span, Atom name) {
    if (find_capture(matcher, name) >= 0)
        generator_fail(matcher->generator, span, "multiple assignments to name '%.*s' in pattern",
                       TEXT_ARG(name->text));
    VECTOR_PUSH(matcher->generator->arena, &matcher->captures, name);
}

static void capture(Matcher *matcher, AstSpan span, Text name) {
    Generator *generator = matcher->generator;
    if (!name.data) {
        emit(generator, span, OP_POP_TOP);
        return;
    }
    check_assignable(generator, span, name);
    add_capture(matcher, span, intern_text(generator->compiler, name));
    emit_sink(generator, span, (size_t)matcher->working + matcher->captures.count);
}

static bool is_wildcard(const AstNode *node) {
    if (node->kind == AST_MATCH_STAR) return !node->match_star.name.data;
    return node->kind == AST_MATCH_AS && !node->match_as.name.data;
}

static void match_as(Matcher *matcher, const AstNode *node) {
    Text name = node->match_as.name;
    if (node->match_as.pattern) {
        emit_with(matcher->generator, node->span, OP_COPY, 1);
        matcher->working++;
        generate_pattern(matcher, node->match_as.pattern);
        matcher->working--;
    } else if (!matcher->may_be_irrefutable) {
        if (!name.data)
            generator_fail(matcher->generator, node->span,
                           "wildcard makes remaining patterns unreachable");
        generator_fail(matcher->generator, node->span,
                       "name capture '%.*s' makes remaining patterns unreachable", TEXT_ARG(name));
    }
    capture(matcher, node->span, name);
}

static bool is_literal_or_lookup(const AstNode *node) {
    return node->kind == AST_CONSTANT || node->kind == AST_ATTRIBUTE;
}

static void match_value(Matcher *matcher, const AstNode *node) {
    Generator *generator = matcher->generator;
    if (!is_literal_or_lookup(node->match_value.value))
        generator_fail(generator, node->span,
                       "patterns may only match literals and attribute lookups");
    generate_expression(generator, node->match_value.value);
    emit_comparison(generator, node->span, AST_EQ);
    emit(generator, node->span, OP_TO_BOOL);
    require_true(matcher, node->span);
}

/* Each pattern takes one of the working values. */
static void match_each(Matcher *matcher, AstList patterns) {
    AST_EACH (pattern, patterns) {
        matcher->working--;
        generate_subpattern(matcher, pattern);
    }
}

/* With `*_` there is no need to copy the middle, so the other items are fetched by index. */
static void match_by_index(Matcher *matcher, AstSpan span, AstList patterns, size_t star) {
    Generator *generator = matcher->generator;
    matcher->working++;
    for (size_t i = 0; i < patterns.count; i++) {
        if (is_wildcard(patterns.items[i])) continue;
        emit_with(generator, span, OP_COPY, 1);
        if (i > star) emit(generator, span, OP_GET_LEN);
        emit_integer(generator, span, (int64_t)(i > star ? patterns.count - i : i));
        if (i > star) emit_with(generator, span, OP_BINARY_OP, NB_SUBTRACT);
        emit(generator, span, OP_BINARY_SUBSCR);
        generate_subpattern(matcher, patterns.items[i]);
    }
    matcher->working--;
    emit(generator, span, OP_POP_TOP);
}

static void match_sequence(Matcher *matcher, const AstNode *node) {
    Generator *generator = matcher->generator;
    AstList patterns = node->match_sequence.patterns;
    size_t star = SIZE_MAX;
    bool only_wildcards = true;
    for (size_t i = 0; i < patterns.count; i++) {
        only_wildcards &= is_wildcard(patterns.items[i]);
        if (patterns.items[i]->kind != AST_MATCH_STAR) continue;
        if (star != SIZE_MAX)
            generator_fail(generator, node->span, "multiple starred names in sequence pattern");
        star = i;
    }
    matcher->working++;
    emit(generator, node->span, OP_MATCH_SEQUENCE);
    require_true(matcher, node->span);
    if (star == SIZE_MAX)
        require_length(matcher, node->span, AST_EQ, patterns.count);
    else if (patterns.count > 1)
        require_length(matcher, node->span, AST_GTE, patterns.count - 1);
    matcher->working--;
    if (only_wildcards) {
        emit(generator, node->span, OP_POP_TOP);
    } else if (star != SIZE_MAX && is_wildcard(patterns.items[star])) {
        match_by_index(matcher, node->span, patterns, star);
    } else {
        emit_unpacking(generator, node->span, patterns);
        matcher->working += (int)patterns.count;
        match_each(matcher, patterns);
    }
}

static void check_keys(Generator *generator, const AstNode *node) {
    VECTOR(const Constant *) literals = {0};
    AST_EACH (key, node->match_mapping.keys) {
        if (!is_literal_or_lookup(key))
            generator_fail(generator, node->span,
                           "mapping pattern keys may only match literals and attribute lookups");
        if (key->kind == AST_CONSTANT)
            VECTOR_PUSH(generator->arena, &literals, key->constant.value);
    }
    /* A frozenset keeps the order, so the first key that it lacks is the first to be repeated. */
    const Constant *distinct = constant_frozenset(generator->arena, literals.items, literals.count);
    for (size_t i = 0; i < literals.count; i++) {
        if (i < distinct->count && distinct->items[i] == literals.items[i]) continue;
        Buffer key = {.arena = generator->arena};
        constant_repr(&key, literals.items[i]);
        generator_fail(generator, node->span, "mapping pattern checks duplicate key (%s)",
                       buffer_string(&key));
    }
}

/* Turns the subject and its tuple of matched keys into a dict of the other entries. */
static void emit_other_entries(Generator *generator, AstSpan span, int key_count) {
    emit(generator, span, OP_BUILD_MAP);
    emit_with(generator, span, OP_SWAP, 3);
    emit_with(generator, span, OP_DICT_UPDATE, 2);
    emit_with(generator, span, OP_UNPACK_SEQUENCE, key_count);
    for (; key_count; key_count--) {
        emit_with(generator, span, OP_COPY, key_count + 1);
        emit_with(generator, span, OP_SWAP, 2);
        emit(generator, span, OP_DELETE_SUBSCR);
    }
}

static void match_mapping(Matcher *matcher, const AstNode *node) {
    Generator *generator = matcher->generator;
    const AstMatchMappingFields *mapping = &node->match_mapping;
    size_t count = mapping->keys.count;
    matcher->working++;
    emit(generator, node->span, OP_MATCH_MAPPING);
    require_true(matcher, node->span);
    if (count) require_length(matcher, node->span, AST_GTE, count);
    if (count || mapping->rest.data) {
        check_keys(generator, node);
        generate_expressions(generator, mapping->keys);
        emit_with(generator, node->span, OP_BUILD_TUPLE, (int)count);
        emit(generator, node->span, OP_MATCH_KEYS);
        matcher->working += 2;
        require_values(matcher, node->span, count);
        match_each(matcher, mapping->patterns);
        matcher->working--;
        if (mapping->rest.data)
            emit_other_entries(generator, node->span, (int)count);
        else
            emit(generator, node->span, OP_POP_TOP);
    }
    matcher->working--;
    capture(matcher, node->span, mapping->rest);
}

static void match_attributes(Matcher *matcher, AstSpan span, AstList patterns) {
    AST_EACH (pattern, patterns) {
        matcher->working--;
        if (is_wildcard(pattern))
            emit(matcher->generator, span, OP_POP_TOP);
        else
            generate_subpattern(matcher, pattern);
    }
}

static void match_class(Matcher *matcher, const AstNode *node) {
    Generator *generator = matcher->generator;
    const AstMatchClassFields *class = &node->match_class;
    check_distinct(generator, class->kwd_attrs, class->kwd_patterns,
                   "attribute name repeated in class pattern");
    generate_expression(generator, class->cls);
    emit_texts(generator, node->span, class->kwd_attrs.items, class->kwd_attrs.count);
    emit_with(generator, node->span, OP_MATCH_CLASS, (int)class->patterns.count);
    matcher->working++;
    require_values(matcher, node->span, class->patterns.count + class->kwd_patterns.count);
    match_attributes(matcher, node->span, class->patterns);
    match_attributes(matcher, node->span, class->kwd_patterns);
}

/* Puts an alternative's captures into the order that the first one has. */
static void reorder_captures(Matcher *matcher, const Matcher *first, const AstNode *choice,
                             AstSpan span) {
    Atom *names = matcher->captures.items;
    bool has_same_names = matcher->captures.count == first->captures.count;
    for (size_t place = first->captures.count; has_same_names && place-- > 0;) {
        ptrdiff_t found = find_capture(matcher, first->captures.items[place]);
        has_same_names = found >= 0;
        for (ptrdiff_t turn = 0; found != (ptrdiff_t)place && turn <= found; turn++) {
            Atom top = names[0];
            memmove((void *)names, (void *)(names + 1), place * sizeof(Atom));
            names[place] = top;
            emit_sink(matcher->generator, span, place + 1);
        }
    }
    if (!has_same_names)
        generator_fail(matcher->generator, choice->span,
                       "alternative patterns bind different names");
}

static void match_alternatives(Matcher *matcher, const AstNode *node) {
    Generator *generator = matcher->generator;
    AstList alternatives = node->match_or.patterns;
    Label matched = label_new(generator);
    Matcher first = {0};
    for (size_t i = 0; i < alternatives.count; i++) {
        AstSpan span = alternatives.items[i]->span;
        Matcher inner = {generator, .may_be_irrefutable =
                                        matcher->may_be_irrefutable && i + 1 == alternatives.count};
        emit_with(generator, span, OP_COPY, 1);
        generate_pattern(&inner, alternatives.items[i]);
        if (i == 0)
            first = inner;
        else
            reorder_captures(&inner, &first, node, span);
        emit_with(generator, span, OP_JUMP, matched);
        place_failures(&inner, span);
    }
    emit(generator, node->span, OP_POP_TOP);
    emit_failure(matcher, node->span, OP_JUMP);
    label_place(generator, matched);
    size_t depth = first.captures.count + 1 + (size_t)matcher->working + matcher->captures.count;
    for (size_t i = 0; i < first.captures.count; i++) {
        emit_sink(generator, node->span, depth);
        add_capture(matcher, node->span, first.captures.items[i]);
    }
    emit(generator, node->span, OP_POP_TOP);
}

static void generate_pattern(Matcher *matcher, const AstNode *node) {
    compiler_check_depth(matcher->generator->compiler);
    switch (node->kind) {
    case AST_MATCH_VALUE: match_value(matcher, node); break;
    case AST_MATCH_SINGLETON:
        emit_constant(matcher->generator, node->span, node->match_singleton.value);
        emit_comparison(matcher->generator, node->span, AST_IS);
        require_true(matcher, node->span);
        break;
    case AST_MATCH_SEQUENCE: match_sequence(matcher, node); break;
    case AST_MATCH_MAPPING: match_mapping(matcher, node); break;
    case AST_MATCH_CLASS: match_class(matcher, node); break;
    case AST_MATCH_STAR: capture(matcher, node->span, node->match_star.name); break;
    case AST_MATCH_AS: match_as(matcher, node); break;
    case AST_MATCH_OR: match_alternatives(matcher, node); break;
    case AST_OUTSIDE_PATTERN: abort();
    }
}

static void generate_case(Generator *generator, const AstMatchCaseFields *branch,
                          bool keeps_subject, bool is_last, Label end) {
    AstSpan span = branch->pattern->span;
    Matcher matcher = {generator, .may_be_irrefutable = branch->guard || is_last};
    if (keeps_subject) emit_with(generator, span, OP_COPY, 1);
    generate_pattern(&matcher, branch->pattern);
    for (size_t i = 0; i < matcher.captures.count; i++)
        emit_name(generator, span, matcher.captures.items[i]->text, AST_STORE);
    if (branch->guard)
        generate_jump_if(generator, branch->guard, false, failure_label(&matcher, 0));
    if (keeps_subject) emit(generator, span, OP_POP_TOP);
    generate_statements(generator, branch->body);
    emit_with(generator, NOWHERE, OP_JUMP, end);
    place_failures(&matcher, span);
}

void generate_match(Generator *generator, const AstNode *node) {
    AstList cases = node->match.cases;
    const AstMatchCaseFields *last = &cases.items[cases.count - 1]->match_case;
    /* A final `case _` needs no subject, so the case before it may use that up. */
    size_t tested = cases.count - (cases.count > 1 && is_wildcard(last->pattern));
    Label end = label_new(generator);
    generate_expression(generator, node->match.subject);
    for (size_t i = 0; i < tested; i++)
        generate_case(generator, &cases.items[i]->match_case, i + 1 < tested, i + 1 == cases.count,
                      end);
    if (tested < cases.count) {
        emit(generator, last->pattern->span, OP_NOP);
        if (last->guard) generate_jump_if(generator, last->guard, false, end);
        generate_statements(generator, last->body);
    }
    label_place(generator, end);
}
