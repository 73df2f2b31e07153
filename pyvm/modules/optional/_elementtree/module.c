/* _elementtree: the native classes of xml.etree.ElementTree. */
#include "pyvm/modules/optional/_elementtree/tree.h"

Type *parse_error;
Value default_comment_factory, default_instruction_factory;

static Value add_subelement(Value module, const Arg *args) {
    if (!is_instance(args[0].value, &element_type))
        return raise_error(TypeError, "SubElement() argument 1 must be %s, not %T",
                           element_type.name, args[0].value);
    OWNED Value child = element_from_arguments(args[1].value, args[2].value, args[3].value);
    return child && element_append(args[0].value, child) ? take(&child) : FAILURE;
}

static Value set_factories(Value module, const Arg *args) {
    for (int index = 0; index < 2; index++)
        if (args[index].value != NONE && !value_is_callable(args[index].value))
            return raise_error(TypeError, "%s factory must be callable, not %T",
                               index ? "PI" : "Comment", args[index].value);
    Value old = value_build("vv", default_comment_factory, default_instruction_factory);
    if (!old) return FAILURE;
    replace(&default_comment_factory, args[0].value == NONE ? NULL : args[0].value);
    replace(&default_instruction_factory, args[1].value == NONE ? NULL : args[1].value);
    return old;
}

static bool initialize(Value module) {
    return module_add_exception(module, &parse_error, "xml.etree.ElementTree.ParseError",
                                SyntaxError, "A document is not well-formed XML.");
}

static const NativeDef functions[] = {
    {"SubElement(parent, tag, attrib: dict = ?, /, **extra)", add_subelement,
     "Add a new element to a parent's children, and return it."},
    {"_set_factories(comment_factory, pi_factory, /)", set_factories,
     "Choose what makes comments and processing instructions, and return the former pair."},
    {0},
};

static Type *const types[] = {&element_type, &tree_builder_type, &tree_parser_type, NULL};

DEFINE_MODULE(elementtree) = {
    .name = "_elementtree",
    .doc = "The native classes of xml.etree.ElementTree.",
    .functions = functions,
    .types = types,
    .initialize = initialize,
};
