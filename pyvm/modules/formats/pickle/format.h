/* The pickle format, and what the writer and the reader share. */
#pragma once

#include "pyvm/objects/api.h"

enum { DEFAULT_PROTOCOL = 4, HIGHEST_PROTOCOL = 5 };

/* Named as pickletools shows them. */
typedef enum {
    PICKLE_MARK = '(',
    PICKLE_STOP = '.',
    PICKLE_POP = '0',
    PICKLE_POP_MARK = '1',
    PICKLE_DUP = '2',
    PICKLE_FLOAT = 'F',
    PICKLE_INT = 'I',
    PICKLE_BININT = 'J',
    PICKLE_BININT1 = 'K',
    PICKLE_LONG = 'L',
    PICKLE_BININT2 = 'M',
    PICKLE_NONE = 'N',
    PICKLE_PERSID = 'P',
    PICKLE_BINPERSID = 'Q',
    PICKLE_REDUCE = 'R',
    PICKLE_STRING = 'S',
    PICKLE_BINSTRING = 'T',
    PICKLE_SHORT_BINSTRING = 'U',
    PICKLE_UNICODE = 'V',
    PICKLE_BINUNICODE = 'X',
    PICKLE_APPEND = 'a',
    PICKLE_BUILD = 'b',
    PICKLE_GLOBAL = 'c',
    PICKLE_DICT = 'd',
    PICKLE_EMPTY_DICT = '}',
    PICKLE_APPENDS = 'e',
    PICKLE_GET = 'g',
    PICKLE_BINGET = 'h',
    PICKLE_INST = 'i',
    PICKLE_LONG_BINGET = 'j',
    PICKLE_LIST = 'l',
    PICKLE_EMPTY_LIST = ']',
    PICKLE_OBJ = 'o',
    PICKLE_PUT = 'p',
    PICKLE_BINPUT = 'q',
    PICKLE_LONG_BINPUT = 'r',
    PICKLE_SETITEM = 's',
    PICKLE_TUPLE = 't',
    PICKLE_EMPTY_TUPLE = ')',
    PICKLE_SETITEMS = 'u',
    PICKLE_BINFLOAT = 'G',
    /* Protocol 2. */
    PICKLE_PROTO = 0x80,
    PICKLE_NEWOBJ,
    PICKLE_EXT1,
    PICKLE_EXT2,
    PICKLE_EXT4,
    PICKLE_TUPLE1,
    PICKLE_TUPLE2,
    PICKLE_TUPLE3,
    PICKLE_NEWTRUE,
    PICKLE_NEWFALSE,
    PICKLE_LONG1,
    PICKLE_LONG4,
    /* Protocol 3. */
    PICKLE_BINBYTES = 'B',
    PICKLE_SHORT_BINBYTES = 'C',
    /* Protocol 4. */
    PICKLE_SHORT_BINUNICODE = 0x8C,
    PICKLE_BINUNICODE8,
    PICKLE_BINBYTES8,
    PICKLE_EMPTY_SET,
    PICKLE_ADDITEMS,
    PICKLE_FROZENSET,
    PICKLE_NEWOBJ_EX,
    PICKLE_STACK_GLOBAL,
    PICKLE_MEMOIZE,
    PICKLE_FRAME,
    /* Protocol 5. */
    PICKLE_BYTEARRAY8,
    PICKLE_NEXT_BUFFER,
    PICKLE_READONLY_BUFFER,
} PickleOpcode;

/* Set when the module is imported. */
typedef struct PickleState {
    Type *pickling_error, *unpickling_error;
    Value dispatch_table, extension_codes, extension_names, extension_cache; /* copyreg's dicts */
} PickleState;

extern PickleState pickle_state;
extern Type pickler_type, unpickler_type, pickle_buffer_type;

/* Follows a list of attribute names. NULL with nothing raised if one is missing. */
Value attribute_at_path(Value start, Value path);
/* Splits a qualified name, and refuses that of a local. `owner` is for the message, or NULL. */
Value qualified_name_path(Value name, Value owner);
/* The module of a name, imported if need be. */
Value import_by_name(Value name);
/* Renames a global by two tables of _compat_pickle, for or from Python 2. */
MUST_USE bool translate_global(const char *names, const char *modules, Value *module, Value *name);

/* What the `memo` attribute of a pickler or an unpickler gives, from the two things it can do. */
Value memo_proxy_new(Value owner, UnarySlot copy, void (*clear)(Value owner));
/* A dict of what is assigned to that attribute: a dict, or the proxy of another such owner. */
Value memo_entries(Value owner, Value assigned);

#define LOAD_OPTIONS                                                                               \
    "fix_imports: bool = True, encoding: str = 'ASCII', errors: str = 'strict', buffers: ? = ()"

/* The bodies of the module's functions. */
Value pickle_dump(Value module, const Arg *args);
Value pickle_dumps(Value module, const Arg *args);
Value pickle_load(Value module, const Arg *args);
Value pickle_loads(Value module, const Arg *args);
