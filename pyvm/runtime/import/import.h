/* Import, as the rest of the runtime sees it.
 *
 * Ordinary imports are native and run no library code. importlib is loaded when a program imports
 * it, or looks at a spec, a loader or a finder. It does an import itself when the outcome might
 * differ: if its hooks or its code were changed, if there are threads, or for something rare such
 * as a zip file. */
#pragma once

#include "pyvm/objects/functions/module.h"

/* Gives sys its `meta_path`, `path_hooks` and `path_importer_cache`. */
MUST_USE bool import_start(void);

/* The body of __import__. */
Value builtin_import(Value module, const Arg *args);
/* A module in sys.modules, or NULL with nothing raised. */
Value imported_module_peek(Value name);

/* Loads importlib, unless there is no library. */
MUST_USE bool importlib_start(void);
/* Native import is for one thread. This leaves the imports under way as importlib would have. */
MUST_USE bool importlib_prepare_for_threads(void);
/* The finder that sys.path_hooks give for a path, or None. */
Value importlib_finder_for(Value path);

/* Makes a built-in module and enters it in sys.modules, with `*dict` set before it is filled. */
MUST_USE bool import_core_module(const ModuleDef *definition, Value *dict);
/* Stand-ins for BuiltinImporter and FrozenImporter. NULL if making one fails. */
Value builtin_loader_peek(void);
Value frozen_loader_peek(void);
/* An instance of one of importlib's file loaders, or a stand-in for it. */
Value file_loader_new(Value class_name, Value name, Value path);

/* The lock of `_imp`, which a thread may take again and again. */
void import_lock_acquire(void);
/* False if this thread does not hold it. */
bool import_lock_release(void);
bool import_lock_is_held(void);
/* In the child of a fork. */
void import_lock_reset(void);
