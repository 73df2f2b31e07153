/* Copying and pickling elements. */
#include "pyvm/modules/optional/_elementtree/tree.h"

Value element_copy(Value self, const Arg *args) {
    const Element *source = as_element(self);
    OWNED Value copy = element_new(element_tag_peek(self), source->attributes);
    if (!copy || (source->children && !element_extend(copy, source->children))) return FAILURE;
    as_element(copy)->text = retain_optional(source->text);
    as_element(copy)->tail = retain_optional(source->tail);
    return take(&copy);
}

static Value copy_tree(Value self, Value memo);

static bool holds_only_text(Value dict) {
    DictEntry entry;
    for (ssize_t position = 0; dict_next(dict, &position, &entry);)
        if (!is_exact_str(entry.key) || !is_exact_str(entry.value)) return false;
    return true;
}

/* What only its element refers to cannot be met twice, so it needs no entry in the memo. */
static Value copy_part(Value part, Value memo) {
    if (part == NONE || is_exact_str(part)) return retain(part);
    bool is_private = is_object(part) && as_object(part)->count == 1;
    OWNED Value held = retain(part);
    if (is_private && has_type(part, &dict_type) && holds_only_text(part)) return dict_copy(part);
    if (is_private && has_type(part, &element_type)) return copy_tree(part, memo);
    return import_and_call("copy", "deepcopy", ARGUMENTS(part, memo));
}

static bool copy_field(Value *target, Value source, Value memo) {
    return !source || (*target = copy_part(source, memo));
}

static Value copy_tree(Value self, Value memo) {
    if (!stack_has_room(" in Element.__deepcopy__")) return FAILURE;
    const Element *source = as_element(self);
    OWNED Element *copy = object_new(&element_type);
    OWNED Value attributes = NULL;
    if (!copy || !copy_field(&copy->tag, source->tag, memo) ||
        !copy_field(&attributes, source->attributes, memo) ||
        !copy_field(&copy->text, source->text, memo) ||
        !copy_field(&copy->tail, source->tail, memo) ||
        (attributes && !value_set_attribute(as_value(copy), NAME(attrib), attributes)))
        return FAILURE;
    for (ssize_t index = 0; index < element_length(self); index++) {
        OWNED Value child = copy_part(list_peek(source->children, index), memo);
        if (!child || !element_append(as_value(copy), child)) return FAILURE;
    }
    return as_value(take(&copy));
}

Value element_deep_copy(Value self, const Arg *args) {
    return copy_tree(self, args[0].value);
}

Value element_get_state(Value self, const Arg *args) {
    const Element *element = as_element(self);
    Value children = element->children ? list_from_iterable(element->children) : list_new(0);
    Value attributes = element->attributes ? retain(element->attributes) : dict_new();
    return value_build("{svsVsVsvsv}", "tag", element->tag, "_children", children, "attrib",
                       attributes, "text", element->text, "tail", element->tail);
}

Value element_set_state(Value self, const Arg *args) {
    if (!has_type(args[0].value, &dict_type))
        return raise_error(TypeError, "Don't know how to unpickle \"%R\" as an Element",
                           args[0].value);
    OWNED Value state = dict_copy(args[0].value);
    if (!state) return FAILURE;
    Value tag = dict_peek_name(state, NAME(tag)), attributes = dict_peek_name(state, NAME(attrib));
    Value children = dict_peek_name(state, NAME(_children));
    if (!tag) return raise_error(TypeError, "tag may not be NULL");
    if (children && !is_list(children)) return raise_error(TypeError, "'_children' must be a list");
    Element *element = as_element(self);
    replace(&element->tag, tag);
    replace(&element->text, dict_peek_name(state, NAME(text)));
    replace(&element->tail, dict_peek_name(state, NAME(tail)));
    if (children) replace(&element->children, NULL);
    if (children && !element_extend(self, children)) return FAILURE;
    return none_or_failure(!attributes || value_set_attribute(self, NAME(attrib), attributes));
}
