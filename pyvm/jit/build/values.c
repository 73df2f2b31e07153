/* Constants, conditions, and moving a value between its forms. */
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/tiers.h"
#include "pyvm/jit/watch.h"

/* Equal constants are one node, so that paths which agree on one need no parameter. */
static Node *intern(Builder *builder, Kind kind, uint64_t bits) {
    for (uint64_t key = key_mix(bits, kind);; key = key_mix(key, 0)) {
        Node **place = (Node **)table_place(arena_of(builder), &builder->constants, key);
        if (!*place) {
            *place = node_new(builder->graph, IR_CONSTANT, kind, 0, NULL);
            (*place)->immediate = (int64_t)bits;
        }
        if ((*place)->kind == kind && (uint64_t)(*place)->immediate == bits) return *place;
    }
}

Node *constant(Builder *builder, Value value) {
    bool is_counted = is_object(value) && !is_immortal(as_object(value));
    Node *node = intern(builder,
                        is_small_int(value) ? KIND_INT
                        : is_counted        ? KIND_VALUE
                                            : KIND_ATOM,
                        value_bits(value));
    if (value != UNBOUND && !node->type && depend_on_type(builder->unit, type_of(value)))
        node->type = type_of(value);
    return node;
}

Node *word(Builder *builder, int64_t number) {
    return intern(builder, KIND_WORD, (uint64_t)number);
}

Node *pointer(Builder *builder, const void *address) {
    return word(builder, (intptr_t)address);
}

Node *real_constant(Builder *builder, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    Node *node = intern(builder, KIND_FLOAT, bits);
    node->type = &float_type;
    return node;
}

static bool fold(NodeOp op, int64_t left, int64_t right, int64_t *result) {
    uint64_t a = (uint64_t)left, b = (uint64_t)right;
    switch (op) {
    case IR_ADD: *result = (int64_t)(a + b); return true;
    case IR_SUBTRACT: *result = (int64_t)(a - b); return true;
    case IR_AND: *result = left & right; return true;
    case IR_OR: *result = left | right; return true;
    case IR_SHIFT_LEFT: *result = (int64_t)(a << (b & 63)); return true;
    case IR_SHIFT_RIGHT: *result = left >> (b & 63); return true;
    default: return false;
    }
}

/* `right` may be NULL. The result wraps around. */
Node *compute(Builder *builder, NodeOp op, Kind kind, Node *left, Node *right) {
    int64_t folded;
    Node *node = right && is_constant(left) && is_constant(right) &&
                         fold(op, left->immediate, right->immediate, &folded)
                     ? intern(builder, kind, (uint64_t)folded)
                     : append_node(builder, op, kind, right ? 2 : 1, (Node *[]){left, right});
    if (kind == KIND_FLOAT) node->type = &float_type;
    if (kind == KIND_INT || kind == KIND_UNSIGNED) node->type = &int_type;
    return node;
}

Node *tag_int(Builder *builder, Node *number) {
    Node *result = compute(builder, IR_OR, KIND_INT,
                           compute(builder, IR_SHIFT_LEFT, KIND_WORD, number, word(builder, 1)),
                           word(builder, 1));
    if (!is_constant(result)) result->untagged = number;
    return result;
}

Node *untag_int(Builder *builder, Node *number) {
    return number->untagged ? number->untagged
                            : compute(builder, IR_SHIFT_RIGHT, KIND_WORD, number, word(builder, 1));
}

static bool holds(Condition condition, int64_t left, int64_t right) {
    bool results[] = {left == right, left<right, left> right, (uint64_t)left < (uint64_t)right,
                      !(left & right)};
    return results[condition / 2] != (condition & 1);
}

int decide(const Builder *builder, Condition condition, Node *left, Node *right) {
    left = present_form(builder, left), right = present_form(builder, right);
    if (left->kind == KIND_FLOAT && right->kind == KIND_FLOAT) return -1;
    if (is_constant(left) && is_constant(right))
        return holds(condition, left->immediate, right->immediate);
    if (condition > IF_NOT_EQUAL) return -1;
    if (left == right) return condition == IF_EQUAL;
    const Type *first = known_type(builder, left), *second = known_type(builder, right);
    bool is_unbound = is_constant(right) && right->value == UNBOUND;
    bool differ = (first && second && first != second) || (first && is_unbound) ||
                  left->kind == KIND_VIRTUAL || right->kind == KIND_VIRTUAL;
    return differ ? condition == IF_NOT_EQUAL : -1;
}

static Node *append_condition(Builder *builder, NodeOp op, Condition condition, Node *left,
                              Node *right) {
    Node *node = append_node(builder, op, KIND_NONE, NODES(left, right));
    node->condition = condition;
    return node;
}

Node *choose(Builder *builder, Condition condition, Node *left, Node *right, Node *then,
             Node *otherwise) {
    int known = decide(builder, condition, left, right);
    if (known >= 0) return known ? then : otherwise;
    Node *node =
        append_node(builder, IR_SELECT, then->kind > otherwise->kind ? then->kind : otherwise->kind,
                    NODES(left, right, then, otherwise));
    node->condition = condition;
    if (then->type == otherwise->type) node->type = then->type;
    return node;
}

void guard(Builder *builder, Condition condition, Node *left, Node *right) {
    int known = decide(builder, condition, left, right);
    /* To test leaving, some guards are made to fail where they might have held. */
    if (known < 0 && jit_options.fails_guards &&
        key_mix(site_key(builder), observed(builder)->runs) % 32 == 1)
        known = 0;
    if (known == 1) return;
    if (known == 0) condition = IF_NOT_EQUAL, left = right = word(builder, 0);
    with_exit(builder, append_condition(builder, IR_GUARD, condition, left, right), RESUME_RETRY);
}

Path *fork_path_later(Builder *builder, Condition condition, Node *left, Node *right) {
    int known = decide(builder, condition, left, right);
    if (known >= 0) return known ? NULL : take(&builder->path);
    append_condition(builder, IR_BRANCH, condition, left, right);
    Block **successors = builder->path->block->successors;
    Path *other = path_copy(builder, builder->path, successors[1] = block_new(builder));
    builder->path->block = successors[0] = block_new(builder);
    return other;
}

Path *fork_path(Builder *builder, Condition condition, Node *left, Node *right) {
    Path *other = fork_path_later(builder, condition, left, right);
    path_follow(builder, builder->path);
    return other;
}

Node *original(Node *node) {
    return node->op == IR_NARROW ? node->inputs[0] : node;
}

Type *known_type(const Builder *builder, const Node *node) {
    if (node->type || node->kind < KIND_ATOM) return node->type;
    return fact_find(builder->path->lasting, FACT_TYPE, node, 0);
}

static const struct {
    unsigned kinds;
    Type *type;
} kind_types[] = {
    {SEEN_ANY_INT, &int_type},         {SEEN_FLOAT, &float_type},   {SEEN_BOOL, &bool_type},
    {SEEN_NONE, &none_type},           {SEEN_ANY_STR, &str_type},   {SEEN_LIST, &list_type},
    {SEEN_TUPLE, &tuple_type},         {SEEN_ANY_DICT, &dict_type}, {SEEN_BYTES, &bytes_type},
    {SEEN_BYTEARRAY, &bytearray_type},
};

Type *type_of_kinds(unsigned kinds) {
    if (kinds & (SEEN_WIDE_INT | SEEN_BIG_INT)) return NULL;
    for (size_t index = 0; kinds && index < COUNT_OF(kind_types); index++)
        if (!(kinds & ~kind_types[index].kinds)) return kind_types[index].type;
    return NULL;
}

unsigned kinds_of(const Builder *builder, Node *node, unsigned seen) {
    if (node->kind == KIND_INT) return SEEN_INT;
    if (node->kind == KIND_FLOAT) return SEEN_FLOAT;
    if (is_constant(node) && node->kind >= KIND_ATOM && node->type != &dict_type)
        return node->type == &float_type ? SEEN_FLOAT : seen_kind(node->value);
    const Type *type = known_type(builder, node);
    if (!type) return seen;
    for (size_t index = 0; index < COUNT_OF(kind_types); index++)
        if (kind_types[index].type == type)
            return kind_types[index].kinds & seen ? kind_types[index].kinds & seen
                                                  : kind_types[index].kinds;
    return SEEN_OTHER;
}

static void note_check(Builder *builder, Check check) {
    VECTOR_PUSH(arena_of(builder), &builder->checks, check);
}

/* The narrowed node takes the value's place, so that no count is kept for it any more. */
static Node *narrow(Builder *builder, Node *node, Type *type) {
    Node *narrowed = fact_find(builder->path->lasting, FACT_NARROWED, node, 0);
    if (narrowed) return narrowed->type == type ? narrowed : NULL;
    Type *known = known_type(builder, node);
    if (known && (known != type || is_constant(node) || node->kind == KIND_VIRTUAL)) return NULL;
    if (is_constant(node) || node->kind == KIND_WORD) return NULL;
    narrowed = with_exit(
        builder,
        append_node(builder, IR_NARROW, type == &int_type ? KIND_INT : KIND_ATOM, NODES(node)),
        RESUME_RETRY);
    narrowed->type = type;
    note_check(builder, (Check){node, type});
    fact_add(builder, &builder->path->lasting, FACT_NARROWED, node, 0, narrowed);
    fact_add(builder, &builder->path->lasting, FACT_TYPE, node, 0, type);
    for (int variable = 0; variable < builder->path->count; variable++)
        if (builder->path->values[variable] == node) variable_set(builder, variable, narrowed);
    return narrowed;
}

Node *as_int(Builder *builder, Node *node) {
    if (node->kind == KIND_INT) return node;
    if (node->kind != KIND_UNSIGNED) return narrow(builder, node, &int_type);
    guard(builder, IF_BELOW, node, word(builder, SMALL_INT_MAX + 1));
    return tag_int(builder, node);
}

static bool is_float_word(const Node *node) {
    return node->kind == KIND_ATOM && node->type == &float_type;
}

Node *as_real(Builder *builder, Node *node) {
    if (node->kind == KIND_FLOAT) return node;
    if (is_constant(node))
        return node->type == &float_type ? real_constant(builder, float_value(node->value)) : NULL;
    Node *real = fact_find(builder->path->lasting, FACT_REAL, original(node), 0);
    if (real) return real;
    if (!is_float_word(node) && !(node = narrow(builder, node, &float_type))) return NULL;
    real = compute(builder, IR_UNBOX, KIND_FLOAT, node, NULL);
    note_check(builder, (Check){original(node), &float_type, .unboxes = true});
    fact_add(builder, &builder->path->lasting, FACT_REAL, original(node), 0, real);
    fact_add(builder, &builder->path->lasting, FACT_TAGGED, real, 0, node);
    return real;
}

Node *as_unsigned(Builder *builder, Node *node) {
    if (node->kind == KIND_UNSIGNED) return node;
    if (is_constant(node)) {
        if (node->type != &int_type || !jit_is_unsigned(node->value)) return NULL;
        return compute(builder, IR_OR, KIND_UNSIGNED,
                       word(builder, (int64_t)int_low_bits(node->value)), word(builder, 0));
    }
    if (node->kind == KIND_INT) {
        guard(builder, IF_GREATER, node, word(builder, 0));
        return compute(builder, IR_SHIFT_RIGHT, KIND_UNSIGNED, node, word(builder, 1));
    }
    Node *number = fact_find(builder->path->lasting, FACT_UNSIGNED, node, 0);
    if (number || node->kind != KIND_VALUE) return number;
    guard(builder, IF_NOT_EQUAL, ask(builder, jit_is_unsigned, KIND_WORD, NODES(node)),
          word(builder, 0));
    number = ask(builder, int_low_bits, KIND_UNSIGNED, NODES(node));
    number->type = &int_type;
    fact_add(builder, &builder->path->lasting, FACT_UNSIGNED, node, 0, number);
    return number;
}

static Node *load_type(Builder *builder, Node *object) {
    return load(builder, KIND_WORD, object, offsetof(Object, type), NULL, sizeof(Type *));
}

Node *with_type(Builder *builder, Node *node, Type *type) {
    if (!type) return NULL;
    if (type == &int_type) return as_int(builder, node);
    if (type == &float_type)
        return node->kind == KIND_FLOAT || node->type == type ? node : narrow(builder, node, type);
    Type *known = known_type(builder, node);
    if (known || is_constant(node)) return known == type ? node : NULL;
    if (node->kind < KIND_ATOM || !depend_on_type(builder->unit, type)) return NULL;
    guard(builder, IF_NO_BITS, node, word(builder, 3));
    guard(builder, IF_EQUAL, load_type(builder, node), pointer(builder, type));
    note_check(builder, (Check){node, type});
    fact_add(builder, &builder->path->lasting, FACT_TYPE, node, 0, type);
    return node;
}

Path *fork_on_type(Builder *builder, Node *node, Type *type) {
    Type *known = known_type(builder, node);
    if (known) return known == type ? NULL : take(&builder->path);
    if (type == &int_type || type == &float_type) {
        Node *bits =
            compute(builder, IR_AND, KIND_WORD, node, word(builder, type == &int_type ? 1 : 3));
        Path *other = fork_path(builder, IF_EQUAL, bits, word(builder, type == &int_type ? 1 : 2));
        if (builder->path) narrow(builder, node, type);
        return other;
    }
    if (!depend_on_type(builder->unit, type)) return take(&builder->path);
    /* In place of a word, an object of no type is read. */
    static const Object typeless;
    Node *found = fact_find(builder->path->lasting, FACT_FIELD, node, offsetof(Object, type));
    if (!found) {
        Node *object =
            choose(builder, IF_NO_BITS, node, word(builder, 3), node, pointer(builder, &typeless));
        object->kind = KIND_WORD;
        fact_add(builder, &builder->path->lasting, FACT_FIELD, node, offsetof(Object, type),
                 found = load_type(builder, object));
    }
    Path *other = fork_path(builder, IF_EQUAL, found, pointer(builder, type));
    fact_add(builder, &builder->path->lasting, FACT_TYPE, node, 0, type);
    return other;
}

Node *speculate(Builder *builder, Node *node, unsigned seen) {
    if (node->kind != KIND_VALUE || is_wary(builder) || (seen != SEEN_INT && seen != SEEN_FLOAT))
        return node;
    Node *narrowed = narrow(builder, node, type_of_kinds(seen));
    return narrowed ? narrowed : node;
}

static Value unsigned_box(uint64_t number) {
    return int_from_unsigned(number);
}

static Value real_box(double number) {
    return float_from(number);
}

static Node *box(Builder *builder, Node *node) {
    if (node->kind == KIND_UNSIGNED) return create(builder, unsigned_box, &int_type, NODES(node));
    if (is_wary(builder)) return create(builder, real_box, &float_type, NODES(node));
    Node *boxed =
        with_exit(builder, append_node(builder, IR_BOX, KIND_ATOM, NODES(node)), RESUME_RETRY);
    boxed->type = &float_type;
    return boxed;
}

Node *tagged(Builder *builder, Node *node) {
    node = present_form(builder, node);
    if (node->kind == KIND_VIRTUAL) return materialise(builder, node);
    if (node->kind != KIND_FLOAT && node->kind != KIND_UNSIGNED) return node;
    Node *boxed = fact_find(builder->path->lasting, FACT_TAGGED, node, 0);
    if (boxed) return boxed;
    boxed = box(builder, node);
    fact_add(builder, &builder->path->lasting, FACT_TAGGED, node, 0, boxed);
    fact_add(builder, &builder->path->lasting, node->kind == KIND_FLOAT ? FACT_REAL : FACT_UNSIGNED,
             boxed, 0, node);
    return boxed;
}
