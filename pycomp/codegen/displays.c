/* Lists, tuples, sets, dicts and f-strings that are written out item by item. */
#include "pycomp/codegen/generator.h"
#include "pycomp/fold/fold.h"

static Opcode build_opcode(AstKind kind) {
    return kind == AST_SET ? OP_BUILD_SET : OP_BUILD_LIST;
}

static Opcode extend_opcode(AstKind kind) {
    return kind == AST_SET ? OP_SET_UPDATE : OP_LIST_EXTEND;
}

/* Builds a list or set. Items before the first star wait on the stack, if they are few. */
static void grow_sequence(Generator *generator, AstSpan span, AstKind kind, AstList items,
                          int pushed) {
    size_t stacked = 0;
    if (items.count + (size_t)pushed <= MOST_STACKED_ITEMS)
        for (; items.items[stacked]->kind != AST_STARRED; stacked++)
            generate_expression(generator, items.items[stacked]);
    emit_with(generator, span, build_opcode(kind), pushed + (int)stacked);
    AstList rest = ast_list_from(items, stacked);
    AST_EACH (item, rest) {
        bool is_starred = item->kind == AST_STARRED;
        generate_expression(generator, is_starred ? item->starred.value : item);
        Opcode add = kind == AST_SET ? OP_SET_ADD : OP_LIST_APPEND;
        emit_with(generator, span, is_starred ? extend_opcode(kind) : add, 1);
    }
}

void generate_sequence(Generator *generator, AstSpan span, AstKind kind, AstList items,
                       int pushed) {
    const Constant *folded = items.count > 2 ? fold_items(generator->arena, items) : NULL;
    if (folded && kind == AST_TUPLE && !pushed) {
        emit_constant(generator, span, folded);
        return;
    }
    if (folded) {
        if (kind == AST_SET)
            folded = constant_frozenset(generator->arena, folded->items, folded->count);
        emit_with(generator, span, build_opcode(kind), pushed);
        emit_constant(generator, span, folded);
        emit_with(generator, span, extend_opcode(kind), 1);
    } else if (items.count + (size_t)pushed > MOST_STACKED_ITEMS ||
               ast_list_has(items, AST_STARRED)) {
        grow_sequence(generator, span, kind, items, pushed);
    } else {
        generate_expressions(generator, items);
        emit_with(generator, span, kind == AST_TUPLE ? OP_BUILD_TUPLE : build_opcode(kind),
                  pushed + (int)items.count);
        return;
    }
    if (kind == AST_TUPLE) emit_with(generator, span, OP_CALL_INTRINSIC_1, INTRINSIC_LIST_TO_TUPLE);
}

void emit_unpacking(Generator *generator, AstSpan span, AstList items) {
    int argument = -1;
    for (size_t i = 0; i < items.count; i++) {
        bool is_pattern = items.items[i]->kind == AST_MATCH_STAR;
        if (!is_pattern && items.items[i]->kind != AST_STARRED) continue;
        const char *place = is_pattern ? "sequence pattern" : "assignment";
        size_t after = items.count - i - 1;
        if (argument >= 0)
            generator_fail(generator, span, "multiple starred expressions in %s", place);
        if (i > UINT8_MAX || after >= INT_MAX >> 8)
            generator_fail(generator, span, "too many expressions in star-unpacking %s", place);
        argument = (int)(i | after << 8);
    }
    if (argument >= 0)
        emit_with(generator, span, OP_UNPACK_EX, argument);
    else
        emit_with(generator, span, OP_UNPACK_SEQUENCE, (int)items.count);
}

/* A dict display, or the keywords of a call. An entry without a key is a `**`. */
typedef struct {
    AstSpan span;
    AstSpan growth_span; /* of the steps that build a long run entry by entry */
    AstNode **keys, **values;
    size_t count;
    size_t longest_run;
    Opcode merge;
} Entries;

static void generate_run(Generator *generator, const Entries *entries, size_t start, size_t count) {
    bool is_long = 2 * count > MOST_STACKED_ITEMS;
    AstList keys = {entries->keys + start, count}, values = {entries->values + start, count};
    const Constant *folded = count > 1 && !is_long ? fold_items(generator->arena, keys) : NULL;
    if (folded) {
        generate_expressions(generator, values);
        emit_constant(generator, entries->span, folded);
        emit_with(generator, entries->span, OP_BUILD_CONST_KEY_MAP, (int)count);
        return;
    }
    if (is_long) emit(generator, entries->growth_span, OP_BUILD_MAP);
    for (size_t i = 0; i < count; i++) {
        generate_expression(generator, keys.items[i]);
        generate_expression(generator, values.items[i]);
        if (is_long) emit_with(generator, entries->growth_span, OP_MAP_ADD, 1);
    }
    if (!is_long) emit_with(generator, entries->span, OP_BUILD_MAP, (int)count);
}

static void generate_entries(Generator *generator, const Entries *entries) {
    if (!entries->count || !entries->keys[0]) emit(generator, entries->span, OP_BUILD_MAP);
    for (size_t start = 0, count; start < entries->count; start += count ? count : 1) {
        count = 0;
        while (count < entries->longest_run && start + count < entries->count &&
               entries->keys[start + count])
            count++;
        if (count)
            generate_run(generator, entries, start, count);
        else
            generate_expression(generator, entries->values[start]);
        if (start || !count) emit_with(generator, entries->span, entries->merge, 1);
    }
}

void generate_dict(Generator *generator, const AstNode *node) {
    generate_entries(generator, &(Entries){node->span, node->span, node->dict.keys.items,
                                           node->dict.values.items, node->dict.keys.count,
                                           .longest_run = MOST_STACKED_ITEMS / 2 + 2,
                                           .merge = OP_DICT_UPDATE});
}

void generate_keyword_dict(Generator *generator, AstSpan span, AstList keywords) {
    Arena *arena = generator->arena;
    Entries entries = {span,
                       NOWHERE,
                       ARENA_ARRAY(arena, AstNode *, keywords.count),
                       ARENA_ARRAY(arena, AstNode *, keywords.count),
                       keywords.count,
                       .longest_run = SIZE_MAX,
                       .merge = OP_DICT_MERGE};
    for (size_t i = 0; i < keywords.count; i++) {
        const AstKeywordFields *keyword = &keywords.items[i]->keyword;
        if (keyword->arg.data)
            entries.keys[i] =
                ast_constant(arena, span, constant_str(arena, keyword->arg), (Text){0});
        entries.values[i] = keyword->value;
    }
    generate_entries(generator, &entries);
}

void generate_joined_string(Generator *generator, const AstNode *node) {
    AstList parts = node->joined_str.values;
    if (parts.count > MOST_STACKED_ITEMS) {
        emit_text(generator, node->span, TEXT(""));
        emit_named(generator, node->span, OP_LOAD_ATTR, TEXT("join"), AS_METHOD);
        emit(generator, node->span, OP_BUILD_LIST);
        AST_EACH (part, parts) {
            generate_expression(generator, part);
            emit_with(generator, node->span, OP_LIST_APPEND, 1);
        }
        emit_with(generator, node->span, OP_CALL, 1);
        return;
    }
    generate_expressions(generator, parts);
    if (parts.count > 1) emit_with(generator, node->span, OP_BUILD_STRING, (int)parts.count);
    if (parts.count == 0) emit_text(generator, node->span, TEXT(""));
}

void generate_formatted_value(Generator *generator, const AstNode *node) {
    const AstFormattedValueFields *field = &node->formatted_value;
    generate_expression(generator, field->value);
    if (field->conversion != AST_NO_CONVERSION)
        emit_with(generator, node->span, OP_CONVERT_VALUE,
                  field->conversion == 's'   ? CONVERT_STR
                  : field->conversion == 'r' ? CONVERT_REPR
                                             : CONVERT_ASCII);
    if (field->format_spec) generate_expression(generator, field->format_spec);
    emit(generator, node->span, field->format_spec ? OP_FORMAT_WITH_SPEC : OP_FORMAT_SIMPLE);
}
