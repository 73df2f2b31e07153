/* Subscripts, and the lengths and items of built-in containers. */
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/helpers.h"

enum { MOST_HINTED_POSITIONS = 1 << 16 };

/* A str's length shares its word with bits that can change. */
enum { STR_LENGTH_OFFSET = sizeof(Object), STR_FLAG_BITS = 8, STR_WIDTH_MASK = 7 };

Node *raw_length(Builder *builder, Node *container, const Type *type) {
    if (type == &tuple_type)
        return load_field(builder, container, offsetof(Tuple, length), FIELD_WORD | FIELD_CONSTANT);
    if (type == &bytes_type)
        return load_field(builder, container, offsetof(Bytes, length), FIELD_WORD | FIELD_CONSTANT);
    if (type == &list_type)
        return load_field(builder, container, offsetof(List, length), FIELD_WORD);
    if (type == &dict_type)
        return load_field(builder, container, offsetof(Dict, length), FIELD_WORD);
    if (type == &bytearray_type)
        return load_field(builder, container, offsetof(ByteArray, length), FIELD_WORD);
    if (type != &str_type) return NULL;
    Node *bits = load_field(builder, container, STR_LENGTH_OFFSET, FIELD_WORD | FIELD_CONSTANT),
         *flags = word(builder, STR_FLAG_BITS);
    return compute(builder, IR_SHIFT_RIGHT, KIND_WORD,
                   compute(builder, IR_SHIFT_LEFT, KIND_WORD, bits, flags), flags);
}

Node *length_of(Builder *builder, Node *container, const Type *type) {
    if (is_loose(container = present_form(builder, container)))
        return loose_length(builder, container);
    Node *length = raw_length(builder, container, type);
    return length ? tag_int(builder, length) : NULL;
}

void guard_narrow_text(Builder *builder, Node *text) {
    Node *flags = load(builder, KIND_WORD, text, STR_LENGTH_OFFSET + sizeof(uint64_t) - 1, NULL, 1);
    guard(builder, IF_NO_BITS, flags, word(builder, STR_WIDTH_MASK - 1));
}

Node *character_make(Builder *builder, Node *code) {
    Node *offset = compute(builder, IR_MULTIPLY, KIND_WORD, code, word(builder, sizeof(StaticStr)));
    Node *character =
        compute(builder, IR_ADD, KIND_ATOM, offset, pointer(builder, single_character_strs));
    character->type = &str_type;
    return character;
}

Node *list_items(Builder *builder, Node *list) {
    return load_field(builder, list, offsetof(List, items), FIELD_WORD);
}

/* The index is an untagged word within the container. A str must be narrow. */
Node *element_at(Builder *builder, Node *container, const Type *type, Node *index) {
    if (type == &list_type)
        return load_element(builder, container, list_items(builder, container), 0, index);
    if (type == &tuple_type && is_constant(index))
        return load_field(builder, container,
                          offsetof(Tuple, items) + (size_t)index->immediate * sizeof(Value),
                          FIELD_CONSTANT);
    if (type == &tuple_type)
        return load_element(builder, container, tagged(builder, container), offsetof(Tuple, items),
                            index);
    if (type == &str_type)
        return character_make(builder,
                              load(builder, KIND_WORD, container, offsetof(Str, data), index, 1));
    if (type == &bytes_type)
        return tag_int(builder,
                       load(builder, KIND_WORD, container, offsetof(Bytes, data), index, 1));
    Node *data = load_field(builder, container, offsetof(ByteArray, data), FIELD_WORD);
    return tag_int(builder, load(builder, KIND_WORD, data, 0, index, 1));
}

static bool is_indexed(unsigned kinds) {
    return kinds == SEEN_LIST || kinds == SEEN_TUPLE || kinds == SEEN_STR || kinds == SEEN_BYTES ||
           kinds == SEEN_BYTEARRAY;
}

/* An untagged index within the container, or NULL. It is taken not to be negative until it is. */
static Node *checked_index(Builder *builder, Node *container, const Type *type, Node *key) {
    if (!(key = as_int(builder, key))) return NULL;
    Node *index = untag_int(builder, key), *length = raw_length(builder, container, type);
    if (is_constant(index) && (index->immediate > INT16_MAX || index->immediate < INT16_MIN))
        return NULL;
    if (is_constant(index) ? index->immediate < 0 : observed(builder)->varies_in_sign)
        index = choose(builder, IF_LESS, index, word(builder, 0),
                       compute(builder, IR_ADD, KIND_WORD, index, length), index);
    if (!decide(builder, IF_BELOW, index, length)) return NULL;
    guard(builder, IF_BELOW, index, length);
    return index;
}

/* A value or UNBOUND; NULL unless the key and all those of the dict compare without running code.
 */
Node *dict_lookup(Builder *builder, Node *dict, Node *key, unsigned key_kinds) {
    Type *key_type = type_of_kinds(key_kinds);
    if ((key_type != &str_type && key_type != &int_type) || !with_type(builder, dict, &dict_type) ||
        !(key = with_type(builder, key, key_type)))
        return NULL;
    dict = tagged(builder, dict);
    Node *found = fact_find(builder->path->fleeting, FACT_ENTRY, dict, original(key)->id);
    if (found) return found;
    Node *table = load_field(builder, dict, offsetof(Dict, table), FIELD_WORD);
    guard(builder, IF_EQUAL,
          load(builder, KIND_WORD, table, offsetof(DictTable, has_hashes), NULL, 1),
          word(builder, 0));
    found = ask(builder, jit_dict_peek, KIND_VALUE, NODES(dict, key));
    found->lender = dict;
    fact_add(builder, &builder->path->fleeting, FACT_ENTRY, dict, original(key)->id, found);
    return found;
}

Node *table_with_name(Builder *builder, Node *dict, Node *name, uint32_t position, size_t *offset) {
    size_t entry = offsetof(DictTable, entries) + position * sizeof(DictEntry);
    *offset = entry + offsetof(DictEntry, value);
    Node *table = load_field(builder, dict, offsetof(Dict, table), FIELD_WORD);
    Node *key = pointer(builder, name->value);
    if (fact_find(builder->path->fleeting, FACT_FIELD, table, (int32_t)entry) == key) return table;
    Node *count =
        load(builder, KIND_WORD, table, offsetof(DictTable, entry_count), NULL, sizeof(uint32_t));
    guard(builder, IF_GREATER, count, word(builder, position));
    guard(builder, IF_EQUAL, load(builder, KIND_WORD, table, (int64_t)entry, NULL, sizeof(Value)),
          key);
    fact_add(builder, &builder->path->fleeting, FACT_FIELD, table, (int32_t)entry, key);
    return table;
}

static bool has_position(Builder *builder, Node *dict, const Node *name) {
    uint32_t position = observed(builder)->position;
    return position && position <= MOST_HINTED_POSITIONS && !is_wary(builder) &&
           is_constant(name) && name->type == &str_type && with_type(builder, dict, &dict_type);
}

Node *load_by_position(Builder *builder, Node *dict, Node *name) {
    if (!has_position(builder, dict, name)) return NULL;
    size_t offset;
    Node *table = table_with_name(builder, dict, name, observed(builder)->position - 1, &offset);
    Node *value = load_field(builder, table, offset, 0);
    if (value->lender == table) value->lender = dict;
    return value;
}

bool store_by_position(Builder *builder, Node *dict, Node *name, Node *value) {
    if (!has_position(builder, dict, name)) return false;
    size_t offset;
    Node *table = table_with_name(builder, dict, name, observed(builder)->position - 1, &offset);
    guard(builder, IF_EQUAL, load(builder, KIND_WORD, dict, offsetof(Dict, is_watched), NULL, 1),
          word(builder, 0));
    replace_field(builder, table, offset, value, observed(builder)->result);
    return true;
}

static void get_generally(Builder *builder) {
    const Step *step = builder->context->step;
    finish_by(builder, CALLING(value_get_item),
              NODES(source_node(builder, step->left), source_node(builder, step->right)));
}

static bool get_case(Builder *builder, Node *container, Type *type, const Case *seen) {
    if (special_of_left(builder, container, type, seen)) return true;
    if (!type->get_item || type->flags & TYPE_IS_TYPE) return false;
    finish_by(builder, CALLING(type->get_item),
              NODES(container, source_node(builder, builder->context->step->right)));
    return true;
}

void build_get_item(Builder *builder, Step *step) {
    const Observation *seen = observed(builder);
    Node *key = source_node(builder, step->right);
    Node *found = loose_find(builder, source_as_is(builder, step->left), key, false);
    if (found && found != constant(builder, UNBOUND)) return finish_with(builder, found);
    Node *container = source_node(builder, step->left);
    found = NULL;
    unsigned kinds = is_unpredictable(builder) ? 0 : kinds_of(builder, container, seen->left);
    unsigned key_kinds = kinds_of(builder, key, seen->right);
    Type *type = type_of_kinds(kinds);
    if (kinds == SEEN_OTHER) return build_cases(builder, container, get_case, get_generally);
    if (is_indexed(kinds) && key_kinds == SEEN_INT && !seen->raises &&
        with_type(builder, container, type)) {
        if (type == &str_type) guard_narrow_text(builder, container);
        Node *index = checked_index(builder, container, type, key);
        if (index) found = element_at(builder, container, type, index);
    } else if (kinds == SEEN_DICT && !(found = load_by_position(builder, container, key)) &&
               seen->failures < 2 && !seen->raises &&
               (found = dict_lookup(builder, container, key, key_kinds))) {
        guard(builder, IF_NOT_EQUAL, found, constant(builder, UNBOUND));
    }
    if (found) return finish_with(builder, speculate(builder, found, seen->result));
    if (type != &dict_type || !with_type(builder, container, type)) return get_generally(builder);
    finish_by(builder, CALLING(dict_get_item), NODES(container, source_node(builder, step->right)));
}

static bool store_element(Builder *builder, Node *container, const Type *type, Node *key,
                          Node *item) {
    Node *index = checked_index(builder, container, type, key);
    if (!index) return false;
    if (type == &list_type) {
        replace_at(builder, item, list_items(builder, container), 0, index,
                   observed(builder)->result);
        return true;
    }
    if (is_wary(builder) || !(item = as_int(builder, item))) return false;
    guard(builder, IF_BELOW, untag_int(builder, item), word(builder, UINT8_MAX + 1));
    store(builder, untag_int(builder, item),
          load_field(builder, container, offsetof(ByteArray, data), FIELD_WORD), 0, index, 1);
    return true;
}

static void set_generally(Builder *builder) {
    const Step *step = builder->context->step;
    Node *container = source_node(builder, step->left);
    const Type *type = known_type(builder, container);
    finish_by(
        builder,
        type == &dict_type       ? DOING(dict_set)
        : type && type->set_item ? DOING(type->set_item)
                                 : DOING(value_set_item),
        NODES(container, source_node(builder, step->right), source_node(builder, step->target)));
}

static bool set_case(Builder *builder, Node *container, Type *type, const Case *seen) {
    if (!special_of_left(builder, container, type, seen)) set_generally(builder);
    return true;
}

void build_set_item(Builder *builder, Step *step) {
    Node *container = source_node(builder, step->left), *key = source_node(builder, step->right);
    Node *item = source_node(builder, step->target);
    Type *type = is_unpredictable(builder)
                     ? NULL
                     : type_of_kinds(kinds_of(builder, container, observed(builder)->left));
    if (type && !with_type(builder, container, type)) type = NULL;
    if ((type == &list_type || type == &bytearray_type) &&
        kinds_of(builder, key, observed(builder)->right) == SEEN_INT &&
        store_element(builder, container, type, key, item))
        return finish(builder);
    if (type == &dict_type && store_by_position(builder, container, key, item))
        return finish(builder);
    if (type) return set_generally(builder);
    build_cases(builder, container, set_case, set_generally);
}
