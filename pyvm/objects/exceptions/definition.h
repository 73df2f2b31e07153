/* What the files that define exception classes share. */
#pragma once

#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"

/* Defines a class. Whatever follows its doc are more fields of its Type. */
#define DEFINE_EXCEPTION(name, base_, doc_, ...)                                                   \
    REGISTER_TYPE(name, name);                                                                     \
    Type name[1] = {{TYPE_HEADER(#name), .base = (base_), .doc = (doc_),                           \
                     .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_ATTRIBUTES | TYPE_IS_EXCEPTION,    \
                     __VA_ARGS__}}

/* The same for a class that `exception_construct` can make whole. */
#define DEFINE_QUICK_EXCEPTION(name, ...)                                                          \
    static Value name##_construct(const Call *call) {                                              \
        return exception_construct(name, call);                                                    \
    }                                                                                              \
    DEFINE_EXCEPTION(name, __VA_ARGS__, .construct = name##_construct, .destroy = exception_destroy)

/* A writable attribute that reads as None while it is NULL. */
#define EXCEPTION_MEMBER(name, Struct, field, doc)                                                 \
    { name, offsetof(Struct, field), MEMBER_VALUE, true, doc }

/* An instance with these `args`, and nothing else set. A NULL tuple means that making it failed. */
void *exception_new_steal(Type *type, Value arguments);
/* The `destroy` slot of a class whose further fields are all references. */
void exception_destroy(Object *self);
/* Sets `args` from the positional arguments. */
MUST_USE bool exception_store_arguments(Value self, const Call *call);
/* BaseException.__init__, which also refuses keywords. */
MUST_USE bool exception_initialize(Value self, const Call *call);
Value exception_str(Value self);
/* What __reduce__ returns, given the arguments and a dict that may be empty. */
Value exception_reduction(Value self, Value arguments, Value state);

/* `args` is NULL only while the collector is taking a cycle apart. */
static inline Value exception_arguments_peek(Value self) {
    return as_exception(self)->args ? as_exception(self)->args : EMPTY_TUPLE;
}

/* The class ExceptionGroup, which has two bases and so is made at run time. */
Type *exception_group_class_peek(void);
