/* Built-in functions and the descriptors whose insides the interpreter's caches read. */
#pragma once

#include "pyvm/objects/core/type.h"

/* A definition with its parsed signature. */
typedef struct Native {
    const NativeDef *definition;
    NativeBody body;
    /* A call with exactly this many positional arguments and no keywords needs no binding: the
     * argument vector is the `Arg` vector. -1 if there is no such number, or before parsing. */
    int direct_count;
    struct Signature *signature; /* NULL until the first call */
} Native;

/* Binds and converts the arguments, and runs the body. */
Value native_call(Native *native, Value self, const Call *call);

typedef struct NativeFunction {
    Object header;
    Native *native;
    Value self; /* may be NULL */
    Value module;
} NativeFunction;

/* A method in the dict of a built-in type. */
typedef struct NativeMethod {
    Object header;
    Native *native;
    Type *owner;
    Value name;
} NativeMethod;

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

/* `super(owner, instance).name`, as `value_get_method` gives it, with no super object made. */
Value super_get_method(Value owner, Value instance, Value name, bool *needs_self);
