/* The JIT's intermediate form: SSA, with parameters on blocks in place of phis.
 *
 * A node that can leave compiled code carries the interpreter's state at that point. Reference
 * counts are not in the graph until the ownership pass adds them: before that, a value lives for
 * as long as some state mentions it, which is as long as the interpreter would keep it. */
#pragma once

#include "lib/base/arena.h"
#include "pyvm/interp/routine.h"

/* How a node's result is held. */
typedef enum {
    KIND_NONE,
    KIND_WORD,     /* a machine word that is not a Python value */
    KIND_FLOAT,    /* a float, in a floating-point register */
    KIND_UNSIGNED, /* an int from 0 to 2^64 - 1, untagged */
    KIND_INT,      /* a small int, tagged */
    KIND_ATOM,     /* some other Value whose count need not be kept */
    KIND_VALUE,
    KIND_VIRTUAL, /* an object that is never allocated: its fields are variables */
} Kind;

enum { PURE = 1 /* can go if nothing uses it */, ENDS_BLOCK = 2 };

/* X(name, flags). `immediate` is an offset for loads and stores, and a size for ALLOCATE. */
#define NODE_OPS(X)                                                                                \
    X(CONSTANT, PURE)                                                                              \
    X(VIRTUAL, PURE)                                                                               \
    X(ENTRY, PURE) /* what the frame held at `immediate` on entry */                               \
    X(PARAMETER, PURE)                                                                             \
    X(FRAME, PURE)                                                                                 \
    X(CHECKPOINT, 0) /* between two steps: what its state lacks has died */                        \
    X(SAFE_POINT, 0)                                                                               \
    X(GUARD, 0)     /* leaves unless the condition holds between two inputs */                     \
    X(NARROW, 0)    /* its input again, or leaves unless that is a word of `type` */               \
    X(SELECT, PURE) /* the third input if the condition holds, else the fourth */                  \
    X(ADD, PURE)    /* these three leave on overflow if they have a state */                       \
    X(SUBTRACT, PURE)                                                                              \
    X(MULTIPLY, PURE)                                                                              \
    X(AND, PURE)                                                                                   \
    X(OR, PURE)                                                                                    \
    X(XOR, PURE)                                                                                   \
    X(SHIFT_LEFT, PURE)                                                                            \
    X(SHIFT_RIGHT, PURE)                                                                           \
    X(SHIFT_RIGHT_UNSIGNED, PURE)                                                                  \
    X(FLOOR_DIVIDE, PURE) /* these two by a positive number */                                     \
    X(MODULO, PURE)                                                                                \
    X(FLOAT_ADD, PURE)                                                                             \
    X(FLOAT_SUBTRACT, PURE)                                                                        \
    X(FLOAT_MULTIPLY, PURE)                                                                        \
    X(FLOAT_DIVIDE, PURE)                                                                          \
    X(FLOAT_LEAST, PURE) /* these two give the second input for a tie or a NaN */                  \
    X(FLOAT_GREATEST, PURE)                                                                        \
    X(FLOAT_ROOT, PURE)                                                                            \
    X(FLOAT_ABSOLUTE, PURE)                                                                        \
    X(WORD_TO_FLOAT, PURE)                                                                         \
    X(FLOAT_TO_WORD, PURE)                                                                         \
    X(UNBOX, PURE)                                                                                 \
    X(BOX, 0)     /* leaves if the float is not a word */                                          \
    X(LOAD, PURE) /* base, and maybe an index; with a state, leaves if it finds NULL */            \
    X(STORE, 0)   /* value, base, and maybe an index */                                            \
    X(ALLOCATE, 0)                                                                                 \
    X(CALL, 0)                                                                                     \
    X(RETAIN, 0)                                                                                   \
    X(RELEASE, 0)                                                                                  \
    X(JUMP, ENDS_BLOCK) /* its inputs become the successor's parameters */                         \
    X(BRANCH, ENDS_BLOCK)                                                                          \
    X(EXIT, ENDS_BLOCK)                                                                            \
    X(HAND_OFF, ENDS_BLOCK) /* stores its inputs at `places`, and has the interpreter run `step`   \
                             */

typedef enum {
#define X(name, flags) IR_##name,
    NODE_OPS(X)
#undef X
} NodeOp;

/* In pairs of opposites. Between floats, only NOT_EQUAL holds for a NaN. */
typedef enum {
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_LESS,
    IF_GREATER_EQUAL,
    IF_GREATER,
    IF_LESS_EQUAL,
    IF_BELOW,
    IF_NOT_BELOW,
    IF_NO_BITS,
    IF_ANY_BITS,
} Condition;

/* What the interpreter does with the step at which compiled code leaves. For all but the first
 * three, a call has done the step's work, and this is what the call returns. */
typedef enum {
    RESUME_RETRY,  /* runs it, because an assumption failed */
    RESUME_LEARN,  /* runs it, for the first time */
    RESUME_RUN,    /* runs it, which compiled code cannot */
    RESUME_VALUE,  /* the result, or NULL */
    RESUME_METHOD, /* a callable that needs no first argument */
    RESUME_EFFECT, /* a bool */
    RESUME_TRUTH,  /* 1, 0 or -1 */
    RESUME_NEXT,   /* an item, or UNBOUND at the end */
    RESUME_UNPACK, /* a tuple for the targets */
} Resume;

typedef struct Node Node;
typedef struct Block Block;

/* A frame, real or inlined, or a virtual object. */
typedef struct Holder {
    Routine *routine;
    Step *step;
    uint64_t flags;
    Node *object;
} Holder;

/* Offsets that are not in a frame, for the traceback entry that it owes: see build/catching.c. */
enum { PLACE_OF_OWED_EXCEPTION = -2, PLACE_OF_OWED_OFFSET = -1 };

typedef struct Binding {
    Node *value;
    int32_t holder, offset;
} Binding;

typedef struct State {
    Holder *holders; /* the frames from the outermost, then the objects */
    Binding *bindings;
    int frame_count, holder_count, binding_count;
    const struct Exit *latest_exit; /* whose tables the next may share */
} State;

typedef enum { NOWHERE, IN_REGISTER, IN_SLOT, IN_FRAME, IN_CODE, IN_ARGUMENTS } Where;

/* The number is that of a register or a slot, or a byte offset. A constant is IN_CODE. */
typedef struct Location {
    Where where;
    int32_t number;
} Location;

typedef struct Move {
    Location from, to;
    const Node *value;
} Move;

typedef struct CallTarget {
    const void *function;
    int register_count; /* further inputs go in an array, whose address is the next argument */
    bool has_array;
    bool is_unchecked;                  /* the nodes after it deal with its failure */
    bool is_indirect;                   /* `function` is where the function's address is kept */
    int first_consumed, consumed_count; /* of its inputs */
    bool is_quiet;      /* it runs no Python code and changes no object that exists */
    int inlined_frames; /* to count towards the recursion limit meanwhile */
} CallTarget;

/* Without places it is a return, and the handler gets the one input as a third argument. */
typedef struct HandOff {
    const int32_t *places;
    const void *handler;
    Step *step;
} HandOff;

/* The values that variables have let go of, the latest first. */
typedef struct Drop {
    Node *value;
    const struct Drop *earlier;
} Drop;

/* The step that a node was built for, and the calls through which that was inlined. */
typedef struct Origin {
    const Routine *routine;
    const Step *step;
    const struct Origin *caller;
} Origin;

struct Node {
    uint8_t op, kind, condition, resume;
    uint8_t width, scale; /* of a load or store, in bytes */
    bool is_owned;        /* it holds a reference; otherwise `lender` keeps it alive */
    bool is_constant_field, may_be_null;
    int id, input_count;
    Node **inputs;
    Type *type;     /* its exact type, if known */
    Node *untagged; /* the word that this int was made from, if it was */
    Node *lender;   /* NULL for a variable of a module, or the frame's function */
    union {
        int64_t immediate;
        Value value;
        double real;
        CallTarget *call;
        struct Virtual *virtual;
        HandOff *hand_off;
        const Drop *drops; /* of a checkpoint: since the one before */
    };
    State *state;
    const Origin *origin; /* only if a view wants it */

    /* Set by the passes. */
    int number;  /* in the current liveness sets, or -1 */
    Node **held; /* what is owned when it leaves */
    int held_count;
    Location location;
    int slot; /* where it is stored as soon as it is made, or -1 */
    Location *input_locations;
    Location *exit_locations; /* of its state's bindings, then of `held` */
    VECTOR(Move) moves;       /* before it; all at once for a jump, call or hand-off */
    uint32_t busy_registers;
};

/* A virtual int is the result of an operator on its two fields. The fields of a virtual list are
 * its items, and those of a virtual dict are its keys and values in turn. */
typedef struct Virtual {
    size_t size;
    int operation;
    uint64_t site;
    int first_variable, field_count;
    bool is_being_made;
} Virtual;

typedef uint64_t *NodeSet;

struct Block {
    int index; /* in the graph's order; -1 until placed */
    VECTOR(Node *) parameters;
    VECTOR(Node *) nodes;
    Block *successors[2]; /* a branch's first is for when the condition holds */
    Block *loop_end;      /* of a loop's header: the last block that jumps back */
    NodeSet live_in;
};

typedef struct Emitted {
    const Node *node;
    size_t offset;
} Emitted;

/* Blocks are ordered so that only the jumps of loops go backwards. The successors of a branch have
 * no other predecessor. */
typedef struct Graph {
    Arena *arena;
    VECTOR(Block *) blocks;
    int node_count;
    VECTOR(Node *) numbered; /* by Node.number */
    int slot_count, argument_count;
    int inline_depth;
    VECTOR(Emitted) emitted; /* see `report_code` */
} Graph;

extern const uint8_t NODE_FLAGS[];

Node *node_new(Graph *graph, NodeOp op, Kind kind, int input_count, Node *const *inputs);

static inline Node *block_end(const Block *block) {
    return block->nodes.items[block->nodes.count - 1];
}

/* Whether the node takes the reference of one of its inputs. */
static inline bool consumes_input(const Node *node, int index) {
    if (node->op == IR_CALL)
        return (unsigned)(index - node->call->first_consumed) <
               (unsigned)node->call->consumed_count;
    if (node->op == IR_STORE) return index == 0;
    return index < node->input_count && (node->op == IR_JUMP || node->op == IR_HAND_OFF);
}

static inline bool is_constant(const Node *node) {
    return node->op == IR_CONSTANT;
}

/* Whether it needs a register or a slot. */
static inline bool is_stored(const Node *node) {
    return node->kind != KIND_NONE && node->kind != KIND_VIRTUAL && !is_constant(node);
}

#define EACH(item, vector)                                                                         \
    for (size_t item##_index = 0; item##_index < (vector).count; item##_index++)                   \
        for (__auto_type item = (vector).items[item##_index]; item; item = NULL)

/* A node's uses are its inputs, then the values of its state, then what it holds. */
static inline int use_count(const Node *node) {
    return node->input_count + (node->state ? node->state->binding_count : 0) + node->held_count;
}

static inline Node *use_at(const Node *node, int index) {
    if (index < node->input_count) return node->inputs[index];
    index -= node->input_count;
    int bindings = node->state ? node->state->binding_count : 0;
    return index < bindings ? node->state->bindings[index].value : node->held[index - bindings];
}

/* NULL, or what is wrong. */
const char *graph_check(Graph *graph);
