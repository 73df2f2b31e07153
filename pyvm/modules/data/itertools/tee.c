/* tee. Items wait in a chain of blocks, each of which goes once every reader has passed it. */
#include "pyvm/modules/data/itertools/itertools.h"

enum { BLOCK_LENGTH = 56 };

typedef struct Block {
    Object header;
    Value iterator;
    struct Block *next;
    Value items[BLOCK_LENGTH];
    int count;
    bool is_reading;
} Block;

typedef struct Tee {
    Object header;
    Block *block;
    int index; /* at most the block's count */
} Tee;

static Block *block_new(Value iterator) {
    Block *block = object_new(&tee_block_tool_type);
    if (block) block->iterator = retain(iterator);
    return block;
}

static void block_destroy(Object *self) {
    Block *block = (Block *)self;
    release(block->iterator);
    release_object(block->next);
    items_release(block->items, block->count);
    collector_free(self);
}

static bool block_read(Block *block) {
    if (block->is_reading) return raise_error(RuntimeError, "cannot re-enter the tee iterator");
    block->is_reading = true;
    Value item = iterator_step(block->iterator);
    block->is_reading = false;
    if (item) block->items[block->count++] = item;
    return item != NULL;
}

static Value block_create(Value type, const Arg *args) {
    Value items = args[1].value, next = args[2].value;
    if (!tool_check_iterator(args[0].value)) return FAILURE;
    ssize_t count = list_length(items);
    if (count > BLOCK_LENGTH ||
        (next != NONE && (count < BLOCK_LENGTH || !has_type(next, as_type(type)))))
        return raise_error(ValueError, "Invalid arguments");
    Block *block = block_new(args[0].value);
    if (!block) return FAILURE;
    items_copy(block->items, as_list(items)->items, count);
    block->count = (int)count;
    if (next != NONE) block->next = retain_object(next);
    return as_value(block);
}

static Value block_reduce(Value self, const Arg *args) {
    const Block *block = (Block *)self;
    return tool_reduce(self, "(vVv)", block->iterator, list_from_array(block->items, block->count),
                       block->next);
}

static const NativeDef block_methods[] = {
    {"__new__(iterable, values: list, next, /)", block_create},
    {"__reduce__()", block_reduce},
    {0},
};

DEFINE_TYPE(tee_block_tool_type) = {
    TYPE_HEADER("itertools._tee_dataobject"),
    .doc = "Items that the iterators of one tee share.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Block),
    .references = FIELDS(Block, iterator, items[BLOCK_LENGTH - 1]),
    .destroy = block_destroy,
    .methods = block_methods,
};

static Value tee_new(Block *block, int index) {
    Tee *tee = object_new(&tee_tool_type);
    if (!tee) return FAILURE;
    tee->block = retain_object(block);
    tee->index = index;
    return as_value(tee);
}

static Value tee_copy(Value self, const Arg *args) {
    return tee_new(((Tee *)self)->block, ((Tee *)self)->index);
}

static Value tee_create(Value type, const Arg *args) {
    OWNED Value iterator = value_iter(args[0].value);
    if (!iterator) return FAILURE;
    if (has_type(iterator, &tee_tool_type)) return tee_copy(iterator, NULL);
    OWNED Block *block = block_new(iterator);
    return block ? tee_new(block, 0) : FAILURE;
}

static void tee_move(Tee *tee, Block *block, int index) {
    OWNED Block *old = tee->block;
    tee->block = retain_object(block);
    tee->index = index;
}

static NOINLINE Value tee_read(Tee *tee) {
    while (tee->index == BLOCK_LENGTH) {
        Block *full = tee->block;
        if (!full->next && !(full->next = block_new(full->iterator))) return FAILURE;
        tee_move(tee, full->next, 0);
    }
    OWNED Block *block = retain_object(tee->block);
    int index = tee->index;
    if (index == block->count && !block_read(block)) return NULL;
    if (tee->block == block) tee->index = index + 1;
    return retain(block->items[index]);
}

static Value tee_next(Value self) {
    Tee *tee = (Tee *)self;
    return tee->index < tee->block->count ? retain(tee->block->items[tee->index++]) : tee_read(tee);
}

static Value tee_reduce(Value self, const Arg *args) {
    return tool_reduce(self, "(v)(vi)", EMPTY_TUPLE, ((Tee *)self)->block, ((Tee *)self)->index);
}

static Value tee_restore(Value self, const Arg *args) {
    Value state = args[0].value;
    int index;
    if (!tool_check_state(state, 2, 2) || !value_to_int32(tuple_peek(state, 1), &index))
        return FAILURE;
    if (!has_type(tuple_peek(state, 0), &tee_block_tool_type))
        return raise_error(TypeError, "state must begin with an itertools._tee_dataobject");
    Block *block = (Block *)tuple_peek(state, 0);
    if (index < 0 || index > block->count) return raise_error(ValueError, "Index out of range");
    tee_move((Tee *)self, block, index);
    return NONE;
}

static const NativeDef tee_methods[] = {
    {"__new__(iterable, /)", tee_create},
    {"__copy__()", tee_copy, "Return an independent iterator at the same place."},
    {"__reduce__()", tee_reduce},
    {"__setstate__(state, /)", tee_restore},
    {0},
};

DEFINE_TYPE(tee_tool_type) = {
    TYPE_HEADER("itertools._tee"),
    ITERATOR_LAYOUT(Tee, block, block),
    .doc = "An iterator that can be copied.",
    .flags = TYPE_COLLECTED | TYPE_WEAKREFS,
    .next = tee_next,
    .methods = tee_methods,
};

Value itertools_tee(Value module, const Arg *args) {
    ssize_t count = args[1].integer;
    if (count < 0) return raise_error(ValueError, "n must be >= 0");
    OWNED Value tees = tuple_new(count);
    for (ssize_t index = 0; tees && index < count; index++) {
        Value *place = &tuple_items(tees)[index];
        if (!(*place = index ? tee_copy(place[-1], NULL) : tee_create(NULL, args))) return FAILURE;
    }
    return take(&tees);
}
