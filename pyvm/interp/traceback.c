/* The `traceback` type. */
#include "pyvm/interp/traceback.h"

#include "pyvm/objects/api.h"

/* If memory runs out, the exception goes on without this entry. */
void traceback_add_at(Frame *frame, int offset) {
    assert(error_pending());
    Value exception = error_take(), object = frame_object(frame);
    Traceback *entry = object ? collector_allocate(sizeof(Traceback)) : NULL;
    if (LIKELY(entry)) {
        Value *chain = &as_exception(exception)->traceback;
        *entry = (Traceback){{1, &traceback_type}, *chain, object, offset, -1};
        *chain = as_value(entry);
    } else {
        release(object);
    }
    error_restore_steal(exception);
}

void traceback_add(Frame *frame) {
    traceback_add_at(frame, frame_offset(frame));
}

static void traceback_destroy(Object *self) {
    release(((Traceback *)self)->next);
    release(((Traceback *)self)->frame);
    collector_free(self);
}

int traceback_line(Traceback *traceback) {
    if (traceback->line == -1)
        traceback->line =
            code_line_at(frame_code(frame_of_object(traceback->frame)), traceback->offset);
    return traceback->line;
}

static Value traceback_create(Value type, const Arg *args) {
    Value next = args[0].value, frame = args[1].value;
    if (!has_type(frame, &frame_type))
        return raise_error(TypeError, "traceback() argument 'tb_frame' must be frame, not %T",
                           frame);
    if (next != NONE && !has_type(next, &traceback_type))
        return raise_error(TypeError, "expected traceback object or None, got '%T'", next);
    Traceback *self = collector_allocate(sizeof(Traceback));
    if (self)
        *self = (Traceback){{1, &traceback_type},
                            next == NONE ? NULL : retain(next),
                            retain(frame),
                            (int)args[2].integer,
                            (int)args[3].integer};
    return as_value(self);
}

static Value traceback_get_next(Value self) {
    return retain_or_none(((Traceback *)self)->next);
}

static bool traceback_set_next(Value self, Value next) {
    if (!next) return raise_error(TypeError, "can't delete tb_next attribute");
    if (next == NONE) next = NULL;
    if (next && !has_type(next, &traceback_type))
        return raise_error(TypeError, "expected traceback object, got '%T'", next);
    for (Value entry = next; entry; entry = ((Traceback *)entry)->next)
        if (entry == self) return raise_error(ValueError, "traceback loop detected");
    replace(&((Traceback *)self)->next, next);
    return true;
}

static Value traceback_get_line(Value self) {
    int line = traceback_line((Traceback *)self);
    return line == -1 ? NONE : small_int(line);
}

static Value traceback_dir(Value self, const Arg *args) {
    return value_build("[ssss]", "tb_frame", "tb_next", "tb_lasti", "tb_lineno");
}

static const NativeDef traceback_methods[] = {
    {"__new__(tb_next, tb_frame, tb_lasti: int32, tb_lineno: int32)", traceback_create},
    {"__dir__()", traceback_dir, "Return the names of the attributes."},
    {0},
};

static const PropertyDef traceback_properties[] = {
    {"tb_next", traceback_get_next, traceback_set_next},
    {"tb_lineno", traceback_get_line},
    {0},
};

static const MemberDef traceback_members[] = {
    {"tb_frame", offsetof(Traceback, frame), MEMBER_VALUE},
    {"tb_lasti", offsetof(Traceback, offset), MEMBER_INT},
    {0},
};

DEFINE_TYPE(traceback_type) = {
    TYPE_HEADER("traceback"),
    .doc = "One frame that an exception passed through, and a link to the next.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Traceback),
    .references = FIELDS(Traceback, next, frame),
    .destroy = traceback_destroy,
    .methods = traceback_methods,
    .properties = traceback_properties,
    .members = traceback_members,
};
