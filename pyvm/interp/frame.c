/* What can be asked of a frame. */
#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/tiers.h"
#include "pyvm/interp/tracing/watch.h"
#include "pyvm/objects/api.h"

static Frame *thawed(Frame **link) {
    if (*link && UNLIKELY((*link)->flags & FRAME_COMPILED)) *link = jit_thaw(*link);
    return *link;
}

Frame *thread_frame(const Thread *thread) {
    return thawed(&((Thread *)thread)->frame);
}

void leave_compiled_code(void) {
    thread_frame(current_thread);
}

Frame *frame_caller(Frame *frame) {
    return thawed(&frame->previous);
}

Code *frame_code(const Frame *frame) {
    return frame->routine->code;
}

int frame_offset(const Frame *frame) {
    if (frame->object && frame->object->final_offset >= 0) return 2 * frame->object->final_offset;
    return 2 * routine_site(frame->routine, frame->step)->offset;
}

int frame_line(const Frame *frame) {
    const Watch *watch = frame_watch(frame);
    if (watch) return watch->line;
    return code_line_at(frame_code(frame), frame_offset(frame));
}

void running_frames_traverse(Visit visit, void *context) {
    for (const Thread *thread = all_threads; thread; thread = thread->next) {
        for (Frame *frame = thread_frame(thread); frame; frame = frame_caller(frame)) {
            visit(as_value(frame->function), context);
            visit(frame->namespace, context);
            for (int index = 0; index < frame->routine->local_count; index++)
                visit(frame->registers[index], context);
        }
    }
}

Value current_globals_peek(void) {
    const Frame *frame = thread_frame(current_thread);
    return frame ? frame->function->globals : NULL;
}

Value current_builtins_peek(void) {
    const Frame *frame = thread_frame(current_thread);
    return frame ? frame->function->builtins : NULL;
}

static int find_class_cell(const Code *code) {
    for (int index = code->local_count - code->free_count; index < code->local_count; index++)
        if (tuple_peek(code->local_names, index) == NAME(__class__)) return index;
    return -1;
}

bool current_super_arguments_peek(Value *owner, Value *instance) {
    const Frame *frame = thread_frame(current_thread);
    if (!frame) return raise_error(RuntimeError, "super(): no current frame");
    if (!frame_code(frame)->argument_count)
        return raise_error(RuntimeError, "super(): no arguments");
    if (!(*instance = frame_variable_peek(frame, 0)))
        return raise_error(RuntimeError, "super(): arg[0] deleted");
    int cell = find_class_cell(frame_code(frame));
    if (cell < 0) return raise_error(RuntimeError, "super(): __class__ cell not found");
    if (!(*owner = frame_variable_peek(frame, cell)))
        return raise_error(RuntimeError, "super(): empty __class__ cell");
    return is_type(*owner) ||
           raise_error(RuntimeError, "super(): __class__ is not a type (%T)", *owner);
}
