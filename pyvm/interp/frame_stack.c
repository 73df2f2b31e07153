/* Each thread's stack of frames, in chunks that never move. */
#include "pyvm/interp/frame_stack.h"

#include <limits.h>
#include <stdlib.h>

#include "lib/base/reserve.h"
#include "pyvm/interp/frame_object.h"
#include "pyvm/interp/interpreter.h"
#include "pyvm/objects/api.h"

enum { CHUNK_SIZE = 64 * 1024 };

typedef struct StackChunk {
    struct StackChunk *below;
    struct StackChunk *spare; /* kept, so that a call at the boundary does not allocate each time */
    char *top_below;          /* where the stack stood in the chunk below */
    char *limit;
    char frames[];
} StackChunk;

static int recursion_limit = 1000;

/* No memory holds this many frames, and the count can still be raised for a while without overflow.
 */
static int calls_allowed(int limit) {
    return limit < INT_MAX / 2 ? limit : INT_MAX / 2;
}

static void free_chunks(StackChunk *chunk) {
    while (chunk) {
        StackChunk *spare = chunk->spare;
        free(chunk);
        chunk = spare;
    }
}

static bool enter_chunk(Thread *thread, size_t needed) {
    StackChunk *below = thread->chunk, *chunk = below ? take(&below->spare) : NULL;
    if (!chunk || (size_t)(chunk->limit - chunk->frames) < needed) {
        free_chunks(chunk);
        size_t size = needed > CHUNK_SIZE ? needed : CHUNK_SIZE;
        chunk = malloc(sizeof(StackChunk) + size + STACK_SLACK * sizeof(Value));
        if (!chunk) return raise_memory_error();
        *chunk = (StackChunk){.limit = chunk->frames + size};
    }
    chunk->below = below;
    chunk->top_below = thread->stack_top;
    thread->chunk = chunk;
    thread->stack_top = chunk->frames;
    thread->stack_limit = chunk->limit;
    return true;
}

static void leave_chunk(Thread *thread) {
    StackChunk *chunk = thread->chunk;
    free_chunks(take(&chunk->spare));
    chunk->below->spare = chunk;
    thread->chunk = chunk->below;
    thread->stack_top = chunk->top_below;
    thread->stack_limit = chunk->below->limit;
}

void *raise_recursion_limit(void) {
    raise_recursion_error("");
    return NULL;
}

Frame *frame_reserve(Value function) {
    Thread *thread = current_thread;
    Routine *routine = code_routine(as_function(function)->code);
    if (UNLIKELY(!routine)) return NULL;
    uint64_t flags = 0;
    if (UNLIKELY(!frame_fits(thread, routine))) {
        if (thread->calls_left <= 0) return raise_recursion_limit();
        if (thread->chunk) flags = FRAME_STARTS_CHUNK;
        if (!enter_chunk(thread, (size_t)routine->frame_size)) return NULL;
    }
    Frame *frame = frame_claim_steal(thread, routine, retain_object(function));
    frame->flags = flags;
    frame_unbind_from(frame, 0);
    if (UNLIKELY(!(routine->code->flags & CO_OPTIMIZED))) {
        /* The code of a module, even when called as a function, keeps its names in a mapping. */
        frame->namespace = retain(as_function(function)->globals);
        frame->flags |= FRAME_HAS_EXTRAS;
    }
    return frame;
}

void frame_pop(Frame *frame) {
    Thread *thread = current_thread;
    thread->calls_left++;
    if (UNLIKELY(frame->flags & FRAME_STARTS_CHUNK))
        leave_chunk(thread);
    else if (UNLIKELY(frame->flags & FRAME_ON_HEAP))
        reserve_free(frame);
    else
        thread->stack_top = (char *)frame;
}

void frame_dissolve(Frame *frame) {
    if (UNLIKELY(frame->object) && frame_object_take_over(frame)) return;
    release(frame->namespace);
    frame_release_contents(frame);
}

void frame_release_temporaries(Frame *frame) {
    const Routine *routine = frame->routine;
    for (int32_t slot = routine_site(routine, frame->step)->stack; slot >= 0;
         slot = routine->slots[slot].below)
        source_consume(frame, routine->slots[slot].source);
}

void frame_traverse(const Frame *frame, Visit visit, void *context) {
    const Routine *routine = frame->routine;
    visit(as_value(frame->function), context);
    visit(frame->namespace, context);
    for (int index = 0; index < routine->local_count; index++)
        visit(frame->registers[index], context);
    if (frame->flags & FRAME_FINISHED) return;
    visit(as_value(frame->object), context);
    for (int32_t slot = routine_site(routine, frame->step)->stack; slot >= 0;
         slot = routine->slots[slot].below)
        if (routine->slots[slot].source & SOURCE_OWNED)
            visit(*frame_place(frame, routine->slots[slot].source), context);
}

void interpreter_start_thread(Thread *thread) {
    thread->calls_left = calls_allowed(recursion_limit);
    thread->handling = &thread->base_handling;
}

void interpreter_end_thread(Thread *thread) {
    StackChunk *chunk = take(&thread->chunk);
    /* Frame objects may still point into the stack of a thread that was cut off by a fork. */
    if (!thread->frame) free_chunks(chunk);
    thread->stack_top = thread->stack_limit = NULL;
}

int interpreter_recursion_limit(void) {
    return recursion_limit;
}

bool interpreter_set_recursion_limit(int limit) {
    int depth = calls_allowed(recursion_limit) - current_thread->calls_left;
    if (depth >= limit)
        return raise_error(RecursionError,
                           "cannot set the recursion limit to %d at the recursion depth %d: the "
                           "limit is too low",
                           limit, depth);
    for (Thread *thread = all_threads; thread; thread = thread->next) {
        thread->calls_left += calls_allowed(limit) - calls_allowed(recursion_limit);
        /* Compiled code looks at the limit only as it starts, so it has to be left. */
        for (Frame *frame = thread_frame(thread); frame;)
            frame = frame_caller(frame);
    }
    recursion_limit = limit;
    return true;
}
