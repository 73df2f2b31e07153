/* Finding elements. A plain tag is looked for here; a real path goes to xml.etree.ElementPath. */
#include "pyvm/modules/optional/_elementtree/tree.h"

static bool is_plain_tag(Value path, Value namespaces) {
    if (namespaces != NONE || !is_str(path)) return false;
    bool is_in_namespace = false;
    for (ssize_t index = 0; index < str_length(path); index++) {
        uint32_t character = str_character(path, index);
        if (character == '}' && index == 1) return false;
        if (character == '*' && (!is_in_namespace || index == 1)) return false;
        if (character == '{' || character == '}') is_in_namespace = character == '{';
        bool is_operator = character == '/' || character == '[' || character == '@';
        if (!is_in_namespace && (is_operator || character == '.')) return false;
    }
    return true;
}

static Value follow_path(Value function, const Call *call) {
    OWNED Value module = import_module("xml.etree.ElementPath");
    return module ? value_call_method(module, function, call) : FAILURE;
}

static int has_tag(Value element, Value wanted) {
    Value tag = element_tag_peek(element);
    if (is_exact_str(tag) && is_exact_str(wanted)) return str_equal(tag, wanted);
    OWNED Value held = retain(tag);
    return value_equal(tag, wanted);
}

/* The next child with this tag, or NULL at the end or on failure. */
static Value next_child_tagged(Value self, Value tag, ssize_t *index) {
    while (*index < element_length(self)) {
        OWNED Value child = element_child(self, (*index)++);
        int matches = has_tag(child, tag);
        if (matches) return matches > 0 ? take(&child) : FAILURE;
    }
    return NULL;
}

Value element_find(Value self, const Arg *args) {
    if (!is_plain_tag(args[0].value, args[1].value))
        return follow_path(NAME(find), ARGUMENTS(self, args[0].value, args[1].value));
    Value child = next_child_tagged(self, args[0].value, &(ssize_t){0});
    return child || error_pending() ? child : NONE;
}

Value element_find_text(Value self, const Arg *args) {
    if (!is_plain_tag(args[0].value, args[2].value))
        return follow_path(NAME(findtext),
                           ARGUMENTS(self, args[0].value, args[1].value, args[2].value));
    OWNED Value child = next_child_tagged(self, args[0].value, &(ssize_t){0});
    if (!child) return error_pending() ? FAILURE : retain(args[1].value);
    Value text = as_element(child)->text;
    return retain(text && text != NONE ? text : EMPTY_STR);
}

Value element_find_all(Value self, const Arg *args) {
    if (!is_plain_tag(args[0].value, args[1].value))
        return follow_path(NAME(findall), ARGUMENTS(self, args[0].value, args[1].value));
    OWNED Value found = list_new(0);
    ssize_t index = 0;
    while (found && list_append_steal(found, next_child_tagged(self, args[0].value, &index)))
        continue;
    return error_pending() ? FAILURE : take(&found);
}

Value element_find_lazily(Value self, const Arg *args) {
    return follow_path(NAME(iterfind), ARGUMENTS(self, args[0].value, args[1].value));
}

/* A walk over a tree in document order. */
typedef struct TreeWalk {
    Object header;
    Value root; /* until it has been visited */
    Value path; /* a list of each open element and the index of its next child */
    Value tag;  /* NULL for any */
    bool yields_text;
} TreeWalk;

/* The element that the walk next enters or leaves, or NULL at the end or on failure. */
static Value walk_step(TreeWalk *walk, bool *is_leaving) {
    OWNED Value element = take(&walk->root);
    if (!element) {
        ssize_t depth = walk->path ? list_length(walk->path) : 0;
        if (depth == 0) return NULL;
        Value *top = &as_list(walk->path)->items[depth - 2];
        ssize_t index = small_int_value(top[1]);
        *is_leaving = index >= element_length(top[0]);
        if (*is_leaving) {
            as_list(walk->path)->length -= 2;
            return top[0];
        }
        top[1] = small_int(index + 1);
        element = element_child(top[0], index);
    }
    if (!list_reserve(walk->path, 2) || !list_append(walk->path, element) ||
        !list_append(walk->path, small_int(0)))
        return FAILURE;
    return take(&element);
}

static Value walk_next(Value self) {
    TreeWalk *walk = (TreeWalk *)self;
    for (;;) {
        bool is_leaving = false;
        OWNED Value element = walk_step(walk, &is_leaving);
        if (!element) return NULL;
        OWNED Value item = NULL;
        int is_wanted = 0;
        if (!walk->yields_text) {
            if (is_leaving) continue;
            is_wanted = walk->tag ? has_tag(element, walk->tag) : 1;
            item = take(&element);
        } else if (!is_leaving || list_length(walk->path) > 0) {
            item =
                retain_or_none(is_leaving ? as_element(element)->tail : as_element(element)->text);
            is_wanted = value_truth(item);
        }
        if (is_wanted) return is_wanted > 0 ? take(&item) : FAILURE;
    }
}

DEFINE_TYPE(tree_walk_type) = {
    TYPE_HEADER("_elementtree._element_iterator"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(TreeWalk),
    .references = FIELDS(TreeWalk, root, tag),
    .iter = iterator_self,
    .next = walk_next,
};

static Value walk_new(Value root, Value tag, bool yields_text) {
    OWNED TreeWalk *walk = object_new(&tree_walk_type);
    if (!walk || !(walk->path = list_new(8))) return FAILURE;
    walk->root = retain(root);
    walk->tag = retain_optional(tag);
    walk->yields_text = yields_text;
    return as_value(take(&walk));
}

Value element_iterate(Value self, const Arg *args) {
    Value tag = args[0].value;
    bool takes_all = tag == NONE || (is_str(tag) && str_equal_ascii(tag, "*"));
    return walk_new(self, takes_all ? NULL : tag, false);
}

Value element_iterate_text(Value self, const Arg *args) {
    return walk_new(self, NULL, true);
}
