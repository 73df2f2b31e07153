/* The stage source -> tokens, for the tools' driver. Its data is a TokenList. */
#pragma once

#include "lib/driver/stage.h"

extern const Stage PYTOK_STAGE;
