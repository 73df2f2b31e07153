/* Python functions, bound methods and cells. */
#pragma once

#include "pyvm/objects/functions/code.h"

typedef struct Function {
    Object header;
    Code *code;
    Value globals;  /* a dict */
    Value builtins; /* any mapping */
    /* A tuple, a dict and a tuple of cells, or NULL. */
    Value defaults, keyword_defaults, closure;
    Value module;
    /* NULL until set: they then come from the code. */
    Value name, qualified_name, doc;
    Value annotations; /* a dict, a tuple of alternating names and values, or NULL */
    Value type_parameters;
} Function;

typedef struct Method {
    Object header;
    Value function, self;
} Method;

typedef struct Cell {
    Object header;
    Value contents; /* NULL when empty */
} Cell;

extern Type function_type, method_type, cell_type;

static ALWAYS_INLINE bool is_function(Value value) {
    return has_type(value, &function_type);
}

static ALWAYS_INLINE Function *as_function(Value value) {
    return (Function *)value;
}

static ALWAYS_INLINE Method *as_method(Value value) {
    return (Method *)value;
}

static ALWAYS_INLINE Cell *as_cell(Value value) {
    return (Cell *)value;
}

static inline Value function_name_peek(const Function *function) {
    return function->name ? function->name : function->code->name;
}

static inline Value function_qualified_name_peek(const Function *function) {
    return function->qualified_name ? function->qualified_name : function->code->qualified_name;
}

/* Does not load the code's body. */
Value function_new(Value code, Value globals);
/* Sets the __name__ or __qualname__ of a function or a generator. */
MUST_USE bool function_name_replace(Value *field, Value value, const char *attribute);
Value method_new(Value function, Value self);
/* The slots of every type whose instances are a Method. */
int64_t method_hash(Value self);
Value method_compare(Value self, Value other, Relation relation);
/* Called before a function's code or defaults are replaced. May be NULL. */
extern void (*function_watcher)(Function *function);
/* `contents` may be NULL. */
Value cell_new_steal(Value contents);

/* For a property or the like that is about to let go of what it wraps, which may be NULL. */
static inline void function_announce_unwrapping(Value wrapped) {
    if (wrapped && function_watcher && is_function(wrapped)) function_watcher(as_function(wrapped));
}
