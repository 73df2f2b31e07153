/* What compiled code calls. */
#include "pyvm/jit/helpers.h"

#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/reduction.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/interp/operations/operations.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/exceptions/owed.h"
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

static COLD Frame *reserve_or_release(Function *function, const Value *parameters) {
    Frame *frame = frame_reserve(as_value(function));
    if (!frame) items_release(parameters, code_parameter_count(function->code));
    return frame;
}

Value jit_enter(Function *function, const Value *parameters) {
    Routine *routine = function->code->routine;
    Frame *frame = frame_fits(current_thread, routine)
                       ? frame_claim_steal(current_thread, routine, retain_object(function))
                       : reserve_or_release(function, parameters);
    if (UNLIKELY(!frame)) return FAILURE;
    int count = code_parameter_count(function->code);
    for (int index = 0; index < count; index++)
        frame->registers[index] = parameters[index];
    frame_unbind_from(frame, count);
    return interpreter_run_frame(frame);
}

Value jit_initialize(Function *function, const Value *parameters) {
    Value instance = retain(parameters[0]);
    return initialized_instance_steal(instance,
                                      function->code->routine->call_entry(function, parameters));
}

static NOINLINE Value call_and_release(Value callable, ssize_t count, const Value *arguments) {
    Value result = call_from_c(callable, &(Call){arguments, count});
    items_release(arguments, count);
    return result;
}

Value jit_call_steal(Value callable, ssize_t count, const Value *arguments) {
    const Routine *routine = is_function(callable) ? as_function(callable)->code->routine : NULL;
    if (UNLIKELY(!routine || routine->plain_count != count))
        return call_and_release(callable, count, arguments);
    return (routine->call_entry ? routine->call_entry : jit_enter)(as_function(callable),
                                                                   arguments);
}

Value jit_call_slot(Value (*slot)(Value, const Call *), Value callable, ssize_t count,
                    Value keywords, const Value *items) {
    return slot(callable, &(Call){items, count, keywords});
}

Value jit_call_native(Native *native, Value self, ssize_t count, Value keywords,
                      const Value *items) {
    return native_call(native, self, &(Call){items, count, keywords});
}

Value jit_reduce(Value consumer, Value self, Value function, Value iterator) {
    return interpreter_run_frame(reduction_frame(consumer, self, function, iterator));
}

Value jit_apply(const ListStep *step, const Value *items) {
    return step->operation(NULL, items, step->argument);
}

Step *jit_return(Frame *frame, Step *step, Value result) {
    frame_unbind_from(frame, 0);
    return return_quickly_with(frame, step, result);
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

/* Malformed bytecode can yield UNBOUND, which then passes for a return. */
Value jit_take_returned(void) {
    return returned ? take(&returned) : NONE;
}

ssize_t jit_dict_next_position(Value dict, ssize_t position) {
    const DictTable *table = as_dict(dict)->table;
    while (position < table->entry_count && !table->entries[position].key)
        position++;
    return position;
}

/* Catching */

int64_t jit_can_catch(void) {
    return as_object(current_thread->exception)->count == 1;
}

Value jit_catch(void) {
    owed_tracebacks++;
    return error_take();
}

int64_t jit_exception_matches(Value exception, Value classes) {
    return is_exception(exception) && exception_matches(exception, classes);
}

Value jit_begin_handling(Value exception) {
    return operation_begin_handling(NULL, &exception, 0);
}

Value jit_end_handling(Value earlier) {
    Value ended = retain_or_none(current_thread->handling->exception);
    operation_end_handling(NULL, &earlier, 0);
    owed_tracebacks--;
    return ended;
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
