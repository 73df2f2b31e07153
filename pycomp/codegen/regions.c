/* Leaving early. Nothing at run time records which constructs are open, so `return`, `break` and
 * `continue` carry their own copy of the tidying for each region that they leave. */
#include "pycomp/codegen/generator.h"

enum { MAX_NESTED_REGIONS = 21 };

void region_enter(Generator *generator, Region *region) {
    region->outer = generator->unit->region;
    region->depth = region->outer ? region->outer->depth + 1 : 1;
    if (region->depth > MAX_NESTED_REGIONS)
        generator_fail(generator, region->span, "too many statically nested blocks");
    generator->unit->region = region;
}

void region_leave(Generator *generator) {
    generator->unit->region = generator->unit->region->outer;
}

void emit_normal_exit(Generator *generator, AstSpan span, bool is_async) {
    for (int i = 0; i < 3; i++)
        emit_none(generator, span);
    emit_with(generator, span, OP_CALL, 2);
    if (is_async) emit_await(generator, span, AWAIT_EXIT);
    emit(generator, span, OP_POP_TOP);
}

/* A departure in progress. */
typedef struct {
    AstSpan span;   /* for the next steps */
    bool has_value; /* a return value is on top of the stack, and must stay there */
} Departure;

static void uncover(Generator *generator, const Departure *departure) {
    if (departure->has_value) emit_with(generator, departure->span, OP_SWAP, 2);
}

static void drop_item(Generator *generator, const Departure *departure) {
    uncover(generator, departure);
    emit(generator, departure->span, OP_POP_TOP);
}

static void end_handling(Generator *generator, const Departure *departure) {
    uncover(generator, departure);
    emit(generator, departure->span, OP_POP_BLOCK);
    emit(generator, departure->span, OP_POP_EXCEPT);
}

static void run_final_body(Generator *generator, const Region *region, Departure *departure) {
    Region pending = {REGION_PENDING_VALUE, departure->span};
    emit(generator, departure->span, OP_POP_BLOCK);
    if (departure->has_value) region_enter(generator, &pending);
    generator->repeating++;
    generate_statements(generator, region->final_body);
    generator->repeating--;
    if (departure->has_value) region_leave(generator);
    departure->span = NOWHERE;
}

static void tidy_region(Generator *generator, const Region *region, Departure *departure) {
    switch (region->kind) {
    case REGION_PLAIN:
    case REGION_WHILE: break;
    case REGION_FOR:
    case REGION_PENDING_VALUE: drop_item(generator, departure); break;
    case REGION_TRY_EXCEPT: emit(generator, departure->span, OP_POP_BLOCK); break;
    case REGION_TRY_FINALLY: run_final_body(generator, region, departure); break;
    case REGION_FINALLY:
        drop_item(generator, departure);
        end_handling(generator, departure);
        break;
    case REGION_WITH:
    case REGION_ASYNC_WITH:
        departure->span = region->span;
        emit(generator, region->span, OP_POP_BLOCK);
        uncover(generator, departure);
        emit_normal_exit(generator, region->span, region->kind == REGION_ASYNC_WITH);
        departure->span = NOWHERE;
        break;
    case REGION_HANDLER:
        if (region->name.data) emit(generator, departure->span, OP_POP_BLOCK);
        end_handling(generator, departure);
        if (region->name.data) emit_unbind(generator, departure->span, region->name);
        break;
    case REGION_STAR_HANDLERS:
        generator_fail(generator, departure->span,
                       "'break', 'continue' and 'return' cannot appear in an except* block");
    }
}

/* Tidies every region, or those inside the innermost loop, which it then returns. */
static const Region *depart(Generator *generator, Departure *departure, bool stops_at_loop) {
    Region *innermost = generator->unit->region, *region = innermost;
    for (; region; region = region->outer) {
        if (stops_at_loop && (region->kind == REGION_WHILE || region->kind == REGION_FOR)) break;
        generator->unit->region = region->outer; /* a `finally` body is outside its own `try` */
        tidy_region(generator, region, departure);
    }
    generator->unit->region = innermost;
    return region;
}

void generate_return(Generator *generator, const AstNode *node) {
    const Scope *scope = generator->unit->scope;
    const AstNode *value = node->return_.value;
    if (!scope_is_function_like(scope))
        generator_fail(generator, node->span, "'return' outside function");
    if (value && scope->is_coroutine && scope->is_generator)
        generator_fail(generator, node->span, "'return' with value in async generator");
    /* A constant is loaded last, so that nothing has to step round it. */
    Departure departure = {node->span, value && value->kind != AST_CONSTANT};
    if (departure.has_value)
        generate_expression(generator, value);
    else if (value)
        emit(generator, value->span, OP_NOP);
    if (!value || value->span.line != node->span.line)
        emit(generator, node->span, OP_NOP);
    else if (!departure.has_value)
        departure.span = value->span;
    depart(generator, &departure, false);
    if (!departure.has_value)
        emit_constant(generator, departure.span, value ? value->constant.value : constant_none());
    emit(generator, departure.span, OP_RETURN_VALUE);
}

/* Break and Continue */
void generate_loop_jump(Generator *generator, const AstNode *node) {
    bool is_break = node->kind == AST_BREAK;
    Departure departure = {node->span};
    emit(generator, node->span, OP_NOP);
    const Region *loop = depart(generator, &departure, true);
    if (!loop)
        generator_fail(generator, node->span, "%s",
                       is_break ? "'break' outside loop" : "'continue' not properly in loop");
    if (is_break) tidy_region(generator, loop, &departure);
    emit_with(generator, departure.span, OP_JUMP, is_break ? loop->on_break : loop->on_continue);
}
