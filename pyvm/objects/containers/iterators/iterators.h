/* The iterators whose insides the interpreter reads, to step them without a call. */
#pragma once

#include "pyvm/objects/core/type.h"

/* Over a list, tuple, str, bytes or bytearray, or by __getitem__. */
typedef struct SequenceIterator {
    Object header;
    Value sequence; /* NULL once exhausted */
    ssize_t index;
} SequenceIterator;

/* Over a range whose every item, and the one after the last, is a small int. */
typedef struct RangeIterator {
    Object header;
    int64_t next, step, remaining;
} RangeIterator;

typedef struct Range {
    Object header;
    Value start, stop, step, length;
} Range;

typedef struct Enumerate {
    Object header;
    Value iterator, index;
} Enumerate;

typedef struct Zip {
    Object header;
    Value iterators; /* a tuple */
    bool strict;
} Zip;

extern Type sequence_iterator_type, list_iterator_type, tuple_iterator_type;
extern Type range_type, range_iterator_type, enumerate_type, zip_type;

extern Type list_reverse_iterator_type, reversed_type, map_type, filter_type;

/* Puts an owned item from each of a zip's iterators in `items`, so that a loop which unpacks them
 * needs no tuple. False at the end or on failure: ask `error_pending`. */
MUST_USE bool zip_step(Zip *zip, Value *items);

/* iter(callable, sentinel) */
Value call_iterator_new(Value callable, Value sentinel);

/* `type` is one whose instances are a SequenceIterator. */
Value sequence_iterator_new(Type *type, Value sequence);
/* Ends the iteration of a SequenceIterator for good. Returns NULL. */
Value sequence_iterator_finish(Value iterator);
/* The `destroy` slot of any iterator whose first field is its only reference. */
void sequence_iterator_destroy(Object *iterator);
/* A SequenceIterator of one of the two reversing types, at the last of `length` items. */
Value reverse_iterator_new(Type *type, Value sequence, ssize_t length);
/* __length_hint__, __reduce__ and __setstate__, for all such types. */
extern const NativeDef sequence_iterator_methods[];

/* The index of an iterable's first item that equals `wanted`, or None. */
Value iterable_find(Value iterable, Value wanted);
/* How many of an iterable's items equal `wanted`, or -1 on failure. */
ssize_t iterable_count(Value iterable, Value wanted);

/* The fields that every iterator type has, for a struct whose references are `first` to `last`. */
#define ITERATOR_LAYOUT(Struct, first, last)                                                       \
    .size = sizeof(Struct), .references = FIELDS(Struct, first, last), .iter = iterator_self

/* A tuple with an iterator for each iterable. */
Value iterators_of(const Value *iterables, ssize_t count);
/* The truth of `predicate(item)`, or of the item if the predicate is None; -1 on failure. */
int predicate_holds(Value predicate, Value item);

/* __reduce__ as a list of the items to come, for an iterator whose first field is its only
 * reference. */
Value iterator_reduce_to_list(Value iterator, const Arg *args);
