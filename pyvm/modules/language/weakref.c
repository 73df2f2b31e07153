/* The _weakref module. */
#include "pyvm/objects/lifecycle/weakref.h"
#include "pyvm/objects/api.h"

static Value list_references(Value module, const Arg *args) {
    OWNED Value references = list_new(0);
    if (!references) return FAILURE;
    for (WeakRef *each = weakref_first_peek(args[0].value); each; each = each->next)
        if (each->header.count > 0 && !list_append(references, as_value(each))) return FAILURE;
    return take(&references);
}

static Value count_references(Value module, const Arg *args) {
    int64_t count = 0;
    for (WeakRef *each = weakref_first_peek(args[0].value); each; each = each->next)
        count += each->header.count > 0;
    return int_from(count);
}

static Value make_proxy(Value module, const Arg *args) {
    return weak_proxy_new(args[0].value, args[1].value);
}

static Value remove_dead_reference(Value module, const Arg *args) {
    Value dict = args[0].value, key = args[1].value;
    Value reference = dict_peek(dict, key);
    if (!reference) return none_or_failure(!error_pending());
    if (!is_instance(reference, &weakref_type) && !is_weak_proxy(reference))
        return raise_error(TypeError, "not a weakref");
    if (weakref_peek(reference)) return NONE;
    /* The second lookup can run Python code, which may have stored a live reference meanwhile. */
    OWNED Value expected = retain(reference);
    OWNED Value removed = NULL;
    if (dict_pop(dict, key, &removed) < 0) return FAILURE;
    return none_or_failure(!removed || removed == expected || dict_set(dict, key, removed));
}

static bool initialize(Value module) {
    return module_add_steal(module, "ref", as_value(&weakref_type));
}

static const NativeDef functions[] = {
    {"getweakrefs(object, /)", list_references, "Return the weak references to an object."},
    {"getweakrefcount(object, /)", count_references, "Count the weak references to an object."},
    {"proxy(object, callback=None, /)", make_proxy,
     "Return a stand-in for an object that does not keep it alive."},
    {"_remove_dead_weakref(dct: dict, key, /)", remove_dead_reference,
     "Remove a key if its value is a dead weak reference."},
    {0},
};

DEFINE_MODULE(weakref) = {
    .name = "_weakref",
    .doc = "Weak references and proxies.",
    .functions = functions,
    .types = (Type *const[]){&weakref_type, &weak_proxy_type, &weak_callable_proxy_type, NULL},
    .initialize = initialize,
};
