/* The pyvm module: questions about the heap and about single objects. None runs the program's code.
 */
#include <errno.h>
#include <unistd.h>

#include "pyvm/inspect/heap/heap.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/function.h"
#include "pyvm/objects/lifecycle/collection.h"

static Value write_snapshot(Value module, const Arg *args) {
    Report report;
    OWNED Value path = str_from_c_path(args[0].text);
    if (!path) return FAILURE;
    if (!report_open(&report, args[0].text, format_of_path(args[0].text, "text json dot")))
        return raise_os_error(path, NULL);
    bool is_taken = heap_write(&report);
    buffer_free(&report.output.buffer);
    close(report.output.descriptor);
    errno = report.output.error;
    return is_taken && errno ? raise_os_error(path, NULL) : none_or_failure(is_taken);
}

/* Making the answers frees nothing and starts no collection, so the snapshot stays good. */
static Value count_types(Value module, const Arg *args) {
    SCOPED_SNAPSHOT snapshot = {0};
    OWNED Value counts = snapshot_take(&snapshot, NULL) ? dict_new() : NULL;
    for (size_t i = 0; counts && i < snapshot.types.count; i++) {
        const TypeCount *entry = &snapshot.types.items[i];
        OWNED Value name = str_from(entry->type->name);
        Value namesakes = name ? dict_peek_name(counts, name) : NULL;
        if (!name || !dict_set(counts, name,
                               small_int((int64_t)entry->count +
                                         (namesakes ? small_int_value(namesakes) : 0))))
            return FAILURE;
    }
    return take(&counts);
}

static Value why_alive(Value module, const Arg *args) {
    SCOPED_SNAPSHOT snapshot = {0};
    SCOPED_BUFFER path = {0};
    if (!snapshot_take(&snapshot, args[0].value)) return FAILURE;
    int32_t index = snapshot_find(&snapshot, args[0].value);
    if (index < 0 || snapshot.nodes.items[index].parent == NODE_UNREACHED) return NONE;
    snapshot_append_path(&path, &snapshot, index);
    return path.failed ? raise_memory_error() : str_from_text(buffer_text(&path));
}

static Value list_garbage(Value module, const Arg *args) {
    SCOPED_SNAPSHOT snapshot = {0};
    OWNED Value groups = snapshot_take(&snapshot, NULL) ? dict_new() : NULL;
    for (size_t i = 0; groups && i < snapshot.nodes.count; i++) {
        HeapNode node = snapshot.nodes.items[i];
        if (node.parent != NODE_UNREACHED || !has_type_flag(node.object, TYPE_COLLECTED)) continue;
        Value key = small_int(node.group);
        if ((!dict_peek(groups, key) && !dict_set_steal(groups, key, list_new(0))) ||
            !list_append(dict_peek(groups, key), node.object))
            return FAILURE;
    }
    return groups ? dict_values(groups) : FAILURE;
}

static Value shape_names(const Shape *shape) {
    OWNED Value names = tuple_new(shape->count);
    for (; names && shape && shape->name; shape = shape->parent)
        tuple_items(names)[shape->count - 1] = retain(shape->name);
    return take(&names);
}

static Value describe_contents(Value value) {
    const Attributes *attributes = attributes_of(value);
    if (is_list(value))
        return value_build("{snsn}", "length", list_length(value), "capacity",
                           as_list(value)->capacity);
    if (is_dict(value)) {
        const DictTable *table = as_dict(value)->table;
        return value_build("{snsisisisb}", "length", dict_length(value), "entries_used",
                           table->entry_count, "entry_capacity", table->entry_capacity,
                           "index_size", table->index_mask + 1, "only_str_keys",
                           table->only_str_keys);
    }
    if (is_str(value))
        return value_build("{snsisb}", "length", str_length(value), "width", as_str(value)->width,
                           "interned", as_str(value)->is_interned);
    if (!attributes) return dict_new();
    if (attributes->shape->is_dict) return value_build("{sv}", "shape", NONE);
    return value_build("{sVsi}", "shape", shape_names(attributes->shape), "slots",
                       attributes->shape->capacity);
}

static Value describe(Value module, const Arg *args) {
    static const char *const generation_names[] = {"young", "middle", "old", "frozen"};
    Value value = args[0].value;
    bool is_on_heap = is_object(value) && !is_immortal(as_object(value));
    OWNED Value facts = value_build("{ss}", "storage",
                                    is_on_heap         ? "heap"
                                    : is_object(value) ? "static"
                                                       : "immediate");
    if (!facts || !is_object(value)) return take(&facts);
    bool is_tracked =
        has_type_flag(value, TYPE_COLLECTED) && collector_is_tracked(as_object(value));
    OWNED Value life =
        !is_on_heap
            ? dict_new()
            : value_build("{snsnss}", "count", (ssize_t)as_object(value)->count, "size",
                          (ssize_t)object_footprint(value), "generation",
                          is_tracked ? generation_names[*collector_state(value) & STATE_GENERATION]
                                     : NULL);
    OWNED Value contents = life ? describe_contents(value) : NULL;
    return contents && dict_update(facts, life) && dict_update(facts, contents) ? take(&facts)
                                                                                : FAILURE;
}

static const char *kind_of_attribute(Value found) {
    if (!found) return NULL;
    if (!type_of(found)->descriptor_get) return "value";
    return type_of(found)->descriptor_set ? "data descriptor" : "descriptor";
}

static bool add_step(Value steps, Value place, const char *outcome) {
    return list_append_steal(steps, value_build("vs", place, outcome));
}

/* Adds each class up to the one that has the name, and lends what that has. */
static Value search_classes_peek(Value steps, Type *type, Value name) {
    Value classes = type_mro_peek(type);
    for (ssize_t i = 0; classes && i < tuple_length(classes); i++) {
        Value dict = type_dict_peek(as_type(tuple_peek(classes, i)));
        Value found = dict ? dict_peek_name(dict, name) : NULL;
        if (!dict || !add_step(steps, tuple_peek(classes, i), kind_of_attribute(found)))
            return NULL;
        if (found) return found;
    }
    return NULL;
}

/* What the object itself has: for a class, what it and its bases have. */
static Value search_own_peek(Value steps, Value object, Value name) {
    if (is_type(object)) return search_classes_peek(steps, as_type(object), name);
    Value dict = is_module(object) ? module_dict_peek(object) : NULL;
    if (!dict && !attributes_of(object)) return NULL;
    Value found = dict ? dict_peek_name(dict, name) : attributes_peek(attributes_of(object), name);
    return add_step(steps, NAME(instance), found ? "value" : NULL) ? found : NULL;
}

static Value explain_lookup(Value module, const Arg *args) {
    Value object = args[0].value;
    Type *type = type_of(object);
    OWNED Value name = str_intern_steal(str_exact(args[1].value));
    OWNED Value steps = name ? list_new(0) : NULL;
    Value inherited = steps ? search_classes_peek(steps, type, name) : NULL;
    if (error_pending()) return FAILURE;
    bool overrides =
        inherited && type_of(inherited)->descriptor_get && type_of(inherited)->descriptor_set;
    Value own = overrides ? NULL : search_own_peek(steps, object, name);
    if (error_pending()) return FAILURE;
    const char *winner = is_function(type_lookup_peek(type, NAME(__getattribute__)) ?: NONE)
                             ? "__getattribute__"
                         : own                                       ? "object"
                         : inherited                                 ? "type"
                         : type_lookup_peek(type, NAME(__getattr__)) ? "__getattr__"
                                                                     : NULL;
    return value_build("{svsssv}", "searched", steps, "answered_by", winner, "found",
                       own ? own : inherited);
}

static const NativeDef functions[] = {
    {"snapshot(path: path, /)", write_snapshot,
     "Write a snapshot of the heap, as --heap=PATH does."},
    {"type_counts()", count_types, "Return how many objects there are of each type, by its name."},
    {"why_alive(object, /)", why_alive,
     "Return a shortest path to an object from a root, or None."},
    {"garbage()", list_garbage,
     "Return the objects that only cycles keep alive, in connected groups."},
    {"describe(object, /)", describe, "Return a dict of facts about how an object is stored."},
    {"explain_lookup(object, name: str, /)", explain_lookup,
     "Say where an attribute is looked for, and found."},
    {0},
};

DEFINE_MODULE(pyvm) = {
    .name = "pyvm",
    .doc = "Questions about the heap, and about how objects are stored.",
    .functions = functions,
};
