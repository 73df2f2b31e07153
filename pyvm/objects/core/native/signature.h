/* The parsed form of a built-in function's signature; native.h gives the notation. */
#pragma once

#include "lib/base/text.h"
#include "pyvm/objects/core/type.h"

/* Those from PATH on hold something until the call ends. */
#define CONVERTERS(X)                                                                              \
    X(ANY, "")                                                                                     \
    X(STR, "str")                                                                                  \
    X(BYTES, "bytes")                                                                              \
    X(INT, "int")                                                                                  \
    X(TUPLE, "tuple")                                                                              \
    X(LIST, "list")                                                                                \
    X(DICT, "dict")                                                                                \
    X(TYPE, "type")                                                                                \
    X(INDEX, "index")                                                                              \
    X(BOUND, "bound")                                                                              \
    X(INT32, "int32")                                                                              \
    X(FD, "fd")                                                                                    \
    X(BOOL, "bool")                                                                                \
    X(FLOAT, "float")                                                                              \
    X(TEXT, "text")                                                                                \
    X(PATH, "path")                                                                                \
    X(BUFFER, "buffer")                                                                            \
    X(WRITABLE, "writable")

typedef enum {
#define X(constant, annotation) CONVERTER_##constant,
    CONVERTERS(X)
#undef X
} Converter;

/* The most Args that a body can have. */
enum { MOST_ARGS = 32 };
/* The most that it can have for the binder's quick path. */
enum { QUICK_ARGS = 6 };

typedef struct Parameter {
    Arg fallback;  /* what the body sees when the argument is absent */
    Arg for_none;  /* and when it is None, if `accepts_none` */
    uint32_t kind; /* for the converters from STR to TYPE, the TYPE_IS_ flag that they ask for */
    uint8_t converter;
    uint8_t place; /* among the body's Args */
    bool is_optional, accepts_none;
    Text name, default_text;
    Value interned_name; /* NULL until a call has keywords */
} Parameter;

typedef struct Signature {
    /* Of `parameters`, which leave out *rest and **keywords: all, those that can be given by
     * position, those that can only be, and the first ones, which must be. */
    int count, positional_count, positional_only_count, required_count;
    int rest_place, keywords_place; /* among the body's Args, or -1 */
    uint32_t required;              /* a bit for each parameter that has no default */
    Text rest_name, keywords_name;
    bool is_unbound; /* (...) */
    bool is_opaque;  /* and no parameters are shown after the dots */
    bool is_simple;  /* a call with enough positional arguments needs nothing but converters */
    bool converts_nothing; /* each positional parameter takes any value as it is */
    /* The quick path serves calls with `required_count` arguments, or fewer than this many more. */
    unsigned quick_range;
    Arg quick_fallbacks[QUICK_ARGS];
    Parameter parameters[];
} Signature;

/* The result is never freed. Raises SystemError for a malformed signature. */
Signature *signature_parse(const char *text);
/* __text_signature__. `receiver` is "$self", "$type", "$module" or NULL. */
Value signature_show(const Signature *signature, const char *receiver);
const char *converter_annotation(Converter converter);
