/* TreeBuilder: makes a tree from a series of start, data and end calls. With a factory of the
 * user's the nodes can be any objects, so only exact elements are changed directly. */
#include "pyvm/modules/optional/_elementtree/tree.h"

struct TreeBuilder {
    Object header;
    Value root;
    Value open; /* a list of the nodes that have not ended, or NULL */
    Value last; /* the node that text now belongs to */
    Value text; /* what has come for it: NULL, one piece, or a list of pieces */
    Value element_factory, comment_factory, instruction_factory;
    bool text_is_tail, inserts_comments, inserts_instructions;
};

static TreeBuilder *as_builder(Value value) {
    return (TreeBuilder *)value;
}

static ssize_t open_count(const TreeBuilder *self) {
    return self->open ? list_length(self->open) : 0;
}

bool tree_builder_add_text(TreeBuilder *self, Value text) {
    if (!self->last) return true;
    if (!self->text && is_exact_str(text)) {
        self->text = retain(text);
        return true;
    }
    if (!self->text || is_exact_str(self->text)) {
        Value pieces = list_from_array(&self->text, self->text != NULL);
        if (!pieces) return false;
        replace_steal(&self->text, pieces);
    }
    return list_append(self->text, text);
}

static bool flush_text(TreeBuilder *self) {
    OWNED Value text = take(&self->text);
    if (!text) return true;
    OWNED Value node = retain(self->last);
    if (!is_exact_str(text)) {
        const List *pieces = as_list(text);
        replace_steal(&text, pieces->length == 1
                                 ? retain(pieces->items[0])
                                 : str_join_array(NULL, pieces->items, pieces->length));
        if (!text) return false;
    }
    if (!has_type(node, &element_type))
        return value_set_attribute(node, self->text_is_tail ? NAME(tail) : NAME(text), text);
    replace(self->text_is_tail ? &as_element(node)->tail : &as_element(node)->text, text);
    return true;
}

static bool attach(TreeBuilder *self, Value node) {
    OWNED Value parent = retain(list_peek(self->open, open_count(self) - 1));
    if (has_type(parent, &element_type)) return element_append(parent, node);
    return discard_steal(value_call_method(parent, NAME(append), ARGUMENTS(node)));
}

static Value make_node(TreeBuilder *self, Value tag, Value attributes) {
    OWNED Value factory = retain_optional(self->element_factory);
    if (!factory) return element_new(tag, attributes);
    OWNED Value dict = attributes ? retain(attributes) : dict_new();
    return dict ? value_call(factory, ARGUMENTS(tag, dict)) : FAILURE;
}

static Value move_to(TreeBuilder *self, Value node, bool text_is_tail) {
    self->text_is_tail = text_is_tail;
    replace(&self->last, node);
    return retain(node);
}

Value tree_builder_start(TreeBuilder *self, Value tag, Value attributes) {
    OWNED Value node = flush_text(self) ? make_node(self, tag, attributes) : NULL;
    if (!node) return FAILURE;
    if (open_count(self) > 0) {
        if (!attach(self, node)) return FAILURE;
    } else if (self->root) {
        return raise_error(parse_error, "multiple elements on top level");
    } else {
        self->root = retain(node);
    }
    if (!self->open && !(self->open = list_new(8))) return FAILURE;
    return list_append(self->open, node) ? move_to(self, node, false) : FAILURE;
}

Value tree_builder_end(TreeBuilder *self) {
    if (!flush_text(self)) return FAILURE;
    if (open_count(self) == 0) return raise_error(IndexError, "pop from empty stack");
    OWNED Value node = list_pop(self->open, open_count(self) - 1);
    return move_to(self, node, true);
}

/* A comment or a processing instruction. Text on both sides of one that is left out is joined. */
static Value add_remark(TreeBuilder *self, Value factory, bool inserts, const Call *call) {
    OWNED Value held = retain_optional(factory);
    if (!factory) return call->count == 1 ? retain(call->items[0]) : call_positional_tuple(call);
    OWNED Value node = value_call(factory, call);
    if (!node || !inserts) return take(&node);
    if (!flush_text(self) || (open_count(self) > 0 && !attach(self, node))) return FAILURE;
    return move_to(self, node, true);
}

static Value builder_comment(Value self, const Arg *args) {
    TreeBuilder *builder = as_builder(self);
    return add_remark(builder, builder->comment_factory, builder->inserts_comments,
                      ARGUMENTS(args[0].value));
}

static Value builder_instruction(Value self, const Arg *args) {
    TreeBuilder *builder = as_builder(self);
    return add_remark(builder, builder->instruction_factory, builder->inserts_instructions,
                      ARGUMENTS(args[0].value, args[1].value));
}

static Value builder_start(Value self, const Arg *args) {
    return tree_builder_start(as_builder(self), args[0].value, args[1].value);
}

static Value builder_end(Value self, const Arg *args) {
    return tree_builder_end(as_builder(self));
}

static Value builder_data(Value self, const Arg *args) {
    return none_or_failure(tree_builder_add_text(as_builder(self), args[0].value));
}

static Value builder_close(Value self, const Arg *args) {
    return retain_or_none(as_builder(self)->root);
}

static Value builder_initialize(Value self, const Arg *args) {
    TreeBuilder *builder = as_builder(self);
    replace(&builder->element_factory, args[0].value == NONE ? NULL : args[0].value);
    replace(&builder->comment_factory,
            args[1].value == NONE ? default_comment_factory : args[1].value);
    replace(&builder->instruction_factory,
            args[2].value == NONE ? default_instruction_factory : args[2].value);
    builder->inserts_comments = args[3].truth;
    builder->inserts_instructions = args[4].truth;
    return NONE;
}

static const NativeDef builder_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(element_factory=None, *, comment_factory=None, pi_factory=None, "
     "insert_comments: bool = False, insert_pis: bool = False)",
     builder_initialize},
    {"start(tag, attrs: dict, /)", builder_start, "Open an element, and return it."},
    {"end(tag, /)", builder_end, "Close the innermost element, and return it."},
    {"data(data, /)", builder_data, "Add text."},
    {"comment(text, /)", builder_comment, "Make a comment, and return it."},
    {"pi(target, text=None, /)", builder_instruction, "Make a processing instruction."},
    {"close()", builder_close, "Return the root."},
    {0},
};

DEFINE_TYPE(tree_builder_type) = {
    TYPE_HEADER("xml.etree.ElementTree.TreeBuilder"),
    .doc = "Makes a tree of elements from a parser's events.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(TreeBuilder),
    .references = FIELDS(TreeBuilder, root, instruction_factory),
    .methods = builder_methods,
};
