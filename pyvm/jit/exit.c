/* Leaving compiled code: rebuilding the interpreter's frames, and carrying on in them.
 *
 * That happens at a failed guard or call, or while a call is still running, if something looks at
 * the frame or changes what the code assumed. The call is then made to return to `jit_resume`. */
#include <stdlib.h>

#include "lib/base/reserve.h"
#include "pyvm/interp/frame_stack.h"
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/interp/traceback.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/profile.h"
#include "pyvm/jit/tiers.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/memory/vital.h"
#include "pyvm/objects/exceptions/owed.h"

/* What is left to do once the frames stand. */
typedef struct Resumption {
    Frame *top;
    Resume resume;
    bool was_called; /* by way of its CallEntry */
    int count;
    Value references[]; /* to release */
} Resumption;

typedef struct Rebuilding {
    const Exit *exit;
    const uint64_t *words; /* by recipe */
    void **holders;
} Rebuilding;

/* Half-built frames cannot raise MemoryError, so rebuilding has reserves to draw on. */
static void *must_have(void *block) {
    if (!block) die_for_lack_of_memory();
    return block;
}

/* Without a branch, since no pattern in a table could be predicted. */
static void read_words(const Activation *activation, const Exit *exit, uint64_t *words) {
    const uint64_t *const bases[] = {
        [IN_REGISTER] = activation->registers,
        [IN_SLOT] = (const uint64_t *)activation,
        [IN_FRAME] = (const uint64_t *)activation->frame,
        [IN_CODE] = activation->unit->constants.items,
        [NOWHERE] = (const uint64_t *)exit->holders, /* any word will do */
    };
    for (int index = 0; index < exit->recipe_count; index++)
        words[index] = bases[exit->recipes[index].where][exit->recipes[index].number];
}

static Value make_value(Rebuilding *rebuilding, int index);

/* Virtual ints are made on demand, from their two fields. */
static Value evaluate_int(Rebuilding *rebuilding, int holder) {
    OWNED Value left = NULL, right = NULL;
    for (int index = 0; index < rebuilding->exit->recipe_count; index++) {
        Recipe recipe = rebuilding->exit->recipes[index];
        if (recipe.holder == holder)
            *(recipe.offset ? &right : &left) = make_value(rebuilding, index);
    }
    return value_binary(rebuilding->exit->holders[holder].flags, left, right);
}

static Value make_value(Rebuilding *rebuilding, int index) {
    Recipe recipe = rebuilding->exit->recipes[index];
    uint64_t word = rebuilding->words[index];
    double real;
    memcpy(&real, &word, sizeof real);
    Value value;
    switch (recipe.kind) {
    case KIND_WORD: return value_from_bits(word);
    case KIND_FLOAT: value = float_from(real); break;
    case KIND_UNSIGNED: value = int_from_unsigned(word); break;
    case KIND_VIRTUAL:
        value = rebuilding->exit->holders[recipe.number].type == &int_type
                    ? evaluate_int(rebuilding, recipe.number)
                    : retain_object(rebuilding->holders[recipe.number]);
        break;
    default: return retain(value_from_bits(word));
    }
    return must_have(value);
}

static Frame *make_inlined_frame(const ExitHolder *holder, Frame *caller) {
    Frame *frame = must_have(reserve_allocate((size_t)holder->routine->frame_size));
    *frame = (Frame){
        .previous = caller, .routine = holder->routine, .flags = holder->flags | FRAME_ON_HEAP};
    retain_object(holder->routine->code);
    return frame;
}

static void *make_object(const ExitHolder *holder) {
    Type *type = holder->type;
    if (type == &int_type) return NULL;
    if (type == &list_type) return must_have(list_new(0));
    if (type == &dict_type) return must_have(dict_new());
    Object *object = type->flags & TYPE_COLLECTED ? collector_allocate(holder->size)
                                                  : memory_allocate(holder->size);
    memset(must_have(object), 0, holder->size);
    *object = (Object){1, type};
    if (type->flags & TYPE_HEAP) retain_object(type);
    return object;
}

/* Gives a frame that a CallEntry pushed the rest of what frames have. */
static void complete_frame(Frame *frame) {
    retain_object(frame->function);
    retain_object(frame->routine->code);
    frame->object = NULL;
    frame->namespace = NULL;
}

static void make_holders(Rebuilding *rebuilding, Frame *root) {
    const Exit *exit = rebuilding->exit;
    for (int index = 0; index < exit->frame_count; index++) {
        Frame *frame =
            index ? make_inlined_frame(&exit->holders[index], rebuilding->holders[index - 1])
                  : root;
        frame->step = exit->holders[index].step;
        frame_unbind_from(frame, 0);
        rebuilding->holders[index] = frame;
    }
    for (int index = exit->frame_count; index < exit->holder_count; index++)
        rebuilding->holders[index] = make_object(&exit->holders[index]);
}

static void fill_place(Rebuilding *rebuilding, int index) {
    Recipe recipe = rebuilding->exit->recipes[index];
    Value holder = rebuilding->holders[recipe.holder];
    const Type *type = recipe.holder < rebuilding->exit->frame_count
                           ? NULL
                           : rebuilding->exit->holders[recipe.holder].type;
    if (type == &int_type || (type == &dict_type && recipe.offset % sizeof(DictEntry) == 0)) return;
    Value value = make_value(rebuilding, index);
    bool is_stored = true;
    if (type == &list_type)
        is_stored = list_append_steal(holder, value);
    else if (type == &dict_type)
        is_stored = dict_set_steal(holder, value_from_bits(rebuilding->words[index - 1]), value);
    else
        *(Value *)((char *)holder + recipe.offset) = value;
    if (!is_stored) die_for_lack_of_memory();
}

/* The offset's recipe follows the exception's. */
static void add_owed_entry(const Rebuilding *rebuilding, int index) {
    owed_tracebacks--;
    error_restore_steal(retain(value_from_bits(rebuilding->words[index])));
    traceback_add_at(rebuilding->holders[rebuilding->exit->recipes[index].holder],
                     (int)rebuilding->words[index + 1]);
    error_clear();
}

static Resumption *rebuild(Activation *activation, const Exit *exit, Thread *thread) {
    uint64_t words[exit->recipe_count + 1];
    void *holders[exit->holder_count];
    read_words(activation, exit, words);
    Resumption *resumption = must_have(reserve_allocate(sizeof(Resumption) + sizeof words));
    Rebuilding rebuilding = {exit, words, holders};
    Value pending = error_take();
    vital_begin();
    make_holders(&rebuilding, activation->frame);
    *resumption = (Resumption){holders[exit->frame_count - 1], exit->resume,
                               activation->frame->flags & FRAME_BARE};
    if (resumption->was_called) complete_frame(activation->frame);
    for (int index = 0; index < exit->recipe_count; index++) {
        Recipe recipe = exit->recipes[index];
        Value word = value_from_bits(words[index]);
        if (recipe.is_plain)
            *(Value *)((char *)holders[recipe.holder] + recipe.offset) = retain(word);
        else if (recipe.holder < 0)
            resumption->references[resumption->count++] =
                recipe.holder == HELD_BY_CODE ? word : retain(word);
        else if (recipe.offset == PLACE_OF_OWED_EXCEPTION)
            add_owed_entry(&rebuilding, index);
        else if (recipe.offset != PLACE_OF_OWED_OFFSET)
            fill_place(&rebuilding, index);
    }
    for (int index = exit->frame_count; index < exit->holder_count; index++)
        release_object(holders[index]);
    vital_end();
    error_restore_steal(pending);
    thread->calls_left -= exit->frame_count - 1 - exit->counted_frames;
    activation->frame->flags &= ~(uint64_t)(FRAME_COMPILED | FRAME_BARE);
    return resumption;
}

static Step *finish_call(Frame *frame, Step *step, Resume resume, uint64_t result) {
    Value value = value_from_bits(result);
    switch (resume) {
    case RESUME_EFFECT: return (uint8_t)result ? step_after(step) : &failure_step;
    case RESUME_TRUTH: return finish_test(frame, step, (int32_t)result);
    case RESUME_METHOD: *frame_place(frame, step->right) = UNBOUND; break;
    case RESUME_NEXT:
        if (value != UNBOUND) break;
        if (step->kind == STEP_SEND) produce(frame, step, jit_take_returned());
        return step_destination(step);
    case RESUME_UNPACK: return finish_unpack_steal(frame, step, value);
    default: break;
    }
    return produce(frame, step, value);
}

/* The reserve has supplied what compiled code could not allocate, so the step may not fail again.
 * The program has to hear of it before that is used up too. */
static COLD void raise_memory_error_soon(void) {
    if (!current_thread->async_exception)
        current_thread->async_exception = retain_object(MemoryError);
    safe_point_request(SAFE_POINT_SIGNAL);
}

static void *carry_on(Resumption *resumption, uint64_t result) {
    Resumption plan = *resumption;
    Frame *frame = plan.top;
    if (plan.resume == RESUME_RETRY) {
        if (error_matches(MemoryError)) raise_memory_error_soon();
        error_clear();
    }
    for (int index = 0; index < plan.count; index++)
        release(resumption->references[index]);
    reserve_free(resumption);
    Step *next = plan.resume < RESUME_RUN    ? profile_run(frame, frame->step)
                 : plan.resume == RESUME_RUN ? STEP_INFO[frame->step->kind].run(frame, frame->step)
                                             : finish_call(frame, frame->step, plan.resume, result);
    return plan.was_called ? (void *)interpreter_run(next) : next;
}

void *jit_leave(Activation *activation, Exit *exit) {
    Resumption *resumption = rebuild(activation, exit, current_thread);
    current_thread->frame = resumption->top;
    bool returns_int = exit->resume == RESUME_TRUTH;
    report_exit(exit);
    tiers_note_exit(activation->unit, exit);
    return carry_on(resumption, returns_int ? (uint64_t)-1 : 0);
}

void *jit_resume(Activation *activation, uint64_t result) {
    current_thread->frame = activation->resumption->top;
    tiers_note_thaw(activation->frame);
    return carry_on(activation->resumption, result);
}

Frame *jit_thaw(Frame *frame) {
    Activation *activation = frame->activation;
    uint8_t **return_address = machine_return_address(activation);
    const Exit *exit = exit_of_running_call(activation->unit, *return_address);
    activation->resumption = rebuild(activation, exit, activation->thread);
    *return_address = machine_resume_point;
    report_thaw(exit);
    return activation->resumption->top;
}

void unit_evacuate(const Unit *unit) {
    for (Thread *thread = all_threads; thread; thread = thread->next)
        for (Frame **link = &thread->frame; *link; link = &(*link)->previous)
            if ((*link)->flags & FRAME_COMPILED &&
                ((Activation *)(*link)->activation)->unit == unit)
                *link = jit_thaw(*link);
}

static bool owes_entry(Activation *activation) {
    const Exit *exit = exit_of_running_call(activation->unit, *machine_return_address(activation));
    for (int index = 0; exit && index < exit->recipe_count; index++)
        if (exit->recipes[index].offset == PLACE_OF_OWED_EXCEPTION) return true;
    return false;
}

/* Running out of memory while rebuilding comes back here, and must not start again. */
void jit_thaw_debtors(void) {
    for (Thread *thread = all_threads; thread && !vital_depth; thread = thread->next)
        for (Frame **link = &thread->frame; *link && owed_tracebacks; link = &(*link)->previous)
            if ((*link)->flags & FRAME_COMPILED && owes_entry((*link)->activation))
                *link = jit_thaw(*link);
}
