/* Loose containers: the virtual dicts and lists that carry arguments from call to call.
 *
 * Their fields are just their contents, so only this file looks inside. The keys of a loose dict
 * are distinct constant strs. For anything else that is done with one, it is allocated. */
#include "pyvm/interp/operations/operations.h"
#include "pyvm/jit/build/builder.h"

enum { MOST_FIELDS = 24, SPARE_FIELDS = 8, MOST_SPREAD_ITEMS = 8 };

static Spread contents_of(Builder *builder, const Node *container) {
    const Virtual *parts = container->virtual;
    Spread contents = {ARENA_ARRAY(arena_of(builder), Node *, (size_t)parts->field_count + 1)};
    while (contents.count < parts->field_count &&
           (contents.values[contents.count] =
                variable_get(builder->path, parts->first_variable + contents.count)))
        contents.count++;
    return contents;
}

static Value gather_dict(ssize_t count, const Value *pairs) {
    return dict_from_pairs(pairs, count / 2);
}

static Node *allocate_dict(Builder *builder, int count, Node **pairs) {
    return count ? create_from_array(builder, gather_dict, &dict_type, count, pairs)
                 : create(builder, dict_new, &dict_type, 0, NULL);
}

Node *loose_allocate(Builder *builder, Node *container) {
    Spread contents = contents_of(builder, container);
    return (container->type == &dict_type ? allocate_dict : list_allocate)(builder, contents.count,
                                                                           contents.values);
}

/* NULL if it has to be allocated at once. */
static Node *loose_make(Builder *builder, Type *type, int count, Node **contents) {
    if (count > MOST_FIELDS - SPARE_FIELDS || site_escapes(builder)) {
        builder->case_number += MOST_CASES + 1;
        return NULL;
    }
    Node *fields[MOST_FIELDS] = {0};
    for (int index = 0; index < count; index++)
        fields[index] = contents[index];
    Node *container = virtual_make(builder, type, 0, count + SPARE_FIELDS, fields);
    for (int index = 0; type == &dict_type && index < count + SPARE_FIELDS; index += 2)
        builder->variables.items[container->virtual->first_variable + index].is_shape = true;
    return container;
}

/* The index of the field that has the key, or -1. */
static int find_key(Spread pairs, const Node *key) {
    for (int index = 0; index < pairs.count; index += 2)
        if (str_equal(pairs.values[index]->value, key->value)) return index;
    return -1;
}

static bool is_constant_str(const Node *node) {
    return is_constant(node) && node->type == &str_type;
}

Node *dict_make(Builder *builder, int count, Node **pairs) {
    if (count > 2 * MOST_FIELDS) return NULL;
    for (int index = 0; index < count; index += 2)
        if (!is_constant_str(pairs[index]) || find_key((Spread){pairs, index}, pairs[index]) >= 0)
            return NULL;
    Node *dict = loose_make(builder, &dict_type, count, pairs);
    return dict ? dict : allocate_dict(builder, count, pairs);
}

/* Whether the list is the start of something like `(first, *rest)`. */
static bool is_soon_extended(const Step *step) {
    enum { MOST_STEPS_BETWEEN = 4 };
    const Step *next = step;
    for (int distance = 0; distance < MOST_STEPS_BETWEEN; distance++) {
        if (STEP_INFO[next->kind].usage & STOPS) return false;
        next = step_after(next);
        const ListStep *list = (const ListStep *)next;
        if (next->kind == STEP_APPLY && list->operation == operation_extend_list)
            return (list->items[0] & PLACE_MASK) == step->target;
    }
    return false;
}

Node *list_make(Builder *builder, int count, Node **items) {
    Node *list = is_soon_extended(builder->context->step)
                     ? loose_make(builder, &list_type, count, items)
                     : NULL;
    return list ? list : list_allocate(builder, count, items);
}

static void set_contents(Builder *builder, const Node *container, int index, Node *value) {
    variable_set(builder, container->virtual->first_variable + index, value);
}

Node *loose_length(Builder *builder, const Node *container) {
    int count = contents_of(builder, container).count;
    return constant(builder, small_int(container->type == &dict_type ? count / 2 : count));
}

Node *loose_find(Builder *builder, Node *dict, const Node *key, bool removes) {
    if (!is_loose(present_form(builder, dict)) || dict->type != &dict_type || !is_constant_str(key))
        return NULL;
    Spread pairs = contents_of(builder, dict);
    int found = find_key(pairs, key);
    for (int index = found; removes && found >= 0 && index < pairs.count; index++)
        set_contents(builder, dict, index,
                     index + 2 < pairs.count ? pairs.values[index + 2] : NULL);
    return found < 0 ? constant(builder, UNBOUND) : pairs.values[found + 1];
}

/* Spreading */

static bool spread_by_length(Builder *builder, Node *sequence, Type *type, Spread *spread) {
    Node *length = untag_int(builder, length_of(builder, sequence, type));
    int64_t count =
        is_constant(length) ? length->immediate : (int64_t)observed(builder)->position - 1;
    if (count < 0 || count > MOST_SPREAD_ITEMS || (!is_constant(length) && is_wary(builder)))
        return false;
    guard(builder, IF_EQUAL, length, word(builder, count));
    *spread = (Spread){ARENA_ARRAY(arena_of(builder), Node *, (size_t)count + 1), (int)count};
    for (int index = 0; index < count; index++)
        spread->values[index] = element_at(builder, sequence, type, word(builder, index));
    return true;
}

/* The item's type, once that has been checked, if it is one of these kinds. */
static Type *item_type(Builder *builder, const ListStep *step, int index, unsigned wanted) {
    Node *item = source_as_is(builder, step->items[index]);
    unsigned kinds =
        kinds_of(builder, item, is_wary(builder) ? 0 : observed(builder)->items[index]);
    Type *type = kinds & ~wanted ? NULL : type_of_kinds(kinds);
    return with_type(builder, item, type) ? type : NULL;
}

bool spread_sequence(Builder *builder, const ListStep *step, int index, Spread *spread) {
    Type *type = item_type(builder, step, index, SEEN_TUPLE | SEEN_LIST);
    Node *sequence = source_as_is(builder, step->items[index]);
    if (!type || !is_loose(sequence))
        return type && spread_by_length(builder, sequence, type, spread);
    *spread = contents_of(builder, sequence);
    return true;
}

bool spread_keywords(Builder *builder, const ListStep *step, int index, Spread *spread) {
    Node *dict = source_as_is(builder, step->items[index]);
    *spread = (Spread){0};
    if (is_loose(dict)) {
        *spread = contents_of(builder, dict);
        return dict->type == &dict_type;
    }
    if (observed(builder)->has_entries || is_wary(builder) ||
        !item_type(builder, step, index, SEEN_ANY_DICT))
        return false;
    guard(builder, IF_EQUAL, untag_int(builder, length_of(builder, dict, &dict_type)),
          word(builder, 0));
    return true;
}

bool loose_extend(Builder *builder, const ListStep *step) {
    Node *list = source_as_is(builder, step->items[0]);
    Spread added;
    if (!is_loose(list) || list->type != &list_type || !spread_sequence(builder, step, 1, &added))
        return false;
    int count = contents_of(builder, list).count;
    if (count + added.count > list->virtual->field_count) return false;
    for (int index = 0; index < added.count; index++)
        set_contents(builder, list, count + index, added.values[index]);
    return true;
}

bool loose_merge(Builder *builder, const ListStep *step, bool overrides) {
    Node *dict = source_as_is(builder, step->items[0]);
    Spread added;
    if (!is_loose(dict) || dict->type != &dict_type || !spread_keywords(builder, step, 1, &added))
        return false;
    Spread pairs = contents_of(builder, dict);
    if (pairs.count + added.count > dict->virtual->field_count) return false;
    for (int index = 0; !overrides && index < added.count; index += 2)
        if (find_key(pairs, added.values[index]) >= 0) return false;
    for (int index = 0, end = pairs.count; index < added.count; index += 2) {
        int place = find_key(pairs, added.values[index]);
        if (place < 0) set_contents(builder, dict, place = (end += 2) - 2, added.values[index]);
        set_contents(builder, dict, place + 1, added.values[index + 1]);
    }
    return true;
}

Node *loose_as_tuple(Builder *builder, Node *list) {
    if (!is_loose(list) || list->type != &list_type) return NULL;
    Spread items = contents_of(builder, list);
    return tuple_make(builder, items.count, items.values);
}
