/* Generator expressions that feed a built-in. Inlined, such a call is just a loop. */
#include "pyvm/interp/generators/reduction.h"
#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/helpers.h"

#define FIELD(name) offsetof(Reduction, name)

static Node *reduction_of(const Builder *builder) {
    return builder->path->values[special_variable(builder->context, INSTANCE)];
}

static Node *part(Builder *builder, size_t offset) {
    return load_field(builder, reduction_of(builder), offset, 0);
}

/* Starting */

static Node *reduction_make(Builder *builder, ReductionKind kind, Node *consumer, Node *self) {
    Node *start = kind == REDUCTION_LIST ? list_allocate(builder, 0, NULL)
                                         : constant(builder, reduction_start_peek(kind));
    Node *zero = constant(builder, small_float_candidate(0));
    return object_make(builder, &reduction_type, sizeof(Reduction),
                       NODES(consumer, self, start, zero, zero, NULL, NULL, word(builder, kind)));
}

void pass_to_consumer(Builder *builder) {
    consume_sources(builder);
    builder->context->step = step_after(builder->context->step);
    builder->state = NULL;
}

bool try_reduction(Builder *builder, Step *step) {
    const Step *outer = step_after(step);
    Node *consumer = source_node(builder, outer->left), *unbound = constant(builder, UNBOUND);
    Node *self = outer->right ? source_node(builder, outer->right) : unbound;
    Node *function = source_node(builder, step->left),
         *iterator = source_node(builder, step->right);
    const Type *self_type = known_type(builder, self);
    if (outer->variant & CALL_NEEDS_GENERATOR || !is_built(builder->context, outer) ||
        !is_constant(consumer) || (outer->right && !self_type) || function->type != &function_type)
        return false;
    ReductionKind kind = reduction_kind(consumer->value, self_type);
    Node *code = load_field(builder, function, offsetof(Function, code), 0);
    if (!kind || !is_constant(code) || !code_can_feed(as_code(code->value))) return false;
    PythonCall call = {function, POSITIONALLY(builder, iterator), as_code(code->value),
                       FRAME_FEEDS};
    if (is_worth_inlining(builder, call.code->routine, call.flags)) {
        call.reduction = reduction_make(builder, kind, consumer, self);
        call.reduction_kind = kind;
        if (try_inline(builder, call)) return true;
    }
    Node *inputs[] = {consumer, tagged(builder, self), tagged(builder, function),
                      tagged(builder, iterator)};
    pass_to_consumer(builder);
    finish_by(builder, CALLING(jit_reduce), COUNT_OF(inputs), inputs);
    return true;
}

void enter_feeding(Builder *builder, Node *frame) {
    Context *context = builder->context;
    ReductionKind kind = context->routine->profile->reduction_kind;
    guard(builder, kind ? IF_ANY_BITS : IF_NO_BITS,
          load(builder, KIND_WORD, frame, offsetof(Frame, flags), NULL, sizeof(uint64_t)),
          word(builder, FRAME_FEEDS));
    if (!kind) return;
    context->flags = FRAME_FEEDS;
    context->reduction_kind = kind;
    Node *reduction = load_field(builder, frame, offsetof(Frame, instance), FIELD_CONSTANT);
    reduction->lender = NULL;
    reduction->type = &reduction_type;
    variable_set(builder, special_variable(context, INSTANCE), reduction);
    guard(builder, IF_EQUAL,
          load(builder, KIND_WORD, reduction, FIELD(kind), NULL, sizeof(int64_t)),
          word(builder, kind));
}

/* Feeding */

static void go_on_feeding(Builder *builder) {
    if (builder->path) finish_with(builder, constant(builder, NONE));
}

/* Real ones are boxed first, since that can leave. */
static Node *for_storing(Builder *builder, Node *value) {
    return reduction_of(builder)->kind == KIND_VIRTUAL ? value : tagged(builder, value);
}

static void keep(Builder *builder, size_t offset, Node *value) {
    replace_field(builder, reduction_of(builder), offset, value, SEEN_OTHER);
}

static void keep_sum(Builder *builder, Node *real, Node *lost) {
    real = for_storing(builder, real), lost = for_storing(builder, lost);
    keep(builder, FIELD(real), real);
    keep(builder, FIELD(lost), lost);
    set_field(builder, reduction_of(builder), FIELD(value), constant(builder, NONE));
    go_on_feeding(builder);
}

static Node *real_op(Builder *builder, NodeOp op, Node *left, Node *right) {
    return compute(builder, op, KIND_FLOAT, left, right);
}

static Node *real_part(Builder *builder, size_t offset) {
    return as_real(builder, part(builder, offset));
}

/* As `summation_take`. */
static void add_to_reals(Builder *builder, Node *number) {
    Node *total = real_part(builder, FIELD(real)), *lost = real_part(builder, FIELD(lost));
    bool is_int = number->kind == KIND_INT;
    Node *next = real_op(builder, IR_FLOAT_ADD, total,
                         is_int ? int_as_real(builder, number, false) : number);
    if (is_int) return keep_sum(builder, next, lost);
    Path *number_is_larger =
        fork_path(builder, IF_GREATER_EQUAL, real_op(builder, IR_FLOAT_ABSOLUTE, total, NULL),
                  real_op(builder, IR_FLOAT_ABSOLUTE, number, NULL));
    for (int side = 0; side < 2; side++, path_follow(builder, take(&number_is_larger))) {
        Node *rest = real_op(builder, IR_FLOAT_SUBTRACT, side ? number : total, next);
        Node *error = real_op(builder, IR_FLOAT_ADD, rest, side ? total : number);
        keep_sum(builder, next, real_op(builder, IR_FLOAT_ADD, lost, error));
    }
}

static void add_to_ints(Builder *builder, Node *number) {
    Node *total = as_int(builder, part(builder, FIELD(value)));
    if (!total) return leave(builder, RESUME_RETRY);
    if (number->kind == KIND_FLOAT)
        return keep_sum(builder,
                        real_op(builder, IR_FLOAT_ADD, int_as_real(builder, total, false), number),
                        constant(builder, small_float_candidate(0)));
    set_field(builder, reduction_of(builder), FIELD(value),
              int_operator(builder, OPERATOR_ADD, total, number));
    go_on_feeding(builder);
}

static void add_number(Builder *builder, Node *item, unsigned kinds, bool meets_floats) {
    Node *number = as_number(builder, item, kinds);
    if (!number) return leave(builder, RESUME_RETRY);
    Path *in_reals = meets_floats ? fork_path(builder, IF_NOT_EQUAL, part(builder, FIELD(value)),
                                              constant(builder, NONE))
                                  : NULL;
    if (builder->path) add_to_ints(builder, number);
    path_follow(builder, in_reals);
    if (builder->path) add_to_reals(builder, number);
}

static void feed_sum(Builder *builder, Node *item) {
    static const unsigned number_kinds[] = {SEEN_INT, SEEN_BOOL, SEEN_FLOAT};
    unsigned kinds =
        kinds_of(builder, item, observed(builder)->left) & (SEEN_INT | SEEN_BOOL | SEEN_FLOAT);
    bool meets_floats = (kinds | observed(builder)->left) & SEEN_FLOAT || is_wary(builder);
    for (size_t index = 0; index < COUNT_OF(number_kinds) && builder->path; index++) {
        unsigned kind = number_kinds[index];
        if (!(kinds & kind)) continue;
        Path *rest = (kinds &= ~kind) ? fork_on_type(builder, item, type_of_kinds(kind)) : NULL;
        if (builder->path) add_number(builder, item, kind, meets_floats);
        path_follow(builder, rest);
    }
    if (builder->path) leave(builder, RESUME_RETRY);
}

static Node *ask_plainly(Builder *builder, const void *question, int count, Node **arguments) {
    for (int index = 0; index < count; index++)
        arguments[index] = tagged(builder, arguments[index]);
    Node *answer = ask(builder, question, KIND_WORD, count, arguments);
    guard(builder, IF_GREATER_EQUAL, answer, word(builder, 0));
    return answer;
}

/* Two ints or two floats in the form that compares them, or else nothing. */
static bool as_like_numbers(Builder *builder, unsigned kinds, Node **first, Node **second) {
    return (kinds == SEEN_INT || kinds == SEEN_FLOAT) && !is_wary(builder) &&
           (*first = as_number(builder, *first, kinds)) &&
           (*second = as_number(builder, *second, kinds));
}

/* A tuple that loses by its first item is never allocated. */
static void pass_losing_tuple(Builder *builder, Node *item, Node *best, Condition beats) {
    if (item->kind != KIND_VIRTUAL || item->type != &tuple_type || is_wary(builder) ||
        !with_type(builder, best, &tuple_type))
        return;
    guard(builder, IF_GREATER, untag_int(builder, length_of(builder, best, &tuple_type)),
          word(builder, 0));
    Node *first = element_at(builder, item, &tuple_type, word(builder, 0));
    Node *record = element_at(builder, best, &tuple_type, word(builder, 0));
    if (!as_like_numbers(builder, kinds_of(builder, first, 0), &first, &record)) return;
    Path *may_win = fork_path(builder, beats, record, first);
    go_on_feeding(builder);
    path_follow(builder, may_win);
}

/* Follows the path on which the item wins, and returns the other. */
static Path *fork_on_contest(Builder *builder, Node *item, ReductionKind kind) {
    Condition beats = kind == REDUCTION_MIN ? IF_LESS : IF_GREATER;
    Node *best = part(builder, FIELD(value)), *first = item, *second = best;
    if (as_like_numbers(builder, kinds_of(builder, item, observed(builder)->left), &first, &second))
        return fork_path(builder, beats, first, second);
    pass_losing_tuple(builder, item, best, beats);
    if (!builder->path) return NULL;
    return fork_path(builder, IF_NOT_EQUAL,
                     ask_plainly(builder, plainly_beats, NODES(item, best, word(builder, kind))),
                     word(builder, 0));
}

static void keep_best(Builder *builder) {
    if (!builder->path) return;
    keep(builder, FIELD(value),
         tagged(builder, source_node(builder, builder->context->step->left)));
    go_on_feeding(builder);
}

static void feed_extreme(Builder *builder, Node *item, ReductionKind kind) {
    Path *is_first =
        fork_path(builder, IF_NOT_EQUAL, part(builder, FIELD(value)), constant(builder, UNBOUND));
    Path *loses = builder->path ? fork_on_contest(builder, item, kind) : NULL;
    keep_best(builder);
    path_follow(builder, loses);
    go_on_feeding(builder);
    path_follow(builder, is_first);
    keep_best(builder);
}

static void deliver_result(Builder *builder, Node *result) {
    Context *callee = builder->context;
    if (!builder->path) return;
    switch_to_caller(builder);
    finish_with(builder, result);
    builder->context = callee;
}

static void feed_truth(Builder *builder, Node *item, bool decisive) {
    bool is_bool = kinds_of(builder, item, observed(builder)->left) == SEEN_BOOL &&
                   with_type(builder, item, &bool_type);
    Comparison truth =
        is_bool ? comparison_of(builder, item)
                : (Comparison){IF_NOT_EQUAL, ask_plainly(builder, plain_truth, NODES(item)),
                               word(builder, 0)};
    Path *is_false = fork_path_later(builder, truth.condition, truth.left, truth.right);
    Path *is_true = builder->path;
    path_follow(builder, decisive ? is_false : is_true);
    go_on_feeding(builder);
    path_follow(builder, decisive ? is_true : is_false);
    if (!builder->path) return;
    if (!builder->context->caller) return hand_over_yield(builder);
    deliver_result(builder, constant(builder, bool_from(decisive)));
}

void build_feeding(Builder *builder, Step *step) {
    ReductionKind kind = builder->context->reduction_kind;
    Node *item = source_node(builder, step->left);
    if (step->variant != YIELD_UNGUARDED || step->right) return leave(builder, RESUME_RETRY);
    if (is_unpredictable(builder) && !builder->context->caller) return hand_over_yield(builder);
    if (kind == REDUCTION_SUM) return feed_sum(builder, item);
    if (kind == REDUCTION_MIN || kind == REDUCTION_MAX) return feed_extreme(builder, item, kind);
    if (kind != REDUCTION_LIST) return feed_truth(builder, item, kind == REDUCTION_ANY);
    append_to_list(builder, part(builder, FIELD(value)), item, go_on_feeding);
}

/* Finishing. Its guards come before the switch to the caller, whose step cannot be run again. */

/* As `summation_result`. A sum that began with an int is never a negative zero. */
static void finish_sum(Builder *builder) {
    Node *total = part(builder, FIELD(value));
    Path *in_reals = fork_path(builder, IF_NOT_EQUAL, total, constant(builder, NONE));
    deliver_result(builder, total);
    path_follow(builder, in_reals);
    if (!builder->path) return;
    Node *real = real_part(builder, FIELD(real)), *lost = real_part(builder, FIELD(lost));
    guard(builder, IF_LESS, real_op(builder, IR_FLOAT_ABSOLUTE, lost, NULL),
          real_constant(builder, INFINITY));
    deliver_result(builder, real_op(builder, IR_FLOAT_ADD, real, lost));
}

static void finish_list(Builder *builder) {
    Node *consumer = part(builder, FIELD(consumer)), *self = part(builder, FIELD(self));
    Node *list = part(builder, FIELD(value));
    Context *callee = builder->context;
    if (consumer == constant(builder, as_value(&list_type))) return deliver_result(builder, list);
    switch_to_caller(builder);
    try_call_slot(builder, value_call, consumer,
                  callee->caller->step->right ? POSITIONALLY(builder, self, list)
                                              : POSITIONALLY(builder, list));
    builder->context = callee;
}

void finish_reduction(Builder *builder) {
    ReductionKind kind = builder->context->reduction_kind;
    if (kind == REDUCTION_SUM) return finish_sum(builder);
    if (kind == REDUCTION_LIST) return finish_list(builder);
    Node *result = part(builder, FIELD(value));
    if (kind == REDUCTION_MIN || kind == REDUCTION_MAX)
        guard(builder, IF_NOT_EQUAL, result, constant(builder, UNBOUND));
    deliver_result(builder, result);
}
