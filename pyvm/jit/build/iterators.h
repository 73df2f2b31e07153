/* The built-in iterators that are virtual, or else are stepped in line. */
#pragma once

#include "pyvm/jit/build/builder.h"

#pragma GCC visibility push(hidden)

enum { MOST_ZIPPED = 4 };

/* These two are NULL for an iterable of any other type, which may be NULL too. */
Node *iterator_make(Builder *builder, Node *iterable, const Type *type);
Node *reverse_iterator_make(Builder *builder, Node *sequence, const Type *type);

/* Stepping has three parts, so that a step can look at several iterators before it changes any:
 * forking off the end, loading the item, and moving on. */
typedef struct Cursor {
    const Type *type;
    Node *iterator;
    Node *source, *position; /* the sequence and an index, or a dict and an entry */
    Path *end;               /* on which it has ended; may be NULL */
} Cursor;

bool cursor_suits(const Type *type);
Cursor cursor_open(Builder *builder, Node *iterator, const Type *type);
Node *cursor_item(Builder *builder, const Cursor *cursor);
void cursor_advance(Builder *builder, const Cursor *cursor);
/* On its `end`. */
void cursor_close(Builder *builder, const Cursor *cursor);

#pragma GCC visibility pop
