/* A census marks all that can be reached from running frames and from the kinds of object that are
 * never private or unfinished, and lists only what is marked. No Python code runs meanwhile. */
#include "pyvm/objects/lifecycle/census.h"

#include <string.h>

#include "pyvm/memory/generations.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/function.h"
#include "pyvm/objects/lifecycle/lifecycle.h"
#include "pyvm/objects/lifecycle/traverse.h"

enum {
    /* A search for garbage uses this bit only while it runs. */
    STATE_SHOWN = STATE_LEAF,
    CONTAINER_KINDS = TYPE_IS_LIST | TYPE_IS_TUPLE | TYPE_IS_DICT | TYPE_IS_SET | TYPE_IS_EXCEPTION,
};

typedef struct Onlooker {
    Visit visit;
    void *context;
} Onlooker;

static bool has_references(Value value) {
    return value && has_type_flag(value, TYPE_COLLECTED) && !is_immortal(as_object(value));
}

/* The types of modules have a dot in their names. Unless they are containers themselves, the
 * containers in their fields are their own. */
static bool keeps_private_containers(const Type *type) {
    const Type *native = type->native_base;
    return strchr(native->name, '.') && !(native->flags & (CONTAINER_KINDS | TYPE_MATCH_SEQUENCE));
}

static void visit_public(Value referent, void *context) {
    const Onlooker *onlooker = context;
    if (!referent || is_builtin_type_dict(referent)) return;
    onlooker->visit(referent, onlooker->context);
}

static void visit_private(Value referent, void *context) {
    if (referent && (has_type(referent, &list_type) || has_type(referent, &dict_type) ||
                     has_type(referent, &set_type)))
        object_traverse(referent, visit_public, context);
    else
        visit_public(referent, context);
}

void census_visit_referents(Value object, Visit visit, void *context) {
    if (!has_references(object)) return;
    Onlooker onlooker = {visit, context};
    const Type *type = type_of(object);
    if (!keeps_private_containers(type)) return object_traverse(object, visit_public, &onlooker);
    visit_class(object, visit_public, &onlooker);
    visit_extra_part(object, type, visit_public, &onlooker);
    visit_native_part(object, type, visit_private, &onlooker);
}

typedef struct Census {
    Value shown; /* a list of all that is marked */
    const Value *targets;
    ssize_t target_count;
    bool refers;
} Census;

static void show(Value object, void *context) {
    const Census *census = context;
    if (!has_references(object) || (*collector_state(object) & (STATE_SHOWN | STATE_UNTRACKED)))
        return;
    if (!error_pending() && list_append(census->shown, object))
        *collector_state(object) |= STATE_SHOWN;
}

static bool is_always_public(Value object) {
    const Type *type = type_of(object);
    if (is_type(object)) return as_type(object)->flags & TYPE_BASE;
    if (!(type->flags & TYPE_HEAP)) return is_function(object) || type == &module_type;
    return type->native_base == &object_type || (type->flags & CONTAINER_KINDS);
}

static void show_if_always_public(Value object, void *census) {
    if (is_always_public(object)) show(object, census);
}

static void mark(Census *census) {
    running_frames_traverse(show, census);
    generations_visit(GENERATION_YOUNG, GENERATION_FROZEN, show_if_always_public, census);
    for (ssize_t index = 0; index < list_length(census->shown); index++)
        census_visit_referents(list_peek(census->shown, index), show, census);
}

static void note_referent(Value referent, void *context) {
    Census *census = context;
    for (ssize_t index = 0; index < census->target_count; index++)
        census->refers |= referent == census->targets[index];
}

static bool refers_to_target(Census *census, Value object) {
    census->refers = false;
    object_traverse(object, note_referent, census);
    if (keeps_private_containers(type_of(object)))
        census_visit_referents(object, note_referent, census);
    return census->refers;
}

Value census_take(Generation youngest, Generation oldest, const Value *targets, ssize_t count) {
    OWNED Value shown = list_new(0), found = list_new(0);
    if (!shown || !found) return FAILURE;
    Census census = {shown, targets, count};
    mark(&census);
    for (ssize_t index = 0; index < list_length(shown); index++) {
        Value object = list_peek(shown, index);
        unsigned age = (*collector_state(object) &= ~STATE_SHOWN) & (STATE_AGE | STATE_GARBAGE);
        if (age < youngest || age > oldest || error_pending()) continue;
        if (!targets || refers_to_target(&census, object)) (void)!list_append(found, object);
    }
    return error_pending() ? FAILURE : take(&found);
}
