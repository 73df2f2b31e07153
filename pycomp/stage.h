/* The compiler as a stage of the tools. */
#pragma once

#include "lib/driver/stage.h"
#include "pycomp/compile.h"

extern const Stage PYCOMP_STAGE;

CompileOptions compile_options_for(const Job *job);
