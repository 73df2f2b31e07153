/* Register allocation, in one forward pass that evicts the value needed latest.
 *
 * A value that is ever wanted while it has no register is stored once, where it is made, so
 * evicting costs nothing on the spot. The first jump to a block decides what is in which register
 * there, and later ones conform. */
#include <limits.h>

#include "pyvm/jit/passes/passes.h"

typedef struct Usage {
    VECTOR(int) reads; /* positions that need it in a register or as an argument */
    size_t next_read;
    int end;     /* the last position at which it is live */
    int current; /* its register, or -1 */
} Usage;

typedef struct Assignment {
    Node *values[MOST_MACHINE_REGISTERS];
} Assignment;

typedef struct Allocator {
    Graph *graph;
    const RegisterFile *file;
    Usage *usages;        /* by Node.number */
    Assignment **entries; /* by block index */
    int *block_ends;      /* the position of each block's last node */
    int *calls_before;    /* by position */
    Assignment now;
    int position;
} Allocator;

/* Left free at the head of a loop, for what its body computes. */
enum { SPARE_REGISTERS = 3 };

static Usage *usage_of(const Allocator *pass, const Node *value) {
    return &pass->usages[value->number];
}

static void survey_node(Allocator *pass, const Node *node, int position) {
    pass->calls_before[position + 1] = pass->calls_before[position] + (node->op == IR_CALL);
    for (int index = 0, count = use_count(node); index < count; index++) {
        const Node *value = use_at(node, index);
        if (value->number < 0) continue;
        usage_of(pass, value)->end = position;
        if (index < node->input_count && node->op != IR_HAND_OFF)
            VECTOR_PUSH(pass->graph->arena, &usage_of(pass, value)->reads, position);
    }
}

static void survey(Allocator *pass) {
    Graph *graph = pass->graph;
    pass->usages = ARENA_ARRAY(graph->arena, Usage, graph->numbered.count + 1);
    pass->entries = ARENA_ARRAY(graph->arena, Assignment *, graph->blocks.count);
    pass->block_ends = ARENA_ARRAY(graph->arena, int, graph->blocks.count);
    pass->calls_before = ARENA_ARRAY(graph->arena, int, (size_t)graph->node_count + 2);
    EACH(value, graph->numbered) usage_of(pass, value)->current = -1;
    int position = 0;
    EACH(block, graph->blocks) {
        EACH(node, block->nodes) survey_node(pass, node, ++position);
        pass->block_ends[block_index] = position;
        NodeSet live = liveness_after(graph, block);
        EACH_IN_SET(value, graph, live) usage_of(pass, value)->end = position + 1;
    }
}

static int next_read(const Allocator *pass, const Node *value) {
    Usage *usage = usage_of(pass, value);
    while (usage->next_read < usage->reads.count &&
           usage->reads.items[usage->next_read] < pass->position)
        usage->next_read++;
    return usage->next_read < usage->reads.count ? usage->reads.items[usage->next_read] : INT_MAX;
}

static void vacate(Allocator *pass, int number) {
    Node *value = take(&pass->now.values[number]);
    if (value) usage_of(pass, value)->current = -1;
}

static Location occupy(Allocator *pass, int number, Node *value) {
    vacate(pass, number);
    pass->now.values[number] = value;
    usage_of(pass, value)->current = number;
    return (Location){IN_REGISTER, number};
}

static uint32_t busy_registers(const Assignment *assignment) {
    uint32_t busy = 0;
    for (int number = 0; number < MOST_MACHINE_REGISTERS; number++)
        busy |= (uint32_t)(assignment->values[number] != NULL) << number;
    return busy;
}

static uint32_t suitable(const Allocator *pass, const Node *value) {
    return value->kind == KIND_FLOAT ? pass->file->floating : pass->file->general;
}

/* Where the value is when it has no register. */
static Location home(Allocator *pass, Node *value) {
    if (!is_stored(value)) return (Location){IN_CODE};
    if (value->op == IR_ENTRY) return (Location){IN_FRAME, (int32_t)value->immediate};
    if (value->slot < 0) value->slot = pass->graph->slot_count++;
    return (Location){IN_SLOT, value->slot};
}

static Location locate(Allocator *pass, Node *value) {
    int number = is_stored(value) ? usage_of(pass, value)->current : -1;
    return number >= 0 ? (Location){IN_REGISTER, number} : home(pass, value);
}

static bool is_read_after_a_call(const Allocator *pass, const Node *value) {
    const Usage *usage = usage_of(pass, value);
    return usage->reads.count && pass->calls_before[usage->reads.items[usage->reads.count - 1]] >
                                     pass->calls_before[pass->position + 1];
}

static int pick_free(const Allocator *pass, const Node *value, uint32_t free) {
    uint32_t best =
        free & (is_read_after_a_call(pass, value) ? pass->file->preserved : ~pass->file->preserved);
    return __builtin_ctz(best ? best : free);
}

static int pick_register(const Allocator *pass, const Node *value, uint32_t forbidden) {
    uint32_t allowed = suitable(pass, value) & ~forbidden,
             free = allowed & ~busy_registers(&pass->now);
    if (free) return pick_free(pass, value, free);
    int victim = -1, latest = -1;
    for (; allowed; allowed &= allowed - 1) {
        int number = __builtin_ctz(allowed), read = next_read(pass, pass->now.values[number]);
        if (read > latest) victim = number, latest = read;
    }
    return victim;
}

static void add_move(Allocator *pass, Node *node, Node *value, Location from, Location to) {
    if (from.where != to.where || from.number != to.number)
        VECTOR_PUSH(pass->graph->arena, &node->moves, (Move){from, to, value});
}

static void load_inputs(Allocator *pass, Node *node) {
    node->input_locations = ARENA_ARRAY(pass->graph->arena, Location, (size_t)node->input_count);
    uint32_t taken = 0;
    for (int index = 0; index < node->input_count; index++) {
        Node *value = node->inputs[index];
        if (is_stored(value) && usage_of(pass, value)->current < 0)
            add_move(pass, node, value, home(pass, value),
                     occupy(pass, pick_register(pass, value, taken), value));
        node->input_locations[index] = locate(pass, value);
        if (is_stored(value)) taken |= 1U << usage_of(pass, value)->current;
    }
}

static void pass_arguments(Allocator *pass, Node *call) {
    int general = 0, floating = 0, in_array = 0;
    for (int index = 0; index < call->input_count; index++) {
        Node *value = call->inputs[index];
        Location to = {IN_REGISTER};
        if (index >= call->call->register_count)
            to = (Location){IN_ARGUMENTS, (int32_t)sizeof(Value) * in_array++};
        else if (value->kind == KIND_FLOAT)
            to.number = pass->file->floating_arguments[floating++];
        else
            to.number = pass->file->general_arguments[general++];
        add_move(pass, call, value, locate(pass, value), to);
    }
    if (in_array > pass->graph->argument_count) pass->graph->argument_count = in_array;
    for (int number = 0; number < MOST_MACHINE_REGISTERS; number++)
        if (!(pass->file->preserved >> number & 1)) vacate(pass, number);
}

/* While a call runs, its state can be read only from memory. */
static void locate_state(Allocator *pass, Node *node) {
    int count = use_count(node) - node->input_count;
    node->exit_locations = arena_allocate(pass->graph->arena, (size_t)count * sizeof(Location));
    for (int index = 0; index < count; index++)
        node->exit_locations[index] =
            (node->op == IR_CALL ? home : locate)(pass, use_at(node, node->input_count + index));
}

static int register_in(const Assignment *assignment, const Node *value) {
    for (int number = 0; number < MOST_MACHINE_REGISTERS; number++)
        if (assignment->values[number] == value) return number;
    return -1;
}

static bool is_read_in_loop(const Allocator *pass, const Node *value, const Block *header) {
    const Usage *usage = usage_of(pass, value);
    for (size_t index = 0; index < usage->reads.count; index++)
        if (usage->reads.items[index] > pass->position)
            return usage->reads.items[index] <= pass->block_ends[header->loop_end->index];
    return false;
}

/* In a loop that calls, a value that does not change is better left in memory. */
static uint32_t registers_to_keep(const Allocator *pass, const Block *target) {
    if (!target->loop_end) return ~0U;
    int end = pass->block_ends[target->loop_end->index];
    return pass->calls_before[end] > pass->calls_before[pass->position] ? pass->file->preserved
                                                                        : ~0U;
}

static void assign_parameters(Allocator *pass, Assignment *entry, const Node *jump,
                              const Block *target) {
    EACH(parameter, target->parameters) {
        Node *argument = jump->inputs[parameter_index];
        uint32_t free = suitable(pass, parameter) & ~busy_registers(entry);
        int number = is_stored(argument) ? usage_of(pass, argument)->current : -1;
        if (!free || !usage_of(pass, parameter)->reads.count) {
            parameter->location = home(pass, parameter);
            continue;
        }
        if (number < 0 || !(free >> number & 1)) number = pick_free(pass, parameter, free);
        entry->values[number] = parameter;
        parameter->location = (Location){IN_REGISTER, number};
    }
}

static void assign_invariants(Allocator *pass, Assignment *entry, const Block *header) {
    EACH_IN_SET(value, pass->graph, header->live_in) {
        uint32_t free = suitable(pass, value) & ~busy_registers(entry);
        uint32_t lasting = free & registers_to_keep(pass, header);
        if (!lasting || __builtin_popcount(free) <= SPARE_REGISTERS ||
            !is_read_in_loop(pass, value, header))
            continue;
        int number = usage_of(pass, value)->current;
        entry->values[number >= 0 && lasting >> number & 1 ? number : __builtin_ctz(lasting)] =
            value;
    }
}

static Assignment *surviving(const Allocator *pass, const Block *target) {
    Assignment *entry = ARENA_NEW(pass->graph->arena, Assignment);
    for (int number = 0; number < MOST_MACHINE_REGISTERS && !target->loop_end; number++) {
        Node *value = pass->now.values[number];
        if (value && nodes_contain(target->live_in, value)) entry->values[number] = value;
    }
    return entry;
}

static void allocate_jump(Allocator *pass, Node *jump, const Block *target) {
    Assignment **entry = &pass->entries[target->index];
    if (!*entry) {
        *entry = surviving(pass, target);
        assign_parameters(pass, *entry, jump, target);
        if (target->loop_end) assign_invariants(pass, *entry, target);
    }
    EACH(parameter, target->parameters) {
        Node *argument = jump->inputs[parameter_index];
        add_move(pass, jump, argument, locate(pass, argument), parameter->location);
    }
    EACH_IN_SET(value, pass->graph, target->live_in) {
        int number = register_in(*entry, value);
        if (number >= 0)
            add_move(pass, jump, value, locate(pass, value), (Location){IN_REGISTER, number});
    }
}

static void allocate_hand_off(Allocator *pass, Node *node) {
    for (int index = 0; index < node->input_count; index++) {
        Node *value = node->inputs[index];
        const int32_t *places = node->hand_off->places;
        if (places && value->op == IR_ENTRY && value->immediate == places[index]) continue;
        add_move(pass, node, value, locate(pass, value),
                 places ? (Location){IN_FRAME, places[index]}
                        : (Location){IN_REGISTER, pass->file->general_arguments[2]});
    }
}

static void allocate_result(Allocator *pass, Node *node) {
    for (uint32_t busy = busy_registers(&pass->now); busy; busy &= busy - 1)
        if (usage_of(pass, pass->now.values[__builtin_ctz(busy)])->end <= pass->position)
            vacate(pass, __builtin_ctz(busy));
    if (!is_stored(node) || node->op == IR_ENTRY) return;
    int number = pick_register(pass, node, 0);
    /* Most instructions overwrite their first operand. */
    Location first =
        node->input_locations && node->input_count ? node->input_locations[0] : (Location){0};
    if (first.where == IN_REGISTER && !pass->now.values[first.number] &&
        suitable(pass, node) >> first.number & 1 && !is_read_after_a_call(pass, node))
        number = first.number;
    node->location = occupy(pass, number, node);
}

static void allocate_node(Allocator *pass, const Block *block, Node *node) {
    pass->position++;
    if (node->op == IR_JUMP) return allocate_jump(pass, node, block->successors[0]);
    if (node->op == IR_HAND_OFF) return allocate_hand_off(pass, node);
    (node->op == IR_CALL ? pass_arguments : load_inputs)(pass, node);
    if (node->state) locate_state(pass, node);
    node->busy_registers = busy_registers(&pass->now);
    if (node->op != IR_BRANCH) return allocate_result(pass, node);
    for (int index = 0; index < 2; index++)
        pass->entries[block->successors[index]->index] = surviving(pass, block->successors[index]);
}

void allocate_registers(Graph *graph, const RegisterFile *file) {
    Allocator pass = {graph, file};
    liveness_compute(graph, is_stored);
    survey(&pass);
    EACH(block, graph->blocks) {
        const Assignment *entry = pass.entries[block_index];
        for (int number = 0; number < MOST_MACHINE_REGISTERS; number++)
            vacate(&pass, number);
        for (int number = 0; entry && number < MOST_MACHINE_REGISTERS; number++)
            if (entry->values[number]) occupy(&pass, number, entry->values[number]);
        EACH(node, block->nodes) allocate_node(&pass, block, node);
    }
}
