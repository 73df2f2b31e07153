/* What every pass of one compilation shares.
 *
 * The first error ends the compilation by a long jump, so the passes return no status, and keep
 * all they own in the arenas. */
#pragma once

#include "lib/base/stack.h"
#include "pycomp/compile.h"

/* A string constant from the pool. Equal atoms have the same address. */
typedef const Constant *Atom;

#define NOWHERE ((AstSpan){-1, -1, -1, -1})

typedef struct PoolSlot {
    const Constant *constant;
    uint64_t hash;
} PoolSlot;

typedef struct Compiler {
    Arena *arena;
    Arena scratch; /* for the flow graph of one code unit at a time */
    Diagnostics *diagnostics;
    const CompileOptions *options;
    uint32_t future_flags; /* those of the options and those of the source */
    AstSpan last_future;   /* where the source's leading future imports end */
    Buffer concatenation;  /* the items or text of the last sum that was folded */
    PoolSlot *pool;
    size_t pool_count, pool_capacity;
    jmp_buf on_error;
} Compiler;

typedef void *(*CompilerPass)(Compiler *compiler, AstNode *tree);

/* Reads the tree's future imports, then returns what `pass` does, or NULL after an error. */
void *compiler_run(AstNode *tree, const CompileOptions *options, Diagnostics *diagnostics,
                   CompilerPass pass);

/* Ends the compilation with a SyntaxError. */
COLD _Noreturn void compiler_fail(Compiler *compiler, AstSpan span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Gives a SyntaxWarning, and ends the compilation if that was made an error. */
COLD void compiler_warn(Compiler *compiler, AstSpan span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Ends the compilation with an error that has no position. */
COLD _Noreturn void compiler_abandon(Compiler *compiler, DiagnosticType type, const char *message);

COLD _Noreturn void compiler_too_deep(Compiler *compiler);

/* Every function that recurses over the tree calls this. */
static inline void compiler_check_depth(Compiler *compiler) {
    if (stack_is_low()) compiler_too_deep(compiler);
}

static inline bool compiler_defers_annotations(const Compiler *compiler) {
    return compiler->future_flags & CO_FUTURE_ANNOTATIONS;
}

/* The pool's one constant that is the same as `constant`. */
const Constant *intern_constant(Compiler *compiler, const Constant *constant);

/* Keeps `text`, which must live as long as the arena. */
Atom intern_text(Compiler *compiler, Text text);

#define ATOM(compiler, literal) intern_text(compiler, TEXT(literal))

/* Sorts by code point. */
void atoms_sort(Atom *atoms, size_t count);

/* Sets future_flags and last_future. */
void read_future_imports(Compiler *compiler, const AstNode *tree);

bool is_future_import(const AstNode *statement);
