/* Binding arguments to the parameters of a Python function. */
#include "pyvm/interp/binding.h"

#include "pyvm/interp/frame_stack.h"
#include "pyvm/objects/api.h"

/* Serves both a call's vector and the entries of a dict, where a name may be NULL. */
typedef struct Keywords {
    const Value *names, *values;
    ssize_t count, stride;
} Keywords;

enum { NOT_A_PARAMETER = -1, SEARCH_FAILED = -2 };

/* Returns how many parameters got a value, or -1. */
static ALWAYS_INLINE int bind_positional(Frame *frame, const Code *code, Value self,
                                         const Value *items, ssize_t count) {
    int bound = 0;
    if (self && code->argument_count) frame->registers[bound++] = retain(take(&self));
    for (; count && bound < code->argument_count; count--)
        frame->registers[bound++] = retain(*items++);
    if (!(code->flags & CO_VARARGS)) return bound;
    Value rest = self ? tuple_new(count + 1) : tuple_from_array(items, count);
    if (!rest) return -1;
    if (self) {
        tuple_items(rest)[0] = retain(self);
        for (ssize_t index = 0; index < count; index++)
            tuple_items(rest)[index + 1] = retain(items[index]);
    }
    frame->registers[code->argument_count + code->keyword_only_count] = rest;
    return bound;
}

static int find_parameter(const Code *code, Value name) {
    const Value *names = tuple_items(code->local_names);
    int end = code->argument_count + code->keyword_only_count;
    for (int index = code->positional_only_count; index < end; index++)
        if (names[index] == name) return index;
    if (as_str(name)->is_interned) return NOT_A_PARAMETER;
    for (int index = code->positional_only_count; index < end; index++) {
        int equal = value_equal(name, names[index]);
        if (equal) return equal < 0 ? SEARCH_FAILED : index;
    }
    return NOT_A_PARAMETER;
}

/* Whether every keyword is plainly one for **kwargs, as when a call is passed on. */
static bool names_no_parameter(const Code *code, const Keywords *keywords) {
    for (ssize_t at = 0; at < keywords->count * keywords->stride; at += keywords->stride) {
        Value name = keywords->names[at];
        if (!name || !as_str(name)->is_interned || find_parameter(code, name) >= 0) return false;
    }
    return true;
}

static Value keywords_as_dict(const Keywords *keywords) {
    return keywords->stride == 1
               ? dict_from_arrays(keywords->names, keywords->values, keywords->count)
               : dict_from_pairs(keywords->names, keywords->count);
}

static bool bind_keywords(Frame *frame, const Code *code, const Keywords *keywords, Value others) {
    for (ssize_t at = 0; at < keywords->count * keywords->stride; at += keywords->stride) {
        Value name = keywords->names[at];
        if (!name) continue;
        int index = find_parameter(code, name);
        if (index == SEARCH_FAILED) return false;
        if (index == NOT_A_PARAMETER) {
            if (!others)
                return raise_unexpected_keyword(frame, name, keywords->names, keywords->count,
                                                keywords->stride);
            if (!dict_set(others, name, keywords->values[at])) return false;
        } else if (frame->registers[index] != UNBOUND) {
            return raise_error(TypeError, "%U() got multiple values for argument '%S'",
                               function_qualified_name_peek(frame->function), name);
        } else {
            frame->registers[index] = retain(keywords->values[at]);
        }
    }
    return true;
}

static bool bind_defaults(Frame *frame, const Code *code, int bound) {
    Value defaults = frame->function->defaults;
    ssize_t required = code->argument_count - (defaults ? tuple_length(defaults) : 0);
    for (int index = bound; index < code->argument_count; index++) {
        if (frame->registers[index] != UNBOUND) continue;
        if (index < required) return raise_missing_arguments(frame, 0, (int)required, "positional");
        frame->registers[index] = retain(tuple_peek(defaults, index - required));
    }
    return true;
}

static bool bind_keyword_defaults(Frame *frame, const Code *code) {
    int end = code->argument_count + code->keyword_only_count;
    bool missing = false;
    for (int index = code->argument_count; index < end; index++) {
        if (frame->registers[index] != UNBOUND) continue;
        Value defaults = frame->function->keyword_defaults;
        Value value =
            defaults ? dict_peek_name(defaults, tuple_peek(code->local_names, index)) : NULL;
        if (value) frame->registers[index] = retain(value);
        missing |= !value;
    }
    return !missing || raise_missing_arguments(frame, code->argument_count, end, "keyword-only");
}

static ALWAYS_INLINE bool bind(Frame *frame, Value self, const Value *items, ssize_t count,
                               const Keywords *keywords) {
    const Code *code = frame->routine->code;
    int bound = bind_positional(frame, code, self, items, count);
    if (bound < 0) return false;
    Value others = NULL;
    bool is_bound = keywords->count == 0;
    if (code->flags & CO_VARKEYWORDS) {
        is_bound = is_bound || names_no_parameter(code, keywords);
        others = keywords->count && is_bound ? keywords_as_dict(keywords) : dict_new();
        if (!others) return false;
        int index = code->argument_count + code->keyword_only_count + !!(code->flags & CO_VARARGS);
        frame->registers[index] = others;
    }
    if (!is_bound && !bind_keywords(frame, code, keywords, others)) return false;
    ssize_t given = count + (self != NULL);
    if (given > bound && !(code->flags & CO_VARARGS)) return raise_too_many_arguments(frame, given);
    return (bound == code->argument_count || bind_defaults(frame, code, bound)) &&
           (!code->keyword_only_count || bind_keyword_defaults(frame, code));
}

static Frame *bound_frame(Value function, Value self, const Value *items, ssize_t count,
                          const Keywords *keywords) {
    Frame *frame = frame_reserve(function);
    if (UNLIKELY(!frame) || LIKELY(bind(frame, self, items, count, keywords))) return frame;
    frame_release_contents(frame);
    frame_pop(frame);
    return NULL;
}

Frame *frame_for_call(Value function, Value self, const Call *call) {
    Keywords keywords = {0};
    if (call->keywords)
        keywords = (Keywords){tuple_items(call->keywords), call->items + call->count,
                              tuple_length(call->keywords), 1};
    return bound_frame(function, self, call->items, call->count, &keywords);
}

Frame *frame_for_unpacked_call(Value function, Value self, Value positional, Value dict) {
    Keywords keywords = {0};
    if (dict && dict_length(dict)) {
        const DictTable *table = as_dict(dict)->table;
        keywords = (Keywords){&table->entries->key, &table->entries->value, table->entry_count, 2};
    }
    return bound_frame(function, self, tuple_items(positional), tuple_length(positional),
                       &keywords);
}
