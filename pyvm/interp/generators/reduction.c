/* Feeding and finishing reductions. The results are those of the built-ins, bit for bit. */
#include "pyvm/interp/generators/reduction.h"

#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/interp/known.h"
#include "pyvm/interp/tracing/events.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/numbers/summation.h"

static void reduction_destroy(Object *object) {
    Reduction *self = (Reduction *)object;
    for (Value *field = &self->consumer; field <= &self->generator; field++)
        release(*field);
    memory_free(self);
}

DEFINE_TYPE(reduction_type) = {
    TYPE_HEADER("reduction"),
    .size = sizeof(Reduction),
    .destroy = reduction_destroy,
};

ReductionKind reduction_kind(Value consumer, const Type *self_type) {
    static const uint8_t kinds[KNOWN_COUNT] = {
        [KNOWN_SUM] = REDUCTION_SUM, [KNOWN_MIN] = REDUCTION_MIN, [KNOWN_MAX] = REDUCTION_MAX,
        [KNOWN_ANY] = REDUCTION_ANY, [KNOWN_ALL] = REDUCTION_ALL, [KNOWN_SORTED] = REDUCTION_LIST,
    };
    if (self_type)
        return self_type == &str_type && known_identify(consumer) == KNOWN_STR_JOIN
                   ? REDUCTION_LIST
                   : REDUCTION_NONE;
    if (consumer == as_value(&list_type) || consumer == as_value(&tuple_type))
        return REDUCTION_LIST;
    return kinds[known_identify(consumer)];
}

Value reduction_start_peek(ReductionKind kind) {
    switch (kind) {
    case REDUCTION_SUM: return small_int(0);
    case REDUCTION_ANY: return FALSE;
    case REDUCTION_ALL: return TRUE;
    case REDUCTION_LIST: return NULL;
    default: return UNBOUND;
    }
}

bool code_can_feed(const Code *code) {
    enum { SORTS = CO_OPTIMIZED | CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR };
    return (code->flags & SORTS) == (CO_OPTIMIZED | CO_GENERATOR);
}

Frame *reduction_frame(Value consumer, Value self, Value function, Value iterator) {
    ReductionKind kind = reduction_kind(consumer, self == UNBOUND ? NULL : type_of(self));
    OWNED Reduction *reduction = memory_allocate(sizeof(Reduction));
    if (!reduction) return NULL;
    Value zero = small_float_candidate(0);
    *reduction = (Reduction){{1, &reduction_type},
                             retain(consumer),
                             retain(self),
                             kind == REDUCTION_LIST ? list_new(0) : reduction_start_peek(kind),
                             zero,
                             zero,
                             .kind = kind};
    Frame *frame =
        reduction->value ? frame_for_usual_call(function, NULL, ARGUMENTS(iterator)) : NULL;
    if (!frame) return NULL;
    frame->flags |= FRAME_FEEDS;
    frame->instance = as_value(take(&reduction));
    return frame;
}

/* Feeding */

typedef enum { FED, SETTLED, REFUSED, FEEDING_FAILED } Feeding;

int64_t plain_truth(Value item) {
    const Type *type = type_of(item);
    bool is_plain = is_bool(item) || !is_object(item) || (!type->truth && !type->length) ||
                    type == &str_type || type == &list_type || type == &tuple_type;
    return is_plain ? item_truth(item) : -1;
}

int64_t plainly_beats(Value item, Value best, ReductionKind kind) {
    int order;
    if (!items_have_plain_order(item, best, &order)) return -1;
    return kind == REDUCTION_MIN ? order < 0 : order > 0;
}

static Feeding keep_sum(Reduction *self, Summation sum) {
    Value real = float_from(sum.total), lost = float_from(sum.lost);
    replace_steal(&self->real, real);
    replace_steal(&self->lost, lost);
    self->value = NONE;
    return real && lost ? FED : FEEDING_FAILED;
}

static Summation sum_of(const Reduction *self) {
    return (Summation){float_value(self->real), float_value(self->lost)};
}

static Feeding feed_sum(Reduction *self, Value item) {
    if (is_bool(item)) item = small_int(item == TRUE);
    if (self->value != NONE && is_small_int(item)) {
        int64_t total = small_int_value(self->value) + small_int_value(item);
        if (!fits_small_int(total)) return REFUSED;
        self->value = small_int(total);
        return FED;
    }
    if (self->value != NONE)
        return is_exact_float(item)
                   ? keep_sum(self,
                              (Summation){(double)small_int_value(self->value) + float_value(item)})
                   : REFUSED;
    Summation sum = sum_of(self);
    return summation_take(&sum, item) ? keep_sum(self, sum) : REFUSED;
}

static Feeding feed(Reduction *self, Value item) {
    if (self->kind == REDUCTION_SUM) return feed_sum(self, item);
    if (self->kind == REDUCTION_LIST) return list_append(self->value, item) ? FED : FEEDING_FAILED;
    if (self->kind == REDUCTION_ANY || self->kind == REDUCTION_ALL) {
        int64_t truth = plain_truth(item);
        if (truth < 0) return REFUSED;
        self->value = bool_from(truth);
        return truth == (self->kind == REDUCTION_ANY) ? SETTLED : FED;
    }
    int64_t wins = self->value == UNBOUND ? 1 : plainly_beats(item, self->value, self->kind);
    if (wins > 0) replace(&self->value, item);
    return wins < 0 ? REFUSED : FED;
}

static COLD Step *become_generator(Frame *frame, Step *step, Reduction *self) {
    self->refused = source_take(frame, step->left);
    if (!(self->generator = generator_from_frame(frame))) return &failure_step;
    as_generator(self->generator)->state = GENERATOR_SUSPENDED;
    frame_caller(frame)->step->variant |= CALL_NEEDS_GENERATOR;
    return leave_emptied_frame(frame, NONE);
}

/* Tools have to see a real generator, and only a real one can delegate or be closed in a `try`. */
Step *reduction_feed(Frame *frame, Step *step) {
    Reduction *self = (Reduction *)frame->instance;
    bool is_plain = step->variant == YIELD_UNGUARDED && !step->right && !monitoring_is_on;
    Feeding feeding = is_plain ? feed(self, source_peek(frame, step->left)) : REFUSED;
    if (UNLIKELY(feeding == REFUSED)) return become_generator(frame, step, self);
    source_consume(frame, step->left);
    if (LIKELY(feeding == FED)) return produce(frame, step, NONE);
    frame_release_temporaries(frame);
    return leave_frame(frame, feeding == SETTLED ? NONE : FAILURE);
}

/* Finishing */

static Value total_of(const Reduction *self) {
    return self->value == NONE ? float_from(summation_result(sum_of(self))) : self->value;
}

/* sum() keeps what rounding loses only in its first run of floats. */
static Value sum_the_rest(Reduction *self) {
    Feeding feeding = feed_sum(self, self->refused);
    for (; feeding == FED; feeding = feed_sum(self, self->refused)) {
        replace_steal(&self->refused, iterator_next(self->generator));
        if (!self->refused) return error_pending() ? FAILURE : total_of(self);
    }
    OWNED Value total = feeding == REFUSED ? total_of(self) : FAILURE;
    if (total) replace_steal(&total, value_binary(OPERATOR_ADD, total, self->refused));
    release(take(&self->refused));
    if (!total) return FAILURE;
    if (self->value != NONE && is_exact_float(total))
        return value_call(self->consumer, ARGUMENTS(self->generator, total));
    FOR_EACH (each, self->generator) {
        replace_steal(&total, value_binary(OPERATOR_ADD, total, each.item));
        if (!total) return FAILURE;
    }
    return error_pending() ? FAILURE : take(&total);
}

static bool seek_the_rest(Reduction *self) {
    Relation beats = self->kind == REDUCTION_MIN ? RELATION_LESS : RELATION_GREATER;
    for (; self->refused; self->refused = iterator_next(self->generator)) {
        OWNED Value item = take(&self->refused);
        int wins = self->value == UNBOUND ? 1 : item_compare(item, self->value, beats);
        if (wins < 0) return false;
        if (wins) replace(&self->value, item);
    }
    return !error_pending();
}

static Value test_the_rest(Reduction *self) {
    int truth = value_truth_steal(take(&self->refused));
    if (truth < 0 || truth == (self->kind == REDUCTION_ANY)) return bool_or_failure(truth);
    return value_call(self->consumer, ARGUMENTS(self->generator));
}

static Value finish_list(Reduction *self) {
    if (self->generator && !(list_append_steal(self->value, take(&self->refused)) &&
                             list_extend(self->value, self->generator)))
        return FAILURE;
    if (self->consumer == as_value(&list_type)) return retain(self->value);
    return value_call(self->consumer, self->self == UNBOUND ? ARGUMENTS(self->value)
                                                            : ARGUMENTS(self->self, self->value));
}

Value reduction_finish_steal(Value reduction, Value result) {
    OWNED Reduction *self = (Reduction *)reduction;
    if (!discard_steal(result)) return FAILURE;
    switch (self->kind) {
    case REDUCTION_SUM: return self->generator ? sum_the_rest(self) : total_of(self);
    case REDUCTION_LIST: return finish_list(self);
    case REDUCTION_ANY:
    case REDUCTION_ALL: return self->generator ? test_the_rest(self) : self->value;
    default:
        if (!seek_the_rest(self)) return FAILURE;
        return self->value != UNBOUND ? retain(self->value)
                                      : value_call(self->consumer, ARGUMENTS(EMPTY_TUPLE));
    }
}
