/* The `frame` type. A running frame owns its object; a finished one is owned by it. */
#include "pyvm/interp/frame_object.h"

#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/interp/tracing/events.h"
#include "pyvm/interp/tracing/functions.h"
#include "pyvm/objects/api.h"

static size_t variables_end(const Frame *frame) {
    return (size_t)register_place(frame->routine->local_count);
}

Value frame_object(Frame *frame) {
    if (frame->object) return retain_object(frame->object);
    FrameObject *object = collector_allocate(offsetof(FrameObject, storage) + variables_end(frame));
    if (!object) return FAILURE;
    memset(object, 0, offsetof(FrameObject, storage));
    object->header = (Object){2, &frame_type};
    object->frame = frame;
    object->final_offset = -1;
    object->trace_lines = true;
    frame->object = object;
    frame->flags |= FRAME_HAS_EXTRAS;
    return as_value(object);
}

Frame *frame_of_object(Value object) {
    return as_frame_object(object)->frame;
}

/* Without memory for the caller's object, f_back is None. */
static Value object_of_caller(Frame *frame) {
    if (!frame->previous) return NULL;
    Value pending = error_take(), back = frame_object(frame_caller(frame));
    error_restore_steal(pending);
    return back;
}

bool frame_object_take_over(Frame *frame) {
    FrameObject *object = frame->object;
    bool lives_on = object->header.count > 1;
    if (lives_on) {
        object->back = object_of_caller(frame);
        object->frame = memcpy(&object->storage, frame, variables_end(frame));
        object->frame->previous = NULL;
        object->frame->flags = FRAME_FINISHED;
    } else {
        object->frame = NULL;
        frame->object = NULL;
    }
    release_object(object);
    return lives_on;
}

static bool has_finished(const FrameObject *object) {
    return object->frame == &object->storage;
}

static void frame_object_traverse(Value self, Visit visit, void *context) {
    const FrameObject *object = as_frame_object(self);
    if (has_finished(object)) frame_traverse(object->frame, visit, context);
}

static void clear_variables(Value self) {
    FrameObject *object = as_frame_object(self);
    if (!has_finished(object)) return;
    for (int index = 0; index < object->frame->routine->local_count; index++)
        replace_steal(&object->frame->registers[index], UNBOUND);
}

static void frame_object_clear(Value self) {
    clear_variables(self);
    if (has_finished(as_frame_object(self))) release(take(&frame_of_object(self)->namespace));
}

static void frame_object_destroy(Object *self) {
    FrameObject *object = (FrameObject *)self;
    if (has_finished(object)) {
        release(object->storage.namespace);
        frame_release_contents(&object->storage);
    }
    release(object->back);
    release(object->trace);
    release(object->extra_locals);
    release(object->displaced);
    collector_free(self);
}

static Value frame_repr(Value self) {
    const Frame *frame = frame_of_object(self);
    return str_printf("<frame at %p, file %R, line %d, code %S>", self, frame_code(frame)->filename,
                      frame_line(frame), frame_code(frame)->name);
}

static bool end_generator(Generator *generator) {
    if (generator->state == GENERATOR_SUSPENDED)
        return raise_error(RuntimeError, "cannot clear a suspended frame");
    OWNED Value held = retain_object(generator);
    generator_finalize(held);
    if (generator->state == GENERATOR_CREATED) generator_abandon(generator);
    return true;
}

static Value frame_clear(Value self, const Arg *args) {
    FrameObject *object = as_frame_object(self);
    if (!has_finished(object)) {
        Generator *generator = frame_generator(object->frame);
        if (!(object->frame->flags & FRAME_IN_GENERATOR) || generator->state >= GENERATOR_RUNNING)
            return raise_error(RuntimeError, "cannot clear an executing frame");
        if (!end_generator(generator)) return FAILURE;
    }
    clear_variables(self);
    release(take(&object->trace));
    release(take(&object->extra_locals));
    release(take(&object->displaced));
    return NONE;
}

static Value frame_get_back(Value self) {
    FrameObject *object = as_frame_object(self);
    return object->frame->previous ? frame_object(frame_caller(object->frame))
                                   : retain_or_none(object->back);
}

static Value frame_get_code(Value self) {
    return audit("object.__getattr__", "vs", self, "f_code")
               ? retain_object(frame_code(frame_of_object(self)))
               : FAILURE;
}

static Value frame_get_globals(Value self) {
    return retain_or_none(frame_of_object(self)->function->globals);
}

static Value frame_get_builtins(Value self) {
    return retain_or_none(frame_of_object(self)->function->builtins);
}

static Value frame_get_offset(Value self) {
    return small_int(frame_offset(frame_of_object(self)));
}

static Value frame_get_line(Value self) {
    int line = frame_line(frame_of_object(self));
    return line < 0 ? NONE : small_int(line);
}

static bool frame_set_line(Value self, Value line) {
    return frame_jump_to_line(frame_of_object(self), line);
}

static Value frame_get_trace(Value self) {
    return retain_or_none(as_frame_object(self)->trace);
}

static bool frame_set_trace(Value self, Value function) {
    replace(&as_frame_object(self)->trace, function == NONE ? NULL : function);
    return frame_request_events(frame_of_object(self));
}

static Value frame_get_trace_opcodes(Value self) {
    return bool_from(as_frame_object(self)->trace_opcodes);
}

static bool frame_set_trace_opcodes(Value self, Value wanted) {
    if (!wanted || !is_bool(wanted))
        return raise_error(TypeError, "attribute value type must be bool");
    as_frame_object(self)->trace_opcodes = wanted == TRUE;
    return frame_request_events(frame_of_object(self));
}

/* Whether an inlined comprehension is running in a module or a class body. */
static bool has_hidden_variables(const Frame *frame) {
    const Code *code = frame_code(frame);
    for (int index = 0; index < code->local_count; index++)
        if (as_bytes(code->local_kinds)->data[index] & LOCAL_HIDDEN &&
            frame_variable_peek(frame, index))
            return true;
    return false;
}

static bool keeps_locals_in_namespace(const Frame *frame) {
    return frame->namespace && !(frame_code(frame)->flags & CO_OPTIMIZED) &&
           !has_hidden_variables(frame);
}

static Value frame_get_locals(Value self) {
    Frame *frame = frame_of_object(self);
    if (keeps_locals_in_namespace(frame)) return retain(frame->namespace);
    return frame_locals_proxy(as_frame_object(self));
}

Value frame_locals(Frame *frame) {
    return keeps_locals_in_namespace(frame) ? retain(frame->namespace)
                                            : frame_variables_snapshot(frame);
}

static const NativeDef frame_methods[] = {
    {"clear()", frame_clear, "Drop the references that a finished frame holds."},
    {0},
};

static const PropertyDef frame_properties[] = {
    {"f_back", frame_get_back, NULL, "The frame of the caller, or None."},
    {"f_builtins", frame_get_builtins, NULL, "The built-in names that the frame sees."},
    {"f_code", frame_get_code, NULL, "The code that the frame runs."},
    {"f_globals", frame_get_globals, NULL, "The global names that the frame sees."},
    {"f_lasti", frame_get_offset, NULL, "The offset of the instruction that ran last."},
    {"f_lineno", frame_get_line, frame_set_line, "The line that is running."},
    {"f_trace", frame_get_trace, frame_set_trace, "The function that hears of its events."},
    {"f_trace_opcodes", frame_get_trace_opcodes, frame_set_trace_opcodes,
     "Whether each instruction is an event."},
    {"f_locals", frame_get_locals, NULL, "The frame's variables, as a mapping."},
    {0},
};

static const MemberDef frame_members[] = {

    {"f_trace_lines", offsetof(FrameObject, trace_lines), MEMBER_BOOL, true},

    {0},
};

DEFINE_TYPE(frame_type) = {
    TYPE_HEADER("frame"),
    .doc = "One call of a function, or one run of a module or class body.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(FrameObject),
    .references = FIELDS(FrameObject, back, displaced),
    .traverse = frame_object_traverse,
    .clear = frame_object_clear,
    .destroy = frame_object_destroy,
    .repr = frame_repr,
    .methods = frame_methods,
    .properties = frame_properties,
    .members = frame_members,
};
