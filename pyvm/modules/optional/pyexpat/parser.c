/* The methods and attributes of pyexpat's parser. */
#include "pyvm/modules/optional/pyexpat/parser.h"

#include <limits.h>

enum { DEFAULT_TEXT_CAPACITY = 8192 };

static XML_Parser expat_of(Value parser) {
    return as_parser(parser)->engine.expat;
}

Parser *parser_new(XML_Parser expat, Value names) {
    OWNED Parser *parser = object_new(&parser_type);
    if (!parser) XML_ParserFree(expat);
    if (!parser || !engine_start(&parser->engine, expat, parser)) return NULL;
    parser->names = retain_optional(names);
    parser->text_capacity = DEFAULT_TEXT_CAPACITY;
    return take(&parser);
}

static void parser_traverse(Value self, Visit visit, void *context) {
    visit(as_parser(self)->parent, context);
}

static void parser_dispose(Value self) {
    XML_ParserFree(expat_of(self));
    memory_free(as_parser(self)->text);
    release(as_parser(self)->parent);
}

static void *raise_expat_error(Value self, enum XML_Error code) {
    const Engine *engine = &as_parser(self)->engine;
    OWNED Value error = engine_error(engine, expat_error, code, NULL);
    if (!error || !value_set_attribute(error, NAME(offset), engine_column(engine)) ||
        !value_set_attribute(error, NAME(lineno), engine_line(engine)))
        return FAILURE;
    return raise_exception_steal(take(&error));
}

static Value finish_parse(Value self, bool is_sound) {
    if (is_sound) return parser_flush_text(as_parser(self)) ? small_int(XML_STATUS_OK) : FAILURE;
    return error_pending() ? FAILURE : raise_expat_error(self, XML_GetErrorCode(expat_of(self)));
}

static Value parser_parse(Value self, const Arg *args) {
    return finish_parse(self, engine_feed(&as_parser(self)->engine, args[0].value, args[1].truth));
}

static Value parser_parse_file(Value self, const Arg *args) {
    OWNED Value read = NULL;
    int found = value_find_attribute(args[0].value, NAME(read), &read);
    if (found == 0) raise_error(TypeError, "argument must have 'read' attribute");
    if (found <= 0) return FAILURE;
    for (;;) {
        OWNED Value data = value_call(read, ARGUMENTS(small_int(ENGINE_READ_SIZE)));
        if (!data) return FAILURE;
        if (!is_bytes(data) && !is_bytearray(data))
            return raise_error(TypeError, "read() did not return a bytes object (type=%T)", data);
        bool is_final = (is_bytes(data) ? as_bytes(data)->length : as_bytearray(data)->length) == 0;
        bool is_sound = engine_feed(&as_parser(self)->engine, data, is_final);
        if (!is_sound || is_final) return finish_parse(self, is_sound);
    }
}

static Value parser_set_base(Value self, const Arg *args) {
    return XML_SetBase(expat_of(self), args[0].text) ? NONE : raise_memory_error();
}

static Value parser_base(Value self, const Arg *args) {
    return value_build("s", XML_GetBase(expat_of(self)));
}

static Value parser_input_context(Value self, const Arg *args) {
    int offset, size;
    if (!as_parser(self)->engine.is_running) return NONE;
    const char *input = XML_GetInputContext(expat_of(self), &offset, &size);
    return input ? bytes_from(input + offset, size - offset) : NONE;
}

static Value parser_for_entity(Value self, const Arg *args) {
    const Parser *parent = as_parser(self);
    OWNED Parser *parser = parser_new(
        XML_ExternalEntityParserCreate(expat_of(self), args[0].text, args[1].text), parent->names);
    if (!parser) return FAILURE;
    parser->parent = retain(self);
    parser->text_capacity = parent->text_capacity;
    if (parent->text && !(parser->text = memory_allocate((size_t)parser->text_capacity)))
        return FAILURE;
    parser->orders_attributes = parent->orders_attributes;
    parser->omits_default_attributes = parent->omits_default_attributes;
    parser->reports_prefixes = parent->reports_prefixes;
    engine_defer_reparsing(&parser->engine, parent->engine.defers_reparsing);
    for (Handler handler = 0; handler < HANDLER_COUNT; handler++)
        parser->handlers[handler] = retain_optional(parent->handlers[handler]);
    return as_value(take(&parser));
}

static Value parser_set_parameter_entities(Value self, const Arg *args) {
    return small_int(XML_SetParamEntityParsing(expat_of(self), (int)args[0].integer));
}

static Value parser_use_foreign_dtd(Value self, const Arg *args) {
    enum XML_Error code = XML_UseForeignDTD(expat_of(self), args[0].truth);
    return code == XML_ERROR_NONE ? NONE : raise_expat_error(self, code);
}

static Value parser_set_deferral(Value self, const Arg *args) {
    engine_defer_reparsing(&as_parser(self)->engine, args[0].truth);
    return NONE;
}

static Value parser_deferral(Value self, const Arg *args) {
    return bool_from(as_parser(self)->engine.defers_reparsing);
}

static const NativeDef parser_methods[] = {
    {"Parse(data, isfinal: bool = False, /)", parser_parse, "Parse the next piece of a document."},
    {"ParseFile(file, /)", parser_parse_file, "Parse all that a binary file has left."},
    {"SetBase(base: text, /)", parser_set_base, "Set the URL that relative ones start from."},
    {"GetBase()", parser_base, "Return the URL that relative ones start from."},
    {"GetInputContext()", parser_input_context, "Return the input from the current event on."},
    {"ExternalEntityParserCreate(context: text?, encoding: text = ?, /)", parser_for_entity,
     "Return a parser for an entity that this document refers to."},
    {"SetParamEntityParsing(flag: int32, /)", parser_set_parameter_entities,
     "Choose when parameter entities are parsed."},
    {"UseForeignDTD(flag: bool = True, /)", parser_use_foreign_dtd,
     "Ask for an external subset even if the document names none."},
    {"SetReparseDeferralEnabled(flag: bool, /)", parser_set_deferral,
     "Choose whether an unfinished token waits for much more input."},
    {"GetReparseDeferralEnabled()", parser_deferral,
     "Say whether an unfinished token waits for much more input."},
    {0},
};

static bool check_not_deleted(Value value) {
    return value || raise_error(RuntimeError, "Cannot delete attribute");
}

static bool set_handler(Value self, Handler handler, Value function) {
    if (!check_not_deleted(function)) return false;
    if (handler == CharacterDataHandler && !parser_flush_text(as_parser(self))) return false;
    parser_install(as_parser(self), handler, function == NONE ? NULL : function);
    return true;
}

#define X(name, callback)                                                                          \
    static Value get_##name(Value self) {                                                          \
        return retain_or_none(as_parser(self)->handlers[name]);                                    \
    }                                                                                              \
    static bool set_##name(Value self, Value function) {                                           \
        return set_handler(self, name, function);                                                  \
    }
HANDLERS(X)
#undef X

static bool set_flag(bool *flag, Value value) {
    int truth = check_not_deleted(value) ? value_truth(value) : -1;
    if (truth >= 0) *flag = truth;
    return truth >= 0;
}

static bool replace_text_buffer(Parser *parser, bool is_wanted, int capacity) {
    if (!parser_flush_text(parser)) return false;
    char *text = is_wanted ? memory_allocate((size_t)capacity) : NULL;
    if (is_wanted && !text) return false;
    memory_free(parser->text);
    parser->text = text;
    parser->text_length = 0;
    parser->text_capacity = capacity;
    return true;
}

static Value get_buffering(Value self) {
    return bool_from(as_parser(self)->text != NULL);
}

static bool set_buffering(Value self, Value value) {
    Parser *parser = as_parser(self);
    bool buffers;
    if (!set_flag(&buffers, value)) return false;
    return buffers == (parser->text != NULL) ||
           replace_text_buffer(parser, buffers, parser->text_capacity);
}

static Value get_buffer_size(Value self) {
    return small_int(as_parser(self)->text_capacity);
}

static bool set_buffer_size(Value self, Value value) {
    int64_t size;
    if (!check_not_deleted(value)) return false;
    if (!is_int(value)) return raise_error(TypeError, "buffer_size must be an integer");
    if (!value_to_int64(value, &size)) return false;
    if (size <= 0) return raise_error(ValueError, "buffer_size must be greater than zero");
    if (size > INT_MAX)
        return raise_error(ValueError, "buffer_size must not be greater than %i", INT_MAX);
    return size == as_parser(self)->text_capacity ||
           replace_text_buffer(as_parser(self), true, (int)size);
}

static Value get_prefixes(Value self) {
    return bool_from(as_parser(self)->reports_prefixes);
}

static bool set_prefixes(Value self, Value value) {
    if (!set_flag(&as_parser(self)->reports_prefixes, value)) return false;
    XML_SetReturnNSTriplet(expat_of(self), as_parser(self)->reports_prefixes);
    return true;
}

static Value get_ordered(Value self) {
    return bool_from(as_parser(self)->orders_attributes);
}

static bool set_ordered(Value self, Value value) {
    return set_flag(&as_parser(self)->orders_attributes, value);
}

static Value get_specified(Value self) {
    return bool_from(as_parser(self)->omits_default_attributes);
}

static bool set_specified(Value self, Value value) {
    return set_flag(&as_parser(self)->omits_default_attributes, value);
}

static Value get_error_code(Value self) {
    return small_int(XML_GetErrorCode(expat_of(self)));
}

static Value get_line(Value self) {
    return engine_line(&as_parser(self)->engine);
}

static Value get_column(Value self) {
    return engine_column(&as_parser(self)->engine);
}

static Value get_byte_index(Value self) {
    return small_int(XML_GetCurrentByteIndex(expat_of(self)));
}

#define HANDLER_PROPERTY(name, callback) {#name, get_##name, set_##name},

static const PropertyDef parser_properties[] = {
    {"ErrorCode", get_error_code},
    {"ErrorLineNumber", get_line},
    {"ErrorColumnNumber", get_column},
    {"ErrorByteIndex", get_byte_index},
    {"CurrentLineNumber", get_line},
    {"CurrentColumnNumber", get_column},
    {"CurrentByteIndex", get_byte_index},
    {"buffer_size", get_buffer_size, set_buffer_size},
    {"buffer_text", get_buffering, set_buffering},
    {"namespace_prefixes", get_prefixes, set_prefixes},
    {"ordered_attributes", get_ordered, set_ordered},
    {"specified_attributes", get_specified, set_specified},
    HANDLERS(HANDLER_PROPERTY){0},
};

static const MemberDef parser_members[] = {
    {"intern", offsetof(Parser, names), MEMBER_VALUE},
    {"buffer_used", offsetof(Parser, text_length), MEMBER_INT},
    {0},
};

DEFINE_TYPE(parser_type) = {
    TYPE_HEADER("pyexpat.xmlparser"),
    .doc = "A streaming XML parser that calls handlers.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Parser),
    .references = FIELDS(Parser, handlers, names),
    .traverse = parser_traverse,
    .dispose = parser_dispose,
    .methods = parser_methods,
    .properties = parser_properties,
    .members = parser_members,
};
