/* f_locals: a mapping that reads and writes a frame's variables. */
#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/routine.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"

typedef struct LocalsProxy {
    Object header;
    FrameObject *object;
} LocalsProxy;

extern Type locals_proxy_type;

enum { NOT_A_VARIABLE = -1, SEARCH_FAILED = -2 };

static FrameObject *object_of(Value proxy) {
    return ((LocalsProxy *)proxy)->object;
}

static uint8_t variable_kind(const Frame *frame, int variable) {
    return as_bytes(frame_code(frame)->local_kinds)->data[variable];
}

/* A comprehension may use a cell's register for a plain variable, so the kind alone cannot tell. */
static Cell *variable_cell(const Frame *frame, int variable) {
    Value value = frame->registers[variable];
    bool is_cell =
        variable_kind(frame, variable) & (LOCAL_CELL | LOCAL_FREE) && has_type(value, &cell_type);
    return is_cell ? as_cell(value) : NULL;
}

Value frame_variable_peek(const Frame *frame, int variable) {
    const Cell *cell = variable_cell(frame, variable);
    if (cell) return cell->contents;
    return frame->registers[variable] == UNBOUND ? NULL : frame->registers[variable];
}

Value frame_variables_snapshot(const Frame *frame) {
    const Code *code = frame_code(frame);
    OWNED Value snapshot = dict_new();
    for (int index = 0; snapshot && index < code->local_count; index++) {
        Value value = frame_variable_peek(frame, index),
              name = tuple_peek(code->local_names, index);
        if (value && !dict_peek_name(snapshot, name) && !dict_set(snapshot, name, value))
            return FAILURE;
    }
    Value extra = frame->object ? frame->object->extra_locals : NULL;
    return snapshot && (!extra || dict_merge(snapshot, extra, MERGE_KEEP)) ? take(&snapshot)
                                                                           : FAILURE;
}

static Value proxy_snapshot(Value self) {
    return frame_variables_snapshot(object_of(self)->frame);
}

/* For reading, a bound variable; for writing, any that is not a comprehension's. */
static int find_variable(Value self, Value key, bool writes) {
    int64_t hash = value_hash(key);
    if (hash == -1) return SEARCH_FAILED;
    const Code *code = frame_code(object_of(self)->frame);
    for (int index = 0; index < code->local_count; index++) {
        Value name = tuple_peek(code->local_names, index);
        int equal = str_hash(name) == hash ? value_equal(name, key) : 0;
        if (equal < 0) return SEARCH_FAILED;
        const Frame *frame = object_of(self)->frame;
        if (equal && (writes ? !(variable_kind(frame, index) & LOCAL_HIDDEN)
                             : frame_variable_peek(frame, index) != NULL))
            return index;
    }
    return NOT_A_VARIABLE;
}

/* NULL with nothing raised if the key is absent. */
static Value proxy_find(Value self, Value key) {
    int variable = find_variable(self, key, false);
    const FrameObject *object = object_of(self);
    if (variable >= 0) return retain(frame_variable_peek(object->frame, variable));
    OWNED Value extra = variable == NOT_A_VARIABLE ? retain_optional(object->extra_locals) : NULL;
    return extra ? retain_optional(dict_peek(extra, key)) : NULL;
}

static Value proxy_get_item(Value self, Value key) {
    Value value = proxy_find(self, key);
    return value || error_pending()
               ? value
               : raise_error(KeyError, "local variable '%R' is not defined", key);
}

static int proxy_contains(Value self, Value key) {
    OWNED Value value = proxy_find(self, key);
    return value ? 1 : -error_pending();
}

static bool assign_variable(FrameObject *object, int variable, Value value) {
    Frame *frame = object->frame;
    Cell *cell = variable_cell(frame, variable);
    Value *place = cell ? &cell->contents : &frame->registers[variable];
    if (!cell && *place != value && is_object(*place) && !(frame->flags & FRAME_FINISHED)) {
        Value chain = TUPLE(*place, object->displaced ? object->displaced : NONE);
        if (!chain) return false;
        replace_steal(&object->displaced, chain);
    }
    replace(place, value);
    return true;
}

static Value extra_locals(Value self) {
    FrameObject *object = object_of(self);
    if (!object->extra_locals) object->extra_locals = dict_new();
    return retain_optional(object->extra_locals);
}

static bool refuse_removal(void) {
    return raise_error(ValueError, "cannot remove local variables from FrameLocalsProxy");
}

static bool proxy_set_item(Value self, Value key, Value value) {
    int variable = find_variable(self, key, true);
    if (variable == SEARCH_FAILED) return false;
    if (variable >= 0)
        return value ? assign_variable(object_of(self), variable, value) : refuse_removal();
    OWNED Value extra = extra_locals(self);
    return extra && (value ? dict_set(extra, key, value) : dict_delete(extra, key));
}

static ssize_t proxy_length(Value self) {
    OWNED Value snapshot = proxy_snapshot(self);
    return snapshot ? dict_length(snapshot) : -1;
}

static Value from_snapshot(Value self, Value (*part)(Value)) {
    OWNED Value snapshot = proxy_snapshot(self);
    return snapshot ? part(snapshot) : FAILURE;
}

static Value proxy_iter(Value self) {
    OWNED Value keys = from_snapshot(self, dict_keys);
    return keys ? value_iter(keys) : FAILURE;
}

static Value proxy_show(Value self) {
    return from_snapshot(self, value_repr);
}

static Value proxy_repr(Value self) {
    return container_repr(self, "{...}", proxy_show);
}

static Value proxy_compare(Value self, Value other, Relation relation) {
    if (has_type(other, &locals_proxy_type) && relation_is_equality(relation))
        return equality_outcome(relation, object_of(self) == object_of(other));
    if (!is_dict(other)) return NOT_IMPLEMENTED;
    OWNED Value snapshot = proxy_snapshot(self);
    return snapshot ? value_compare(snapshot, other, relation) : FAILURE;
}

static bool is_mergeable(Value value) {
    return is_dict(value) || has_type(value, &locals_proxy_type);
}

static Value proxy_or(Value left, Value right) {
    if (!is_mergeable(left) || !is_mergeable(right)) return NOT_IMPLEMENTED;
    OWNED Value merged = dict_new();
    return merged && dict_update(merged, left) && dict_update(merged, right) ? take(&merged)
                                                                             : FAILURE;
}

static Value proxy_or_in_place(Value self, Value other) {
    if (!is_mergeable(other)) return NOT_IMPLEMENTED;
    OWNED Value copy = dict_new();
    if (!copy || !dict_update(copy, other)) return FAILURE;
    DictEntry entry;
    for (ssize_t position = 0; dict_next(copy, &position, &entry);)
        if (!proxy_set_item(self, entry.key, entry.value)) return FAILURE;
    return retain(self);
}

static Value proxy_update(Value self, const Arg *args) {
    if (!is_mergeable(args[0].value))
        return raise_error(TypeError, "update() argument must be dict or another FrameLocalsProxy");
    OWNED Value result = proxy_or_in_place(self, args[0].value);
    return none_or_failure(result);
}

static Value proxy_keys(Value self, const Arg *args) {
    return from_snapshot(self, dict_keys);
}

static Value proxy_values(Value self, const Arg *args) {
    return from_snapshot(self, dict_values);
}

static Value proxy_items(Value self, const Arg *args) {
    return from_snapshot(self, dict_items);
}

static Value proxy_copy(Value self, const Arg *args) {
    return proxy_snapshot(self);
}

static Value proxy_reversed(Value self, const Arg *args) {
    Value keys = from_snapshot(self, dict_keys);
    if (keys) list_reverse(keys);
    return keys;
}

static Value proxy_get(Value self, const Arg *args) {
    Value value = proxy_find(self, args[0].value);
    return value || error_pending() ? value : retain(args[1].value);
}

static Value proxy_set_default(Value self, const Arg *args) {
    Value value = proxy_find(self, args[0].value);
    if (value || error_pending()) return value;
    return proxy_set_item(self, args[0].value, args[1].value) ? retain(args[1].value) : FAILURE;
}

static Value proxy_pop(Value self, const Arg *args) {
    int variable = find_variable(self, args[0].value, true);
    if (variable >= 0) refuse_removal();
    OWNED Value extra = variable == NOT_A_VARIABLE ? extra_locals(self) : NULL;
    Value removed = NULL;
    if (!extra || dict_pop(extra, args[0].value, &removed)) return removed;
    return args[1].value ? retain(args[1].value) : raise_key_error(args[0].value);
}

Value frame_locals_proxy(FrameObject *object) {
    LocalsProxy *proxy = object_new(&locals_proxy_type);
    if (proxy) proxy->object = retain_object(object);
    return as_value(proxy);
}

static Value proxy_create(Value type, const Arg *args) {
    if (!has_type(args[0].value, &frame_type))
        return raise_error(TypeError, "expect frame, not %T", args[0].value);
    return frame_locals_proxy(as_frame_object(args[0].value));
}

static const NativeDef proxy_methods[] = {
    {"__new__(frame, /)", proxy_create},
    {"__reversed__()", proxy_reversed, "Return the names in reverse order."},
    {"copy()", proxy_copy, "Return a dict of the variables."},
    {"get(key, default=None, /)", proxy_get, "Return a variable's value, or the default."},
    {"items()", proxy_items, "Return a list of names and values."},
    {"keys()", proxy_keys, "Return a list of the names."},
    {"pop(key, default=?, /)", proxy_pop, "Remove a name that is not a variable of the code."},
    {"setdefault(key, default=None, /)", proxy_set_default,
     "Return a value, setting it if absent."},
    {"update(other, /)", proxy_update, "Assign from a dict or another frame's variables."},
    {"values()", proxy_values, "Return a list of the values."},
    {0},
};

DEFINE_TYPE(locals_proxy_type) = {
    TYPE_HEADER("FrameLocalsProxy"),
    .doc = "A live view of the variables of a frame.",
    .flags = TYPE_COLLECTED | TYPE_KEYED | TYPE_MATCH_MAPPING,
    .size = sizeof(LocalsProxy),
    .references = FIELDS(LocalsProxy, object, object),
    .repr = proxy_repr,
    .compare = proxy_compare,
    .iter = proxy_iter,
    .binary[OPERATOR_OR] = proxy_or,
    .in_place[OPERATOR_OR] = proxy_or_in_place,
    .length = proxy_length,
    .get_item = proxy_get_item,
    .set_item = proxy_set_item,
    .contains = proxy_contains,
    .methods = proxy_methods,
};
