/* Looping over any iterable from C. A list or a tuple is read in place, with no iterator made.
 *
 *     FOR_EACH (each, iterable)
 *         if (!use(each.item)) return FAILURE;
 *     if (error_pending()) return FAILURE; */
#pragma once

#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/containers/list/list.h"
#include "pyvm/objects/containers/tuple/tuple.h"
#include "pyvm/objects/core/protocols.h"
#include "pyvm/objects/exceptions/error.h"

/* For an iterator that draws on another: the other's next item, or NULL. A StopIteration is left
 * pending, as the `next` slot allows. Such chains can be as long as a program likes. */
static ALWAYS_INLINE Value iterator_step(Value iterator) {
    const Type *type = as_object(iterator)->type;
    if (type == &list_iterator_type) {
        SequenceIterator *self = (SequenceIterator *)iterator;
        if (LIKELY(self->sequence && (size_t)self->index < (size_t)list_length(self->sequence)))
            return retain(as_list(self->sequence)->items[self->index++]);
    }
    if (UNLIKELY(!type->next)) return iterator_next(iterator);
    return stack_has_room(" while iterating") ? type->next(iterator) : FAILURE;
}

/* After a NULL from `iterator_step`: true, with nothing left pending, if that was the end. */
static inline bool iterator_has_ended(void) {
    return !error_pending() || error_catch(StopIteration);
}

typedef struct Walk {
    Value item;    /* held until the next step; may be taken */
    Value source;  /* an exact list or tuple, an iterator, or NULL after a failure */
    ssize_t index; /* of `item` */
    enum { WALK_LIST, WALK_TUPLE, WALK_ITERATOR } kind;
} Walk;

static ALWAYS_INLINE Walk walk_start(Value iterable) {
    if (has_type(iterable, &list_type)) return (Walk){NULL, retain(iterable), -1, WALK_LIST};
    if (has_type(iterable, &tuple_type)) return (Walk){NULL, retain(iterable), -1, WALK_TUPLE};
    return (Walk){NULL, value_iter(iterable), -1, WALK_ITERATOR};
}

static ALWAYS_INLINE bool walk_next(Walk *walk) {
    release(take(&walk->item));
    ssize_t index = ++walk->index;
    if (walk->kind == WALK_LIST) {
        if (index >= list_length(walk->source)) return false;
        walk->item = retain(list_peek(walk->source, index));
    } else if (walk->kind == WALK_TUPLE) {
        if (index >= tuple_length(walk->source)) return false;
        walk->item = retain(tuple_peek(walk->source, index));
    } else {
        if (!walk->source) return false;
        UnarySlot next = as_object(walk->source)->type->next;
        walk->item = LIKELY(next) ? next(walk->source) : iterator_next(walk->source);
        if (UNLIKELY(!walk->item)) error_catch(StopIteration);
        return walk->item != NULL;
    }
    return true;
}

static ALWAYS_INLINE void walk_end(const Walk *walk) {
    release(walk->item);
    release(walk->source);
}

#define FOR_EACH(walk, iterable)                                                                   \
    for (__attribute__((cleanup(walk_end))) Walk walk = walk_start(iterable); walk_next(&(walk));)
