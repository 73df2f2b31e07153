/* The TypeErrors of a call that does not fit a built-in function's signature. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/attributes/suggestion.h"
#include "pyvm/objects/core/native/binder.h"

static bool is_constructor(const Native *native) {
    return text_is(native_name(native), "__new__") || text_is(native_name(native), "__init__");
}

static Value plain_name(const Invocation *invocation) {
    const Native *native = invocation->native;
    if (native->owner && is_constructor(native)) return str_from(type_short_name(native->owner));
    return str_from_text(native_name(native));
}

static Value dotted_name(const Invocation *invocation) {
    OWNED Value name = plain_name(invocation);
    const Native *native = invocation->native;
    if (!name || is_constructor(native)) return take(&name);
    if (native->owner) return str_printf("%s.%U", type_short_name(native->owner), name);
    if (!invocation->self || !is_module(invocation->self)) return take(&name);
    Value module = dict_peek_name(module_dict_peek(invocation->self), NAME(__name__));
    if (!module || !is_str(module) || str_equal_ascii(module, "builtins")) return take(&name);
    return str_printf("%U.%U", module, name);
}

static bool takes_one_argument(const Native *native) {
    const Signature *signature = native->signature;
    return signature->count == 1 && signature->required_count == 1 && signature->rest_place < 0 &&
           signature->positional_only_count == 1 && !is_constructor(native);
}

static bool refuse_count_without_keywords(const Invocation *invocation, Value name) {
    const Signature *signature = invocation->native->signature;
    ssize_t given = invocation->call->count;
    OWNED Value dotted = dotted_name(invocation);
    if (!dotted) return false;
    if (invocation->call->keywords && signature->keywords_place < 0)
        return raise_error(TypeError, "%U() takes no keyword arguments", dotted);
    if (signature->count == 0 && !is_constructor(invocation->native))
        return raise_error(TypeError, "%U() takes no arguments (%zd given)", dotted, given);
    if (takes_one_argument(invocation->native))
        return raise_error(TypeError, "%U() takes exactly one argument (%zd given)", dotted, given);
    bool too_few = given < signature->required_count;
    bool is_exact = signature->required_count == signature->count && signature->rest_place < 0;
    int bound = too_few ? signature->required_count : signature->count;
    return raise_error(TypeError, "%U expected %s%d argument%s, got %zd", name,
                       is_exact  ? ""
                       : too_few ? "at least "
                                 : "at most ",
                       bound, plural(bound), given);
}

static bool refuse_positional_count(Value name, const char *relation, int bound, ssize_t given) {
    if (bound == 0) return raise_error(TypeError, "%U() takes no positional arguments", name);
    return raise_error(TypeError, "%U() takes %s %d positional argument%s (%zd given)", name,
                       relation, bound, plural(bound), given);
}

bool refuse_argument_count(const Invocation *invocation) {
    const Signature *signature = invocation->native->signature;
    OWNED Value name = plain_name(invocation);
    if (!name) return false;
    if (signature->positional_only_count == signature->count)
        return refuse_count_without_keywords(invocation, name);
    ssize_t given = invocation->call->count;
    ssize_t total = given + call_keyword_count(invocation->call);
    bool is_open = signature->rest_place >= 0;
    if (total > signature->count && !is_open && signature->keywords_place < 0)
        return raise_error(TypeError, "%U() takes at most %d %sargument%s (%zd given)", name,
                           signature->count, given ? "" : "keyword ", plural(signature->count),
                           total);
    int most = signature->positional_count, least = signature->required_count;
    if (given > most && !is_open)
        return refuse_positional_count(name, least < most ? "at most" : "exactly", most, given);
    if (least > signature->positional_only_count) least = signature->positional_only_count;
    return refuse_positional_count(name, least < most || is_open ? "at least" : "exactly", least,
                                   given);
}

bool refuse_missing_argument(const Invocation *invocation, int index) {
    OWNED Value name = plain_name(invocation);
    OWNED Value parameter = str_from_text(invocation->native->signature->parameters[index].name);
    return name && parameter &&
           raise_error(TypeError, "%U() missing required argument '%U' (pos %d)", name, parameter,
                       index + 1);
}

bool refuse_keyword(const Invocation *invocation, Value keyword, int index) {
    OWNED Value name = plain_name(invocation);
    if (!name) return false;
    if (index >= 0)
        return raise_error(TypeError, "argument for %U() given by name ('%U') and position (%d)",
                           name, keyword, index + 1);
    const Signature *signature = invocation->native->signature;
    Value names[MOST_ARGS];
    ssize_t count = 0;
    for (index = signature->positional_only_count; index < signature->count; index++)
        names[count++] = signature->parameters[index].interned_name;
    return raise_unknown_keyword(name, keyword, names, count);
}

static Value argument_label(const Native *native, const Parameter *parameter) {
    int index = (int)(parameter - native->signature->parameters);
    if (takes_one_argument(native)) return str_from("argument");
    if (index < native->signature->positional_only_count)
        return str_printf("argument %d", index + 1);
    OWNED Value name = str_from_text(parameter->name);
    return name ? str_printf("argument '%U'", name) : FAILURE;
}

bool refuse_argument_type(const Invocation *invocation, const Parameter *parameter,
                          const char *expected, Value value) {
    OWNED Value name = plain_name(invocation);
    OWNED Value label = argument_label(invocation->native, parameter);
    return name && label &&
           raise_error(TypeError, "%U() %U must be %s%s, not %s", name, label, expected,
                       parameter->accepts_none ? " or None" : "", argument_type_name(value));
}
