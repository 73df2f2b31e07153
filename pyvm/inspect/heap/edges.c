/* Names references. Those of containers are named as they are listed. Any other object has few, so
 * each is looked for among its fields. */
#include "pyvm/inspect/heap/edges.h"

#include "pyvm/inspect/summary.h"
#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/traceback.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/class.h"
#include "pyvm/objects/lifecycle/lifecycle.h"

/* Fields that their types offer through properties rather than members. */
static const struct {
    Type *type;
    size_t offset;
    const char *name;
} hidden_members[] = {
    {&function_type, offsetof(Function, code), "__code__"},
    {&function_type, offsetof(Function, globals), "__globals__"},
    {&function_type, offsetof(Function, closure), "__closure__"},
    {&function_type, offsetof(Function, defaults), "__defaults__"},
    {&function_type, offsetof(Function, keyword_defaults), "__kwdefaults__"},
    {&function_type, offsetof(Function, annotations), "__annotations__"},
    {&method_type, offsetof(Method, function), "__func__"},
    {&method_type, offsetof(Method, self), "__self__"},
    {&cell_type, offsetof(Cell, contents), "cell_contents"},
    {&code_type, offsetof(Code, constants), "co_consts"},
    {&module_type, offsetof(Module, dict), "__dict__"},
    {&type_type, offsetof(Type, dict), "__dict__"},
    {&type_type, offsetof(Type, mro), "__mro__"},
    {&type_type, offsetof(Type, bases), "__bases__"},
    {&traceback_type, offsetof(Traceback, next), "tb_next"},
    {&traceback_type, offsetof(Traceback, frame), "tb_frame"},
    {&frame_type, offsetof(FrameObject, back), "f_back"},
    {BaseException, offsetof(ExceptionObject, args), "args"},
    {BaseException, offsetof(ExceptionObject, traceback), "__traceback__"},
    {BaseException, offsetof(ExceptionObject, context), "__context__"},
    {BaseException, offsetof(ExceptionObject, cause), "__cause__"},
};

typedef struct Naming {
    Value owner;
    Buffer name;
    EdgeVisit visit;
    void *context;
    bool only_named; /* a container's items have been visited already */
} Naming;

static bool holds_at(Value owner, size_t offset, Value referent) {
    return *(const Value *)((const char *)owner + offset) == referent;
}

static const char *field_name(Value owner, Value referent) {
    for (size_t i = 0; i < COUNT_OF(hidden_members); i++)
        if (is_instance(owner, hidden_members[i].type) &&
            holds_at(owner, hidden_members[i].offset, referent))
            return hidden_members[i].name;
    for (const Type *type = type_of(owner)->native_base; type; type = type->base)
        for (const MemberDef *member = type->members; member && member->name; member++)
            if (member->kind <= MEMBER_REQUIRED_VALUE && holds_at(owner, member->offset, referent))
                return member->name;
    return referent == as_value(type_of(owner)) ? "__class__" : NULL;
}

static Value attribute_name_peek(Value owner, Value referent) {
    const Attributes *attributes = attributes_of(owner);
    if (attributes && attributes->shape->is_dict && attributes->slots[0] == referent)
        return NAME(__dict__);
    for (const Shape *shape = attributes ? attributes->shape : NULL; shape && shape->name;
         shape = shape->parent)
        if (attributes->slots[shape->count - 1] == referent) return shape->name;
    for (Type *type = type_of(owner); type->slot_count; type = type->base) {
        Value names = as_heap_type(type)->slot_names;
        for (ssize_t i = 0; names && i < tuple_length(names); i++)
            if (object_slots(owner)[type->base->slot_count + i] == referent)
                return tuple_peek(names, i);
    }
    return NULL;
}

static bool append_variable(Buffer *out, const char *path, const Frame *frame, Value referent) {
    for (int i = 0; i < frame->routine->local_count; i++) {
        if (frame->registers[i] != referent) continue;
        buffer_format(out, "%s.f_locals[", path);
        summarize_value(out, tuple_peek(frame_code(frame)->local_names, i));
        buffer_append_byte(out, ']');
        return true;
    }
    return false;
}

static bool append_frame_edge(Buffer *out, Value owner, Value referent) {
    const Type *type = type_of(owner);
    const char *path = type == &generator_type         ? ".gi_frame"
                       : type == &coroutine_type       ? ".cr_frame"
                       : type == &async_generator_type ? ".ag_frame"
                                                       : NULL;
    if (path)
        return as_generator(owner)->state <= GENERATOR_SUSPENDED &&
               append_variable(out, path, &as_generator(owner)->frame, referent);
    const Frame *frame = type == &frame_type ? frame_of_object(owner) : NULL;
    return frame && frame->flags & FRAME_FINISHED && append_variable(out, "", frame, referent);
}

static void report_edge(Naming *naming, Value referent) {
    if (referent && is_object(referent))
        naming->visit(referent, buffer_text(&naming->name), naming->context);
    naming->name.length = 0;
}

static void visit_field(Value referent, void *context) {
    Naming *naming = context;
    if (!referent || !is_object(referent)) return;
    Value attribute = attribute_name_peek(naming->owner, referent);
    const char *field = attribute ? NULL : field_name(naming->owner, referent);
    if (attribute)
        buffer_format(&naming->name, ".%.*s", TEXT_ARG(str_text(attribute)));
    else if (field)
        buffer_format(&naming->name, ".%s", field);
    else if (naming->only_named)
        return;
    else if (!append_frame_edge(&naming->name, naming->owner, referent))
        buffer_append_string(&naming->name,
                             type_of(naming->owner)->length ? ".<item>" : ".<internal>");
    report_edge(naming, referent);
}

static void visit_items(Naming *naming, const Value *items, ssize_t count) {
    for (ssize_t i = 0; i < count; i++) {
        if (!items[i] || !is_object(items[i])) continue;
        buffer_append_byte(&naming->name, '[');
        buffer_append_integer(&naming->name, i);
        buffer_append_byte(&naming->name, ']');
        report_edge(naming, items[i]);
    }
}

static void visit_entries(Naming *naming, Value dict) {
    DictEntry entry;
    for (ssize_t position = 0; dict_next(dict, &position, &entry);) {
        buffer_append_string(&naming->name, ".<key>");
        report_edge(naming, entry.key);
        buffer_append_byte(&naming->name, '[');
        summarize_value(&naming->name, entry.key);
        buffer_append_byte(&naming->name, ']');
        report_edge(naming, entry.value);
    }
}

void object_visit_edges(Value object, EdgeVisit visit, void *context) {
    char storage[256];
    Naming naming = {object, BUFFER_OVER(storage), visit, context, true};
    if (is_list(object))
        visit_items(&naming, as_list(object)->items, list_length(object));
    else if (is_tuple(object))
        visit_items(&naming, tuple_items(object), tuple_length(object));
    else if (is_dict(object))
        visit_entries(&naming, object);
    else
        naming.only_named = false;
    const Type *type = type_of(object);
    if (type != &list_type && type != &tuple_type && type != &dict_type)
        object_traverse(object, visit_field, &naming);
    buffer_free(&naming.name);
}

typedef struct Search {
    Buffer *out;
    Value referent; /* NULL once it is found */
} Search;

static void append_if_wanted(Value referent, Text name, void *context) {
    Search *search = context;
    if (referent != search->referent) return;
    buffer_append_text(search->out, name);
    search->referent = NULL;
}

void edge_append_name(Buffer *out, Value owner, Value referent) {
    Search search = {out, referent};
    object_visit_edges(owner, append_if_wanted, &search);
    if (search.referent) buffer_append_string(out, ".<internal>");
}
