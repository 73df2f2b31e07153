/* What the files of the unparser share. */
#pragma once

#include "lib/ast/query.h"
#include "lib/ast/unparse/unparse.h"
#include "lib/base/stack.h"

/* How tightly a construct binds. It gets parentheses where the place demands more. */
typedef enum Precedence {
    BINDS_NAMED,
    BINDS_TUPLE,
    BINDS_YIELD,
    BINDS_TEST,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_POWER,
    BINDS_AWAIT,
    BINDS_ATOM,
} Precedence;

typedef struct Unparser {
    Buffer *out;
    bool is_annotation; /* Python spells a few things differently in those */
    bool is_too_deep;
    size_t indent;
    AstList type_ignores; /* the module's */
} Unparser;

static inline void put(Unparser *unparser, const char *text) {
    buffer_append_string(unparser->out, text);
}

static inline void put_text(Unparser *unparser, Text text) {
    buffer_append_text(unparser->out, text);
}

/* Before each element of a list; `count` is how many have been written. */
static inline void put_comma(Unparser *unparser, size_t *count) {
    if ((*count)++) put(unparser, ", ");
}

static inline bool unparser_must_stop(Unparser *unparser) {
    return unparser->is_too_deep |= stack_is_low();
}

/* expressions.c */
void put_expression(Unparser *unparser, const AstNode *node, Precedence place);
/* `lead` and the expression, if there is one. */
void put_optional(Unparser *unparser, const char *lead, const AstNode *node);
void put_expressions(Unparser *unparser, AstList nodes);
void put_call_arguments(Unparser *unparser, AstList arguments, AstList keywords);
void put_parameters(Unparser *unparser, const AstArgumentsFields *arguments);
const char *operator_symbol(AstKind op);

/* literals.c */
void put_constant(Unparser *unparser, const Constant *value);
void put_docstring(Unparser *unparser, Text text);
void put_joined_string(Unparser *unparser, AstList parts);
void put_replacement_field(Unparser *unparser, const AstNode *node);

/* patterns.c */
void put_pattern(Unparser *unparser, const AstNode *node, Precedence place);
