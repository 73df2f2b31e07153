/* The stage abstract tree -> code, for the tools' driver. Its data is a CodeUnit. */
#pragma once

#include "lib/driver/stage.h"
#include "pycomp/compile.h"

extern const Stage PYCOMP_STAGE;

CompileOptions compile_options_for(const Job *job);
