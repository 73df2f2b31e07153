/* _contextvars. A context's values are in a trie that its copies share. So copying a context, which
 * each task and callback does, is one small allocation. Views and iterators are of a snapshot. */
#include "pyvm/modules/concurrency/contextvars.h"

#include "pyvm/modules/concurrency/trie.h"
#include "pyvm/objects/api.h"

typedef struct Context {
    Object header;
    Value values; /* a trie */
    bool is_entered;
} Context;

typedef struct Variable {
    TrieKey key;
    Value name, fallback;
} Variable;

typedef struct Token {
    Object header;
    Value context, variable, old_value;
    bool is_used;
} Token;

extern Type context_variable_type, context_token_type, missing_value_type;

static Object missing_value = STATIC_OBJECT(&missing_value_type);

static Context *as_context(Value value) {
    return (Context *)value;
}

static Value context_new(Value values) {
    Context *context = object_new(&context_type);
    if (context) context->values = retain_optional(values);
    return as_value(context);
}

static Context *current_context_peek(void) {
    if (!current_thread->context) current_thread->context = context_new(NULL);
    return as_context(current_thread->context);
}

Value context_copy_current(void) {
    const Context *context = current_context_peek();
    return context ? context_new(context->values) : FAILURE;
}

Value context_run(Value context, Value callable, const Call *call) {
    if (as_context(context)->is_entered)
        return raise_error(RuntimeError, "cannot enter context: %R is already entered", context);
    Value outer = current_thread->context;
    current_thread->context = retain(context);
    as_context(context)->is_entered = true;
    Value result = value_call(callable, call);
    as_context(context)->is_entered = false;
    replace_steal(&current_thread->context, outer);
    return result;
}

static Value context_create(Value type, const Arg *args) {
    if (args[0].rest->count > 0 || args[0].rest->keywords)
        return raise_error(TypeError, "Context() does not accept any arguments");
    return context_new(NULL);
}

static bool check_key(Value key) {
    return has_type(key, &context_variable_type) ||
           raise_error(TypeError, "a ContextVar key was expected, got %R", key);
}

static Value context_get_item(Value self, Value key) {
    if (!check_key(key)) return FAILURE;
    Value value = trie_peek(as_context(self)->values, key);
    return value ? retain(value) : raise_with(KeyError, key);
}

static int context_contains(Value self, Value key) {
    return check_key(key) ? trie_peek(as_context(self)->values, key) != NULL : -1;
}

static ssize_t context_length(Value self) {
    return trie_length(as_context(self)->values);
}

static Value context_iter(Value self) {
    OWNED Value snapshot = trie_to_dict(as_context(self)->values);
    return snapshot ? value_iter(snapshot) : FAILURE;
}

static Value context_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &context_type) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    OWNED Value left = trie_to_dict(as_context(self)->values);
    OWNED Value right = left ? trie_to_dict(as_context(other)->values) : FAILURE;
    return right ? value_compare(left, right, relation) : FAILURE;
}

static Value context_get(Value self, const Arg *args) {
    if (!check_key(args[0].value)) return FAILURE;
    Value value = trie_peek(as_context(self)->values, args[0].value);
    return retain(value ? value : args[1].value);
}

static Value context_view(Value self, Value kind) {
    OWNED Value snapshot = trie_to_dict(as_context(self)->values);
    return snapshot ? value_call_method(snapshot, kind, NO_ARGUMENTS) : FAILURE;
}

static Value context_keys(Value self, const Arg *args) {
    return context_view(self, NAME(keys));
}

static Value context_values(Value self, const Arg *args) {
    return context_view(self, NAME(values));
}

static Value context_items(Value self, const Arg *args) {
    return context_view(self, NAME(items));
}

static Value context_copy(Value self, const Arg *args) {
    return context_new(as_context(self)->values);
}

static Value context_run_method(Value self, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count == 0)
        return raise_error(TypeError, "run() missing 1 required positional argument");
    return context_run(self, call->items[0], ARGUMENTS_AFTER_FIRST(call));
}

static const NativeDef context_methods[] = {
    {"__new__(...)", context_create},
    {"get(key, default=None, /)", context_get, "Return a variable's value here, or the default."},
    {"keys()", context_keys, "Return the variables that have a value here."},
    {"values()", context_values, "Return the values of the variables."},
    {"items()", context_items, "Return each variable with its value."},
    {"copy()", context_copy, "Return a shallow copy."},
    {"run(...)", context_run_method, "Call a function with this as the current context."},
    {0},
};

DEFINE_TYPE(context_type) = {
    TYPE_HEADER("_contextvars.Context"),
    .doc = "A mapping from context variables to their values.",
    .flags = TYPE_WEAKREFS | TYPE_KEYED,
    .size = sizeof(Context),
    .references = FIELDS(Context, values, values),
    .compare = context_compare,
    .iter = context_iter,
    .length = context_length,
    .get_item = context_get_item,
    .contains = context_contains,
    .methods = context_methods,
};

Value context_variable_new(Value name) {
    static uint64_t next_serial;
    Variable *variable = object_new(&context_variable_type);
    if (!variable) return FAILURE;
    variable->key.serial = next_serial++;
    variable->name = retain(name);
    return as_value(variable);
}

Value context_variable_peek(Value variable) {
    const Context *context = as_context(current_thread->context);
    return context ? trie_peek(context->values, variable) : NULL;
}

bool context_variable_store(Value variable, Value value) {
    Context *context = current_context_peek();
    return context && trie_store(&context->values, variable, value);
}

static Value variable_create(Value type, const Arg *args) {
    if (!is_str(args[0].value))
        return raise_error(TypeError, "context variable name must be a str");
    if (value_hash(args[0].value) == -1) return FAILURE;
    Value variable = context_variable_new(args[0].value);
    if (variable) ((Variable *)variable)->fallback = retain_optional(args[1].value);
    return variable;
}

static Value variable_repr(Value self) {
    const Variable *variable = (Variable *)self;
    if (!variable->fallback) return str_printf("<ContextVar name=%R at %p>", variable->name, self);
    return str_printf("<ContextVar name=%R default=%R at %p>", variable->name, variable->fallback,
                      self);
}

static Value variable_get(Value self, const Arg *args) {
    Value value = context_variable_peek(self);
    if (!value) value = args[0].value ? args[0].value : ((Variable *)self)->fallback;
    return value ? retain(value) : raise_with(LookupError, self);
}

static Value variable_set(Value self, const Arg *args) {
    Context *context = current_context_peek();
    OWNED Token *token = context ? object_new(&context_token_type) : NULL;
    if (!token) return FAILURE;
    token->context = retain_object(context);
    token->variable = retain(self);
    token->old_value = retain_optional(context_variable_peek(self));
    return trie_store(&context->values, self, args[0].value) ? as_value(take(&token)) : FAILURE;
}

static Value variable_reset(Value self, const Arg *args) {
    if (!has_type(args[0].value, &context_token_type))
        return raise_error(TypeError, "expected an instance of Token, got %R", args[0].value);
    Token *token = (Token *)args[0].value;
    if (token->is_used) return raise_error(RuntimeError, "%R has already been used once", token);
    if (token->variable != self)
        return raise_error(ValueError, "%R was created by a different ContextVar", token);
    if (token->context != current_thread->context)
        return raise_error(ValueError, "%R was created in a different Context", token);
    token->is_used = true;
    if (!token->old_value && !context_variable_peek(self)) return raise_with(LookupError, self);
    return none_or_failure(context_variable_store(self, token->old_value));
}

static const NativeDef variable_methods[] = {
    {"__new__(name, /, *, default=?)", variable_create},
    {"get(default=?, /)", variable_get, "Return the value in the current context, or a default."},
    {"set(value, /)", variable_set,
     "Set the value in the current context, and return a token to undo that."},
    {"reset(token, /)", variable_reset, "Undo the set() that gave the token."},
    CLASS_GETITEM_METHOD,
    {0},
};

static const MemberDef variable_members[] = {
    {"name", offsetof(Variable, name)},
    {0},
};

DEFINE_TYPE(context_variable_type) = {
    TYPE_HEADER("_contextvars.ContextVar"),
    .doc = "A variable with a value of its own in each context.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(Variable),
    .references = FIELDS(Variable, name, fallback),
    .repr = variable_repr,
    .methods = variable_methods,
    .members = variable_members,
};

static Value token_create(Value type, const Arg *args) {
    return raise_error(RuntimeError, "Tokens can only be created by ContextVars");
}

static Value token_repr(Value self) {
    const Token *token = (Token *)self;
    return str_printf("<Token%s var=%R at %p>", token->is_used ? " used" : "", token->variable,
                      self);
}

static Value token_old_value(Value self) {
    Value value = ((Token *)self)->old_value;
    return retain(value ? value : as_value(&missing_value));
}

static bool add_token_constants(Value dict) {
    return dict_set(dict, NAME(MISSING), as_value(&missing_value));
}

static const NativeDef token_methods[] = {
    {"__new__(...)", token_create},
    CLASS_GETITEM_METHOD,
    {0},
};

static const PropertyDef token_properties[] = {
    {"old_value", token_old_value},
    {0},
};

static const MemberDef token_members[] = {
    {"var", offsetof(Token, variable)},
    {0},
};

DEFINE_TYPE(context_token_type) = {
    TYPE_HEADER("_contextvars.Token"),
    .doc = "What ContextVar.reset() needs to undo a set().",
    .flags = TYPE_COLLECTED | TYPE_UNHASHABLE,
    .size = sizeof(Token),
    .references = FIELDS(Token, context, old_value),
    .repr = token_repr,
    .methods = token_methods,
    .properties = token_properties,
    .members = token_members,
    .add_constants = add_token_constants,
};

static Value missing_repr(Value self) {
    return str_from("<Token.MISSING>");
}

DEFINE_TYPE(missing_value_type) = {
    TYPE_HEADER("Token.MISSING"),
    .repr = missing_repr,
};

static Value copy_context(Value module, const Arg *args) {
    return context_copy_current();
}

static const NativeDef functions[] = {
    {"copy_context()", copy_context, "Return a copy of the current context."},
    {0},
};

static Type *const types[] = {&context_type, &context_variable_type, &context_token_type, NULL};

DEFINE_MODULE(contextvars) = {
    .name = "_contextvars",
    .doc = "Variables that have a value for each task or thread.",
    .functions = functions,
    .types = types,
};
