/* Method resolution orders, by C3, and what changes when a class gets other bases. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/hierarchy.h"
#include "pyvm/objects/core/special/special.h"
#include "pyvm/objects/text/builder.h"

/* What is left of one of the orders being merged. */
typedef struct Order {
    const Value *head, *end;
} Order;

static Order order_of(Value tuple) {
    return (Order){tuple_items(tuple), tuple_items(tuple) + tuple_length(tuple)};
}

static bool is_in_a_tail(Value class, const Order *orders, ssize_t count) {
    for (const Order *order = orders; order < orders + count; order++)
        for (const Value *item = order->head + 1; item < order->end; item++)
            if (*item == class) return true;
    return false;
}

static bool is_earlier_head(const Order *orders, const Order *order) {
    for (; orders < order; orders++)
        if (orders->head < orders->end && *orders->head == *order->head) return true;
    return false;
}

static bool refuse_orders(const Order *orders, ssize_t count) {
    STR_BUILDER(out);
    for (const Order *order = orders; order < orders + count; order++)
        if (order->head < order->end && !is_earlier_head(orders, order))
            builder_printf(&out, out.length ? ", %s" : "%s",
                           type_short_name(as_type(*order->head)));
    OWNED Value names = builder_finish(&out);
    return names &&
           raise_error(TypeError,
                       "Cannot create a consistent method resolution order (MRO) for bases %U",
                       names);
}

static bool merge_orders(Value result, Order *orders, ssize_t count) {
    for (;;) {
        Value next = NULL;
        bool is_done = true;
        for (const Order *order = orders; !next && order < orders + count; order++) {
            if (order->head == order->end) continue;
            is_done = false;
            if (!is_in_a_tail(*order->head, orders, count)) next = *order->head;
        }
        if (!next) return is_done || refuse_orders(orders, count);
        if (!list_append(result, next)) return false;
        for (Order *order = orders; order < orders + count; order++)
            if (order->head < order->end && *order->head == next) order->head++;
    }
}

static bool check_distinct(Value bases) {
    for (ssize_t index = 0; index < tuple_length(bases); index++)
        for (ssize_t other = index + 1; other < tuple_length(bases); other++)
            if (tuple_peek(bases, index) == tuple_peek(bases, other))
                return raise_error(TypeError, "duplicate base class %s",
                                   type_short_name(as_type(tuple_peek(bases, index))));
    return true;
}

Value mro_linearize(Type *type) {
    Value bases = type_bases_peek(type);
    if (!bases || !check_distinct(bases)) return FAILURE;
    ssize_t count = tuple_length(bases);
    FREED Order *orders = memory_allocate_array((size_t)count + 1, sizeof(Order));
    OWNED Value result = list_new(8);
    if (!orders || !result || !list_append(result, as_value(type))) return FAILURE;
    for (ssize_t index = 0; index < count; index++) {
        Value mro = type_mro_peek(as_type(tuple_peek(bases, index)));
        if (!mro) return FAILURE;
        orders[index] = order_of(mro);
    }
    orders[count] = order_of(bases);
    bool merged = count == 1 ? list_extend(result, as_type(tuple_peek(bases, 0))->mro)
                             : merge_orders(result, orders, count + 1);
    return merged ? tuple_from_iterable(result) : FAILURE;
}

static bool check_custom_mro(const Type *type, Value mro) {
    if (tuple_length(mro) == 0) return raise_error(TypeError, "type MRO must not be empty");
    for (ssize_t index = 0; index < tuple_length(mro); index++) {
        Value class = tuple_peek(mro, index);
        if (!is_type(class))
            return raise_error(TypeError, "mro() returned a non-class ('%T')", class);
        if (!type_extends(type, layout_owner(as_type(class))))
            return raise_error(TypeError, "mro() returned base with unsuitable layout ('%s')",
                               as_type(class)->name);
    }
    return true;
}

/* Whether a change to any class of the MRO reaches this one through the lists of subclasses. */
static bool mro_follows_bases(const Type *type) {
    for (ssize_t index = 0; index < tuple_length(type->mro); index++) {
        const Type *class = as_type(tuple_peek(type->mro, index));
        bool is_reached = class == type;
        for (ssize_t base = 0; !is_reached && base < tuple_length(type->bases); base++)
            is_reached = type_is_subtype(as_type(tuple_peek(type->bases, base)), class);
        if (!is_reached) return false;
    }
    return true;
}

Value custom_mro_method_peek(const Type *type) {
    if (type->header.type == &type_type) return NULL;
    Value method = type_lookup_peek(type->header.type, NAME(mro));
    return method == type_lookup_peek(&type_type, NAME(mro)) ? NULL : method;
}

int mro_install(Type *type) {
    OWNED Value earlier = retain_optional(type->mro);
    Value method = custom_mro_method_peek(type);
    bool is_custom = method != NULL;
    OWNED Value mro =
        is_custom ? descriptor_call(method, as_value(type), NO_ARGUMENTS) : mro_linearize(type);
    if (mro && is_custom) replace_steal(&mro, tuple_from_iterable(mro));
    if (!mro || (is_custom && !check_custom_mro(type, mro))) return -1;
    if (type->mro != earlier) return 0;
    type_modified(type);
    replace(&type->mro, mro);
    type->flags &= ~TYPE_UNVERSIONED;
    if (is_custom && !mro_follows_bases(type)) type->flags |= TYPE_UNVERSIONED;
    return 1;
}

static void unlink_all(SubclassLink *links, ssize_t count) {
    for (SubclassLink *link = links; link < links + count; link++) {
        *link->place = link->older;
        if (link->older) link->older->place = link->place;
    }
    for (SubclassLink *link = links; link < links + count; link++)
        release_object(link->base);
    memory_free(links);
}

void subclass_unlink(Type *type) {
    HeapType *heap = as_heap_type(type);
    ssize_t count = heap->link_count;
    heap->link_count = 0;
    if (heap->links) unlink_all(take(&heap->links), count);
}

bool subclass_link(Type *type) {
    ssize_t count = tuple_length(type->bases);
    SubclassLink *links = memory_allocate_array((size_t)count, sizeof(SubclassLink));
    if (!links) return false;
    type_modified(type);
    subclass_unlink(type);
    for (ssize_t index = 0; index < count; index++) {
        Type *base = retain_object(tuple_peek(type->bases, index));
        links[index] = (SubclassLink){type, base, base->newest_subclass, &base->newest_subclass};
        if (base->newest_subclass) base->newest_subclass->place = &links[index].older;
        base->newest_subclass = &links[index];
    }
    as_heap_type(type)->links = links;
    as_heap_type(type)->link_count = count;
    return true;
}

Value type_subclasses(Type *type) {
    OWNED Value newest_first = list_new(0);
    OWNED Value result = list_new(0);
    if (!newest_first || !result) return FAILURE;
    for (SubclassLink *link = type->newest_subclass; link; link = link->older)
        if (link->subclass->mro && collector_is_alive(&link->subclass->header) &&
            !list_append(newest_first, as_value(link->subclass)))
            return FAILURE;
    list_reverse(newest_first);
    if (!(type->flags & TYPE_HEAP) && !type_list_builtin_subclasses(type, result)) return FAILURE;
    return list_extend(result, newest_first) ? take(&result) : FAILURE;
}

void type_walk_family(Type *root, bool (*enter)(Type *, void *), void *context) {
    static uint64_t walk;
    walk++;
    if (root->flags & TYPE_HEAP) as_heap_type(root)->last_walk = walk;
    for (SubclassLink *link = enter(root, context) ? root->newest_subclass : NULL; link;) {
        HeapType *heap = as_heap_type(link->subclass);
        bool is_new = heap->last_walk != walk;
        heap->last_walk = walk;
        if (is_new && enter(&heap->type, context) && heap->type.newest_subclass) {
            heap->entered_by = link;
            link = heap->type.newest_subclass;
            continue;
        }
        while (!link->older && link->base != root)
            link = as_heap_type(link->base)->entered_by;
        link = link->older;
    }
}

static bool set_match_kind(Type *type, void *context) {
    uint32_t kind = *(uint32_t *)context;
    if (!(type->flags & TYPE_HEAP) || (type->flags & TYPE_MATCH_KINDS) == kind) return false;
    type->flags = (type->flags & ~TYPE_MATCH_KINDS) | kind;
    return true;
}

void type_set_match_kind(Type *type, uint32_t kind) {
    type_walk_family(type, set_match_kind, &kind);
}

/* Gives a class and its subclasses new MROs, noting (class, new, old) for each in `journal`. */
static bool reorder_family(Type *type, Value journal) {
    if (!stack_has_room(" while computing an MRO")) return false;
    OWNED Value old = retain_optional(type->mro);
    int outcome = mro_install(type);
    if (outcome <= 0) return outcome == 0;
    if (!list_append_steal(journal, value_build("vvv", type, type->mro, old))) return false;
    OWNED Value subclasses = type_subclasses(type);
    for (ssize_t index = 0; subclasses && index < list_length(subclasses); index++)
        if (!reorder_family(as_type(list_peek(subclasses, index)), journal)) return false;
    return subclasses != NULL;
}

static void undo_reordering(Value journal) {
    for (ssize_t index = list_length(journal) - 1; index >= 0; index--) {
        const Value *entry = tuple_items(list_peek(journal, index));
        Type *type = as_type(entry[0]);
        type_modified(type);
        if (type->mro == entry[1]) replace(&type->mro, entry[2] == NONE ? NULL : entry[2]);
    }
}

/* An MRO may be out of date while mro() methods are running. */
static bool descends_from(const Type *type, const Type *ancestor) {
    return type_is_subtype(type, ancestor) || type_extends(type, ancestor);
}

static bool check_new_bases(const Type *type, Value bases) {
    if (!(type->flags & TYPE_BASE))
        return raise_error(TypeError, "class '%s' is not complete yet", type->name);
    if (!is_tuple(bases))
        return raise_error(TypeError, "can only assign tuple to %s.__bases__, not %T", type->name,
                           bases);
    if (tuple_length(bases) == 0)
        return raise_error(TypeError, "can only assign non-empty tuple to %s.__bases__, not ()",
                           type->name);
    for (ssize_t index = 0; index < tuple_length(bases); index++) {
        Value base = tuple_peek(bases, index);
        if (!is_type(base))
            return raise_error(TypeError, "%s.__bases__ must be tuple of classes, not '%T'",
                               type->name, base);
        if (descends_from(as_type(base), type))
            return raise_error(TypeError, "a __bases__ item causes an inheritance cycle");
    }
    return true;
}

bool type_set_bases(Value self, Value bases) {
    Type *type = as_type(self), *old_base = type->base;
    if (!check_new_bases(type, bases)) return false;
    Type *base = layout_base_peek(bases);
    if (!base || !layout_check_exchange(old_base, base, "__bases__")) return false;
    OWNED Value journal = list_new(0);
    if (!journal) return false;
    OWNED Value old_bases = type->bases;
    type->bases = retain(bases);
    type->base = base;
    if (!reorder_family(type, journal) || (type->bases == bases && !subclass_link(type))) {
        undo_reordering(journal);
        if (type->bases != bases) return false;
        type->base = old_base;
        replace(&type->bases, old_bases);
        return false;
    }
    for (ssize_t index = 0; index < list_length(journal); index++) {
        Type *changed = as_type(tuple_peek(list_peek(journal, index), 0));
        type_modified(changed);
        int old_kind = descriptor_kind(changed);
        special_resolve_all(changed);
        if (descriptor_kind(changed) != old_kind) types_modified_all();
    }
    return true;
}
