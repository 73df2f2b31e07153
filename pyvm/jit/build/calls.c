/* Calls: inlined where the callee is small and known, and otherwise as direct as they can be. */
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/watch.h"
#include "pyvm/objects/core/classes/class.h"

enum {
    MOST_INLINE_DEPTH = 6,
    MOST_CALLEE_STEPS = 100,
    ALWAYS_INLINED_STEPS = 12,
    MOST_INLINED_STEPS = 450,
    MOST_RECURSIVE_STEPS = 24,
    MOST_CALLEE_REGISTERS = 64,
};

/* How many of its steps would be built; -1 if the routine should not be inlined at all. */
static int inlined_size(const Routine *routine) {
    const Code *code = routine->code;
    if (!routine->profile || routine->profile->is_rejected || !(code->flags & CO_OPTIMIZED) ||
        code->flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR | CO_VARKEYWORDS) ||
        place_register(routine->frame_size) > MOST_CALLEE_REGISTERS ||
        !observation_of(routine, routine->steps))
        return -1;
    int size = 0;
    uint32_t calls = observation_of(routine, routine->steps)->runs;
    EACH_STEP (step, routine) {
        const Observation *observation = observation_of(routine, step);
        if (observation && is_interpreted(step, true) && observation->runs > calls / 16) return -1;
        size += observation != NULL;
    }
    return size;
}

static bool is_worth_inlining(Builder *builder, const Routine *routine) {
    int size = routine ? inlined_size(routine) : -1, appearances = 0;
    for (const Context *context = builder->context; context; context = context->caller)
        appearances += context->routine == routine;
    if (size < 0 || size > MOST_CALLEE_STEPS || builder->context->depth >= MOST_INLINE_DEPTH)
        return false;
    if (appearances > (size <= MOST_RECURSIVE_STEPS)) return false;
    return builder->inlined_steps + size <=
           (size <= ALWAYS_INLINED_STEPS ? 2 : 1) * MOST_INLINED_STEPS;
}

static Node *default_for(Builder *builder, const InlineCall *call, const Code *code,
                         int parameter) {
    if (!is_constant(call->function)) return NULL;
    const Function *function = as_function(call->function->value);
    if (parameter < code->argument_count) {
        ssize_t index = parameter - code->argument_count +
                        (function->defaults ? tuple_length(function->defaults) : 0);
        return index >= 0 ? constant(builder, tuple_peek(function->defaults, index)) : NULL;
    }
    Value defaults = function->keyword_defaults, name = tuple_peek(code->local_names, parameter);
    Value value = defaults && depend_on_name(builder->unit, defaults, name)
                      ? dict_peek_name(defaults, name)
                      : NULL;
    return value ? constant(builder, value) : NULL;
}

static bool bind_keyword(const Code *code, Node **parameters, Value name, Node *value) {
    for (int index = code->positional_only_count;
         index < code->argument_count + code->keyword_only_count; index++) {
        if (tuple_peek(code->local_names, index) != name || parameters[index]) continue;
        parameters[index] = value;
        return true;
    }
    return false;
}

/* Fills in the named parameters from `first` on. False if the call would raise. */
static bool bind(Builder *builder, const InlineCall *call, const Code *code, int first,
                 Node **parameters) {
    int keywords = call->keywords ? (int)tuple_length(call->keywords) : 0,
        positional = call->count - keywords;
    if (first > code->argument_count ||
        (first + positional > code->argument_count && !(code->flags & CO_VARARGS)))
        return false;
    for (int index = 0; index < positional && first + index < code->argument_count; index++)
        parameters[first + index] = call->arguments[index];
    for (int index = 0; index < keywords; index++)
        if (!bind_keyword(code, parameters, tuple_peek(call->keywords, index),
                          call->arguments[positional + index]))
            return false;
    for (int index = first; index < code->argument_count + code->keyword_only_count; index++)
        if (!parameters[index] && !(parameters[index] = default_for(builder, call, code, index)))
            return false;
    if (!(code->flags & CO_VARARGS)) return true;
    int taken = code->argument_count - first, extra = positional > taken ? positional - taken : 0;
    return (parameters[code->argument_count + code->keyword_only_count] =
                tuple_make(builder, extra, call->arguments + taken));
}

static Node *instance_make(Builder *builder, Type *class) {
    size_t size = round_to_word(class->size) + type_extra_size(class);
    int count = (int)((size - sizeof(Object)) / sizeof(Value));
    Node **fields = ARENA_ARRAY(arena_of(builder), Node *, (size_t)count + 1);
    if (class->attributes_offset)
        fields[(class->attributes_offset - sizeof(Object)) / sizeof(Value)] =
            pointer(builder, class->root_shape);
    if (class->finalize && !site_escapes(builder)) set_mark(builder, site_key(builder), true);
    return object_make(builder, class, size, count, fields);
}

static bool has_its_namespaces(Builder *builder, Node *function, const Profile *profile) {
    if (!has_usable_namespaces(builder->unit, profile)) return false;
    if (!is_constant(function)) {
        guard_namespaces(builder, function, profile);
        return true;
    }
    Function *known = as_function(function->value);
    return known->globals == profile->globals && known->builtins == profile->builtins &&
           depend_on_function(builder->unit, known);
}

static void hold_code(Builder *builder, Code *code) {
    Unit *unit = builder->unit;
    EACH(held, unit->codes) if (held == code) return;
    if (code == unit->routine->code) return;
    VECTOR_PUSH(&unit->arena, &unit->codes, code);
    retain_object(code);
}

static void build_inlined(Builder *builder, const InlineCall *call, Routine *routine,
                          Node **parameters) {
    if (!(call->flags & FRAME_OPERATES)) consume_sources(builder);
    Context *caller = builder->context;
    Context *callee = builder->context = context_new(builder, routine, call->flags);
    callee->globals = routine->profile->globals;
    callee->builtins = routine->profile->builtins;
    for (int index = 0; index < routine->local_count; index++)
        variable_set(builder, callee->first_variable + index,
                     parameters[index] ? parameters[index] : constant(builder, UNBOUND));
    variable_set(builder, function_variable(callee), call->function);
    if (call->instantiates) variable_set(builder, instance_variable(callee), parameters[0]);
    builder->inlined_steps += inlined_size(routine);
    int case_number = builder->case_number;
    build_from(builder, routine->steps);
    builder->case_number = case_number;
    builder->context = caller;
}

bool try_inline(Builder *builder, InlineCall call) {
    Code *code = call.code ? call.code : as_function(call.function->value)->code;
    Routine *routine = code->routine;
    if (!is_worth_inlining(builder, routine) ||
        !has_its_namespaces(builder, call.function, routine->profile))
        return false;
    Node **parameters = ARENA_ARRAY(arena_of(builder), Node *, (size_t)routine->local_count + 1);
    if (call.instantiates) parameters[0] = call.function;
    if (!bind(builder, &call, code, call.instantiates != NULL, parameters)) return false;
    if (call.instantiates) parameters[0] = instance_make(builder, call.instantiates);
    hold_code(builder, code);
    build_inlined(builder, &call, routine, parameters);
    return true;
}

static void call_positionally(Builder *builder, Node *callee, int count, Node **arguments) {
    Node *inputs[MOST_CALL_ARGUMENTS + 1] = {callee};
    memcpy(inputs + 1, arguments, (size_t)count * sizeof(Node *));
    Node *result = call_out(
        builder, (Callee){jit_calls[count], RESUME_VALUE, .consumes = true, .runs_frame = true},
        count + 1, inputs);
    finish_with(builder, result);
}

void call_function(Builder *builder, Value function, int count, Node **arguments) {
    Node *callee = constant(builder, function);
    if (!try_inline(builder, (InlineCall){callee, NULL, arguments, count}))
        call_positionally(builder, callee, count, arguments);
}

Node *method_make(Builder *builder, Node *function, Node *self) {
    return object_make(builder, &method_type, sizeof(Method), NODES(function, self));
}

/* The CALL step */

/* Its arguments, with the first one if it has that. `count` is -1 if that is not known. */
static InlineCall arguments_of(Builder *builder) {
    const ListStep *step = (ListStep *)builder->context->step;
    Node **items = item_nodes(builder, step, 2), *unbound = constant(builder, UNBOUND);
    Node *self = items[1] = step->step.right ? source_node(builder, step->step.right) : unbound;
    InlineCall call = {source_node(builder, step->step.left), NULL, items + 2, step->count,
                       step->keywords};
    int is_absent = self->kind < KIND_ATOM ? 0 : decide(builder, IF_EQUAL, self, unbound);
    unsigned seen = observed(builder)->right;
    if (is_absent < 0 && !is_unpredictable(builder) &&
        (seen == SEEN_ABSENT || !(seen & SEEN_ABSENT))) {
        is_absent = seen == SEEN_ABSENT;
        guard(builder, is_absent ? IF_EQUAL : IF_NOT_EQUAL, self, unbound);
    }
    if (is_absent == 0) call.arguments--, call.count++;
    if (is_absent < 0) call.count = -1;
    return call;
}

static void call_generally(Builder *builder) {
    const ListStep *step = (ListStep *)builder->context->step;
    InlineCall call = arguments_of(builder);
    if (!call.keywords && call.count >= 0 && call.count <= MOST_CALL_ARGUMENTS)
        return call_positionally(builder, call.function, call.count, call.arguments);
    Node **items = item_nodes(builder, step, 3);
    items[0] = pointer(builder, step);
    items[1] = call.function;
    items[2] =
        step->step.right ? source_node(builder, step->step.right) : constant(builder, UNBOUND);
    finish_by(builder, (Callee){jit_call, RESUME_VALUE, true, 1, .runs_frame = true},
              step->count + 3, items);
}

static bool try_class(Builder *builder, InlineCall call, Type *class) {
    if (class->header.type->call != type_type.call || !(class->flags & TYPE_HEAP) ||
        class->native_base != &object_type || !(class->flags & TYPE_COLLECTED) ||
        !depend_on_type(builder->unit, class) || !type_has_plain_new(class) ||
        class->size + type_extra_size(class) > POOL_SMALL_LIMIT)
        return false;
    Value initializer = type_lookup_peek(class, NAME(__init__));
    if (!initializer || !is_function(initializer)) return false;
    call.function = constant(builder, initializer);
    call.instantiates = class;
    call.flags = FRAME_INITIALIZES;
    return try_inline(builder, call);
}

/* `arguments` are those of the step alone. */
static void call_native(Builder *builder, Native *native, Node *self, Node **arguments) {
    const ListStep *step = (ListStep *)builder->context->step;
    bool is_direct = !step->keywords && step->count == native->direct_count;
    Node *leading[] = {pointer(builder, native), self, pointer(builder, step)};
    int count = is_direct ? 1 : (int)COUNT_OF(leading);
    Node **inputs = ARENA_ARRAY(arena_of(builder), Node *, (size_t)(count + step->count));
    memcpy(inputs, leading + is_direct, (size_t)count * sizeof(Node *));
    memcpy(inputs + count, arguments, (size_t)step->count * sizeof(Node *));
    Callee callee = {is_direct ? (const void *)native->body : (const void *)jit_call_native,
                     RESUME_VALUE, true, count};
    finish_by(builder, callee, count + step->count, inputs);
}

static bool try_constant(Builder *builder, InlineCall call) {
    Value callee = call.function->value;
    bool has_self = call.count > ((ListStep *)builder->context->step)->count;
    if (!call.function->type) return false;
    if (is_function(callee)) return try_inline(builder, call);
    if (!call.keywords && try_builtin(builder, callee, call.count, call.arguments)) return true;
    if (is_type(callee)) return try_class(builder, call, as_type(callee));
    if (has_type(callee, &native_function_type) && !has_self) {
        Value self = ((NativeFunction *)callee)->self;
        call_native(builder, ((NativeFunction *)callee)->native,
                    self ? constant(builder, self) : word(builder, 0), call.arguments);
        return true;
    }
    const Type *type = has_self ? known_type(builder, call.arguments[0]) : NULL;
    if (!type || !has_type(callee, &native_method_type) ||
        !type_is_subtype(type, ((NativeMethod *)callee)->owner))
        return false;
    call_native(builder, ((NativeMethod *)callee)->native, call.arguments[0], call.arguments + 1);
    return true;
}

static bool call_case(Builder *builder, Node *callee, Type *type, const Case *seen) {
    bool is_last = builder->is_last_case;
    InlineCall call = arguments_of(builder);
    call.function = callee;
    if (call.count < 0) return false;
    if (seen->is_class) return try_constant(builder, call);
    if (!seen->code || !is_worth_inlining(builder, seen->code->routine)) return false;
    hold_code(builder, call.code = seen->code);
    builder->is_last_case = is_last;
    Path *rest = fork_or_guard(builder, IF_EQUAL,
                               load_field(builder, callee, offsetof(Function, code), FIELD_WORD),
                               pointer(builder, seen->code));
    if (builder->path && !try_inline(builder, call)) call_generally(builder);
    path_follow(builder, rest);
    return true;
}

/* A bound method that was never allocated is its function, with one more argument. */
static bool try_virtual_method(Builder *builder, InlineCall call) {
    Node *method = call.function;
    if (method->kind != KIND_VIRTUAL || method->type != &method_type) return false;
    Node **arguments = ARENA_ARRAY(arena_of(builder), Node *, (size_t)call.count + 1);
    arguments[0] = load_field(builder, method, offsetof(Method, self), 0);
    memcpy(arguments + 1, call.arguments, (size_t)call.count * sizeof(Node *));
    call = (InlineCall){load_field(builder, method, offsetof(Method, function), 0), NULL, arguments,
                        call.count + 1, call.keywords};
    if (is_constant(call.function) && try_inline(builder, call)) return true;
    if (call.keywords || call.count > MOST_CALL_ARGUMENTS) return false;
    call_positionally(builder, call.function, call.count, arguments);
    return true;
}

void build_call(Builder *builder, Step *step) {
    InlineCall call = arguments_of(builder);
    if (call.count < 0) return call_generally(builder);
    if (is_constant(call.function))
        return try_constant(builder, call) ? (void)0 : call_generally(builder);
    if (!try_virtual_method(builder, call))
        build_cases(builder, call.function, call_case, call_generally);
}

void build_call_unpacked(Builder *builder, Step *step) {
    const ListStep *list = (ListStep *)step;
    Node **items = item_nodes(builder, list, 2);
    items[0] = pointer(builder, step);
    items[1] = source_node(builder, step->left);
    finish_by(builder, (Callee){jit_call_unpacked, RESUME_VALUE, true, 1, .runs_frame = true},
              list->count + 2, items);
}
