/* XMLParser: drives a target from Expat. An exact TreeBuilder is called directly, and is given each
 * run of text whole. */
#include "pyvm/modules/optional/_elementtree/tree.h"
#include "pyvm/modules/optional/pyexpat/engine.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/text/builder.h"

/* What can happen, the target's method for it, and its name as an event of iterparse(). */
#define EVENTS(X)                                                                                  \
    X(START, "start", "start")                                                                     \
    X(END, "end", "end")                                                                           \
    X(START_NAMESPACE, "start_ns", "start-ns")                                                     \
    X(END_NAMESPACE, "end_ns", "end-ns")                                                           \
    X(COMMENT, "comment", "comment")                                                               \
    X(INSTRUCTION, "pi", "pi")                                                                     \
    X(TEXT, "data", NULL)                                                                          \
    X(DOCTYPE, "doctype", NULL)                                                                    \
    X(CLOSE, "close", NULL)

typedef enum {
#define X(constant, method, name) EVENT_##constant,
    EVENTS(X)
#undef X
        EVENT_COUNT
} Event;

static const struct {
    const char *method, *name;
} event_names[] = {
#define X(constant, method, name) {method, name},
    EVENTS(X)
#undef X
};

typedef struct TreeParser {
    Object header;
    Value target, entities;
    Value methods[EVENT_COUNT];  /* NULL where the target has none */
    Value reported[EVENT_COUNT]; /* the names of the events that were asked for */
    Value report;                /* what appends an event to the queue */
    Engine engine;
    Builder text; /* UTF-8 that a TreeBuilder has not had yet */
} TreeParser;

static TreeParser *as_parser(Value value) {
    return (TreeParser *)value;
}

static TreeBuilder *direct_builder(const TreeParser *self) {
    return has_type(self->target, &tree_builder_type) ? (TreeBuilder *)self->target : NULL;
}

/* Expat writes a name in a namespace as "uri}local", and ElementTree as "{uri}local". A document
 * repeats a few names, so recent ones are kept. */
static Value universal_name(const char *name) {
    enum { CACHE_SIZE = 512, LONGEST_CACHED = 256 };
    static Value cache[CACHE_SIZE];
    size_t length = 0, hash = 0;
    bool has_namespace = false;
    for (; name[length]; length++) {
        hash = hash * 31 + (uint8_t)name[length];
        has_namespace |= name[length] == '}';
    }
    Value *known = &cache[hash % CACHE_SIZE];
    if (*known && (size_t)str_length(*known) == length + has_namespace &&
        memcmp(as_str(*known)->data + has_namespace, name, length) == 0)
        return retain(*known);
    Value string = has_namespace ? str_printf("{%s", name) : str_from_utf8(name, length);
    if (string && as_str(string)->is_ascii && length <= LONGEST_CACHED) replace(known, string);
    return string;
}

static bool flush_text(TreeParser *self) {
    if (error_pending()) return false;
    if (self->text.failed) return raise_memory_error();
    if (self->text.length == 0) return true;
    OWNED Value text = str_from_utf8((const char *)self->text.data, (size_t)self->text.length);
    self->text.length = 0;
    return text && tree_builder_add_text(direct_builder(self), text);
}

/* Ends a callback with what the target made, or with NULL after a failure. */
static void finish_event_steal(TreeParser *self, Event event, Value result) {
    if (result && self->reported[event]) {
        OWNED Value pair = tuple_pair_steal(retain(self->reported[event]), result);
        OWNED Value report = retain(self->report);
        result = pair ? value_call(report, ARGUMENTS(pair)) : NULL;
    }
    engine_check(&self->engine, result != NULL);
    release(result);
}

/* Consumes a tuple of arguments. Where the target has no method, `fallback` is the result. */
static void call_target_steal(TreeParser *self, Event event, Value arguments, Value fallback) {
    OWNED Value held = arguments;
    Value method = self->methods[event], result = FAILURE;
    if (arguments && flush_text(self))
        result = method ? value_call_unpacked(method, arguments, NULL) : retain(fallback);
    finish_event_steal(self, event, result);
}

static Value collect_attributes(const char **pairs) {
    OWNED Value attributes = dict_new();
    for (; attributes && *pairs; pairs += 2) {
        OWNED Value name = universal_name(pairs[0]);
        if (!name || !dict_set_steal(attributes, name, str_from(pairs[1]))) return FAILURE;
    }
    return take(&attributes);
}

static void on_start(void *self, const char *name, const char **pairs) {
    TreeBuilder *builder = direct_builder(self);
    OWNED Value tag = flush_text(self) ? universal_name(name) : NULL;
    OWNED Value attributes = tag && (*pairs || !builder) ? collect_attributes(pairs) : NULL;
    if (error_pending())
        finish_event_steal(self, EVENT_START, FAILURE);
    else if (builder)
        finish_event_steal(self, EVENT_START, tree_builder_start(builder, tag, attributes));
    else
        call_target_steal(self, EVENT_START, TUPLE(tag, attributes), NONE);
}

static void on_end(void *self, const char *name) {
    TreeBuilder *builder = direct_builder(self);
    if (builder)
        finish_event_steal(self, EVENT_END, flush_text(self) ? tree_builder_end(builder) : NULL);
    else
        call_target_steal(self, EVENT_END, value_build("(V)", universal_name(name)), NONE);
}

static void on_text(void *data, const char *text, int length) {
    TreeParser *self = data;
    if (direct_builder(self))
        builder_append_bytes(&self->text, text, length);
    else if (self->methods[EVENT_TEXT])
        call_target_steal(self, EVENT_TEXT, value_build("(V)", str_from_utf8(text, (size_t)length)),
                          NONE);
}

static void on_start_namespace(void *self, const char *prefix, const char *uri) {
    Value pair = value_build("ss", prefix ?: "", uri ?: "");
    call_target_steal(self, EVENT_START_NAMESPACE, pair, pair);
}

static void on_end_namespace(void *self, const char *prefix) {
    call_target_steal(self, EVENT_END_NAMESPACE, value_build("(s)", prefix ?: ""), NONE);
}

static void on_comment(void *self, const char *text) {
    call_target_steal(self, EVENT_COMMENT, value_build("(s)", text), NONE);
}

static void on_instruction(void *self, const char *target, const char *text) {
    call_target_steal(self, EVENT_INSTRUCTION, value_build("ss", target, text), NONE);
}

static void on_doctype(void *data, const char *name, const char *system_id, const char *public_id,
                       int has_subset) {
    TreeParser *self = data;
    if (self->methods[EVENT_DOCTYPE])
        call_target_steal(self, EVENT_DOCTYPE, value_build("sss", name, public_id, system_id),
                          NONE);
    else if (!error_pending() && type_lookup_peek(self->header.type, NAME(doctype)))
        engine_check(&self->engine, warn(RuntimeWarning, 1,
                                         "The doctype() method of XMLParser is ignored.  "
                                         "Define doctype() method on the TreeBuilder target."));
}

static void *raise_parse_error(TreeParser *self, enum XML_Error code, const char *reason) {
    const Engine *engine = &self->engine;
    OWNED Value error = engine_error(engine, parse_error, code, reason);
    OWNED Value position = error ? TUPLE(engine_line(engine), engine_column(engine)) : NULL;
    if (!position || !value_set_attribute(error, NAME(position), position)) return FAILURE;
    return raise_exception_steal(take(&error));
}

static bool expand_entity(TreeParser *self, const char *reference, size_t length) {
    OWNED Value name = str_from_utf8(reference + 1, length - 2);
    OWNED Value text = name ? retain_optional(dict_peek(self->entities, name)) : NULL;
    if (text) call_target_steal(self, EVENT_TEXT, TUPLE(text), NONE);
    if (text || error_pending()) return !error_pending();
    OWNED Value message = str_printf("undefined entity &%U;", name);
    const char *reason = message ? str_utf8(message, NULL) : NULL;
    return reason && raise_parse_error(self, XML_ERROR_UNDEFINED_ENTITY, reason);
}

/* Of all that has no handler, only a reference to an entity that Expat does not know matters. */
static void on_other(void *data, const char *text, int length) {
    TreeParser *self = data;
    if (length >= 2 && text[0] == '&' && !error_pending())
        engine_check(&self->engine, expand_entity(self, text, (size_t)length));
}

static bool find_methods(TreeParser *self) {
    for (Event event = 0; event < EVENT_COUNT; event++) {
        OWNED Value name = str_from(event_names[event].method);
        OWNED Value method = NULL;
        if (!name || value_find_attribute(self->target, name, &method) < 0) return false;
        replace(&self->methods[event], method);
    }
    return true;
}

static bool set_up(TreeParser *self, Value target, const char *encoding) {
    XML_ParserFree(take(&self->engine.expat));
    self->text.length = 0;
    replace_steal(&self->entities, dict_new());
    replace_steal(&self->target, target != NONE
                                     ? retain(target)
                                     : value_call(as_value(&tree_builder_type), NO_ARGUMENTS));
    if (!self->entities || !self->target || !find_methods(self) ||
        !engine_start(&self->engine, XML_ParserCreateNS(encoding, '}'), self))
        return false;
    XML_Parser expat = self->engine.expat;
    XML_SetElementHandler(expat, on_start, on_end);
    XML_SetCharacterDataHandler(expat, on_text);
    XML_SetNamespaceDeclHandler(expat, on_start_namespace, on_end_namespace);
    XML_SetCommentHandler(expat, on_comment);
    XML_SetProcessingInstructionHandler(expat, on_instruction);
    XML_SetStartDoctypeDeclHandler(expat, on_doctype);
    XML_SetDefaultHandlerExpand(expat, on_other);
    return true;
}

static Value parser_initialize(Value value, const Arg *args) {
    TreeParser *self = as_parser(value);
    if (self->engine.is_running)
        return raise_error(RuntimeError, "cannot set up a parser that is in use");
    if (!self->text.data) builder_start(&self->text, FAMILY_BYTES);
    self->engine.is_running = true;
    bool is_ready = set_up(self, args[0].value, args[1].text);
    self->engine.is_running = false;
    return none_or_failure(is_ready);
}

static void parser_dispose(Value self) {
    XML_ParserFree(as_parser(self)->engine.expat);
    if (as_parser(self)->text.data) builder_free(&as_parser(self)->text);
}

static bool check_ready(const TreeParser *self) {
    return (self->engine.expat && self->target) ||
           raise_error(ValueError, "XMLParser.__init__() wasn't called");
}

/* `data` is NULL for none. */
static bool feed(TreeParser *self, Value data, bool is_final) {
    if (!check_ready(self)) return false;
    if (data ? engine_feed(&self->engine, data, is_final)
             : engine_parse(&self->engine, "", 0, is_final))
        return true;
    return !error_pending() && raise_parse_error(self, XML_GetErrorCode(self->engine.expat), NULL);
}

static Value parser_feed(Value self, const Arg *args) {
    return none_or_failure(feed(as_parser(self), args[0].value, false));
}

static Value parser_close(Value self, const Arg *args) {
    if (!feed(as_parser(self), NULL, true)) return FAILURE;
    OWNED Value close = retain_optional(as_parser(self)->methods[EVENT_CLOSE]);
    return close ? value_call(close, NO_ARGUMENTS) : NONE;
}

static Value parser_flush(Value self, const Arg *args) {
    Engine *engine = &as_parser(self)->engine;
    if (!check_ready(as_parser(self))) return FAILURE;
    engine_defer_reparsing(engine, false);
    bool is_sound = feed(as_parser(self), NULL, false);
    engine_defer_reparsing(engine, true);
    return none_or_failure(is_sound);
}

static Value parser_parse_file(Value self, const Arg *args) {
    while (check_ready(as_parser(self))) {
        OWNED Value data =
            value_call_method(args[0].value, NAME(read), ARGUMENTS(small_int(ENGINE_READ_SIZE)));
        int has_more = data ? value_truth(data) : -1;
        if (has_more == 0) return parser_close(self, NULL);
        if (has_more < 0 || !feed(as_parser(self), data, false)) break;
    }
    return FAILURE;
}

static bool ask_for_event(TreeParser *self, Value name) {
    if (!is_str(name)) return raise_error(ValueError, "invalid events sequence");
    for (Event event = 0; event_names[event].name; event++) {
        if (!str_equal_ascii(name, event_names[event].name)) continue;
        replace(&self->reported[event], name);
        return true;
    }
    return raise_error(ValueError, "unknown event '%U'", name);
}

static Value parser_set_events(Value value, const Arg *args) {
    TreeParser *self = as_parser(value);
    Value report = check_ready(self) ? value_get_attribute(args[0].value, NAME(append)) : NULL;
    if (!report) return FAILURE;
    replace_steal(&self->report, report);
    for (Event event = 0; event < EVENT_COUNT; event++)
        replace(&self->reported[event], NULL);
    if (args[1].value == NONE) return none_or_failure(ask_for_event(self, NAME(end)));
    FOR_EACH (each, args[1].value)
        if (!ask_for_event(self, each.item)) return FAILURE;
    return none_or_failure(!error_pending());
}

static Value parser_version(Value self) {
    XML_Expat_Version version = XML_ExpatVersionInfo();
    return str_printf("Expat %d.%d.%d", version.major, version.minor, version.micro);
}

static const NativeDef parser_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(*, target=None, encoding: text? = None)", parser_initialize},
    {"feed(data, /)", parser_feed, "Parse the next piece of a document."},
    {"flush()", parser_flush, "Parse what has been held back for more input."},
    {"close()", parser_close, "End the document, and return what the target made."},
    {"_parse_whole(file, /)", parser_parse_file},
    {"_setevents(events_queue, events_to_report=None, /)", parser_set_events},
    {0},
};

static const PropertyDef parser_properties[] = {{"version", parser_version}, {0}};

static const MemberDef parser_members[] = {
    {"entity", offsetof(TreeParser, entities), MEMBER_VALUE},
    {"target", offsetof(TreeParser, target), MEMBER_VALUE},
    {0},
};

DEFINE_TYPE(tree_parser_type) = {
    TYPE_HEADER("xml.etree.ElementTree.XMLParser"),
    .doc = "Parses XML, and tells a target what it finds.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(TreeParser),
    .references = FIELDS(TreeParser, target, report),
    .dispose = parser_dispose,
    .methods = parser_methods,
    .properties = parser_properties,
    .members = parser_members,
};
