/* Setting f_lineno. A frame can go to any line whose stack is the bottom of its own, so each
 * instruction's stack is first worked out, as far as it matters what kind of thing a slot holds. */
#include "pyvm/interp/tracing/watch.h"
#include "pyvm/objects/api.h"

typedef enum { HOLDS_VALUE, HOLDS_ITERATOR, HOLDS_EXCEPTION, HOLDS_NULL, HOLDS_OFFSET } Holding;

/* A stack, from its top. Stacks share what lies beneath. */
typedef struct Held {
    Holding holding;
    const struct Held *below;
} Held;

typedef struct Survey {
    Arena arena;
    const Monitors *monitors;
    const Held **stacks; /* by index; NULL until reached */
    VECTOR(const Watch *) pending;
} Survey;

static const Held bottom = {HOLDS_VALUE, &bottom};

static const Held *push(Survey *survey, const Held *stack, Holding holding) {
    return arena_copy(&survey->arena, &(Held){holding, stack}, sizeof(Held));
}

static const Held *pop(const Held *stack, int64_t count) {
    for (; count > 0; count--)
        stack = stack->below;
    return stack;
}

/* The stack with the slot at `distance` from the top, where 0 is the top, holding something else.
 */
static const Held *replace_slot(Survey *survey, const Held *stack, uint32_t distance,
                                Holding holding) {
    Held *copies = ARENA_ARRAY(&survey->arena, Held, distance + 1);
    for (uint32_t i = 0; i <= distance; i++, stack = stack->below)
        copies[i] =
            i < distance ? (Held){stack->holding, &copies[i + 1]} : (Held){holding, stack->below};
    return copies;
}

static const Held *stack_after(Survey *survey, const Watch *watch, const Held *stack, int depth) {
    uint32_t argument = watch->argument;
    switch (watch->opcode) {
    case OP_GET_ITER:
    case OP_GET_AITER: return push(survey, stack->below, HOLDS_ITERATOR);
    case OP_PUSH_EXC_INFO: return push(survey, stack, HOLDS_EXCEPTION);
    case OP_PUSH_NULL: return push(survey, stack, HOLDS_NULL);
    case OP_COPY: return push(survey, stack, pop(stack, argument - 1)->holding);
    case OP_SWAP:
        return push(survey, replace_slot(survey, stack, argument - 1, stack->holding)->below,
                    pop(stack, argument - 1)->holding);
    case OP_LOAD_ATTR: stack = stack->below; __attribute__((fallthrough));
    case OP_LOAD_GLOBAL:
        stack = push(survey, stack, HOLDS_VALUE);
        return argument & 1 ? push(survey, stack, HOLDS_NULL) : stack;
    default:
        for (int grown = watch->depth; grown < depth; grown++)
            stack = push(survey, stack, HOLDS_VALUE);
        return pop(stack, watch->depth - depth);
    }
}

static void reach(Survey *survey, const Watch *watch, const Held *stack) {
    survey->stacks[watch->index] = stack;
    VECTOR_PUSH(&survey->arena, &survey->pending, watch);
}

static void follow(Survey *survey, const Watch *from, int32_t index) {
    const Watch *to = survey->monitors->watches[index];
    if (!survey->stacks[index])
        reach(survey, to, stack_after(survey, from, survey->stacks[from->index], to->depth));
}

static void follow_exception(Survey *survey, const Watch *from) {
    const Routine *routine = survey->monitors->routine;
    const Catch *catch = routine_catch(routine, &(Site){.offset = from->offset});
    const Watch *handler = catch ? (Watch *)routine_step_at(routine, catch->position) : NULL;
    if (!handler || survey->stacks[handler->index] || from->depth < catch->depth) return;
    const Held *stack = pop(survey->stacks[from->index], from->depth - catch->depth);
    if (catch->push_offset) stack = push(survey, stack, HOLDS_OFFSET);
    reach(survey, handler, push(survey, stack, HOLDS_EXCEPTION));
}

static void survey_stacks(void *context) {
    Survey *survey = context;
    survey->stacks =
        ARENA_ARRAY(&survey->arena, const Held *, (size_t)survey->monitors->watch_count);
    reach(survey, survey->monitors->watches[0], &bottom);
    for (size_t next = 0; next < survey->pending.count; next++) {
        const Watch *watch = survey->pending.items[next];
        if (opcode_falls_through(watch->opcode)) follow(survey, watch, watch->index + 1);
        if (watch->destination >= 0) follow(survey, watch, watch->destination);
        follow_exception(survey, watch);
    }
}

static bool can_become(const Survey *survey, const Watch *from, const Watch *to) {
    if (to->depth > from->depth) return false;
    const Held *have = pop(survey->stacks[from->index], from->depth - to->depth);
    for (const Held *need = survey->stacks[to->index]; need != &bottom; need = need->below) {
        bool fits = have->holding == need->holding || need->holding == HOLDS_NULL ||
                    (need->holding == HOLDS_VALUE && have->holding != HOLDS_NULL);
        if (!fits) return false;
        have = have->below;
    }
    return true;
}

static const char *obstacle(const Held *stack) {
    if (!stack) return "can't jump into an exception handler, or code may be unreachable";
    switch (stack->holding) {
    case HOLDS_EXCEPTION: return "can't jump into an 'except' block as there's no exception";
    case HOLDS_OFFSET: return "can't jump into a re-raising block as there's no location";
    case HOLDS_ITERATOR: return "can't jump into the body of a for loop";
    default: return "incompatible stacks";
    }
}

/* The first line at or after `wanted` that has code, or -1. */
static int nearest_line(const Monitors *monitors, int64_t wanted) {
    int nearest = -1;
    for (int32_t i = 0; i < monitors->watch_count; i++) {
        int line = monitors->watches[i] ? monitors->watches[i]->line : -1;
        if (line >= wanted && (nearest < 0 || line < nearest)) nearest = line;
    }
    return nearest;
}

/* Of the places where the line starts, the first that keeps the most of the stack. */
static Watch *choose_target(const Survey *survey, const Watch *from, int line) {
    const char *problem = "cannot find bytecode for specified line";
    Watch *best = NULL;
    int previous_line = -1;
    for (int32_t i = 0; i < survey->monitors->watch_count; i++) {
        Watch *watch = survey->monitors->watches[i];
        if (!watch || watch->line < 0) continue;
        bool starts_line = watch->line == line && previous_line != line;
        previous_line = watch->line;
        /* CALL_KW counts on the instruction before it for its tuple of names. */
        if (!starts_line || watch->is_silent || watch->opcode == OP_CALL_KW) continue;
        if (!survey->stacks[i] || !can_become(survey, from, watch))
            problem = obstacle(survey->stacks[i]);
        else if (!best || watch->depth > best->depth)
            best = watch;
    }
    return best ? best : raise_error(ValueError, "%s", problem);
}

/* The compiler has left out the checks that the skipped assignments made needless. */
static bool bind_all_variables(Frame *frame) {
    int unbound = 0;
    for (int i = 0; i < frame->routine->local_count; i++)
        unbound += frame->registers[i] == UNBOUND;
    if (unbound &&
        !warn(RuntimeWarning, 0, "assigning None to %d unbound local%s", unbound, plural(unbound)))
        return false;
    for (int i = 0; i < frame->routine->local_count; i++)
        if (frame->registers[i] == UNBOUND) frame->registers[i] = NONE;
    return true;
}

static void move_frame(Frame *frame, const Watch *from, const Held *stack, Watch *to) {
    for (int depth = from->depth; depth > to->depth; depth--, stack = stack->below) {
        Value *slot = &frame_stack_slots(frame)[depth - 1];
        if (stack->holding == HOLDS_EXCEPTION)
            replace(&current_thread->handling->exception, is_exception(*slot) ? *slot : NULL);
        replace_steal(slot, NONE);
    }
    frame->step = &to->step;
    frame->last_line = to->line;
}

static const char *refusal(const Frame *frame) {
    const Event *event = monitor_current_event();
    if (!event || event->frame != frame) return "f_lineno can only be set in a trace function";
    switch (event->kind) {
    case EVENT_PY_RESUME:
    case EVENT_PY_YIELD:
    case EVENT_JUMP:
    case EVENT_BRANCH:
    case EVENT_LINE: return NULL;
    case EVENT_PY_START: return "can't jump from the 'call' trace event of a new frame";
    case EVENT_CALL:
    case EVENT_C_RETURN: return "can't jump during a call";
    default: return "can only jump from a 'line' trace event";
    }
}

static bool jump(Frame *frame, Survey *survey, int line) {
    const Watch *from = (Watch *)frame->step;
    if (!arena_try(&survey->arena, survey_stacks, survey)) return raise_memory_error();
    if (!survey->stacks[from->index])
        return raise_error(ValueError, "can't jump from unreachable code");
    Watch *to = choose_target(survey, from, line);
    if (!to || !bind_all_variables(frame)) return false;
    if (from->opcode == OP_YIELD_VALUE && monitor_current_event()->kind == EVENT_PY_YIELD)
        frame->jump_line = line;
    else
        move_frame(frame, from, survey->stacks[from->index], to);
    return true;
}

static bool survey_and_jump(Frame *frame, int line) {
    Survey survey = {.monitors = frame_code(frame)->monitors};
    frame->jump_line = 0;
    bool succeeded = jump(frame, &survey, line);
    arena_free(&survey.arena);
    return succeeded;
}

bool frame_finish_jump(Frame *frame) {
    return survey_and_jump(frame, frame->jump_line);
}

bool frame_jump_to_line(Frame *frame, Value value) {
    int64_t wanted;
    if (!value) return raise_error(AttributeError, "cannot delete attribute");
    if (!is_exact_int(value)) return raise_error(ValueError, "lineno must be an integer");
    if (refusal(frame)) return raise_error(ValueError, "%s", refusal(frame));
    if (!int_fits_int64(value, &wanted) || wanted != (int)wanted)
        return raise_error(ValueError, "lineno out of range");
    const Code *code = frame_code(frame);
    int line = nearest_line(code->monitors, wanted);
    if (wanted < code->first_line || line < 0)
        return raise_error(ValueError, "line %d comes %s the current code block", (int)wanted,
                           wanted < code->first_line ? "before" : "after");
    return survey_and_jump(frame, line);
}
