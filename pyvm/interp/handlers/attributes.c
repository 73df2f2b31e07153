/* Loading and storing attributes. A step first keeps one cache of its own; after a few misses it
 * uses the shared table instead. */
#include "pyvm/interp/handlers/entry.h"
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/objects/containers/dict/dict_table.h"
#include "pyvm/objects/functions/descriptors.h"

enum { MOST_MISSES = 4, DICT_ACCESSES_BEFORE_INLINING = 64 };

static ALWAYS_INLINE AttributeCache *cache_of(Step *step) {
    return &((AttributeStep *)step)->cache;
}

static ALWAYS_INLINE Value name_of(const Step *step) {
    return ((const AttributeStep *)step)->name;
}

static ALWAYS_INLINE Value *field(Value owner, const AttributeCache *cache) {
    return (Value *)((char *)owner + cache->offset);
}

static ALWAYS_INLINE bool has_class(Value owner, const AttributeCache *cache) {
    return is_object(owner) && as_object(owner)->type->version == cache->version;
}

static ALWAYS_INLINE bool has_shape(Value owner, const AttributeCache *cache) {
    return has_class(owner, cache) &&
           (uintptr_t)attributes_at(owner, cache->attributes_offset)->shape == cache->layout;
}

static ALWAYS_INLINE bool matches(Value owner, const AttributeCache *cache) {
    return has_class(owner, cache) && owner_layout(owner, as_object(owner)->type) == cache->layout;
}

/* Chooses between a handler for this one cache, if there is such, and one for the shared table. */
static void adopt(Step *step, const AttributeCache *cache, Handler own, FormChooser shared) {
    uint8_t misses = cache_of(step)->misses;
    if (misses >= MOST_MISSES) return specialise(step, shared(step));
    if (own) *cache_of(step) = *cache;
    cache_of(step)->misses = misses + 1;
    specialise(step, own ? own : STEP_INFO[step->kind].general);
}

/* The owner's dict. Now and then the owner gets a chance to move back to its slots. */
static Value instance_dict_peek(Value owner) {
    static unsigned accesses;
    if (++accesses % DICT_ACCESSES_BEFORE_INLINING == 0) attributes_try_inline(owner);
    Attributes *attributes = attributes_of(owner);
    return attributes->shape->is_dict ? attributes->slots[0] : NULL;
}

/* An attribute that takes no call to find, or NULL. */
static ALWAYS_INLINE Value cached_value_peek(const AttributeCache *cache, Value owner) {
    if (LIKELY(cache->access == ACCESS_SLOT || cache->access == ACCESS_MEMBER))
        return *field(owner, cache);
    if (cache->access == ACCESS_MODULE) return cache->entry->value;
    if (cache->access == ACCESS_TUPLE_ITEM)
        return cache->offset < (size_t)tuple_length(owner)
                   ? tuple_peek(owner, (ssize_t)cache->offset)
                   : NULL;
    if (cache->access != ACCESS_CONSTANT)
        return cache->access == ACCESS_CLASS_VARIABLE ? cache->entry->value : NULL;
    const Type *type = type_of(cache->value);
    if (!type->descriptor_get || type->flags & TYPE_METHOD_DESCRIPTOR) return cache->value;
    return type == &staticmethod_type ? ((MethodWrapper *)cache->value)->callable : NULL;
}

static Value load_by(const AttributeCache *cache, Value owner, Value name) {
    Value found = cached_value_peek(cache, owner);
    if (cache->access == ACCESS_DICT) {
        Value dict = instance_dict_peek(owner);
        /* Comparing other keys could run Python code. */
        found = dict && as_dict(dict)->table->only_str_keys ? dict_peek_name(dict, name) : NULL;
    } else if (cache->access == ACCESS_DESCRIPTOR || cache->access == ACCESS_METHOD) {
        if (has_type(cache->value, &computed_descriptor_type))
            return ((ComputedDescriptor *)cache->value)->definition->get(owner);
        OWNED Value descriptor = retain(cache->value);
        return type_of(descriptor)->descriptor_get(descriptor, owner, as_value(type_of(owner)));
    }
    return found ? retain(found) : value_get_attribute(owner, name);
}

Value attribute_load(Value owner, Value name) {
    const AttributeCache *cache = shared_cache_find(shared_loads, owner, name);
    Value found = cache ? cached_value_peek(cache, owner) : NULL;
    return found ? retain(found) : load_by(attribute_cache_for_load(owner, name), owner, name);
}

/* LOAD_ATTRIBUTE */

static ALWAYS_INLINE Step *deliver_attribute(Frame *frame, Step *step, Operands operands,
                                             Value owner, Value found) {
    if (UNLIKELY(!found)) return handle_load_attribute(frame, step);
    return deliver_from(frame, step, NEXT(AttributeStep, step), operands, owner, retain(found));
}

HANDLER_WITH_FORMS(load_slot, LEFT_AND_TARGET_FORMS) {
    Value owner = source_peek(frame, operands.left);
    if (UNLIKELY(!has_shape(owner, cache_of(step)))) return handle_load_attribute(frame, step);
    return deliver_from(frame, step, NEXT(AttributeStep, step), operands, owner,
                        retain(*field(owner, cache_of(step))));
}

HANDLER_WITH_FORMS(load_member, LEFT_AND_TARGET_FORMS) {
    Value owner = source_peek(frame, operands.left);
    if (UNLIKELY(!has_class(owner, cache_of(step)))) return handle_load_attribute(frame, step);
    return deliver_attribute(frame, step, operands, owner, *field(owner, cache_of(step)));
}

HANDLER_WITH_FORMS(load_cached, LEFT_FORMS) {
    Value owner = source_peek(frame, operands.left);
    if (UNLIKELY(!matches(owner, cache_of(step)))) return handle_load_attribute(frame, step);
    return deliver_attribute(frame, step, operands, owner,
                             cached_value_peek(cache_of(step), owner));
}

static ALWAYS_INLINE Step *enter_getter(Frame *frame, Step *step, const AttributeCache *cache) {
    Value getter = ((Property *)cache->value)->getter;
    Routine *routine = getter && is_function(getter) ? plain_routine(getter, 1) : NULL;
    if (UNLIKELY(!routine)) return handle_load_attribute(frame, step);
    return dispatch_with_only(frame, step, getter, routine, step->left);
}

static Step *load_property(Frame *frame, Step *step) {
    if (UNLIKELY(!matches(source_peek(frame, step->left), cache_of(step))))
        return handle_load_attribute(frame, step);
    return enter_getter(frame, step, cache_of(step));
}

/* A site that met several classes while a program started may meet only one from then on. So now
 * and then it gets one more chance with a cache of its own. */
static ALWAYS_INLINE bool gets_another_chance(Step *step) {
    if (LIKELY(++cache_of(step)->misses)) return false;
    cache_of(step)->misses = MOST_MISSES - 1;
    return true;
}

HANDLER_WITH_FORMS(load_shared, LEFT_FORMS) {
    if (gets_another_chance(step)) return handle_load_attribute(frame, step);
    Value owner = source_peek(frame, operands.left);
    const AttributeCache *cache =
        is_object(owner) ? shared_cache_find(shared_loads, owner, name_of(step)) : NULL;
    if (cache && UNLIKELY(cache->access == ACCESS_PROPERTY))
        return enter_getter(frame, step, cache);
    return deliver_attribute(frame, step, operands, owner,
                             cache ? cached_value_peek(cache, owner) : NULL);
}

/* Python code that computes the attribute runs in this loop. */
static ALWAYS_INLINE Step *load_or_enter(Frame *frame, Step *step, const AttributeCache *cache,
                                         Value owner) {
    if (cache->access == ACCESS_PROPERTY) {
        Value getter = ((Property *)cache->value)->getter;
        if (getter && is_function(getter))
            return enter_method(frame, step, getter, ARGUMENTS(owner));
    } else if (cache->access == ACCESS_PYTHON_DESCRIPTOR) {
        Value get = python_method_peek(cache->value, NAME(__get__));
        if (get)
            return enter_method(frame, step, get,
                                ARGUMENTS(cache->value, owner, as_value(type_of(owner))));
    }
    return conclude(frame, step, load_by(cache, owner, name_of(step)));
}

ENCLOSED(load_with_call) {
    Value owner = source_peek(frame, step->left);
    if (UNLIKELY(!matches(owner, cache_of(step)))) return run_load_attribute(frame, step);
    return load_or_enter(frame, step, cache_of(step), owner);
}

/* NULL if there is no short cut. */
static Handler load_handler(const Step *step, Access access) {
    switch (access) {
    case ACCESS_SLOT: return load_slot_for(step);
    case ACCESS_MEMBER: return load_member_for(step);
    case ACCESS_CLASS_VARIABLE:
    case ACCESS_MODULE:
    case ACCESS_TUPLE_ITEM:
    case ACCESS_CONSTANT: return load_cached_for(step);
    case ACCESS_PROPERTY: return load_property;
    case ACCESS_DICT:
    case ACCESS_METHOD:
    case ACCESS_DESCRIPTOR: return load_with_call;
    default: return NULL;
    }
}

Step *run_load_attribute(Frame *frame, Step *step) {
    Value owner = source_peek(frame, step->left);
    const AttributeCache *cache = attribute_cache_for_load(owner, name_of(step));
    Handler handler = load_handler(step, cache->access);
    if (handler) adopt(step, cache, handler, load_shared_for);
    return load_or_enter(frame, step, cache, owner);
}

/* LOAD_METHOD gives a callable and its first argument, or UNBOUND. Both targets are temporaries. */

static ALWAYS_INLINE void store_method(Frame *frame, const Step *step, Value callable, Value self) {
    *(Value *)((char *)frame + step->target) = callable;
    *(Value *)((char *)frame + step->right) = self;
}

static ALWAYS_INLINE Value class_method_function_peek(const AttributeCache *cache) {
    if (cache->access != ACCESS_CLASS_METHOD) return NULL;
    Value function = ((MethodWrapper *)cache->value)->callable;
    return function && is_function(function) ? function : NULL;
}

static ALWAYS_INLINE Step *deliver_own_method(Frame *frame, Step *step, Operands operands,
                                              const AttributeCache *cache) {
    store_method(frame, step, retain_object(cache->value), source_take(frame, operands.left));
    return dispatch(frame, NEXT(AttributeStep, step));
}

static ALWAYS_INLINE bool lacks_own_attribute(Value owner, const AttributeCache *cache,
                                              Value name) {
    DictEntry *entry;
    return dict_glance(attributes_at(owner, cache->attributes_offset)->slots[0], name, &entry) &&
           !entry;
}

static ALWAYS_INLINE Step *deliver_method(Frame *frame, Step *step, Operands operands,
                                          const AttributeCache *cache, Value owner) {
    if (cache->access == ACCESS_METHOD || (cache->access == ACCESS_DICT_OR_METHOD &&
                                           lacks_own_attribute(owner, cache, name_of(step))))
        return deliver_own_method(frame, step, operands, cache);
    Value found = cached_value_peek(cache, owner), self = UNBOUND;
    if (!found) {
        if (!(found = class_method_function_peek(cache))) return handle_load_method(frame, step);
        self = retain(is_type(owner) ? owner : as_value(type_of(owner)));
    }
    store_method(frame, step, retain(found), self);
    return release_and_dispatch(frame, step, NEXT(AttributeStep, step),
                                operands.left & SOURCE_OWNED ? owner : small_int(0));
}

HANDLER_WITH_FORMS(load_cached_method, LEFT_FORMS) {
    Value owner = source_peek(frame, operands.left);
    if (UNLIKELY(!matches(owner, cache_of(step)))) return handle_load_method(frame, step);
    return deliver_method(frame, step, operands, cache_of(step), owner);
}

/* The two usual cases of the above: a method of an instance with a shape, and of one with no
 * attributes of its own. */
HANDLER_WITH_FORMS(load_shaped_method, LEFT_FORMS) {
    if (UNLIKELY(!has_shape(source_peek(frame, operands.left), cache_of(step))))
        return handle_load_method(frame, step);
    return deliver_own_method(frame, step, operands, cache_of(step));
}

HANDLER_WITH_FORMS(load_plain_method, LEFT_FORMS) {
    if (UNLIKELY(type_of(source_peek(frame, operands.left))->version != cache_of(step)->version))
        return handle_load_method(frame, step);
    return deliver_own_method(frame, step, operands, cache_of(step));
}

static Handler method_handler(const Step *step, const AttributeCache *cache, Value owner) {
    if (cache->access == ACCESS_METHOD)
        return cache->attributes_offset ? load_shaped_method_for(step)
                                        : load_plain_method_for(step);
    return is_object(owner) ? load_cached_method_for(step) : NULL;
}

HANDLER_WITH_FORMS(load_shared_method, LEFT_FORMS) {
    if (gets_another_chance(step)) return handle_load_method(frame, step);
    Value owner = source_peek(frame, operands.left);
    const AttributeCache *cache = shared_cache_find(shared_loads, owner, name_of(step));
    if (UNLIKELY(!cache)) return handle_load_method(frame, step);
    return deliver_method(frame, step, operands, cache, owner);
}

Step *run_load_method(Frame *frame, Step *step) {
    Value owner = source_peek(frame, step->left), self = UNBOUND;
    const AttributeCache *cache = attribute_cache_for_load(owner, name_of(step));
    Value callable = class_method_function_peek(cache);
    if (callable || cache->access == ACCESS_METHOD || cache->access == ACCESS_DICT_OR_METHOD ||
        cached_value_peek(cache, owner))
        adopt(step, cache, method_handler(step, cache, owner), load_shared_method_for);
    if (callable) {
        retain(callable);
        self = retain(is_type(owner) ? owner : as_value(type_of(owner)));
    } else {
        bool needs_self = false;
        callable = value_get_method(owner, name_of(step), &needs_self);
        if (callable && needs_self) self = retain(owner);
    }
    source_consume(frame, step->left);
    if (!callable) return &failure_step;
    store_method(frame, step, callable, self);
    return step_after(step);
}

/* LOAD_SUPER. The cache's `layout` is the class that the search starts after. */

static Value load_from_super(SuperStep *load, const Value *operands, bool *needs_self) {
    Value class = operands[1], instance = operands[2], name = load->attribute.name;
    AttributeCache *cache = &load->attribute.cache;
    if (operands[0] != as_value(&super_type)) {
        bool has_arguments = load->attribute.step.variant & SUPER_HAS_ARGUMENTS;
        OWNED Value proxy = value_call(operands[0], &(Call){operands + 1, has_arguments ? 2 : 0});
        return proxy ? value_get_attribute(proxy, name) : FAILURE;
    }
    if (cache->layout == value_bits(class) && has_class(instance, cache)) {
        *needs_self = true;
        return retain(cache->value);
    }
    Value found = super_get_method(class, instance, name, needs_self);
    Type *type = type_of(instance);
    if (found && *needs_self && !is_type(instance) && type_is_subtype(type, as_type(class)) &&
        type_version(type))
        *cache = (AttributeCache){type->version, ACCESS_METHOD, .layout = value_bits(class),
                                  .value = found};
    return found;
}

static Step *load_super_method(Frame *frame, Step *step) {
    const Source *items = ((SuperStep *)step)->items;
    Value class = source_peek(frame, items[1]);
    if (UNLIKELY(source_peek(frame, items[0]) != as_value(&super_type) ||
                 cache_of(step)->layout != value_bits(class) ||
                 !has_class(source_peek(frame, items[2]), cache_of(step))))
        return handle_load_super(frame, step);
    /* `super` is immortal, and the instance keeps the class alive. */
    as_object(class)->count -= items[1] & SOURCE_OWNED;
    store_method(frame, step, retain(cache_of(step)->value), source_take(frame, items[2]));
    return dispatch(frame, step_after(step));
}

Step *run_load_super(Frame *frame, Step *step) {
    SuperStep *load = (SuperStep *)step;
    Value operands[COUNT_OF(load->items)];
    for (size_t index = 0; index < COUNT_OF(operands); index++)
        operands[index] = source_peek(frame, load->items[index]);
    bool needs_self = false;
    Value found = operands[2] == UNBOUND ? raise_error(RuntimeError, "super(): arg[0] deleted")
                                         : load_from_super(load, operands, &needs_self);
    if (found && needs_self && !step->right)
        replace_steal(&found, descriptor_bind(found, operands[2]));
    if (step->right && cache_of(step)->version) specialise(step, load_super_method);
    Value self = found && needs_self && step->right ? retain(operands[2]) : UNBOUND;
    consume_items(frame, load->items, COUNT_OF(load->items));
    if (found && step->right) *frame_place(frame, step->right) = self;
    return produce(frame, step, found);
}

/* STORE_ATTRIBUTE */

#define STORE_FORMS(X, name)                                                                       \
    X(name, lent, lent, any)                                                                       \
    X(name, lent, owned, any) X(name, lent, constant, any) X(name, any, any, any)

static ALWAYS_INLINE Step *finish_store(Frame *frame, Step *step, Operands operands, Value owner,
                                        Value old) {
    Value spent = operands.left & SOURCE_OWNED ? owner : small_int(0);
    if (old && drop_reference(old))
        return destroy_release_and_dispatch(frame, step, NEXT(AttributeStep, step), old, spent);
    return release_and_dispatch(frame, step, NEXT(AttributeStep, step), spent);
}

/* Returns the old value, or NULL. */
static ALWAYS_INLINE Value store_field_steal(const AttributeCache *cache, Value owner,
                                             Value value) {
    Value old = *field(owner, cache);
    *field(owner, cache) = value;
    return old;
}

static ALWAYS_INLINE void add_slot_steal(const AttributeCache *cache, Value owner, Value value) {
    Attributes *attributes = attributes_at(owner, cache->attributes_offset);
    attributes->slots[attributes->shape->count] = value;
    attributes->shape = cache->next_shape;
}

HANDLER_WITH_FORMS(store_slot, STORE_FORMS) {
    Value owner = source_peek(frame, operands.left);
    if (UNLIKELY(!has_shape(owner, cache_of(step)))) return handle_store_attribute(frame, step);
    return finish_store(
        frame, step, operands, owner,
        store_field_steal(cache_of(step), owner, source_take(frame, operands.right)));
}

HANDLER_WITH_FORMS(store_member, STORE_FORMS) {
    Value owner = source_peek(frame, operands.left);
    if (UNLIKELY(!has_class(owner, cache_of(step)))) return handle_store_attribute(frame, step);
    return finish_store(
        frame, step, operands, owner,
        store_field_steal(cache_of(step), owner, source_take(frame, operands.right)));
}

HANDLER_WITH_FORMS(store_new_slot, STORE_FORMS) {
    Value owner = source_peek(frame, operands.left);
    if (UNLIKELY(!has_shape(owner, cache_of(step)))) return handle_store_attribute(frame, step);
    add_slot_steal(cache_of(step), owner, source_take(frame, operands.right));
    return finish_store(frame, step, operands, owner, NULL);
}

static ALWAYS_INLINE bool stores_in_place(const AttributeCache *cache) {
    return cache->access >= ACCESS_SLOT && cache->access <= ACCESS_MEMBER;
}

static ALWAYS_INLINE Value store_in_place_steal(const AttributeCache *cache, Value owner,
                                                Value value) {
    if (cache->access != ACCESS_NEW_SLOT) return store_field_steal(cache, owner, value);
    add_slot_steal(cache, owner, value);
    return NULL;
}

HANDLER_WITH_FORMS(store_shared, LEFT_FORMS) {
    if (gets_another_chance(step)) return handle_store_attribute(frame, step);
    Value owner = source_peek(frame, operands.left);
    const AttributeCache *cache = shared_cache_find(shared_stores, owner, name_of(step));
    if (UNLIKELY(!cache || !stores_in_place(cache))) return handle_store_attribute(frame, step);
    return finish_store(frame, step, operands, owner,
                        store_in_place_steal(cache, owner, source_take(frame, operands.right)));
}

static ALWAYS_INLINE bool store_by(const AttributeCache *cache, Value owner, Value name,
                                   Value value) {
    if (stores_in_place(cache)) {
        release(store_in_place_steal(cache, owner, retain(value)));
        return true;
    }
    if (cache->access == ACCESS_PROPERTY) {
        OWNED Value property = retain(cache->value);
        return property_type.descriptor_set(property, owner, value);
    }
    OWNED Value dict =
        cache->access == ACCESS_DICT ? retain_optional(instance_dict_peek(owner)) : NULL;
    return dict ? dict_set(dict, name, value) : value_set_attribute(owner, name, value);
}

bool attribute_store(Value owner, Value name, Value value) {
    const AttributeCache *cache = shared_cache_find(shared_stores, owner, name);
    return store_by(cache ? cache : attribute_cache_for_store(owner, name), owner, name, value);
}

Step *run_store_attribute(Frame *frame, Step *step) {
    static const FormChooser choosers[] = {[ACCESS_SLOT] = store_slot_for,
                                           [ACCESS_NEW_SLOT] = store_new_slot_for,
                                           [ACCESS_MEMBER] = store_member_for};
    Value owner = source_peek(frame, step->left), value = source_peek(frame, step->right);
    const AttributeCache *cache = attribute_cache_for_store(owner, name_of(step));
    if (stores_in_place(cache)) adopt(step, cache, choosers[cache->access](step), store_shared_for);
    return conclude_effect(frame, step, store_by(cache, owner, name_of(step), value));
}
