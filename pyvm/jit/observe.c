/* Recording the values that a step meets. */
#include "pyvm/jit/profile.h"
#include "pyvm/jit/watch.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/functions/descriptors.h"

unsigned seen_kind(Value value) {
    if (!value || value == UNBOUND) return SEEN_ABSENT;
    if (!is_object(value)) return is_small_int(value) ? SEEN_INT : SEEN_FLOAT;
    const Type *type = as_object(value)->type;
    if (type->flags & TYPE_HEAP) return SEEN_OTHER;
    if (type == &str_type) return as_str(value)->width == 1 ? SEEN_STR : SEEN_WIDE_STR;
    if (type == &dict_type) return as_dict(value)->table->has_hashes ? SEEN_MIXED_DICT : SEEN_DICT;
    if (type == &int_type) return ((BigInt *)value)->size == 1 ? SEEN_WIDE_INT : SEEN_BIG_INT;
    return type == &list_type        ? SEEN_LIST
           : type == &tuple_type     ? SEEN_TUPLE
           : type == &bool_type      ? SEEN_BOOL
           : value == NONE           ? SEEN_NONE
           : type == &bytes_type     ? SEEN_BYTES
           : type == &bytearray_type ? SEEN_BYTEARRAY
                                     : SEEN_OTHER;
}

/* Drops the cases whose classes have changed, to make room. */
static void drop_stale_cases(Observation *observation) {
    int kept = 0;
    for (int index = 0; index < observation->case_count; index++)
        if (watched_type(observation->cases[index].version))
            observation->cases[kept++] = observation->cases[index];
    observation->case_count = (uint8_t)kept;
}

/* True if it is new. */
static bool add_case(Observation *observation, Case seen, Type *type) {
    for (int index = 0; index < observation->case_count; index++) {
        Case *known = &observation->cases[index];
        if (known->version != type->version || known->is_class != seen.is_class ||
            known->shape != seen.shape)
            continue;
        known->runs += known->runs < UINT16_MAX;
        return false;
    }
    if (observation->has_more_cases) return false;
    drop_stale_cases(observation);
    seen.version = watch_type(type);
    seen.runs = 1;
    observation->has_more_cases = !seen.version || observation->case_count == MOST_CASES;
    if (!observation->has_more_cases) observation->cases[observation->case_count++] = seen;
    return !observation->has_more_cases;
}

static void observe_owner(Observation *observation, Value owner, bool with_shape) {
    Type *type = type_of(owner);
    if (with_shape && is_type(owner)) {
        add_case(observation, (Case){.is_class = true}, as_type(owner));
        return;
    }
    Shape *shape = with_shape && type->attributes_offset ? attributes_of(owner)->shape : NULL;
    add_case(observation, (Case){.shape = shape}, type);
}

static void observe_callee(Observation *observation, Value callee) {
    if (is_type(callee)) return observe_owner(observation, callee, true);
    Value function = has_type(callee, &method_type) ? as_method(callee)->function : callee;
    Case seen = {.has_code = is_function(function)};
    if (seen.has_code) seen.code = as_function(function)->code;
    if (has_type(callee, &native_function_type) && ((NativeFunction *)callee)->self)
        seen.native = ((NativeFunction *)callee)->native;
    if (add_case(observation, seen, type_of(callee)) && seen.has_code) retain_object(seen.code);
}

static uint32_t version_of(Value value) {
    return watch_type(type_of(value));
}

static void observe_iterator(Observation *observation, Value iterator) {
    Case seen = {0};
    if (has_type(iterator, &enumerate_type))
        seen.inner[0] = version_of(((Enumerate *)iterator)->iterator);
    if (has_type(iterator, &zip_type) && tuple_length(((Zip *)iterator)->iterators) == 2)
        for (int index = 0; index < 2; index++)
            seen.inner[index] = version_of(tuple_peek(((Zip *)iterator)->iterators, index));
    add_case(observation, seen, type_of(iterator));
}

/* What a store is about to replace; True stands for any object. */
static Value replaced_peek(const Frame *frame, const Step *step, Value left, Value right) {
    if (step->kind == STEP_STORE_CELL)
        return has_type(left, &cell_type) ? as_cell(left)->contents : TRUE;
    if (step->kind == STEP_SET_ITEM) {
        if (seen_kind(left) == SEEN_DICT && is_exact_str(right)) return dict_peek_name(left, right);
        bool is_plain = has_type(left, &list_type) && is_small_int(right) &&
                        (size_t)small_int_value(right) < (size_t)list_length(left);
        return is_plain ? list_peek(left, small_int_value(right)) : TRUE;
    }
    if (step->kind != STEP_STORE_ATTRIBUTE) {
        Value globals = frame->function->globals;
        return as_dict(globals)->table->has_hashes
                   ? TRUE
                   : dict_peek_name(globals, ((NameStep *)step)->name);
    }
    const AttributeCache *cache = attribute_cache_for_store(left, ((AttributeStep *)step)->name);
    if (cache->access == ACCESS_NEW_SLOT) return NULL;
    bool in_place = cache->access == ACCESS_SLOT || cache->access == ACCESS_MEMBER;
    return in_place ? *(Value *)((char *)left + cache->offset) : TRUE;
}

static void observe_items(Observation *observation, const Frame *frame, const Source *items,
                          int count) {
    for (int index = 0; index < count && index < (int)COUNT_OF(observation->items); index++)
        if (!(items[index] & TARGET_DISCARD) || items[index] & PLACE_MASK)
            observation->items[index] |= (uint16_t)seen_kind(source_peek(frame, items[index]));
}

static void note_position(Observation *observation, uint32_t position) {
    observation->position = !observation->runs || observation->position == position ? position : 0;
}

/* What `*` or `**` would spread. */
static void observe_spread(Observation *observation, Value value) {
    if (has_type(value, &dict_type))
        observation->has_entries |= dict_length(value) > 0;
    else if (has_type(value, &tuple_type) || has_type(value, &list_type))
        note_position(observation, (uint32_t)type_of(value)->length(value) + 1);
}

/* The right operand's method is the one that matters only beside a number. */
static void observe_pair(Observation *observation, Value left, Value right) {
    Value owner = is_object(left) ? left : right, other = is_object(left) ? right : left;
    if (seen_kind(owner) != SEEN_OTHER) return;
    if (!observation->case_count) observation->other_version = version_of(other);
    if (observation->other_version != type_of(other)->version) observation->other_version = 0;
    observe_owner(observation, owner, false);
}

static void observe_position(Observation *observation, Value dict, Value key) {
    bool is_plain = seen_kind(dict) == SEEN_DICT && is_exact_str(key);
    const DictEntry *entry = is_plain ? dict_find_name(dict, key) : NULL;
    uint32_t position =
        entry && entry->key == key ? (uint32_t)(entry - as_dict(dict)->table->entries) + 1 : 0;
    note_position(observation, position);
}

static void observe_key(Observation *observation, const Step *step, Value left, Value right) {
    if (step->kind == STEP_GET_ITEM || step->kind == STEP_SET_ITEM)
        return observe_position(observation, left, right);
    if (step->kind != STEP_LOAD_ATTRIBUTE && step->kind != STEP_STORE_ATTRIBUTE) return;
    const Attributes *attributes = attributes_of(left);
    if (attributes && attributes->shape->is_dict)
        observe_position(observation, attributes->slots[0], ((const AttributeStep *)step)->name);
}

/* The call that a generator expression feeds is done by the step before, and so never runs. */
static void observe_consumer(const Frame *frame, const Step *step) {
    Observation *observation = observation_for(frame->routine, step);
    if (!observation) return;
    observation->right |= (uint16_t)seen_kind(step->right ? source_peek(frame, step->right) : NULL);
    observe_callee(observation, source_peek(frame, step->left));
}

void observe_operands(Observation *observation, const Frame *frame, const Step *step) {
    unsigned usage = STEP_INFO[step->kind].usage;
    Value left = step->left ? source_peek(frame, step->left) : NULL;
    Value right = step->right && !(usage & WRITES_RIGHT) ? source_peek(frame, step->right) : NULL;
    observation->left |= (uint16_t)seen_kind(left);
    observation->right |= (uint16_t)seen_kind(right);
    observation->varies_in_sign |= is_small_int(right) && small_int_value(right) < 0;
    const ListStep *list = (const ListStep *)step;
    observe_key(observation, step, left, right);
    if (usage & LISTS) observe_items(observation, frame, list->items, list->count);
    switch (step->kind) {
    case STEP_BINARY:
    case STEP_TEST_COMPARE: return observe_pair(observation, left, right);
    case STEP_TEST_CONTAINS: return observe_owner(observation, right, false);
    case STEP_UNARY:
    case STEP_TEST_TRUTH:
    case STEP_GET_ITEM:
    case STEP_GET_ITER:
        if (seen_kind(left) == SEEN_OTHER) observe_owner(observation, left, false);
        return;
    case STEP_STORE_ATTRIBUTE:
    case STEP_SET_ITEM:
        observe_owner(observation, left, step->kind == STEP_STORE_ATTRIBUTE);
        __attribute__((fallthrough));
    case STEP_STORE_CELL:
    case STEP_STORE_GLOBAL:
    case STEP_STORE_NAME:
        observation->result |= (uint16_t)seen_kind(replaced_peek(frame, step, left, right));
        return;
    case STEP_LOAD_ATTRIBUTE:
    case STEP_LOAD_METHOD: return observe_owner(observation, left, true);
    case STEP_LOAD_SUPER:
        observation->class_bits = value_bits(source_peek(frame, ((SuperStep *)step)->items[1]));
        return observe_owner(observation, source_peek(frame, ((SuperStep *)step)->items[2]), false);
    case STEP_APPLY:
        if (list->count) observe_owner(observation, source_peek(frame, list->items[0]), false);
        if (list->count > 1) observe_spread(observation, source_peek(frame, list->items[1]));
        return;
    case STEP_CALL_UNPACKED:
        for (int index = 0; index < list->count; index++)
            observe_spread(observation, source_peek(frame, list->items[index]));
        __attribute__((fallthrough));
    case STEP_CALL:
        if (step->variant & CALL_MAY_FEED) observe_consumer(frame, step_after(step));
        return observe_callee(observation, left);
    case STEP_FOR_ITER: return observe_iterator(observation, left);
    default: return;
    }
}

void observe_results(Observation *observation, const Frame *frame, const Step *step) {
    unsigned usage = STEP_INFO[step->kind].usage;
    if (step->kind == STEP_UNPACK)
        observe_items(observation, frame, ((ListStep *)step)->items, ((ListStep *)step)->count);
    if (!(usage & WRITES) || step->target & TARGET_DISCARD) return;
    Value result = *frame_place(frame, step->target);
    observation->varies |= observation->result && observation->last_bits != value_bits(result);
    observation->last_bits = value_bits(result);
    observation->result |= (uint16_t)seen_kind(result);
    if (step->kind == STEP_LOAD_METHOD)
        observation->items[0] |= (uint16_t)seen_kind(*frame_place(frame, step->right));
}
