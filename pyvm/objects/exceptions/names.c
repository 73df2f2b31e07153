/* The exceptions about a name that was not found: NameError, AttributeError and ImportError. */
#include "pyvm/objects/exceptions/definition.h"

/* A keyword of __init__, which is also an attribute and is pickled. Tables end with {0}. */
typedef struct Keyword {
    const char *name;
    size_t offset;
    bool is_transient; /* left out of pickles */
} Keyword;

static Value *keyword_field(Value self, const Keyword *keyword) {
    return (Value *)((char *)self + keyword->offset);
}

static const Keyword *find_keyword(const Keyword *keywords, Value name) {
    for (; keywords->name; keywords++)
        if (str_equal_ascii(name, keywords->name)) return keywords;
    return NULL;
}

static bool initialize_with_keywords(Value self, const Call *call, const Type *type,
                                     const Keyword *keywords) {
    if (!exception_store_arguments(self, call)) return false;
    ssize_t count = call_keyword_count(call);
    for (ssize_t index = 0; index < count; index++)
        if (!find_keyword(keywords, tuple_peek(call->keywords, index)))
            return raise_error(TypeError, "%s() got an unexpected keyword argument '%U'",
                               type->name, tuple_peek(call->keywords, index));
    for (const Keyword *keyword = keywords; keyword->name; keyword++)
        replace(keyword_field(self, keyword), NULL);
    for (ssize_t index = 0; index < count; index++)
        replace(keyword_field(self, find_keyword(keywords, tuple_peek(call->keywords, index))),
                call->items[call->count + index]);
    return true;
}

/* A copy of __dict__, with the keywords that are set. */
static Value state_with_keywords(Value self, const Keyword *keywords) {
    OWNED Value state = attributes_snapshot(self);
    if (!state) return FAILURE;
    for (; keywords->name; keywords++) {
        OWNED Value value = retain_optional(*keyword_field(self, keywords));
        if (!value || keywords->is_transient) continue;
        OWNED Value name = str_intern_string(keywords->name);
        if (!name || !dict_set(state, name, value)) return FAILURE;
    }
    return take(&state);
}

static Value name_error_init(Value self, const Arg *args) {
    static const Keyword keywords[] = {{"name", offsetof(NamedException, name)}, {0}};
    return none_or_failure(initialize_with_keywords(self, args[0].rest, NameError, keywords));
}

static const NativeDef name_error_methods[] = {{"__init__(...)", name_error_init}, {0}};

static const MemberDef name_error_members[] = {
    EXCEPTION_MEMBER("name", NamedException, name, "The name of the variable."),
    {0},
};

DEFINE_QUICK_EXCEPTION(NameError, Exception, "No variable has this name.",
                       .size = sizeof(NamedException),
                       .references = FIELDS(NamedException, name, owner),
                       .methods = name_error_methods, .members = name_error_members);

static const Keyword attribute_error_keywords[] = {
    {"name", offsetof(NamedException, name)},
    {"obj", offsetof(NamedException, owner), .is_transient = true},
    {0},
};

static Value attribute_error_init(Value self, const Arg *args) {
    return none_or_failure(
        initialize_with_keywords(self, args[0].rest, AttributeError, attribute_error_keywords));
}

static Value attribute_error_get_state(Value self, const Arg *args) {
    OWNED Value state = state_with_keywords(self, attribute_error_keywords);
    if (!state || !dict_set(state, NAME(args), exception_arguments_peek(self))) return FAILURE;
    return take(&state);
}

static Value attribute_error_reduce(Value self, const Arg *args) {
    OWNED Value state = attribute_error_get_state(self, args);
    return state ? exception_reduction(self, exception_arguments_peek(self), state) : FAILURE;
}

static const NativeDef attribute_error_methods[] = {
    {"__init__(...)", attribute_error_init},
    {"__getstate__()", attribute_error_get_state},
    {"__reduce__()", attribute_error_reduce},
    {0},
};

static const MemberDef attribute_error_members[] = {
    EXCEPTION_MEMBER("name", NamedException, name, "The name of the attribute."),
    EXCEPTION_MEMBER("obj", NamedException, owner, "The object that lacks it."),
    {0},
};

DEFINE_QUICK_EXCEPTION(AttributeError, Exception, "An attribute is missing, or cannot be set.",
                       .size = sizeof(NamedException),
                       .references = FIELDS(NamedException, name, owner),
                       .methods = attribute_error_methods, .members = attribute_error_members);

static const Keyword import_error_keywords[] = {
    {"name", offsetof(ImportException, name)},
    {"path", offsetof(ImportException, path)},
    {"name_from", offsetof(ImportException, name_from)},
    {0},
};

static Value import_error_init(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (!initialize_with_keywords(self, call, ImportError, import_error_keywords)) return FAILURE;
    replace(&((ImportException *)self)->message, call->count == 1 ? call->items[0] : NULL);
    return NONE;
}

static Value import_error_str(Value self) {
    Value message = ((ImportException *)self)->message;
    return message && is_exact_str(message) ? retain(message) : exception_str(self);
}

static Value import_error_reduce(Value self, const Arg *args) {
    OWNED Value state = state_with_keywords(self, import_error_keywords);
    return state ? exception_reduction(self, exception_arguments_peek(self), state) : FAILURE;
}

static const NativeDef import_error_methods[] = {
    {"__init__(...)", import_error_init},
    {"__reduce__()", import_error_reduce},
    {0},
};

static const MemberDef import_error_members[] = {
    EXCEPTION_MEMBER("msg", ImportException, message, "The message."),
    EXCEPTION_MEMBER("name", ImportException, name, "The name of the module."),
    EXCEPTION_MEMBER("path", ImportException, path, "The module's file."),
    EXCEPTION_MEMBER("name_from", ImportException, name_from, "The name wanted from the module."),
    {0},
};

DEFINE_EXCEPTION(ImportError, Exception, "A module, or a name in it, cannot be imported.",
                 .size = sizeof(ImportException),
                 .references = FIELDS(ImportException, message, name_from), .str = import_error_str,
                 .methods = import_error_methods, .members = import_error_members);

static void *raise_named(Type *type, Value owner, Value name, Value message) {
    if (!message) return NULL;
    NamedException *error = exception_new_steal(type, tuple_from_array_steal(&message, 1));
    if (!error) return NULL;
    error->name = retain_optional(name);
    error->owner = retain_optional(owner);
    return raise_exception_steal(as_value(error));
}

void *raise_attribute_error(Value owner, Value name, const char *format, ...) {
    return raise_named(AttributeError, owner, name, FORMAT_MESSAGE(format));
}

/* An unbound local is spelt correctly, so it has no name for a traceback to find others like. */
void *raise_name_error(Type *type, Value name, const char *format, ...) {
    return raise_named(type, NULL, type == UnboundLocalError ? NULL : name, FORMAT_MESSAGE(format));
}

void *raise_import_error(Type *type, Value name, Value path, const char *format, ...) {
    OWNED Value message = FORMAT_MESSAGE(format);
    if (!message) return NULL;
    ImportException *error = exception_new_steal(type, TUPLE(message));
    if (!error) return NULL;
    error->message = retain(message);
    error->name = retain_optional(name);
    error->path = retain_optional(path);
    return raise_exception_steal(as_value(error));
}
