/* Formatting: the format-spec language, str.format and the % operator. */
#pragma once

#include "pyvm/objects/text/builder.h"

/* The bodies of `{"__format__(format_spec: str, /)", int_format_method}` and its kin. */
Value int_format_method(Value self, const Arg *args);
Value float_format_method(Value self, const Arg *args);
Value complex_format_method(Value self, const Arg *args);
Value str_format_method(Value self, const Arg *args);

/* The bodies of str.format and str.format_map. */
Value str_format_fields(Value self, const Arg *args);
Value str_format_map(Value self, const Arg *args);

/* format(value, spec) for an exact str, or a number that is not an object. */
Value format_builtin(Value value, Value spec);

/* Appends format(value, spec), with no temporary for an exact str, int or float. */
MUST_USE bool builder_append_formatted(Builder *out, Value value, Span spec);

/* `template % arguments`, for a str, bytes or bytearray. */
Value percent_format(Value template, Value arguments);
