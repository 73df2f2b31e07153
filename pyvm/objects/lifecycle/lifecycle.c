/* The birth and death of objects.
 *
 * Destroying an object releases what it holds, which may destroy more. That recursion is cut off at
 * a fixed depth: deeper objects wait, with a count of zero, for a frame further out. */
#include "pyvm/objects/lifecycle/lifecycle.h"

#include <limits.h>
#include <stdlib.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/lifecycle/traverse.h"
#include "pyvm/objects/lifecycle/weakref.h"

/* The frame at the first depth destroys the objects that were put off at the second. The room
 * between them lets a finalizer that runs there see its own objects die on time. */
enum { DRAINING_DEPTH = 48, DEFERRING_DEPTH = 96 };

/* By thread, because a finalizer can give up the interpreter lock. */
static _Thread_local int depth;
static _Thread_local struct {
    Object **objects;
    size_t count, capacity;
    bool has_drain; /* a frame further out will destroy them */
} deferred;

bool side_effects_are_unexpected;

void *object_new_sized(Type *type, size_t size) {
    if (UNLIKELY(size > SSIZE_MAX)) return raise_memory_error();
    size_t slots_end = round_to_word(size) + type->slot_count * sizeof(Value);
    size_t total = round_to_word(size) + type_extra_size(type);
    char *memory =
        type->flags & TYPE_COLLECTED ? collector_allocate(total) : memory_allocate(total);
    if (UNLIKELY(!memory)) return NULL;
    *(Object *)memory = (Object){1, type};
    if (type->flags & TYPE_HEAP) type->header.count++;
    if (type->flags & TYPE_ATTRIBUTES)
        attributes_initialize((Attributes *)(memory + slots_end), type);
    if (slots_end > sizeof(Object)) memset(memory + sizeof(Object), 0, slots_end - sizeof(Object));
    return memory;
}

void *object_new(Type *type) {
    /* Most instances have nothing but attributes, and so nothing to zero. */
    if (type->attributes_offset != sizeof(Object)) return object_new_sized(type, type->size);
    Object *object = collector_allocate(sizeof(Object) + sizeof(Attributes) +
                                        type->root_shape->capacity * sizeof(Value));
    if (UNLIKELY(!object)) return NULL;
    *object = (Object){1, type};
    if (type->flags & TYPE_HEAP) type->header.count++;
    attributes_initialize((Attributes *)(object + 1), type);
    return object;
}

void object_traverse(Value object, Visit visit, void *context) {
    visit_references(object, visit, context);
}

static void clear_run(Value *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        release(take(&items[i]));
}

static ALWAYS_INLINE void clear_native_part(Value object, const Type *type) {
    for (type = type->native_base; type != &object_type; type = type->base) {
        if (type->clear) type->clear(object);
        size_t count;
        Value *references = declared_references(object, type, &count);
        clear_run(references, count);
    }
}

void object_clear(Value object) {
    const Type *type = as_object(object)->type;
    if (type->slot_count) clear_run(object_slots(object), type->slot_count);
    if (type->flags & TYPE_ATTRIBUTES) attributes_clear(attributes_of(object));
    clear_native_part(object, type);
}

static ALWAYS_INLINE bool has_collector_state(const Object *object) {
    return (object->type->flags & TYPE_COLLECTED) && !is_immortal(object);
}

bool object_awaits_finalizer(const Object *object) {
    const Type *type = object->type;
    if (!type->finalize || (type->needs_finalizing && !type->needs_finalizing(as_value(object))))
        return false;
    return !has_collector_state(object) || !(*collector_state(object) & STATE_FINALIZED);
}

void object_finalize(Value object) {
    if (!object_awaits_finalizer(as_object(object))) return;
    const Type *type = as_object(object)->type;
    if (has_collector_state(as_object(object))) *collector_state(object) |= STATE_FINALIZED;
    side_effects_begin();
    Value pending = error_take();
    type->finalize(object);
    if (error_pending()) report_unraisable(object, NULL);
    error_restore_steal(pending);
}

static ALWAYS_INLINE bool is_weakly_referenced(const Object *object) {
    return (object->type->flags & TYPE_WEAKREFS) &&
           (*collector_state(object) & STATE_WEAKLY_REFERENCED);
}

/* Runs the finalizer and the callbacks of weak references. False if the object lives on. */
static NOINLINE bool retire(Object *object) {
    object->count = 1;
    /* While it was put off, a collection may have promoted its pool without it. */
    if (deferred.has_drain && has_collector_state(object) && collector_is_tracked(object))
        collector_make_young(object);
    object_finalize(as_value(object));
    if (--object->count > 0) return false;
    if (is_weakly_referenced(object)) {
        WeakRef *chain = NULL;
        weakrefs_detach(object, &chain);
        weakrefs_notify(chain);
    }
    return true;
}

static ALWAYS_INLINE void release_visited(Value referent, void *context) {
    release(referent);
}

static NOINLINE void dismantle_native_part(Value object, const Type *type) {
    clear_native_part(object, type);
    for (type = type->native_base; type != &object_type; type = type->base)
        if (type->dispose) type->dispose(object);
}

static ALWAYS_INLINE void dismantle(Object *object) {
    bool is_watched = object_awaits_finalizer(object) || is_weakly_referenced(object);
    if (UNLIKELY(is_watched) && !retire(object)) return;
    Type *type = object->type;
    if (type->destroy) {
        type->destroy(object);
        return;
    }
    visit_extra_part(as_value(object), type, release_visited, NULL);
    if (type->native_base != &object_type) dismantle_native_part(as_value(object), type);
    if (type->flags & TYPE_COLLECTED)
        collector_free(object);
    else
        memory_free(object);
    if (type->flags & TYPE_HEAP) release_object(type);
}

static bool defer(Object *object) {
    if (deferred.count == deferred.capacity) {
        size_t capacity = 2 * deferred.capacity + DEFERRING_DEPTH;
        Object **objects = realloc(deferred.objects, capacity * sizeof(Object *));
        if (!objects) return false;
        deferred.objects = objects;
        deferred.capacity = capacity;
    }
    deferred.objects[deferred.count++] = object;
    return true;
}

static NOINLINE void destroy_deep(Object *object) {
    if (depth >= DEFERRING_DEPTH && deferred.has_drain && defer(object)) return;
    bool drains = !deferred.has_drain;
    deferred.has_drain = true;
    depth++;
    for (; object; object = drains && deferred.count ? deferred.objects[--deferred.count] : NULL)
        dismantle(object);
    depth--;
    deferred.has_drain = !drains;
    if (!drains || !deferred.capacity) return;
    free(take(&deferred.objects));
    deferred.capacity = 0;
}

static NOINLINE void destroy_at_depth(Object *object) {
    if (UNLIKELY(depth >= DRAINING_DEPTH)) {
        destroy_deep(object);
        return;
    }
    depth++;
    dismantle(object);
    depth--;
}

static NOINLINE void destroy_container(Object *object) {
    depth++;
    object->type->destroy(object);
    depth--;
}

static NOINLINE void destroy_nested(Object *object) {
    depth++;
    object_destroy(object);
    depth--;
}

static ALWAYS_INLINE void release_run(const Value *items, const Value *end) {
    for (; items < end; items++)
        if (is_object(*items) && *items && --as_object(*items)->count == 0)
            destroy_nested(as_object(*items));
}

/* Of a class with no built-in base. Depth is counted only if something else dies with it. */
static NOINLINE void destroy_instance(Object *object) {
    uint8_t *state = collector_state(object);
    if (UNLIKELY(*state & STATE_WEAKLY_REFERENCED)) {
        destroy_at_depth(object);
        return;
    }
    *state = 0;
    Type *type = object->type;
    const Value *slots = (Value *)(object + 1);
    release_run(slots, slots + type->slot_count);
    if (type->attributes_offset) {
        const Attributes *attributes = (Attributes *)((char *)object + type->attributes_offset);
        release_run(attributes->slots, attributes->slots + attributes->shape->count);
    }
    pool_free(object);
    release_object(type);
}

void object_destroy(Object *object) {
    const Type *type = object->type;
    bool is_ordinary = !type->finalize && depth < DRAINING_DEPTH;
    if (!(type->flags & TYPE_COLLECTED) && type->destroy && !type->finalize)
        type->destroy(object);
    else if (is_ordinary && type->destroy && !is_weakly_referenced(object))
        destroy_container(object);
    else if (is_ordinary && type->native_base == &object_type && (type->flags & TYPE_HEAP))
        destroy_instance(object);
    else
        destroy_at_depth(object);
}
