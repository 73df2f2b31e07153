/* Expat's callbacks, each of which converts its arguments and calls the handler that Python set. */
#include "pyvm/modules/optional/pyexpat/parser.h"

static Value text_or_none(const char *text) {
    return text ? str_from(text) : NONE;
}

/* Equal names become the same str, through the parser's dict. */
static Value name_or_none(Parser *parser, const char *text) {
    if (!text) return NONE;
    OWNED Value name = str_from(text);
    return name && parser->names ? dict_set_default(parser->names, name, name) : take(&name);
}

/* Consumes the arguments, any of which is NULL if making it failed. A failure stops the parse. */
static Value call_handler_steal(Parser *parser, Handler handler, const Call *call) {
    OWNED Value function = retain_optional(parser->handlers[handler]);
    Value result = error_pending() ? FAILURE : function ? value_call(function, call) : NONE;
    for (ssize_t index = 0; index < call->count; index++)
        release(call->items[index]);
    engine_check(&parser->engine, result != NULL);
    return result;
}

static void notify_steal(Parser *parser, Handler handler, const Call *call) {
    release(call_handler_steal(parser, handler, call));
}

static void notify_of_text(Parser *parser, Handler handler, const char *text, int length) {
    notify_steal(parser, handler, ARGUMENTS(str_from_utf8(text, (size_t)length)));
}

/* For the handlers whose answer, an int, tells Expat whether to go on. */
static int ask_steal(Parser *parser, Handler handler, const Call *call) {
    OWNED Value answer = call_handler_steal(parser, handler, call);
    int64_t number;
    return answer && value_to_int64(answer, &number) && number != 0;
}

bool parser_flush_text(Parser *parser) {
    int length = parser->text_length;
    if (length == 0) return true;
    parser->text_length = 0;
    notify_of_text(parser, CharacterDataHandler, parser->text, length);
    return !error_pending();
}

/* Text that came before an event is delivered before it. */
static bool is_wanted(Parser *parser, Handler handler) {
    return parser->handlers[handler] && !error_pending() && parser_flush_text(parser);
}

static void on_text(void *data, const char *text, int length) {
    Parser *parser = data;
    if (error_pending() || !parser->handlers[CharacterDataHandler]) return;
    if (length > parser->text_capacity - parser->text_length && !parser_flush_text(parser)) return;
    if (!parser->text || length > parser->text_capacity - parser->text_length) {
        notify_of_text(parser, CharacterDataHandler, text, length);
    } else if (parser->handlers[CharacterDataHandler]) {
        memcpy(parser->text + parser->text_length, text, (size_t)length);
        parser->text_length += length;
    }
}

static Value collect_attributes(Parser *parser, const char **pairs) {
    bool is_ordered = parser->orders_attributes;
    int count = parser->omits_default_attributes
                    ? XML_GetSpecifiedAttributeCount(parser->engine.expat)
                    : INT32_MAX;
    OWNED Value attributes = is_ordered ? list_new(0) : dict_new();
    for (int index = 0; attributes && index < count && pairs[index]; index += 2) {
        OWNED Value name = name_or_none(parser, pairs[index]);
        OWNED Value value = name ? str_from(pairs[index + 1]) : NULL;
        if (!value) return FAILURE;
        bool added = is_ordered ? list_append(attributes, name) && list_append(attributes, value)
                                : dict_set(attributes, name, value);
        if (!added) return FAILURE;
    }
    return take(&attributes);
}

static void on_start_element(void *parser, const char *name, const char **pairs) {
    if (!is_wanted(parser, StartElementHandler)) return;
    notify_steal(parser, StartElementHandler,
                 ARGUMENTS(name_or_none(parser, name), collect_attributes(parser, pairs)));
}

static void notify_of_name(Parser *parser, Handler handler, const char *name) {
    if (is_wanted(parser, handler))
        notify_steal(parser, handler, ARGUMENTS(name_or_none(parser, name)));
}

static void notify_plainly(Parser *parser, Handler handler) {
    if (is_wanted(parser, handler)) notify_steal(parser, handler, NO_ARGUMENTS);
}

static void on_end_element(void *parser, const char *name) {
    notify_of_name(parser, EndElementHandler, name);
}

static void on_end_namespace(void *parser, const char *prefix) {
    notify_of_name(parser, EndNamespaceDeclHandler, prefix);
}

static void on_start_section(void *parser) {
    notify_plainly(parser, StartCdataSectionHandler);
}

static void on_end_section(void *parser) {
    notify_plainly(parser, EndCdataSectionHandler);
}

static void on_end_doctype(void *parser) {
    notify_plainly(parser, EndDoctypeDeclHandler);
}

static void on_other(void *parser, const char *text, int length) {
    if (is_wanted(parser, DefaultHandler)) notify_of_text(parser, DefaultHandler, text, length);
}

static void on_other_expanded(void *parser, const char *text, int length) {
    if (is_wanted(parser, DefaultHandlerExpand))
        notify_of_text(parser, DefaultHandlerExpand, text, length);
}

static void on_comment(void *parser, const char *text) {
    if (is_wanted(parser, CommentHandler))
        notify_steal(parser, CommentHandler, ARGUMENTS(str_from(text)));
}

static void on_instruction(void *parser, const char *target, const char *text) {
    if (!is_wanted(parser, ProcessingInstructionHandler)) return;
    notify_steal(parser, ProcessingInstructionHandler,
                 ARGUMENTS(name_or_none(parser, target), text_or_none(text)));
}

static void on_start_namespace(void *parser, const char *prefix, const char *uri) {
    if (!is_wanted(parser, StartNamespaceDeclHandler)) return;
    notify_steal(parser, StartNamespaceDeclHandler,
                 ARGUMENTS(name_or_none(parser, prefix), name_or_none(parser, uri)));
}

/* Where an entity or a notation is to be found. */
#define LOCATION_PARAMETERS const char *base, const char *system_id, const char *public_id
#define LOCATION_ARGUMENTS                                                                         \
    name_or_none(parser, base), name_or_none(parser, system_id), name_or_none(parser, public_id)

static void on_unparsed_entity(void *parser, const char *name, LOCATION_PARAMETERS,
                               const char *notation) {
    if (!is_wanted(parser, UnparsedEntityDeclHandler)) return;
    notify_steal(
        parser, UnparsedEntityDeclHandler,
        ARGUMENTS(name_or_none(parser, name), LOCATION_ARGUMENTS, name_or_none(parser, notation)));
}

static void on_notation(void *parser, const char *name, LOCATION_PARAMETERS) {
    if (!is_wanted(parser, NotationDeclHandler)) return;
    notify_steal(parser, NotationDeclHandler,
                 ARGUMENTS(name_or_none(parser, name), LOCATION_ARGUMENTS));
}

static void on_entity(void *parser, const char *name, int is_parameter, const char *text,
                      int length, LOCATION_PARAMETERS, const char *notation) {
    if (!is_wanted(parser, EntityDeclHandler)) return;
    notify_steal(parser, EntityDeclHandler,
                 ARGUMENTS(name_or_none(parser, name), small_int(is_parameter),
                           text ? str_from_utf8(text, (size_t)length) : NONE, LOCATION_ARGUMENTS,
                           name_or_none(parser, notation)));
}

static int on_external_entity(XML_Parser expat, const char *context, LOCATION_PARAMETERS) {
    Parser *parser = XML_GetUserData(expat);
    return is_wanted(parser, ExternalEntityRefHandler) &&
           ask_steal(parser, ExternalEntityRefHandler,
                     ARGUMENTS(text_or_none(context), LOCATION_ARGUMENTS));
}

static int on_not_standalone(void *parser) {
    return is_wanted(parser, NotStandaloneHandler) &&
           ask_steal(parser, NotStandaloneHandler, NO_ARGUMENTS);
}

static void on_start_doctype(void *parser, const char *name, const char *system_id,
                             const char *public_id, int has_subset) {
    if (!is_wanted(parser, StartDoctypeDeclHandler)) return;
    notify_steal(parser, StartDoctypeDeclHandler,
                 ARGUMENTS(name_or_none(parser, name), name_or_none(parser, system_id),
                           name_or_none(parser, public_id), small_int(has_subset)));
}

static void on_declaration(void *parser, const char *version, const char *encoding,
                           int standalone) {
    if (!is_wanted(parser, XmlDeclHandler)) return;
    notify_steal(parser, XmlDeclHandler,
                 ARGUMENTS(text_or_none(version), text_or_none(encoding), small_int(standalone)));
}

static Value describe_model(const XML_Content *model) {
    if (!stack_has_room(" while converting a content model")) return FAILURE;
    OWNED Value children = tuple_new(model->numchildren);
    if (!children) return FAILURE;
    for (unsigned index = 0; index < model->numchildren; index++)
        if (!(tuple_items(children)[index] = describe_model(&model->children[index])))
            return FAILURE;
    return value_build("iisv", (int)model->type, (int)model->quant, model->name, children);
}

static void on_element_declaration(void *parser, const char *name, XML_Content *model) {
    if (is_wanted(parser, ElementDeclHandler))
        notify_steal(parser, ElementDeclHandler,
                     ARGUMENTS(name_or_none(parser, name), describe_model(model)));
    XML_FreeContentModel(((Parser *)parser)->engine.expat, model);
}

static void on_attribute_declaration(void *parser, const char *element, const char *name,
                                     const char *type, const char *fallback, int is_required) {
    if (!is_wanted(parser, AttlistDeclHandler)) return;
    notify_steal(parser, AttlistDeclHandler,
                 ARGUMENTS(name_or_none(parser, element), name_or_none(parser, name),
                           text_or_none(type), text_or_none(fallback), small_int(is_required)));
}

static void on_skipped_entity(void *parser, const char *name, int is_parameter) {
    if (!is_wanted(parser, SkippedEntityHandler)) return;
    notify_steal(parser, SkippedEntityHandler,
                 ARGUMENTS(name_or_none(parser, name), small_int(is_parameter)));
}

void parser_install(Parser *parser, Handler handler, Value function) {
    /* Expat hands over long text in a loop that does not expect its callback to go away. */
    bool is_text = handler == CharacterDataHandler || handler == DefaultHandler ||
                   handler == DefaultHandlerExpand;
    bool has_callback = function || (is_text && parser->engine.is_running);
    switch (handler) {
#define X(name, callback)                                                                          \
    case name: XML_Set##name(parser->engine.expat, has_callback ? (callback) : NULL); break;
        HANDLERS(X)
#undef X
    case HANDLER_COUNT: return;
    }
    replace(&parser->handlers[handler], function);
}
