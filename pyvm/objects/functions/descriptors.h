/* Built-in functions and the descriptors whose insides the interpreter's caches read. */
#pragma once

#include "lib/base/text.h"
#include "pyvm/objects/core/type.h"

/* A definition with its parsed signature. */
typedef struct Native {
    const NativeDef *definition;
    NativeBody body;
    /* A call with exactly this many positional arguments and no keywords needs no binding: the
     * argument vector is the `Arg` vector. -1 if there is no such number, or before parsing. */
    int direct_count;
    struct Signature *signature; /* NULL until the first call */
    Type *owner;                 /* the type whose table has the definition, or NULL */
} Native;

/* The name with which the definition's signature starts. */
Text native_name(const Native *native);
/* Parses the signature if need be. NULL on failure. */
struct Signature *native_signature(Native *native);
/* The one Native of a definition and its owner, which may be NULL. It is never freed. */
Native *native_for(const NativeDef *definition, Type *owner);
/* __text_signature__ and __doc__; `receiver` is as for `signature_show`. */
Value native_text_signature(Native *native, const char *receiver);
Value native_doc(const Native *native);
/* `self` may be NULL. */
Value native_bind(Native *native, Value self);

/* Binds and converts the arguments, and runs the body. */
Value native_call(Native *native, Value self, const Call *call);

typedef struct NativeFunction {
    Object header;
    Native *native;
    Value self; /* may be NULL */
    Value module;
} NativeFunction;

/* How each descriptor of a built-in type's attribute begins. */
typedef struct Descriptor {
    Object header;
    Type *owner;
    Value name;
} Descriptor;

/* A method, class method or special method in the dict of a built-in type. */
typedef struct NativeMethod {
    Object header;
    Type *owner;
    Value name;
    Native *native;                /* NULL if `special` is not */
    const struct Special *special; /* for the wrapper of a slot */
} NativeMethod;

/* A PropertyDef. */
typedef struct ComputedDescriptor {
    Object header;
    Type *owner;
    Value name;
    const PropertyDef *definition;
} ComputedDescriptor;

/* A MemberDef, or an entry of __slots__. */
typedef struct MemberDescriptor {
    Object header;
    Type *owner;
    Value name;
    MemberDef member;
    bool after_variable_part; /* the offset counts from the end of what `measure` covers */
} MemberDescriptor;

typedef struct Property {
    Object header;
    Value getter, setter, deleter, doc, name; /* each may be NULL */
    bool doc_from_getter;
} Property;

/* A classmethod or a staticmethod. */
typedef struct MethodWrapper {
    Object header;
    Value callable;
} MethodWrapper;

extern Type native_function_type, native_method_type, member_descriptor_type;
extern Type property_type, classmethod_type, staticmethod_type, super_type;
extern Type native_class_method_type, slot_wrapper_type, bound_slot_wrapper_type;
extern Type computed_descriptor_type;

/* A zeroed descriptor of one of the types above. */
void *descriptor_new(Type *type, Type *owner, Value name);
/* The definition is copied, and its name is not used. */
Value member_descriptor_new(Type *owner, Value name, const MemberDef *member);
/* Adds one to a class's dict, unless the name is taken. */
MUST_USE bool computed_descriptor_add(Type *owner, Value dict, const PropertyDef *definition);
/* False, with a TypeError, unless the instance is of the descriptor's owner. */
MUST_USE bool descriptor_applies(Value self, Value instance);
Value descriptor_qualified_name(Value self);
Value descriptor_reduce(Value self, const Arg *args);
/* What __reduce__ returns for an object that `getattr(owner, name)` finds again. */
Value reduce_to_attribute(Value owner, Value name);
/* __objclass__ and __name__. */
extern const MemberDef descriptor_members[];

static inline bool is_native_method(Value value) {
    return has_type(value, &native_method_type) || has_type(value, &slot_wrapper_type);
}

/* Calls such a method on an instance, whose type it checks. */
Value native_method_call_on(Value method, Value instance, const Call *call);

Value classmethod_new(Value callable);
Value staticmethod_new(Value callable);
/* The truth of `value.__isabstractmethod__`, or 0 without one. The value may be NULL. */
int value_is_abstract(Value value);

/* What the classes after `owner` in the MRO of `searched` define under a name, or NULL. */
Value super_lookup_peek(Type *searched, Type *owner, Value name);
/* `super(owner, instance).name`, as `value_get_method` gives it, with no super object made. */
Value super_get_method(Value owner, Value instance, Value name, bool *needs_self);
