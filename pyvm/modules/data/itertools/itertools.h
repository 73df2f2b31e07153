/* What the files of the itertools module share. */
#pragma once

#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"
#include "pyvm/objects/containers/walk.h"

/* clang-format off */
#define TOOLS(X) \
    X(count) X(repeat) X(cycle) X(takewhile) X(dropwhile) X(filterfalse) X(compress) X(islice) \
    X(starmap) X(accumulate) X(chain) X(zip_longest) X(pairwise) X(batched) X(groupby) X(group) \
    X(product) X(permutations) X(combinations) X(combinations_with_replacement) X(tee) X(tee_block)
/* clang-format on */

#define X(name) extern Type name##_tool_type;
TOOLS(X)
#undef X

/* Defines itertools.NAME from `NAME_next` and `NAME_methods`, and any further slots. */
#define DEFINE_TOOL(name, Struct, first, last, ...)                                                \
    DEFINE_TYPE(name##_tool_type) = {                                                              \
        TYPE_HEADER("itertools." #name),     ITERATOR_LAYOUT(Struct, first, last),                 \
        .flags = TYPE_BASE | TYPE_COLLECTED, .next = name##_next,                                  \
        .methods = name##_methods,           __VA_ARGS__}

/* An instance of a struct whose first field is an iterator, here over `iterable`. */
void *tool_new(Value type, Value iterable);

/* Copying and pickling these iterators is deprecated, so both of these warn. */

/* The result of __reduce__. The format, that of `value_build`, is for what follows the class. */
Value tool_reduce(Value self, const char *format, ...);
/* Checks that the argument of __setstate__ is a tuple of a fitting length. */
MUST_USE bool tool_check_state(Value state, ssize_t fewest, ssize_t most);
MUST_USE bool tool_warn_of_pickling(void);
/* Checks that a part of a state is an iterator. */
MUST_USE bool tool_check_iterator(Value value);

Value itertools_tee(Value module, const Arg *args);
