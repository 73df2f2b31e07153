/* _thread._local. Each instance keeps a dict for every thread that has used it. A thread that has
 * one keeps a farewell object, whose end takes the thread's dicts out of all instances. */
#include "pyvm/modules/concurrency/thread/thread.h"

typedef struct Local {
    Object header;
    Value dicts; /* by the address of the thread */
    Value arguments, keywords;
    struct Local *next, **place; /* among all instances */
} Local;

typedef struct Farewell {
    Object header;
    Value key;
} Farewell;

static Local *all_locals;

static void farewell_dispose(Value self) {
    Value pending = error_take();
    /* Freeing a dict can run any code, so that waits until the walk is over. */
    Value dropped = list_new(0);
    for (const Local *local = all_locals; dropped && local; local = local->next) {
        Value dict = NULL;
        if (local->dicts && dict_pop(local->dicts, ((Farewell *)self)->key, &dict) > 0 &&
            !list_append_steal(dropped, dict))
            break;
    }
    error_clear();
    release(dropped);
    error_restore_steal(pending);
}

DEFINE_TYPE(farewell_type) = {
    TYPE_HEADER("_thread._farewell"),
    .size = sizeof(Farewell),
    .dispose = farewell_dispose,
};

static Value thread_key(void) {
    return small_int((intptr_t)current_thread);
}

static bool arrange_farewell(void) {
    Value *state = &current_thread->locals;
    if (!*state && !(*state = dict_new())) return false;
    if (dict_peek_name(*state, NAME(_local))) return true;
    Farewell *farewell = object_new(&farewell_type);
    if (farewell) farewell->key = thread_key();
    return dict_set_steal(*state, NAME(_local), as_value(farewell));
}

static bool add_dict(const Local *local) {
    return arrange_farewell() && dict_set_steal(local->dicts, thread_key(), dict_new());
}

static bool has_own_init(Type *type) {
    return type_overrides(type, &object_type, NAME(__init__));
}

static bool initialize_for_thread(Value self) {
    const Local *local = (Local *)self;
    if (!add_dict(local)) return false;
    if (!has_own_init(type_of(self))) return true;
    OWNED Value method = value_find_special(self, NAME(__init__));
    OWNED Value result =
        method ? value_call_unpacked(method, local->arguments, local->keywords) : NULL;
    if (result) return true;
    Value pending = error_take();
    dict_pop(local->dicts, thread_key(), NULL);
    error_chain_steal(pending);
    return false;
}

static Value local_dict_peek(Value self) {
    const Local *local = (Local *)self;
    if (!local->dicts) return raise_error(RuntimeError, "the thread-local object has been cleared");
    Value dict = dict_peek(local->dicts, thread_key());
    return dict || !initialize_for_thread(self) ? dict : dict_peek(local->dicts, thread_key());
}

static Value local_get_dict(Value self) {
    return retain_optional(local_dict_peek(self));
}

/* The first use in a thread runs __init__, whichever attribute it is for. */
static Value local_get_attribute(Value self, Value name) {
    if (!local_dict_peek(self)) return FAILURE;
    return str_equal(name, NAME(__dict__)) ? local_get_dict(self)
                                           : object_get_attribute(self, name);
}

static bool local_set_attribute(Value self, Value name, Value value) {
    if (!local_dict_peek(self)) return false;
    if (!str_equal(name, NAME(__dict__))) return object_set_attribute(self, name, value);
    return raise_attribute_error(self, name, "'%T' object attribute '__dict__' is read-only", self);
}

static Value local_create(Value type, const Arg *args) {
    const Call *call = args[0].rest;
    if ((call->count > 0 || call->keywords) && !has_own_init(as_type(type)))
        return raise_error(TypeError, "Initialization arguments are not supported");
    OWNED Local *local = object_new(as_type(type));
    if (!local) return FAILURE;
    local->next = all_locals;
    local->place = &all_locals;
    if (all_locals) all_locals->place = &local->next;
    all_locals = local;
    bool is_whole = (local->dicts = dict_new()) &&
                    (local->arguments = call_positional_tuple(call)) &&
                    (local->keywords = call_keyword_dict(call)) && add_dict(local);
    return is_whole ? as_value(take(&local)) : FAILURE;
}

static void local_dispose(Value self) {
    const Local *local = (Local *)self;
    if (local->place) *local->place = local->next;
    if (local->next) local->next->place = local->place;
}

static const NativeDef local_methods[] = {{"__new__(...)", local_create}, {0}};

DEFINE_TYPE(thread_local_type) = {
    TYPE_HEADER("_thread._local"),
    .doc = "An object whose attributes each thread has to itself.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Local),
    .references = FIELDS(Local, dicts, keywords),
    .dispose = local_dispose,
    .own_dict_peek = local_dict_peek,
    .get_attribute = local_get_attribute,
    .set_attribute = local_set_attribute,
    .methods = local_methods,
};
