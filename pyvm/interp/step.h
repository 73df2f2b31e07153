/* Steps: the instructions of the register form.
 *
 * A step reads its sources straight from variables, temporaries or constants. Which temporaries
 * own a reference is known at translation, so dead ones are never cleared. A step consumes its
 * owned sources whether it succeeds or fails, and writes its target only if it succeeds. */
#pragma once

#include "pyvm/interp/attribute_cache.h"
#include "pyvm/interp/frame.h"
#include "pyvm/objects/containers/dict/dict.h"

/* A byte offset from the frame, or from the routine for a constant, with these bits added. */
typedef int32_t Source;
enum { NO_SOURCE = 0, SOURCE_OWNED = 1, SOURCE_CONSTANT = 2, PLACE_MASK = ~7 };

/* A byte offset from the frame. A variable's old value is released; a temporary has none. */
typedef int32_t Target;
enum { NO_TARGET = 0, TARGET_VARIABLE = 1, TARGET_DISCARD = 2 };

/* X(kind, name of its general handler, struct, what it does with its fields) */
#define STEP_KINDS(X)                                                                              \
    X(MOVE, move, Step, WRITES)                                                                    \
    X(CHECK_BOUND, check_bound, Step, 0)                                                           \
    X(ENTER, enter, JumpStep, 0)                                                                   \
    X(JUMP, jump, JumpStep, JUMPS | STOPS)                                                         \
    X(LOOP, loop, JumpStep, JUMPS | STOPS)                                                         \
    X(TEST_TRUTH, test_truth, JumpStep, TESTS)                                                     \
    X(TEST_IS, test_is, JumpStep, TESTS)                                                           \
    X(TEST_COMPARE, test_compare, JumpStep, TESTS)                                                 \
    X(TEST_CONTAINS, test_contains, JumpStep, TESTS)                                               \
    X(BINARY, binary, Step, WRITES)                                                                \
    X(UNARY, unary, Step, WRITES)                                                                  \
    X(LOAD_GLOBAL, load_global, NameStep, WRITES)                                                  \
    X(STORE_GLOBAL, store_global, NameStep, 0)                                                     \
    X(LOAD_NAME, load_name, NameStep, WRITES)                                                      \
    X(STORE_NAME, store_name, NameStep, 0)                                                         \
    X(LOAD_CELL, load_cell, Step, WRITES)                                                          \
    X(STORE_CELL, store_cell, Step, 0)                                                             \
    X(MAKE_CELL, make_cell, Step, WRITES)                                                          \
    X(LOAD_CLOSURE, load_closure, ListStep, UNPACKS)                                               \
    X(LOAD_ATTRIBUTE, load_attribute, AttributeStep, WRITES)                                       \
    X(LOAD_METHOD, load_method, AttributeStep, WRITES | WRITES_RIGHT)                              \
    X(LOAD_SUPER, load_super, SuperStep, WRITES | WRITES_RIGHT)                                    \
    X(STORE_ATTRIBUTE, store_attribute, AttributeStep, 0)                                          \
    X(GET_ITEM, get_item, Step, WRITES)                                                            \
    X(SET_ITEM, set_item, Step, READS_TARGET)                                                      \
    X(BUILD_TUPLE, build_tuple, ListStep, WRITES | LISTS)                                          \
    X(BUILD_LIST, build_list, ListStep, WRITES | LISTS)                                            \
    X(APPEND, append, Step, 0)                                                                     \
    X(UNPACK, unpack, ListStep, UNPACKS)                                                           \
    X(GET_ITER, get_iter, Step, WRITES)                                                            \
    X(FOR_ITER, for_iter, JumpStep, WRITES | JUMPS)                                                \
    X(CALL, call, ListStep, WRITES | LISTS)                                                        \
    X(CALL_UNPACKED, call_unpacked, ListStep, WRITES | LISTS)                                      \
    X(RETURN, return, Step, STOPS)                                                                 \
    X(MAKE_GENERATOR, make_generator, Step, WRITES)                                                \
    X(YIELD, yield, Step, WRITES)                                                                  \
    X(SEND, send, JumpStep, WRITES | JUMPS)                                                        \
    X(RAISE, raise, Step, STOPS)                                                                   \
    X(RERAISE, reraise, Step, STOPS)                                                               \
    X(APPLY, apply, ListStep, WRITES | LISTS)

typedef enum {
#define X(kind, ...) STEP_##kind,
    STEP_KINDS(X)
#undef X
        STEP_KIND_COUNT
} StepKind;

/* Unless these say otherwise, `left` and `right` are sources, or NO_SOURCE. */
enum {
    WRITES = 1 << 0,       /* `target` gets a result */
    WRITES_RIGHT = 1 << 1, /* `right` is a second target, or NO_TARGET */
    READS_TARGET = 1 << 2, /* `target` is a third source */
    LISTS = 1 << 3,        /* `items` are sources */
    UNPACKS = 1 << 4,      /* `items` are targets */
    JUMPS = 1 << 5,
    TESTS = 1 << 6, /* jumps if TEST_BRANCHES, and otherwise writes */
    STOPS = 1 << 7, /* never reaches the next step */
};

/* The variant of a test. Its outcome is its truth, inverted if TEST_NEGATED. */
enum {
    TEST_RELATION = 7, /* the mask of TEST_COMPARE's Relation */
    TEST_NEGATED = 1 << 3,
    TEST_BRANCHES = 1 << 4, /* jump if the outcome is true */
    TEST_RAW = 1 << 5,      /* the result is whatever the comparison returned */
};

/* The variant of BINARY is the argument of BINARY_OP. That of UNARY: */
enum { UNARY_NEGATE, UNARY_INVERT };
/* The variant of YIELD, whose `right` lends the iterator that it delegates to, if any. */
enum { YIELD_UNGUARDED = 1 /* no `try` or `with` is open */ };
/* The variant of SEND, where the next step only yields what it gave, and the one after that only
 * comes back with what was sent. Those two can then be skipped. */
enum { SEND_RELAYS = 1 };
/* The variant of CALL. */
enum {
    CALL_HAS_MET_BUILTIN = 1 << 0,
    CALL_MAY_FEED = 1 << 1, /* it makes a generator, which is all that the next step passes */
    CALL_NEEDS_GENERATOR = 1 << 2, /* it is that next step, and feeding it has not worked */
};

/* The variant of UNPACK. The `argument` is then the number of targets before the star. */
enum { UNPACK_STARRED = 1 };

/* Returns the step to run next, in whichever frame is then current, or NULL to go back to C. */
typedef Step *(*Handler)(Frame *frame, Step *step);

struct Step {
    Handler handler; /* the general one of its kind, or a quicker one for what it has seen */
    Target target;
    Source left, right;
    uint8_t kind : 7;
    bool is_pinned : 1; /* something that watches the routine has set the handler */
    uint8_t variant;
    uint16_t words; /* its whole size */
};

typedef struct JumpStep {
    Step step;
    int32_t distance; /* in bytes, from this step */
    int32_t runs;     /* of ENTER and LOOP, until the routine is warm */
} JumpStep;

/* What APPLY runs: a rare or heavy instruction, on borrowed operands. */
typedef Value (*Operation)(Frame *frame, const Value *operands, uint32_t argument);

/* For CALL, `left` is the callable and `right` may hold a first argument or UNBOUND. */
typedef struct ListStep {
    Step step;
    union {
        Value keywords; /* CALL: the names of the last items, or NULL */
        Operation operation;
    };
    uint32_t argument;
    int32_t count;
    int32_t items[];
} ListStep;

typedef struct NameStep {
    Step step;
    Value name;
    DictEntry *entry;     /* holds while the versions do */
    uint32_t versions[2]; /* of the first dict searched, and of the built-ins if they were too */
} NameStep;

typedef struct AttributeStep {
    Step step;
    Value name;
    AttributeCache cache;
} AttributeStep;

typedef struct SuperStep {
    AttributeStep attribute;
    Source items[3]; /* whatever is named `super`, the class and the instance */
} SuperStep;

enum { SUPER_HAS_ARGUMENTS = 1 };

typedef struct StepInfo {
    const char *name;
    Handler general;
    Handler run; /* what `general` does, but it returns the next step without running it */
    uint8_t size, usage;
} StepInfo;

extern const StepInfo STEP_INFO[STEP_KIND_COUNT];

static ALWAYS_INLINE Step *step_after(const Step *step) {
    return (Step *)((char *)step + step->words * sizeof(Value));
}

static ALWAYS_INLINE Step *step_destination(const Step *step) {
    return (Step *)((char *)step + ((const JumpStep *)step)->distance);
}

static inline bool step_jumps(const Step *step) {
    unsigned usage = STEP_INFO[step->kind].usage;
    return (usage & JUMPS) || ((usage & TESTS) && (step->variant & TEST_BRANCHES));
}

static inline int32_t register_place(int index) {
    return (int32_t)(offsetof(Frame, registers) + (size_t)index * sizeof(Value));
}

static inline int place_register(int32_t place) {
    return (int)(((size_t)place - offsetof(Frame, registers)) / sizeof(Value));
}

static ALWAYS_INLINE Value *frame_place(const Frame *frame, int32_t place) {
    return (Value *)((char *)frame + (place & PLACE_MASK));
}

/* Lends the value. */
static ALWAYS_INLINE Value source_peek(const Frame *frame, Source source) {
    const char *base =
        source & SOURCE_CONSTANT ? (const char *)frame->routine : (const char *)frame;
    return *(const Value *)(base + (source & PLACE_MASK));
}

/* Consumes the source, and gives a reference that the caller owns. */
static ALWAYS_INLINE Value source_take(const Frame *frame, Source source) {
    Value value = source_peek(frame, source);
    if (is_object(value)) as_object(value)->count += ~source & SOURCE_OWNED;
    return value;
}

static ALWAYS_INLINE void source_consume(const Frame *frame, Source source) {
    if (source & SOURCE_OWNED) release_present(*frame_place(frame, source));
}

/* Stores a result, and returns what has to be released for it: maybe just a small int. */
static ALWAYS_INLINE Value target_exchange(Frame *frame, Target target, Value value) {
    if (target & TARGET_DISCARD) return value;
    Value *place = frame_place(frame, target);
    Value old = target & TARGET_VARIABLE ? *place : small_int(0);
    *place = value;
    return old;
}

static ALWAYS_INLINE void target_store_steal(Frame *frame, Target target, Value value) {
    release_present(target_exchange(frame, target, value));
}
