/* The instructions that APPLY runs. Each gets its operands from the deepest to the top of the
 * stack, then its name if it has one, and returns None if it has no result.
 *
 * The verifier does not track types, so an operation checks whatever it relies on. */
#pragma once

#include "pyvm/interp/step.h"

#define OPERATIONS(X)                                                                              \
    /* building.c */                                                                               \
    X(build_dict)                                                                                  \
    X(build_dict_with_keys)                                                                        \
    X(build_set)                                                                                   \
    X(build_slice)                                                                                 \
    X(build_string)                                                                                \
    X(extend_list)                                                                                 \
    X(add_to_set)                                                                                  \
    X(update_set)                                                                                  \
    X(add_to_dict)                                                                                 \
    X(update_dict)                                                                                 \
    X(merge_keywords)                                                                              \
    X(forward_keywords)                                                                            \
    X(get_slice)                                                                                   \
    X(set_slice)                                                                                   \
    X(convert)                                                                                     \
    X(format)                                                                                      \
    X(format_with_spec)                                                                            \
    X(make_function)                                                                               \
    X(set_function_attribute)                                                                      \
    /* names.c */                                                                                  \
    X(delete_attribute)                                                                            \
    X(delete_item)                                                                                 \
    X(delete_cell)                                                                                 \
    X(delete_global)                                                                               \
    X(delete_name)                                                                                 \
    X(load_locals)                                                                                 \
    X(load_build_class)                                                                            \
    X(load_from_mapping_or_cell)                                                                   \
    X(load_from_mapping_or_globals)                                                                \
    X(set_up_annotations)                                                                          \
    X(import_name)                                                                                 \
    X(import_from)                                                                                 \
    /* exceptions.c */                                                                             \
    X(begin_handling)                                                                              \
    X(end_handling)                                                                                \
    X(match_exception)                                                                             \
    X(match_exception_group)                                                                       \
    X(load_exit)                                                                                   \
    X(call_enter)                                                                                  \
    X(call_exit)                                                                                   \
    /* asynchronous.c */                                                                           \
    X(get_awaitable)                                                                               \
    X(get_async_iterator)                                                                          \
    X(get_async_next)                                                                              \
    X(get_delegate)                                                                                \
    X(end_async_for)                                                                               \
    X(end_throw)                                                                                   \
    /* patterns.c */                                                                               \
    X(get_length)                                                                                  \
    X(match_kind)                                                                                  \
    X(match_keys)                                                                                  \
    X(match_class)                                                                                 \
    /* intrinsics.c */                                                                             \
    X(unary_intrinsic)                                                                             \
    X(binary_intrinsic)

#define OPERATION(name)                                                                            \
    Value operation_##name(Frame *frame, const Value *operands, uint32_t argument)

#define X(name) OPERATION(name);
OPERATIONS(X)
#undef X

/* Raises the SystemError for bytecode that gave an instruction the wrong kind of value. */
COLD void *raise_bad_operand(const char *expected, Value found);

/* Globals, then built-ins. Raises NameError. */
Value frame_load_global(Frame *frame, Value name);
/* A mapping, then globals, then built-ins. */
Value frame_load_name(Frame *frame, Value mapping, Value name);
/* Raises the NameError or UnboundLocalError for a variable. */
COLD void *raise_unbound(const Frame *frame, int variable);
/* "f()" or "module.f()", as messages about arguments name a callable. */
Value callable_description(Value callable);
/* The iterator that `yield from` drives, in code with these flags. */
Value delegate_for(Value iterable, int code_flags);
