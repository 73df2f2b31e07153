/* The messages for calls that do not fit a function's parameters. */
#include "pyvm/interp/binding.h"
#include "pyvm/interp/routine.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/attributes/suggestion.h"

static Value name_of(const Frame *frame) {
    return function_qualified_name_peek(frame->function);
}

static Value join(Value separator, Value list, ssize_t count) {
    return str_join_array(separator, as_list(list)->items, count);
}

void *raise_too_many_arguments(const Frame *frame, ssize_t given) {
    const Code *code = frame->routine->code;
    ssize_t most = code->argument_count, by_keyword = 0;
    for (int index = 0; index < code->keyword_only_count; index++)
        by_keyword += frame->registers[most + index] != UNBOUND;
    ssize_t optional = frame->function->defaults ? tuple_length(frame->function->defaults) : 0;
    OWNED Value takes =
        optional ? str_printf("from %zd to %zd positional arguments", most - optional, most)
                 : str_printf("%zd positional argument%s", most, plural(most));
    if (!takes) return NULL;
    if (!by_keyword)
        return raise_error(TypeError, "%U() takes %U but %zd %s given", name_of(frame), takes,
                           given, given == 1 ? "was" : "were");
    return raise_error(TypeError,
                       "%U() takes %U but %zd positional argument%s (and %zd keyword-only "
                       "argument%s) were given",
                       name_of(frame), takes, given, plural(given), by_keyword, plural(by_keyword));
}

void *raise_missing_arguments(const Frame *frame, int first, int end, const char *kind) {
    OWNED Value names = list_new(0);
    if (!names) return NULL;
    for (int index = first; index < end; index++)
        if (frame->registers[index] == UNBOUND &&
            !list_append_steal(names,
                               value_repr(tuple_peek(frame->routine->code->local_names, index))))
            return NULL;
    ssize_t count = list_length(names);
    OWNED Value leading = join(LITERAL(", "), names, count - 1);
    if (!leading) return NULL;
    const char *conjunction = count == 1 ? "" : count == 2 ? " and " : ", and ";
    return raise_error(TypeError, "%U() missing %zd required %s argument%s: %U%s%U", name_of(frame),
                       count, kind, plural(count), leading, conjunction,
                       list_peek(names, count - 1));
}

/* The keywords that name positional-only parameters. */
static Value misplaced_keywords(const Code *code, const Value *names, ssize_t count,
                                ssize_t stride) {
    OWNED Value misplaced = list_new(0);
    for (int index = 0; misplaced && index < code->positional_only_count; index++)
        for (ssize_t at = 0; at < count * stride; at += stride)
            if (names[at] && str_equal(names[at], tuple_peek(code->local_names, index)) &&
                !list_append(misplaced, names[at]))
                return FAILURE;
    return take(&misplaced);
}

void *raise_unexpected_keyword(const Frame *frame, Value keyword, const Value *names, ssize_t count,
                               ssize_t stride) {
    const Code *code = frame->routine->code;
    OWNED Value misplaced = misplaced_keywords(code, names, count, stride);
    if (!misplaced) return NULL;
    if (list_length(misplaced)) {
        OWNED Value listed = join(LITERAL(", "), misplaced, list_length(misplaced));
        if (!listed) return NULL;
        return raise_error(
            TypeError, "%U() got some positional-only arguments passed as keyword arguments: '%U'",
            name_of(frame), listed);
    }
    int first = code->positional_only_count, end = code->argument_count + code->keyword_only_count;
    return raise_unknown_keyword(name_of(frame), keyword, tuple_items(code->local_names) + first,
                                 end - first);
}
