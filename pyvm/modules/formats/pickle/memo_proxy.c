/* The view of a pickler's or an unpickler's memo that Python code gets. */
#include "pyvm/modules/formats/pickle/format.h"

typedef struct MemoProxy {
    Object header;
    Value owner;
    UnarySlot copy;
    void (*clear)(Value owner);
} MemoProxy;

static Value proxy_clear(Value self, const Arg *args) {
    ((MemoProxy *)self)->clear(((MemoProxy *)self)->owner);
    return NONE;
}

static Value proxy_copy(Value self, const Arg *args) {
    return ((MemoProxy *)self)->copy(((MemoProxy *)self)->owner);
}

static Value proxy_reduce(Value self, const Arg *args) {
    return value_build("v(V)", &dict_type, proxy_copy(self, NULL));
}

static const NativeDef methods[] = {
    {"clear()", proxy_clear, "Empty the memo."},
    {"copy()", proxy_copy, "Return the memo as a dict."},
    {"__reduce__()", proxy_reduce, "Pickle the memo as a dict."},
    {0},
};

DEFINE_TYPE(memo_proxy_type) = {
    TYPE_HEADER("_pickle.MemoProxy"),
    .flags = TYPE_COLLECTED | TYPE_UNHASHABLE,
    .size = sizeof(MemoProxy),
    .references = FIELDS(MemoProxy, owner, owner),
    .methods = methods,
};

Value memo_proxy_new(Value owner, UnarySlot copy, void (*clear)(Value owner)) {
    MemoProxy *proxy = object_new(&memo_proxy_type);
    if (proxy) *proxy = (MemoProxy){proxy->header, retain(owner), copy, clear};
    return as_value(proxy);
}

Value memo_entries(Value owner, Value assigned) {
    if (!assigned) return raise_error(TypeError, "attribute deletion is not supported");
    if (is_dict(assigned)) return dict_copy(assigned);
    if (has_type(assigned, &memo_proxy_type) &&
        is_instance(((MemoProxy *)assigned)->owner, type_of(owner)->native_base))
        return proxy_copy(assigned, NULL);
    return raise_error(
        TypeError, "'memo' attribute must be a memo of the same kind or a dict, not %T", assigned);
}
