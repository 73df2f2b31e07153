/* What compiled code calls. */
#include "pyvm/jit/helpers.h"

#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/lifecycle/lifecycle.h"

void jit_destroy(Object *object) {
    side_effects_are_unexpected = true;
    object_destroy(object);
    side_effects_are_unexpected = false;
}

void jit_safe_point(void) {
    uint32_t only_collection = SAFE_POINT_COLLECT;
    if (!atomic_compare_exchange_strong(&safe_point_requests, &only_collection, 0))
        return leave_compiled_code();
    side_effects_are_unexpected = true;
    collector_run_due();
    side_effects_are_unexpected = false;
}

void *jit_allocate(Space space, size_t size_class) {
    return pool_allocate(space, size_class);
}

/* Calls */

static NOINLINE Value call_and_release(Value callable, const Value *arguments, int count) {
    Value result = call_from_c(callable, &(Call){arguments, count});
    release(callable);
    items_release(arguments, count);
    return result;
}

static ALWAYS_INLINE Value call_steal(Value callable, const Value *arguments, int count) {
    Routine *routine = is_function(callable) ? plain_routine(callable, count) : NULL;
    if (UNLIKELY(!routine)) {
        Value copies[MOST_CALL_ARGUMENTS] = {0};
        for (int index = 0; index < count; index++)
            copies[index] = arguments[index];
        return call_and_release(callable, copies, count);
    }
    Frame *frame = frame_claim_steal(current_thread, routine, as_function(callable));
    frame->flags = FRAME_FROM_C;
    for (int index = 0; index < count; index++)
        frame->registers[index] = arguments[index];
    frame_unbind_from(frame, count);
    return interpreter_run(frame_enter(frame, current_thread->frame));
}

static Value call_0(Value callable) {
    return call_steal(callable, NULL, 0);
}

static Value call_1(Value callable, Value a) {
    return call_steal(callable, (Value[]){a}, 1);
}

static Value call_2(Value callable, Value a, Value b) {
    return call_steal(callable, (Value[]){a, b}, 2);
}

static Value call_3(Value callable, Value a, Value b, Value c) {
    return call_steal(callable, (Value[]){a, b, c}, 3);
}

static Value call_4(Value callable, Value a, Value b, Value c, Value d) {
    return call_steal(callable, (Value[]){a, b, c, d}, 4);
}

static Value call_5(Value callable, Value a, Value b, Value c, Value d, Value e) {
    return call_steal(callable, (Value[]){a, b, c, d, e}, 5);
}

const void *const jit_calls[] = {call_0, call_1, call_2, call_3, call_4, call_5};

static ALWAYS_INLINE Call call_of(const ListStep *step, const Value *items, bool has_self) {
    ssize_t count = step->count + has_self - (step->keywords ? tuple_length(step->keywords) : 0);
    return (Call){items, count, step->keywords};
}

Value jit_call(const ListStep *step, const Value *items) {
    bool has_self = items[1] != UNBOUND;
    Call call = call_of(step, items + 2 - has_self, has_self);
    return call_from_c(items[0], &call);
}

Value jit_call_native(Native *native, Value self, const ListStep *step, const Value *items) {
    Call call = call_of(step, items, false);
    return native_call(native, self, &call);
}

Value jit_call_unpacked(const ListStep *step, const Value *items) {
    return call_unpacked_from_c(items[0], items[1], step->count > 1 ? items[2] : NULL);
}

Value jit_apply(const ListStep *step, const Value *items) {
    return step->operation(NULL, items, step->argument);
}

Step *jit_return(Frame *frame, Step *step) {
    Value result = frame->activation;
    Code *code = frame->routine->code;
    if (frame->flags != FRAME_FROM_C || frame->function->header.count == 1 ||
        code->header.count == 1) {
        frame_unbind_from(frame, 0);
        return return_quickly_with(frame, step, result);
    }
    Thread *thread = current_thread;
    frame->function->header.count--;
    code->header.count--;
    thread->frame = frame->previous;
    thread->stack_top = (char *)frame;
    thread->calls_left++;
    interpreter_result = result;
    return NULL;
}

/* Iteration */

Value jit_next(Value iterator) {
    Value item;
    if (has_type(iterator, &generator_type) && generator_can_resume(as_generator(iterator))) {
        Generator *generator = as_generator(iterator);
        generator->frame.flags |= FRAME_FROM_C;
        item = interpreter_run(generator_resume_steal(generator, current_thread->frame, NONE));
        if (!item || generator->state != GENERATOR_FINISHED) return item;
        release(item);
        return UNBOUND;
    }
    item = iterator_next(iterator);
    return item || error_pending() ? item : UNBOUND;
}

/* By thread: a finalizer can give up the lock before it has been taken. */
static _Thread_local Value returned;

Value jit_send(Value iterator, Value sent) {
    Value result;
    if (iterator_send(iterator, sent, &result) != SEND_RETURNED) return result;
    returned = result;
    return UNBOUND;
}

Value jit_take_returned(void) {
    return take(&returned);
}

const DictEntry *jit_dict_next_entry(Value iterator) {
    DictIterator *self = (DictIterator *)iterator;
    if (self->remaining <= 0 || dict_length(self->dict) != self->expected_length) return NULL;
    const DictTable *table = as_dict(self->dict)->table;
    while (self->position < table->entry_count && !table->entries[self->position].key)
        self->position++;
    return self->position < table->entry_count ? &table->entries[self->position] : NULL;
}

/* Questions */

Value jit_dict_peek(Value dict, Value key) {
    const DictTable *table = as_dict(dict)->table;
    int64_t hash = is_small_int(key) ? hash_integer(small_int_value(key)) : str_hash(key);
    for (Probe probe = probe_start(table, hash); *probe.slot != SLOT_EMPTY;
         probe_advance(&probe, table)) {
        uint32_t position = *probe.slot ^ probe.tag;
        if (position > table->index_mask) continue;
        const DictEntry *entry = &table->entries[position];
        if (LIKELY(entry->key == key) ||
            (is_object(key) && is_object(entry->key) && str_equal(entry->key, key)))
            return entry->value;
    }
    return UNBOUND;
}

Value jit_method_peek(Value owner, Value name) {
    const AttributeCache *cache = shared_cache_find(shared_loads, owner, name);
    if (UNLIKELY(!cache)) cache = attribute_cache_for_load(owner, name);
    return cache->access == ACCESS_METHOD ? cache->value : UNBOUND;
}

int64_t jit_str_equal(Value left, Value right) {
    return left == right ||
           (!(as_str(left)->is_interned && as_str(right)->is_interned) && str_equal(left, right));
}

int64_t jit_str_order(Value left, Value right) {
    return str_order(left, right);
}

int64_t jit_str_contains(Value text, Value part) {
    return str_find(text, part, 0, str_length(text)) >= 0;
}

int64_t jit_is_unsigned(Value value) {
    return is_small_int(value) ? small_int_value(value) >= 0
                               : has_type(value, &int_type) && ((BigInt *)value)->size == 1;
}
