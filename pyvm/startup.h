/* Start-up: sets every layer going, so it stands above them all. */
#pragma once

#include "pyvm/memory/value.h"

/* After `config_read`. Says why on standard error if it fails. */
MUST_USE bool runtime_start(void);
