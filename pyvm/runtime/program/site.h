/* The work of the site module: site-packages, and the built-ins meant for the prompt. */
#pragma once

#include "pyvm/memory/value.h"

/* Does it natively, unless there is a .pth file or a customization module to obey. */
MUST_USE bool site_start(void);
/* Imports the module with `load`. If its work was done natively, it changes nothing more. */
Value site_import_late(Value (*load)(Value name));
