/* What the files of the code generator share. Every step is given the position that a traceback or
 * a tracer should show for it; glue that belongs to no line gets NOWHERE. */
#pragma once

#include "lib/ast/query.h"
#include "pycomp/codegen/generate.h"
#include "pycomp/flow/draft.h"

/* A display or call with more operands than this is built piece by piece, to keep frames small. */
enum { MOST_STACKED_ITEMS = 30 };

/* The flags in the argument of LOAD_ATTR and LOAD_SUPER_ATTR. */
enum { AS_METHOD = 1, SUPER_HAS_ARGUMENTS = 2 };

typedef int Label;
enum { NO_LABEL = -1 };

typedef enum UnitKind {
    UNIT_MODULE,
    UNIT_CLASS,
    UNIT_FUNCTION,
    UNIT_ASYNC_FUNCTION,
    UNIT_LAMBDA,
    UNIT_COMPREHENSION,
    UNIT_TYPES, /* type parameters, or a bound or default of one */
} UnitKind;

/* A region is a construct that `return`, `break` and `continue` must tidy up as they leave it. */
typedef enum RegionKind {
    REGION_PLAIN, /* only counts towards the nesting limit */
    REGION_WHILE,
    REGION_FOR,
    REGION_TRY_EXCEPT,
    REGION_TRY_FINALLY,
    REGION_FINALLY, /* its body, as run for an exception */
    REGION_WITH,
    REGION_ASYNC_WITH,
    REGION_HANDLER,
    REGION_STAR_HANDLERS,
    REGION_PENDING_VALUE, /* a return value waits on the stack while `finally` runs */
} RegionKind;

typedef struct Region {
    RegionKind kind;
    AstSpan span;
    Label on_continue, on_break;
    AstList final_body; /* of REGION_TRY_FINALLY */
    Text name;          /* of REGION_HANDLER, if it binds one */
    struct Region *outer;
    int depth;
} Region;

typedef struct Unit {
    UnitKind kind;
    Scope *scope;
    struct Unit *parent;
    Draft draft;
    size_t first_step, first_label;
    Region *region;
    int inlined_depth;            /* how many inlined comprehensions enclose this point */
    OrderedMap inlined_variables; /* outside functions: the names that are in slots just now */
    OrderedMap self_attributes;   /* of a class: those its methods assign through `self` */
    Label on_stop_iteration;      /* of a generator or coroutine; otherwise NO_LABEL */
} Unit;

typedef struct Generator {
    Compiler *compiler;
    Arena *arena;
    const Scopes *scopes;
    Unit *unit;
    /* Stacks that the open units share: each one's part lies after its parent's. */
    VECTOR(Step) steps;
    VECTOR(size_t) labels;
    bool is_interactive;
    int repeating; /* above zero while code is generated a second time, without its warnings */
} Generator;

#define generator_fail(generator, ...) compiler_fail((generator)->compiler, __VA_ARGS__)

/* emit.c */
void emit_with(Generator *generator, AstSpan span, Opcode opcode, int argument);
void emit(Generator *generator, AstSpan span, Opcode opcode);
void emit_constant(Generator *generator, AstSpan span, const Constant *value);
void emit_none(Generator *generator, AstSpan span);
void emit_integer(Generator *generator, AstSpan span, int64_t value);
void emit_text(Generator *generator, AstSpan span, Text text);
void emit_texts(Generator *generator, AstSpan span, const Text *texts, size_t count); /* a tuple */
/* The argument is the mangled name's number, with `flags` in the bits below it. */
void emit_named(Generator *generator, AstSpan span, Opcode opcode, Text name, int flags);
/* Moves the top of the stack down to place number `depth`. */
void emit_sink(Generator *generator, AstSpan span, size_t depth);
/* A jump that belongs to no line, and does not look for signals. */
void emit_glue_jump(Generator *generator, Label target);
Label label_new(Generator *generator);
void label_place(Generator *generator, Label label);
void emit_yield(Generator *generator, AstSpan span);
/* Runs the iterator on the stack to its end. `resume` is a RESUME_ constant. */
void emit_delegation(Generator *generator, AstSpan span, int resume);

typedef enum AwaitSite { AWAIT_EXPRESSION, AWAIT_ENTER, AWAIT_EXIT } AwaitSite;
void emit_await(Generator *generator, AstSpan span, AwaitSite site);
/* Pushes the next item of the asynchronous iterator on the stack, or raises to `on_end`. */
void emit_async_next(Generator *generator, AstSpan span, Label on_end);

/* units.c */
Scope *generator_scope(const Generator *generator, const void *key);
/* `unit` is the caller's storage until unit_close(). */
void unit_open(Generator *generator, Unit *unit, UnitKind kind, Text name, const void *key,
               int first_line);
CodeUnit *unit_close(Generator *generator);
/* Makes a function of `code`. The stack holds a value for each FUNCTION_ bit of `attributes`. */
void emit_function(Generator *generator, AstSpan span, const CodeUnit *code, int attributes);
bool allows_top_level_await(const Generator *generator);
void require_async(Generator *generator, const AstNode *statement, const char *keywords);
/* Only the statements of a module or class: annotations, docstring and all. */
void generate_namespace_body(Generator *generator, AstSpan span, AstList body);

/* names.c */
void emit_name(Generator *generator, AstSpan span, Text name, AstKind context);
void emit_unbind(Generator *generator, AstSpan span, Text name); /* whether or not it is bound */
void emit_cell(Generator *generator, AstSpan span, Opcode opcode, Atom name, bool is_free);
void emit_variable(Generator *generator, AstSpan span, Opcode opcode, Atom name);
void check_assignable(Generator *generator, AstSpan span, Text name);
/* The same for keywords, which may be absent and must differ. Each has a node in `places`. */
void check_distinct(Generator *generator, AstNames names, AstList places, const char *complaint);

/* expressions.c */
void generate_expression(Generator *generator, const AstNode *node);
void generate_expressions(Generator *generator, AstList nodes);
void generate_augmented_assignment(Generator *generator, const AstNode *node);

/* conditions.c */
void generate_jump_if(Generator *generator, const AstNode *test, bool outcome, Label target);
void generate_comparison(Generator *generator, const AstNode *node);
void generate_bool_op(Generator *generator, const AstNode *node);
void generate_conditional(Generator *generator, const AstNode *node);
void emit_comparison(Generator *generator, AstSpan span, AstKind op);

/* displays.c */
/* Builds a List, Tuple or Set from the `pushed` values on the stack, and then `items`. */
void generate_sequence(Generator *generator, AstSpan span, AstKind kind, AstList items, int pushed);
void generate_dict(Generator *generator, const AstNode *node);
void generate_keyword_dict(Generator *generator, AstSpan span, AstList keywords);
void generate_joined_string(Generator *generator, const AstNode *node);
void generate_formatted_value(Generator *generator, const AstNode *node);
/* Spreads a sequence over the stack, for targets or for patterns. */
void emit_unpacking(Generator *generator, AstSpan span, AstList items);

/* calls.c */
void generate_attribute(Generator *generator, const AstNode *node);
void generate_call(Generator *generator, const AstNode *node);
/* Calls the callable on the stack, which already has `pushed` arguments. */
void generate_arguments(Generator *generator, AstSpan span, int pushed, AstList arguments,
                        AstList keywords);
/* `span`, but starting at the attribute's name if that is on a later line. */
AstSpan span_from_attribute(AstSpan span, const AstNode *attribute);

/* comprehensions.c */
void generate_comprehension(Generator *generator, const AstNode *node);

/* functions.c */
void generate_function(Generator *generator, const AstNode *node);
void generate_lambda(Generator *generator, const AstNode *node);
void generate_type_alias(Generator *generator, const AstNode *node);
/* Returns the line on which the definition starts. */
int generate_decorators(Generator *generator, const AstNode *node, AstList decorators);
void decorate_and_store(Generator *generator, AstSpan span, AstList decorators, Text name);

/* classes.c */
void generate_class(Generator *generator, const AstNode *node);

/* types.c */
void generate_annotation(Generator *generator, AstSpan span, const AstNode *annotation);
/* Opens the hidden function of a generic definition. */
void open_generic(Generator *generator, Unit *unit, Text name, const AstList *parameters, int line);
/* Binds each parameter, and pushes a tuple of them. */
void generate_type_parameters(Generator *generator, AstList parameters);
/* Calls the hidden function, with `arguments` values from the stack. */
void close_generic(Generator *generator, AstSpan span, int arguments);

/* docstrings.c: NULL if the body has none, or under -OO */
const Constant *docstring_of(Generator *generator, AstList body);

/* statements.c */
void generate_statements(Generator *generator, AstList statements);

/* regions.c */
void region_enter(Generator *generator, Region *region); /* the caller's, until region_leave() */
void region_leave(Generator *generator);
void generate_return(Generator *generator, const AstNode *node);
void generate_loop_jump(Generator *generator, const AstNode *node);
/* Calls __exit__ or __aexit__ with three Nones, and drops the result. */
void emit_normal_exit(Generator *generator, AstSpan span, bool is_async);

/* exceptions.c */
void generate_try(Generator *generator, const AstNode *node);
void generate_with(Generator *generator, const AstNode *node, size_t item);

/* patterns.c */
void generate_match(Generator *generator, const AstNode *node);

/* warnings.c */
void warn_about_expression(Generator *generator, const AstNode *node);
void warn_about_assertion(Generator *generator, const AstNode *node);
