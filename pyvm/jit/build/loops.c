/* The steps that make and advance iterators. */
#include "pyvm/jit/build/iterators.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/watch.h"
#include "pyvm/objects/containers/iterators/iterators.h"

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

static void next_generally(Builder *builder) {
    Step *step = builder->context->step;
    Node *item =
        call_out(builder, (Callee){jit_next, RESUME_NEXT}, NODES(source_node(builder, step->left)));
    Path *ended = fork_path(builder, IF_NOT_EQUAL, item, constant(builder, UNBOUND));
    finish_with(builder, item);
    go_on(builder, ended, step_destination(step));
}

/* Those before the one that has ended have each lost an item. */
static void end_loop(Builder *builder, Cursor *cursors, int ended) {
    if (!cursors[ended].end) return;
    path_follow(builder, cursors[ended].end);
    for (int index = 0; index < ended; index++)
        cursor_advance(builder, &cursors[index]);
    cursor_close(builder, &cursors[ended]);
    go_to(builder, step_destination(builder->context->step));
}

static void step_plainly(Builder *builder, Node *iterator, const Type *type) {
    Cursor cursor = cursor_open(builder, iterator, type);
    if (builder->path) {
        Node *item = speculate(builder, cursor_item(builder, &cursor), observed(builder)->result);
        cursor_advance(builder, &cursor);
        finish_with(builder, item);
    }
    end_loop(builder, &cursor, 0);
}

/* What an enumerate or a zip draws on, if that can be stepped in line. */
static Node *inner_iterator(Builder *builder, Node *inner, const Case *seen, int index) {
    Type *type = known_type(builder, inner);
    if (!type && seen && index < (int)COUNT_OF(seen->inner))
        type = watched_type(seen->inner[index]);
    return type && cursor_suits(type) ? with_type(builder, inner, type) : NULL;
}

static bool step_enumerate(Builder *builder, Node *numbered, const Case *seen) {
    Node *inner = inner_iterator(
        builder, load_field(builder, numbered, offsetof(Enumerate, iterator), FIELD_REQUIRED), seen,
        0);
    Node *number = inner ? as_int(builder, load_field(builder, numbered, offsetof(Enumerate, index),
                                                      FIELD_REQUIRED))
                         : NULL;
    if (!number) return false;
    Cursor cursor = cursor_open(builder, inner, known_type(builder, inner));
    if (builder->path) {
        guard(builder, IF_NOT_EQUAL, number, constant(builder, small_int(SMALL_INT_MAX)));
        Node *pair = tuple_make(builder, NODES(number, cursor_item(builder, &cursor)));
        cursor_advance(builder, &cursor);
        set_field(builder, numbered, offsetof(Enumerate, index),
                  compute(builder, IR_ADD, KIND_INT, number, word(builder, 2)));
        finish_with(builder, pair);
    }
    end_loop(builder, &cursor, 0);
    return true;
}

/* How many there are, or 0 unless they are distinct and can all be stepped in line. */
static int zipped_iterators(Builder *builder, Node *zip, const Case *seen, Node **inner) {
    if (zip->kind != KIND_VIRTUAL && !(seen && seen->inner[0])) return 0;
    Node *iterators = load_field(builder, zip, offsetof(Zip, iterators), FIELD_REQUIRED);
    Node *length = load_field(builder, iterators, offsetof(Tuple, length), FIELD_WORD);
    int count = is_constant(length) ? (int)length->immediate : 2;
    if (count > MOST_ZIPPED) return 0;
    guard(builder, IF_EQUAL, length, word(builder, count));
    for (int index = 0; index < count; index++) {
        inner[index] = inner_iterator(
            builder, element_at(builder, iterators, &tuple_type, word(builder, index)), seen,
            index);
        if (!inner[index]) return 0;
        for (int earlier = 0; earlier < index; earlier++) {
            if (!decide(builder, IF_NOT_EQUAL, inner[earlier], inner[index])) return 0;
            guard(builder, IF_NOT_EQUAL, inner[earlier], inner[index]);
        }
    }
    return count;
}

/* The end of a real zip is left to the type itself, which knows about `strict`. */
static void end_zip(Builder *builder, const Node *zip, Cursor *cursors, int count) {
    for (int index = 0; index < count; index++) {
        if (zip->kind == KIND_VIRTUAL) {
            end_loop(builder, cursors, index);
        } else if (cursors[index].end) {
            path_follow(builder, cursors[index].end);
            next_generally(builder);
        }
    }
}

static bool step_zip(Builder *builder, Node *zip, const Case *seen) {
    Node *inner[MOST_ZIPPED], *items[MOST_ZIPPED];
    Cursor cursors[MOST_ZIPPED];
    int count = zipped_iterators(builder, zip, seen, inner), opened = 0;
    for (; opened < count && builder->path; opened++)
        cursors[opened] = cursor_open(builder, inner[opened], known_type(builder, inner[opened]));
    if (count && builder->path) {
        for (int index = 0; index < count; index++)
            items[index] = cursor_item(builder, &cursors[index]);
        Node *tuple = tuple_make(builder, count, items);
        for (int index = 0; index < count; index++)
            cursor_advance(builder, &cursors[index]);
        finish_with(builder, tuple);
    }
    end_zip(builder, zip, cursors, opened);
    return count;
}

static bool next_case(Builder *builder, Node *iterator, Type *type, const Case *seen) {
    if (type == &enumerate_type)
        return !is_wary(builder) && step_enumerate(builder, iterator, seen);
    if (type == &zip_type) return !is_wary(builder) && step_zip(builder, iterator, seen);
    if (!cursor_suits(type)) return special_of_left(builder, iterator, type, seen);
    step_plainly(builder, iterator, type);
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
        call_out(builder, (Callee){jit_send, RESUME_NEXT},
                 NODES(source_node(builder, step->left), source_node(builder, step->right)));
    Path *returned = fork_path(builder, IF_NOT_EQUAL, yielded, constant(builder, UNBOUND));
    finish_with(builder, yielded);
    path_follow(builder, returned);
    Node *result = ask(builder, jit_take_returned, KIND_VALUE, 0, NULL);
    result->is_owned = true;
    assign(builder, step->target, result);
    go_to(builder, step_destination(step));
}
