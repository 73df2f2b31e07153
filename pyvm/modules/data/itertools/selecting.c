/* The iterators that yield some of another's items. */
#include "pyvm/modules/data/itertools/itertools.h"

#include <limits.h>

typedef struct Selection {
    Object header;
    Value iterator;
    Value criterion; /* a predicate, or the selectors of compress */
    bool has_failed; /* whether the predicate of takewhile or dropwhile has been false */
} Selection;

static Selection *as_selection(Value value) {
    return (Selection *)value;
}

static Value selection_create(Value type, const Arg *args) {
    Selection *selection = tool_new(type, args[1].value);
    if (selection) selection->criterion = retain(args[0].value);
    return as_value(selection);
}

static Value selection_reduce(Value self, const Arg *args) {
    const Selection *selection = as_selection(self);
    return tool_reduce(self, selection->has_failed ? "(vv)b" : "(vv)", selection->criterion,
                       selection->iterator, true);
}

static Value selection_restore(Value self, const Arg *args) {
    as_selection(self)->has_failed = args[0].truth;
    return none_or_failure(tool_warn_of_pickling());
}

/* The next item, after noting whether the predicate is false of it. */
static Value next_tested(Selection *selection) {
    OWNED Value item = iterator_step(selection->iterator);
    OWNED Value verdict = item ? value_call(selection->criterion, ARGUMENTS(item)) : NULL;
    int holds = verdict ? item_truth(verdict) : -1;
    if (holds == 0) selection->has_failed = true;
    return holds < 0 ? NULL : take(&item);
}

static Value takewhile_next(Value self) {
    if (as_selection(self)->has_failed) return NULL;
    OWNED Value item = next_tested(as_selection(self));
    return as_selection(self)->has_failed ? NULL : take(&item);
}

static Value dropwhile_next(Value self) {
    Selection *selection = as_selection(self);
    if (selection->has_failed) return iterator_step(selection->iterator);
    for (;;) {
        OWNED Value item = next_tested(selection);
        if (!item || selection->has_failed) return take(&item);
    }
}

static const NativeDef takewhile_methods[] = {
    {"__new__(predicate, iterable, /)", selection_create},
    {"__reduce__()", selection_reduce},
    {"__setstate__(state: bool, /)", selection_restore},
    {0},
};
#define dropwhile_methods takewhile_methods

DEFINE_TOOL(takewhile, Selection, iterator, criterion,
            .doc = "Yield items until a predicate is false of one.");
DEFINE_TOOL(dropwhile, Selection, iterator, criterion,
            .doc = "Yield items from the first of which a predicate is false.");

static Value filterfalse_next(Value self) {
    for (;;) {
        OWNED Value item = iterator_step(as_selection(self)->iterator);
        int holds = item ? predicate_holds(as_selection(self)->criterion, item) : -1;
        if (holds <= 0) return holds < 0 ? NULL : take(&item);
    }
}

static const NativeDef filterfalse_methods[] = {
    {"__new__(function, iterable, /)", selection_create},
    {"__reduce__()", selection_reduce},
    {0},
};

DEFINE_TOOL(filterfalse, Selection, iterator, criterion,
            .doc = "Yield the items for which a function is false, or for None the false items.");

static Value compress_create(Value type, const Arg *args) {
    OWNED Value data = value_iter(args[0].value);
    OWNED Value selectors = data ? value_iter(args[1].value) : FAILURE;
    Selection *selection = selectors ? object_new(as_type(type)) : NULL;
    if (selection) *selection = (Selection){selection->header, take(&data), take(&selectors)};
    return as_value(selection);
}

static Value compress_next(Value self) {
    for (;;) {
        OWNED Value item = iterator_step(as_selection(self)->iterator);
        OWNED Value selector = item ? iterator_step(as_selection(self)->criterion) : NULL;
        int is_selected = selector ? item_truth(selector) : -1;
        if (is_selected) return is_selected < 0 ? NULL : take(&item);
    }
}

static Value compress_reduce(Value self, const Arg *args) {
    return tool_reduce(self, "(vv)", as_selection(self)->iterator, as_selection(self)->criterion);
}

static const NativeDef compress_methods[] = {
    {"__new__(data, selectors)", compress_create},
    {"__reduce__()", compress_reduce},
    {0},
};

DEFINE_TOOL(compress, Selection, iterator, criterion,
            .doc = "Yield the items whose selectors are true.");

typedef struct IteratorSlice {
    Object header;
    Value iterator; /* NULL once exhausted */
    size_t wanted;  /* the position of the next item to yield */
    size_t stop, step, position;
} IteratorSlice;

enum { BAD_BOUND = -1 };

static ssize_t read_bound(Value bound, ssize_t fallback) {
    ssize_t number = fallback;
    if (!bound || bound == NONE || value_to_ssize(bound, OverflowError, &number)) return number;
    error_clear();
    return BAD_BOUND;
}

static Value islice_create(Value type, const Arg *args) {
    bool has_start = args[2].value != NULL;
    ssize_t stop = read_bound(args[1 + has_start].value, SSIZE_MAX);
    ssize_t start = has_start ? read_bound(args[1].value, 0) : 0,
            step = read_bound(args[3].value, 1);
    if (stop < 0 || start < 0)
        return raise_error(ValueError,
                           "%s for islice() must be None or an integer: 0 <= x <= sys.maxsize.",
                           stop == BAD_BOUND ? "Stop argument" : "Indices");
    if (step < 1)
        return raise_error(ValueError, "Step for islice() must be a positive integer or None.");
    IteratorSlice *slice = tool_new(type, args[0].value);
    if (!slice) return FAILURE;
    slice->wanted = (size_t)start;
    slice->stop = (size_t)stop;
    slice->step = (size_t)step;
    return as_value(slice);
}

static Value islice_advance(IteratorSlice *slice, Value iterator) {
    for (; slice->position < slice->wanted; slice->position++) {
        OWNED Value skipped = iterator_step(iterator);
        if (!skipped) return NULL;
    }
    if (slice->position >= slice->stop) return NULL;
    Value item = iterator_step(iterator);
    slice->position++;
    slice->wanted += slice->step;
    if (slice->wanted > slice->stop) slice->wanted = slice->stop;
    return item;
}

static Value islice_next(Value self) {
    IteratorSlice *slice = (IteratorSlice *)self;
    OWNED Value iterator = retain_optional(slice->iterator);
    Value item = iterator ? islice_advance(slice, iterator) : NULL;
    if (!item) release(take(&slice->iterator));
    return item;
}

static Value islice_reduce(Value self, const Arg *args) {
    const IteratorSlice *slice = (IteratorSlice *)self;
    if (!slice->iterator) return tool_reduce(self, "(vi)", EMPTY_TUPLE, 0);
    return tool_reduce(self, "(vuuu)u", slice->iterator, slice->wanted, slice->stop, slice->step,
                       slice->position);
}

static Value islice_restore(Value self, const Arg *args) {
    ((IteratorSlice *)self)->position = (size_t)args[0].integer;
    return none_or_failure(tool_warn_of_pickling());
}

static const NativeDef islice_methods[] = {
    {"__new__(iterable, start, stop=?, step=?, /)", islice_create},
    {"__reduce__()", islice_reduce},
    {"__setstate__(state: index, /)", islice_restore},
    {0},
};

DEFINE_TOOL(islice, IteratorSlice, iterator, iterator,
            .doc = "Yield the items from a start up to a stop, by a step.");
