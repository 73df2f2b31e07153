/* Adds reference counting, and as little of it as will do.
 *
 * A loaded value is only borrowed, unless it outlives its lender or something that could take it
 * from its lender. An owned value is released at the first checkpoint that no longer mentions it,
 * unless its last use hands the reference on. */
#include "pyvm/jit/passes/passes.h"

typedef struct Ownership {
    Graph *graph;
    NodeSet *needed;    /* by node id: what stays live through it, where that matters */
    NodeSet *held_into; /* by block index, for the successors of branches */
    NodeSet held;
    Block *block; /* whose nodes are being put back, with additions */
} Ownership;

static bool is_counted(const Node *node) {
    return node->kind == KIND_VALUE && !is_constant(node);
}

/* Whether what lends the value could drop it without dying itself. A constant of the program can
 * be replaced at any call. */
static bool can_be_withdrawn(const Node *value) {
    for (; value && !value->is_owned; value = value->lender)
        if (!value->is_constant_field) return true;
    return false;
}

/* A call that runs Python code, or a load that takes a reference out of an object. */
static bool is_hazard(const Node *node) {
    return (node->op == IR_CALL && !node->call->is_quiet) ||
           (node->op == IR_LOAD && node->may_be_null);
}

static Node *owning_lender(const Node *value) {
    Node *lender = value->lender;
    while (lender && !lender->is_owned)
        lender = lender->lender;
    return lender;
}

static bool consumes_any(const Node *node) {
    return consumes_input(node, node->op == IR_CALL ? node->call->first_consumed : 0);
}

static bool may_let_go(const Node *node) {
    return node->op == IR_CHECKPOINT || consumes_any(node);
}

/* What has to stay valid once the node has begun to act. */
static NodeSet needed_through(const Graph *graph, const uint64_t *live_after, const Node *node) {
    NodeSet needed = nodes_copy(graph, live_after);
    nodes_remove(needed, node);
    for (int index = 0, count = use_count(node); index < count; index++)
        if (!consumes_input(node, index)) nodes_add(needed, use_at(node, index));
    return needed;
}

static void record_liveness(Ownership *pass) {
    Graph *graph = pass->graph;
    liveness_compute(graph, is_counted);
    pass->needed = ARENA_ARRAY(graph->arena, NodeSet, (size_t)graph->node_count);
    EACH(block, graph->blocks) {
        NodeSet live = liveness_after(graph, block);
        const State *latest = NULL;
        for (size_t index = block->nodes.count; index--;) {
            const Node *node = block->nodes.items[index];
            if (node->op == IR_NARROW) pass->needed[node->id] = nodes_copy(graph, live);
            if (is_hazard(node) || may_let_go(node))
                pass->needed[node->id] = needed_through(graph, live, node);
            liveness_step_back(live, node, &latest);
        }
    }
}

static bool promote_at(const Ownership *pass, const Node *node) {
    bool hazard = is_hazard(node), changed = false;
    if (!hazard && !may_let_go(node)) return false;
    NodeSet needed = pass->needed[node->id];
    EACH_IN_SET(value, pass->graph, needed) {
        if (value->is_owned) continue;
        const Node *owner = owning_lender(value);
        value->is_owned =
            (hazard && can_be_withdrawn(value)) || (owner && !nodes_contain(needed, owner));
        changed |= value->is_owned;
    }
    return changed;
}

static void append(Ownership *pass, Node *node) {
    VECTOR_PUSH(pass->graph->arena, &pass->block->nodes, node);
}

static void append_retain(Ownership *pass, Node *value) {
    append(pass, node_new(pass->graph, IR_RETAIN, KIND_NONE, 1, &value));
}

static int count_held(const Ownership *pass) {
    int count = 0;
    for (size_t word = 0; word < set_words(pass->graph); word++)
        count += __builtin_popcountll(pass->held[word]);
    return count;
}

/* The `dying` are no longer in the set. They come first, because leaving releases in this order. */
static void note_held(const Ownership *pass, Node *node, Node **dying, int dying_count) {
    size_t count = (size_t)count_held(pass) + (size_t)dying_count;
    node->held = arena_allocate(pass->graph->arena, count * sizeof(Node *));
    while (dying_count--)
        node->held[node->held_count++] = dying[dying_count];
    EACH_IN_SET(value, pass->graph, pass->held) node->held[node->held_count++] = value;
}

static bool take_if_dead(Ownership *pass, const uint64_t *needed, const Node *value) {
    if (!nodes_contain(pass->held, value) || nodes_contain(needed, value)) return false;
    nodes_remove(pass->held, value);
    return true;
}

/* In the order in which the interpreter would let go of their last references. */
static void release_the_dead(Ownership *pass, const Node *checkpoint) {
    NodeSet needed = pass->needed[checkpoint->id];
    Node *dying[count_held(pass) + 1];
    int count = 0;
    for (const Drop *drop = checkpoint->drops; drop; drop = drop->earlier)
        if (take_if_dead(pass, needed, drop->value)) dying[count++] = drop->value;
    EACH_IN_SET(value, pass->graph, pass->held)
    if (take_if_dead(pass, needed, value)) dying[count++] = value;
    while (count--) {
        Node *release = node_new(pass->graph, IR_RELEASE, KIND_NONE, 1, &dying[count]);
        release->state = checkpoint->state;
        release->resume = RESUME_RUN;
        release->origin = checkpoint->origin;
        note_held(pass, release, dying, count);
        append(pass, release);
    }
}

static void supply_consumed(Ownership *pass, const Node *node) {
    if (!consumes_any(node)) return;
    NodeSet needed = pass->needed[node->id];
    for (int index = 0; index < node->input_count; index++) {
        Node *value = node->inputs[index];
        if (value->kind != KIND_VALUE || !consumes_input(node, index)) continue;
        if (nodes_contain(pass->held, value) && !nodes_contain(needed, value))
            nodes_remove(pass->held, value);
        else
            append_retain(pass, value);
    }
}

static void rewrite_node(Ownership *pass, Node *node, bool is_lent) {
    if (node->op == IR_CHECKPOINT) return release_the_dead(pass, node);
    supply_consumed(pass, node);
    if (node->state) note_held(pass, node, NULL, 0);
    append(pass, node);
    /* What has turned out to be a word needs no release. */
    if (node->op == IR_NARROW && !nodes_contain(pass->needed[node->id], node->inputs[0]))
        nodes_remove(pass->held, node->inputs[0]);
    if (!is_counted(node) || !node->is_owned) return;
    if (is_lent) append_retain(pass, node);
    nodes_add(pass->held, node);
}

/* Whether a jump or a hand-off leaves a reference behind that nothing will release. */
__attribute__((unused)) static bool leaks(const Ownership *pass, const Block *block) {
    NodeOp ending = block_end(block)->op;
    if (ending != IR_JUMP && ending != IR_HAND_OFF) return false;
    EACH_IN_SET(value, pass->graph, pass->held)
    if (ending == IR_HAND_OFF || !nodes_contain(block->successors[0]->live_in, value)) return true;
    return false;
}

static void rewrite_block(Ownership *pass, Block *block, const bool *is_lent) {
    Graph *graph = pass->graph;
    pass->block = block;
    pass->held = pass->held_into[block->index];
    if (!pass->held) {
        pass->held = ARENA_ARRAY(graph->arena, uint64_t, set_words(graph));
        EACH_IN_SET(value, graph, block->live_in) if (value->is_owned) nodes_add(pass->held, value);
        EACH(parameter, block->parameters) nodes_add(pass->held, parameter);
    }
    __auto_type nodes = block->nodes;
    memset(&block->nodes, 0, sizeof block->nodes);
    EACH(node, nodes) rewrite_node(pass, node, node->number >= 0 && is_lent[node->number]);
    for (int index = 0; block_end(block)->op == IR_BRANCH && index < 2; index++)
        pass->held_into[block->successors[index]->index] = nodes_copy(graph, pass->held);
    assert(!leaks(pass, block));
}

void assign_ownership(Graph *graph) {
    Ownership pass = {graph, .held_into = ARENA_ARRAY(graph->arena, NodeSet, graph->blocks.count)};
    record_liveness(&pass);
    bool *is_lent = ARENA_ARRAY(graph->arena, bool, graph->numbered.count + 1);
    EACH(value, graph->numbered) is_lent[value_index] = !value->is_owned;
    for (bool changed = true; changed;) {
        changed = false;
        EACH(block, graph->blocks) EACH(node, block->nodes) changed |= promote_at(&pass, node);
    }
    EACH(block, graph->blocks) rewrite_block(&pass, block, is_lent);
}
