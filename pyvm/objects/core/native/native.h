/* How built-in functions, methods and attributes are declared.
 *
 * A function is declared once, by a Python signature whose annotations name converters:
 *
 *     {"pop(index: index = -1, /)", list_pop, "Remove the item at index and return it."}
 *
 * Binding, the wording of TypeErrors, __doc__ and __text_signature__ all come from that entry. The
 * body gets one converted `Arg` for each parameter, in order. `self` is not listed: it is the
 * instance (already checked to be of the type), the class (for NATIVE_CLASS_METHOD and __new__),
 * or the module. The signature is parsed at the first call.
 *
 *   annotation   field of Arg   accepts
 *   (none)       value          anything
 *   str, bytes, int, tuple, list, dict, type
 *                value          an instance of that type
 *   index        integer        __index__, within ssize_t
 *   bound        integer        __index__, clipped to ssize_t, as in a slice
 *   int32        integer        __index__, within a C int
 *   fd           integer        an int, or an object with fileno()
 *   bool         truth          anything, by its truth
 *   float        real           __float__ or __index__
 *   text         text           a str, as UTF-8 without NUL
 *   path         text           str, bytes or os.PathLike, in the file system's encoding
 *   buffer       view           a contiguous bytes-like object; released after the call
 *   writable     view           the same, and writable
 *   *name        rest           the other positional arguments, as a Call without keywords
 *   **name       value          a dict, or NULL if there are no other keywords
 *
 * A default is None, True, False, (), a number, 'text' or b'bytes'. The default `?` marks an
 * argument that may be absent, and gives a zero Arg (NULL). `converter?` also accepts None, and
 * gives a zero Arg for it. Where the default is None and the converter is numeric, write what the
 * body should see after it: `end: bound = None -> MAX`. With `-> ?` the default is
 * only shown, and the argument is absent.
 *
 * The signature `name(...)` leaves the arguments unbound: `args[0].rest` is the whole Call.
 * Parameters after the dots, as in `call(... obj, /, *args)`, are only what `inspect` shows. */
#pragma once

#include "pyvm/objects/core/call.h"

typedef struct BufferView BufferView;

typedef union Arg {
    Value value;
    int64_t integer;
    double real;
    bool truth;
    const char *text;
    const BufferView *view;
    const Call *rest;
} Arg;

typedef Value (*NativeBody)(Value self, const Arg *args);

typedef enum {
    NATIVE_CLASS_METHOD = 1 << 0,
    NATIVE_STATIC_METHOD = 1 << 1,
} NativeFlag;

/* Tables of these end with an empty entry. A type's constructors are its entries `__new__` and
 * `__init__` (which returns None); without a `__new__` of its own or of a base other than object,
 * Python code cannot instantiate a built-in type. */
typedef struct NativeDef {
    const char *signature;
    NativeBody body;
    const char *doc;
    unsigned flags;
} NativeDef;

/* A computed attribute. `set` may be NULL; it gets a NULL value for `del`. */
typedef struct PropertyDef {
    const char *name;
    Value (*get)(Value self);
    bool (*set)(Value self, Value value);
    const char *doc;
} PropertyDef;

typedef enum {
    MEMBER_VALUE,          /* NULL reads as None */
    MEMBER_REQUIRED_VALUE, /* NULL raises AttributeError */
    MEMBER_INDEX,          /* ssize_t */
    MEMBER_INT,
    MEMBER_BOOL,
    MEMBER_DOUBLE,
} MemberKind;

/* An attribute that is a field of the object's struct. */
typedef struct MemberDef {
    const char *name;
    size_t offset;
    MemberKind kind;
    bool writable;
    const char *doc;
} MemberDef;

/* The __new__ of a type whose __init__ does the work: it gives a zeroed instance. */
Value create_empty_instance(Value type, const Arg *args);
#define EMPTY_NEW_METHOD                                                                           \
    { "__new__(...)", create_empty_instance }

/* The entry that lets a built-in container be subscripted, as in `list[int]`. */
Value generic_class_getitem(Value type, const Arg *args);
#define CLASS_GETITEM_METHOD                                                                       \
    {                                                                                              \
        "__class_getitem__(object, /)", generic_class_getitem,                                     \
            "Return an alias of the class with type arguments.", NATIVE_CLASS_METHOD               \
    }

/* A built-in function bound to `self`, which may be NULL. The definition must be static. */
Value native_function_new(const NativeDef *definition, Value self);
