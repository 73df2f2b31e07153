/* The graph builder, which is also most of the optimizer.
 *
 * It runs the steps on nodes in place of values, carrying what it has learnt along each path, so a
 * check or a load that is known already is never emitted. It starts out hopeful: that no object
 * escapes, and that nothing changes in a loop. Where that proves wrong it leaves a mark, and the
 * graph is built again.
 *
 * A step emits all its guards before it changes anything, because a failed guard runs it anew. */
#pragma once

#include "pyvm/jit/profile.h"
#include "pyvm/jit/unit.h"
#include "pyvm/objects/api.h"

/* The names here are short, and no loaded module should ever meet them. */
#pragma GCC visibility push(hidden)

typedef enum {
    FACT_TYPE,     /* the subject's exact type */
    FACT_NARROWED, /* the subject as a NARROW node */
    FACT_REAL,     /* its unboxed form */
    FACT_TAGGED,   /* its boxed form */
    FACT_UNSIGNED,
    FACT_FIELD, /* what it holds at an offset */
    FACT_ENTRY, /* what a dict has for the key whose id is the offset */
} FactKind;

typedef struct Fact {
    const struct Fact *next;
    int length; /* of the list from here */
    const Node *subject;
    FactKind kind;
    int32_t offset;
    void *known;
} Fact;

/* One way through the code. Its block is still open. */
typedef struct Path {
    Block *block;
    Node **values; /* by variable; NULL for a dead temporary or an unset field */
    int count;
    const Fact *lasting, *fleeting; /* the second are about what calls and stores can change */
    const Drop *drops;
    bool has_dropped;  /* something may have died since the last checkpoint */
    struct Path *next; /* among those that wait at a step */
} Path;

/* A register or a special field of a frame, or a field of a virtual object. */
typedef struct Variable {
    uint64_t key; /* the same in every attempt */
    int32_t offset;
    Node *holder;  /* the virtual object, if it is a field */
    bool is_shape; /* it has to be a constant */
} Variable;

/* What happens at a step of one context. */
typedef struct Junction {
    Path *waiting;
    bool is_visited, is_open, heads_loop;
    bool is_passed; /* its turn to be built has come */
    bool is_left;   /* nothing after it is built */
    struct Loop *loop;
} Junction;

/* The unit's own frame, or an inlined one. */
typedef struct Context {
    struct Context *caller;
    Routine *routine;
    Step *step;
    uint64_t key, flags;
    int depth;
    int first_variable, variable_count; /* the registers, then the special ones */
    Value globals, builtins;
    int reduction_kind;                /* with FRAME_FEEDS */
    const struct Arguments *arguments; /* of the call that its step makes */
    float heat;           /* how often it runs, where 1 is as often as anything in the unit */
    Junction *junctions;  /* by word */
    const Origin *origin; /* of its latest node */
} Context;

typedef enum { FUNCTION, INSTANCE, OWED_EXCEPTION, OWED_OFFSET, SPECIAL_COUNT } SpecialVariable;

static inline int special_variable(const Context *context, SpecialVariable which) {
    return context->first_variable + context->variable_count - SPECIAL_COUNT + (int)which;
}

/* A check on a value, which could have been made before the loop that it is in. */
typedef struct Check {
    Node *subject;
    Type *type;
    Shape *shape;
    bool unboxes;
} Check;

typedef struct Table {
    struct TableEntry *entries;
    size_t count, capacity;
} Table;

enum { MOST_INLINE_DEPTH = 6 };

typedef struct VariableRange {
    int first, count;
} VariableRange;

typedef struct Builder {
    Unit *unit;
    Graph *graph;
    Arena *lasting_arena;
    Table *marks; /* from earlier attempts */
    Table constants;
    bool must_restart;
    Path *path; /* NULL once the step has been finished */
    Context *context;
    State *state; /* of the path, unless it has changed since */
    VECTOR(Variable) variables;
    VariableRange frame_ranges[MOST_INLINE_DEPTH + 1]; /* by depth */
    VECTOR(Check) checks;
    Node **entered; /* the variables at the entry */
    int step_count, inlined_steps;
    int case_number; /* tells apart the objects that one step makes */
    bool is_last_case;
    float case_share; /* of the step's runs */
} Builder;

/* marks.c */
void **table_place(Arena *arena, Table *table, uint64_t key);
uint64_t key_mix(uint64_t key, uint64_t more);
/* For the step, and the case within it, that is being built. */
uint64_t site_key(const Builder *builder);
uintptr_t mark_of(Builder *builder, uint64_t key);
void set_mark(Builder *builder, uint64_t key, uintptr_t mark);

/* paths.c */
Arena *arena_of(const Builder *builder);
Block *block_new(Builder *builder);
Path *path_copy(Builder *builder, const Path *path, Block *block);
void path_follow(Builder *builder, Path *path);
int variables_add(Builder *builder, uint64_t key, int count, int32_t first_offset);
/* The same for a frame. They are all NULL, and may have been those of another at that depth. */
int variables_for_frame(Builder *builder, int depth, uint64_t key, int count);
Node *variable_get(const Path *path, int variable);
void variable_set(Builder *builder, int variable, Node *value);
/* The value may die here, if nothing else has it. It may be NULL. */
void note_drop(Builder *builder, Node *value);
/* Calls `visit` for each live variable of a path, and then for the fields of virtual objects. */
typedef void (*VariableVisitor)(Builder *builder, int variable, int holder, void *context);
void variables_visit(Builder *builder, const Path *path, VariableVisitor visit, void *context);
State *current_state(Builder *builder);
Node *append_node(Builder *builder, NodeOp op, Kind kind, int count, Node *const *inputs);
#define NODES(...)                                                                                 \
    (int)(sizeof((Node *[]){__VA_ARGS__}) / sizeof(Node *)), (Node *[]) {                          \
        __VA_ARGS__                                                                                \
    }
/* Lets the node leave compiled code from the path's present state. */
Node *with_exit(Builder *builder, Node *node, Resume resume);
void checkpoint(Builder *builder);
/* Ends the path by going back to the interpreter at this step. */
void leave(Builder *builder, Resume resume);

/* The step's operands and results. The `finish` functions consume its sources and end the path. */
const Observation *observed(const Builder *builder);
Node *source_node(Builder *builder, Source source);
/* The same, but a loose container stays loose. */
Node *source_as_is(Builder *builder, Source source);
void consume_source(Builder *builder, Source source);
void consume_sources(Builder *builder);
void assign(Builder *builder, Target target, Node *value);
void go_to(Builder *builder, Step *step);
/* The same for another path, which may be NULL. */
void go_on(Builder *builder, Path *path, Step *step);
void finish_with(Builder *builder, Node *result);
void finish(Builder *builder);

enum { MOST_FAILURES = 2 };

/* Whether guesses beyond the observed types have failed here, and whether even those have. */
static inline bool is_wary(const Builder *builder) {
    return observed(builder)->failures > 0 || observed(builder)->raises;
}

static inline bool is_unpredictable(const Builder *builder) {
    return observed(builder)->failures > MOST_FAILURES;
}

/* merges.c */
/* Joins the paths that wait at the current step, and follows the result. */
void merge_paths(Builder *builder, Path *waiting);

/* loop_heads.c */
struct Loop *open_loop(Builder *builder);
void close_loop(Builder *builder, struct Loop *loop);

/* facts.c */
void *fact_find(const Fact *facts, FactKind kind, const Node *subject, int32_t offset);
void fact_add(Builder *builder, const Fact **facts, FactKind kind, const Node *subject,
              int32_t offset, void *known);
void forget_offset(Builder *builder, int32_t offset);
const Fact *facts_shared_tail(const Fact *first, const Fact *second);
bool facts_include(const Fact *facts, const Fact *fact);

/* arithmetic.c. An operator on two small ints, or NULL if it takes a call. */
Node *int_operator(Builder *builder, Operator operation, Node *left, Node *right);
/* An int or a float of one observed kind, where a bool counts as an int; or NULL. */
Node *as_number(Builder *builder, Node *value, unsigned kinds);
/* If `exactly`, leaves rather than round. */
Node *int_as_real(Builder *builder, Node *number, bool exactly);
/* Builds a BINARY or TEST_COMPARE twice if an operand has been both an int and a float. */
bool split_numbers(Builder *builder, Step *step);

/* values.c */
Node *constant(Builder *builder, Value value);
Node *word(Builder *builder, int64_t number);
Node *pointer(Builder *builder, const void *address);
Node *real_constant(Builder *builder, double number);
Node *compute(Builder *builder, NodeOp op, Kind kind, Node *left, Node *right);
Node *tag_int(Builder *builder, Node *number);
Node *untag_int(Builder *builder, Node *number);
Node *choose(Builder *builder, Condition condition, Node *left, Node *right, Node *then,
             Node *otherwise);
/* 1 or 0 if it is known whether the condition holds, and otherwise -1. */
int decide(const Builder *builder, Condition condition, Node *left, Node *right);
void guard(Builder *builder, Condition condition, Node *left, Node *right);
/* Follows the path on which the condition holds, and returns the other. Either may be NULL. */
Path *fork_path(Builder *builder, Condition condition, Node *left, Node *right);
/* The same for paths that go straight to other steps. */
Path *fork_path_later(Builder *builder, Condition condition, Node *left, Node *right);
/* The node before any narrowing. */
Node *original(Node *node);
Type *known_type(const Builder *builder, const Node *node);
/* The kinds that a value can have: from what is known of it, or else as observed. */
unsigned kinds_of(const Builder *builder, Node *node, unsigned seen);
/* The one type that such kinds stand for, or NULL. */
Type *type_of_kinds(unsigned kinds);
/* These guard, and return the value in that form; NULL if it is known to be something else. */
Node *as_int(Builder *builder, Node *node);
Node *as_real(Builder *builder, Node *node);
Node *as_unsigned(Builder *builder, Node *node);
Node *with_type(Builder *builder, Node *node, Type *type);
/* As `fork_path`, on whether the value has this type. */
Path *fork_on_type(Builder *builder, Node *node, Type *type);
/* Narrows a loaded value that has only ever been an int or a float. */
Node *speculate(Builder *builder, Node *node, unsigned seen);
/* The value as a Value. A virtual object is allocated, and is real from here on. */
Node *tagged(Builder *builder, Node *node);

/* objects.c */
typedef enum {
    FIELD_WORD = 1 << 0, /* not a Value */
    FIELD_CONSTANT = 1 << 1,
    FIELD_REQUIRED = 1 << 2, /* leave if it is NULL */
} FieldFlag;

/* A virtual object, unless its site is marked. Its fields follow the header, and are NULL where
 * they start out as zero. */
Node *object_make(Builder *builder, Type *type, size_t size, int field_count, Node **fields);
Node *virtual_make(Builder *builder, Type *type, size_t size, int field_count, Node **fields);
/* One with no attributes yet. */
Node *instance_make(Builder *builder, Type *class);
Node *method_make(Builder *builder, Node *function, Node *self);
bool site_escapes(Builder *builder);
/* Has the next attempt allocate the object where it is made. */
void escape(Builder *builder, Node *object);
/* Allocates a virtual object on this path, in all the variables that have it. */
Node *materialise(Builder *builder, Node *object);
/* What a virtual object has become, if it has been allocated on this path; or else the node. */
Node *present_form(const Builder *builder, Node *node);
/* Gives the path `name` in place of a virtual object, which must be of the same sort. */
bool try_rename(Builder *builder, Node *object, Node *name);
Node *load(Builder *builder, Kind kind, Node *base, int64_t offset, Node *index, int width);
Node *load_field(Builder *builder, Node *object, size_t offset, unsigned flags);
/* An element, where `index` is a tagged int. The object that holds the array lends it. */
Node *load_element(Builder *builder, Node *holder, Node *base, size_t offset, Node *index);
void store(Builder *builder, Node *value, Node *base, int64_t offset, Node *index, int width);
/* Stores where nothing was, or a word. */
void set_field(Builder *builder, Node *object, size_t offset, Node *value);
/* Stores over a reference, which has been of the `replaced` kinds. It is the step's last guard. */
void replace_at(Builder *builder, Node *value, Node *base, int64_t offset, Node *index,
                unsigned replaced);
void replace_field(Builder *builder, Node *object, size_t offset, Node *value, unsigned replaced);

/* call_outs.c */
typedef struct Callee {
    const void *function;
    Resume resume;
    bool has_array;
    int register_count; /* with an array */
    bool consumes_array, consumes_first;
    bool is_quiet, is_indirect; /* as in a CallTarget */
} Callee;

/* Has a C function do the step's work. Consumes the step's sources. */
Node *call_out(Builder *builder, Callee callee, int count, Node **arguments);
/* The same for a function that gives the step's result or a bool; finishes the step. */
void finish_by(Builder *builder, Callee callee, int count, Node **arguments);
#define CALLING(function_) ((Callee){(const void *)(function_), RESUME_VALUE})
#define DOING(function_) ((Callee){(const void *)(function_), RESUME_EFFECT})
#define TESTING(function_) ((Callee){(const void *)(function_), RESUME_TRUTH})
/* Calls a function that has no effect and never raises. A Value that it returns is lent. */
Node *ask(Builder *builder, const void *function, Kind kind, int count, Node **arguments);
/* The same for one that allocates its result, and so can fail. */
Node *create(Builder *builder, const void *function, Type *type, int count, Node **arguments);
/* The same where it takes a count and an array of values. */
Node *create_from_array(Builder *builder, const void *function, Type *type, int count,
                        Node **items);

/* control.c */
Context *context_new(Builder *builder, Routine *routine, uint64_t flags);
/* For a step that the current one leads to. */
bool is_built(const Context *context, const Step *step);
/* Builds everything that the path reaches from a step of the current context. */
void build_from(Builder *builder, Step *start);
/* Gives the unit's frame its variables back, and has the interpreter run this YIELD. */
void hand_over_yield(Builder *builder);

/* operations.c. Whether a step is always left to the interpreter, in a frame with these flags. */
bool is_interpreted(const Step *step, bool is_inlined, uint64_t flags);

/* catching.c. Follows a handler step by step, from where the exception is put on the stack. */
bool would_expose(const Step *step, bool *is_on_stack);
bool owes_traceback(const Builder *builder, const Path *path);
/* Code that starts inside a handler owes nothing there, so it cannot meet a path that does. Returns
 * the paths that are left once those have been ended. */
Path *without_lone_debtors(Builder *builder, Path *paths);
/* Whether a failure of the step's call is to be passed to `catch_failure`, which ends the path. */
bool catches_here(const Builder *builder);
void catch_failure(Builder *builder);
/* The result of an operation of a compiled handler, or NULL. */
Node *handle_in_line(Builder *builder, const ListStep *step);

/* cases.c. Tries `build` for each observed sort of the value, on a path where its class is known.
 * That finishes the step, maybe only on a fork, or returns false if it has no short cut. Whatever
 * is left over goes to `general`. */
typedef bool (*CaseBuilder)(Builder *builder, Node *value, Type *type, const Case *seen);
void build_cases(Builder *builder, Node *value, CaseBuilder build, void (*general)(Builder *));
/* As `fork_path`, but a guard in the last case of a step that has had no others. */
Path *fork_or_guard(Builder *builder, Condition condition, Node *left, Node *right);

/* inlining.c. Finishes the step that called the current context. */
void return_to_caller(Builder *builder, Node *result);
/* Drops the context's variables. Whoever calls this puts the context back afterwards. */
void switch_to_caller(Builder *builder);

/* reductions.c. The first finishes a CALL_MAY_FEED and the step after it, or returns false. */
bool try_reduction(Builder *builder, Step *step);
/* Moves on from such a call to the step after it, whose work it does. */
void pass_to_consumer(Builder *builder);
/* Checks whether the unit's frame feeds as it has been seen to. */
void enter_feeding(Builder *builder, Node *frame);
void build_feeding(Builder *builder, Step *step);
void finish_reduction(Builder *builder);

/* special_methods.c. Case builders for the operand that has the method. */
bool special_of_left(Builder *builder, Node *value, Type *type, const Case *seen);
bool special_of_right(Builder *builder, Node *value, Type *type, const Case *seen);
/* At the method's return; false if the result is known not to do for the step. */
bool guard_special_result(Builder *builder, const Step *step, Node *result);
void finish_special(Builder *builder, Node *result);

/* loose.c */
typedef struct Spread {
    Node **values; /* of a dict, its keys and values in turn */
    int count;
} Spread;

static inline bool is_loose(const Node *node) {
    return node->kind == KIND_VIRTUAL && (node->type == &dict_type || node->type == &list_type);
}

/* NULL unless the keys are a few distinct constant strs. */
Node *dict_make(Builder *builder, int count, Node **pairs);
Node *list_make(Builder *builder, int count, Node **items);
Node *loose_allocate(Builder *builder, Node *container);
Node *loose_length(Builder *builder, const Node *container);
/* The key's value or UNBOUND; NULL unless the dict is loose and the key is a constant str. */
Node *loose_find(Builder *builder, Node *dict, const Node *key, bool removes);
Node *loose_as_tuple(Builder *builder, Node *list);
/* These add the step's second item to its first, if that is loose. */
bool loose_extend(Builder *builder, const ListStep *step);
bool loose_merge(Builder *builder, const ListStep *step, bool overrides);
/* The contents of one of the step's items, if they can be told here. */
bool spread_sequence(Builder *builder, const ListStep *step, int index, Spread *spread);
bool spread_keywords(Builder *builder, const ListStep *step, int index, Spread *spread);

/* items.c. A tagged length, or NULL for a type whose length takes a call. */
Node *length_of(Builder *builder, Node *container, const Type *type);
/* The same as a word. */
Node *raw_length(Builder *builder, Node *container, const Type *type);
Node *list_items(Builder *builder, Node *list);
Node *element_at(Builder *builder, Node *container, const Type *type, Node *index);
Node *dict_lookup(Builder *builder, Node *dict, Node *key, unsigned key_kinds);
/* A dict's table, checked to have a name at a position, and the offset there of its value. */
Node *table_with_name(Builder *builder, Node *dict, Node *name, uint32_t position, size_t *offset);
/* These use the position at which the step has always found its name: NULL or false without one. */
Node *load_by_position(Builder *builder, Node *dict, Node *name);
bool store_by_position(Builder *builder, Node *dict, Node *name, Node *value);
/* That a str has one byte to a character. */
void guard_narrow_text(Builder *builder, Node *text);
/* The str for an untagged code below 256. */
Node *character_make(Builder *builder, Node *code);

/* sequences.c. The step's items, in an array with room for some nodes before them. */
Node **item_nodes(Builder *builder, const ListStep *list, int before);
/* NULL if there are too many items. */
Node *tuple_make(Builder *builder, int count, Node **items);
Node *list_allocate(Builder *builder, int count, Node **items);
/* Calls `then` on each of the paths that appending takes. */
void append_to_list(Builder *builder, Node *list, Node *item, void (*then)(Builder *));
/* attributes.c. False if the object is known to have another shape. */
bool with_shape(Builder *builder, Node *object, Type *type, Shape *shape);
/* functions.c */
Node *function_make(Builder *builder, Node *code);
/* Does SET_FUNCTION_ATTRIBUTE, and returns the function; NULL if that takes a call. */
Node *with_function_attribute(Builder *builder, Node *function, uint32_t which, Node *value);

/* names.c */
bool has_usable_namespaces(Unit *unit, const Profile *profile);
/* That a function has the globals and built-ins with which its code was observed. False if it is
 * known to have others. */
bool guard_namespaces(Builder *builder, Node *function, const Profile *profile);
/* NULL if the name is absent, or nothing can be assumed. */
Node *namespace_load(Builder *builder, Value namespace, Value name);
/* tests.c. Finishes a test whose truth is that of a condition. */
void finish_test_on(Builder *builder, Condition condition, Node *left, Node *right);
void finish_test_on_bool(Builder *builder, Node *truth);

typedef struct Comparison {
    Condition condition;
    Node *left, *right;
} Comparison;

/* The cheapest that holds just if a bool is True. */
Comparison comparison_of(Builder *builder, Node *truth);

/* concatenation.c. Builds a sum that has been seen to add strings, with `otherwise` for the rest.
 */
bool try_concatenation(Builder *builder, const Step *step, void (*otherwise)(Builder *));

/* wide_ints.c. The result of an operator on ints that outgrow a word, or NULL. */
Node *try_wide_operator(Builder *builder, Operator operation, Node *left, Node *right);
#define X(kind, name, ...) void build_##name(Builder *builder, Step *step);
STEP_KINDS(X)
#undef X

#pragma GCC visibility pop
