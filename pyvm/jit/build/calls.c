/* CALL and CALL_UNPACKED: finding out what is called, and with what. */
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/watch.h"
#include "pyvm/objects/core/classes/hierarchy.h"

static const ListStep *list_of(const Builder *builder) {
    return (const ListStep *)builder->context->step;
}

static Arguments step_arguments(Builder *builder, bool has_self) {
    const ListStep *list = list_of(builder);
    const Observation *seen = observed(builder);
    Argument *items = ARENA_ARRAY(arena_of(builder), Argument, (size_t)list->count + 1);
    if (has_self)
        items[0] = (Argument){source_as_is(builder, list->step.right),
                              seen->right & ~(unsigned)SEEN_ABSENT};
    int first_named = list->count - (list->keywords ? (int)tuple_length(list->keywords) : 0);
    for (int index = 0; index < list->count; index++)
        items[has_self + index] = (Argument){
            source_as_is(builder, list->items[index]),
            index < (int)COUNT_OF(seen->items) ? seen->items[index] : 0,
            index >= first_named ? tuple_peek(list->keywords, index - first_named) : NULL};
    return (Arguments){items, has_self + list->count};
}

/* Calls that leave the binding to the runtime */

bool keyword_names(Builder *builder, Arguments arguments, Node **names) {
    bool has_names = positional_count(arguments) < arguments.count;
    *names = pointer(builder, has_names ? list_of(builder)->keywords : NULL);
    return !has_names || builder->context->step->kind == STEP_CALL;
}

bool try_call_slot(Builder *builder, Value (*slot)(Value, const Call *), Node *callee,
                   Arguments arguments) {
    enum { LEADING = 4 };
    Node *names, **inputs = argument_values(builder, arguments, LEADING);
    if (!keyword_names(builder, arguments, &names)) return false;
    memcpy(inputs,
           (Node *[]){pointer(builder, slot), callee, word(builder, positional_count(arguments)),
                      names},
           LEADING * sizeof(Node *));
    finish_by(builder, (Callee){jit_call_slot, RESUME_VALUE, true, LEADING},
              LEADING + arguments.count, inputs);
    return true;
}

/* Hands the arguments over, which is best for what is likely to be a Python function. */
static void call_positionally(Builder *builder, Node *callee, Arguments arguments) {
    Node **inputs = argument_values(builder, arguments, 2);
    inputs[0] = callee;
    inputs[1] = word(builder, arguments.count);
    finish_by(builder, (Callee){jit_call_steal, RESUME_VALUE, true, 2, .consumes_array = true},
              2 + arguments.count, inputs);
}

void call_function(Builder *builder, Value function, Arguments arguments) {
    Node *callee = constant(builder, function);
    if (!try_python_call(builder, (PythonCall){callee, arguments}))
        call_positionally(builder, callee, arguments);
}

/* Calls of what is known */

static bool try_class(Builder *builder, Node *callee, Arguments arguments) {
    Type *class = as_type(callee->value);
    if (class->header.type->call != class_call || !depend_on_type(builder->unit, class))
        return false;
    bool is_plain = class->flags & TYPE_HEAP && class->native_base == &object_type &&
                    class->flags & TYPE_COLLECTED && type_has_plain_new(class) &&
                    class->size + type_extra_size(class) <= POOL_SMALL_LIMIT;
    Value initializer = is_plain ? type_lookup_peek(class, NAME(__init__)) : NULL;
    if (initializer && is_function(initializer))
        return try_python_call(builder, (PythonCall){constant(builder, initializer), arguments,
                                                     NULL, FRAME_INITIALIZES, class});
    return try_call_slot(builder, class_call, callee, arguments);
}

static bool try_native_method(Builder *builder, const NativeMethod *method, Arguments arguments) {
    Argument self = arguments.count ? arguments.items[0] : (Argument){0};
    if (!self.value || self.name) return false;
    const Type *type = known_type(builder, self.value);
    if (!type && !is_wary(builder) && type_of_kinds(self.seen) == method->owner &&
        with_type(builder, self.value, method->owner))
        type = method->owner;
    return type && type_is_subtype(type, method->owner) &&
           try_native(builder, method->native, self.value,
                      (Arguments){arguments.items + 1, arguments.count - 1});
}

static bool try_constant(Builder *builder, Node *callee, Arguments arguments) {
    Value value = callee->value;
    if (positional_count(arguments) == arguments.count && try_builtin(builder, value, arguments))
        return true;
    if (is_type(value)) return try_class(builder, callee, arguments);
    if (has_type(value, &native_method_type))
        return try_native_method(builder, (NativeMethod *)value, arguments);
    if (!has_type(value, &native_function_type)) return false;
    const NativeFunction *function = (NativeFunction *)value;
    return try_native(builder, function->native,
                      function->self ? constant(builder, function->self) : word(builder, 0),
                      arguments);
}

static Arguments arguments_of_method(Builder *builder, Node *method, Arguments arguments) {
    return arguments_after(
        builder, load_field(builder, method, offsetof(Method, self), FIELD_CONSTANT), arguments);
}

/* It has to be known which code a virtual one has, and paths that meet can differ in that. */
static bool try_function(Builder *builder, Node *function, Arguments arguments) {
    if (is_constant(function)) return try_python_call(builder, (PythonCall){function, arguments});
    if (function->kind != KIND_VIRTUAL) return false;
    const Node *code = load_field(builder, function, offsetof(Function, code), 0);
    return is_constant(code) &&
           try_python_call(builder, (PythonCall){function, arguments, as_code(code->value)});
}

static bool try_known(Builder *builder, Node *callee, Arguments arguments) {
    callee = present_form(builder, callee);
    Type *type = known_type(builder, callee);
    if (!type || !type->call) return false;
    if (type == &function_type) return try_function(builder, callee, arguments);
    if (type == &method_type && (is_constant(callee) || callee->kind == KIND_VIRTUAL)) {
        Node *function = load_field(builder, callee, offsetof(Method, function), FIELD_CONSTANT);
        return function->type == &function_type &&
               try_known(builder, function, arguments_of_method(builder, callee, arguments));
    }
    if (is_constant(callee) && try_constant(builder, callee, arguments)) return true;
    Value method = type->flags & TYPE_HEAP ? type_lookup_peek(type, NAME(__call__)) : NULL;
    if (method && is_function(method))
        return try_known(builder, constant(builder, method),
                         arguments_after(builder, callee, arguments));
    return type != &method_type && !(type->flags & TYPE_IS_TYPE) &&
           try_call_slot(builder, type->call, callee, arguments);
}

/* Calls of what has been seen */

static void call_generally(Builder *builder);

/* One call that looks at the function does as well as several that each know theirs. */
static bool is_worth_a_case(const Builder *builder, const Code *code, Arguments arguments) {
    const Routine *routine = code->routine;
    return routine && (is_worth_inlining(builder, routine, 0) ||
                       (observed(builder)->case_count == 1 && !observed(builder)->has_more_cases) ||
                       routine->plain_count != arguments.count ||
                       positional_count(arguments) != arguments.count);
}

static bool call_by_code(Builder *builder, Node *function, Code *code, Arguments arguments) {
    if (!is_worth_a_case(builder, code, arguments)) return false;
    hold_code(builder, code);
    Path *rest = fork_or_guard(builder, IF_EQUAL,
                               load_field(builder, function, offsetof(Function, code), FIELD_WORD),
                               pointer(builder, code));
    if (builder->path && !try_python_call(builder, (PythonCall){function, arguments, code}))
        call_generally(builder);
    path_follow(builder, rest);
    return true;
}

static bool call_by_native(Builder *builder, Node *callee, Native *native, Arguments arguments) {
    Path *rest = fork_or_guard(
        builder, IF_EQUAL,
        load_field(builder, callee, offsetof(NativeFunction, native), FIELD_WORD | FIELD_CONSTANT),
        pointer(builder, native));
    if (builder->path) {
        Node *self = load_field(builder, callee, offsetof(NativeFunction, self),
                                FIELD_CONSTANT | FIELD_REQUIRED);
        if (!try_native(builder, native, self, arguments)) call_generally(builder);
    }
    path_follow(builder, rest);
    return true;
}

static bool call_case(Builder *builder, Node *callee, Type *type, const Case *seen) {
    Arguments arguments = *builder->context->arguments;
    if (type == &native_function_type && !seen->is_class && seen->native)
        return call_by_native(builder, callee, seen->native, arguments);
    if (!seen->has_code) return try_known(builder, callee, arguments);
    if (type == &function_type) return call_by_code(builder, callee, seen->code, arguments);
    Node *function = load_field(builder, callee, offsetof(Method, function), FIELD_CONSTANT);
    return !is_wary(builder) && with_type(builder, function, &function_type) &&
           call_by_code(builder, function, seen->code,
                        arguments_of_method(builder, callee, arguments));
}

static void call_unpacked_generally(Builder *builder) {
    const ListStep *list = list_of(builder);
    Node **items = item_nodes(builder, list, 0);
    finish_by(builder, (Callee){call_unpacked_from_c_steal, RESUME_VALUE, .consumes_first = true},
              NODES(items[0], source_node(builder, list->step.left),
                    list->count > 1 ? items[1] : word(builder, 0)));
}

static bool has_met_functions(const Observation *observation) {
    for (int index = 0; index < observation->case_count; index++)
        if (watched_type(observation->cases[index].version) == &function_type) return true;
    return false;
}

/* Paths may have met since the arguments were read, so they are read again. */
static void call_generally(Builder *builder) {
    const Step *step = builder->context->step;
    if (step->kind == STEP_CALL_UNPACKED) return call_unpacked_generally(builder);
    Node *callee = source_node(builder, step->left);
    Arguments arguments =
        step_arguments(builder, builder->context->arguments->count > list_of(builder)->count);
    if (!list_of(builder)->keywords && has_met_functions(observed(builder)))
        return call_positionally(builder, callee, arguments);
    try_call_slot(builder, call_from_c, callee, arguments);
}

static void call_with(Builder *builder, Arguments arguments) {
    builder->context->arguments = arena_copy(arena_of(builder), &arguments, sizeof arguments);
    Node *callee = source_node(builder, builder->context->step->left);
    if (!is_constant(callee) && callee->kind != KIND_VIRTUAL)
        return build_cases(builder, callee, call_case, call_generally);
    if (!try_known(builder, callee, arguments)) call_generally(builder);
}

/* The steps */

void build_call(Builder *builder, Step *step) {
    if (step->variant & CALL_MAY_FEED && try_reduction(builder, step)) return;
    Node *unbound = constant(builder, UNBOUND);
    Node *self = step->right ? source_as_is(builder, step->right) : unbound;
    int has_self = self->kind < KIND_ATOM ? 1 : decide(builder, IF_NOT_EQUAL, self, unbound);
    unsigned seen = observed(builder)->right;
    if (has_self < 0 && !is_unpredictable(builder) &&
        (seen == SEEN_ABSENT || !(seen & SEEN_ABSENT))) {
        has_self = seen != SEEN_ABSENT;
        guard(builder, has_self ? IF_NOT_EQUAL : IF_EQUAL, self, unbound);
    }
    if (has_self >= 0) return call_with(builder, step_arguments(builder, has_self));
    Node *callee = source_node(builder, step->left);
    Path *without_self = fork_path(builder, IF_NOT_EQUAL, self, unbound);
    try_call_slot(builder, call_from_c, callee, step_arguments(builder, true));
    path_follow(builder, without_self);
    try_call_slot(builder, call_from_c, callee, step_arguments(builder, false));
}

void build_call_unpacked(Builder *builder, Step *step) {
    const ListStep *list = (ListStep *)step;
    Spread positional, named = {0};
    if (!spread_sequence(builder, list, 0, &positional) ||
        (list->count > 1 && !spread_keywords(builder, list, 1, &named)))
        return call_unpacked_generally(builder);
    Arguments arguments = {NULL, positional.count + named.count / 2};
    Argument *next = arguments.items =
        ARENA_ARRAY(arena_of(builder), Argument, (size_t)arguments.count + 1);
    for (int index = 0; index < positional.count; index++)
        *next++ = (Argument){positional.values[index]};
    for (int index = 0; index < named.count; index += 2)
        *next++ = (Argument){named.values[index + 1], 0, named.values[index]->value};
    call_with(builder, arguments);
}
