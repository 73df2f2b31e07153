/* Catching what the runtime raises, as in `try: table[key]` with `except KeyError:`.
 *
 * The exception gets no traceback entry, which would need a frame object. The entry is owed
 * instead: it is part of the state, and is added if the frame is rebuilt. That happens before
 * anything can see the exception, because the code leaves if the handler does more with it than
 * match it, and asking for the exception that is being handled thaws the frame. */
#include "pyvm/interp/operations/operations.h"
#include "pyvm/jit/build/build.h"
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/helpers.h"

static bool applies(const Step *step, Operation operation) {
    return step->kind == STEP_APPLY && ((const ListStep *)step)->operation == operation;
}

/* Whether a step can run while the exception is still on the stack. */
static bool only_matches(const Step *step) {
    if (step->kind == STEP_MOVE) return !(step->target & TARGET_VARIABLE);
    return applies(step, operation_begin_handling) || applies(step, operation_match_exception) ||
           step->kind == STEP_LOAD_GLOBAL || step->kind == STEP_LOAD_NAME ||
           step->kind == STEP_LOAD_ATTRIBUTE || step->kind == STEP_BUILD_TUPLE ||
           step->kind == STEP_TEST_TRUTH;
}

bool would_expose(const Step *step, bool *is_on_stack) {
    if (!*is_on_stack) return false;
    *is_on_stack = step->kind != STEP_MOVE || step->target != TARGET_DISCARD;
    return !only_matches(step);
}

static const Catch *catch_at(const Routine *routine, const Step *step) {
    return routine->catch_count ? routine_catch(routine, routine_site(routine, step)) : NULL;
}

/* The first clause stands for all, since the code can still leave at the others. */
Step *compiled_handler(const Routine *routine, const Step *step) {
    const Catch *catch = catch_at(routine, step);
    if (!catch || catch->push_offset ||
        !site_suits_catch(routine, routine_site(routine, step), catch))
        return NULL;
    Step *handler = routine_step_at(routine, catch->position);
    bool is_on_stack = true;
    for (const Step *next = handler; is_on_stack; next = step_after(next))
        if (would_expose(next, &is_on_stack)) return NULL;
    return applies(handler, operation_begin_handling) ? handler : NULL;
}

bool owes_traceback(const Builder *builder, const Path *path) {
    return variable_get(path, special_variable(builder->context, OWED_EXCEPTION));
}

Path *without_lone_debtors(Builder *builder, Path *paths) {
    bool all_owe = true;
    for (const Path *path = paths; path; path = path->next)
        all_owe &= owes_traceback(builder, path);
    for (Path **link = &paths; !all_owe && *link;) {
        if (!owes_traceback(builder, *link)) {
            link = &(*link)->next;
            continue;
        }
        path_follow(builder, *link);
        *link = (*link)->next;
        leave(builder, RESUME_RUN);
    }
    return paths;
}

bool catches_here(const Builder *builder) {
    const Context *context = builder->context;
    return observed(builder)->raises && !owes_traceback(builder, builder->path) &&
           compiled_handler(context->routine, context->step);
}

static void cut_stack(Builder *builder, const Site *site, int depth) {
    const StackSlot *slots = builder->context->routine->slots;
    int height = site_height(builder->context->routine, site);
    for (int32_t slot = site->stack; height-- > depth; slot = slots[slot].below)
        consume_source(builder, slots[slot].source);
}

void catch_failure(Builder *builder) {
    const Context *context = builder->context;
    const Routine *routine = context->routine;
    const Site *site = routine_site(routine, context->step);
    const Catch *catch = routine_catch(routine, site);
    Path *is_shared = fork_path(builder, IF_NOT_EQUAL,
                                ask(builder, jit_can_catch, KIND_WORD, 0, NULL), word(builder, 0));
    Node *exception = ask(builder, jit_catch, KIND_VALUE, 0, NULL);
    exception->is_owned = true;
    cut_stack(builder, site, catch->depth);
    variable_set(builder, special_variable(context, OWED_EXCEPTION), exception);
    variable_set(builder, special_variable(context, OWED_OFFSET), word(builder, 2L * site->offset));
    assign(builder, register_place(routine->local_count + catch->depth), exception);
    go_to(builder, routine_step_at(routine, catch->position));
    path_follow(builder, is_shared);
    leave(builder, RESUME_VALUE);
}

static Node *owned_answer(Builder *builder, const void *function, Node *argument) {
    Node *answer = ask(builder, function, KIND_VALUE, NODES(argument));
    answer->is_owned = true;
    return answer;
}

static bool names_exception_classes(Value classes) {
    if (!has_type(classes, &tuple_type)) return is_exception_class(classes);
    for (ssize_t index = 0; index < tuple_length(classes); index++)
        if (!is_exception_class(tuple_peek(classes, index))) return false;
    return true;
}

Node *handle_in_line(Builder *builder, const ListStep *step) {
    const Context *context = builder->context;
    if (!owes_traceback(builder, builder->path) || !step->count) return NULL;
    Node *first = source_as_is(builder, step->items[0]);
    if (step->operation == operation_begin_handling)
        return owned_answer(builder, jit_begin_handling,
                            builder->path->values[special_variable(context, OWED_EXCEPTION)]);
    if (step->operation == operation_end_handling) {
        note_drop(builder, owned_answer(builder, jit_end_handling, tagged(builder, first)));
        variable_set(builder, special_variable(context, OWED_EXCEPTION), NULL);
        variable_set(builder, special_variable(context, OWED_OFFSET), NULL);
        return constant(builder, NONE);
    }
    if (step->operation != operation_match_exception) return NULL;
    Node *classes = source_as_is(builder, step->items[1]);
    if (!is_constant(classes) || !classes->type || !names_exception_classes(classes->value))
        return NULL;
    Node *matches =
        ask(builder, jit_exception_matches, KIND_WORD, NODES(tagged(builder, first), classes));
    return choose(builder, IF_NOT_EQUAL, matches, word(builder, 0), constant(builder, TRUE),
                  constant(builder, FALSE));
}
