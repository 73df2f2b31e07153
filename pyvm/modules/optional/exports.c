/* Exports what DEFINE_MODULE and DEFINE_TYPE registered in one shared library. */
#include "pyvm/runtime/import/exports.h"

/* The linker defines the bounds of each section that exists. */
#define SECTION_BOUND __attribute__((weak, visibility("hidden")))

extern const ModuleDef *const __start_pyvm_modules[] SECTION_BOUND;
extern Type *const __start_pyvm_types[] SECTION_BOUND;
extern Type *const __stop_pyvm_types[] SECTION_BOUND;

const Exports pyvm_exports = {__start_pyvm_modules, __start_pyvm_types, __stop_pyvm_types};
