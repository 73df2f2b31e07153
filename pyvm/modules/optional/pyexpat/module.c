/* pyexpat: Expat's streaming XML parser, with its `errors` and `model` submodules. */
#include "pyvm/modules/optional/pyexpat/parser.h"
#include "pyvm/runtime/state.h"

Type *expat_error;

/* In the order of enum XML_Error from 1, which only grows. An older Expat lacks the last few. */
static const char *const error_names[] = {
    "NO_MEMORY",
    "SYNTAX",
    "NO_ELEMENTS",
    "INVALID_TOKEN",
    "UNCLOSED_TOKEN",
    "PARTIAL_CHAR",
    "TAG_MISMATCH",
    "DUPLICATE_ATTRIBUTE",
    "JUNK_AFTER_DOC_ELEMENT",
    "PARAM_ENTITY_REF",
    "UNDEFINED_ENTITY",
    "RECURSIVE_ENTITY_REF",
    "ASYNC_ENTITY",
    "BAD_CHAR_REF",
    "BINARY_ENTITY_REF",
    "ATTRIBUTE_EXTERNAL_ENTITY_REF",
    "MISPLACED_XML_PI",
    "UNKNOWN_ENCODING",
    "INCORRECT_ENCODING",
    "UNCLOSED_CDATA_SECTION",
    "EXTERNAL_ENTITY_HANDLING",
    "NOT_STANDALONE",
    "UNEXPECTED_STATE",
    "ENTITY_DECLARED_IN_PE",
    "FEATURE_REQUIRES_XML_DTD",
    "CANT_CHANGE_FEATURE_ONCE_PARSING",
    "UNBOUND_PREFIX",
    "UNDECLARING_PREFIX",
    "INCOMPLETE_PE",
    "XML_DECL",
    "TEXT_DECL",
    "PUBLICID",
    "SUSPENDED",
    "NOT_SUSPENDED",
    "ABORTED",
    "FINISHED",
    "SUSPEND_PE",
    "RESERVED_PREFIX_XML",
    "RESERVED_PREFIX_XMLNS",
    "RESERVED_NAMESPACE_URI",
    "INVALID_ARGUMENT",
    "NO_BUFFER",
    "AMPLIFICATION_LIMIT_BREACH",
    "NOT_STARTED",
};

static const IntConstant model_constants[] = {
    INT_CONSTANT(XML_CTYPE_EMPTY),
    INT_CONSTANT(XML_CTYPE_ANY),
    INT_CONSTANT(XML_CTYPE_MIXED),
    INT_CONSTANT(XML_CTYPE_NAME),
    INT_CONSTANT(XML_CTYPE_CHOICE),
    INT_CONSTANT(XML_CTYPE_SEQ),
    INT_CONSTANT(XML_CQUANT_NONE),
    INT_CONSTANT(XML_CQUANT_OPT),
    INT_CONSTANT(XML_CQUANT_REP),
    INT_CONSTANT(XML_CQUANT_PLUS),
    {0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(XML_PARAM_ENTITY_PARSING_NEVER),
    INT_CONSTANT(XML_PARAM_ENTITY_PARSING_UNLESS_STANDALONE),
    INT_CONSTANT(XML_PARAM_ENTITY_PARSING_ALWAYS),
    {0},
};

static Value create_parser(Value module, const Arg *args) {
    const char *encoding = args[0].text, *separator = args[1].text;
    if (separator && strlen(separator) > 1)
        return raise_error(ValueError,
                           "namespace_separator must be at most one character, omitted, or None");
    OWNED Value names = args[2].value ? retain(args[2].value) : dict_new();
    if (!names) return FAILURE;
    if (names != NONE && !is_dict(names))
        return raise_error(TypeError, "intern must be a dictionary");
    XML_Parser expat = XML_ParserCreate_MM(encoding, NULL, separator);
    return as_value(parser_new(expat, names == NONE ? NULL : names));
}

static Value error_string(Value module, const Arg *args) {
    return value_build("s", XML_ErrorString((enum XML_Error)args[0].integer));
}

static Value add_submodule(Value module, const char *name) {
    OWNED Value full_name = str_printf("pyexpat.%s", name);
    OWNED Value submodule = full_name ? module_new(full_name) : NULL;
    if (!submodule || !value_set_item(runtime.modules, full_name, submodule) ||
        !module_add_steal(module, name, retain(submodule)))
        return FAILURE;
    return take(&submodule);
}

static bool add_errors(Value errors) {
    OWNED Value codes = dict_new();
    OWNED Value messages = codes ? dict_new() : NULL;
    if (!messages) return false;
    for (unsigned code = 1; code <= COUNT_OF(error_names) && XML_ErrorString(code); code++) {
        OWNED Value name = str_printf("XML_ERROR_%s", error_names[code - 1]);
        OWNED Value message = name ? str_from(XML_ErrorString(code)) : NULL;
        if (!message || !value_set_attribute(errors, name, message) ||
            !dict_set(codes, message, small_int(code)) ||
            !dict_set(messages, small_int(code), message))
            return false;
    }
    return module_add_steal(errors, "codes", take(&codes)) &&
           module_add_steal(errors, "messages", take(&messages));
}

static Value list_features(void) {
    OWNED Value features = list_new(0);
    for (const XML_Feature *each = XML_GetFeatureList(); features && each->name; each++)
        if (!list_append_steal(features, value_build("sn", each->name, (ssize_t)each->value)))
            return FAILURE;
    return take(&features);
}

static bool initialize(Value module) {
    OWNED Value errors = add_submodule(module, "errors");
    OWNED Value model = errors ? add_submodule(module, "model") : NULL;
    XML_Expat_Version version = XML_ExpatVersionInfo();
    return model && add_errors(errors) && module_add_constants(model, model_constants) &&
           module_add_exception(module, &expat_error, "xml.parsers.expat.ExpatError", Exception,
                                "Expat found a fault in a document.") &&
           module_add_steal(module, "error", retain_object(expat_error)) &&
           module_add_steal(module, "XMLParserType", retain_object(&parser_type)) &&
           module_add_steal(module, "EXPAT_VERSION", str_from(XML_ExpatVersion())) &&
           module_add_steal(module, "version_info",
                            value_build("iii", version.major, version.minor, version.micro)) &&
           module_add_steal(module, "native_encoding", str_from("UTF-8")) &&
           module_add_steal(module, "features", list_features());
}

static const NativeDef functions[] = {
    {"ParserCreate(encoding: text? = None, namespace_separator: text? = None, intern=?)",
     create_parser, "Return a new parser."},
    {"ErrorString(code: index, /)", error_string, "Return the message of an error code."},
    {0},
};

DEFINE_MODULE(pyexpat) = {
    .name = "pyexpat",
    .doc = "The Expat XML parser.",
    .functions = functions,
    .constants = constants,
    .initialize = initialize,
};
