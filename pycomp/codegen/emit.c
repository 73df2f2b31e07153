/* Appending steps to the open unit. */
#include "pycomp/codegen/generator.h"

void emit_with(Generator *generator, AstSpan span, Opcode opcode, int argument) {
    VECTOR_PUSH(generator->arena, &generator->steps, (Step){opcode, argument, span});
}

void emit(Generator *generator, AstSpan span, Opcode opcode) {
    emit_with(generator, span, opcode, 0);
}

void emit_constant(Generator *generator, AstSpan span, const Constant *value) {
    emit_with(generator, span, OP_LOAD_CONST,
              draft_add_constant(generator->compiler, &generator->unit->draft, value));
}

void emit_none(Generator *generator, AstSpan span) {
    emit_constant(generator, span, constant_none());
}

void emit_integer(Generator *generator, AstSpan span, int64_t value) {
    emit_constant(generator, span, constant_int(generator->arena, value));
}

void emit_text(Generator *generator, AstSpan span, Text text) {
    emit_constant(generator, span, constant_str(generator->arena, text));
}

void emit_texts(Generator *generator, AstSpan span, const Text *texts, size_t count) {
    Atom *items = ARENA_ARRAY(generator->arena, Atom, count);
    for (size_t i = 0; i < count; i++)
        items[i] = intern_text(generator->compiler, texts[i]);
    emit_constant(generator, span, constant_tuple(generator->arena, items, count));
}

void emit_named(Generator *generator, AstSpan span, Opcode opcode, Text name, int flags) {
    Atom mangled = scope_mangle(generator->compiler, generator->unit->scope, name);
    int number = ordered_map_number(generator->arena, &generator->unit->draft.names, mangled);
    emit_with(generator, span, opcode, number << opcode_name_shift(opcode) | flags);
}

void emit_sink(Generator *generator, AstSpan span, size_t depth) {
    for (; depth > 1; depth--)
        emit_with(generator, span, OP_SWAP, (int)depth);
}

void emit_glue_jump(Generator *generator, Label target) {
    emit_with(generator, NOWHERE, OP_JUMP_NO_INTERRUPT, target);
}

Label label_new(Generator *generator) {
    VECTOR_PUSH(generator->arena, &generator->labels, 0);
    return (Label)(generator->labels.count - 1 - generator->unit->first_label);
}

void label_place(Generator *generator, Label label) {
    const Unit *unit = generator->unit;
    generator->labels.items[unit->first_label + (size_t)label] =
        generator->steps.count - unit->first_step;
}

void emit_yield(Generator *generator, AstSpan span) {
    const Scope *scope = generator->unit->scope;
    if (scope->is_generator && scope->is_coroutine)
        emit_with(generator, span, OP_CALL_INTRINSIC_1, INTRINSIC_ASYNC_GEN_WRAP);
    emit(generator, span, OP_YIELD_VALUE);
    emit_with(generator, span, OP_RESUME, RESUME_AFTER_YIELD);
}

static void emit_send_loop(Generator *generator, AstSpan span, int resume) {
    Label send = label_new(generator), thrown = label_new(generator), done = label_new(generator);
    label_place(generator, send);
    emit_with(generator, span, OP_SEND, done);
    /* The yield raises only when throw() or close() has made the iterator finish or fail. */
    emit_with(generator, span, OP_SETUP_FINALLY, thrown);
    emit_with(generator, span, OP_YIELD_VALUE, 1);
    emit(generator, NOWHERE, OP_POP_BLOCK);
    emit_with(generator, span, OP_RESUME, resume);
    emit_with(generator, span, OP_JUMP_NO_INTERRUPT, send);
    label_place(generator, thrown);
    emit(generator, span, OP_CLEANUP_THROW);
    label_place(generator, done);
    emit(generator, span, OP_END_SEND);
}

void emit_delegation(Generator *generator, AstSpan span, int resume) {
    emit_none(generator, span);
    emit_send_loop(generator, span, resume);
}

void emit_await(Generator *generator, AstSpan span, AwaitSite site) {
    emit_with(generator, span, OP_GET_AWAITABLE, site);
    emit_delegation(generator, span, RESUME_AFTER_AWAIT);
}

void emit_async_next(Generator *generator, AstSpan span, Label on_end) {
    emit_with(generator, span, OP_SETUP_FINALLY, on_end);
    emit(generator, span, OP_GET_ANEXT);
    emit_delegation(generator, span, RESUME_AFTER_AWAIT);
    emit(generator, span, OP_POP_BLOCK);
}
