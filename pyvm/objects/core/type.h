/* Types: the slots that give a value its behaviour, and the life cycle of instances. */
#pragma once

#include "pyvm/memory/collector.h"
#include "pyvm/objects/core/native/native.h"
#include "pyvm/objects/core/operators.h"

typedef struct Shape Shape;

typedef enum {
    TYPE_HEAP = 1 << 0,              /* made at run time; each instance holds a reference to it */
    TYPE_BASE = 1 << 1,              /* may be subclassed */
    TYPE_COLLECTED = 1 << 2,         /* instances are known to the cycle collector */
    TYPE_WEAKREFS = 1 << 3,          /* instances can be weakly referenced; implies COLLECTED */
    TYPE_ATTRIBUTES = 1 << 4,        /* instances have a __dict__; implies COLLECTED */
    TYPE_ABSTRACT = 1 << 5,          /* has abstract methods */
    TYPE_UNHASHABLE = 1 << 6,        /* __hash__ is None */
    TYPE_KEYED = 1 << 7,             /* get_item takes keys only: instances are not sequences */
    TYPE_METHOD_DESCRIPTOR = 1 << 8, /* binding, then calling, equals calling with self first */
    TYPE_MATCH_SELF = 1 << 9,        /* `case T(x)` binds the subject itself */
    TYPE_MATCH_SEQUENCE = 1 << 10,
    TYPE_MATCH_MAPPING = 1 << 11,
    TYPE_MATCH_KINDS = TYPE_MATCH_SEQUENCE | TYPE_MATCH_MAPPING,
    TYPE_UNVERSIONED = 1 << 12, /* its MRO is too unusual for caches */
    /* Which built-in type this one is or derives from, for quick instance checks. */
    TYPE_IS_INT = 1 << 16,
    TYPE_IS_FLOAT = 1 << 17,
    TYPE_IS_STR = 1 << 18,
    TYPE_IS_BYTES = 1 << 19,
    TYPE_IS_TUPLE = 1 << 20,
    TYPE_IS_LIST = 1 << 21,
    TYPE_IS_DICT = 1 << 22,
    TYPE_IS_SET = 1 << 23,
    TYPE_IS_FROZENSET = 1 << 24,
    TYPE_IS_TYPE = 1 << 25,
    TYPE_IS_EXCEPTION = 1 << 26,
    TYPE_IS_MODULE = 1 << 27,
    TYPE_IS_ANY = -TYPE_IS_INT, /* all the bits from there up */
} TypeFlag;

/* Adjacent fields of a struct that each hold a Value, an object pointer or NULL. */
typedef struct FieldRange {
    uint16_t start, end;
} FieldRange;

#define FIELDS(Struct, first, last)                                                                \
    { offsetof(Struct, first), offsetof(Struct, last) + sizeof(Value) }

typedef Value (*UnarySlot)(Value self);
typedef Value (*BinarySlot)(Value left, Value right);

struct Type {
    Object header;
    uint32_t flags;
    /* Stands for the attributes of this class and its bases; 0 until a cache asks for one. It goes
     * back to 0 when they change, and no number is given out twice. */
    uint32_t version;
    const char *name; /* "list", or "collections.deque" for a built-in type of a module */
    const char *doc;
    Type *base; /* NULL in a definition means object */

    /* Layout. An instance is its built-in part, then the values of its __slots__, then its
     * `Attributes`; see shape.h. The built-in part is `size` bytes, or `measure(self)` where that
     * varies, rounded up to a word. A heap type has the same two as its base. */
    size_t size;
    size_t (*measure)(Value self);
    /* Where an instance's `Attributes` are; 0 if it has none, or if the place varies. */
    uint32_t attributes_offset;
    uint32_t slot_count; /* of __slots__, those of the bases included */
    Type *native_base;   /* the nearest along `base` that is not a heap type; maybe this one */

    /* Life cycle. Each type speaks for its own part of the struct; its bases' parts are handled
     * for it. `references` are visited, cleared and released with no further code. */
    FieldRange references;
    void (*traverse)(Value self, Visit visit, void *context); /* any other references */
    void (*clear)(Value self);    /* drops other references and memory; may be called twice */
    void (*finalize)(Value self); /* __del__: at most once, while the object is still whole */
    bool (*needs_finalizing)(Value self); /* optional; not inherited */
    void (*destroy)(Object *self); /* optional fast path that does all of it; not inherited */
    void (*dispose)(Value self);   /* the last step before the memory is freed */

    /* Behaviour. Each slot appears in the class as its special method, and is inherited. */
    UnarySlot repr, str;
    int64_t (*hash)(Value self); /* -1 only on failure */
    Value (*compare)(Value self, Value other, Relation relation);
    Value (*call)(Value self, const Call *call);
    Value (*get_attribute)(Value self, Value name);
    bool (*set_attribute)(Value self, Value name, Value value);       /* NULL value: delete */
    Value (*descriptor_get)(Value self, Value instance, Value owner); /* either may be NULL */
    bool (*descriptor_set)(Value self, Value instance, Value value);  /* NULL value: delete */
    UnarySlot iter;
    UnarySlot next; /* at the end: NULL, with nothing raised or with StopIteration */
    UnarySlot await, async_iter, async_next;

    int (*truth)(Value self); /* 1, 0, or -1 on failure */
    UnarySlot negative, positive, absolute, invert, to_index, to_int, to_float;
    /* Called with the operands in their written order, whichever of them has this type. They may
     * return NotImplemented. */
    BinarySlot binary[OPERATOR_COUNT];
    BinarySlot in_place[OPERATOR_COUNT];
    Value (*modular_power)(Value base, Value exponent, Value modulus);

    ssize_t (*length)(Value self);
    BinarySlot get_item;
    bool (*set_item)(Value self, Value key, Value value); /* NULL value: delete */
    int (*contains)(Value self, Value item);
    /* A sequence's + and *, tried only after both operands' numeric slots. */
    BinarySlot concat, concat_in_place;
    Value (*repeat)(Value self, ssize_t times);
    Value (*repeat_in_place)(Value self, ssize_t times);

    bool (*get_buffer)(Value self, BufferView *view, int flags);
    void (*release_buffer)(Value self, BufferView *view);

    /* For a type that keeps its instances' attributes in a dict of its own, in place of
     * TYPE_ATTRIBUTES. Lends the dict, or raises and returns NULL. */
    Value (*own_dict_peek)(Value self);

    /* Optional fast path for calling exactly this type, in place of __new__ and __init__. Returns
     * NotImplemented to leave the call to them. Not inherited. */
    Value (*construct)(const Call *call);

    /* Optional, for sorting instances of exactly this type: a number that orders them as `<` does.
     * False if it has none that can be compared with the model's. Not inherited. */
    bool (*rank)(Value self, Value model, int64_t *rank);

    const NativeDef *methods; /* an entry here wins over the wrapper of a slot */
    const PropertyDef *properties;
    const MemberDef *members;
    bool (*add_constants)(Value dict); /* further class attributes */

    /* Made at first use for a built-in type, so that start-up pays nothing for them. */
    Value dict, mro, bases;
    struct Native *creator; /* a built-in type's __new__, own or inherited; made with `dict` */
    Shape *root_shape;      /* the shape of a new instance; never NULL with TYPE_ATTRIBUTES */
    struct SubclassLink *newest_subclass; /* of the heap types that name this one as a base */
};

/* Defines a built-in type. Its slots are inherited before any code runs.
 *
 *     DEFINE_TYPE(list_type) = {TYPE_HEADER("list"), .size = sizeof(List), ...}; */
#define DEFINE_TYPE(variable)                                                                      \
    extern Type variable;                                                                          \
    REGISTER_TYPE(variable, &(variable));                                                          \
    Type variable
#define REGISTER_TYPE(label, address)                                                              \
    static Type *const registered_##label __attribute__((used, section("pyvm_types"))) = (address)
#define TYPE_HEADER(name_) .header = STATIC_OBJECT(&type_type), .name = (name_)

extern Type type_type, object_type, int_type, float_type;

/* Inherits the slots of every type that DEFINE_TYPE registered in the program. Allocates nothing.
 */
void types_initialize(void);
/* The same for those of a loaded library, or for others that are static. The array must last. */
MUST_USE bool types_register(Type *const *first, Type *const *end);

static ALWAYS_INLINE Type *type_of(Value value) {
    if (LIKELY(is_object(value))) return as_object(value)->type;
    return is_small_int(value) ? &int_type : &float_type;
}

/* Whether the value is an object of exactly this type, which is neither int nor float. */
static ALWAYS_INLINE bool has_type(Value value, const Type *type) {
    return is_object(value) && as_object(value)->type == type;
}

static ALWAYS_INLINE bool has_type_flag(Value value, uint32_t flags) {
    return type_of(value)->flags & flags;
}

static inline bool is_type(Value value) {
    return has_type_flag(value, TYPE_IS_TYPE);
}

static ALWAYS_INLINE Type *as_type(Value value) {
    return (Type *)value;
}

/* By the MRO alone; `value_is_instance` also asks __instancecheck__. */
bool type_is_subtype(const Type *type, const Type *base);

static inline bool is_subtype(const Type *type, const Type *base) {
    return type == base || type_is_subtype(type, base);
}

static inline bool is_instance(Value value, const Type *type) {
    return is_subtype(type_of(value), type);
}

typedef struct LookupEntry {
    Value name;       /* owned and interned */
    Value found;      /* lent by a class's dict, or NULL */
    uint32_t version; /* never 0 */
} LookupEntry;

enum { LOOKUP_CACHE_SIZE = 4096 };
extern LookupEntry lookup_cache[LOOKUP_CACHE_SIZE];

static ALWAYS_INLINE LookupEntry *lookup_entry(uint32_t version, Value name) {
    return &lookup_cache[(version * 41 + (value_bits(name) >> 3)) % LOOKUP_CACHE_SIZE];
}

Value type_lookup_and_remember_peek(Type *type, Value name);
/* Lets go of the names that the cache holds. */
void lookup_cache_clear(void);

/* Finds a str in the dicts of the MRO, through a global cache. NULL if absent; never raises. */
static inline Value type_lookup_peek(Type *type, Value name) {
    const LookupEntry *entry = lookup_entry(type->version, name);
    if (LIKELY(entry->name == name && entry->version == type->version)) return entry->found;
    return type_lookup_and_remember_peek(type, name);
}

/* Whether a class finds something else under a name than its ancestor does. */
static inline bool type_overrides(Type *type, Type *ancestor, Value name) {
    Value own = type_lookup_peek(type, name);
    return own != type_lookup_peek(ancestor, name);
}

/* The type's version, giving it one if need be; 0 if there are none left. */
uint32_t type_version(Type *type);
/* To be called before a class's attributes, bases or flags change. */
void type_modified(Type *type);
/* Called for each class that is about to lose its version, also when it is freed. May be NULL. */
extern void (*type_watcher)(Type *type);
/* The class's own attributes and its MRO, a tuple; made if need be. NULL if that fails. */
Value type_dict_peek(Type *type);
Value type_mro_peek(Type *type);

/* __name__ and __qualname__. */
Value type_name(Type *type);
Value type_qualified_name(Type *type);
/* __name__ as UTF-8, which is `name` without a built-in type's module. */
const char *type_short_name(const Type *type);
/* __module__, which may be any value. */
Value type_module(Type *type);
/* "module.qualified.name", without the module if it is builtins. */
Value type_full_name(Type *type);

/* A zeroed instance of a type or of any subclass of it. Raises MemoryError. */
MUST_USE void *object_new(Type *type);
/* Memory for an instance of a collected built-in type whose struct is `size` bytes, or of any
 * subclass of it. The caller fills in the whole struct, header included. */
MUST_USE static ALWAYS_INLINE void *object_allocate(Type *type, size_t size) {
    return type->flags & TYPE_HEAP ? object_new(type) : collector_allocate(size);
}
/* `object_new` where the base's part varies: `size` is what `measure` will return. */
MUST_USE void *object_new_sized(Type *type, size_t size);
