/* The arguments of a call, and binding them to a Python function's parameters. */
#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/watch.h"

Arguments arguments_from(Builder *builder, int count, Node **values) {
    Argument *items = ARENA_ARRAY(arena_of(builder), Argument, (size_t)count + 1);
    for (int index = 0; index < count; index++)
        items[index].value = values[index];
    return (Arguments){items, count};
}

Arguments arguments_after(Builder *builder, Node *self, Arguments arguments) {
    Argument *items = ARENA_ARRAY(arena_of(builder), Argument, (size_t)arguments.count + 1);
    items[0].value = self;
    memcpy(items + 1, arguments.items, (size_t)arguments.count * sizeof(Argument));
    return (Arguments){items, arguments.count + 1};
}

int positional_count(Arguments arguments) {
    int count = arguments.count;
    while (count && arguments.items[count - 1].name)
        count--;
    return count;
}

unsigned argument_kinds(const Builder *builder, Argument argument) {
    return kinds_of(builder, argument.value, argument.seen);
}

Node **argument_values(Builder *builder, Arguments arguments, int before) {
    Node **values = ARENA_ARRAY(arena_of(builder), Node *, (size_t)(before + arguments.count) + 1);
    for (int index = 0; index < arguments.count; index++)
        values[before + index] = arguments.items[index].value;
    return values;
}

/* The default that is `distance` from the last. */
static Node *positional_default(Builder *builder, Node *function, int distance) {
    if (is_constant(function)) {
        Value defaults = as_function(function->value)->defaults;
        ssize_t index = (defaults ? tuple_length(defaults) : 0) - distance;
        return index >= 0 ? constant(builder, tuple_peek(defaults, index)) : NULL;
    }
    if (is_wary(builder)) return NULL;
    Node *defaults = load_field(builder, function, offsetof(Function, defaults), FIELD_REQUIRED);
    if (!with_type(builder, defaults, &tuple_type)) return NULL;
    Node *length = untag_int(builder, length_of(builder, defaults, &tuple_type));
    Node *index = compute(builder, IR_SUBTRACT, KIND_WORD, length, word(builder, distance));
    if (!decide(builder, IF_GREATER_EQUAL, index, word(builder, 0))) return NULL;
    guard(builder, IF_GREATER_EQUAL, index, word(builder, 0));
    return element_at(builder, defaults, &tuple_type, index);
}

static Node *default_for(Builder *builder, Node *function, const Code *code, int parameter) {
    if (parameter < code->argument_count)
        return positional_default(builder, function, code->argument_count - parameter);
    Value defaults = is_constant(function) ? as_function(function->value)->keyword_defaults : NULL;
    Value name = tuple_peek(code->local_names, parameter);
    Value value = defaults && depend_on_name(builder->unit, defaults, name)
                      ? dict_peek_name(defaults, name)
                      : NULL;
    return value ? constant(builder, value) : NULL;
}

/* -1 if there is none. */
static int parameter_named(const Code *code, Value name) {
    for (int index = code->positional_only_count;
         index < code->argument_count + code->keyword_only_count; index++)
        if (str_equal(tuple_peek(code->local_names, index), name)) return index;
    return -1;
}

static bool bind_keywords(Builder *builder, Arguments keywords, const Code *code,
                          Node **parameters) {
    Node *others[2 * keywords.count + 1];
    int other_count = 0;
    for (int index = 0; index < keywords.count; index++) {
        Argument keyword = keywords.items[index];
        int parameter = parameter_named(code, keyword.name);
        if (!is_exact_str(keyword.name) || (parameter >= 0 && parameters[parameter])) return false;
        if (parameter >= 0) {
            parameters[parameter] = keyword.value;
            continue;
        }
        others[other_count++] = constant(builder, keyword.name);
        others[other_count++] = keyword.value;
    }
    if (!(code->flags & CO_VARKEYWORDS)) return other_count == 0;
    return (parameters[code_parameter_count(code) - 1] = dict_make(builder, other_count, others));
}

/* A new instance comes last, so that nothing is made for a call that cannot be bound. */
Node **bind_arguments(Builder *builder, const PythonCall *call, const Code *code) {
    Node **parameters = ARENA_ARRAY(arena_of(builder), Node *, (size_t)code->local_count + 1);
    Node **values = argument_values(builder, call->arguments, 0);
    int first = call->instantiates != NULL, given = positional_count(call->arguments);
    int room = code->argument_count - first, taken = given < room ? given : room;
    int named = code->argument_count + code->keyword_only_count;
    if (room < 0 || (given > room && !(code->flags & CO_VARARGS))) return NULL;
    if (first) parameters[0] = call->function;
    memcpy(parameters + first, values, (size_t)taken * sizeof(Node *));
    Arguments keywords = {call->arguments.items + given, call->arguments.count - given};
    if (!bind_keywords(builder, keywords, code, parameters)) return NULL;
    for (int index = first; index < named; index++)
        if (!parameters[index] &&
            !(parameters[index] = default_for(builder, call->function, code, index)))
            return NULL;
    if (code->flags & CO_VARARGS &&
        !(parameters[named] = tuple_make(builder, given - taken, values + taken)))
        return NULL;
    if (first) parameters[0] = instance_make(builder, call->instantiates);
    return parameters;
}
