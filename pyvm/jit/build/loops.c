/* Iterators. Those over sequences and ranges are virtual, or else are stepped in line. */
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/watch.h"
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/containers/iterators/iterators.h"

static const struct {
    Type *sequence, *iterator;
} sequences[] = {
    {&list_type, &list_iterator_type},
    {&tuple_type, &tuple_iterator_type},
    {&bytes_type, &bytes_iterator_type},
    {&str_type, &str_ascii_iterator_type},
};

static Type *sequence_of(const Type *iterator) {
    for (size_t index = 0; index < COUNT_OF(sequences); index++)
        if (sequences[index].iterator == iterator) return sequences[index].sequence;
    return NULL;
}

static Node *range_part(Builder *builder, Node *range, size_t offset) {
    Node *part = as_int(builder, load_field(builder, range, offset, FIELD_CONSTANT));
    return part ? untag_int(builder, part) : NULL;
}

/* The number after the last has to be a small int too, so the stop must leave room for a step. */
static Node *range_iterator_make(Builder *builder, Node *range) {
    Node *start = range_part(builder, range, offsetof(Range, start)),
         *stop = range_part(builder, range, offsetof(Range, stop));
    Node *stride = range_part(builder, range, offsetof(Range, step)),
         *length = range_part(builder, range, offsetof(Range, length));
    if (!start || !stop || !stride || !length) return NULL;
    if (!is_constant(stride) || (stride->immediate != 1 && stride->immediate != -1)) {
        Node *beyond = compute(builder, IR_ADD, KIND_WORD, stop, stride);
        guard(builder, IF_GREATER_EQUAL,
              compute(builder, IR_SUBTRACT, KIND_WORD, beyond, word(builder, SMALL_INT_MIN)),
              word(builder, 0));
    }
    return object_make(builder, &range_iterator_type, sizeof(RangeIterator),
                       NODES(start, stride, length));
}

Node *iterator_make(Builder *builder, Node *iterable, const Type *type) {
    if (type == &range_type) return range_iterator_make(builder, iterable);
    for (size_t index = 0; index < COUNT_OF(sequences); index++)
        if (sequences[index].sequence == type && type != &str_type)
            return object_make(builder, sequences[index].iterator, sizeof(SequenceIterator),
                               NODES(iterable, word(builder, 0)));
    return type && type->iter == iterator_self && type->next ? iterable : NULL;
}

static void get_iter_generally(Builder *builder) {
    finish_by(builder, CALLING(value_iter),
              NODES(source_node(builder, builder->context->step->left)));
}

static bool get_iter_case(Builder *builder, Node *iterable, Type *type, const Case *seen) {
    Node *iterator = iterator_make(builder, iterable, type);
    if (iterator) finish_with(builder, iterator);
    return iterator;
}

void build_get_iter(Builder *builder, Step *step) {
    Node *iterable = source_node(builder, step->left);
    unsigned kinds = kinds_of(builder, iterable, observed(builder)->left);
    Type *type = known_type(builder, iterable);
    if (is_unpredictable(builder)) return get_iter_generally(builder);
    if (!type && kinds == SEEN_OTHER && observed(builder)->case_count == 1)
        return build_cases(builder, iterable, get_iter_case, get_iter_generally);
    if (!type) type = type_of_kinds(kinds);
    if (!with_type(builder, iterable, type) || !get_iter_case(builder, iterable, type, NULL))
        get_iter_generally(builder);
}

/* Stepping has three parts, so that a step can look at several iterators before it changes any:
 * forking off the end, loading the item, and moving on. */

typedef struct Cursor {
    Node *iterator, *sequence, *position;
    const Type *sequence_type; /* NULL for a range */
} Cursor;

static bool can_step(const Type *type) {
    return type == &range_iterator_type || sequence_of(type);
}

/* Returns the path on which it has ended. */
static Path *cursor_open(Builder *builder, Cursor *cursor, Node *iterator, const Type *type) {
    *cursor = (Cursor){iterator, .sequence_type = sequence_of(type)};
    if (!cursor->sequence_type) {
        cursor->position =
            load_field(builder, iterator, offsetof(RangeIterator, remaining), FIELD_WORD);
        return fork_path(builder, IF_GREATER, cursor->position, word(builder, 0));
    }
    /* It may be of a subclass, whose items are in the same place. */
    Node *sequence = cursor->sequence =
        load_field(builder, iterator, offsetof(SequenceIterator, sequence), FIELD_REQUIRED);
    cursor->position = load_field(builder, iterator, offsetof(SequenceIterator, index), FIELD_WORD);
    return fork_path(builder, IF_BELOW, cursor->position,
                     untag_int(builder, length_of(builder, sequence, cursor->sequence_type)));
}

static Node *cursor_item(Builder *builder, const Cursor *cursor) {
    if (cursor->sequence_type)
        return element_at(builder, cursor->sequence, cursor->sequence_type, cursor->position);
    return tag_int(
        builder, load_field(builder, cursor->iterator, offsetof(RangeIterator, next), FIELD_WORD));
}

static void add_to_field(Builder *builder, Node *object, size_t offset, Node *amount) {
    set_field(builder, object, offset,
              compute(builder, IR_ADD, KIND_WORD, load_field(builder, object, offset, FIELD_WORD),
                      amount));
}

static void cursor_advance(Builder *builder, const Cursor *cursor) {
    Node *iterator = cursor->iterator;
    if (cursor->sequence_type)
        return add_to_field(builder, iterator, offsetof(SequenceIterator, index), word(builder, 1));
    add_to_field(builder, iterator, offsetof(RangeIterator, next),
                 load_field(builder, iterator, offsetof(RangeIterator, step), FIELD_WORD));
    add_to_field(builder, iterator, offsetof(RangeIterator, remaining), word(builder, -1));
}

static void next_generally(Builder *builder) {
    Step *step = builder->context->step;
    Node *item = call_out(builder, (Callee){jit_next, RESUME_NEXT, .runs_frame = true},
                          NODES(source_node(builder, step->left)));
    Path *ended = fork_path(builder, IF_NOT_EQUAL, item, constant(builder, UNBOUND));
    finish_with(builder, item);
    go_on(builder, ended, step_destination(step));
}

/* An iterator that has ended lets go of its sequence, so that it stays ended. */
static void cursor_close(Builder *builder, const Cursor *cursor) {
    if (cursor->sequence_type)
        replace_field(builder, cursor->iterator, offsetof(SequenceIterator, sequence),
                      word(builder, 0), SEEN_OTHER);
}

static void end_loop(Builder *builder, Path *ended, const Cursor *cursor) {
    if (!ended) return;
    path_follow(builder, ended);
    cursor_close(builder, cursor);
    go_to(builder, step_destination(builder->context->step));
}

static void step_plainly(Builder *builder, Node *iterator, const Type *type) {
    Cursor cursor;
    Path *ended = cursor_open(builder, &cursor, iterator, type);
    if (builder->path) {
        Node *item = speculate(builder, cursor_item(builder, &cursor), observed(builder)->result);
        cursor_advance(builder, &cursor);
        finish_with(builder, item);
    }
    end_loop(builder, ended, &cursor);
}

/* What an enumerate or a zip draws on, if that can be stepped in line. */
static Node *inner_iterator(Builder *builder, Node *inner, const Case *seen, int index) {
    Type *type = known_type(builder, inner);
    if (!type && seen) type = watched_type(seen->inner[index]);
    return type && can_step(type) ? with_type(builder, inner, type) : NULL;
}

static bool step_enumerate(Builder *builder, Node *numbered, const Case *seen) {
    Node *inner = inner_iterator(
        builder, load_field(builder, numbered, offsetof(Enumerate, iterator), FIELD_REQUIRED), seen,
        0);
    Node *number = inner ? as_int(builder, load_field(builder, numbered, offsetof(Enumerate, index),
                                                      FIELD_REQUIRED))
                         : NULL;
    if (!number) return false;
    Cursor cursor;
    Path *ended = cursor_open(builder, &cursor, inner, known_type(builder, inner));
    if (builder->path) {
        guard(builder, IF_NOT_EQUAL, number, constant(builder, small_int(SMALL_INT_MAX)));
        Node *pair = tuple_make(builder, NODES(number, cursor_item(builder, &cursor)));
        cursor_advance(builder, &cursor);
        set_field(builder, numbered, offsetof(Enumerate, index),
                  compute(builder, IR_ADD, KIND_INT, number, word(builder, 2)));
        finish_with(builder, pair);
    }
    end_loop(builder, ended, &cursor);
    return true;
}

/* The end of a zip is left to the type itself, which knows about `strict`. */
static bool step_zip(Builder *builder, Node *zip, const Case *seen) {
    if (!seen || !seen->inner[0]) return false;
    Node *iterators = load_field(builder, zip, offsetof(Zip, iterators), FIELD_REQUIRED), *inner[2];
    guard(builder, IF_EQUAL, load_field(builder, iterators, offsetof(Tuple, length), FIELD_WORD),
          word(builder, 2));
    for (int index = 0; index < 2; index++)
        if (!(inner[index] = inner_iterator(
                  builder, element_at(builder, iterators, &tuple_type, word(builder, index)), seen,
                  index)))
            return false;
    guard(builder, IF_NOT_EQUAL, inner[0], inner[1]);
    Cursor cursors[2];
    Path *ended = cursor_open(builder, &cursors[0], inner[0], known_type(builder, inner[0]));
    ended->next = cursor_open(builder, &cursors[1], inner[1], known_type(builder, inner[1]));
    ended->next->next = NULL;
    Node *first = cursor_item(builder, &cursors[0]), *second = cursor_item(builder, &cursors[1]);
    Node *pair = tuple_make(builder, NODES(first, second));
    for (int index = 0; index < 2; index++)
        cursor_advance(builder, &cursors[index]);
    finish_with(builder, pair);
    merge_paths(builder, ended);
    next_generally(builder);
    return true;
}

/* Finding the entry changes nothing that shows, so a guard may still follow. */
static void step_dict(Builder *builder, Node *iterator, const Type *type) {
    Node *entry = ask(builder, jit_dict_next_entry, KIND_WORD, NODES(iterator));
    Path *ended = fork_path(builder, IF_NOT_EQUAL, entry, word(builder, 0));
    Node *parts[2];
    for (int index = 0; index < 2; index++)
        parts[index] = load_element(builder, iterator, entry, (size_t)index * sizeof(Value), NULL);
    Node *item = type == &dict_item_iterator_type ? tuple_make(builder, 2, parts)
                                                  : parts[type == &dict_value_iterator_type];
    forget_offset(builder, offsetof(DictIterator, position));
    add_to_field(builder, iterator, offsetof(DictIterator, position), word(builder, 1));
    add_to_field(builder, iterator, offsetof(DictIterator, remaining), word(builder, -1));
    finish_with(builder, item);
    path_follow(builder, ended);
    next_generally(builder);
}

static bool next_case(Builder *builder, Node *iterator, Type *type, const Case *seen) {
    if (type == &enumerate_type)
        return !is_wary(builder) && step_enumerate(builder, iterator, seen);
    if (type == &zip_type) return !is_wary(builder) && step_zip(builder, iterator, seen);
    if (type == &dict_key_iterator_type || type == &dict_value_iterator_type ||
        type == &dict_item_iterator_type)
        step_dict(builder, iterator, type);
    else if (can_step(type))
        step_plainly(builder, iterator, type);
    else
        return false;
    return true;
}

void build_for_iter(Builder *builder, Step *step) {
    Node *iterator = source_node(builder, step->left);
    if (iterator->kind == KIND_VIRTUAL && !is_unpredictable(builder) &&
        next_case(builder, iterator, iterator->type, NULL))
        return;
    build_cases(builder, iterator, next_case, next_generally);
}

void build_send(Builder *builder, Step *step) {
    Node *yielded =
        call_out(builder, (Callee){jit_send, RESUME_NEXT, .runs_frame = true},
                 NODES(source_node(builder, step->left), source_node(builder, step->right)));
    Path *returned = fork_path(builder, IF_NOT_EQUAL, yielded, constant(builder, UNBOUND));
    finish_with(builder, yielded);
    path_follow(builder, returned);
    Node *result = ask(builder, jit_take_returned, KIND_VALUE, 0, NULL);
    result->is_owned = true;
    assign(builder, step->target, result);
    go_to(builder, step_destination(step));
}
