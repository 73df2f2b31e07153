/* What the files of _elementtree share. */
#pragma once

#include "pyvm/objects/api.h"

/* NULL stands for None, and for a dict or a list that is empty and not yet made. The children are
 * all elements. */
typedef struct Element {
    Object header;
    Value tag, text, tail, attributes, children;
} Element;

typedef struct TreeBuilder TreeBuilder;

extern Type element_type, tree_builder_type, tree_parser_type;
extern Type *parse_error;
/* What makes comments and processing instructions unless a builder is told otherwise, or NULL. */
extern Value default_comment_factory, default_instruction_factory;

static inline Element *as_element(Value value) {
    return (Element *)value;
}

static inline Value element_tag_peek(Value element) {
    return as_element(element)->tag ?: NONE;
}

static inline ssize_t element_length(Value element) {
    return as_element(element)->children ? list_length(as_element(element)->children) : 0;
}

static inline Value element_child(Value element, ssize_t index) {
    return retain(list_peek(as_element(element)->children, index));
}

/* `attributes`, a dict or NULL, becomes the element's own. */
Value element_new(Value tag, Value attributes);
/* From the arguments `attrib` and `**extra`, either of which may be NULL. */
Value element_from_arguments(Value tag, Value attributes, Value extra);
MUST_USE bool element_check(Value value);
MUST_USE bool element_append(Value self, Value child);
MUST_USE bool element_extend(Value self, Value children);

/* Methods, in search.c and copy.c. */
Value element_find(Value self, const Arg *args);
Value element_find_text(Value self, const Arg *args);
Value element_find_all(Value self, const Arg *args);
Value element_find_lazily(Value self, const Arg *args);
Value element_iterate(Value self, const Arg *args);
Value element_iterate_text(Value self, const Arg *args);
Value element_copy(Value self, const Arg *args);
Value element_deep_copy(Value self, const Arg *args);
Value element_get_state(Value self, const Arg *args);
Value element_set_state(Value self, const Arg *args);

/* TreeBuilder's methods, for the parser to call directly. `attributes` may be NULL. */
Value tree_builder_start(TreeBuilder *self, Value tag, Value attributes);
Value tree_builder_end(TreeBuilder *self);
MUST_USE bool tree_builder_add_text(TreeBuilder *self, Value text);
