/* Element: a tag, its attributes, its text, and a sequence of children. */
#include "pyvm/modules/optional/_elementtree/tree.h"

Value element_new(Value tag, Value attributes) {
    Element *element = object_new(&element_type);
    if (!element) return FAILURE;
    element->tag = retain(tag);
    element->attributes = retain_optional(attributes);
    return as_value(element);
}

/* Leaves `*merged` NULL if there are none. */
static bool merge_attributes(Value attributes, Value extra, Value *merged) {
    OWNED Value named = NULL;
    if (!attributes && extra && dict_pop(extra, NAME(attrib), &named) < 0) return false;
    if (named && !is_dict(named))
        return raise_error(TypeError, "attrib must be dict, not %T", named);
    if (named) attributes = named;
    if (!attributes || dict_length(attributes) == 0) {
        *merged = retain_optional(extra);
        return true;
    }
    *merged = dict_copy(attributes);
    return *merged && (!extra || dict_merge(*merged, extra, MERGE_OVERRIDE));
}

Value element_from_arguments(Value tag, Value attributes, Value extra) {
    OWNED Value merged = NULL;
    return merge_attributes(attributes, extra, &merged) ? element_new(tag, merged) : FAILURE;
}

static Value element_initialize(Value self, const Arg *args) {
    OWNED Value merged = NULL;
    if (!merge_attributes(args[1].value, args[2].value, &merged)) return FAILURE;
    Element *element = as_element(self);
    if (merged) replace(&element->attributes, merged);
    replace(&element->tag, args[0].value);
    replace(&element->text, NULL);
    replace(&element->tail, NULL);
    return NONE;
}

bool element_check(Value value) {
    return is_instance(value, &element_type) ||
           raise_error(TypeError, "expected an Element, not %T", value);
}

static Value children_of(Value self) {
    Element *element = as_element(self);
    if (!element->children) element->children = list_new(0);
    return retain_optional(element->children);
}

static Value attribute_dict_of(Value self) {
    Element *element = as_element(self);
    if (!element->attributes) element->attributes = dict_new();
    return retain_optional(element->attributes);
}

bool element_append(Value self, Value child) {
    OWNED Value children = element_check(child) ? children_of(self) : NULL;
    return children && list_append(children, child);
}

static Value checked_elements(Value iterable) {
    OWNED Value elements = list_from_iterable(iterable);
    for (ssize_t index = 0; elements && index < list_length(elements); index++)
        if (!element_check(list_peek(elements, index))) return FAILURE;
    return take(&elements);
}

bool element_extend(Value self, Value iterable) {
    OWNED Value elements = checked_elements(iterable);
    OWNED Value children = elements ? children_of(self) : NULL;
    return children && list_extend(children, elements);
}

static Value append_method(Value self, const Arg *args) {
    return none_or_failure(element_append(self, args[0].value));
}

static Value extend_method(Value self, const Arg *args) {
    return none_or_failure(element_extend(self, args[0].value));
}

static Value element_insert(Value self, const Arg *args) {
    OWNED Value children = element_check(args[1].value) ? children_of(self) : NULL;
    if (!children) return FAILURE;
    return value_call_method(children, NAME(insert),
                             ARGUMENTS(small_int(args[0].integer), args[1].value));
}

static Value element_remove(Value self, const Arg *args) {
    if (!element_check(args[0].value)) return FAILURE;
    for (ssize_t index = 0; index < element_length(self); index++) {
        OWNED Value child = element_child(self, index);
        int is_equal = value_equal(child, args[0].value);
        if (is_equal < 0) return FAILURE;
        if (is_equal && index < element_length(self))
            release(list_pop(as_element(self)->children, index));
        if (is_equal) return NONE;
    }
    return raise_error(ValueError, "list.remove(x): x not in list");
}

static Value element_clear(Value self, const Arg *args) {
    Element *element = as_element(self);
    replace(&element->attributes, NULL);
    replace(&element->children, NULL);
    replace(&element->text, NULL);
    replace(&element->tail, NULL);
    return NONE;
}

static Value element_get(Value self, const Arg *args) {
    OWNED Value attributes = retain_optional(as_element(self)->attributes);
    Value found = attributes ? dict_peek(attributes, args[0].value) : NULL;
    return found ? retain(found) : error_pending() ? FAILURE : retain(args[1].value);
}

static Value element_set(Value self, const Arg *args) {
    OWNED Value attributes = attribute_dict_of(self);
    return none_or_failure(attributes && dict_set(attributes, args[0].value, args[1].value));
}

static Value element_keys(Value self, const Arg *args) {
    return as_element(self)->attributes ? dict_keys(as_element(self)->attributes) : list_new(0);
}

static Value element_items(Value self, const Arg *args) {
    return as_element(self)->attributes ? dict_items(as_element(self)->attributes) : list_new(0);
}

static Value element_make(Value self, const Arg *args) {
    return element_from_arguments(args[0].value, args[1].value, NULL);
}

static Value element_repr(Value self) {
    int entered = repr_enter(self);
    if (entered > 0) raise_error(RuntimeError, "reentrant call inside %T.__repr__", self);
    if (entered) return FAILURE;
    OWNED Value tag = retain(element_tag_peek(self));
    Value text = str_printf("<Element %R at %p>", tag, self);
    repr_leave(self);
    return text;
}

static int element_truth(Value self) {
    if (!warn(DeprecationWarning, 1,
              "Testing an element's truth value will always return True in future versions.  "
              "Use specific 'len(elem)' or 'elem is not None' test instead."))
        return -1;
    return element_length(self) > 0;
}

static bool child_index(Value self, Value key, const char *use, ssize_t *index) {
    if (!value_has_index(key)) return raise_error(TypeError, "element indices must be integers");
    if (!value_to_ssize(key, IndexError, index)) return false;
    if (*index < 0) *index += element_length(self);
    return (*index >= 0 && *index < element_length(self)) ||
           raise_error(IndexError, "child %sindex out of range", use);
}

static NOINLINE Value children_at(Value self, Value key) {
    ssize_t index;
    if (!is_slice(key))
        return child_index(self, key, "", &index) ? element_child(self, index) : NULL;
    OWNED Value children = children_of(self);
    return children ? value_get_item(children, key) : FAILURE;
}

static Value element_get_item(Value self, Value key) {
    if (is_small_int(key) && (size_t)small_int_value(key) < (size_t)element_length(self))
        return element_child(self, small_int_value(key));
    return children_at(self, key);
}

static bool element_set_item(Value self, Value key, Value value) {
    ssize_t index;
    if (!is_slice(key) && !child_index(self, key, "assignment ", &index)) return false;
    if (value && !is_slice(key) && !element_check(value)) return false;
    OWNED Value checked = value && is_slice(key) ? checked_elements(value) : retain_optional(value);
    OWNED Value children = checked || !value ? children_of(self) : NULL;
    return children &&
           list_type.set_item(children, is_slice(key) ? key : small_int(index), checked);
}

static bool set_field(Value *field, Value value) {
    if (!value) return raise_error(AttributeError, "can't delete element attribute");
    replace(field, value);
    return true;
}

static Value get_tag(Value self) {
    return retain(element_tag_peek(self));
}

static bool set_tag(Value self, Value value) {
    return set_field(&as_element(self)->tag, value);
}

static Value get_text(Value self) {
    return retain_or_none(as_element(self)->text);
}

static bool set_text(Value self, Value value) {
    return set_field(&as_element(self)->text, value);
}

static Value get_tail(Value self) {
    return retain_or_none(as_element(self)->tail);
}

static bool set_tail(Value self, Value value) {
    return set_field(&as_element(self)->tail, value);
}

static bool set_attributes(Value self, Value value) {
    if (value && !is_dict(value))
        return raise_error(TypeError, "attrib must be dict, not %T", value);
    return set_field(&as_element(self)->attributes, value);
}

#define PATH_PARAMETERS "(path, namespaces=None)"

static const NativeDef element_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(tag, attrib: dict = ?, /, **extra)", element_initialize},
    {"append(subelement, /)", append_method, "Add a child at the end."},
    {"extend(elements, /)", extend_method, "Add children at the end."},
    {"insert(index: int32, subelement, /)", element_insert, "Add a child before an index."},
    {"remove(subelement, /)", element_remove, "Remove a child."},
    {"clear()", element_clear, "Remove the children, attributes, text and tail."},
    {"get(key, default=None)", element_get, "Return an attribute, or the default."},
    {"set(key, value, /)", element_set, "Set an attribute."},
    {"keys()", element_keys, "List the names of the attributes."},
    {"items()", element_items, "List the attributes as pairs."},
    {"makeelement(tag, attrib: dict, /)", element_make, "Return a new element."},
    {"find" PATH_PARAMETERS, element_find, "Return the first element that matches, or None."},
    {"findall" PATH_PARAMETERS, element_find_all, "List the elements that match."},
    {"iterfind" PATH_PARAMETERS, element_find_lazily, "Iterate over the elements that match."},
    {"findtext(path, default=None, namespaces=None)", element_find_text,
     "Return the text of the first element that matches."},
    {"iter(tag=None)", element_iterate, "Iterate over the whole tree in document order."},
    {"itertext()", element_iterate_text, "Iterate over all the text inside."},
    {"__copy__()", element_copy},
    {"__deepcopy__(memo: dict, /)", element_deep_copy},
    {"__getstate__()", element_get_state},
    {"__setstate__(state, /)", element_set_state},
    {0},
};

static const PropertyDef element_properties[] = {
    {"tag", get_tag, set_tag, "The element's name."},
    {"text", get_text, set_text, "The text before the first child, or None."},
    {"tail", get_tail, set_tail, "The text after the end tag, or None."},
    {"attrib", attribute_dict_of, set_attributes, "The dict of attributes."},
    {0},
};

DEFINE_TYPE(element_type) = {
    TYPE_HEADER("xml.etree.ElementTree.Element"),
    .doc = "An XML element.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Element),
    .references = FIELDS(Element, tag, children),
    .repr = element_repr,
    .truth = element_truth,
    .length = element_length,
    .get_item = element_get_item,
    .set_item = element_set_item,
    .methods = element_methods,
    .properties = element_properties,
};
