/* Calls from compiled code into C. */
#include "pyvm/jit/build/builder.h"

static Node *append_call(Builder *builder, Callee callee, Kind kind, int count, Node **arguments) {
    Node *call = append_node(builder, IR_CALL, kind, count, arguments);
    int register_count = callee.has_array ? callee.register_count : count;
    call->call = ARENA_NEW(arena_of(builder), CallTarget);
    *call->call = (CallTarget){
        .function = callee.function,
        .register_count = register_count,
        .has_array = callee.has_array,
        .is_indirect = callee.is_indirect,
        .first_consumed = callee.consumes_array ? register_count : 0,
        .consumed_count = callee.consumes_array ? count - register_count : callee.consumes_first,
        .is_quiet = callee.is_quiet,
        .inlined_frames = callee.is_quiet ? 0 : builder->context->depth,
    };
    return call;
}

static void fork_off_failure(Builder *builder, Node *call) {
    call->call->is_unchecked = true;
    call->may_be_null = call->kind == KIND_VALUE;
    if (call->kind == KIND_NONE) call->kind = KIND_WORD;
    Path *succeeded = fork_path(builder, call->resume == RESUME_TRUTH ? IF_LESS : IF_EQUAL, call,
                                word(builder, 0));
    catch_failure(builder);
    path_follow(builder, succeeded);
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
    if (catches_here(builder)) fork_off_failure(builder, call);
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

static Node *created_by(Builder *builder, Node *call, Type *type) {
    call->is_owned = true;
    call->type = type;
    return with_exit(builder, call, RESUME_RETRY);
}

Node *create(Builder *builder, const void *function, Type *type, int count, Node **arguments) {
    return created_by(builder, ask(builder, function, KIND_VALUE, count, arguments), type);
}

Node *create_from_array(Builder *builder, const void *function, Type *type, int count,
                        Node **items) {
    Node *inputs[count + 1];
    inputs[0] = word(builder, count);
    for (int index = 0; index < count; index++)
        inputs[index + 1] = tagged(builder, items[index]);
    Callee callee = {function, .has_array = true, 1, .is_quiet = true};
    return created_by(builder, append_call(builder, callee, KIND_VALUE, count + 1, inputs), type);
}
