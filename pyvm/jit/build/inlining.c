/* Calls of Python functions whose code is known: inlined if that is small, and otherwise direct. */
#include <math.h>

#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/watch.h"

enum {
    MOST_CALLEE_STEPS = 100,
    ALWAYS_INLINED_STEPS = 12,
    MOST_INLINED_STEPS = 450,
    MOST_RECURSIVE_STEPS = 24,
    MOST_CALLEE_REGISTERS = 64,
    /* Each step costs time to compile, so a call that is seldom made gets fewer. */
    STEPS_FOR_FULL_HEAT = 200,
    /* The unit's own steps are rated before all of its loops have been reached, so generously. */
    OWN_HEAT_FACTOR = 8,
};

/* What a caller assumes of a result has no more general form. */
static bool ends_badly(const Step *step, const Observation *observation) {
    return (step->kind == STEP_YIELD || step->kind == STEP_RETURN) &&
           observation->failures > MOST_FAILURES;
}

/* How many of its steps would be built; -1 if the routine should not be inlined at all. */
static int inlined_size(const Routine *routine, uint64_t flags) {
    const Code *code = routine->code;
    if (!routine->profile || routine->profile->is_rejected || !(code->flags & CO_OPTIMIZED) ||
        (code->flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR) &&
         !(flags & FRAME_FEEDS)) ||
        place_register(routine->frame_size) > MOST_CALLEE_REGISTERS ||
        !observation_of(routine, routine->steps))
        return -1;
    int size = 0;
    uint32_t calls = observation_of(routine, routine->steps)->runs;
    EACH_ROUTINE_STEP (step, routine) {
        const Observation *observation = observation_of(routine, step);
        if (observation && is_interpreted(step, true, flags) && observation->runs > calls / 16)
            return -1;
        if (observation && ends_badly(step, observation)) return -1;
        size += observation != NULL;
    }
    return size;
}

static float heat_of_call(const Builder *builder) {
    const Context *context = builder->context;
    const Routine *routine = context->routine;
    float rate = step_rate(routine->profile, observed(builder));
    rate *= context->caller
                ? 1 / step_rate(routine->profile, observation_of(routine, routine->steps))
                : OWN_HEAT_FACTOR;
    return fminf(1, context->heat * rate) * builder->case_share;
}

bool is_worth_inlining(const Builder *builder, const Routine *routine, uint64_t flags) {
    int size = routine ? inlined_size(routine, flags) : -1, appearances = 0;
    for (const Context *context = builder->context; context; context = context->caller)
        appearances += context->routine == routine;
    if (size < 0 || size > MOST_CALLEE_STEPS || builder->context->depth >= MOST_INLINE_DEPTH)
        return false;
    if ((float)size > heat_of_call(builder) * STEPS_FOR_FULL_HEAT) return false;
    if (appearances > (size <= MOST_RECURSIVE_STEPS)) return false;
    return builder->inlined_steps + size <=
           (size <= ALWAYS_INLINED_STEPS ? 2 : 1) * MOST_INLINED_STEPS;
}

void hold_code(Builder *builder, Code *code) {
    Unit *unit = builder->unit;
    EACH(held, unit->codes) if (held == code) return;
    if (code == unit->routine->code) return;
    VECTOR_PUSH(&unit->arena, &unit->codes, code);
    retain_object(code);
}

/* NULL if nothing can be assumed of a constant function. */
static Code *code_of(Builder *builder, const PythonCall *call) {
    if (call->code) return call->code;
    Function *function = as_function(call->function->value);
    return depend_on_function(builder->unit, function) ? function->code : NULL;
}

static void build_inlined(Builder *builder, const PythonCall *call, Routine *routine,
                          Node **parameters) {
    float heat = heat_of_call(builder);
    if (call->reduction) pass_to_consumer(builder);
    if (!(call->flags & FRAME_OPERATES)) consume_sources(builder);
    Context *caller = builder->context;
    Context *callee = builder->context = context_new(builder, routine, call->flags);
    callee->heat = heat;
    callee->globals = routine->profile->globals;
    callee->builtins = routine->profile->builtins;
    for (int index = 0; index < routine->local_count; index++)
        variable_set(builder, callee->first_variable + index,
                     parameters[index] ? parameters[index] : constant(builder, UNBOUND));
    variable_set(builder, special_variable(callee, FUNCTION), call->function);
    variable_set(builder, special_variable(callee, INSTANCE),
                 call->instantiates ? parameters[0] : call->reduction);
    callee->reduction_kind = call->reduction_kind;
    builder->inlined_steps += inlined_size(routine, call->flags);
    int case_number = builder->case_number;
    build_from(builder, routine->steps);
    builder->case_number = case_number;
    builder->context = caller;
}

bool try_inline(Builder *builder, PythonCall call) {
    Code *code = code_of(builder, &call);
    Routine *routine = code ? code->routine : NULL;
    if (!is_worth_inlining(builder, routine, call.flags) ||
        !has_usable_namespaces(builder->unit, routine->profile) ||
        !guard_namespaces(builder, call.function, routine->profile))
        return false;
    Node **parameters = bind_arguments(builder, &call, code);
    if (!parameters) return false;
    hold_code(builder, code);
    build_inlined(builder, &call, routine, parameters);
    return true;
}

static bool try_direct_call(Builder *builder, PythonCall call) {
    Code *code = code_of(builder, &call);
    Routine *routine = code && code->flags & CO_OPTIMIZED ? code->routine : NULL;
    Node **parameters = routine ? bind_arguments(builder, &call, code) : NULL;
    if (!parameters) return false;
    hold_code(builder, code);
    if (!routine->call_entry) routine->call_entry = jit_enter;
    int count = code_parameter_count(code);
    Node *inputs[count + 1];
    inputs[0] = call.function;
    memcpy(inputs + 1, parameters, (size_t)count * sizeof(Node *));
    Callee callee = {&routine->call_entry,
                     RESUME_VALUE,
                     true,
                     1,
                     .consumes_array = true,
                     .is_indirect = !call.instantiates};
    if (call.instantiates) callee.function = jit_initialize;
    Node *result = call_out(builder, callee, count + 1, inputs);
    finish_with(builder, result);
    return true;
}

bool try_python_call(Builder *builder, PythonCall call) {
    return try_inline(builder, call) || try_direct_call(builder, call);
}

/* Returning */

void switch_to_caller(Builder *builder) {
    const Context *callee = builder->context;
    for (int variable = 0; variable < callee->variable_count; variable++)
        note_drop(builder, variable_get(builder->path, callee->first_variable + variable));
    builder->context = callee->caller;
    builder->state = NULL;
}

void return_to_caller(Builder *builder, Node *result) {
    Context *callee = builder->context;
    if (callee->flags & FRAME_FEEDS) return finish_reduction(builder);
    if (callee->flags & FRAME_INITIALIZES) {
        guard(builder, IF_EQUAL, result->kind == KIND_VIRTUAL ? result : tagged(builder, result),
              constant(builder, NONE));
        result = builder->path->values[special_variable(callee, INSTANCE)];
    } else if (callee->flags & FRAME_OPERATES &&
               !guard_special_result(builder, callee->caller->step, result)) {
        return leave(builder, RESUME_RETRY);
    }
    switch_to_caller(builder);
    (callee->flags & FRAME_OPERATES ? finish_special : finish_with)(builder, result);
    builder->context = callee;
}
