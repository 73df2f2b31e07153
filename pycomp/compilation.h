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

typedef struct Compilation {
    Arena *arena;
    Arena scratch; /* for the flow graph of one code unit at a time */
    Diagnostics *diagnostics;
    const CompileOptions *options;
    uint32_t future_flags; /* those of the options and those of the source */
    AstSpan last_future;   /* where the source's leading future imports end */
    PoolSlot *pool;
    size_t pool_count, pool_capacity;
    jmp_buf on_error;
} Compilation;

typedef void *(*CompilerPass)(Compilation *compilation, AstNode *tree);

/* Reads the tree's future imports, then returns what `pass` does, or NULL after an error. */
void *compilation_run(AstNode *tree, const CompileOptions *options, Diagnostics *diagnostics,
                      CompilerPass pass);

/* Ends the compilation with a SyntaxError. */
COLD _Noreturn void compilation_fail(Compilation *compilation, AstSpan span, const char *format,
                                     ...) __attribute__((format(printf, 3, 4)));

/* Gives a SyntaxWarning, and ends the compilation if that was made an error. */
COLD void compilation_warn(Compilation *compilation, AstSpan span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Ends the compilation with an error that has no position. */
COLD _Noreturn void compilation_abandon(Compilation *compilation, DiagnosticType type,
                                        const char *message);

COLD _Noreturn void compilation_too_deep(Compilation *compilation);

/* Every function that recurses over the tree calls this. */
static inline void compilation_check_depth(Compilation *compilation) {
    if (stack_is_low()) compilation_too_deep(compilation);
}

static inline bool compilation_defers_annotations(const Compilation *compilation) {
    return compilation->future_flags & CO_FUTURE_ANNOTATIONS;
}

/* The pool's one constant that is the same as `constant`. */
const Constant *intern_constant(Compilation *compilation, const Constant *constant);

/* Keeps `text`, which must live as long as the arena. */
Atom intern_text(Compilation *compilation, Text text);

#define ATOM(compilation, literal) intern_text(compilation, TEXT(literal))

/* Sorts by code point. */
void atoms_sort(Atom *atoms, size_t count);

/* Sets future_flags and last_future. */
void read_future_imports(Compilation *compilation, const AstNode *tree);

bool is_future_import(const AstNode *statement);
