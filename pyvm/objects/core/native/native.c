/* Binds a call to a built-in function's parameters. There are four paths, cheapest first: the
 * argument vector as it is; a few positional arguments of the commonest kinds; any arguments that
 * convert without running code; and the general one, which also reports mistakes. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/native/binder.h"

Text native_name(const Native *native) {
    const char *signature = native->definition->signature;
    return (Text){signature, strcspn(signature, "(")};
}

static bool has_fixed_parameters(const Signature *signature) {
    return signature->is_simple && signature->rest_place < 0 && signature->keywords_place < 0;
}

static bool converts_nothing(const Signature *signature) {
    for (int index = 0; index < signature->positional_count; index++) {
        const Parameter *parameter = &signature->parameters[index];
        if (parameter->converter != CONVERTER_ANY || parameter->accepts_none) return false;
    }
    return true;
}

Signature *native_signature(Native *native) {
    if (native->signature) return native->signature;
    Signature *signature = signature_parse(native->definition->signature);
    if (!signature) return NULL;
    signature->converts_nothing = converts_nothing(signature);
    if (has_fixed_parameters(signature) && signature->converts_nothing &&
        signature->positional_count == signature->count)
        native->direct_count = signature->count;
    if (has_fixed_parameters(signature) && signature->count <= QUICK_ARGS) {
        signature->quick_range =
            (unsigned)(signature->positional_count - signature->required_count + 1);
        for (int index = 0; index < signature->count; index++)
            signature->quick_fallbacks[index] = signature->parameters[index].fallback;
    }
    return native->signature = signature;
}

/* False, with nothing raised, if it takes `convert_argument`. */
static ALWAYS_INLINE bool convert_quickly(const Parameter *parameter, Value value, Arg *arg) {
    Converter converter = parameter->converter;
    if (converter == CONVERTER_ANY ? value != NONE || !parameter->accepts_none
                                   : has_type_flag(value, parameter->kind))
        arg->value = value;
    else if (is_small_int(value) && (converter == CONVERTER_INDEX || converter == CONVERTER_BOUND))
        arg->integer = small_int_value(value);
    else if (converter == CONVERTER_FLOAT && is_small_float(value))
        arg->real = small_float_value(value);
    else if (converter == CONVERTER_BOOL && is_bool(value))
        arg->integer = value == TRUE;
    else
        return false;
    return true;
}

/* The same for further kinds. Bytes are lent through `view`, since the caller holds them. */
static ALWAYS_INLINE bool convert_plainly(const Parameter *parameter, Value value, Arg *arg,
                                          BufferView *view) {
    if (value == NONE && parameter->accepts_none) {
        *arg = parameter->for_none;
        return true;
    }
    if (convert_quickly(parameter, value, arg)) return true;
    int64_t number = small_int_value(value);
    switch (parameter->converter) {
    case CONVERTER_INDEX: return is_int(value) && int_fits_int64(value, &arg->integer);
    case CONVERTER_INT32:
        arg->integer = number;
        return is_small_int(value) && number == (int32_t)number;
    case CONVERTER_FD:
        arg->integer = number;
        return is_small_int(value) && (uint64_t)number <= INT32_MAX;
    case CONVERTER_BOOL: arg->integer = number != 0; return is_small_int(value);
    case CONVERTER_FLOAT: arg->real = (double)number; return is_small_int(value);
    case CONVERTER_TEXT:
        if (!is_exact_str(value) || !as_str(value)->is_ascii) return false;
        arg->text = (const char *)as_str(value)->data;
        return strlen(arg->text) == (size_t)str_length(value);
    case CONVERTER_BUFFER:
        if (!has_type(value, &bytes_type) || view->owner) return false;
        *view = (BufferView){as_bytes(value)->data, as_bytes(value)->length, value,
                             .item_size = 1,        .read_only = true,       .dimensions = 1};
        arg->view = view;
        return true;
    default: return false;
    }
}

static ALWAYS_INLINE Call extra_arguments(const Signature *signature, const Call *call) {
    if (call->count <= signature->positional_count) return (Call){call->items + call->count, 0};
    return (Call){call->items + signature->positional_count,
                  call->count - signature->positional_count};
}

static ALWAYS_INLINE bool takes_as_many(const Signature *signature, const Call *call) {
    return call->count <= signature->positional_count || signature->rest_place >= 0;
}

/* Matches keywords by their addresses. `given` has a bit for each parameter that has an argument.
 */
static ALWAYS_INLINE bool bind_keywords_plainly(const Signature *signature, const Call *call,
                                                uint32_t *given, Arg *args, BufferView *view) {
    for (ssize_t position = 0; position < tuple_length(call->keywords); position++) {
        int index = signature->positional_only_count;
        while (index < signature->count &&
               signature->parameters[index].interned_name != tuple_peek(call->keywords, position))
            index++;
        const Parameter *parameter = &signature->parameters[index];
        if (index == signature->count || *given >> index & 1 ||
            !convert_plainly(parameter, call->items[call->count + position],
                             &args[parameter->place], view))
            return false;
        *given |= 1U << index;
    }
    return true;
}

/* False, with nothing raised or run, if the call needs the general path. */
static ALWAYS_INLINE bool bind_plainly(const Signature *signature, const Call *call, ssize_t count,
                                       Arg *args, BufferView *view) {
    const Parameter *parameters = signature->parameters;
    for (ssize_t index = 0; index < count; index++)
        if (!convert_plainly(&parameters[index], call->items[index], &args[index], view))
            return false;
    for (ssize_t index = count; index < signature->count; index++)
        args[parameters[index].place] = parameters[index].fallback;
    uint32_t given = (1U << count) - 1;
    if (call->keywords && !bind_keywords_plainly(signature, call, &given, args, view)) return false;
    return !(signature->required & ~given);
}

/* -1 if there is none, or on failure. */
static int find_parameter(Signature *signature, Value keyword) {
    for (int index = signature->positional_only_count; index < signature->count; index++)
        if (signature->parameters[index].interned_name == keyword) return index;
    for (int index = signature->positional_only_count; index < signature->count; index++) {
        Parameter *parameter = &signature->parameters[index];
        if (!parameter->interned_name) parameter->interned_name = str_intern_text(parameter->name);
        if (!parameter->interned_name) return -1;
        if (str_equal(parameter->interned_name, keyword)) return index;
    }
    return -1;
}

static bool check_required(const Invocation *invocation, const Value *given) {
    const Signature *signature = invocation->native->signature;
    for (int index = 0; index < signature->count; index++)
        if (!given[index] && !signature->parameters[index].is_optional)
            return refuse_missing_argument(invocation, index);
    return true;
}

/* Puts each argument, or NULL, at its parameter's index, and other keywords in `*others`. A missing
 * argument is reported before a wrong keyword. */
static bool match_arguments(const Invocation *invocation, Value *given, Value *others) {
    Signature *signature = invocation->native->signature;
    const Call *call = invocation->call;
    for (int index = 0; index < signature->count; index++)
        given[index] =
            index < call->count && index < signature->positional_count ? call->items[index] : NULL;
    Value wrong = NULL;
    int wrong_index = -1;
    for (ssize_t position = 0; position < call_keyword_count(call); position++) {
        Value keyword = tuple_peek(call->keywords, position);
        Value value = call->items[call->count + position];
        int index = find_parameter(signature, keyword);
        if (index >= 0 && !given[index]) {
            given[index] = value;
        } else if (error_pending()) {
            return false;
        } else if (index < 0 && signature->keywords_place >= 0) {
            if (!*others && !(*others = dict_new())) return false;
            if (!dict_set(*others, keyword, value)) return false;
        } else if (!wrong || (index >= 0 && wrong_index < 0)) {
            wrong = keyword;
            wrong_index = index;
        }
    }
    if (!check_required(invocation, given)) return false;
    return !wrong || refuse_keyword(invocation, wrong, wrong_index);
}

static Value convert_and_run(const Invocation *invocation, const Value *given, Arg *args) {
    const Signature *signature = invocation->native->signature;
    BufferView held[signature->count + 1];
    BufferView *next_held = held;
    bool converted = true;
    for (int index = 0; converted && index < signature->count; index++) {
        const Parameter *parameter = &signature->parameters[index];
        Arg *arg = &args[parameter->place];
        if (!given[index]) {
            *arg = parameter->fallback;
            continue;
        }
        BufferView *view = parameter->converter >= CONVERTER_PATH ? next_held++ : NULL;
        if (view) view->owner = NULL;
        converted = convert_quickly(parameter, given[index], arg) ||
                    convert_argument(invocation, parameter, given[index], arg, view);
    }
    Value result = converted ? invocation->native->body(invocation->self, args) : FAILURE;
    while (next_held > held)
        if ((--next_held)->owner) view_release(next_held);
    return result;
}

static bool count_is_possible(const Signature *signature, const Call *call) {
    if (!takes_as_many(signature, call)) return false;
    if (call->count < signature->required_count && call->count < signature->positional_only_count)
        return false;
    if (!call->keywords || signature->keywords_place >= 0) return true;
    if (signature->positional_only_count == signature->count) return false;
    return signature->rest_place >= 0 || call->count + call_keyword_count(call) <= signature->count;
}

static NOINLINE Value call_unbound(const Native *native, Value self, const Call *call) {
    return native->body(self, &(Arg){.rest = call});
}

/* A __new__ that takes no keywords leaves them to a subclass's own __init__, and the reverse. */
static bool keywords_are_for_subclass(const Native *native, Value self) {
    const Signature *signature = native->signature;
    if (signature->positional_only_count < signature->count || signature->keywords_place >= 0)
        return false;
    bool is_new = text_is(native_name(native), "__new__");
    if (!native->owner || (!is_new && !text_is(native_name(native), "__init__"))) return false;
    Value other = is_new ? NAME(__init__) : NAME(__new__);
    Type *type = is_new ? as_type(self) : type_of(self);
    return type_overrides(type, native->owner, other);
}

static NOINLINE Value call_in_general(Native *native, Value self, const Call *call) {
    const Signature *signature = native_signature(native);
    if (!signature) return FAILURE;
    if (signature->is_unbound) return call_unbound(native, self, call);
    if (call->keywords && keywords_are_for_subclass(native, self))
        return call_in_general(native, self, &(Call){call->items, call->count});
    Invocation invocation = {native, self, call};
    if (!count_is_possible(signature, call)) {
        refuse_argument_count(&invocation);
        return FAILURE;
    }
    Value given[MOST_ARGS];
    OWNED Value others = NULL;
    if (!match_arguments(&invocation, given, &others)) return FAILURE;
    Arg args[MOST_ARGS];
    Call rest = extra_arguments(signature, call);
    if (signature->rest_place >= 0) args[signature->rest_place].rest = &rest;
    if (signature->keywords_place >= 0) args[signature->keywords_place].value = others;
    return convert_and_run(&invocation, given, args);
}

static NOINLINE Value call_with_binding(Native *native, Value self, const Call *call) {
    const Signature *signature = native->signature;
    Arg args[MOST_ARGS];
    BufferView view;
    view.owner = NULL;
    Call rest = extra_arguments(signature, call);
    if (!takes_as_many(signature, call) ||
        !bind_plainly(signature, call, call->count - rest.count, args, &view))
        return call_in_general(native, self, call);
    if (signature->rest_place >= 0) args[signature->rest_place].rest = &rest;
    if (signature->keywords_place >= 0) args[signature->keywords_place].value = NULL;
    return native->body(self, args);
}

Value native_call(Native *native, Value self, const Call *call) {
    const Signature *signature = native->signature;
    if (UNLIKELY(!signature)) return call_in_general(native, self, call);
    if (!call->keywords &&
        (size_t)(call->count - signature->required_count) < signature->quick_range) {
        if (call->count == native->direct_count)
            return native->body(self, (const Arg *)call->items);
        Arg args[QUICK_ARGS];
        memcpy(args, signature->quick_fallbacks, sizeof args);
        if (signature->converts_nothing && call->count <= 2) {
            if (call->count > 0) args[0].value = call->items[0];
            if (call->count > 1) args[1].value = call->items[1];
            return native->body(self, args);
        }
        ssize_t index = 0;
        while (index < call->count &&
               convert_quickly(&signature->parameters[index], call->items[index], &args[index]))
            index++;
        if (LIKELY(index == call->count)) return native->body(self, args);
    }
    return signature->is_unbound ? call_unbound(native, self, call)
                                 : call_with_binding(native, self, call);
}
