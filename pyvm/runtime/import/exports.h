/* What the shared library of an optional module shows to pyvm. */
#pragma once

#include "pyvm/objects/functions/module.h"

typedef struct Exports {
    const ModuleDef *const *definition;
    Type *const *first_type, *const *end_of_types;
} Exports;

/* Linked into each library, from modules/optional/exports.c. */
extern const Exports pyvm_exports;
