/* Making and stepping the iterators of ranges, sequences and dicts. */
#include "pyvm/jit/build/iterators.h"

#include "pyvm/jit/helpers.h"
#include "pyvm/objects/containers/dict/dict_iterator.h"
#include "pyvm/objects/containers/dict/dict_view.h"
#include "pyvm/objects/containers/iterators/iterators.h"

typedef struct Family {
    Type *iterable, *iterator;
} Family;

static const Family sequences[] = {
    {&list_type, &list_iterator_type},         {&tuple_type, &tuple_iterator_type},
    {&bytes_type, &bytes_iterator_type},       {&str_type, &str_ascii_iterator_type},
    {&list_type, &list_reverse_iterator_type}, {0},
};

static const Family dicts[] = {
    {&dict_type, &dict_key_iterator_type},
    {&dict_keys_type, &dict_key_iterator_type},
    {&dict_values_type, &dict_value_iterator_type},
    {&dict_items_type, &dict_item_iterator_type},
    {0},
};

static Type *iterable_in(const Family *family, const Type *iterator) {
    while (family->iterator && family->iterator != iterator)
        family++;
    return family->iterable;
}

static Type *iterator_in(const Family *family, const Type *iterable) {
    while (family->iterable && family->iterable != iterable)
        family++;
    return family->iterator;
}

static Node *word_field(Builder *builder, Node *object, size_t offset) {
    return load_field(builder, object, offset, FIELD_WORD);
}

static Node *plus(Builder *builder, Node *left, Node *right) {
    return compute(builder, IR_ADD, KIND_WORD, left, right);
}

static Node *minus(Builder *builder, Node *left, Node *right) {
    return compute(builder, IR_SUBTRACT, KIND_WORD, left, right);
}

static Node *length_word(Builder *builder, Node *container, const Type *type) {
    return untag_int(builder, length_of(builder, container, type));
}

/* Making */

static Node *range_part(Builder *builder, Node *range, size_t offset) {
    Node *part = as_int(builder, load_field(builder, range, offset, FIELD_CONSTANT));
    return part ? untag_int(builder, part) : NULL;
}

static void guard_small(Builder *builder, Node *number) {
    guard(builder, IF_GREATER_EQUAL, minus(builder, number, word(builder, SMALL_INT_MIN)),
          word(builder, 0));
}

/* The number after the last has to be a small int too, so the stop must leave room for a step. */
static Node *range_iterator_make(Builder *builder, Node *range, bool is_reversed) {
    Node *start = range_part(builder, range, offsetof(Range, start)),
         *stop = range_part(builder, range, offsetof(Range, stop));
    Node *stride = range_part(builder, range, offsetof(Range, step)),
         *length = range_part(builder, range, offsetof(Range, length));
    if (!start || !stop || !stride || !length) return NULL;
    if (is_reversed) {
        if (stride != word(builder, 1)) return NULL;
        Node *before = minus(builder, start, stride);
        guard_small(builder, before);
        start = plus(builder, before, length);
        stride = word(builder, -1);
    } else if (stride != word(builder, 1) && stride != word(builder, -1)) {
        guard_small(builder, plus(builder, stop, stride));
    }
    return object_make(builder, &range_iterator_type, sizeof(RangeIterator),
                       NODES(start, stride, length));
}

static Node *table_word(Builder *builder, Node *dict, size_t offset) {
    return load(builder, KIND_WORD, word_field(builder, dict, offsetof(Dict, table)),
                (int64_t)offset, NULL, sizeof(uint32_t));
}

static Node *dict_iterator_make(Builder *builder, Node *iterable, const Type *type) {
    Node *dict = type == &dict_type
                     ? iterable
                     : load_field(builder, iterable, offsetof(DictView, dict), FIELD_REQUIRED);
    Node *length = length_word(builder, dict, &dict_type);
    return object_make(
        builder, iterator_in(dicts, type), sizeof(DictIterator),
        NODES(dict, table_word(builder, dict, offsetof(DictTable, first)), length, length));
}

Node *iterator_make(Builder *builder, Node *iterable, const Type *type) {
    if (!type) return NULL;
    if (type == &range_type) return range_iterator_make(builder, iterable, false);
    if (iterator_in(dicts, type)) return dict_iterator_make(builder, iterable, type);
    if (type != &str_type && iterator_in(sequences, type))
        return object_make(builder, iterator_in(sequences, type), sizeof(SequenceIterator),
                           NODES(iterable, word(builder, 0)));
    return type->iter == iterator_self && type->next ? iterable : NULL;
}

Node *reverse_iterator_make(Builder *builder, Node *sequence, const Type *type) {
    if (type == &range_type) return range_iterator_make(builder, sequence, true);
    if (type != &list_type) return NULL;
    Node *last = minus(builder, length_word(builder, sequence, type), word(builder, 1));
    return object_make(builder, &list_reverse_iterator_type, sizeof(SequenceIterator),
                       NODES(sequence, last));
}

/* Stepping */

bool cursor_suits(const Type *type) {
    return type == &range_iterator_type || iterable_in(sequences, type) || iterable_in(dicts, type);
}

/* It may be of a subclass, whose items are in the same place. */
static void open_sequence(Builder *builder, Cursor *cursor) {
    cursor->source =
        load_field(builder, cursor->iterator, offsetof(SequenceIterator, sequence), FIELD_REQUIRED);
    cursor->position = word_field(builder, cursor->iterator, offsetof(SequenceIterator, index));
    cursor->end =
        fork_path(builder, IF_BELOW, cursor->position,
                  length_word(builder, cursor->source, iterable_in(sequences, cursor->type)));
}

/* Forks off the end of the table, and finds the entry at the iterator's position. */
static Path *find_entry(Builder *builder, Cursor *cursor) {
    Node *index = word_field(builder, cursor->iterator, offsetof(DictIterator, position));
    Path *end = fork_path(builder, IF_LESS, index,
                          table_word(builder, cursor->source, offsetof(DictTable, entry_count)));
    Node *offset = compute(builder, IR_SHIFT_LEFT, KIND_WORD, index,
                           word(builder, __builtin_ctz(sizeof(DictEntry))));
    cursor->position =
        plus(builder, offset, word_field(builder, cursor->source, offsetof(Dict, table)));
    return end;
}

/* Passing removed entries changes nothing that shows, so guards may still follow. */
static void pass_removed_entries(Builder *builder, Cursor *cursor) {
    Path *at_end = find_entry(builder, cursor);
    Node *key = load(builder, KIND_WORD, cursor->position, offsetof(DictTable, entries), NULL,
                     sizeof(Value));
    Path *at_hole = fork_path(builder, IF_NOT_EQUAL, key, word(builder, 0)), *paths = builder->path;
    path_follow(builder, at_hole);
    size_t offset = offsetof(DictIterator, position);
    set_field(builder, cursor->iterator, offset,
              ask(builder, jit_dict_next_position, KIND_WORD,
                  NODES(cursor->source, word_field(builder, cursor->iterator, offset))));
    paths->next = at_hole, at_hole->next = at_end, at_end->next = NULL;
    merge_paths(builder, paths);
}

/* A dict that has changed fails a guard, and the interpreter raises. */
static void open_dict(Builder *builder, Cursor *cursor) {
    Node *iterator = cursor->iterator;
    cursor->source = load_field(builder, iterator, offsetof(DictIterator, dict), FIELD_REQUIRED);
    guard(builder, IF_EQUAL, length_word(builder, cursor->source, &dict_type),
          word_field(builder, iterator, offsetof(DictIterator, expected_length)));
    pass_removed_entries(builder, cursor);
    cursor->end = find_entry(builder, cursor);
    guard(builder, IF_GREATER, word_field(builder, iterator, offsetof(DictIterator, remaining)),
          word(builder, 0));
}

Cursor cursor_open(Builder *builder, Node *iterator, const Type *type) {
    Cursor cursor = {type, iterator};
    if (type == &range_iterator_type)
        cursor.end = fork_path(builder, IF_GREATER,
                               word_field(builder, iterator, offsetof(RangeIterator, remaining)),
                               word(builder, 0));
    else
        (iterable_in(dicts, type) ? open_dict : open_sequence)(builder, &cursor);
    return cursor;
}

static Node *entry_part(Builder *builder, const Cursor *cursor, size_t offset) {
    return load_element(builder, cursor->source, cursor->position,
                        offsetof(DictTable, entries) + offset, NULL);
}

Node *cursor_item(Builder *builder, const Cursor *cursor) {
    const Type *type = cursor->type;
    if (type == &range_iterator_type)
        return tag_int(builder,
                       word_field(builder, cursor->iterator, offsetof(RangeIterator, next)));
    if (!iterable_in(dicts, type))
        return element_at(builder, cursor->source, iterable_in(sequences, type), cursor->position);
    Node *key = entry_part(builder, cursor, offsetof(DictEntry, key));
    Node *value = entry_part(builder, cursor, offsetof(DictEntry, value));
    if (type == &dict_item_iterator_type) return tuple_make(builder, NODES(key, value));
    return type == &dict_key_iterator_type ? key : value;
}

static void add_to_field(Builder *builder, Node *object, size_t offset, Node *amount) {
    set_field(builder, object, offset, plus(builder, word_field(builder, object, offset), amount));
}

void cursor_advance(Builder *builder, const Cursor *cursor) {
    Node *iterator = cursor->iterator, *up = word(builder, 1), *down = word(builder, -1);
    if (cursor->type == &range_iterator_type) {
        add_to_field(builder, iterator, offsetof(RangeIterator, next),
                     word_field(builder, iterator, offsetof(RangeIterator, step)));
        add_to_field(builder, iterator, offsetof(RangeIterator, remaining), down);
    } else if (iterable_in(dicts, cursor->type)) {
        add_to_field(builder, iterator, offsetof(DictIterator, position), up);
        add_to_field(builder, iterator, offsetof(DictIterator, remaining), down);
    } else {
        add_to_field(builder, iterator, offsetof(SequenceIterator, index),
                     cursor->type == &list_reverse_iterator_type ? down : up);
    }
}

/* An iterator that has ended lets go of what it went over, so that it stays ended. */
void cursor_close(Builder *builder, const Cursor *cursor) {
    _Static_assert(offsetof(DictIterator, dict) == offsetof(SequenceIterator, sequence), "");
    if (cursor->type == &range_iterator_type) return;
    if (iterable_in(dicts, cursor->type))
        set_field(builder, cursor->iterator, offsetof(DictIterator, remaining), word(builder, 0));
    replace_field(builder, cursor->iterator, offsetof(SequenceIterator, sequence), word(builder, 0),
                  SEEN_OTHER);
}
