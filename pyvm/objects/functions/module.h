/* Modules, and how native ones are declared. */
#pragma once

#include "pyvm/objects/core/type.h"

typedef struct Module {
    Object header;
    Value dict;
} Module;

/* Tables of these end with an empty entry. */
typedef struct IntConstant {
    const char *name;
    int64_t number;
} IntConstant;

#define INT_CONSTANT(name)                                                                         \
    { #name, name }

/* A native module starts at its first import. There is one interpreter in a process, so its state
 * may be in static variables; `initialize` runs again if the module is imported afresh. */
typedef struct ModuleDef {
    const char *name;
    const char *doc;
    const NativeDef *functions;
    Type *const *types; /* ends with NULL; each is added under its own name */
    const IntConstant *constants;
    bool (*initialize)(Value module);
} ModuleDef;

/* Defining a module is all it takes to make it importable.
 *
 *     DEFINE_MODULE(math) = {.name = "math", .functions = functions}; */
#define DEFINE_MODULE(label)                                                                       \
    extern const ModuleDef label##_module;                                                         \
    static const ModuleDef *const registered_##label##_module                                      \
        __attribute__((used, section("pyvm_modules"))) = &label##_module;                          \
    const ModuleDef label##_module

extern Type module_type;

static inline bool is_module(Value value) {
    return has_type_flag(value, TYPE_IS_MODULE);
}

static inline Value module_dict_peek(Value module) {
    return ((Module *)module)->dict;
}

Value module_new(Value name);
/* Adds a definition's functions, types and constants to a module, and runs its `initialize`. */
MUST_USE bool module_populate(Value module, const ModuleDef *definition);
MUST_USE bool module_add_functions(Value module, const NativeDef *functions);
MUST_USE bool module_add_constants(Value module, const IntConstant *constants);
/* A NULL value means that making it failed. */
MUST_USE bool module_add_steal(Value module, const char *name, Value value);

/* The absolute folder, a str, that start-up put first on sys.path; NULL if there is none. */
extern Value module_script_folder;

/* The likely reasons why a module lacks a name. */
typedef struct ModuleTrouble {
    Value origin; /* owned: its file, or NULL */
    bool is_initializing;
    bool may_shadow;       /* it lies beside the script */
    bool shadows_standard; /* and has the name of a standard module */
} ModuleTrouble;

/* From a module's __spec__, which may be NULL, and its name. */
MUST_USE bool module_diagnose(Value spec, Value name, ModuleTrouble *trouble);
COLD void *raise_missing_module_attribute(Value self, Value name);
Value module_repr(Value self);

/* A new exception class such as "struct.error". `base` is a class or a tuple of them. */
Type *exception_class_new(const char *dotted_name, Value base, const char *doc);
/* Adds such a class to a module. It is made at the first import, and kept in `*class` for good. */
MUST_USE bool module_add_exception(Value module, Type **class, const char *dotted_name, Type *base,
                                   const char *doc);
