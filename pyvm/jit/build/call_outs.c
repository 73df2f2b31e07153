/* Calls from compiled code into C. */
#include "pyvm/jit/build/builder.h"

static Node *append_call(Builder *builder, Callee callee, Kind kind, int count, Node **arguments) {
    Node *call = append_node(builder, IR_CALL, kind, count, arguments);
    call->call = ARENA_NEW(arena_of(builder), CallTarget);
    *call->call = (CallTarget){callee.function,  callee.has_array ? callee.register_count : count,
                               callee.has_array, callee.consumes ? count : 0,
                               callee.is_quiet,  callee.runs_frame ? builder->context->depth : 0};
    return call;
}

Node *call_out(Builder *builder, Callee callee, int count, Node **arguments) {
    for (int index = 0; index < count; index++)
        arguments[index] = tagged(builder, arguments[index]);
    consume_sources(builder);
    Kind kind = callee.resume == RESUME_EFFECT  ? KIND_NONE
                : callee.resume == RESUME_TRUTH ? KIND_WORD
                                                : KIND_VALUE;
    Node *call =
        with_exit(builder, append_call(builder, callee, kind, count, arguments), callee.resume);
    call->is_owned = kind == KIND_VALUE;
    if (!callee.is_quiet) builder->path->fleeting = NULL;
    return call;
}

void finish_by(Builder *builder, Callee callee, int count, Node **arguments) {
    Node *result = call_out(builder, callee, count, arguments);
    if (callee.resume == RESUME_TRUTH)
        return finish_test_on(builder, IF_NOT_EQUAL, result, word(builder, 0));
    if (callee.resume == RESUME_EFFECT) return finish(builder);
    finish_with(builder, result);
}

Node *ask(Builder *builder, const void *function, Kind kind, int count, Node **arguments) {
    return append_call(builder, (Callee){function, .is_quiet = true}, kind, count, arguments);
}

Node *create(Builder *builder, const void *function, Type *type, int count, Node **arguments) {
    Node *object =
        with_exit(builder, ask(builder, function, KIND_VALUE, count, arguments), RESUME_RETRY);
    object->is_owned = true;
    object->type = type;
    return object;
}
