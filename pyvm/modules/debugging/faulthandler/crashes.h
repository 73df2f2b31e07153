/* Ways to crash on purpose, with which test runners check how they report a crash. */
#pragma once

#include "pyvm/objects/core/native/native.h"

extern const NativeDef crash_functions[];
