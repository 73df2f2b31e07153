/* Building and unpacking tuples and lists. */
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/jit/build/builder.h"
#include "pyvm/objects/containers/sequence.h"

enum { MOST_VIRTUAL_ITEMS = 16 };

/* Building */

Node **item_nodes(Builder *builder, const ListStep *list, int before) {
    Node **items = ARENA_ARRAY(arena_of(builder), Node *, (size_t)(list->count + before));
    for (int index = 0; index < list->count; index++)
        items[before + index] = source_as_is(builder, list->items[index]);
    return items;
}

Node *tuple_make(Builder *builder, int count, Node **items) {
    if (!count) return constant(builder, EMPTY_TUPLE);
    static_assert((int)MOST_VIRTUAL_ITEMS <= LONGEST_PLAIN_TUPLE,
                  "a longer one needs a word for its hash");
    if (count > MOST_VIRTUAL_ITEMS) return NULL;
    Node *fields[MOST_VIRTUAL_ITEMS + 1] = {word(builder, count)};
    memcpy(fields + 1, items, (size_t)count * sizeof(Node *));
    return object_make(builder, &tuple_type, sizeof(Tuple) + (size_t)count * sizeof(Value),
                       count + 1, fields);
}

static Value gather_tuple(ssize_t count, const Value *items) {
    return tuple_from_array(items, count);
}

void build_build_tuple(Builder *builder, Step *step) {
    const ListStep *list = (ListStep *)step;
    Node **items = item_nodes(builder, list, 1),
         *tuple = tuple_make(builder, list->count, items + 1);
    if (tuple) return finish_with(builder, tuple);
    items[0] = word(builder, list->count);
    finish_by(builder, (Callee){gather_tuple, RESUME_VALUE, true, 1, .is_quiet = true},
              list->count + 1, items);
}

Node *list_allocate(Builder *builder, int count, Node **items) {
    for (int index = 0; index < count; index++)
        items[index] = tagged(builder, items[index]);
    Node *list = create(builder, list_new, &list_type, NODES(word(builder, count)));
    for (int index = 0; index < count; index++)
        store(builder, items[index], list_items(builder, list), index * (int64_t)sizeof(Value),
              NULL, sizeof(Value));
    if (count) set_field(builder, list, offsetof(List, length), word(builder, count));
    return list;
}

void build_build_list(Builder *builder, Step *step) {
    const ListStep *list = (ListStep *)step;
    finish_with(builder, list_make(builder, list->count, item_nodes(builder, list, 0)));
}

static Value append_with_growth(Value list, Value item) {
    return none_or_failure(list_grow_and_append_steal(list, retain(item)));
}

/* Growing the list moves its items, but frees none of them. */
void append_to_list(Builder *builder, Node *list, Node *item, void (*then)(Builder *)) {
    list = tagged(builder, list);
    item = tagged(builder, item);
    Node *length = raw_length(builder, list, &list_type);
    Path *full =
        fork_path(builder, IF_LESS, length,
                  load(builder, KIND_WORD, list, offsetof(List, capacity), NULL, sizeof(ssize_t)));
    store(builder, item, list_items(builder, list), 0, length, sizeof(Value));
    set_field(builder, list, offsetof(List, length),
              compute(builder, IR_ADD, KIND_WORD, length, word(builder, 1)));
    then(builder);
    path_follow(builder, full);
    with_exit(builder, ask(builder, append_with_growth, KIND_ATOM, NODES(list, item)),
              RESUME_RETRY);
    forget_offset(builder, offsetof(List, length));
    forget_offset(builder, offsetof(List, items));
    then(builder);
}

void build_append(Builder *builder, Step *step) {
    Node *list = with_type(builder, source_node(builder, step->left), &list_type);
    if (!list) return leave(builder, RESUME_RUN);
    append_to_list(builder, list, source_node(builder, step->right), finish);
}

/* Unpacking */

static void distribute(Builder *builder, const ListStep *unpack, Node *sequence, const Type *type,
                       bool speculates) {
    Node **items = ARENA_ARRAY(arena_of(builder), Node *, (size_t)unpack->count + 1);
    for (int index = 0; index < unpack->count; index++) {
        items[index] = element_at(builder, sequence, type, word(builder, index));
        if (speculates && index < (int)COUNT_OF(observed(builder)->items))
            items[index] = speculate(builder, items[index], observed(builder)->items[index]);
    }
    consume_sources(builder);
    for (int index = 0; index < unpack->count; index++)
        assign(builder, unpack->items[index], items[index]);
    go_to(builder, step_after(&unpack->step));
}

void build_unpack(Builder *builder, Step *step) {
    const ListStep *unpack = (ListStep *)step;
    Node *sequence = source_node(builder, step->left);
    Type *type = is_unpredictable(builder)
                     ? NULL
                     : type_of_kinds(kinds_of(builder, sequence, observed(builder)->left));
    if (step->variant != UNPACK_STARRED && (type == &tuple_type || type == &list_type) &&
        with_type(builder, sequence, type) &&
        decide(builder, IF_EQUAL, raw_length(builder, sequence, type),
               word(builder, unpack->count))) {
        guard(builder, IF_EQUAL, raw_length(builder, sequence, type), word(builder, unpack->count));
        return distribute(builder, unpack, sequence, type, true);
    }
    Node *values = call_out(builder, (Callee){unpack_to_tuple, RESUME_UNPACK},
                            NODES(pointer(builder, step), sequence));
    values->type = &tuple_type;
    distribute(builder, unpack, values, &tuple_type, false);
}
