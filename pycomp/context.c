/* Starting and ending a compilation, and its pool of constants. */
#include "pycomp/context.h"

#include <stdlib.h>

#include "lib/base/spread.h"

typedef struct {
    Compiler compiler;
    AstNode *tree;
    CompilerPass pass;
    void *result;
} Run;

static void run_pass(void *context) {
    Run *run = context;
    Compiler *compiler = &run->compiler;
    compiler->scratch.on_exhaustion = compiler->arena->on_exhaustion;
    if (setjmp(compiler->on_error)) return;
    read_future_imports(compiler, run->tree);
    run->result = run->pass(compiler, run->tree);
}

void *compiler_run(AstNode *tree, const CompileOptions *options, Diagnostics *diagnostics,
                   CompilerPass pass) {
    Run run = {
        {.arena = diagnostics->arena, .diagnostics = diagnostics, .options = options}, tree, pass};
    bool had_memory = arena_try(diagnostics->arena, run_pass, &run);
    arena_free(&run.compiler.scratch);
    if (!had_memory) arena_exhausted(diagnostics->arena);
    return run.result;
}

static Span diagnostic_span(AstSpan span) {
    return (Span){span.line, (int)(span.column + 1U), span.end_line, (int)(span.end_column + 1U)};
}

void compiler_fail(Compiler *compiler, AstSpan span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostics_error_list(compiler->diagnostics, DIAGNOSTIC_SYNTAX_ERROR, diagnostic_span(span),
                           format, arguments);
    va_end(arguments);
    longjmp(compiler->on_error, 1);
}

void compiler_warn(Compiler *compiler, AstSpan span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Text message = text_format_list(compiler->arena, format, arguments);
    va_end(arguments);
    if (!diagnostics_warn(compiler->diagnostics, DIAGNOSTIC_SYNTAX_WARNING, diagnostic_span(span),
                          "%s", message.data))
        longjmp(compiler->on_error, 1);
}

void compiler_abandon(Compiler *compiler, DiagnosticType type, const char *message) {
    diagnostics_error(compiler->diagnostics, type, NO_SPAN, "%s", message);
    longjmp(compiler->on_error, 1);
}

void compiler_too_deep(Compiler *compiler) {
    compiler_abandon(compiler, DIAGNOSTIC_RECURSION_ERROR,
                     "maximum recursion depth exceeded during compilation");
}

static void grow_pool(Compiler *compiler) {
    size_t capacity = compiler->pool_capacity ? 4 * compiler->pool_capacity : 64;
    PoolSlot *pool = ARENA_ARRAY(compiler->arena, PoolSlot, capacity);
    for (size_t i = 0; i < compiler->pool_capacity; i++) {
        PoolSlot slot = compiler->pool[i];
        if (!slot.constant) continue;
        size_t at = slot.hash & (capacity - 1);
        while (pool[at].constant)
            at = (at + 1) & (capacity - 1);
        pool[at] = slot;
    }
    compiler->pool = pool;
    compiler->pool_capacity = capacity;
}

static ALWAYS_INLINE bool is_same(const Constant *pooled, const Constant *wanted) {
    if (wanted->kind != CONSTANT_STR) return constant_same(pooled, wanted);
    return pooled->kind == CONSTANT_STR && text_equal(pooled->text, wanted->text);
}

/* The slot that holds this constant, or an empty one that the caller must fill. */
static ALWAYS_INLINE PoolSlot *find_slot(Compiler *compiler, const Constant *constant,
                                         uint64_t hash) {
    if (UNLIKELY(3 * compiler->pool_count >= 2 * compiler->pool_capacity)) grow_pool(compiler);
    size_t mask = compiler->pool_capacity - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        PoolSlot *slot = &compiler->pool[at];
        if (!slot->constant) {
            compiler->pool_count++;
            slot->hash = hash;
            return slot;
        }
        if (slot->hash == hash && is_same(slot->constant, constant)) return slot;
    }
}

Atom intern_text(Compiler *compiler, Text text) {
    Constant wanted = {CONSTANT_STR, .text = text};
    PoolSlot *slot = find_slot(compiler, &wanted, text_hash(text));
    if (!slot->constant) slot->constant = constant_str(compiler->arena, text);
    return slot->constant;
}

static uint64_t pool_hash(const Constant *constant) {
    return constant->kind == CONSTANT_STR ? text_hash(constant->text)
                                          : hash_spread((uint64_t)constant_hash(constant));
}

const Constant *intern_constant(Compiler *compiler, const Constant *constant) {
    if (constant->kind == CONSTANT_NONE) return constant_none();
    PoolSlot *slot = find_slot(compiler, constant, pool_hash(constant));
    if (!slot->constant) slot->constant = constant;
    return slot->constant;
}

static int compare_atoms(const void *a, const void *b) {
    return text_compare((*(const Atom *)a)->text, (*(const Atom *)b)->text);
}

void atoms_sort(Atom *atoms, size_t count) {
    if (count > 1) qsort((void *)atoms, count, sizeof(Atom), compare_atoms);
}
