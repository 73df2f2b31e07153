/* itertools: the module, and the steps that its iterators share. */
#include "pyvm/modules/data/itertools/itertools.h"

void *tool_new(Value type, Value iterable) {
    OWNED Value iterator = value_iter(iterable);
    Object *tool = iterator ? object_new(as_type(type)) : NULL;
    if (tool) *(Value *)(tool + 1) = take(&iterator);
    return tool;
}

bool tool_warn_of_pickling(void) {
    return warn(
        DeprecationWarning, 1,
        "Pickle, copy, and deepcopy support will be removed from itertools in Python 3.14.");
}

Value tool_reduce(Value self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED Value rest = value_vbuild(format, arguments);
    va_end(arguments);
    if (!rest || !tool_warn_of_pickling()) return FAILURE;
    Value type = as_value(type_of(self));
    bool has_state = strchr(format, ')')[1] != '\0';
    return has_state ? TUPLE(type, tuple_peek(rest, 0), tuple_peek(rest, 1)) : TUPLE(type, rest);
}

bool tool_check_state(Value state, ssize_t fewest, ssize_t most) {
    if (!tool_warn_of_pickling()) return false;
    if (!is_tuple(state)) return raise_error(TypeError, "state is not a tuple");
    return (tuple_length(state) >= fewest && tuple_length(state) <= most) ||
           raise_error(TypeError, "state has the wrong length");
}

bool tool_check_iterator(Value value) {
    return value_is_iterator(value) || raise_error(TypeError, "Arguments must be iterators.");
}

static const NativeDef functions[] = {
    {"tee(iterable, n: index = 2, /)", itertools_tee,
     "Return n iterators that each yield all of an iterable's items."},
    {0},
};

#define X(name) &name##_tool_type,
static Type *const types[] = {TOOLS(X) NULL};
#undef X

DEFINE_MODULE(itertools) = {
    .name = "itertools",
    .doc = "Iterators that count, select from, combine and regroup other iterables.",
    .functions = functions,
    .types = types,
};
