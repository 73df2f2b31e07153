/* The stage concrete tree -> abstract tree, for the tools' driver. Its data is an AstNode. */
#pragma once

#include "lib/driver/stage.h"

extern const Stage PYAST_STAGE;
